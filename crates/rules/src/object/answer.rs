//! The server's verdict on an object, and the wording that the rules about its causes share.

use crdvet_apiserver::{ApplyFault, Resource, ServerStep, Verdict, Violation};
use crdvet_document::Node;
use crdvet_schema::Type;

use super::advice;
use crate::yaml::changed_value;
use crate::{Draft, Findings, ServerCause};

pub(super) const REFUSES: &str = "the API server refuses the object";

#[derive(Clone, Copy)]
pub(crate) struct ServerAnswer<'a> {
    pub object: Node<'a>,
    /// `None` for a built-in kind with no schema, which only policies judge.
    pub resource: Option<&'a Resource>,
    pub verdict: &'a Verdict,
}

/// What a cause of a refusal is about. Each has a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Concern {
    Metadata,
    Schema,
    Cel,
    UnknownFields,
    Policy,
}

impl Concern {
    fn of(violation: &Violation) -> Self {
        match violation.check {
            ServerStep::Apply(
                ApplyFault::MissingName | ApplyFault::ServerMetadata | ApplyFault::ErasedVersion,
            )
            | ServerStep::Decoding
            | ServerStep::Metadata
            | ServerStep::EmbeddedResource => Self::Metadata,
            ServerStep::Apply(_)
            | ServerStep::Schema
            | ServerStep::Scale
            | ServerStep::Duplicate => Self::Schema,
            ServerStep::Rule
            | ServerStep::RuleError
            | ServerStep::RuleCost
            | ServerStep::RulesSkipped => Self::Cel,
            ServerStep::UnknownFields => Self::UnknownFields,
            ServerStep::Policy(_) => Self::Policy,
        }
    }
}

impl<'a> ServerAnswer<'a> {
    /// Whether it holds nothing for any rule.
    pub fn is_plain_acceptance(self) -> bool {
        self.verdict.outcome.is_ok() && self.verdict.warnings.is_empty()
    }

    /// The plain scalars that the server refuses only because they do not arrive as strings.
    pub fn unquoted_scalars(self) -> impl Iterator<Item = Node<'a>> {
        self.violations().filter_map(move |violation| {
            let node = self.object.nearest(&violation.path);
            advice::unquoted_scalar(violation, node).map(|_| node)
        })
    }

    pub(super) fn violations_of(self, concern: Concern) -> impl Iterator<Item = &'a Violation> {
        self.violations().filter(move |violation| Concern::of(violation) == concern)
    }

    /// Adds a finding for each cause of one concern.
    pub(super) fn report(self, findings: &mut Findings<'_>, concern: Concern) {
        for violation in self.violations_of(concern) {
            let node = self.object.nearest(&violation.path);
            let finding = findings
                .add(node, violation.cause.to_string())
                .field(violation.path.to_string())
                .cause(ServerCause::from(&violation.cause))
                .told_apart_by(match violation.constraint {
                    // The author's own message names the rule.
                    _ if matches!(violation.check, ServerStep::Rule | ServerStep::Policy(_)) => {
                        violation.cause.detail()
                    }
                    constraint => constraint.map_or("", |constraint| constraint.keyword.as_str()),
                });
            let Some(sent) = advice::unquoted_scalar(violation, node) else {
                finding.because(REFUSES).help(advice::for_violation(
                    self.resource,
                    violation,
                    node,
                ));
                continue;
            };
            let typed = node.spelling();
            let finding = finding
                .because(format!("{REFUSES}, because the unquoted `{typed}` arrives as {sent}"))
                .help(format!("quote it: `\"{typed}\"`"));
            let alike = with_string_siblings(violation, node).into_iter();
            let unquoted =
                alike.filter(|scalar| advice::unquoted_scalar(violation, *scalar).is_some());
            unquoted.fold(finding, Draft::fix_by_quoting);
        }
    }

    fn violations(self) -> impl Iterator<Item = &'a Violation> {
        self.verdict.outcome.as_ref().err().into_iter().flat_map(|refusal| &refusal.violations)
    }
}

/// The server stops decoding at the first label that is no string, and would refuse the others next.
fn with_string_siblings<'t>(violation: &Violation, node: Node<'t>) -> Vec<Node<'t>> {
    let holds_strings = |parent: &Node<'_>| {
        let name = parent.key().and_then(Node::name);
        violation.check == ServerStep::Decoding
            && matches!(name, Some("labels" | "annotations" | "finalizers"))
    };
    match node.parent().filter(holds_strings) {
        Some(parent) => parent.entries().map(|entry| entry.value).chain(parent.items()).collect(),
        None => vec![node],
    }
}

/// Whether the schema declares the scalar's type. Then it either fits or the server's refusal reports
/// it, and no guess is needed.
pub(crate) fn is_settled_by_schema(scalar: Node<'_>, resource: &Resource) -> bool {
    let declared = || advice::spec_at(resource, &scalar.path())?.declared_type;
    !scalar.is_key()
        && changed_value(scalar).is_some()
        && matches!(declared(), Some(Type::String | Type::Number | Type::Boolean))
}
