//! client-gen's files (generators/client_generator.go): the clientset, the client of each group and version, and
//! their fakes.

use crdvet_gosource::Site;
use crdvet_gosource::files::{folder_of, join, name_of};
use crdvet_gosource::syntax::GoFile;

use super::genclient::{ClientKind, scope_name};
use super::inputs::{self, Input, Source, parse};
use super::outline::{Expected, Found, GeneratedFile, Outline};
use super::typed_client::{TypedClient, methods_in, type_name};
use super::{ClientFile, ClientMember, ClientProperty};
use crate::codegen::gengo_types::group_and_version;
use crate::codegen::new_packages::apis_folder;
use crate::codegen::phrases::Phrases;
use crate::codegen::{CodeContext, CodeGenerator, ExpectedFile};

const GENERATOR: CodeGenerator = CodeGenerator::Client;

pub(super) fn expected(context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let runs = inputs::runs(context, GENERATOR, |folder| name_of(apis_folder(folder)) == "typed");
    let files = runs.iter().flat_map(|(typed_folder, inputs)| {
        Clientset::new(context, folder_of(typed_folder), inputs).files()
    });
    files.collect()
}

struct Clientset<'a> {
    context: &'a CodeContext<'a>,
    folder: &'a str,
    inputs: &'a [Input],
    /// The options `--fake-clientset` and `--apply-configuration-package`, as the output shows them.
    has_fakes: bool,
    has_apply: bool,
}

impl<'a> Clientset<'a> {
    fn new(context: &'a CodeContext<'a>, folder: &'a str, inputs: &'a [Input]) -> Self {
        let has_fakes_below =
            |folder: &str| context.outputs_in(GENERATOR, &join(folder, "fake")).next().is_some();
        let has_fakes =
            has_fakes_below(folder) || inputs.iter().any(|input| has_fakes_below(&input.output));
        let clients = inputs.iter().flat_map(|input| context.outputs_in(GENERATOR, &input.output));
        let has_apply = clients
            .filter_map(|path| context.program.files().read(path))
            .any(|bytes| memchr::memmem::find(&bytes, b"ApplyConfiguration,").is_some());
        Self { context, folder, inputs, has_fakes, has_apply }
    }

    fn files(&self) -> Vec<ExpectedFile> {
        let mut files: Vec<_> = self.inputs.iter().flat_map(|input| self.files_of(input)).collect();
        files.push(self.clientset(ClientFile::Clientset, "clientset.go"));
        files.extend(self.scheme(ClientFile::Scheme, "scheme/register.go"));
        if self.has_fakes {
            files.push(self.clientset(ClientFile::FakeClientset, "fake/clientset_generated.go"));
            files.extend(self.scheme(ClientFile::FakeScheme, "fake/register.go"));
        }
        files
    }

    fn files_of(&self, input: &Input) -> Vec<ExpectedFile> {
        if input.is_unknown() {
            return Vec::from_iter(input.unchecked(self.context, GENERATOR));
        }
        let client_names = input.client_names(self.inputs);
        let client = |kind: &ClientKind| TypedClient {
            kind: kind.clone(),
            has_apply: self.has_apply,
            client_names: client_names.clone(),
        };
        let mut files: Vec<_> =
            input.kinds.iter().map(|kind| client(kind).file(&input.output)).collect();
        files.push(self.group_client(input, ClientFile::GroupClient, ""));
        let interfaces =
            input.kinds.iter().map(|kind| (format!("{}Expansion", kind.name()), kind.tag_site()));
        files.push(expansions(
            self.context,
            GENERATOR,
            input,
            "generated_expansion.go",
            interfaces.collect(),
        ));
        files.extend(input.left_over_files(self.context, ClientFile::TypedClient, &files));
        if self.has_fakes {
            files.extend(input.kinds.iter().map(|kind| client(kind).fake_file(&input.output)));
            files.push(self.group_client(input, ClientFile::FakeGroupClient, "fake/fake_"));
            files.extend(input.left_over_files(self.context, ClientFile::FakeClient, &files));
        }
        files
    }

