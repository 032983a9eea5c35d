//! What a generator is given, and what it makes.

use std::ops::Range;
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_gosource::{GeneratorRelease, GoPackage, Program, Site};

use crate::codegen::clients::ClientDifference;
use crate::codegen::openapi::{Coverage, ModelDifference};
use crate::codegen::protobuf::ProtoDifference;
use crate::codegen::scheme::SchemeDifference;
use crate::{CopyDifference, Gap, ManifestFact};

/// One of controller-gen's generators, with its options (`genall.Generator`).
pub trait Generator: Sync {
    /// The failures are those at which controller-gen exits with 1.
    fn generate(&self, context: &Context<'_>) -> Result<Vec<Artifact>, Vec<Failure>>;
}

/// `genall.GenerationContext`.
pub struct Context<'a> {
    pub program: &'a Program<'a>,
    /// The packages of `paths=`, sorted by folder, unless a generator asks for another order.
    pub roots: &'a [Arc<GoPackage>],
    pub release: GeneratorRelease,
}

/// The text above a generated file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Header {
    /// That of `headerFile`, with the year filled in. It is empty without that option.
    Text(String),
    /// The run's options are not known, so the committed file's header stays.
    Committed,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub site: Option<Site>,
    pub cause: String,
}

/// One file. The run's output rule says which folder it goes to.
pub struct Artifact {
    pub name: String,
    /// For Go code, the folder of its package.
    pub package: Option<String>,
    pub content: Box<dyn Content>,
}

/// What a generated file should say.
pub trait Comparable: Send + Sync {
    /// How the committed file differs in meaning. Layout, order and comments are no difference.
    fn compare(&self, committed: &Committed<'_>) -> Drift;

    /// For a file of OpenAPI models, how many of them that looks at.
    fn coverage(&self) -> Option<Coverage> {
        None
    }
}

/// A file that crdvet can also write.
pub trait Content: Comparable {
    /// The bytes that controller-gen writes, or the gaps that the committed files cannot fill.
    fn text(&self, committed: &Committed<'_>) -> Result<String, Vec<Gap>>;
}

/// Go source is a [text](Tree::of_go_text) with no documents.
#[derive(Clone, Copy, Default)]
pub struct Committed<'a> {
    /// The file at the artifact's place.
    pub file: Option<&'a Tree>,
    /// All of the project's files from the same generator. A type that is new to one may be known from another.
    pub siblings: &'a [&'a Tree],
    /// Gives the project's CRDs, which show what kind of value a field holds. A run asks at most once, and
    /// only if a type has no source.
    pub crds: Option<&'a (dyn Fn() -> Vec<Arc<Tree>> + Sync)>,
}

#[derive(Default)]
pub struct Drift {
    pub differences: Vec<Difference>,
    /// What was taken as committed, once for each place.
    pub gaps: Vec<Gap>,
}

pub struct Difference {
    /// In the committed file's text. `None` if there is no such file.
    pub span: Option<Range<usize>>,
    /// The Go that the file is behind.
    pub source: Option<Site>,
    pub fact: Fact,
}

impl Fact {
    /// Scripts rename, and add to, the manifests that they edit. They seldom take out a permission or a webhook.
    pub fn may_be_an_edit(&self) -> bool {
        matches!(self, Self::Manifest(fact) if !matches!(fact, ManifestFact::MissingPermissions(..) | ManifestFact::MissingWebhook(..)))
    }
}

/// What differs, by generator. `rules` words it.
pub enum Fact {
    /// `compare_kinds` gives the expected CRD, so that `diff` can say what the change means.
    Crd,
    Manifest(ManifestFact),
    Copy(CopyDifference),
    Scheme(SchemeDifference),
    Client(ClientDifference),
    Protobuf(ProtoDifference),
    Model(ModelDifference),
}
