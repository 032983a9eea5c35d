//! applyconfiguration-gen's files (generators/targets.go). controller-gen's `applyconfiguration` runs the same
//! code, once for each package.

#![allow(clippy::mutable_key_type, reason = "a `TypeRef` is hashed by its address and position")]

mod configuration;
mod controller_gen;
mod graph;
mod schema;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};

use crdvet_gosource::UnknownType;
use crdvet_gosource::files::{folder_of, join, name_of};
use crdvet_gosource::syntax::GoFile;

use self::graph::ReferenceGraph;
use super::inputs::{self, Input, Runs, Source, parse};
use super::outline::{Expected, Found, GeneratedFile, Outline};
use super::{ClientFile, ClientMember};
use crate::codegen::gengo_types::group_and_version;
use crate::codegen::new_packages::apis_folder;
use crate::codegen::phrases::Phrases;
use crate::codegen::{CodeContext, CodeGenerator, ExpectedFile};

const GENERATOR: CodeGenerator = CodeGenerator::ApplyConfiguration;
/// Of the name of an apply configuration.
const SUFFIX: &str = "ApplyConfiguration";

/// Which program runs the generator.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runner {
    Itself,
    ControllerGen,
}

pub(super) fn expected(context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let (mut own_runs, mut controller_gen_runs) = (Runs::new(), Runs::new());
    for (folder, (runner, mentioned)) in output_folders(context) {
        let namesake = || inputs::namesake(context, &folder).map(Source::AtHand);
        let source = match mentioned.map(|mentioned| Source::of(context, &folder, mentioned)) {
            Some(gone @ Source::Gone(_)) => namesake().or(Some(gone)),
            source => source.or_else(namesake),
        };
        let runs = if runner == Runner::Itself { &mut own_runs } else { &mut controller_gen_runs };
        if let Some(source) = source {
            runs.entry(apis_folder(&folder).to_owned())
                .or_default()
                .push(Input::new(context, &folder, source));
        }
    }
    inputs::add_new_packages(context, GENERATOR, &mut own_runs);
    controller_gen::follow_markers(context, &mut controller_gen_runs);
    let own_files = own_runs
        .iter()
        .flat_map(|(root, inputs)| files_below(context, root, inputs, Runner::Itself));
    let others = controller_gen_runs
        .iter()
        .flat_map(|(root, inputs)| files_below(context, root, inputs, Runner::ControllerGen));
    own_files.chain(others).collect()
}

/// The folders that hold configurations, or that a `ForKind` says do. For the latter, also a type that they are for.
fn output_folders(context: &CodeContext<'_>) -> BTreeMap<String, (Runner, Option<UnknownType>)> {
    let (mut folders, mut seen) = (BTreeMap::new(), BTreeSet::new());
    let telling = context
        .outputs_of(GENERATOR)
        .filter(|path| seen.insert(folder_of(path)) || name_of(path) == "utils.go");
    for file in telling.filter_map(|path| parse(context, path)) {
        let header = file.text.split_once("\npackage ").map_or("", |(header, _)| header);
        let runner = if header.contains("by controller-gen") {
            Runner::ControllerGen
        } else {
            Runner::Itself
        };
        if file.text.contains(&format!("{SUFFIX} struct")) {
            folders.entry(folder_of(&file.path).to_owned()).or_insert((runner, None));
        } else if name_of(&file.path) == "utils.go" {
            for (package, kind, output) in cases_in(&file) {
                let folder = join(folder_of(&file.path), group_and_version(output));
                let (_, mentioned) = folders.entry(folder).or_insert((runner, None));
                mentioned.get_or_insert(UnknownType {
                    import_path: package.to_owned(),
                    name: kind.name,
                });
            }
        }
    }
    folders
}

