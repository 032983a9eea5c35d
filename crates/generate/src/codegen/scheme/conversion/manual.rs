//! The conversion functions that are written by hand (`getManualConversionFunctions`).

use std::collections::BTreeSet;
use std::sync::Arc;

use crdvet_gosource::built_in::META_V1;
use crdvet_gosource::files::join;
use crdvet_gosource::syntax::Function;
use crdvet_gosource::{GoPackage, Site};
use foldhash::{HashMap, HashSet};

use super::super::types::GoType;
use super::super::universe::Scope;
use super::super::written::Written;
use super::super::{Request, files_by_hand, first_word};
use super::function_name;
use crate::codegen::tags::Comments;

/// What `+k8s:conversion-fn` says of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Converts,
    /// An assignment or a cast does as well.
    CopyOnly,
    /// Fields of these types are left out.
    Drop,
}

#[derive(Default)]
pub(super) struct ManualConversions {
    by_types: HashMap<(GoType, GoType), Effect>,
    /// The functions of other packages that the committed file calls, and that are not known to be gone.
    /// Their packages have no source, or generated them under another build tag.
    called: HashSet<String>,
    /// Those of the package itself.
    pub local: Vec<(String, Site)>,
    /// All of its functions whose names start with `Convert_`.
    pub own_names: Vec<String>,
}

impl ManualConversions {
    /// The generator also takes those of `--extra-peer-dirs` and of its other inputs. The committed file
    /// shows which packages those are.
    pub fn gather<'p>(
        request: &'p Request<'_>,
        peers: impl Iterator<Item = &'p str>,
        clues: Written<'p>,
    ) -> Self {
        let mut manual = Self { by_types: of_base_peers().collect(), ..Self::default() };
        let called = clues.imported_functions("Convert_");
        let paths: BTreeSet<&str> = (peers.chain(called.iter().map(|(path, _)| *path)))
            .chain([request.package.import_path.as_str()])
            .collect();
        for path in paths {
            let source = request.source_of(path);
            source.iter().for_each(|package| manual.add_package(request, package));
            let names =
                called.iter().filter(|(package, _)| *package == path).map(|(_, name)| *name);
            let mut names = names.peekable();
            let generated = source
                .filter(|_| names.peek().is_some())
                .map(|package| generated_text(request, &package));
            let exists = |name: &&str| {
                generated.as_ref().is_none_or(|text| text.contains(&format!("func {name}(")))
            };
            manual.called.extend(names.filter(exists).map(str::to_owned));
        }
        manual
    }

    fn add_package(&mut self, request: &Request<'_>, package: &Arc<GoPackage>) {
        let is_own = package.import_path == request.package.import_path;
        for file in files_by_hand(package) {
            let candidates = (file.functions.iter()).filter(|function| {
                function.receiver.is_none() && function.name.starts_with("Convert_")
            });
            for function in candidates {
                self.own_names.extend(is_own.then(|| function.name.clone()));
                let Some(types) = converted_types(request, Scope { package, file }, function)
                else {
                    continue;
                };
                let comments = Comments::above(file, function.name_span.start);
                let values: Vec<_> =
                    comments.named("k8s:conversion-fn").map(|tag| first_word(tag.value)).collect();
                let effect = match values[..] {
                    ["copy-only"] => Effect::CopyOnly,
                    ["drop"] => Effect::Drop,
                    _ => Effect::Converts,
                };
                self.by_types.insert(types, effect);
                if is_own {
                    self.local
                        .push((function.name.clone(), Site::new(file, function.name_span.clone())));
                }
            }
        }
    }

    /// `preexists`.
    pub fn get(&self, from: &GoType, to: &GoType) -> Option<Effect> {
        let is_called =
            || !self.called.is_empty() && self.called.contains(&function_name(from, to));
        self.declared(from, to).or_else(|| is_called().then_some(Effect::Converts))
    }

    /// Whether a function in either direction keeps these types from being cast (`equalMemoryTypes.Skip`).
    pub fn must_be_called(&self, first: &GoType, second: &GoType) -> bool {
        let effects = [self.declared(first, second), self.declared(second, first)];
        effects.into_iter().flatten().any(|effect| effect != Effect::CopyOnly)
    }

    fn declared(&self, from: &GoType, to: &GoType) -> Option<Effect> {
        self.by_types.get(&(from.clone(), to.clone())).copied()
    }
}

