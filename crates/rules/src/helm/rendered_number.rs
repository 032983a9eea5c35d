//! `helm/rendered-number`.

use crdvet_document::{Node, Syntax, Tree};
use crdvet_golang::strconv::format_float;

use crate::hooks::Check;
use crate::yaml::{is_helm_value, is_reported_as_lossy, locate, step_name};
use crate::{Findings, Level, Role, Rule};

pub(super) static RULE: Rule = Rule {
    id: "helm/rendered-number",
    level: Level::Warning,
    page: include_str!("rendered_number.md"),
    check: Check::File(check),
};

fn check(findings: &mut Findings<'_>, tree: &Tree) {
    if tree.syntax() != Syntax::Yaml {
        return;
    }
    for node in tree.ambiguous_scalars().filter(|node| !node.is_key() && node.spelling().len() > 6)
    {
        // Helm reads every number of its values as a float64, which a template prints as Go's `%v` does.
        let Some(rendered) =
            node.as_f64().map(format_float).filter(|rendered| rendered.contains('e'))
        else {
            continue;
        };
        if !is_helm_value(node, findings.role())
            || is_copied_whole(node)
            || is_reported_as_lossy(node)
        {
            continue;
        }
        // Charts pass an amount through `int`. With no chart at hand to tell, only other numbers are suspect.
        let is_an_amount =
            node.as_i64().is_some_and(|number| number % 1000 == 0 || number % 1024 == 0);
        let level = if is_an_amount && findings.role() != Role::ChartValues {
            Level::Note
        } else {
            Level::Warning
        };
        let typed = node.spelling();
        locate(findings, node, format!("Helm renders `{typed}` as `{rendered}`"))
            .level(level)
            .because("a template that prints this value as it is puts that form in the manifest")
            .help(format!("write `\"{typed}\"`, or have the template pass it through `int64`"));
    }
}

/// Templates copy these blocks with `toYaml`, which keeps a number whole.
fn is_copied_whole(node: Node<'_>) -> bool {
    let is_block =
        |key: &str| key.to_ascii_lowercase().ends_with("securitycontext") || key == "resources";
    node.path().steps().iter().any(|step| is_block(step_name(step)))
}
