//! What Crossplane takes from the schema that an XRD's author wrote, and what it leaves behind.
//!
//! Upstream: `genCrdVersion` and `parseSchema` in crossplane-runtime's `pkg/xcrd/crd.go`. The schema goes
//! through encoding/json, which matches a key in any case and passes over one that it does not know.

use std::sync::LazyLock;

use crdvet_document::{Derived, Kind, Node};
use serde_json::{Map, Value, json};

use super::machinery::Machinery;
use super::{copy, map};
use crate::Keyword::{self, Description, OneOf, Properties, Required, Validations};

/// A key of an XRD's schema that is not in the CRDs.
#[derive(Clone, Copy)]
pub enum LostKey<'t> {
    /// The key is not a schema keyword.
    Unknown(Node<'t>),
    /// A key of a CEL rule that is none of [`LostKey::RULE_KEYS`].
    UnknownInRule(Node<'t>),
    /// Crossplane builds this part of the schema itself, and does not take this from the author.
    NotTaken(Node<'t>),
}

impl LostKey<'_> {
    pub const RULE_KEYS: &'static [&'static str] =
        &["rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];
}

const LONGEST_NAME: i64 = 63;

static BASE: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    json!({"type": "object", "required": ["spec"], "text": text, "longestName": LONGEST_NAME})
});

type DerivedEntries<'m> = Vec<(&'static str, Option<Derived<'m>>)>;

#[derive(Default)]
pub(super) struct AuthorSchema<'t> {
    pub lost: Vec<LostKey<'t>>,
}

impl<'t> AuthorSchema<'t> {
    pub fn root<'m>(&mut self, root: Node<'t>, machinery: &'m Machinery) -> Derived<'m> {
        const IN_SPEC: &[Keyword] =
            &[Description, Required, Validations, OneOf, Keyword::PreserveUnknownFields];
        const IN_STATUS: &[Keyword] = &[Description, Required, Validations, OneOf];
        let mut entries = self.taken(Some(root), &[Description, Validations]);
        let written = value_of(root, Properties);
        let field = |name| written.and_then(|written| written.get(name));
        let properties = [
            ("apiVersion", Some(Derived::Supplied(&BASE["text"]))),
            ("kind", Some(Derived::Supplied(&BASE["text"]))),
            ("metadata", Some(self.metadata(field("metadata")))),
            ("spec", Some(self.part(field("spec"), IN_SPEC, &machinery.spec))),
            ("status", Some(self.part(field("status"), IN_STATUS, &machinery.status))),
        ];
        self.lose_fields_but(written, &properties.each_ref().map(|(name, _)| *name));
        entries.push(("required", Some(Derived::Supplied(&BASE["required"]))));
        entries.push(("properties", Some(map(written, properties))));
        map(Some(root), entries)
    }

