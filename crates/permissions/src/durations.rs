//! The string fields of API types that code hands to `time.ParseDuration` as they are.

use std::sync::Arc;

use crdvet_gosource::syntax::TypeExpr;
use crdvet_gosource::{GoPackage, Site};
use foldhash::HashSet;

use crate::flow::{Analysis, Purpose};
use crate::index::Index;
use crate::value::FieldId;

pub(crate) const PARSE_DURATION: &str = "ParseDuration(";

pub struct ParsedDuration {
    /// The declaration of the field.
    pub field: Site,
    pub call: Site,
}

#[derive(Default)]
pub(crate) struct DurationUses {
    pub parsed: Vec<(FieldId, Site)>,
    /// Other code looks into these, so it may deal with what is no duration, or refuse it in a webhook.
    pub inspected: HashSet<FieldId>,
}

pub fn may_parse_durations(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"time.ParseDuration(").is_some()
}

/// The names of a package's functions that take a string and parse a duration.
pub fn duration_helpers(package: &GoPackage) -> impl Iterator<Item = &str> {
    let is_text = |written: &TypeExpr| written.pointee_name().is_some_and(|it| it.name == "string");
    let files = package.files.iter().filter(|file| may_parse_durations(file.text.as_bytes()));
    let helpers = files.flat_map(move |file| {
        file.functions.iter().filter(move |function| {
            function.signature.parameters.iter().any(|parameter| is_text(&parameter.definition))
                && file.text[function.span.clone()].contains(PARSE_DURATION)
        })
    });
    helpers.map(|function| function.name.as_str())
}

/// `packages` are those of the API, and those that parse durations or call a helper that does.
pub fn parsed_durations(packages: &[Arc<GoPackage>]) -> Vec<ParsedDuration> {
    let helpers = packages
        .iter()
        .flat_map(|package| duration_helpers(package))
        .map(|name| format!("{name}("));
    let calls: Vec<_> = helpers.chain([PARSE_DURATION.to_owned()]).collect();
    let index = Index::new(packages);
    let mut analysis = Analysis::new(&index, Purpose::Durations);
    let has_call = |id: &_| calls.iter().any(|call| index.text_of(*id).contains(call));
    analysis.follow(index.functions().filter(has_call));
    let DurationUses { mut parsed, inspected } = analysis.durations;
    parsed.retain(|(field, _)| !inspected.contains(field));
    parsed.sort_by(|(a, a_call), (b, b_call)| (a, a_call.key()).cmp(&(b, b_call.key())));
    parsed.dedup_by_key(|(field, _)| *field);
    let describe = |(field, call)| {
        let (file, declaration) = index.field(field);
        ParsedDuration { field: index.site(file, declaration.span.clone()), call }
    };
    parsed.into_iter().map(describe).collect()
}
