//! lister-gen's files (generators/lister.go).

use crdvet_gosource::files::join;

use super::clientset::expansions;
use super::genclient::{ClientKind, scope_name};
use super::inputs::{self, Input, package_of_kind};
use super::outline::{Found, GeneratedFile, Outline};
use super::{ClientFile, ClientMember, ClientProperty};
use crate::codegen::phrases::Phrases;
use crate::codegen::{CodeContext, CodeGenerator, ExpectedFile};

const GENERATOR: CodeGenerator = CodeGenerator::Lister;

pub(super) fn expected(context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let runs = inputs::runs(context, GENERATOR, |_| true);
    runs.values().flatten().flat_map(|input| files_of(context, input)).collect()
}

fn files_of(context: &CodeContext<'_>, input: &Input) -> Vec<ExpectedFile> {
    if input.is_unknown() {
        return Vec::from_iter(input.unchecked(context, GENERATOR));
    }
    let kinds = || input.kinds.iter().filter(|kind| kind.has_verb("list") && kind.has_verb("get"));
    let mut files: Vec<_> = kinds().map(|kind| lister(&input.output, kind.clone())).collect();
    let interfaces = kinds().flat_map(|kind| {
        let listers = ["Lister"].into_iter().chain(kind.is_namespaced.then_some("NamespaceLister"));
        listers.map(|lister| (format!("{}{lister}Expansion", kind.name()), kind.tag_site()))
    });
    files.push(expansions(
        context,
        GENERATOR,
        input,
        "expansion_generated.go",
        interfaces.collect(),
    ));
    files.extend(input.left_over_files(context, ClientFile::Lister, &files));
    files
}

fn lister(folder: &str, kind: ClientKind) -> ExpectedFile {
    let generated = GeneratedFile::new(ClientFile::Lister, kind.name(), Some(kind.declared.site()));
    generated.at(join(folder, &kind.file_name()), move |file| {
        let declared = |suffix: &str| {
            file.types
                .iter()
                .find(|declared| declared.name.strip_suffix(suffix) == Some(kind.name()))
        };
        let found = declared("Lister").map(|lister| {
            Found::new(kind.name(), &lister.name_span)
                .with_value(
                    ClientProperty::Scope,
                    Some(scope_name(declared("NamespaceLister").is_some())),
                )
                .with(
                    ClientProperty::Package,
                    package_of_kind(file, &Phrases::of_file(file), &kind),
                )
        });
        vec![Outline::new(ClientMember::Type, [kind.expected()], found)]
    })
}
