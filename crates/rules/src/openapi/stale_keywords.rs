//! The words of `openapi/stale-model` for a description, a default, an enum, an extension or a validation.

use std::collections::BTreeSet;

use crdvet_generate::codegen::openapi::KeywordDifference;
use serde_json::Value;

use super::stale_model::{MISLEADS, Wording};
use crate::words::{listed, shortened};

/// Who reads a keyword, from the worst effect to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reader {
    Apply,
    StrategicMerge,
    Defaults,
    Validators,
    Documents,
    People,
}

impl Reader {
    fn of(keyword: &str) -> Self {
        match keyword {
            "x-kubernetes-list-type" | "x-kubernetes-list-map-keys" | "x-kubernetes-map-type" => {
                Self::Apply
            }
            "x-kubernetes-patch-strategy" | "x-kubernetes-patch-merge-key" => Self::StrategicMerge,
            "default" => Self::Defaults,
            "description" => Self::People,
            _ if keyword.starts_with("x-") && keyword != "x-kubernetes-validations" => {
                Self::Documents
            }
            _ => Self::Validators,
        }
    }

    fn effect(self) -> &'static str {
        match self {
            Self::Apply => {
                "server-side apply merges and owns this value as the generated model says, and not as the Go does"
            }
            Self::StrategicMerge => {
                "`kubectl apply` computes its patch from the published keys, and the server merges it by those of the Go type"
            }
            Self::Defaults => {
                "clients are told the wrong default, and server-side apply uses it for a list's key that is left out"
            }
            Self::Validators => {
                "clients that validate by the document, or are generated from it, accept and refuse the wrong values"
            }
            Self::Documents => MISLEADS,
            Self::People => "`kubectl explain` and the API reference show the old text",
        }
    }
}

/// The worst of the differences leads. `name` is that of a type or of a field.
pub(super) fn about(name: &str, differences: &[KeywordDifference]) -> Wording {
    let mut sorted: Vec<_> = differences.iter().collect();
    sorted.sort_by_key(|difference| Reader::of(&difference.keyword));
    let KeywordDifference { keyword, is_of_elements, committed, expected } = sorted[0];
    let name =
        if *is_of_elements { format!("the elements of `{name}`") } else { format!("`{name}`") };
    let shown = |value: &Option<Value>| {
        value
            .as_ref()
            .map_or("not set".to_owned(), |value| format!("`{}`", shortened(&spelled(value), 60)))
    };
    let mut headline = match (&**keyword, committed, expected) {
        ("description", ..) => format!("the description of {name} is not the one in Go"),
        ("enum", Some(committed), Some(expected)) => match values_beyond(expected, committed) {
            gained if !gained.is_empty() => {
                format!("the generated enum of {name} lacks {}", listed(&gained))
            }
            _ => format!(
                "the generated enum of {name} has {}, and the Go type does not",
                listed(&values_beyond(committed, expected))
            ),
        },
        _ => format!(
            "`{keyword}` of {name} is {} in Go, but {} in the generated model",
            shown(expected),
            shown(committed)
        ),
    };
    // An enum's values are also listed in the description.
    let is_news =
        |other: &&String| *other != keyword && (keyword != "enum" || *other != "description");
    let others: BTreeSet<_> = sorted.iter().map(|other| &other.keyword).filter(is_news).collect();
    if !others.is_empty() {
        headline += &format!("; {} changed too", listed(&Vec::from_iter(others)));
    }
    let identity = sorted.iter().map(|other| {
        format!("{}={:?}", other.keyword, other.expected.as_ref().map(Value::to_string))
    });
    Wording { headline, because: Reader::of(keyword).effect(), identity: Some(identity.collect()) }
}

/// A constant is shown by its name.
fn spelled(value: &Value) -> String {
    match crdvet_gosource::openapi::constant_name(value) {
        Some(name) => name.rsplit('/').next().unwrap_or(name).to_owned(),
        None => value.to_string(),
    }
}

fn values_beyond(list: &Value, other: &Value) -> Vec<String> {
    let [values, known] = [list, other].map(|list| list.as_array().map_or(&[][..], Vec::as_slice));
    let beyond = values.iter().filter(|value| !known.contains(value));
    beyond.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect()
}
