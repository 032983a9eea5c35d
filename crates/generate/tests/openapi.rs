//! `corpora/openapi-gen`: model-written types with what the real generator made of them, and edits of them.

use std::collections::BTreeMap;

use crdvet_document::Tree;
use crdvet_generate::codegen::openapi::{ModelChange, ModelDifference, NameDifference};
use crdvet_generate::codegen::{CodeContext, CodeGenerator};
use crdvet_generate::{Committed, Difference, Fact};
use crdvet_gosource::files::folder_of;
use crdvet_gosource::{Dependencies, Program};
use crdvet_testkit::{Tally, corpus_path, files_below, json_lines};

type Sources = BTreeMap<String, String>;

const TYPES: &str = "api/v1/types.go";
const DEFINITIONS: &str = "openapi/zz_generated.openapi.go";
const NAMES: &str = "api/v1/zz_generated.model_name.go";

fn corpus(name: &str) -> Sources {
    let root = corpus_path("openapi-gen").join(name);
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (name, std::fs::read_to_string(&path).unwrap())
    };
    files_below(&root).into_iter().map(read).collect()
}

fn edited(mut sources: Sources, file: &str, from: &str, to: &str) -> Sources {
    assert!(sources[file].contains(from), "{from}");
    sources.insert(file.into(), sources[file].replacen(from, to, 1));
    sources
}

#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// The differences in short, in the file of definitions and in those of model names.
    definitions: Vec<String>,
    names: Vec<String>,
    gaps: usize,
}

fn drift(sources: &Sources) -> Outcome {
    let program = Program::new(sources, Dependencies::Unread);
    let signed = |(path, text): (&String, &String)| {
        Some((CodeGenerator::of_output(text.as_bytes())?, path.clone()))
    };
    let outputs: Vec<_> = sources.iter().filter_map(signed).collect();
    let tagged: Vec<_> = sources.keys().map(|path| folder_of(path)).collect();
    let context = CodeContext {
        program: &program,
        outputs: &outputs,
        tagged: &tagged,
        scripts: &Default::default,
    };
    let (expected, mut outcome) = (CodeGenerator::OpenApi.expected(&context), Outcome::default());
    assert!(!expected.is_empty());
    for file in expected {
        let tree = sources.get(&file.path).map(|text| Tree::of_go_text(text.clone().into()));
        let drift =
            file.content.compare(&Committed { file: tree.as_ref(), ..Committed::default() });
        let list = if file.path.starts_with("openapi/") {
            &mut outcome.definitions
        } else {
            &mut outcome.names
        };
        list.extend(drift.differences.iter().map(short));
        outcome.gaps += drift.gaps.len();
    }
    outcome
}

fn short(difference: &Difference) -> String {
    let Fact::Model(fact) = &difference.fact else { panic!("a fact of another generator") };
    let stale = match fact {
        ModelDifference::Stale(stale) => stale,
        ModelDifference::Unreadable(_) => return "unreadable".into(),
        ModelDifference::Missing(missing) => return format!("no model {}", missing.types[0]),
        ModelDifference::PackageGone { import_path, .. } => {
            return format!("no package {import_path}");
        }
        ModelDifference::Name(NameDifference::Missing(types)) => {
            return format!("{} unnamed", types.len());
        }
        _ => return "naming".into(),
    };
    let name = stale.field.as_ref().unwrap_or(&stale.go_type.name);
    match &stale.change {
        ModelChange::LeftOverModel | ModelChange::LeftOverPackage => format!("no type {name}"),
        ModelChange::MissingField => format!("+{name}"),
        ModelChange::LeftOverField => format!("-{name}"),
        ModelChange::Type { expected, .. } => format!("{name}: {expected}"),
        ModelChange::Required { is_required_in_go } => {
            format!("{name} required: {is_required_in_go}")
        }
        ModelChange::Keywords(keywords) => format!("{name} {}", keywords[0].keyword),
        ModelChange::SchemaMethods => format!("{name} methods"),
        ModelChange::MissingDependency(key) => format!("{name} needs {key}"),
        ModelChange::LeftOverDependency(key) => format!("{name} lists {key}"),
    }
}

#[test]
fn the_generators_output_has_no_drift() {
    for name in ["kiln", "mill"] {
        assert_eq!(drift(&corpus(name)), Outcome::default(), "{name}");
        let saved =
            |(path, text): (_, String)| (path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(
            drift(&corpus(name).into_iter().map(saved).collect()),
            Outcome::default(),
            "{name}"
        );
    }
}

#[test]
fn conformance_an_edit_is_drift_where_it_changes_the_real_generators_output() {
    let (sources, mut tally) = (corpus("kiln"), Tally::new("openapi-gen"));
    for row in json_lines(&corpus_path("openapi-gen/kiln/edits.jsonl")) {
        let [file, from, to] = ["file", "from", "to"].map(|key| row[key].as_str().unwrap());
        let outcome = drift(&edited(sources.clone(), file, from, to));
        let is_stale = row["changes_definitions"] == true && row["same_meaning"].is_null();
        let agrees = is_stale != outcome.definitions.is_empty()
            && row["changes_names"] == !outcome.names.is_empty();
        tally.record(&row, if agrees { Ok(()) } else { Err(format!("{outcome:?}")) });
    }
    tally.assert_all();
}

#[test]
fn each_edit_of_the_types_is_named_once() {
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
        ("type Scalars", "// Only words.\ntype Scalars", &["Scalars description"]),
    ];
    for (from, to, expected) in edits {
        assert_eq!(drift(&edited(corpus("mill"), TYPES, from, to)).definitions, expected, "{to}");
    }
}