    /// `spec` or `status`. A field of Crossplane's replaces the author's of the same name.
    fn part<'m>(
        &mut self,
        part: Option<Node<'t>>,
        wanted: &[Keyword],
        supplied: &'m Map<String, Value>,
    ) -> Derived<'m> {
        let mut entries = self.taken(part, wanted);
        let written = part.and_then(|part| value_of(part, Properties));
        let kept = written.into_iter().flat_map(Node::entries);
        let kept = kept.filter(|field| !supplied.contains_key(field.name));
        let kept = kept.map(|field| (field.name, Some(self.schema(field.value))));
        let supplied =
            supplied.iter().map(|(name, schema)| (&**name, Some(Derived::Supplied(schema))));
        entries.push(("properties", Some(map(written, kept.chain(supplied)))));
        map(part, entries)
    }

    /// Only a lower `maxLength` of the name is taken.
    fn metadata<'m>(&mut self, metadata: Option<Node<'t>>) -> Derived<'m> {
        let mut entries = self.taken(metadata, &[]);
        let fields = metadata.and_then(|metadata| value_of(metadata, Properties));
        self.lose_fields_but(fields, &["name"]);
        let name = fields.and_then(|fields| fields.get("name"));
        self.taken(name, &[Keyword::MaxLength]);
        let longest = name.and_then(|name| value_of(name, Keyword::MaxLength));
        let longest =
            longest.filter(|limit| limit.as_i64().is_none_or(|limit| limit < LONGEST_NAME));
        let name = [
            ("type", Some(Derived::Supplied(&BASE["text"]["type"]))),
            ("maxLength", Some(longest.map_or(Derived::Supplied(&BASE["longestName"]), copy))),
        ];
        entries.push(("properties", Some(map(None, [("name", Some(map(None, name)))]))));
        map(None, entries)
    }

    /// `type: object`, and the wanted keywords of a schema that Crossplane builds itself.
    fn taken<'m>(&mut self, schema: Option<Node<'t>>, wanted: &[Keyword]) -> DerivedEntries<'m> {
        let mut entries = vec![("type", Some(Derived::Supplied(&BASE["type"])))];
        for entry in schema.into_iter().flat_map(Node::entries) {
            let is_spec = |name: Node<'_>| name.as_str() == Some("spec");
            match keyword(entry.name) {
                Some(known) if wanted.contains(&known) => {
                    entries.push((known.as_str(), Some(self.value(known, entry.value))));
                }
                // These are handled elsewhere, or losing them affects no object.
                Some(Keyword::Type | Properties | Description | Keyword::Title) => {}
                Some(Keyword::Example | Keyword::ExternalDocs | Keyword::Schema) => {}
                Some(Required) if entry.value.items().all(is_spec) => {}
                Some(_) if entry.value.is_null() => {}
                Some(_) => self.lost.push(LostKey::NotTaken(entry.key)),
                None => self.lost.push(LostKey::Unknown(entry.key)),
            }
        }
        entries
    }

    fn lose_fields_but(&mut self, fields: Option<Node<'t>>, kept: &[&str]) {
        let all = fields.into_iter().flat_map(Node::entries);
        let others = all.filter(|field| !kept.contains(&field.name));
        self.lost.extend(others.map(|field| LostKey::NotTaken(field.key)));
    }

    fn schema<'m>(&mut self, schema: Node<'t>) -> Derived<'m> {
        if schema.kind() != Kind::Map {
            return copy(schema);
        }
        let mut entries = Vec::new();
        for entry in schema.entries() {
            match keyword(entry.name) {
                Some(known) => entries.push((known.as_str(), Some(self.value(known, entry.value)))),
                None => self.lost.push(LostKey::Unknown(entry.key)),
            }
        }
        map(Some(schema), entries)
    }

    fn value<'m>(&mut self, keyword: Keyword, value: Node<'t>) -> Derived<'m> {
        let list = |items| Derived::List(Some(value.id()), items);
        match (keyword, value.kind()) {
            (Keyword::Items | Keyword::AdditionalProperties | Keyword::Not, _) => {
                self.schema(value)
            }
            (Properties, Kind::Map) => {
                let fields =
                    value.entries().map(|field| (field.name, Some(self.schema(field.value))));
                map(Some(value), fields)
            }
            (Keyword::AllOf | Keyword::AnyOf | OneOf, Kind::List) => {
                list(value.items().map(|branch| self.schema(branch)).collect())
            }
            (Validations, Kind::List) => list(value.items().map(|rule| self.rule(rule)).collect()),
            _ => copy(value),
        }
    }

    fn rule<'m>(&mut self, rule: Node<'t>) -> Derived<'m> {
        if rule.kind() != Kind::Map {
            return copy(rule);
        }
        let mut entries = Vec::new();
        for entry in rule.entries() {
            match LostKey::RULE_KEYS.iter().find(|key| key.eq_ignore_ascii_case(entry.name)) {
                Some(key) => entries.push((*key, Some(copy(entry.value)))),
                None => self.lost.push(LostKey::UnknownInRule(entry.key)),
            }
        }
        map(Some(rule), entries)
    }
}

fn keyword(name: &str) -> Option<Keyword> {
    let in_any_case = |keyword: &Keyword| keyword.as_str().eq_ignore_ascii_case(name);
    Keyword::parse(name).or_else(|| Keyword::ALL.iter().copied().find(in_any_case))
}

fn value_of(schema: Node<'_>, wanted: Keyword) -> Option<Node<'_>> {
    let entries = schema.entries().filter(|entry| keyword(entry.name) == Some(wanted));
    entries.last().map(|entry| entry.value).filter(|value| !value.is_null())
}
