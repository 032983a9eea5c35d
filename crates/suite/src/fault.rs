//! Why a suite, or a case of it, cannot be run.

use crdvet_document::Node;

#[derive(Clone)]
pub struct SuiteFault<'t> {
    pub node: Node<'t>,
    /// A byte of the node's text, where that holds an object.
    pub offset: Option<usize>,
    pub kind: Malformation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Malformation {
    NoCrdNamed,
    /// With the versions that the CRD has.
    NoSuchVersion(Vec<String>),
    NoTests,
    TestsNotAMap,
    /// The node is the value of `onCreate` or `onUpdate`.
    TableNotAList,
    /// The node is the key. With the keys that may stand there.
    UnknownKey(Vec<&'static str>),
    /// With the key's name. The later value replaces the earlier.
    DuplicateKey(String),
    /// A case, or a table of them, stands where no suite looks for one.
    MisplacedCase,
    /// A document beside a suite holds cases, or a part of one, and is no suite.
    CutOff,
    MissingObject(&'static str),
    NotAString(&'static str),
    /// With the words that may stand there.
    NotOneOf(&'static [&'static str]),
    /// With the key beside it that says the same thing another way.
    RivalKey(&'static str),
    ExpectsNothing,
    /// It expects an error, and also something of the stored object.
    ExpectsBoth,
    NotASubset,
    /// With the file's name and the cause.
    UnreadableFile(String),
    /// A fault in an object's file, with its line there.
    InFile(u32, Box<Malformation>),
    /// `patch` is no patch, or does not fit the stored object.
    ObjectPatchFails,
    /// An update changes the version, and the CRD converts by a webhook.
    NeedsWebhook,
    /// With the parser's message.
    InvalidYaml(String),
    NotAnObject,
    /// An object's text goes on after a `---`.
    SecondDocument,
    PatchesNotAList,
    PatchDoesNotApply,
    /// With the version's name.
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
