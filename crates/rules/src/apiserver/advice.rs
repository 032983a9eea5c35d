//! What to do about each cause for which the server refuses a CRD.

use crdvet_apiserver::{ApplyFault, CompileFault, CrdFault, Objection};
use crdvet_cel::IssueKind;
use crdvet_document::{Kind, Node};
use crdvet_golang::regexp::ErrorKind;
use crdvet_golang::strfmt::FORMATS;
use crdvet_schema::{Crd, Keyword, Schema, Type};

use crate::words::closest;

pub(super) fn help(objection: &Objection<'_>, crd: &Crd<'_>) -> String {
    use CrdFault as F;
    let advice = match &objection.fault {
        F::UnknownField => return unknown_field(objection.node.name().unwrap_or_default()),
        F::WrongType { wants_string } => wrong_type(objection.node, *wants_string),

        F::Unapproved => {
            "use a group of your own, or annotate the CRD with `api-approved.kubernetes.io` and the URL of its API review"
        }
        F::AnnotationsTooLong => "keep all annotations together under 256 KiB",
        F::Metadata => {
            "use letters, digits, `-`, `_` and `.`, at most 63 of them, after an optional `domain/`"
        }

        F::CrdName => return format!("name the CRD `{}.{}`", crd.plural(), crd.group()),
        F::Group => "use a domain name in lower case, such as `example.com`",
        F::Scope => "set `scope` to `Namespaced` or `Cluster`",
        F::KindName => {
            "use letters and digits, starting with a letter, as in `Pump` and `PumpList`"
        }
        F::ResourceName => "use lower-case letters, digits and `-`, starting with a letter",

        F::MissingSchema => {
            "give the version a schema; `type: object` with `x-kubernetes-preserve-unknown-fields: true` takes anything"
        }
        F::VersionName => "name the version like `v1` or `v1alpha1`",
        F::RepeatedVersion => "give each version its own name",
        F::DeprecationWarning => {
            "set `deprecated: true`, and keep the warning to one line of at most 256 bytes"
        }
        F::StorageCount if crd.node().is_derived() => {
            "set `referenceable: true` on exactly one version"
        }
        F::StorageCount => "set `storage: true` on exactly one version",

        F::ConversionStrategy => "set `strategy` to `None` or `Webhook`",
        F::UnusedWebhook => "remove `webhook`, or set `strategy: Webhook`",
        F::WebhookTarget => "give `webhook.clientConfig` either a `service` or a `url`",
        F::WebhookUrl => "use a URL of the form `https://host/path`",
        F::ServiceName => {
            "give the service both a `name` and a `namespace`; the server's message mixes the two up"
        }
        F::ServicePathOrPort => "use a path such as `/convert` and a port from 1 to 65535",
        F::ReviewVersions => "set `webhook.conversionReviewVersions` to `[v1]`",

        F::RootBesideStatus => {
            "move this from the root of the schema to `spec`, or into a CEL rule"
        }
        F::ScalePath => {
            "use paths such as `.spec.replicas`, `.status.replicas` and `.status.selector`"
        }

        F::ColumnName => "give the column a `name`",
        F::ColumnType if matches!(objection.node.as_str(), Some("array" | "object")) => {
            "use `type: string`; a list or object is then printed as JSON"
        }
        F::ColumnType | F::ColumnFormat => "use one of the values that the server lists",
        F::ColumnPath => {
            "give the column a `jsonPath` that starts with a dot, such as `.status.phase`"
        }

        F::SelectableFieldsNotHoisted => {
            "make the versions agree in both schema and `selectableFields`, or differ in both"
        }
        F::SelectableField => {
            "list at most 8 different string, integer or boolean fields outside `metadata`, as `.spec.name`"
        }

        F::UnsupportedKeyword(keyword) => instead_of(*keyword),

        F::DeclaredInJunctor => {
            "move this out of `allOf`, `anyOf`, `oneOf` or `not`, to where the field is declared"
        }
        F::OnlyInJunctor => {
            "also declare the field, with its type, outside `allOf`, `anyOf`, `oneOf` and `not`"
        }
        F::MissingType => {
            "declare a `type`, or set `x-kubernetes-preserve-unknown-fields: true` to take any value"
        }
        F::MisfitType => "declare the type that the server names",
        F::MissingItems => "give the array an `items` schema",
        F::EmptyEmbeddedResource => {
            "add `x-kubernetes-preserve-unknown-fields: true`, or declare the resource's fields"
        }
        F::ConstrainedMetadata => {
            "leave `metadata` as `type: object`; only `name` and `generateName` may be constrained"
        }
        F::PreservesEverywhere => {
            "remove it, and set `x-kubernetes-preserve-unknown-fields: true` in the schema where needed"
        }
        F::PropertiesBesideAdditional => {
            "remove `additionalProperties`; unknown fields are refused or pruned without it"
        }
        F::MisplacedKeyword => "remove the keyword",

        F::Pattern(kind) => pattern(*kind),

        F::MisfitListType => {
            "put a list type only on an array, and a map type only on an object; a `map` list needs objects with scalar keys"
        }
        F::ListMapKeys => "list the scalar properties that identify an item, each once",
        F::OptionalListKey => "add the key to the item's `required`, or give it a `default`",
        F::NullableListItem => "remove `nullable`",
        F::GranularSetItem => {
            "make the items atomic, or use `x-kubernetes-list-type: map` with keys"
        }

        F::DefaultInMetadata => "remove the default; the server fills in these fields itself",
        F::UnknownFieldInDefault => "remove the field from the default, or declare it",
        F::MissingFieldInDefault => {
            "spell out the required fields in the default; their own defaults do not count here"
        }
        F::InvalidDefault => {
            "change the default, or the schema, so that the default would pass as a value"
        }

        F::EmptyRule => "write the rule, or remove the entry",
        F::RuleMessage => "give the rule a `message` of one line",
        F::RuleReason => "use one of the reasons that the server lists",
        F::RuleFieldPath => {
            "name a field below this schema, as `.name` or `['a.b']`, with no list index"
        }
        F::UncorrelatableOldSelf => {
            "make the enclosing list `x-kubernetes-list-type: map`, or move the rule up to that list"
        }
        F::UnusedOptionalOldSelf => {
            "remove `optionalOldSelf`, or fix the rule so that it compiles and uses `oldSelf`"
        }

        F::UntypedSelf => {
            "give the schema, and any items or values, a `type`; or move the rule to its parent"
        }
        F::Compilation(fault) => return compilation(objection, fault),
        F::ExpressionCost | F::CostContribution | F::SchemaCost => {
            return super::cost::help(objection);
        }

        F::ImmutableField => {
            "keep the installed value; to change it, make a new CRD and move the objects"
        }
        F::StoredVersionDropped => {
            "keep the version, with `served: false`, until a storage migration has taken it out of `status.storedVersions`"
        }
        F::CaBundle => {
            "set a certificate in PEM form, encoded in base64, or leave `caBundle` out until it is injected"
        }

        F::Apply(ApplyFault::RepeatedKey) => {
            "remove the repeated entry; a Go type and its field often both carry the marker of a rule"
        }
        F::Apply(fault) => crate::object::advice::for_apply(*fault),
    };
    advice.to_owned()
}

