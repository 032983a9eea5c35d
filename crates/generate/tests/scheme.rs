//! The drift of deepcopy-gen, conversion-gen, defaulter-gen and register-gen, against their recorded output.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_document::Tree;
use crdvet_generate::codegen::scheme::left_over_copies;
use crdvet_generate::codegen::{CodeContext, CodeGenerator, ExpectedFile};
use crdvet_generate::{Committed, Drift, Fact};
use crdvet_gosource::files::folder_of;
use crdvet_gosource::{Dependencies, GeneratorRelease, Program, SourceFiles};
use crdvet_testkit::{Tally, corpus_path, files_below, json_lines};
use serde_json::Value;

const GROUP: &str = "apis/kiln/";
const TYPES: &str = "v1/types.go";
const CONVERSIONS: &str = "v1/zz_generated.conversion.go";
const COPIES: &str = "v1/zz_generated.deepcopy.go";
const DEFAULTS: &str = "v1/zz_generated.defaults.go";
const REGISTER: &str = "v1/zz_generated.register.go";

/// The corpus, with the recorded files in their places. Paths start from the folder of the group.
#[derive(Clone)]
struct Project(BTreeMap<String, String>);

impl Project {
    fn fresh() -> Self {
        let top = corpus_path("scheme");
        let entry = |path: std::path::PathBuf| {
            let below = path.strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/");
            (below.replace(".recorded", ".go"), std::fs::read_to_string(&path).unwrap())
        };
        Self(files_below(&top).into_iter().map(entry).collect())
    }

    fn text(&self, path: &str) -> String {
        self.0[&format!("{GROUP}{path}")].clone()
    }

    fn with(mut self, path: &str, text: impl Into<String>) -> Self {
        self.0.insert(crdvet_gosource::files::join(GROUP, path), text.into());
        self
    }

    fn without(mut self, path: &str) -> Self {
        self.0.remove(&format!("{GROUP}{path}")).unwrap();
        self
    }

