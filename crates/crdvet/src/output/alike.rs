//! Many findings with one cause, such as a bound that a shared type brings to hundreds of fields. The formats for
//! people show the first in full, with a count and the next few places.

use std::path::Path;

use crdvet_rules::words::{count, grouped, shortened};
use crdvet_rules::{ChangeClass, Command, Level};
use foldhash::{HashMap, HashSet};

use super::repeats::Shown;
use crate::workspace::ReleasePath;
use crate::{Finding, Report};

/// Up to this many are each shown in full, unless they are one change to fields of one name.
const FEW: usize = 5;
/// A list of up to twice this length is given whole.
const FIRST_PLACES: usize = 5;
const LONGEST_HEADLINE: usize = 160;

pub(super) struct Alike<'r> {
    pub first: Shown<'r>,
    pub others: Vec<Shown<'r>>,
}

/// In the order of each cause's first finding.
pub(super) fn by_cause<'r>(report: &Report, shown: Vec<Shown<'r>>) -> Vec<Alike<'r>> {
    let mut numbers = HashMap::default();
    let mut number_of = |own: &Shown<'r>| {
        let next = numbers.len();
        *numbers.entry(Likeness::of(own.finding, report.command)).or_insert(next)
    };
    let causes: Vec<_> = shown.iter().map(&mut number_of).collect();
    let mut sizes = vec![0; numbers.len()];
    causes.iter().for_each(|cause| sizes[*cause] += 1);
    let (mut groups, mut positions) = (Vec::<Alike<'_>>::new(), HashMap::default());
    for (own, cause) in shown.into_iter().zip(causes) {
        let key = match sizes[cause] > FEW {
            true => Some((cause, None)),
            false => changed_name(own.finding).map(|name| (cause, Some(name))),
        };
        match key.map(|key| *positions.entry(key).or_insert(groups.len())) {
            Some(position) if position < groups.len() => groups[position].others.push(own),
            _ => groups.push(Alike::alone(own)),
        }
    }
    groups
}

/// What findings with one cause have in common.
#[derive(PartialEq, Eq, Hash)]
struct Likeness<'r> {
    rule: &'r str,
    level: Level,
    /// An audit may cover many projects, whose faults have nothing to do with each other.
    project: Option<&'r Path>,
    kind: SharedWords<'r>,
}

#[derive(PartialEq, Eq, Hash)]
enum SharedWords<'r> {
    Change {
        class: ChangeClass,
        release: Option<&'r str>,
        headline: String,
    },
    /// The server's reason and field, or else only the cure. Lines of its own set a finding apart.
    Fault {
        refusal: Option<(&'r str, String)>,
        help: String,
        detail: Option<&'r str>,
    },
}

impl<'r> Likeness<'r> {
    fn of(finding: &'r Finding, command: Command) -> Self {
        let facts = &*finding.facts;
        let kind = match &facts.change {
            Some(change) => SharedWords::Change {
                class: change.class,
                release: finding.since.as_deref(),
                headline: without_field(finding).unwrap_or_else(|| without_names(&facts.headline)),
            },
            None => SharedWords::Fault {
                refusal: facts.cause.as_ref().map(|own| (&*own.reason, without_names(&own.field))),
                help: without_names(&facts.help),
                detail: facts.detail.as_deref(),
            },
        };
        let project = || match ReleasePath::of(finding.file()) {
            Some(release) => Some(Path::new(release.family)),
            None => Path::new(finding.file()).parent(),
        };
        let project = (command == Command::Audit).then(project).flatten();
        Self { rule: finding.rule(), level: finding.level, project, kind }
    }
}

/// A shared type has the same field in many places. A change to no field is told by its headline.
fn changed_name(finding: &Finding) -> Option<&str> {
    finding.facts.change.as_ref()?;
    let field = without_field(finding).and(finding.field());
    field.map_or(Some(&finding.facts.headline), |field| field.rsplit('.').next())
}

/// The headline of a change to one field, less that field.
fn without_field(finding: &Finding) -> Option<String> {
    finding.facts.change.as_ref()?;
    let (before, after) = finding.facts.headline.split_once(&format!("`{}`", finding.field()?))?;
    Some(format!("{before}`{after}"))
}

/// Drops what is quoted, and numbers.
fn without_names(text: &str) -> String {
    text.split('`').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect()
}

impl<'r> Alike<'r> {
    pub fn alone(first: Shown<'r>) -> Self {
        Self { first, others: Vec::new() }
    }

    pub fn members(&self) -> impl Iterator<Item = &Shown<'r>> {
        [&self.first].into_iter().chain(&self.others)
    }

    /// For example `the same change to 364 more fields, in 12 CRDs`.
    pub fn tally(&self) -> Option<String> {
        let first_other = self.others.first()?;
        if without_field(first_other.finding).is_none() {
            return Some(format!("{} more like this", grouped(self.others.len() as u64)));
        }
        let fields = count(self.others.len(), "more field");
        let subjects: HashSet<_> = self.members().map(|own| own.finding.subject()).collect();
        Some(match subjects.len() {
            1 => format!("the same change to {fields}"),
            number => format!("the same change to {fields}, in {}", count(number, "schema")),
        })
    }

    /// The others that are listed, and those that are only counted.
    pub fn next_and_rest(&self) -> (&[Shown<'r>], &[Shown<'r>]) {
        let is_short = self.others.len() <= 2 * FIRST_PLACES;
        self.others.split_at(if is_short { self.others.len() } else { FIRST_PLACES })
    }

    /// What tells another from the first: its field or its headline, and its subject.
    pub fn describe(&self, other: &Shown<'_>) -> String {
        let (finding, subject) = (other.finding, &other.finding.facts.subject);
        let what = match without_field(finding).and(finding.field()) {
            Some(field) => format!("`{field}`"),
            None => shortened(super::headline(finding), LONGEST_HEADLINE),
        };
        let kind = subject.rsplit('.').next().unwrap_or_default();
        let is_known = *subject == self.first.finding.facts.subject
            || what.contains(subject)
            || what.contains(&format!("`{kind}`"));
        if is_known { what } else { format!("{what}, in `{subject}`") }
    }
}
