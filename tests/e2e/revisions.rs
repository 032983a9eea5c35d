//! `REV:path` shows what a checkout would, and `diff` finds the old side where it is.

use crate::support::{Scratch, assert_says, pump_crd};

fn tightened() -> String {
    pump_crd().replace("maximum: 100", "maximum: 50")
}

fn renamed(kind: &str) -> String {
    pump_crd().replace("Pump", kind).replace("pump", &kind.to_lowercase())
}

#[cfg(unix)]
#[test]
fn links_are_followed_as_in_the_work_tree() {
    let scratch = Scratch::with(&[
        ("config/crd/a.yaml", &pump_crd()),
        ("chart/.keep", ""),
        ("deep/.keep", ""),
    ]);
    for (target, link) in [
        ("config/crd", "crds"),
        ("../crds/a.yaml", "chart/crd.yaml"),
        ("../config", "deep/all"),
        ("..", "deep/up"),
        ("loop", "deep/loop"),
        ("/", "outside"),
    ] {
        std::os::unix::fs::symlink(target, scratch.path().join(link)).unwrap();
    }
    scratch.commit_all();
    scratch.write("config/crd/a.yaml", tightened());
    for path in ["crds", "chart", "crds/a.yaml", "deep", "deep/all/crd"] {
        let printed = scratch.expect(1, &format!("diff HEAD:{path} {path}"));
        assert!(
            printed.contains(&format!("::: HEAD:{path}")) && !printed.contains("absent"),
            "{printed}"
        );
    }
    assert_says(&scratch.expect(2, "diff HEAD:outside crds"), "leads out of the repository");
}

#[test]
fn a_submodule_is_read_or_refused() {
    let inner = Scratch::with(&[("crd/a.yaml", &pump_crd())]);
    inner.commit_all();
    let scratch = Scratch::with(&[("b.yaml", &renamed("Pipe"))]);
    scratch.commit_all();
    let source = inner.path().to_str().unwrap();
    scratch.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "--quiet",
        source,
        "api",
    ]);
    scratch.commit_all();
    scratch.write("api/crd/a.yaml", tightened());
    for path in ["api", "api/crd", "."] {
        assert_says(&scratch.expect(1, &format!("diff HEAD:{path} {path}")), "bound-tightened");
    }
    scratch.git(&["submodule", "deinit", "--force", "api"]);
    assert_says(&scratch.expect(2, "diff HEAD:api/crd b.yaml"), "submodule");
    assert_says(&scratch.expect(0, "diff HEAD:. ."), "a submodule that is not checked out");
    scratch.git(&["update-index", "--cacheinfo", &format!("160000,{},api", "1".repeat(40))]);
    assert_says(&scratch.expect(1, "diff HEAD:. ."), "whose commit is not at hand");
}

#[test]
fn where_the_old_path_is_absent_the_same_crds_are_found_elsewhere() {
    let scratch = Scratch::with(&[
        ("config/crd/a.yaml", &pump_crd()),
        ("config/crd/b.yaml", &renamed("Pipe")),
        ("a-chart/a.yaml", &tightened()),
    ]);
    scratch.commit_all();
    scratch.write("config/crd/a.yaml", tightened());
    assert_says(
        &scratch.expect(1, "diff HEAD:config/crds config/crd"),
        "`HEAD:config/crd` were compared",
    );
    scratch.git(&["mv", "config/crd", "config/apis"]);
    assert_says(&scratch.expect(1, "diff HEAD:config/apis config/apis"), "bound-tightened");

    scratch.write("config/apis/a.yaml", pump_crd());
    scratch.git(&["mv", "config/apis/b.yaml", "b.yaml"]);
    scratch.expect(0, "diff HEAD:config/apis config/apis");
    scratch.git(&["rm", "--force", "b.yaml"]);
    assert_says(&scratch.expect(1, "diff HEAD:config/apis config/apis"), "`Pipe` is removed");

    scratch.write("fresh/a.yaml", renamed("Valve"));
    assert_says(&scratch.expect(0, "diff HEAD:fresh fresh"), "so they are additions");
}

#[test]
fn three_dots_compare_with_the_merge_base() {
    let scratch = Scratch::with(&[("crds/a.yaml", &pump_crd())]);
    let base = scratch.commit_all();
    scratch.write("crds/a.yaml", pump_crd().replace("maximum: 100", "maximum: 200"));
    let trunk = scratch.commit_all();
    scratch.git(&["checkout", "--quiet", &base]);
    scratch.expect(1, &format!("diff {trunk}:crds crds"));
    scratch.expect(0, &format!("diff {trunk}...:crds crds"));
    scratch.write("crds/a.yaml", tightened());
    scratch.expect(1, &format!("diff {trunk}...:crds crds"));
    assert_says(&scratch.expect(2, "diff gone...:crds crds"), "no revision `gone`");
}

fn document(title: &str, model: &str) -> String {
    format!(
        "openapi: 3.0.0\ninfo: {{title: {title}, version: '1'}}\npaths: {{}}\ncomponents: {{schemas: {{Request: {model}}}}}\n"
    )
}

fn object_with(field: &str) -> String {
    format!("{{type: object, properties: {{{field}: {{type: string}}}}}}")
}

#[test]
fn one_model_name_in_two_documents_is_compared_in_both() {
    let with = |title, field| document(title, &object_with(field));
    let scratch = Scratch::with(&[
        ("old/a.yaml", &with("a", "sum")),
        ("old/b.yaml", &with("b", "user")),
        ("new/a.yaml", &with("a", "sum")),
        ("new/b.yaml", &with("b", "user")),
        ("new/0.yaml", &with("added", "other")),
    ]);
    scratch.expect(0, "diff old new");
    scratch.write("new/b.yaml", with("b", "name"));
    assert_says(&scratch.expect(1, "diff old new"), "`user` is removed");
    std::fs::rename(scratch.path().join("new/b.yaml"), scratch.path().join("new/c.yaml")).unwrap();
    std::fs::remove_file(scratch.path().join("new/0.yaml")).unwrap();
    assert_says(&scratch.expect(1, "diff old new"), "`user` is removed");
}

#[test]
fn references_into_other_files_are_followed() {
    let scratch = Scratch::with(&[]);
    for side in ["old", "new"] {
        scratch.write(&format!("{side}/api.yaml"), document("a", "{$ref: 'parts/a.yaml#/A'}"));
        let parts = "A: {type: object, properties: {me: {$ref: '#/A'}, b: {$ref: ../b.yaml}}}";
        scratch.write(&format!("{side}/parts/a.yaml"), parts);
        scratch.write(&format!("{side}/b.yaml"), object_with("user"));
    }
    scratch.expect(0, "diff old new");
    scratch.write("new/b.yaml", object_with("name"));
    for line in ["diff old new", "diff old/api.yaml new/api.yaml"] {
        assert_says(&scratch.expect(1, line), "new/b.yaml:1");
    }
    std::fs::remove_file(scratch.path().join("new/b.yaml")).unwrap();
    assert_says(&scratch.expect(1, "diff old new"), "a `$ref` leads here");
}
