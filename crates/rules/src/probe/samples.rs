//! Makes sample objects, the simplest first.

use std::sync::Arc;

use crdvet_cel::{ListKind, ListShape, Shape, ShapeKind};
use crdvet_document::Node;
use crdvet_schema::{Keyword, Schema, Type};
use serde_json::{Value, json};

use super::{Declaration, FieldSlotId, FieldSlots};

/// How many samples are tried in order, simplest first, and then as many again at random.
const TRIES: usize = 128;

/// Calls `attempt` with one sequence of choices after another, until it finds something. It is
/// deterministic.
pub(crate) fn search<T>(mut attempt: impl FnMut(&mut Choices) -> Option<T>) -> Option<T> {
    let mut choices = Choices { made: Vec::new(), next: 0, random: None };
    for number in 0..2 * TRIES {
        if let Some(found) = attempt(&mut choices) {
            return Some(found);
        }
        if number + 1 == TRIES {
            choices.random = Some(fastrand::Rng::with_seed(1));
        }
        choices.advance()?;
    }
    None
}

/// The choices that make up one sample. A lower number means a simpler sample.
pub(crate) struct Choices {
    /// Each choice so far, and its number of options.
    made: Vec<(usize, usize)>,
    next: usize,
    random: Option<fastrand::Rng>,
}

impl Choices {
    pub fn choose(&mut self, options: usize) -> usize {
        // Past this, a sample gets no optional parts, so that lists in lists cannot blow it up.
        const MOST_CHOICES: usize = 256;
        if options < 2 || self.next >= MOST_CHOICES {
            return 0;
        }
        self.next += 1;
        if let Some(random) = &mut self.random {
            return random.usize(..options);
        }
        self.made.resize(self.made.len().max(self.next), (0, options));
        self.made[self.next - 1].0
    }

    /// `None` once every sample has been made.
    fn advance(&mut self) -> Option<()> {
        self.next = 0;
        if self.random.is_none() {
            let last = self.made.iter().rposition(|(chosen, options)| chosen + 1 < *options)?;
            self.made.truncate(last + 1);
            self.made[last].0 += 1;
        }
        Some(())
    }
}

/// What a sample must have and lack.
pub(crate) struct Goal {
    present: Vec<FieldSlotId>,
    absent: Option<FieldSlotId>,
    /// Elsewhere, a list has up to this many items.
    pub most_items: usize,
}

impl Goal {
    pub fn with(slots: &FieldSlots<'_>, slot: FieldSlotId) -> Self {
        Self { present: slots.route(slot).collect(), absent: None, most_items: 1 }
    }

    /// All that leads to the slot is there, and it is not.
    pub fn without(slots: &FieldSlots<'_>, slot: FieldSlotId) -> Self {
        Self { absent: Some(slot), ..Self::with(slots, slot) }
    }
}

