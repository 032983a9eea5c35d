//! The parts of a CRD around its schemas (`ApplyToCRD` in pkg/crd/markers/crd.go).

use std::collections::BTreeMap;

use crdvet_document::{Kind, Node};
use crdvet_gosource::markers::{CrdPart, Marker};
use serde_json::{Map, Value, json};

use super::provenance::RELEASE_ANNOTATION;
use super::reconciled::{Reconciled, equals};
use super::schema::{Aim, ReconciledMembers, Reconciler};
use super::{GeneratedCrd, GeneratedVersion};

impl GeneratedCrd {
    pub(super) fn document<'t>(
        &self,
        reconciler: &mut Reconciler<'_, 't>,
        committed: Option<Node<'t>>,
    ) -> Reconciled<'t> {
        let at = |path: &[&str]| committed.and_then(|node| node.at(path));
        let (mut names, scope) = self.names(at(&["spec"]));
        for key in ["kind", "listKind"] {
            let committed = at(&["spec", "names", key]).and_then(Node::as_str).unwrap_or_default();
            let is_respelt = names[key]
                .as_str()
                .is_some_and(|name| name != committed && name.eq_ignore_ascii_case(committed));
            if is_respelt && reconciler.takes_as_edit(&format!("names.{key}")) {
                names[key] = committed.into();
            }
        }
        let name = format!("{}.{}", names["plural"].as_str().unwrap_or_default(), self.group);
        let mut metadata = generated_members([("name", name.into())], at(&["metadata"]));
        for key in ["annotations", "labels"] {
            metadata.extend(
                self.pairs(key, reconciler, at(&["metadata", key])).map(|pairs| (key, pairs)),
            );
        }
        let versions = self.written().map(|version| {
            let mut committed_versions =
                at(&["spec", "versions"]).into_iter().flat_map(Node::items);
            self.version(
                version,
                reconciler,
                committed_versions
                    .find(|node| node.get("name").and_then(Node::as_str) == Some(&version.name)),
            )
        });
        let mut versions: Vec<_> = versions.collect();
        // A version with no Go package is put back, unserved, for the clusters that once stored it.
        for retired in at(&["spec", "versions"]).into_iter().flat_map(Node::items) {
            let name = retired.get("name").and_then(Node::as_str).unwrap_or_default();
            let is_unserved = retired.get("served").and_then(Node::as_bool) == Some(false);
            if is_unserved
                && self.written().all(|version| version.name != name)
                && reconciler.takes_as_edit(&format!("versions[{name}]"))
            {
                versions.push(Reconciled::Kept(retired));
            }
        }
        let is_comparing = reconciler.aim == Aim::Compare;
        let versions =
            Reconciled::list(versions, at(&["spec", "versions"]).filter(|_| is_comparing));
        let mut spec = generated_members(
            [("group", self.group.clone().into()), ("names", names), ("scope", scope)],
            at(&["spec"]),
        );
        spec.push(("versions", versions));
        let header = [
            ("apiVersion", "apiextensions.k8s.io/v1".into()),
            ("kind", "CustomResourceDefinition".into()),
        ];
        let mut document = generated_members(header, committed);
        // The server ignores the first two, and an option writes the third.
        let keeps = |name: &str| {
            is_comparing && ["status", "creationTimestamp", "preserveUnknownFields"].contains(&name)
                || reconciler.keeps_extra()
        };
        document.push(("metadata", with_others(metadata, at(&["metadata"]), keeps)));
        document.push(("spec", with_others(spec, at(&["spec"]), keeps)));
        with_others(document, committed, keeps)
    }

    /// The names and the scope. controller-gen takes the versions in a random order and the last
    /// `+kubebuilder:resource` wins, so the marker of any version is accepted.
    fn names(&self, committed: Option<Node<'_>>) -> (Value, Value) {
        let main = self.main_version().into_iter();
        let candidates =
            main.chain(&self.versions).filter(|version| version.last(CrdPart::Resource).is_some());
        let mut candidates = candidates.map(|version| self.names_by(Some(version)));
        let is_committed = |(names, scope): &(Value, Value)| {
            [("names", names), ("scope", scope)].iter().all(|(key, value)| {
                committed.and_then(|spec| spec.get(key)).is_some_and(|node| equals(node, value))
            })
        };
        (candidates.clone().find(is_committed).or_else(|| candidates.next()))
            .unwrap_or_else(|| self.names_by(None))
    }

    /// Its `metadata.name`, where no committed CRD says which version's marker won.
    pub fn name(&self) -> String {
        format!("{}.{}", self.plural(), self.group)
    }

    pub(super) fn plural(&self) -> String {
        self.names(None).0["plural"].as_str().unwrap_or_default().to_owned()
    }

    fn names_by(&self, last: Option<&GeneratedVersion>) -> (Value, Value) {
        let mut names = json!({
            "kind": self.kind,
            "listKind": format!("{}List", self.kind),
            "plural": self.default_plural,
            "singular": self.kind.to_lowercase(),
        });
        for marker in
            self.versions.iter().chain(last).flat_map(|version| version.all(CrdPart::Resource))
        {
            extend(&mut names, arguments(marker, &[("path", "plural"), ("singular", "singular")]));
        }
        let last = last.and_then(|version| version.last(CrdPart::Resource));
        extend(
            &mut names,
            last.map(|m| {
                arguments(m, &[("shortName", "shortNames"), ("categories", "categories")])
            })
            .unwrap_or_default(),
        );
        let scope = last
            .and_then(|marker| marker.value["scope"].as_str())
            .filter(|scope| !scope.is_empty());
        (names, scope.unwrap_or("Namespaced").into())
    }

    /// Labels or annotations. The stamp is no drift, since the rest is compared under the right release.
    fn pairs<'t>(
        &self,
        key: &str,
        reconciler: &mut Reconciler<'_, 't>,
        committed: Option<Node<'t>>,
    ) -> Option<Reconciled<'t>> {
        let markers = self.versions.iter().flat_map(|version| version.all(CrdPart::Metadata));
        let texts = markers
            .filter_map(|marker| marker.value[key].as_array())
            .flatten()
            .filter_map(Value::as_str);
        let mut pairs = BTreeMap::new();
        for (name, value) in texts.filter_map(|text| text.split_once('=')) {
            let written =
                Reconciled::value(&value.into(), committed.and_then(|node| node.get(name)));
            if !pairs.get(name).is_some_and(Reconciled::is_kept) {
                pairs.insert(name, written);
            }
        }
        let mut is_empty = pairs.is_empty();
        // A chart's template may leave the key with no value.
        if let Some(unset) = committed.filter(|pairs| is_empty && pairs.kind() != Kind::Map) {
            return (reconciler.aim == Aim::Compare).then_some(Reconciled::Kept(unset));
        }
        let pairs = with_others(pairs.into_iter().collect(), committed, |name| {
            let is_extra = name != RELEASE_ANNOTATION && reconciler.keeps_extra();
            if is_extra {
                reconciler.note_edit(&format!("metadata.{key}[{name}]"));
            }
            let stays = is_extra || name == RELEASE_ANNOTATION && reconciler.aim == Aim::Compare;
            is_empty &= !stays;
            stays
        });
        (!is_empty || reconciler.aim == Aim::Compare && pairs.is_kept()).then_some(pairs)
    }

    fn version<'t>(
        &self,
        version: &GeneratedVersion,
        reconciler: &mut Reconciler<'_, 't>,
        committed: Option<Node<'t>>,
    ) -> Reconciled<'t> {
        let mut generated = vec![
            ("name", Value::from(version.name.clone())),
            ("served", version.last(CrdPart::UnservedVersion).is_none().into()),
            ("storage", self.stores(version).into()),
        ];
        if let Some(marker) = version.last(CrdPart::DeprecatedVersion) {
            generated.push(("deprecated", true.into()));
            generated.extend(
                marker.value.get("warning").map(|warning| ("deprecationWarning", warning.clone())),
            );
        }
        let columns: Vec<_> = version
            .all(CrdPart::PrintColumn)
            .map(|marker| arguments(marker, COLUMN).into())
            .collect();
        let selectable = version
            .all(CrdPart::SelectableField)
            .map(|marker| json!({"jsonPath": marker.value["JSONPath"]}));
        let mut subresources = Map::new();
        subresources.extend(version.last(CrdPart::Status).map(|_| ("status".into(), json!({}))));
        subresources.extend(
            version
                .last(CrdPart::Scale)
                .map(|marker| ("scale".into(), arguments(marker, SCALE).into())),
        );
        if !subresources.is_empty() || !columns.is_empty() {
            generated.push(("subresources", subresources.into()));
        }
        let lists =
            [("additionalPrinterColumns", columns), ("selectableFields", selectable.collect())];
        generated.extend(
            lists
                .into_iter()
                .filter(|(_, list)| !list.is_empty())
                .map(|(key, list)| (key, Value::Array(list))),
        );
        let mut members = generated_members(generated, committed);
        let validation = committed.and_then(|node| node.get("schema"));
        let root = version.schema.iter().map(|schema| {
            (
                "openAPIV3Schema",
                reconciler.schema(schema, validation.and_then(|node| node.get("openAPIV3Schema"))),
            )
        });
        members.push(("schema", Reconciled::map(root.collect(), validation)));
        with_others(members, committed, |name| reconciler.takes_as_edit(name))
    }
}

