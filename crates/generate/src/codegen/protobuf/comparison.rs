//! Pairs the messages and fields of a committed file with those that the types call for.

use crdvet_gosource::Site;
use crdvet_gosource::syntax::Span;
use foldhash::{HashMap, HashSet};

use super::messages::{Field, Message};
use super::{ProtoDifference, ProtoFault, ProtoFile};
use crate::{Difference, Drift, Fact};

/// A message or a field in a committed file.
pub(super) struct Named<T> {
    pub name: String,
    pub span: Span,
    pub content: T,
}

pub(super) struct Comparison<'m> {
    pub file: ProtoFile,
    pub drift: Drift,
    messages: &'m [Message],
    /// The messages that only the committed file has.
    lost_messages: Vec<String>,
}

impl<'m> Comparison<'m> {
    pub fn new(file: ProtoFile, messages: &'m [Message]) -> Self {
        Self { file, drift: Drift::default(), messages, lost_messages: Vec::new() }
    }

    /// Reports the messages that only one side has, and returns the others.
    pub fn pair_messages<'c, T>(
        &mut self,
        committed: &'c [Named<T>],
        top: &Span,
    ) -> Vec<(&'m Message, &'c Named<T>)> {
        let by_name: HashMap<_, _> =
            committed.iter().map(|found| (found.name.as_str(), found)).collect();
        let names: HashSet<_> = self.messages.iter().map(Message::name).collect();
        let (mut pairs, mut missing) = (Vec::new(), Vec::new());
        for message in self.messages {
            match by_name.get(message.name()) {
                Some(found) => pairs.push((message, *found)),
                None if message.has_marshalers || self.file != ProtoFile::Marshalers => {
                    missing.push(message)
                }
                None => {}
            }
        }
        let left_over: Vec<_> =
            committed.iter().filter(|found| !names.contains(found.name.as_str())).collect();
        self.lost_messages = left_over.iter().map(|found| found.name.clone()).collect();
        if let ([message], [found]) = (&missing[..], &left_over[..]) {
            self.add_for_message(message, ProtoFault::Renamed(found.name.clone()), &found.span);
            return pairs;
        }
        for message in missing {
            self.add_for_message(message, ProtoFault::Missing, top);
        }
        for found in left_over {
            self.add(
                (&found.name, None),
                ProtoFault::LeftOver,
                Some(&found.span),
                self.package_clause(),
            );
        }
        pairs
    }

    /// The same for fields. One that has another name and the same number is taken as renamed.
    pub fn pair_fields<'c, T>(
        &mut self,
        message: &'m Message,
        committed: &'c Named<Vec<Named<T>>>,
        number_of: fn(&T) -> Option<u32>,
    ) -> Vec<(&'m Field, &'c Named<T>)> {
        let by_name: HashMap<_, _> =
            committed.content.iter().map(|found| (found.name.as_str(), found)).collect();
        let names: HashSet<_> = message.fields.iter().map(|field| self.name_of(field)).collect();
        let has_same_fields =
            names.len() == by_name.len() && names.iter().all(|name| by_name.contains_key(name));
        let mut unpaired: Vec<_> =
            committed.content.iter().filter(|found| !names.contains(found.name.as_str())).collect();
        let mut pairs = Vec::new();
        for field in &message.fields {
            let has_its_number =
                |found: &&Named<T>| number_of(&found.content) == Some(field.number);
            if let Some(&found) = by_name.get(self.name_of(field)) {
                // A field that comes or goes moves all those that have no tag.
                let is_cause =
                    |number: &u32| *number != field.number && (field.is_tagged || has_same_fields);
                match number_of(&found.content).filter(is_cause) {
                    Some(committed) => self.add_for_field(
                        message,
                        field,
                        ProtoFault::Renumbered { committed, expected: field.number },
                        &found.span,
                    ),
                    None => pairs.push((field, found)),
                }
            } else if let Some(index) = unpaired.iter().position(has_its_number) {
                let found = unpaired.remove(index);
                self.add_for_field(
                    message,
                    field,
                    ProtoFault::Renamed(found.name.clone()),
                    &found.span,
                );
            } else {
                self.add_for_field(message, field, ProtoFault::Missing, &committed.span);
            }
        }
        for found in unpaired {
            self.add(
                (message.name(), Some(&found.name)),
                ProtoFault::LeftOver,
                Some(&found.span),
                Some(message.declared.site()),
            );
        }
        pairs.retain(|(field, _)| {
            !field.go_type_name.as_deref().is_some_and(|name| self.is_lost(name))
        });
        pairs
    }

    /// A message that is gone or renamed has been reported, and explains the fields that held it.
    pub fn is_lost(&self, message: &str) -> bool {
        self.lost_messages.iter().any(|lost| lost == message)
    }

    fn name_of<'f>(&self, field: &'f Field) -> &'f str {
        if self.file == ProtoFile::Idl { &field.name } else { &field.go_name }
    }

    fn package_clause(&self) -> Option<Site> {
        let file = self.messages.first()?.declared.file();
        Some(Site::new(file, file.clause..file.clause + "package".len()))
    }

    pub fn add_for_file(&mut self, fault: ProtoFault, offset: Option<usize>) {
        self.add(
            ("", None),
            fault,
            offset.map(|offset| offset..offset).as_ref(),
            self.package_clause(),
        );
    }

    fn add_for_message(&mut self, message: &Message, fault: ProtoFault, span: &Span) {
        self.add((message.name(), None), fault, Some(span), Some(message.declared.site()));
    }

    pub fn add_for_field(
        &mut self,
        message: &Message,
        field: &Field,
        fault: ProtoFault,
        span: &Span,
    ) {
        self.add(
            (message.name(), Some(self.name_of(field))),
            fault,
            Some(span),
            Some(field.site.clone()),
        );
    }

    fn add(
        &mut self,
        (message, field): (&str, Option<&str>),
        fault: ProtoFault,
        span: Option<&Span>,
        source: Option<Site>,
    ) {
        let (message, field) = (message.to_owned(), field.map(str::to_owned));
        let fact = Fact::Protobuf(ProtoDifference { file: self.file, message, field, fault });
        self.drift.differences.push(Difference { span: span.cloned(), source, fact });
    }
}