#[test]
fn a_package_or_a_file_that_is_gone_is_drift() {
    let without = |part: &str| {
        let mut sources = corpus("kiln");
        sources.retain(|path, _| !path.starts_with(part));
        drift(&sources)
    };
    assert_eq!(without(NAMES).names, ["6 unnamed"]);
    assert_eq!(
        without("api/shared").definitions.last().unwrap(),
        "no package example.com/kiln/api/shared"
    );
    let renamed = edited(corpus("kiln"), "go.mod", "example.com/kiln", "example.org/oven");
    assert_eq!(
        drift(&renamed).definitions,
        ["no package example.com/kiln/api/shared", "no package example.com/kiln/api/v1"]
    );
}

#[test]
fn a_damaged_file_is_drift() {
    let damaged = |file, from, to| drift(&edited(corpus("kiln"), file, from, to));
    assert_eq!(
        damaged(DEFINITIONS, "\nfunc schema_", "\n<<<<<<< HEAD\nfunc schema_").definitions,
        ["unreadable"]
    );
    assert_eq!(damaged(NAMES, "\nfunc ", "\n<<<<<<< HEAD\nfunc ").names, ["unreadable"]);
    let unlisted = damaged(DEFINITIONS, "\"example.com/kiln/api/shared.Owner\", ", "");
    assert_eq!(unlisted.definitions, ["Kiln needs example.com/kiln/api/shared.Owner"]);
}

#[test]
fn an_older_release_is_told_by_its_signature() {
    let required = edited(
        corpus("kiln"),
        TYPES,
        "// Fuel is what burns.",
        "// Fuel is what burns.\n// +required",
    );
    assert_eq!(drift(&required).definitions, ["fuel required: true"]);
    // Before February 2024, `+required` did not win over `omitempty`.
    let mill = edited(corpus("mill"), TYPES, "\tOmitted", "\t// +required\n\tOmitted");
    let mill = edited(mill, "openapi/generated.go", "\"zero\", \"required\", ", "\"zero\", ");
    assert_eq!(drift(&mill).definitions, ["omitted required: true", "required required: true"]);
    let signed =
        "\n// This file was autogenerated by openapi-gen. Do not edit it manually!\n\npackage ";
    let old = drift(&edited(mill, "openapi/generated.go", "\npackage ", signed));
    assert!(!old.definitions.iter().any(|difference| difference.contains("required:")), "{old:?}");
}

#[test]
fn an_older_release_describes_a_repeated_value_twice() {
    let types = "package v1\n// +enum\ntype Fuel string\nconst Gas Fuel = \"Gas\"\nconst Old = Gas\n\
        // +k8s:openapi-gen=true\ntype Kiln struct {\nFuel Fuel `json:\"fuel,omitempty\"` }\n";
    let fuel = r#""fuel": {SchemaProps: spec.SchemaProps{Type: []string{"string"}, Enum: []interface{}{"Gas", "Gas"},
        Description: "Possible enum values:\n - `\"Gas\"`\n - `\"Gas\"`"}}"#;
    let signed_by = |signature: &str| {
        let definitions = format!(
            "// {signature}\n\npackage openapi\n\nfunc GetOpenAPIDefinitions(ref R) D {{\n\
             return map[string]D{{\"example.com/kiln/api/v1.Kiln\": {{Schema: spec.Schema{{SchemaProps: \
             spec.SchemaProps{{Properties: map[string]spec.Schema{{{fuel}}}}}}}}}}}\n}}\n"
        );
        let files =
            [("go.mod", "module example.com/kiln"), (TYPES, types), (DEFINITIONS, &definitions)];
        drift(&files.into_iter().map(|(path, text)| (path.into(), text.into())).collect())
            .definitions
    };
    assert_eq!(signed_by("This file was autogenerated by openapi-gen."), [""; 0]);
    assert_eq!(signed_by("Code generated by openapi-gen."), ["fuel description"]);
}

#[test]
fn the_file_shows_which_types_of_another_module_are_structs() {
    let mut sources = corpus("kiln");
    sources.retain(|path, _| !path.starts_with("api/shared"));
    for text in sources.values_mut() {
        *text = text.replace("example.com/kiln/api/shared", "example.org/shared");
    }
    assert_eq!(drift(&sources).definitions, [""; 0]);
    let after = |from, to| drift(&edited(sources.clone(), TYPES, from, to)).definitions;
    assert_eq!(after("interface{}", "*shared.Owner"), ["extra: example.org/shared.Owner"]);
    assert_eq!(after("shared.Owner", "*shared.Owner"), ["owner default"]);
    assert_eq!(after("shared.Base `json:\",inline\"`", ""), ["-site"]);
}

#[test]
fn what_is_not_at_hand_or_has_no_end_is_counted() {
    let after = |from, to| drift(&edited(corpus("mill"), TYPES, from, to));
    let unknown = Outcome { gaps: 1, ..Outcome::default() };
    assert_eq!(after("type Blob []byte", "type Blob Blob"), unknown);
    assert_eq!(after("type Blob []byte", "type Blob elsewhere.Bytes"), unknown);
    assert_eq!(
        after("type base struct {", "type base struct {\n*base `json:\",inline\"`"),
        Outcome::default()
    );
    assert_eq!(after("type Scalars struct {", "type Scalars struct {{"), Outcome::default());
    let endless = edited(corpus("kiln"), TYPES, "\"Co\" + \"al\"", "coal + coal + coal");
    assert_eq!(drift(&endless).definitions, [""; 0]);
}
