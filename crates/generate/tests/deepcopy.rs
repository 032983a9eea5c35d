//! The `object` generator against output recorded from controller-gen, and its drift.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_generate::{
    Committed, Content, Context, Fact, Failure, Gap, Generator, Header, ObjectGenerator,
};
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_testkit::{corpus_path, files_below, json_lines};

type Sources = BTreeMap<String, String>;

/// The releases that were recorded. The last stands for the main branch.
const RELEASES: [&str; 9] =
    ["0.14.0", "0.15.0", "0.16.5", "0.17.3", "0.18.0", "0.19.0", "0.20.1", "0.21.0", "0.22.0"];
const CASES: [&str; 7] =
    ["aliases", "imported", "imports/v1", "legacy", "manual", "markers", "shapes"];
const VENDORED: Dependencies = Dependencies::AtHand { module_cache: None };

fn corpus() -> Sources {
    let top = corpus_path("deepcopy");
    let entry = |path: std::path::PathBuf| {
        let below = path.strip_prefix(&top).unwrap().to_str().unwrap().replace('\\', "/");
        (below, std::fs::read_to_string(&path).unwrap())
    };
    files_below(&top).into_iter().map(entry).collect()
}

fn recorded<'s>(corpus: &'s Sources, case: &str, release: &str) -> &'s str {
    let mut earlier = RELEASES.iter().rev().filter(|earlier| **earlier <= release);
    earlier.find_map(|earlier| corpus.get(&format!("{case}/v{earlier}.recorded"))).unwrap()
}

fn generate(
    sources: &Sources,
    folder: &str,
    release: &str,
    dependencies: Dependencies,
    header: Header,
) -> Result<Box<dyn Content>, Vec<Failure>> {
    let program = Program::new(sources, dependencies);
    let (roots, release) =
        ([program.package(folder).unwrap()], GeneratorRelease::parse(release).unwrap());
    let context = Context { program: &program, roots: &roots, release };
    Ok(ObjectGenerator { header }.generate(&context)?.remove(0).content)
}

fn tree(text: &str) -> Tree {
    Tree::of_go_text(text.into())
}

fn only(file: &Tree) -> Committed<'_> {
    Committed { file: Some(file), ..Committed::default() }
}

/// Each difference, with the text of its source.
fn differences(content: &dyn Content, committed: &Committed<'_>) -> Vec<String> {
    let differences = content.compare(committed).differences.into_iter().map(|difference| {
        let Fact::Copy(fact) = difference.fact else { panic!("another generator's fact") };
        let name = [fact.type_name, fact.field].into_iter().flatten().collect::<Vec<_>>().join(".");
        let source = difference.source.as_ref().map_or("-", |site| site.text());
        format!("{:?} {name} at {source}", fact.fault)
    });
    differences.collect()
}

/// A package of the corpus's module, with no source of its dependency unless that is asked for.
fn package(declarations: &str, dependencies: Dependencies) -> Box<dyn Content> {
    let mut sources = corpus();
    let imports = "import glaze \"example.com/glaze/v1\"";
    let text =
        format!("// +kubebuilder:object:generate=true\npackage a\n{imports}\n{declarations}\n");
    sources.insert("a/types.go".into(), text);
    generate(&sources, "a", "0.21.0", dependencies, Header::Committed).unwrap()
}

fn fresh(declarations: &str) -> String {
    package(declarations, VENDORED).text(&Committed::default()).unwrap()
}

#[test]
fn conformance_copy_methods_equal_those_of_each_generator_release() {
    let corpus = corpus();
    for (case, release) in CASES.iter().flat_map(|case| RELEASES.map(|release| (case, release))) {
        let content = generate(&corpus, case, release, VENDORED, Header::Text(String::new()));
        let text = content.unwrap().text(&Committed::default()).unwrap();
        assert_eq!(text, recorded(&corpus, case, release), "{case} with {release}");
    }
}

#[test]
fn conformance_headers_are_laid_out_as_by_gofmt() {
    let corpus = corpus();
    for name in ["block", "constraint", "indented", "lines", "stars"] {
        let header = Header::Text(corpus[&format!("headers/{name}.txt")].clone());
        let content = generate(&corpus, "legacy", "0.21.0", VENDORED, header).unwrap();
        let text = content.text(&Committed::default()).unwrap();
        let (above, _) = text.split_once("package legacy").unwrap();
        assert_eq!(above, corpus[&format!("headers/{name}.recorded")], "{name}");
    }
    assert!(generate(&corpus, "legacy", "0.21.0", VENDORED, Header::Text("Text".into())).is_err());
}

