//! The vocabulary of a schema.

use std::fmt;

/// Declares an enum whose variants each have one spelling in a document.
macro_rules! spelled {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn parse(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}

spelled! {
    /// A key that a CRD's schema may hold.
    Keyword {
        AdditionalItems = "additionalItems",
        AdditionalProperties = "additionalProperties",
        AllOf = "allOf",
        AnyOf = "anyOf",
        Default = "default",
        Definitions = "definitions",
        Dependencies = "dependencies",
        Description = "description",
        Enum = "enum",
        Example = "example",
        ExclusiveMaximum = "exclusiveMaximum",
        ExclusiveMinimum = "exclusiveMinimum",
        ExternalDocs = "externalDocs",
        Format = "format",
        Id = "id",
        Items = "items",
        MaxItems = "maxItems",
        MaxLength = "maxLength",
        MaxProperties = "maxProperties",
        Maximum = "maximum",
        MinItems = "minItems",
        MinLength = "minLength",
        MinProperties = "minProperties",
        Minimum = "minimum",
        MultipleOf = "multipleOf",
        Not = "not",
        Nullable = "nullable",
        OneOf = "oneOf",
        Pattern = "pattern",
        PatternProperties = "patternProperties",
        Properties = "properties",
        Required = "required",
        Title = "title",
        Type = "type",
        UniqueItems = "uniqueItems",
        EmbeddedResource = "x-kubernetes-embedded-resource",
        IntOrString = "x-kubernetes-int-or-string",
        ListMapKeys = "x-kubernetes-list-map-keys",
        ListType = "x-kubernetes-list-type",
        MapType = "x-kubernetes-map-type",
        PreserveUnknownFields = "x-kubernetes-preserve-unknown-fields",
        Validations = "x-kubernetes-validations",
        Ref = "$ref",
        Schema = "$schema",
    }
}

spelled! {
    /// A value of `type`.
    Type {
        Object = "object",
        Array = "array",
        String = "string",
        Integer = "integer",
        Number = "number",
        Boolean = "boolean",
    }
}

spelled! {
    /// A value of `x-kubernetes-list-type`.
    ListType {
        Atomic = "atomic",
        Set = "set",
        Map = "map",
    }
}

/// A set of keywords.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keywords(u64);

impl Keywords {
    pub const fn of(keywords: &[Keyword]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < keywords.len() {
            bits |= 1 << keywords[index] as u32;
            index += 1;
        }
        Self(bits)
    }

    pub const fn contains(self, keyword: Keyword) -> bool {
        self.0 & (1 << keyword as u32) != 0
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Keyword> {
        let mut bits = self.0;
        std::iter::from_fn(move || {
            let keyword = Keyword::ALL.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(*keyword)
        })
    }

    /// How many members sort before `keyword`.
    pub(crate) const fn rank(self, keyword: Keyword) -> usize {
        (self.0 & ((1 << keyword as u32) - 1)).count_ones() as usize
    }
}
