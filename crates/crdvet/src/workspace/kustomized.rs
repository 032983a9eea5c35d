//! Objects as the model of kustomize builds them: as text that the rules can judge, and with the way back from
//! a finding in that text to what a person wrote.

use std::sync::OnceLock;

use crdvet_deploy::kustomize::{GapCause, Object};
use crdvet_document::{Node, Position, Tree, to_yaml};
use crdvet_project::builds::{Build, BuildsOfFile, Edition, file_of};
use crdvet_project::{Origin, Repository, Store};
use crdvet_rules::{Excerpt, FileId, Finding, Related, Subject};

use super::Workspace;

const CRD: &str = "CustomResourceDefinition";

/// Down to the properties of a CRD's `status`.
const CRD_OUTLINE_DEPTH: usize = 8;

/// Some objects that come from one file, as YAML.
pub(crate) struct Printed {
    pub tree: Tree,
    resource: FileId,
    objects: Vec<Object>,
    file: OnceLock<FileId>,
}

impl Printed {
    pub fn whole(resource: FileId, object: &Object) -> Self {
        Self::new(resource, vec![object.clone()], to_yaml(&object.to_value()))
    }

    /// Without the bulk of CRDs' schemas.
    pub fn outlines(resource: FileId, objects: Vec<Object>) -> Self {
        let print = |object: &Object| match object.kind() == CRD {
            true => to_yaml(&object.to_outline(CRD_OUTLINE_DEPTH)),
            false => to_yaml(&object.to_value()),
        };
        let texts: Vec<_> = objects.iter().map(print).collect();
        Self::new(resource, objects, texts.join("---\n"))
    }

    fn new(resource: FileId, objects: Vec<Object>, text: String) -> Self {
        Self { tree: Tree::read(text.into_bytes()), resource, objects, file: OnceLock::new() }
    }

    /// Makes it a file of the run, so that findings can be in it.
    pub fn file(&self, workspace: &Workspace) -> FileId {
        *self.file.get_or_init(|| {
            let (resource, store) =
                (workspace.file(self.resource), Store::Memory(self.tree.text().as_bytes().into()));
            let origin =
                Origin::Kustomized { resource: self.resource, objects: self.objects.clone() };
            workspace.push(&store, resource.path.clone(), resource.name.clone(), origin)
        })
    }

    /// A finding names its object as it is written, so that no prefix changes its fingerprint.
    pub fn restore_subject(&self, finding: &mut Finding) {
        for object in &self.objects {
            let (kind, name) = (object.kind(), object.name());
            if finding.subject == Subject::object(&kind, &name) {
                return finding.subject = Subject::object(&kind, &object.written_name());
            } else if kind == CRD && finding.subject.is_crd(&name) {
                return finding.subject = Subject::crd(object.written_name());
            }
        }
    }

    pub fn source_of(&self, place: &Excerpt) -> Option<(FileId, Excerpt)> {
        source_of(&self.objects, &self.tree, Position { line: place.line, column: place.column })
    }

    /// Whether a finding is at a value that is not known, or that a script has yet to fill in.
    fn is_in_doubt(&self, finding: &Finding) -> bool {
        let position = Position { line: finding.place.line, column: finding.place.column };
        let Some((object, node)) = node_at(&self.objects, &self.tree, position) else {
            return true;
        };
        let (path, text) = (node.path(), node.as_str().unwrap_or_default());
        object.holes().iter().any(|hole| path.steps().starts_with(hole.path.steps()))
            || text.starts_with(['$', '<'])
            || ["${", "$(", "{{"].iter().any(|mark| text.contains(mark))
    }
}

fn node_at<'a>(
    objects: &'a [Object],
    printed: &'a Tree,
    at: Position,
) -> Option<(&'a Object, Node<'a>)> {
    let offset = printed.offset(at);
    let documents = objects.iter().zip(printed.written_documents());
    let (object, document) =
        documents.take_while(|(_, document)| document.span().start <= offset).last()?;
    Some((object, document.last_before(offset)))
}

