//! `go/dead-marker`.

use crdvet_generate::{DeadCause, DeadMarker, RepairFit};
use crdvet_gosource::{GeneratorRelease, MarkerOutput, MarkerTarget};

use super::{GoFlaw, place_of};
use crate::hooks::Check;
use crate::words::shortened;
use crate::{Findings, Level, Rule, Subject};

pub(super) static RULE: Rule = Rule {
    id: "go/dead-marker",
    level: Level::Warning,
    page: include_str!("dead_marker.md"),
    check: Check::GoFlaw(check),
};

const SHOWN_CHARACTERS: usize = 80;

fn check(findings: &mut Findings<'_>, flaw: GoFlaw<'_>) {
    let GoFlaw::DeadMarker(dead, release) = flaw else { return };
    let written = shortened(dead.site.text(), SHOWN_CHARACTERS);
    let (why, help) = words(dead, release);
    let consequence = match &dead.repair {
        _ if let DeadCause::Uncollected { output, .. } = dead.cause => match output {
            _ if !dead.is_missed => "though other markers say the same",
            MarkerOutput::Role => "so the generated role lacks what it says",
            _ => "so the generated webhook configuration lacks what it says",
        },
        _ if dead.is_missed => "so the CRD lacks what it says",
        None if matches!(dead.cause, DeadCause::Unknown) => {
            "though nothing is known to be missing from a CRD"
        }
        Some(repair) if repair.fit == RepairFit::Refused => "and respelling it is not enough",
        _ => "though the CRDs would take the same objects if it worked",
    };
    // Without its `+`, a marker has most often been switched off on purpose.
    let is_warning = dead.is_missed && !matches!(dead.cause, DeadCause::NoPlus);
    let finding = findings
        .add_at(place_of(&dead.site), format!("`{written}` does nothing, as {why}"))
        .level(if is_warning { Level::Warning } else { Level::Note })
        .subject(dead.bearer.clone().map_or(Subject::File, Subject::GoType))
        .api_version(Some(&dead.site.file.package))
        .field(written)
        .because(format!("it is silently ignored, {consequence}"))
        .help(help);
    match (&dead.cause, &dead.repair) {
        (DeadCause::Overridden(later), _) => {
            _ = finding.related(None, place_of(later), "this one wins")
        }
        (_, Some(repair)) if repair.is_sure => {
            _ = finding.fix_marker(dead.site.span.clone(), &repair.text)
        }
        _ => {}
    }
}

fn words(dead: &DeadMarker, release: GeneratorRelease) -> (String, String) {
    let place = |target| match target {
        MarkerTarget::Field => "a field",
        MarkerTarget::Type => "a type",
        MarkerTarget::Package => "a package",
    };
    let repair = dead.repair.as_ref().map(|repair| {
        let text = &repair.text;
        match repair.fit {
            RepairFit::Works => format!("write `{text}`"),
            RepairFit::Refused => {
                format!("correct it or remove it; the nearest marker is `{text}`, which controller-gen refuses here")
            }
            RepairFit::Conflicts => {
                format!("it stands for `{text}`, which is at odds with another marker here: join the two, or remove one")
            }
        }
    });
    let move_up = || match &dead.bearer {
        Some(bearer) => format!("move it into the comment directly above `{bearer}`"),
        None => {
            "move it into the comment directly above its field or type, or remove it".to_owned()
        }
    };
    match &dead.cause {
        DeadCause::Unknown => {
            ("controller-gen knows no such marker".into(), repair.unwrap_or("remove it".into()))
        }
        DeadCause::NoPlus => (
            "it has no `+`, and goes into the description".into(),
            repair.unwrap_or_default() + ", or remove it",
        ),
        DeadCause::TooNew(since) => (
            format!("the CRDs were made by controller-gen {release}, which does not know it"),
            format!("generate them with {since} or later"),
        ),
        DeadCause::WrongTarget { found, wanted } => (
            format!("it is for {}, but is written on {}", place(*wanted), place(*found)),
            format!("move it to {}", place(*wanted)),
        ),
        DeadCause::NotAKind => (
            "it is for a kind, but is written on another type".into(),
            "move it to the type that embeds `TypeMeta` and `ObjectMeta`".into(),
        ),
        DeadCause::Trailing => ("it ends a line of code".into(), move_up()),
        DeadCause::Detached => ("its comment is attached to no field or type".into(), move_up()),
        DeadCause::Uncollected { is_in_doc_comment: true, .. } => (
            "it is in the doc comment of a declaration".into(),
            "move it above that comment, with an empty line after it".into(),
        ),
        DeadCause::Uncollected { .. } => (
            "it is part of a declaration".into(),
            "move it between two declarations, with an empty line after it".into(),
        ),
        DeadCause::Overridden(_) => (
            "a later marker of the same name undoes it".into(),
            "join the two into one marker".into(),
        ),
    }
}
