//! `health/failed`, `health/in-progress`, `health/unknown` and `health/unnoticed-failure`.

use crdvet_document::{FieldPath, Node};
use crdvet_health::{Basis, Failure, Health, Status, Verdict, sign_of_trouble};
use crdvet_schema::{DocumentKind, Manifest};
use serde_json::Value;

use crate::rule::Check;
use crate::{Command, Draft, Findings, Level, Rule, words};

const fn rule(id: &'static str, level: Level, page: &'static str) -> Rule {
    Rule { id, level, page, check: Check::Elsewhere(&[Command::Health]) }
}

pub(super) static FAILED: Rule = rule("health/failed", Level::Error, include_str!("failed.md"));
pub(super) static IN_PROGRESS: Rule =
    rule("health/in-progress", Level::Warning, include_str!("in_progress.md"));
pub(super) static UNKNOWN: Rule = rule("health/unknown", Level::Error, include_str!("unknown.md"));
pub(super) static UNNOTICED: Rule =
    rule("health/unnoticed-failure", Level::Note, include_str!("unnoticed_failure.md"));

const LONGEST_MESSAGE: usize = 400;

/// `owner` is the Flux object whose expressions gave the verdict, if kstatus did not.
pub fn report(
    findings: &mut Findings<'_>,
    object: Manifest<'_>,
    value: &Value,
    verdict: &Verdict,
    owner: Option<&str>,
) {
    findings.about(&object.subject(), None);
    let node = object.node();
    // Such a CRD is among the inputs for its schema.
    let is_unapplied_crd =
        DocumentKind::of(node) == DocumentKind::Crd && value["metadata"]["uid"].is_null();
    match verdict {
        Err(failure) => unknown(findings, node, failure, owner),
        Ok(health) if health.status == Status::InProgress && is_unapplied_crd => {}
        Ok(health) if health.status != Status::Current => unready(findings, node, health, owner),
        Ok(Health { basis: Basis::Nothing, .. }) => unnoticed(findings, node, value),
        Ok(_) => {}
    }
}

fn unready(findings: &mut Findings<'_>, object: Node<'_>, health: &Health, owner: Option<&str>) {
    let message = words::shortened(&health.message, LONGEST_MESSAGE);
    let status = health.status;
    let headline = match (owner, &health.basis) {
        (Some(owner), Basis::Expression(stage)) => {
            format!("{status}, since `{stage}` in {owner} is true")
        }
        (Some(owner), Basis::NoExpression) => {
            format!("{status}, since no expression in {owner} is true")
        }
        (Some(_), _) => {
            format!("{status}, since `status.observedGeneration` is not the object's generation")
        }
        (None, _) if message.is_empty() => format!("kstatus says {status}"),
        (None, _) => format!("kstatus says {status} ({message})"),
    };
    let who = if owner.is_some() { "Flux" } else { "Flux or `helm --wait`" };
    let (rule, because, help) = match status {
        Status::Failed => {
            (&FAILED, "fails the release", "see the object's events and its controller's log")
        }
        Status::Terminating => {
            (&IN_PROGRESS, "does not count it as ready", "if it stays so, look at its finalizers")
        }
        _ => (
            &IN_PROGRESS,
            "keeps waiting for it",
            "if it stays so, see the object's events and its controller's log",
        ),
    };
    add(findings.by(rule), object, &health.basis, headline)
        .because(format!("{who} {because}"))
        .help(help);
}

fn unknown(findings: &mut Findings<'_>, object: Node<'_>, failure: &Failure, owner: Option<&str>) {
    let error = words::shortened(&failure.error, LONGEST_MESSAGE);
    let Some(owner) = owner else {
        add(findings.by(&UNKNOWN), object, &failure.basis, format!("kstatus cannot read this object ({error})"))
            .because("Flux or `helm --wait` sees the status Unknown and waits until its timeout")
            .help("have the controller write what kstatus expects here, or give Flux `healthCheckExprs` for this kind");
        return;
    };
    let headline = format!("an expression in {owner} breaks on this object ({error})");
    let finding = add(findings.by(&UNKNOWN), object, &failure.basis, headline)
        .because("Flux sees the status Unknown and keeps waiting");
    if object.get("status").is_none() {
        finding.level(Level::Warning).help("the object has no status yet, which no expression can test for; that ends when its controller writes one");
    } else {
        finding.help("guard each field that may be absent with `has()`");
    }
}

fn unnoticed(findings: &mut Findings<'_>, object: Node<'_>, value: &Value) {
    let Some(path) = sign_of_trouble(value) else { return };
    let headline =
        format!("kstatus says Current, though `{path}` is {}", object.nearest(&path).to_value());
    add(findings.by(&UNNOTICED), object, &Basis::Field(path), headline)
        .because("it reads only the conditions Ready, Reconciling and Stalled, so Flux and `helm --wait` report success")
        .help("give Flux `healthCheckExprs` for this kind; `crdvet health --suggest` writes them from the CRD");
}

fn add<'f>(
    findings: &'f mut Findings<'_>,
    object: Node<'_>,
    basis: &Basis,
    headline: String,
) -> Draft<'f> {
    let status = FieldPath::default().field("status");
    let path = if let Basis::Field(path) = basis { path } else { &status };
    findings.add(object.nearest(path), headline).field(path.to_string())
}
