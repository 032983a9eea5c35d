//! The members of an object: named, required, and unnamed.

use std::cell::LazyCell;

use crdvet_document::Node;
use crdvet_schema::{Keyword, Schema};
use foldhash::{HashMap, HashSet};

use super::{ALREADY_MET, Enforcer, SchemaPair, Walk};
use crate::cel::Guarantees;
use crate::change::{ChangeClass, Hurts, Loss, Probe, Topic};
use crate::pair::Pair;

impl<'a> Walk<'_, 'a> {
    pub(super) fn fields(&mut self, objects: SchemaPair<'a>) {
        let required = objects.map(RequiredField::by_name);
        let newly_required =
            |name: &str| required.new.contains_key(name) && !required.old.contains_key(name);
        for (name, new) in objects.new.properties() {
            match objects.old.property(name) {
                Some(old) if old.node().written_alike(new.node()) => {}
                Some(old) => self.descend(name, |walk| walk.compare(Pair { old, new })),
                None if newly_required(name) => {}
                None => self.descend(name, |walk| walk.added(objects, name, new)),
            }
        }
        for (name, old) in
            objects.old.properties().filter(|(name, _)| objects.new.property(name).is_none())
        {
            self.descend(name, |walk| walk.removed(objects, name, old));
        }
        let lists = objects.places(Keyword::Required);
        let listed = |fields: &HashMap<&'a str, RequiredField<'a>>| {
            let mut fields: Vec<_> = fields.values().copied().collect();
            fields.sort_unstable_by_key(|field| field.index);
            fields
        };
        let ensured = LazyCell::new(|| {
            Guarantees::of(objects.old).required.into_iter().collect::<HashSet<_>>()
        });
        let demanded = LazyCell::new(|| demanded_names(objects.old));
        for field in listed(&required.new).into_iter().filter(|field| newly_required(field.name)) {
            let was_demanded = demanded.contains(field.name) || ensured.contains(field.name);
            self.descend(field.name, |walk| walk.now_required(objects, field, was_demanded));
        }
        for RequiredField { name, item: old, .. } in listed(&required.old) {
            let gone = objects.old.property(name).is_some() && objects.new.property(name).is_none();
            if !required.new.contains_key(name) && !gone {
                self.descend(name, |walk| {
                    let summary = format!("{} is no longer required", walk.log.here());
                    walk.log.compatible(Topic::Loosened, Pair { old, ..lists }, summary);
                });
            }
        }
    }

    fn added(&mut self, objects: SchemaPair<'a>, name: &'a str, new: Schema<'a>) {
        let places =
            Pair { old: objects.old.keyword_or_self(Keyword::Properties), new: new.node() };
        let summary = format!("the optional field {} is added", self.log.here());
        let takes_anything = new.declared_type().is_none() && new.preserves_unknown_fields();
        let was_free =
            objects.old.preserves_unknown_fields() || objects.old.additional_properties().is_some();
        if was_free && !takes_anything && !self.is_implicit(objects.new, name) {
            let summary = summary + ", where objects could hold any value under that name";
            self.log.risky(Topic::FieldAdded, places, summary).hurts = Hurts::WRITES;
        } else {
            self.log.compatible(Topic::FieldAdded, places, summary);
        }
    }

    fn removed(&mut self, objects: SchemaPair<'a>, name: &'a str, old: Schema<'a>) {
        let places =
            Pair { old: old.node(), new: objects.new.keyword_or_self(Keyword::Properties) };
        let (here, target) = (self.log.here(), objects.probe(Probe::Set(name)));
        if self.is_implicit(objects.new, name) {
            let summary = format!("{here} is no longer declared; the server keeps it all the same");
            self.log.compatible(Topic::Loosened, places, summary);
        } else if self.keeps_unknown_fields(objects.new) {
            let summary = format!("{here} is no longer declared, though its value is still kept");
            self.loss(ChangeClass::Risky, None, Topic::FieldRemoved, places, summary, target);
        } else {
            let is_dropped = self.unnamed(objects.new) == Unnamed::Dropped;
            self.loss(
                ChangeClass::Breaking,
                is_dropped.then_some(Loss::Values),
                Topic::FieldRemoved,
                places,
                format!("{here} is removed"),
                target,
            );
        }
    }

    fn now_required(
        &mut self,
        objects: SchemaPair<'a>,
        field: RequiredField<'a>,
        was_demanded: bool,
    ) {
        let RequiredField { name, item, .. } = field;
        let places = Pair { new: item, ..objects.places(Keyword::Required) };
        let property = objects.map(|object| object.property(name));
        let is_new = property.old.is_none() && property.new.is_some();
        let summary = match is_new {
            true => format!("the required field {} is added", self.log.here()),
            false => format!("{} is now required", self.log.here()),
        };
        // Generated Go gives every plain field its zero value as a default, which fills nothing in.
        let defaulted = property.new.is_some_and(|new| new.has(Keyword::Default))
            && self.enforcer != Enforcer::Aggregated;
        let always_sent = objects.new.parent().is_none() && self.is_implicit(objects.new, name);
        if defaulted || always_sent {
            let reason = if defaulted { ", with a default" } else { ", but every object has it" };
            let topic = if is_new { Topic::FieldAdded } else { Topic::NewlyRequired };
            return self.log.compatible(topic, places, summary + reason);
        }
        if was_demanded {
            return self.log.compatible(Topic::Loosened, places, summary + ALREADY_MET);
        }
        let in_status = self.in_status;
        let class = if in_status { ChangeClass::Risky } else { ChangeClass::Breaking };
        let change = self.refusal(
            class,
            Topic::NewlyRequired,
            places,
            summary,
            objects.probe(Probe::Omit(name)),
        );
        // The controller that writes the status ships with the CRD, so a witness would overstate the
        // break.
        change.target = change.target.filter(|_| !in_status);
    }

    /// What becomes of members that `properties` does not name.
    pub(super) fn unknown_fields(&mut self, objects: SchemaPair<'a>) {
        let values = objects.map(Schema::additional_properties);
        if let Some(values) = values.both() {
            self.descend("*", |walk| walk.compare(values));
        }
        let unnamed = objects.map(|object| self.unnamed(object));
        if !unnamed.differs() && !objects.flags(Keyword::PreserveUnknownFields).differs() {
            return;
        }
        let (here, target) = (self.log.here(), objects.probe(Probe::UnknownField));
        let place = |object: Schema<'a>| {
            let preserves = object.keyword(Keyword::PreserveUnknownFields);
            object.keyword(Keyword::AdditionalProperties).or(preserves).unwrap_or(object.node())
        };
        let places = objects.map(place);
        match (unnamed.old, unnamed.new) {
            (Unnamed::Typed, Unnamed::Typed)
                if objects.flags(Keyword::PreserveUnknownFields).differs() =>
            {
                let keyword = Keyword::PreserveUnknownFields;
                let summary =
                    format!("`{keyword}` of {here} {}", objects.keyword(keyword).describe());
                self.loss(
                    ChangeClass::Risky,
                    None,
                    Topic::PruningChanged,
                    objects.places(keyword),
                    summary,
                    target,
                );
            }
            (old, new) if old == new => {}
            (Unnamed::Dropped | Unnamed::Refused, Unnamed::Kept)
            | (Unnamed::Typed | Unnamed::Emptied, Unnamed::Kept) => {
                self.log.compatible(
                    Topic::Loosened,
                    places,
                    format!("{here} now keeps any unknown field"),
                );
            }
            (Unnamed::Refused, _) | (Unnamed::Dropped, Unnamed::Typed | Unnamed::Emptied) => {
                self.log.compatible(
                    Topic::Loosened,
                    places,
                    format!("{here} now takes keys that it does not name"),
                );
            }
            (
                Unnamed::Kept | Unnamed::Typed | Unnamed::Emptied,
                Unnamed::Dropped | Unnamed::Refused,
            ) => {
                // The items of a list, and scalars, may have no unknown fields to lose.
                let is_object = objects
                    .new
                    .declared_type()
                    .is_none_or(|declared| declared == crdvet_schema::Type::Object);
                let prunes = self.enforcer != Enforcer::CustomResources { prunes: false };
                let class =
                    if is_object && prunes { ChangeClass::Breaking } else { ChangeClass::Risky };
                let verb = if unnamed.new == Unnamed::Refused { "takes" } else { "keeps" };
                let summary = format!("{here} no longer {verb} fields that it does not name");
                let loss = (unnamed.new == Unnamed::Dropped).then_some(Loss::Values);
                self.loss(class, loss, Topic::PruningChanged, places, summary, target);
            }
            _ => {
                let summary = format!("what {here} takes under keys that it does not name changes");
                let narrows = self.enforcer == Enforcer::JsonSchema
                    && values.new.is_some_and(|values| !values.node().is_empty());
                self.loss(
                    if narrows { ChangeClass::Breaking } else { ChangeClass::Risky },
                    None,
                    Topic::PruningChanged,
                    places,
                    summary,
                    target,
                );
            }
        }
    }

    fn unnamed(&self, object: Schema<'_>) -> Unnamed {
        match Unnamed::of(object) {
            Unnamed::Dropped | Unnamed::Emptied if self.enforcer == Enforcer::JsonSchema => {
                Unnamed::Kept
            }
            other => other,
        }
    }

    /// A JSON Schema accepts unnamed fields, but code that is generated from it loses them.
    fn keeps_unknown_fields(&self, object: Schema<'_>) -> bool {
        self.enforcer == (Enforcer::CustomResources { prunes: false })
            || !matches!(Unnamed::of(object), Unnamed::Dropped | Unnamed::Refused)
    }

    /// Whether the server knows a field without the schema: an object's type and its metadata.
    fn is_implicit(&self, object: Schema<'_>, name: &str) -> bool {
        let is_resource = |schema: Schema<'_>| {
            schema.parent().is_none() || schema.flag(Keyword::EmbeddedResource)
        };
        let in_metadata = |schema: Schema<'_>| {
            schema.edge().name() == Some("metadata") && schema.parent().is_some_and(is_resource)
        };
        self.is_modelled()
            && ((is_resource(object) && matches!(name, "apiVersion" | "kind" | "metadata"))
                || in_metadata(object))
    }
}

