//! The file with `GetOpenAPIDefinitions`: which models it should have, package by package.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_document::{Node, Tree};
use crdvet_gosource::files::folder_of;
use crdvet_gosource::{GoPackage, Module, Owner, Program, Site};

use super::ModelDifference;
use super::committed::CommittedFile;
use super::extensions::KEYWORDS_OF_TAGS;
use super::inputs::InputChanges;
use super::package::ExpectedPackage;
use super::release::Candidates;
use super::universe::Universe;
use crate::codegen::tags::Comments;
use crate::{Committed, Comparable, Difference, Drift, Fact};

/// What a committed file should hold. The file itself tells which packages the generator reads and which release
/// it is, so it is parsed once, and kept here.
pub struct Definitions {
    file: CommittedFile,
    packages: Vec<ExpectedPackage>,
    inputs: InputChanges,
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

impl Definitions {
    /// `tree` is what `gosource` read at `path`. Packages that the file lacks are looked for in the `tagged` folders.
    pub fn new(program: &Program<'_>, path: &str, tree: Arc<Tree>, tagged: &[&str]) -> Self {
        let file = CommittedFile::new(tree);
        let Some(module) = program.module(folder_of(path)) else {
            return Self {
                file,
                packages: Vec::new(),
                inputs: InputChanges::default(),
                unparsed: Vec::new(),
            };
        };
        let universe = Universe::new(program, &module, &file);
        let packages = closest_release(&universe, &module);
        let inputs = InputChanges::of(&universe, &module, tagged);
        let files = universe.inputs.values().flat_map(|package| &package.files);
        let unparsed =
            files.filter(|file| file.fault.is_some()).map(|file| file.path.clone()).collect();
        Self { file, packages, inputs, unparsed }
    }

    /// The Go field behind a node of the committed file, or the tag above it that gives the node's keyword.
    pub fn source(&self, node: Node<'_>) -> Option<Site> {
        let mut keys: Vec<_> =
            std::iter::successors(Some(node), |node| node.parent()).filter_map(Node::key).collect();
        keys.reverse();
        let [_, model, properties, property, below @ ..] = &keys[..] else { return None };
        let of_project =
            self.packages.iter().filter(|expected| expected.package.owner == Owner::Project);
        let (_, expected) = of_project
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
        drift.differences.extend(self.inputs.differences(&self.file));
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
