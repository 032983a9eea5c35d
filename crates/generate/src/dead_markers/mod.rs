//! Markers that controller-gen passes over in silence, and those that it cannot read.

mod access;
mod effect;
mod lookups;
mod repair;

use std::sync::Arc;

use crdvet_gosource::markers::{
    self, CrdPart, FieldPresence, Marker, MarkerDefinition, MarkerMeaning, MarkerOutput,
    MarkerTarget, parse_marker, registry,
};
use crdvet_gosource::syntax::{CommentGroup, CommentRole, GoFile, Site};
use crdvet_gosource::{GeneratorRelease, GoPackage};
use crdvet_schema::Keyword;

pub use access::dead_access_markers;
pub use repair::{MarkerRepair, RepairFit};

use crate::crd::is_kind;
use crate::parser::{CrdParser, GeneratorFailure, GeneratorObstacle};
use effect::{Effect, MarkedDeclaration};
use lookups::{Bearers, Lookups};

#[derive(Debug)]
pub struct DeadMarker {
    pub site: Site,
    /// The type or field that it is meant for, as `Kiln` or `KilnSpec.Fuel`.
    pub bearer: Option<String>,
    pub cause: DeadCause,
    pub repair: Option<MarkerRepair>,
    /// A generated file would be different if it worked.
    pub is_missed: bool,
}

#[derive(Debug)]
pub enum DeadCause {
    Unknown,
    /// Without `+`, it is part of the description.
    NoPlus,
    /// The release that made the CRDs is older than this one, which brought the marker.
    TooNew(GeneratorRelease),
    WrongTarget {
        found: MarkerTarget,
        wanted: MarkerTarget,
    },
    /// It is for a whole CRD, and its type is no kind.
    NotAKind,
    /// It ends a line of code.
    Trailing,
    /// Its comment belongs to no field and no type.
    Detached,
    /// It is for a role or a webhook, and controller-gen does not look for those where it stands.
    Uncollected {
        output: MarkerOutput,
        is_in_doc_comment: bool,
    },
    /// This later marker undoes it.
    Overridden(Site),
}

impl CrdParser<'_> {
    /// Call this after generating the CRDs: a marker on a type that no CRD uses is harmless.
    pub fn dead_markers(&mut self, packages: &[Arc<GoPackage>]) -> Vec<DeadMarker> {
        let mut dead = Vec::new();
        let lookups = Lookups::new(self.program);
        for package in packages {
            let types: Vec<_> = package.types().collect();
            for bearers in Bearers::of_each_file(package, &types) {
                let mut scan = MarkerScan {
                    generator: self,
                    lookups: &lookups,
                    file: bearers.file,
                    bearers: &bearers,
                    dead: &mut dead,
                };
                bearers.file.comments.iter().for_each(|group| scan.group(group));
                bearers.all().for_each(|bearer| scan.overridden(bearer));
            }
        }
        dead.sort_by(|a, b| a.site.key().cmp(&b.site.key()));
        dead
    }

    /// The failures in the CRDs generated so far, and the unreadable markers in their packages.
    pub fn failures(&self, packages: &[Arc<GoPackage>]) -> Vec<GeneratorFailure> {
        let mut failures = self.failures.clone();
        for package in packages {
            let types: Vec<_> = package.types().collect();
            // controller-gen may never read a package that no CRD needs.
            if !types.iter().any(|declared| self.is_in_a_schema(declared)) {
                continue;
            }
            for bearers in Bearers::of_each_file(package, &types) {
                let sites = bearers.all().flat_map(|bearer| {
                    markers::marker_sites(bearers.file, bearer.start())
                        .map(move |site| (site, bearer.target()))
                });
                failures.extend(sites.filter_map(|(site, target)| {
                    let error = parse_marker(site.text(), target, self.release)?.1.err()?;
                    Some(GeneratorFailure { site, obstacle: GeneratorObstacle::Unreadable(error) })
                }));
            }
        }
        failures.sort_by(|a, b| a.site.key().cmp(&b.site.key()));
        failures.dedup_by(|a, b| a.site.key() == b.site.key());
        failures
    }
}

struct MarkerScan<'a, 'p> {
    generator: &'a mut CrdParser<'p>,
    lookups: &'a Lookups<'p>,
    file: &'a Arc<GoFile>,
    bearers: &'a Bearers<'a>,
    dead: &'a mut Vec<DeadMarker>,
}

