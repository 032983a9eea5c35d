//! Markers that controller-gen passes over in silence, and those that it cannot read.

mod access;
mod effect;
mod repair;

use std::sync::Arc;

use crdvet_gosource::markers::{
    self, CrdPart, FieldPresence, Marker, MarkerDefinition, MarkerMeaning, MarkerOutput,
    MarkerTarget, parse_marker, registry,
};
use crdvet_gosource::syntax::{CommentGroup, CommentRole, FieldDecl, GoFile, Site};
use crdvet_gosource::{GeneratorRelease, GoPackage, TypeRef};
use crdvet_schema::Keyword;
use foldhash::HashMap;

pub use access::dead_access_markers;
pub use repair::MarkerRepair;

use crate::crd::is_kind;
use crate::parser::{CrdParser, GeneratorFailure, GeneratorObstacle};
use effect::{Effect, MarkedDeclaration};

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
        for package in packages {
            let types: Vec<_> = package.types().collect();
            for file in &package.files {
                let bearers = bearers(file, &types);
                let mut scan = MarkerScan {
                    generator: self,
                    package,
                    file,
                    bearers: &bearers,
                    dead: &mut dead,
                };
                file.comments.iter().for_each(|group| scan.group(group));
                bearers.values().for_each(|&bearer| scan.overridden(bearer));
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
            for file in package
                .files
                .iter()
                .filter(|_| types.iter().any(|declared| self.is_in_a_schema(declared)))
            {
                let sites = bearers(file, &types).into_values().flat_map(|bearer| {
                    markers::marker_sites(file, bearer.start())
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

/// The types and fields of a file, by where each starts.
fn bearers<'a>(file: &Arc<GoFile>, types: &'a [TypeRef]) -> HashMap<usize, MarkedDeclaration<'a>> {
    let in_file = types.iter().filter(|declared| Arc::ptr_eq(declared.file(), file));
    in_file
        .flat_map(|declared| {
            let fields = declared.declaration().fields().iter().map(Some);
            fields
                .chain([None])
                .map(move |field: Option<&FieldDecl>| MarkedDeclaration { declared, field })
        })
        .map(|bearer| (bearer.start(), bearer))
        .collect()
}

struct MarkerScan<'a, 'p> {
    generator: &'a mut CrdParser<'p>,
    package: &'a GoPackage,
    file: &'a Arc<GoFile>,
    bearers: &'a HashMap<usize, MarkedDeclaration<'a>>,
    dead: &'a mut Vec<DeadMarker>,
}

impl<'a> MarkerScan<'a, '_> {
    fn group(&mut self, group: &CommentGroup) {
        let file = self.file;
        let bearer = self.bearers.get(&group.next).copied().filter(|_| group.is_near());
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
        let effect = meant_for.map(|bearer| self.generator.effect(bearer, site.text(), &site));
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
        self.bearers.get(&start).copied()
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
        let Some((known, mut repair)) = could_be_ours.then(|| repair::repair(name)).flatten()
        else {
            if is_ours {
                self.add(site, bearer, DeadCause::Unknown, None, None);
            }
            return;
        };
        let meant_for = bearer.or_else(|| self.nearest(group));
        let effect = meant_for.map(|bearer| self.generator.effect(bearer, &repair.text, &site));
        repair.is_sure &= effect != Some(Effect::Failure)
            && bearer.is_some_and(|bearer| self.is_safe_on(bearer, &repair.text, &site));
        // The server refuses a CRD with `uniqueItems: true`.
        if known.meaning == MarkerMeaning::Sets(Keyword::UniqueItems)
            && repair.text.ends_with("=true")
        {
            repair = MarkerRepair { text: "+listType=set".into(), is_sure: false };
        }
        self.add(site, meant_for, DeadCause::Unknown, Some(repair), effect);
    }

    /// Whether a respelled marker works there, and does no more than it says.
    fn is_safe_on(&mut self, bearer: MarkedDeclaration<'a>, respelled: &str, site: &Site) -> bool {
        let release = self.generator.release;
        let read =
            |text: &str, site: &Site| Marker::read(text, site.clone(), bearer.target(), release);
        let Some(marker) = read(respelled, site) else { return false };
        // A neighbour that is misspelt too counts, as the same run may respell it.
        let as_meant = |site: Site| {
            read(site.text(), &site)
                .or_else(|| read(&repair::repair(&site.text()[1..])?.1.text, &site))
        };
        let mut neighbours = markers::marker_sites(self.file, bearer.start())
            .filter(|neighbour| neighbour.span != site.span)
            .filter_map(as_meant);
        match marker.meaning() {
            // What another generator would do with it is not known here.
            meaning if meaning.is_for_another_generator() => false,
            // Another version may have become the storage version since.
            MarkerMeaning::Crd(CrdPart::StorageVersion) => false,
            // It would bind the list as a whole, so that no list is valid.
            MarkerMeaning::Sets(Keyword::Enum)
                if !marker.definition.is_for_items && self.generator.is_list(bearer) =>
            {
                false
            }
            _ => !neighbours.any(|neighbour| conflict(&marker, &neighbour)),
        }
    }

    /// People take the `+` away to switch a marker off, so the repair is never sure.
    fn without_plus(&mut self, site: Site, bearer: MarkedDeclaration<'a>) {
        let text = format!("+{}", site.text());
        let found = parse_marker(&text, bearer.target(), self.generator.release);
        if found.is_some_and(|(definition, value)| {
            value.is_ok() && !definition.meaning.is_for_another_generator()
        }) {
            let effect = self.generator.effect(bearer, &text, &site);
            self.add(
                site,
                Some(bearer),
                DeadCause::NoPlus,
                Some(MarkerRepair { text, is_sure: false }),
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
        let kinds: Vec<_> = self
            .bearers
            .values()
            .filter(|candidate| candidate.field.is_none() && is_kind(program, candidate.declared))
            .collect();
        let lacks_it = |kind: &MarkedDeclaration<'_>| {
            kind.markers(self.generator.release)
                .iter()
                .all(|marker| marker.meaning() != definition.meaning)
        };
        let effect = match kinds[..] {
            [&kind] if lacks_it(&kind) => Some(self.generator.effect(kind, site.text(), &site)),
            _ => None,
        };
        if !self.is_named_as_version(bearer.declared) {
            self.add(site, Some(bearer), DeadCause::NotAKind, None, effect);
        }
    }

    /// A type that embeds no metadata is still a version of the kind that has its name.
    fn is_named_as_version(&self, declared: &TypeRef) -> bool {
        let packages = self.generator.program.loaded();
        let packages = packages.iter().filter(|candidate| candidate.folder != self.package.folder);
        packages
            .filter_map(|candidate| candidate.get(declared.name()))
            .any(|candidate| is_kind(self.generator.program, &candidate))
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
