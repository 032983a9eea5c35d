//! Which kinds controller-gen is run on, and what happens to its output.

use crdvet_generate::{
    ApiKind, CrdOptions, Edits, GeneratorSettings, Header, KindPair, Provenance,
};
use crdvet_gosource::GeneratorRelease;
use crdvet_gosource::files::{folder_of, join};
use crdvet_schema::Crd;

use super::{CommittedCrd, GoProject, Originals};
use crate::evidence::{Evidence, Line};
use crate::names;
use crate::recipes::{DeclaredGenerator, GeneratorRun, Output, Recipes};
use crate::statements::GoConfig;

pub struct Pairing<'a> {
    pub(super) project: &'a GoProject<'a>,
    config: &'a GoConfig,
    recipes: &'a Recipes,
    originals: &'a Originals,
    /// The originals that controller-gen wrote.
    generated: Vec<(&'a ApiKind, &'a CommittedCrd)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CrdOrigin {
    /// The kind's CRD is controller-gen's, or would be.
    Generated,
    /// It is kept by hand, made by another generator, or another project's.
    MadeOtherwise,
    /// The kind has no CRD that can be read, and nothing says that it should.
    Unmatched,
    /// The kind is an internal or skipped version, or is known to have no CRD.
    NoApi,
}

impl<'a> Pairing<'a> {
    pub fn new(project: &'a GoProject<'a>, originals: &'a Originals) -> Self {
        let (config, recipes) = (&project.sources.statements.go, project.repository.recipes());
        let mut pairing = Self { project, config, recipes, originals, generated: Vec::new() };
        let committed =
            originals.kinds.iter().filter_map(|(kind, crd)| Some((kind, crd.as_ref()?)));
        pairing.generated =
            committed.filter(|(kind, crd)| pairing.is_made_from(kind, crd)).collect();
        pairing
    }

    /// The kinds whose CRDs are controller-gen's, each with its original and then with any rivals of that.
    /// A name may have picked the wrong file for the original, and a guess must not make a failure pass.
    pub fn chosen(&self) -> Vec<(&'a ApiKind, Option<&'a CommittedCrd>)> {
        let originals = self.originals.kinds.iter().map(|(kind, crd)| (kind, crd.as_ref()));
        let rivals = self.originals.rivals.iter().map(|(kind, crd)| (kind, Some(crd)));
        originals
            .chain(rivals)
            .filter(|&(kind, crd)| self.origin(kind, crd) == CrdOrigin::Generated)
            .collect()
    }

    /// The release that the config or a recipe names, or else the newest that a CRD does.
    pub fn release(&self) -> GeneratorRelease {
        self.project
            .repository
            .pinned_release()
            .or_else(|| self.stamped_release())
            .unwrap_or(GeneratorRelease::NEWEST)
    }

    pub fn stamped_release(&self) -> Option<GeneratorRelease> {
        self.generated().filter_map(|(_, crd)| Provenance::of(crd.node()).release()).max()
    }

    pub fn origin(&self, kind: &ApiKind, crd: Option<&CommittedCrd>) -> CrdOrigin {
        let is_named =
            |tree: &crdvet_document::Tree| tree.text().contains(&format!("kind: {}", kind.name));
        let is_expected = match crd {
            _ if kind.versions.is_empty() || self.config.without_crd.contains(&kind.name) => {
                return CrdOrigin::NoApi;
            }
            Some(crd) if self.is_made_from(kind, crd) => true,
            Some(_) => return CrdOrigin::MadeOtherwise,
            None if !kind.is_generated() => return CrdOrigin::NoApi,
            None => {
                !self.originals.unreadable.iter().any(|(_, tree)| is_named(tree))
                    && self.should_have_a_crd(kind)
            }
        };
        if is_expected { CrdOrigin::Generated } else { CrdOrigin::Unmatched }
    }

    fn should_have_a_crd(&self, kind: &ApiKind) -> bool {
        let is_marked = kind.has_crd_marker() && !kind.has_internal_version;
        if self.generated().next().is_none() {
            return is_marked || !kind.has_internal_version && self.runs_for(kind).next().is_some();
        }
        self.generated().any(|(other, crd)| {
            let writes_both = |run: &GeneratorRun| {
                run.crd().is_some_and(|generator| generator.output.holds(&crd.path))
            };
            // Where a run is known to make the other's CRD, its `paths` settle the matter.
            let is_generated_alike = match self.runs_for(other).next() {
                Some(_) => self.runs_for(kind).any(writes_both) && !kind.has_internal_version,
                None => is_marked && self.project_of(kind) == self.project_of(other),
            };
            other.group == kind.group || is_generated_alike
        })
    }

