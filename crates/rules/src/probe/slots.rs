//! The parts of an object that expressions look at, and what its schema says of each.

use std::ops::Index;

use crdvet_schema::{Edge, Keyword, Schema, Type};
use foldhash::HashMap;
use serde_json::Value;

/// The parts of an object that some expressions look at. All the items of a list are one slot.
pub(crate) struct FieldSlots<'a> {
    list: Vec<FieldSlot<'a>>,
    by_step: HashMap<(FieldSlotId, Option<String>), FieldSlotId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FieldSlotId(usize);

pub(crate) struct FieldSlot<'a> {
    pub parent: Option<FieldSlotId>,
    /// `None` for the root, and for the items of a list.
    pub name: Option<String>,
    pub declared: Declaration<'a>,
    pub is_optional: bool,
    pub children: Vec<FieldSlotId>,
    /// What expressions compare it with.
    pub literals: Vec<Value>,
}

#[derive(Clone, Copy)]
pub(crate) enum Declaration<'a> {
    As(Schema<'a>),
    /// No schema says what is there.
    Open,
    /// The schema of its parent leaves no room for it.
    Not(Schema<'a>),
}

impl<'a> Declaration<'a> {
    pub fn schema(self) -> Option<Schema<'a>> {
        if let Self::As(schema) = self { Some(schema) } else { None }
    }
}

impl<'a> FieldSlots<'a> {
    pub const ROOT: FieldSlotId = FieldSlotId(0);

    pub fn new(root: Option<Schema<'a>>) -> Self {
        let mut slots = Self { list: Vec::new(), by_step: HashMap::default() };
        slots.push(None, None, root.map_or(Declaration::Open, Declaration::As), false);
        slots
    }

    /// The slots of a whole object, and that of one of its schemas.
    pub fn around(schema: Schema<'a>) -> Option<(Self, FieldSlotId)> {
        let route: Vec<_> = schema.ancestors().collect();
        let mut slots = Self::new(route.last().copied());
        let mut steps = route.iter().rev().skip(1);
        let slot_of_schema = steps.try_fold(Self::ROOT, |slot, step| match step.edge() {
            Edge::Property(name) => Some(slots.field(slot, name)),
            Edge::AdditionalProperties => Some(slots.field(slot, "key")),
            Edge::Items => slots.item(slot),
            _ => None,
        })?;
        Some((slots, slot_of_schema))
    }

    pub fn field(&mut self, parent: FieldSlotId, name: &str) -> FieldSlotId {
        let step = (parent, Some(name.to_owned()));
        if let Some(&known) = self.by_step.get(&step) {
            return known;
        }
        let (declared, is_optional) = match self[parent].declared {
            Declaration::As(parent_schema) if !is_standard_field(parent_schema, name) => {
                member(parent_schema, name)
            }
            _ => (Declaration::Open, self.is_commonly_absent(parent, name)),
        };
        self.push(Some(parent), step.1, declared, is_optional)
    }

    /// `None` where the schema says that it is no list.
    pub fn item(&mut self, list: FieldSlotId) -> Option<FieldSlotId> {
        let declared =
            match self[list].declared.schema().filter(|schema| schema.declared_type().is_some()) {
                Some(schema) => Declaration::As(schema.items()?),
                None => Declaration::Open,
            };
        let known = self.by_step.get(&(list, None)).copied();
        Some(known.unwrap_or_else(|| self.push(Some(list), None, declared, false)))
    }

    pub fn note_literal(&mut self, slot: FieldSlotId, literal: Value) {
        const MOST: usize = 8;
        let literals = &mut self.list[slot.0].literals;
        if literals.len() < MOST && !literals.contains(&literal) {
            literals.push(literal);
        }
    }

    /// The slot, then its parent, and so on to the root.
    pub fn route(&self, slot: FieldSlotId) -> impl Iterator<Item = FieldSlotId> {
        std::iter::successors(Some(slot), |&slot| self[slot].parent)
    }

    /// As `status.conditions[*].type`.
    pub fn path(&self, slot: FieldSlotId) -> String {
        let Some(parent) = self[slot].parent else { return String::new() };
        match &self[slot].name {
            Some(name) if parent == Self::ROOT => name.clone(),
            Some(name) => format!("{}.{name}", self.path(parent)),
            None => format!("{}[*]", self.path(parent)),
        }
    }

    /// What an object holds there, taking the first item of each list.
    pub fn value_in<'v>(&self, slot: FieldSlotId, object: &'v Value) -> Option<&'v Value> {
        let Some(parent) = self[slot].parent else { return Some(object) };
        let parent_value = self.value_in(parent, object)?;
        self[slot].name.as_ref().map_or(parent_value.get(0), |name| parent_value.get(name))
    }

    pub fn undeclared_count(&self) -> usize {
        self.list.iter().filter(|slot| matches!(slot.declared, Declaration::Not(_))).count()
    }

    /// Without a schema: the fields of a status, and the metadata that the server does not fill in.
    fn is_commonly_absent(&self, parent: FieldSlotId, name: &str) -> bool {
        match self[parent].name.as_deref() {
            Some("status" | "labels" | "annotations") => true,
            Some("metadata") => {
                ["labels", "annotations", "deletionTimestamp", "finalizers"].contains(&name)
            }
            _ => parent == Self::ROOT && name == "status",
        }
    }

    fn push(
        &mut self,
        parent: Option<FieldSlotId>,
        name: Option<String>,
        declared: Declaration<'a>,
        is_optional: bool,
    ) -> FieldSlotId {
        let id = FieldSlotId(self.list.len());
        if let Some(parent) = parent {
            self.list[parent.0].children.push(id);
            self.by_step.insert((parent, name.clone()), id);
        }
        self.list.push(FieldSlot {
            parent,
            name,
            declared,
            is_optional,
            children: Vec::new(),
            literals: Vec::new(),
        });
        id
    }
}

impl<'a> Index<FieldSlotId> for FieldSlots<'a> {
    type Output = FieldSlot<'a>;

    fn index(&self, id: FieldSlotId) -> &FieldSlot<'a> {
        &self.list[id.0]
    }
}

/// Every object has these, whatever its schema says of them.
fn is_standard_field(parent_schema: Schema<'_>, name: &str) -> bool {
    let is_resource =
        parent_schema.parent().is_none() || parent_schema.flag(Keyword::EmbeddedResource);
    is_resource && ["apiVersion", "kind", "metadata"].contains(&name)
}

/// What a schema says of a member, and whether an object may lack it.
fn member<'a>(parent_schema: Schema<'a>, name: &str) -> (Declaration<'a>, bool) {
    if let Some(property) = parent_schema.property(name) {
        // Nobody writes an object without its `spec`, required or not.
        let is_spec = parent_schema.parent().is_none() && name == "spec";
        let is_set = is_spec || parent_schema.requires(name) || property.has(Keyword::Default);
        return (Declaration::As(property), !is_set);
    }
    let is_open = parent_schema.preserves_unknown_fields()
        || parent_schema.flag(Keyword::AdditionalProperties);
    let is_object = parent_schema.declared_type().is_none_or(|declared| declared == Type::Object);
    let declared = match parent_schema.additional_properties() {
        Some(values) => Declaration::As(values),
        None if is_open && is_object => Declaration::Open,
        None => Declaration::Not(parent_schema),
    };
    (declared, !parent_schema.requires(name))
}
