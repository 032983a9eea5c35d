//! `test/malformed`.

use crdvet_document::Node;
use crdvet_suite::{EXPECTATION_KEYS, Malformation, SuiteFault};

use super::{MissingCrd, SuiteOutcome};
use crate::hooks::Check;
use crate::words::{closest, listed};
use crate::{Findings, Level, Place, Rule};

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
                .add_at(Place::File, format!("this file is {what}, not a test suite"))
                .help("a suite has `crd` or `crdName`, and `tests` with `onCreate` or `onUpdate`");
        }
        SuiteOutcome::Malformed(fault) => {
            report(findings, Level::Error, fault.node, fault.offset, describe(fault))
        }
        SuiteOutcome::Tolerated(fault) => {
            report(findings, Level::Warning, fault.node, fault.offset, describe(fault))
        }
        SuiteOutcome::NoCrd(node, missing) => {
            let is_tolerated = matches!(missing, MissingCrd::LeftBehind { .. });
            let level = if is_tolerated { Level::Warning } else { Level::Error };
            report(findings, level, node, None, describe_missing(missing))
        }
        SuiteOutcome::Failed(..)
        | SuiteOutcome::LowCoverage { .. }
        | SuiteOutcome::Unnoticed { .. }
        | SuiteOutcome::UnnoticedInPolicy { .. }
        | SuiteOutcome::LowScore { .. } => {}
    }
}

fn report(
    findings: &mut Findings<'_>,
    level: Level,
    node: Node<'_>,
    offset: Option<usize>,
    (headline, help): (String, String),
) {
    let finding = match offset {
        Some(offset) => findings.add_at_word(node, offset, headline),
        None => findings.add(node, headline),
    };
    finding
        .level(level)
        .field(node.path().to_string())
        .because("what it should test is not tested")
        .help(help);
}

/// The headline and the help.
fn describe(fault: &SuiteFault<'_>) -> (String, String) {
    // An item of a list goes by the key of the list.
    let list = fault.node.parent().filter(|parent| parent.kind() == crdvet_document::Kind::List);
    let node_key = fault
        .node
        .key()
        .or(list.and_then(Node::key))
        .unwrap_or(fault.node)
        .name()
        .unwrap_or_default();
    describe_kind(&fault.kind, node_key)
}

fn describe_kind(kind: &Malformation, node_key: &str) -> (String, String) {
    let pair = |headline: &str, help: &str| (headline.to_owned(), help.to_owned());
    match kind {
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
            pair(&format!("`{node_key}` is not a list"), "start each case with `- name:`")
        }
        Malformation::UnknownKey(known) => {
            let help = match closest(node_key, known.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the keys here are {}", known.join(", ")),
            };
            (format!("unknown key `{node_key}`"), help)
        }
        Malformation::DuplicateKey(key) => pair(
            &format!("the key `{key}` appears twice in one map, and the earlier value is dropped"),
            "keep one; a new case starts with `- `, and a new suite with `---`",
        ),
        Malformation::MisplacedCase => pair(
            "a case, or a part of one, stands outside `tests.onCreate` and `tests.onUpdate`",
            "move or indent it so that it is an item of one of those lists",
        ),
        Malformation::CutOff => pair(
            "this document holds cases, or a part of one, but is not a suite",
            "remove the `---` before it, or give it `crd` and `tests`",
        ),
        Malformation::MissingObject(key) => pair(
            &format!("the case has no `{key}`"),
            &format!("add `{key}: |` with the object below it"),
        ),
        Malformation::NotAString(key) => {
            pair(&format!("`{key}` is not a string"), "put it in quotes")
        }
        Malformation::NotOneOf(_) if node_key == "accepted" => pair(
            "`accepted` can only be true",
            "for a refusal, write `expectedError` with a part of its text",
        ),
        Malformation::NotOneOf(words) => {
            let wanted = if node_key == "expectedHealth" {
                "no status of kstatus"
            } else {
                "no known value"
            };
            pair(
                &format!("`{node_key}` is {wanted}"),
                &format!("write one of {}", words.join(", ")),
            )
        }
        Malformation::RivalKey(rival) => {
            pair(&format!("the case has both `{rival}` and `{node_key}`"), "keep one")
        }
        Malformation::ExpectsNothing => {
            pair("the case expects nothing", &format!("add one of {}", EXPECTATION_KEYS.join(", ")))
        }
        Malformation::ExpectsBoth => pair(
            &format!("the case expects an error, and also has `{node_key}`"),
            "keep one; a refused object is not stored",
        ),
        Malformation::NotASubset => pair(
            "`expectedSubset` names no field",
            "give it a map with a part of the stored object",
        ),
        Malformation::UnreadableFile(cause) => pair(
            &format!("cannot use {cause}"),
            &format!("`{node_key}` is a path from the suite's folder"),
        ),
        Malformation::InFile(line, kind) => {
            let (headline, help) = describe_kind(kind, node_key);
            (format!("line {line} of this file: {headline}"), help)
        }
        Malformation::ObjectPatchFails => pair(
            "this patch does not apply to the stored object",
            "write a map to merge, or a list of JSON Patch operations on paths that the object has",
        ),
        Malformation::NeedsWebhook => pair(
            "the update changes `apiVersion`, and only the CRD's webhook can convert the stored object",
            "give both objects one version",
        ),
        Malformation::InvalidYaml(cause) => {
            pair(&format!("not valid YAML: {cause}"), "fix the object's text")
        }
        Malformation::NotAnObject => pair(
            "this is not a Kubernetes object",
            "it needs `apiVersion` and `kind`, and any `metadata` is a map",
        ),
        Malformation::SecondDocument => pair(
            &format!("`{node_key}` holds a second document"),
            "remove the `---` before it, or give each object a case of its own",
        ),
        Malformation::NotAUser => pair(
            "`user` is no user",
            "write a name, or a map with `username`, a list of `groups`, `uid` and `extra`",
        ),
        Malformation::NotAnAuthorizer => pair(
            "`authorizer` is no answer",
            "write Allow, Deny, or a list of the checks to allow, such as `[{verb: delete, resource: pumps}]`",
        ),
        Malformation::NoBoundPolicy => pair(
            "`policies` enforces nothing",
            "its files need a policy that the server takes, and a binding whose `policyName` names it",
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
        MissingCrd::LeftBehind { file } => (
            format!("this suite is outside `tests/*/`, and its CRD {file} is gone"),
            "openshift/api's harness does not run it either; move it there with a `crdName`, or delete it".to_owned(),
        ),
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
