//! The checks of a policy's `spec`. None of them looks at a schema, or estimates a cost.
//!
//! Upstream: `validateValidatingAdmissionPolicySpec`, `validateMutatingAdmissionPolicySpec`.

use crdvet_cel::RuleAge;
use crdvet_golang::names;
use crdvet_schema::Release;

use super::{Field, PolicyObjection, Validator};
use crate::CompileFault;
use crate::cause::Complaint;
use crate::policy::expression::Compiler;
use crate::policy::{ExpressionRole, PolicyKind, StatusReason};

const MAX_CONDITIONS: usize = 64;
const MAX_AUDIT_ANNOTATIONS: usize = 20;
const MAX_VALUE_EXPRESSION_BYTES: usize = 5 * 1024;

/// The two forms of a mutation: `patchType`, and the field that goes with it.
const PATCH_TYPES: [(&str, &str, ExpressionRole); 2] = [
    ("ApplyConfiguration", "applyConfiguration", ExpressionRole::ApplyConfiguration),
    ("JSONPatch", "jsonPatch", ExpressionRole::JsonPatch),
];

impl Validator {
    pub(super) fn policy(&mut self, kind: PolicyKind, root: &Field<'_>) {
        let spec = root.child("spec");
        let [param_kind, constraints, variables] =
            ["paramKind", "matchConstraints", "variables"].map(|name| spec.child(name));
        let has_variables = kind == PolicyKind::Mutating || !variables.items().is_empty();
        let compiler =
            &mut Compiler::new(self.release, RuleAge::New, param_kind.is_set(), has_variables);
        self.one_of(&spec.child("failurePolicy"), &["Fail", "Ignore"]);
        if param_kind.is_set() {
            self.param_kind(&param_kind);
        }
        self.match_resources(kind, &constraints);
        let rules = constraints.child("resourceRules");
        if rules.items().is_empty() {
            self.add(
                if constraints.is_set() { &rules } else { &constraints },
                Complaint::required(""),
            );
        }
        self.conditions(compiler, &spec.child("matchConditions"));
        for variable in variables.items() {
            self.variable(compiler, &variable);
        }
        match kind {
            PolicyKind::Mutating => self.mutations(compiler, &spec),
            _ => self.validations(compiler, &spec, &root.child("metadata")),
        }
    }

    fn param_kind(&mut self, field: &Field<'_>) {
        let [api_version, kind] = ["apiVersion", "kind"].map(|name| field.child(name));
        let joined =
            |details: Vec<String>| Vec::from_iter((!details.is_empty()).then(|| details.join(",")));
        let written = api_version.text();
        let (group, version) = written.split_once('/').unwrap_or(("", written));
        if written.is_empty() {
            self.add(&api_version, Complaint::required(""));
        } else if version.contains('/') {
            self.add(
                &api_version,
                Complaint::invalid(written, format!("unexpected GroupVersion string: {written}")),
            );
        } else {
            if !group.is_empty() {
                self.add_invalid(&api_version, group, joined(names::dns1123_subdomain(group)));
            }
            match version {
                "" => {
                    self.add(&api_version, Complaint::invalid(written, "version must be specified"))
                }
                _ => self.add_invalid(&api_version, version, joined(names::dns1035_label(version))),
            }
        }
        if kind.text().is_empty() {
            self.add(&kind, Complaint::required(""));
        } else if let Some(complaint) = crate::metadata::kind_complaint(kind.text()) {
            self.add(&kind, complaint);
        }
    }

    fn conditions(&mut self, compiler: &mut Compiler, list: &Field<'_>) {
        let conditions = list.items();
        if conditions.len() > MAX_CONDITIONS {
            self.add(list, Complaint::too_many(conditions.len(), MAX_CONDITIONS as i64));
        }
        let mut seen = foldhash::HashSet::default();
        for condition in &conditions {
            self.expression(
                compiler,
                ExpressionRole::MatchCondition,
                &condition.child("expression"),
                "",
            );
            let name = condition.child("name");
            if name.text().is_empty() {
                self.add(&name, Complaint::required(""));
                continue;
            }
            self.add_invalid(
                &name,
                name.text(),
                names::qualified_name(name.text(), self.label_wording()),
            );
            if !seen.insert(name.text()) {
                self.add(&name, Complaint::duplicate(name.text()));
            }
        }
    }

    fn variable(&mut self, compiler: &mut Compiler, variable: &Field<'_>) {
        let name = variable.child("name");
        if name.text().trim().is_empty() {
            self.add(&name, Complaint::required("name is not specified"));
        } else if !is_identifier(name.text()) {
            let detail = self
                .reworded("name is not a valid CEL identifier", "must be a valid CEL identifier");
            self.add(&name, Complaint::invalid(name.text(), detail));
        }
        self.expression(
            compiler,
            ExpressionRole::Variable,
            &variable.child("expression"),
            name.text(),
        );
    }

