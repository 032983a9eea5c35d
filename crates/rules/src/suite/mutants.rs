//! A CRD's mutants in words, and how many of them the suites of a run notice.

use crdvet_apiserver::policy::{Expression, ExpressionRole};
use crdvet_document::Node;
use crdvet_schema::Keyword;
use crdvet_suite::{ExpressionEdit, Fates, Mutation, PolicyMutation, on_one_line};

use crate::words::{shortened, squeezed};
use crate::{Place, Subject};

/// What one suite makes of the mutants of one version of its CRD.
pub struct SuiteFates {
    pub api_version: String,
    pub fates: Fates,
}

/// What the suites of a run notice. `F` names the file of a CRD.
pub struct MutationScore<F> {
    pub noticed: usize,
    /// The mutants that no case notices, and that are not equivalent. Each is a finding.
    pub survived: usize,
    /// Those that made no difference to the accepted objects that got to them. They do not count.
    pub equivalent: Vec<(F, EquivalentMutant)>,
    /// Where a score that is too low is reported, and about which CRD or policy.
    pub(crate) first_survivor: Option<(F, Place, Subject)>,
}

pub struct EquivalentMutant {
    pub line: u32,
    pub subject: String,
    pub api_version: String,
    pub field: String,
    /// A clause, such as "`maximum` of `spec.size` is 11 instead of 10".
    pub change: String,
}

impl<F> Default for MutationScore<F> {
    fn default() -> Self {
        Self { noticed: 0, survived: 0, equivalent: Vec::new(), first_survivor: None }
    }
}

impl<F> MutationScore<F> {
    pub fn total(&self) -> usize {
        self.noticed + self.survived
    }

    pub fn percent(&self) -> f64 {
        super::percent(self.noticed, self.total())
    }
}

/// A clause that can follow "if". `source` is what the mutation changes.
pub(crate) fn describe(mutation: &Mutation, field: &str, source: Node<'_>) -> String {
    let field = if field.is_empty() { "the object".to_owned() } else { format!("`{field}`") };
    let value = |value| shortened(&on_one_line(value), 60);
    match mutation {
        Mutation::Bound { keyword, from, to } => {
            format!("the `{keyword}` of {field} is {to} instead of {from}")
        }
        Mutation::Exclusive { keyword, to: true } => {
            format!("the `{keyword}` of {field} becomes exclusive")
        }
        Mutation::Exclusive { keyword, to: false } => {
            format!("the `{keyword}` of {field} becomes inclusive")
        }
        Mutation::KeywordRemoved(Keyword::ListType) => format!("{field} becomes an atomic list"),
        Mutation::KeywordRemoved(keyword) => format!("{field} loses its `{keyword}`"),
        Mutation::EnumValueRemoved(removed) => {
            format!("the `enum` of {field} loses `{}`", value(removed))
        }
        Mutation::Default(other) => format!("the `default` of {field} becomes `{}`", value(other)),
        Mutation::Pattern(pattern) => {
            let has_lost_end =
                source.as_str().and_then(|old| old.strip_suffix('$')) == Some(pattern);
            format!("the `pattern` of {field} loses its `{}`", if has_lost_end { '$' } else { '^' })
        }
        Mutation::Type(other) => format!("the `type` of {field} becomes `{other}`"),
        Mutation::MadeSet => format!("{field} becomes a set"),
        Mutation::MapKeyRemoved(key) => format!("`{key}` is no longer a key of {field}"),
        Mutation::MadeOptional(_) => format!("{field} is no longer required"),
        Mutation::MadeRequired(_) => format!("{field} becomes required"),
        Mutation::FieldRemoved(_) => format!("{field} is removed"),
        Mutation::RuleRemoved { .. } => {
            format!(
                "{field} loses the rule `{}`",
                shortened(&squeezed(source.as_str().unwrap_or_default()), 60)
            )
        }
        Mutation::RuleEdited { edit, .. } => {
            let [before, after] = surroundings(source.as_str().unwrap_or_default(), edit);
            format!("a rule of {field} has `{after}` instead of `{before}`")
        }
        Mutation::StatusSubresourceRemoved => "the `status` subresource is removed".to_owned(),
    }
}

/// As [`describe`], for an expression of an admission policy.
pub(crate) fn describe_in_policy(mutation: &PolicyMutation, expression: &Expression) -> String {
    let part = role_in_words(expression.role);
    match mutation {
        PolicyMutation::Removed => {
            format!("the policy loses the {part} `{}`", shortened(&squeezed(&expression.text), 60))
        }
        PolicyMutation::Edited(edit) => {
            let [before, after] = surroundings(&expression.text, edit);
            format!("a {part} has `{after}` instead of `{before}`")
        }
    }
}

pub(super) fn role_in_words(role: ExpressionRole) -> &'static str {
    match role {
        ExpressionRole::Variable => "variable",
        ExpressionRole::MatchCondition => "match condition",
        ExpressionRole::Validation => "validation",
        ExpressionRole::Message => "message",
        ExpressionRole::AuditAnnotation => "audit annotation",
        ExpressionRole::ApplyConfiguration | ExpressionRole::JsonPatch => "mutation",
    }
}

/// The words around an edit, without it and with it.
fn surroundings(rule: &str, edit: &ExpressionEdit) -> [String; 2] {
    const REACH: usize = 24;
    let (start, end) = (edit.span.start, edit.span.end);
    let from =
        rule[..rule.floor_char_boundary(start.saturating_sub(REACH))].rfind(' ').unwrap_or(0);
    let far = rule.ceil_char_boundary(end + REACH);
    let to = rule[far..].find(' ').map_or(rule.len(), |space| far + space);
    let (lead, tail) = (if from > 0 { "…" } else { "" }, if to < rule.len() { "…" } else { "" });
    [&rule[start..end], &edit.replacement].map(|middle| {
        format!("{lead}{}{tail}", squeezed(&[&rule[from..start], middle, &rule[end..to]].concat()))
    })
}
