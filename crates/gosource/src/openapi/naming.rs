//! How a server's libraries name the definitions that it asks for and publishes.

use crdvet_schema::dotted_name;

use crate::files::{SourceFiles, join};
use crate::module::Module;
use crate::syntax::{GoFile, TokenKind};

const APISERVER: &str = "k8s.io/apiserver";

/// What a module's versions say about names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Naming {
    pub era: Era,
    /// Whether the server asks for apimachinery's types by dotted names, as from 0.35; `None` if
    /// that is not known.
    pub dotted_library_models: Option<bool>,
    /// The module has no server, and its apimachinery is before 0.35. The servers that go with that publish
    /// every name in the dotted form.
    pub predates_model_names: bool,
}

/// What becomes of the key `a.io/x.T`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Era {
    /// Before k8s.io/apiserver 0.35: published as `io.a.x.T`.
    Converted,
    /// From 0.35: published as it is, and referred to as `a.io~1x.T`.
    Verbatim,
    /// With a kube-openapi from 2026-03-30 on: published and referred to as `a.io~1x.T`.
    Escaped,
    /// No go.mod names k8s.io/apiserver. Names are spelled as for `Verbatim`.
    #[default]
    Unknown,
}

impl Naming {
    pub(super) fn of(module: &Module, files: &dyn SourceFiles) -> Self {
        let version = |path| version_of(module, path);
        let apiserver = version(APISERVER);
        let apiserver = apiserver.as_deref();
        let folder =
            apiserver.and(module.replacement(APISERVER)).filter(|new| new.version.is_none());
        let converts = folder.and_then(|new| {
            let path = join(&new.path, "pkg/endpoints/openapi/openapi.go");
            let namer = GoFile::parse(path.clone(), files.read(&path)?);
            Some(namer.words(TokenKind::Identifier).any(|name| name == "ToRESTFriendlyName"))
        });
        let escapes = match library_time(module) {
            Some(time) => time >= 20260330154417,
            None => apiserver.is_some_and(|version| reaches(version, 37) == Some(true)),
        };
        let era = match converts.map(|converts| !converts).or_else(|| reaches_0_35(apiserver?)) {
            None => Era::Unknown,
            Some(false) => Era::Converted,
            Some(true) if escapes => Era::Escaped,
            Some(true) => Era::Verbatim,
        };
        let has_model_names = version("k8s.io/apimachinery").as_deref().and_then(reaches_0_35);
        let dotted_library_models = match era {
            Era::Unknown => None,
            Era::Converted => Some(has_model_names == Some(true)),
            Era::Verbatim | Era::Escaped => Some(true),
        };
        let predates_model_names = era == Era::Unknown && has_model_names == Some(false);
        Self { era, dotted_library_models, predates_model_names }
    }
}

/// A fork's version says nothing about the original, so the required version still counts.
pub(super) fn version_of(module: &Module, path: &str) -> Option<String> {
    let required = module.required(path)?.to_owned();
    let replacement = module.replacement(path).filter(|new| new.path == path);
    replacement.and_then(|new| new.version).or(Some(required))
}

/// The commit time of the kube-openapi that a module uses, as `YYYYMMDDhhmmss`.
pub fn library_time(module: &Module) -> Option<u64> {
    commit_time(&version_of(module, "k8s.io/kube-openapi")?)
}

impl Era {
    pub(crate) fn published_name(self, key: &str) -> String {
        match self {
            Self::Converted => dotted_name(key),
            Self::Verbatim | Self::Unknown => key.to_owned(),
            Self::Escaped => escape(key),
        }
    }

    pub fn reference(self, key: &str) -> String {
        let name = if self == Self::Converted { dotted_name(key) } else { key.to_owned() };
        format!("#/definitions/{}", escape(&name))
    }
}

fn escape(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

fn reaches_0_35(version: &str) -> Option<bool> {
    let untagged = version.starts_with("v0.0.0-") || version.starts_with("v0.35.0-alpha.0.");
    match commit_time(version) {
        Some(time) if untagged => Some(time >= 20250911201325),
        _ => reaches(version, 35),
    }
}

/// Whether a version is `v0.MINOR.0-alpha.1` or later. `v0.0.0` is a placeholder.
fn reaches(version: &str, minor: u32) -> Option<bool> {
    let (found, rest) = version.strip_prefix("v0.")?.split_once('.')?;
    let found = found.parse::<u32>().ok().filter(|&found| found > 0)?;
    Some(found > minor || (found == minor && !rest.starts_with("0-alpha.0")))
}

/// The time in a pseudo-version.
fn commit_time(version: &str) -> Option<u64> {
    version.split(['-', '.']).find(|part| part.len() == 14)?.parse().ok()
}
