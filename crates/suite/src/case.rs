//! Reads a case. It extends `OnCreateTestSpec` and `OnUpdateTestSpec` in openshift/api's `tests/types.go`.

use crdvet_apiserver::ValidationDirective;
use crdvet_apiserver::policy::Operation;
use crdvet_document::{Kind, Node};
use serde_json::Value;

use crate::format::{
    CASE_KEYS, CHANGE_KEYS, FIELD_VALIDATIONS, HEALTH_STATUSES, INITIAL_KEYS, KeyContent,
};
use crate::object::{self, ObjectFiles};
use crate::policies::{Admission, read_requester};
use crate::{Malformation, Suite, SuiteFault};

pub struct TestCase<'t> {
    pub node: Node<'t>,
    pub name: &'t str,
    operation: Operation,
}

/// What a case does and expects.
#[derive(Clone, Default)]
pub(crate) struct Script<'t> {
    pub initial: Value,
    pub change: Option<ObjectChange<'t>>,
    pub crd_patches: Option<Node<'t>>,
    pub fields: ValidationDirective,
    /// `None` in a suite with no policies.
    pub admission: Option<Admission>,
    pub expected: Option<Value>,
    pub expected_subset: Option<Value>,
    /// Empty if the write is to be accepted.
    pub expected_errors: Vec<&'t str>,
    pub expected_status_errors: Vec<&'t str>,
    pub expected_warnings: Option<Vec<&'t str>>,
    pub expected_health: Option<&'t str>,
}

/// What a case does to the stored object.
#[derive(Clone)]
pub(crate) enum ObjectChange<'t> {
    Replace(Value),
    Apply(Value),
    /// With the node at which it is written.
    Patch(Value, Node<'t>),
    Delete,
}

impl<'t> TestCase<'t> {
    pub(crate) fn new(node: Node<'t>, table: Operation) -> Self {
        let has_change = CHANGE_KEYS.iter().any(|key| present(node, key).is_some());
        let operation =
            if table == Operation::Create && has_change { Operation::Update } else { table };
        Self { node, name: name_of(node), operation }
    }

    /// The paths of the files that it takes objects from.
    pub(crate) fn files(&self) -> impl Iterator<Item = &'t str> + use<'t> {
        let (node, keys) =
            (self.node, CASE_KEYS.iter().filter(|key| key.holds == KeyContent::File));
        keys.filter_map(move |key| present(node, key.name)?.as_str())
    }

    /// The kind of its initial object.
    pub(crate) fn kind(&self, files: &ObjectFiles<'_>) -> Option<String> {
        let initial = self.one_of(INITIAL_KEYS).ok()??;
        Some(read_object(initial, files).ok()?["kind"].as_str()?.to_owned())
    }

    pub(crate) fn script(&self, suite: &Suite<'t>) -> Result<Script<'t>, SuiteFault<'t>> {
        let (node, files) = (self.node, &suite.files);
        let known = CASE_KEYS.iter().filter(|key| key.is_for(self.operation));
        let known: Vec<_> = known.map(|key| key.name).collect();
        if let Some(entry) = node.entries().find(|entry| !known.contains(&entry.name)) {
            return Err(Malformation::UnknownKey(known).at(entry.key));
        }
        let is_empty_list = |list: &Node<'_>| list.kind() == Kind::List && list.is_empty();
        let expected = self.one_of(&["expected", "expectedFile"])?;
        let (requester, authorizer) = read_requester(node, suite.node)?;
        let script = Script {
            admission: suite.cluster.clone().map(|cluster| Admission {
                cluster,
                requester,
                authorizer,
            }),
            initial: read_object(self.required(INITIAL_KEYS)?, files)?,
            change: match self.operation {
                Operation::Create => None,
                Operation::Update => Some(self.change(files)?),
                Operation::Delete => Some(ObjectChange::Delete),
            },
            crd_patches: present(node, "initialCRDPatches").filter(|list| !is_empty_list(list)),
            fields: match self.word("fieldValidation", FIELD_VALIDATIONS)? {
                Some("Strict") => ValidationDirective::Strict,
                Some("Warn") => ValidationDirective::Warn,
                _ => ValidationDirective::Ignore,
            },
            expected: expected.map(|written| read_object(written, files)).transpose()?,
            expected_subset: present(node, "expectedSubset").map(object::subset).transpose()?,
            expected_errors: self.texts("expectedError")?.unwrap_or_default(),
            expected_status_errors: self.texts("expectedStatusError")?.unwrap_or_default(),
            expected_warnings: self.texts("expectedWarnings")?,
            expected_health: self.word("expectedHealth", HEALTH_STATUSES)?,
        };
        self.require_expectation(&script)?;
        Ok(script)
    }

