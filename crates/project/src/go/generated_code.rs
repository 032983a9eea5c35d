//! The files that code-generator and openapi-gen write, beside what the project's types call for.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crdvet_document::Tree;
use crdvet_generate::codegen::openapi::Coverage;
use crdvet_generate::codegen::{CodeContext, CodeGenerator, ExpectedFile};
use crdvet_generate::{Committed, Drift};
use crdvet_gosource::{Program, SourceFiles};
use crdvet_rules::FileId;
use foldhash::HashMap;

use super::{GoProject, Originals};
use crate::Sources;
use crate::parallel::InParallel;
use crate::recipes::RecipeKind;

pub struct ComparedCode {
    pub generator: CodeGenerator,
    pub file: FileId,
    /// `None` if there is no such file. It is kept only if it differs.
    pub committed: Option<Arc<Tree>>,
    pub drift: Drift,
    pub coverage: Option<Coverage>,
}

impl ComparedCode {
    /// Generated OpenAPI may hold nothing but the models of other modules.
    pub fn has_checked_anything(&self) -> bool {
        !self.drift.differences.is_empty()
            || self.coverage.as_ref().is_none_or(|models| models.compared > 0)
    }
}

pub(super) fn signed(
    sources: &Sources,
    listed: &HashMap<String, FileId>,
) -> Vec<(CodeGenerator, String)> {
    let with_signer =
        |(path, id): (&String, &FileId)| Some((sources.go_outline(*id)?.signer?, path.clone()));
    let code = listed.iter().filter(|(path, _)| path.ends_with(".go") || path.ends_with(".proto"));
    let mut signed: Vec<_> = code.map_in_parallel(with_signer).flatten().collect();
    signed.sort();
    signed
}

impl GoProject<'_> {
    /// Runs the model of each generator whose output is committed, whether or not a script still runs it.
    pub fn compare_generated_code(
        &self,
        program: &Program<'_>,
        originals: &Originals,
    ) -> Vec<ComparedCode> {
        let mut generators: Vec<_> = self.signed.iter().map(|(generator, _)| *generator).collect();
        generators.dedup();
        let tagged = Vec::from_iter(self.packages_with(|outline| outline.may_hold_generator_tags));
        let texts = OnceLock::new();
        let scripts = || Arc::clone(texts.get_or_init(|| self.script_texts()));
        let context =
            CodeContext { program, outputs: &self.signed, tagged: &tagged, scripts: &scripts };
        let expected = generators.into_iter().map_in_parallel(|generator| {
            let files = generator.expected(&context).into_iter();
            files.map(|file| (generator, file)).collect::<Vec<_>>()
        });
        let left_over = self.left_over_copies(program).into_iter();
        let left_over = left_over.map(|file| (CodeGenerator::Deepcopy, file));
        let crds = || originals.trees();
        let compare = |(generator, ExpectedFile { path, content }): (_, ExpectedFile)| {
            if self.listed(&path).is_none() && !self.would_keep(&path) {
                return None;
            }
            let committed = self.read(&path).map(|bytes| Arc::new(Tree::of_go_text(bytes)));
            let file = committed.as_deref();
            let mut drift = content.compare(&Committed { file, siblings: &[], crds: Some(&crds) });
            let (id, coverage) = (self.id_of(&path), content.coverage());
            self.sources.file(id).pass_over_other_apis(program, &mut drift);
            let committed = committed.filter(|_| !drift.differences.is_empty());
            Some(ComparedCode { generator, file: id, committed, drift, coverage })
        };
        expected.flatten().chain(left_over).map_in_parallel(compare).flatten().collect()
    }

    fn script_texts(&self) -> Arc<[String]> {
        let scripts = self.repository.recipe_files().into_iter();
        let scripts = scripts.filter(|(kind, _)| *kind != RecipeKind::GoGenerate);
        let texts = scripts.filter_map(|(_, id)| self.sources.bytes(id).ok());
        texts.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
    }

    /// Whether the project would commit a file that is not among the inputs, if a generator wrote it.
    fn would_keep(&self, path: &str) -> bool {
        let in_work_tree = self.store.in_work_tree(&self.sources.file(self.id_of(path)).path);
        !self.sources.statements.excludes(&in_work_tree, false)
            && self.repository.recipes().remover_of(path).is_none()
            && !self.store.is_ignored(Path::new(path))
    }
}
