//! The one step after the rules: levels, ignores, the baseline and the order of a report.

use std::sync::Arc;

use crdvet_rules::{Rule, rules, words};
use foldhash::HashMap;

use crate::error::Result;
use crate::report::UnusedIgnore;
use crate::run::Run;
use crate::settings::{Baseline, Selector};
use crate::{Finding, Report};

pub(crate) fn apply(run: &Run<'_>, report: &mut Report) -> Result<()> {
    report.fail_on = run.fail_on();
    report.findings.retain_mut(|finding| {
        run.level(finding.facts.rule, finding.level).map(|level| finding.level = level).is_some()
    });
    report.findings.sort_by(|a, b| order(a).cmp(&order(b)));
    report.skipped.sort_by(|a, b| a.file.cmp(&b.file));
    report.files.sort();

    let before = report.findings.len();
    ignore_by_comment(run, report);
    ignore_by_config(run, report);
    report.hidden.ignored = before - report.findings.len();

    let before = report.findings.len();
    if let Some(file) = &run.options.write_baseline {
        Baseline::of(&report.findings).write(file)?;
        report.notices.push(format!(
            "recorded {} in {}",
            words::count(before, "finding"),
            file.display()
        ));
        report.findings.clear();
    } else if let Some(baseline) = &run.baseline {
        let mut unmatched = baseline.hide(&mut report.findings);
        unmatched
            .retain(|entry| crdvet_rules::find_rule(&entry.rule).is_none_or(|rule| ran(run, rule)));
        report.hidden.fixed = unmatched;
    }
    report.hidden.in_baseline = before - report.findings.len();
    Ok(())
}

fn order(finding: &Finding) -> impl Ord {
    let facts = &finding.facts;
    let place = (&finding.file, facts.place.line, facts.place.column);
    (place, facts.rule.id, &facts.subject, &facts.api_version, &facts.field, &facts.headline)
}

fn ran(run: &Run<'_>, rule: &Rule) -> bool {
    rule.commands().contains(&run.command) && run.level(rule, rule.level).is_some()
}

/// An ignore is unused only if this run could have used it.
fn could_match(run: &Run<'_>, selector: &Selector) -> bool {
    rules().any(|rule| selector.selects(rule) && ran(run, rule))
}

fn ignore_by_comment(run: &Run<'_>, report: &mut Report) {
    let mut ignores = std::mem::take(&mut report.inline_ignores);
    ignores.sort_by(|a, b| (&a.0, a.1.line).cmp(&(&b.0, b.1.line)));
    let selectors: Vec<_> =
        ignores.iter().map(|(_, ignore)| Selector::parse(&ignore.rule)).collect();
    let mut by_file = HashMap::<&Arc<str>, Vec<usize>>::default();
    for (index, (file, _)) in ignores.iter().enumerate() {
        by_file.entry(file).or_default().push(index);
    }
    let mut used = vec![false; ignores.len()];
    report.findings.retain(|finding| {
        let covers = |&&index: &&usize| {
            ignores[index].1.lines.contains(&finding.line())
                && selectors[index]
                    .as_ref()
                    .is_ok_and(|selector| selector.selects(finding.facts.rule))
        };
        let covering = by_file.get(&finding.file).into_iter().flatten().filter(covers);
        covering.map(|&index| used[index] = true).count() == 0
    });
    for (((file, ignore), selector), used) in ignores.iter().zip(selectors).zip(used) {
        let message = match selector {
            Ok(selector) if used || !could_match(run, &selector) => continue,
            Ok(_) => unused(&ignore.rule),
            Err(unknown) => unknown.to_string().replace("\nhelp:", ";"),
        };
        let (file, line, rule) = (file.to_string(), ignore.line, ignore.rule.clone());
        report.hidden.unused_ignores.push(UnusedIgnore { file, line, rule, message });
    }
}

fn ignore_by_config(run: &Run<'_>, report: &mut Report) {
    let ignores = &run.config.ignores;
    let mut used = vec![false; ignores.len()];
    report.findings.retain(|finding| {
        let covering = ignores.iter().zip(&mut used).filter(|(ignore, _)| ignore.covers(finding));
        covering.map(|(_, used)| *used = true).count() == 0
    });
    for (ignore, used) in ignores.iter().zip(used) {
        if !used && could_match(run, &ignore.rule) {
            report.hidden.unused_ignores.push(UnusedIgnore {
                file: run.config.name.clone(),
                line: ignore.line,
                rule: ignore.rule.to_string(),
                message: unused(&ignore.rule.to_string()),
            });
        }
    }
}

fn unused(rule: &str) -> String {
    format!("unused ignore: no finding of `{rule}` matches it")
}
