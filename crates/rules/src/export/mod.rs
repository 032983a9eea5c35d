//! What `crdvet export` says beside the schemas that it writes.

mod unusable_name;

use std::collections::BTreeMap;

use crdvet_document::Node;
use crdvet_schema::Omission;

use crate::Rule;
use crate::words::count;

pub(crate) const RULES: &[&Rule] = &[&unusable_name::RULE];

/// Why a kind gets no schema.
#[derive(Clone, Copy)]
pub(crate) enum ExportFault<'a> {
    /// Its group, kind or version, which the node stands for, is no harmless part of a path.
    UnusableName(Node<'a>, &'a str),
}

pub struct SchemaFile {
    /// `GROUP/KIND_VERSION.json`, in plain ASCII.
    pub path: String,
    pub text: String,
    pub(crate) omissions: BTreeMap<Omission, usize>,
}

/// A notice of what the schemas leave out, if they leave out anything.
pub fn omissions<'s>(schemas: impl Iterator<Item = &'s SchemaFile>) -> Option<String> {
    let mut totals = BTreeMap::<_, usize>::new();
    for (omission, number) in schemas.flat_map(|schema| &schema.omissions) {
        *totals.entry(omission).or_default() += number;
    }
    let describe = |(omission, number): (&Omission, usize)| match omission {
        Omission::CelRule => count(number, "CEL rule"),
        Omission::ListMapKeys => format!("the unique keys of {}", count(number, "list")),
        Omission::Format => format!("{} of Kubernetes's own", count(number, "format")),
        Omission::Pattern => format!("{} that only Go reads", count(number, "pattern")),
        Omission::Junctor => format!("part of {} or `not`", count(number, "`oneOf`")),
    };
    let parts: Vec<_> = totals.into_iter().map(describe).collect();
    (!parts.is_empty()).then(|| {
        format!("JSON Schema cannot express {}; `crdvet validate` checks these", parts.join(", "))
    })
}
