//! How a generated file differs from the project's Go types: in models, fields, types and required lists.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdvet_document::{Node, Tree};

use super::committed::{Committed, ModelProperty, ModelShape};
use super::expected::{
    Expectation, ExpectedMembers, OpenApiGenRelease, all_tags, describes_itself, may_select_types,
    selected_types, struct_body,
};
use super::naming::commit_time;
use super::{Generated, GoName, Model};
use crate::files::{folder_of, join, name_of};
use crate::is_version_name;
use crate::package::{GoPackage, TypeRef};
use crate::program::Program;
use crate::syntax::{GoFile, Site, is_built_name};

/// From this commit time of kube-openapi on, openapi-gen honours `+required`.
const HEEDS_REQUIRED_FROM: u64 = 20240228000000;

#[derive(Default)]
pub struct ModelDrift<'t> {
    pub stale: Vec<Staleness<'t>>,
    pub compared_models: usize,
    /// Fields of those models whose Go type, or schema, could not be worked out.
    pub unknown_fields: usize,
    /// The paths of Go files that do not parse. The models of their packages are not compared.
    pub unparsed: Vec<String>,
    /// The folders of the project's packages that have models in the file.
    folders: BTreeSet<String>,
}

pub enum Staleness<'t> {
    /// The selected structs of one package that have no model. `kinds` counts those that embed `TypeMeta`,
    /// which come first.
    MissingModels {
        types: Vec<TypeRef>,
        kinds: usize,
    },
    /// Its type is gone, or is no longer selected.
    LeftOverModel(&'t Model),
    Field {
        model: &'t Model,
        name: String,
        difference: FieldDifference<'t>,
    },
}

/// Each node is the field's key in the generated file.
pub enum FieldDifference<'t> {
    Missing(Site),
    LeftOver(Node<'t>),
    Type { key: Node<'t>, field: Site, committed: ModelShape, expected: ModelShape },
    Required { key: Node<'t>, field: Site, is_required_in_go: bool },
}

/// A package near those that have models, whose tags select kinds, and that has no model in the file.
pub struct AbsentPackage {
    pub package: Arc<GoPackage>,
    /// It is another version of an API that has models.
    pub is_sibling: bool,
}

/// Compares the file at a path. Models of other modules are not compared, since nobody edits their types here.
pub fn compare<'t>(program: &Program<'_>, path: &str, tree: &'t Tree) -> ModelDrift<'t> {
    let mut drift = ModelDrift::default();
    let (Some(generated), Some(module)) = (Generated::of(tree), program.module(folder_of(path)))
    else {
        return drift;
    };
    let committed = Committed::new(tree, generated);
    let mut by_package = BTreeMap::<_, Vec<_>>::new();
    for model in &generated.models {
        let Some(name) = &model.go_type else { continue };
        by_package.entry(&name.import_path).or_default().push((name, model));
    }
    // The generator may have another version than the library in go.mod, so try each that is
    // possible.
    let library = module.required("k8s.io/kube-openapi").and_then(commit_time);
    let is_old = library.is_none_or(|time| time < HEEDS_REQUIRED_FROM);
    let releases =
        [OpenApiGenRelease::HeedsRequired, OpenApiGenRelease::InlinesEmbedded].into_iter();
    let releases: Vec<_> = releases.chain(is_old.then_some(OpenApiGenRelease::Older)).collect();
    for (import_path, models) in by_package {
        let package =
            module.project_folder(import_path).and_then(|folder| program.package(&folder));
        let Some(package) = package else { continue };
        if !package.is_whole() {
            let broken = package.files.iter().filter(|file| file.fault.is_some());
            drift.unparsed.extend(broken.map(|file| file.path.clone()));
            continue;
        }
        let selected = selected_types(&package);
        if selected.is_empty() {
            continue;
        }
        drift.folders.insert(package.folder.clone());
        drift.stale.extend(missing_models(program, &selected, |name| committed.has_model(name)));
        for (name, model) in models {
            let Some(declared) = selected.iter().find(|declared| declared.name() == name.name)
            else {
                drift.stale.push(Staleness::LeftOverModel(model));
                continue;
            };
            let body = struct_body(program, declared).filter(|_| !describes_itself(declared));
            let Some((body, properties)) = body.zip(committed.properties(name)) else { continue };
            let under = |&release| {
                let members =
                    Expectation { program, committed: &committed, release }.members(&body);
                differences(model, &properties, members)
            };
            let mut closest = under(&releases[0]);
            if !closest.stale.is_empty() {
                closest = releases
                    .iter()
                    .map(under)
                    .min_by_key(|found| found.stale.len())
                    .unwrap_or(closest);
            }
            drift.compared_models += 1;
            drift.stale.append(&mut closest.stale);
            drift.unknown_fields += closest.unknown;
        }
    }
    drift
}

struct FieldDrift<'t> {
    stale: Vec<Staleness<'t>>,
    /// The fields whose type could not be compared.
    unknown: usize,
}

fn differences<'t>(
    model: &'t Model,
    committed: &[(ModelProperty, Node<'t>)],
    members: ExpectedMembers,
) -> FieldDrift<'t> {
    let mut unmatched: BTreeMap<_, _> = committed
        .iter()
        .map(|(property, key)| (property.name.as_str(), (property, *key)))
        .collect();
    let (mut stale, mut unknown, mut seen) = (Vec::new(), 0, BTreeSet::new());
    let mut add = |name: &str, difference| {
        stale.push(Staleness::Field { model, name: name.to_owned(), difference })
    };
    for (expected, field) in
        members.properties.into_iter().filter(|(property, _)| seen.insert(property.name.clone()))
    {
        let Some((property, key)) = unmatched.remove(expected.name.as_str()) else {
            add(&expected.name, FieldDifference::Missing(field));
            continue;
        };
        if property.is_required != expected.is_required {
            let (field, is_required_in_go) = (field.clone(), expected.is_required);
            add(&property.name, FieldDifference::Required { key, field, is_required_in_go });
        }
        match property.shape.agrees_with(&expected.shape) {
            Some(true) => {}
            Some(false) => {
                let (committed, expected) = (property.shape.clone(), expected.shape);
                add(&property.name, FieldDifference::Type { key, field, committed, expected });
            }
            None => unknown += 1,
        }
    }
    match members.is_open {
        true => unknown += unmatched.len(),
        false => unmatched
            .into_iter()
            .for_each(|(name, (_, key))| add(name, FieldDifference::LeftOver(key))),
    }
    FieldDrift { stale, unknown }
}

fn missing_models<'t>(
    program: &Program<'_>,
    selected: &[TypeRef],
    has_model: impl Fn(&GoName) -> bool,
) -> Option<Staleness<'t>> {
    let lacks_model = |declared: &&TypeRef| {
        declared.name().starts_with(char::is_uppercase)
            && !declared.declaration().is_alias
            && struct_body(program, declared).is_some()
            && !has_model(&GoName::of(declared))
    };
    let mut types: Vec<_> = selected.iter().filter(lacks_model).cloned().collect();
    types.sort_by_key(|declared| !embeds_type_meta(declared));
    let kinds = types.iter().filter(|declared| embeds_type_meta(declared)).count();
    (!types.is_empty()).then_some(Staleness::MissingModels { types, kinds })
}

