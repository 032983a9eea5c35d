//! Many findings with one cause, such as a bound that a shared type brings to hundreds of fields.

use std::path::Path;

use crdvet_project::ReleasePath;
use crdvet_rules::{ChangeClass, Command, Level};
use foldhash::HashMap;

use super::{RepeatedFinding, merge_by_key};
use crate::Finding;

/// Up to this many findings of a cause stay apart, unless they are one change to fields of one name.
const MOST_UNGROUPED: usize = 5;

/// The formats for people show the first in full, with a count and the places of the next few.
pub(crate) struct FindingGroup<'r> {
    pub first: RepeatedFinding<'r>,
    pub others: Vec<RepeatedFinding<'r>>,
}

impl<'r> FindingGroup<'r> {
    pub fn alone(first: RepeatedFinding<'r>) -> Self {
        Self { first, others: Vec::new() }
    }
}

/// In the order of each cause's first finding.
pub(crate) fn by_cause<'r>(
    command: Command,
    findings: Vec<RepeatedFinding<'r>>,
) -> Vec<FindingGroup<'r>> {
    let causes: Vec<_> =
        findings.iter().map(|first| CauseKey::of(first.finding, command)).collect();
    let mut sizes = HashMap::<_, usize>::default();
    causes.iter().for_each(|cause| *sizes.entry(cause).or_default() += 1);
    let groups = merge_by_key(
        causes.iter().zip(findings.into_iter().map(FindingGroup::alone)),
        |(cause, group)| match sizes[cause] > MOST_UNGROUPED {
            true => Some((*cause, None)),
            false => changed_name(group.first.finding).map(|name| (*cause, Some(name))),
        },
        |(_, group), (_, next)| group.others.push(next.first),
    );
    groups.into_iter().map(|(_, group)| group).collect()
}

/// What findings with one cause have in common.
#[derive(PartialEq, Eq, Hash)]
struct CauseKey<'r> {
    rule: &'r str,
    level: Level,
    /// An audit may cover many projects, whose faults are unrelated.
    project: Option<&'r Path>,
    wording: SharedWording<'r>,
}

#[derive(PartialEq, Eq, Hash)]
enum SharedWording<'r> {
    Change {
        class: ChangeClass,
        release: Option<&'r str>,
        headline: String,
    },
    Fault {
        /// The server's reason and field.
        refusal: Option<(&'r str, String)>,
        help: String,
        /// A group shows only its first finding's detail, so those must be equal.
        detail: Option<&'r str>,
    },
}

impl<'r> CauseKey<'r> {
    fn of(finding: &'r Finding, command: Command) -> Self {
        let facts = &*finding.facts;
        let wording = match &facts.change {
            Some(change) => SharedWording::Change {
                class: change.class,
                release: finding.since.as_deref(),
                headline: headline_without_field(finding)
                    .unwrap_or_else(|| without_names(&facts.headline)),
            },
            None => SharedWording::Fault {
                refusal: facts
                    .cause
                    .as_ref()
                    .map(|cause| (&*cause.reason, without_names(&cause.field))),
                help: without_names(&facts.help),
                detail: facts.detail.as_deref(),
            },
        };
        let project = || match ReleasePath::of(finding.file()) {
            Some(release) => Some(Path::new(release.family)),
            None => Path::new(finding.file()).parent(),
        };
        let project = (command == Command::Audit).then(project).flatten();
        Self { rule: finding.rule(), level: finding.level, project, wording }
    }
}

/// The last name in the path of a changed field, which a shared type has in many places. For a change
/// to no field, its headline.
fn changed_name(finding: &Finding) -> Option<&str> {
    finding.facts.change.as_ref()?;
    let field = headline_without_field(finding).and(finding.field());
    field.map_or(Some(&finding.facts.headline), |field| field.rsplit('.').next())
}

/// `None` unless the finding is a change whose headline names its field.
pub(crate) fn headline_without_field(finding: &Finding) -> Option<String> {
    finding.facts.change.as_ref()?;
    let (before, after) = finding.facts.headline.split_once(&format!("`{}`", finding.field()?))?;
    Some(format!("{before}`{after}"))
}

/// Drops what is quoted, and numbers.
fn without_names(text: &str) -> String {
    text.split('`').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect()
}
