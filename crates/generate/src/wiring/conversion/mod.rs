//! Hand-written conversions that lose data.
//!
//! A value that is never read cannot arrive. So only the source is followed through the code (`reads.rs`), and
//! each field that both versions have must be read, or lie in something that is handed on whole.

mod expressions;
mod parts;
mod reads;
mod statements;
mod structs;

use std::sync::Arc;

use crdvet_gosource::syntax::{ExprKind, Function, Node, Site, StatementKind};
use crdvet_gosource::{GoPackage, TypeRef};
use foldhash::HashSet;

use super::Wiring;
use super::scope::FileScope;
use crate::crd::is_kind;
use parts::Loss;
use reads::{Reader, Source};

pub struct LossyConversion {
    /// The name of the function that reads the neighbours of the lost fields. It may be a helper.
    pub function: Site,
    /// With its receiver, as in `Kiln.ConvertTo`.
    pub function_name: String,
    pub caller: ConversionCaller,
    pub from: TypeRef,
    pub to: TypeRef,
    /// Paths in JSON from `from`, such as `spec.fuel` and `metadata`.
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConversionCaller {
    /// A conversion webhook calls `ConvertTo` and `ConvertFrom`.
    Webhook,
    /// A scheme calls `Convert_…`.
    Scheme,
}

/// A function at which a conversion starts.
struct Entry<'a> {
    scope: FileScope<'a>,
    function: &'a Function,
    caller: ConversionCaller,
    source: Source,
    from: TypeRef,
    to: TypeRef,
}

pub(super) fn lossy(wiring: &Wiring<'_>) -> Vec<LossyConversion> {
    let mut reader = Reader::new(wiring.program);
    let (mut followed, mut losses) = (HashSet::default(), Vec::new());
    for entry in wiring.whole_packages().flat_map(|package| entries(wiring, package)) {
        let Some(reads) = reader.read(&entry.scope, entry.function, entry.source, &entry.from)
        else {
            continue;
        };
        let lost = reads.parts.losses(wiring.program, &entry.from, &entry.to);
        followed.extend(reads.followed);
        losses.push((entry, lost));
    }
    // A caller may make up for what a conversion leaves out, so one that is called is judged with its caller.
    losses.retain(|(entry, _)| {
        !followed.contains(&(entry.scope.file.path.clone(), entry.function.span.start))
    });

    let (mut conversions, mut seen) = (Vec::<LossyConversion>::new(), HashSet::default());
    for (entry, lost) in losses {
        let first = conversions.len();
        for Loss { handler, path, identity } in lost {
            if !seen.insert((handler.site.file.path.clone(), handler.site.span.start, identity)) {
                continue;
            }
            match conversions[first..]
                .iter_mut()
                .find(|known| known.function.key() == handler.site.key())
            {
                Some(known) => known.fields.push(path),
                None => conversions.push(LossyConversion {
                    function: handler.site,
                    function_name: handler.name,
                    caller: entry.caller,
                    from: entry.from.clone(),
                    to: entry.to.clone(),
                    fields: vec![path],
                }),
            }
        }
    }
    conversions
}

fn entries<'a>(wiring: &Wiring<'a>, package: &'a Arc<GoPackage>) -> Vec<Entry<'a>> {
    let by_hand = package.files.iter().filter(|file| !reads::is_generated(file));
    let functions =
        by_hand.flat_map(|file| file.functions.iter().map(move |function| (file, function)));
    let entry = |(file, function): (_, &'a Function)| {
        let scope = FileScope::new(wiring.program, package, file);
        let parameters = &function.signature.parameters;
        let (caller, source, from, to) = match (&function.receiver, &*function.name) {
            (None, name) if name.starts_with("Convert_") => {
                let [from, to] =
                    [0, 1].map(|index| scope.element_type(&parameters.get(index)?.definition));
                (ConversionCaller::Scheme, Source::Parameter(0), from?, to?)
            }
            (Some(receiver), name @ ("ConvertTo" | "ConvertFrom")) => {
                let spoke = package
                    .get(&receiver.type_name)
                    .filter(|kind| is_kind(wiring.program, kind))?;
                let hub = hub_of(wiring, &scope, function, &spoke)?;
                match name {
                    "ConvertTo" => (ConversionCaller::Webhook, Source::Receiver, spoke, hub),
                    _ => (
                        ConversionCaller::Webhook,
                        Source::Parameter(parameters.len().checked_sub(1)?),
                        hub,
                        spoke,
                    ),
                }
            }
            _ => return None,
        };
        Some(Entry { scope, function, caller, source, from, to })
    };
    functions.filter_map(entry).collect()
}

/// The one other version that a method asserts its argument to be, or else the kind's version with a `Hub` method.
fn hub_of(
    wiring: &Wiring<'_>,
    scope: &FileScope<'_>,
    method: &Function,
    spoke: &TypeRef,
) -> Option<TypeRef> {
    let mut asserted = HashSet::default();
    scope.file.body(method).ok()?.walk(&mut |node| match node {
        Node::Expr(expression)
            if let ExprKind::Assertion { asserted: Some(written), .. } = &expression.kind =>
        {
            asserted.extend(scope.element_type(written));
        }
        Node::Statement(statement)
            if let StatementKind::TypeSwitch { cases, .. } = &statement.kind =>
        {
            let written = cases.iter().flat_map(|case| &case.values);
            asserted.extend(written.filter_map(|written| scope.type_written_as(written)));
        }
        _ => {}
    });
    asserted.retain(|other| other != spoke && other.name() == spoke.name());
    if !asserted.is_empty() {
        return (asserted.len() == 1).then(|| asserted.into_iter().next())?;
    }
    let kinds = wiring.kinds.iter().map(|(kind, _)| &kind.versions);
    let mut versions = kinds
        .filter(|versions| versions.iter().any(|version| version.declared == *spoke))
        .flatten();
    let hub = versions.find(|version| version.declared.method("Hub").is_some())?;
    Some(hub.declared.clone()).filter(|hub| hub != spoke)
}
