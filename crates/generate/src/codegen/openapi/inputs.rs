//! Whole packages that have come, gone or been renamed since a file of definitions was generated.

use std::collections::BTreeSet;

use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::openapi::{AbsentPackage, Generated, library_time};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{Module, Owner, Site, TypeRef, is_version_name};

use super::committed::{CommittedFile, CommittedModel};
use super::package::{lacks, missing_models};
use super::release::Release;
use super::universe::Universe;
use super::{MissingModels, ModelDifference};
use crate::{Difference, Fact};

#[derive(Default)]
pub(super) struct InputChanges {
    /// The packages with no model in the file that may belong in it.
    absent: Vec<(MissingModels, Site)>,
    /// For each package that is gone, the index of its first model, and that model's type if it has only moved.
    gone: Vec<(usize, Option<TypeRef>)>,
    /// The index of a model of apimachinery that has the key of before 0.35, in a module that has moved on.
    unnamed_library_model: Option<usize>,
}

impl InputChanges {
    /// `tagged` are the folders of the project's packages that may hold the generator's tags.
    pub fn of(universe: &Universe<'_>, module: &Module, tagged: &[&str]) -> Self {
        let mut seen = BTreeSet::new();
        let models = universe.committed.models.iter().enumerate();
        let without_source = models.filter(|(_, model)| {
            let path = &model.go_type.import_path;
            !universe.inputs.contains_key(path) && seen.insert(path)
        });
        let mut changes = Self::default();
        for (index, model) in without_source {
            let path = &model.go_type.import_path;
            let has_go = |folder: &str| {
                universe.program.files().list(folder).iter().any(|name| name.ends_with(".go"))
            };
            match module.project_folder(path) {
                // The folder of another module may be a submodule that is not checked out.
                Some(folder) if path.starts_with(module.path()) && !has_go(&folder) => {
                    changes.gone.push((index, None))
                }
                Some(_) => {}
                None if lacks_its_name(universe, module, model) => {
                    changes.unnamed_library_model = Some(index)
                }
                None if module.provider(path).is_some() => {}
                None => {
                    let moved = in_renamed_module(universe, module, tagged, model);
                    changes.gone.extend(moved.map(|moved| (index, Some(moved))));
                }
            }
        }
        changes.absent = absent_packages(universe, tagged);
        changes
    }

    pub fn differences(&self, file: &CommittedFile) -> Vec<Difference> {
        let about = |index: usize, source, difference: &dyn Fn(String) -> ModelDifference| {
            let model = &file.models[index];
            let fact = Fact::Model(difference(model.go_type.import_path.clone()));
            Difference { span: Some(model.span.clone()), source, fact }
        };
        let gone = self.gone.iter().map(|(index, moved)| {
            let successor = || moved.as_ref().map(|moved| moved.package.import_path.clone());
            let source = moved.as_ref().map(TypeRef::site);
            about(*index, source, &|import_path| ModelDifference::PackageGone {
                import_path,
                successor: successor(),
            })
        });
        let unnamed = self.unnamed_library_model.map(|index| {
            about(index, None, &|import_path| ModelDifference::Naming {
                import_path,
                is_named_in_go: true,
            })
        });
        self.absent.iter().map(|missing| lacks(file, missing)).chain(gone).chain(unnamed).collect()
    }
}

/// go.mod alone tells that meta/v1 names its models, and that the generator knows of that.
fn lacks_its_name(universe: &Universe<'_>, module: &Module, model: &CommittedModel) -> bool {
    let naming = Generated::of(&universe.committed.tree).map(|file| file.naming);
    model.go_type.import_path == META_V1
        && !model.is_named_by_method
        && naming.is_some_and(|naming| naming.dotted_library_models == Some(true))
        && library_time(module).is_some_and(|time| Release::at(time) >= Release::ModelNames)
}

/// The project's type of a model's name, in the folder with which the model's import path ends.
fn in_renamed_module(
    universe: &Universe<'_>,
    module: &Module,
    tagged: &[&str],
    model: &CommittedModel,
) -> Option<TypeRef> {
    let is_meant = |folder: &&&str| {
        let inside =
            folder.strip_prefix(module.folder()).unwrap_or_default().trim_start_matches('/');
        !inside.is_empty() && model.go_type.import_path.ends_with(&format!("/{inside}"))
    };
    let mut packages =
        tagged.iter().filter(is_meant).filter_map(|folder| universe.program.package(folder));
    let package = packages.find(|package| !universe.inputs.contains_key(&package.import_path))?;
    package.get(&model.go_type.name)
}

/// Those in `ROOT/GROUP/VERSION`, beside the packages that have models, whose tags select kinds.
fn absent_packages(universe: &Universe<'_>, tagged: &[&str]) -> Vec<(MissingModels, Site)> {
    let is_version = |folder: &&str| is_version_name(name_of(folder));
    let of_project = universe.inputs.values().filter(|package| package.owner == Owner::Project);
    let groups: BTreeSet<_> =
        of_project.map(|package| &*package.folder).filter(is_version).map(folder_of).collect();
    let roots: BTreeSet<_> = groups.iter().map(|group| folder_of(group)).collect();
    let is_near = |folder: &&str| roots.contains(folder_of(folder_of(folder)));
    let candidates = tagged.iter().copied().filter(is_version).filter(is_near);
    let absent = candidates.filter_map(|folder| {
        let package = universe.program.package(folder)?;
        if universe.inputs.contains_key(&package.import_path) {
            return None;
        }
        let (missing, site) = missing_models(universe, &universe.selected(&package))?;
        let is_sibling = groups.contains(folder_of(folder));
        let is_for_crds = !is_sibling && package.files.iter().any(|file| has_crd_markers(file));
        let absent = Some(AbsentPackage { package, is_sibling, is_for_crds });
        missing.has_kinds.then_some((MissingModels { absent, ..missing }, site))
    });
    absent.collect()
}

fn has_crd_markers(file: &GoFile) -> bool {
    let mut markers = file.comments.iter().flat_map(|group| file.markers_in(group));
    markers.any(|span| file.text[span].starts_with("+kubebuilder:"))
}
