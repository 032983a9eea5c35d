//! A CRD's constraints in words, and how many of them the suites of a run make fail.

use std::collections::BTreeMap;

use crdvet_apiserver::Constraint;
use crdvet_apiserver::policy::Policy;
use crdvet_document::{Node, NodeId};
use crdvet_schema::{Keyword, Manifest, Version};

use super::mutants::role_in_words;
use crate::Place;
use crate::place::shown_span;
use crate::words::{shortened, squeezed};
use crate::yaml::{schema_field, step_name};

/// What the suites of a run cover. `F` names the file of a CRD.
pub struct Coverage<F> {
    pub total: usize,
    /// Sorted by file and line.
    pub uncovered: Vec<CountedConstraint<F>>,
}

/// One constraint, as users know it.
pub struct CountedConstraint<F> {
    pub file: F,
    pub line: u32,
    pub(crate) place: Place,
    pub subject: String,
    pub api_version: String,
    pub field: String,
    /// Such as `maxLength: 63`, or a rule's text.
    pub constraint: String,
}

/// Each constraint of one suite's CRD version: its node, its words, and whether a case made it fail.
pub struct SuiteCoverage(Vec<(NodeId, CountedConstraint<()>, bool)>);

impl SuiteCoverage {
    pub(crate) fn new(version: Version<'_>, constraints: Vec<(Constraint, bool)>) -> Self {
        let in_words = |(constraint, is_covered): (Constraint, bool)| {
            let source = version.node().tree().node(constraint.source);
            let (field, text) = describe(constraint, version);
            let shown = source.get("rule").unwrap_or(source);
            let counted = CountedConstraint {
                file: (),
                line: shown.tree().position(shown_span(shown).start).line,
                place: Place::for_summary(shown),
                subject: version.crd().name().to_owned(),
                api_version: version.name().to_owned(),
                field,
                constraint: text,
            };
            (constraint.source, counted, is_covered)
        };
        Self(constraints.into_iter().map(in_words).collect())
    }

    /// Takes a policy's document, and the positions of its expressions that count.
    pub fn of_policy(document: Node<'_>, policy: &Policy, made_false: &[(usize, bool)]) -> Self {
        let object = Manifest::new(document);
        let in_words = |&(position, is_covered): &(usize, bool)| {
            let expression = &policy.expressions[position];
            let source = document.nearest(&expression.path);
            let counted = CountedConstraint {
                file: (),
                line: source.tree().position(shown_span(source).start).line,
                place: Place::for_summary(source),
                subject: object.subject(),
                api_version: object.version().to_owned(),
                field: "(the request)".to_owned(),
                constraint: format!("{}: {}", role_in_words(expression.role), on_one_line(source)),
            };
            (source.id(), counted, is_covered)
        };
        Self(made_false.iter().map(in_words).collect())
    }
}

impl<F: Ord + Clone> Coverage<F> {
    /// Takes each suite with the file of its CRD. The suites of one CRD add up.
    pub fn of(suites: impl IntoIterator<Item = (F, SuiteCoverage)>) -> Self {
        let mut all = BTreeMap::new();
        for (file, suite) in suites {
            for (source, counted, is_covered) in suite.0 {
                let key = (file.clone(), counted.line, source);
                all.entry(key).or_insert((counted, false)).1 |= is_covered;
            }
        }
        let total = all.len();
        let left = all.into_iter().filter(|(_, (_, is_covered))| !is_covered);
        let uncovered = left.map(|((file, ..), (counted, _))| {
            let CountedConstraint { line, place, subject, api_version, field, constraint, .. } =
                counted;
            CountedConstraint { file, line, place, subject, api_version, field, constraint }
        });
        Self { total, uncovered: uncovered.collect() }
    }

    pub fn covered(&self) -> usize {
        self.total - self.uncovered.len()
    }

    pub fn percent(&self) -> f64 {
        super::percent(self.covered(), self.total)
    }
}

/// The field and the constraint, in words.
pub(super) fn describe(constraint: Constraint, version: Version<'_>) -> (String, String) {
    let source = version.node().tree().node(constraint.source);
    let text = match constraint.keyword {
        Keyword::Validations => {
            format!("rule: {}", on_one_line(source.get("rule").unwrap_or(source)))
        }
        keyword @ (Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf | Keyword::Not) => {
            keyword.to_string()
        }
        keyword => format!("{keyword}: {}", on_one_line(source)),
    };
    let field = Some(constrained_field(source)).filter(|field| !field.is_empty());
    (field.unwrap_or_else(|| "(the root)".to_owned()), text)
}

fn on_one_line(node: Node<'_>) -> String {
    let text = node.as_str().map_or_else(|| node.to_value().to_string(), str::to_owned);
    shortened(&squeezed(&text), 100)
}

/// The field that a keyword of a CRD's schema is about, as `spec.ports[*].name`.
fn constrained_field(keyword: Node<'_>) -> String {
    let path = keyword.path();
    let mut steps = path.steps().iter();
    steps.find(|step| step_name(step) == "openAPIV3Schema");
    schema_field(steps.as_slice())
}
