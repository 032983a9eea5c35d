//! What users store for crdvet: the config, the baseline, and ignores in comments.

mod baseline;
mod config;
mod config_format;
mod inline;
mod selector;

use std::path::Path;

pub(crate) use baseline::{Baseline, BaselineEntry};
pub(crate) use config::{Config, RuleLevel};
pub(crate) use config_format::config_schema;
pub(crate) use inline::InlineIgnore;
pub(crate) use selector::Selector;

use crate::Error;
use crate::error::Result;

/// The text of a settings file, in whatever encoding an editor saved it.
fn read_text(path: &Path) -> Result<String> {
    let bytes = crate::inputs::read_limited(path)
        .map_err(|cause| Error::cannot("read", path.display(), cause))?;
    Ok(crdvet_document::Tree::read(bytes).text().to_owned())
}
