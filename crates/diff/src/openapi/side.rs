//! The models of all OpenAPI documents on one side of a comparison.

use crdvet_document::Node;
use crdvet_schema::{Definition, Flavor, OpenApi, Schema};
use foldhash::{HashMap, HashSet};

pub(super) struct OpenApiSide<'a> {
    /// Where several documents hold a name, as v3's all hold `ObjectMeta`, the first counts.
    pub models: Vec<Definition<'a>>,
    pub flavor: Flavor,
    /// Where a model that this side lacks would be written.
    pub place: Option<Node<'a>>,
    by_name: HashMap<&'a str, Definition<'a>>,
    status_only: HashSet<&'a str>,
}

impl<'a> OpenApiSide<'a> {
    pub fn new(documents: &[&'a OpenApi<'a>]) -> Self {
        let mut by_name = HashMap::default();
        let mut models = Vec::new();
        for model in documents.iter().flat_map(|document| document.definitions()) {
            by_name.entry(model.name).or_insert_with(|| {
                models.push(model);
                model
            });
        }
        let flavor = documents.first().map_or(Flavor::V2, |document| document.flavor());
        let place = documents.first().and_then(|document| document.definitions_node());
        let mut side = Self { models, flavor, place, by_name, status_only: HashSet::default() };
        let resources = side.models.iter().filter(|model| model.is_resource());
        let fields = resources.flat_map(|model| model.schema.properties());
        let (status, others): (Vec<_>, Vec<_>) = fields.partition(|(name, _)| *name == "status");
        let written = side.reachable(others);
        side.status_only = side.reachable(status).difference(&written).copied().collect();
        side
    }

    pub fn model(&self, name: &str) -> Option<Definition<'a>> {
        self.by_name.get(name).copied()
    }

    /// The model that a schema's `$ref` means.
    pub fn target(&self, schema: Schema<'_>) -> Option<Definition<'a>> {
        let name = last_segment(schema.reference()?);
        self.model(name).or_else(|| self.model(&unescape(name)))
    }

    /// Whether kinds use a model in their `status` and nowhere else.
    pub fn is_status_only(&self, name: &str) -> bool {
        self.status_only.contains(name)
    }

    fn reachable(&self, fields: Vec<(&str, Schema<'a>)>) -> HashSet<&'a str> {
        let mut pending: Vec<_> = fields.into_iter().map(|(_, schema)| schema).collect();
        let mut reached = HashSet::default();
        while let Some(schema) = pending.pop() {
            let targets = schema.descendants().filter_map(|schema| self.target(schema));
            pending.extend(
                targets.filter(|model| reached.insert(model.name)).map(|model| model.schema),
            );
        }
        reached
    }
}

/// The name in a `$ref`, still escaped.
pub(super) fn last_segment(reference: &str) -> &str {
    let prefixes = ["#/definitions/", "#/components/schemas/"];
    prefixes.iter().find_map(|prefix| reference.strip_prefix(prefix)).unwrap_or(reference)
}

pub(super) fn unescape(name: &str) -> String {
    name.replace("~1", "/").replace("~0", "~")
}
