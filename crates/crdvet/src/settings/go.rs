//! The `go` section of the config. The doc comments of the written form are in its JSON Schema.

use std::path::{Path, PathBuf};

use crdvet_generate::GeneratorSettings;
use crdvet_gosource::GeneratorRelease;
use crdvet_project::{EditedCrd, GoConfig};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Error;
use crate::error::Result;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(inline)]
pub(super) struct WrittenGo {
    /// The files or folders that controller-gen writes its CRDs to.
    crds: Vec<PathBuf>,
    /// The release of controller-gen, such as v0.19.0.
    controller_gen: Option<String>,
    /// Its option maxDescLen.
    max_desc_len: Option<usize>,
    /// Its option generateEmbeddedObjectMeta.
    generate_embedded_object_meta: Option<bool>,
    /// Its option ignoreUnexportedFields.
    ignore_unexported_fields: Option<bool>,
    /// The CRDs that a script edits after controller-gen. Without this key, it is read from the Makefile and the scripts.
    edited: Option<Vec<WrittenEdit>>,
    /// Kinds, such as WithTriggers, that have no CRD of their own here.
    without_crd: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct WrittenEdit {
    /// Its name. It may have keywords and rules that the Go does not give it, and lack descriptions.
    crd: String,
    /// Fields, such as spec.ports[*].name, that are changed in other ways and are not compared.
    #[serde(default)]
    fields: Vec<String>,
}

impl WrittenGo {
    /// Fails only if `controller-gen` names no release.
    pub fn resolve(self, folder: &Path) -> Result<GoConfig> {
        let release = |text: String| {
            let unknown = || {
                Error::new(format!("`{text}` is no release of controller-gen"))
                    .with_help("write it as `v0.19.0`")
            };
            GeneratorRelease::parse(&text).ok_or_else(unknown)
        };
        let edited = |WrittenEdit { crd, fields }| EditedCrd { name: crd, fields };
        Ok(GoConfig {
            crds: self.crds.iter().map(|path| folder.join(path)).collect(),
            generator: GeneratorSettings {
                release: self.controller_gen.map(release).transpose()?,
                max_desc_len: self.max_desc_len,
                generate_embedded_object_meta: self.generate_embedded_object_meta,
                ignore_unexported_fields: self.ignore_unexported_fields,
            },
            without_crd: self.without_crd,
            edited: self.edited.map(|entries| entries.into_iter().map(edited).collect()),
        })
    }
}