fn files_below(
    context: &CodeContext<'_>,
    root: &str,
    inputs: &[Input],
    runner: Runner,
) -> Vec<ExpectedFile> {
    let graph = ReferenceGraph::new(context.program, inputs, runner);
    let mut files = Vec::new();
    for input in inputs {
        if input.is_unknown() {
            files.extend(input.unchecked(context, GENERATOR));
            continue;
        }
        let start = files.len();
        files.extend(
            graph.types_of(input).map(|declared| configuration::file(&graph, input, declared)),
        );
        let mut left_over =
            input.left_over_files(context, ClientFile::ApplyConfiguration, &files[start..]);
        left_over.retain(|file| !is_abandoned(context, root, input, &file.path));
        files.extend(left_over);
    }
    // A project may keep only the packages of types.
    let (utils, internal) = (join(root, "utils.go"), join(root, "internal/internal.go"));
    let is_signed = |path: &str| context.outputs_of(GENERATOR).any(|signed| signed == path);
    let is_new = !context.outputs_of(GENERATOR).any(|path| apis_folder(folder_of(path)) == root);
    let is_wanted = is_new || is_signed(&utils) || is_signed(&internal);
    let source = inputs.iter().find_map(Input::site).filter(|_| is_wanted);
    if is_wanted {
        files.push(for_kind(
            &graph,
            inputs,
            runner,
            GeneratedFile::new(ClientFile::ForKind, "", source.clone()),
            utils,
        ));
        files.push(schema::file(
            &graph,
            inputs,
            runner,
            GeneratedFile::new(ClientFile::ApplySchema, "", source),
            internal,
        ));
    }
    files
}

/// Whether a file is of a type that is still there, and that the last run has already dropped from `ForKind`. The
/// generator deletes nothing, and the file does no harm.
fn is_abandoned(context: &CodeContext<'_>, root: &str, input: &Input, path: &str) -> bool {
    let is_its_type = |name: &str| {
        name_of(path).strip_suffix(".go").is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    };
    let is_listed = |utils: GoFile| {
        cases_in(&utils)
            .iter()
            .any(|(package, kind, _)| *package == input.import_path() && is_its_type(&kind.name))
    };
    input
        .package()
        .is_some_and(|package| package.types().any(|declared| is_its_type(declared.name())))
        && parse(context, &join(root, "utils.go")).is_some_and(|utils| !is_listed(utils))
}

/// The cases of `ForKind`: a type, and the import path of its apply configuration.
fn cases_in(file: &GoFile) -> Vec<(&str, Found, &str)> {
    let cases =
        Phrases::of_file(file).all("case $ . _ . WithKind ( $ ) : return & $ .").into_iter();
    let cases = cases.filter_map(|[package, kind, output]| {
        let (kind, span) = kind.string()?;
        Some((
            file.imported_as(package.text)?,
            Found::new(kind, &span),
            file.imported_as(output.text)?,
        ))
    });
    cases.collect()
}

fn for_kind(
    graph: &ReferenceGraph<'_>,
    inputs: &[Input],
    runner: Runner,
    generated: GeneratedFile,
    path: String,
) -> ExpectedFile {
    let api_version = |input: &Input| configuration::api_versions(input).values.into_iter().next();
    let packages = inputs.iter().map(|input| {
        // Of two packages with one group and version, the generator lists either. Each run of controller-gen
        // overwrites the file.
        let has_rival = |other: &Input| {
            other.output != input.output
                && (runner == Runner::ControllerGen || api_version(other) == api_version(input))
        };
        let types = graph.types_of(input).map(|declared| {
            Expected::new(declared.name(), declared.site()).optional_if(graph.is_optional(declared))
        });
        (
            input.import_path().to_owned(),
            input.site(),
            (!input.is_unknown()).then(|| types.collect::<Vec<_>>()),
            inputs.iter().any(has_rival),
        )
    });
    let packages: Vec<_> = packages.collect();
    generated.at(path, move |file| {
        let mut by_package = BTreeMap::<_, Vec<_>>::new();
        let mut seen = BTreeSet::new();
        for (package, found, _) in cases_in(file) {
            if seen.insert((package, found.name.clone())) {
                by_package.entry(package).or_default().push(found);
            }
        }
        let function = file
            .functions
            .first()
            .map_or(file.clause..file.clause, |function| function.name_span.clone());
        let mut outlines = Vec::new();
        for (import_path, site, types, has_rival) in &packages {
            let found = by_package.remove(import_path.as_str()).unwrap_or_default();
            if let Some(types) = types.clone().filter(|_| !has_rival || !found.is_empty()) {
                outlines.push(Outline::new(ClientMember::Type, types, found).of_owner(
                    group_and_version(import_path),
                    site.clone(),
                    function.clone(),
                ));
            }
        }
        let others = by_package.into_iter().map(|(path, found)| {
            Outline::new(ClientMember::Type, [], found).of_owner(
                group_and_version(path),
                None,
                function.clone(),
            )
        });
        outlines.into_iter().chain(others).collect()
    })
}
