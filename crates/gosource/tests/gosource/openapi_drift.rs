//! `corpora/openapi-gen`: model-written types with what the real generator made of them, and edits of them.

use crdvet_gosource::openapi::{self, FieldDifference, Staleness};
use crdvet_gosource::{Dependencies, Program};
use crdvet_testkit::{files_below, repository};

use crate::Sources;

const GENERATED: &str = "openapi/generated.go";
const TYPES: &str = "api/v1/types.go";

fn corpus() -> Sources {
    let root = repository().join("corpora/openapi-gen");
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (name, std::fs::read_to_string(&path).unwrap())
    };
    files_below(&root).into_iter().map(read).collect()
}

/// The differences in short, and the numbers of compared models and unknown fields.
fn drift(sources: &Sources) -> (Vec<String>, [usize; 2]) {
    let tree = openapi::read(sources, GENERATED, sources[GENERATED].clone().into());
    let drift = openapi::compare(&Program::new(sources, Dependencies::Unread), GENERATED, &tree);
    let short = |staleness: &Staleness<'_>| match staleness {
        Staleness::MissingModels { types, .. } => format!("no model {}", types[0].name()),
        Staleness::LeftOverModel(model) => {
            format!("no type {}", model.go_type.as_ref().unwrap().name)
        }
        Staleness::Field { name, difference, .. } => match difference {
            FieldDifference::Missing(_) => format!("+{name}"),
            FieldDifference::LeftOver(_) => format!("-{name}"),
            FieldDifference::Type { expected, .. } => format!("{name}: {expected}"),
            FieldDifference::Required { is_required_in_go, .. } => {
                format!("{name} required: {is_required_in_go}")
            }
        },
    };
    (drift.stale.iter().map(short).collect(), [drift.compared_models, drift.unknown_fields])
}

fn after(from: &str, to: &str) -> Vec<String> {
    let mut sources = corpus();
    assert!(sources[TYPES].contains(from), "{from}");
    sources.insert(TYPES.into(), sources[TYPES].replacen(from, to, 1));
    drift(&sources).0
}

#[test]
fn the_generators_output_has_no_drift() {
    assert_eq!(drift(&corpus()), (Vec::new(), [6, 0]));
    let saved =
        |(path, text): (_, String)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(drift(&corpus().into_iter().map(saved).collect()), (Vec::new(), [6, 0]));
}

#[test]
fn each_edit_of_the_types_is_named() {
    let edits: [(_, _, &[_]); 10] = [
        ("type base struct {", "type base struct {\nNew int `json:\"new\"`", &["+new"]),
        ("json:\"plain\"", "json:\"simple\"", &["+simple", "-plain"]),
        ("json:\"plain\"", "json:\"plain,omitempty\"", &["plain required: false"]),
        ("// +optional\n\tOptional", "Optional", &["optional required: true"]),
        ("Int     int ", "Int int64 ", &["int: integer (int64)"]),
        ("type Blob []byte", "type Blob []string", &["blob: array of string"]),
        ("Boss = shared.Owner", "Boss = Keeper", &["boss: example.com/mill/api/v1.Keeper"]),
        ("type Blob", "type Extra struct{}\ntype Blob", &["no model Extra"]),
        ("type Embedding", "// +k8s:openapi-gen=false\ntype Embedding", &["no type Embedding"]),
        ("type Scalars", "// Only words.\ntype Scalars", &[]),
    ];
    for (from, to, expected) in edits {
        assert_eq!(after(from, to), expected, "{to}");
    }
}

#[test]
fn what_is_not_at_hand_or_has_no_end_is_no_drift() {
    let mut sources = corpus();
    sources.retain(|path, _| !path.starts_with("api/shared"));
    assert_eq!(drift(&sources), (Vec::new(), [4, 1]));
    assert_eq!(after("type Blob []byte", "type Blob Blob"), [""; 0]);
    assert_eq!(
        after("type base struct {", "type base struct {\n*base `json:\",inline\"`"),
        [""; 0]
    );
    assert_eq!(after("type Scalars struct {", "type Scalars struct {{"), [""; 0]);
}
