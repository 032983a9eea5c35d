//! The CRDs that a project's `crd` generator writes, and how they compare with the committed ones.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_generate::{
    ApiKind, CrdFamily, CrdFile, CrdGenerator, CrdOptions, CrdParsers, GeneratorKind, Header,
    KindDrift, Provenance, compare_kinds,
};
use crdvet_gosource::{GeneratorRelease, Program};

use super::{CommittedCrd, Editor, Imports, Pairing, Plan};

pub struct ComparedKind<'a> {
    pub kind: &'a ApiKind,
    pub committed: Option<&'a CommittedCrd>,
    pub drift: KindDrift,
}

impl<'a> Pairing<'a> {
    /// Compares the [chosen](Self::chosen) kinds.
    pub fn compare(&self, parsers: &mut CrdParsers<'_>) -> Vec<ComparedKind<'a>> {
        let chosen = self.chosen();
        let pairs: Vec<_> = chosen.iter().map(|&(kind, crd)| self.pair(kind, crd)).collect();
        let drifts = chosen.into_iter().zip(compare_kinds(parsers, &pairs));
        drifts.map(|((kind, committed), drift)| ComparedKind { kind, committed, drift }).collect()
    }

    /// The types of other modules that the generated CRDs hold.
    pub fn imports(&self, program: &Program<'_>) -> Imports<'a> {
        let crds: BTreeSet<_> = self.generated().map(|(_, crd)| crd.path.as_str()).collect();
        Imports::of(
            self.project.sources,
            &self.project.store,
            program,
            self.generated().map(|(kind, _)| kind),
            crds,
        )
    }

    /// Adds a file for each CRD, and what keeps controller-gen from writing them.
    pub fn plan_crds(
        &self,
        compared: &[ComparedKind<'_>],
        parsers: &mut CrdParsers<'_>,
        plan: &mut Plan,
    ) {
        let compared: Vec<_> =
            compared.iter().filter(|compared| compared.kind.is_generated()).collect();
        let crds = compared.iter().map(|compared| &compared.drift.generated);
        let family: CrdFamily = Arc::new(crds.map(|crd| (crd.name(), crd.clone())).collect());
        // One CRD shows an option only if it has a field that the option bears on.
        let inferred = compared
            .iter()
            .map(|compared| compared.drift.inferred_options())
            .reduce(most_lenient)
            .unwrap_or_default();
        let usual_stamp = self.generated().find_map(|(_, crd)| Provenance::stamp(crd.node()));
        let (mut all_options, newest) =
            (Vec::new(), compared.iter().map(|compared| compared.drift.release).max());
        for &ComparedKind { kind, committed, ref drift } in compared {
            let path = committed.map_or_else(
                || self.usual_path(kind, &drift.generated.name()),
                |crd| crd.path.clone(),
            );
            let (options, header) =
                self.declared_options(kind, committed).unwrap_or((inferred, Header::Committed));
            let old_stamp = committed.map_or(usual_stamp, |crd| Provenance::stamp(crd.node()));
            let is_stated = self.project.sources.statements.go.generator.release.is_some();
            let generator = CrdGenerator {
                options,
                header,
                stamp: stamp_for(drift.release, old_stamp.filter(|_| !is_stated)),
            };
            let edits = self.pair(kind, committed).edits;
            let is_stated_edited = edits.are_additions_allowed;
            let content =
                CrdFile { crd: drift.generated.clone(), family: family.clone(), generator, edits };
            let Some(mut planned) =
                self.project.planned(GeneratorKind::Crd, &path, Box::new(content))
            else {
                continue;
            };
            if let Some(crd) = committed {
                let is_altered = Provenance::of(crd.node()).is_rewritten
                    || old_stamp.is_none()
                    || !drift.unseen.edits.is_empty();
                planned.editor = (self.editor(crd).map(Editor::Command))
                    .or(is_stated_edited.then_some(Editor::Stated))
                    .or(is_altered.then_some(Editor::Unknown));
            }
            plan.files.push(planned);
            all_options.push(options);
        }
        if let Some((options, release)) = all_options.into_iter().reduce(most_lenient).zip(newest) {
            plan.failures.extend(parsers.of(release).failures_under(options));
        }
    }
}

fn most_lenient(first: CrdOptions, second: CrdOptions) -> CrdOptions {
    CrdOptions {
        max_desc_len: first.max_desc_len.or(second.max_desc_len),
        generate_embedded_object_meta: first.generate_embedded_object_meta
            || second.generate_embedded_object_meta,
        ignore_unexported_fields: first.ignore_unexported_fields || second.ignore_unexported_fields,
        allow_dangerous_types: first.allow_dangerous_types || second.allow_dangerous_types,
        ..first
    }
}

/// The committed stamp stays unless it names another release. It may be `(devel)`, or a pseudo-version.
pub fn stamp_for(release: GeneratorRelease, committed: Option<&str>) -> String {
    let fits = |stamp: &&str| GeneratorRelease::parse(stamp).is_none_or(|named| named == release);
    committed.filter(fits).map_or_else(|| release.to_string(), str::to_owned)
}
