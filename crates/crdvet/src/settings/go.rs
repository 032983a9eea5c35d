//! The `go` section of the config. The doc comments of the written form are in its JSON Schema.

use std::path::{Path, PathBuf};

use crdvet_generate::{ArgumentError, Arguments, GeneratorKind, GeneratorSettings};
use crdvet_gosource::GeneratorRelease;
use crdvet_project::{EditedCrd, GoConfig, StatedRun};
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
    /// How controller-gen is run. Without this key, that is read from the Makefile, the scripts and the committed files.
    runs: Option<Vec<WrittenRun>>,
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
struct WrittenRun {
    /// The folder that it runs in. The default is that of this file.
    #[serde(default)]
    folder: PathBuf,
    /// controller-gen's arguments, such as crd and paths=./api/...
    arguments: Vec<String>,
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
    /// An error comes with the key that it is about.
    pub fn resolve(self, folder: &Path) -> Result<GoConfig, (&'static str, Error)> {
        let release = |text: String| {
            let unknown = || {
                Error::new(format!("`{text}` is no release of controller-gen"))
                    .with_help("write it as `v0.19.0`")
            };
            GeneratorRelease::parse(&text).ok_or_else(|| ("controller-gen", unknown()))
        };
        let edited = |WrittenEdit { crd, fields }| EditedCrd { name: crd, fields };
        let run = |WrittenRun { folder: inside, arguments }| {
            parse_arguments(&arguments).map_err(|error| ("runs", error))?;
            Ok(StatedRun { folder: folder.join(inside), arguments })
        };
        Ok(GoConfig {
            runs: self
                .runs
                .map(|runs| runs.into_iter().map(run).collect::<Result<_, _>>())
                .transpose()?,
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

/// controller-gen's, from the command line or from `runs`.
pub(crate) fn parse_arguments(words: &[String]) -> Result<Arguments> {
    let (arguments, errors) = Arguments::parse(words);
    let generators = GeneratorKind::ALL.map(GeneratorKind::name).join(", ");
    match errors.first() {
        Some(error @ ArgumentError::Unknown(_)) => Err(Error::new(error.to_string())
            .with_help(format!("it has the generators {generators}, and the options `paths` and `output`; run controller-gen for others"))),
        Some(error) => Err(Error::new(error.to_string())),
        None if arguments.requests.is_empty() => Err(Error::new("no generator is named").with_help(format!("add one of {generators}"))),
        None => Ok(arguments),
    }
}
