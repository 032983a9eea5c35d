//! informer-gen's files (generators/targets.go): an informer for each kind, and the factory that leads to it.

use std::collections::BTreeMap;

use crdvet_gosource::Site;
use crdvet_gosource::files::{join, name_of};
use crdvet_gosource::syntax::{Function, GoFile};

use super::genclient::{ClientKind, scope_name};
use super::inputs::{self, Input, package_of_kind, parse};
use super::outline::{Accepted, Expected, Found, GeneratedFile, Outline};
use super::typed_client::methods_in;
use super::{ClientFile, ClientMember, ClientProperty};
use crate::codegen::gengo_types::{capitalized, group_and_version, uncapitalized};
use crate::codegen::phrases::Phrases;
use crate::codegen::{CodeContext, CodeGenerator, ExpectedFile};

const GENERATOR: CodeGenerator = CodeGenerator::Informer;

pub(super) fn expected(context: &CodeContext<'_>) -> Vec<ExpectedFile> {
    let mut files = Vec::new();
    for (root, mut inputs) in inputs::runs(context, GENERATOR, |_| true) {
        for input in &mut inputs {
            input.kinds.retain(|kind| {
                !kind.has_no_verbs && kind.has_verb("list") && kind.has_verb("watch")
            });
        }
        files.extend(inputs.iter().flat_map(|input| files_of(context, input, &inputs)));
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for input in &inputs {
            groups.entry(input.group_folder()).or_default().push(input);
        }
        files
            .extend(groups.iter().map(|(group, versions)| group_interface(&root, group, versions)));
        files.push(factory(&root, &groups, &inputs));
        files.push(for_resource(context, &root, &groups, &inputs));
    }
    files
}

fn files_of(context: &CodeContext<'_>, input: &Input, run: &[Input]) -> Vec<ExpectedFile> {
    if input.is_unknown() {
        return Vec::from_iter(input.unchecked(context, GENERATOR));
    }
    let mut files: Vec<_> =
        input.kinds.iter().map(|kind| informer(input, kind.clone(), run)).collect();
    let kinds: Vec<_> = input.kinds.iter().map(ClientKind::expected).collect();
    let interface =
        GeneratedFile::new(ClientFile::InformerFactory, input.name(), first_kind(&[input]));
    let (owner, site) = (input.name().to_owned(), input.site());
    files.push(interface.at(join(&input.output, "interface.go"), move |file| {
        let found = kind_accessors(file).map(|(_, kind)| kind);
        vec![Outline::new(ClientMember::Type, kinds.clone(), found).of_owner(
            &owner,
            site.clone(),
            file.clause..file.clause,
        )]
    }));
    files.extend(input.left_over_files(context, ClientFile::Informer, &files));
    files
}

fn informer(input: &Input, kind: ClientKind, run: &[Input]) -> ExpectedFile {
    let mut expected = kind.expected().with(input.client_names(run));
    if !input.is_internal() {
        expected = expected.with(input.groups());
    }
    let generated =
        GeneratedFile::new(ClientFile::Informer, kind.name(), Some(kind.declared.site()));
    generated.at(join(&input.output, &kind.file_name()), move |file| {
        let (code, name) =
            (Phrases::of_file(file), format!("{}Informer", uncapitalized(kind.name())));
        let found = file.types.iter().find(|declared| declared.name == name).map(|informer| {
            let has_namespace =
                informer.fields().iter().any(|field| field.go_name() == "namespace");
            Found::new(kind.name(), &informer.name_span)
                .with_value(ClientProperty::Scope, Some(scope_name(has_namespace)))
                .with(
                    ClientProperty::GoName,
                    code.first("return client . $ (").map(|word| (word.text, word.span)),
                )
                .with(
                    ClientProperty::Group,
                    code.string("{ Group : $").filter(|(group, _)| group != "core"),
                )
                .with(ClientProperty::Package, package_of_kind(file, &code, &kind))
        });
        vec![Outline::new(ClientMember::Type, [expected.clone()], found)]
    })
}

/// The methods in a version's interface.go, each named as the plural of its kind.
fn kind_accessors(file: &GoFile) -> impl Iterator<Item = (&Function, Found)> {
    methods_in(file).filter_map(|method| {
        let code = Phrases::of_function(file, method);
        let kind = capitalized(code.first("return & $ {")?.text.strip_suffix("Informer")?);
        let scope = scope_name(code.first("namespace : $").is_some());
        Some((
            method,
            Found::new(kind, &method.name_span).with_value(ClientProperty::Scope, Some(scope)),
        ))
    })
}

/// The methods that return what `New` of another package makes, by the folder of that package.
fn package_accessors(file: &GoFile) -> impl Iterator<Item = Found> {
    methods_in(file).filter_map(|method| {
        let package =
            file.imported_as(Phrases::of_function(file, method).first("return $ . New (")?.text)?;
        Some(
            Found::new(name_of(package), &method.name_span)
                .with_value(ClientProperty::GoName, Some(&method.name)),
        )
    })
}

fn first_kind(inputs: &[&Input]) -> Option<Site> {
    inputs.iter().flat_map(|input| &input.kinds).next().map(|kind| kind.declared.site())
}

fn has_informers(input: &Input) -> bool {
    input.is_unknown() || !input.kinds.is_empty()
}

