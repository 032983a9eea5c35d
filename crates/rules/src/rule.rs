//! What a rule is, and the hooks that it can use.

use std::fmt;

use crdvet_document::Tree;
use crdvet_schema::{Crd, JsonSchema, Keywords, Manifest, OpenApi, Schema, Version};

use crate::subjects::ResourceSchema;
use crate::summary::ScopeFindings;
use crate::{Chart, Crds, Findings, Level, Scope};

pub struct Rule {
    /// `group/name`.
    pub id: &'static str,
    /// The level of a finding, unless the check says otherwise. A note-level rule runs only on request.
    pub level: Level,
    /// What `crdvet explain` prints, in Markdown. Its first line is the title.
    pub page: &'static str,
    pub(crate) check: Check,
}

/// The depth at which a rule looks. The engine walks each document once for all of them.
pub(crate) enum Check {
    /// The text of a whole file, in `audit`, `validate` and `health`.
    File(fn(&mut Findings<'_>, &Tree)),
    Crd(fn(&mut Findings<'_>, &Crd<'_>)),
    Version(fn(&mut Findings<'_>, Version<'_>)),
    /// The schema of a whole object, in a CRD, an OpenAPI document, generated Go or a JSON Schema.
    Resource(fn(&mut Findings<'_>, ResourceSchema<'_>)),
    /// Each schema of a CRD that has one of the keywords.
    Field(Keywords, fn(&mut Findings<'_>, Schema<'_>)),
    /// Like `Field`, but all that `select` picks make one finding.
    Folded {
        keywords: Keywords,
        per: Fold,
        select: fn(Schema<'_>) -> bool,
        report: fn(&mut Findings<'_>, &[Schema<'_>]),
    },
    OpenApi(fn(&mut Findings<'_>, &OpenApi<'_>)),
    JsonSchema(fn(&mut Findings<'_>, &JsonSchema<'_>)),
    /// Each object of a file that holds `trigger`, in `audit` and `health`, once all CRDs are known.
    Linked {
        trigger: &'static str,
        check: fn(&mut Findings<'_>, Manifest<'_>, &dyn Crds),
    },
    Chart(fn(&mut Findings<'_>, &Chart<'_>)),
    /// The CRDs that are installed together: those of one chart or one folder.
    Scope(fn(&mut ScopeFindings, &Scope<'_>)),
    /// Reported by another rule's check, or by the code of these commands.
    Elsewhere(&'static [Command]),
}

/// How much one folded finding covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fold {
    Version,
    Crd,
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

    pub fn title(&self) -> &'static str {
        self.page.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The page without its title.
    pub fn explanation(&self) -> &'static str {
        self.page.split_once('\n').map_or("", |(_, rest)| rest.trim())
    }

    /// The commands that can report it.
    pub fn commands(&self) -> &'static [Command] {
        match self.check {
            Check::File(_) => &[Command::Audit, Command::Validate, Command::Health],
            Check::Linked { .. } => &[Command::Audit, Command::Health],
            Check::Elsewhere(commands) => commands,
            _ => &[Command::Audit],
        }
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
