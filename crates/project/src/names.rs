//! Every convention by which a name suggests what a file is for. The config and any evidence overrule them.
//!
//! A word counts only whole: `attestation` has no `test` in it.

use std::path::Path;

use crate::evidence::{Hint, Purpose};
use crate::recipes::RecipeKind;

/// Whatever these quote, they are no manifests.
#[rustfmt::skip]
const OTHER_LANGUAGES: &[&str] = &[
    // Source code. Go is not here, since it may be generated OpenAPI.
    "bash", "bats", "bzl", "c", "cc", "cpp", "cs", "css", "cue", "groovy", "h", "hcl", "java", "js", "jsonnet",
    "jsx", "kt", "libsonnet", "lua", "mk", "nix", "pl", "proto", "ps1", "py", "rb", "rego", "rs", "s", "scala",
    "scss", "sh", "sql", "star", "tf", "ts", "tsx",
    // Prose, and changes to it.
    "adoc", "asciidoc", "diff", "htm", "html", "markdown", "md", "mdx", "patch", "rst", "tex",
    // Templates of other systems.
    "ejs", "erb", "gotmpl", "hbs", "j2", "jinja", "jinja2", "mustache", "template", "tftpl", "tmpl", "tpl",
];

/// Where Go and npm put what they download.
pub(crate) const DEPENDENCIES: &[&str] = &["vendor", "node_modules"];
/// Where people put copies of other projects, which they may well ship.
const THIRD_PARTIES: &[&str] =
    &["third_party", "third-party", "thirdparty", "external", "upstream"];
#[rustfmt::skip]
const TEST_DATA: &[&str] =
    &["testdata", "test-data", "test_data", "fixtures", "__fixtures__", "__snapshot__", "__snapshots__"];
const TESTS: &[&str] = &["test", "tests", "e2e", "conformance", "kuttl", "chainsaw"];
const DOCUMENTATION: &[&str] =
    &["doc", "docs", "documentation", "site", "site-src", "website", "keps", "proposals", "design"];
#[rustfmt::skip]
const COUNTEREXAMPLES: &[&str] = &[
    "invalid", "bad", "broken", "wrong", "negative", "fail", "failing", "deprecated",
    "proposal", "proposals", "keps", "geps", "design", "enhancements",
];
/// These also mark a variant as one word of a longer name.
const EDITIONS: &[&str] = &["experimental", "minimal", "slim", "stripped", "legacy"];
const CHANNELS: &[&str] = &["standard", "stable", "lite"];
const CRDS: &[&str] = &["crd", "crds"];
#[rustfmt::skip]
const COPIES: &[&str] =
    &["bundle", "bundles", "chart", "charts", "helm", "olm", "example", "examples", "release", "releases", "dist"];

pub(crate) const KUSTOMIZE_BASES: &[&str] = &["base", "bases"];
/// Operator SDK keeps the ClusterServiceVersion that it makes bundles from in `bases`.
pub(crate) const BUNDLE_SOURCES: &[&str] = &["bases", "templates"];
pub(crate) const MAKEFILES: &[&str] = &["GNUmakefile", "makefile", "Makefile"];
/// The file that controller-gen's `rbac` generator writes.
pub(crate) const GENERATED_ROLE: &str = "role.yaml";

/// Those that its `object` and `webhook` generators write.
pub(crate) const GENERATED_DEEPCOPY: &str = "zz_generated.deepcopy.go";
pub(crate) const GENERATED_WEBHOOKS: &str = "manifests.yaml";

/// What one name in a path suggests.
#[derive(Clone, Copy)]
pub(crate) struct NameHint {
    pub purpose: Purpose,
    pub hint: Hint,
    /// Which of the path's ancestors has that name. The file itself is 0.
    pub levels_up: usize,
}

/// The part of a file's path that a walk came upon. What the user wrote of it says nothing against the file.
#[derive(Clone, Copy)]
pub(crate) struct WalkedPath<'p> {
    pub path: &'p Path,
    pub depth: usize,
}

