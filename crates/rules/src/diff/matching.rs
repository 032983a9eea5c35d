//! Matches old documents with new ones by name, whatever files they are in.

use std::collections::BTreeMap;

use crdvet_diff::{
    Topic, compare_crds, compare_crds_without_docs, compare_openapi, crd_added, crd_removed,
    find_witnesses, prove,
};
use crdvet_document::{Node, Tree};
use crdvet_schema::{Crd, DocumentKind, Flavor, Manifest, OpenApi, Release, untouched_properties};
use foldhash::{HashMap, HashSet};

use super::wording::Wording;
use super::{documents, json_schemas};
use crate::{FileId, Finding};

/// One file of one side.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub id: FileId,
    /// The path from the top of its side. It pairs copies of one CRD, and OpenAPI documents.
    pub relative: &'a str,
    pub tree: &'a Tree,
    /// A part of it could not be read, so what it seems to lack is not known to be gone.
    pub is_damaged: bool,
    /// The server is known to take each CRD in it.
    pub is_admitted: bool,
    /// The names of the CRDs that OLM gives a conversion webhook.
    pub converted_crds: &'a [String],
}

impl<'a> File<'a> {
    pub fn new(id: FileId, relative: &'a str, tree: &'a Tree) -> Self {
        let has_slip = tree.documents().any(crate::input::has_misspelt_header);
        let is_damaged = has_slip || !tree.faults().is_empty();
        Self { id, relative, tree, is_damaged, is_admitted: false, converted_crds: &[] }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub release: Release,
    /// Replay objects and the CRD's update on the model of the server. Without that, a changed
    /// pattern or rule is never more than risky.
    pub witnesses: bool,
    /// A break in an alpha version is a warning.
    pub allow_alpha: bool,
    /// Nobody is shown the changes that hurt nobody, so they are not put in words.
    pub omits_notes: bool,
}

/// Every change, with the file that its finding is in.
pub fn compare(old: &[File<'_>], new: &[File<'_>], options: Options) -> Vec<(FileId, Finding)> {
    comparisons(old, new).iter().flat_map(|comparison| comparison.run(options)).collect()
}

/// The work of [`compare`] in parts that can run side by side.
pub fn comparisons<'a>(old: &[File<'a>], new: &[File<'a>]) -> Vec<Comparison<'a>> {
    let damaged: HashSet<_> = new.iter().filter(|f| f.is_damaged).map(|f| f.relative).collect();
    let (old, new) = (schemas(old), schemas(new));
    let mut by_name = BTreeMap::<_, [Vec<_>; 2]>::new();
    let (mut apis, mut stand_alone) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for (side, documents) in [old, new].into_iter().enumerate() {
        for document in documents {
            match DocumentKind::of(document.node) {
                DocumentKind::Crd => {
                    by_name.entry(Manifest::new(document.node).name()).or_default()[side]
                        .push(document)
                }
                DocumentKind::JsonSchema => stand_alone[side].push(document),
                _ => apis[side].push(document),
            }
        }
    }
    let mut comparisons: Vec<_> =
        by_name.into_values().flat_map(|[old, new]| pair_copies(old, new)).collect();
    let one_each = |[old, new]: [Option<_>; 2]| Comparison {
        old: Vec::from_iter(old),
        new: Vec::from_iter(new),
    };
    comparisons.extend(json_schemas::pair(stand_alone).into_iter().map(one_each));
    let [old, new] = apis;
    if !(old.is_empty() && new.is_empty()) {
        comparisons.push(Comparison { old, new });
    }
    comparisons.retain(|c| {
        !c.new.is_empty() || !c.old.iter().any(|old| damaged.contains(old.file.relative))
    });
    comparisons
}

/// Whether `diff` compares a document. A kustomize patch looks like a CRD, but names no group.
pub fn is_schema(document: Node<'_>) -> bool {
    match DocumentKind::of(document) {
        DocumentKind::Crd => {
            document.at(&["spec", "group"]).or(document.at(&["spec", "names", "kind"])).is_some()
        }
        kind => matches!(kind, DocumentKind::OpenApi | DocumentKind::JsonSchema),
    }
}

#[derive(Clone, Copy)]
pub(super) struct Document<'a> {
    pub file: File<'a>,
    pub node: Node<'a>,
}

