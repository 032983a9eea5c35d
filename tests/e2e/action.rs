//! The scripts of the GitHub action, against a server on loopback; and the pre-commit hooks.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::{Scratch, assert_says, faulty_pump_crd, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const RELEASED_PROGRAM: &str = "#!/bin/sh\necho released\n";

/// A copy of the action in `action/`, the user's `checkout/`, and the runner's `temp/`.
struct Runner(Scratch);

struct Step {
    passed: bool,
    log: String,
    outputs: BTreeMap<String, String>,
}

impl Runner {
    fn new() -> Self {
        let scratch = Scratch::with(&[
            ("action/Cargo.lock", ""),
            ("action/crates/lib.rs", ""),
            ("checkout/crd.yaml", &faulty_pump_crd()),
            ("temp/.keep", ""),
        ]);
        let scripts =
            ["source-digest", "download", "build", "check"].map(|s| format!("action/{s}.sh"));
        for file in scripts.iter().map(String::as_str).chain(["Cargo.toml"]) {
            scratch.write(&format!("action/{file}"), fs::read(repository().join(file)).unwrap());
        }
        Self(scratch)
    }

    fn step(&self, script: &str, variables: &[(&str, &str)]) -> Step {
        let top = self.0.path();
        let output = Command::new("bash")
            .arg(top.join(format!("action/action/{script}.sh")))
            .current_dir(top.join("checkout"))
            .env("GITHUB_OUTPUT", self.0.write("outputs", ""))
            .env("GITHUB_STEP_SUMMARY", self.0.write("summary.md", ""))
            .env("RUNNER_TEMP", top.join("temp"))
            .envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("no_proxy", "127.0.0.1")])
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        let outputs = self.0.read("outputs");
        let outputs = outputs.lines().filter_map(|line| line.split_once('='));
        Step {
            passed: output.status.success(),
            log: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
            outputs: outputs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        }
    }

    /// Makes the files of a release as the workflow does, and serves them. Gives the address.
    fn release(&self) -> String {
        let (name, folder) = (format!("crdvet-{VERSION}-x86_64-linux"), format!("site/v{VERSION}"));
        self.program(&format!("{folder}/{name}/crdvet"), RELEASED_PROGRAM);
        let publish = format!(
            "tar -czf {name}.tar.gz {name} && {{ sha256sum *.gz || shasum -a 256 *.gz; }} >SHA256SUMS && \
             bash ../../action/action/source-digest.sh >SOURCE_DIGEST"
        );
        let mut shell = Command::new("sh");
        assert!(
            shell
                .args(["-c", &publish])
                .current_dir(self.0.path().join(folder))
                .status()
                .unwrap()
                .success()
        );
        let site = self.0.path().join("site");
        serve(move |path| match fs::read(site.join(path)) {
            Ok(body) => (200, body),
            Err(_) => (404, b"Not Found".to_vec()),
        })
    }

    fn program(&self, name: &str, script: &str) {
        fs::set_permissions(self.0.write(name, script), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

/// Answers each request by its path, until the tests end.
fn serve(answer: impl Fn(&str) -> (u16, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, body) = answer(head[0].split(' ').nth(1).unwrap().trim_start_matches('/'));
            let head = format!("HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

#[test]
fn downloads_the_release_of_its_source_once() {
    let runner = Runner::new();
    let step = runner.step("download", &[("RELEASES", &runner.release())]);
    assert_eq!((step.passed, &*step.outputs["found"]), (true, "true"), "{}", step.log);
    let printed = Command::new(format!("{}/bin/crdvet", step.outputs["root"])).output().unwrap();
    assert_eq!(printed.stdout, b"released\n");
    let again = runner.step("download", &[("RELEASES", &serve(|_| (403, Vec::new())))]);
    assert_eq!(again.outputs, step.outputs);
}

#[test]
fn installs_nothing_that_the_checksums_do_not_vouch_for() {
    let other_sum = format!("{}  crdvet-{VERSION}-x86_64-linux.tar.gz\n", "0".repeat(64));
    for sums in [Some(&*other_sum), Some(""), None] {
        let runner = Runner::new();
        let releases = runner.release();
        let file = runner.0.write(&format!("site/v{VERSION}/SHA256SUMS"), sums.unwrap_or_default());
        if sums.is_none() {
            fs::remove_file(file).unwrap();
        }
        let step = runner.step("download", &[("RELEASES", &releases)]);
        assert!(!step.passed && !fs::exists(&step.outputs["root"]).unwrap(), "{}", step.log);
        assert_says(&step.log, "SHA256SUMS");
    }
}

#[test]
fn builds_only_where_there_is_no_archive() {
    let runner = Runner::new();
    let releases = runner.release();
    let assert_builds = |variables: &[(&str, &str)], reason| {
        let step = runner.step("download", variables);
        assert_eq!((step.passed, &*step.outputs["found"]), (true, "false"), "{}", step.log);
        assert_says(&step.log, reason);
    };
    assert_builds(&[("RELEASES", "")], "no repository");
    assert_builds(&[("RELEASES", &format!("{releases}/fork"))], "there is no release");
    assert_builds(
        &[("RELEASES", &releases), ("RUNNER_ARCH", "ARM64")],
        "no archive for aarch64-linux",
    );
    runner.0.write("action/crates/lib.rs", "// newer");
    assert_builds(&[("RELEASES", &releases)], "the source has changed");

    let refused = runner.step("download", &[("RELEASES", &serve(|_| (403, Vec::new())))]);
    assert!(!refused.passed);
    assert_says(&refused.log, "the server answers 403");
}

#[test]
fn runs_cargo_outside_the_users_checkout() {
    let runner = Runner::new();
    runner.program("tools/cargo", "#!/bin/sh\necho \"in ${PWD##*/}: $*\"\n");
    let path = format!("{}/tools:{}", runner.0.path().display(), std::env::var("PATH").unwrap());
    let step = runner.step("build", &[("PATH", &path), ("ROOT", "root")]);
    assert_says(&step.log, "in temp: install --locked --path ");
    assert_says(&step.log, "/action --root root --target-dir ");
}

#[test]
fn a_check_annotates_sums_up_and_has_a_category_of_its_own() {
    let runner = Runner::new();
    let root = runner.0.path().join("root");
    fs::create_dir_all(root.join("bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_crdvet"), root.join("bin/crdvet")).unwrap();
    let check = |arguments, folder, category| {
        let root = ("ROOT", root.to_str().unwrap());
        runner.step(
            "check",
            &[root, ("ARGS", arguments), ("WORKING_DIRECTORY", folder), ("CATEGORY", category)],
        )
    };
    let step = check("audit", ".", "");
    assert_eq!((step.passed, &*step.outputs["exit-code"]), (true, "1"), "{}", step.log);
    assert_says(&step.log, "::error file=crd.yaml,line=50,");
    assert_says(&runner.0.read("summary.md"), "## crdvet audit: failed");
    assert_says(&fs::read_to_string(&step.outputs["sarif-file"]).unwrap(), "ruleId");
    assert!(check("audit --also markdown=comment.md", ".", "").passed);
    assert_eq!(runner.0.read("checkout/comment.md"), runner.0.read("summary.md"));
    assert_eq!(check("audit absent", ".", "").outputs["exit-code"], "2");
    for (arguments, folder, given, category) in [
        ("audit", ".", "", "crdvet"),
        ("audit", "ops", "", "crdvet ops"),
        ("diff 1a2b3c4...:crds\n  ../crds", ".", "", "crdvet diff ...:crds ../crds"),
        ("diff v1.0.0:crds crds", ".", "", "crdvet diff v1.0.0:crds crds"),
        ("diff origin/main...:crds crds", ".", "", "crdvet diff origin/main...:crds crds"),
        ("drift --each-commit 1a2b3c4..5d6e7f8", ".", "", "crdvet drift --each-commit"),
        ("audit", ".", "mine", "mine"),
    ] {
        assert_eq!(check(arguments, folder, given).outputs["category"], category);
    }
}

#[test]
fn a_catalog_is_checked_since_a_commit_that_the_checkout_lacks() {
    let runner = Runner::new();
    let top = runner.0.path();
    fs::create_dir_all(top.join("root/bin")).unwrap();
    symlink(env!("CARGO_BIN_EXE_crdvet"), top.join("root/bin/crdvet")).unwrap();
    runner.0.write("origin/pumps/1.0.0/crd.yaml", faulty_pump_crd());
    let clone = "cd origin; git init -q; commit() { git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a; }
        commit; git rev-parse HEAD; mkdir -p fans; cp -r pumps/1.0.0 fans; commit
        cd ..; rm -r checkout; git clone -q --depth 1 file://$PWD/origin checkout";
    let base = Command::new("bash").args(["-ec", clone]).current_dir(top).output().unwrap().stdout;
    let (base, root) = (String::from_utf8(base).unwrap(), top.join("root"));
    let inputs =
        [("ARGS", "audit"), ("WORKING_DIRECTORY", "."), ("CATEGORY", ""), ("SINCE", base.trim())];
    let step = runner.step("check", &[&inputs[..], &[("ROOT", root.to_str().unwrap())]].concat());
    assert_says(&step.log, "::error file=fans/1.0.0/crd.yaml");
    assert!(!step.log.contains("file=pumps"), "{}", step.log);
    assert_eq!(step.outputs["category"], "crdvet audit --history --since=");
}

#[test]
fn each_hook_runs_when_only_the_go_module_changes() {
    let hooks = fs::read_to_string(repository().join(".pre-commit-hooks.yaml")).unwrap();
    let patterns: Vec<_> =
        hooks.lines().filter_map(|line| line.strip_prefix("  files: ")).collect();
    assert_eq!(patterns.len(), 6);
    let wanted = "go.mod\napi/go.mod\ngo.work\napi/types.go\nconfig/crd.yaml\n";
    let scratch = Scratch::with(&[("staged", &format!("{wanted}README.md\ncargo.mod\n"))]);
    for pattern in patterns {
        let mut grep = Command::new("grep");
        let output =
            grep.args(["-E", pattern, "staged"]).current_dir(scratch.path()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), wanted);
    }
}
