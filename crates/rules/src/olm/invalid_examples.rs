//! `olm/invalid-examples`.

use super::Bundle;
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/invalid-examples",
    level: Level::Warning,
    page: include_str!("invalid_examples.md"),
    check: Check::Bundle(check),
};

const FAILS: &str = "`operator-sdk bundle validate` fails";

/// Upstream: `validateExamplesAnnotations` in `pkg/validation/internal/csv.go` of operator-framework/api.
fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let Some(examples) = bundle.examples() else { return };
    for fault in examples.tree.faults() {
        findings
            .add_at(
                examples.span_in_file(fault.offset..fault.offset + 1),
                format!("the examples cannot be read: {}", fault.message),
            )
            .because(FAILS)
            .help("write them as one JSON list of objects");
    }
    let crds = bundle.csv.owned_crds().map(|crd| [crd.group(), crd.version(), crd.kind()]);
    let services = bundle.csv.owned_api_services().map(|service| {
        ["group", "version", "kind"]
            .map(|key| service.get(key).and_then(|value| value.as_str()).unwrap_or_default())
    });
    let provided: foldhash::HashSet<_> = crds.chain(services).collect();
    for example in examples.objects() {
        let (group, version, kind) = (example.group(), example.version(), example.kind());
        // Where the CRD is not owned at all, or lacks the version, another rule has the cause.
        let is_owned =
            provided.iter().any(|[of_group, _, of_kind]| (*of_group, *of_kind) == (group, kind));
        let has_other_cause = bundle.crd_of_kind(group, kind).is_some_and(|crd| {
            !is_owned || !crd.summary.version(version).is_some_and(|version| version.is_served)
        });
        if provided.contains(&[group, version, kind]) || has_other_cause {
            continue;
        }
        let node = example.node().get("kind").unwrap_or(example.node());
        let headline = match kind {
            "" => "an example has no `kind`".to_owned(),
            kind => format!(
                "an example is a `{kind}` of `{}`, which the operator does not own",
                example.api_version()
            ),
        };
        findings
            .about(Subject::of_manifest(example))
            .add_at(examples.span_in_file(node.span()), headline)
            .because(FAILS)
            .help(match is_owned {
                true => "give it a version that is owned, or list this one under `owned` too",
                false => "give it the `apiVersion` and `kind` of an owned CRD, or remove it",
            });
    }
}
