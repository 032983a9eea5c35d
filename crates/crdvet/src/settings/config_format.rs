//! `.crdvet.yaml` as users write it, and the JSON Schema that editors get of it.
//!
//! The doc comments here are the descriptions in that schema.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crdvet_rules::{Rule, rules};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use super::RuleLevel;
use crate::FailOn;

pub(super) const FORMAT_VERSION: u32 = 1;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "crdvet configuration")]
pub(super) struct Written {
    /// The format of this file.
    #[schemars(extend("enum" = [FORMAT_VERSION]))]
    pub version: Option<u32>,
    /// What `crdvet audit` checks when it is given no path.
    pub paths: Vec<PathBuf>,
    /// Files and folders to leave out, as patterns of .gitignore.
    pub exclude: Vec<String>,
    /// What files are for, where crdvet would infer otherwise. Each value is a list of patterns of .gitignore.
    pub files: super::files::WrittenFiles,
    /// Where to look up CRDs when --schemas is not given.
    pub schemas: Vec<PathBuf>,
    /// The baseline to use when --baseline is not given.
    pub baseline: Option<PathBuf>,
    /// The release or releases to judge for, such as 1.34 or 1.30-1.36. The default is those that upstream supports.
    #[schemars(extend("type" = ["string", "number"]))]
    pub kubernetes: Option<String>,
    /// The lowest level that fails a run.
    #[schemars(extend("enum" = names(FailOn::NAMES)))]
    pub fail_on: Option<String>,
    /// Also run the note-level rules.
    pub pedantic: bool,
    /// Run helm and kustomize, as --render does: true, or the values files to give to Helm.
    pub render: Option<WrittenRender>,
    /// A level for a rule or a group.
    #[schemars(extend(
        "propertyNames" = generator.subschema_for::<RuleName>(),
        "additionalProperties" = {"enum": names(RuleLevel::NAMES)},
    ))]
    pub rules: BTreeMap<String, String>,
    /// Findings to hide. In subject, version and field, * stands for any text.
    pub ignore: Vec<WrittenIgnore>,
    /// How CRDs are made from the Go types. What is left out is inferred from the committed CRDs.
    pub go: super::go::WrittenGo,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub(super) struct WrittenIgnore {
    #[schemars(with = "RuleName")]
    pub rule: String,
    /// A CRD's name, a definition's name, or Kind/name.
    pub subject: Option<String>,
    /// An API version, such as v1alpha1.
    pub version: Option<String>,
    /// A field, such as status.observedGeneration.
    pub field: Option<String>,
    /// Why this is right.
    pub reason: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "`render` is true, false, or a map with `values`"
)]
#[schemars(inline)]
pub(super) enum WrittenRender {
    Switch(bool),
    With {
        /// Values files for every chart, or for each chart by its folder.
        #[serde(default)]
        values: WrittenValues,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub(super) enum WrittenValues {
    ForAll(Vec<PathBuf>),
    ByChart(BTreeMap<PathBuf, Vec<PathBuf>>),
}

impl Default for WrittenValues {
    fn default() -> Self {
        Self::ForAll(Vec::new())
    }
}

/// Stands for the catalogue in the schema.
struct RuleName;

impl JsonSchema for RuleName {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "rule".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let spellings = |rule: &Rule| {
            [rule.id.to_owned(), rule.group().to_owned(), format!("{}/*", rule.group())]
        };
        let all: BTreeSet<_> = rules().flat_map(spellings).collect();
        json_schema!({"description": "A rule's id, or a group.", "enum": all})
    }
}

fn names<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(name, _)| *name).collect()
}

pub(crate) fn config_schema() -> Value {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null));
    settings.into_generator().into_root_schema_for::<Written>().to_value()
}

/// A key that is not wanted is left out, so an editor should not offer `null` for it.
fn without_null(schema: &mut Schema) {
    schema.remove("default");
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
    }
    if let Some(types) = schema.get_mut("type")
        && types[1] == "null"
    {
        *types = types[0].take();
    }
}
