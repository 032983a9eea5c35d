//! `openapi/missing-model`.

use crdvet_gosource::openapi::{Era, Model};
use crdvet_schema::{OpenApi, dotted_name};
use foldhash::HashSet;

use super::generated::{GeneratedFile, START_UP_MODELS};
use crate::hooks::Check;
use crate::{Findings, Level, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "openapi/missing-model",
    level: Level::Error,
    page: include_str!("missing_model.md"),
    check: Check::OpenApi(check),
};

/// Models that only routes with certain verbs need. Their absence is fine, but the wrong spelling is a
/// fault.
const MODELS_OF_VERBS: [&str; 5] = [
    "k8s.io/apimachinery/pkg/apis/meta/v1.Patch",
    "k8s.io/apimachinery/pkg/apis/meta/v1.DeleteOptions",
    "k8s.io/apimachinery/pkg/apis/meta/v1.Status",
    "k8s.io/apimachinery/pkg/apis/meta/v1.WatchEvent",
    "k8s.io/apimachinery/pkg/runtime.RawExtension",
];

fn check(findings: &mut Findings<'_>, document: &OpenApi<'_>) {
    let Some(go) = GeneratedFile::of(document).filter(|go| !go.generated.models.is_empty()) else {
        return;
    };
    let dotted = go.generated.naming.dotted_library_models;
    let asked =
        |name: &str| if dotted == Some(false) { name.to_owned() } else { dotted_name(name) };
    // A file that was not regenerated lacks them all, for one cause: the first stands for them.
    let mut library =
        START_UP_MODELS.into_iter().chain(MODELS_OF_VERBS).map(asked).filter(|_| dotted.is_some());
    if let Some((name, model)) =
        library.find_map(|name| go.respelled(&name).map(|model| (name, model)))
    {
        misnamed(findings, &go, &name, model);
    }
    let is_absent = |name: &String| go.model(name).is_none() && go.respelled(name).is_none();
    let absent: Vec<_> = START_UP_MODELS.into_iter().map(asked).filter(is_absent).collect();
    if let Some(first) = absent.first() {
        findings
            .add(document.node(), format!("this file does not define {}", words::listed(&absent)))
            .subject(Subject::model(first))
            .level(Level::Warning)
            .because(format!("a server that merges in no other generated file {}", stops(first)))
            .help("add k8s.io/apimachinery/pkg/version and k8s.io/apimachinery/pkg/apis/meta/v1 to openapi-gen's inputs");
    }
    if matches!(go.generated.naming.era, Era::Verbatim | Era::Escaped) {
        for kind in go.project_kinds() {
            if let Some(name) = kind.asked_as.as_ref().filter(|name| go.model(name).is_none()) {
                misnamed(findings, &go, name, kind);
            }
        }
    }
    let mut reported = HashSet::default();
    for need in go.reachable().into_iter().flat_map(|model| &model.needs) {
        if let Some(model) = go.respelled(&need.key).filter(|_| reported.insert(&need.key)) {
            misnamed(findings, &go, &need.key, model);
        }
    }
}

fn misnamed(findings: &mut Findings<'_>, go: &GeneratedFile<'_>, name: &str, model: &Model) {
    findings
        .add(go.key_node(model), format!("the server asks for `{name}`, but this file has it as `{}`", model.key))
        .subject(Subject::model(name))
        .because(format!("the server {}", stops(name)))
        .help("regenerate the file, with the openapi-gen that goes with the Kubernetes libraries in go.mod");
}

fn stops(name: &str) -> String {
    format!("stops at start-up: cannot find model definition for {name}")
}