#[test]
fn conformance_types_that_controller_gen_refuses_fail_at_their_line() {
    let rows = json_lines(&corpus_path("deepcopy/refused.jsonl"));
    let endless = ["type T []T", "type T U; type U T", "type A = []A; type T struct{ F A }"];
    for go in rows.iter().map(|row| row["go"].as_str().unwrap()).chain(endless) {
        let text = format!("// +kubebuilder:object:generate=true\npackage a\n\n{go}");
        let sources = Sources::from([("a.go".into(), text)]);
        let failures = generate(&sources, "", "0.21.0", VENDORED, Header::Committed).err();
        assert_eq!(failures.expect(go)[0].site.as_ref().unwrap().line(), 4, "{go}");
    }
}

#[test]
fn a_fresh_file_is_kept_with_no_source_of_its_imports() {
    let corpus = corpus();
    for (case, release) in CASES.iter().flat_map(|case| RELEASES.map(|release| (case, release))) {
        let content = generate(&corpus, case, release, Dependencies::Unread, Header::Committed);
        let (content, text) = (content.unwrap(), recorded(&corpus, case, release));
        for saved in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
            let file = tree(&saved);
            assert_eq!(differences(&*content, &only(&file)), [""; 0], "{case} with {release}");
            assert_eq!(content.text(&only(&file)).as_deref(), Ok(text), "{case} with {release}");
        }
    }
}

#[test]
fn what_another_release_wrote_is_no_drift() {
    let corpus = corpus();
    for case in CASES {
        for (written_by, release) in
            [("0.14.0", "0.21.0"), ("0.21.0", "0.14.0"), ("0.18.0", "0.21.0")]
        {
            let content = generate(&corpus, case, release, VENDORED, Header::Committed).unwrap();
            let file = tree(recorded(&corpus, case, written_by));
            assert_eq!(differences(&*content, &only(&file)), [""; 0], "{case} by {written_by}");
        }
    }
}

#[test]
fn layout_comments_and_import_aliases_are_no_drift() {
    let go = "type T struct { A *glaze.Recipe; B map[string][]int }";
    let edited = (fresh(go).replace("\"example.com/glaze/v1\"", "other \"example.com/glaze/v1\""))
        .replace("v1.Recipe", "other.Recipe")
        .replace("*out = *in", "*out=*in /* all */ // of it\n")
        .replace("inVal := (*in)[key]", "")
        .replace("&inVal", "&val");
    assert_eq!(differences(&*package(go, VENDORED), &only(&tree(&edited))), [""; 0]);
}

#[test]
fn a_change_of_the_types_is_named_by_its_meaning() {
    let manual = "type T struct{}\nfunc (t *T) DeepCopyInto(out *T) {}";
    let cases: &[(&str, &str, &[&str])] = &[
        ("type T struct{ A int }", "type T struct{ B string; A int }", &[]),
        ("type T struct{ A, B *int }", "type T struct{ B, A *int }", &[]),
        ("type T struct{}", "type T struct{ A *int }", &["Shared T.A at A"]),
        ("type T struct{}", "type T struct{ A []glaze.Recipe }", &["Shared T.A at A"]),
        ("type T struct{ A *int }", "type T struct{}", &["FieldGone T.A at T"]),
        ("type T struct{ A *int }", "type T struct{ A *int32 }", &["Retyped T.A at A"]),
        ("type T struct{ A *int }", "type T struct{ A int }", &["Retyped T.A at A"]),
        (
            "type T struct{ A *glaze.Colour }",
            "type T struct{ A *glaze.Recipe }",
            &["Retyped T.A at A"],
        ),
        ("type T struct{ A []int }", "type T struct{ A glaze.Layers }", &["Outdated T.A at A"]),
        ("type T struct{}", "type T []int", &["Retyped T at T"]),
        ("type T struct{}", "type T struct{}; type U struct{}", &["Missing(DeepCopyInto) U at U"]),
        ("type T struct{}; type U struct{}", "type T struct{}", &["TypeGone U at -"]),
        (
            "type T struct{}; type U []int",
            "type T struct{}; type U int",
            &["Unwanted(DeepCopyInto) U at U"],
        ),
        ("type T struct{}", manual, &["Redeclared(DeepCopyInto) T at DeepCopyInto"]),
        (
            "type T struct{}",
            "// +kubebuilder:object:root=true\ntype T struct{}",
            &["Missing(DeepCopyObject) T at T"],
        ),
        (
            "type T struct{ A U; B []U; C L }; type L []U; type U struct{}",
            "type T struct{ A U; B []U; C L }; type L []U; type U struct{ P *int }",
            &["Shared U.P at P"],
        ),
        (
            "type T struct{ A U }; type U struct{}; type V struct{ P *int }",
            "type T struct{ A V }; type U struct{}; type V struct{ P *int }",
            &["Shared T.A at A"],
        ),
        (
            "type T struct{ A *glaze.Recipe }",
            "type T struct{ A *glaze.Recipe; B glaze.Recipe }",
            &["Shared T.B at B"],
        ),
    ];
    for (before, after, expected) in cases {
        let (content, file) = (package(after, Dependencies::Unread), tree(&fresh(before)));
        assert_eq!(differences(&*content, &only(&file)), *expected, "{before} to {after}");
    }
}

