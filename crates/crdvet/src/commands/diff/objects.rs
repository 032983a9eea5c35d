//! `diff --objects`: what the change does to each stored object.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crdvet_diff::upgrade::{Rehearsal, Undecidable, Upgrade};
use crdvet_project::{Repository, group_by_key};
use crdvet_rules::diff::Comparison;
use crdvet_rules::stored::{ImpactTally, PolicyImpact, PolicyTally, StoredOutcome};
use crdvet_rules::{FileId, ObjectRef, words};
use crdvet_schema::{Crd, Manifest};
use foldhash::HashMap;

use super::policies::SidePolicies;
use super::side::Side;
use crate::checked::Checked;
use crate::error::{Error, Result};
use crate::report::StoredObject;
use crate::settings::Settings;
use crate::workspace::Workspace;

/// A CRD of the old side, and what becomes of it.
struct UpgradedKind<'a> {
    old: (FileId, Crd<'a>),
    new: Option<(FileId, Crd<'a>)>,
    /// Compiled once an object needs it.
    upgrade: OnceLock<Upgrade>,
}

struct Judged {
    subject: ObjectRef,
    namespace: Option<Arc<str>>,
    api_version: Box<str>,
    /// With the position of its kind, if the old side has it.
    rehearsal: Option<(usize, Result<Rehearsal, Undecidable>)>,
    policies: Option<Box<PolicyImpact>>,
}

pub(super) fn rehearse(
    workspace: &Workspace,
    settings: &Settings,
    sides: [&Side; 2],
    comparisons: &[Comparison<'_>],
    checked: &mut Checked,
) -> Result<()> {
    let kinds = upgraded_kinds(checked.repository.as_deref(), comparisons);
    let positions: HashMap<_, _> = kinds
        .iter()
        .enumerate()
        .map(|(at, kind)| ((kind.old.1.group(), kind.old.1.kind()), at))
        .collect();
    let policies = SidePolicies::read(workspace, settings, sides, comparisons, checked)?;
    let judge = |object: Manifest<'_>| {
        let rehearse = |&position: &usize| {
            let UpgradedKind { old, new, upgrade } = &kinds[position];
            let compile =
                || Upgrade::new(&old.1, new.as_ref().map(|(_, crd)| crd), settings.releases);
            (
                position,
                upgrade.get_or_init(compile).rehearse(object.version(), object.node().to_value()),
            )
        };
        let rehearsal = positions.get(&(object.group(), object.kind())).map(rehearse);
        let resources = match &rehearsal {
            Some((position, Ok(_))) => kinds[*position]
                .upgrade
                .get()
                .and_then(|upgrade| upgrade.resources(object.version())),
            _ => None,
        };
        Judged {
            policies: resources
                .and_then(|resources| policies.impact(resources, object))
                .map(Box::new),
            subject: ObjectRef::of(object),
            namespace: Some(object.namespace()).filter(|name| !name.is_empty()).map(Arc::from),
            api_version: object.api_version().into(),
            rehearsal,
        }
    };
    let new_tally = |position: usize| {
        let UpgradedKind { old, new, .. } = &kinds[position];
        ImpactTally::new((old.0, &old.1), new.as_ref().map(|(file, crd)| (*file, crd)))
    };
    let (mut tallies, mut unknown, mut objects) =
        (BTreeMap::new(), BTreeMap::<_, usize>::new(), Vec::new());
    let mut policy_tally = PolicyTally::new(&policies.new.cluster);
    let keep = |file, line, judged: &Judged| {
        let (kind, name) = (judged.subject.kind(), judged.subject.name());
        let mut count_unknown = |reason| {
            *unknown.entry((reason, format!("{kind} in {}", judged.api_version))).or_default() += 1;
            (StoredOutcome::Unknown, Vec::new())
        };
        let (outcome, causes) = match &judged.rehearsal {
            None => count_unknown(None),
            Some((position, rehearsal)) => {
                let tally = tallies.entry(*position).or_insert_with(|| new_tally(*position));
                let namespace = judged.namespace.iter().map(|namespace| format!("{namespace}/"));
                let shown = || {
                    format!(
                        "{}{name} ({}:{line})",
                        namespace.clone().collect::<String>(),
                        workspace.name(file)
                    )
                };
                match rehearsal {
                    Ok(rehearsal) => {
                        let mut effects = tally.add(rehearsal, shown);
                        if let Some(impact) = &judged.policies {
                            policy_tally.add(impact, kind, shown, &mut effects);
                        }
                        effects
                    }
                    Err(reason) => {
                        tally.count_undecided();
                        count_unknown(Some(*reason))
                    }
                }
            }
        };
        let (subject, namespace) = (judged.subject.clone(), judged.namespace.clone());
        objects.push(StoredObject {
            file,
            line,
            subject,
            namespace,
            outcome,
            causes: causes.into(),
        });
    };
    let dumps = workspace.read_dumps(&settings.options.objects, judge, keep)?;
    let unknown = Vec::from_iter(unknown);
    let is_whole = dumps.faults.is_empty()
        && dumps.scan.files.iter().all(|file| file.content.faults.is_empty());
    checked.consult_dumps(workspace, dumps, "--objects")?;
    if tallies.is_empty() && is_whole && !objects.is_empty() {
        let kinds: Vec<_> = unknown.iter().map(|((_, kind), _)| kind).collect();
        return Err(Error::new(format!(
            "nothing to check: the old side has no CRD for {}",
            words::listed(&kinds)
        ))
        .with_help("see that --objects holds objects of the CRDs that are compared"));
    }
    for tally in tallies.values() {
        checked.add_each(tally.findings());
    }
    checked.add_each(policy_tally.findings(|policy| policies.new.source_of(policy)));
    checked.notices.extend(unknown_in_words(&unknown));
    checked.notices.extend(policy_tally.notices());
    checked.stored = Some(objects);
    Ok(())
}

/// Of the copies of a CRD, the original.
fn upgraded_kinds<'a>(
    repository: Option<&Repository>,
    comparisons: &[Comparison<'a>],
) -> Vec<UpgradedKind<'a>> {
    let with_old = comparisons.iter().filter_map(|comparison| {
        let [old, new] = comparison.crds();
        Some(UpgradedKind { old: old?, new, upgrade: OnceLock::new() })
    });
    let file = |kind: &UpgradedKind<'_>| kind.new.as_ref().unwrap_or(&kind.old).0;
    let original = |(name, copies): (String, Vec<UpgradedKind<'a>>)| {
        let files: Vec<_> = copies.iter().map(file).collect();
        let original = repository?.by_likelihood(&name, &files)[0];
        copies.into_iter().find(|kind| file(kind) == original)
    };
    group_by_key(with_old.map(|kind| (kind.old.1.name().to_owned(), kind)))
        .into_iter()
        .filter_map(original)
        .collect()
}

/// Why objects of one kind are unknown, the kind with its version, and their number.
type UnknownObjects = ((Option<Undecidable>, String), usize);

fn unknown_in_words(unknown: &[UnknownObjects]) -> Vec<String> {
    let sentence = |alike: &[UnknownObjects]| {
        let why = match alike[0].0.0 {
            None => "the old side has no CRD for",
            Some(Undecidable::Version) => "the old CRD lacks the version of",
            Some(Undecidable::Webhook) => "a conversion webhook decides what becomes of",
        };
        let kinds: Vec<_> = alike.iter().map(|((_, kind), _)| kind).collect();
        let objects = words::count(alike.iter().map(|(_, count)| *count).sum(), "object");
        format!("{objects} unknown: {why} {}", words::listed(&kinds))
    };
    unknown.chunk_by(|a, b| a.0.0 == b.0.0).map(sentence).collect()
}
