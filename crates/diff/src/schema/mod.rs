//! Walks two schemas side by side.

mod bounds;
mod drafts;
mod fields;
mod merging;
mod rules;
mod values;

use crdvet_document::Node;
use crdvet_schema::{Edge, Keyword, Keywords, ListType, Schema, Type, UNREADABLE};

use crate::change::{Change, ChangeClass, Hurts, Loss, Probe, SearchTarget, Topic, Updates};
use crate::log::Log;
use crate::pair::Pair;
use crate::unclaimed;

pub(crate) struct Walk<'w, 'a> {
    log: &'w mut Log<'a>,
    enforcer: Enforcer,
    /// Whether controllers alone write this place.
    pub in_status: bool,
    /// Places where a `$ref` names another model than before, or is new or gone. Following them is
    /// left to the caller, which knows the renames and can bound a loop.
    pub references: Vec<Reference<'a>>,
}

/// Who judges the objects.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Enforcer {
    CustomResources {
        prunes: bool,
    },
    /// Code that we cannot model.
    Aggregated,
    /// A validator of JSON Schema, such as Helm's, which takes unknown fields and drops none.
    JsonSchema,
}

pub(crate) struct Reference<'a> {
    pub schemas: SchemaPair<'a>,
    pub field: String,
    pub in_status: bool,
}

/// Keywords by which even a schema without a type refuses values.
const REFUSING: Keywords = {
    use Keyword::*;
    Keywords::of(&[
        Enum, Pattern, Format, Minimum, Maximum, MinLength, MaxLength, MinItems, MaxItems,
        Required, AllOf, AnyOf, OneOf, Not,
    ])
};

pub(crate) type SchemaPair<'a> = Pair<Schema<'a>>;

impl<'a> SchemaPair<'a> {
    pub fn nodes(self) -> Pair<Node<'a>> {
        self.map(Schema::node)
    }

    fn keyword(self, keyword: Keyword) -> Pair<Option<Node<'a>>> {
        self.map(|schema| schema.keyword(keyword))
    }

    pub fn places(self, keyword: Keyword) -> Pair<Node<'a>> {
        self.map(|schema| schema.keyword_or_self(keyword))
    }

    fn flags(self, keyword: Keyword) -> Pair<bool> {
        self.map(|schema| schema.flag(keyword))
    }

    fn probe(self, probe: Probe<'a>) -> SearchTarget<'a> {
        SearchTarget { old: self.old, new: self.new, probe }
    }
}

impl<'w, 'a> Walk<'w, 'a> {
    pub fn new(log: &'w mut Log<'a>, enforcer: Enforcer) -> Self {
        Self { log, enforcer, in_status: false, references: Vec::new() }
    }

    pub fn compare(&mut self, schemas: SchemaPair<'a>) {
        if schemas.old.node().written_alike(schemas.new.node()) {
            return;
        }
        if !self.log.omits_docs {
            self.docs(schemas);
        }
        self.default(schemas);
        self.structure(schemas);
    }

    /// Compares everything except the keywords that may stand beside a `$ref`.
    pub fn structure(&mut self, schemas: SchemaPair<'a>) {
        let references = schemas.map(|schema| schema.reference().filter(|_| !self.is_modelled()));
        if references.differs() {
            let (field, in_status) = (self.log.field.clone(), self.in_status);
            self.references.push(Reference { schemas, field, in_status });
            if references.both().is_none() {
                return;
            }
        }
        if self.enforcer == Enforcer::JsonSchema {
            if self.changes_type_list(schemas) {
                return;
            }
            self.draft_keywords(schemas);
        } else if self.is_unreadable(schemas) || self.changes_type(schemas) {
            return;
        }
        self.enumeration(schemas);
        self.bounds(schemas);
        self.pattern(schemas);
        self.format(schemas);
        self.nullable(schemas);
        self.rules(schemas);
        if references.new.is_none() {
            self.junctors(schemas);
        }
        self.merging(schemas);
        self.unclaimed_keywords(schemas);
        self.unknown_fields(schemas);
        self.fields(schemas);
        self.items(schemas);
    }

    fn is_modelled(&self) -> bool {
        matches!(self.enforcer, Enforcer::CustomResources { .. })
    }

    fn docs(&mut self, schemas: SchemaPair<'a>) {
        for keyword in
            [Keyword::Description, Keyword::Title, Keyword::Example, Keyword::ExternalDocs]
        {
            let values = schemas.keyword(keyword);
            if !unclaimed::same_text(values) {
                let summary = format!("the {keyword} of {} {}", self.log.here(), verb(values));
                self.log.reworded(values, schemas.nodes(), summary);
            }
        }
    }

