//! What CEL needs to know of a schema, so that the lenient and the compiled form share one bridge.
//!
//! Upstream: k8s.io/apiserver's `cel/common/adaptor.go` (`Schema`).

use crdvet_schema::{Keyword, Schema, Type};

use crate::compiled::{Additional, Compiled, Spec, SpecId};

pub(crate) trait SchemaOutline<'a>: Copy {
    /// Tells the schemas of one document apart.
    fn number(self) -> u32;
    fn schema_type(self) -> Option<Type>;
    fn int_or_string(self) -> bool;
    fn embeds_resource(self) -> bool;
    fn format(self) -> &'a str;
    fn member(self, name: &str) -> Option<Self>;
    fn has_properties(self) -> bool;
    fn is_open(self) -> bool;
    fn item_schema(self) -> Option<Self>;
    fn value_schema(self) -> Option<Self>;
}

impl<'a> SchemaOutline<'a> for Schema<'a> {
    fn number(self) -> u32 {
        self.index()
    }

    fn schema_type(self) -> Option<Type> {
        self.declared_type()
    }

    fn int_or_string(self) -> bool {
        self.flag(Keyword::IntOrString)
    }

    fn embeds_resource(self) -> bool {
        self.flag(Keyword::EmbeddedResource)
    }

    fn format(self) -> &'a str {
        self.text(Keyword::Format).unwrap_or_default()
    }

    fn member(self, name: &str) -> Option<Self> {
        self.property(name)
    }

    fn has_properties(self) -> bool {
        self.property_count() > 0
    }

    fn is_open(self) -> bool {
        self.has(Keyword::AdditionalProperties)
    }

    fn item_schema(self) -> Option<Self> {
        self.items()
    }

    fn value_schema(self) -> Option<Self> {
        self.additional_properties()
    }
}

fn spec((schema, id): (&Compiled, SpecId)) -> &Spec {
    &schema[id]
}

impl<'a> SchemaOutline<'a> for (&'a Compiled, SpecId) {
    fn number(self) -> u32 {
        self.1.number()
    }

    fn schema_type(self) -> Option<Type> {
        spec(self).declared_type
    }

    fn int_or_string(self) -> bool {
        spec(self).int_or_string
    }

    fn embeds_resource(self) -> bool {
        spec(self).embedded_resource
    }

    fn format(self) -> &'a str {
        spec(self).format.as_deref().unwrap_or_default()
    }

    fn member(self, name: &str) -> Option<Self> {
        Some((self.0, spec(self).property(name)?))
    }

    fn has_properties(self) -> bool {
        !spec(self).properties.is_empty()
    }

    fn is_open(self) -> bool {
        spec(self).additional != Additional::Unspecified
    }

    fn item_schema(self) -> Option<Self> {
        Some((self.0, spec(self).items?))
    }

    fn value_schema(self) -> Option<Self> {
        Some((self.0, spec(self).values()?))
    }
}
