//! Findings in a CRD that was read in place from a chart's template.

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_document::{Position, Tree};
use crdvet_rules::{self as rules, Excerpt, FileId};
use crdvet_schema::CrdTemplate;
use foldhash::HashMap;

use crate::checked::Found;
use crate::workspace::Workspace;

pub(super) struct MaskedTemplates<'w> {
    workspace: &'w Workspace,
    by_file: HashMap<FileId, Option<MaskedTemplate>>,
    /// The templates that may hide a change.
    uncompared: BTreeSet<FileId>,
}

/// A template as it is written, and as it was read.
struct MaskedTemplate {
    written: Tree,
    read: CrdTemplate,
}

impl<'w> MaskedTemplates<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, by_file: HashMap::default(), uncompared: BTreeSet::new() }
    }

    /// Replaces each excerpt of masked text by the template as written. False if masking may have caused
    /// the finding.
    pub fn unmask(&mut self, found: &mut Found) -> bool {
        if found.facts.rule.reads_templates() {
            return true;
        }
        for position in 0..found.facts.related.len() {
            let related = &found.facts.related[position];
            let file = related.file.unwrap_or(found.file);
            let Some(template) = self.of(file) else { continue };
            if found.facts.change.is_some()
                && template.may_have_caused(&found.facts, &related.place)
            {
                self.uncompared.insert(file);
                return false;
            }
            let place = template.as_written(&related.place);
            Arc::make_mut(&mut found.facts).related[position].place = place;
        }
        let Some(template) = self.of(found.file) else { return true };
        if template.may_have_caused(&found.facts, &found.facts.place) {
            self.uncompared.extend(found.facts.change.is_some().then_some(found.file));
            return false;
        }
        let facts = Arc::make_mut(&mut found.facts);
        facts.place = template.as_written(&facts.place);
        // Its offsets are those of the masked text.
        facts.fixes.clear();
        true
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.uncompared.iter().map(|file| {
            format!(
                "what the actions in {} yield was not compared; --render compares it",
                self.workspace.name(*file)
            )
        })
    }

    fn of(&mut self, id: FileId) -> Option<&MaskedTemplate> {
        let read = || {
            let (written, read) = self.workspace.crd_template(id)?;
            Some(MaskedTemplate { written, read })
        };
        self.by_file.entry(id).or_insert_with(read).as_ref()
    }
}

impl MaskedTemplate {
    /// Whether the text that replaces an action may be the only cause of a finding at this place.
    fn may_have_caused(&self, finding: &rules::Finding, place: &Excerpt) -> bool {
        let is_unknown = self.read.unknown_lines.iter().any(|lines| lines.contains(&place.line));
        // A change to a keyword points at the schema on the side that lacks it, and at the keyword on
        // the other.
        let places =
            || finding.related.iter().map(|related| &related.place).chain([&finding.place]);
        let is_the_change = |(line, keyword): &(u32, String)| {
            *line == place.line
                && places().any(|excerpt| excerpt.text.contains(&format!("{keyword}:")))
        };
        let is_unknown = is_unknown
            || (finding.change.is_some() && self.read.unknown_keywords.iter().any(is_the_change));
        // The rule on copies has weighed each of its differences against the template.
        is_unknown && !finding.rule.compares_copies()
    }

    fn as_written(&self, place: &Excerpt) -> Excerpt {
        let start = self.written.offset(Position { line: place.line, column: place.column });
        Excerpt::at(&self.written, start..start + place.marked.len())
    }
}
