//! Which kinds controller-gen is run on, and what happens to its output.

use crdvet_generate::{ApiKind, Edits, GeneratorSettings, KindPair, Provenance};
use crdvet_gosource::files::{folder_of, join};
use crdvet_schema::Crd;

use super::{CommittedCrd, GoProject, Originals};
use crate::evidence::{Evidence, Line};
use crate::names;
use crate::recipes::{GeneratorRun, Output, Recipes};
use crate::statements::GoConfig;

pub struct Pairing<'a> {
    project: &'a GoProject<'a>,
    config: &'a GoConfig,
    recipes: &'a Recipes,
    originals: &'a Originals,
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
        Self {
            project,
            config: &project.sources.statements.go,
            recipes: project.repository.recipes(),
            originals,
        }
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
            return is_marked;
        }
        self.generated().any(|(other, crd)| {
            let writes_both = |run: &GeneratorRun| {
                run.crd.as_ref().is_some_and(|generator| generator.output.holds(&crd.path))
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
        self.recipes.runs.iter().map(|run| &run.value).filter(move |run| {
            run.crd.is_some()
                && kind.versions.iter().any(|version| run.covers(&version.declared.package.folder))
        })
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
        kind.has_group_marker()
            && (is_overwritten || provenance.is_generated)
            && (is_in_place || !has_other_stamp() && !is_mirror())
            && (is_declared || !self.is_another_projects(kind, crd))
    }

    /// The name of a folder is not enough: no run loads the kind, or controller-gen never wrote such a file.
    fn is_another_projects(&self, kind: &ApiKind, crd: &CommittedCrd) -> bool {
        let has_runs = self.recipes.runs.iter().any(|run| run.value.crd.is_some());
        self.project.repository.is_called_third_party(crd.file)
            && self.runs_for(kind).next().is_none()
            && (has_runs || !crd.has_generated_name())
    }

    fn generated(&self) -> impl Iterator<Item = (&ApiKind, &CommittedCrd)> {
        let committed =
            self.originals.kinds.iter().filter_map(|(kind, crd)| Some((kind, crd.as_ref()?)));
        committed.filter(|(kind, crd)| self.is_made_from(kind, crd))
    }

    /// The config's options, and those on which the runs that wrote the CRDs agree.
    pub fn generator_settings(&self) -> GeneratorSettings {
        let writers = self.generated().flat_map(|(_, crd)| {
            let generators = self.recipes.runs.iter().filter_map(|run| run.value.crd.as_ref());
            let mut settings: Vec<_> = generators
                .filter(|generator| generator.output.holds(&crd.path))
                .map(|generator| generator.settings)
                .collect();
            settings.extend(settings.is_empty().then(GeneratorSettings::default));
            settings
        });
        let declared: Vec<_> = writers.collect();
        fn agreed<T: PartialEq>(
            all: &[GeneratorSettings],
            option: fn(&GeneratorSettings) -> Option<T>,
        ) -> Option<T> {
            option(all.first()?)
                .filter(|first| all.iter().all(|settings| option(settings).as_ref() == Some(first)))
        }
        let stated = self.config.generator;
        GeneratorSettings {
            release: stated.release,
            max_desc_len: stated.max_desc_len.or(agreed(&declared, |run| run.max_desc_len)),
            generate_embedded_object_meta: stated
                .generate_embedded_object_meta
                .or(agreed(&declared, |run| run.generate_embedded_object_meta)),
            ignore_unexported_fields: stated
                .ignore_unexported_fields
                .or(agreed(&declared, |run| run.ignore_unexported_fields)),
        }
    }

    pub fn pair<'t>(&self, kind: &ApiKind, crd: Option<&'t CommittedCrd>) -> KindPair<'t> {
        let edits = crd.map(|crd| {
            let inferred =
                || Edits { are_additions_allowed: self.editor(crd).is_some(), fields: Vec::new() };
            self.config.edits(crd.name()).unwrap_or_else(inferred)
        });
        KindPair {
            kind: kind.clone(),
            committed: crd.map(CommittedCrd::node),
            edits: edits.unwrap_or_default(),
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

    /// Whether a command deletes the file of a CRD right after it is generated.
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
            self.runs_for(kind).find_map(|run| match &run.crd.as_ref()?.output {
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
