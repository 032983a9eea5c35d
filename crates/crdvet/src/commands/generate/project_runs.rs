//! `crdvet generate` with no arguments: what the project's own runs of controller-gen write.

use crdvet_document::Syntax;
use crdvet_generate::{Committed, CrdParsers, GeneratorKind};
use crdvet_gosource::{Dependencies, GeneratorRelease, Program};
use crdvet_project::go::{Editor, GoProject, Pairing, PlannedFile, module_cache, resembles_output};

use super::{
    DOWNLOAD, Draft, Obstacle, doubt_lines, nothing_written, require_modelled, require_sound_go,
};
use crate::commands::drift::{plan_notices, project_root};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::settings::Settings;
use crate::workspace::Workspace;

pub(super) fn generate(workspace: &Workspace, settings: &Settings) -> Result<Generation> {
    let project = GoProject::below(workspace, project_root(settings).to_owned())?
        .ok_or_else(nothing_to_generate)?;
    let program = Program::new(&project, Dependencies::AtHand { module_cache: module_cache() });
    let originals = project.originals(&project.kinds(&program), |_, _| true);
    let pairing = Pairing::new(&project, &originals);
    let (release, mut parsers) = (pairing.release(), CrdParsers::new(&program));
    let (mut plan, compared) = rayon::join(
        || project.plan(&program, &originals, release),
        || pairing.compare(&mut parsers),
    );
    pairing.plan_crds(&compared, &mut parsers, &mut plan);
    require_sound_go(workspace, &program, &plan.failures)?;
    if plan.files.is_empty() {
        return Err(nothing_to_generate());
    }
    let imports = pairing.imports(&program);
    let doubts = imports.doubts()?;

    let knows_layout = release >= GeneratorRelease::OLDEST
        && (project.repository.pinned_release().is_some() || pairing.stamped_release().is_some());
    let texts = plan.map(|planned, committed| text_of(workspace, planned, committed, knows_layout));
    let (mut draft, mut has_new_crd) = (Draft::default(), false);
    for (planned, text) in plan.files.iter().zip(texts) {
        let known = draft.generation.rewrites.len();
        match text {
            Some(text) => draft.add(
                workspace.file(planned.file).path.clone(),
                planned.committed.as_deref(),
                text,
            ),
            None => draft.generation.unchanged += 1,
        }
        has_new_crd |=
            planned.generator == GeneratorKind::Crd && draft.generation.rewrites.len() > known;
    }
    if !draft.generation.rewrites.is_empty() {
        require_modelled(release)?;
    }
    if !doubts.is_empty() {
        // The other files do not depend on imported schemas, and can still be written.
        if has_new_crd || draft.generation.rewrites.is_empty() {
            return Err(nothing_written(doubt_lines(&doubts)).with_help(DOWNLOAD));
        }
        let message = format!(
            "cannot tell whether the CRDs are fresh\n  {}",
            doubt_lines(&doubts).join("\n  ")
        );
        draft.generation.doubt = Some(Error::new(message).with_help(DOWNLOAD));
        return draft.finish(release);
    }
    // Where a newer module changes no CRD, git's history cannot show that they were generated again.
    draft.record(
        workspace,
        |_| imports.record(),
        || Ok(!has_new_crd && !imports.doubts_without_source()?.is_empty()),
    )?;
    let left_over = originals.strays.iter().filter(|crd| pairing.is_left_over(crd));
    let notices = &mut draft.generation.notices;
    notices.extend(left_over.map(|crd| {
        format!(
            "no Go type makes {} any more; remove it from {}",
            crd.name(),
            workspace.name(crd.file)
        )
    }));
    notices.extend(plan_notices(workspace, &project, &plan));
    draft.finish(release)
}

/// `None` for a file that stays as it is.
fn text_of(
    workspace: &Workspace,
    planned: &PlannedFile,
    committed: &Committed<'_>,
    knows_layout: bool,
) -> Option<Result<String, Obstacle>> {
    let obstacle = match planned.editor {
        Some(Editor::Command(line)) => Some(Obstacle::Edited(format!(
            "{}:{} edits it",
            workspace.name(line.file),
            line.number
        ))),
        Some(Editor::Stated) => {
            Some(Obstacle::Edited("the config says that a script edits it".into()))
        }
        _ if committed.file.is_some_and(|old| !resembles_output(planned.generator, old)) => {
            Some(Obstacle::WrittenByHand)
        }
        Some(Editor::Unknown) => {
            Some(Obstacle::Edited("something has rewritten it since controller-gen did".into()))
        }
        None => None,
    };
    // A formatter may have run on Go, and what it did is no reason to write the file again.
    let is_go = committed.file.is_some_and(|old| old.syntax() == Syntax::Go);
    if obstacle.is_some() || is_go || !knows_layout && planned.generator != GeneratorKind::Crd {
        let differences = planned.content.compare(committed).differences;
        if differences
            .iter()
            .all(|difference| planned.editor.is_some() && difference.fact.may_be_an_edit())
        {
            return None;
        }
    }
    Some(obstacle.map_or_else(|| planned.content.text(committed).map_err(Obstacle::Gaps), Err))
}

fn nothing_to_generate() -> Error {
    Error::new("nothing to generate: found no run of controller-gen, and no file that it wrote")
        .with_help("run it at the top of the project, or give controller-gen's arguments: crdvet generate crd paths=./...")
}
