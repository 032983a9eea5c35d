//! The `go` section of the config. The doc comments of the written form are in its JSON Schema.

use std::path::{Path, PathBuf};

use crdvet_gosource::{Edits, GeneratorRelease, GeneratorSettings};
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
    /// The CRDs that a script edits after controller-gen. Without this key, it is inferred from their layout and the Makefile.
    edited: Option<Vec<EditedCrd>>,
    /// Kinds, such as WithTriggers, that have no CRD of their own here.
    without_crd: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct EditedCrd {
    /// Its name. It may have keywords and rules that the Go does not give it, and lack descriptions.
    crd: String,
    /// Fields, such as spec.ports[*].name, that are changed in other ways and are not compared.
    #[serde(default)]
    fields: Vec<String>,
}

#[derive(Default)]
pub(crate) struct GoConfig {
    pub crds: Vec<PathBuf>,
    pub generator: GeneratorSettings,
    pub without_crd: Vec<String>,
    edited: Option<Vec<EditedCrd>>,
}

impl GoConfig {
    /// Fails only if `controller-gen` names no release.
    pub(super) fn resolve(written: WrittenGo, folder: &Path) -> Result<Self> {
        let release = |text: String| {
            let unknown = || {
                Error::new(format!("`{text}` is no release of controller-gen"))
                    .with_help("write it as `v0.19.0`")
            };
            GeneratorRelease::parse(&text).ok_or_else(unknown)
        };
        Ok(Self {
            crds: written.crds.iter().map(|path| folder.join(path)).collect(),
            generator: GeneratorSettings {
                release: written.controller_gen.map(release).transpose()?,
                max_desc_len: written.max_desc_len,
                generate_embedded_object_meta: written.generate_embedded_object_meta,
                ignore_unexported_fields: written.ignore_unexported_fields,
            },
            without_crd: written.without_crd,
            edited: written.edited,
        })
    }

    pub fn states_edits(&self) -> bool {
        self.edited.is_some()
    }

    /// `None` where the config does not say which CRDs are edited.
    pub fn edits(&self, crd: &str) -> Option<Edits> {
        let edited = self.edited.as_ref()?;
        let entries: Vec<_> = edited.iter().filter(|entry| entry.crd == crd).collect();
        Some(Edits {
            are_additions_allowed: !entries.is_empty(),
            fields: entries.iter().flat_map(|entry| entry.fields.clone()).collect(),
        })
    }
}
