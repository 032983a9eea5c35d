//! Runs the program, and reads what it prints.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use crdvet_testkit::{needs_shared, repository, shared_data};
use serde_json::Value;

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs crdvet in a folder.
pub fn crdvet(folder: &Path, arguments: &[&str]) -> Outcome {
    crdvet_with_input(folder, arguments, b"")
}

pub fn crdvet_with_input(folder: &Path, arguments: &[&str], input: &[u8]) -> Outcome {
    let mut child =
        program(folder, arguments).stdin(Stdio::piped()).spawn().expect("crdvet starts");
    // The program need not read its input.
    let _ = child.stdin.take().expect("a pipe").write_all(input);
    let output = child.wait_with_output().expect("crdvet ends");
    Outcome {
        code: output.status.code().expect("crdvet exits by itself"),
        stdout: String::from_utf8(output.stdout).expect("UTF-8"),
        stderr: String::from_utf8(output.stderr).expect("UTF-8"),
    }
}

pub fn program(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crdvet"));
    command.args(arguments).current_dir(folder).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs a command with `--format json`, and gives the report.
pub fn report(folder: &Path, arguments: &[&str]) -> Value {
    let outcome = crdvet(folder, &[&["--format", "json"], arguments].concat());
    assert!(outcome.code < 2, "{arguments:?} in {}: {}", folder.display(), outcome.stderr);
    serde_json::from_str(&outcome.stdout).expect("JSON on standard output")
}

pub fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().expect("a list of findings")
}

pub fn findings_of<'r>(report: &'r Value, rule: &str) -> Vec<&'r Value> {
    findings(report).iter().filter(|finding| finding["rule"] == rule).collect()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// Compares with a file of the repository, or rewrites that under `CRDVET_BLESS=1`.
pub fn snapshot(file: impl AsRef<Path>, actual: &str) -> Result<(), String> {
    let path = repository().join(file);
    let expected = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    if expected == actual {
        return Ok(());
    }
    if std::env::var_os("CRDVET_BLESS").is_some() {
        return fs::write(&path, actual).map_err(|cause| cause.to_string());
    }
    let same = expected.lines().zip(actual.lines()).take_while(|(a, b)| a == b).count();
    let line = |text: &str| text.lines().nth(same).unwrap_or("(the end)").to_owned();
    let (path, number, expected, actual) =
        (path.display(), same + 1, line(&expected), line(actual));
    Err(format!("{path}:{number} is stale; CRDVET_BLESS=1 rewrites it\n-{expected}\n+{actual}"))
}

/// A folder that is removed when the test ends.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(tempfile::tempdir().expect("a scratch folder"));
        for (name, content) in files {
            scratch.write(name, content);
        }
        scratch
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().expect("a folder")).expect("a new folder");
        fs::write(&path, content).expect("a new file");
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).expect("a text file")
    }

    /// Runs git here, apart from the user's own settings, and gives what it prints.
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        let output = git.args(arguments).current_dir(self.path()).output().expect("git starts");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Commits every file, in a new repository if need be, and gives the commit's id.
    pub fn commit_all(&self) -> String {
        self.git(&["init", "--quiet"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "Change the files"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        crdvet(self.path(), arguments)
    }

    /// Runs a command line whose words hold no blank, asserts its exit status, and gives all that it prints.
    #[track_caller]
    pub fn expect(&self, code: i32, line: &str) -> String {
        let outcome = self.run(&line.split(' ').collect::<Vec<_>>());
        let printed = outcome.stdout + &outcome.stderr;
        assert_eq!(outcome.code, code, "crdvet {line}\n{printed}");
        printed
    }

    pub fn report(&self, arguments: &[&str]) -> Value {
        report(self.path(), arguments)
    }
}

/// A sound CRD, whose `spec.litres` has `maximum: 100`.
pub fn pump_crd() -> String {
    corpus("testing/crd.yaml")
}

/// That CRD with one error, `status/observed-generation-type`, on the line [`FAULTY_LINE`].
pub fn faulty_pump_crd() -> String {
    let crd = pump_crd().replace("observedGeneration: -1", "pumped: 0");
    crd.replace("type: integer\n                format: int64", "type: string")
}

pub const FAULTY_LINE: u32 = 50;

pub const PUMP_CHART: &str = "apiVersion: v2\nname: pumps\nversion: 1.0.0\n";

/// An object of that CRD. `metadata` and `spec` are the insides of flow maps.
pub fn pump(metadata: &str, spec: &str) -> String {
    format!(
        "apiVersion: example.com/v1\nkind: Pump\nmetadata: {{{metadata}}}\nspec: {{site: north, {spec}}}\n"
    )
}

#[track_caller]
pub fn assert_says(printed: &str, part: &str) {
    assert!(printed.contains(part), "does not say `{part}`:\n{printed}");
}

/// The text of a file below `corpora/`.
pub fn corpus(name: &str) -> String {
    fs::read_to_string(crdvet_testkit::corpus_path(name)).expect("a file of the corpora")
}
