//! `olm/invalid-catalog`.

use crdvet_deploy::olm::{CatalogFault, Refusal};

use super::CatalogFact;
use crate::hooks::Check;
use crate::sink::ScopeFindings;
use crate::{Level, Place, Rule, Subject, words};

pub(super) static RULE: Rule = Rule {
    id: "olm/invalid-catalog",
    level: Level::Error,
    page: include_str!("invalid_catalog.md"),
    check: Check::Catalog(check),
};

fn check(findings: &mut ScopeFindings, fact: CatalogFact<'_>) {
    let CatalogFact::Refused(Refusal { file, span, package, channel, fault }) = fact else {
        return;
    };
    let subject = match channel {
        Some(channel) => Subject::object("olm.channel", &format!("{package}/{channel}")),
        None => Subject::object("olm.package", package),
    };
    let (headline, help) =
        in_words(fault, &format!("the channel `{}`", channel.unwrap_or_default()));
    findings
        .add(*file, Place::span(span.clone()), headline.clone())
        .subject(subject)
        .told_apart_by(&headline)
        .because("`opm validate` refuses the catalog, and OLM serves none of its packages")
        .help(help);
}

/// What is wrong, and what to do.
fn in_words(fault: &CatalogFault<'_>, channel: &str) -> (String, &'static str) {
    use CatalogFault::*;
    match fault {
        NoDefaultChannel("") => {
            ("the package has no `defaultChannel`".into(), "name one of its channels")
        }
        NoDefaultChannel(name) => (
            format!("the default channel `{name}` does not exist"),
            "name one of the package's channels",
        ),
        UnknownPackage(name) => (
            format!("{channel} is of the package `{name}`, which has no `olm.package`"),
            "spell the package's name alike in all its blobs",
        ),
        DuplicateChannel => (format!("{channel} is defined twice"), "put its entries in one blob"),
        EmptyChannel => (format!("{channel} has no entry"), "add one, or remove the channel"),
        DuplicateEntry(name) => {
            (format!("{channel} lists `{name}` twice"), "merge the two entries")
        }
        NoHead => (
            format!("{channel} has no head: each entry is replaced or skipped by one of them"),
            "let no entry replace or skip the newest",
        ),
        SeveralHeads(names) => (
            format!("{channel} has {} heads: {}", names.len(), words::listed(names)),
            "let the newest name the others in `replaces` or `skips`; a `skipRange` is not enough",
        ),
        Cycle(name) => (
            format!("in {channel}, `replaces` leads in a cycle back to `{name}`"),
            "replace only earlier releases",
        ),
        Stranded(names) => (
            format!(
                "in {channel}, no chain of `replaces` from the head reaches {}",
                words::listed(names)
            ),
            "add each to the `skips` of a later entry; opm does not follow `replaces` through an entry that is skipped",
        ),
        EmptySkip(name) => {
            (format!("in {channel}, `{name}` skips an empty name"), "remove it from `skips`")
        }
        InvalidSkipRange { entry, cause } => (
            format!("in {channel}, the `skipRange` of `{entry}` does not parse: {cause}"),
            "write whole versions with blanks between the conditions, as in `>=1.0.0 <1.2.0`",
        ),
        EntryWithoutBundle(name) => (
            format!("{channel} lists `{name}`, which has no `olm.bundle`"),
            "add the output of `opm render` for its image, or mend the name",
        ),
        BundleInNoChannel(name) => {
            (format!("the bundle `{name}` is in no channel"), "add an entry for it, or remove it")
        }
        DuplicateBundle(name) => {
            (format!("the bundle `{name}` is defined twice"), "remove one of them")
        }
        BundleWithoutVersion(name) => (
            format!(
                "the bundle `{name}` does not have exactly one `olm.package` property with a version in semver"
            ),
            "render the bundle again with `opm render`",
        ),
        DuplicateVersion { bundle, other } => (
            format!("the bundles `{other}` and `{bundle}` have the same version"),
            "give each a version of its own",
        ),
    }
}
