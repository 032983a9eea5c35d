//! Takes the fields whose Go type is an empty struct out of `data/pruned-object`, in every copy of a CRD.

use std::sync::Arc;

use crdvet_document::Position;
use crdvet_generate::{EmptyStructs, KindKey};
use crdvet_gosource::Program;
use crdvet_project::go::Originals;
use crdvet_rules as rules;
use crdvet_schema::{Crd, DocumentKind};
use foldhash::HashMap;

use super::Audit;

impl Audit<'_> {
    pub(super) fn excuse_empty_structs(&mut self, program: &Program<'_>, originals: &Originals) {
        let kinds: HashMap<_, _> =
            originals.kinds.iter().map(|(kind, _)| (kind.key(), kind)).collect();
        let (mut structs, mut trees) = (EmptyStructs::new(program), HashMap::default());
        let (workspace, engine) = (self.workspace, &self.settings.engine);
        self.checked.findings.retain_mut(|found| {
            if !rules::is_about_fieldless_objects(&found.facts) {
                return true;
            }
            let tree = trees.entry(found.file).or_insert_with(|| workspace.tree(found.file).ok());
            let place = Position { line: found.facts.place.line, column: found.facts.place.column };
            let document = tree.as_ref().and_then(|tree| tree.document_at(tree.offset(place)));
            let crd =
                document.filter(|&node| DocumentKind::of(node) == DocumentKind::Crd).map(Crd::new);
            let Some((crd, kind)) = crd
                .as_ref()
                .and_then(|crd| Some((crd, *kinds.get(&KindKey::new(crd.group(), crd.kind()))?)))
            else {
                return true;
            };
            let rest = engine.check_fieldless_objects(crd, |version, schema| {
                structs.is_empty(kind, version.name(), schema)
            });
            let Some(mut rest) = rest else { return false };
            // An earlier step may have found that nobody here can mend this CRD.
            if found.facts.level == rules::Level::Note {
                rest.level = rules::Level::Note;
            }
            found.facts = Arc::new(rest);
            true
        });
    }
}
