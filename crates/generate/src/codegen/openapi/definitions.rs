//! The file with `GetOpenAPIDefinitions`: which models it should have, package by package.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::openapi::{AbsentPackage, GoName};
use crdvet_gosource::syntax::GoFile;
use crdvet_gosource::{GoPackage, Module, Owner, Program, Site, TypeRef, is_version_name};

use super::comments::CommentLines;
use super::committed::{CommittedFile, CommittedModel};
use super::compare::compare;
use super::extensions::KEYWORDS_OF_TAGS;
use super::models::Writer;
use super::release::{Candidates, Release};
use super::schema::ExpectedModel;
use super::universe::{GoType, Universe, is_public};
use super::{MissingModels, ModelChange, ModelDifference};
use crate::codegen::tags::Comments;
use crate::{Committed, Comparable, Difference, Drift, Fact};

/// What a committed file should hold. The file itself tells which packages the generator reads and which release
/// it is, so it is parsed once, and kept here.
pub struct Definitions {
    file: CommittedFile,
    packages: Vec<ExpectedPackage>,
    /// The packages with no model in the file that may belong in it.
    absent: Vec<(MissingModels, Site)>,
    unparsed: Vec<String>,
}

/// How much of a file of definitions was compared.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub compared: usize,
    /// The models whose Go source is not at hand.
    pub others: usize,
    /// The paths of Go files that do not parse. The models of their packages are not compared.
    pub unparsed: Vec<String>,
}

struct ExpectedPackage {
    package: Arc<GoPackage>,
    selects_types: bool,
    /// By their index in the file. `None` if openapi-gen would write no such model.
    models: Vec<(usize, Option<ExpectedModel>)>,
    missing: Option<(MissingModels, Site)>,
    /// The first model whose key has the wrong form, and its type.
    misnamed: Option<(usize, Site)>,
}

impl Definitions {
    /// `tree` is what `gosource` read at `path`. Packages that the file lacks are looked for in the `tagged` folders.
    pub fn new(program: &Program<'_>, path: &str, tree: Arc<Tree>, tagged: &[&str]) -> Self {
        let file = CommittedFile::new(tree);
        let Some(module) = program.module(folder_of(path)) else {
            return Self { file, packages: Vec::new(), absent: Vec::new(), unparsed: Vec::new() };
        };
        let universe = Universe::new(program, &module, &file);
        let packages = closest_release(&universe, &module);
        let absent = absent_packages(&universe, &packages, tagged);
        let files = universe.inputs.values().flat_map(|package| &package.files);
        let unparsed =
            files.filter(|file| file.fault.is_some()).map(|file| file.path.clone()).collect();
        Self { file, packages, absent, unparsed }
    }

    /// The Go field behind a node of the committed file, or the tag above it that gives the node's keyword.
    pub fn source(&self, node: Node<'_>) -> Option<Site> {
        let mut keys: Vec<_> =
            std::iter::successors(Some(node), |node| node.parent()).filter_map(Node::key).collect();
        keys.reverse();
        let [_, model, properties, property, below @ ..] = &keys[..] else { return None };
        let own = self.packages.iter().filter(|expected| expected.package.owner == Owner::Project);
        let (_, expected) = own
            .flat_map(|expected| &expected.models)
            .find(|(index, _)| self.file.models[*index].span == model.span())?;
        let is_meant =
            |name: &str| properties.name() == Some("properties") && property.name() == Some(name);
        let (_, field) =
            expected.as_ref()?.properties.iter().find(|(found, _)| is_meant(&found.name))?;
        let keyword = below.first().and_then(|key| key.name());
        let tags = KEYWORDS_OF_TAGS.into_iter().filter(|(_, of_tag)| Some(*of_tag) == keyword);
        let tags =
            tags.flat_map(|(tag, _)| Comments::above(&field.file, field.span.start).named(tag));
        let tag = tags.min_by_key(|tag| Some(tag.value) != node.as_str());
        Some(tag.map_or_else(|| field.clone(), |tag| tag.site()))
    }

    /// The project's packages whose `OpenAPIModelName` methods the file calls, or should.
    pub(super) fn packages_named_by_method(&self) -> Vec<Arc<GoPackage>> {
        let calls_methods = |expected: &&ExpectedPackage| {
            let mut models = expected.models.iter().map(|(index, _)| &self.file.models[*index]);
            expected.misnamed.is_some() || models.any(|model| model.is_named_by_method)
        };
        let packages = self.packages.iter().filter(calls_methods).map(|expected| &expected.package);
        packages.filter(|package| package.owner == Owner::Project).cloned().collect()
    }
}

