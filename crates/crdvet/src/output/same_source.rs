//! One line of Go can cause a fault in many CRDs. The formats for people show it once.

use crdvet_rules::words::listed;
use foldhash::HashMap;

use crate::Finding;

/// A finding, and those that only repeat it.
pub(super) struct Shown<'r> {
    pub finding: &'r Finding,
    pub repeats: Vec<&'r Finding>,
}

pub(super) fn once_each<'r>(findings: impl Iterator<Item = &'r Finding>) -> Vec<Shown<'r>> {
    let (mut shown, mut positions, mut at_one_field) =
        (Vec::<Shown<'_>>::new(), HashMap::default(), HashMap::default());
    for finding in findings {
        // A struct stands for each field that it has lost, and a field for each keyword.
        let key = finding.facts.source.as_ref().map(|source| {
            let cause = (finding.rule(), finding.level, source.file, source.place.line);
            let earlier = at_one_field
                .entry((
                    cause,
                    finding.file,
                    finding.subject(),
                    finding.api_version(),
                    finding.field(),
                ))
                .or_insert(0);
            *earlier += 1;
            (cause, finding.field().and_then(|field| field.rsplit('.').next()), *earlier)
        });
        match key.map(|key| *positions.entry(key).or_insert(shown.len())) {
            Some(position) if position < shown.len() => shown[position].repeats.push(finding),
            _ => shown.push(Shown { finding, repeats: Vec::new() }),
        }
    }
    shown
}

impl Shown<'_> {
    /// The other CRDs, versions and fields, or else the files of the copies.
    pub fn also_in(&self) -> Option<String> {
        let own = self.finding;
        let differs = |other: &&Finding| {
            let parts = [
                Some(other.subject()),
                other.api_version(),
                other.field().filter(|_| other.field() != own.field()),
            ];
            match (other.subject(), other.api_version(), other.field())
                == (own.subject(), own.api_version(), own.field())
            {
                true => other.file().to_owned(),
                false => parts.into_iter().flatten().collect::<Vec<_>>().join(" "),
            }
        };
        let mut places: Vec<_> = self.repeats.iter().map(differs).collect();
        places.sort();
        places.dedup();
        (!places.is_empty()).then(|| listed(&places))
    }

    /// For the formats that have one text for each finding.
    pub fn text(&self) -> String {
        super::message_with_help(self.finding)
            + &self.also_in().map(|places| format!("\nalso in: {places}")).unwrap_or_default()
    }
}
