//! Files that a command passes over, and why.

use crdvet_rules::FileId;
use crdvet_schema::DocumentKind;

#[derive(Clone, Copy)]
pub struct Skipped {
    pub file: FileId,
    pub reason: SkipReason,
    /// The user named it, so it gets a message of its own.
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Unrelated,
    /// It does not parse, and nothing says that it is meant for a cluster.
    BrokenYaml,
    Empty,
    Binary,
    Archive,
    Template,
    Encrypted,
    KustomizePatch,
    ComputedGo,
    UnservedGo,
    Vendored,
    TestData,
    OtherTool,
    ForeignOpenApi,
    OldRelease,
    Built,
    SilentTemplate,
    Excluded,
    Special,
    Link,
    LinkOutOfRepository,
    EmptySubmodule,
    /// Kubernetes material, but not for this command.
    Holds(DocumentKind),
    /// Kubernetes objects, of which one is an admission policy or a binding.
    HoldsPolicies,
}

impl SkipReason {
    pub fn holding(first_document: Option<DocumentKind>) -> Self {
        match first_document {
            None => Self::Empty,
            Some(DocumentKind::Other) => Self::Unrelated,
            Some(kind) => Self::Holds(kind),
        }
    }

    /// The name in JSON.
    pub fn id(self) -> &'static str {
        match self {
            Self::Unrelated | Self::BrokenYaml => "unrelated",
            Self::Empty => "empty",
            Self::Binary => "binary",
            Self::Archive => "archive",
            Self::Template | Self::SilentTemplate => "template",
            Self::Encrypted => "encrypted",
            Self::KustomizePatch => "kustomize-patch",
            Self::ComputedGo => "computed-go",
            Self::UnservedGo => "unserved-go",
            Self::Vendored => "vendored",
            Self::TestData => "test-data",
            Self::OtherTool | Self::ForeignOpenApi => "other-tool",
            Self::OldRelease => "old-release",
            Self::Built => "built",
            Self::Excluded => "excluded",
            Self::Special => "special-file",
            Self::Link | Self::LinkOutOfRepository => "link",
            Self::EmptySubmodule => "submodule",
            Self::Holds(_) | Self::HoldsPolicies => "other-command",
        }
    }

    /// For example `notes.txt is empty`.
    pub fn sentence(self, file: &str) -> String {
        format!("{} is {}", if file == "-" { "standard input" } else { file }, self.description())
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Unrelated | Self::Holds(DocumentKind::Other) => {
                "not a Kubernetes manifest, an OpenAPI document, a JSON Schema or generated Go"
            }
            Self::BrokenYaml => "broken YAML that does not seem to be for a cluster",
            Self::Empty => "empty",
            Self::Binary => "a binary file",
            Self::Archive => "an archive, but not a Helm chart",
            Self::Template => "an unrendered Helm template",
            Self::Encrypted => "encrypted with SOPS",
            Self::KustomizePatch => "a kustomize patch, not a whole object",
            Self::ComputedGo => "Go whose `GetOpenAPIDefinitions` computes its result",
            Self::UnservedGo => "generated OpenAPI that no API server uses",
            Self::Vendored => "a part of a dependency",
            Self::TestData => "test data",
            Self::OtherTool => "for another tool than a cluster",
            Self::ForeignOpenApi => "OpenAPI of no Kubernetes server",
            Self::OldRelease => "a part of an older release",
            Self::Built => "checked as a part of its kustomization's output",
            Self::SilentTemplate => "a template that yields nothing under these values",
            Self::Excluded => "excluded by the config",
            Self::Special => "a pipe, a socket or a device",
            Self::Link => "a link to nothing, or to a folder that is read already",
            Self::LinkOutOfRepository => "a link out of the repository, which has no history",
            Self::EmptySubmodule => "a submodule that is not checked out",
            Self::Holds(DocumentKind::Crd) => "a CRD",
            Self::Holds(DocumentKind::OpenApi) => "an OpenAPI document",
            Self::Holds(DocumentKind::JsonSchema) => "a JSON Schema",
            Self::Holds(DocumentKind::Manifest) | Self::HoldsPolicies => "a Kubernetes object",
            Self::Holds(DocumentKind::Chart) => "a chart's metadata",
            Self::Holds(DocumentKind::Suite) => "a test suite",
            Self::Holds(DocumentKind::Catalog) => "a part of an OLM catalog",
        }
    }

    /// Whether it may hide something that the user wanted checked.
    pub fn is_remarkable(self) -> bool {
        matches!(
            self,
            Self::Template
                | Self::BrokenYaml
                | Self::Encrypted
                | Self::ForeignOpenApi
                | Self::KustomizePatch
                | Self::OldRelease
                | Self::ComputedGo
                | Self::UnservedGo
                | Self::LinkOutOfRepository
                | Self::EmptySubmodule
        )
    }

    /// Whether the user asked for it.
    pub fn is_deliberate(self) -> bool {
        self == Self::Excluded
    }

    pub fn help(self) -> Option<&'static str> {
        match self {
            Self::Template => Some("name the chart's folder, with --render"),
            Self::Encrypted => Some("decrypt it first: `sops decrypt FILE | crdvet audit -`"),
            Self::KustomizePatch => Some("name its kustomization's folder, with --render"),
            Self::Vendored | Self::TestData | Self::OldRelease => {
                Some("name the file or its folder to check it")
            }
            Self::OtherTool | Self::ForeignOpenApi | Self::BrokenYaml => {
                Some("name the file to check it")
            }
            Self::ComputedGo => {
                Some("check the generated files that it merges, or the served document")
            }
            Self::UnservedGo => Some("name the file to have it checked as a server's"),
            Self::EmptySubmodule => Some("run `git submodule update --init`"),
            Self::Holds(DocumentKind::Suite) => Some("run it with `crdvet test`"),
            _ => None,
        }
    }
}
