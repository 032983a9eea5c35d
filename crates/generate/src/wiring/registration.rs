//! Kinds that no code adds to a scheme (`Scheme.AddKnownTypes` in apimachinery's pkg/runtime).

use std::sync::Arc;

use crdvet_gosource::files::folder_of;
use crdvet_gosource::syntax::{Expr, ExprKind, GoFile, Node, Site};
use crdvet_gosource::{GoPackage, TypeRef};
use foldhash::{HashMap, HashSet};

use super::Wiring;
use super::scope::{FileScope, hidden_files};
use crate::ApiKind;
use crate::codegen::tags::Comments;

pub struct UnregisteredKind {
    pub declared: TypeRef,
    /// It is the list of a kind that is registered.
    pub is_list: bool,
    /// Where its package registers others.
    pub registration: Option<Site>,
}

/// The types that some files register, each with the first place that does.
#[derive(Default)]
struct Registrations(HashMap<TypeRef, Site>);

pub(super) fn unregistered(wiring: &Wiring<'_>) -> Vec<UnregisteredKind> {
    let served = wiring.kinds.iter().filter(|(kind, crd)| crd.is_some() || is_served(kind));
    let versions =
        served.flat_map(|(kind, _)| &kind.versions).filter(|version| !version.is_skipped);
    let kinds: Vec<_> =
        versions.map(|version| &version.declared).filter(|kind| is_object(kind)).collect();
    let mut registered = Registrations::default();
    // By folder: whether the package means to register its kinds.
    let mut has_scheme = HashMap::<&str, bool>::default();
    for package in kinds.iter().map(|kind| &kind.package) {
        has_scheme
            .entry(&package.folder)
            .or_insert_with(|| package.is_whole() && registered.add_package(wiring, package));
    }
    let lists = kinds.iter().filter_map(|kind| list_of(kind));
    let mut suspects: Vec<_> = kinds.iter().copied().cloned().chain(lists).collect();
    suspects.retain(|kind| has_scheme[&*kind.package.folder] && !registered.0.contains_key(kind));
    if suspects.is_empty() {
        return Vec::new();
    }
    // An `install` package or a `main` may register them.
    let words: Vec<_> = suspects.iter().map(|kind| format!(".{}{{}}", kind.name())).collect();
    for file in (wiring.search)(&words).iter().filter(|file| may_register(file)) {
        if let Some(package) = wiring.program.package(folder_of(&file.path)) {
            registered.add_file(&FileScope::new(wiring.program, &package, file));
        }
    }
    suspects.retain(|kind| !registered.0.contains_key(kind));
    let lists_of_suspects: HashSet<_> = suspects.iter().filter_map(list_of).collect();
    let fault = |declared: &TypeRef| UnregisteredKind {
        is_list: !kinds.contains(&declared),
        registration: declared.package.types().find_map(|other| registered.0.get(&other)).cloned(),
        declared: declared.clone(),
    };
    suspects.iter().filter(|kind| !lists_of_suspects.contains(kind)).map(fault).collect()
}

/// Other structs embed the metadata too, such as templates and the options of a subresource.
fn is_served(kind: &ApiKind) -> bool {
    kind.versions.iter().any(|version| {
        version.has_crd_marker || Comments::of_type(&version.declared).value("genclient").is_some()
    })
}

/// Only a `runtime.Object` can be registered. An alias is registered as its target.
fn is_object(declared: &TypeRef) -> bool {
    let asks_for_the_method = Comments::of_type(declared).tags().any(|tag| match tag.name {
        "kubebuilder:object:root" => tag.value != "false",
        "k8s:deepcopy-gen:interfaces" => tag.value.contains("runtime.Object"),
        _ => false,
    });
    !declared.declaration().is_alias
        && (asks_for_the_method || declared.method("DeepCopyObject").is_some())
}

fn list_of(kind: &TypeRef) -> Option<TypeRef> {
    kind.package.get(&format!("{}List", kind.name())).filter(is_object)
}

fn may_register(file: &GoFile) -> bool {
    ["AddKnownType", "Register(", "runtime.Object{"].iter().any(|word| file.text.contains(word))
}

impl Registrations {
    /// Returns whether the package has the means to register its kinds, and no others that cannot be followed.
    fn add_package(&mut self, wiring: &Wiring<'_>, package: &Arc<GoPackage>) -> bool {
        let generated = hidden_files(wiring.program, package, "AddKnownTypes(");
        let files = || package.files.iter().chain(&generated);
        let has = |word| files().any(|file| file.text.contains(word));
        if !has("AddKnownType") && !has("scheme.Builder{") {
            return false;
        }
        let mut are_followed = true;
        for file in files().filter(|file| file.text.contains("{}") || file.text.contains("new(")) {
            are_followed &= self.add_file(&FileScope::new(wiring.program, package, file));
        }
        are_followed
    }

    /// Objects reach `AddKnownTypes` as its arguments, through a builder's `Register`, or in a slice. So every
    /// empty object that is an argument or an element counts. Returns false if a body does not parse.
    fn add_file(&mut self, scope: &FileScope<'_>) -> bool {
        let mut add = |place: &Expr<'_>, value: &Expr<'_>| {
            let is_empty = value.composite().is_none_or(|(_, elements)| elements.is_empty());
            if let Some(declared) = scope.constructed_type(value).filter(|_| is_empty) {
                self.0
                    .entry(declared)
                    .or_insert_with(|| Site::new(&scope.file, place.span.clone()));
            }
        };
        let walked = scope.file.walk(|node| {
            let Node::Expr(expression) = node else { return };
            match &expression.kind {
                ExprKind::Call { function, arguments, .. } if !builds_a_webhook(function) => {
                    arguments.iter().for_each(|argument| add(function, argument));
                }
                ExprKind::Composite { of_type, elements } => {
                    let place = of_type.as_deref().unwrap_or(expression);
                    elements.iter().for_each(|element| add(place, &element.value));
                }
                _ => {}
            }
        });
        walked.is_ok()
    }
}

/// controller-runtime's builders take an empty object too, to look it up in the scheme.
fn builds_a_webhook(function: &Expr<'_>) -> bool {
    matches!(function.last_name(), Some("For" | "NewWebhookManagedBy" | "Owns" | "Watches"))
}
