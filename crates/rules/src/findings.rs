//! Where a rule puts what it finds.

use std::sync::Arc;

use crdvet_document::Node;
use crdvet_schema::{Release, Schema};
use foldhash::{HashMap, HashSet};

use crate::words::grouped;
use crate::{Cause, Change, Excerpt, Finding, Fix, Level, Related, Role, Rule, Settings};

/// Far more than anyone reads, and little enough to keep a run's memory small.
const MOST_FINDINGS: usize = 100_000;

/// The findings of one file. The engine keeps it told of the rule, subject and version at hand.
pub struct Findings<'s> {
    settings: &'s Settings,
    role: Role,
    rule: &'static Rule,
    subject: String,
    api_version: Option<String>,
    list: Vec<Finding>,
}

impl<'s> Findings<'s> {
    pub fn new(settings: &'s Settings, role: Role) -> Self {
        let rule = &crate::input::INTERNAL_ERROR;
        Self { settings, role, rule, subject: String::new(), api_version: None, list: Vec::new() }
    }

    pub fn settings(&self) -> &'s Settings {
        self.settings
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether a rule with very many candidates can stop.
    pub(crate) fn is_full(&self) -> bool {
        self.list.len() > MOST_FINDINGS
    }

    pub(crate) fn errors(&self) -> usize {
        self.list.iter().filter(|finding| finding.level == Level::Error).count()
    }

    /// Makes the findings that follow belong to `rule`.
    pub fn by(&mut self, rule: &'static Rule) -> &mut Self {
        self.rule = rule;
        self
    }

    /// Makes the findings that follow be about `subject`.
    pub fn about(&mut self, subject: &str, api_version: Option<&str>) -> &mut Self {
        subject.clone_into(&mut self.subject);
        self.api_version = api_version.map(str::to_owned);
        self
    }

    pub fn add(&mut self, node: Node<'_>, headline: impl Into<String>) -> Draft<'_> {
        self.add_at(Excerpt::of(node), headline)
    }

    /// Points at a byte of a scalar's decoded text, such as a place inside a CEL rule.
    pub fn add_within(
        &mut self,
        node: Node<'_>,
        offset: usize,
        headline: impl Into<String>,
    ) -> Draft<'_> {
        let start = node.offset_within(offset);
        self.add_at(Excerpt::at(node.tree(), start..start + 1), headline)
    }

    pub fn add_at(&mut self, place: Excerpt, headline: impl Into<String>) -> Draft<'_> {
        // The one past the limit only marks that there are more.
        self.list.truncate(MOST_FINDINGS);
        Draft(self.list.push_mut(Finding {
            subject: self.subject.clone(),
            api_version: self.api_version.clone(),
            ..Finding::new(self.rule, place, headline)
        }))
    }

    /// Runs `check` for each release asked for. In a range, what several of them find becomes one
    /// finding, in the words of the newest, that names them.
    pub fn per_release(&mut self, mut check: impl FnMut(&mut Self, Release)) {
        let releases = self.settings.releases;
        if !releases.is_range() {
            return check(self, releases.newest());
        }
        let mut merged: Vec<Finding> = Vec::new();
        let mut positions = HashMap::<_, Vec<usize>>::default();
        let start = self.list.len();
        for release in releases.iter().rev() {
            check(self, release);
            for finding in self.list.drain(start..) {
                let cause = finding.cause.as_ref().map(|c| (c.field.clone(), c.reason.clone()));
                let place = (finding.place.line, finding.place.column);
                let key =
                    (finding.rule.id, finding.level as u8, place, finding.field.clone(), cause);
                let alike = positions.entry(key).or_default();
                let unclaimed = alike.iter().copied().find(|&i| merged[i].releases[0] != release);
                let index = unclaimed.unwrap_or_else(|| {
                    merged.push(finding);
                    *alike.push_mut(merged.len() - 1)
                });
                merged[index].releases.insert(0, release);
            }
        }
        self.list.append(&mut merged);
    }

    /// One cause gives one finding: versions that share a schema, by alias or by `v1beta1`'s layout,
    /// would repeat it. The server's causes stay as the server gives them.
    pub fn finish(mut self) -> Vec<Finding> {
        if self.is_full() {
            let cause = format!(
                "the findings are past the limit of {} for a file",
                grouped(MOST_FINDINGS as u64)
            );
            let because = Some("the rest are not shown".to_owned());
            self.list[MOST_FINDINGS] = Finding { because, ..crate::input::past_limit(cause) };
        }
        let mut seen = HashSet::default();
        self.list.retain(|f| {
            let place = (f.place.line, f.place.column);
            f.cause.is_some()
                || f.change.is_some()
                || seen.insert((
                    f.rule.id,
                    place,
                    f.subject.clone(),
                    f.field.clone(),
                    f.headline.clone(),
                ))
        });
        self.list
    }
}

/// A finding that has been added and can still be filled in.
pub struct Draft<'f>(pub(crate) &'f mut Finding);

impl Draft<'_> {
    /// What breaks, and for whom.
    pub fn because(self, text: impl Into<String>) -> Self {
        self.0.because = Some(text.into());
        self
    }

    /// What to do about it.
    pub fn help(self, text: impl Into<String>) -> Self {
        self.0.help = text.into();
        self
    }

    pub fn level(self, level: Level) -> Self {
        self.0.level = level;
        self
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        self.0.subject = subject.into();
        self
    }

    pub fn api_version(self, version: Option<&str>) -> Self {
        self.0.api_version = version.map(str::to_owned);
        self
    }

    /// An empty path is no field.
    pub fn field(self, path: impl Into<String>) -> Self {
        self.0.field = Some(path.into()).filter(|path| !path.is_empty());
        self
    }

    /// The field that a schema describes.
    pub fn field_of(self, schema: Schema<'_>) -> Self {
        self.field(schema.field_path())
    }

    /// The fields that a folded finding stands for.
    pub fn fields(self, paths: Vec<String>) -> Self {
        self.0.field = paths.first().cloned();
        self.0.fields = paths;
        self
    }

    /// For a rule that knows its releases without running once for each.
    pub fn releases(self, releases: Vec<Release>) -> Self {
        self.0.releases = releases;
        self
    }

    pub fn cause(self, cause: Cause) -> Self {
        self.0.cause = Some(Box::new(cause));
        self
    }

    pub fn change(self, change: Change) -> Self {
        self.0.change = Some(Box::new(change));
        self
    }

    /// A second place; `file` is `None` where it is in the same file.
    pub fn related(self, file: Option<Arc<str>>, place: Excerpt, label: impl Into<String>) -> Self {
        self.0.related.push(Related { file, place, label: label.into() });
        self
    }

    pub fn detail(self, lines: impl Into<String>) -> Self {
        self.0.detail = Some(lines.into());
        self
    }

    /// Lets `--fix` put this plain scalar in quotes.
    pub fn fix_by_quoting(self, scalar: Node<'_>) -> Self {
        self.0.fixes.push(Fix { quote: scalar.span() });
        self
    }
}