    /// `GROUP_client.go`, after a prefix. The group may be spelt otherwise than its folder.
    fn group_client(&self, input: &Input, role: ClientFile, prefix: &str) -> ExpectedFile {
        let usual = join(&input.output, &format!("{prefix}{}_client.go", input.group_folder()));
        let mut committed: Vec<_> = self
            .context
            .outputs_in(GENERATOR, folder_of(&usual))
            .filter(|path| path.ends_with("_client.go"))
            .collect();
        committed.sort_by_key(|path| !path.eq_ignore_ascii_case(&usual));
        let path = committed.first().map_or(usual.as_str(), |path| path).to_owned();
        let kinds: Vec<_> = input.kinds.iter().map(ClientKind::expected).collect();
        let version =
            Expected::new(input.name(), input.site()).with(input.client_names(self.inputs));
        GeneratedFile::new(role, input.name(), input.site()).at(path, move |file| {
            let getters = methods_in(file).filter_map(|method| {
                let kind = type_name(method.signature.results.first()?)?
                    .strip_suffix("Interface")
                    .filter(|kind| !kind.is_empty())?;
                let scope = scope_name(!method.signature.parameters.is_empty());
                Some(
                    Found::new(kind, &method.name_span)
                        .with_value(ClientProperty::Scope, Some(scope)),
                )
            });
            let client =
                file.types.iter().find(|declared| !declared.fields().is_empty()).map(|client| {
                    let name = if role == ClientFile::GroupClient {
                        client.name.strip_suffix("Client")
                    } else {
                        client.name.strip_prefix("Fake")
                    };
                    Found::new(&version.name, &client.name_span)
                        .with_value(ClientProperty::GoName, name)
                });
            vec![
                Outline::new(ClientMember::Version, [version.clone().optional_if(true)], client),
                Outline::new(ClientMember::Type, kinds.clone(), getters),
            ]
        })
    }

    fn clientset(&self, role: ClientFile, path: &str) -> ExpectedFile {
        let version = |input: &Input| {
            Expected::new(input.name(), input.site()).with(input.client_names(self.inputs))
        };
        let versions: Vec<_> = self.remaining_inputs().map(version).collect();
        self.shared_file(role).at(join(self.folder, path), move |file| {
            let accessors = methods_in(file).filter_map(|method| {
                let qualifier = method
                    .signature
                    .results
                    .first()?
                    .definition
                    .pointee_name()?
                    .qualifier
                    .as_ref()?;
                let package = file
                    .imported_as(qualifier)
                    .filter(|path| name_of(apis_folder(path)) == "typed")?;
                Some(
                    Found::new(group_and_version(package), &method.name_span)
                        .with_value(ClientProperty::GoName, Some(&method.name)),
                )
            });
            vec![Outline::new(ClientMember::Version, versions.clone(), accessors)]
        })
    }

    /// `None` for the clientset of an internal version, whose scheme installs whole groups.
    fn scheme(&self, role: ClientFile, path: &str) -> Option<ExpectedFile> {
        let packages: Vec<_> = self
            .remaining_inputs()
            .map(|input| Expected::new(input.import_path(), input.site()))
            .collect();
        let outline = move |file: &GoFile| {
            let added = Phrases::of_file(file).all("$ . AddToScheme").into_iter();
            let added = added.filter_map(|[package]| {
                Some(Found::new(file.imported_as(package.text)?, &package.span))
            });
            vec![Outline::new(ClientMember::Version, packages.clone(), added)]
        };
        (!self.inputs.iter().any(Input::is_internal))
            .then(|| self.shared_file(role).at(join(self.folder, path), outline))
    }

    fn remaining_inputs(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| !matches!(input.source, Source::Gone(_)))
    }

    fn shared_file(&self, role: ClientFile) -> GeneratedFile {
        GeneratedFile::new(role, "", self.inputs.iter().find_map(Input::site))
    }
}

/// The file with those of the `interfaces` that nobody has written by hand.
pub(super) fn expansions(
    context: &CodeContext<'_>,
    generator: CodeGenerator,
    input: &Input,
    file_name: &str,
    interfaces: Vec<(String, Site)>,
) -> ExpectedFile {
    let generated: Vec<_> = context.outputs_in(generator, &input.output).map(name_of).collect();
    let names = context.program.files().list(&input.output).into_iter();
    // A hand-written one may have been copied from a generated file, with its header.
    let is_by_hand = |name: &String| {
        name != file_name
            && (name.ends_with("_expansion.go")
                || (name.ends_with(".go") && !generated.contains(&name.as_str())))
    };
    let by_hand: Vec<_> = names
        .filter(is_by_hand)
        .filter_map(|name| parse(context, &join(&input.output, &name)))
        .collect();
    let is_declared = |name: &str| {
        by_hand.iter().flat_map(|file| &file.types).any(|declared| declared.name == name)
    };
    let wanted: Vec<_> = interfaces.into_iter().filter(|(name, _)| !is_declared(name)).collect();
    let source = wanted.first().map(|(_, site)| site.clone());
    let (wanted, package): (Vec<_>, _) =
        (wanted.into_iter().map(|(name, site)| Expected::new(name, site)).collect(), input.site());
    let owner = input.name().to_owned();
    GeneratedFile::new(ClientFile::Expansions, input.name(), source).at(
        join(&input.output, file_name),
        move |file| {
            let declared =
                file.types.iter().map(|declared| Found::new(&declared.name, &declared.name_span));
            vec![Outline::new(ClientMember::Type, wanted.clone(), declared).of_owner(
                &owner,
                package.clone(),
                file.clause..file.clause,
            )]
        },
    )
}
