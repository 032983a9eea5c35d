//! Which of a project's packages belong in a file of generated OpenAPI.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_generate::codegen::CodeGenerator;
use crdvet_generate::codegen::openapi::{Definitions, MissingModels, ModelDifference};
use crdvet_generate::{Committed, Comparable, Difference, Drift, Fact};
use crdvet_gosource::files::{ancestors, folder_of, join, name_of};
use crdvet_gosource::openapi::{self, AbsentPackage, OpenApiUsage};
use crdvet_gosource::{Program, SourceFiles, is_version_name};

use super::generated_openapi::{
    files_below, is_project_code, mentions, outermost_module_file, source_path,
};
use crate::{File, Store};

impl File {
    /// Compares generated OpenAPI with its Go types, whether or not those are among the inputs.
    pub fn compare_models(&self, program: &Program<'_>, tree: Arc<Tree>) -> (Definitions, Drift) {
        let path = self.go_path();
        let nearby = self.store.tagged_beside_models(program, &path, &tree);
        let nearby: Vec<_> = nearby.iter().map(String::as_str).collect();
        let definitions = Definitions::new(program, &path, tree, &nearby);
        let mut drift = definitions.compare(&Committed::default());
        self.pass_over_other_apis(program, &mut drift);
        (definitions, drift)
    }

    /// Drops the packages that this file lacks and that the generator is not meant to read.
    pub(super) fn pass_over_other_apis(&self, program: &Program<'_>, drift: &mut Drift) {
        let absent = |difference: &Difference| match &difference.fact {
            Fact::Model(ModelDifference::Missing(MissingModels { absent, .. })) => absent.clone(),
            _ => None,
        };
        let all: Vec<_> = drift.differences.iter().filter_map(absent).collect();
        if all.is_empty() {
            return;
        }
        let meant = self.generated_for(program, all);
        let is_meant = |absent: AbsentPackage| {
            meant.iter().any(|other| other.package.folder == absent.package.folder)
        };
        drift.differences.retain(|difference| absent(difference).is_none_or(is_meant));
    }

    /// Those of the packages whose models belong in this generated file: a script hands them to the generator, or
    /// the file's server needs them.
    fn generated_for(
        &self,
        program: &Program<'_>,
        absent: Vec<AbsentPackage>,
    ) -> Vec<AbsentPackage> {
        let (store, path) = (&self.store, self.go_path());
        let Some(top) = outermost_module_file(store, Path::new(&path)) else { return Vec::new() };
        let top = top.parent().unwrap_or(&top);
        let all = files_below(store, top);
        let scripts =
            all.iter().filter(|file| file.extension().is_some_and(|extension| extension == "sh"));
        let scripts: Vec<_> =
            scripts.filter_map(|file| String::from_utf8(store.read(file).ok()?).ok()).collect();
        let inside = |folder: &str| {
            Path::new(folder).strip_prefix(top).ok().map(crate::disk::slashed).unwrap_or_default()
        };
        let output = inside(folder_of(&path));
        let (mut named, mut others): (Vec<_>, Vec<_>) = absent.into_iter().partition(|absent| {
            scripts
                .iter()
                .any(|script| script_reads(script, &output, &inside(&absent.package.folder)))
        });
        others.retain(|absent| !absent.is_for_crds);
        if !others.is_empty() {
            named.extend(self.needed_by_server(program, &all, others));
        }
        named
    }

    /// The server imports them, and no other generated file among `all` has them. With no user at hand, it is the
    /// other versions of the file's APIs.
    fn needed_by_server(
        &self,
        program: &Program<'_>,
        all: &[PathBuf],
        mut absent: Vec<AbsentPackage>,
    ) -> Vec<AbsentPackage> {
        let (store, path) = (&self.store, self.go_path());
        let all: Vec<_> = all.iter().map(PathBuf::as_path).collect();
        let mentions = mentions(store, &all);
        let usage = openapi::usage(program, &path, &mentions);
        absent.retain(|absent| match usage {
            OpenApiUsage::NoUser => absent.is_sibling,
            OpenApiUsage::ToolsOnly | OpenApiUsage::Unused => false,
            OpenApiUsage::Served => {
                openapi::links_package(program, &path, &mentions, &absent.package.folder)
            }
        });
        let others = all.iter().filter(|other| is_project_code(store, other));
        for other in others {
            if absent.is_empty() {
                break;
            }
            let Some(bytes) =
                store.read(other).ok().filter(|bytes| openapi::declares_definitions(bytes))
            else {
                continue;
            };
            let tree = openapi::read_outside_dependencies(store, &source_path(store, other), bytes);
            let models =
                openapi::Generated::of(&tree).into_iter().flat_map(|generated| &generated.models);
            for go_type in models.filter_map(|model| model.go_type.as_ref()) {
                absent.retain(|absent| absent.package.import_path != go_type.import_path);
            }
        }
        absent
    }
}

