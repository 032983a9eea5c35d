//! Fills serde's types from a node, and keeps the place of each mistake.
//!
//! Scalars follow YAML 1.2, not kubectl: `off` is a word, and where text is wanted, `1.30` is that text.

use std::fmt::Display;

use crdvet_document::{Kind, Node, NodeId};
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

pub(super) fn from_node<T: DeserializeOwned>(node: Node<'_>) -> Result<T, Mismatch> {
    NodeDeserializer(node).read(std::marker::PhantomData)
}

/// Why a node does not fit its type.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub(super) struct Mismatch {
    pub cause: MismatchCause,
    /// The innermost node that was being read.
    pub node: Option<NodeId>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum MismatchCause {
    #[error("unknown key `{key}`")]
    UnknownKey { key: String, known: &'static [&'static str] },
    #[error("missing key `{0}`")]
    MissingKey(&'static str),
    #[error("the key `{0}` appears twice")]
    RepeatedKey(&'static str),
    /// In serde's words.
    #[error("{0}")]
    BadValue(String),
}

impl From<MismatchCause> for Mismatch {
    fn from(cause: MismatchCause) -> Self {
        Self { cause, node: None }
    }
}

impl de::Error for Mismatch {
    fn custom<T: Display>(message: T) -> Self {
        MismatchCause::BadValue(message.to_string()).into()
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        MismatchCause::UnknownKey { key: key.to_owned(), known }.into()
    }

    fn missing_field(key: &'static str) -> Self {
        MismatchCause::MissingKey(key).into()
    }

    fn duplicate_field(key: &'static str) -> Self {
        MismatchCause::RepeatedKey(key).into()
    }
}

#[derive(Clone, Copy)]
struct NodeDeserializer<'t>(Node<'t>);

impl<'t> NodeDeserializer<'t> {
    fn read<S: DeserializeSeed<'t>>(self, seed: S) -> Result<S::Value, Mismatch> {
        self.placed(seed.deserialize(self))
    }

    /// Gives this node as the place of a mistake that has none yet.
    fn placed<T>(self, outcome: Result<T, Mismatch>) -> Result<T, Mismatch> {
        outcome.map_err(|Mismatch { cause, node }| {
            let place = match cause {
                MismatchCause::RepeatedKey(key) => self.0.get(key).and_then(Node::key),
                _ => None,
            };
            Mismatch { node: node.or(Some(place.unwrap_or(self.0).id())), cause }
        })
    }

    fn text(self) -> &'t str {
        self.0.as_str().unwrap_or(self.0.spelling())
    }

    fn visit_items<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.placed(visitor.visit_seq(SeqDeserializer::new(self.0.items().map(Self))))
    }

    /// The keys that a later one replaces are shown too, so that a struct can refuse them.
    fn visit_entries<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let replaced = self.0.tree().duplicate_keys().map(|(earlier, _)| earlier);
        let replaced = replaced.filter(|key| key.parent().map(Node::id) == Some(self.0.id()));
        let keys = replaced.chain(self.0.entries().map(|entry| entry.key));
        let entries = keys.filter_map(|key| Some((Self(key), Self(key.value()?))));
        self.placed(visitor.visit_map(MapDeserializer::new(entries)))
    }
}

impl<'t> IntoDeserializer<'t, Mismatch> for NodeDeserializer<'t> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'t> de::Deserializer<'t> for NodeDeserializer<'t> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let node = self.0;
        self.placed(match node.kind() {
            _ if node.is_key() => visitor.visit_str(self.text()),
            Kind::Null => visitor.visit_unit(),
            Kind::Bool if self.text().eq_ignore_ascii_case("true") => visitor.visit_bool(true),
            Kind::Bool if self.text().eq_ignore_ascii_case("false") => visitor.visit_bool(false),
            Kind::Int if let Ok(integer) = self.text().parse() => visitor.visit_u64(integer),
            Kind::Int if let Some(integer) = node.as_i64() => visitor.visit_i64(integer),
            Kind::Float if let Some(float) = node.as_f64() => visitor.visit_f64(float),
            Kind::Bool | Kind::Int | Kind::Float | Kind::String => visitor.visit_str(self.text()),
            Kind::List => self.visit_items(visitor),
            Kind::Map => self.visit_entries(visitor),
        })
    }

    fn deserialize_str<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0.kind() {
            Kind::List | Kind::Map => self.deserialize_any(visitor),
            _ => self.placed(visitor.visit_str(self.text())),
        }
    }

    fn deserialize_string<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.placed(if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) })
    }

    /// A key with nothing after it is an empty list, as when all its items are commented out.
    fn deserialize_seq<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.0.is_null() { self.visit_items(visitor) } else { self.deserialize_any(visitor) }
    }

    fn deserialize_map<V: Visitor<'t>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0.kind() {
            Kind::Null => self.visit_entries(visitor),
            // serde would take the items for a struct's fields, in their order.
            Kind::List => self.placed(Err(de::Error::invalid_type(de::Unexpected::Seq, &"a map"))),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'t>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_map(visitor)
    }

    /// Only variants without data, which are written as their names.
    fn deserialize_enum<V: Visitor<'t>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.placed(visitor.visit_enum(self.text().into_deserializer()))
    }

    fn deserialize_newtype_struct<V: Visitor<'t>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.placed(visitor.visit_newtype_struct(self))
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'t>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple
        tuple_struct identifier ignored_any
    }
}
