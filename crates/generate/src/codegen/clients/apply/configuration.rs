//! The apply configuration of one type (generators/applyconfiguration.go).

use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::files::{join, name_of};
use crdvet_gosource::syntax::{FieldDecl, GoFile, TypeDecl};
use crdvet_gosource::{GoPackage, Site, TypeRef, UnknownType};
use foldhash::HashSet;

use super::SUFFIX;
use super::graph::{ReferenceGraph, embeds, has_empty_tag, is_configurable};
use super::spelling::{accepted_types, committed_type};
use crate::codegen::ExpectedFile;
use crate::codegen::clients::genclient::{ClientKind, scope_name};
use crate::codegen::clients::inputs::Input;
use crate::codegen::clients::left_over::Unchecked;
use crate::codegen::clients::outline::{Accepted, Expected, Found, GeneratedFile, Outline};
use crate::codegen::clients::typed_client::methods_in;
use crate::codegen::clients::{ClientFile, ClientMember, ClientProperty};
use crate::codegen::gengo_types::{GengoType, StructMember, capitalized, members_of};
use crate::codegen::phrases::Phrases;

/// The scope of a type whose constructor takes no name.
const NO_KIND: &str = "not a kind";

/// The fields of apimachinery's embedded types, whose source is seldom at hand. Some have since been removed.
#[rustfmt::skip]
const META_FIELDS: [(&str, &[&str]); 2] = [
    ("TypeMeta", &["Kind", "APIVersion"]),
    ("ObjectMeta", &[
        "Name", "GenerateName", "Namespace", "SelfLink", "UID", "ResourceVersion", "Generation", "CreationTimestamp",
        "DeletionTimestamp", "DeletionGracePeriodSeconds", "Labels", "Annotations", "OwnerReferences", "Finalizers",
        "ClusterName",
    ]),
];

struct Configuration {
    name: String,
    kind: Option<ClientKind>,
    constructor: Expected,
    fields: Vec<Expected>,
    setters: Setters,
}

/// The `With…` methods for the fields of embedded structs (`generateWithFuncs`).
#[derive(Default)]
struct Setters {
    /// Each with the embedded field that it comes through.
    expected: Vec<(String, Expected)>,
    /// Of two members of one name, the first gets the method.
    taken: HashSet<String>,
    /// An embedded type is generic or has no source, so there may be any others.
    is_open: bool,
    unknown: Vec<UnknownType>,
}

pub(super) fn file(graph: &ReferenceGraph<'_>, input: &Input, declared: &TypeRef) -> ExpectedFile {
    let path = join(&input.output, &format!("{}.go", declared.name().to_lowercase()));
    if let GengoType::Unknown(unknown) = GengoType::underlying(graph.program, declared) {
        return ExpectedFile { path, content: Box::new(Unchecked(unknown)) };
    }
    let kind = input.kinds.iter().find(|kind| kind.declared == *declared).cloned();
    let scope =
        kind.as_ref().map_or(Accepted::only(ClientProperty::Scope, NO_KIND), ClientKind::scope);
    let has_api_version = kind.is_some() || embeds(graph.program, declared, "TypeMeta");
    let api_version = if has_api_version {
        api_versions(input)
    } else {
        Accepted::only(ClientProperty::ApiVersion, "")
    };
    let members = configured_members(graph, declared);
    let mut setters = Setters::default();
    for member in &members {
        setters.add(graph, &declared.package, member, &field_name(member), Depth::Own);
    }
    let configuration = Configuration {
        name: declared.name().to_owned(),
        kind,
        constructor: Expected::new(declared.name(), declared.site()).with(scope).with(api_version),
        fields: members.iter().map(|member| field(graph, &declared.package, member)).collect(),
        setters,
    };
    let source = (!graph.is_optional(declared)).then(|| declared.site());
    let site = declared.site();
    GeneratedFile::new(ClientFile::ApplyConfiguration, declared.name(), source)
        .at(path, move |file| configuration.outline(file, &site))
}

pub(super) fn api_versions(input: &Input) -> Accepted {
    let (groups, version) = (input.groups(), name_of(input.import_path()));
    let with_version = |group: &String| {
        if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
    };
    Accepted::one_of(ClientProperty::ApiVersion, groups.values.iter().map(with_version))
        .set_at(groups.site)
}

fn configured_members(graph: &ReferenceGraph<'_>, declared: &TypeRef) -> Vec<StructMember> {
    let mut members = members_of(graph.program, declared).unwrap_or_default();
    // `blocklisted`.
    let is_hidden = |name: &str| {
        name.starts_with("ZZZ_")
            || (declared.is(META_V1, "ObjectMeta") && matches!(name, "ManagedFields" | "SelfLink"))
    };
    members.retain(|member| is_configurable(member) && !is_hidden(&member.name));
    members
}

