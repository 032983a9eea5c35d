//! The schema in internal/internal.go (generators/internal.go), by which `Extract` functions and fake clients
//! merge objects. It is made from OpenAPI, so its fields are those that openapi-gen or controller-gen gives a type.

use crdvet_document::{Node, Tree};
use crdvet_gosource::markers::marker_sites;
use crdvet_gosource::syntax::{GoFile, Span};
use crdvet_gosource::{Basic, Program, Site, TypeRef, UnknownType};
use crdvet_schema::dotted_name;
use foldhash::{HashMap, HashSet};

use super::Runner;
use super::graph::{ReferenceGraph, can_be_applied};
use crate::codegen::ExpectedFile;
use crate::codegen::clients::inputs::Input;
use crate::codegen::clients::outline::{Accepted, Expected, Found, GeneratedFile, Outline};
use crate::codegen::clients::{ClientMember, ClientProperty};
use crate::codegen::gengo_types::{GengoType, StructMember, members_of};
use crate::codegen::phrases::Phrases;
use crate::codegen::tags::Comments;

/// A type with one of these has a schema of its own choosing.
const ENCODING_METHODS: [&str; 5] =
    ["MarshalJSON", "MarshalText", "OpenAPIDefinition", "OpenAPISchemaType", "OpenAPIV3Definition"];
/// So has a type or a field with a marker that starts so.
const RETYPING_MARKERS: [&str; 3] = [
    "+kubebuilder:validation:Type",
    "+kubebuilder:validation:Schemaless",
    "+kubebuilder:validation:XIntOrString",
];
/// How deep lists, maps and the names of them are followed.
const MAX_DEPTH: usize = 8;

/// A struct of the project's.
struct Model {
    declared: TypeRef,
    /// By its import path, and by `+k8s:openapi-model-package`.
    names: Vec<String>,
    /// It must be in a schema that has any kind of its package.
    is_root: bool,
    fields: Vec<Expected>,
    /// It inlines a type that has no source, or that generators treat differently. There may be any other fields.
    is_open: bool,
    unknown: Vec<UnknownType>,
}

pub(super) fn file(
    graph: &ReferenceGraph<'_>,
    inputs: &[Input],
    runner: Runner,
    generated: GeneratedFile,
    path: String,
) -> ExpectedFile {
    let roots: HashSet<_> = inputs
        .iter()
        .flat_map(|input| &input.kinds)
        .filter(|kind| can_be_applied(kind))
        .map(|kind| &kind.declared)
        .collect();
    let mut seen = HashSet::default();
    let types = graph.reachable.iter().filter(|declared| seen.insert(*declared));
    let mut models: Vec<_> = types
        .filter_map(|declared| Model::of(graph.program, declared, roots.contains(declared)))
        .collect();
    models.sort_by(|a, b| a.names.cmp(&b.names));
    let packages: Vec<_> = inputs
        .iter()
        .filter(|input| !input.is_unknown())
        .map(|input| dotted_name(input.import_path()))
        .collect();
    generated.at(path, move |file| {
        let code = Phrases::of_file(file);
        let Some((text, span)) = code.string("YAMLObject ( $") else { return Vec::new() };
        let schema = Tree::read(text.into_bytes());
        let types =
            schema.document(0).and_then(|top| top.get("types")).into_iter().flat_map(Node::items);
        let types = types.filter_map(|node| Some((node.get("name")?.as_str()?, node))).collect();
        CommittedSchema { file, literal: span, types }.outline(&models, &packages, runner)
    })
}

impl Model {
    fn of(program: &Program<'_>, declared: &TypeRef, is_root: bool) -> Option<Self> {
        let members =
            members_of(program, declared).filter(|_| !has_own_schema(program, declared))?;
        let model_package = Comments::of_package(&declared.package)
            .and_then(|comments| comments.value("k8s:openapi-model-package"));
        let packages = [dotted_name(&declared.package.import_path)]
            .into_iter()
            .chain(model_package.map(str::to_owned));
        let names = packages.map(|package| format!("{package}.{}", declared.name())).collect();
        let mut model = Self {
            declared: declared.clone(),
            names,
            is_root,
            fields: Vec::new(),
            is_open: false,
            unknown: Vec::new(),
        };
        model.add_fields(program, members, &mut HashSet::from_iter([declared.clone()]));
        Some(model)
    }

