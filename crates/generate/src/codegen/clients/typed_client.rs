//! The client of one kind, and its fake (client-gen's generator_for_type.go and generator_fake_for_type.go).
//!
//! From 0.31 on a client embeds a generic one from client-go's `gentype`, and from 0.32 on so does a fake. Before
//! that, each had a method for every verb.

use crdvet_gosource::files::join;
use crdvet_gosource::syntax::{Function, GoFile, Parameter, Span, TypeExpr};

use super::genclient::{ClientKind, Extension, VERBS, scope_name};
use super::inputs::package_of_kind;
use super::outline::{Accepted, Expected, Found, GeneratedFile, Outline};
use super::{ClientFile, ClientMember, ClientProperty};
use crate::codegen::ExpectedFile;
use crate::codegen::gengo_types::capitalized;
use crate::codegen::phrases::Phrases;

#[derive(Clone)]
pub(super) struct TypedClient {
    pub kind: ClientKind,
    /// client-gen is given `--apply-configuration-package`.
    pub has_apply: bool,
    /// Those of its group's client.
    pub client_names: Accepted,
}

impl TypedClient {
    pub fn file(self, folder: &str) -> ExpectedFile {
        let file = GeneratedFile::new(
            ClientFile::TypedClient,
            self.kind.name(),
            Some(self.kind.declared.site()),
        );
        file.at(join(folder, &self.kind.file_name()), move |file| self.outline(file))
    }

    pub fn fake_file(self, folder: &str) -> ExpectedFile {
        let file = GeneratedFile::new(
            ClientFile::FakeClient,
            self.kind.name(),
            Some(self.kind.declared.site()),
        );
        file.at(join(folder, &format!("fake/fake_{}", self.kind.file_name())), move |file| {
            self.outline_fake(file)
        })
    }

    fn outline(&self, file: &GoFile) -> Vec<Outline> {
        let code = Phrases::of_file(file);
        let (Some((constructor, plural)), Some(declared)) =
            (constructor(file, "new"), interface_methods(&code, self.kind.name()))
        else {
            return vec![Outline::new(ClientMember::Type, [self.kind.expected()], [])];
        };
        let parameters = &constructor.signature.parameters;
        let resource = Phrases::of_function(file, constructor)
            .string("( $")
            .or_else(|| code.string("Resource ( $"));
        let kind = Found::new(self.kind.name(), &constructor.name_span)
            .with_value(ClientProperty::Scope, Some(scope_name(parameters.len() > 1)))
            .with_value(
                ClientProperty::GoName,
                parameters.first().and_then(type_name).and_then(|name| name.strip_suffix("Client")),
            )
            .with(ClientProperty::Resource, resource)
            .with(ClientProperty::Package, package_of_kind(file, &code, &self.kind));
        let methods = declared.into_iter().map(|(name, span)| {
            match methods_in(file).find(|method| method.name == name) {
                Some(method) => {
                    let subresource = Phrases::of_function(file, method).string("SubResource ( $");
                    request(method, &span).with_value(
                        ClientProperty::Subresource,
                        Some(subresource.unwrap_or_default().0),
                    )
                }
                None => Found::new(name, &span),
            }
        });
        vec![
            self.kind_outline(plural, kind),
            Outline::new(ClientMember::Method, self.methods(), methods),
        ]
    }

    fn outline_fake(&self, file: &GoFile) -> Vec<Outline> {
        let code = Phrases::of_file(file);
        let Some(fake) =
            file.types.iter().find(|declared| capitalized(&declared.name).starts_with("Fake"))
        else {
            return vec![Outline::new(ClientMember::Type, [self.kind.expected()], [])];
        };
        let field = |name| fake.fields().iter().find(|field| field.name.as_deref() == Some(name));
        let has_namespace = constructor(file, "newFake")
            .map_or(field("ns").is_some(), |(function, _)| function.signature.parameters.len() > 1);
        let group_client = field("Fake")
            .and_then(|field| field.definition.pointee_name()?.name.strip_prefix("Fake"));
        let kind = Found::new(self.kind.name(), &fake.name_span)
            .with_value(ClientProperty::Scope, Some(scope_name(has_namespace)))
            .with_value(ClientProperty::GoName, group_client)
            .with(
                ClientProperty::Resource,
                code.string("WithResource ( $").or_else(|| code.string("Resource : $")),
            )
            .with(ClientProperty::Package, package_of_kind(file, &code, &self.kind));

        let mut methods = Outline::new(
            ClientMember::Method,
            self.methods(),
            methods_in(file).map(|method| fake_request(file, method)),
        );
        if let Some(generic) = fake.fields().iter().find(|field| field.name.is_none()) {
            // The generic fake has every verb but these two, whatever the tags say.
            let has = |verb: &&str| generic.go_name().contains(verb);
            methods.found.extend(
                ["List", "Apply"]
                    .into_iter()
                    .filter(has)
                    .map(|verb| Found::new(verb, &generic.span)),
            );
            let is_always_there = |name: &str| {
                !matches!(name, "List" | "Apply")
                    && VERBS.iter().any(|verb| capitalized(verb) == name)
            };
            let is_extension =
                |name: &str| self.kind.extensions.iter().any(|extension| extension.method == name);
            methods
                .expected
                .retain(|method| is_extension(&method.name) || !is_always_there(&method.name));
        }
        vec![self.kind_outline(&fake.name["Fake".len()..], kind), methods]
    }