impl Store {
    /// The folders `ROOT/GROUP/VERSION` with a generator's tags, for each root that has models in a generated file.
    fn tagged_beside_models(&self, program: &Program<'_>, path: &str, tree: &Tree) -> Vec<String> {
        let Some(module) = program.module(folder_of(path)) else { return Vec::new() };
        let models = openapi::Generated::of(tree).into_iter().flat_map(|file| &file.models);
        let paths: BTreeSet<_> =
            models.filter_map(|model| Some(&model.go_type.as_ref()?.import_path)).collect();
        let folders: Vec<_> =
            paths.into_iter().filter_map(|path| module.project_folder(path)).collect();
        let is_version = |folder: &String| is_version_name(name_of(folder));
        let below = |folder: &str| {
            self.subfolders(folder).iter().map(|name| join(folder, name)).collect::<Vec<_>>()
        };
        let groups =
            folders.iter().filter(|folder| is_version(folder)).map(|folder| folder_of(folder));
        let roots: BTreeSet<_> =
            groups.clone().map(folder_of).filter(|root| program.module(root).is_some()).collect();
        let groups: BTreeSet<_> =
            roots.into_iter().flat_map(below).chain(groups.map(str::to_owned)).collect();
        let has_tags = |folder: &String| {
            let code =
                SourceFiles::list(self, folder).into_iter().filter(|name| name.ends_with(".go"));
            let mut texts = code.filter_map(|name| SourceFiles::read(self, &join(folder, &name)));
            !folders.contains(folder) && texts.any(|bytes| CodeGenerator::may_be_asked_in(&bytes))
        };
        groups.iter().flat_map(|group| below(group)).filter(is_version).filter(has_tags).collect()
    }

    /// The names of the folders directly in one.
    fn subfolders(&self, folder: &str) -> Vec<String> {
        let name = |part: &std::ffi::OsStr| part.to_str().map(str::to_owned);
        let names: BTreeSet<_> = match self {
            Self::Disk => {
                let entries = Path::new(folder).read_dir().into_iter().flatten().flatten();
                let folders =
                    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
                folders.filter_map(|entry| name(&entry.file_name())).collect()
            }
            _ => {
                let first =
                    |file: PathBuf| name(file.strip_prefix(folder).ok()?.parent()?.iter().next()?);
                files_below(self, Path::new(folder)).into_iter().filter_map(first).collect()
            }
        };
        names.into_iter().collect()
    }
}

/// Whether a shell script writes to the `output` folder with openapi-gen, from a package. Both folders are given
/// from the top of the project. Variables are not expanded, so a word counts if it ends in the folder.
fn script_reads(script: &str, output: &str, package: &str) -> bool {
    let joined = script.replace("\\\r\n", " ").replace("\\\n", " ");
    joined.lines().filter(|line| !line.trim_start().starts_with('#')).any(|command| {
        let words = || {
            command.split([' ', '\t', '"', '\'', ',', '=']).map(|word| word.trim_end_matches('/'))
        };
        let names = |folder: &str| {
            words().any(|word| word == folder || word.ends_with(&format!("/{folder}")))
        };
        // `gen_openapi` of kube_codegen.sh takes every package with the tag below a folder.
        let is_below_a_root = || ancestors(package).filter(|root| !root.is_empty()).any(names);
        let reads = (command.contains("openapi-gen") && names(package))
            || (command.contains("gen_openapi") && is_below_a_root());
        reads && names(output)
    })
}
