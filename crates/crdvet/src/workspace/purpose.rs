//! What a file is for, as far as its path and the kustomizations around it tell.

use std::path::Path;

use crdvet_document::Node;
use crdvet_rules::Role;
use crdvet_schema::{DocumentKind, Kustomization, Manifest};

use super::File;
use super::kustomizations::{Kustomizations, Use};
use super::listing::Listed;
use crate::skipped::SkipReason;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// Nothing speaks against its going to a cluster as it is.
    Open,
    /// A kustomization lists it as a resource, or a chart or kustomize reads it for its own use.
    Certain,
    /// It stands in documentation, where a fragment is no fault.
    Illustration,
    /// It lies by a kustomization that does not list it, so a part of a CRD is a scaffolded patch.
    Unlisted,
    /// It lies by a kustomization that does not list it, and is called a patch.
    ScaffoldedPatch,
    Patch,
    /// `--render` checks what kustomize makes of it.
    Built,
}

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

const DEPENDENCIES: &[&str] = &["vendor", "node_modules"];
const TEST_DATA: &[&str] = &[
    "testdata",
    "test-data",
    "test_data",
    "fixtures",
    "__fixtures__",
    "__snapshot__",
    "__snapshots__",
];
const TESTS: &[&str] = &["test", "tests", "e2e", "conformance", "kuttl", "chainsaw"];
const DOCUMENTATION: &[&str] =
    &["doc", "docs", "documentation", "site", "site-src", "website", "keps", "proposals", "design"];

/// Tools that borrow the look of a Kubernetes object for files of their own.
#[rustfmt::skip]
const OTHER_TOOLS: &[&str] = &[
    "backstage.io", "chainsaw.kyverno.io", "cli.kyverno.io", "ctlptl.dev", "eksctl.io", "k3d.io", "kind.x-k8s.io",
    "kudo.dev", "kuttl.dev", "scorecard.operatorframework.io", "skaffold",
];

/// The part of a file's path that a walk came upon. What the user wrote of it says nothing against the file.
#[derive(Clone, Copy)]
pub(crate) struct WalkedPath<'p>(&'p Path, usize);

impl<'p> WalkedPath<'p> {
    pub fn new(file: &'p File, depth: usize) -> Self {
        Self(&file.path, depth)
    }

    /// The file's name, and then its folders, innermost first.
    pub fn names(self) -> impl Iterator<Item = &'p str> {
        self.0.iter().rev().take(self.1).filter_map(|name| name.to_str())
    }

    pub fn is_below(self, folders: &[&str]) -> bool {
        self.names().skip(1).any(|name| folders.contains(&name))
    }

    /// Whether one of the last few names has one of these words.
    pub fn mentions(self, levels: usize, words: &[&str]) -> bool {
        let mut own =
            self.names().take(levels).flat_map(|name| name.split(|c: char| !c.is_alphanumeric()));
        own.any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
    }

    /// Tests reach a cluster, but nobody copies their objects or installs their CRDs.
    pub fn is_in_tests(self) -> bool {
        let is_test = |name: &str| name.split(['-', '_']).any(|word| TESTS.contains(&word));
        self.names().skip(1).any(is_test) || self.is_below(TEST_DATA)
    }

    /// KUTTL's and Chainsaw's hold only what is compared.
    fn is_assertion(self) -> bool {
        let is_step =
            self.names().next().is_some_and(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        self.mentions(1, &["assert", "asserts"])
            || (is_step && self.mentions(1, &["error", "errors"]))
    }
}

impl Purpose {
    /// `is_selective` leaves out what cannot reach a cluster or a client.
    pub(super) fn of(
        file: &File,
        role: Role,
        listed: Listed,
        kustomizations: &Kustomizations,
        is_selective: bool,
    ) -> Result<Self, SkipReason> {
        let (usage, path) = (kustomizations.usage(file), WalkedPath::new(file, listed.depth));
        if listed.is_named {
            return Ok(match usage {
                Some(Use::Patch) | None if kustomizations.is_near(file) => Self::Unlisted,
                _ => Self::Certain,
            });
        }
        if is_selective && (path.is_below(TEST_DATA) || (usage.is_none() && path.is_assertion())) {
            return Err(SkipReason::TestData);
        }
        if is_selective && usage.is_none() && path.is_below(DEPENDENCIES) {
            return Err(SkipReason::Vendored);
        }
        let name = path.names().next().unwrap_or_default();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_for_helm_or_kustomize = role != Role::Plain
            || name == "Chart.yaml"
            || Kustomization::FILE_NAMES.contains(&name);
        Ok(match usage {
            Some(Use::Resource) => Self::Certain,
            Some(Use::Patch) => Self::Patch,
            // Helm renders a template whatever it is called.
            None if role == Role::ChartTemplate && extension == "tpl" => Self::Open,
            None if OTHER_LANGUAGES.contains(&extension) || name.ends_with("_test.go") => {
                return Err(SkipReason::Unrelated);
            }
            None if is_for_helm_or_kustomize && role != Role::ChartFile => Self::Certain,
            None if kustomizations.is_near(file) && path.mentions(2, &["patch", "patches"]) => {
                Self::ScaffoldedPatch
            }
            None if kustomizations.is_near(file) || path.mentions(2, &["patch", "patches"]) => {
                Self::Unlisted
            }
            None if is_selective && path.is_below(DOCUMENTATION) => Self::Illustration,
            None => Self::Open,
        })
    }

    /// Why a document of such a file is no object, if it is none. `audit` reads a patch of an object
    /// for the way that it is written.
    pub(super) fn sets_aside(self, document: Node<'_>, is_selective: bool) -> Option<SkipReason> {
        let object = Manifest::new(document);
        let is_of_another_tool = || {
            let group = object.api_version().split('/').next().unwrap_or_default();
            OTHER_TOOLS.contains(&group) || object.kind() == "ConformanceReport"
        };
        match (self, DocumentKind::of(document)) {
            (Self::Built, DocumentKind::Crd) => Some(SkipReason::Built),
            (Self::Built, DocumentKind::Manifest) if !is_selective => Some(SkipReason::Built),
            (Self::Patch, DocumentKind::Crd) => Some(SkipReason::KustomizePatch),
            (Self::Patch | Self::ScaffoldedPatch, DocumentKind::Manifest) if !is_selective => {
                Some(SkipReason::KustomizePatch)
            }
            (Self::Unlisted | Self::ScaffoldedPatch, DocumentKind::Crd)
                if is_part_of_a_crd(document) =>
            {
                Some(SkipReason::KustomizePatch)
            }
            (Self::Open | Self::Unlisted | Self::Illustration, DocumentKind::Manifest)
                if is_selective && is_of_another_tool() =>
            {
                Some(SkipReason::OtherTool)
            }
            _ => None,
        }
    }
}

/// One with a key such as `spce` is broken, and no patch.
fn is_part_of_a_crd(document: Node<'_>) -> bool {
    const KEYS: &[&str] = &["apiVersion", "kind", "metadata", "spec", "status", "$patch"];
    document.at(&["spec", "group"]).or(document.at(&["spec", "names", "kind"])).is_none()
        && document.entries().all(|entry| KEYS.contains(&entry.name))
}
