//! What a repository's files are taken for, and how the config and evidence overrule a name.

use crate::support::{Scratch, assert_says, faulty_pump_crd, pump, pump_crd, text};

const RUN: &str = "controller-gen crd paths=./api/...";

fn stale_crd() -> String {
    pump_crd().replace("maximum: 100", "maximum: 90")
}

/// The file that `audit` takes for a copy of the other, which differs.
fn copy_among(scratch: &Scratch) -> String {
    let report = scratch.report(&["audit"]);
    let [finding] = crate::support::findings_of(&report, "crd/copies-differ")[..] else {
        panic!("{report:#}")
    };
    text(&finding["file"]).to_owned()
}

#[test]
fn a_guess_is_counted_explained_and_overruled() {
    let scratch = Scratch::with(&[
        ("crds/pump.yaml", &pump_crd()),
        ("e2e/a.yaml", &pump("name: a", "litres: 900")),
    ]);
    assert_says(
        &scratch.expect(0, "audit --fail-on warning"),
        "guessed from names what 1 file is for",
    );
    assert_says(
        &scratch.expect(0, "audit --verbose"),
        "e2e/a.yaml is taken for a test's, since its path has the word `e2e`",
    );
    assert_eq!(scratch.report(&["audit"])["guesses"][0]["purpose"], "test");
    scratch.write(".crdvet.yaml", "files: {shipped: [/e2e/]}");
    assert_says(&scratch.expect(1, "audit --fail-on warning"), "litres");
    scratch.write(".crdvet.yaml", "files: {shipped: [/e2e/], counterexample: [a.yaml]}");
    assert!(!scratch.expect(0, "audit --fail-on warning").contains("guessed"));
}

#[test]
fn a_kustomization_outside_a_folder_for_tests_shows_that_it_ships() {
    let scratch = Scratch::with(&[
        ("crds/pump.yaml", &pump_crd()),
        ("test/tap.yaml", &faulty_pump_crd().replace("ump", "ap")),
    ]);
    scratch.expect(0, "audit");
    scratch.write("test/kustomization.yaml", "resources: [tap.yaml]");
    scratch.expect(0, "audit");
    scratch.write("deploy/kustomization.yaml", "resources: [../test]");
    scratch.expect(1, "audit");
}

#[test]
fn a_file_is_no_patch_for_its_name_alone() {
    let scratch = Scratch::with(&[
        ("kustomization.yaml", "resources: [crd.yaml, a.yaml]"),
        ("crd.yaml", &pump_crd()),
        ("a.yaml", &pump("name: a", "")),
        ("patch-a.yaml", &pump("name: a", "litres: 900")),
    ]);
    scratch.expect(0, "validate .");
    scratch.write("patch-panel.yaml", pump("name: b", "litres: 900"));
    assert_says(&scratch.expect(1, "validate ."), "patch-panel.yaml");
}

#[test]
fn the_original_is_where_a_recipe_has_controller_gen_write() {
    let recipes: &[&[(&str, &str)]] = &[
        &[(
            "Makefile",
            "OUT ?= api/yaml\nGEN = $(shell which cg)\nm:\n\t@$(GEN) crd \\\n\t paths=\"./...\" output:crd:dir=$(OUT)\n",
        )],
        &[
            ("Makefile", "include make/*.mk\n"),
            ("make/gen.mk", &format!("m:\r\n\tcd api; {RUN} output:dir=yaml\r\n")),
        ],
        &[(
            "Makefile",
            &format!(
                "define gen\n{RUN} output:artifacts:config=$(1)\nendef\nm:\n\t$(call gen,api/yaml)\n"
            ),
        )],
        &[
            ("Makefile", "m:\n\t./hack/gen.sh yaml\n"),
            ("hack/gen.sh", &format!("cd \"$(dirname \"$0\")/..\"\n{RUN} output:dir=\"api/$1\"")),
        ],
        &[(
            "hack/gen.sh",
            &format!("for d in api/yaml; do\n  {RUN} output:dir=\"${{ROOT}}/$d\"\ndone\n"),
        )],
        &[(
            "hack/gen.sh",
            &format!("T=$(mktemp -d)\n{RUN} output:dir=$T\ncp $T/*.yaml api/yaml/\n"),
        )],
        &[(
            "api/doc.go",
            "package api\n\n//go:generate go run ./cg crd paths=./... output:crd:dir=yaml\n",
        )],
        &[(
            "Makefile",
            &format!(
                "m:\n\t{RUN} output:stdout | yq 'select(documentIndex == 0)' > api/yaml/pump.yaml\n"
            ),
        )],
        &[(".crdvet.yaml", "files: {original: [api/yaml]}")],
    ];
    let crds = [("config/crd/bases/pump.yaml", &*stale_crd()), ("api/yaml/pump.yaml", &pump_crd())];
    assert_eq!(copy_among(&Scratch::with(&crds)), "api/yaml/pump.yaml");
    for files in recipes {
        assert_eq!(
            copy_among(&Scratch::with(&[&crds, *files].concat())),
            "config/crd/bases/pump.yaml",
            "{files:?}"
        );
    }
}

#[test]
fn a_recipe_that_never_ends_is_cut_short() {
    let doubling: String = (0..60).map(|n| format!("V{n} = $(V{0}) $(V{0})\n", n + 1)).collect();
    let scratch = Scratch::with(&[
        ("Makefile", &format!("include Makefile\n{doubling}m:\n\t$(V0) $(\n\t./loop.sh\n")),
        (
            "loop.sh",
            &format!(
                "./loop.sh; ./loop.sh; ./loop.sh\nA=x\n{}echo \"$({}",
                "A=$A$A$A\n".repeat(60),
                "$(".repeat(9000)
            ),
        ),
        ("crds/pump.yaml", &pump_crd()),
        ("deploy/pump.yaml", &stale_crd()),
    ]);
    assert_eq!(copy_among(&scratch), "deploy/pump.yaml");
}