    #[track_caller]
    fn edited(self, path: &str, old: &str, new: &str) -> Self {
        let text = self.text(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.with(path, text.replace(old, new))
    }

    fn compare(&self, expected: Vec<ExpectedFile>) -> Vec<(String, Drift)> {
        let compared = expected.into_iter().map(|ExpectedFile { path, content }| {
            let file = self.0.read(&path).map(Tree::of_go_text);
            let drift = content.compare(&Committed { file: file.as_ref(), ..Committed::default() });
            (path.trim_start_matches(GROUP).to_owned(), drift)
        });
        compared.collect()
    }

    fn drift(&self) -> Vec<(String, Drift)> {
        let program = Program::new(&self.0, Dependencies::Unread);
        let signed = |(path, text): (&String, &String)| {
            Some((CodeGenerator::of_output(text.as_bytes())?, path.clone()))
        };
        let outputs: Vec<_> = self.0.iter().filter_map(signed).collect();
        let tagged =
            self.0.iter().filter(|(_, text)| CodeGenerator::may_be_asked_in(text.as_bytes()));
        let tagged = Vec::from_iter(BTreeSet::from_iter(tagged.map(|(path, _)| folder_of(path))));
        let context = CodeContext {
            program: &program,
            outputs: &outputs,
            tagged: &tagged,
            scripts: &|| [].into(),
        };
        let generators = BTreeSet::from_iter(outputs.iter().map(|(generator, _)| *generator));
        self.compare(
            generators.into_iter().flat_map(|generator| generator.expected(&context)).collect(),
        )
    }

    /// Each difference, with the text of its source.
    fn differences(&self) -> Vec<String> {
        described(self.drift())
    }

    fn gaps(&self, path: &str) -> BTreeSet<String> {
        let drifts = self.drift().into_iter().filter(|(compared, _)| compared == path);
        drifts.flat_map(|(_, drift)| drift.gaps).map(|gap| gap.to_string()).collect()
    }
}

fn described(drifts: Vec<(String, Drift)>) -> Vec<String> {
    let differences = drifts.into_iter().flat_map(|(_, drift)| drift.differences);
    let described = differences.map(|difference| {
        let source = difference.source.as_ref().map_or("-", |site| site.text());
        match &difference.fact {
            Fact::Scheme(fact) => format!("{:?} {} at {source}", fact.fault, fact.name),
            Fact::Copy(fact) => format!("{:?} at {source}", fact.fault),
            _ => panic!("another generator's fact"),
        }
    });
    described.collect()
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().map(|item| item.as_str().unwrap()).collect()
}

const QUIET: [&str; 0] = [];

#[test]
fn conformance_recorded_output_is_fresh() {
    let project = Project::fresh();
    assert_eq!(project.drift().len(), 5);
    assert_eq!(project.differences(), QUIET);
}

#[test]
fn conformance_an_edit_makes_stale_the_files_whose_meaning_the_generators_change() {
    let (fresh, mut tally) = (Project::fresh(), Tally::new("scheme/edits.jsonl"));
    for row in json_lines(&corpus_path("scheme/edits.jsonl")) {
        let edits = row["edits"].as_array().unwrap().iter().map(texts);
        let project =
            edits.fold(fresh.clone(), |project, edit| project.edited(edit[0], edit[1], edit[2]));
        let unseen = [texts(&row["same_meaning"]), texts(&row["needs_source"])].concat();
        let mut expected = texts(&row["changed"]);
        expected.retain(|path| !unseen.contains(path));

        let mut drifts = project.drift();
        drifts.retain(|(_, drift)| !drift.differences.is_empty());
        let stale =
            Vec::from_iter(BTreeSet::from_iter(drifts.iter().map(|(path, _)| path.as_str())));
        let mut differences = drifts.iter().flat_map(|(_, drift)| &drift.differences);
        let outcome = if stale != expected {
            Err(format!("{stale:?} are stale, and not {expected:?}"))
        } else if differences.any(|difference| difference.source.is_none()) {
            Err("a difference has no source".to_owned())
        } else {
            Ok(())
        };
        tally.record(&row["name"], outcome);
    }
    tally.assert_all();
}

#[test]
fn one_cause_gives_one_difference_at_the_line_that_was_edited() {
    let edited = |path, old, new| Project::fresh().edited(path, old, new).differences();
    assert_eq!(
        edited(TYPES, "\tNumber int32\n", "\tNumber int32\n\tColour string\n"),
        ["Conversion(NeedsManual) Cone.Colour at Colour"]
    );
    assert_eq!(
        edited("types.go", "\tHeight int32\n\tWidth  int64\n", "\tWidth int64\n\tHeight int32\n"),
        ["Conversion(WrongCast(\"Shelf\")) KilnSpec.Shelves at Height"]
    );
    assert_eq!(
        edited(TYPES, "\tNumber int32", "\t// +default=6\n\tNumber int32"),
        ["Default(NotSet(\"6\")) Kiln.Spec.Cone.Number at +default=6"]
    );
}

#[test]
fn a_type_with_no_source_is_counted() {
    let project = Project::fresh();
    assert_eq!(
        project.gaps(DEFAULTS),
        BTreeSet::from(["k8s.io/api/core/v1.ContainerPort".to_owned()])
    );
    let project = project.edited(
        "v1/doc.go",
        "gen=example.com/pottery/apis/kiln",
        "gen=example.com/pottery/apis/kiln\n// +k8s:conversion-gen=example.org/clay",
    );
    assert!(project.gaps(CONVERSIONS).contains("example.org/clay.*"));
    assert_eq!(project.differences(), QUIET);
}

#[test]
fn a_peer_with_no_source_still_shows_a_new_field() {
    let moved = |project: Project, path| {
        project.edited(path, "example.com/pottery/apis/kiln", "example.org/kiln")
    };
    let project =
        ["v1/doc.go", "v1/manual.go", CONVERSIONS].into_iter().fold(Project::fresh(), moved);
    assert_eq!(project.differences(), QUIET);
    let project = project.edited(TYPES, "\tNumber int32\n", "\tNumber int32\n\tColour string\n");
    assert_eq!(project.differences(), ["Conversion(Dropped) Cone.Colour at Colour"]);
}

#[test]
fn a_loop_in_the_place_of_a_cast_is_no_drift() {
    let with_loop = "if in.Cone != nil {\nin, out := &in.Cone, &out.Cone\n*out = new(kiln.Cone)\n\
        if err := Convert_v1_Cone_To_kiln_Cone(*in, *out, s); err != nil {\nreturn err\n}\n} else {\nout.Cone = nil\n}";
    let project = Project::fresh().edited(
        CONVERSIONS,
        "out.Cone = (*kiln.Cone)(unsafe.Pointer(in.Cone))",
        with_loop,
    );
    assert_eq!(project.differences(), QUIET);
}

#[test]
fn a_cast_of_a_whole_struct_must_be_sound() {
    let project = Project::fresh().edited(
        CONVERSIONS,
        "out *kiln.Cone, s conversion.Scope) error {\n\tout.Number = in.Number",
        "out *kiln.Cone, s conversion.Scope) error {\n\t*out = *(*kiln.Cone)(unsafe.Pointer(in))",
    );
    assert_eq!(project.differences(), QUIET);
    let project = project.edited(TYPES, "\tNumber int32\n", "\tNumber int32\n\tColour string\n");
    assert_eq!(project.differences(), ["Conversion(WrongCast(\"Cone\")) KilnSpec.Cone at Cone"]);
}

#[test]
fn a_file_may_have_any_name_build_tag_and_line_ends() {
    let mut project = Project::fresh();
    for path in [CONVERSIONS, COPIES, DEFAULTS, REGISTER] {
        let text =
            project.text(path).replace("ignore_autogenerated", "ignore_kiln").replace('\n', "\r\n");
        project = project
            .without(path)
            .with(&path.replace("zz_generated.", "made_"), format!("\u{feff}{text}"));
    }
    assert_eq!(project.differences(), QUIET);
    let project = project.edited(
        TYPES,
        "\tNumber int32\n",
        "\tNumber int32\n\t// +default=[1]\n\tMarks []int32\n",
    );
    assert_eq!(project.differences().len(), 3);
}

#[test]
fn a_file_that_is_not_go_or_was_edited_is_one_difference() {
    for path in [CONVERSIONS, COPIES, DEFAULTS, REGISTER] {
        let project = Project::fresh().edited(path, "\nfunc ", "\n<<<<<<< ours\nfunc ");
        let [difference] = &project.differences()[..] else { panic!("{path}") };
        assert!(difference.contains("Unreadable"), "{difference}");
    }
    let project = Project::fresh().edited(
        CONVERSIONS,
        "out.Number = in.Number",
        "out.Number = in.Number + 1",
    );
    assert_eq!(project.differences(), ["Conversion(Edited) Cone at Cone"]);
    let project = Project::fresh().edited(
        DEFAULTS,
        "\tSetDefaults_KilnSpec(&in.Spec)",
        "\tin.Spec.Fuel = Wood",
    );
    assert_eq!(project.differences(), ["Default(Edited) Kiln at Kiln"]);
}

#[test]
fn a_tagged_package_needs_files_only_beside_one_that_has_them() {
    let with_copy_in = |folder: &str| {
        let fresh = Project::fresh();
        let copy = |project: Project, name| {
            project.with(&format!("{folder}/{name}"), fresh.text(&format!("v1/{name}")))
        };
        ["doc.go", "types.go"].into_iter().fold(fresh.clone(), copy)
    };
    assert_eq!(
        with_copy_in("v2").differences(),
        [
            "NoFile at Kiln",
            "File(Conversion, Absent)  at +k8s:conversion-gen=example.com/pottery/apis/kiln",
            "File(Defaulter, Absent)  at +k8s:defaulter-gen=TypeMeta",
            "File(Register, Absent)  at +groupName=kiln.example.com",
        ]
    );
    assert_eq!(with_copy_in("../../docs/sample/kiln/v1").differences(), QUIET);
}

#[test]
fn a_file_whose_package_is_gone_or_registers_itself_is_left_over() {
    let project = Project::fresh().with("v1/register.go", "package v1\n");
    assert_eq!(project.differences(), ["File(Register, LeftOver)  at +groupName=kiln.example.com"]);
    let project = Project::fresh().without("v1/doc.go").without(TYPES).without("v1/manual.go");
    let differences = project.differences();
    assert!(
        differences.len() == 4 && differences.iter().all(|found| found.contains("LeftOver")),
        "{differences:?}"
    );
}

#[test]
fn controller_gens_file_is_left_over_once_no_marker_asks_for_it() {
    let left_over = |project: &Project| {
        let program = Program::new(&project.0, Dependencies::Unread);
        described(project.compare(left_over_copies(
            &program,
            ["apis/kiln/v1"],
            GeneratorRelease::NEWEST,
        )))
    };
    let project = Project::fresh().edited(COPIES, "by deepcopy-gen", "by controller-gen");
    assert_eq!(left_over(&project), QUIET);
    let project = project.without("v1/doc.go").edited(TYPES, "+k8s:deepcopy-gen", "");
    assert_eq!(left_over(&project), ["LeftOver at Cone"]);
    // The generator sorts the types, so a person keeps this file.
    let shuffled = project.edited(COPIES, "(in *Door)", "(in *Vent)").edited(
        COPIES,
        "(in *KilnList)",
        "(in *Wall)",
    );
    assert_eq!(left_over(&shuffled), QUIET);
}

#[test]
fn types_without_end_are_compared_in_bounded_time() {
    let mut endless =
        String::from("type A B\ntype B A\ntype C = []C\ntype D map[string]D\ntype E = map[E]E\n");
    endless += "type Web0 struct {\n// +default=1\nN int32\nA A\nC C\nD D\nE E\n}\n";
    for level in 1..500 {
        endless += &format!("type Web{level} struct {{ Left, Right *Web{} }}\n", level - 1);
    }
    let add = |project: Project, path| {
        project.edited(
            path,
            "type Cone struct {\n",
            &format!("{endless}type Cone struct {{\nWide *Web60\nDeep *Web499\n"),
        )
    };
    let project = ["types.go", TYPES].into_iter().fold(Project::fresh(), add);
    assert!(project.differences().contains(&"Conversion(Dropped) Cone.Deep at Deep".to_owned()));
    assert!(project.gaps(DEFAULTS).contains("a type past crdvet's limits"));
}