/// The resource or the patch that wrote what is at a position of the printed objects.
pub(crate) fn source_of(
    objects: &[Object],
    printed: &Tree,
    at: Position,
) -> Option<(FileId, Excerpt)> {
    let (object, node) = node_at(objects, printed, at)?;
    let site = object.site(node.path().steps());
    let is_at_key = node.key().is_some_and(|key| key.span().start == printed.offset(at));
    let shown = site.node().key().filter(|_| is_at_key).unwrap_or(site.node());
    let (tree, span) = site.in_file(shown.span());
    Some((file_of(site.file()), Excerpt::at(tree, span)))
}

/// Says which overlay gives a finding, since its line may be in a base that others use well.
pub(crate) fn name_build(workspace: &Workspace, finding: &mut Finding, root: FileId) {
    let Ok(tree) = workspace.tree(root) else { return };
    let resources = tree.document(0).and_then(|kustomization| kustomization.get("resources"));
    let place = resources.map_or_else(Excerpt::unread, Excerpt::of);
    finding.related.push(Related { file: Some(root), place, label: "in this build".into() });
}

/// What is found of one document in all its builds. A fault that a build leaves is reported as it was found in the
/// file, with its exact place and its fix.
pub(crate) struct Reconciled<'a> {
    workspace: &'a Workspace,
    file: FileId,
    /// Each with whether some build leaves it.
    written: Vec<(&'a Finding, bool)>,
    /// What only builds have.
    pub added: Vec<(FileId, Finding)>,
}

impl<'a> Reconciled<'a> {
    pub fn new(
        workspace: &'a Workspace,
        file: FileId,
        written: impl Iterator<Item = &'a Finding>,
    ) -> Self {
        Self {
            workspace,
            file,
            written: written.map(|finding| (finding, false)).collect(),
            added: Vec::new(),
        }
    }

    pub fn leave_all(&mut self) {
        self.written.iter_mut().for_each(|(_, is_left)| *is_left = true);
    }

    /// In the order of the written findings.
    pub fn left(&self) -> Vec<bool> {
        self.written.iter().map(|(_, is_left)| *is_left).collect()
    }

    pub fn into_findings(self) -> Vec<(FileId, Finding)> {
        let left = self.written.into_iter().filter(|(_, is_left)| *is_left);
        left.map(|(finding, _)| (self.file, finding.clone())).chain(self.added).collect()
    }

    /// Takes what is found of one edition: in its printed text, or with `None` in the file itself.
    pub fn add(
        &mut self,
        edition: &Edition<'_>,
        printed: Option<&Printed>,
        findings: Vec<Finding>,
    ) {
        for mut finding in findings.into_iter().filter(|finding| !finding.rule.is_about_text()) {
            printed.inspect(|printed| printed.restore_subject(&mut finding));
            let mut is_known = false;
            for (_, is_left) in
                self.written.iter_mut().filter(|(written, _)| is_same_fault(written, &finding))
            {
                (*is_left, is_known) = (true, true);
            }
            let file = printed.map_or(self.file, |printed| {
                if is_known { self.file } else { printed.file(self.workspace) }
            });
            let is_added = |(other_file, other): &(FileId, Finding)| {
                *other_file == file && is_same_fault(other, &finding)
            };
            if !is_known && !self.added.iter().any(is_added) {
                name_build(self.workspace, &mut finding, edition.builds[0]);
                self.added.push((file, finding));
            }
        }
    }