impl FieldSlots<'_> {
    /// An object that has no other parts than these slots.
    pub fn sample(&self, goal: &Goal, choices: &mut Choices) -> Value {
        self.sample_at(Self::ROOT, goal, choices)
    }

    fn sample_at(&self, id: FieldSlotId, goal: &Goal, choices: &mut Choices) -> Value {
        let slot = &self[id];
        let schema = slot.declared.schema();
        let declared_type = schema.and_then(Schema::declared_type);
        let item = slot.children.iter().copied().find(|&child| self[child].name.is_none());
        if item.is_some() || declared_type == Some(Type::Array) {
            let needs_one =
                schema.and_then(|list| list.keyword(Keyword::MinItems)?.as_i64()) > Some(0);
            let least =
                usize::from(needs_one || item.is_some_and(|item| goal.present.contains(&item)));
            let count = least + choices.choose(goal.most_items + 1 - least);
            return (0..count)
                .map(|_| item.map_or(json!({}), |item| self.sample_at(item, goal, choices)))
                .collect();
        }
        if slot.children.is_empty() && declared_type != Some(Type::Object) {
            let mut values = scalars(schema, &slot.literals);
            return values.swap_remove(choices.choose(values.len()));
        }
        let mut fields = serde_json::Map::new();
        for &child in &slot.children {
            let is_possible =
                goal.absent != Some(child) && !matches!(self[child].declared, Declaration::Not(_));
            let is_needed = !self[child].is_optional || goal.present.contains(&child);
            if is_possible && (is_needed || choices.choose(2) == 1) {
                fields.insert(
                    self[child].name.clone().unwrap_or_default(),
                    self.sample_at(child, goal, choices),
                );
            }
        }
        fields.into()
    }

    /// How a CRD's rule sees a sample's value at this slot.
    pub fn shape(&self, id: FieldSlotId) -> Arc<Shape> {
        let slot = &self[id];
        let children =
            || slot.children.iter().map(|&child| (self[child].name.as_deref(), self.shape(child)));
        let format = slot.declared.schema().and_then(|schema| schema.text(Keyword::Format));
        let kind = match (slot.declared.schema().and_then(Schema::declared_type), format) {
            (Some(Type::Object), _) => ShapeKind::Object(
                children().filter_map(|(name, shape)| Some((name?.into(), shape))).collect(),
            ),
            (Some(Type::Array), _) => children().next().map_or(ShapeKind::Dynamic, |(_, items)| {
                ShapeKind::List(ListShape {
                    items,
                    kind: ListKind::Atomic,
                    uses_typed_items: false,
                })
            }),
            (Some(Type::Number), _) => ShapeKind::Number,
            (_, Some("duration")) => ShapeKind::Duration,
            (_, Some("date-time")) => ShapeKind::DateTime,
            _ => ShapeKind::Dynamic,
        };
        Arc::new(Shape { kind, nullable: false })
    }
}

/// The values worth trying: those that expressions name, and some that they do not. Never empty.
fn scalars(schema: Option<Schema<'_>>, literals: &[Value]) -> Vec<Value> {
    if let Some(members) = schema
        .and_then(|schema| schema.keyword(Keyword::Enum))
        .filter(|list| list.item(0).is_some())
    {
        const MOST: usize = 256;
        let members = members.items().take(MOST).map(Node::to_value);
        let (mut named, others): (Vec<_>, Vec<_>) =
            members.partition(|member| literals.contains(member));
        named.extend(others.into_iter().take(2));
        return named;
    }
    let format = schema.and_then(|schema| schema.text(Keyword::Format));
    let mut values = match (schema.and_then(Schema::declared_type), literals.first(), format) {
        (Some(Type::Boolean), ..) | (None, Some(Value::Bool(_)), _) => {
            return vec![json!(true), json!(false)];
        }
        (Some(Type::Integer | Type::Number), ..) | (None, Some(Value::Number(_)), _) => {
            vec![json!(1), json!(2)]
        }
        (_, _, Some("date-time")) => vec![json!("2020-01-01T00:00:00Z")],
        (_, _, Some("duration")) => vec![json!("1h")],
        (None, None, _) => vec![json!(true), json!(1), json!("a")],
        (_, None, _) => vec![json!("a"), json!("b")],
        _ => vec![json!("a")],
    };
    let is_text = values[0].is_string();
    let fits = |literal: &&Value| {
        !literal.is_boolean() && literal.is_string() == is_text && is_allowed(schema, literal)
    };
    values.extend(literals.iter().filter(fits).cloned());
    values
}

fn is_allowed(schema: Option<Schema<'_>>, literal: &Value) -> bool {
    let bound = |keyword| schema?.keyword(keyword)?.as_f64();
    match literal.as_str() {
        Some(text) => {
            bound(Keyword::MinLength).is_none_or(|least| text.chars().count() as f64 >= least)
        }
        None => bound(Keyword::Minimum).is_none_or(|least| literal.as_f64() >= Some(least)),
    }
}
