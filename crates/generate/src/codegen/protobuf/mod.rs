//! go-to-protobuf: generated.proto, and the methods that gogo's generator makes of it in generated.pb.go.

mod comparison;
mod idl;
mod marshalers;
mod messages;

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_gosource::GoPackage;
use crdvet_gosource::files::{folder_of, join, name_of};

use self::comparison::Comparison;
use self::messages::Message;
use super::tags::Comments;
use super::{CodeContext, CodeGenerator, ExpectedFile, new_packages};
use crate::{Committed, Comparable, Drift};

const GENERATOR: CodeGenerator = CodeGenerator::Protobuf;

#[derive(Debug)]
pub struct ProtoDifference {
    pub file: ProtoFile,
    /// Empty if it is about the whole file.
    pub message: String,
    /// Its name in that file.
    pub field: Option<String>,
    pub fault: ProtoFault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtoFile {
    Idl,
    Marshalers,
    /// From 0.35 on, the `ProtoMessage` methods are in a file of their own.
    MessageMethods,
}

#[derive(Debug)]
pub enum ProtoFault {
    NoFile,
    Unreadable(String),
    Missing,
    LeftOver,
    /// The committed name.
    Renamed(String),
    Renumbered {
        committed: u32,
        expected: u32,
    },
    Retyped {
        committed: String,
        expected: String,
    },
    /// The Go field has become a pointer, and is marshalled with no test for nil.
    NilUnchecked,
}

impl ProtoFile {
    fn name(self) -> &'static str {
        match self {
            Self::Idl => "generated.proto",
            Self::Marshalers => "generated.pb.go",
            Self::MessageMethods => "generated.protomessage.pb.go",
        }
    }
}

pub(super) fn expected(context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let is_committed = |folder: &str, file: ProtoFile| {
        context.outputs_in(GENERATOR, folder).any(|path| name_of(path) == file.name())
    };
    let has_any =
        |file: ProtoFile| context.outputs_of(GENERATOR).any(|path| name_of(path) == file.name());
    let folders = BTreeSet::from_iter(context.outputs_of(GENERATOR).map(folder_of));
    let new = new_packages::beside(
        context,
        GENERATOR,
        &Vec::from_iter(folders.iter().copied()),
        asks_for_protobuf,
    );
    // With `--only-idl` there is none.
    let has_go = has_any(ProtoFile::Marshalers) || has_any(ProtoFile::MessageMethods);
    let mut files = Vec::new();
    for folder in folders.iter().copied().chain(new.iter().map(|package| package.folder.as_str())) {
        let package =
            context.program.package(folder).filter(|package| package.types().next().is_some());
        // Projects publish copies of their .proto files, away from any Go.
        if package.is_none() && !is_committed(folder, ProtoFile::Marshalers) {
            continue;
        }
        let idl =
            context.program.files().read(&join(folder, ProtoFile::Idl.name())).unwrap_or_default();
        let committed_names = idl::message_names(&String::from_utf8_lossy(&idl));
        let messages: Arc<[_]> = package
            .iter()
            .flat_map(|package| {
                messages::of_package(context.program, package, committed_names.as_deref())
            })
            .collect();
        let names = context.program.files().list(folder);
        let wanted = [
            (ProtoFile::Idl, true),
            (
                ProtoFile::Marshalers,
                has_go || names.iter().any(|name| name == ProtoFile::Marshalers.name()),
            ),
            (ProtoFile::MessageMethods, is_committed(folder, ProtoFile::MessageMethods)),
        ];
        for (file, _) in wanted.into_iter().filter(|(_, is_wanted)| *is_wanted) {
            let content = Box::new(Output { file, messages: Arc::clone(&messages) });
            files.push(ExpectedFile { path: join(folder, file.name()), content });
        }
    }
    files
}

/// The generator does not read this tag. Scripts find its packages by it.
fn asks_for_protobuf(package: &Arc<GoPackage>) -> bool {
    Comments::of_package(package).and_then(|comments| comments.value("k8s:protobuf-gen"))
        == Some("package")
}

struct Output {
    file: ProtoFile,
    messages: Arc<[Message]>,
}

impl Comparable for Output {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let mut comparison = Comparison::new(self.file, &self.messages);
        match committed.file.map(|tree| tree.text()) {
            None if self.messages.is_empty() => {}
            None => comparison.add_for_file(ProtoFault::NoFile, None),
            Some(text) if self.file == ProtoFile::Idl => idl::compare(text, &mut comparison),
            Some(text) => marshalers::compare(text, &mut comparison),
        }
        comparison.drift
    }
}
