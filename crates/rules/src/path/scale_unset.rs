//! `path/scale-unset`.

use crdvet_schema::{Keyword, Schema, Type, Version};

use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "path/scale-unset",
    level: Level::Warning,
    page: include_str!("scale_unset.md"),
    check: Check::Version(check),
};

fn check(findings: &mut Findings<'_>, version: Version<'_>) {
    let Some(node) = version.scale().and_then(|scale| scale.get("specReplicasPath")) else {
        return;
    };
    let Some(field) = node.as_str().and_then(|path| path.strip_prefix('.')) else { return };
    let names: Vec<_> = field.split('.').collect();
    // A path to no field, or to one of another type, is for `path/scale`.
    let replicas = version.schema().and_then(|root| root.field(&names));
    let Some(replicas) = replicas.filter(|schema| schema.declared_type() == Some(Type::Integer))
    else {
        return;
    };
    // Generators leave `spec` itself optional, and hardly an object is without one.
    let mut below_spec = replicas.ancestors().take(names.len() - 1);
    let Some(optional) =
        below_spec.find(|schema| may_be_unset(*schema)).filter(|_| version.is_served())
    else {
        return;
    };
    let optional = optional.field_path();
    findings
        .add(node, format!("`specReplicasPath` may be unset: `{optional}` is optional and has no default"))
        .field(field)
        .because("reading `/scale` fails for an object that leaves it out, so a HorizontalPodAutoscaler cannot scale that object")
        .help(format!("give `{optional}` a default, or require it"));
}

fn may_be_unset(schema: Schema<'_>) -> bool {
    let Some((parent, name)) = schema.parent().zip(schema.edge().name()) else { return false };
    !parent.requires(name) && !schema.has(Keyword::Default)
}
