//! The formats: their layout, and that users' text stays text in each.

use serde_json::Value;

use crate::support::{Scratch, corpus, crdvet, program, repository, snapshot};

#[test]
fn each_format_keeps_its_layout() {
    let scratch = Scratch::with(&[
        ("corpora/outages/release.yaml", &corpus("outages/release.yaml")),
        ("corpora/outages/realms.yaml", &corpus("outages/realms.yaml")),
    ]);
    for (format, file) in [
        ("text", "txt"),
        ("sarif", "sarif"),
        ("junit", "xml"),
        ("github", "github"),
        ("gitlab", "gitlab.json"),
        ("markdown", "md"),
    ] {
        let outcome = crdvet(
            scratch.path(),
            &[
                "audit",
                "--format",
                format,
                "corpora/outages/release.yaml",
                "corpora/outages/realms.yaml",
            ],
        );
        assert_eq!(outcome.code, 1);
        snapshot(
            format!("tests/snapshots/report.{file}"),
            &outcome.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION"),
        )
        .unwrap();
    }
}

fn hostile(format: &str) -> String {
    let scratch = Scratch::with(&[("a,b 100%.yaml", &corpus("hostile-text.yaml"))]);
    let outcome = scratch.run(&["audit", "--format", format]);
    assert_eq!(outcome.code, 1, "{}", outcome.stderr);
    outcome.stdout
}

#[test]
fn users_text_stays_text() {
    for format in ["text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html"] {
        assert!(!hostile(format).contains('\x1b'), "{format}");
    }
    for format in ["junit", "markdown", "html"] {
        let output = hostile(format);
        assert!(output.contains("img src") && !output.contains("<img"), "{format}");
    }
    assert!(!hostile("markdown").contains("\n# heading"));
    let annotations = hostile("github");
    let [annotation, closing] = annotations.lines().collect::<Vec<_>>()[..] else {
        panic!("{annotations}")
    };
    assert!(
        annotation.starts_with("::error file=a%2Cb 100%25.yaml,line=")
            && closing.starts_with("crdvet: ")
    );
    let sarif: Value = hostile("sarif").parse().unwrap();
    assert_eq!(
        sarif
            .pointer("/runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri")
            .unwrap(),
        "a%2Cb%20100%25.yaml"
    );
}

#[test]
fn colour_follows_the_environment() {
    let has_colour = |variables: &[(&str, &str)]| {
        let output = program(repository(), &["audit", "corpora/outages"])
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        output.stdout.contains(&0x1b)
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        program(repository(), &["audit", "corpora/outages"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_exit_2() {
    let full = std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let output =
        program(repository(), &["audit", "corpora/testing"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(
        crdvet(repository(), &["audit", "--output", "/dev/full", "corpora/testing"]).code,
        2
    );
}

#[test]
fn output_goes_to_the_file_alone() {
    let scratch = Scratch::with(&[("crd.yaml", &corpus("outages/realms.yaml"))]);
    let outcome = scratch.run(&["audit", "--output", "report.txt", "--also", "junit=report.xml"]);
    assert!(scratch.read("report.xml").starts_with("<?xml"));
    assert_eq!((outcome.code, &*outcome.stdout), (1, ""));
    assert!(scratch.read("report.txt").contains("status/condition-status-type"));
}

#[test]
fn the_manual_page_has_each_option_once() {
    let page = Scratch::with(&[]).expect(0, "man");
    for option in [r"\fB\-\-history\fR", r"\fB\-\-pedantic\fR"] {
        assert_eq!(page.lines().filter(|line| *line == option).count(), 1, "{page}");
    }
}

#[test]
fn no_dependency_speaks_http() {
    let lock = std::fs::read_to_string(repository().join("Cargo.lock")).unwrap();
    for client in [
        "reqwest",
        "hyper",
        "ureq",
        "curl",
        "isahc",
        "attohttpc",
        "minreq",
        "http",
        "tokio",
        "rustls",
    ] {
        assert!(!lock.contains(&format!("name = \"{client}\"")), "{client}");
    }
}

#[cfg(unix)]
#[test]
fn a_person_who_sends_the_report_to_a_file_is_told_the_result() {
    use std::io::{BufRead, BufReader};

    use rustix::fs::{Mode, OFlags};
    use rustix::pty;

    let scratch = Scratch::with(&[("crd.yaml", &crate::support::faulty_pump_crd())]);
    assert_eq!(scratch.expect(1, "audit --output report.txt"), "");

    let screen = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let name = pty::ptsname(&screen, Vec::new()).unwrap();
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(&*name, flags, Mode::empty());
    let mut child = program(scratch.path(), &["audit", "--output", "report.txt"])
        .stderr(terminal.unwrap())
        .spawn()
        .unwrap();
    let shown: Vec<_> =
        BufReader::new(std::fs::File::from(screen)).lines().map_while(Result::ok).collect();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert!(shown[0].contains("1 error in 1 file") && shown[1] == "wrote report.txt", "{shown:?}");
}
