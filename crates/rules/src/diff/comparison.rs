//! Compares the documents that have been matched.

use crdvet_diff::{
    Topic, compare_crds, compare_crds_without_docs, compare_openapi, crd_added, crd_removed,
    find_witnesses, prove,
};
use crdvet_document::Node;
use crdvet_schema::{Crd, DocumentKind, Flavor, Manifest, OpenApi, Releases, untouched_properties};
use foldhash::HashMap;

use super::matching::{ComparedDocument, ComparedFile};
use super::wording::{Compared, Wording};
use super::{documents, json_schemas};
use crate::{FileId, Finding};

#[derive(Clone, Copy, Default)]
pub struct DiffOptions {
    pub releases: Releases,
    /// Replay objects and the CRD's update on the model of the server. Without that, a changed
    /// pattern or rule is never more than risky.
    pub witnesses: bool,
    /// A break in an alpha version is a warning.
    pub allow_alpha: bool,
    /// Skip the wording of compatible changes, which the run does not show.
    pub omits_notes: bool,
    /// Keep the whole of each changed value, which takes memory.
    pub keeps_passages: bool,
}

/// One CRD or JSON Schema on each side that has it, or all OpenAPI documents.
pub struct Comparison<'a> {
    pub(super) old: Vec<ComparedDocument<'a>>,
    pub(super) new: Vec<ComparedDocument<'a>>,
}

impl<'a> Comparison<'a> {
    /// The file to blame if the comparison itself fails.
    pub fn file(&self) -> FileId {
        self.any_document().file.id
    }

