//! Go that is broken, circular or huge gives a fault or a gap, and never a panic or a hang.

use std::collections::BTreeSet;

use crdvet_document::Tree;
use crdvet_generate::{
    ClientFacts, CrdParsers, Edits, Gap, GeneratorSettings, KindPair, TypedCrd, compare_kinds,
};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_schema::Crd;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{MODULE, kiln, kinds_below, sources};

/// Does all that the crate does, and gives the gaps in the CRD.
fn gaps(files: &[(&str, &str)]) -> BTreeSet<Gap> {
    let sources = sources(&[files, &[MODULE]].concat());
    let program = Program::new(&sources, Dependencies::Unread);
    let kinds = kinds_below(&program, &sources, "");
    let pairs: Vec<_> = kinds
        .iter()
        .map(|kind| KindPair {
            kind: kind.clone(),
            committed: None,
            edits: Edits::default(),
            settings: GeneratorSettings::default(),
        })
        .collect();
    let mut parsers = CrdParsers::new(&program);
    let drifts = compare_kinds(&mut parsers, &pairs);
    parsers.of(GeneratorRelease::NEWEST).dead_markers(&program.loaded());
    for (kind, drift) in kinds
        .iter()
        .zip(&drifts)
        .filter(|(_, drift)| !drift.unseen.gaps.contains_key(&Gap::TooLarge))
    {
        let tree = Tree::read(drift.expected.as_ref().unwrap().to_string().into_bytes());
        let crd = &Crd::new(tree.documents().next().unwrap());
        ClientFacts::gather(&program, &[TypedCrd { kind, crd, is_kept_by_hand: true }], &[]);
    }
    drifts.into_iter().flat_map(|drift| drift.unseen.gaps.into_keys()).collect()
}

fn gaps_of(declarations: &str) -> BTreeSet<Gap> {
    gaps(&[("v1/types.go", &kiln("", declarations))])
}

#[test]
fn a_fault_is_found_on_its_line() {
    let deep = format!("type A {}int", "[]".repeat(100_000));
    let signs = format!("const A = {}1", "^".repeat(100_000));
    for broken in [
        "type A struct { B int, }",
        "func f() { ( }",
        "var a = \"open",
        "/* open",
        "typo A int",
        "type A struct {",
        &deep,
        &signs,
    ] {
        let text = format!(
            "package v1\n\n// größe\ntype Fine struct {{\n\tA  int `json:\"a\"` // a\n}}\n{broken}\n"
        );
        let file = GoFile::parse("a.go".into(), text.clone().into_bytes());
        let fault = file.fault.unwrap_or_else(|| panic!("{broken:.40} parses"));
        assert_eq!(
            text[..fault.offset].matches('\n').count(),
            6,
            "{broken:.40}: {}",
            fault.message
        );
    }
}

#[test]
fn a_type_that_holds_itself_is_a_gap() {
    for declarations in [
        "type Spec struct { Next *Spec `json:\"next\"` }",
        "type Spec struct { *Spec `json:\",inline\"` }",
        "type Spec []Spec",
        "type Spec Other\ntype Other Spec",
        "type Spec struct { Again Spec `json:\"again\"` }",
    ] {
        assert_eq!(gaps_of(declarations), [Gap::Recursive("Spec".into())].into(), "{declarations}");
    }
    assert!(matches!(
        gaps_of("type Spec = Other\ntype Other = Spec").first(),
        Some(Gap::Recursive(_))
    ));
}

#[test]
fn an_import_cycle_is_a_gap() {
    let api = kiln(
        "import \"example.com/shop/lib\"",
        "type Spec struct { Part lib.Part `json:\"part\"` }",
    );
    let lib = "package lib\nimport \"example.com/shop/v1\"\ntype Part struct { Spec v1.Spec `json:\"spec\"` }";
    assert_eq!(
        gaps(&[("v1/types.go", &api), ("lib/part.go", lib)]),
        [Gap::Recursive("Spec".into())].into()
    );
}

#[test]
fn types_that_double_or_go_on_and_on_are_too_large() {
    for (levels, fields) in [
        (60, "A T# `json:\"a\"`; B T# `json:\"b\"`"),
        (60, "A T# `json:\",inline\"`; B T# `json:\",inline\"`"),
        (5000, "A T# `json:\"a\"`"),
    ] {
        let level = |n: usize| {
            format!("type T{n} struct {{ {} }}\n", fields.replace('#', &(n + 1).to_string()))
        };
        let types: String = (0..levels).map(level).collect();
        assert!(
            gaps_of(&format!("type Spec T0\n{types}type T{levels} string"))
                .contains(&Gap::TooLarge),
            "{fields}"
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_marker_of_any_text_leaves_the_type_known(
        name in "(kubebuilder:(default|validation:(Enum|enum|Minimum|XValidation:rule))|default|é)?",
        rest in "[=:]{0,2}([{},;: \"`\\\\.a0é-]|true){0,12}",
    ) {
        let declarations = format!("type Spec struct {{\n// +{name}{rest}\nA int `json:\"a\"`\n}}");
        prop_assert_eq!(gaps_of(&declarations), BTreeSet::new());
    }

    #[test]
    fn a_fault_lies_in_its_file(
        body in "(type |func |const |struct|A|é|\n| |//|/\\*|\\*/|[(){}\\[\\]*.,;=+\"`']|\\) MarshalJSON\\(){0,20}",
    ) {
        let file = GoFile::parse("a.go".into(), format!("package a\n{body}").into_bytes());
        prop_assert!(file.fault.is_none_or(|fault| file.text.is_char_boundary(fault.offset)));
    }
}
