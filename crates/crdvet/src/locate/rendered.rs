//! Maps a place in the output of Helm, kustomize or the CRD generator to the file that it comes from.

use std::sync::Arc;

use crdvet_document::template::{Dialect, Masked, mask};
use crdvet_document::{FieldPath, Node, Position, Step, Tree};
use crdvet_generate::GoSource;
use crdvet_project::{ChartMembers, Origin};
use crdvet_rules::{Excerpt, FileId};
use crdvet_schema::Manifest;
use foldhash::HashMap;

use super::NodeFinder;
use crate::workspace::{Workspace, kustomized};

const SOURCE_COMMENT: &str = "# Source: ";

pub(super) struct SourceMaps<'w> {
    workspace: &'w Workspace,
    outputs: HashMap<FileId, Option<Output>>,
    sources: HashMap<FileId, Option<Arc<EditedText>>>,
    /// By the name of a chart, for output that came through a pipe.
    charts: HashMap<String, Option<ChartMembers>>,
    charts_around: Option<Vec<FileId>>,
}

#[derive(Clone)]
struct Output {
    tree: Arc<Tree>,
    /// Where each `# Source:` comment's name starts.
    comments: Arc<[usize]>,
}

struct EditedText {
    written: Tree,
    /// For a template, the YAML that its actions leave. It has the same lines.
    masked: Option<(Tree, Masked)>,
}

impl<'w> SourceMaps<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        let (outputs, sources, charts) = Default::default();
        Self { workspace, outputs, sources, charts, charts_around: None }
    }

    /// `None` for a file that is its own source.
    pub fn source_of(&mut self, file: FileId, at: Position) -> Option<(FileId, Excerpt)> {
        let origin = &self.workspace.file(file).origin;
        if matches!(origin, Origin::Stored | Origin::Generated { .. }) {
            return None;
        }
        if let Origin::GoTypes { file: declaring, .. } = origin {
            let found = self.go_source(file, at);
            return Some(found.map_or((*declaring, Excerpt::unread()), |(source, go_file)| {
                (go_file, crdvet_rules::go::excerpt_of(&source.site))
            }));
        }
        let output = self.output(file)?;
        if let Origin::Kustomized { resource, objects } = origin {
            return kustomized::source_of(objects, &output.tree, at)
                .or(Some((*resource, Excerpt::unread())));
        }
        let offset = output.tree.offset(at);
        let node = output.tree.document_at(offset).map(|document| document.last_before(offset));
        let candidates = match origin {
            Origin::Built { sources, .. } => sources.to_vec(),
            Origin::Rendered { template } => vec![*template],
            _ => vec![self.named_by_comment(&output, offset)?],
        };
        // Among files that match equally well, the later one is a patch and wins. That does not hold for
        // names and maps, which a patch repeats only to say where it applies.
        let is_patchable = node.is_some_and(|node| {
            let key = node.key().and_then(Node::name).unwrap_or_default();
            node.entries().next().is_none() && !["name", "kind", "apiVersion"].contains(&key)
        });
        let mut best: Option<((usize, usize), FileId, Excerpt)> = None;
        for id in candidates.iter().copied() {
            let Some(source) = self.source(id, !matches!(origin, Origin::Built { .. })) else {
                continue;
            };
            let found = node.and_then(|node| source.counterpart(node));
            let found = found.or_else(|| {
                source.equal_line(&output.tree, offset).filter(|_| candidates.len() == 1)
            });
            if let Some((score, place)) = found.filter(|(score, _)| {
                best.as_ref().is_none_or(|(best_score, ..)| {
                    score > best_score || (score == best_score && is_patchable)
                })
            }) {
                best = Some((score, id, place));
            }
        }
        let fallback =
            || Some((origin.source().or(candidates.first().copied())?, Excerpt::unread()));
        best.map(|(_, id, place)| (id, place)).or_else(fallback)
    }

    /// For a place in a CRD that was made from Go types: the Go that it comes from, and its file.
    pub fn go_source(&mut self, file: FileId, at: Position) -> Option<(GoSource, FileId)> {
        let Origin::GoTypes { file: declaring, crd } = &self.workspace.file(file).origin else {
            return None;
        };
        let output = self.output(file)?;
        let source =
            crd.source(NodeFinder::new(&output.tree).node_at(at).or(output.tree.document(0))?)?;
        let go_file = self.workspace.at_whole_path(*declaring, &source.site.file.path);
        Some((source, go_file))
    }

    fn output(&mut self, file: FileId) -> Option<Output> {
        let read = || {
            let tree = self.workspace.tree(file).ok()?;
            let comments = tree.text().match_indices(SOURCE_COMMENT);
            let comments = comments.filter(|(at, _)| tree.line_span(*at).start == *at);
            Some(Output {
                comments: comments.map(|(at, _)| at + SOURCE_COMMENT.len()).collect(),
                tree,
            })
        };
        self.outputs.entry(file).or_insert_with(read).clone()
    }

    fn source(&mut self, id: FileId, is_template: bool) -> Option<Arc<EditedText>> {
        let read = || {
            let written = Tree::read(self.workspace.bytes(id).ok()?);
            let masked = is_template.then(|| mask(written.text(), Dialect::Go).ok()).flatten();
            let masked =
                masked.map(|masked| (Tree::read(masked.text.clone().into_bytes()), masked));
            Some(Arc::new(EditedText { written, masked }))
        };
        self.sources.entry(id).or_insert_with(read).clone()
    }

    /// Finds the template that Helm's `# Source:` comment above `offset` names, among the repository's
    /// charts.
    fn named_by_comment(&mut self, output: &Output, offset: usize) -> Option<FileId> {
        let start = *output
            .comments
            .get(output.comments.partition_point(|at| *at <= offset).checked_sub(1)?)?;
        let name = output.tree.text()[start..].lines().next()?.trim();
        let (workspace, chart_name) = (self.workspace, name.split('/').next()?);
        let is_named = |id: &&FileId| {
            let tree = workspace.tree(**id).ok();
            tree.as_ref().and_then(|tree| tree.document(0)?.get("name")?.as_str())
                == Some(chart_name)
        };
        let members = self.charts.entry(chart_name.to_owned()).or_insert_with(|| {
            let around = self.charts_around.get_or_insert_with(|| workspace.charts_around());
            let mut named = around.iter().filter(is_named);
            // Of two charts of one name, nothing tells which was rendered.
            named.next().filter(|_| named.next().is_none()).map(|id| workspace.chart_members(*id))
        });
        members.as_ref()?.find(name)
    }
}

