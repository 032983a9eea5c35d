//! The repository's examples of its own kinds.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crdvet_document::Tree;
use crdvet_project::builds::BuildsOfFile;
use crdvet_project::parallel::InParallel;
use crdvet_project::{Check, Reading};
use crdvet_rules::install::is_built_in;
use crdvet_rules::{
    FileId, Finding, FluxEdits, KindSchema, KnownKinds, LaterEdits, Placeholders, Role, Submission,
    words,
};
use crdvet_schema::{DocumentKind, Manifest};
use foldhash::{HashMap, HashSet};

use super::copies::{CrdInFile, CurrentCrds, crd_named, document_of_crd};
use super::{Audit, Audited};
use crate::workspace::kustomized::{
    InBuilds, Printed, Reconciled, schema_choices, schema_editions,
};
use crate::workspace::{Scanned, confined};

/// Check a sample against at most this many copies of its CRD.
const MOST_VARIANTS: usize = 3;

/// A kind that the repository defines.
struct DefinedKind<'a> {
    holders: &'a [CrdInFile<'a>],
    variants: OnceLock<Vec<InBuilds<Variant>>>,
}

struct Sample<'t> {
    file: FileId,
    object: Manifest<'t>,
    /// A mutating webhook or policy sees its kind.
    is_defaulted: bool,
}

/// One copy of a CRD, as some builds patch it.
struct Variant {
    served: HashMap<String, KindSchema>,
    /// For any other version.
    not_served: KindSchema,
}

