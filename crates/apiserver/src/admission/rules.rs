//! `x-kubernetes-validations`: each rule's fields, its compilation, and the limits on cost.
//!
//! Upstream: apiextensions-apiserver's `apis/apiextensions/validation/validation.go`
//! (`ValidateCustomResourceDefinitionOpenAPISchema`),
//! `apis/apiextensions/validation/cel_validation.go`.

use std::cmp::Reverse;

use crdvet_cel::RuleAge;
use crdvet_document::Node;
use crdvet_golang::strconv::quote;
use crdvet_schema::{Edge, Keyword, ListType, Release, Releases, Schema};
use foldhash::HashSet;

use super::cost::{Cost, CostedExpression, RULE_LIMIT, SCHEMA_LIMIT, excess};
use super::go_types::RULE;
use super::internal_json::internal_json;
use super::keywords::unsupported;
use super::{CrdFault, CrdField, CrdValidator, Objection};
use crate::cause::Complaint;
use crate::cel::{Brackets, Declared, RuleExpression, RuleScope, resolve_field_path};

const REASONS: [&str; 4] =
    ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];
const TEXTS: [&str; 4] = ["rule", "message", "messageExpression", "fieldPath"];
/// How many of the costliest expressions the server names when their sum is too high.
const NAMED_CONTRIBUTORS: usize = 4;

/// One entry of `x-kubernetes-validations`.
#[derive(Clone, Copy)]
struct RuleEntry<'a> {
    schema: Schema<'a>,
    index: usize,
    node: Node<'a>,
}

impl<'a> RuleEntry<'a> {
    fn all(schema: Schema<'a>) -> impl Iterator<Item = Self> {
        schema.list(Keyword::Validations).enumerate().map(move |(index, node)| Self {
            schema,
            index,
            node,
        })
    }

    fn text(self, key: &str) -> &'a str {
        self.node.get(key).and_then(Node::as_str).unwrap_or_default()
    }
}

/// The costs of one schema's expressions.
#[derive(Default)]
struct SchemaCost<'a> {
    sum: u64,
    contributors: Vec<(u64, RuleEntry<'a>, CostedExpression<'a>)>,
}

impl RuleExpression {
    fn key(self) -> &'static str {
        if self == Self::Rule { "rule" } else { "messageExpression" }
    }
}

