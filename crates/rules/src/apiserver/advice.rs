//! What to do about each cause for which the server refuses a CRD.

use crdvet_apiserver::{Objection, Reason, Topic};
use crdvet_golang::strfmt::FORMATS;
use crdvet_schema::{Crd, Keyword, Schema, Type};

use crate::words::closest;

pub(super) fn help(objection: &Objection<'_>, crd: &Crd<'_>) -> String {
    let cause = &objection.cause;
    let key = cause.field.rsplit('.').next().unwrap_or_default();
    let says = |words: &str| cause.detail().contains(words);
    let is_missing = cause.reason == Reason::Required;
    let fixed = match objection.topic {
        Topic::UnknownField => return unknown_field(objection),
        Topic::RuleCompilation => return compilation(objection),
        Topic::RuleCost => {
            return objection
                .cost
                .as_ref()
                .map(|cost| super::cost::help(objection, cost))
                .unwrap_or_default();
        }
        Topic::Names if cause.field == "metadata.name" => {
            return format!("name the CRD `{}.{}`", crd.plural(), crd.group());
        }
        Topic::WrongType => wrong_type(objection),
        Topic::Metadata if says("approval") => {
            "use a group of your own, or annotate the CRD with `api-approved.kubernetes.io` and the URL of its API review"
        }
        Topic::Metadata if cause.reason == Reason::TooLong => {
            "keep all annotations together under 256 KiB"
        }
        Topic::Metadata => {
            "use letters, digits, `-`, `_` and `.`, at most 63 of them, after an optional `domain/`"
        }
        Topic::Names => match key {
            "group" => "use a domain name in lower case, such as `example.com`",
            "scope" => "set `scope` to `Namespaced` or `Cluster`",
            "kind" | "listKind" => {
                "use letters and digits that start with a letter, as in `Pump` and `PumpList`"
            }
            _ => "use lower-case letters, digits and `-`, starting with a letter",
        },
        Topic::Versions | Topic::Update => match key {
            "openAPIV3Schema" => {
                "give the version a schema; `type: object` with `x-kubernetes-preserve-unknown-fields: true` takes anything"
            }
            "name" | "version" => "name the version like `v1` or `v1alpha1`",
            "deprecationWarning" => {
                "set `deprecated: true`, and keep the warning to one line of at most 256 bytes"
            }
            _ if says("unique") => "give each version its own name",
            _ => "set `storage: true` on exactly one version",
        },
        Topic::Conversion => match key {
            "strategy" => "set `strategy` to `None` or `Webhook`",
            _ if cause.reason == Reason::Forbidden => {
                "remove `webhook`, or set `strategy: Webhook`"
            }
            "url" => "use a URL of the form `https://host/path`",
            "name" | "namespace" => {
                "give the service both a `name` and a `namespace`; the server names the wrong one"
            }
            "path" | "port" => "use a path such as `/convert` and a port from 1 to 65535",
            "webhookClientConfig" => "give `webhook.clientConfig` either a `service` or a `url`",
            _ => "set `webhook.conversionReviewVersions` to `[v1]`",
        },
        Topic::Subresources if objection.schema.is_some() => {
            "move this from the root of the schema to `spec`, or into a CEL rule"
        }
        Topic::Subresources => {
            "use paths such as `.spec.replicas`, `.status.replicas` and `.status.selector`"
        }
        Topic::PrinterColumns => match key {
            "JSONPath" => {
                "give the column a `jsonPath` that starts with a dot, such as `.status.phase`"
            }
            "type"
                if objection.node.as_str() == Some("array")
                    || objection.node.as_str() == Some("object") =>
            {
                "use `type: string`; a list or object is then printed as JSON"
            }
            "name" => "give the column a `name`",
            _ => "use one of the values that the server lists",
        },
        Topic::SelectableFields if says("may only be set") => {
            "make the versions agree in both schema and `selectableFields`, or differ in both"
        }
        Topic::SelectableFields => {
            "list at most 8 different string, integer or boolean fields outside `metadata`, as `.spec.name`"
        }
        Topic::UnsupportedKeyword => match key {
            "uniqueItems" => "use `x-kubernetes-list-type: set` instead",
            "$ref" | "definitions" => "write the schema out in each place that uses it",
            "patternProperties" => "use `additionalProperties`, and check the keys with a CEL rule",
            "dependencies" => "use a CEL rule such as `!has(self.a) || has(self.b)`",
            "items" => "give all items one schema",
            "type" => "use one of the six types; for null, add `nullable: true`",
            _ => "remove the keyword",
        },
        Topic::Structure => match key {
            _ if says("to be structural") || says("nested context") => {
                "move this out of `allOf`, `anyOf`, `oneOf` or `not`, to where the field is declared"
            }
            _ if says("because it is defined in") => {
                "also declare the field, with its type, outside the junctor"
            }
            "type" if says("must not be empty") => {
                "declare a `type`, or set `x-kubernetes-preserve-unknown-fields: true` to take any value"
            }
            "type" => "declare the type that the server names",
            "items" => "give the array an `items` schema",
            "properties" => {
                "add `x-kubernetes-preserve-unknown-fields: true`, or declare the resource's fields"
            }
            "properties[metadata]" => {
                "leave `metadata` as `type: object`; only `name` and `generateName` may be constrained"
            }
            "preserveUnknownFields" => {
                "remove it, and set `x-kubernetes-preserve-unknown-fields: true` in the schema where needed"
            }
            "additionalProperties" if says("mutual") => {
                "remove `additionalProperties`; unknown fields are refused or pruned without it"
            }
            _ => "remove the keyword",
        },
        Topic::Pattern if says("Perl syntax") || says("named capture") => {
            "Go has no lookahead or lookbehind; use `not` with a second pattern, or a CEL rule"
        }
        Topic::Pattern if says("repeat count") => {
            "keep counts, and the product of nested ones, to 1000; use `maxLength` for a length"
        }
        Topic::Pattern if says("escape") => {
            r"Go has no backreferences, and writes `\x{00e9}` for a code point and `\z` for the end"
        }
        Topic::Pattern => "write the pattern in the RE2 syntax that Go takes",
        Topic::ListType => match key {
            "default" => "add the key to the item's `required`, or give it a `default`",
            "nullable" => "remove `nullable`",
            "x-kubernetes-list-map-keys" => {
                "list the scalar properties that identify an item, each once"
            }
            _ if says("must be atomic") => {
                "make the items atomic, or use `x-kubernetes-list-type: map` with keys"
            }
            _ => {
                "use a list type only on an array, `map` only for objects with scalar keys, and a map type only on an object"
            }
        },
        Topic::Default if says("must not be set") => {
            "remove the default; the server fills in these fields itself"
        }
        Topic::Default if says("unknown fields") => {
            "remove the field from the default, or declare it"
        }
        Topic::Default if is_missing => {
            "spell out the required fields in the default; their own defaults do not count here"
        }
        Topic::Default => {
            "change the default, or the schema, so that the default would pass as a value"
        }
        Topic::RuleDefinition => match key {
            "rule" if is_missing => "write the rule, or remove the entry",
            "rule" => {
                "make the enclosing list `x-kubernetes-list-type: map`, or move the rule up to that list"
            }
            "optionalOldSelf" => {
                "remove `optionalOldSelf`, or mend the rule so that it compiles and uses `oldSelf`"
            }
            "fieldPath" => {
                "name a field below this schema, as `.name` or `['a.b']`, with no list index"
            }
            "reason" => "use one of the reasons that the server lists",
            _ => "give a message of one line, which a rule of several lines must have",
        },
    };
    fixed.to_owned()
}

