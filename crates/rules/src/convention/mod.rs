//! The Kubernetes API conventions that a schema can show. Each gives one note for each version of a CRD.

use crdvet_schema::{Edge, Keyword, Keywords, Schema, Type};

use crate::folded::{distinct_fields, fields_are};
use crate::hooks::{Check, Fold};
use crate::{Findings, Level, Rule};

/// A rule from its name, its test of one field, and its words for one field and for many.
macro_rules! convention {
    ($id:literal, $page:literal, $select:expr, $words:expr) => {
        &Rule {
            id: $id,
            level: Level::Note,
            page: include_str!($page),
            check: Check::Folded {
                keywords: Keywords::of(&[]),
                per: Fold::Version,
                select: |schema| {
                    is_authors_field(schema) && ($select as fn(Schema<'_>) -> bool)(schema)
                },
                report: |findings, schemas| report(findings, schemas, $words),
            },
        }
    };
}

pub(crate) const RULES: &[&Rule] = &[
    convention!(
        "convention/list-type",
        "list_type.md",
        |schema| has_type(schema, Type::Array) && !schema.has(Keyword::ListType),
        ConventionWording {
            fault: ["has no list type", "have no list type"],
            because: "server-side apply treats such a list as one value, so two writers replace each other's items",
            help: "set `x-kubernetes-list-type` to `map`, `set` or `atomic` (`+listType=`)",
        }
    ),
    convention!(
        "convention/unbounded-string",
        "unbounded_string.md",
        is_unbounded_string,
        ConventionWording {
            fault: ["has no `maxLength`", "have no `maxLength`"],
            because: "a bound cannot be added later without a break, and CEL rules are costed as if it held 3 MiB",
            help: "set `maxLength` (`+kubebuilder:validation:MaxLength=`)",
        }
    ),
    convention!(
        "convention/unbounded-list",
        "unbounded_list.md",
        |schema| has_type(schema, Type::Array) && !schema.has(Keyword::MaxItems),
        ConventionWording {
            fault: ["has no `maxItems`", "have no `maxItems`"],
            because: "a bound cannot be added later without a break, and CEL rules on the items soon exceed the cost limit",
            help: "set `maxItems` (`+kubebuilder:validation:MaxItems=`)",
        }
    ),
    convention!(
        "convention/boolean",
        "boolean.md",
        |schema| has_type(schema, Type::Boolean),
        ConventionWording {
            fault: ["is a boolean", "are booleans"],
            because: "a third state cannot be added without a break",
            help: "use a string with an enum",
        }
    ),
    convention!(
        "convention/float",
        "float.md",
        |schema| has_type(schema, Type::Number),
        ConventionWording {
            fault: ["is a floating-point number", "are floating-point numbers"],
            because: "such values do not come through every encoding and language unchanged",
            help: "use an integer in a smaller unit, or a quantity",
        }
    ),
    convention!(
        "convention/map",
        "map.md",
        is_map_of_structures,
        ConventionWording {
            fault: ["is a map of structured values", "are maps of structured values"],
            because: "users cannot tell its keys from the API's own field names",
            help: "use a list of objects with a `name`, with `x-kubernetes-list-type: map`",
        }
    ),
    convention!(
        "convention/unsigned-format",
        "unsigned_format.md",
        |schema| schema.text(Keyword::Format).is_some_and(|format| format.starts_with("uint")),
        ConventionWording {
            fault: ["has an unsigned format", "have an unsigned format"],
            because: "the server does not know such formats, and takes negative values all the same",
            help: "use `int32` or `int64` with `minimum: 0`",
        }
    ),
    convention!(
        "convention/description",
        "description.md",
        |schema| schema.edge().name().is_some() && !schema.has(Keyword::Description),
        ConventionWording {
            fault: ["has no description", "have no description"],
            because: "`kubectl explain` and editors have nothing to tell users",
            help: "add one; generators take it from the field's comment",
        }
    ),
];

struct ConventionWording {
    fault: [&'static str; 2],
    because: &'static str,
    help: &'static str,
}

fn report(findings: &mut Findings<'_>, schemas: &[Schema<'_>], words: ConventionWording) {
    let fields = distinct_fields(schemas);
    let headline = fields_are(&fields, words.fault[0], words.fault[1]);
    findings
        .add(schemas[0].node(), headline)
        .fields(fields)
        .because(words.because)
        .help(words.help);
}

/// Leaves out constraints in junctors, and the fields that every object has.
fn is_authors_field(schema: Schema<'_>) -> bool {
    let is_standard = |above: Schema<'_>| {
        matches!(above.edge(), Edge::Property("apiVersion" | "kind" | "metadata"))
            && above.parent().is_some_and(|parent| parent.edge() == Edge::Root)
    };
    !schema.in_junctor() && !schema.ancestors().take(2).any(is_standard)
}

fn has_type(schema: Schema<'_>, wanted: Type) -> bool {
    schema.declared_type() == Some(wanted)
}

fn is_unbounded_string(schema: Schema<'_>) -> bool {
    let has_fixed_size =
        matches!(schema.text(Keyword::Format), Some("date" | "date-time" | "duration" | "uuid"));
    has_type(schema, Type::String)
        && !schema.has(Keyword::MaxLength)
        && !schema.has(Keyword::Enum)
        && !has_fixed_size
}

fn is_map_of_structures(schema: Schema<'_>) -> bool {
    schema
        .additional_properties()
        .is_some_and(|value| has_type(value, Type::Object) || has_type(value, Type::Array))
}
