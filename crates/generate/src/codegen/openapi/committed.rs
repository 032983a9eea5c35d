//! The models of a committed file of definitions, looked up by Go type.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_gosource::openapi::{Generated, GoName, Model};
use crdvet_schema::UNREADABLE;
use foldhash::{HashMap, HashSet};

use super::schema::{DEFAULT, Form, Property, Schema};

/// The keywords that [`Form`] and [`Property`] stand for.
const STRUCTURE: [&str; 8] = [
    "type",
    "format",
    "$ref",
    "items",
    "additionalProperties",
    "properties",
    "required",
    UNREADABLE,
];

pub(super) struct CommittedFile {
    pub tree: Arc<Tree>,
    /// In the file's order.
    pub models: Vec<CommittedModel>,
    by_type: HashMap<GoName, usize>,
    /// The types that its models refer to, which it need not define.
    referred_to: HashSet<GoName>,
    /// Whether any model lists its `Dependencies`.
    pub has_dependencies: bool,
}

pub(super) struct CommittedModel {
    pub key: String,
    pub go_type: GoName,
    /// That of its key.
    pub span: Range<usize>,
    pub is_named_by_method: bool,
    pub schema_methods: BTreeSet<String>,
    pub schema: Schema,
    /// Each with the span of its name.
    pub properties: Vec<(Property, Range<usize>)>,
    /// The keys that its properties refer to, and those in its `Dependencies`.
    pub references: BTreeSet<String>,
    pub dependencies: BTreeSet<String>,
}

/// The Go types, by the text of a `$ref`.
type Targets<'t> = HashMap<String, &'t GoName>;

impl CommittedFile {
    pub fn new(tree: Arc<Tree>) -> Self {
        let models = Generated::of(&tree).map_or(Vec::new(), |generated| {
            let needs = generated.models.iter().flat_map(|model| &model.needs);
            let by_key: HashMap<_, _> =
                needs.filter_map(|need| Some((&need.key, need.go_type.as_ref()?))).collect();
            let by_reference =
                |(key, name): (&String, _)| (generated.naming.era.reference(key), name);
            let targets = by_key.into_iter().map(by_reference).collect();
            generated.models.iter().filter_map(|model| read_model(&tree, model, &targets)).collect()
        });
        let indices = models.iter().enumerate();
        let by_type = indices.map(|(index, model)| (model.go_type.clone(), index)).collect();
        let has_dependencies = models.iter().any(|model| !model.dependencies.is_empty());
        let needs = Generated::of(&tree)
            .into_iter()
            .flat_map(|file| &file.models)
            .flat_map(|model| &model.needs);
        let referred_to = needs.filter_map(|need| need.go_type.clone()).collect();
        Self { tree, models, by_type, referred_to, has_dependencies }
    }

    /// Only a struct has a model, or is referred to as one.
    pub fn shows_struct(&self, name: &GoName) -> bool {
        self.by_type.contains_key(name) || self.referred_to.contains(name)
    }

    pub fn model(&self, name: &GoName) -> Option<&CommittedModel> {
        Some(&self.models[*self.by_type.get(name)?])
    }

    pub fn names_by_method(&self) -> bool {
        self.models.iter().any(|model| model.is_named_by_method)
    }

    pub fn has_element_defaults(&self) -> bool {
        let properties = self.models.iter().flat_map(|model| &model.properties);
        let mut elements = properties.flat_map(|(property, _)| property.schema.levels().skip(1));
        elements.any(|schema| schema.keywords.contains_key(DEFAULT))
    }
}

fn read_model(tree: &Tree, model: &Model, targets: &Targets<'_>) -> Option<CommittedModel> {
    let key = tree.node(model.node);
    let node = key.value()?;
    let required = node.get("required").into_iter().flat_map(Node::items);
    let required: Vec<_> = required.filter_map(Node::as_str).collect();
    let properties = node.get("properties").into_iter().flat_map(Node::entries).map(|entry| {
        let (schema, is_required) =
            (read_schema(entry.value, targets), required.contains(&entry.name));
        (Property { name: entry.name.to_owned(), schema, is_required }, entry.key.span())
    });
    let keys = |is_dependency| {
        let needs = model.needs.iter().filter(|need| need.is_dependency == is_dependency);
        needs.map(|need| need.key.clone()).collect()
    };
    Some(CommittedModel {
        key: model.key.clone(),
        go_type: model.go_type.clone()?,
        span: key.span(),
        is_named_by_method: model.is_named_by_method,
        schema_methods: model.schema_methods.clone(),
        schema: read_schema(node, targets),
        properties: properties.collect(),
        references: keys(false),
        dependencies: keys(true),
    })
}

fn read_schema(node: Node<'_>, targets: &Targets<'_>) -> Schema {
    let text = |key| node.get(key).and_then(Node::as_str);
    let inner = |key| {
        let schema = node.get(key).map(|inner| read_schema(inner, targets));
        Box::new(schema.unwrap_or(Schema::new(Form::Unknown)))
    };
    let form = match (text("$ref"), text("type")) {
        (Some(target), _) => {
            targets.get(target).map_or(Form::Unknown, |&name| Form::Reference(name.clone()))
        }
        (_, Some("array")) => Form::List(inner("items")),
        (_, Some("object")) if node.get("additionalProperties").is_some() => {
            Form::Map(inner("additionalProperties"))
        }
        (_, Some(kind)) => Form::simple(kind, text("format").unwrap_or_default()),
        (None, None) if node.get(UNREADABLE).is_some() => Form::Unknown,
        (None, None) => Form::Untyped,
    };
    let entries = node.entries().filter(|entry| !STRUCTURE.contains(&entry.name));
    let keywords = entries.map(|entry| (entry.name.to_owned(), entry.value.to_value()));
    Schema { form, keywords: keywords.collect(), unknown: None }
}