fn instead_of(unsupported: Keyword) -> &'static str {
    match unsupported {
        Keyword::UniqueItems => "use `x-kubernetes-list-type: set` instead",
        Keyword::Ref | Keyword::Definitions => "write the schema out in each place that uses it",
        Keyword::PatternProperties => {
            "use `additionalProperties`, and check the keys with a CEL rule"
        }
        Keyword::Dependencies => "use a CEL rule such as `!has(self.a) || has(self.b)`",
        Keyword::Items => "give all items one schema",
        Keyword::Type => "use one of the six types; for null, add `nullable: true`",
        _ => "remove the keyword",
    }
}

fn pattern(fault: ErrorKind) -> &'static str {
    match fault {
        // Go reads a lookbehind as a named group.
        ErrorKind::PerlSyntax | ErrorKind::NamedCapture => {
            "Go has no lookahead or lookbehind; use `not` with a second pattern, or a CEL rule"
        }
        ErrorKind::RepeatCount => {
            "repeat at most 1000 times, counting nested repeats multiplied; to limit a length, use `maxLength`"
        }
        ErrorKind::Escape => {
            r"Go has no backreferences, and writes `\x{00e9}` for a code point and `\z` for the end"
        }
        _ => "write the pattern in the RE2 syntax that Go takes",
    }
}

/// The fields of a CRD that are not schema keywords, for suggestions.
const OTHER_FIELDS: &str = "additionalPrinterColumns annotations categories clientConfig conversion \
    conversionReviewVersions deprecationWarning fieldPath jsonPath labelSelectorPath labels listKind \
    message messageExpression openAPIV3Schema optionalOldSelf plural priority reason rule schema \
    selectableFields served shortNames singular specReplicasPath statusReplicasPath storage subresources";

