//! Finds the CRD or OpenAPI document for a kind. A file is kept only from the time that it is first needed.

use std::sync::{Arc, OnceLock};

use crdvet_document::{Node, Tree};
use crdvet_rules::Crds;
use crdvet_schema::{Crd, Document, DocumentKind, Gvk};
use foldhash::HashMap;

use super::{Source, scan};
use crate::Report;
use crate::error::Result;
use crate::run::Run;

#[derive(Default)]
pub(crate) struct SchemaIndex {
    files: Vec<LazyFile>,
    /// The files that hold a CRD of each group, in the order in which they were added.
    crds: HashMap<String, Vec<usize>>,
    /// The first OpenAPI file that defines each kind.
    definitions: HashMap<Gvk, usize>,
}

struct LazyFile {
    source: Source,
    kinds: Vec<(String, String)>,
    tree: OnceLock<Arc<Tree>>,
}

/// What one file defines.
#[derive(Default)]
pub(crate) struct Contents {
    /// The group and kind of each CRD.
    pub crds: Vec<(String, String)>,
    pub definitions: Vec<Gvk>,
}

impl Contents {
    pub fn of(tree: &Tree) -> Self {
        let mut contents = Self::default();
        for node in tree.documents() {
            let text = |path| {
                node.at(path).and_then(|value| value.as_str()).unwrap_or_default().to_owned()
            };
            match DocumentKind::of(node) {
                DocumentKind::Crd => {
                    contents.crds.push((text(&["spec", "group"]), text(&["spec", "names", "kind"])))
                }
                DocumentKind::OpenApi => {
                    if let Document::OpenApi(document) = Document::new(node) {
                        contents.definitions.extend(document.definitions().flat_map(|d| d.kinds()));
                    }
                }
                _ => {}
            }
        }
        contents
    }
}

impl SchemaIndex {
    /// Adds `--schemas`, after anything added before. What cannot be read there is reported.
    pub fn add_configured(&mut self, run: &Run<'_>, report: &mut Report) -> Result<()> {
        let inputs = run.schemas();
        if inputs.is_empty() {
            return Ok(());
        }
        let wanted = [DocumentKind::Crd, DocumentKind::OpenApi];
        let scan = scan(run, &inputs, &wanted, |tree, _| Contents::of(&tree))?;
        report.take_in_faults(&scan, "CRD or OpenAPI document in --schemas")?;
        for file in &scan.files {
            self.add(&file.source, &file.read.value, None);
        }
        Ok(())
    }

    /// Pass the tree where it is at hand anyway.
    pub fn add(&mut self, source: &Source, contents: &Contents, tree: Option<&Arc<Tree>>) {
        if contents.crds.is_empty() && contents.definitions.is_empty() {
            return;
        }
        let index = self.files.len();
        for (group, _) in &contents.crds {
            let files = self.crds.entry(group.clone()).or_default();
            if files.last() != Some(&index) {
                files.push(index);
            }
        }
        for kind in &contents.definitions {
            self.definitions.entry(kind.clone()).or_insert(index);
        }
        let tree = tree.cloned().map(OnceLock::from).unwrap_or_default();
        self.files.push(LazyFile { source: source.clone(), kinds: contents.crds.clone(), tree });
    }

    /// Each CRD of a kind with its file's name, in the order in which they were added.
    pub fn crds<'a>(
        &'a self,
        group: &'a str,
        kind: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<str>, Crd<'a>)> {
        let files =
            self.files_of(group).filter(move |file| file.kinds.iter().any(|(_, own)| own == kind));
        files.flat_map(move |file| file.crds(group, Some(kind)).map(|crd| (&file.source.name, crd)))
    }

    /// The group and the kind of everything that has a schema here.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let crds = self.files.iter().flat_map(|file| &file.kinds);
        let definitions = self.definitions.keys().map(|gvk| (&*gvk.group, &*gvk.kind));
        crds.map(|(group, kind)| (&**group, &**kind)).chain(definitions)
    }

    /// Each CRD of this name, which is a plural and a group.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a Arc<str>, Crd<'a>)> {
        let group = name.split_once('.').map_or("", |(_, group)| group);
        let crds = self
            .files_of(group)
            .flat_map(move |file| file.crds(group, None).map(|crd| (&file.source.name, crd)));
        crds.filter(move |(_, crd)| crd.name() == name)
    }

    /// The documents of the first OpenAPI file that defines a kind.
    pub fn openapi(&self, kind: &Gvk) -> impl Iterator<Item = Node<'_>> {
        let documents =
            self.definitions.get(kind).into_iter().flat_map(|&i| self.files[i].tree().documents());
        documents.filter(|node| DocumentKind::of(*node) == DocumentKind::OpenApi)
    }

    fn files_of(&self, group: &str) -> impl Iterator<Item = &LazyFile> + use<'_> {
        self.crds.get(group).into_iter().flatten().map(|&index| &self.files[index])
    }
}

impl Crds for SchemaIndex {
    fn of_kind(&self, group: &str, kind: &str) -> Vec<Crd<'_>> {
        let has_kind = |file: &&LazyFile| file.kinds.iter().any(|(_, own)| own == kind);
        self.files_of(group)
            .filter(has_kind)
            .flat_map(|file| file.crds(group, Some(kind)))
            .collect()
    }

    fn in_group(&self, group: &str) -> Vec<Crd<'_>> {
        self.files_of(group).flat_map(|file| file.crds(group, None)).collect()
    }
}

impl LazyFile {
    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Arc::new(Tree::read(self.source.read().unwrap_or_default())))
    }

    fn crds<'a, 'n>(
        &'a self,
        group: &'n str,
        kind: Option<&'n str>,
    ) -> impl Iterator<Item = Crd<'a>> + use<'a, 'n> {
        let is_wanted = move |node: &Node<'_>| {
            let text = |path| node.at(path).and_then(|value| value.as_str());
            DocumentKind::of(*node) == DocumentKind::Crd
                && text(&["spec", "group"]) == Some(group)
                && kind.is_none_or(|kind| text(&["spec", "names", "kind"]) == Some(kind))
        };
        self.tree().documents().filter(is_wanted).map(Crd::new)
    }
}
