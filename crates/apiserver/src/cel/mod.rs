//! The bridge between schemas and CEL: types and sizes for the checker, shapes for the evaluator.
//!
//! Upstream: apiextensions-apiserver's `apiserver/schema/cel/compilation.go` (`compileRule`).

mod field_path;
mod outline;
mod shape;
mod types;

use std::sync::Arc;

use crdvet_cel::{CelProgram, CheckedExpression, Environment, RuleAge, Shortcut, Type};
use crdvet_schema::Release;

pub(crate) use field_path::{Brackets, resolve_field_path};
pub(crate) use outline::SchemaOutline;
pub(crate) use shape::shape;
pub(crate) use types::{Declared, RuleScope, TypeForm, size_keyword};

use crate::CompileFault;
use crate::compiled::{Compiled, CompiledRule, SpecId};

/// One of the two expressions of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuleExpression {
    Rule,
    Message,
}

pub(crate) struct Compilation {
    pub checked: CheckedExpression,
    pub program: CelProgram,
}

/// Why an expression is refused, in the server's words.
pub(crate) struct CompileError {
    pub fault: CompileFault,
    pub detail: String,
    /// The byte offset of the first fault in the expression.
    pub offset: Option<usize>,
    /// Whether it got far enough for the server to see that it uses `oldSelf`.
    pub uses_old_self: bool,
}

impl<'a, S: SchemaOutline<'a>> RuleScope<S> {
    pub fn compile(
        &self,
        expression: RuleExpression,
        text: &str,
        optional_old_self: bool,
        release: Release,
        age: RuleAge,
    ) -> Result<Compilation, CompileError> {
        let refuse = |fault, detail, offset, uses_old_self| CompileError {
            fault,
            detail,
            offset,
            uses_old_self,
        };
        let self_type = self.self_type();
        let old =
            if optional_old_self { Type::optional(self_type.clone()) } else { self_type.clone() };
        let environment = Environment::kubernetes(release.minor().into(), age);
        let (prefix, maker, wanted, wrong_type) = match expression {
            RuleExpression::Rule => {
                ("", "program", Type::Bool, "cel expression must evaluate to a bool")
            }
            RuleExpression::Message => (
                "messageExpression ",
                "messageExpression",
                Type::String,
                "messageExpression must evaluate to a string",
            ),
        };
        let variables = [("self", self_type), ("oldSelf", old)];
        let checked = environment.compile(text, &variables, self).map_err(|issues| {
            let kinds = issues.all().iter().map(|issue| issue.kind.clone()).collect();
            let detail = format!("{prefix}compilation failed: {issues}");
            refuse(CompileFault::Issues(kinds), detail, issues.first_offset(), false)
        })?;
        if *checked.result_type() != wanted {
            return Err(refuse(CompileFault::ResultType, wrong_type.to_owned(), None, false));
        }
        match checked.program() {
            Ok(program) => Ok(Compilation { checked, program }),
            Err(cause) => Err(refuse(
                CompileFault::Instantiation,
                format!("{maker} instantiation failed: {cause}"),
                None,
                checked.mentions("oldSelf"),
            )),
        }
    }
}

/// A rule that is ready to run.
pub(crate) struct Programs {
    pub rule: Result<CelProgram, String>,
    pub shortcut: Option<Shortcut>,
    pub message: Option<CelProgram>,
    pub uses_old_self: bool,
    /// Whether an older release may fail to compile the rule, which it reports even if the rule is not run.
    pub needs_recent_release: bool,
    /// Whether either expression may give another result on another release.
    pub is_release_specific: bool,
}

impl CompiledRule {
    pub(crate) fn programs(&self, schema: &Compiled, id: SpecId) -> &Programs {
        self.programs.get_or_init(|| {
            let scope = RuleScope::new(schema[id].view.of((schema, id)));
            let compile = |expression, text: &str| {
                scope.compile(
                    expression,
                    text,
                    self.optional_old_self,
                    schema.release,
                    RuleAge::Stored,
                )
            };
            let rule = compile(RuleExpression::Rule, &self.text);
            let message = Some(self.message_expression.as_str()).filter(|text| !text.is_empty());
            let message = message.map(|text| compile(RuleExpression::Message, text));
            let is_release_specific = message.iter().chain([&rule]).any(|compiled| {
                compiled.as_ref().map_or(true, |done| done.checked.runs_differently_by_release())
            });
            let compiled = rule.as_ref().ok();
            Arc::new(Programs {
                is_release_specific,
                needs_recent_release: compiled
                    .is_some_and(|rule| rule.checked.compiles_differently_by_release()),
                uses_old_self: compiled.is_some_and(|rule| rule.checked.mentions("oldSelf")),
                shortcut: compiled
                    .and_then(|rule| rule.program.shortcut("self", shape(schema, id))),
                rule: rule.map(|rule| rule.program).map_err(|error| error.detail),
                message: message.and_then(|message| Some(message.ok()?.program)),
            })
        })
    }
}

/// How the rules on a compiled schema see their `self`: a [`Declared`] without its schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum View {
    /// The server never runs rules here: there are none, or the parent's CEL type cannot reach them.
    #[default]
    Hidden,
    Schema,
    Resource,
    Metadata,
    Text,
}

impl View {
    fn of<S>(self, schema: S) -> Declared<S> {
        match self {
            Self::Hidden | Self::Schema => Declared::Schema(schema),
            Self::Resource => Declared::Resource(schema),
            Self::Metadata => Declared::Metadata(schema),
            Self::Text => Declared::Text,
        }
    }
}

/// Finds the view of each schema that has rules at or below it.
pub(crate) fn assign_views(schema: &mut Compiled, is_resource: bool) {
    if !schema.root().holds.rules {
        return;
    }
    let mut views = Vec::new();
    let shared = &*schema;
    let mut pending = vec![(Compiled::ROOT, Declared::new((shared, Compiled::ROOT), is_resource))];
    while let Some((id, declared)) = pending.pop() {
        let spec = &shared[id];
        if !spec.holds.rules || !declared.has_type() {
            continue;
        }
        views.push((id, declared.view()));
        let standalone = |id| (id, Declared::new((shared, id), false));
        pending.extend(spec.items.into_iter().chain(spec.values()).map(standalone));
        for (name, id) in spec.properties.iter().filter(|(_, id)| shared[*id].holds.rules) {
            match crdvet_cel::escape(name) {
                Some(_) => pending.extend(declared.field(name).map(|field| (*id, field))),
                None => pending.push(standalone(*id)),
            }
        }
    }
    for (id, view) in views {
        schema.spec_mut(id).view = view;
    }
}
