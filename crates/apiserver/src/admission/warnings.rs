//! What the server warns of in a CRD that it accepts.
//!
//! Upstream: apiextensions-apiserver's `registry/customresourcedefinition/strategy.go`
//! (`WarningsOnCreate`).

use crdvet_golang::strconv::quote;
use crdvet_schema::{Crd, Keyword, Keywords, ListType, Release, Schema, Type};
use foldhash::HashSet;

use crate::compiled::is_known_format;

/// A warning, at the first schema that calls for it.
#[derive(Clone)]
pub struct CrdWarning<'a> {
    pub kind: CrdWarningKind,
    pub message: String,
    pub version: usize,
    pub schema: Schema<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrdWarningKind {
    UnknownFormat,
    /// A set whose items are objects or lists.
    CompositeSet,
}

pub(super) fn of<'a>(crd: &'a Crd<'a>, release: Release) -> Vec<CrdWarning<'a>> {
    const CONCERNED: Keywords = Keywords::of(&[Keyword::Format, Keyword::ListType]);
    let (mut warnings, mut seen) = (Vec::new(), HashSet::default());
    for version in crd.versions().filter(|_| release >= Release::V1_34) {
        let roots = version.schema().filter(|root| root.keywords_below().intersects(CONCERNED));
        for schema in roots.into_iter().flat_map(Schema::descendants) {
            let found = [
                (CrdWarningKind::UnknownFormat, unknown_format(schema, release)),
                (CrdWarningKind::CompositeSet, composite_set(schema, release)),
            ];
            for (kind, message) in found {
                if let Some(message) = message.filter(|message| seen.insert(message.clone())) {
                    warnings.push(CrdWarning { kind, message, version: version.index(), schema });
                }
            }
        }
    }
    warnings
}

fn unknown_format(schema: Schema<'_>, release: Release) -> Option<String> {
    let is_checked = release >= Release::V1_36 || schema.declared_type() == Some(Type::String);
    let format = is_checked.then(|| schema.text(Keyword::Format))??;
    (!format.is_empty() && !is_known_format(format, schema.declared_type(), release))
        .then(|| format!("unrecognized format {}", quote(format)))
}

fn composite_set(schema: Schema<'_>, release: Release) -> Option<String> {
    if release < Release::V1_37 || schema.list_type() != Some(ListType::Set) {
        return None;
    }
    let items = schema
        .items()?
        .declared_type()
        .filter(|item_type| matches!(item_type, Type::Object | Type::Array))?;
    Some(format!(
        "x-kubernetes-list-type: set for items of type {} is not supported by server-side apply or CEL validation rules",
        quote(items.as_str())
    ))
}