    fn add_fields(
        &mut self,
        program: &Program<'_>,
        members: Vec<StructMember>,
        inlined: &mut HashSet<TypeRef>,
    ) {
        for member in members {
            let comments = Comments::above(&member.site.file, member.site.span.start);
            let Some(tag) = &member.json else {
                // openapi-gen gives it its Go name, and controller-gen inlines it or passes over it.
                self.fields
                    .push(Expected::new(&member.name, member.site.clone()).optional_if(true));
                self.is_open |= member.is_embedded;
                continue;
            };
            if tag.name.is_empty() || tag.is_inline {
                match member.of_type.pointee() {
                    meta if meta.is_meta("TypeMeta") => self.fields.extend(
                        ["apiVersion", "kind"]
                            .map(|name| Expected::new(name, None).optional_if(true)),
                    ),
                    GengoType::Declared(inner)
                        if member.is_embedded
                            && tag.name.is_empty()
                            && let Some(members) = members_of(program, inner) =>
                    {
                        if inlined.insert(inner.clone()) {
                            self.add_fields(program, members, inlined);
                        }
                    }
                    GengoType::Unknown(unknown) => {
                        self.is_open = true;
                        self.unknown.push(unknown.clone());
                    }
                    _ => self.is_open = true,
                }
            } else if !tag.is_skipped {
                let is_retyped =
                    tag.is_quoted || has_retyping_marker(&member.site, member.site.span.start);
                let shape = shape_of(program, &member.of_type, MAX_DEPTH).filter(|_| !is_retyped);
                let list_type = comments.value("listType").map(|list_type| {
                    let keys = comments
                        .named("listMapKey")
                        .map(|tag| tag.value)
                        .filter(|_| list_type == "map");
                    list_type_name(list_type != "atomic", keys.collect())
                });
                let field = Expected::new(&tag.name, member.site.clone()).optional_if(
                    !member.is_exported() || comments.value("k8s:openapi-gen") == Some("false"),
                );
                self.fields.push(
                    field
                        .with(Accepted::one_of(ClientProperty::Type, shape))
                        .with(Accepted::one_of(ClientProperty::ListType, list_type)),
                );
            }
        }
    }
}

fn has_own_schema(program: &Program<'_>, declared: &TypeRef) -> bool {
    has_retyping_marker(&declared.site(), declared.declaration().start)
        || ENCODING_METHODS.iter().any(|method| program.method_owner(declared, method).is_some())
}

fn has_retyping_marker(site: &Site, start: usize) -> bool {
    marker_sites(&site.file, start)
        .any(|marker| RETYPING_MARKERS.iter().any(|prefix| marker.text().starts_with(prefix)))
}

/// In the schema's own terms. `None` if that is not known.
fn shape_of(program: &Program<'_>, of_type: &GengoType, depth: usize) -> Option<String> {
    let inner = |inner| shape_of(program, inner, depth.checked_sub(1)?);
    Some(match of_type.pointee() {
        bytes if bytes.is_bytes() => "string".to_owned(),
        GengoType::Basic(Basic::String) => "string".to_owned(),
        GengoType::Basic(Basic::Bool) => "boolean".to_owned(),
        GengoType::Basic(_) => "numeric".to_owned(),
        GengoType::Slice(item) => format!("list of {}", inner(item)?),
        GengoType::Map(_, value) => format!("map of {}", inner(value)?),
        GengoType::Declared(declared) if has_own_schema(program, declared) => return None,
        GengoType::Declared(declared) => match members_of(program, declared) {
            Some(_) => declared.name().to_owned(),
            None => {
                shape_of(program, &GengoType::underlying(program, declared), depth.checked_sub(1)?)?
            }
        },
        _ => return None,
    })
}

fn list_type_name(is_associative: bool, mut keys: Vec<&str>) -> String {
    keys.sort_unstable();
    match (is_associative, keys.is_empty()) {
        (false, _) => "atomic".to_owned(),
        (true, true) => "set".to_owned(),
        (true, false) => format!("map by {}", keys.join(", ")),
    }
}

struct CommittedSchema<'t> {
    file: &'t GoFile,
    /// The Go string that holds it.
    literal: Span,
    types: HashMap<&'t str, Node<'t>>,
}