const COLUMN: &[(&str, &str)] = &[
    ("name", "name"),
    ("type", "type"),
    ("JSONPath", "jsonPath"),
    ("description", "description"),
    ("format", "format"),
    ("priority", "priority"),
];
const SCALE: &[(&str, &str)] = &[
    ("specpath", "specReplicasPath"),
    ("statuspath", "statusReplicasPath"),
    ("selectorpath", "labelSelectorPath"),
];

/// A marker's arguments under their names in the CRD, less those that `omitempty` drops.
fn arguments(marker: &Marker, names: &[(&str, &str)]) -> Map<String, Value> {
    let given =
        names.iter().filter_map(|&(argument, key)| Some((key, marker.value.get(argument)?)));
    let is_written = |&(key, value): &(&str, &Value)| {
        matches!(
            key,
            "name"
                | "type"
                | "jsonPath"
                | "specReplicasPath"
                | "statusReplicasPath"
                | "labelSelectorPath"
        ) || value != "" && value != 0 && value != &json!([])
    };
    given.filter(is_written).map(|(key, value)| (key.to_owned(), value.clone())).collect()
}

fn extend(object: &mut Value, entries: Map<String, Value>) {
    entries.into_iter().for_each(|(key, value)| object[key] = value);
}

fn generated_members<'t>(
    generated: impl IntoIterator<Item = (&'static str, Value)>,
    committed: Option<Node<'t>>,
) -> ReconciledMembers<'static, 't> {
    generated
        .into_iter()
        .map(|(key, value)| {
            (key, Reconciled::value(&value, committed.and_then(|node| node.get(key))))
        })
        .collect()
}

/// A map of `members`, plus each further committed entry that `keeps` accepts.
fn with_others<'k, 't: 'k>(
    mut members: ReconciledMembers<'k, 't>,
    committed: Option<Node<'t>>,
    mut keeps: impl FnMut(&str) -> bool,
) -> Reconciled<'t> {
    for entry in committed.into_iter().flat_map(Node::entries) {
        if members.iter().all(|(name, _)| *name != entry.name) && keeps(entry.name) {
            members.push((entry.name, Reconciled::Kept(entry.value)));
        }
    }
    Reconciled::map(members, committed)
}
