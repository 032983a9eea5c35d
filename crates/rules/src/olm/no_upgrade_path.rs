//! `olm/no-upgrade-path`.

use crdvet_deploy::olm::{DeadEndCause, Written};
use crdvet_schema::ClusterServiceVersion;

use super::CatalogFact;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{FileId, Level, Place, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "olm/no-upgrade-path",
    level: Level::Warning,
    page: include_str!("no_upgrade_path.md"),
    check: Check::Catalog(check),
};

pub struct StuckRelease<'a> {
    pub operator: &'a str,
    pub release: ReleasedCsv<'a>,
    pub later: ReleasedCsv<'a>,
    pub cause: &'a DeadEndCause,
}

/// The name of a ClusterServiceVersion, in its file.
pub type ReleasedCsv<'a> = (FileId, &'a Written);

/// It is the later release that should have said so.
fn check(findings: &mut ScopeFindings, fact: CatalogFact<'_>) {
    let CatalogFact::Stuck(&StuckRelease {
        operator,
        release: (file, release),
        later: (later_file, later),
        cause,
    }) = fact
    else {
        return;
    };
    let (name, newer) = (&release.text, &later.text);
    let (level, although) = match cause {
        DeadEndCause::LeftBehind(Some(channel)) => {
            (Level::Warning, format!("the channel `{channel}` goes on to `{newer}`"))
        }
        DeadEndCause::LeftBehind(None) => (Level::Warning, format!("`{newer}` follows it")),
        DeadEndCause::Unlisted => {
            (Level::Warning, format!("the catalog, which does not list it, offers `{newer}`"))
        }
        // Projects keep a channel for each line that they support.
        DeadEndCause::ChannelEnds => (Level::Note, format!("another channel has `{newer}`")),
    };
    findings
        .add(later_file, Place::span(later.span.clone()), format!("no release upgrades `{name}`, although {although}"))
        .level(level)
        .subject(Subject::object(ClusterServiceVersion::KIND, operator))
        .field(name.clone())
        .related(Some(file), Place::span(release.span.clone()), "left behind")
        .because("a cluster that has it stays on it, until someone removes the operator and installs it again")
        .help(format!("let a later release name `{name}` in `replaces` or `skips`, or cover it with a `skipRange`"));
}