impl<'a> CrdValidator<'a, '_> {
    fn object_in(
        &mut self,
        fault: CrdFault,
        entry: RuleEntry<'a>,
        key: &str,
        complaint: Complaint,
    ) -> &mut Objection<'a> {
        let list = self.place_of(entry.schema).at(Keyword::Validations.as_str());
        let place =
            CrdField::root(entry.node).named(format!("{}[{}]", list.field, entry.index)).at(key);
        let objection = self.object(fault, &place, complaint);
        objection.schema = Some(entry.schema);
        objection
    }

    pub(super) fn rule_definitions(&mut self, schema: Schema<'a>) {
        let is_blank = |text: &str| !text.is_empty() && text.trim().is_empty();
        let breaks_line = |text: &str| text.contains('\n') || text.contains('\r');
        for entry in RuleEntry::all(schema) {
            let [rule, message, expression, path] = TEXTS.map(|key| entry.text(key));
            let invalid = |key, detail| {
                (key, Complaint::invalid(entry.text(key), self.reworded(key, detail)))
            };
            let mut faults = Vec::new();
            if rule.trim().is_empty() {
                faults.push(("rule", Complaint::required("rule is not specified")));
            } else if is_blank(message) {
                faults.push(invalid("message", "must be non-empty if specified"));
            } else if breaks_line(message.trim()) {
                faults.push(invalid("message", "must not contain line breaks"));
            } else if message.is_empty() && breaks_line(rule.trim()) {
                let detail = "message must be specified if rule contains line breaks";
                faults.push(("message", Complaint::required(detail)));
            }
            if is_blank(expression) {
                let detail = "messageExpression must be non-empty if specified";
                faults.push(("messageExpression", Complaint::required(detail)));
            }
            if let Some(reason) = entry
                .node
                .get("reason")
                .and_then(Node::as_str)
                .filter(|reason| !REASONS.contains(reason))
            {
                faults.push(("reason", Complaint::unsupported(reason, &REASONS)));
            }
            if is_blank(path) {
                faults.push(invalid("fieldPath", "must be non-empty if specified"));
            }
            if breaks_line(path) {
                faults.push(invalid("fieldPath", "must not contain line breaks"));
            }
            if resolve_field_path(path, schema, Brackets::Allowed).is_err()
                && unsupported(schema).is_none()
            {
                faults.push(invalid("fieldPath", "must be a valid path"));
            }
            for (key, complaint) in faults {
                let fault = match key {
                    "rule" => CrdFault::EmptyRule,
                    "reason" => CrdFault::RuleReason,
                    "fieldPath" => CrdFault::RuleFieldPath,
                    _ => CrdFault::RuleMessage,
                };
                self.object_in(fault, entry, key, complaint);
            }
        }
    }

    pub(super) fn compile_rules(&mut self, root: Schema<'a>, faulty: &HashSet<u32>) {
        if !root.keywords_below().contains(Keyword::Validations) {
            return;
        }
        let mut total = SchemaCost::default();
        for schema in root
            .descendants()
            .filter(|schema| has_rules(*schema) && !faulty.contains(&schema.index()))
        {
            let declared = match type_of_self(schema) {
                Ok(declared) => declared,
                Err(detail) => {
                    self.object_to(
                        CrdFault::UntypedSelf,
                        schema,
                        Keyword::Validations,
                        Complaint::internal(detail),
                    );
                    continue;
                }
            };
            let scope = RuleScope::new(declared);
            RuleEntry::all(schema).for_each(|entry| self.rule(entry, &scope, &mut total));
        }
        if total.sum > SCHEMA_LIMIT {
            self.over_total(root, total);
        }
    }

    fn rule(
        &mut self,
        entry: RuleEntry<'a>,
        scope: &RuleScope<Schema<'a>>,
        total: &mut SchemaCost<'a>,
    ) {
        let optional = entry.node.get("optionalOldSelf").and_then(Node::as_bool);
        let mut uses_old_self = false;
        for expression in [RuleExpression::Rule, RuleExpression::Message] {
            let text = entry.text(expression.key());
            if text.is_empty() {
                break;
            }
            let is_rule = expression == RuleExpression::Rule;
            let age = self.installed.map_or(RuleAge::New, |old| old.age_of(expression, text));
            let compile =
                |release| scope.compile(expression, text, optional == Some(true), release, age);
            match compile(self.release) {
                Ok(compiled) => {
                    uses_old_self |= is_rule && compiled.checked.mentions("oldSelf");
                    let (root, schema, release) = (scope.root, entry.schema, self.release);
                    self.charge(
                        entry,
                        CostedExpression {
                            checked: compiled.checked,
                            expression,
                            root,
                            schema,
                            release,
                        },
                        total,
                    );
                }
                Err(error) => {
                    uses_old_self |= is_rule && error.uses_old_self;
                    let complaint = Complaint::invalid_struct(self.printed(entry), error.detail);
                    let mut later = Releases::ALL.iter().filter(|later| *later > self.release);
                    let compiles_from = later.find(|later| compile(*later).is_ok());
                    let objection = self.object_in(
                        CrdFault::Compilation(error.fault),
                        entry,
                        expression.key(),
                        complaint,
                    );
                    (objection.offset, objection.compiles_from) = (error.offset, compiles_from);
                    break;
                }
            }
        }
        if !uses_old_self {
            if let Some(flag) = optional {
                let complaint =
                    Complaint::invalid(flag, "may not be set if oldSelf is not used in rule");
                self.object_in(
                    CrdFault::UnusedOptionalOldSelf,
                    entry,
                    "optionalOldSelf",
                    complaint,
                );
            }
        } else if let Some(within) = entry.schema.ancestors().filter_map(unpaired_by).last() {
            let within = self.place_of(within).field;
            let detail = format!(
                "oldSelf cannot be used on the uncorrelatable portion of the schema within {within}"
            );
            self.object_in(
                CrdFault::UncorrelatableOldSelf,
                entry,
                "rule",
                Complaint::invalid(entry.text("rule"), detail),
            );
        }
    }

    fn charge(
        &mut self,
        entry: RuleEntry<'a>,
        costed: CostedExpression<'a>,
        total: &mut SchemaCost<'a>,
    ) {
        let (estimate, key) = (costed.estimate(), costed.expression.key());
        self.is_release_specific |= costed.is_release_specific();
        total.sum = total.sum.saturating_add(estimate);
        let shares = [estimate as f64 / RULE_LIMIT as f64, total.sum as f64 / SCHEMA_LIMIT as f64];
        self.cost_share = shares.into_iter().fold(self.cost_share, f64::max);
        if estimate > RULE_LIMIT && !self.keeps_schema() {
            let complaint = Complaint::forbidden(excess(
                &format!("estimated {key} cost"),
                estimate,
                RULE_LIMIT,
            ));
            let cost =
                Cost { estimate, limit: RULE_LIMIT, bounds: costed.bounds_within(RULE_LIMIT) };
            self.object_in(CrdFault::ExpressionCost, entry, key, complaint).cost = Some(cost);
        }
        if estimate >= SCHEMA_LIMIT / 100 {
            total.contributors.push((estimate, entry, costed));
        }
    }

    fn over_total(&mut self, root: Schema<'a>, mut total: SchemaCost<'a>) {
        total.contributors.sort_by_key(|(estimate, ..)| Reverse(*estimate));
        for (estimate, entry, costed) in total.contributors.into_iter().take(NAMED_CONTRIBUTORS) {
            // The expression's share of the limit, if all expressions shrank by the same factor.
            let share = (estimate as f64 / total.sum as f64 * SCHEMA_LIMIT as f64) as u64;
            let limit = if estimate > RULE_LIMIT { RULE_LIMIT } else { share };
            let detail = "contributed to estimated rule cost total exceeding cost limit for entire \
                          OpenAPIv3 schema";
            let objection = self.object_in(
                CrdFault::CostContribution,
                entry,
                costed.expression.key(),
                Complaint::forbidden(detail),
            );
            objection.cost = Some(Cost { estimate, limit, bounds: costed.bounds_within(limit) });
        }
        let name = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
        let objection = self.object(
            CrdFault::SchemaCost,
            &self.place_of(root),
            Complaint::forbidden(excess(name, total.sum, SCHEMA_LIMIT)),
        );
        objection.schema = Some(root);
        objection.cost =
            Some(Cost { estimate: total.sum, limit: SCHEMA_LIMIT, bounds: Vec::new() });
    }

    /// A rule as the server shows it. Before 1.34 that has memory addresses, for which we put 0.
    fn printed(&self, entry: RuleEntry<'a>) -> String {
        if self.release >= Release::V1_34 {
            return internal_json(Some(entry.node), RULE, &[]);
        }
        let [rule, message, expression, path] = TEXTS.map(|key| quote(entry.text(key)));
        let pointer =
            |key| if entry.node.get(key).is_none_or(Node::is_null) { "nil" } else { "0x0" };
        let [reason, optional] = ["reason", "optionalOldSelf"].map(pointer);
        format!(
            "apiextensions.ValidationRule{{Rule:{rule}, Message:{message}, \
             MessageExpression:{expression}, \
             Reason:(*apiextensions.FieldValueErrorReason)({reason}), FieldPath:{path}, \
             OptionalOldSelf:(*bool)({optional})}}"
        )
    }
}