    fn is_unreadable(&mut self, schemas: SchemaPair<'a>) -> bool {
        let marked = |schema: Schema<'_>| {
            schema.has_unknown_keys() && schema.node().get(UNREADABLE).is_some()
        };
        let unreadable = marked(schemas.old) || marked(schemas.new);
        if unreadable && !schemas.nodes().map(Some).same_value() {
            let summary = format!(
                "{} is computed by Go code, and how it changes is unknown",
                self.log.here()
            );
            self.log.risky(Topic::Other, schemas.nodes(), summary);
        }
        unreadable
    }

    /// Returns whether the types have so little in common that the rest is not worth comparing.
    fn changes_type(&mut self, schemas: SchemaPair<'a>) -> bool {
        let types = schemas.map(Accepts::of);
        if !types.differs() {
            return false;
        }
        let keyword = |schema: Schema<'a>| {
            schema.keyword(Keyword::Type).or(schema.keyword(Keyword::IntOrString))
        };
        let places = schemas.map(keyword).or(schemas.nodes());
        let summary = format!(
            "the type of {} changes from {} to {}",
            self.log.here(),
            types.old.name(),
            types.new.name()
        );
        if types.new.includes(types.old) {
            self.log.risky(Topic::TypeChanged, places, summary).hurts = Hurts::READERS;
            return types.new == Accepts::Anything
                && (schemas.new.property_count() == 0 || schemas.old.property_count() == 0)
                && !schemas.new.keywords().intersects(REFUSING);
        }
        self.refusal(
            ChangeClass::Breaking,
            Topic::TypeChanged,
            places,
            summary,
            schemas.probe(Probe::Against(Keyword::Type)),
        );
        true
    }

    fn junctors(&mut self, schemas: SchemaPair<'a>) {
        for keyword in [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf, Keyword::Not] {
            let values = schemas.map(|schema| {
                schema.keyword(keyword).filter(|_| !only_names_types(schema, keyword))
            });
            if values.same_value() {
                continue;
            }
            let branches = values.map(|value| match value {
                Some(only) if keyword == Keyword::Not => [values::canonical(only)].into(),
                list => values::canonical_items(list),
            });
            let loosened = match keyword {
                _ if !branches.differs() => continue,
                _ if branches.new.is_empty() => true,
                Keyword::AllOf => branches.new.is_subset(&branches.old),
                Keyword::AnyOf => !branches.old.is_empty() && branches.old.is_subset(&branches.new),
                _ => false,
            };
            let summary = format!("the `{keyword}` of {} {}", self.log.here(), verb(values));
            if loosened {
                self.log.compatible(Topic::Loosened, schemas.places(keyword), summary);
            } else {
                let target = schemas.probe(Probe::Against(keyword));
                self.refusal(
                    ChangeClass::Risky,
                    Topic::RuleChanged,
                    schemas.places(keyword),
                    summary,
                    target,
                );
            }
        }
    }

    fn unclaimed_keywords(&mut self, schemas: SchemaPair<'a>) {
        use Keyword::*;
        let rare = [
            AdditionalItems,
            Definitions,
            Dependencies,
            Id,
            PatternProperties,
            UniqueItems,
            EmbeddedResource,
            Schema,
        ];
        let mut names: Vec<_> = rare
            .iter()
            .filter(|&&keyword| schemas.old.has(keyword) || schemas.new.has(keyword))
            .map(|keyword| keyword.as_str())
            .collect();
        if self.is_modelled()
            && schemas.keyword(Ref).map(|reference| reference.map(Node::spelling)).differs()
        {
            names.push(Ref.as_str());
        }
        if schemas.old.has_unknown_keys() || schemas.new.has_unknown_keys() {
            let is_unknown = |name: &&str| {
                Keyword::parse(name).is_none() && *name != crate::openapi::KIND_EXTENSION
            };
            names.extend(unclaimed::names(schemas.nodes()).filter(is_unknown));
        }
        names.retain(|name| {
            self.enforcer != Enforcer::JsonSchema || !drafts::CLAIMED.contains(name)
        });
        for name in names {
            let values = schemas
                .nodes()
                .get(name)
                .map(|value| value.filter(|value| value.as_bool() != Some(false)));
            if !values.same_value() {
                let summary = format!("`{name}` of {} {}", self.log.here(), values.describe());
                self.log.risky(Topic::Other, values.or(schemas.nodes()), summary);
            }
        }
    }

    fn items(&mut self, schemas: SchemaPair<'a>) {
        let values = schemas.keyword(Keyword::Items);
        if let Some(items) = schemas.map(Schema::items).both() {
            self.descend("[*]", |walk| walk.compare(items));
        } else if !values.same_value() {
            let summary =
                format!("the schema of the items of {} {}", self.log.here(), verb(values));
            self.log.risky(Topic::Other, schemas.places(Keyword::Items), summary);
        }
    }

    fn descend(&mut self, name: &str, compare: impl FnOnce(&mut Self)) {
        let outer = self.in_status;
        self.in_status |= name == "status" && self.log.field.is_empty();
        let length = self.log.enter(name);
        compare(self);
        self.log.field.truncate(length);
        self.in_status = outer;
    }

    /// Adds a change by which the server may refuse a value at the target's place.
    fn refusal(
        &mut self,
        class: ChangeClass,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
        target: SearchTarget<'a>,
    ) -> &mut Change<'a> {
        let modelled = self.is_modelled();
        let change = self.log.add(class, topic, places, summary);
        change.target = modelled.then_some(target);
        change.updates = modelled.then(|| ratcheted(target.new));
        change
    }

    /// Adds a change by which the server may drop a value at the target's place.
    fn loss(
        &mut self,
        class: ChangeClass,
        loss: Option<Loss>,
        topic: Topic,
        places: Pair<Node<'a>>,
        summary: String,
        target: SearchTarget<'a>,
    ) {
        let loss = loss
            .filter(|_| class == ChangeClass::Breaking && self.enforcer != Enforcer::JsonSchema);
        let change = self.refusal(class, topic, places, summary, target);
        (change.updates, change.loss) = (None, loss);
    }
}

