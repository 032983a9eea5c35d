//! The modules of the root package import in one direction.

use std::collections::BTreeSet;
use std::fs;

use crdvet_testkit::files_below;

use crate::support::repository;

/// From the top down: each may import only those after it. docs/architecture.md tells what they are.
const MODULES: &[&str] = &[
    "main",
    "cli",
    "lib",
    "init",
    "pipeline",
    "commands",
    "fix",
    "filter",
    "work_tree",
    "locate",
    "generation",
    "output",
    "fold",
    "checked",
    "report",
    "workspace",
    "settings",
    "destination",
    "interrupt",
    "baseline_entry",
    "finding",
    "options",
    "error",
];

/// The module that a name after `crate::` belongs to, which for a public type is not `lib`.
fn owner(name: &str) -> &str {
    match name {
        "Error" => "error",
        "Finding" | "Level" => "finding",
        "Report" => "report",
        _ if name.starts_with(char::is_uppercase) => "options",
        _ if MODULES.contains(&name) => name,
        _ => "lib",
    }
}

/// The first name of each path from the crate's root, also within braces. `depth` is how many
/// `super::` lead there.
fn imports(source: &str, depth: usize) -> BTreeSet<&str> {
    let first_name = |path: &'_ str| {
        let end = path.find(|c: char| !c.is_alphanumeric() && c != '_');
        end.unwrap_or(path.len())
    };
    let up = "super::".repeat(depth.max(1));
    let code = source.split("#[cfg(test)]").next().unwrap_or_default();
    let lines = code.split_inclusive('\n').filter(|line| line.trim_start().starts_with("//"));
    let comments: Vec<_> = lines.map(|line| line.as_bytes().as_ptr_range()).collect();
    let paths = code.split("crate::").skip(1).chain(code.split(&up).skip(1));
    let mut names = BTreeSet::new();
    for path in paths.filter(|path| !comments.iter().any(|line| line.contains(&path.as_ptr()))) {
        let list = path.strip_prefix('{').map(|list| list.split("};").next().unwrap_or(list));
        for path in list.map_or(vec![path], |list| list.split(',').map(str::trim).collect()) {
            names
                .extend(Some(&path[..first_name(path)]).filter(|name| !name.is_empty()).map(owner));
        }
    }
    names
}

#[test]
fn no_import_runs_upward() {
    let top = repository().join("crates/crdvet/src");
    let rank = |module: &str| {
        MODULES.iter().position(|known| *known == module).unwrap_or_else(|| panic!("rank {module}"))
    };
    let mut seen = 0;
    for file in files_below(&top).iter().filter(|file| file.extension().is_some_and(|e| e == "rs"))
    {
        let inside = file.strip_prefix(&top).unwrap();
        let module = inside.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let depth = inside.iter().count() - usize::from(inside.ends_with("mod.rs"));
        for imported in imports(&fs::read_to_string(file).unwrap(), depth) {
            assert!(rank(imported) >= rank(module), "{} imports {imported}", inside.display());
            seen += 1;
        }
    }
    assert!(seen > 100);
}

#[test]
fn each_form_of_import_is_seen() {
    let source = "use crate::{\n    Report, cli::x,\n};\n// crate::main\nfn f() { super::super::fix::g(); crate::audit() }";
    assert_eq!(imports(source, 2), ["cli", "fix", "lib", "report"].into());
}
