//! The words of the suite that `crdvet test --init` writes.

use crdvet_schema::{Release, Version};
use crdvet_suite::StartingCases;

use super::constraints::describe;
use crate::words::count;

pub struct StartingSuite {
    /// The lines to put above it, without their `# `. They quote the CRD, so they need escaping.
    pub comments: Vec<String>,
    pub yaml: String,
}

impl StartingSuite {
    /// `None` if no object is found that the version accepts. With no `crd_path`, the suite names
    /// its CRD by name.
    pub fn new(version: Version<'_>, release: Release, crd_path: Option<&str>) -> Option<Self> {
        let cases = StartingCases::find(version, release, |constraint| {
            let (field, text) = describe(constraint, version);
            format!("{field} fails {text}")
        })?;
        let total = count(cases.covered + cases.missed.len(), "constraint");
        let mut comments = vec![format!(
            "A starting suite, with a refused object for {} of {total}.",
            cases.covered
        )];
        if !cases.missed.is_empty() {
            comments
                .push("None that every Kubernetes release refuses was found for these:".to_owned());
        }
        for &constraint in &cases.missed {
            let (field, text) = describe(constraint, version);
            comments.push(format!("  {field}: {text}"));
        }
        Some(Self { comments, yaml: cases.to_yaml(version, crd_path) })
    }
}