#[test]
fn a_file_that_is_edited_broken_or_missing_is_drift() {
    let go = "type T struct{ A []int }";
    let (content, text) = (package(go, VENDORED), fresh(go));
    for (old, new, expected) in [
        ("copy(*out, *in)", "", "Edited(DeepCopyInto) T.A at A"),
        ("*out = *in", "", "Edited(DeepCopyInto) T at T"),
        ("return out", "return in", "Edited(DeepCopy) T at T"),
        ("package a", "package b", "OtherPackage(\"b\")  at T"),
        ("import ()", "<<<<<<< HEAD", "Unreadable("),
    ] {
        let found = differences(&*content, &only(&tree(&text.replace(old, new))));
        assert!(found.len() == 1 && found[0].starts_with(expected), "{found:?}");
    }
    assert_eq!(differences(&*content, &Committed::default()), ["NoFile  at T"]);
}

#[test]
fn what_is_shown_of_a_type_fills_its_new_uses() {
    let before = "type T struct{ A *glaze.Recipe; B glaze.Amounts; C map[int]glaze.Amount; D *glaze.Colour }";
    let after =
        "type T struct{ W []glaze.Recipe; X *glaze.Amounts; Y *glaze.Amount; Z glaze.Colour }";
    let (content, shown) = (package(after, Dependencies::Unread), tree(&fresh(before)));
    assert_eq!(content.text(&only(&shown)), Ok(fresh(after)));
    let (stale, elsewhere) =
        (tree(&fresh("type T struct{}")), tree(&fresh(&before.replace(" T ", " U "))));
    let committed = Committed { file: Some(&stale), siblings: &[&elsewhere], crds: None };
    assert_eq!(content.text(&committed), Ok(fresh(after)));
}

#[test]
fn a_type_that_nothing_shows_is_a_gap() {
    let names = |gaps: Vec<Gap>| {
        let name =
            |gap| if let Gap::Unknown(unknown) = gap { unknown.name } else { panic!("{gap:?}") };
        gaps.into_iter().map(name).collect::<Vec<_>>()
    };
    let file = tree(&fresh("type T struct{ A *glaze.Colour; B []glaze.Reference }"));
    for (after, expected) in [
        ("type T struct{ A *glaze.Recipe }", "Recipe"),
        // A basic type and a struct of such are copied alike in a slice, but not as a field.
        ("type U struct{ B glaze.Reference }", "Reference"),
    ] {
        let text = package(after, Dependencies::Unread).text(&only(&file));
        assert_eq!(text.map_err(names), Err(vec![expected.to_owned()]));
    }
    // The file cannot tell a new field from one of a basic type, so the comparison owns up to that.
    let after = "type T struct{ A *glaze.Colour; B []glaze.Reference; C glaze.Recipe }";
    let drift = package(after, Dependencies::Unread).compare(&only(&file));
    assert_eq!(names(drift.gaps), ["Colour", "Reference", "Recipe"]);
}

#[test]
fn a_crd_tells_a_new_field_from_one_of_a_basic_type() {
    let file = tree(&fresh("type T struct{ A int }"));
    let go = "type T struct{ A int `json:\"a\"`; B glaze.Recipe `json:\"b\"` }";
    let cases: [(_, &[&str], _); 3] = [
        ("b: {type: string}", &[], true),
        ("b: {type: object}", &["MaybeShared T.B at B"], false),
        ("", &[], false),
    ];
    for (property, expected, is_written) in cases {
        let spec = format!("spec: {{properties: {{a: {{type: integer}}, {property}}}}}");
        let schema = format!("schema: {{openAPIV3Schema: {{properties: {{{spec}}}}}}}");
        let crd = Tree::read(format!("spec: {{versions: [{{{schema}}}]}}").into());
        let crds = vec![Arc::new(crd)];
        let committed = Committed { crds: Some(&|| crds.clone()), ..only(&file) };
        let content = package(go, Dependencies::Unread);
        assert_eq!(differences(&*content, &committed), expected, "{property}");
        assert_eq!(content.text(&committed).is_ok(), is_written, "{property}");
    }
}

#[test]
fn structs_may_nest_more_deeply_than_the_stack() {
    let chain = (0..5000).map(|level| format!("type T{level} struct{{ Next T{} }}\n", level + 1));
    let text = fresh(&(chain.collect::<String>() + "type T5000 struct{ End *int }"));
    assert_eq!(text.matches("in.Next.DeepCopyInto").count(), 5000);
}
