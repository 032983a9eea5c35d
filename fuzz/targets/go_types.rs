//! Reads any text as a Go file, and runs all that `drift` and `audit` do with its types.
#![no_main]

use std::collections::BTreeMap;

use crdvet_document::Tree;
use crdvet_generate::{ClientFacts, CrdParsers, KindPair, TypedCrd, api_kinds, compare_kinds};
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_schema::Crd;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files = [("go.mod", "module example.com/cases"), ("v1/types.go", text)];
    let files = BTreeMap::from(files.map(|(path, text)| (path.to_owned(), text.to_owned())));
    let program = Program::new(&files, Dependencies::Unread);
    let packages: Vec<_> = program.package("v1").into_iter().collect();
    let mut parsers = CrdParsers::new(&program);
    for kind in api_kinds(&program, &packages) {
        let mut compare = |committed| {
            let pair = KindPair {
                kind: kind.clone(),
                committed,
                edits: Default::default(),
                settings: Default::default(),
            };
            compare_kinds(&mut parsers, &[pair]).remove(0)
        };
        let expected = compare(None).expected.expect("no CRD is a difference");
        let tree = Tree::read(expected.to_string().into_bytes());
        let Some(document) = tree.documents().next() else { continue };
        compare(Some(document));
        let typed = TypedCrd { kind: &kind, crd: &Crd::new(document), is_kept_by_hand: true };
        ClientFacts::gather(&program, &[typed], &[]);
    }
    let generator = parsers.of(GeneratorRelease::NEWEST);
    let dead = generator.dead_markers(&packages).into_iter().map(|dead| dead.site);
    for site in dead.chain(generator.failures(&packages).into_iter().map(|failure| failure.site)) {
        assert!(site.file.text.get(site.span.clone()).is_some());
    }
});