impl<'a> Document<'a> {
    fn is_converted(self) -> bool {
        self.file.converted_crds.iter().any(|name| name == Manifest::new(self.node).name())
    }

    fn crd(self) -> Crd<'a> {
        Crd::new(self.node).with_installed_conversion(self.is_converted())
    }
}

fn schemas<'a>(files: &[File<'a>]) -> Vec<Document<'a>> {
    let documents = files
        .iter()
        .flat_map(|&file| file.tree.documents().map(move |node| Document { file, node }));
    documents.filter(|document| is_schema(document.node)).collect()
}

/// A repository often holds one CRD several times: generated, in a chart, in a bundle. A copy is
/// compared with the one at the same path, or else with an equal one, or else with any.
fn pair_copies<'a>(old: Vec<Document<'a>>, new: Vec<Document<'a>>) -> Vec<Comparison<'a>> {
    const MOST_TRIED: usize = 16;
    if old.is_empty() || new.is_empty() {
        let first = |documents: Vec<Document<'a>>| documents.into_iter().take(1).collect();
        return vec![Comparison { old: first(old), new: first(new) }];
    }
    let mut by_path = HashMap::<_, Vec<_>>::default();
    old.iter()
        .rev()
        .for_each(|&document| by_path.entry(document.file.relative).or_default().push(document));
    let at_same_path: Vec<_> =
        new.iter().map(|new| by_path.get_mut(new.file.relative)?.pop()).collect();
    let is_left =
        |old: &&Document<'a>| by_path.get(old.file.relative).is_some_and(|left| !left.is_empty());
    let fallback = *old.iter().find(is_left).unwrap_or(&old[0]);
    let pair = |(new, same_path): (Document<'a>, Option<Document<'a>>)| {
        let equal =
            || old.iter().take(MOST_TRIED).find(|old| old.node.same_value(new.node)).copied();
        let partner = if old.len() == 1 { None } else { same_path.or_else(equal) };
        Comparison { old: vec![partner.unwrap_or(fallback)], new: vec![new] }
    };
    new.into_iter().zip(at_same_path).map(pair).collect()
}

/// One CRD or JSON Schema on each side that has it, or all OpenAPI documents.
pub struct Comparison<'a> {
    old: Vec<Document<'a>>,
    new: Vec<Document<'a>>,
}

impl<'a> Comparison<'a> {
    /// The file to blame if the comparison itself fails.
    pub fn file(&self) -> FileId {
        self.any().file.id
    }

