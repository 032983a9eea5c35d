//! Label selectors.
//!
//! Upstream: apimachinery's `apis/meta/v1/helpers.go` (`LabelSelectorAsSelector`), `labels/selector.go`.

use serde_json::Value;

use super::{items, text, texts};

/// An empty one selects everything.
#[derive(Clone, Debug, Default)]
pub(super) struct Selector(pub Vec<Requirement>);

#[derive(Clone, Debug)]
pub(super) struct Requirement {
    pub key: String,
    /// `None` if any value will do.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl Selector {
    pub fn new(selector: &Value) -> Self {
        let labels = selector["matchLabels"].as_object().into_iter().flatten();
        let labels = labels.map(|(key, value)| Requirement {
            key: key.clone(),
            values: Some(vec![text(value).to_owned()]),
            is_negated: false,
        });
        let expressions = items(&selector["matchExpressions"]).iter().map(|requirement| {
            let operator = text(&requirement["operator"]);
            Requirement {
                key: text(&requirement["key"]).to_owned(),
                values: matches!(operator, "In" | "NotIn").then(|| texts(&requirement["values"])),
                is_negated: matches!(operator, "NotIn" | "DoesNotExist"),
            }
        });
        Self(labels.chain(expressions).collect())
    }

    pub fn selects(&self, object: &Value) -> bool {
        let labels = &object["metadata"]["labels"];
        self.0.iter().all(|requirement| requirement.admits(labels[&requirement.key].as_str()))
    }
}

impl Requirement {
    pub fn admits(&self, label: Option<&str>) -> bool {
        let is_listed = |label| {
            self.values.as_ref().is_none_or(|values| values.iter().any(|value| value == label))
        };
        label.is_some_and(is_listed) != self.is_negated
    }
}