/// The fields of a CRD, beside a schema's keywords, that are worth suggesting.
const OTHER_FIELDS: &str = "additionalPrinterColumns annotations categories clientConfig conversion \
    conversionReviewVersions deprecationWarning fieldPath jsonPath labelSelectorPath labels listKind \
    message messageExpression openAPIV3Schema optionalOldSelf plural priority reason rule schema \
    selectableFields served shortNames singular specReplicasPath statusReplicasPath storage subresources";

fn unknown_field(objection: &Objection<'_>) -> String {
    let name = objection.node.name().unwrap_or_default();
    let instead = match name {
        "const" => Some("use `enum` with one value"),
        "examples" => Some("use `example`"),
        "if" | "then" | "else" => Some("use a CEL rule in `x-kubernetes-validations`"),
        "validation"
        | "version"
        | "subresources"
        | "additionalPrinterColumns"
        | "webhookClientConfig" => Some(
            "this is the layout of `v1beta1`; in `v1` it belongs in each of `spec.versions`, or under `conversion.webhook`",
        ),
        _ => None,
    };
    let siblings =
        Keyword::ALL.iter().map(|keyword| keyword.as_str()).chain(OTHER_FIELDS.split(' '));
    let suggestion = closest(name, siblings)
        .filter(|known| *known != name)
        .map(|known| format!("did you mean `{known}`?"));
    let fallback =
        "remove it, or check its indentation; a field of your own belongs under `properties`";
    instead.map(str::to_owned).or(suggestion).unwrap_or_else(|| fallback.to_owned())
}