/// The server forgives a value that an update leaves alone, but can follow it only through maps.
pub(crate) fn ratcheted(schema: Schema<'_>) -> Updates {
    let opaque =
        schema.ancestors().filter(|item| item.edge() == Edge::Items).filter_map(Schema::parent);
    let guard =
        opaque.filter(|list| list.list_type() != Some(ListType::Map)).last().unwrap_or(schema);
    if guard.parent().is_none() { Updates::All } else { Updates::Touching(guard.field_path()) }
}

/// Whether each value of a schema meets some part of it that passes `test`: the schema itself, or a
/// branch of a combinator. controller-gen puts markers that it meets twice into `allOf`.
fn demands(schema: Schema<'_>, test: &dyn Fn(Schema<'_>) -> bool) -> bool {
    let holds = |branch| demands(branch, test);
    let in_each =
        |junctor| schema.branches(junctor).next().is_some() && schema.branches(junctor).all(holds);
    test(schema)
        || schema.branches(Keyword::AllOf).any(holds)
        || in_each(Keyword::AnyOf)
        || in_each(Keyword::OneOf)
}

const ALREADY_MET: &str = ", which the old schema already ensured";

fn verb(values: Pair<Option<Node<'_>>>) -> &'static str {
    match (values.old, values.new) {
        (None, _) => "is added",
        (_, None) => "is removed",
        _ => "changes",
    }
}

/// Whether a junctor is only the `anyOf: [integer, string]` that may go with int-or-string.
fn only_names_types(schema: Schema<'_>, junctor: Keyword) -> bool {
    let bare = |branch: Schema<'_>| branch.node().len() == 1 && branch.has(Keyword::Type);
    schema.is_int_or_string() && junctor == Keyword::AnyOf && schema.branches(junctor).all(bare)
}

/// The JSON types that a schema lets through.
#[derive(Clone, Copy, PartialEq)]
enum Accepts {
    Only(Type),
    IntOrString,
    Anything,
}

impl Accepts {
    fn of(schema: Schema<'_>) -> Self {
        match schema.declared_type() {
            _ if schema.is_int_or_string() => Self::IntOrString,
            Some(only) => Self::Only(only),
            // Old OpenAPI leaves the type of an object out.
            None if schema.property_count() > 0 && !schema.preserves_unknown_fields() => {
                Self::Only(Type::Object)
            }
            None => Self::Anything,
        }
    }

    fn includes(self, other: Self) -> bool {
        matches!(
            (self, other),
            (Self::Anything, _)
                | (Self::IntOrString, Self::Only(Type::Integer | Type::String))
                | (Self::Only(Type::Number), Self::Only(Type::Integer))
        )
    }

    fn name(self) -> &'static str {
        match self {
            Self::Only(only) => only.as_str(),
            Self::IntOrString => "int-or-string",
            Self::Anything => "any",
        }
    }
}
