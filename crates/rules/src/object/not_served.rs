//! `object/not-served`.

use crdvet_schema::Manifest;

use super::{Unsent, no_matches};
use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "object/not-served",
    level: Level::Error,
    page: include_str!("not_served.md"),
    check: Check::Unsent(check),
};

fn check(findings: &mut Findings<'_>, object: Manifest<'_>, unsent: Unsent<'_>) {
    match unsent {
        Unsent::Untyped => untyped(findings, object),
        Unsent::NotServed(served) => other_version(findings, object, served),
        Unsent::Removed(api, release) => {
            findings
                .add(object.node().get("apiVersion").unwrap_or(object.node()), no_matches(object))
                .field("apiVersion")
                .because(format!("Kubernetes {release} no longer serves this version of the kind"))
                .help(crate::release::advice_on_removed(api, release.minor()));
        }
        _ => {}
    }
}

fn untyped(findings: &mut Findings<'_>, object: Manifest<'_>) {
    let missing = if object.kind().is_empty() { "kind" } else { "apiVersion" };
    findings
        .add(object.node(), format!("`{missing}` is not set"))
        .field(missing)
        .because("kubectl refuses the file")
        .help(format!("add `{missing}`"));
}

fn other_version(findings: &mut Findings<'_>, object: Manifest<'_>, served: &[String]) {
    findings
        .add(object.node().get("apiVersion").unwrap_or(object.node()), no_matches(object))
        .field("apiVersion")
        .because("kubectl does not recognise the object's kind")
        .help(match served {
            [] => "serve a version in the CRD".to_owned(),
            served => format!("the CRD serves {}", listed(served)),
        });
}
