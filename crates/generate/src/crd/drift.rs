//! Compares kinds with their committed CRDs, and infers how controller-gen was run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdvet_document::Node;
use crdvet_gosource::{GeneratorRelease, release};
use serde_json::Value;

use super::descriptions::{self, Truncations};
use super::reconciled::Reconciled;
use super::schema::{Aim, Reconciler};
use super::{ApiKind, CrdOptions, GeneratedCrd, Provenance};
use crate::parser::{CrdParsers, Gap};

/// The releases to try, in order, when nothing names one. Those in between differ little from
/// these.
const LIKELY_RELEASES: [GeneratorRelease; 5] = [
    GeneratorRelease::NEWEST,
    GeneratorRelease::NEXT,
    release(19, 0),
    release(16, 5),
    release(15, 0),
];

/// controller-gen's release and options. What is `None` is inferred from the committed CRDs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GeneratorSettings {
    pub release: Option<GeneratorRelease>,
    /// `usize::MAX` for no limit.
    pub max_desc_len: Option<usize>,
    pub generate_embedded_object_meta: Option<bool>,
    pub ignore_unexported_fields: Option<bool>,
}

/// What is done to a CRD after controller-gen has written it.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    /// Keywords and rules are added, and descriptions are added to or taken out.
    pub are_additions_allowed: bool,
    /// Fields, written as `spec.ports[*].name`, that may be changed in any way.
    pub fields: Vec<String>,
    /// Labels, annotations and parts such as `conversion` are added.
    pub are_extras_allowed: bool,
    /// The text of each command that makes the additions, if all of them spell out what they add.
    pub commands: Option<Vec<String>>,
    /// The generator comes from a container image, and may know more of the project's types than upstream's.
    pub may_be_by_a_fork: bool,
}

impl Edits {
    /// `text` is that of a rule, in which quoting may differ.
    pub(super) fn may_add(&self, field: &str, keyword: &str, text: &str) -> bool {
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        let name =
            field.trim_end_matches(['[', '*', ']', '.']).rsplit('.').next().unwrap_or_default();
        let adds = |command: &String| {
            // yq is told the path to the field. sed finds it by some line nearby.
            let is_elsewhere = command.contains(".properties.")
                && !command.contains(name)
                && !command.contains("..");
            command.contains(keyword) && !is_elsewhere && letters(command).contains(&letters(text))
        };
        self.commands.as_ref().is_none_or(|commands| commands.iter().any(adds))
    }
}

pub struct KindPair<'t> {
    pub kind: ApiKind,
    pub committed: Option<Node<'t>>,
    pub edits: Edits,
    /// Those of the run that writes it.
    pub settings: GeneratorSettings,
}

pub struct KindDrift {
    pub generated: Arc<GeneratedCrd>,
    pub release: GeneratorRelease,
    /// As stated, or as inferred.
    pub settings: GeneratorSettings,
    /// The CRD as it should be, unless that is the committed one.
    pub expected: Option<Value>,
    pub unseen: Unseen,
}

/// What was taken from the committed CRD unchecked.
#[derive(Clone, Debug, Default)]
pub struct Unseen {
    /// How many places each gap affects.
    pub gaps: BTreeMap<Gap, usize>,
    /// A field, empty outside the schema, and the key that was edited there.
    pub edits: BTreeSet<(String, String)>,
    /// A new field has an unknown type, so the expected CRD only approximates its schema.
    pub has_stand_ins: bool,
    /// The gaps that the committed CRD had nothing for.
    pub(super) unfilled: BTreeSet<Gap>,
    /// The committed CRD has what `generateEmbeddedObjectMeta` adds, or what `ignoreUnexportedFields` leaves out.
    pub has_embedded_metadata: bool,
    pub has_unexported_fields: bool,
}

impl KindDrift {
    /// The options that explain the committed CRD, for a run that is not declared.
    pub fn inferred_options(&self) -> CrdOptions {
        let Self { settings, unseen, .. } = self;
        CrdOptions {
            max_desc_len: settings.max_desc_len.filter(|limit| *limit != usize::MAX),
            generate_embedded_object_meta: settings
                .generate_embedded_object_meta
                .unwrap_or(unseen.has_embedded_metadata),
            ignore_unexported_fields: settings
                .ignore_unexported_fields
                .unwrap_or(unseen.has_unexported_fields),
            allow_dangerous_types: true,
            preserve_unknown_fields: None,
        }
    }
}

