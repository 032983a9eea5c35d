//! Reads a suite, and says on which line it is malformed.

use crdvet_document::{Kind, Node, Tree};
use crdvet_rules::{Excerpt, Findings, suite as rule, words};
use crdvet_schema::{Crd, Version};
use serde_json::Value;

const TABLES: [&str; 2] = ["onCreate", "onUpdate"];
const CREATE_KEYS: &[&str] = &["name", "initial", "expected", "expectedError", "expectedHealth"];
const UPDATE_KEYS: &[&str] = &["updated", "expectedStatusError", "initialCRDPatches"];
const STATUSES: &[&str] = &["Current", "InProgress", "Failed", "Terminating", "Unknown"];

pub(super) struct Suite<'t> {
    pub name: &'t str,
    pub crd: Option<CrdReference<'t>>,
    version: Option<Node<'t>>,
    pub cases: Vec<Case<'t>>,
    pub faults: Vec<Malformed<'t>>,
}

#[derive(Clone, Copy)]
pub(super) enum CrdReference<'t> {
    Path(Node<'t>, &'t str),
    Name(Node<'t>, &'t str),
}

pub(super) struct Case<'t> {
    pub node: Node<'t>,
    pub name: &'t str,
    is_update: bool,
}

/// What a case does and expects.
pub(super) struct Script<'t> {
    pub initial: Value,
    pub updated: Option<Value>,
    pub patches: Option<Node<'t>>,
    pub expected: Option<Value>,
    pub expected_error: Option<&'t str>,
    pub expected_status_error: Option<&'t str>,
    pub expected_health: Option<&'t str>,
}

pub(super) struct Malformed<'t> {
    node: Node<'t>,
    /// A byte of the node's text.
    offset: Option<usize>,
    headline: String,
    help: String,
}

impl<'t> Malformed<'t> {
    pub fn new(node: Node<'t>, headline: impl Into<String>, help: impl Into<String>) -> Self {
        Self { node, offset: None, headline: headline.into(), help: help.into() }
    }

    pub fn report(self, findings: &mut Findings<'_>) {
        let findings = findings.by(&rule::MALFORMED);
        let finding = match self.offset {
            Some(offset) => findings.add_within(self.node, offset, self.headline),
            None => findings.add_at(Excerpt::of(self.node), self.headline),
        };
        finding
            .field(self.node.path().to_string())
            .because("what it should test is not tested")
            .help(self.help);
    }
}

impl<'t> Suite<'t> {
    pub fn read(node: Node<'t>) -> Self {
        let named = |key| Some((node.get(key)?, node.get(key)?.as_str()?));
        let by_name = || named("crdName").map(|(node, name)| CrdReference::Name(node, name));
        let mut suite = Self {
            name: named("name").map_or("", |(_, name)| name),
            crd: named("crd").map(|(node, path)| CrdReference::Path(node, path)).or_else(by_name),
            version: present(node, "version"),
            cases: Vec::new(),
            faults: Vec::new(),
        };
        if suite.crd.is_none() {
            suite.faults.push(Malformed::new(
                node,
                "the suite names no CRD",
                "add `crd: PATH`, or `crdName: NAME` with --schemas",
            ));
        }
        match present(node, "tests") {
            Some(tests) if tests.kind() == Kind::Map => {
                tests.entries().for_each(|table| suite.read_table(table.key, table.value))
            }
            Some(tests) => suite.faults.push(Malformed::new(
                tests,
                "`tests` is not a map",
                "give it `onCreate` or `onUpdate`",
            )),
            None if node.get("tests").is_some() => {}
            None => suite.faults.push(Malformed::new(
                node,
                "the suite has no `tests`",
                "add `tests` with `onCreate` or `onUpdate`",
            )),
        }
        suite
    }

    fn read_table(&mut self, key: Node<'t>, table: Node<'t>) {
        let name = key.name().unwrap_or_default();
        if !TABLES.contains(&name) {
            self.faults.push(unknown_key(key, TABLES.into_iter()));
        } else if !matches!(table.kind(), Kind::List | Kind::Null) {
            self.faults.push(Malformed::new(
                table,
                format!("`{name}` is not a list"),
                "start each case with `- name:`",
            ));
        } else {
            let case = |node: Node<'t>| {
                let own_name =
                    node.get("name").map(|name| name.as_str().unwrap_or(name.spelling()));
                Case { node, name: own_name.unwrap_or("(no name)"), is_update: name == "onUpdate" }
            };
            self.cases.extend(table.items().map(case));
        }
    }

    /// The kind that the cases are about, which picks the CRD from a file of several.
    pub fn kind(&self) -> Option<String> {
        let initial = self.cases.iter().find_map(|case| object(case.node.get("initial")?).ok())?;
        Some(initial["kind"].as_str()?.to_owned())
    }

    /// The version under test: the one named, or else the first.
    pub fn version<'c>(
        &self,
        crd: &'c Crd<'_>,
        place: Node<'t>,
    ) -> Result<Version<'c>, Malformed<'t>> {
        let found = match self.version {
            Some(node) => crd.version(node.as_str().unwrap_or_default()),
            None => crd.versions().next(),
        };
        found.ok_or_else(|| {
            let names: Vec<_> = crd.versions().map(Version::name).collect();
            Malformed::new(
                self.version.unwrap_or(place),
                "the CRD has no such version",
                format!("it has {}", words::listed(&names)),
            )
        })
    }
}