    /// The harness ignores `expected` beside an error, so that is allowed. Any other expectation of the
    /// stored object beside an error is refused, as it would never be checked.
    fn require_expectation(&self, script: &Script<'t>) -> Result<(), SuiteFault<'t>> {
        let accepted = present(self.node, "accepted");
        if let Some(other) = accepted.filter(|value| value.to_value() != true) {
            return Err(Malformation::NotOneOf(&["true"]).at(other));
        }
        let of_success = accepted.or(present(self.node, "expectedSubset"));
        let expects_error =
            !script.expected_errors.is_empty() || !script.expected_status_errors.is_empty();
        let expects_more = script.expected.is_some()
            || script.expected_warnings.is_some()
            || script.expected_health.is_some();
        match (of_success, expects_error) {
            (Some(value), true) => Err(Malformation::ExpectsBoth.at(value)),
            (None, false) if !expects_more => Err(Malformation::ExpectsNothing.at(self.node)),
            _ => Ok(()),
        }
    }

    fn change(&self, files: &ObjectFiles<'_>) -> Result<ObjectChange<'t>, SuiteFault<'t>> {
        Ok(match self.required(CHANGE_KEYS)? {
            ("patch", node) => ObjectChange::Patch(object::patch(node)?, node),
            written @ ("applied" | "appliedFile", _) => {
                ObjectChange::Apply(read_object(written, files)?)
            }
            written => ObjectChange::Replace(read_object(written, files)?),
        })
    }

    fn required(&self, keys: &[&'static str]) -> Result<CaseEntry<'t>, SuiteFault<'t>> {
        self.one_of(keys)?.ok_or(Malformation::MissingObject(keys[0]).at(self.node))
    }

    fn one_of(&self, keys: &[&'static str]) -> Result<Option<CaseEntry<'t>>, SuiteFault<'t>> {
        let mut given = keys.iter().filter_map(|&key| Some((key, present(self.node, key)?)));
        match (given.next(), given.next()) {
            (Some((first, _)), Some((_, second))) => Err(Malformation::RivalKey(first).at(second)),
            (first, _) => Ok(first),
        }
    }

    /// An empty text in a list is refused, since every answer contains it.
    fn texts(&self, key: &'static str) -> Result<Option<Vec<&'t str>>, SuiteFault<'t>> {
        let text = |value: Node<'t>| {
            let text = value.as_str().filter(|text| !text.is_empty());
            text.ok_or(Malformation::NotAString(key).at(value))
        };
        let all = |value: Node<'t>| match value.kind() {
            Kind::List => value.items().map(text).collect(),
            _ => Ok(vec![text(value)?]),
        };
        present(self.node, key).map(all).transpose()
    }

    fn word(
        &self,
        key: &str,
        words: &'static [&'static str],
    ) -> Result<Option<&'t str>, SuiteFault<'t>> {
        let word = |value: Node<'t>| {
            let word = value.as_str().filter(|word| words.contains(word));
            word.ok_or(Malformation::NotOneOf(words).at(value))
        };
        present(self.node, key).map(word).transpose()
    }
}

/// A key of a case, and its value.
type CaseEntry<'t> = (&'static str, Node<'t>);

fn read_object<'t>(
    (key, node): CaseEntry<'t>,
    files: &ObjectFiles<'_>,
) -> Result<Value, SuiteFault<'t>> {
    match CASE_KEYS.iter().any(|known| known.name == key && known.holds == KeyContent::File) {
        true => object::from_file(key, node, files),
        false => object::in_place(node),
    }
}

fn name_of(case: Node<'_>) -> &str {
    case.get("name").map_or("(no name)", Node::str_or_spelling)
}

/// Whether a case, and no Kubernetes object or other tool's file, has a key of this name at its top.
pub(crate) fn is_case_key(name: &str) -> bool {
    let is_telling = ["initial", "updated", "expected"].iter().any(|start| name.starts_with(start));
    is_telling && CASE_KEYS.iter().any(|key| key.name == name)
}

/// A null and an empty text count as absent, as they do for the harness of openshift/api.
pub(crate) fn present<'t>(node: Node<'t>, key: &str) -> Option<Node<'t>> {
    node.get(key).filter(|value| !value.is_null() && value.as_str() != Some(""))
}
