//! Moves findings from derived text to the file that a person edits.

mod node_finder;
mod rendered;
mod template;

use std::sync::Arc;

use crdvet_document::{Position, Tree};
use crdvet_project::Origin;
use crdvet_rules::{ComparedSide, Excerpt, FileId};
use foldhash::HashSet;

use crate::checked::{Checked, Found};
use crate::report::Details;
use crate::settings::InlineIgnore;
use crate::workspace::Workspace;
pub(crate) use node_finder::NodeFinder;
use rendered::SourceMaps;
use template::TemplateMaps;

/// Returns the files that findings in rendered text have moved to.
pub(crate) fn locate(checked: &mut Checked, workspace: &Workspace) -> HashSet<FileId> {
    let mut templates = TemplateMaps::new(workspace);
    checked.findings.retain_mut(|found| templates.locate(found));
    checked.notices.extend(templates.notices());
    let (mut maps, mut sources) =
        (SourceMaps::new(workspace), std::mem::take(&mut templates.sources));
    for found in &mut checked.findings {
        match workspace.file(found.file).origin {
            Origin::Generated { of } => point_at_the_committed_file(found, of),
            _ => sources.extend(point_at_the_sources(found, &mut maps)),
        }
    }
    if let Details::Objects(objects) = &mut checked.details {
        for (file, object) in objects {
            if let Some((source, place)) =
                maps.source_of(*file, Position { line: object.line, column: 1 })
            {
                (*file, object.line) = (source, place.line);
            } else if let Some(written) = templates.line_of(*file, object.line) {
                (*file, object.line) = written;
            }
        }
    }
    let is_rendered = |file: &FileId| workspace.file(*file).origin.source().is_some();
    // Helm copies a template's comments to other lines, so only those in the template count.
    checked.inline_ignores.retain(|(file, _)| !is_rendered(file));
    checked.consulted.extend(checked.files.iter().map(|file| workspace.stored(*file)));
    if !sources.is_empty() {
        read_ignores_of_sources(checked, workspace, &sources);
    }
    sources
}

/// Gives the file that the finding is now in, if it has moved.
fn point_at_the_sources(found: &mut Found, maps: &mut SourceMaps<'_>) -> Option<FileId> {
    let rendered = found.file;
    let mut source_of = |file, place: &Excerpt| {
        maps.source_of(file, Position { line: place.line, column: place.column })
    };
    for position in 0..found.facts.related.len() {
        let related = &found.facts.related[position];
        if let Some((file, place)) = source_of(related.file.unwrap_or(rendered), &related.place) {
            let related = &mut Arc::make_mut(&mut found.facts).related[position];
            (related.file, related.place) = (Some(file), place);
        }
    }
    let (file, place) = source_of(rendered, &found.facts.place)?;
    let facts = Arc::make_mut(&mut found.facts);
    if let Some((source, _)) =
        maps.go_source(rendered, Position { line: facts.place.line, column: facts.place.column })
    {
        crdvet_rules::go::lead_to_source(facts, &source, file);
        facts.source = None;
    }
    (found.file, facts.place) = (file, place);
    // A fix has offsets into the rendered text, which is not a file.
    facts.fixes.clear();
    Some(file)
}

/// Reads the `# crdvet: ignore` comments of the files that findings have moved to.
fn read_ignores_of_sources(
    checked: &mut Checked,
    workspace: &Workspace,
    sources: &HashSet<FileId>,
) {
    let has_ignores: HashSet<_> = checked.inline_ignores.iter().map(|(file, _)| *file).collect();
    for &file in sources.difference(&has_ignores) {
        let ignores =
            workspace.bytes(file).map(|bytes| match workspace.name(file).ends_with(".go") {
                true => InlineIgnore::find_in_go(Tree::of_go_text(bytes).text()),
                false => InlineIgnore::find_all(&Tree::read(bytes)),
            });
        checked.inline_ignores.extend(ignores.into_iter().flatten().map(|ignore| (file, ignore)));
    }
    checked.consulted.extend(sources);
}

/// A change is found in the generated file, which exists only in memory. Moves it to the committed file.
fn point_at_the_committed_file(found: &mut Found, counterpart: FileId) {
    let (generated, facts) = (found.file, Arc::make_mut(&mut found.facts));
    found.file = counterpart;
    if let Some(before) = facts.related.first_mut()
        && let Some(committed) = before.file.replace(generated)
    {
        std::mem::swap(&mut before.place, &mut facts.place);
        (before.label, found.file) = ("after".into(), committed);
        facts.change.iter_mut().for_each(|change| change.side = ComparedSide::Old);
    }
}
