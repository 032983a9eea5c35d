//! The words that `drift/client` and `drift/apply-configuration` share.

use crdvet_generate::codegen::clients::{
    ClientDifference, ClientFault, ClientFile, ClientMember, ClientProperty,
};
use crdvet_generate::{Difference, Fact};

use super::{DriftFact, REGENERATE};
use crate::go::source_line;
use crate::words::listed;
use crate::{FileId, Findings, Place, Subject};

/// Reports a difference in the files for which `consequence` has something to say.
pub(super) fn check(
    findings: &mut Findings<'_>,
    drift: DriftFact<'_>,
    consequence: fn(ClientFile, &ClientFault) -> Option<&'static str>,
) {
    let DriftFact::Generated { difference, source_file } = drift else { return };
    let Fact::Client(fact) = &difference.fact else { return };
    let Some(because) = consequence(fact.file, &fact.fault) else { return };
    let (because, help) = match fact.fault {
        ClientFault::Unreadable(_) => ("the package does not compile", REGENERATE),
        ClientFault::LeftOverFile { .. } => {
            (because, "delete this file, which the generator itself does not do")
        }
        _ => (because, REGENERATE),
    };
    add(findings, (difference, source_file), &headline(fact), because, help);
}

/// A finding in a generated file that leads to the Go which it is behind. Its subject is the file, so that a
/// report which merges the findings of one Go line lists their files.
pub(super) fn add(
    findings: &mut Findings<'_>,
    (difference, source_file): (&Difference, Option<FileId>),
    headline: &str,
    because: &'static str,
    help: &'static str,
) {
    let place = difference.span.clone().map_or(Place::File, Place::span);
    let finding = findings
        .add_at(place, headline)
        .subject(Subject::File)
        .told_apart_by(headline)
        .because(because)
        .help(help);
    if let Some((site, file)) = difference.source.as_ref().zip(source_file) {
        finding.source(source_line(site, file));
    }
}

fn headline(ClientDifference { file, owner, fault }: &ClientDifference) -> String {
    let what = if owner.is_empty() {
        format!("the {}", noun(*file))
    } else {
        format!("the {} of `{owner}`", noun(*file))
    };
    match fault {
        ClientFault::NoFile => format!("{what} was never generated"),
        ClientFault::LeftOverFile { is_type_gone: true } => {
            format!("{what} is left, and that type is gone")
        }
        ClientFault::LeftOverFile { is_type_gone: false } => {
            format!("{what} is left, and is no longer generated")
        }
        ClientFault::Unreadable(message) => format!("this file is not Go: {message}"),
        ClientFault::Members { member, missing, left_over } => match (&missing[..], &left_over[..])
        {
            (_, []) => format!("{what} lacks {}", members(*member, missing)),
            ([], _) => format!("{what} still has {}", members(*member, left_over)),
            _ => format!(
                "{what} has {} in place of {}",
                members(*member, left_over),
                listed(missing)
            ),
        },
        ClientFault::Property { property, name, committed, expected, .. } => {
            let value = |text: &str| match (text, property) {
                ("", ClientProperty::JsonName) => "inlined".to_owned(),
                ("", _) => "empty".to_owned(),
                (_, ClientProperty::Scope) => text.to_owned(),
                _ => format!("`{text}`"),
            };
            let (committed, expected, name) =
                (value(committed), value(expected), format!("`{name}`"));
            let aspect = property_noun(*property)
                .map_or(name.clone(), |noun| format!("the {noun} of {name}"));
            let what =
                if name == format!("`{owner}`") { format!("its {}", noun(*file)) } else { what };
            format!("{aspect} is {committed} in {what}, and should be {expected}")
        }
    }
}

fn noun(file: ClientFile) -> &'static str {
    match file {
        ClientFile::ApplyConfiguration => "apply configuration",
        ClientFile::ForKind => "`ForKind` table",
        ClientFile::ApplySchema => "merge schema",
        ClientFile::TypedClient | ClientFile::GroupClient => "client",
        ClientFile::FakeClient | ClientFile::FakeGroupClient => "fake client",
        ClientFile::Clientset => "clientset",
        ClientFile::FakeClientset => "fake clientset",
        ClientFile::Scheme => "clientset's scheme",
        ClientFile::FakeScheme => "fake clientset's scheme",
        ClientFile::Expansions => "expansion file",
        ClientFile::Lister => "lister",
        ClientFile::Informer => "informer",
        ClientFile::InformerFactory => "informer factory",
        ClientFile::ForResource => "`ForResource` table",
    }
}

fn members(member: ClientMember, names: &[String]) -> String {
    let noun = match member {
        ClientMember::Group => "group",
        ClientMember::Version => "package",
        ClientMember::Type => "type",
        ClientMember::Field => "field",
        ClientMember::Setter | ClientMember::Method => "method",
    };
    format!("the {noun}{} {}", if names.len() > 1 { "s" } else { "" }, listed(names))
}

/// A scope needs none.
fn property_noun(property: ClientProperty) -> Option<&'static str> {
    Some(match property {
        ClientProperty::Scope => return None,
        ClientProperty::Resource => "resource",
        ClientProperty::Package => "package",
        ClientProperty::GoName => "group's Go name",
        ClientProperty::Group => "group",
        ClientProperty::ApiVersion => "`apiVersion`",
        ClientProperty::JsonName => "JSON name",
        ClientProperty::Type => "type",
        ClientProperty::ListType => "list type",
        ClientProperty::Verb => "verb",
        ClientProperty::Subresource => "subresource",
        ClientProperty::Input => "input",
        ClientProperty::Result => "result",
    })
}
