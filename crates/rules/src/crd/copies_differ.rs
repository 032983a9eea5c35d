//! `crd/copies-differ`.

use crdvet_deploy::helm::Rendition;
use crdvet_diff::{Change, ChangeClass, Topic, compare_crds};
use crdvet_document::Node;
use crdvet_schema::{Crd, Version};

use crate::hooks::Check;
use crate::words::listed;
use crate::{CrdCopies, Findings, Level, Place, Rule};

pub(super) static RULE: Rule = Rule {
    id: "crd/copies-differ",
    level: Level::Warning,
    page: include_str!("copies_differ.md"),
    check: Check::Copies(check),
};

/// One way in which a copy differs, with its place there and in the original.
struct Difference<'a> {
    kind: DifferenceKind,
    /// A field or a version.
    name: String,
    in_copy: Node<'a>,
    in_original: Node<'a>,
}

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DifferenceKind {
    LacksField,
    LacksVersion,
    ExtraField,
    ExtraVersion,
    Subresource,
    Constraints,
}

impl Difference<'_> {
    /// Whether other values than a chart's defaults may make both sides alike here.
    fn may_come_from_values(&self, [copy, original]: [Option<&Rendition>; 2]) -> bool {
        let is_open = |rendition: &Rendition, node: Node<'_>, other: Node<'_>| match self.kind {
            DifferenceKind::LacksVersion
            | DifferenceKind::ExtraVersion
            | DifferenceKind::Subresource => {
                let version = node.parent().filter(|_| node.as_str().is_some());
                version
                    .and_then(|version| version.get("served"))
                    .is_some_and(|served| rendition.is_computed(served.span()))
                    || version.is_none() && rendition.omits(node.span(), &self.name)
                    || version
                        .is_some_and(|version| rendition.omits(version.span(), "subresources"))
            }
            _ => {
                let is_a_value = node.key().and_then(Node::name)
                    == other.key().and_then(Node::name)
                    && node.entries().next().is_none();
                let schema = if is_a_value { node.parent().unwrap_or(node) } else { node };
                is_a_value && rendition.is_computed(node.span())
                    || other
                        .key()
                        .and_then(Node::name)
                        .is_some_and(|key| rendition.omits(schema.span(), key))
            }
        };
        copy.is_some_and(|rendition| is_open(rendition, self.in_copy, self.in_original))
            || original.is_some_and(|rendition| is_open(rendition, self.in_original, self.in_copy))
    }
}

fn check(findings: &mut Findings<'_>, copies: CrdCopies<'_>) {
    let mut differences = differences(copies);
    differences.retain(|difference| !difference.may_come_from_values(copies.templates));
    differences.sort_by_key(|difference| difference.kind);
    let Some(worst) = differences.first() else { return };
    let clause = |alike: &[Difference<'_>]| {
        let mut names: Vec<_> = alike.iter().map(|difference| &difference.name).collect();
        names.sort();
        names.dedup();
        let verb = match alike[0].kind {
            DifferenceKind::LacksField => "lacks",
            DifferenceKind::LacksVersion => "does not serve",
            DifferenceKind::ExtraField => "also has",
            DifferenceKind::ExtraVersion => "also serves",
            DifferenceKind::Subresource => "differs in the status subresource of",
            DifferenceKind::Constraints => "has another schema for",
        };
        format!("{verb} {}", listed(&names))
    };
    let clauses: Vec<_> = differences.chunk_by(|a, b| a.kind == b.kind).map(clause).collect();
    let mut names: Vec<_> = differences.iter().map(|difference| difference.name.clone()).collect();
    names.sort();
    names.dedup();
    let (because, label, help) = match (copies.only_version, worst.kind) {
        (Some(_), _) => (
            "objects were judged by the other copy, and a cluster that has this one may answer otherwise",
            "the copy that is used",
            "give crdvet only the copy that the cluster has",
        ),
        (None, DifferenceKind::LacksField) => (
            "a cluster that installs this copy silently prunes what it lacks",
            "the original",
            "regenerate this copy from the original",
        ),
        (None, _) => (
            "a cluster that installs this copy does not take the same objects",
            "the original",
            "regenerate this copy from the original",
        ),
    };
    findings
        .add(worst.in_copy, format!("this copy of the CRD {}", clauses.join("; it ")))
        .fields(names)
        .related(Some(copies.original_file), Place::of(worst.in_original), label)
        .because(because)
        .help(help);
}

fn differences(copies: CrdCopies<'_>) -> Vec<Difference<'_>> {
    let CrdCopies { copy, original, only_version, .. } = copies;
    let counts = |version: &str| only_version.is_none_or(|only| only == version);
    let mut all = Vec::new();
    for (crd, counterpart, is_copy) in [(copy, original, true), (original, copy, false)] {
        for version in
            crd.versions().filter(|version| version.is_served() && counts(version.name()))
        {
            let kind = match served(counterpart, version.name()) {
                None if is_copy => DifferenceKind::ExtraVersion,
                None => DifferenceKind::LacksVersion,
                Some(same_version)
                    if same_version.has_status_subresource()
                        != version.has_status_subresource() =>
                {
                    DifferenceKind::Subresource
                }
                Some(_) => continue,
            };
            let [in_copy, in_original] = [copy, original].map(|crd| place_of(crd, version.name()));
            all.push(Difference { kind, name: version.name().to_owned(), in_copy, in_original });
        }
    }
    let in_schema = |change: Change<'_>| {
        let version = change.version.filter(|version| counts(version))?;
        served(copy, version).and(served(original, version))?;
        let is_in_schema = |node: Node<'_>| {
            node.path().steps().iter().any(|step| crate::yaml::step_name(step) == "openAPIV3Schema")
        };
        let (old, new) = (change.old?, change.new?);
        let kind = match change.topic {
            _ if change.class == ChangeClass::Docs || !is_in_schema(old) => return None,
            // This depends on the conversion webhook, which an installer may add.
            Topic::LostInStorage => return None,
            Topic::FieldAdded => DifferenceKind::LacksField,
            Topic::FieldRemoved => DifferenceKind::ExtraField,
            _ => DifferenceKind::Constraints,
        };
        let name = if change.field.is_empty() { version.to_owned() } else { change.field };
        let (in_copy, in_original) =
            (copy.node().tree().node(old.id()), original.node().tree().node(new.id()));
        Some(Difference { kind, name, in_copy, in_original })
    };
    all.extend(compare_crds(copy, original).into_iter().filter_map(in_schema));
    all
}

fn served<'a>(crd: &'a Crd<'a>, version: &str) -> Option<Version<'a>> {
    crd.version(version).filter(|version| version.is_served())
}

fn place_of<'a>(crd: &'a Crd<'a>, version: &str) -> Node<'a> {
    let name = crd.version(version).and_then(|version| version.node().get("name"));
    name.or(crd.node().at(&["spec", "versions"])).unwrap_or(crd.node())
}