    /// The name of the CRD; `None` for other documents.
    pub fn crd(&self) -> Option<&'a str> {
        let node = self.any_document().node;
        (DocumentKind::of(node) == DocumentKind::Crd).then(|| Manifest::new(node).name())
    }

    /// Each side's CRD, with its file.
    pub fn crds(&self) -> [Option<(FileId, Crd<'a>)>; 2] {
        let of_side = |side: &Vec<ComparedDocument<'a>>| {
            self.crd().and(side.first()).map(|document| (document.file.id, document.crd()))
        };
        [&self.old, &self.new].map(of_side)
    }

    /// Whether the old side alone has the CRD.
    pub fn is_removal(&self) -> bool {
        self.new.is_empty()
    }

    /// The files that hold what is compared.
    pub fn files(&self) -> impl Iterator<Item = ComparedFile<'a>> {
        self.old.iter().chain(&self.new).map(|document| document.file)
    }

    pub fn run(&self, options: DiffOptions) -> Vec<(FileId, Finding)> {
        let wording = |compared| Wording {
            old: &self.old,
            new: &self.new,
            options,
            compared,
            is_all_alpha: false,
        };
        match DocumentKind::of(self.any_document().node) {
            DocumentKind::Crd => self.run_crds(wording(Compared::Crds)),
            DocumentKind::JsonSchema => json_schemas::compare(&wording(Compared::JsonSchemas)),
            _ => self.run_openapi(&wording(Compared::OpenApi)),
        }
    }

    fn run_crds(&self, mut wording: Wording<'_, 'a>) -> Vec<(FileId, Finding)> {
        let options = wording.options;
        if let ([old], [new]) = (&self.old[..], &self.new[..])
            && old.node.written_alike(new.node)
            && old.is_converted() == new.is_converted()
        {
            return Vec::new();
        }
        let [old, new] = self.models();
        wording.is_all_alpha = old
            .as_ref()
            .is_some_and(|crd| crd.versions().all(|version| version.name().contains("alpha")));
        let mut changes = Vec::new();
        match (&old, &new) {
            (Some(old), Some(new)) => {
                let compare =
                    if options.omits_notes { compare_crds_without_docs } else { compare_crds };
                changes = compare(old, new);
                if options.witnesses && self.new[0].file.is_admitted {
                    find_witnesses(&mut changes, old, new, options.releases);
                } else if options.witnesses {
                    prove(&mut changes, old, new, options.releases);
                }
            }
            (old, new) => {
                changes.extend(old.iter().map(crd_removed).chain(new.iter().map(crd_added)))
            }
        }
        changes.into_iter().flat_map(|change| wording.findings(&change)).collect()
    }

    /// Leaves the unchanged properties out, for speed, unless the server must judge the whole CRD or the
    /// storage settings changed.
    fn models(&self) -> [Option<Crd<'a>>; 2] {
        let storage = |document: &ComparedDocument<'a>| {
            let versions =
                document.node.at(&["spec", "versions"]).into_iter().flat_map(Node::items);
            let mut stored = versions
                .filter(|version| version.get("storage").and_then(Node::as_bool) == Some(true));
            let strategy =
                document.node.at(&["spec", "conversion", "strategy"]).and_then(Node::as_str);
            let name = stored.next().and_then(|version| version.get("name")?.as_str());
            (name, strategy, document.is_converted(), Crd::prunes_at(document.node))
        };
        match (&self.old[..], &self.new[..]) {
            ([old], [new]) if new.file.is_admitted && storage(old) == storage(new) => {
                let [before, after] = untouched_properties([old.node, new.node]);
                [(old, before), (new, after)].map(|(document, left_out)| {
                    Some(
                        Crd::without(document.node, left_out)
                            .with_installed_conversion(document.is_converted()),
                    )
                })
            }
            _ => [&self.old, &self.new].map(|side| side.first().map(|document| document.crd())),
        }
    }

    /// Compares v2 with v2, v3 with v3 and Go with Go, where both sides have them.
    fn run_openapi(&self, wording: &Wording<'_, 'a>) -> Vec<(FileId, Finding)> {
        const FLAVORS: [Flavor; 3] = [Flavor::V3, Flavor::V2, Flavor::Go];
        let [old, new] = [&self.old, &self.new].map(|side| {
            side.iter()
                .map(|document| (document.file.relative, OpenApi::new(document.node)))
                .collect::<Vec<_>>()
        });
        let [old, new] = [&old, &new].map(|side| {
            let all = || side.iter().map(|(path, document)| (*path, document));
            FLAVORS.map(|flavor| {
                all().filter(|(_, document)| document.flavor() == flavor).collect::<Vec<_>>()
            })
        });
        let mut forms: Vec<_> =
            old.iter().zip(&new).filter(|(old, new)| !old.is_empty() && !new.is_empty()).collect();
        if forms.is_empty() {
            let [old, new] = [&old, &new]
                .map(|side| side.iter().find(|form| !form.is_empty()).unwrap_or(&side[0]));
            forms.push((old, new));
        }
        let changes = forms.into_iter().flat_map(|(old, new)| compare_form(old, new));
        changes.flat_map(|change| wording.findings(&change)).collect()
    }

    fn any_document(&self) -> ComparedDocument<'a> {
        *self.new.first().unwrap_or_else(|| &self.old[0])
    }
}

/// A model that several documents have word for word, as v3's all have `ObjectMeta`, is reported once.
fn compare_form<'a>(
    old: &[documents::Named<'a, 'a>],
    new: &[documents::Named<'a, 'a>],
) -> Vec<crdvet_diff::Change<'a>> {
    let model = |document: &'a OpenApi<'a>, name: &str| {
        document.definition(name).map(|model| model.schema.node().spelling())
    };
    let (mut changes, mut reported) = (Vec::new(), HashMap::default());
    for (position, sides) in documents::pair(old, new).iter().enumerate() {
        for change in compare_openapi(&sides[0], &sides[1]) {
            let models = sides
                .each_ref()
                .map(|side| side.iter().find_map(|document| model(document, change.subject)));
            let is_in = |side: &[documents::Named<'a, 'a>], text| {
                side.iter().any(|(_, document)| model(document, change.subject) == Some(text))
            };
            let is_new = match (models, change.topic) {
                ([None, None], _) => true,
                // The model only moved between documents.
                ([Some(text), None], Topic::ApiRemoved) if is_in(new, text) => false,
                ([None, Some(text)], Topic::ApiAdded) if is_in(old, text) => false,
                _ => *reported.entry((change.subject, models)).or_insert(position) == position,
            };
            changes.extend(is_new.then_some(change));
        }
    }
    changes
}
