//! Wording for findings that stand for many fields.

use crdvet_schema::Schema;
use foldhash::HashSet;

use crate::words::listed;

/// The fields that these schemas describe, in order, each once.
pub(crate) fn distinct_fields(schemas: &[Schema<'_>]) -> Vec<String> {
    let mut seen = HashSet::default();
    let path = |schema: &Schema<'_>| Some(schema.field_path()).filter(|path| !path.is_empty());
    let paths =
        schemas.iter().map(|schema| path(schema).unwrap_or_else(|| "(the root)".to_owned()));
    paths.filter(|path| seen.insert(path.clone())).collect()
}

/// A sentence with the fields as its subject.
pub(crate) fn fields_are(fields: &[String], of_one: &str, of_many: &str) -> String {
    format!("{} {}", listed(fields), if fields.len() == 1 { of_one } else { of_many })
}
