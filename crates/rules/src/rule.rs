//! What a rule is.

use std::fmt;

use crate::Level;
use crate::hooks::Check;

pub struct Rule {
    /// `group/name`.
    pub id: &'static str,
    /// The level of a finding, unless the check says otherwise. A note-level rule runs only on request.
    pub level: Level,
    /// What `crdvet explain` prints, in Markdown. Its first line is the title.
    pub page: &'static str,
    pub(crate) check: Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Audit,
    Validate,
    Test,
    Health,
    Diff,
    Drift,
    Export,
}

impl Command {
    pub const ALL: &[Self] = &[
        Self::Audit,
        Self::Validate,
        Self::Test,
        Self::Health,
        Self::Diff,
        Self::Drift,
        Self::Export,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Audit => "audit",
            Self::Validate => "validate",
            Self::Test => "test",
            Self::Health => "health",
            Self::Diff => "diff",
            Self::Drift => "drift",
            Self::Export => "export",
        }
    }
}

impl Rule {
    pub fn group(&self) -> &'static str {
        self.id.split_once('/').map_or(self.id, |(group, _)| group)
    }

    /// For a rule that was split off another, that one's id. Fingerprints keep it, and a config that
    /// names it still covers these findings.
    pub fn first_id(&self) -> &'static str {
        match self.id {
            "diff/storage-moved" => "diff/other",
            id => id,
        }
    }

    pub fn title(&self) -> &'static str {
        self.page.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The page without its title.
    pub fn explanation(&self) -> &'static str {
        self.page.split_once('\n').map_or("", |(_, rest)| rest.trim())
    }

    /// The commands whose job it is to run it.
    pub fn commands(&self) -> &'static [Command] {
        self.check.commands()
    }

    /// Whether it is about what a document says, and not about how its file is written.
    pub fn is_about_schemas(&self) -> bool {
        !matches!(
            self.check,
            Check::Read(_)
                | Check::File(_)
                | Check::AmbiguousScalar(_)
                | Check::Drift(_)
                | Check::Installation(_)
                | Check::Access(_)
        )
    }

    /// Whether it says that a file, or a part of one, could not be read and so was not checked.
    pub fn is_about_reading(&self) -> bool {
        matches!(self.check, Check::Read(_) | Check::Render(_) | Check::Template(_))
    }

    /// Whether it is about how a file is written, and not about what that means.
    pub fn is_about_text(&self) -> bool {
        matches!(self.check, Check::File(_) | Check::AmbiguousScalar(_))
    }

    /// Whether its places are in a template as it is written, and not in what that yields.
    pub fn reads_templates(&self) -> bool {
        matches!(self.check, Check::Render(_) | Check::Template(_))
    }

    /// Whether it knows the holes in what a template yields, and takes none for a value.
    pub fn knows_holes(&self) -> bool {
        matches!(
            self.check,
            Check::Read(_)
                | Check::Release(_)
                | Check::Upgrade(_)
                | Check::Delivery(_)
                | Check::Claim(_)
                | Check::Installation(_)
                | Check::Access(_)
                | Check::Copies(_)
        )
    }

    pub fn is_about_installations(&self) -> bool {
        matches!(self.check, Check::Installation(_) | Check::Access(_))
    }

    pub fn is_about_unserved_crds(&self) -> bool {
        matches!(self.check, Check::UnservedCrd(_))
    }

    /// Whether it matters only to those who apply a CRD on the client's side.
    pub fn is_about_client_side_apply(&self) -> bool {
        self.id == "size/apply-annotation"
    }

    /// Whether it is the rule of `diff` for a version or a CRD that is gone.
    pub fn is_about_removed_apis(&self) -> bool {
        matches!(self.check, Check::Change(crdvet_diff::Topic::ApiRemoved, _))
    }

    /// Whether it matters only for a file that a GitOps tool compares with the cluster.
    pub fn is_about_committed_files(&self) -> bool {
        self.id == "crd/unstored-zero"
    }

    pub fn compares_copies(&self) -> bool {
        matches!(self.check, Check::Copies(_))
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}
