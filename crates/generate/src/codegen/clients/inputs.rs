//! The packages that a generator is run on, as its committed output shows them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crdvet_gosource::files::{folder_of, join, name_of};
use crdvet_gosource::markers::marked_groups;
use crdvet_gosource::syntax::{GoFile, Span};
use crdvet_gosource::{GoPackage, Site, UnknownType, is_version_name};

use super::ClientProperty;
use super::genclient::{ClientKind, client_kinds, has_genclient_tag};
use super::outline::Accepted;
use crate::codegen::gengo_types::{capitalized, group_and_version};
use crate::codegen::new_packages::{self, apis_folder};
use crate::codegen::phrases::{Phrases, Word};
use crate::codegen::tags::Comments;
use crate::codegen::{CodeContext, CodeGenerator};

/// A package of API types, with the folder `ROOT/GROUP/VERSION` that a generator fills for it.
pub(super) struct Input {
    pub output: String,
    pub source: Source,
    pub kinds: Vec<ClientKind>,
}

pub(super) enum Source {
    AtHand(Arc<GoPackage>),
    /// The import path is the project's, and no package is there.
    Gone(String),
    /// It is another module's. The type is one that the output mentions.
    Unknown(UnknownType),
}

/// The inputs of each run of a generator, by the `ROOT` of their output.
pub(super) type Runs = BTreeMap<String, Vec<Input>>;

/// For the generators whose files import the kinds that they are named after.
pub(super) fn runs(
    context: &CodeContext<'_>,
    generator: CodeGenerator,
    is_version_folder: impl Fn(&str) -> bool,
) -> Runs {
    let folders: BTreeSet<_> = context.outputs_of(generator).map(folder_of).collect();
    let mut runs = Runs::new();
    for folder in folders.into_iter().filter(|folder| is_version_folder(folder)) {
        let files = context.outputs_in(generator, folder).filter_map(|path| parse(context, path));
        let mut sources =
            files.filter_map(|file| Some(Source::of(context, folder, imported_kind(&file)?)));
        // The files that would name it may be broken or missing.
        let by_name = || {
            is_version_name(name_of(folder)).then(|| namesake(context, folder))?.map(Source::AtHand)
        };
        let Some(first) = sources.next().or_else(by_name) else { continue };
        // After a package has moved, some files may be behind and others not.
        let source = match first {
            Source::Gone(_) => sources
                .find(|other| matches!(other, Source::AtHand(_)))
                .or_else(|| namesake(context, folder).map(Source::AtHand))
                .unwrap_or(first),
            _ => first,
        };
        runs.entry(apis_folder(folder).to_owned())
            .or_default()
            .push(Input::new(context, folder, source));
    }
    add_new_packages(context, generator, &mut runs);
    runs
}

/// Gives each new group or version to the run that has its group, or else to the only one beside it.
pub(super) fn add_new_packages(
    context: &CodeContext<'_>,
    generator: CodeGenerator,
    runs: &mut Runs,
) {
    let known: Vec<_> = (runs.iter())
        .flat_map(|(root, inputs)| {
            inputs.iter().filter_map(|input| Some((root.clone(), input.package()?.folder.clone())))
        })
        .collect();
    let folders: Vec<_> = known.iter().map(|(_, folder)| folder.as_str()).collect();
    let has_kinds =
        |package: &Arc<GoPackage>| package.types().any(|declared| has_genclient_tag(&declared));
    for package in new_packages::beside(context, generator, &folders, has_kinds) {
        let only_root_sharing = |above: fn(&str) -> &str| {
            let mut sharing =
                known.iter().filter(|(_, folder)| above(folder) == above(&package.folder));
            let (root, _) = sharing.next()?;
            sharing.all(|(other, _)| other == root).then_some(root)
        };
        let Some(root) = only_root_sharing(folder_of).or_else(|| only_root_sharing(apis_folder))
        else {
            continue;
        };
        let output = join(root, &group_and_version(&package.import_path).to_lowercase());
        let inputs = runs.entry(root.clone()).or_default();
        if inputs.iter().all(|input| input.output != output) {
            inputs.push(Input::new(context, &output, Source::AtHand(package)));
        }
    }
}

/// The nearest of the project's packages for which a generator would make a folder of this name.
pub(super) fn namesake(context: &CodeContext<'_>, output: &str) -> Option<Arc<GoPackage>> {
    let is_namesake = |folder: &&&str| {
        group_and_version(&context.program.import_path_of(folder))
            .eq_ignore_ascii_case(group_and_version(output))
    };
    let nearness = |folder: &&&str| {
        folder.split('/').zip(output.split('/')).take_while(|(a, b)| a == b).count()
    };
    // Generated clients have folders of the same name, and their comments mention `+genclient`.
    let is_generated = |folder: &str| {
        let generators = [
            CodeGenerator::ApplyConfiguration,
            CodeGenerator::Client,
            CodeGenerator::Lister,
            CodeGenerator::Informer,
        ];
        generators
            .into_iter()
            .any(|generator| context.outputs_in(generator, folder).next().is_some())
    };
    let namesakes =
        context.tagged.iter().filter(is_namesake).filter(|folder| !is_generated(folder));
    context.program.package(namesakes.max_by_key(nearness)?)
}

pub(super) fn parse(context: &CodeContext<'_>, path: &str) -> Option<GoFile> {
    Some(GoFile::parse(path.to_owned(), context.program.files().read(path)?))
}