impl<'p> WalkedPath<'p> {
    /// The file's name, and then its folders, innermost first.
    fn names(self) -> impl Iterator<Item = &'p str> {
        self.path.iter().rev().take(self.depth).map(|name| name.to_str().unwrap_or_default())
    }

    pub fn hints(self) -> impl Iterator<Item = NameHint> + 'p {
        self.names().enumerate().flat_map(|(levels_up, name)| {
            let of_folder = |word: Option<&'static str>| word.filter(|_| levels_up > 0);
            let words = [
                (Purpose::Dependency, of_folder(among(DEPENDENCIES, name))),
                (Purpose::TestData, of_folder(among(TEST_DATA, name))),
                (Purpose::Test, of_folder(test_word(name))),
                (Purpose::Counterexample, word_among(COUNTEREXAMPLES, name)),
                (Purpose::Illustration, of_folder(among(DOCUMENTATION, name))),
            ];
            words.into_iter().filter_map(move |(purpose, word)| {
                Some(NameHint { purpose, hint: Hint::Word(word?), levels_up })
            })
        })
    }

    /// KUTTL's and Chainsaw's assertions hold only what is compared. KUTTL numbers its steps, as `01-assert.yaml`.
    pub fn assertion_word(self, is_in_a_test: impl FnOnce() -> bool) -> Option<&'static str> {
        let name = self.names().next()?;
        let is_step = name.starts_with(|c: char| c.is_ascii_digit());
        let error = || word_among(&["error", "errors"], name).filter(|_| is_step);
        word_among(&["assert", "asserts"], name)
            .filter(|_| is_step || is_in_a_test())
            .or_else(error)
    }

    pub fn patch_word(self) -> Option<&'static str> {
        self.names().take(2).find_map(|name| word_among(&["patch", "patches"], name))
    }

    pub fn third_party_word(self) -> Option<&'static str> {
        self.names().skip(1).find_map(|name| among(THIRD_PARTIES, name))
    }

    /// A word that is in the CRD's own name, as in `legacy.example.com_racks.yaml`, marks no variant.
    pub fn variant_words(self, crd: &str) -> Vec<&'static str> {
        let whole = |name| among(CHANNELS, name).or(among(THIRD_PARTIES, name));
        let found = self.names().filter_map(|name| whole(name).or(word_among(EDITIONS, name)));
        found.filter(|word| !words(crd).any(|part| part == *word)).collect()
    }
}

/// `test`, `e2e-tests` and `test_manifests` are for tests. `load-test-runner` is a product.
pub(crate) fn test_word(folder: &str) -> Option<&'static str> {
    let mut parts = folder.split(['-', '_']).filter(|part| !part.is_empty());
    [parts.next(), parts.next_back()].into_iter().flatten().find_map(|part| among(TESTS, part))
}

pub(crate) fn among(known: &[&'static str], name: &str) -> Option<&'static str> {
    known.iter().copied().find(|known| *known == name)
}

fn word_among(known: &[&'static str], name: &str) -> Option<&'static str> {
    words(name)
        .find_map(|word| known.iter().copied().find(|known| known.eq_ignore_ascii_case(word)))
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric())
}

pub(crate) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(crate) fn is_other_language(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    OTHER_LANGUAGES.contains(&extension) || name.ends_with("_test.go")
}

/// Whether a file may hold manifests, as far as its extension tells.
pub(crate) fn is_data(name: &str) -> bool {
    [".yaml", ".yml", ".json", ".tgz"].iter().any(|extension| name.ends_with(extension))
}

pub(crate) fn is_manual(name: &str) -> bool {
    [".md", ".mdx", ".adoc", ".rst"].iter().any(|extension| name.ends_with(extension))
}

/// Go is not here, since its content tells.
pub(crate) fn recipe_kind(name: &str) -> Option<RecipeKind> {
    let is_script = name.ends_with(".sh") || name.ends_with(".bash");
    MAKEFILES
        .contains(&name)
        .then_some(RecipeKind::Makefile)
        .or(is_script.then_some(RecipeKind::Script))
}

/// Whether the file, or one of the two folders around it, is named for CRDs.
pub(crate) fn is_among_crds(path: &Path) -> bool {
    WalkedPath { path, depth: 3 }.names().any(|name| word_among(CRDS, name).is_some())
}

pub(crate) fn is_csv(path: &Path) -> bool {
    word_among(&["clusterserviceversion"], file_name(path)).is_some()
}

/// controller-gen writes `GROUP_PLURAL.yaml`.
pub(crate) fn is_generated_crd_name(file_name: &str, group: &str) -> bool {
    file_name.strip_prefix(group).is_some_and(|rest| rest.starts_with('_'))
}

/// Whether a file lies where Kubebuilder has controller-gen write.
pub(crate) fn is_in_bases(path: &str) -> bool {
    Path::new(path).parent().is_some_and(|folder| folder.ends_with("bases"))
}

/// What the names in a path say of a CRD there. The likeliest original comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CrdFolder {
    /// Where Kubebuilder has controller-gen write.
    Bases,
    /// `config/crd`.
    Config,
    Crds,
    Other,
    Copies,
}

impl CrdFolder {
    pub fn of(path: &Path) -> Self {
        let folders = || WalkedPath { path, depth: usize::MAX }.names().skip(1);
        let is_for_crds = folders().any(|name| word_among(CRDS, name).is_some());
        match folders().next() {
            _ if folders().any(|name| word_among(COPIES, name).is_some()) => Self::Copies,
            Some("bases") => Self::Bases,
            _ if is_for_crds && folders().any(|name| name == "config") => Self::Config,
            _ if is_for_crds => Self::Crds,
            _ => Self::Other,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Bases => "bases",
            Self::Config => "config",
            Self::Crds | Self::Other | Self::Copies => "crd",
        }
    }
}