    /// The declared runs of the `crd` generator that load one of a kind's packages.
    fn runs_for(&self, kind: &ApiKind) -> impl Iterator<Item = &'a GeneratorRun> {
        self.recipes.runs.iter().map(|run| &run.value).filter(move |run| Self::loads(run, kind))
    }

    fn loads(run: &GeneratorRun, kind: &ApiKind) -> bool {
        let mut packages = kind.versions.iter().map(|version| &version.declared.package);
        run.crd().is_some()
            && packages.any(|package| run.covers(&package.folder, &package.import_path))
    }

    /// The folder of a kind's module.
    fn project_of<'k>(&self, kind: &'k ApiKind) -> Option<&'k str> {
        Some(kind.versions.first()?.declared.package.module.as_ref()?.folder())
    }

    fn is_made_from(&self, kind: &ApiKind, crd: &CommittedCrd) -> bool {
        let (provenance, node) = (Provenance::of(crd.node()), crd.node());
        let is_declared = self.project.is_declared_output(crd);
        let is_in_place = is_declared || names::is_in_bases(&crd.path);
        // A generator that is built on controller-tools leaves annotations of its own, and not the stamp.
        let has_other_stamp =
            || provenance.stamp.is_none() && node.at(&["metadata", "annotations"]).is_some();
        // A project may declare a few fields of another's kind, and ship that one's CRD.
        let is_mirror = || {
            !kind.has_crd_marker()
                && Crd::new(node).versions().any(|version| {
                    version.has_status_subresource()
                        && (version.printer_columns().next().is_some() || !crd.has_generated_name())
                })
        };
        // The run would write over this very file, whatever has become of its stamp and the order of its keys.
        let is_overwritten =
            is_declared && crd.has_generated_name() && self.runs_for(kind).next().is_some();
        // Sorted keys alone may be those of the project's own generator.
        let is_by_controller_gen =
            provenance.stamp.is_some() || is_in_place || self.runs_for(kind).next().is_some();
        kind.has_group_marker()
            && is_by_controller_gen
            && (is_overwritten || provenance.is_generated)
            && (is_in_place || !has_other_stamp() && !is_mirror())
            && (is_declared || !self.is_another_projects(kind, crd))
    }

    /// The name of a folder is not enough: no run loads the kind, or controller-gen never wrote such a file.
    fn is_another_projects(&self, kind: &ApiKind, crd: &CommittedCrd) -> bool {
        let has_runs = self.recipes.runs.iter().any(|run| run.value.crd().is_some());
        self.project.repository.is_called_third_party(crd.file)
            && self.runs_for(kind).next().is_none()
            && (has_runs || !crd.has_generated_name())
    }

    pub(super) fn generated(&self) -> impl Iterator<Item = (&'a ApiKind, &'a CommittedCrd)> {
        self.generated.iter().copied()
    }

    /// The declared generator that writes a kind's CRD to its file, unless several do so with different options.
    fn writer(&self, kind: &ApiKind, crd: Option<&CommittedCrd>) -> Option<&'a DeclaredGenerator> {
        let mut writers = self.runs_for(kind).filter_map(GeneratorRun::crd);
        let writes = |generator: &&DeclaredGenerator| {
            crd.is_none_or(|crd| generator.output.holds(&crd.path))
        };
        let first = writers.find(writes)?;
        (crd.is_none()
            || writers.filter(writes).all(|other| other.request.crd == first.request.crd))
        .then_some(first)
    }

    /// The options and the header of that generator.
    pub fn declared_options(
        &self,
        kind: &ApiKind,
        crd: Option<&CommittedCrd>,
    ) -> Option<(CrdOptions, Header)> {
        let (writer, stated) = (self.writer(kind, crd)?, self.config.generator);
        Some((writer.request.crd.overruled_by(stated), self.project.header_of(writer)))
    }

    pub fn pair<'t>(&self, kind: &ApiKind, crd: Option<&'t CommittedCrd>) -> KindPair<'t> {
        let declared =
            self.writer(kind, crd).map(|writer| writer.request.crd.settings()).unwrap_or_default();
        let stated = self.config.generator;
        let settings = GeneratorSettings {
            release: self.project.repository.pinned_release(),
            max_desc_len: stated.max_desc_len.or(declared.max_desc_len),
            generate_embedded_object_meta: stated
                .generate_embedded_object_meta
                .or(declared.generate_embedded_object_meta),
            ignore_unexported_fields: stated
                .ignore_unexported_fields
                .or(declared.ignore_unexported_fields),
        };
        let edits = crd.map(|crd| self.edits(kind, crd)).unwrap_or_default();
        KindPair { kind: kind.clone(), committed: crd.map(CommittedCrd::node), edits, settings }
    }

    fn edits(&self, kind: &ApiKind, crd: &CommittedCrd) -> Edits {
        let is_edited = self.editor(crd).is_some();
        let stated = self.config.edits(crd.name());
        let is_stated = stated.as_ref().is_some_and(|edits| edits.are_additions_allowed);
        // With no run to read, a CRD that something has printed anew may well have got a label on the way.
        let may_be_labelled =
            || !self.project.is_declared_output(crd) && Provenance::of(crd.node()).is_rewritten;
        Edits {
            may_be_by_a_fork: self
                .recipes
                .declared_runs()
                .any(|run| run.is_in_container && Self::loads(run, kind)),
            are_extras_allowed: is_stated || is_edited || may_be_labelled(),
            commands: self
                .recipes
                .scripts_for(&crd.path)
                .filter(|_| self.recipes.program_after(&crd.path).is_none()),
            ..stated.unwrap_or(Edits { are_additions_allowed: is_edited, ..Edits::default() })
        }
    }

    /// The command that rewrites a CRD after controller-gen. Its layout alone is no sign: a formatter changes that too.
    pub fn editor(&self, crd: &CommittedCrd) -> Option<Line> {
        let by_program = || {
            self.recipes
                .program_after(&crd.path)
                .filter(|_| Provenance::of(crd.node()).is_rewritten)
        };
        self.recipes.editor_of(&crd.path).or_else(by_program)
    }

    /// Why a CRD may differ from what controller-gen makes.
    pub fn evidence_of_edits(&self, crd: &CommittedCrd) -> Option<Evidence> {
        match self.config.edited {
            Some(_) => Some(Evidence::Config),
            None => self.editor(crd).map(Evidence::Declared),
        }
    }

    /// Whether git ignores the file that a CRD would go to.
    pub fn is_ignored(&self, kind: &ApiKind, name: &str) -> bool {
        self.project.store.is_ignored(std::path::Path::new(&self.usual_path(kind, name)))
    }

    /// Whether a command deletes that file.
    pub fn is_removed(&self, kind: &ApiKind, name: &str) -> bool {
        self.recipes.remover_of(&self.usual_path(kind, name)).is_some()
    }

    /// Projects keep the CRDs of others beside their own. One of ours has the stamp of those around
    /// it, and a group of the same domain.
    pub fn is_left_over(&self, stray: &CommittedCrd) -> bool {
        let provenance = Provenance::of(stray.node());
        fn domain(group: &str) -> Option<&str> {
            group.split_once('.').map(|(_, domain)| domain).filter(|domain| domain.contains('.'))
        }
        provenance.is_generated
            && self.generated().any(|(kind, crd)| {
                folder_of(&crd.path) == folder_of(&stray.path)
                    && Provenance::of(crd.node()).stamp == provenance.stamp
                    && (kind.group == stray.group()
                        || domain(&kind.group)
                            .is_some_and(|ours| Some(ours) == domain(stray.group())))
            })
    }

    /// Where controller-gen would put a CRD that is not there yet.
    pub fn usual_path(&self, kind: &ApiKind, name: &str) -> String {
        let sibling = self.generated().max_by_key(|(other, _)| {
            (other.group == kind.group, self.project_of(kind) == self.project_of(other))
        });
        let declared = || {
            self.runs_for(kind).find_map(|run| match &run.crd()?.output {
                Output::Folder(folder) => folder.exact().map(str::to_owned),
                _ => None,
            })
        };
        let folder = sibling
            .map(|(_, crd)| folder_of(&crd.path).to_owned())
            .or_else(declared)
            .unwrap_or_else(|| join(self.project_of(kind).unwrap_or_default(), "config/crd/bases"));
        join(&folder, &format!("{}_{}.yaml", kind.group, name.split('.').next().unwrap_or(name)))
    }
}