impl Comparable for Definitions {
    fn compare(&self, _: &Committed<'_>) -> Drift {
        let mut drift = Drift::default();
        if let Some(fault) = self.file.tree.faults().first() {
            let fact = Fact::Model(ModelDifference::Unreadable(fault.message.clone()));
            let span = Some(fault.offset..fault.offset + 1);
            drift.differences.push(Difference { span, source: None, fact });
        }
        for expected in &self.packages {
            let Drift { differences, gaps } = expected.compare(&self.file);
            drift.gaps.extend(gaps);
            match expected.package.owner {
                Owner::Project => drift.differences.extend(differences),
                _ => drift.differences.extend(of_library(&expected.package, differences)),
            }
        }
        drift.differences.extend(self.absent.iter().map(|missing| lacks(&self.file, missing)));
        drift
    }

    fn coverage(&self) -> Option<Coverage> {
        let models = self.packages.iter().flat_map(|expected| &expected.models);
        let compared = models.filter(|(_, expected)| expected.is_some()).count();
        let others = self.file.models.len() - compared;
        Some(Coverage { compared, others, unparsed: self.unparsed.clone() })
    }
}

/// The models of the release that agrees best with the file. One difference alone is more likely an edit to the
/// types than the mark of another release than go.mod names.
fn closest_release(universe: &Universe<'_>, module: &Module) -> Vec<ExpectedPackage> {
    let Candidates { stated, others } = Candidates::of(module, universe.committed);
    let mut closest: Option<(usize, Vec<_>)> = None;
    for release in stated.into_iter().chain(others) {
        let handicap = usize::from(stated.is_some_and(|stated| stated != release));
        if closest.as_ref().is_some_and(|(least, _)| *least <= handicap) {
            break;
        }
        let whole = universe.inputs.values().filter(|package| package.is_whole());
        let packages: Vec<_> =
            whole.map(|package| ExpectedPackage::new(universe, release, package)).collect();
        let counts =
            packages.iter().map(|expected| expected.compare(universe.committed).differences.len());
        let distance = counts.sum::<usize>() + handicap;
        if closest.as_ref().is_none_or(|(least, _)| distance < *least) {
            closest = Some((distance, packages));
        }
    }
    closest.map(|(_, packages)| packages).unwrap_or_default()
}

impl ExpectedPackage {
    fn new(universe: &Universe<'_>, release: Release, package: &Arc<GoPackage>) -> Self {
        let selected = universe.selected(package);
        let has_model_package = CommentLines::of_package(package).model_package().is_some();
        let (mut models, mut misnamed) = (Vec::new(), None);
        for (index, model) in universe.committed.models.iter().enumerate() {
            // The model of a generic type has the parameters in its name, and is not compared.
            if model.go_type.import_path != package.import_path || model.go_type.name.contains('[')
            {
                continue;
            }
            let declared = selected.iter().find(|declared| declared.name() == model.go_type.name);
            models.push((
                index,
                declared.and_then(|declared| expected_model(universe, release, declared, model)),
            ));
            // `shouldUseOpenAPIModelName`
            let is_named = |declared: &TypeRef| {
                let is_tagged = has_model_package
                    || universe.comments(declared, true).model_package().is_some();
                release >= Release::ModelNames
                    && (is_tagged || declared.method("OpenAPIModelName").is_some())
            };
            let wrong = declared.filter(|declared| is_named(declared) != model.is_named_by_method);
            misnamed = misnamed.or(wrong.map(|declared| (index, declared.site())));
        }
        let missing = missing_models(universe, &selected);
        Self {
            package: Arc::clone(package),
            selects_types: !selected.is_empty(),
            models,
            missing,
            misnamed,
        }
    }

    fn compare(&self, file: &CommittedFile) -> Drift {
        let mut drift = Drift::default();
        drift.differences.extend(self.missing.iter().map(|missing| lacks(file, missing)));
        if let Some((index, site)) = &self.misnamed {
            let (model, import_path) = (&file.models[*index], self.package.import_path.clone());
            let fact = Fact::Model(ModelDifference::Naming {
                import_path,
                is_named_in_go: !model.is_named_by_method,
            });
            drift.differences.push(Difference {
                span: Some(model.span.clone()),
                source: Some(site.clone()),
                fact,
            });
        }
        for (index, expected) in &self.models {
            let model = &file.models[*index];
            let Some(expected) = expected else {
                let source = self.package.get(&model.go_type.name).map(|declared| declared.site());
                if !self.selects_types {
                    drift
                        .differences
                        .push(model.difference(source.as_ref(), ModelChange::LeftOverPackage));
                    break;
                }
                drift
                    .differences
                    .push(model.difference(source.as_ref(), ModelChange::LeftOverModel));
                continue;
            };
            let Drift { differences, gaps } = compare(file, model, expected);
            drift.differences.extend(differences);
            drift.gaps.extend(gaps);
        }
        drift
    }
}