/// A name in a `required` list.
#[derive(Clone, Copy)]
struct RequiredField<'a> {
    name: &'a str,
    /// Its position among the names.
    index: usize,
    item: Node<'a>,
}

impl<'a> RequiredField<'a> {
    /// Of a name that is listed twice, the first.
    fn by_name(object: Schema<'a>) -> HashMap<&'a str, Self> {
        let names = object.list(Keyword::Required).filter_map(|item| Some((item.as_str()?, item)));
        let mut fields = HashMap::default();
        for (index, (name, item)) in names.enumerate() {
            fields.entry(name).or_insert(Self { name, index, item });
        }
        fields
    }
}

/// The fields that each valid value has, by the schema's `required` or by that of its combinators.
fn demanded_names(schema: Schema<'_>) -> HashSet<&str> {
    let in_each = |junctor| {
        schema.branches(junctor).map(demanded_names).reduce(|common, next| &common & &next)
    };
    let alternatives = [Keyword::AnyOf, Keyword::OneOf].into_iter().filter_map(in_each);
    let of_branches = schema.branches(Keyword::AllOf).map(demanded_names).chain(alternatives);
    schema.required().chain(of_branches.flatten()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Unnamed {
    Dropped,
    /// `additionalProperties: false`.
    Refused,
    /// `additionalProperties: true` keeps the keys, and empties the objects below them.
    Emptied,
    Typed,
    Kept,
}

impl Unnamed {
    fn of(object: Schema<'_>) -> Self {
        match object.keyword(Keyword::AdditionalProperties).map(Node::as_bool) {
            Some(None) => Self::Typed,
            Some(Some(false)) => Self::Refused,
            _ if object.preserves_unknown_fields() => Self::Kept,
            Some(Some(true)) => Self::Emptied,
            None => Self::Dropped,
        }
    }
}