/// informer-gen names a group after the last of its versions that it is given.
fn group_go_names(versions: &[&Input], run: &[Input]) -> Accepted {
    let names: Vec<_> = versions.iter().map(|input| input.go_names(run)).collect();
    let site = names.iter().find_map(|names| names.site.clone());
    let are_known = names.iter().all(|names| !names.values.is_empty());
    let values = names.into_iter().flat_map(|names| names.values).filter(|_| are_known);
    Accepted::one_of(ClientProperty::GoName, values).set_at(site)
}

fn group_interface(root: &str, group: &str, versions: &[&Input]) -> ExpectedFile {
    let with_informers = versions.iter().filter(|input| has_informers(input));
    let expected: Vec<_> =
        with_informers.map(|input| Expected::new(name_of(&input.output), input.site())).collect();
    let generated = GeneratedFile::new(ClientFile::InformerFactory, group, first_kind(versions));
    generated.at(join(root, &format!("{group}/interface.go")), move |file| {
        vec![Outline::new(ClientMember::Version, expected.clone(), package_accessors(file))]
    })
}

fn factory(root: &str, groups: &BTreeMap<&str, Vec<&Input>>, run: &[Input]) -> ExpectedFile {
    let with_informers =
        groups.iter().filter(|(_, versions)| versions.iter().any(|input| has_informers(input)));
    let expected: Vec<_> = with_informers
        .map(|(group, versions)| {
            Expected::new(*group, first_kind(versions)).with(group_go_names(versions, run))
        })
        .collect();
    let generated =
        GeneratedFile::new(ClientFile::InformerFactory, "", first_kind(&Vec::from_iter(run)));
    generated.at(join(root, "factory.go"), move |file| {
        vec![Outline::new(ClientMember::Group, expected.clone(), package_accessors(file))]
    })
}

/// The cases of `ForResource` for one package.
struct ResourceCases {
    import_path: String,
    site: Option<Site>,
    /// Each with its plural. `None` if the package has no source.
    kinds: Option<Vec<(ClientKind, String)>>,
    go_names: Accepted,
}

fn for_resource(
    context: &CodeContext<'_>,
    root: &str,
    groups: &BTreeMap<&str, Vec<&Input>>,
    run: &[Input],
) -> ExpectedFile {
    let cases_of = |input: &Input| {
        let interface = parse(context, &join(&input.output, "interface.go")).unwrap_or_default();
        let plurals: BTreeMap<_, _> =
            kind_accessors(&interface).map(|(method, kind)| (kind.name, &method.name)).collect();
        let in_informer = |kind: &ClientKind| {
            let informer = parse(context, &join(&input.output, &kind.file_name()))?;
            Some(Phrases::of_file(&informer).first("return client . _ ( ) . $ (")?.text.to_owned())
        };
        let with_plural = |kind: &ClientKind| {
            let committed = plurals
                .get(kind.name())
                .map(|&plural| plural.clone())
                .or_else(|| in_informer(kind));
            (kind.clone(), committed.unwrap_or_else(|| kind.regular_plural()))
        };
        ResourceCases {
            import_path: input.import_path().to_owned(),
            site: input.site(),
            kinds: (!input.is_unknown()).then(|| input.kinds.iter().map(with_plural).collect()),
            go_names: group_go_names(&groups[input.group_folder()], run),
        }
    };
    let packages: Vec<_> = run.iter().map(cases_of).collect();
    let generated =
        GeneratedFile::new(ClientFile::ForResource, "", first_kind(&Vec::from_iter(run)));
    generated.at(join(root, "generic.go"), move |file| outline_for_resource(file, &packages))
}

fn outline_for_resource(file: &GoFile, packages: &[ResourceCases]) -> Vec<Outline> {
    let code = Phrases::of_file(file);
    let (cases, informers) =
        (code.all("case $ . _ . WithResource ( $"), code.all("informer : f . $ ( ) . _ ( ) . $ ("));
    let mut by_package = BTreeMap::<_, Vec<_>>::new();
    for ([package, resource], [group, plural]) in cases.into_iter().zip(informers) {
        let found = Found::new(plural.text, &plural.span)
            .with(ClientProperty::Resource, resource.string())
            .with(ClientProperty::GoName, Some((group.text, group.span)));
        by_package
            .entry(file.imported_as(package.text).unwrap_or(package.text))
            .or_default()
            .push(found);
    }
    let switch = code.first("switch $").map_or(file.clause..file.clause, |word| word.span);
    let mut outlines = Vec::new();
    for package in packages {
        let mut found = by_package.remove(package.import_path.as_str()).unwrap_or_default();
        let Some(kinds) = &package.kinds else { continue };
        for found in &mut found {
            if let Some((kind, _)) = kinds.iter().find(|(_, plural)| *plural == found.name) {
                found.name = kind.name().to_owned();
            }
        }
        let expected = kinds.iter().map(|(kind, plural)| {
            kind.expected().with(kind.resource(plural)).with(package.go_names.clone())
        });
        let outline = Outline::new(ClientMember::Type, expected, found);
        outlines.push(outline.of_owner(
            group_and_version(&package.import_path),
            package.site.clone(),
            switch.clone(),
        ));
    }
    let others = by_package.into_iter().map(|(path, found)| {
        Outline::new(ClientMember::Type, [], found).of_owner(
            group_and_version(path),
            None,
            switch.clone(),
        )
    });
    outlines.into_iter().chain(others).collect()
}
