//! The one comparison of what a file has with what it should have.

use crdvet_gosource::syntax::{GoFile, Span};
use crdvet_gosource::{Site, UnknownType};
use foldhash::{HashMap, HashSet};

use super::{ClientDifference, ClientFault, ClientFile, ClientMember, ClientProperty};
use crate::codegen::ExpectedFile;
use crate::{Committed, Comparable, Difference, Drift, Fact, Gap};

/// A file that a generator writes.
pub(super) struct GeneratedFile {
    pub role: ClientFile,
    pub owner: String,
    /// The Go that asks for it. With `None` the file may be absent.
    pub source: Option<Site>,
}

/// The members of one sort that one owner has, on both sides.
pub(super) struct Outline {
    member: ClientMember,
    /// With its site and its span. By default it is the file's.
    owner: Option<(String, Option<Site>, Span)>,
    pub expected: Vec<Expected>,
    pub found: Vec<Found>,
    /// Types with no source, whose members were left out on both sides.
    pub unknown: Vec<UnknownType>,
}

#[derive(Clone)]
pub(super) struct Expected {
    pub name: String,
    site: Option<Site>,
    /// Releases differ in whether they write it, or that rests on source which is not at hand.
    is_optional: bool,
    properties: Vec<Accepted>,
}

/// The values that a property may have.
#[derive(Clone)]
pub(super) struct Accepted {
    pub property: ClientProperty,
    /// First is that of the newest release. With none, any will do.
    pub values: Vec<String>,
    /// The tag that sets it, if that is not on the member.
    pub site: Option<Site>,
    /// A type in the value that may be an alias of its namesake in another package.
    pub possible_alias: Option<UnknownType>,
}

pub(super) struct Found {
    pub name: String,
    span: Span,
    properties: Vec<(ClientProperty, String, Span)>,
}

type Reader = dyn Fn(&GoFile) -> Vec<Outline> + Send + Sync;

struct OutlinedFile {
    path: String,
    file: GeneratedFile,
    read: Box<Reader>,
}

impl GeneratedFile {
    pub fn new(role: ClientFile, owner: &str, source: Option<Site>) -> Self {
        Self { role, owner: owner.to_owned(), source }
    }

    /// `read` outlines the committed file.
    pub fn at(
        self,
        path: String,
        read: impl Fn(&GoFile) -> Vec<Outline> + Send + Sync + 'static,
    ) -> ExpectedFile {
        let content =
            Box::new(OutlinedFile { path: path.clone(), file: self, read: Box::new(read) });
        ExpectedFile { path, content }
    }

    pub fn difference(&self, fault: ClientFault, span: Option<Span>) -> Difference {
        let fact =
            Fact::Client(ClientDifference { file: self.role, owner: self.owner.clone(), fault });
        Difference { span, source: self.source.clone(), fact }
    }
}

impl Comparable for OutlinedFile {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let only = |fault, span| Drift {
            differences: vec![self.file.difference(fault, span)],
            gaps: Vec::new(),
        };
        let Some(tree) = committed.file else {
            return if self.file.source.is_some() {
                only(ClientFault::NoFile, None)
            } else {
                Drift::default()
            };
        };
        let code = GoFile::of_text(self.path.clone(), tree.text().to_owned());
        if let Some(fault) = &code.fault {
            return only(
                ClientFault::Unreadable(fault.message.clone()),
                Some(fault.offset..fault.offset),
            );
        }
        let mut comparison =
            Comparison { file: &self.file, drift: Drift::default(), causes: HashSet::default() };
        for outline in (self.read)(&code) {
            comparison.compare(outline, code.clause..code.clause + "package".len());
        }
        comparison.drift
    }
}

struct Comparison<'f> {
    file: &'f GeneratedFile,
    drift: Drift,
    /// A field or a tag may show in many places of a file, and is reported at the first.
    causes: HashSet<Cause>,
}

#[derive(PartialEq, Eq, Hash)]
enum Cause {
    Line { path: String, offset: usize },
    LostField(String),
}

