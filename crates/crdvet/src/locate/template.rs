//! Moves a finding from what a template yields to where that is written: the template, a helper, or a file that it reads.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_deploy::helm::Rendition;
use crdvet_document::{Position, Tree};
use crdvet_rules::{Excerpt, FileId, Related};
use foldhash::{HashMap, HashSet};

use crate::checked::Found;
use crate::workspace::Workspace;

type RenditionWithLines = (Arc<Rendition>, Tree);

pub(super) struct TemplateMaps<'w> {
    workspace: &'w Workspace,
    /// `None` for a file that is no template, or that yields itself.
    renditions: HashMap<FileId, Option<Arc<RenditionWithLines>>>,
    written: HashMap<FileId, Tree>,
    /// The templates that may hide a change.
    uncompared: BTreeSet<FileId>,
    /// The other files that findings have moved to.
    pub sources: HashSet<FileId>,
}

impl<'w> TemplateMaps<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        let (renditions, written, uncompared, sources) = Default::default();
        Self { workspace, renditions, written, uncompared, sources }
    }

    /// False if the finding may only be about what stands for a hole.
    pub fn locate(&mut self, found: &mut Found) -> bool {
        let (template, rule) = (found.file, found.facts.rule);
        if rule.reads_templates() {
            return true;
        }
        let related = found.facts.related.iter().filter(|_| found.facts.change.is_some());
        let in_doubt = (related.map(|related| (related.file.unwrap_or(template), &related.place)))
            .chain([(template, &found.facts.place)])
            .find(|(file, place)| !rule.knows_holes() && self.is_in_doubt(*file, place));
        if let Some((file, _)) = in_doubt {
            self.uncompared.extend(found.facts.change.is_some().then_some(file));
            return false;
        }
        for position in 0..found.facts.related.len() {
            let related = &found.facts.related[position];
            if let Some((file, place)) =
                self.source_of(related.file.unwrap_or(template), &related.place)
            {
                let related = &mut Arc::make_mut(&mut found.facts).related[position];
                (related.file, related.place) = (Some(file), place);
            }
        }
        if let Some((file, place)) = self.source_of(template, &found.facts.place) {
            let inclusion =
                (file != template).then(|| self.inclusion(template, &found.facts.place)).flatten();
            let facts = Arc::make_mut(&mut found.facts);
            facts.related.extend(inclusion);
            (found.file, facts.place) = (file, place);
            // Its offsets are those of the output.
            facts.fixes.clear();
            self.sources.extend((file != template).then_some(file));
        }
        true
    }

    /// The same for the first line of an object.
    pub fn line_of(&mut self, file: FileId, line: u32) -> Option<(FileId, u32)> {
        let (file, place) =
            self.source_of(file, &Excerpt { line, column: 1, ..Excerpt::unread() })?;
        Some((file, place.line))
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        let notice = |file: &FileId| {
            format!(
                "what is unknown in {} was not compared; --render compares it",
                self.workspace.name(*file)
            )
        };
        self.uncompared.iter().map(notice)
    }

    fn is_in_doubt(&mut self, file: FileId, place: &Excerpt) -> bool {
        self.rendition(file).is_some_and(|known| known.0.is_in_doubt(offset_of(place, &known.1)))
    }

    fn source_of(&mut self, template: FileId, place: &Excerpt) -> Option<(FileId, Excerpt)> {
        let (rendition, output) = &*self.rendition(template)?;
        let start = offset_of(place, output);
        let Some(source) = rendition.source(start..start + place.marked.len()) else {
            return Some((template, Excerpt::unread()));
        };
        let member = rendition.chart_file(source.file);
        let file = match source.file == rendition.file {
            true => template,
            false => {
                self.workspace.chart_member(self.workspace.chart_around(template)?.0, &member.name)
            }
        };
        Some((
            file,
            Excerpt::at(self.written.entry(file).or_insert_with(|| member.text()), source.span),
        ))
    }

    fn inclusion(&mut self, template: FileId, place: &Excerpt) -> Option<Related> {
        let (rendition, output) = &*self.rendition(template)?;
        let written = self
            .written
            .entry(template)
            .or_insert_with(|| rendition.chart_file(rendition.file).text());
        let place = Excerpt::at(written, rendition.inclusion(offset_of(place, output))?);
        Some(Related { file: Some(template), place, label: "rendered here".into() })
    }

    fn rendition(&mut self, id: FileId) -> Option<Arc<(Arc<Rendition>, Tree)>> {
        let read = || {
            let rendition = self.workspace.rendition(id)?;
            let yields_itself =
                rendition.text().as_bytes() == rendition.chart_file(rendition.file).bytes;
            let output = (!yields_itself).then(|| Tree::of_go_text(rendition.text().into()))?;
            Some(Arc::new((rendition, output)))
        };
        self.renditions.entry(id).or_insert_with(read).clone()
    }
}

fn offset_of(place: &Excerpt, text: &Tree) -> usize {
    text.offset(Position { line: place.line, column: place.column })
}
