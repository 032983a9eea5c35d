//! `drift` on the output of deepcopy-gen, conversion-gen, defaulter-gen and register-gen.

use crdvet_testkit::{corpus_path, files_below};

use crate::support::{Scratch, findings, text};

const TYPES: &str = "apis/kiln/v1/types.go";

fn project() -> Scratch {
    let (top, scratch) = (corpus_path("scheme"), Scratch::with(&[]));
    for path in files_below(&top) {
        let name = path.strip_prefix(&top).unwrap().to_string_lossy().replace(".recorded", ".go");
        scratch.write(&name, std::fs::read(&path).unwrap());
    }
    scratch
}

#[test]
fn each_stale_file_is_named_and_leads_to_the_go_line() {
    let project = project();
    project.expect(0, "drift");
    let added = "type Wheel struct{ metav1.TypeMeta `json:\",inline\"` }\n\
        type Cone struct {\n\t// +default=\"red\"\n\tColour string\n";
    project.write(TYPES, project.read(TYPES).replace("type Cone struct {\n", added));
    project.expect(1, "drift");

    let (report, types) = (project.report(&["drift"]), project.read(TYPES));
    let described = findings(&report).iter().map(|finding| {
        assert_eq!(finding["source"]["file"], TYPES);
        let line = finding["source"]["line"].as_u64().unwrap() as usize;
        let source = types.lines().nth(line - 1).unwrap().trim();
        (text(&finding["rule"]), text(&finding["file"]), source.split(" struct").next().unwrap())
    });
    assert_eq!(
        described.collect::<Vec<_>>(),
        [
            ("drift/conversion", "apis/kiln/v1/zz_generated.conversion.go", "Colour string"),
            ("drift/deepcopy", "apis/kiln/v1/zz_generated.deepcopy.go", "type Wheel"),
            ("drift/defaults", "apis/kiln/v1/zz_generated.defaults.go", "// +default=\"red\""),
            ("drift/registration", "apis/kiln/v1/zz_generated.register.go", "type Wheel"),
        ]
    );
}
