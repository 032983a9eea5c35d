//! The fields that a policy's expressions read from objects of one schema.

use crdvet_apiserver::policy::{Expression, ExpressionRole, Policy};
use crdvet_schema::Schema;

use crate::probe::{Access, FieldSlots, FieldUsage, Variables};

/// The names of the variables that hold the objects in question.
#[derive(Clone, Copy)]
pub(super) enum Holder {
    Object,
    Params,
}

pub(super) struct Reads<'a> {
    pub slots: FieldSlots<'a>,
    /// For each expression that compiles, with its position in the policy.
    pub usages: Vec<(usize, FieldUsage)>,
    holder: Holder,
}

impl<'a> Reads<'a> {
    pub fn of(policy: &Policy, holder: Holder, schema: Option<Schema<'a>>) -> Self {
        let (mut slots, mut usages, mut aliases) =
            (FieldSlots::new(schema), Vec::new(), Vec::new());
        let [new, old] = holder.names();
        for (position, expression) in policy.expressions.iter().enumerate() {
            let Some(ast) = expression.ast() else { continue };
            let usage = FieldUsage::of(
                ast.clone(),
                Variables::Named { new, old, aliases: &aliases },
                &mut slots,
            );
            if expression.role == ExpressionRole::Variable {
                aliases.push((&*expression.name, usage.result));
            }
            usages.push((position, usage));
        }
        Self { slots, usages, holder }
    }

    /// Each access to a field at the top of the object, with its expression.
    pub fn top_level<'p>(&self, policy: &'p Policy) -> Vec<(&'p Expression, &FieldUsage, &Access)> {
        let mut found = Vec::new();
        for (position, usage) in &self.usages {
            let accesses = usage
                .accesses
                .iter()
                .filter(|access| self.slots[access.field.slot].parent == Some(FieldSlots::ROOT));
            found.extend(accesses.map(|access| (&policy.expressions[*position], usage, access)));
        }
        found
    }

    /// Such as `object.spec.ports[*].name`.
    pub fn path(&self, access: &Access) -> String {
        format!(
            "{}.{}",
            self.holder.names()[usize::from(access.field.is_old)],
            self.slots.path(access.field.slot)
        )
    }

    /// The byte of an expression at which the name of the field starts.
    pub fn offset(&self, usage: &FieldUsage, access: &Access) -> usize {
        let name = self.slots[access.field.slot].name.as_deref().unwrap_or_default();
        usage.ast.span(access.expr).start + usage.ast.text(access.expr).rfind(name).unwrap_or(0)
    }
}

impl Holder {
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Object => ["object", "oldObject"],
            Self::Params => ["params", ""],
        }
    }
}