impl Comparison<'_> {
    fn compare(&mut self, outline: Outline, package_clause: Span) {
        let Outline { member, owner, expected, found, unknown } = outline;
        self.drift.gaps.extend(unknown.into_iter().map(Gap::Unknown));
        let (owner, site, span) = owner.unwrap_or((self.file.owner.clone(), None, package_clause));
        let owner = GeneratedFile {
            role: self.file.role,
            owner,
            source: site.or(self.file.source.clone()),
        };
        let by_name: HashMap<_, _> = found.iter().map(|found| (&found.name, found)).collect();
        let names: HashSet<_> = expected.iter().map(|expected| &expected.name).collect();
        let mut missing = Vec::new();
        for expected in &expected {
            match by_name.get(&expected.name) {
                Some(found) => self.compare_properties(&owner, member, expected, found),
                None if !expected.is_optional && self.is_new_field(member, expected) => {
                    missing.push(expected)
                }
                None => {}
            }
        }
        let mut left_over: Vec<_> =
            found.iter().filter(|found| !names.contains(&found.name)).collect();
        left_over.retain(|found| {
            member != ClientMember::Field
                || self.causes.insert(Cause::LostField(found.name.clone()))
        });

        let mut report = |missing: &[&Expected], left_over: &[&Found]| {
            let fault = ClientFault::Members {
                member,
                missing: missing.iter().map(|expected| expected.name.clone()).collect(),
                left_over: left_over.iter().map(|found| found.name.clone()).collect(),
            };
            let span = left_over.first().map_or(&span, |found| &found.span).clone();
            self.add(
                owner.difference(fault, Some(span)),
                missing.first().and_then(|expected| expected.site.as_ref()),
            );
        };
        // Each field has a line of its own to lead to. One tag, or one new kind, brings many of the others.
        let is_rename = missing.len() == 1 && left_over.len() == 1;
        if member == ClientMember::Field && !is_rename {
            missing.iter().for_each(|expected| report(&[expected], &[]));
            left_over.iter().for_each(|found| report(&[], &[found]));
        } else if missing.len() + left_over.len() > 0 {
            report(&missing, &left_over);
        }
    }

    fn compare_properties(
        &mut self,
        owner: &GeneratedFile,
        member: ClientMember,
        expected: &Expected,
        found: &Found,
    ) {
        for accepted in &expected.properties {
            let stated =
                found.properties.iter().find(|(property, ..)| *property == accepted.property);
            let (Some((property, committed, span)), Some(wanted)) =
                (stated, accepted.values.first())
            else {
                continue;
            };
            if accepted.values.contains(committed) {
                continue;
            }
            if let Some(unknown) = &accepted.possible_alias
                && committed.ends_with(&format!(".{}", unknown.name))
            {
                self.drift.gaps.push(Gap::Unknown(unknown.clone()));
                continue;
            }
            let site = accepted.site.as_ref().or(expected.site.as_ref());
            if site.is_none_or(|site| self.is_new_cause(site)) {
                let fault = ClientFault::Property {
                    property: *property,
                    member,
                    name: found.name.clone(),
                    committed: committed.clone(),
                    expected: wanted.clone(),
                };
                self.add(owner.difference(fault, Some(span.clone())), site);
            }
        }
    }

    /// Any other member counts as new.
    fn is_new_field(&mut self, member: ClientMember, expected: &Expected) -> bool {
        member != ClientMember::Field
            || expected.site.as_ref().is_none_or(|site| self.is_new_cause(site))
    }

    fn is_new_cause(&mut self, site: &Site) -> bool {
        self.causes.insert(Cause::Line { path: site.file.path.clone(), offset: site.span.end })
    }

    fn add(&mut self, difference: Difference, nearer_source: Option<&Site>) {
        let source = nearer_source.cloned().or(difference.source);
        self.drift.differences.push(Difference { source, ..difference });
    }
}

impl Outline {
    pub fn new(
        member: ClientMember,
        expected: impl IntoIterator<Item = Expected>,
        found: impl IntoIterator<Item = Found>,
    ) -> Self {
        Self {
            member,
            owner: None,
            expected: Vec::from_iter(expected),
            found: Vec::from_iter(found),
            unknown: Vec::new(),
        }
    }

    pub fn of_owner(self, name: &str, site: Option<Site>, span: Span) -> Self {
        Self { owner: Some((name.to_owned(), site, span)), ..self }
    }
}

impl Expected {
    pub fn new(name: impl Into<String>, site: impl Into<Option<Site>>) -> Self {
        Self { name: name.into(), site: site.into(), is_optional: false, properties: Vec::new() }
    }

    pub fn optional_if(self, is_optional: bool) -> Self {
        Self { is_optional: self.is_optional || is_optional, ..self }
    }

    pub fn with(mut self, accepted: Accepted) -> Self {
        self.properties.push(accepted);
        self
    }
}

impl Accepted {
    pub fn one_of(property: ClientProperty, values: impl IntoIterator<Item = String>) -> Self {
        Self { property, values: Vec::from_iter(values), site: None, possible_alias: None }
    }

    pub fn only(property: ClientProperty, value: impl Into<String>) -> Self {
        Self::one_of(property, [value.into()])
    }

    pub fn set_at(self, site: Option<Site>) -> Self {
        Self { site, ..self }
    }
}

impl Found {
    pub fn new(name: impl Into<String>, span: &Span) -> Self {
        Self { name: name.into(), span: span.clone(), properties: Vec::new() }
    }

    /// A property that the file does not state is not compared.
    pub fn with(
        mut self,
        property: ClientProperty,
        stated: Option<(impl Into<String>, Span)>,
    ) -> Self {
        self.properties.extend(stated.map(|(value, span)| (property, value.into(), span)));
        self
    }

    /// For a property that is stated where the member's name is.
    pub fn with_value(self, property: ClientProperty, value: Option<impl Into<String>>) -> Self {
        let span = self.span.clone();
        self.with(property, value.map(|value| (value, span)))
    }
}