fn embeds_type_meta(declared: &TypeRef) -> bool {
    declared
        .declaration()
        .fields()
        .iter()
        .any(|field| field.name.is_none() && field.go_name() == "TypeMeta")
}

impl ModelDrift<'_> {
    /// Looks in `ROOT/GROUP/VERSION` beside the packages that have models. `subfolders` lists the
    /// folders in a folder. The caller decides whether the generator is meant to read such a
    /// package.
    pub fn absent_packages(
        &self,
        program: &Program<'_>,
        subfolders: impl Fn(&str) -> Vec<String>,
    ) -> Vec<AbsentPackage> {
        let below = |folder: &str| {
            subfolders(folder).iter().map(|name| join(folder, name)).collect::<Vec<_>>()
        };
        let is_version = |folder: &&String| is_version_name(name_of(folder));
        let groups: BTreeSet<_> =
            self.folders.iter().filter(is_version).map(|folder| folder_of(folder)).collect();
        let roots: BTreeSet<_> = groups.iter().map(|group| folder_of(group)).collect();
        let roots = roots.into_iter().filter(|root| program.module(root).is_some());
        let all_groups: BTreeSet<_> =
            roots.flat_map(below).chain(groups.iter().map(|&group| group.to_owned())).collect();
        let versions: Vec<_> = all_groups.iter().flat_map(|group| below(group)).collect();
        let has_tag = |folder: &&String| {
            let names = program.files().list(folder).into_iter().filter(|name| is_built_name(name));
            names
                .filter_map(|name| program.files().read(&join(folder, &name)))
                .any(|bytes| may_select_types(&bytes))
        };
        let candidates =
            versions.iter().filter(is_version).filter(|folder| !self.folders.contains(*folder));
        let absent = candidates.filter(has_tag).filter_map(|folder| {
            let (package, is_sibling) =
                (program.package(folder)?, groups.contains(folder_of(folder)));
            // The packages of CRDs often carry the tag for another generated file, or for none.
            let is_for_crds =
                |file: &Arc<GoFile>| all_tags(file).any(|tag| tag.starts_with("+kubebuilder:"));
            let may_be_served = is_sibling || !package.files.iter().any(is_for_crds);
            (may_be_served && selected_types(&package).iter().any(embeds_type_meta))
                .then_some(AbsentPackage { package, is_sibling })
        });
        absent.collect()
    }

    /// Reports the types of an absent package as missing models.
    pub fn expect_package(&mut self, program: &Program<'_>, absent: &AbsentPackage) {
        self.stale.extend(missing_models(program, &selected_types(&absent.package), |_| false));
    }
}