/// `None` unless the type is a struct. The file does not tell whether a package with no model of its own is among
/// the generator's inputs, so both are tried.
fn expected_model(
    universe: &Universe<'_>,
    release: Release,
    declared: &TypeRef,
    committed: &CommittedModel,
) -> Option<ExpectedModel> {
    let GoType::Struct { body, .. } = universe.declared_type(declared) else { return None };
    let [usual, other] = [false, true].map(|reads_all| Writer { universe, release, reads_all });
    let distance =
        |model: &ExpectedModel| compare(universe.committed, committed, model).differences.len();
    let model = usual.model(declared, body.as_ref());
    if distance(&model) == 0 {
        return Some(model);
    }
    [model, other.model(declared, body.as_ref())].into_iter().min_by_key(distance)
}

fn missing_models(universe: &Universe<'_>, selected: &[TypeRef]) -> Option<(MissingModels, Site)> {
    let lacks_model = |declared: &&TypeRef| {
        is_public(declared)
            && universe.committed.model(&GoName::of(declared)).is_none()
            && matches!(universe.declared_type(declared), GoType::Struct { .. })
    };
    let mut types: Vec<_> = selected.iter().filter(lacks_model).collect();
    types.sort_by_key(|declared| !embeds_type_meta(declared));
    let first = types.first()?;
    let missing = MissingModels {
        import_path: first.package.import_path.clone(),
        types: types.iter().map(|declared| declared.name().to_owned()).collect(),
        has_kinds: embeds_type_meta(first),
        absent: None,
    };
    Some((missing, first.site()))
}

fn embeds_type_meta(declared: &TypeRef) -> bool {
    let mut fields = declared.declaration().fields().iter();
    fields.any(|field| field.name.is_none() && field.go_name() == "TypeMeta")
}

fn lacks(file: &CommittedFile, (missing, site): &(MissingModels, Site)) -> Difference {
    let span = file.tree.document(0).map(|document| document.span());
    let fact = Fact::Model(ModelDifference::Missing(missing.clone()));
    Difference { span, source: Some(site.clone()), fact }
}

/// All that differs in a package of another module has one cause: a new version of that module.
fn of_library(package: &GoPackage, differences: Vec<Difference>) -> Option<Difference> {
    let mut types = BTreeSet::new();
    for difference in &differences {
        match &difference.fact {
            Fact::Model(ModelDifference::Stale(stale)) => {
                types.extend([stale.go_type.name.clone()])
            }
            Fact::Model(ModelDifference::Missing(missing)) => types.extend(missing.types.clone()),
            _ => types.extend(difference.source.iter().map(|site| site.text().to_owned())),
        }
    }
    let (import_path, types) = (package.import_path.clone(), types.into_iter().collect());
    let fact = Fact::Model(ModelDifference::Library { import_path, types });
    Some(Difference { fact, ..differences.into_iter().next()? })
}

/// Those in `ROOT/GROUP/VERSION`, beside the packages that have models, whose tags select kinds.
fn absent_packages(
    universe: &Universe<'_>,
    present: &[ExpectedPackage],
    tagged: &[&str],
) -> Vec<(MissingModels, Site)> {
    let is_version = |folder: &&str| is_version_name(name_of(folder));
    let own = present.iter().filter(|expected| expected.package.owner == Owner::Project);
    let groups: BTreeSet<_> =
        own.map(|expected| &*expected.package.folder).filter(is_version).map(folder_of).collect();
    let roots: BTreeSet<_> = groups.iter().map(|group| folder_of(group)).collect();
    let is_near = |folder: &&str| roots.contains(folder_of(folder_of(folder)));
    let candidates = tagged.iter().copied().filter(is_version).filter(is_near);
    let absent = candidates.filter_map(|folder| {
        let package = universe.program.package(folder)?;
        let is_sibling = groups.contains(folder_of(folder));
        // The packages of CRDs often carry the tag for another generated file, or for none.
        let may_be_served = is_sibling || !package.files.iter().any(|file| is_for_crds(file));
        if universe.inputs.contains_key(&package.import_path) || !may_be_served {
            return None;
        }
        let (missing, site) = missing_models(universe, &universe.selected(&package))?;
        let absent = Some(AbsentPackage { package, is_sibling });
        missing.has_kinds.then_some((MissingModels { absent, ..missing }, site))
    });
    absent.collect()
}

fn is_for_crds(file: &GoFile) -> bool {
    let mut markers = file.comments.iter().flat_map(|group| file.markers_in(group));
    markers.any(|span| file.text[span].starts_with("+kubebuilder:"))
}
