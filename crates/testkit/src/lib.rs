//! Helpers for the tests that read recorded verdicts from `corpora/` and public data from the shared folder.

pub mod mutate;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use crdvet_testkit_macros::needs_shared;
use serde_json::Value;

/// Starts the line that a [`Tally`] prints; `cargo xtask conformance` collects such lines.
pub const TALLY_PREFIX: &str = "conformance: ";

/// The root of the checkout.
pub fn repository() -> &'static Path {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest.ancestors().nth(2).expect("crates/testkit is two levels down")
}

/// A path below the project's `corpora/`.
pub fn corpus_path(relative: &str) -> PathBuf {
    repository().join("corpora").join(relative)
}

/// For a test that is marked [`needs_shared`]: a path below the shared folder, which must be there.
pub fn shared_data(relative: &str) -> PathBuf {
    shared(relative).filter(|path| path.exists()).unwrap_or_else(|| {
        panic!("`{relative}` is missing from the shared folder, which CRDVET_SHARED names")
    })
}

/// For tools and benchmarks: a path below the shared folder, if there is such a folder. A test that
/// used this would pass without having run.
pub fn shared(relative: &str) -> Option<PathBuf> {
    // `macros/build.rs` looks in the same place.
    let setting = std::env::var_os("CRDVET_SHARED").unwrap_or_else(|| "../shared".into());
    let folder = repository().join(&setting);
    (!setting.is_empty() && folder.is_dir()).then(|| folder.join(relative))
}

/// The rows of a JSON Lines file, which must have some.
pub fn json_lines(path: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let rows = text.lines().filter(|line| !line.trim().is_empty());
    let rows: Vec<_> =
        rows.map(|line| serde_json::from_str(line).expect("a JSON value on each line")).collect();
    assert!(!rows.is_empty(), "{} has no rows", path.display());
    rows
}

/// Every file below a folder, sorted.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display()));
    let mut files: Vec<_> = entries
        .map(|entry| entry.expect("a readable folder").path())
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// Counts the cases of one table. Give the test a name that starts with `conformance_`.
pub struct Tally {
    table: String,
    passed: usize,
    failures: Vec<String>,
}

impl Tally {
    pub fn new(table: impl Into<String>) -> Self {
        Self { table: table.into(), passed: 0, failures: Vec::new() }
    }

    pub fn record(&mut self, case: impl Display, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(cause) => self.failures.push(format!("{case}: {cause}")),
        }
    }

    /// Prints the count, and fails unless there were cases and all of them held.
    pub fn assert_all(self) {
        let total = self.passed + self.failures.len();
        println!("\n{TALLY_PREFIX}{}: {} of {total}", self.table, self.passed);
        assert!(total > 0, "{} has no cases", self.table);
        assert!(self.failures.is_empty(), "{}", self.failures.join("\n"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "has no cases"]
    fn a_table_with_no_cases_fails() {
        Tally::new("an empty table").assert_all();
    }

    #[test]
    #[should_panic = "is missing"]
    fn missing_data_fails() {
        shared_data("no/such/table.jsonl");
    }
}