fn has_rules(schema: Schema<'_>) -> bool {
    schema.keyword(Keyword::Validations).is_some_and(|rules| !rules.is_empty())
}

/// The server derives the type from the topmost ancestor that has rules. Where that ancestor's type
/// cannot reach a property, it starts again from the property.
fn type_of_self(schema: Schema<'_>) -> Result<Declared<Schema<'_>>, &'static str> {
    const UNTYPED: &str = "internal error: failed to construct type information for \
                           x-kubernetes-validations rules: unable to convert structural schema to \
                           CEL declarations";
    const NO_ELEMENT: &str = "failed to convert to declType for CEL validation rules";
    let from_scratch = |schema| {
        Some(Declared::new(schema, Schema::parent(schema).is_none()))
            .filter(|declared| declared.has_type())
            .ok_or(UNTYPED)
    };
    let lineage: Vec<_> = schema.ancestors().collect();
    let top = lineage.iter().rposition(|ancestor| has_rules(*ancestor)).unwrap_or(0);
    lineage[..top].iter().rev().try_fold(from_scratch(lineage[top])?, |parent, &child| match child
        .edge()
        .name()
    {
        Some(name) => crdvet_cel::escape(name)
            .and_then(|_| parent.field(name))
            .map_or_else(|| from_scratch(child), Ok),
        None => parent.element().ok_or(NO_ELEMENT),
    })
}

/// The parent, if it has no way to pair this schema's values with their old ones.
fn unpaired_by(schema: Schema<'_>) -> Option<Schema<'_>> {
    schema.parent().filter(|parent| match schema.edge() {
        Edge::Items => parent.list_type() != Some(ListType::Map),
        Edge::Property(_) => {
            !matches!(parent.text(Keyword::MapType), None | Some("atomic" | "granular"))
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use crdvet_document::Tree;
    use crdvet_schema::{Crd, Release};

    /// The comparison with recorded answers passes over Go structs, which may hold memory addresses.
    #[test]
    fn before_1_34_a_rule_is_shown_as_its_go_struct() {
        let text = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pumps.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: pumps, kind: Pump}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, x-kubernetes-validations: [{rule: self.size}]}
";
        let tree = Tree::read(text.into());
        let crd = Crd::new(tree.documents().next().unwrap());
        let message = &crate::admit(&crd, Release::V1_33).objections[0].cause.message;
        let start = r#"Invalid value: apiextensions.ValidationRule{Rule:"self.size", Message:"", "#;
        assert!(message.starts_with(start), "{message}");
    }
}
