//! `test/malformed`.

use crdvet_document::Node;
use crdvet_suite::{HEALTH_STATUSES, Malformation, SuiteFault};

use super::{MissingCrd, SuiteOutcome};
use crate::hooks::Check;
use crate::words::{closest, listed};
use crate::{Excerpt, Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "test/malformed",
    level: Level::Error,
    page: include_str!("malformed.md"),
    check: Check::Suite(check),
};

const PATCH_HELP: &str = "each patch has `op` (add, remove or replace), a `path` in the CRD, and a `value` unless it removes";

fn check(findings: &mut Findings<'_>, outcome: SuiteOutcome<'_>) {
    match outcome {
        SuiteOutcome::NotASuite(what) => {
            findings
                .add_at(Excerpt::unread(), format!("this file is {what}, and no test suite"))
                .help("a suite has `crd` or `crdName`, and `tests` with `onCreate` or `onUpdate`");
        }
        SuiteOutcome::Malformed(fault) => {
            report(findings, fault.node, fault.offset, describe(fault))
        }
        SuiteOutcome::NoCrd(node, missing) => {
            report(findings, node, None, describe_missing(missing))
        }
        SuiteOutcome::Failed(..) | SuiteOutcome::LowCoverage { .. } => {}
    }
}

fn report(
    findings: &mut Findings<'_>,
    node: Node<'_>,
    offset: Option<usize>,
    (headline, help): (String, String),
) {
    let finding = match offset {
        Some(offset) => findings.add_within(node, offset, headline),
        None => findings.add(node, headline),
    };
    finding.field(node.path().to_string()).because("what it should test is not tested").help(help);
}

/// The headline and the help.
fn describe(fault: &SuiteFault<'_>) -> (String, String) {
    let own_key = fault.node.key().unwrap_or(fault.node).name().unwrap_or_default();
    let pair = |headline: &str, help: &str| (headline.to_owned(), help.to_owned());
    match &fault.kind {
        Malformation::NoCrdNamed => {
            pair("the suite names no CRD", "add `crd: PATH`, or `crdName: NAME` with --schemas")
        }
        Malformation::NoSuchVersion(names) => {
            pair("the CRD has no such version", &format!("it has {}", listed(names)))
        }
        Malformation::NoTests => {
            pair("the suite has no `tests`", "add `tests` with `onCreate` or `onUpdate`")
        }
        Malformation::TestsNotAMap => {
            pair("`tests` is not a map", "give it `onCreate` or `onUpdate`")
        }
        Malformation::TableNotAList => {
            pair(&format!("`{own_key}` is not a list"), "start each case with `- name:`")
        }
        Malformation::UnknownKey(known) => {
            let help = match closest(own_key, known.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the keys here are {}", known.join(", ")),
            };
            (format!("unknown key `{own_key}`"), help)
        }
        Malformation::DuplicateKey(key) => pair(
            &format!("the key `{key}` stands twice in one map, and the earlier value is dropped"),
            "keep one; a new case starts with `- `, and a new suite with `---`",
        ),
        Malformation::MisplacedCase => pair(
            "a case, or a part of one, stands outside `tests.onCreate` and `tests.onUpdate`",
            "move or indent it so that it is an item of one of those lists",
        ),
        Malformation::CutOff => pair(
            "this document holds cases, or a part of one, and is no suite",
            "remove the `---` before it, or give it `crd` and `tests`",
        ),
        Malformation::MissingObject(key) => pair(
            &format!("the case has no `{key}`"),
            &format!("add `{key}: |` with the object below it"),
        ),
        Malformation::NotAString(key) => {
            pair(&format!("`{key}` is not a string"), "put it in quotes")
        }
        Malformation::UnknownHealthStatus => pair(
            "`expectedHealth` is no status of kstatus",
            &format!("write one of {}", HEALTH_STATUSES.join(", ")),
        ),
        Malformation::ExpectsNothing => pair(
            "the case expects nothing",
            "add `expected`, `expectedError`, `expectedStatusError` or `expectedHealth`",
        ),
        Malformation::InvalidYaml(cause) => {
            pair(&format!("not valid YAML: {cause}"), "mend the object's text")
        }
        Malformation::NotAnObject => pair(
            "this is no Kubernetes object",
            "it needs `apiVersion` and `kind`, and any `metadata` is a map",
        ),
        Malformation::SecondDocument => pair(
            &format!("`{own_key}` holds a second document"),
            "remove the `---` before it, or give each object a case of its own",
        ),
        Malformation::PatchesNotAList => pair("`initialCRDPatches` is not a list", PATCH_HELP),
        Malformation::PatchDoesNotApply => pair("this patch does not apply to the CRD", PATCH_HELP),
        Malformation::PatchesRemoveVersion(name) => {
            pair(&format!("the patches leave no version `{name}`"), PATCH_HELP)
        }
    }
}

/// The headline and the help.
fn describe_missing(missing: MissingCrd<'_>) -> (String, String) {
    let unusable = |file: &str, cause: &str| {
        (
            format!("cannot use {file}: {cause}"),
            "`crd` is a path from the suite's folder".to_owned(),
        )
    };
    match missing {
        MissingCrd::NoneNamed(name) => (
            format!("no CRD is named `{name}`"),
            "name its file or folder with --schemas".to_owned(),
        ),
        MissingCrd::Unreadable { file, cause } => unusable(file, &cause.to_string()),
        MissingCrd::Unparsed { file, tree, fault } => {
            unusable(file, &format!("line {}: {}", tree.position(fault.offset).line, fault.message))
        }
        MissingCrd::NoneInFile { file } => unusable(file, "it holds no CRD"),
        MissingCrd::Refused { file, first_cause } => {
            let cause = first_cause
                .map(|cause| format!(": {file}:{}: {}", cause.place.line, cause.headline));
            let headline = format!("the server refuses the CRD{}", cause.unwrap_or_default());
            (headline, format!("`crdvet audit {file}` gives every cause"))
        }
    }
}
