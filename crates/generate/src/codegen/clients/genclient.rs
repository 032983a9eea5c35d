//! What the `+genclient` tags of a type ask for (client-gen's generators/util/tags.go).

use std::sync::Arc;

use crdvet_gosource::{GoPackage, Program, Site, TypeRef};

use super::ClientProperty;
use super::outline::{Accepted, Expected};
use crate::codegen::gengo_types::{capitalized, members_of};
use crate::codegen::tags::{Comments, Tag};

/// `SupportedVerbs`.
pub(super) const VERBS: [&str; 11] = [
    "create",
    "update",
    "updateStatus",
    "delete",
    "deleteCollection",
    "get",
    "list",
    "watch",
    "patch",
    "apply",
    "applyStatus",
];
const READONLY_VERBS: [&str; 3] = ["get", "list", "watch"];

/// A type for which a client is made.
#[derive(Clone)]
pub(super) struct ClientKind {
    pub declared: TypeRef,
    pub is_namespaced: bool,
    pub has_no_verbs: bool,
    /// It has `+genclient:noStatus`.
    pub refuses_status: bool,
    pub extensions: Vec<Extension>,
    scope_tag: Option<Site>,
    status_member: Option<Site>,
    skipped_verbs: Vec<String>,
    resource_name: Option<(String, Site)>,
}

/// `+genclient:method=NAME,verb=VERB,...`. An argument that is not given is empty.
#[derive(Clone)]
pub(super) struct Extension {
    pub method: String,
    pub verb: String,
    pub subresource: String,
    /// These two may start with an import path.
    pub input: String,
    pub result: String,
    pub site: Site,
}

/// Those with `+genclient`, in the order of the source.
pub(super) fn client_kinds(program: &Program<'_>, package: &Arc<GoPackage>) -> Vec<ClientKind> {
    let tagged = package.types().filter(has_genclient_tag);
    tagged.map(|declared| ClientKind::read(program, &declared)).collect()
}

pub(super) fn has_genclient_tag(declared: &TypeRef) -> bool {
    !declared.declaration().is_alias && Comments::of_type(declared).value("genclient").is_some()
}

impl ClientKind {
    pub fn read(program: &Program<'_>, declared: &TypeRef) -> Self {
        let comments = Comments::of_type(declared);
        let tag = |name| comments.named(name).next();
        let verbs_in =
            |name| comments.value(name).map(|verbs| verbs.split(',').collect::<Vec<_>>());
        let mut only_verbs = verbs_in("genclient:onlyVerbs");
        if tag("genclient:readonly").is_some() {
            only_verbs.get_or_insert_default().extend(READONLY_VERBS);
        }
        let skipped_verbs = match only_verbs {
            Some(only) => VERBS.into_iter().filter(|verb| !only.contains(verb)).collect(),
            None => verbs_in("genclient:skipVerbs").unwrap_or_default(),
        };
        let mut members = members_of(program, declared).into_iter().flatten();
        let scope_tag = tag("genclient:nonNamespaced").map(|tag| tag.site());
        let resource_name = tag("resourceName").filter(|tag| !tag.value.is_empty());
        Self {
            declared: declared.clone(),
            is_namespaced: scope_tag.is_none(),
            has_no_verbs: tag("genclient:noVerbs").is_some(),
            refuses_status: tag("genclient:noStatus").is_some(),
            extensions: comments.named("genclient:method").map(Extension::read).collect(),
            scope_tag,
            status_member: members.find(|member| member.name == "Status").map(|member| member.site),
            skipped_verbs: skipped_verbs.into_iter().map(str::to_owned).collect(),
            resource_name: resource_name.map(|tag| (tag.value.to_owned(), tag.site())),
        }
    }

    pub fn name(&self) -> &str {
        self.declared.name()
    }

    /// Its `+genclient`, or else its name.
    pub fn tag_site(&self) -> Site {
        let tag = Comments::of_type(&self.declared).named("genclient").next();
        tag.map_or_else(|| self.declared.site(), |tag| tag.site())
    }

    /// That of its file in each generator's folder.
    pub fn file_name(&self) -> String {
        format!("{}.go", self.name().to_lowercase())
    }

    /// `HasVerb`, which takes no notice of `+genclient:noVerbs`.
    pub fn has_verb(&self, verb: &str) -> bool {
        !self.skipped_verbs.iter().any(|skipped| skipped == verb)
    }

    /// The member `Status`, if it has methods of its own (`genStatus`).
    pub fn status(&self) -> Option<&Site> {
        self.status_member.as_ref().filter(|_| !self.refuses_status)
    }

    pub fn make_cluster_scoped(&mut self, marker: Site) {
        (self.is_namespaced, self.scope_tag) = (false, Some(marker));
    }

    pub fn scope(&self) -> Accepted {
        Accepted::only(ClientProperty::Scope, scope_name(self.is_namespaced))
            .set_at(self.scope_tag.clone())
    }

    /// `--plural-exceptions` can give a kind any plural, so that is taken from the committed code.
    pub fn resource(&self, committed_plural: &str) -> Accepted {
        match &self.resource_name {
            Some((name, site)) => {
                Accepted::only(ClientProperty::Resource, name).set_at(Some(site.clone()))
            }
            None => Accepted::only(ClientProperty::Resource, committed_plural.to_lowercase()),
        }
    }

    /// The kind as a member of a file, with what any such file may state about it.
    pub fn expected(&self) -> Expected {
        let package = Accepted::only(ClientProperty::Package, &self.declared.package.import_path);
        Expected::new(self.name(), self.declared.site()).with(self.scope()).with(package)
    }

    /// What gengo's `pluralNamer` makes of it without exceptions.
    pub fn regular_plural(&self) -> String {
        let name = capitalized(self.name());
        let less = |letters: usize| &name[..name.len() - letters];
        match name.as_bytes() {
            [] | [_] => name,
            [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => format!("{name}es"),
            [.., before, b'y'] if b"bcdfghjklmnpqrstvwxyz".contains(before) => {
                format!("{}ies", less(1))
            }
            [.., b'f', b'e'] => format!("{}ves", less(2)),
            [.., b'f'] => format!("{}ves", less(1)),
            _ => format!("{name}s"),
        }
    }
}

impl Extension {
    fn read(tag: Tag<'_>) -> Self {
        let argument = |wanted: &str| {
            let mut pairs = tag.value.split(',').skip(1).filter_map(|pair| pair.split_once('='));
            pairs
                .find(|(key, _)| key.trim() == wanted)
                .map_or("", |(_, value)| value.trim())
                .to_owned()
        };
        Self {
            method: tag.value.split(',').next().unwrap_or_default().to_owned(),
            verb: argument("verb"),
            subresource: argument("subresource"),
            input: argument("input"),
            result: argument("result"),
            site: tag.site(),
        }
    }
}

pub(super) fn scope_name(is_namespaced: bool) -> &'static str {
    if is_namespaced { "namespaced" } else { "cluster-scoped" }
}
