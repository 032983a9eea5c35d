//! The drift of generated Go, roles and webhook configurations.

use crdvet_generate::Gap;
use crdvet_project::go::{ComparedCode, Editor, GoProject, Plan};
use crdvet_rules::words::{count, listed};
use crdvet_rules::{self as rules};

use crate::checked::Checked;
use crate::workspace::Workspace;

/// Returns the gaps: what was taken as committed.
pub(super) fn report(
    workspace: &Workspace,
    project: &GoProject<'_>,
    plan: &Plan,
    checked: &mut Checked,
) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (planned, drift) in
        plan.files.iter().zip(plan.compare()).filter(|(planned, _)| !planned.is_ignored)
    {
        let (edits, differences): (Vec<_>, Vec<_>) = drift
            .differences
            .iter()
            .partition(|difference| planned.editor.is_some() && difference.fact.may_be_an_edit());
        let finding = |difference| {
            rules::drift::generated(difference, planned.committed.as_deref(), &|path| {
                project.id_of(path)
            })
        };
        checked.add(planned.file, differences.into_iter().map(finding));
        checked.files.push(planned.file);
        checked.documents += 1;
        if let Some(Editor::Command(line)) = planned.editor.filter(|_| !edits.is_empty()) {
            let (file, recipe) = (workspace.name(planned.file), workspace.name(line.file));
            checked.notices.push(format!(
                "took {} in {file} for edits after generation; {recipe}:{} rewrites it",
                count(edits.len(), "difference"),
                line.number
            ));
        }
        gaps.extend(drift.gaps);
    }
    checked.notices.extend(plan_notices(workspace, project, plan));
    gaps
}

/// The same for code-generator's files.
pub(super) fn report_code(
    project: &GoProject<'_>,
    compared: Vec<ComparedCode>,
    checked: &mut Checked,
) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for ComparedCode { file, committed, drift, .. } in compared {
        let finding = |difference| {
            rules::drift::generated(difference, committed.as_deref(), &|path| project.id_of(path))
        };
        checked.add(file, drift.differences.iter().map(finding));
        checked.files.push(file);
        checked.documents += 1;
        gaps.extend(drift.gaps);
    }
    gaps
}

/// The runs of the project's that a plan lacks.
pub(in crate::commands) fn plan_notices(
    workspace: &Workspace,
    project: &GoProject<'_>,
    plan: &Plan,
) -> impl Iterator<Item = String> {
    let passed_over: Vec<_> =
        plan.passed_over.iter().map(|generator| format!("`{}`", generator.name())).collect();
    let passed_over = (!passed_over.is_empty()).then(|| format!("passed over a run of {}, which reads Go outside this folder, or whose output goes through other programs or to a folder that only make knows", listed(&passed_over)));
    let unrecorded = project.repository.unrecorded_run().map(|line| {
        format!("{}:{} runs controller-gen in a way that `go.runs` in the config lacks, and only the config is followed", workspace.name(line.file), line.number)
    });
    passed_over.into_iter().chain(unrecorded)
}
