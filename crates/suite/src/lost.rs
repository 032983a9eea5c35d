//! Finds cases that a YAML mistake has moved out of their tables, so that they would never run.

use crdvet_apiserver::policy::Operation;
use crdvet_document::{Node, Tree};
use crdvet_schema::DocumentKind;
use foldhash::HashSet;

use crate::case::is_case_key;
use crate::suite::{TABLES, name_of, suites_in};
use crate::{Malformation, SuiteFault, TestCase};

/// Why a case is not run. This applies only where openshift/api's harness skips the case too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOutReason {
    OutsideTests,
    /// A later key of the same name replaces the table that holds it.
    Replaced,
    /// Its suite is where the harness does not look, and names a CRD file that is gone.
    SuiteLeftBehind,
}

/// The cases that are written in a suite, and that its tables do not hold.
pub(crate) fn lost_cases<'t>(
    suite: Node<'t>,
    faults: &[SuiteFault<'t>],
) -> Vec<(TestCase<'t>, LeftOutReason)> {
    let misplaced = faults.iter().filter(|fault| fault.kind == Malformation::MisplacedCase);
    let outside = misplaced.map(|fault| (fault.node, LeftOutReason::OutsideTests));
    let replaced =
        replacing_keys(suite.tree()).filter(|(key, _)| key.document().id() == suite.id());
    let keys = outside.chain(replaced.map(|(earlier, _)| (earlier, LeftOutReason::Replaced)));
    let cases = |(key, reason): (Node<'t>, _)| {
        key.value()
            .into_iter()
            .flat_map(cases_below)
            .map(move |node| (TestCase::new(node, Operation::Create), reason))
    };
    keys.flat_map(cases).collect()
}

/// The faults of a file of suites that reading each suite does not show, each with the name of the
/// suite that it is in or after.
pub fn faults_between_suites(tree: &Tree) -> Vec<(&str, SuiteFault<'_>)> {
    let Some(first) = suites_in(tree).next() else { return Vec::new() };
    let is_in_suite =
        |fault: &SuiteFault<'_>| DocumentKind::of(fault.node.document()) == DocumentKind::Suite;
    let duplicates = duplicate_keys(tree).filter(is_in_suite);
    let mut faults: Vec<_> =
        duplicates.map(|fault| (name_of(fault.node.document()), fault)).collect();
    let mut suite = name_of(first);
    for document in tree.documents() {
        match DocumentKind::of(document) {
            DocumentKind::Suite => suite = name_of(document),
            _ if holds_part_of_a_case(document) => {
                faults.push((suite, Malformation::CutOff.at(document)));
            }
            _ => {}
        }
    }
    faults
}

pub(crate) fn duplicate_keys(tree: &Tree) -> impl Iterator<Item = SuiteFault<'_>> {
    replacing_keys(tree).map(|(_, later)| {
        Malformation::DuplicateKey(later.name().unwrap_or_default().to_owned()).at(later)
    })
}

/// Pairs of a key and a later duplicate with a different value.
fn replacing_keys(tree: &Tree) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    tree.duplicate_keys().filter(|(earlier, later)| {
        earlier.value().zip(later.value()).is_none_or(|(a, b)| !a.same_value(b))
    })
}

/// Cases under any key other than `tests` would be ignored. A case does not count if an alias also
/// brings it into `tests`.
pub(crate) fn cases_outside_tests(suite: Node<'_>) -> Vec<SuiteFault<'_>> {
    // What an alias brings in keeps the span at which it is written.
    let in_tests = suite.get("tests").into_iter().flat_map(Node::descendants);
    let in_use: HashSet<_> = in_tests.map(Node::span).collect();
    let is_unused = |node: Node<'_>| !node.descendants().any(|part| in_use.contains(&part.span()));
    let is_misplaced = |name: &str, value: Node<'_>| match name {
        "tests" => false,
        _ if TABLES.contains(&name) => value.items().any(is_unused),
        _ if is_case_key(name) => is_unused(value),
        _ => cases_below(value).any(is_unused),
    };
    let misplaced = suite.entries().filter(|entry| is_misplaced(entry.name, entry.value));
    misplaced.map(|entry| Malformation::MisplacedCase.at(entry.key)).collect()
}

/// A case that is indented so far that it has become a part of the object above it.
pub(crate) fn case_inside(object: Node<'_>) -> Option<Node<'_>> {
    cases_below(object).next()
}

fn holds_part_of_a_case(document: Node<'_>) -> bool {
    let has_case_key = |map: Node<'_>| {
        map.entries().any(|entry| is_case_key(entry.name) || TABLES.contains(&entry.name))
    };
    has_case_key(document) || document.items().any(has_case_key) || case_inside(document).is_some()
}

/// The maps, at any depth, that have a name, and a Kubernetes object as `initial`.
fn cases_below(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_object = |node: Node<'_>| match node.as_str() {
        Some(text) => text.contains("apiVersion"),
        None => node.get("apiVersion").is_some(),
    };
    root.descendants().filter(move |node| {
        (node.get("initial").is_some_and(is_object) || node.get("initialFile").is_some())
            && node.get("name").is_some()
    })
}
