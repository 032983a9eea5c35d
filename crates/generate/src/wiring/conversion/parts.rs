//! The parts of a conversion's source that its code mentions, and what that leaves out.

use crdvet_gosource::syntax::Site;
use crdvet_gosource::{Program, TypeRef};
use foldhash::{HashMap, HashSet};

use super::structs::{Member, members, struct_of};

/// A recursive type has parts without end. Below this depth, they count as handed on whole.
const MAX_DEPTH: usize = 16;

/// What a webhook's answer must keep (`validateConvertedObject` in apiextensions-apiserver), and what the server
/// takes from it (`restoreObjectMeta`). The namespace is left out, since a kind may have none.
const KEPT_METADATA: [(&str, &str); 4] =
    [("Name", "name"), ("UID", "uid"), ("Labels", "labels"), ("Annotations", "annotations")];

/// A tree by Go names. The elements of a slice or a map are the same part as the collection.
pub(super) struct Parts {
    parts: Vec<Part>,
    /// The names of the fields that the code sets to a constant, which drops their value on purpose.
    pub overwritten: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PartId(usize);

#[derive(Default)]
struct Part {
    fields: HashMap<String, PartId>,
    depth: usize,
    is_whole: bool,
    /// The hand-written functions that read its fields, each with how often.
    readers: Vec<(Handler, usize)>,
}

#[derive(Clone)]
pub(super) struct Handler {
    pub site: Site,
    pub name: String,
}

pub(super) struct Loss {
    pub handler: Handler,
    pub path: String,
    /// The struct and the field, which are the same wherever that struct is used.
    pub identity: (TypeRef, String),
}

impl Parts {
    pub const ROOT: PartId = PartId(0);

    pub fn new(entry: Handler) -> Self {
        Self {
            parts: vec![Part { readers: vec![(entry, 0)], ..Part::default() }],
            overwritten: HashSet::default(),
        }
    }

    pub fn field(&mut self, of: PartId, name: &str, reader: &Handler) -> PartId {
        let new = PartId(self.parts.len());
        let parent = &mut self.parts[of.0];
        if parent.is_whole || parent.depth == MAX_DEPTH {
            parent.is_whole = true;
            return of;
        }
        match parent.readers.iter_mut().find(|(known, _)| known.site.key() == reader.site.key()) {
            Some((_, count)) => *count += 1,
            None => parent.readers.push((reader.clone(), 1)),
        }
        let (field, depth) =
            (*parent.fields.entry(name.to_owned()).or_insert(new), parent.depth + 1);
        self.parts.extend((field == new).then(|| Part { depth, ..Part::default() }));
        field
    }

    pub fn hand_on(&mut self, part: PartId) {
        self.parts[part.0].is_whole = true;
    }

    pub fn is_whole(&self, part: PartId) -> bool {
        self.parts[part.0].is_whole
    }

    /// Those nearest the top come first.
    pub fn losses(&self, program: &Program<'_>, from: &TypeRef, to: &TypeRef) -> Vec<Loss> {
        let mut comparison = Comparison { parts: self, program, losses: Vec::new() };
        let root = &self.parts[Self::ROOT.0];
        root.handler()
            .into_iter()
            .for_each(|entry| comparison.structs(root, entry, (from, to), ""));
        comparison.losses.sort_by_key(|loss| loss.path.matches('.').count());
        comparison.losses
    }
}

impl Part {
    /// The function in which a line for one more field belongs.
    fn handler(&self) -> Option<&Handler> {
        self.readers.iter().rev().max_by_key(|(_, count)| count).map(|(reader, _)| reader)
    }
}

struct Comparison<'a> {
    parts: &'a Parts,
    program: &'a Program<'a>,
    losses: Vec<Loss>,
}

impl<'a> Comparison<'a> {
    fn structs(
        &mut self,
        part: &'a Part,
        outer: &'a Handler,
        types: (&TypeRef, &TypeRef),
        prefix: &str,
    ) {
        for (source, target) in shared_fields(self.program, types) {
            let (mut reached, mut handler, mut route) = (Some(part), outer, source.route.iter());
            while let Some(inner) = reached.filter(|inner| !inner.is_whole)
                && let Some(name) = route.next()
            {
                handler = inner.handler().unwrap_or(handler);
                reached = inner.fields.get(name).map(|id| &self.parts.parts[id.0]);
            }
            let path = format!("{prefix}{}", source.json_name());
            let mut lose = |path: String, field: &str| {
                let identity = (source.owner.clone(), field.to_owned());
                self.losses.push(Loss { handler: handler.clone(), path, identity });
            };
            let types = source.of_type.as_ref().zip(target.of_type.as_ref());
            let is_struct = |declared| struct_of(self.program, declared).is_some();
            let structs = types.filter(|(from, to)| is_struct(from) && is_struct(to));
            match reached {
                Some(inner) if inner.is_whole => {}
                Some(inner) if source.is_metadata() => {
                    // The metadata of a template has no name or UID that must be kept.
                    let kept = &KEPT_METADATA[if prefix.is_empty() { 0 } else { 2 }..];
                    for (name, json) in
                        kept.iter().filter(|(name, _)| !inner.fields.contains_key(*name))
                    {
                        lose(format!("{path}.{json}"), name);
                    }
                }
                Some(inner) => structs
                    .into_iter()
                    .for_each(|types| self.structs(inner, handler, types, &format!("{path}."))),
                None if self.parts.overwritten.contains(target.field.go_name()) => {}
                None if structs
                    .is_some_and(|types| shared_fields(self.program, types).is_empty()) => {}
                None => lose(path, source.field.go_name()),
            }
        }
    }
}

/// The fields that both structs have, by their name in Go or else in JSON.
fn shared_fields(program: &Program<'_>, (from, to): (&TypeRef, &TypeRef)) -> Vec<(Member, Member)> {
    let data_of = |declared| {
        let mut all = members(program, declared, Member::is_inline);
        all.retain(|member| {
            let is_entered =
                member.is_inline() && !member.is_metadata() && !member.hides_fields(program);
            member.field.is_exported()
                && !is_entered
                && member.field.json.as_ref().is_none_or(|tag| !tag.is_skipped)
        });
        all
    };
    let mut targets = data_of(to);
    let paired = data_of(from).into_iter().filter_map(|source| {
        let by_go_name =
            targets.iter().position(|target| target.field.go_name() == source.field.go_name());
        let by_json_name =
            || targets.iter().position(|target| target.json_name() == source.json_name());
        let target = targets.remove(by_go_name.or_else(by_json_name)?);
        Some((source, target))
    });
    paired.collect()
}