    /// As [`Self::add`] for a CRD, which `judge` checks.
    pub fn add_crd(&mut self, edition: &Edition<'_>, judge: impl Fn(&Tree) -> Vec<Finding>) {
        if edition.changes.is_empty() {
            return self.leave_all();
        }
        let is_on_metadata = |finding: &Finding| {
            finding.field.as_ref().is_some_and(|field| field.starts_with("metadata"))
        };
        // Overlays often add a label or an annotation to each CRD. That need not cost a check of its schemas.
        let cures_nothing = self.written.iter().all(|(_, is_left)| *is_left)
            || (edition.changes_only(&["metadata", "labels"])
                && !self.written.iter().any(|(finding, _)| is_on_metadata(finding)));
        let is_outline = cures_nothing && edition.changes_only(&["metadata"]);
        let printed = match is_outline {
            true => Printed::outlines(self.file, vec![edition.object.clone()]),
            false => Printed::whole(self.file, edition.object),
        };
        let mut findings = judge(&printed.tree);
        findings.retain(|finding| !is_outline || is_on_metadata(finding));
        let is_new = |finding: &Finding| {
            !self.written.iter().any(|(written, _)| is_same_fault(written, finding))
        };
        let doubtful: Vec<_> = findings
            .extract_if(.., |finding| is_new(finding) && printed.is_in_doubt(finding))
            .collect();
        // A placeholder may make a CRD that cannot be decoded, and that hides the rest.
        if is_outline || doubtful.iter().any(|finding| finding.cause.is_some()) {
            self.leave_all();
        }
        self.add(edition, Some(&printed), findings);
    }
}

fn is_same_fault(left: &Finding, right: &Finding) -> bool {
    left.rule.id == right.rule.id
        && left.fields.len() == right.fields.len()
        && left.cause == right.cause
        && left.fingerprint("") == right.fingerprint("")
}

/// Something made from a CRD, with the builds that install the CRD in that form.
pub(crate) struct InBuilds<T> {
    pub value: T,
    pub builds: Vec<FileId>,
}

/// The forms of a CRD that judge objects differently. `None` is the written one. There is at least one.
pub(crate) fn schema_editions(
    file: FileId,
    builds: &BuildsOfFile<'_>,
    crd: Node<'_>,
) -> Vec<InBuilds<Option<Tree>>> {
    let (patched, others): (Vec<_>, Vec<_>) =
        builds.editions(crd).into_iter().partition(Edition::changes_schema);
    let written = (patched.is_empty() || !others.is_empty()).then(|| InBuilds {
        value: None,
        builds: others.into_iter().flat_map(|edition| edition.builds).collect(),
    });
    let print = |edition: Edition<'_>| InBuilds {
        value: Some(Printed::whole(file, edition.object).tree),
        builds: edition.builds,
    };
    written.into_iter().chain(patched.into_iter().map(print)).collect()
}

/// An object must pass one schema of each of these lists. A build that has the CRD decides for its own objects.
/// Any other object may go to a cluster with any form of it.
pub(crate) fn schema_choices<'s, T>(
    schemas: &'s [InBuilds<T>],
    builds: &[FileId],
) -> Vec<Vec<&'s T>> {
    let shared: Vec<_> = schemas
        .iter()
        .filter(|schema| schema.builds.iter().any(|root| builds.contains(root)))
        .collect();
    match shared.is_empty() {
        true => vec![schemas.iter().map(|schema| &schema.value).collect()],
        false => shared.into_iter().map(|schema| vec![&schema.value]).collect(),
    }
}

/// A pass must not read as if a kustomization would build, when the model has had to leave out a step.
pub(crate) fn failure_notices(workspace: &Workspace, repository: &Repository) -> Vec<String> {
    let notice = |build: &Build| {
        let is_all_at_hand = build.gaps.iter().all(|gap| matches!(gap.cause, GapCause::Failure(_)));
        let gap = build.gaps.first().filter(|_| is_all_at_hand && !build.is_component)?;
        let GapCause::Failure(failure) = gap.cause else { return None };
        let (tree, span) = gap.site.in_file(gap.site.node().span());
        let (file, line) =
            (workspace.name(file_of(gap.site.file())), tree.position(span.start).line);
        Some(format!(
            "kustomize would fail at {file}:{line}, where {failure}; the rest was checked without that step"
        ))
    };
    let builds = if workspace.settings.renders { Vec::new() } else { repository.builds() };
    std::collections::BTreeSet::from_iter(builds.into_iter().filter_map(notice))
        .into_iter()
        .collect()
}