/// An embedded alias is known by the type that it stands for.
fn field_name(member: &StructMember) -> String {
    let embedded = member.of_type.pointee().full_name().filter(|_| member.is_embedded);
    embedded.map_or(member.name.as_str(), |(_, name)| name).to_owned()
}

fn field(graph: &ReferenceGraph<'_>, package: &GoPackage, member: &StructMember) -> Expected {
    let tag = member.json.clone().unwrap_or_default();
    let name = if tag.name.is_empty() { &member.name } else { &tag.name };
    // Up to 0.36 the option `inline` decides. Later releases follow encoding/json.
    let inlined = [tag.is_inline, member.is_embedded && tag.name.is_empty()];
    let json_names = inlined.map(|is_inline| if is_inline { String::new() } else { name.clone() });
    let mut types = accepted_types(graph, package, &member.of_type);
    if !member.is_embedded && !matches!(member.of_type, GengoType::Slice(_) | GengoType::Map(..)) {
        types.values.iter_mut().for_each(|spelling| spelling.insert(0, '*'));
    }
    let expected =
        Expected::new(field_name(member), member.site.clone()).optional_if(has_empty_tag(member));
    expected.with(Accepted::one_of(ClientProperty::JsonName, json_names)).with(types)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Own,
    Embedded { is_optional: bool },
}

impl Setters {
    fn add(
        &mut self,
        graph: &ReferenceGraph<'_>,
        package: &GoPackage,
        member: &StructMember,
        through: &str,
        depth: Depth,
    ) {
        if !self.taken.insert(member.name.clone()) {
            return;
        }
        let is_optional = depth == Depth::Embedded { is_optional: true }
            || (depth != Depth::Own && has_empty_tag(member));
        if !member.is_embedded {
            let mut types = accepted_types(graph, package, &member.of_type);
            types.values.iter_mut().for_each(|spelling| spelling.retain(|c| c != '*'));
            // A member of a type with no source may have taken the name.
            types.values.retain(|_| !self.is_open);
            let setter = Expected::new(format!("With{}", member.name), member.site.clone());
            self.expected.push((through.to_owned(), setter.with(types).optional_if(is_optional)));
        } else if let Some((_, names)) =
            META_FIELDS.iter().find(|(name, _)| member.of_type.is_meta(name))
        {
            for name in names.iter().filter(|name| self.taken.insert((**name).to_owned())) {
                self.expected.push((
                    through.to_owned(),
                    Expected::new(format!("With{name}"), None).optional_if(true),
                ));
            }
        } else if let GengoType::Declared(inner) = &member.of_type {
            self.note_unknown(&GengoType::underlying(graph.program, inner));
            for member in configured_members(graph, inner) {
                self.add(graph, package, &member, through, Depth::Embedded { is_optional });
            }
        } else {
            self.is_open |= matches!(member.of_type, GengoType::Other);
            self.note_unknown(&member.of_type);
        }
    }

    fn note_unknown(&mut self, embedded: &GengoType) {
        if let GengoType::Unknown(unknown) = embedded {
            self.is_open = true;
            self.unknown.push(unknown.clone());
        }
    }
}

impl Configuration {
    fn outline(&self, file: &GoFile, site: &Site) -> Vec<Outline> {
        let Some(declared) = file
            .types
            .iter()
            .find(|declared| declared.name.strip_suffix(SUFFIX) == Some(&self.name))
        else {
            return vec![Outline::new(ClientMember::Type, [self.constructor.clone()], [])];
        };
        let fields = declared.fields().iter().map(|field| {
            let spelling = committed_type(file, &field.definition);
            Found::new(committed_name(field), &field.span)
                .with_value(
                    ClientProperty::JsonName,
                    Some(field.json.as_ref().map_or("", |tag| &tag.name)),
                )
                .with_value(
                    ClientProperty::Type,
                    Some(if field.name.is_some() {
                        &spelling
                    } else {
                        spelling.trim_start_matches('*')
                    }),
                )
        });
        let had_status = declared.fields().iter().any(|field| field.go_name() == "Status");
        let has_status = self.fields.iter().any(|field| field.name == "Status");
        let outlines = [
            Some(Outline::new(ClientMember::Field, self.fields.clone(), fields)),
            self.setter_outline(file, declared),
            self.constructor_outline(file),
            // A status that comes or goes is one cause.
            self.extractor_outline(file).filter(|_| had_status == has_status),
        ];
        let of_type = |outline: Outline| {
            outline.of_owner(&self.name, Some(site.clone()), declared.name_span.clone())
        };
        outlines.into_iter().flatten().map(of_type).collect()
    }

