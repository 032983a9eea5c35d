//! `policy/missing-policy`.

use super::AuditedPolicy;
use super::audited::PolicyOrBinding;
use crate::hooks::Check;
use crate::{Findings, Level, Rule, words};

pub(super) static RULE: Rule = Rule {
    id: "policy/missing-policy",
    level: Level::Warning,
    page: include_str!("missing_policy.md"),
    check: Check::Policy(check),
};

fn check(findings: &mut Findings<'_>, audited: &AuditedPolicy<'_>) {
    let PolicyOrBinding::Binding(binding) = &audited.object else { return };
    let (surroundings, name, kind) =
        (audited.surroundings, &binding.policy_name, binding.binds.as_str());
    let of_kind = surroundings.policies.iter().filter(|(kind, _)| *kind == binding.binds);
    let names: Vec<_> = of_kind.map(|(_, name)| name.as_str()).collect();
    let is_renamed = surroundings.renamed.contains(&(binding.binds, name.clone()));
    if surroundings.is_partial
        || names.contains(&name.as_str())
        || (is_renamed && !audited.is_built)
    {
        return;
    }
    let help = match words::closest(name, names.iter().copied()) {
        Some(meant) if is_renamed => {
            format!(
                "the build renames the policy to `{meant}`, and leaves this field; patch it, or list it under `nameReference`"
            )
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "add the policy, or name the file that has it with --schemas".to_owned(),
    };
    // Bindings alone are most likely for a library of policies that is installed from elsewhere.
    let is_alone = surroundings.policies.is_empty() && !surroundings.has_crds;
    findings
        .add(
            audited.node.at(&["spec", "policyName"]).unwrap_or(audited.node),
            format!("there is no {kind} named `{name}`"),
        )
        .field("spec.policyName")
        .level(if is_alone { Level::Note } else { Level::Warning })
        .because("the server takes the binding without a word, and enforces nothing")
        .help(help);
}