impl<'t> Case<'t> {
    pub fn script(&self) -> Result<Script<'t>, Malformed<'t>> {
        let node = self.node;
        let is_update = self.is_update || present(node, "updated").is_some();
        let keys = || CREATE_KEYS.iter().chain(UPDATE_KEYS.iter().filter(|_| is_update)).copied();
        if let Some(entry) = node.entries().find(|entry| !keys().any(|key| key == entry.name)) {
            return Err(unknown_key(entry.key, keys()));
        }
        let required = |key: &str| {
            let missing = || {
                Malformed::new(
                    node,
                    format!("the case has no `{key}`"),
                    format!("add `{key}: |` with the object below it"),
                )
            };
            object(present(node, key).ok_or_else(missing)?)
        };
        let text = |key: &str| {
            let not_text = |value| {
                Malformed::new(value, format!("`{key}` is not a string"), "put it in quotes")
            };
            present(node, key)
                .map(|value| value.as_str().ok_or_else(|| not_text(value)))
                .transpose()
        };
        let script = Script {
            initial: required("initial")?,
            updated: is_update.then(|| required("updated")).transpose()?,
            patches: present(node, "initialCRDPatches")
                .filter(|patches| patches.kind() != Kind::List || !patches.is_empty()),
            expected: present(node, "expected").map(object).transpose()?,
            expected_error: text("expectedError")?,
            expected_status_error: text("expectedStatusError")?,
            expected_health: text("expectedHealth")?,
        };
        if let Some(status) = present(node, "expectedHealth")
            .filter(|s| !STATUSES.contains(&s.as_str().unwrap_or_default()))
        {
            return Err(Malformed::new(
                status,
                "`expectedHealth` is no status of kstatus",
                format!("write one of {}", STATUSES.join(", ")),
            ));
        }
        if script.expected.is_none()
            && script
                .expected_error
                .or(script.expected_status_error)
                .or(script.expected_health)
                .is_none()
        {
            return Err(Malformed::new(
                node,
                "the case expects nothing",
                "add `expected`, `expectedError`, `expectedStatusError` or `expectedHealth`",
            ));
        }
        Ok(script)
    }
}

/// A null and an empty text count as absent, as they do for the harness of openshift/api.
fn present<'t>(node: Node<'t>, key: &str) -> Option<Node<'t>> {
    node.get(key).filter(|value| !value.is_null() && value.as_str() != Some(""))
}

fn unknown_key<'t, 'k>(
    key: Node<'t>,
    known: impl Iterator<Item = &'k str> + Clone,
) -> Malformed<'t> {
    let name = key.name().unwrap_or_default();
    let help = match words::closest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the keys here are {}", known.collect::<Vec<_>>().join(", ")),
    };
    Malformed::new(key, format!("unknown key `{name}`"), help)
}

/// An object, as a text of YAML or written in place, with the metadata that the harness gives it.
fn object(node: Node<'_>) -> Result<Value, Malformed<'_>> {
    let mut object = match node.as_str() {
        Some(text) => {
            let tree = Tree::read(text.into());
            if let Some(fault) = tree.faults().first() {
                let malformed = Malformed::new(
                    node,
                    format!("not valid YAML: {}", fault.message),
                    "mend the object's text",
                );
                return Err(Malformed {
                    offset: Some(fault.offset.min(text.trim_end().len())),
                    ..malformed
                });
            }
            tree.documents().next().map_or(Value::Null, Node::to_value)
        }
        None => node.to_value(),
    };
    if !object["apiVersion"].is_string()
        || !(object["metadata"].is_object() || object["metadata"].is_null())
    {
        return Err(Malformed::new(
            node,
            "this is no Kubernetes object",
            "it needs `apiVersion` and `kind`, and any `metadata` is a map",
        ));
    }
    object["metadata"]["generateName"] = "test-".into();
    object["metadata"]["namespace"] = "default".into();
    Ok(object)
}
