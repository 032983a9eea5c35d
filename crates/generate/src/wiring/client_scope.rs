//! Kinds whose `+genclient` tags ask for another scope than the server has.

use std::sync::Arc;

use crdvet_gosource::files::name_of;
use crdvet_gosource::syntax::{Block, Expr, ExprKind, Node, Site, StatementKind};
use crdvet_gosource::{GoPackage, TypeRef};
use crdvet_schema::Crd;

use super::Wiring;
use super::scope::FileScope;
use crate::ApiKind;
use crate::codegen::CodeGenerator;
use crate::codegen::tags::Comments;

pub struct ClientScopeFault {
    pub declared: TypeRef,
    /// `+genclient:nonNamespaced`, or else `+genclient`.
    pub tag: Site,
    /// The kind's. The client has the other.
    pub scope: ResourceScope,
    pub evidence: ScopeEvidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceScope {
    Cluster,
    Namespaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeEvidence {
    Crd,
    /// `NamespaceScoped` of an aggregated server's storage (`rest.Scoper` in k8s.io/apiserver).
    Storage,
}

impl ResourceScope {
    fn of(is_namespaced: bool) -> Self {
        if is_namespaced { Self::Namespaced } else { Self::Cluster }
    }
}

pub(super) fn faults(wiring: &Wiring<'_>) -> Vec<ClientScopeFault> {
    let kinds: Vec<_> =
        wiring.kinds.iter().filter(|(kind, _)| clients_of(wiring, kind).next().is_some()).collect();
    let needs_storage = kinds.iter().any(|(_, crd)| crd.is_none());
    let with_storage = wiring.whole_packages().filter(|_| needs_storage);
    let stored: Vec<_> = with_storage.flat_map(|package| stored_kinds(wiring, package)).collect();
    let mut faults = Vec::new();
    for (kind, crd) in kinds {
        let Some((scope, evidence)) = served_scope(kind, *crd, &stored) else { continue };
        for declared in kind.versions.iter().map(|version| &version.declared) {
            let comments = Comments::of_type(declared);
            let Some(asking) = comments.named("genclient").next() else { continue };
            let non_namespaced = comments.named("genclient:nonNamespaced").next();
            // Such a client has no method that could use a wrong path.
            let has_no_verbs = comments.value("genclient:noVerbs").is_some()
                && comments.value("genclient:method").is_none();
            if ResourceScope::of(non_namespaced.is_none()) != scope
                && !has_no_verbs
                && has_client(wiring, kind, declared)
            {
                let tag = non_namespaced.unwrap_or(asking).site();
                faults.push(ClientScopeFault { declared: declared.clone(), tag, scope, evidence });
            }
        }
    }
    faults
}

/// The files in which client-gen would write the clients of a kind of this name.
fn clients_of<'a>(wiring: &Wiring<'a>, kind: &ApiKind) -> impl Iterator<Item = &'a str> + use<'a> {
    let name = format!("{}.go", kind.name.to_lowercase());
    let clients = wiring
        .outputs
        .iter()
        .filter(move |(signer, path)| *signer == CodeGenerator::Client && name_of(path) == name);
    clients.map(|(_, path)| path.as_str())
}

/// A package may have the tags, and be given to no generator.
fn has_client(wiring: &Wiring<'_>, kind: &ApiKind, declared: &TypeRef) -> bool {
    let import = format!("\"{}\"", declared.package.import_path);
    let mut texts = clients_of(wiring, kind).filter_map(|path| wiring.program.files().read(path));
    texts.any(|text| memchr::memmem::find(&text, import.as_bytes()).is_some())
}

fn served_scope(
    kind: &ApiKind,
    crd: Option<&Crd<'_>>,
    stored: &[(TypeRef, ResourceScope)],
) -> Option<(ResourceScope, ScopeEvidence)> {
    if let Some(crd) = crd {
        return Some((ResourceScope::of(crd.is_namespaced()), ScopeEvidence::Crd));
    }
    // An internal version has no JSON tags, so it may be missing from the kind's versions.
    let is_of_the_kind = |declared: &TypeRef| {
        let is_at_or_below =
            |folder: &str| std::path::Path::new(folder).starts_with(&declared.package.folder);
        declared.name() == kind.name
            && kind.versions.iter().any(|version| is_at_or_below(&version.declared.package.folder))
    };
    let mut scopes =
        stored.iter().filter(|(declared, _)| is_of_the_kind(declared)).map(|(_, scope)| *scope);
    let first = scopes.next()?;
    scopes.all(|scope| scope == first).then_some((first, ScopeEvidence::Storage))
}

/// The kinds that a registry package makes in `New` or `NewFunc`, if all its storage has one scope.
fn stored_kinds(wiring: &Wiring<'_>, package: &Arc<GoPackage>) -> Vec<(TypeRef, ResourceScope)> {
    let methods = |name: &'static str| {
        let functions = package
            .files
            .iter()
            .flat_map(|file| file.functions.iter().map(move |function| (file, function)));
        functions.filter(move |(_, function)| function.receiver.is_some() && function.name == name)
    };
    let mut answers = methods("NamespaceScoped").map(|(file, method)| {
        Some(ResourceScope::of(result_of(&file.body(method).ok()?)?.name()?.parse().ok()?))
    });
    let Some(Some(served)) = answers.next() else { return Vec::new() };
    if answers.any(|answer| answer != Some(served)) {
        return Vec::new();
    }
    let mut kinds = Vec::new();
    for (file, method) in methods("New") {
        // A subresource's storage has `New` too, and takes its scope from its parent's.
        let receiver =
            method.receiver.as_ref().and_then(|receiver| package.get(&receiver.type_name));
        let (Ok(body), Some(_)) =
            (file.body(method), receiver.as_ref().and_then(|of| of.method("NamespaceScoped")))
        else {
            continue;
        };
        let scope = FileScope::new(wiring.program, package, file);
        kinds.extend(result_of(&body).and_then(|result| scope.constructed_type(result)));
    }
    for file in package.files.iter().filter(|file| file.text.contains("NewFunc")) {
        let scope = FileScope::new(wiring.program, package, file);
        let _ = file.walk(|node| {
            if let Node::Expr(store) = node
                && let Some(ExprKind::Function { body, .. }) =
                    store.field("NewFunc").map(|value| &value.kind)
            {
                kinds.extend(result_of(body).and_then(|result| scope.constructed_type(result)));
            }
        });
    }
    kinds.into_iter().map(|kind| (kind, served)).collect()
}

/// Of a body that is one `return`.
fn result_of<'b, 't>(body: &'b Block<'t>) -> Option<&'b Expr<'t>> {
    match &body.statements[..] {
        [only] if let StatementKind::Return(values) = &only.kind => values.first(),
        _ => None,
    }
}
