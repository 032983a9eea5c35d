//! Which source an import stands for.

use crdvet_gosource::{Dependencies, Owner, Program};

use crate::sources;

const API: (&str, &str) = ("api/types.go", "package api\n");

/// The folder and owner of what the package in `api` means by `lib.example/Parts/size`.
fn found(files: &[(&str, &str)], dependencies: Dependencies) -> Option<(String, Owner)> {
    let folders = [
        "vendor/lib.example/Parts/size",
        "/cache/lib.example/!parts@v1.2.0/size",
        "/cache/lib.example/!parts@v1.10.0/size",
        "/cache/fork.example/parts@v2.0.0/size",
        "parts/size",
    ];
    let mut sources = sources(files);
    let is_vendored = sources.contains_key("vendor/modules.txt");
    sources.extend(
        folders[usize::from(!is_vendored)..]
            .iter()
            .map(|folder| (format!("{folder}/size.go"), "package size\n".into())),
    );
    let program = Program::new(&sources, dependencies);
    let package = program.import(&*program.package("api")?, "lib.example/Parts/size")?;
    Some((package.folder.clone(), package.owner))
}

fn folder(files: &[(&str, &str)]) -> Option<String> {
    found(files, Dependencies::AtHand { module_cache: Some("/cache".into()) })
        .map(|(folder, _)| folder)
}

fn go_mod(rest: &str) -> String {
    format!(
        "module example.com/shop\nrequire (\n\tlib.example/Parts v1.2.0 // indirect\n)\n{rest}\n"
    )
}

#[test]
fn a_dependency_comes_from_vendor_or_else_from_the_cache_at_its_version() {
    let module = go_mod("");
    assert_eq!(
        folder(&[API, ("go.mod", &module)]).unwrap(),
        "/cache/lib.example/!parts@v1.2.0/size"
    );
    assert_eq!(
        folder(&[API, ("go.mod", &module), ("vendor/modules.txt", "")]).unwrap(),
        "vendor/lib.example/Parts/size"
    );
    assert_eq!(folder(&[API, ("go.mod", &module.replace("v1.2.0", "v1.3.0"))]), None);
    assert_eq!(found(&[API, ("go.mod", &module)], Dependencies::Unread), None);
}

#[test]
fn a_replace_names_a_fork_or_a_folder() {
    let fork = "replace lib.example/Parts => fork.example/parts v2.0.0";
    assert_eq!(
        folder(&[API, ("go.mod", &go_mod(fork))]).unwrap(),
        "/cache/fork.example/parts@v2.0.0/size"
    );
    let of_other_version = go_mod("replace lib.example/Parts v1.1.0 => ./parts");
    assert_eq!(
        folder(&[API, ("go.mod", &of_other_version)]).unwrap(),
        "/cache/lib.example/!parts@v1.2.0/size"
    );
    let both = go_mod(&format!("{fork}\nreplace lib.example/Parts v1.2.0 => ../parts"));
    assert_eq!(
        found(&[API, ("api/go.mod", &both)], Dependencies::Unread),
        Some(("parts/size".into(), Owner::Project))
    );
}

#[test]
fn a_workspace_lends_its_modules_and_its_highest_versions() {
    let (module, work) = (go_mod(""), ("go.work", "go 1.24\nuse (\n\t./api\n\t./parts\n)\n"));
    let member =
        |text| folder(&[API, ("api/go.mod", &module), work, ("parts/go.mod", text)]).unwrap();
    assert_eq!(member("module lib.example/Parts\n"), "parts/size");
    assert_eq!(
        member("module other\nrequire lib.example/Parts v1.10.0\n"),
        "/cache/lib.example/!parts@v1.10.0/size"
    );
}

#[test]
fn a_nested_module_that_is_required_is_not_the_folder_of_its_name() {
    let parent_module = "module lib.example\n";
    let sources = [API, ("Parts/size/size.go", "package size\n")];
    assert_eq!(folder(&[sources[0], sources[1], ("go.mod", parent_module)]).unwrap(), "Parts/size");
    let nested = format!("{parent_module}require lib.example/Parts v1.2.0\n");
    assert_eq!(
        folder(&[sources[0], sources[1], ("go.mod", &nested)]).unwrap(),
        "/cache/lib.example/!parts@v1.2.0/size"
    );
}
