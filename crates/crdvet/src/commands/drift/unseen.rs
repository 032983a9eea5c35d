//! What a comparison with the Go types could not see, in words.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crdvet_generate::codegen::openapi::Coverage;
use crdvet_generate::{ApiKind, Gap, KindDrift};
use crdvet_gosource::GeneratorRelease;
use crdvet_project::go::{CommittedCrd, CrdOrigin};
use crdvet_project::{Evidence, group_by_key};
use crdvet_rules::FileId;
use crdvet_rules::words::{count, listed};

use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Unchecked {
    /// Each with a number of places. One gap may come again, for another kind.
    gaps: Vec<(Gap, usize)>,
    /// By CRD: the places, and why they may be edits.
    edits: BTreeMap<String, (Vec<String>, Option<Evidence>)>,
    other_releases: BTreeSet<GeneratorRelease>,
    kept_by_hand: Vec<String>,
    without_crd: Vec<String>,
    /// By file of generated OpenAPI.
    models: Vec<(FileId, Coverage)>,
}

impl Unchecked {
    pub fn take_in(&mut self, crd: Option<(&CommittedCrd, Option<Evidence>)>, drift: &KindDrift) {
        self.gaps.extend(drift.unseen.gaps.iter().map(|(gap, places)| (gap.clone(), *places)));
        self.other_releases.extend(Some(drift.release).filter(|release| !release.is_modelled()));
        if let Some((crd, evidence)) = crd.filter(|_| !drift.unseen.edits.is_empty()) {
            let place = |(field, key): &(String, String)| {
                if field.is_empty() { key.clone() } else { format!("{field}: {key}") }
            };
            self.edits.insert(
                crd.name().to_owned(),
                (drift.unseen.edits.iter().map(place).collect(), evidence),
            );
        }
    }

    pub fn take_in_gaps(&mut self, gaps: Vec<Gap>) {
        self.gaps.extend(gaps.into_iter().map(|gap| (gap, 1)));
    }

    pub fn take_in_models(&mut self, file: FileId, coverage: Coverage) {
        self.models.push((file, coverage));
    }

    pub fn pass_over(&mut self, kind: &ApiKind, origin: CrdOrigin) {
        let list = match origin {
            CrdOrigin::MadeOtherwise => &mut self.kept_by_hand,
            CrdOrigin::Unmatched => &mut self.without_crd,
            CrdOrigin::Generated | CrdOrigin::NoApi => return,
        };
        list.push(format!("{}.{}", kind.name, kind.group));
    }

    pub fn notices(&self, workspace: &Workspace) -> Vec<String> {
        let models = self.models.iter().map(|(file, Coverage { compared, others, .. })| {
            let (file, compared) = (workspace.name(*file), count(*compared, "model"));
            match others {
                0 => format!("{file}: compared {compared} with the Go types"),
                _ => format!(
                    "{file}: compared {compared} with the Go types, and not the other {others}"
                ),
            }
        });
        let mut notices: Vec<_> = models.chain(self.gap_notices()).collect();
        notices.extend(self.edits.iter().map(|(crd, (places, evidence))| {
            let why = match evidence {
                Some(Evidence::Config) => String::new(),
                Some(Evidence::Declared(line)) => format!(
                    "; {}:{} rewrites it, and `go.edited` in the config overrules that",
                    workspace.name(line.file),
                    line.number
                ),
                _ => "; `go.edited` in the config says which CRDs are edited".to_owned(),
            };
            format!(
                "took {} in {crd} for edits after generation: {}{why}",
                count(places.len(), "difference"),
                listed(places)
            )
        }));
        let (oldest, newest) = (GeneratorRelease::OLDEST, GeneratorRelease::NEWEST);
        notices.extend(self.other_releases.iter().map(|&release| match release < oldest {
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
        let gaps = group_by_key(self.gaps.iter().map(|(gap, places)| (gap, *places))).into_iter();
        let mut gaps: Vec<_> =
            gaps.map(|(gap, places)| (gap, places.iter().sum::<usize>())).collect();
        gaps.sort_by_key(|&(_, places)| Reverse(places));
        let (unknown, others): (Vec<_>, Vec<_>) =
            gaps.into_iter().partition(|(gap, _)| matches!(gap, Gap::Unknown(_)));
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
                let names: Vec<_> = gaps.iter().map(|(gap, _)| gap.to_string()).collect();
                format!(
                    "took {places} as committed, for {} {reason}: {}",
                    count(names.len(), "unknown type"),
                    listed(&names)
                )
            });
        notices.collect()
    }
}