    /// The name of the CRD; `None` for other documents.
    pub fn crd(&self) -> Option<&'a str> {
        let node = self.any().node;
        (DocumentKind::of(node) == DocumentKind::Crd).then(|| Manifest::new(node).name())
    }

    /// Each side's CRD, with its file.
    pub fn crds(&self) -> [Option<(FileId, Crd<'a>)>; 2] {
        let of_side = |side: &Vec<Document<'a>>| {
            self.crd().and(side.first()).map(|own| (own.file.id, own.crd()))
        };
        [&self.old, &self.new].map(of_side)
    }

    /// Whether the old side alone has the CRD.
    pub fn is_removal(&self) -> bool {
        self.new.is_empty()
    }

    /// The files that hold what is compared.
    pub fn files(&self) -> impl Iterator<Item = File<'a>> {
        self.old.iter().chain(&self.new).map(|document| document.file)
    }

    pub fn run(&self, options: Options) -> Vec<(FileId, Finding)> {
        let mut wording = Wording { old: &self.old, new: &self.new, options, is_all_alpha: false };
        match DocumentKind::of(self.any().node) {
            DocumentKind::Crd => {}
            DocumentKind::JsonSchema => return json_schemas::compare(&wording),
            _ => return self.run_openapi(&wording),
        }
        if let ([old], [new]) = (&self.old[..], &self.new[..])
            && old.node.written_alike(new.node)
            && old.is_converted() == new.is_converted()
        {
            return Vec::new();
        }
        let [old, new] = self.models();
        wording.is_all_alpha =
            old.as_ref().is_some_and(|crd| crd.versions().all(|v| v.name().contains("alpha")));
        let mut changes = Vec::new();
        match (&old, &new) {
            (Some(old), Some(new)) => {
                let compare =
                    if options.omits_notes { compare_crds_without_docs } else { compare_crds };
                changes = compare(old, new);
                if options.witnesses && self.new[0].file.is_admitted {
                    find_witnesses(&mut changes, old, new, options.release);
                } else if options.witnesses {
                    prove(&mut changes, old, new, options.release);
                }
            }
            (old, new) => {
                changes.extend(old.iter().map(crd_removed).chain(new.iter().map(crd_added)))
            }
        }
        changes.into_iter().flat_map(|change| wording.findings(&change)).collect()
    }

    /// Unless the server must judge the whole CRD, or one version is held against another, what has not
    /// changed is left out.
    fn models(&self) -> [Option<Crd<'a>>; 2] {
        let storage = |own: &Document<'a>| {
            let versions = own.node.at(&["spec", "versions"]).into_iter().flat_map(Node::items);
            let mut stored =
                versions.filter(|own| own.get("storage").and_then(Node::as_bool) == Some(true));
            let strategy = own.node.at(&["spec", "conversion", "strategy"]).and_then(Node::as_str);
            let name = stored.next().and_then(|own| own.get("name")?.as_str());
            (name, strategy, own.is_converted(), Crd::prunes_at(own.node))
        };
        match (&self.old[..], &self.new[..]) {
            ([old], [new]) if new.file.is_admitted && storage(old) == storage(new) => {
                let [before, after] = untouched_properties([old.node, new.node]);
                [(old, before), (new, after)].map(|(own, left_out)| {
                    Some(
                        Crd::without(own.node, left_out)
                            .with_installed_conversion(own.is_converted()),
                    )
                })
            }
            _ => [&self.old, &self.new].map(|side| side.first().map(|document| document.crd())),
        }
    }

    /// Where both sides hold the same forms (v2, v3, Go), each form is compared with its like.
    fn run_openapi(&self, wording: &Wording<'_, 'a>) -> Vec<(FileId, Finding)> {
        const FLAVORS: [Flavor; 3] = [Flavor::V3, Flavor::V2, Flavor::Go];
        let [old, new] = [&self.old, &self.new].map(|side| {
            side.iter().map(|d| (d.file.relative, OpenApi::new(d.node))).collect::<Vec<_>>()
        });
        let [old, new] = [&old, &new].map(|side| {
            let all = || side.iter().map(|(path, document)| (*path, document));
            FLAVORS.map(|flavor| all().filter(|(_, d)| d.flavor() == flavor).collect::<Vec<_>>())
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

    fn any(&self) -> Document<'a> {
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
            let models =
                sides.each_ref().map(|side| side.iter().find_map(|d| model(d, change.subject)));
            let is_in = |side: &[documents::Named<'a, 'a>], text| {
                side.iter().any(|(_, document)| model(document, change.subject) == Some(text))
            };
            let is_new = match (models, change.topic) {
                ([None, None], _) => true,
                // One document has begun or ceased to use it.
                ([Some(text), None], Topic::ApiRemoved) if is_in(new, text) => false,
                ([None, Some(text)], Topic::ApiAdded) if is_in(old, text) => false,
                _ => *reported.entry((change.subject, models)).or_insert(position) == position,
            };
            changes.extend(is_new.then_some(change));
        }
    }
    changes
}
