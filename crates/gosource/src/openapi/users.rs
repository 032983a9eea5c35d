//! Whether an API server serves a generated file. Many projects run openapi-gen only to make SDKs or
//! apply configurations, and go.mod does not tell them apart; the code that uses the function does.

use std::collections::BTreeSet;
use std::sync::Arc;

use memchr::memmem;

use super::FUNCTION;
use crate::files::{folder_of, name_of};
use crate::package::GoPackage;
use crate::program::Program;
use crate::syntax::{ExprKind, GoFile, Node, TokenKind};

/// Parts of the names by which definitions reach a server: k8s.io/apiserver's `DefaultOpenAPIConfig` and
/// `Config.OpenAPIConfig` with their v3 forms, apiserver-runtime's `WithOpenAPIDefinitions`, and the
/// control plane's `BuildGenericConfig`.
const SERVER_WORDS: [&str; 4] =
    ["OpenAPIConfig", "OpenAPIV3Config", "WithOpenAPI", "BuildGenericConfig"];

/// What one Go file has to do with generated OpenAPI.
#[derive(Debug)]
pub struct Mentions {
    /// The packages whose `GetOpenAPIDefinitions` it uses.
    uses: BTreeSet<UsedPackage>,
    configures_server: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum UsedPackage {
    Same,
    Imported(String),
    /// The qualifier is no import's name or last path element, so it may be any of these.
    OneOf(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenApiUsage {
    /// The server may be in another project.
    NoUser,
    /// Nothing uses it, and the project's server serves another generated file.
    Unused,
    /// Its users are no servers, and no server is linked with them.
    ToolsOnly,
    Served,
}

/// A package near those that have models in a generated file, whose tags select kinds, and that has no model there.
#[derive(Clone)]
pub struct AbsentPackage {
    pub package: Arc<GoPackage>,
    /// It is another version of an API that has models.
    pub is_sibling: bool,
    /// The packages of CRDs often carry the tag for another generated file, or for none.
    pub is_for_crds: bool,
}

impl Mentions {
    /// `None` unless the file uses the generated function or configures a server. Two searches rule
    /// out most files.
    pub fn find(bytes: &[u8]) -> Option<Self> {
        let has = |word: &str| memmem::find(bytes, word.as_bytes()).is_some();
        if !(has("OpenAPI") || has("BuildGenericConfig")) {
            return None;
        }
        // A generated file is large, and names the function only where it declares it.
        let is_use = |at: usize| !bytes[..at].ends_with(b"\nfunc ");
        if !memmem::find_iter(bytes, FUNCTION).any(is_use) && !SERVER_WORDS.into_iter().any(has) {
            return None;
        }
        let file = GoFile::parse(String::new(), bytes.to_vec());
        let imports = file.import_paths();
        let imported = |qualifier| Some(UsedPackage::Imported(imports.get(qualifier)?.to_string()));
        let mut uses = BTreeSet::new();
        let walked = file.walk(|node| {
            let Node::Expr(expression) = node else { return };
            match &expression.kind {
                ExprKind::Name(FUNCTION) => {
                    uses.extend(imported(".").into_iter().chain([UsedPackage::Same]))
                }
                ExprKind::Selector { operand, name: FUNCTION } => {
                    let paths = file.imports.iter().map(|import| import.path.clone());
                    let package = operand.name().and_then(imported);
                    uses.insert(package.unwrap_or_else(|| UsedPackage::OneOf(paths.collect())));
                }
                _ => {}
            }
        });
        let is_server_word = |name: &str| SERVER_WORDS.iter().any(|part| name.contains(part));
        // Code that cannot be read may be a server's.
        let configures_server =
            walked.is_err() || file.words(TokenKind::Identifier).any(is_server_word);
        Some(Self { uses, configures_server })
    }
}

/// Judges the generated file at a path by the mentions in other files, which are given with their paths.
///
/// The function may reach a server indirectly, as an argument or inside a wrapper. So a user also
/// counts as a server if it imports a package that configures one, or if such a package imports it.
pub fn usage(program: &Program<'_>, generated: &str, files: &[(String, Mentions)]) -> OpenApiUsage {
    let folder = folder_of(generated);
    let users = user_folders(program, generated, files);
    let servers = without_tests(files).filter(|(_, mentions)| mentions.configures_server);
    let servers: BTreeSet<_> = servers.map(|(path, _)| folder_of(path)).collect();
    if users.is_empty() {
        let is_same_module = |path: &str| {
            let [ours, theirs] = [folder, folder_of(path)].map(|folder| program.module(folder));
            ours.zip(theirs).is_some_and(|(ours, theirs)| ours.folder() == theirs.folder())
        };
        let serves_another = without_tests(files).any(|(path, mentions)| {
            mentions.configures_server && !mentions.uses.is_empty() && is_same_module(path)
        });
        return if serves_another { OpenApiUsage::Unused } else { OpenApiUsage::NoUser };
    }
    let is_library =
        |user: &&str| program.package(user).is_some_and(|package| package.name != "main");
    let is_served = !users.is_disjoint(&servers)
        || leads_to(program, &users, &servers, folder)
        || leads_to(program, &servers, &users.iter().copied().filter(is_library).collect(), folder);
    if is_served { OpenApiUsage::Served } else { OpenApiUsage::ToolsOnly }
}

/// Whether a user of the generated file imports the package in a folder, as it must to serve its kinds.
pub fn links_package(
    program: &Program<'_>,
    generated: &str,
    files: &[(String, Mentions)],
    folder: &str,
) -> bool {
    let users = user_folders(program, generated, files);
    leads_to(program, &users, &BTreeSet::from([folder]), folder_of(generated))
}

fn user_folders<'f>(
    program: &Program<'_>,
    generated: &str,
    files: &'f [(String, Mentions)],
) -> BTreeSet<&'f str> {
    let folder = folder_of(generated);
    let import_path = program.import_path_of(folder);
    let is_user = |(path, mentions): &&(String, Mentions)| {
        mentions.uses.iter().any(|used| match used {
            UsedPackage::Same => folder_of(path) == folder,
            UsedPackage::Imported(path) => *path == import_path,
            UsedPackage::OneOf(paths) => paths.contains(&import_path),
        })
    };
    without_tests(files).filter(is_user).map(|(path, _)| folder_of(path)).collect()
}

fn without_tests(files: &[(String, Mentions)]) -> impl Iterator<Item = &(String, Mentions)> {
    files.iter().filter(|(path, _)| !name_of(path).ends_with("_test.go"))
}

/// Whether a package in `from` imports one in `to`, directly or through other packages of the
/// project. All are given as folders. The generated package is not followed, since it imports only
/// types.
pub(super) fn leads_to(
    program: &Program<'_>,
    from: &BTreeSet<&str>,
    to: &BTreeSet<&str>,
    generated: &str,
) -> bool {
    if to.is_empty() {
        return false;
    }
    let mut seen = BTreeSet::from([generated.to_owned()]);
    let mut pending: Vec<_> = from.iter().filter_map(|folder| program.package(folder)).collect();
    while let Some(package) = pending.pop() {
        let imports = package.files.iter().flat_map(|file| &file.imports);
        let folders =
            imports.filter_map(|import| package.module.as_ref()?.project_folder(&import.path));
        for folder in folders {
            if to.contains(folder.as_str()) {
                return true;
            }
            if seen.insert(folder.clone()) {
                pending.extend(program.package(&folder));
            }
        }
    }
    false
}
