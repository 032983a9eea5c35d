//! The `files` section of the config. The doc comments of the written form are in its JSON Schema.

use crdvet_project::{Purpose, Statement};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(inline)]
pub(super) struct WrittenFiles {
    /// The CRDs that the others of their names are copies of.
    original: Vec<String>,
    /// What users install, whatever its name suggests. Every check applies.
    shipped: Vec<String>,
    /// CRDs that differ from their namesakes on purpose.
    variant: Vec<String>,
    /// Kustomizations and ClusterServiceVersions that something else completes.
    base: Vec<String>,
    /// Parts of objects, which kustomize merges into them.
    patch: Vec<String>,
    /// Examples in a manual, which may be fragments.
    documentation: Vec<String>,
    /// Examples that are wrong on purpose.
    counterexample: Vec<String>,
    /// Published releases, which are not compared with the current API.
    released: Vec<String>,
    /// Manifests that only tests install.
    test: Vec<String>,
    /// What tests read. It is not checked.
    test_data: Vec<String>,
    /// Other projects' files. They are not checked.
    dependency: Vec<String>,
}

impl WrittenFiles {
    /// Where two patterns name the same file or folder, the first here counts.
    pub fn statements(&self) -> [(Statement, &[String]); 11] {
        [
            (Statement::Original, &self.original),
            (Statement::Has(Purpose::Shipped), &self.shipped),
            (Statement::Has(Purpose::Variant), &self.variant),
            (Statement::Has(Purpose::Base), &self.base),
            (Statement::Has(Purpose::Patch), &self.patch),
            (Statement::Has(Purpose::Illustration), &self.documentation),
            (Statement::Has(Purpose::Counterexample), &self.counterexample),
            (Statement::Has(Purpose::Released), &self.released),
            (Statement::Has(Purpose::Test), &self.test),
            (Statement::Has(Purpose::TestData), &self.test_data),
            (Statement::Has(Purpose::Dependency), &self.dependency),
        ]
    }
}