impl<'a> MarkerScan<'a, '_> {
    fn group(&mut self, group: &CommentGroup) {
        let file = self.file;
        let bearer = self.bearers.at(group.next).filter(|_| group.is_near());
        for (start, comment) in file.comments_in(group) {
            let Some(text) = comment.strip_prefix("//").map(str::trim) else { continue };
            let end = start + comment.trim_end().len();
            let site = || Site::new(file, end - text.len()..end);
            if text.starts_with('+') {
                self.marker(site(), group, bearer);
            } else if text.starts_with("kubebuilder:")
                && let Some(bearer) = bearer
            {
                self.without_plus(site(), bearer);
            }
        }
    }

    fn marker(&mut self, site: Site, group: &CommentGroup, bearer: Option<MarkedDeclaration<'a>>) {
        let (release, name) = (self.generator.release, &site.text()[1..]);
        let for_package =
            markers::applies_to_package(self.file, group).then_some(MarkerTarget::Package);
        let mut targets = bearer.map(MarkedDeclaration::target).into_iter().chain(for_package);
        if let Some(working) =
            targets.clone().find_map(|target| registry::lookup(name, target, release))
        {
            if let (MarkerMeaning::Crd(_), Some(bearer)) = (working.meaning, bearer) {
                self.on_type(site, working, bearer);
            }
            return;
        }
        let Some(known) = registry::candidates(name).next() else {
            return self.unknown(site, group, bearer);
        };
        // openapi-gen and other generators also read unprefixed markers, and place them
        // differently.
        let is_shared = !name.starts_with("kubebuilder:");
        let later =
            targets.find_map(|target| registry::lookup(name, target, GeneratorRelease::NEXT));
        let cause = match (bearer, later) {
            _ if known.meaning.is_for_another_generator() || name.starts_with("k8s:") => return,
            (Some(_), _) if is_shared => return,
            (_, Some(later)) => DeadCause::TooNew(later.since),
            (Some(bearer), None) => {
                DeadCause::WrongTarget { found: bearer.target(), wanted: known.target }
            }
            (None, None) if group.role == CommentRole::Trailing => DeadCause::Trailing,
            // The marker belongs to a field that is commented out.
            (None, None) if self.file.text[group.span.clone()].contains("`json:") => return,
            (None, None) => DeadCause::Detached,
        };
        let meant_for = bearer.or_else(|| self.nearest(group));
        let effect = meant_for.map(|bearer| self.effect(bearer, site.text(), &site));
        self.add(site, meant_for, cause, None, effect);
    }

    /// The field on the line of a trailing comment, or the declaration below any other.
    fn nearest(&self, group: &CommentGroup) -> Option<MarkedDeclaration<'a>> {
        let line = self.file.text[..group.span.start].rsplit('\n').next().unwrap_or_default();
        let start = if group.role == CommentRole::Trailing {
            group.span.start - line.trim_start().len()
        } else {
            group.next
        };
        self.bearers.at(start)
    }

    fn unknown(&mut self, site: Site, group: &CommentGroup, bearer: Option<MarkedDeclaration<'a>>) {
        let name = &site.text()[1..];
        if ["kubebuilder:scaffold:", "kubebuilder:docs-gen:"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
        {
            return;
        }
        let is_ours = repair::has_our_prefix(name);
        let could_be_ours = is_ours || bearer.is_some() && !name.starts_with("k8s:");
        let repairs = if could_be_ours { repair::repairs(name) } else { Vec::new() };
        let meant_for = bearer.or_else(|| self.nearest(group));
        let tried = repairs.into_iter().map(|(known, repair)| {
            (known, meant_for.map(|bearer| self.effect(bearer, &repair.text, &site)), repair)
        });
        // `Min` is `Minimum` on a number, and `MinItems` on a list.
        let Some((known, effect, mut repair)) = tried.min_by_key(|(_, effect, repair)| {
            repair.fit == RepairFit::Refused || *effect == Some(Effect::Failure)
        }) else {
            if is_ours {
                self.add(site, bearer, DeadCause::Unknown, None, None);
            }
            return;
        };
        let release = self.generator.release;
        let respelled = bearer.and_then(|bearer| {
            Some((bearer, Marker::read(&repair.text, site.clone(), bearer.target(), release)?))
        });
        if effect == Some(Effect::Failure) {
            repair.fit = RepairFit::Refused;
        } else if respelled.as_ref().is_some_and(|(bearer, marker)| self.conflicts(*bearer, marker))
        {
            repair.fit = RepairFit::Conflicts;
        }
        repair.is_sure &= repair.fit == RepairFit::Works
            && respelled.is_some_and(|(bearer, marker)| self.is_safe_on(bearer, &marker));
        // The server refuses a CRD with `uniqueItems: true`.
        if known.meaning == MarkerMeaning::Sets(Keyword::UniqueItems)
            && repair.text.ends_with("=true")
        {
            repair = MarkerRepair::unsure("+listType=set".into());
        }
        self.add(site, meant_for, DeadCause::Unknown, Some(repair), effect);
    }

    fn effect(&mut self, bearer: MarkedDeclaration<'_>, text: &str, site: &Site) -> Effect {
        self.generator.effect(bearer, text, site, self.lookups)
    }

    /// Whether a respelled marker is at odds with one beside it. A neighbour that is misspelt too counts, as
    /// the same run may respell it.
    fn conflicts(&self, bearer: MarkedDeclaration<'a>, respelled: &Marker) -> bool {
        let read = |text: &str, site: &Site| {
            Marker::read(text, site.clone(), bearer.target(), self.generator.release)
        };
        let as_meant = |site: Site| {
            read(site.text(), &site)
                .or_else(|| read(&repair::repairs(&site.text()[1..]).first()?.1.text, &site))
        };
        markers::marker_sites(self.file, bearer.start())
            .filter(|neighbour| neighbour.span != respelled.site.span)
            .filter_map(as_meant)
            .any(|neighbour| conflict(respelled, &neighbour))
    }

    /// Whether a respelled marker does no more than it says.
    fn is_safe_on(&mut self, bearer: MarkedDeclaration<'a>, respelled: &Marker) -> bool {
        match respelled.meaning() {
            // Another version may have become the storage version since.
            MarkerMeaning::Crd(CrdPart::StorageVersion) => false,
            // It would bind the list as a whole, so that no list is valid.
            MarkerMeaning::Sets(Keyword::Enum) => {
                respelled.definition.is_for_items || !self.generator.is_list(bearer)
            }
            // What another generator would do with it is not known here.
            meaning => !meaning.is_for_another_generator(),
        }
    }

    /// People take the `+` away to switch a marker off, so the repair is never sure.
    fn without_plus(&mut self, site: Site, bearer: MarkedDeclaration<'a>) {
        let text = format!("+{}", site.text());
        let found = parse_marker(&text, bearer.target(), self.generator.release);
        if found.is_some_and(|(definition, value)| {
            value.is_ok() && !definition.meaning.is_for_another_generator()
        }) {
            let effect = self.effect(bearer, &text, &site);
            self.add(
                site,
                Some(bearer),
                DeadCause::NoPlus,
                Some(MarkerRepair::unsure(text)),
                Some(effect),
            );
        }
    }

    /// Reports a CRD-level marker on a type that is no kind. It matters if the only kind in the
    /// file lacks it.
    fn on_type(
        &mut self,
        site: Site,
        definition: &MarkerDefinition,
        bearer: MarkedDeclaration<'a>,
    ) {
        let program = self.generator.program;
        if is_kind(program, bearer.declared) {
            return;
        }
        let lacks_it = |kind: &MarkedDeclaration<'_>| {
            kind.markers(self.generator.release)
                .iter()
                .all(|marker| marker.meaning() != definition.meaning)
        };
        let effect = match self.bearers.only_kind(program) {
            Some(kind) if lacks_it(&kind) => Some(self.effect(kind, site.text(), &site)),
            _ => None,
        };
        if !self.lookups.is_named_as_version(bearer.declared) {
            self.add(site, Some(bearer), DeadCause::NotAKind, None, effect);
        }
    }

    fn overridden(&mut self, bearer: MarkedDeclaration<'a>) {
        if markers::marker_sites(self.file, bearer.start()).nth(1).is_none() {
            return;
        }
        let markers = bearer.markers(self.generator.release);
        for (index, marker) in markers.iter().enumerate() {
            let last = markers[index + 1..]
                .iter()
                .rfind(|later| later.definition.name == marker.definition.name);
            if let Some(last) = last.filter(|last| undoes(last, marker)) {
                let effect =
                    self.generator.is_in_a_schema(bearer.declared).then_some(Effect::Change);
                self.add(
                    marker.site.clone(),
                    Some(bearer),
                    DeadCause::Overridden(last.site.clone()),
                    None,
                    effect,
                );
            }
        }
    }

    fn add(
        &mut self,
        site: Site,
        bearer: Option<MarkedDeclaration<'_>>,
        cause: DeadCause,
        repair: Option<MarkerRepair>,
        effect: Option<Effect>,
    ) {
        let is_missed = effect == Some(Effect::Change);
        self.dead.push(DeadMarker {
            site,
            bearer: bearer.map(MarkedDeclaration::name),
            cause,
            repair,
            is_missed,
        });
    }
}

