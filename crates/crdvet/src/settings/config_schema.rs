//! The JSON Schema of `.crdvet.yaml`, for editors.

use std::collections::BTreeSet;

use crdvet_rules::rules;
use serde_json::{Value, json};

use super::RuleLevel;
use super::config::FORMAT_VERSION;
use crate::FailOn;

pub(crate) fn config_schema() -> Value {
    let names = |rule: &crdvet_rules::Rule| {
        [rule.id.to_owned(), rule.group().to_owned(), format!("{}/*", rule.group())]
    };
    let selectors: BTreeSet<_> = rules().flat_map(names).collect();
    let texts = |description| json!({"description": description, "type": "array", "items": {"type": "string"}});
    let text = |description| json!({"description": description, "type": "string"});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "crdvet configuration",
        "type": "object",
        "additionalProperties": false,
        "definitions": {"rule": {"description": "A rule's id, or a group.", "enum": selectors}},
        "properties": {
            "version": {"description": "The format of this file.", "enum": [FORMAT_VERSION]},
            "paths": texts("What `crdvet audit` checks when it is given no path."),
            "exclude": texts("Files and folders to leave out, as patterns of .gitignore."),
            "schemas": texts("Where to look up CRDs when --schemas is not given."),
            "baseline": text("The baseline to use when --baseline is not given."),
            "kubernetes": {
                "description": "The release or releases to judge for, such as 1.34 or 1.30-1.36.",
                "type": ["string", "number"],
            },
            "fail-on": {
                "description": "The lowest level that fails a run.",
                "enum": FailOn::NAMES.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            },
            "pedantic": {"description": "Also run the note-level rules.", "type": "boolean"},
            "rules": {
                "description": "A level for a rule or a group.",
                "type": "object",
                "propertyNames": {"$ref": "#/definitions/rule"},
                "additionalProperties": {
                    "enum": RuleLevel::NAMES.iter().map(|(name, _)| name).collect::<Vec<_>>(),
                },
            },
            "ignore": {
                "description": "Findings to hide. In subject, version and field, * stands for any text.",
                "type": "array",
                "items": {
                    "type": "object",
                    "additionalProperties": false,
                    "required": ["rule", "reason"],
                    "properties": {
                        "rule": {"$ref": "#/definitions/rule"},
                        "subject": text("A CRD's name, a definition's name, or Kind/name."),
                        "version": text("An API version, such as v1alpha1."),
                        "field": text("A field, such as status.observedGeneration."),
                        "reason": text("Why this is right."),
                    },
                },
            },
        },
    })
}

#[cfg(test)]
mod tests {
    use super::super::config::Written;
    use super::*;

    /// The keys that the reader takes, which its error for an unknown one lists.
    fn accepted_keys(text: &str) -> BTreeSet<String> {
        let error =
            serde_yaml::from_str::<Written>(text).err().expect("an unknown key").to_string();
        error.split('`').skip(3).step_by(2).map(str::to_owned).collect()
    }

    #[test]
    fn the_schema_has_the_keys_that_the_reader_takes() {
        let schema = config_schema();
        let keys =
            |at| schema.pointer(at).and_then(Value::as_object).unwrap().keys().cloned().collect();
        assert_eq!(accepted_keys("x: 1"), keys("/properties"));
        assert_eq!(accepted_keys("ignore: [{x: 1}]"), keys("/properties/ignore/items/properties"));
    }
}
