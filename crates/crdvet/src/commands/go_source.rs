//! Leads findings and changes in generated CRDs to the Go that they come from.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use crdvet_document::{Node, Position, Tree};
use crdvet_generate::{ApiKind, CrdParsers, KindKey, Provenance};
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_project::go::GoProject;
use crdvet_rules::{self as rules, FileId};
use crdvet_schema::{Crd, DocumentKind};
use foldhash::{HashMap, HashSet};

use crate::checked::{Checked, Found};
use crate::locate::NodeFinder;
use crate::workspace::{Workspace, confined};

pub(super) type CrdFiles = [(FileId, Arc<Tree>)];

/// For files whose Go, if they have any, is in the module around them.
pub(super) fn lead_from_module(workspace: &Workspace, files: &CrdFiles, checked: &mut Checked) {
    let first = concerned(files, checked).next();
    lead_with(first.and_then(|file| GoProject::around(workspace, file)), files, checked);
}

pub(super) fn lead_from_working_folder(
    workspace: &Workspace,
    files: &CrdFiles,
    checked: &mut Checked,
) {
    let first = concerned(files, checked).next();
    lead_with(first.and_then(|_| GoProject::below(workspace, ".".into()).ok()?), files, checked);
}

/// The files that hold both a generated CRD and a finding.
fn concerned(files: &CrdFiles, checked: &Checked) -> impl Iterator<Item = FileId> {
    let flagged: HashSet<_> = checked.findings.iter().map(|found| found.file).collect();
    let is_concerned = move |(id, tree): &&(FileId, Arc<Tree>)| {
        flagged.contains(id) && tree.documents().any(is_generated_crd)
    };
    files.iter().filter(is_concerned).map(|(id, _)| *id)
}

fn is_generated_crd(document: Node<'_>) -> bool {
    DocumentKind::of(document) == DocumentKind::Crd && Provenance::of(document).is_generated
}

/// The findings stand without their sources, so a failure here costs nothing more.
fn lead_with(project: Option<GoProject<'_>>, files: &CrdFiles, checked: &mut Checked) {
    let Some(project) = project else { return };
    let _ = confined(|| {
        let program = Program::new(&project, Dependencies::Unread);
        let kinds = project.kinds(&program);
        lead(&project, &kinds, &mut CrdParsers::new(&program), files, &mut checked.findings);
    });
}

pub(super) fn lead(
    project: &GoProject<'_>,
    kinds: &[ApiKind],
    parsers: &mut CrdParsers<'_>,
    files: &CrdFiles,
    findings: &mut [Found],
) {
    let mut finders: HashMap<_, _> =
        files.iter().map(|(id, tree)| (*id, NodeFinder::new(tree))).collect();
    let kinds: HashMap<_, _> = kinds.iter().map(|kind| (kind.key(), kind)).collect();
    let mut generated = HashMap::default();
    for found in findings
        .iter_mut()
        .filter(|found| found.facts.source.is_none() && found.facts.rule.is_about_schemas())
    {
        let place = Position { line: found.facts.place.line, column: found.facts.place.column };
        let Some(node) = finders.get_mut(&found.file).and_then(|finder| finder.node_at(place))
        else {
            continue;
        };
        let document = node.document();
        let crd = match generated.entry((found.file, document.span().start)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                is_generated_crd(document).then(|| Crd::new(document)).and_then(|crd| {
                    let kind = *kinds.get(&KindKey::new(crd.group(), crd.kind()))?;
                    let release =
                        Provenance::of(document).release().unwrap_or(GeneratorRelease::NEWEST);
                    Some(parsers.of(release).crd(&kind.narrowed(Some((
                        &project.repository.sources.whole_path(found.file),
                        &crd,
                    )))))
                }),
            ),
        };
        if let Some(source) = crd.as_ref().and_then(|crd| crd.source(node)) {
            rules::go::lead_to_source(
                Arc::make_mut(&mut found.facts),
                &source,
                project.id_of(&source.site.file.path),
            );
        }
    }
}
