//! What a comparison with the Go types could not see, in words.

use std::cmp::Reverse;

use crdvet_gosource::{ApiKind, Gap, GeneratorRelease, KindDrift};
use crdvet_rules::words::{count, listed};
use foldhash::HashMap;

use crate::ordering::{Arrange, arranged, by_key, distinct};
use crate::workspace::go_types::{CommittedCrd, Standing};

#[derive(Default)]
pub(super) struct Unchecked {
    /// Each with a number of places. One gap may come again, for another kind.
    gaps: Vec<(Gap, usize)>,
    /// By CRD.
    edits: HashMap<String, Vec<String>>,
    other_releases: Vec<GeneratorRelease>,
    kept_by_hand: Vec<String>,
    without_crd: Vec<String>,
}

impl Unchecked {
    pub fn take_in(&mut self, crd: Option<&CommittedCrd>, drift: &KindDrift) {
        self.gaps.extend(drift.unseen.gaps.iter().map(|(gap, places)| (gap.clone(), *places)));
        self.other_releases.extend(Some(drift.release).filter(|release| !release.is_modelled()));
        if let Some(crd) = crd.filter(|_| !drift.unseen.edits.is_empty()) {
            let place = |(field, key): &(String, String)| {
                if field.is_empty() { key.clone() } else { format!("{field}: {key}") }
            };
            self.edits
                .insert(crd.name().to_owned(), drift.unseen.edits.iter().map(place).collect());
        }
    }

    pub fn pass_over(&mut self, kind: &ApiKind, standing: Standing) {
        let list = match standing {
            Standing::MadeOtherwise => &mut self.kept_by_hand,
            Standing::Unmatched => &mut self.without_crd,
            Standing::Generated | Standing::NoApi => return,
        };
        list.push(format!("{}.{}", kind.name, kind.group));
    }

    pub fn notices(&self, are_edits_stated: bool) -> Vec<String> {
        let mut notices = self.gap_notices();
        let why = if are_edits_stated {
            ""
        } else {
            "; `go.edited` in the config says which CRDs are edited"
        };
        notices.extend(arranged(&self.edits).into_iter().map(|(crd, places)| {
            format!(
                "took {} in {crd} for edits after generation: {}{why}",
                count(places.len(), "difference"),
                listed(places)
            )
        }));
        let (oldest, newest) = (GeneratorRelease::OLDEST, GeneratorRelease::NEWEST);
        notices.extend(distinct(&self.other_releases).into_iter().map(|&release| match release < oldest {
            true => format!("controller-gen {release} is older than those that crdvet models ({oldest} to {newest}), so descriptions, and keywords that only the CRDs have, were not compared"),
            false => format!("the CRDs are from a controller-gen after those that crdvet models ({oldest} to {newest}), so a change may be the generator's own"),
        }));
        if !self.kept_by_hand.is_empty() {
            notices.push(format!("did not compare {}, whose CRDs do not seem to be generated from these types; `crdvet audit` checks that they agree", listed(&self.kept_by_hand)));
        }
        if !self.without_crd.is_empty() {
            notices.push(format!(
                "did not compare {}: found no readable CRD, and no sign that one is generated here",
                listed(&self.without_crd)
            ));
        }
        notices
    }

    fn gap_notices(&self) -> Vec<String> {
        let gaps = by_key(self.gaps.iter().map(|(gap, places)| (gap, *places))).into_iter();
        let mut gaps: Vec<_> =
            gaps.map(|(gap, places)| (gap, places.iter().sum::<usize>())).collect();
        gaps.arrange_by_key(|&(_, places)| Reverse(places));
        let (unknown, others): (Vec<_>, Vec<_>) =
            gaps.into_iter().partition(|(gap, _)| matches!(gap, Gap::Unknown(_)));
        let name = |(gap, _): &(&Gap, _)| match gap {
            Gap::Unknown(unknown) => format!("{}.{}", unknown.import_path, unknown.name),
            Gap::Recursive(name) | Gap::Unsupported(name) => name.clone(),
            Gap::TooLarge => "a type past crdvet's limits".to_owned(),
        };
        let reasons = [
            (
                unknown,
                "whose source is neither in vendor/ nor in the module cache (`go mod download` brings it)",
            ),
            (others, "that hold themselves or have no schema"),
        ];
        let notices =
            reasons.into_iter().filter(|(gaps, _)| !gaps.is_empty()).map(|(gaps, reason)| {
                let places = count(gaps.iter().map(|(_, places)| places).sum(), "place");
                let names: Vec<_> = gaps.iter().map(name).collect();
                format!(
                    "took {places} as committed, for {} {reason}: {}",
                    count(names.len(), "unknown type"),
                    listed(&names)
                )
            });
        notices.collect()
    }
}