fn wrong_type(objection: &Objection<'_>) -> &'static str {
    let detail = objection.cause.detail();
    match objection.node.key().and_then(|key| key.name()).unwrap_or_default() {
        "exclusiveMinimum" | "exclusiveMaximum" => {
            "put the number in `minimum` or `maximum`, and set this to `true`"
        }
        "required" => "list the names of the required fields in the object that holds them",
        "type" if !objection.node.is_empty() => {
            "name one type; use `nullable` or `x-kubernetes-int-or-string` for a second"
        }
        "caBundle" => "encode the certificate in base64, or leave it out until it is injected",
        _ if detail.ends_with("of type string") && objection.node.is_empty() => {
            "put the value in quotes"
        }
        _ => "write a value of the type that the server names",
    }
}

/// How many schemas below a rule are searched for the name that it may have meant.
const MAX_SUGGESTED_FROM: usize = 500;

fn compilation(objection: &Objection<'_>) -> String {
    let detail = objection.cause.detail();
    let quoted = |after: &str| Some(detail.split_once(after)?.1.split_once('\'')?.0);
    if let Some(first) = objection.compiles_from {
        return format!(
            "a new CRD can use this only from Kubernetes {first}; rewrite the rule, or require that release"
        );
    }
    if let Some((name, schema)) = quoted("undefined field '").zip(objection.schema) {
        let names =
            schema.descendants().take(MAX_SUGGESTED_FROM).filter_map(|own| own.edge().name());
        return match closest(name, names).and_then(crdvet_cel::escape).filter(|known| known != name) {
            Some(known) => format!("did you mean `{known}`?"),
            None => "a rule sees only the typed fields below its schema, and of `metadata` only `name` and `generateName`".to_owned(),
        };
    }
    match () {
        () if objection.cause.reason == Reason::Internal => "give the schema, and any items or values, a `type`; or move the rule to its parent",
        () if detail.contains("no matching overload") => "convert one side, as with `double(n)` or `string(n)`; test for a null or missing field with `has()`",
        () if detail.contains("undeclared reference") => "use `self`, `oldSelf`, and the functions that Kubernetes offers to CRDs",
        () if detail.contains("must evaluate to") => "make the result a `bool` in a rule and a `string` in a message; convert a `dyn` value",
        () if detail.contains("token recognition error") => r"in a CEL string a backslash must be doubled, or the string be raw: `r'\d+'`",
        () => "correct the expression at the marked place",
    }
    .to_owned()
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