    /// `None` if an embedded field is gone, which explains all else.
    fn setter_outline(&self, file: &GoFile, declared: &TypeDecl) -> Option<Outline> {
        let (embedded, direct): (Vec<_>, Vec<_>) =
            declared.fields().iter().partition(|field| field.name.is_none());
        let embedded: Vec<_> = embedded.into_iter().map(committed_name).collect();
        if !embedded.iter().all(|name| self.fields.iter().any(|field| field.name == *name)) {
            return None;
        }
        // The struct's own fields have been compared already.
        let is_own = |setter: &str| {
            direct.iter().any(|field| setter.strip_prefix("With") == Some(field.go_name()))
        };
        let promoted = self.setters.expected.iter().filter(|(through, setter)| {
            embedded.contains(&through.as_str()) && !is_own(&setter.name)
        });
        let expected: Vec<_> = promoted.map(|(_, setter)| setter.clone()).collect();
        let is_known =
            |name: &str| self.setters.expected.iter().any(|(_, setter)| setter.name == name);
        let is_compared = |name: &str| {
            expected.iter().any(|setter| setter.name == name)
                || !(self.setters.is_open || is_own(name) || is_known(name))
        };
        let setters = methods_in(file)
            .filter(|method| method.name.starts_with("With") && is_compared(&method.name));
        let found = setters.map(|setter| {
            let argument = setter
                .signature
                .parameters
                .first()
                .map(|parameter| committed_type(file, &parameter.definition).replace('*', ""));
            Found::new(&setter.name, &setter.name_span).with_value(ClientProperty::Type, argument)
        });
        let found: Vec<_> = found.collect();
        let mut outline = Outline::new(ClientMember::Setter, expected, found);
        outline.unknown.clone_from(&self.setters.unknown);
        Some(outline)
    }

    fn constructor_outline(&self, file: &GoFile) -> Option<Outline> {
        let function = file
            .functions
            .iter()
            .find(|function| function.receiver.is_none() && function.name == self.name)?;
        let scope = match function.signature.parameters.len() {
            0 => NO_KIND,
            count => scope_name(count > 1),
        };
        let api_version = Phrases::of_function(file, function).string("WithAPIVersion ( $");
        // A new `+genclient` brings both, and is one cause.
        let is_kind_as_before = self.kind.is_some() == (scope != NO_KIND);
        let found = Found::new(&self.name, &function.name_span)
            .with_value(ClientProperty::Scope, Some(scope))
            .with(ClientProperty::ApiVersion, api_version.filter(|_| is_kind_as_before));
        Some(Outline::new(ClientMember::Type, [self.constructor.clone()], [found]))
    }

    /// The functions that extract a subresource. They are written only with `--openapi-schema`.
    fn extractor_outline(&self, file: &GoFile) -> Option<Outline> {
        let (kind, prefix) = (self.kind.as_ref()?, format!("Extract{}", self.name));
        let extractors = file
            .functions
            .iter()
            .filter_map(|function| Some((function.name.strip_prefix(&prefix)?, function)));
        let (general, found): (Vec<_>, Vec<_>) =
            extractors.partition(|(suffix, _)| matches!(*suffix, "" | "From"));
        let mut subresources = Vec::new();
        if general.iter().any(|(suffix, _)| *suffix == "From") {
            subresources.extend(kind.status().map(|site| ("status", site.clone())));
            subresources.extend(
                kind.extensions
                    .iter()
                    .map(|extension| (extension.subresource.as_str(), extension.site.clone())),
            );
        } else if general.is_empty() {
            return None;
        } else if !kind.refuses_status {
            // Before 0.35, also for a kind that has no status.
            subresources.push(("status", kind.declared.site()));
        }
        subresources.retain(|(name, _)| !name.is_empty());
        subresources.sort_by_key(|(name, _)| *name);
        subresources.dedup_by_key(|(name, _)| *name);
        let expected = subresources.into_iter().map(|(name, site)| {
            Expected::new(format!("{prefix}{}", capitalized(&name.to_lowercase())), site)
        });
        let found =
            found.into_iter().map(|(_, function)| Found::new(&function.name, &function.name_span));
        Some(Outline::new(ClientMember::Method, expected, found))
    }
}

fn committed_name(field: &FieldDecl) -> &str {
    field
        .name
        .as_deref()
        .unwrap_or_else(|| field.go_name().strip_suffix(SUFFIX).unwrap_or(field.go_name()))
}