/// Whether only one of two markers on a field or type can have its way.
fn conflict(first: &Marker, second: &Marker) -> bool {
    use FieldPresence::{KubebuilderRequired, Required};
    use MarkerMeaning::{JsonDefault, Presence, Sets};
    let requires = |presence| matches!(presence, KubebuilderRequired | Required);
    match (first.meaning(), second.meaning()) {
        (Presence(first), Presence(second)) => requires(first) != requires(second),
        (JsonDefault, Sets(Keyword::Default)) | (Sets(Keyword::Default), JsonDefault) => {
            first.value != second.value
        }
        _ => {
            first.definition.name == second.definition.name
                && (undoes(first, second) || undoes(second, first))
        }
    }
}

/// Whether a later marker of the same name cancels an earlier one. Each `+kubebuilder:resource`
/// resets the scope, short names and categories.
fn undoes(later: &Marker, earlier: &Marker) -> bool {
    match earlier.meaning() {
        MarkerMeaning::Sets(Keyword::Validations | Keyword::ListMapKeys) => false,
        MarkerMeaning::Sets(_) | MarkerMeaning::JsonDefault => later.value != earlier.value,
        MarkerMeaning::Crd(CrdPart::Resource) => {
            ["scope", "shortName", "categories"].iter().any(|&name| {
                earlier
                    .value
                    .get(name)
                    .is_some_and(|value| *value != later.value[name] && value != "Namespaced")
            })
        }
        _ => false,
    }
}