fn unknown_field(name: &str) -> String {
    let advice = match name {
        "const" => "use `enum` with one value",
        "examples" => "use `example`",
        "if" | "then" | "else" => "use a CEL rule in `x-kubernetes-validations`",
        "validation"
        | "version"
        | "subresources"
        | "additionalPrinterColumns"
        | "webhookClientConfig" => {
            "this is the layout of `v1beta1`; in `v1` it belongs in each of `spec.versions`, or under `conversion.webhook`"
        }
        _ if let Some(known) = similar_field(name) => return format!("did you mean `{known}`?"),
        _ => "remove it, or check its indentation; a field of your own belongs under `properties`",
    };
    advice.to_owned()
}

fn similar_field(name: &str) -> Option<&'static str> {
    let keywords = Keyword::ALL.iter().map(|keyword| keyword.as_str());
    closest(name, keywords.chain(OTHER_FIELDS.split(' '))).filter(|known| *known != name)
}

fn wrong_type(value: Node<'_>, wants_string: bool) -> &'static str {
    let is_collection = matches!(value.kind(), Kind::List | Kind::Map) && !value.is_empty();
    match value.key().and_then(Node::name).unwrap_or_default() {
        "exclusiveMinimum" | "exclusiveMaximum" => {
            "put the number in `minimum` or `maximum`, and set this to `true`"
        }
        "required" => "list the names of the required fields in the object that holds them",
        "type" if is_collection => {
            "name one type; to allow a second, use `nullable` or `x-kubernetes-int-or-string`"
        }
        "caBundle" => "encode the certificate in base64, or leave it out until it is injected",
        _ if wants_string && !is_collection => "put the value in quotes",
        _ => "write a value of the type that the server names",
    }
}

fn compilation(objection: &Objection<'_>, fault: &CompileFault) -> String {
    if let Some(first) = objection.compiles_from {
        return format!(
            "a new CRD can use this only from Kubernetes {first}; rewrite the rule, or require that release"
        );
    }
    match fault {
        CompileFault::Issues(issues) => issues_in_expression(issues, objection.schema),
        CompileFault::ResultType => {
            "make the result a `bool` in a rule and a `string` in a message; convert a `dyn` value"
                .to_owned()
        }
        CompileFault::Instantiation => CORRECT_THE_EXPRESSION.to_owned(),
    }
}

const CORRECT_THE_EXPRESSION: &str = "correct the expression at the marked place";

/// One mistake often causes several issues, so this picks the most specific.
fn issues_in_expression(issues: &[IssueKind], schema: Option<Schema<'_>>) -> String {
    for issue in issues {
        if let (IssueKind::UndefinedField(name), Some(schema)) = (issue, schema) {
            return undefined_field(name, schema);
        }
    }
    let advice = if issues.contains(&IssueKind::NoMatchingOverload) {
        "convert one side, as with `double(n)` or `string(n)`; test for a null or missing field with `has()`"
    } else if issues.contains(&IssueKind::UndeclaredReference) {
        "use `self`, `oldSelf`, and the functions that Kubernetes offers to CRDs"
    } else if issues.contains(&IssueKind::UnknownToken) {
        r"double each backslash in a CEL string, or use a raw string: `r'\d+'`"
    } else {
        CORRECT_THE_EXPRESSION
    };
    advice.to_owned()
}

/// How many schemas below a rule are searched for the name that it may have meant.
const MAX_SUGGESTED_FROM: usize = 500;

fn undefined_field(name: &str, schema: Schema<'_>) -> String {
    let names = schema
        .descendants()
        .take(MAX_SUGGESTED_FROM)
        .filter_map(|descendant| descendant.edge().name());
    match closest(name, names).and_then(crdvet_cel::escape) {
        Some(known) if known != name => format!("did you mean `{known}`?"),
        _ => "a rule sees only the typed fields below its schema, and of `metadata` only `name` and `generateName`".to_owned(),
    }
}

pub(super) fn format_help(schema: Schema<'_>) -> String {
    let format = schema.text(Keyword::Format).unwrap_or_default();
    let known = FORMATS.iter().map(|known| known.name).filter(|name| !name.starts_with("k8s"));
    match (schema.declared_type(), format) {
        (Some(Type::Integer), _) => {
            "use `int32` or `int64`, with `minimum` and `maximum` for a narrower range".to_owned()
        }
        (Some(Type::Number), _) => "use `float` or `double`, or remove the format".to_owned(),
        (Some(Type::String), "url") => "use `uri`".to_owned(),
        (Some(Type::String), _) if let Some(near) = closest(&format.replace('-', ""), known) => {
            format!("did you mean `{}`?", near.replace("datetime", "date-time"))
        }
        _ => "remove the format, and use `pattern` or a CEL rule if values are to be checked"
            .to_owned(),
    }
}
