//! Reads a suite. The format is `SuiteSpec` in openshift/api's `tests/types.go`.

use crdvet_document::{Kind, Node, Tree};
use crdvet_schema::{Crd, DocumentKind, Version};

use crate::case::present;
use crate::{Malformation, SuiteFault, TestCase, lost};

pub(crate) const TABLES: [&str; 2] = ["onCreate", "onUpdate"];

pub struct Suite<'t> {
    pub node: Node<'t>,
    pub name: &'t str,
    pub crd: Option<CrdReference<'t>>,
    version: Option<Node<'t>>,
    pub cases: Vec<TestCase<'t>>,
    /// What is wrong outside the cases.
    pub faults: Vec<SuiteFault<'t>>,
}

#[derive(Clone, Copy)]
pub enum CrdReference<'t> {
    /// From the suite's folder.
    Path(Node<'t>, &'t str),
    Name(Node<'t>, &'t str),
}

impl<'t> CrdReference<'t> {
    pub fn node(self) -> Node<'t> {
        match self {
            Self::Path(node, _) | Self::Name(node, _) => node,
        }
    }
}

pub fn suites_in(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Suite)
}

impl<'t> Suite<'t> {
    pub fn read(node: Node<'t>) -> Self {
        let text = |key| Some((node.get(key)?, node.get(key)?.as_str()?));
        let by_path = text("crd").map(|(node, path)| CrdReference::Path(node, path));
        let by_name = text("crdName").map(|(node, name)| CrdReference::Name(node, name));
        let mut suite = Self {
            node,
            name: name_of(node),
            crd: by_path.or(by_name),
            version: present(node, "version"),
            cases: Vec::new(),
            faults: Vec::new(),
        };
        if suite.crd.is_none() {
            suite.faults.push(Malformation::NoCrdNamed.at(node));
        }
        match present(node, "tests") {
            Some(tests) if tests.kind() == Kind::Map => {
                tests.entries().for_each(|table| suite.read_table(table.key, table.value));
            }
            Some(tests) => suite.faults.push(Malformation::TestsNotAMap.at(tests)),
            None if node.get("tests").is_some() => {}
            None => suite.faults.push(Malformation::NoTests.at(node)),
        }
        suite.faults.extend(lost::cases_outside_tests(node));
        suite
    }

    fn read_table(&mut self, key: Node<'t>, table: Node<'t>) {
        let name = key.name().unwrap_or_default();
        if !TABLES.contains(&name) {
            self.faults.push(Malformation::UnknownKey(TABLES.to_vec()).at(key));
        } else if !matches!(table.kind(), Kind::List | Kind::Null) {
            self.faults.push(Malformation::TableNotAList.at(table));
        } else {
            self.cases.extend(table.items().map(|node| TestCase::new(node, name == "onUpdate")));
        }
    }

    /// Keeps the cases that have the text, in any case, in their own name or the suite's.
    pub fn keep_matching(&mut self, text: &str) {
        let text = text.to_lowercase();
        if !self.name.to_lowercase().contains(&text) {
            self.cases.retain(|case| case.name.to_lowercase().contains(&text));
        }
    }

    /// Of a file's CRDs, the one of the kind that the cases are about, or else the first.
    pub fn choose_crd<'c>(&self, file: &'c Tree) -> Option<Crd<'c>> {
        let kind = self.cases.iter().find_map(TestCase::kind);
        let crds = || file.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Crd);
        let has_kind = |crd: &Node<'_>| {
            crd.at(&["spec", "names", "kind"]).and_then(Node::as_str) == kind.as_deref()
        };
        crds().find(has_kind).or_else(|| crds().next()).map(Crd::new)
    }

    /// The version under test: the one named, or else the first.
    pub fn version<'c>(&self, crd: &'c Crd<'_>) -> Result<Version<'c>, SuiteFault<'t>> {
        let found = match self.version {
            Some(node) => crd.version(node.as_str().unwrap_or_default()),
            None => crd.versions().next(),
        };
        found.ok_or_else(|| {
            let names = crd.versions().map(|version| version.name().to_owned()).collect();
            let node = self.version.or(self.crd.map(CrdReference::node)).unwrap_or(self.node);
            Malformation::NoSuchVersion(names).at(node)
        })
    }
}

pub(crate) fn name_of(suite: Node<'_>) -> &str {
    suite.get("name").and_then(Node::as_str).unwrap_or_default()
}
