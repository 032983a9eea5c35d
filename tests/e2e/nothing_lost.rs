//! No output and no repair costs a user a file.

use crate::support::{Scratch, assert_says, corpus, faulty_pump_crd, program, pump, pump_crd};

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

#[test]
fn no_output_replaces_a_file_that_crdvet_did_not_write() {
    let scratch =
        Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", &pump("name: a", "litres: 500"))]);
    let report = scratch.expect(0, "audit crd.yaml");
    let baseline = scratch.expect(0, "audit crd.yaml --write-baseline - --output report");
    let others = [
        pump_crd(),
        "module example.com/pumps\n".to_owned(),
        format!("Building…\n{report}"),
        format!("{report}Deployed.\n"),
        format!("{}# {report}", pump_crd()),
        baseline,
        "## crdvet notes: read these\n".to_owned(),
        r#"{"version": 1, "summary": {}, "findings": []}"#.to_owned(),
        r#"{"runs": [{"tool": {"driver": {"name": "lint"}}}]}"#.to_owned(),
        r#"[{"check_name": "lint/long-line"}]"#.to_owned(),
        "<?xml version=\"1.0\"?>\n<testsuites name=\"go test\"/>\n".to_owned(),
        "<!doctype html>\n<title>Pumps</title>\n".to_owned(),
        "\0\u{1}\u{2}".to_owned(),
    ];
    for content in others {
        scratch.write("kept", &content);
        for line in [
            "audit crd.yaml --output kept",
            "audit crd.yaml --also json=kept",
            "validate --schemas crd.yaml a.yaml --fix --dry-run --output kept",
            "init --output kept",
            "config-schema --output kept",
        ] {
            assert_says(&scratch.expect(2, line), "would replace kept");
            assert_eq!(scratch.read("kept"), content, "{line}");
        }
    }
    for line in [
        "init --output .crdvet.yaml",
        "init --output .crdvet-baseline.json",
        "init --output .crdvet-validate-baseline.json",
        "audit --also json=.crdvet.yml",
        "audit --write-baseline .crdvet.yaml",
    ] {
        assert_says(&scratch.expect(2, line), "that name is for crdvet's");
    }
    assert!(!scratch.path().join(".crdvet.yaml").exists(), "`init` must not have started");
}

#[test]
fn a_report_replaces_an_earlier_one_of_any_command_and_format() {
    let scratch = Scratch::with(&[
        ("in/crd.yaml", &pump_crd()),
        ("in/pump.testsuite.yaml", &corpus("testing/pump.testsuite.yaml")),
        ("in/a.yaml", &pump("name: a", "litres: 5")),
        ("faulty.yaml", &faulty_pump_crd()),
        ("wider.yaml", &pump_crd().replace("maximum: 100", "maximum: 200")),
        (
            "reworded.yaml",
            &pump_crd().replace("maximum: 100", "maximum: 100\n                title: L"),
        ),
    ]);
    let commands = [
        "audit in/crd.yaml",
        "audit in/crd.yaml --pedantic",
        "audit faulty.yaml",
        "diff in/crd.yaml in/crd.yaml",
        "diff in/crd.yaml wider.yaml",
        "diff in/crd.yaml reworded.yaml",
        "diff wider.yaml in/crd.yaml --objects in/a.yaml",
        "validate --schemas in/crd.yaml in/a.yaml",
        "validate --schemas in/crd.yaml in/a.yaml --stored",
        "health in/a.yaml",
        "test in",
        "test in --verbose",
        "export in/crd.yaml --out schemas",
    ];
    let formats = ["text", "markdown", "html", "json", "github", "sarif", "gitlab", "junit"];
    let outputs = formats.map(|format| format!(" --also {format}={format}.out")).concat();
    // Each run meets the files of the one before.
    for command in commands.iter().chain(&commands[..1]) {
        let line = format!("{command} --fail-on never{outputs}");
        let outcome = scratch.run(&line.split(' ').collect::<Vec<_>>());
        assert!(outcome.code < 2, "{command}: {}", outcome.stderr);
    }
    for format in formats {
        let name = format!("{format}.out");
        scratch.write(&name, format!("\u{feff}{}", scratch.read(&name).replace('\n', "\r\n")));
        scratch.expect(0, &format!("audit in/crd.yaml --output {name}"));
    }
}

