//! `path/scale`.

use crdvet_schema::{ColumnStep, Type, Version};

use super::lookup::{PathEnd, follow};
use crate::hooks::Check;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "path/scale",
    level: Level::Error,
    page: include_str!("scale.md"),
    check: Check::Version(check),
};

/// Each key of `scale`, the type that the server reads there, and what follows where the field is missing.
const PATHS: [(&str, Type, &str); 3] = [
    (
        "specReplicasPath",
        Type::Integer,
        "reading `/scale` fails, and what `kubectl scale` writes is pruned",
    ),
    ("statusReplicasPath", Type::Integer, "`/scale` always reports 0 replicas"),
    (
        "labelSelectorPath",
        Type::String,
        "a HorizontalPodAutoscaler fails with \"selector is required\"",
    ),
];

fn check(findings: &mut Findings<'_>, version: Version<'_>) {
    let (Some(scale), Some(schema)) = (version.scale(), version.schema()) else { return };
    for (key, wanted, if_missing) in PATHS {
        let Some(node) = scale.get(key) else { continue };
        let Some(field) = node.as_str().and_then(|path| path.strip_prefix('.')) else { continue };
        let steps: Vec<_> =
            field.split('.').map(|name| ColumnStep::Field(name.to_owned())).collect();
        let finding = match follow(schema, &steps) {
            PathEnd::Declared(Type::Number) if wanted == Type::Integer => continue,
            PathEnd::Declared(declared) if declared != wanted => findings
                .add(node, format!("`{key}` leads to a field of type {declared}, not {wanted}"))
                .because(
                    "the server refuses any write that sets the field, with an accessor error",
                ),
            PathEnd::Nowhere(cause) if version.crd().prunes() => findings
                .add(node, format!("`{key}` leads nowhere: {cause}"))
                .level(Level::Warning)
                .because(if_missing),
            _ => continue,
        };
        finding.field(field).help(match wanted {
            Type::String => {
                "point it at a string that holds the selector as text, such as `app=shop`"
            }
            _ => "point it at an integer field of the schema",
        });
    }
}
