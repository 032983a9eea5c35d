//! The models of a committed generated file, looked up by Go type, with only the parts that are
//! compared.

use std::fmt;

use crdvet_document::{Node, Tree};
use crdvet_schema::UNREADABLE;
use foldhash::HashMap;

use super::{Generated, GoName, Model};

#[derive(Clone, Debug)]
pub(super) struct ModelProperty {
    pub name: String,
    pub shape: ModelShape,
    pub is_required: bool,
}

/// A field's type, without its constraints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelShape {
    /// The format may be empty.
    Simple {
        kind: String,
        format: String,
    },
    List(Box<ModelShape>),
    Map(Box<ModelShape>),
    Reference(GoName),
    Unknown,
}

impl ModelShape {
    pub(super) fn simple(kind: &str, format: &str) -> Self {
        Self::Simple { kind: kind.to_owned(), format: format.to_owned() }
    }

    /// `None` if a part that would decide it is unknown.
    pub(super) fn agrees_with(&self, other: &Self) -> Option<bool> {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => None,
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => a.agrees_with(b),
            _ => Some(self == other),
        }
    }

    /// Whether the two differ at most in a format, which no server enforces.
    pub fn differs_only_in_format(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Simple { kind: a, .. }, Self::Simple { kind: b, .. }) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Map(a), Self::Map(b)) => {
                a.differs_only_in_format(b)
            }
            _ => false,
        }
    }
}

impl fmt::Display for ModelShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simple { kind, format } if format.is_empty() => f.write_str(kind),
            Self::Simple { kind, format } => write!(f, "{kind} ({format})"),
            Self::List(item) => write!(f, "array of {item}"),
            Self::Map(value) => write!(f, "map of {value}"),
            Self::Reference(name) => name.fmt(f),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

pub(super) struct Committed<'t> {
    tree: &'t Tree,
    models: HashMap<&'t GoName, &'t Model>,
    /// By the text of a `$ref`.
    targets: HashMap<String, &'t GoName>,
}

impl<'t> Committed<'t> {
    pub fn new(tree: &'t Tree, generated: &'t Generated) -> Self {
        let models =
            generated.models.iter().filter_map(|model| Some((model.go_type.as_ref()?, model)));
        let needs: HashMap<_, _> = (generated.models.iter().flat_map(|model| &model.needs))
            .filter_map(|need| Some((&need.key, need.go_type.as_ref()?)))
            .collect();
        let targets =
            needs.into_iter().map(|(key, name)| (generated.naming.era.reference(key), name));
        Self { tree, models: models.collect(), targets: targets.collect() }
    }

    pub fn has_model(&self, name: &GoName) -> bool {
        self.models.contains_key(name)
    }

    /// Each with its key. `None` if there is no such model, or Go code computes it.
    pub fn properties(&self, name: &GoName) -> Option<Vec<(ModelProperty, Node<'t>)>> {
        let schema = self.tree.node(self.models.get(name)?.node).value()?;
        let required: Vec<_> = schema
            .get("required")
            .into_iter()
            .flat_map(Node::items)
            .filter_map(Node::as_str)
            .collect();
        let entries = schema.get("properties").into_iter().flat_map(Node::entries);
        let properties = entries.map(|entry| {
            let (shape, is_required) = (self.shape(entry.value), required.contains(&entry.name));
            (ModelProperty { name: entry.name.to_owned(), shape, is_required }, entry.key)
        });
        schema.get(UNREADABLE).is_none().then(|| properties.collect())
    }

    fn shape(&self, schema: Node<'_>) -> ModelShape {
        let text = |key| schema.get(key).and_then(Node::as_str);
        let inner =
            |key| Box::new(schema.get(key).map_or(ModelShape::Unknown, |inner| self.shape(inner)));
        match (text("$ref"), text("type")) {
            (Some(target), _) => self
                .targets
                .get(target)
                .map_or(ModelShape::Unknown, |&name| ModelShape::Reference(name.clone())),
            (_, Some("array")) => ModelShape::List(inner("items")),
            (_, Some("object")) if schema.get("additionalProperties").is_some() => {
                ModelShape::Map(inner("additionalProperties"))
            }
            (_, Some(kind)) => ModelShape::simple(kind, text("format").unwrap_or_default()),
            (None, None) => ModelShape::Unknown,
        }
    }
}
