//! What each kustomization builds, by the model of kustomize. A build is worked out once, when it is first asked for.

use std::path::Path;
use std::sync::{Arc, Mutex};

use crdvet_deploy::kustomize::{self, Files, Gap, Object, Source, SourceId};
use crdvet_document::{FieldPath, Node, NodeId, Step};
use crdvet_rules::FileId;
use foldhash::HashMap;

use crate::kustomizations::{Kustomizations, Location, location};
use crate::{Sources, locked};

pub struct Build {
    pub root: FileId,
    /// A component lacks the objects of whatever includes it.
    pub is_component: bool,
    pub objects: Vec<Object>,
    pub gaps: Vec<Gap>,
    /// The kustomizations, and their patches and transformers.
    pub edits: Vec<FileId>,
    /// The positions in `objects` of what each document has become. A base may be included twice.
    by_document: HashMap<Location, HashMap<NodeId, Vec<usize>>>,
}

/// One document as some builds leave it.
pub struct Edition<'b> {
    pub object: &'b Object,
    /// The outermost paths at which it differs from the document.
    pub changes: Vec<FieldPath>,
    /// Their kustomizations.
    pub builds: Vec<FileId>,
}

impl Edition<'_> {
    /// Whether each change is at or below these keys.
    pub fn changes_only(&self, keys: &[&str]) -> bool {
        self.changes.iter().all(|path| starts_with(path, keys))
    }

    /// For a CRD: whether the server may judge its objects differently.
    pub fn changes_schema(&self) -> bool {
        let is_aside = |path: &FieldPath| {
            starts_with(path, &["metadata"]) || starts_with(path, &["spec", "conversion"])
        };
        !self.changes.iter().all(is_aside)
    }
}

fn starts_with(path: &FieldPath, keys: &[&str]) -> bool {
    let is_key = |(step, key): (&Step, &&str)| matches!(step, Step::Field(name) if name == key);
    path.steps().len() >= keys.len() && path.steps().iter().zip(keys).all(is_key)
}

/// The builds that take in one file.
#[derive(Default)]
pub struct BuildsOfFile<'b> {
    builds: Vec<(&'b Build, &'b HashMap<NodeId, Vec<usize>>)>,
    /// No build that is shipped takes it in.
    pub are_all_tests: bool,
}

impl<'b> BuildsOfFile<'b> {
    pub(crate) fn new(
        file: &Location,
        builds: impl Iterator<Item = &'b Build>,
        are_all_tests: bool,
    ) -> Self {
        let builds = builds.filter_map(|build| Some((build, build.by_document.get(file)?)));
        Self { builds: builds.collect(), are_all_tests }
    }

    pub fn is_empty(&self) -> bool {
        self.builds.is_empty()
    }

    /// Builds that change a document alike share an edition. There is none if no build has it.
    pub fn editions(&self, document: Node<'_>) -> Vec<Edition<'b>> {
        let (mut editions, mut positions) = (Vec::<Edition<'b>>::new(), HashMap::default());
        for (build, documents) in &self.builds {
            for object in documents
                .get(&document.id())
                .into_iter()
                .flatten()
                .map(|index| &build.objects[*index])
            {
                let position = *positions.entry(object.signature()).or_insert(editions.len());
                if position == editions.len() {
                    editions.push(Edition {
                        object,
                        changes: object.changes(),
                        builds: Vec::new(),
                    });
                }
                editions[position].builds.push(build.root);
            }
        }
        editions
    }
}

pub fn file_of(source: SourceId) -> FileId {
    FileId::new(source.0)
}

/// The files that builds have read. All builds share each, so that none parses a base again.
#[derive(Default)]
pub(crate) struct BuildSources(Mutex<HashMap<FileId, Option<Arc<Source>>>>);

impl Kustomizations {
    /// It starts no parallel work, so a thread may wait here for another.
    pub(crate) fn build(&self, sources: &Sources, index: usize) -> &Build {
        let loaded = &self.all[index];
        loaded.build.get_or_init(|| {
            let reader = Reader { sources, kustomizations: self };
            let built = reader.source(loaded.file).map(|root| kustomize::build(&root, &reader));
            let kustomize::Build { objects, gaps, edits } = built.unwrap_or_default();
            let mut by_document = HashMap::<_, HashMap<_, Vec<_>>>::default();
            for (position, origin) in objects.iter().map(Object::origin).enumerate() {
                let file =
                    by_document.entry(sources.file(file_of(origin.file())).location()).or_default();
                file.entry(origin.node().id()).or_default().push(position);
            }
            let edits = edits.into_iter().map(file_of).collect();
            Build {
                root: loaded.file,
                is_component: loaded.is_component(),
                objects,
                gaps,
                edits,
                by_document,
            }
        })
    }
}

struct Reader<'a> {
    sources: &'a Sources,
    kustomizations: &'a Kustomizations,
}

impl Reader<'_> {
    fn source(&self, file: FileId) -> Option<Arc<Source>> {
        let known = &self.kustomizations.build_sources.0;
        if let Some(source) = locked(known).get(&file) {
            return source.clone();
        }
        let source =
            self.sources.tree(file).ok().map(|tree| Source::new(SourceId(file.index()), tree));
        locked(known).entry(file).or_insert(source).clone()
    }

    fn locate(&self, from: SourceId, path: &str) -> Location {
        let from = self.sources.file(file_of(from));
        location(&from.store, &from.path.with_file_name("").join(path))
    }

    fn file(&self, from: SourceId, path: &Path) -> Option<FileId> {
        let store = &self.sources.file(file_of(from)).store;
        store.is_file(path).then(|| self.sources.add(store, path.to_owned(), store.name_of(path)))
    }
}

impl Files for Reader<'_> {
    fn yaml(&self, from: SourceId, path: &str) -> Option<Arc<Source>> {
        self.source(self.file(from, &self.locate(from, path).1)?)
    }

    fn kustomization(&self, from: SourceId, folder: &str) -> Option<Arc<Source>> {
        let folder = self.locate(from, folder);
        // A folder of transformers is no base, and may not have been loaded.
        let unloaded = || {
            kustomize::Kustomization::FILE_NAMES
                .iter()
                .find_map(|name| self.file(from, &folder.1.join(name)))
        };
        self.source(
            self.kustomizations.in_folder(&folder).map(|loaded| loaded.file).or_else(unloaded)?,
        )
    }

    fn bytes(&self, from: SourceId, path: &str) -> Option<Vec<u8>> {
        self.sources.bytes(self.file(from, &self.locate(from, path).1)?).ok()
    }
}
