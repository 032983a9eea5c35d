//! What `generate` wrote, or would write.

use std::path::{Path, PathBuf};

use crate::destination;
use crate::error::{Error, Result};
use crate::output::printable;

/// What [`generate`](crate::generate) wrote, or would write with [`Options::dry_run`](crate::Options::dry_run).
#[derive(Debug, Default)]
pub struct Generation {
    pub(crate) rewrites: Vec<Rewrite>,
    /// How many files are as they should be already.
    pub(crate) unchanged: usize,
    pub(crate) printed: String,
    pub(crate) notices: Vec<String>,
    /// Why the files that stay as they are may be stale.
    pub(crate) doubt: Option<Error>,
}

#[derive(Debug)]
pub(crate) struct Rewrite {
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

impl Generation {
    /// The files that are new or changed, from the working folder.
    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        self.rewrites.iter().map(|rewrite| &*rewrite.path)
    }

    /// The changes, for `git apply` or `patch -p1`.
    pub fn patch(&self) -> String {
        let patch = |Rewrite { path, before, after }: &Rewrite| {
            let name = printable(path.to_string_lossy().trim_start_matches("./")).into_owned();
            let old_name = before.as_ref().map_or("/dev/null".into(), |_| format!("a/{name}"));
            crdvet_rules::text_diff::unified(
                before.as_deref().unwrap_or_default(),
                after,
                [&old_name, &format!("b/{name}")],
            )
        };
        self.rewrites.iter().map(patch).collect()
    }

    /// What the rule `output:stdout` asks for.
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// Things to know, such as a CRD whose Go type is gone.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(crate) fn write(&self) -> Result<()> {
        destination::write_all(
            self.rewrites.iter().map(|rewrite| (&*rewrite.path, rewrite.after.as_bytes())),
        )
    }
}