impl CommittedSchema<'_> {
    fn outline(&self, models: &[Model], packages: &[String], runner: Runner) -> Vec<Outline> {
        // Without `--openapi-schema` it has only the two types that stand for any value.
        if self.types.keys().all(|name| name.starts_with("__untyped")) {
            return Vec::new();
        }
        let node_of = |model: &Model| {
            model.names.iter().find_map(|name| self.types.get(name.as_str())).copied()
        };
        let mut outlines: Vec<_> =
            models.iter().filter_map(|model| self.fields(model, node_of(model)?)).collect();

        // Any other type comes and goes with a field. Each run of controller-gen overwrites the file.
        let is_covered = |model: &Model| {
            runner == Runner::Itself
                || models.iter().any(|other| {
                    other.is_root
                        && other.declared.package.folder == model.declared.package.folder
                        && node_of(other).is_some()
                })
        };
        let missing = models
            .iter()
            .filter(|model| model.is_root && node_of(model).is_none() && is_covered(model));
        let missing =
            missing.map(|model| Expected::new(model.declared.name(), model.declared.site()));
        let used: HashSet<_> = self
            .types
            .values()
            .flat_map(|node| node.descendants())
            .filter_map(|node| node.get("namedType")?.as_str())
            .collect();
        let mut left_over: Vec<_> = (self.types.iter())
            .filter(|(name, _)| {
                !used.contains(*name)
                    && !models.iter().any(|model| model.names.iter().any(|known| known == *name))
            })
            .filter_map(|(name, node)| {
                let (package, name) = name.rsplit_once('.')?;
                packages
                    .iter()
                    .any(|input| input == package)
                    .then(|| Found::new(name, &self.span_of_name(*node)))
            })
            .collect();
        left_over.sort_by(|a, b| a.name.cmp(&b.name));
        outlines.push(Outline::new(ClientMember::Type, missing, left_over));
        outlines
    }

    /// `None` for a kind that was not in the OpenAPI document, and so may hold anything.
    fn fields(&self, model: &Model, node: Node<'_>) -> Option<Outline> {
        let fields = node.get("map")?.get("fields");
        if fields.is_none() && model.is_root {
            return None;
        }
        let found = fields.into_iter().flat_map(Node::items).filter_map(|field| {
            let (name, of_type) = (field.get("name")?.as_str()?, field.get("type")?);
            let list_type = of_type.get("list").map(|list| {
                let keys =
                    list.get("keys").into_iter().flat_map(Node::items).filter_map(Node::as_str);
                list_type_name(
                    list.get("elementRelationship").and_then(Node::as_str) == Some("associative"),
                    keys.collect(),
                )
            });
            let found = Found::new(name, &self.span_of_name(field))
                .with_value(ClientProperty::Type, self.shape_of(of_type, MAX_DEPTH))
                .with_value(ClientProperty::ListType, list_type);
            (!model.is_open || model.fields.iter().any(|field| field.name == name)).then_some(found)
        });
        let mut outline = Outline::new(ClientMember::Field, model.fields.clone(), found);
        outline.unknown.clone_from(&model.unknown);
        Some(outline.of_owner(
            model.declared.name(),
            Some(model.declared.site()),
            self.span_of_name(node),
        ))
    }

    fn shape_of(&self, of_type: Node<'_>, depth: usize) -> Option<String> {
        let inner = |container: Node<'_>| {
            self.shape_of(container.get("elementType")?, depth.checked_sub(1)?)
        };
        if let Some(name) = of_type.get("namedType").and_then(Node::as_str) {
            let named = *self.types.get(name).filter(|_| !name.starts_with("__untyped"))?;
            return match named.at(&["map", "fields"]) {
                // Some projects reverse a name that was dotted already, which puts the type first.
                Some(_) => name
                    .rsplit('.')
                    .find(|part| part.starts_with(char::is_uppercase))
                    .map(str::to_owned),
                None => self.shape_of(named, depth.checked_sub(1)?),
            };
        }
        match (
            of_type.get("scalar").and_then(Node::as_str),
            of_type.get("list"),
            of_type.get("map"),
        ) {
            (Some(scalar), ..) => (scalar != "untyped").then(|| scalar.to_owned()),
            (_, Some(list), _) => Some(format!("list of {}", inner(list)?)),
            (_, _, map) => Some(format!("map of {}", inner(map?)?)),
        }
    }

    /// In the Go file. A raw string drops carriage returns, so lines are counted and not bytes.
    fn span_of_name(&self, node: Node<'_>) -> Span {
        let name = node.get("name").unwrap_or(node).span();
        let literal = &self.file.text[self.literal.clone()];
        if literal.len() == node.tree().text().len() + 2 {
            return self.literal.start + 1 + name.start..self.literal.start + 1 + name.end;
        }
        let lines_before = node.tree().position(name.start).line as usize - 1;
        let start = self.literal.start
            + literal.split_inclusive('\n').take(lines_before).map(str::len).sum::<usize>();
        start..start
    }
}