    fn kind_outline(&self, committed_plural: &str, found: Found) -> Outline {
        let expected = self
            .kind
            .expected()
            .with(self.kind.resource(committed_plural))
            .with(self.client_names.clone());
        Outline::new(ClientMember::Type, [expected], [found])
    }

    fn methods(&self) -> Vec<Expected> {
        if self.kind.has_no_verbs {
            return Vec::new();
        }
        let is_written = |verb: &str| self.has_apply || !verb.starts_with("apply");
        let verbs = VERBS.into_iter().filter(|verb| self.kind.has_verb(verb) && is_written(verb));
        let standard = verbs.filter_map(|verb| {
            let site = if verb.ends_with("Status") {
                self.kind.status()?.clone()
            } else {
                self.kind.declared.site()
            };
            Some(Expected::new(capitalized(verb), site))
        });
        let extensions =
            self.kind.extensions.iter().filter(|extension| is_written(&extension.verb));
        standard.chain(extensions.map(|extension| self.extension(extension))).collect()
    }

    fn extension(&self, extension: &Extension) -> Expected {
        let or_kind = |name: &str| {
            name.rsplit('.')
                .next()
                .filter(|name| !name.is_empty())
                .unwrap_or(self.kind.name())
                .to_owned()
        };
        let (input, result) = (or_kind(&extension.input), or_kind(&extension.result));
        let results = match extension.verb.as_str() {
            // A fake lists the kind itself, whatever the tag says.
            "list" => vec![format!("{result}List"), format!("{}List", self.kind.name())],
            _ => vec![result],
        };
        // A patch takes its subresources from the caller.
        let subresource = (extension.verb != "patch").then(|| extension.subresource.clone());
        Expected::new(&extension.method, extension.site.clone())
            .with(Accepted::only(ClientProperty::Verb, &extension.verb))
            .with(Accepted::one_of(ClientProperty::Subresource, subresource))
            .with(Accepted::only(ClientProperty::Input, input))
            .with(Accepted::one_of(ClientProperty::Result, results))
    }
}

/// The function whose name is `prefix` and the kind's plural, and that plural.
fn constructor<'f>(file: &'f GoFile, prefix: &str) -> Option<(&'f Function, &'f str)> {
    let mut functions = file.functions.iter().filter(|function| function.receiver.is_none());
    functions.find_map(|function| Some((function, function.name.strip_prefix(prefix)?)))
}

pub(super) fn methods_in(file: &GoFile) -> impl Iterator<Item = &Function> {
    file.functions.iter().filter(|function| function.receiver.is_some())
}

pub(super) fn type_name(parameter: &Parameter) -> Option<&str> {
    Some(&parameter.definition.pointee_name()?.name)
}

/// The methods of `KINDInterface`. Each starts a line, and its parameters follow.
fn interface_methods<'t>(code: &Phrases<'t>, kind: &str) -> Option<Vec<(&'t str, Span)>> {
    let (words, name) = (code.words(), format!("{kind}Interface"));
    let start =
        words.windows(3).position(|words| words[0].text == name && words[1].text == "interface")?
            + 2;
    let length = words[start..].iter().position(|word| word.text == "}")?;
    let lines = words[start..start + length].windows(3);
    let methods = lines
        .filter(|words| matches!(words[0].text.trim(), "{" | ";" | "") && words[2].text == "(");
    Some(methods.map(|words| (words[1].text, words[1].span.clone())).collect())
}

/// What a method's signature says of the request that it sends.
fn request(method: &Function, span: &Span) -> Found {
    let parameters = &method.signature.parameters;
    let by_value =
        parameters.iter().filter(|parameter| matches!(parameter.definition, TypeExpr::Named(_)));
    let verb = by_value.filter_map(type_name).find_map(|name| name.strip_suffix("Options"));
    let input =
        parameters.iter().find(|parameter| matches!(parameter.definition, TypeExpr::Pointer(_)));
    Found::new(&method.name, span)
        .with_value(ClientProperty::Verb, verb.map(str::to_lowercase))
        .with_value(
            ClientProperty::Input,
            input.and_then(type_name).map(|name| name.trim_end_matches("ApplyConfiguration")),
        )
        .with_value(ClientProperty::Result, method.signature.results.first().and_then(type_name))
}

/// Only the actions of these verbs have been given the subresource in all releases.
fn fake_request(file: &GoFile, method: &Function) -> Found {
    let code = Phrases::of_function(file, method);
    let names_it = |action: &str| {
        ["Get", "Create", "Update"]
            .iter()
            .any(|verb| action.contains(&format!("{verb}Subresource")))
    };
    let action = code.first("testing . $ (").filter(|action| names_it(action.text));
    request(method, &method.name_span)
        .with(ClientProperty::Subresource, action.and_then(|_| code.string(", $")))
}
