//! Why a suite, or a case of it, cannot be run.

use crdvet_document::Node;

#[derive(Clone)]
pub struct SuiteFault<'t> {
    pub node: Node<'t>,
    /// The offset of the fault in the node's text, if that text holds an object.
    pub offset: Option<usize>,
    pub kind: Malformation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Malformation {
    NoCrdNamed,
    /// Carries the versions that the CRD has.
    NoSuchVersion(Vec<String>),
    NoTests,
    TestsNotAMap,
    /// The node is the value of `onCreate` or `onUpdate`.
    TableNotAList,
    /// The node is the key. Carries the keys that are allowed there.
    UnknownKey(Vec<&'static str>),
    /// Carries the key's name. The later value replaces the earlier.
    DuplicateKey(String),
    /// A case, or a table of them, stands where no suite looks for one.
    MisplacedCase,
    /// A document next to a suite has cases, or part of one, but is not a suite.
    CutOff,
    MissingObject(&'static str),
    NotAString(&'static str),
    /// Carries the allowed values.
    NotOneOf(&'static [&'static str]),
    /// Carries the other key, which sets the same thing.
    RivalKey(&'static str),
    ExpectsNothing,
    /// It expects an error, and also something of the stored object.
    ExpectsBoth,
    NotASubset,
    /// Carries the file's name and the cause.
    UnreadableFile(String),
    /// A fault in an object's file, with its line there.
    InFile(u32, Box<Malformation>),
    /// `patch` is no patch, or does not fit the stored object.
    ObjectPatchFails,
    /// An update changes the version, and the CRD converts by a webhook.
    NeedsWebhook,
    /// Carries the parser's message.
    InvalidYaml(String),
    NotAnObject,
    /// An object's text goes on after a `---`.
    SecondDocument,
    NotAUser,
    NotAnAuthorizer,
    /// `policies` names files, and none has a policy with a binding that the server takes.
    NoBoundPolicy,
    PatchesNotAList,
    PatchDoesNotApply,
    /// Carries the version's name.
    PatchesRemoveVersion(String),
}

impl Malformation {
    pub(crate) fn at(self, node: Node<'_>) -> SuiteFault<'_> {
        SuiteFault { node, offset: None, kind: self }
    }

    pub(crate) fn within(self, node: Node<'_>, offset: usize) -> SuiteFault<'_> {
        SuiteFault { node, offset: Some(offset), kind: self }
    }
}