impl Unseen {
    /// Further labels and annotations are allowed in any CRD, so they do not count here.
    pub fn has_edits_beyond_metadata(&self) -> bool {
        self.edits.iter().any(|(_, key)| !key.starts_with("metadata."))
    }
}

/// One result for each pair, in order.
pub fn compare_kinds(parsers: &mut CrdParsers<'_>, pairs: &[KindPair<'_>]) -> Vec<KindDrift> {
    let usual = pairs.iter().find_map(|pair| Provenance::of(pair.committed?).release());
    let compare =
        |parsers: &mut CrdParsers<'_>, pair: &KindPair<'_>, settings: GeneratorSettings| {
            let stamped = || pair.committed.map_or(usual, |crd| Provenance::of(crd).release());
            let named = settings.release.or_else(stamped);
            let releases = named.map_or_else(|| guesses(&pair.kind), |release| vec![release]);
            compare_under_any(parsers, pair, settings, &releases)
        };
    let (mut drifts, mut truncations) = (Vec::new(), Truncations::default());
    for (drift, found) in pairs.iter().filter_map(|pair| compare(parsers, pair, pair.settings)) {
        truncations.pairs.extend(found.pairs);
        truncations.longest = truncations.longest.max(found.longest);
        drifts.push(drift);
    }
    // Where descriptions look cut, and one limit explains that, all are compared again under it.
    let sample =
        pairs.iter().zip(&drifts).find_map(|(pair, drift)| Some((pair.committed?, drift.release)));
    let limit = sample.filter(|_| !truncations.pairs.is_empty());
    let Some(limit) = limit.and_then(|(crd, release)| truncations.limit(crd, release)) else {
        return drifts;
    };
    let limited = |stated: GeneratorSettings| GeneratorSettings {
        max_desc_len: stated.max_desc_len.or(Some(limit)),
        ..stated
    };
    pairs
        .iter()
        .filter_map(|pair| compare(parsers, pair, limited(pair.settings)))
        .map(|(drift, _)| drift)
        .collect()
}

/// Compares under the first release that gives no drift. If all give some, uses the first.
fn compare_under_any(
    parsers: &mut CrdParsers<'_>,
    pair: &KindPair<'_>,
    settings: GeneratorSettings,
    releases: &[GeneratorRelease],
) -> Option<(KindDrift, Truncations)> {
    let mut attempts = releases
        .iter()
        .map(|&release| compare_kind(parsers.of(release).crd(&pair.kind), pair, settings));
    let is_in_step = |(drift, _): &(KindDrift, Truncations)| drift.expected.is_none();
    let first = attempts.next()?;
    if is_in_step(&first) || pair.committed.is_none() {
        return Some(first);
    }
    Some(attempts.find(is_in_step).unwrap_or(first))
}

/// The releases that may have generated a kind, starting with the one in go.mod.
fn guesses(kind: &ApiKind) -> Vec<GeneratorRelease> {
    kind.required_generator().into_iter().chain(LIKELY_RELEASES).collect()
}

impl ApiKind {
    /// The release of controller-tools that its go.mod asks for.
    fn required_generator(&self) -> Option<GeneratorRelease> {
        let module = self.versions.first()?.declared.package.module.as_ref()?;
        GeneratorRelease::parse(module.required("sigs.k8s.io/controller-tools")?)
    }
}

fn compare_kind(
    generated: GeneratedCrd,
    pair: &KindPair<'_>,
    mut settings: GeneratorSettings,
) -> (KindDrift, Truncations) {
    if settings.max_desc_len.is_none() && pair.committed.is_some_and(descriptions::are_dropped) {
        settings.max_desc_len = Some(0);
    }
    let mut reconciler = Reconciler::new(Aim::Compare, generated.release, settings, &pair.edits);
    let expected = Some(generated.document(&mut reconciler, pair.committed))
        .filter(|document| !document.is_kept());
    let expected = expected.map(Reconciled::into_value);
    (
        KindDrift {
            release: generated.release,
            generated: Arc::new(generated),
            settings,
            expected,
            unseen: reconciler.unseen,
        },
        reconciler.truncations,
    )
}