    fn validations(&mut self, compiler: &mut Compiler, spec: &Field<'_>, metadata: &Field<'_>) {
        let lists @ [validations, annotations] =
            &["validations", "auditAnnotations"].map(|name| spec.child(name));
        if lists.iter().all(|list| list.items().is_empty()) {
            for list in lists {
                self.add(
                    list,
                    Complaint::required(
                        "validations or auditAnnotations must contain at least one item",
                    ),
                );
            }
        }
        for validation in validations.items() {
            self.validation(compiler, &validation);
        }
        if annotations.items().len() > MAX_AUDIT_ANNOTATIONS {
            let detail =
                format!("must not have more than {MAX_AUDIT_ANNOTATIONS} auditAnnotations");
            self.add(annotations, Complaint::invalid(annotations.value.clone(), detail));
        }
        let policy_name = match metadata.child("name").text() {
            "" => crate::metadata::generated_name(metadata.child("generateName").text()),
            name => name.to_owned(),
        };
        let mut seen = foldhash::HashSet::default();
        for annotation in annotations.items() {
            let [key, expression] = ["key", "valueExpression"].map(|name| annotation.child(name));
            let qualified = format!("{policy_name}/{}", key.text());
            self.add_invalid(
                &key,
                &qualified,
                names::qualified_name(&qualified, self.label_wording()),
            );
            if expression.text().trim().len() > MAX_VALUE_EXPRESSION_BYTES {
                self.add(
                    &expression,
                    Complaint::required(format!(
                        "must not exceed {MAX_VALUE_EXPRESSION_BYTES} bytes in length"
                    )),
                );
            } else {
                self.expression(compiler, ExpressionRole::AuditAnnotation, &expression, "");
            }
            if !seen.insert(key.text()) {
                self.add(&key, Complaint::duplicate(key.text()));
            }
        }
    }

    fn validation(&mut self, compiler: &mut Compiler, validation: &Field<'_>) {
        self.expression(compiler, ExpressionRole::Validation, &validation.child("expression"), "");
        let [computed, message] =
            ["messageExpression", "message"].map(|name| validation.child(name));
        let is_blank =
            |field: &Field<'_>| !field.text().is_empty() && field.text().trim().is_empty();
        if is_blank(&computed) {
            self.add(
                &computed,
                Complaint::invalid(computed.text(), "must be non-empty if specified"),
            );
        } else if !computed.text().is_empty() {
            self.expression(compiler, ExpressionRole::Message, &computed, "");
        }
        if is_blank(&message) {
            let detail = self.reworded(
                "message must be non-empty if specified",
                "must be non-empty if specified",
            );
            self.add(&message, Complaint::invalid(message.text(), detail));
        } else if message.text().trim().contains(['\n', '\r']) {
            let detail = self
                .reworded("message must not contain line breaks", "must not contain line breaks");
            self.add(&message, Complaint::invalid(message.text(), detail));
        }
        self.one_of(&validation.child("reason"), &StatusReason::ALL.map(StatusReason::as_str));
    }

    fn mutations(&mut self, compiler: &mut Compiler, spec: &Field<'_>) {
        let list = spec.child("mutations");
        if list.items().is_empty() {
            self.add(&list, Complaint::required("mutations must contain at least one item"));
        }
        for mutation in list.items() {
            let (patch_type, supported) =
                (mutation.child("patchType"), PATCH_TYPES.map(|(name, ..)| name));
            self.required_one_of(&patch_type, &supported);
            let chosen = patch_type.text();
            for (name, key, role) in PATCH_TYPES.into_iter().filter(|_| supported.contains(&chosen))
            {
                let patch = mutation.child(key);
                match (name == chosen, patch.is_set()) {
                    (true, true) => self.expression(compiler, role, &patch.child("expression"), ""),
                    (true, false) => self.add(
                        &patch,
                        Complaint::required(format!(
                            "must be specified when patchType is {chosen}"
                        )),
                    ),
                    (false, true) => {
                        let detail = format!("must not be specified when patchType is {chosen}");
                        self.add(&patch, Complaint::invalid(format!("{{{key}}}"), detail));
                    }
                    (false, false) => {}
                }
            }
        }
        self.required_one_of(&spec.child("reinvocationPolicy"), &["IfNeeded", "Never"]);
    }

    /// `name` is that of a variable.
    fn expression(
        &mut self,
        compiler: &mut Compiler,
        role: ExpressionRole,
        field: &Field<'_>,
        name: &str,
    ) {
        use ExpressionRole::{AuditAnnotation, Message, Validation, Variable};
        let written = field.text();
        if written.trim().is_empty() {
            let detail = match role {
                Variable | Validation => "expression is not specified",
                AuditAnnotation => "valueExpression is not specified",
                _ => "",
            };
            return self.add(field, Complaint::required(detail));
        }
        let text =
            if matches!(role, Variable | Validation | Message) { written } else { written.trim() };
        let Err(error) = compiler.compile(role, name, text) else { return };
        let complaint = match error.fault {
            CompileFault::Instantiation => Complaint::internal(&error.detail),
            _ => Complaint::invalid(
                if role == AuditAnnotation { written } else { text },
                error.detail,
            ),
        };
        let offset = error.offset.map(|offset| offset + written.find(text).unwrap_or(0));
        self.objections.push(PolicyObjection {
            cause: complaint.at(field.path.to_string(), self.release),
            path: field.path.clone(),
            compilation: Some((error.fault, offset)),
        });
    }

    /// 1.34 no longer repeats a field's name in some messages.
    fn reworded(&self, before: &'static str, since: &'static str) -> &'static str {
        if self.release >= Release::V1_34 { since } else { before }
    }
}

fn is_identifier(name: &str) -> bool {
    !crdvet_cel::is_reserved(name)
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
