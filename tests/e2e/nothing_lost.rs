//! No output and no repair costs a user a file.

use crate::support::{Scratch, assert_says, program, pump, pump_crd};

#[test]
fn no_output_replaces_an_input() {
    let object = pump("name: a", "");
    let files =
        [("crds/a.yaml", &*pump_crd()), ("a.yaml", &object), (".crdvet.yaml", "version: 1")];
    let scratch = Scratch::with(&files);
    for line in [
        "audit crds/a.yaml --output crds/a.yaml",
        "audit --output ./crds/../a.yaml",
        "audit crds --also json=.crdvet.yaml",
        "audit crds --fix --dry-run --output crds/a.yaml",
        "validate a.yaml --schemas crds --output crds/a.yaml",
        "validate crds --old a.yaml --output a.yaml",
        "health --suggest crds --output crds/a.yaml",
        "audit --write-baseline a.yaml crds",
        "audit --output same --also json=same",
        "audit --output same --write-baseline same",
    ] {
        scratch.expect(2, line);
        files.iter().for_each(|(name, content)| assert_eq!(scratch.read(name), *content, "{line}"));
    }
    // An earlier result is no input, though the walk comes upon it.
    for _ in 0..2 {
        scratch.expect(0, "audit --format json --output report.json --write-baseline known.json");
        scratch.expect(0, "export --out schemas .");
    }
    scratch.write("schemas/example.com/pump_v1.json", pump_crd());
    assert_says(&scratch.expect(2, "export --out schemas schemas"), "it is one of the inputs");
}

#[cfg(unix)]
#[test]
fn a_dash_and_dev_stdout_are_streams() {
    let scratch = Scratch::with(&[("a.yaml", &pump_crd()), ("log", "earlier\n")]);
    let log = std::fs::OpenOptions::new().append(true).open(scratch.path().join("log")).unwrap();
    let arguments = ["audit", "a.yaml", "--output", "/dev/stdout", "--also", "json=-"];
    assert!(program(scratch.path(), &arguments).stdout(log).status().unwrap().success());
    assert!(
        scratch.read("log").starts_with("earlier\nno findings")
            && scratch.read("log").ends_with("}\n")
    );
    assert_says(&scratch.expect(0, "audit a.yaml --write-baseline -"), "\"version\": 2");
    assert!(!scratch.path().join("-").exists());
}

#[test]
fn fix_finishes_in_one_run_and_its_dry_run_shows_it_all() {
    let labelled = pump("name: a, labels: {a: 1, b: 2, c: true}, annotations: {d: 3}", "litres: 5");
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", &labelled)]);
    let mended = r#"labels: {a: "1", b: "2", c: "true"}, annotations: {d: "3"}"#;
    assert_says(&scratch.expect(1, "validate --schemas crd.yaml --fix --dry-run a.yaml"), mended);
    assert_says(&scratch.expect(0, "validate --schemas crd.yaml --fix a.yaml"), "quoted 4 scalars");
    assert_says(&scratch.read("a.yaml"), mended);
}

#[cfg(unix)]
#[test]
fn fix_keeps_the_owner_and_links_and_leaves_a_read_only_file() {
    use std::fs::{Permissions, hard_link, set_permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    let labelled = pump("name: a, labels: {a: 1.20}", "");
    let scratch = Scratch::with(&[]);
    let [owned, linked, locked] =
        ["a.yaml", "b.yaml", "c.yaml"].map(|name| scratch.write(name, &labelled));
    // Only root can give a file away.
    let _ = chown(&owned, Some(12345), Some(12345));
    let owner = || owned.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    hard_link(linked, scratch.path().join("twin")).unwrap();
    set_permissions(locked, Permissions::from_mode(0o444)).unwrap();
    let printed = scratch.expect(0, "audit --fix a.yaml b.yaml c.yaml");
    assert_says(&printed, "did not fix c.yaml: it is read-only");
    assert_eq!((owner(), scratch.read("c.yaml")), (before, labelled));
    ["a.yaml", "twin"].iter().for_each(|name| assert_says(&scratch.read(name), "\"1.20\""));
}

#[cfg(unix)]
#[test]
fn an_interrupt_while_files_are_written_leaves_no_temporary_one() {
    let crd = |number| pump_crd().replace("Pump", &format!("Pump{number}"));
    let crds: Vec<_> = (0..2_000).map(crd).collect();
    let scratch = Scratch::with(&[("crds.yaml", &crds.join("---\n"))]);
    let mut child =
        program(scratch.path(), &["export", "--out", "out", "crds.yaml"]).spawn().unwrap();
    let out = scratch.path().join("out/example.com");
    while !out.exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", child.id())])
        .output()
        .unwrap();
    child.wait().unwrap();
    let mut names = out.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.all(|name| name.to_string_lossy().starts_with("pump")));
}
