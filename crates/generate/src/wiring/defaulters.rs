//! Defaulting functions that nothing calls (`getManualDefaultingFunctions` in code-generator's defaulter-gen).

use std::sync::Arc;

use crdvet_gosource::files::folder_of;
use crdvet_gosource::syntax::{Function, GoFile, Node, Site, TypeExpr};
use crdvet_gosource::{GoPackage, is_version_name};
use foldhash::HashSet;

use super::Wiring;
use super::scope::{FileScope, hidden_files};
use crate::codegen::CodeGenerator;
use crate::codegen::tags::Comments;

pub struct IdleDefaulter {
    pub function: Site,
    /// The type of its parameter.
    pub type_name: String,
    pub reason: IdleReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdleReason {
    /// It is not named `SetDefaults_TYPE`.
    Name,
    /// It does not take one pointer and return nothing.
    Signature,
    /// Its package lacks `+k8s:defaulter-gen`.
    Untagged,
    /// The generated file is stale, or no type that the tag selects holds this one.
    Unreached,
    /// Generated code calls it, but nothing calls `RegisterDefaults`.
    Unregistered,
}

const TAG: &str = "k8s:defaulter-gen";
const REGISTER: &str = "RegisterDefaults";

pub(super) fn idle(wiring: &Wiring<'_>) -> Vec<IdleDefaulter> {
    let outputs = wiring.outputs.iter().filter(|(signer, _)| *signer == CodeGenerator::Defaulter);
    let with_output: HashSet<_> = outputs.map(|(_, path)| folder_of(path)).collect();
    let mut suspects = Vec::new();
    for package in wiring.whole_packages() {
        let is_tagged = Comments::of_package(package).is_some_and(|doc| doc.value(TAG).is_some());
        if is_tagged || !with_output.is_empty() && is_version_name(&package.name) {
            let has_output = with_output.contains(&*package.folder);
            suspects.extend(idle_within(wiring, package, is_tagged, has_output));
        }
    }
    let words: Vec<_> = suspects.iter().flat_map(IdleDefaulter::ways_in).collect();
    let users = if words.is_empty() { Vec::new() } else { (wiring.search)(&words) };
    suspects.retain(|suspect| {
        let import_path = wiring.program.import_path_of(folder_of(&suspect.function.file.path));
        let imports_it =
            |file: &&Arc<GoFile>| file.imports.iter().any(|import| import.path == import_path);
        let ways_in = suspect.ways_in();
        !users
            .iter()
            .filter(imports_it)
            .any(|file| ways_in.iter().any(|word| file.text.contains(word)))
    });
    suspects
}

impl IdleDefaulter {
    /// What another package would write to have it called.
    fn ways_in(&self) -> Vec<String> {
        let mut words = vec![format!(".{}", self.function.text())];
        if self.reason == IdleReason::Unregistered {
            words.extend([format!(".{REGISTER}"), ".SetObjectDefaults_".to_owned()]);
        }
        words
    }
}

/// Those that their own package does not call.
fn idle_within(
    wiring: &Wiring<'_>,
    package: &Arc<GoPackage>,
    is_tagged: bool,
    has_output: bool,
) -> Vec<IdleDefaulter> {
    let declared = package
        .files
        .iter()
        .flat_map(|file| file.functions.iter().map(move |function| (file, function)));
    let candidates: Vec<_> =
        declared.filter(|(_, function)| is_named_as_defaulter(function)).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let generated = hidden_files(wiring.program, package, "Default");
    let (Some(by_hand), Some(by_generator)) =
        (names_used_in(&package.files), names_used_in(&generated))
    else {
        return Vec::new();
    };
    let has_scheme =
        package.files.iter().chain(&generated).any(|file| file.text.contains("AddKnownTypes("));
    let is_registered = [&by_hand, &by_generator].iter().any(|names| names.contains(REGISTER))
        || by_hand.iter().any(|name| name.starts_with("SetObjectDefaults_"));
    let mut idle = Vec::new();
    for (file, function) in
        candidates.into_iter().filter(|(_, function)| !by_hand.contains(&*function.name))
    {
        let Some(parameter) = function.signature.parameters.first() else { continue };
        let Some(type_name) = parameter.definition.pointee_name().map(|name| name.name.clone())
        else {
            continue;
        };
        let scope = FileScope::new(wiring.program, package, file);
        let is_of_this_api = scope.element_type(&parameter.definition).is_some();
        let reason = if by_generator.contains(&*function.name) {
            let is_first =
                idle.iter().all(|known: &IdleDefaulter| known.reason != IdleReason::Unregistered);
            (has_scheme && !is_registered && is_first).then_some(IdleReason::Unregistered)
        } else if !has_generators_name(function, &type_name) {
            // A helper for another package's types may be there for the project's users.
            (is_tagged && is_of_this_api).then_some(IdleReason::Name)
        } else if !has_generators_signature(function) {
            is_tagged.then_some(IdleReason::Signature)
        } else if !is_tagged {
            Some(IdleReason::Untagged)
        } else {
            has_output.then_some(IdleReason::Unreached)
        };
        idle.extend(reason.map(|reason| IdleDefaulter {
            function: scope.site_of(function),
            type_name,
            reason,
        }));
    }
    idle
}

fn is_named_as_defaulter(function: &Function) -> bool {
    function.receiver.is_none()
        && function.name.replace('_', "").to_ascii_lowercase().starts_with("setdefault")
}

fn has_generators_name(function: &Function, type_name: &str) -> bool {
    let rest =
        function.name.strip_prefix("SetDefaults_").and_then(|rest| rest.strip_prefix(type_name));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
}

fn has_generators_signature(function: &Function) -> bool {
    matches!(&function.signature.parameters[..], [only] if matches!(only.definition, TypeExpr::Pointer(_)))
        && function.signature.results.is_empty()
}

/// The unqualified names in the code of those files that have to do with defaults. `None` if one does not parse.
fn names_used_in(files: &[Arc<GoFile>]) -> Option<HashSet<&str>> {
    let mut names = HashSet::default();
    for file in files.iter().filter(|file| file.text.contains("efault")) {
        let walked = file.walk(|node| {
            if let Node::Expr(expression) = node {
                names.extend(expression.name());
            }
        });
        walked.ok()?;
    }
    Some(names)
}