#[test]
fn what_is_no_report_is_replaced_only_by_the_same_command() {
    let labelled = pump("name: a, labels: {a: 1.20}", "");
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("a.yaml", &labelled)]);
    let shells = ["bash", "zsh", "fish", "powershell", "elvish"];
    let completions = shells.map(|shell| format!("completions {shell}"));
    let commands = [
        "audit a.yaml --fix --dry-run",
        "health --suggest crd.yaml",
        "health --suggest crd.yaml --format json",
        "explain",
        "explain yaml/lossy-scalar",
        "config-schema",
        "suite-schema",
        "man",
    ];
    for command in commands.into_iter().chain(completions.iter().map(String::as_str)) {
        scratch.write("out", "");
        for _ in 0..2 {
            scratch.expect(0, &format!("{command} --output out"));
        }
        assert_says(&scratch.expect(2, "audit crd.yaml --output out"), "would replace out");
    }
    for _ in 0..2 {
        scratch.expect(0, "init --output account");
        for name in [".crdvet.yaml", ".crdvet-baseline.json", ".crdvet-validate-baseline.json"] {
            let _ = std::fs::remove_file(scratch.path().join(name));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_counts_as_what_it_leads_to() {
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd()), ("go.mod", "module a\n")]);
    for (link, target) in
        [("a", "go.mod"), ("b", ".crdvet.yaml"), ("c", "new"), ("d", "/dev/stdout")]
    {
        std::os::unix::fs::symlink(target, scratch.path().join(link)).unwrap();
    }
    scratch.expect(2, "audit crd.yaml --output a");
    scratch.expect(2, "init --output b");
    scratch.expect(2, "audit crd.yaml --output c --also json=new");
    scratch.expect(0, "audit crd.yaml --output c");
    assert_says(&scratch.read("new"), "no findings");
    let log = std::fs::OpenOptions::new().append(true).open(scratch.write("log", "earlier\n"));
    let mut audit = program(scratch.path(), &["audit", "crd.yaml", "--output", "d"]);
    assert!(audit.stdout(log.unwrap()).status().unwrap().success());
    assert_says(&scratch.read("log"), "earlier\nno findings");
}

#[cfg(target_os = "linux")]
#[test]
fn a_named_pipe_is_written_to_and_not_read() {
    let scratch = Scratch::with(&[("crd.yaml", &pump_crd())]);
    let pipe = scratch.path().join("pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RWXU).unwrap();
    let reader = std::thread::spawn(|| std::fs::read_to_string(pipe).unwrap());
    scratch.expect(0, "audit crd.yaml --output pipe");
    assert_says(&reader.join().unwrap(), "no findings");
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

#[test]
fn fix_quotes_nothing_on_the_strength_of_a_name() {
    let default = "maximum: 100\n              alarm:\n                type: object\n                \
                   properties: {message: {type: boolean}}\n                default: {message: yes}";
    let crd = pump_crd().replace("maximum: 100", default);
    let object = pump("name: a", "nodeSelector: {enabled: yes}, metadata: {name: 010}");
    let scratch = Scratch::with(&[("crd.yaml", &crd), ("a.yaml", &object)]);
    for (name, content) in [("crd.yaml", &crd), ("a.yaml", &object)] {
        assert_says(
            &scratch.expect(0, &format!("audit --fix --fail-on never {name}")),
            "yaml/lossy-scalar",
        );
        assert_eq!(scratch.read(name), *content);
    }
    scratch.write("pod.yaml", "apiVersion: v1\nkind: Pod\nspec: {nodeSelector: {fast: yes}}\n");
    assert_says(&scratch.expect(0, "audit --fix pod.yaml"), "quoted 1 scalar");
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
