//! Reads a suite. The format is `SuiteSpec` in openshift/api's `tests/types.go`.

use std::sync::Arc;

use crdvet_apiserver::policy::{Cluster, Operation};
use crdvet_document::{Kind, Node, Tree};
use crdvet_schema::{Crd, DocumentKind, Version, items};
use serde_json::Value;

use crate::case::present;
use crate::object::ObjectFiles;
use crate::{FeatureGates, LeftOutReason, Malformation, SuiteFault, TestCase, feature_gates, lost};

pub(crate) const TABLES: [&str; 3] = ["onCreate", "onUpdate", "onDelete"];

pub struct Suite<'t> {
    pub node: Node<'t>,
    pub name: &'t str,
    pub crd: Option<CrdReference<'t>>,
    version: Option<Node<'t>>,
    pub feature_gates: Vec<&'t str>,
    /// The paths in `policies`, if it has that key.
    pub policy_files: Option<Vec<(Node<'t>, &'t str)>>,
    /// `None` unless a policy with a binding is installed.
    pub(crate) cluster: Option<Arc<Cluster>>,
    pub cases: Vec<TestCase<'t>>,
    /// Written, but not in its tables. Empty unless [`Self::follow_harness`] is called.
    pub left_out: Vec<(TestCase<'t>, LeftOutReason)>,
    /// Whether openshift/api's harness runs this suite. What the harness skips is then not an error.
    pub is_run_by_harness: bool,
    pub(crate) files: ObjectFiles<'t>,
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
            feature_gates: items(node, &["featureGates"]).filter_map(Node::as_str).collect(),
            policy_files: None,
            cluster: None,
            cases: Vec::new(),
            left_out: Vec::new(),
            is_run_by_harness: false,
            files: ObjectFiles::default(),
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
        suite.read_policy_files();
        suite.faults.extend(lost::cases_outside_tests(node));
        suite
    }

    fn read_policy_files(&mut self) {
        let Some(written) = present(self.node, "policies") else { return };
        let nodes =
            if written.kind() == Kind::List { written.items().collect() } else { vec![written] };
        let files = self.policy_files.insert(Vec::new());
        for node in nodes {
            match node.as_str() {
                Some(path) => files.push((node, path)),
                None => self.faults.push(Malformation::NotAString("policies").at(node)),
            }
        }
    }

    /// Sends each write under test through these policies. Call it after [`Self::read_files`].
    pub fn install(&mut self, cluster: &Cluster) {
        self.cluster =
            cluster.is_enforcing().then(|| Arc::new(cluster.clone().with_bare_namespaces()));
        let (files, known_faults) =
            (self.policy_files.as_deref().unwrap_or_default(), self.faults.len());
        for (node, path) in files {
            let fault = match self.files.get(path) {
                Some(Err(cause)) => Some(Malformation::UnreadableFile(cause.clone())),
                Some(Ok(tree)) => tree.faults().first().map(|fault| {
                    let invalid = Malformation::InvalidYaml(fault.message.to_string());
                    Malformation::InFile(tree.position(fault.offset).line, Box::new(invalid))
                }),
                None => None,
            };
            self.faults.extend(fault.map(|fault| fault.at(*node)));
        }
        if let Some((first, _)) =
            files.first().filter(|_| self.cluster.is_none() && self.faults.len() == known_faults)
        {
            self.faults.push(Malformation::NoBoundPolicy.at(*first));
        }
    }

    fn read_table(&mut self, key: Node<'t>, table: Node<'t>) {
        let name = key.name().unwrap_or_default();
        if !TABLES.contains(&name) {
            self.faults.push(Malformation::UnknownKey(TABLES.to_vec()).at(key));
        } else if !matches!(table.kind(), Kind::List | Kind::Null) {
            self.faults.push(Malformation::TableNotAList.at(table));
        } else {
            let operation = match name {
                "onUpdate" => Operation::Update,
                "onDelete" => Operation::Delete,
                _ => Operation::Create,
            };
            self.cases.extend(table.items().map(|node| TestCase::new(node, operation)));
        }
    }

    /// Moves the cases that a YAML mistake has lost to `left_out`, since the harness skips them.
    pub fn follow_harness(&mut self) {
        self.is_run_by_harness = true;
        self.left_out = lost::lost_cases(self.node, &self.faults);
    }

    /// Asks once for each file that it or a case names. An error gives the file's name and the cause.
    pub fn read_files(&mut self, mut read: impl FnMut(&str) -> Result<Arc<Tree>, String>) {
        let policy_files = self.policy_files.iter().flatten().map(|(_, path)| *path);
        for path in self.cases.iter().flat_map(TestCase::files).chain(policy_files) {
            self.files.entry(path).or_insert_with(|| read(path));
        }
    }

    /// Whether a variant of its CRD has the feature gates that it asks for.
    pub fn gates_admit(&self, crd: &Crd<'_>, manifests: &[FeatureGates]) -> bool {
        feature_gates::admit(&self.feature_gates, crd.node(), manifests)
    }

    /// Keeps the cases whose name, or whose suite's name, contains the text. Case is ignored.
    pub fn keep_matching(&mut self, text: &str) {
        let text = text.to_lowercase();
        if !self.name.to_lowercase().contains(&text) {
            self.cases.retain(|case| case.name.to_lowercase().contains(&text));
            self.left_out.retain(|(case, _)| case.name.to_lowercase().contains(&text));
        }
    }

    /// Of a file's CRDs, the one of the kind that the cases are about, or else the first.
    pub fn choose_crd<'c>(&self, file: &'c Tree) -> Option<Crd<'c>> {
        let kind = self.cases.iter().find_map(|case| case.kind(&self.files));
        let crds = || file.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Crd);
        let has_kind = |crd: &Node<'_>| {
            crd.at(&["spec", "names", "kind"]).and_then(Node::as_str) == kind.as_deref()
        };
        crds().find(has_kind).or_else(|| crds().next()).map(Crd::new)
    }

    /// The suite's `version` wins, so that a case can show that another `apiVersion` is refused.
    pub(crate) fn version_for<'c>(&self, object: &Value, default: Version<'c>) -> Version<'c> {
        let name = object["apiVersion"].as_str().and_then(|text| Some(text.split_once('/')?.1));
        let of_object =
            name.filter(|_| self.version.is_none()).and_then(|name| default.crd().version(name));
        of_object.unwrap_or(default)
    }

    /// The one named, or else the first. In that case, an object's `apiVersion` can choose another.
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