/// `None` unless it has the signature and the name that the generator asks for.
fn converted_types(
    request: &Request<'_>,
    scope: Scope<'_>,
    function: &Function,
) -> Option<(GoType, GoType)> {
    let ([from, to, last], [result]) =
        (&function.signature.parameters[..], &function.signature.results[..])
    else {
        return None;
    };
    let lower = |written| request.universe.lower(scope, written);
    let (GoType::Pointer(from), GoType::Pointer(to)) =
        (lower(&from.definition), lower(&to.definition))
    else {
        return None;
    };
    let is_conversion = lower(&last.definition).name() == "Scope"
        && result.definition.to_string() == "error"
        && function.name == function_name(&from, &to);
    is_conversion.then(|| (GoType::clone(&from), GoType::clone(&to)))
}

/// All that conversion-gen has written into a package.
fn generated_text(request: &Request<'_>, package: &GoPackage) -> String {
    let files = request.context.program.files();
    let paths = files.list(&package.folder).into_iter().map(|name| join(&package.folder, &name));
    let texts = paths.filter(|path| path.ends_with(".go")).filter_map(|path| files.read(&path));
    let generated = texts.filter(|bytes| crate::codegen::CodeGenerator::of_output(bytes).is_some());
    generated.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

/// Those that apimachinery has in the base peers, for when it has no source. They are those of Kubernetes 1.36.
fn of_base_peers() -> impl Iterator<Item = ((GoType, GoType), Effect)> {
    use GoType::Builtin;
    let library = |package: &str, name| {
        GoType::without_source(&format!("k8s.io/apimachinery/pkg/{package}"), name)
    };
    let meta = |name| GoType::without_source(META_V1, name);
    let pointer = |pointee: GoType| GoType::Pointer(pointee.into());
    let slice = |item| GoType::Slice(Builtin(item).into());
    let int_or_string = library("util/intstr", "IntOrString");

    let optional = ["float64", "int32", "int64", "string", "bool"].map(Builtin).into_iter();
    let optional = optional.chain([int_or_string.clone(), meta("Duration")]);
    let both_ways = optional.map(move |value| (pointer(value.clone()), value)).chain([
        (pointer(Builtin("int64")), Builtin("int")),
        (Builtin("string"), library("labels", "Selector")),
        (Builtin("string"), library("fields", "Selector")),
        (GoType::Map(Builtin("string").into(), Builtin("string").into()), meta("LabelSelector")),
        (library("runtime", "Object"), library("runtime", "RawExtension")),
        (library("watch", "Event"), meta("WatchEvent")),
        (meta("InternalEvent"), meta("WatchEvent")),
    ]);
    let both_ways =
        both_ways.flat_map(|(first, second)| [(first.clone(), second.clone()), (second, first)]);

    let from_parameter = ["string", "int", "int64", "bool"].map(Builtin).into_iter().chain([
        pointer(Builtin("bool")),
        pointer(Builtin("int64")),
        slice("int32"),
        meta("Time"),
        pointer(meta("Time")),
        pointer(meta("DeletionPropagation")),
        meta("IncludeObjectPolicy"),
        meta("ResourceVersionMatch"),
    ]);
    let one_way = from_parameter.map(move |to| (slice("string"), to)).chain([
        (Builtin("string"), Builtin("int64")),
        (Builtin("string"), pointer(Builtin("int64"))),
        (slice("byte"), slice("byte")),
    ]);

    let copied = ["ListMeta", "DeleteOptions", "Time", "MicroTime"].map(meta).into_iter();
    let copied = copied.chain([int_or_string, library("api/resource", "Quantity")]);
    (both_ways.chain(one_way).map(|types| (types, Effect::Converts)))
        .chain(copied.map(|same| ((same.clone(), same), Effect::CopyOnly)))
        .chain([((meta("TypeMeta"), meta("TypeMeta")), Effect::Drop)])
}