impl<'a> Audit<'a> {
    /// Returns how many objects it has judged.
    pub(super) fn check_samples(&mut self, crds: &CurrentCrds<'a>) -> usize {
        if !self.settings.engine.checks_samples() {
            return 0;
        }
        let mut groups = HashMap::<&str, HashMap<&str, DefinedKind<'_>>>::default();
        for holders in crds.values() {
            let kind = DefinedKind { holders, variants: OnceLock::new() };
            groups.entry(&holders[0].crd.group).or_default().insert(&holders[0].crd.kind, kind);
        }
        let is_sample = |file: &Scanned<Audited>| {
            let summary = &file.value.summary;
            let is_of_a_group =
                summary.object_groups.iter().any(|group| groups.contains_key(&**group));
            (is_of_a_group || summary.has_ungrouped_object && !groups.is_empty())
                && matches!(file.role, Role::Plain | Role::ChartTemplate)
                && !matches!(file.reading, Reading::Patch | Reading::UnlistedPatch | Reading::Built)
                && self.repository.admits(file.id, Check::Example)
        };
        // An object that has lost its `apiVersion` or its `kind` is still known by the other.
        let kind_of = |object: Manifest<'_>| match (object.api_version(), object.kind()) {
            ("", kind) => groups.values().find_map(|kinds| kinds.get(kind)),
            (_, "") => groups.get(object.group())?.values().next(),
            (_, kind) => groups.get(object.group())?.get(kind),
        };
        let mutated: HashSet<_> =
            self.summaries().flat_map(|(_, summary)| summary.parts.mutated_crds()).collect();
        let mutating_rules = self.mutating_rules();
        let is_mutated = |crd: &String| {
            let (plural, group) = crd.split_once('.').unwrap_or_default();
            mutated.contains(crd) || mutating_rules.iter().any(|rule| rule.is_for(group, plural))
        };
        let judged = AtomicUsize::new(0);
        let check_file = |file: &Scanned<Audited>, tree: &Tree| {
            let builds = self.repository.shipped_builds_of(file.id);
            let check = |object: Manifest<'_>| {
                let kind = kind_of(object)?;
                let variants = kind.variants.get_or_init(|| self.variants(kind.holders));
                let sample = Sample {
                    file: file.id,
                    object,
                    is_defaulted: is_mutated(&kind.holders[0].crd.name),
                };
                judged.fetch_add(usize::from(!variants.is_empty()), Ordering::Relaxed);
                Some(self.check_sample(&sample, variants, &builds))
            };
            named_objects(tree).filter_map(check).flatten().collect()
        };
        let check = |file: &Scanned<Audited>| match self.workspace.tree(file.id) {
            Ok(tree) => confined(|| check_file(file, &tree))
                .unwrap_or_else(|failure| vec![(file.id, Arc::unwrap_or_clone(failure))]),
            Err(cause) => vec![(file.id, crdvet_rules::input::unreadable(cause))],
        };
        let samples: Vec<_> = self.scan.files.iter().filter(|file| is_sample(file)).collect();
        let findings: Vec<_> = samples.map_in_parallel(check).flatten().collect();
        self.checked.add_each(findings);
        judged.into_inner()
    }

    /// Judges a sample as each build leaves it, or as it is written if none takes it in.
    fn check_sample(
        &self,
        sample: &Sample<'_>,
        variants: &[InBuilds<Variant>],
        builds: &BuildsOfFile<'_>,
    ) -> Vec<(FileId, Finding)> {
        let known_kinds = KnownKinds::new([]);
        let judge = |object: Manifest<'_>, variants: &[&Variant], open_paths| {
            let edits = LaterEdits {
                open_paths,
                placeholders: Placeholders::LeftToTheReader,
                is_defaulted: sample.is_defaulted,
            };
            let schemas = variants
                .iter()
                .map(|variant| variant.served.get(object.version()).unwrap_or(&variant.not_served));
            let submissions: Vec<_> =
                schemas.map(|schema| Submission::new(schema, &known_kinds, &edits)).collect();
            self.settings.engine.check_sample(object, &submissions)
        };
        let written = judge(sample.object, &schema_choices(variants, &[]).concat(), Vec::new());
        let editions = builds.editions(sample.object.node());
        let mut reconciled = Reconciled::new(self.workspace, sample.file, written.iter());
        if editions.is_empty() {
            reconciled.leave_all();
        }
        for edition in &editions {
            if edition.changes.is_empty() && variants.len() == 1 {
                reconciled.leave_all();
                continue;
            }
            let printed =
                (!edition.changes.is_empty()).then(|| Printed::whole(sample.file, edition.object));
            let built = printed.as_ref().and_then(|printed| printed.tree.document(0));
            let object = built.map_or(sample.object, Manifest::new);
            // A patch may turn it into an object of another CRD.
            if (object.group(), object.kind()) != (sample.object.group(), sample.object.kind()) {
                continue;
            }
            for choice in schema_choices(variants, &edition.builds) {
                let open_paths = FluxEdits::default().open_paths(edition.object);
                reconciled.add(edition, printed.as_ref(), judge(object, &choice, open_paths));
            }
        }
        reconciled.added.retain(|_| !builds.are_all_tests);
        reconciled.into_findings()
    }

    /// The original of a CRD, and the copies that lie in a like place, which may be other editions of it.
    fn variants(&self, holders: &[CrdInFile<'_>]) -> Vec<InBuilds<Variant>> {
        let (name, files) =
            (&holders[0].crd.name, Vec::from_iter(holders.iter().map(|holder| holder.file.id)));
        let files = self.repository.by_likelihood(name, &files);
        let location = |file: FileId| self.repository.crd_location(file).value;
        let alike =
            files.iter().filter(|file| location(**file) == location(files[0])).take(MOST_VARIANTS);
        let chosen = alike.filter_map(|file| holders.iter().find(|holder| holder.file.id == *file));
        // A CRD that the server refuses has findings of its own, and says nothing of its objects.
        let is_refused = |holder: &&CrdInFile<'_>| {
            holder
                .file
                .value
                .findings
                .iter()
                .any(|finding| finding.cause.is_some() && finding.subject.is_crd(name))
        };
        let compile = |tree: &Tree| {
            let crd = crd_named(tree, name)?;
            let served = crd.versions().filter(|version| version.is_served());
            let served = served.map(|version| {
                (version.name().to_owned(), KindSchema::of_crd(version, self.settings.releases))
            });
            Some(Variant { served: served.collect(), not_served: KindSchema::not_served(&crd) })
        };
        let mut variants = Vec::new();
        for holder in chosen.filter(|holder| !is_refused(holder)) {
            let Ok(tree) = self.workspace.tree(holder.file.id) else { continue };
            let Some(crd) = document_of_crd(&tree, name) else { continue };
            let builds = self.repository.shipped_builds_of(holder.file.id);
            for InBuilds { value: patched, builds } in schema_editions(holder.file.id, &builds, crd)
            {
                variants.extend(
                    compile(patched.as_ref().unwrap_or(&tree))
                        .map(|value| InBuilds { value, builds }),
                );
            }
        }
        variants
    }

    /// A pass on objects alone, as in a GitOps repository, must not read as if the server would take them.
    pub(super) fn advice_to_validate(&self) -> Option<String> {
        let groups = self.summaries().flat_map(|(_, summary)| &summary.object_groups);
        let custom =
            groups.filter(|group| !is_built_in(group) && *group != "kustomize.config.k8s.io");
        let custom = Vec::from_iter(BTreeSet::from_iter(custom));
        (self.checked.crds + self.checked.counts.models == 0 && !custom.is_empty()).then(|| {
            let groups = words::listed(&custom);
            format!("the objects of {groups} were checked against no schema; `crdvet validate --schemas CRDS` does that")
        })
    }
}

/// One with no name is a fragment that shows a field or two.
fn named_objects(tree: &Tree) -> impl Iterator<Item = Manifest<'_>> {
    let objects = tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Manifest);
    objects
        .filter(|node| {
            ["name", "generateName"].iter().any(|key| node.at(&["metadata", key]).is_some())
        })
        .map(Manifest::new)
}
