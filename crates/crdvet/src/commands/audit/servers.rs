//! An API server's Go: its generated OpenAPI beside its types, and the code that sets it up.

use std::cell::LazyCell;
use std::sync::Arc;

use crdvet_document::{Node, Position, Tree};
use crdvet_generate::Comparable;
use crdvet_generate::codegen::openapi::Definitions;
use crdvet_gosource::{Dependencies, Program};

use crdvet_rules::{self as rules, FileId, SourceLine};
use foldhash::HashMap;

use super::Audit;
use crate::workspace::confined;

impl Audit<'_> {
    pub(super) fn check_servers(&mut self) {
        for file in self.scan.files.iter().filter(|file| file.value.is_generated_go) {
            match self.workspace.tree(file.id) {
                Ok(tree) => self.compare_models(file.id, &tree),
                Err(cause) => self.checked.add(file.id, [rules::input::unreadable(cause)]),
            }
        }

        let inputs: Vec<_> = self.scan.skipped_of_project().collect();
        for (file, missing) in self.workspace.missing_v3_configs(&inputs) {
            self.checked.add(file, self.settings.engine.check_server_setup(&missing));
        }
    }

    fn compare_models(&mut self, id: FileId, tree: &Arc<Tree>) {
        let (workspace, file) = (self.workspace, self.workspace.file(id));
        // What is in a module cache differs from machine to machine, and `audit`'s findings must not.
        let program = Program::new(&file.store, Dependencies::Unread);
        let (definitions, drift) =
            match confined(|| file.compare_models(&program, Arc::clone(tree))) {
                Ok(compared) => compared,
                Err(failure) => return self.checked.add(id, [failure]),
            };
        let path = file.go_path();
        let file_id = |target: &str| workspace.neighbour(id, &way_from(&path, target));
        self.lead_to_fields((id, tree), &definitions, &file_id);
        self.checked
            .add(id, self.settings.engine.check_stale_models(tree, &drift.differences, &file_id));
        let unparsed = definitions.coverage().unwrap_or_default().unparsed;
        self.checked.notices.extend(unparsed.iter().map(|path| {
            let (broken, generated) = (workspace.name(file_id(path)), &file.name);
            format!("{broken} does not parse, so its package was not compared with {generated}")
        }));
    }

    /// Gives the findings about a field of a generated model the line of Go that a person edits.
    fn lead_to_fields(
        &mut self,
        (id, tree): (FileId, &Tree),
        definitions: &Definitions,
        file_id: &dyn Fn(&str) -> FileId,
    ) {
        // A model's nodes are in its function, far from its key, so the tree is not in the order of the text.
        let by_start = LazyCell::new(|| {
            let nodes = tree.documents().flat_map(Node::descendants);
            let with_keys = nodes.flat_map(|node| [node.key(), Some(node)]).flatten();
            with_keys.map(|node| (node.span().start, node)).collect::<HashMap<_, _>>()
        });
        let findings = self.checked.findings.iter_mut();
        for found in findings.filter(|found| found.file == id && found.facts.field.is_some()) {
            let place = Position { line: found.facts.place.line, column: found.facts.place.column };
            let node = by_start.get(&tree.offset(place)).map(|node| node.value().unwrap_or(*node));
            if let Some(site) = node.and_then(|node| definitions.source(node)) {
                let (file, place) = (file_id(&site.file.path), rules::go::excerpt_of(&site));
                Arc::make_mut(&mut found.facts).source = Some(Box::new(SourceLine { file, place }));
            }
        }
    }
}

/// From the folder of one file to another file.
fn way_from(file: &str, target: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (file.split('/').collect(), target.split('/').collect());
    let folders = &from[..from.len() - 1];
    let shared = folders.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(folders.len() - shared) + &to[shared..].join("/")
}
