//! What a command is given to read.

use std::path::PathBuf;
use std::sync::Arc;

/// One PATH, or a text in its place.
#[derive(Clone, Debug)]
pub enum Input {
    Path(PathBuf),
    Text { name: String, bytes: Arc<[u8]> },
}

impl Input {
    /// As the user wrote it.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.to_string_lossy().into_owned(),
            Self::Text { name, .. } => name.clone(),
        }
    }
}
