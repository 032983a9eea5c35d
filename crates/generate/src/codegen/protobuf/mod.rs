//! go-to-protobuf: generated.proto, and the methods that gogo's generator makes of it in generated.pb.go.

mod idl;
mod marshalers;
mod messages;

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_gosource::files::{folder_of, join, name_of};
use crdvet_gosource::syntax::Span;
use crdvet_gosource::{GoPackage, Site};

use self::messages::{Field, Message};
use super::tags::Comments;
use super::{CodeContext, CodeGenerator, ExpectedFile, new_packages};
use crate::{Committed, Comparable, Difference, Drift, Fact};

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
        context.outputs_of(GENERATOR).any(|path| path == join(folder, file.name()))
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
            .flat_map(|package| messages::of_package(context.program, package, &committed_names))
            .collect();
        // With `--only-idl` there is no Go.
        let wanted = [
            (ProtoFile::Idl, true),
            (
                ProtoFile::Marshalers,
                has_any(ProtoFile::Marshalers) || has_any(ProtoFile::MessageMethods),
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
        let mut comparison =
            Comparison { file: self.file, messages: &self.messages, drift: Drift::default() };
        match committed.file.map(|tree| tree.text()) {
            None if self.messages.is_empty() => {}
            None => comparison.add_for_file(ProtoFault::NoFile, None),
            Some(text) if self.file == ProtoFile::Idl => idl::compare(text, &mut comparison),
            Some(text) => marshalers::compare(text, &mut comparison),
        }
        comparison.drift
    }
}

/// A message or a field in a committed file.
struct Named<T> {
    name: String,
    span: Span,
    content: T,
}

/// What the two kinds of file have in common.
struct Comparison<'m> {
    file: ProtoFile,
    messages: &'m [Message],
    drift: Drift,
}

impl<'m> Comparison<'m> {
    /// Reports the messages that only one side has, and returns the others.
    fn pair_messages<'c, T>(
        &mut self,
        committed: &'c [Named<T>],
        top: Span,
    ) -> Vec<(&'m Message, &'c Named<T>)> {
        let by_name: foldhash::HashMap<_, _> =
            committed.iter().map(|found| (found.name.as_str(), found)).collect();
        let names: foldhash::HashSet<_> = self.messages.iter().map(Message::name).collect();
        let (mut pairs, mut missing) = (Vec::new(), Vec::new());
        for message in self.messages {
            match by_name.get(message.name()) {
                Some(found) => pairs.push((message, *found)),
                None if message.has_marshalers || self.file == ProtoFile::Idl => {
                    missing.push(message)
                }
                None => {}
            }
        }
        let left_over: Vec<_> =
            committed.iter().filter(|found| !names.contains(found.name.as_str())).collect();
        if let ([message], [found]) = (&missing[..], &left_over[..]) {
            self.add(
                message.name(),
                None,
                ProtoFault::Renamed(found.name.clone()),
                Some(found.span.clone()),
                Some(message.declared.site()),
            );
            return pairs;
        }
        for message in missing {
            self.add(
                message.name(),
                None,
                ProtoFault::Missing,
                Some(top.clone()),
                Some(message.declared.site()),
            );
        }
        for found in left_over {
            self.add(
                &found.name,
                None,
                ProtoFault::LeftOver,
                Some(found.span.clone()),
                self.package_clause(),
            );
        }
        pairs
    }

    /// The same for fields. A field is the same if it has the same name, or else the same number.
    fn pair_fields<'c, T>(
        &mut self,
        message: &'m Message,
        committed: &'c Named<Vec<Named<T>>>,
        number_of: fn(&T) -> Option<u32>,
    ) -> Vec<(&'m Field, &'c Named<T>)> {
        let file = self.file;
        let name_of =
            |field: &'m Field| if file == ProtoFile::Idl { &field.name } else { &field.go_name };
        let (mut pairs, mut unpaired) = (Vec::new(), Vec::from_iter(&committed.content));
        unpaired.retain(|found| message.fields.iter().all(|field| *name_of(field) != found.name));
        for field in &message.fields {
            let (fault, span) = if let Some(found) =
                committed.content.iter().find(|found| found.name == *name_of(field))
            {
                let Some(number) =
                    number_of(&found.content).filter(|number| *number != field.number)
                else {
                    pairs.push((field, found));
                    continue;
                };
                (ProtoFault::Renumbered { committed: number, expected: field.number }, &found.span)
            } else if let Some(index) =
                unpaired.iter().position(|found| number_of(&found.content) == Some(field.number))
            {
                let found = unpaired.remove(index);
                (ProtoFault::Renamed(found.name.clone()), &found.span)
            } else {
                (ProtoFault::Missing, &committed.span)
            };
            self.add(
                message.name(),
                Some(name_of(field)),
                fault,
                Some(span.clone()),
                Some(field.site.clone()),
            );
        }
        for found in unpaired {
            self.add(
                message.name(),
                Some(&found.name),
                ProtoFault::LeftOver,
                Some(found.span.clone()),
                Some(message.declared.site()),
            );
        }
        pairs
    }

    fn package_clause(&self) -> Option<Site> {
        let file = self.messages.first()?.declared.file();
        Some(Site::new(file, file.clause..file.clause + "package".len()))
    }

    fn add_for_file(&mut self, fault: ProtoFault, offset: Option<usize>) {
        self.add("", None, fault, offset.map(|offset| offset..offset), self.package_clause());
    }

    fn add(
        &mut self,
        message: &str,
        field: Option<&str>,
        fault: ProtoFault,
        span: Option<Span>,
        source: Option<Site>,
    ) {
        let fact = ProtoDifference {
            file: self.file,
            message: message.to_owned(),
            field: field.map(str::to_owned),
            fault,
        };
        self.drift.differences.push(Difference { span, source, fact: Fact::Protobuf(fact) });
    }
}
