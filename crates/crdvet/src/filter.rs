//! The one step after the rules: levels, the order of a report, ignores and the baseline.

use std::sync::Arc;

use crdvet_rules::{ChangeClass, FileId, Rule, rules};
use foldhash::HashMap;

use crate::Finding;
use crate::checked::Found;
use crate::finding::FileNames;
use crate::report::{Hidden, UnusedIgnore};
use crate::settings::{InlineIgnore, Selector, Settings};

/// Returns the findings that the report shows, sorted, and what was hidden.
pub(crate) fn filter(
    found: Vec<Found>,
    comments: Vec<(FileId, InlineIgnore)>,
    names: &FileNames,
    settings: &Settings,
) -> (Vec<Finding>, Hidden) {
    let with_level = |Found { file, facts, since }: Found| {
        let level = settings.level(facts.rule, facts.level)?;
        Some(Finding {
            file,
            names: names.clone(),
            level,
            facts,
            since,
            copies: Vec::new(),
            is_repeat: false,
        })
    };
    let mut findings: Vec<_> = found.into_iter().filter_map(with_level).collect();
    findings.sort_by(|a, b| order(a).cmp(&order(b)));

    let mut hidden = Hidden::default();
    let before = findings.len();
    // A reviewer must still see a break that has been accepted, and why.
    let mut accept = |finding: &Finding, reason: &str| {
        if finding.facts.change.as_ref().is_some_and(|change| change.class >= ChangeClass::Risky)
            && !settings.options.history
        {
            hidden.accepted.push((finding.clone(), reason.to_owned()));
        }
    };
    hidden.unused_ignores =
        ignore_by_comment(&mut findings, comments, names, settings, &mut accept);
    hidden.unused_ignores.append(&mut ignore_by_config(&mut findings, settings, &mut accept));
    hidden.ignored = before - findings.len();

    let before = findings.len();
    if let Some(baseline) = settings.baseline.as_ref().filter(|b| b.applies_to(settings.command)) {
        hidden.fixed = baseline.hide(&mut findings, settings.releases, |finding| {
            accept(finding, "it is in the baseline")
        });
        // An entry counts as fixed only if this command recorded it and its rule ran.
        let is_writer = baseline.writer() == Some(settings.command);
        hidden.fixed.retain(|entry| {
            is_writer && crdvet_rules::find_rule(&entry.rule).is_none_or(|rule| ran(rule, settings))
        });
    }
    hidden.in_baseline = before - findings.len();
    (findings, hidden)
}

fn order(finding: &Finding) -> impl Ord {
    let facts = &finding.facts;
    let place = (finding.file(), facts.place.line, facts.place.column);
    (place, facts.rule.id, facts.subject.name(), &facts.api_version, &facts.field, &facts.headline)
}

fn ran(rule: &Rule, settings: &Settings) -> bool {
    rule.commands().contains(&settings.command) && settings.level(rule, rule.level).is_some()
}

/// An ignore is unused only if this run could have used it.
fn could_match(selector: Selector, settings: &Settings) -> bool {
    rules().any(|rule| selector.selects(rule) && ran(rule, settings))
}

/// One rule of one `# crdvet: ignore` comment.
struct Comment {
    file: FileId,
    written: InlineIgnore,
    selector: crate::error::Result<Selector>,
    is_used: bool,
}

/// Needs the findings sorted by line. Returns the comments that hid nothing.
fn ignore_by_comment(
    findings: &mut Vec<Finding>,
    written: Vec<(FileId, InlineIgnore)>,
    names: &FileNames,
    settings: &Settings,
    accept: &mut impl FnMut(&Finding, &str),
) -> Vec<UnusedIgnore> {
    let comment = |(file, written): (FileId, InlineIgnore)| Comment {
        file,
        selector: Selector::parse(&written.rule),
        written,
        is_used: false,
    };
    let mut comments: Vec<_> = written.into_iter().map(comment).collect();
    comments.sort_by_key(|comment| (names.get(comment.file), comment.written.line));

    // For each file: a stack of the comments that begin further down, and those that cover the current
    // line.
    let mut by_file = HashMap::<FileId, (Vec<usize>, Vec<usize>)>::default();
    for (position, comment) in comments.iter().enumerate().rev() {
        by_file.entry(comment.file).or_default().0.push(position);
    }
    findings.retain(|finding| {
        let Some((ahead, in_force)) = by_file.get_mut(&finding.file) else { return true };
        let line = finding.line();
        while let Some(next) = ahead.pop_if(|next| *comments[*next].written.lines.start() <= line) {
            in_force.push(next);
        }
        in_force.retain(|&position| comments[position].written.lines.contains(&line));
        let mut is_shown = true;
        for &position in in_force.iter() {
            let comment = &mut comments[position];
            if comment.selector.as_ref().is_ok_and(|rule| rule.selects(finding.facts.rule)) {
                if is_shown {
                    let reason = &comment.written.reason;
                    accept(
                        finding,
                        if reason.is_empty() { "a comment ignores it" } else { reason },
                    );
                }
                (comment.is_used, is_shown) = (true, false);
            }
        }
        is_shown
    });

    let unused = |Comment { file, written, selector, is_used }| {
        let message = match selector {
            Ok(selector) if is_used || !could_match(selector, settings) => return None,
            Ok(_) => matches_nothing(&written.rule),
            Err(unknown) => format!("{}; {}", unknown.message(), unknown.help()?),
        };
        let file = names.get(file).into();
        Some(UnusedIgnore { file, line: written.line, rule: written.rule, message })
    };
    comments.into_iter().filter_map(unused).collect()
}

/// Gives the entries that hid nothing.
fn ignore_by_config(
    findings: &mut Vec<Finding>,
    settings: &Settings,
    accept: &mut impl FnMut(&Finding, &str),
) -> Vec<UnusedIgnore> {
    let ignores = &settings.config.ignores;
    let mut is_used = vec![false; ignores.all().len()];
    if settings.heeds_ignores() {
        findings.retain(|finding| {
            let mut is_shown = true;
            for position in ignores.covering(finding) {
                if is_shown {
                    accept(finding, ignores.all()[position].reason());
                }
                (is_used[position], is_shown) = (true, false);
            }
            is_shown
        });
    }
    let file: Arc<str> = settings.config.file.clone().unwrap_or_default().to_string_lossy().into();
    let unused = ignores.all().iter().zip(is_used).filter(|(_, is_used)| !is_used);
    let report = |(ignore, _): (&crate::settings::Ignore, _)| {
        let rule = ignore.rule.to_string();
        let serves_another_command = || {
            rules().any(|rule| ignore.rule.selects(rule) && rule.commands() != [settings.command])
        };
        let message = match settings.heeds_ignores() {
            _ if !could_match(ignore.rule, settings) => return None,
            true => matches_nothing(&rule),
            false if serves_another_command() => return None,
            false => {
                "no ignore lets a stale file through; list the file under `exclude`".to_owned()
            }
        };
        Some(UnusedIgnore { file: file.clone(), line: ignore.line, rule, message })
    };
    unused.filter_map(report).collect()
}

fn matches_nothing(rule: &str) -> String {
    format!("unused ignore: no finding of `{rule}` matches it")
}
