//! code-generator's deepcopy-gen (cmd/deepcopy-gen/generators/deepcopy.go): which types it gives methods.
//! How it copies them is [`Dialect::Gengo`].

use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_gosource::{GoPackage, Program, TypeRef};

use super::left_over::LeftOver;
use super::loader::Loader;
use super::observed::Evidence;
use super::planner::Planner;
use super::types::{Dialect, Interfaces, Receiver};
use super::{CopyFile, Run};
use crate::codegen::ExpectedFile;
use crate::codegen::scheme::{Target, first_word};
use crate::codegen::tags::{Comments, Tag};
use crate::{Committed, Comparable, Drift};

const ENABLED: &str = "k8s:deepcopy-gen";
const INTERFACES: &str = "k8s:deepcopy-gen:interfaces";
const NON_POINTER: &str = "k8s:deepcopy-gen:nonpointer-interfaces";

/// One package's file, with all of the generator's, which show how types with no source are copied.
struct WithSiblings {
    file: CopyFile,
    siblings: Arc<[Tree]>,
}

pub(crate) fn deepcopy_gen_files(program: &Program<'_>, targets: Vec<Target>) -> Vec<ExpectedFile> {
    let packages: Vec<_> = targets.iter().filter_map(|target| target.package.clone()).collect();
    let mut loader = Loader::new(program, &packages, Dialect::Gengo);
    let roots: Vec<_> =
        packages.iter().map(|package| loader.root(package, enabled_types(package))).collect();
    let run = Run::new(loader.finish(), roots, Dialect::Gengo, None);
    let texts = targets.iter().filter_map(|target| program.files().read(&target.path));
    let siblings: Arc<[Tree]> = texts.map(Tree::of_go_text).collect();

    let no_evidence = Evidence::default();
    let mut planner = Planner::new(&run.types, &no_evidence, Dialect::Gengo);
    let mut roots = run.roots.iter().enumerate();
    let mut expected = Vec::new();
    for Target { path, package, is_committed } in targets {
        let root = package.as_ref().and_then(|_| roots.next());
        let file = root.map(|(index, root)| CopyFile {
            run: Arc::clone(&run),
            root: index,
            plan: planner.plan(root),
        });
        // A package whose methods are all written by hand may still get those for its interfaces.
        let content: Box<dyn Comparable> = match file {
            Some(file)
                if !file.plan.is_empty() || is_committed && !file.root().enabled.is_empty() =>
            {
                Box::new(WithSiblings { file, siblings: Arc::clone(&siblings) })
            }
            _ if is_committed => Box::new(LeftOver { package }),
            _ => continue,
        };
        expected.push(ExpectedFile { path, content });
    }
    expected
}

/// `Filter` and `needsGeneration`.
fn enabled_types(package: &Arc<GoPackage>) -> Vec<(TypeRef, Interfaces)> {
    let enables_all = Comments::of_package(package)
        .and_then(|comments| comments.value(ENABLED))
        .is_some_and(|value| first_word(value) == "package");
    let is_enabled = |declared: &TypeRef| match Comments::of_type(declared).value(ENABLED) {
        Some(value) => first_word(value) == "true",
        None => enables_all,
    };
    let exported = package.types().filter(|declared| {
        declared.name().starts_with(char::is_uppercase) && !declared.declaration().is_alias
    });
    let enabled = exported.filter(is_enabled).map(|declared| {
        let interfaces = interfaces_of(&declared);
        (declared, interfaces)
    });
    enabled.collect()
}

/// `deepCopyableInterfaces`.
fn interfaces_of(declared: &TypeRef) -> Interfaces {
    let comments = Comments::of_type(declared);
    let listed = comments.named(INTERFACES).flat_map(|tag| tag.value.split(','));
    let mut names: Vec<String> = (listed.filter_map(|path| first_word(path).rsplit('.').next()))
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect();
    names.sort();
    names.dedup();
    let receiver = match comments.value(NON_POINTER).map(first_word) {
        Some("true") => Receiver::Value,
        _ => Receiver::Pointer,
    };
    Interfaces::Tagged { names, receiver }
}

impl Comparable for WithSiblings {
    fn compare(&self, committed: &Committed<'_>) -> Drift {
        let siblings: Vec<_> = self.siblings.iter().collect();
        let mut drift = self.file.compare(&Committed { siblings: &siblings, ..*committed });
        // A type that is gone has no line, so its finding leads to the tag that asks for the file.
        let comments = Comments::of_package(&self.file.root().declared);
        let tag = comments.and_then(|comments| comments.named(ENABLED).next());
        for difference in drift.differences.iter_mut().filter(|found| found.source.is_none()) {
            difference.source = tag.as_ref().map(Tag::site);
        }
        drift
    }
}
