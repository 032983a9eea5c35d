//! Which of a CRD's rules and constraints no case has made fail.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_apiserver::{Constraint, Resource};
use crdvet_document::{Node, NodeId};
use crdvet_rules::{self as rules, Excerpt, suite as rule, words};
use crdvet_schema::{Keyword, Version};
use foldhash::HashSet;

use crate::Report;

pub(crate) struct Coverage {
    pub total: usize,
    /// Sorted by file and line.
    pub uncovered: Vec<Target>,
}

/// One constraint, as users know it.
pub(crate) struct Target {
    pub file: Arc<str>,
    pub place: Excerpt,
    pub subject: String,
    pub api_version: String,
    pub field: String,
    /// Such as `maxLength: 63`, or a rule's text.
    pub constraint: String,
}

/// What one suite did to the constraints of its CRD version.
pub(super) struct Exercised(Vec<(NodeId, Target, bool)>);

/// The constraints that count. A wrong type is left out: every field has one, and a case for each says little.
pub(super) fn counted(resource: &Resource) -> impl Iterator<Item = Constraint> {
    let constraints = resource.schema().constraints().into_iter();
    constraints
        .filter(|constraint| !matches!(constraint.keyword, Keyword::Type | Keyword::IntOrString))
}

/// The field and the constraint, in words.
pub(super) fn describe(constraint: Constraint, source: Node<'_>) -> (String, String) {
    let text = |node: Node<'_>| {
        let text = node.as_str().map_or_else(|| node.to_value().to_string(), str::to_owned);
        words::shortened(&text.split_whitespace().collect::<Vec<_>>().join(" "), 100)
    };
    let constraint = match constraint.keyword {
        Keyword::Validations => format!("rule: {}", text(source.get("rule").unwrap_or(source))),
        keyword @ (Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf | Keyword::Not) => {
            keyword.to_string()
        }
        keyword => format!("{keyword}: {}", text(source)),
    };
    let field = Some(rule::constrained_field(source)).filter(|field| !field.is_empty());
    (field.unwrap_or_else(|| "(the root)".to_owned()), constraint)
}

impl Exercised {
    pub fn new(
        file: &Arc<str>,
        version: Version<'_>,
        resource: &Resource,
        failed: impl Iterator<Item = Constraint>,
    ) -> Self {
        let failed: HashSet<_> = failed.map(|constraint| constraint.source).collect();
        let target = |constraint: Constraint| {
            let source = version.node().tree().node(constraint.source);
            let (field, text) = describe(constraint, source);
            let place = Excerpt::of(source.get("rule").unwrap_or(source));
            let (subject, api_version) =
                (version.crd().name().to_owned(), version.name().to_owned());
            let target =
                Target { file: file.clone(), place, subject, api_version, field, constraint: text };
            (constraint.source, target, failed.contains(&constraint.source))
        };
        Self(counted(resource).map(target).collect())
    }
}

impl Coverage {
    /// The suites of one CRD add up.
    pub(super) fn of(suites: Vec<Exercised>) -> Self {
        let mut targets = BTreeMap::new();
        for (source, target, is_covered) in suites.into_iter().flat_map(|suite| suite.0) {
            let key = (target.file.clone(), target.place.line, source);
            targets.entry(key).or_insert((target, false)).1 |= is_covered;
        }
        let total = targets.len();
        Self {
            total,
            uncovered: targets
                .into_values()
                .filter(|(_, is_covered)| !is_covered)
                .map(|(target, _)| target)
                .collect(),
        }
    }

    pub fn covered(&self) -> usize {
        self.total - self.uncovered.len()
    }

    /// Rounded down to a tenth, so that 100 means all.
    pub fn percent(&self) -> f64 {
        (self.covered() * 1000).checked_div(self.total).map_or(100.0, |tenths| tenths as f64 / 10.0)
    }

    pub(super) fn require(&self, least: f64, report: &mut Report) {
        let is_short = (self.covered() as f64) * 100.0 < least * self.total as f64;
        let Some(first) = self.uncovered.first().filter(|_| is_short) else { return };
        let headline =
            format!("coverage is {}%, and --min-coverage asks for {least}%", self.percent());
        let finding = rules::Finding {
            subject: first.subject.clone(),
            because: Some(format!("{} could be wrong or removed, and no case would fail; this is the first", words::count(self.uncovered.len(), "constraint"))),
            help: "add a case with `expectedError` for each; `crdvet test --init CRD` writes many of them".to_owned(),
            ..rules::Finding::new(&rule::COVERAGE, first.place.clone(), headline)
        };
        report.add(&first.file, [finding]);
    }
}