/// The kind that a file is named after, or else the `SchemeGroupVersion` that it uses.
fn imported_kind(file: &GoFile) -> Option<UnknownType> {
    let (code, stem) = (Phrases::of_file(file), name_of(&file.path).strip_suffix(".go")?);
    let named = type_mentions(&code).filter(|[_, name]| name.text.eq_ignore_ascii_case(stem));
    let group_version =
        code.all(":= $ . $").into_iter().filter(|[_, name]| name.text == "SchemeGroupVersion");
    named.chain(group_version).find_map(|[qualifier, name]| {
        Some(UnknownType {
            import_path: file.imported_as(qualifier.text)?.to_owned(),
            name: name.text.to_owned(),
        })
    })
}

/// The qualifier and the name in each `*q.Name` and `&q.Name{`.
fn type_mentions<'t>(code: &Phrases<'t>) -> impl Iterator<Item = [Word<'t>; 2]> {
    code.all("* $ . $").into_iter().chain(code.all("& $ . $ {"))
}

/// The import path from which a generated file takes a kind.
pub(super) fn package_of_kind(
    file: &GoFile,
    code: &Phrases<'_>,
    kind: &ClientKind,
) -> Option<(String, Span)> {
    let paths: Vec<_> = type_mentions(code)
        .filter(|[_, name]| name.text == kind.name())
        .filter_map(|[word, _]| Some((file.imported_as(word.text)?.to_owned(), word.span)))
        .collect();
    // An extension may take or return a namesake from elsewhere.
    paths
        .iter()
        .find(|(path, _)| *path == kind.declared.package.import_path)
        .or(paths.first())
        .cloned()
}

impl Source {
    pub fn of(context: &CodeContext<'_>, output: &str, mentioned: UnknownType) -> Self {
        let Some(module) = context.program.module(output) else { return Self::Unknown(mentioned) };
        // A `replace` may name a folder that is not at hand.
        let is_in_project =
            |folder: String| context.program.import_path_of(&folder) == mentioned.import_path;
        match context.program.find_source(&module, &mentioned.import_path) {
            Some(package) => Self::AtHand(package),
            None if module.project_folder(&mentioned.import_path).is_some_and(is_in_project) => {
                Self::Gone(mentioned.import_path)
            }
            None => Self::Unknown(mentioned),
        }
    }
}

impl Input {
    pub fn new(context: &CodeContext<'_>, output: &str, source: Source) -> Self {
        let kinds = match &source {
            Source::AtHand(package) => client_kinds(context.program, package),
            _ => Vec::new(),
        };
        Self { output: output.to_owned(), source, kinds }
    }

    pub fn package(&self) -> Option<&Arc<GoPackage>> {
        match &self.source {
            Source::AtHand(package) => Some(package),
            _ => None,
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.source, Source::Unknown(_))
    }

    pub fn import_path(&self) -> &str {
        match &self.source {
            Source::AtHand(package) => &package.import_path,
            Source::Gone(path) | Source::Unknown(UnknownType { import_path: path, .. }) => path,
        }
    }

    /// `GROUP/VERSION`, as the output has it.
    pub fn name(&self) -> &str {
        group_and_version(&self.output)
    }

    pub fn group_folder(&self) -> &str {
        name_of(folder_of(&self.output))
    }

    pub fn is_internal(&self) -> bool {
        name_of(&self.output) == "internalversion"
    }

    /// Its first kind, or else its first package clause.
    pub fn site(&self) -> Option<Site> {
        let clause = || {
            self.package()?
                .files
                .first()
                .map(|file| Site::new(file, file.clause..file.clause + "package".len()))
        };
        self.kinds.first().map(|kind| kind.declared.site()).or_else(clause)
    }

    /// A tag in doc.go.
    fn package_tag(&self, name: &str) -> Option<(String, Site)> {
        let tag = Comments::of_package(self.package()?)?.named(name).next()?;
        Some((tag.value.to_owned(), tag.site()))
    }

    /// Without `+groupName` in doc.go, the generators take the folder's name. Projects get around that by
    /// generating from a link or a copy, and controller-gen reads the marker in any file.
    pub fn groups(&self) -> Accepted {
        if let Some((group, site)) = self.package_tag("groupName") {
            return Accepted::only(ClientProperty::Group, group).set_at(Some(site));
        }
        let mut groups: Vec<_> = self
            .package()
            .iter()
            .flat_map(|package| &package.files)
            .flat_map(marked_groups)
            .collect();
        let folder = name_of(folder_of(self.import_path()));
        groups.extend([folder, self.group_folder()].map(str::to_owned));
        // Releases before 0.31 take these folders for the core group.
        groups.extend(matches!(folder, "api" | "core").then(String::new));
        Accepted::one_of(ClientProperty::Group, groups)
    }

    /// What its group may be called in Go. client-gen takes `+groupName` from just one of the group's versions.
    pub fn go_names(&self, run: &[Input]) -> Accepted {
        if self.is_internal() || self.package().is_none() {
            return Accepted::one_of(ClientProperty::GoName, []);
        }
        if let Some((name, site)) = self.package_tag("groupGoName") {
            return Accepted::only(ClientProperty::GoName, capitalized(&name)).set_at(Some(site));
        }
        let stated = self.groups();
        let versions = run.iter().filter(|input| input.group_folder() == self.group_folder());
        let groups =
            stated.values.into_iter().chain(versions.flat_map(|input| input.groups().values));
        let go_name = |group: String| {
            capitalized(group.split('.').next().filter(|label| !label.is_empty()).unwrap_or("core"))
        };
        Accepted::one_of(ClientProperty::GoName, groups.map(go_name)).set_at(stated.site)
    }

    /// What the method of a clientset that returns its client may be called.
    pub fn client_names(&self, run: &[Input]) -> Accepted {
        let (mut names, version) = (self.go_names(run), capitalized(name_of(self.import_path())));
        names.values.iter_mut().for_each(|name| name.push_str(&version));
        names
    }
}