impl EditedText {
    /// The place that best matches a node of the output. Its score is how well the object's name
    /// matches, and then how many steps of the node's path exist.
    fn counterpart(&self, node: Node<'_>) -> Option<((usize, usize), Excerpt)> {
        let tree = self.masked.as_ref().map_or(&self.written, |(tree, _)| tree);
        let (object, path) = (node.document(), node.path());
        let candidates = tree.documents().filter_map(|document| {
            let (found, steps) = follow(document, object, &path);
            Some(((self.name_score(document, object)?, steps), found))
        });
        let (score, found) = candidates.max_by_key(|(score, _)| *score)?;
        let place = Excerpt::of(found);
        let Some((_, masked)) = &self.masked else { return Some((score, place)) };
        // If the path ends early, an action within the last node yields the rest.
        let last_line = tree.position(found.span().end).line + 1;
        let hole = masked
            .holes
            .iter()
            .find(|hole| hole.yields_lines && (place.line..=last_line).contains(&hole.line));
        let span = match hole.filter(|_| score.1 < path.steps().len()) {
            Some(hole) => hole.action.clone(),
            None => {
                let start =
                    self.written.offset(Position { line: place.line, column: place.column });
                let is_action = found.as_str().is_some() && masked.has_hole_in(found.span());
                start..if is_action {
                    self.written.line_span(start).end
                } else {
                    start + place.marked.len()
                }
            }
        };
        Some((score, Excerpt::at(&self.written, span)))
    }

    /// For a template that is no YAML when masked: the first line that reads as the output's does, or
    /// else the first action that yields lines.
    fn equal_line(&self, output: &Tree, offset: usize) -> Option<((usize, usize), Excerpt)> {
        let wanted = output.text()[output.line_span(offset)].trim();
        let text = self.written.text();
        let mut starts = text.match_indices(wanted).map(|(start, _)| start);
        let equal = starts.find(|start| text[self.written.line_span(*start)].trim() == wanted);
        let action = || self.masked.as_ref()?.1.holes.iter().find(|hole| hole.yields_lines);
        let span = equal
            .map(|start| start..start + wanted.len())
            .or_else(|| Some(action()?.action.clone()))?;
        Some(((0, 0), Excerpt::at(&self.written, span)))
    }

    /// The length of the name that the two share, or `None` for different objects. A template may compute
    /// the name, and kustomize may add a prefix and a suffix.
    fn name_score(&self, source: Node<'_>, output: Node<'_>) -> Option<usize> {
        let computed = |path: &[&str]| {
            let (span, (_, masked)) = (source.at(path)?.span(), self.masked.as_ref()?);
            masked.has_hole_in(span.clone()).then(|| masked.text_around_holes(span))
        };
        let (source, output) = (Manifest::new(source), Manifest::new(output));
        if source.kind() != output.kind() && computed(&["kind"]).is_none() {
            return None;
        }
        let is_in_name = |part: &str| output.name().contains(part.trim_matches(['"', '\'']));
        match computed(&["metadata", "name"]) {
            Some(parts) => parts.into_iter().all(is_in_name).then_some(0),
            None => is_in_name(source.name()).then_some(source.name().len()),
        }
    }
}

/// Follows an output node's path in its source, and counts the steps that exist. Conditions and patches
/// move list items, so an item with a `name` is found by that.
fn follow<'s>(mut source: Node<'s>, mut output: Node<'_>, path: &FieldPath) -> (Node<'s>, usize) {
    for (steps, step) in path.steps().iter().enumerate() {
        let next = match step {
            Step::Field(name) => source.get(name).zip(output.get(name)),
            Step::Index(index) => output.item(*index).and_then(|item| {
                let name = item.get("name").and_then(Node::as_str);
                let named = source.items().find(|candidate| {
                    name.is_some() && candidate.get("name").and_then(Node::as_str) == name
                });
                Some((named.or(source.item(*index))?, item))
            }),
        };
        let Some(next) = next else { return (source, steps) };
        (source, output) = next;
    }
    (source, path.steps().len())
}
