//! `--old`: the stored objects, which make their namesakes updates.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_apiserver::Apply;
use crdvet_rules::words;
use crdvet_schema::Manifest;
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::checked::Checked;
use crate::error::Result;
use crate::settings::Settings;
use crate::workspace::Workspace;

const DEFAULT_NAMESPACE: &str = "default";

#[derive(Default)]
pub(super) struct Olds {
    /// By the identity of the manifest that updates each.
    matched: HashMap<Identity, Value>,
    /// What there is to say of the manifests that name no namespace.
    remarks: Vec<String>,
    is_given: bool,
}

/// The stored objects of one group, kind and name, by their namespace.
type Namesakes = BTreeMap<String, Value>;

impl Olds {
    /// Keeps only those that have a namesake among the objects.
    pub fn read(
        workspace: &Workspace,
        settings: &Settings,
        identities: &[&Identity],
        checked: &mut Checked,
    ) -> Result<Self> {
        if settings.options.old.is_empty() {
            return Ok(Self::default());
        }
        let wanted: HashSet<_> = identities.iter().map(|identity| &identity.name).collect();
        let read = |old: Manifest<'_>| {
            let identity = identity(old).filter(|identity| wanted.contains(&identity.name))?;
            Some(Box::new((identity, old.node().to_value())))
        };
        let mut stored = HashMap::<_, Namesakes>::default();
        let keep = |_, _, old: &Option<Box<(Identity, Value)>>| {
            if let Some((identity, value)) = old.as_deref() {
                let namesakes = stored.entry(identity.name.clone()).or_default();
                namesakes.insert(identity.namespace_or_default().to_owned(), value.clone());
            }
        };
        let dumps = workspace.read_dumps(&settings.options.old, read, keep)?;
        checked.consult_dumps(workspace, dumps, "--old")?;
        Ok(Self::pair(identities, &stored))
    }

    /// A manifest with no namespace gets one from kubectl's context, kustomize or Helm. So where `default` has no
    /// namesake, it updates the only one that no other manifest names.
    fn pair(identities: &[&Identity], stored: &HashMap<[String; 3], Namesakes>) -> Self {
        let identities = BTreeSet::from_iter(identities.iter().copied());
        let (mut matched, mut elsewhere, mut ambiguous) =
            (HashMap::default(), Vec::new(), Vec::new());
        for &identity in &identities {
            let Some(namesakes) = stored.get(&identity.name) else { continue };
            if let Some(old) = namesakes.get(identity.namespace_or_default()) {
                matched.insert(identity.clone(), old.clone());
                continue;
            }
            let is_unclaimed = |namespace: &String| {
                !identities.contains(&Identity { namespace: namespace.clone(), ..identity.clone() })
            };
            let candidates: Vec<_> = namesakes
                .iter()
                .filter(|(namespace, _)| identity.namespace.is_empty() && is_unclaimed(namespace))
                .collect();
            let [_, kind, name] = &identity.name;
            let namespaces: Vec<_> =
                candidates.iter().map(|(namespace, _)| namespace.as_str()).collect();
            let shown = format!("{kind}/{name} in {}", namespaces.join(" or "));
            match candidates[..] {
                [] => {}
                [(_, old)] => {
                    matched.insert(identity.clone(), in_default_namespace(old));
                    elsewhere.push(shown);
                }
                _ => ambiguous.push(shown),
            }
        }
        let remark = |text: &str, objects: &[String]| {
            (!objects.is_empty()).then(|| format!("{text}: {}", words::listed(objects)))
        };
        let remarks = [
            remark("matched in --old by name, as the manifest has no namespace", &elsewhere),
            remark(
                "could not match in --old, as the manifest has no namespace and several have its name",
                &ambiguous,
            ),
        ];
        Self { matched, remarks: remarks.into_iter().flatten().collect(), is_given: true }
    }

    pub fn namesake_of(&self, object: Manifest<'_>) -> Option<&Value> {
        (!self.matched.is_empty()).then(|| self.matched.get(&identity(object)?))?
    }

    pub fn notices(&self, identities: &[&Identity], apply: Option<Apply<'_>>) -> Vec<String> {
        if !self.is_given {
            return Vec::new();
        }
        let olds: Vec<_> =
            identities.iter().filter_map(|identity| self.matched.get(*identity)).collect();
        let found = match olds.len() {
            0 => "no object was found in --old, so all were judged as creates".to_owned(),
            count => format!(
                "{} found in --old, and judged as updates; any others as creates",
                words::count(count, "object")
            ),
        };
        let unrecorded = apply.and_then(|how| without_record(how, &olds));
        [found].into_iter().chain(unrecorded).chain(self.remarks.iter().cloned()).collect()
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Identity {
    /// Group, kind and name.
    name: [String; 3],
    /// Empty where none is written.
    namespace: String,
}

impl Identity {
    fn namespace_or_default(&self) -> &str {
        if self.namespace.is_empty() { DEFAULT_NAMESPACE } else { &self.namespace }
    }
}

/// An object with only a `generateName` has none.
pub(super) fn identity(object: Manifest<'_>) -> Option<Identity> {
    let name = Some(object.name()).filter(|name| !name.is_empty())?;
    Some(Identity {
        name: [object.group(), object.kind(), name].map(str::to_owned),
        namespace: object.namespace().to_owned(),
    })
}

/// The model of the server puts a manifest with no namespace there, and an update cannot change a namespace.
fn in_default_namespace(old: &Value) -> Value {
    let mut old = old.clone();
    if let Some(namespace) = old.pointer_mut("/metadata/namespace") {
        *namespace = DEFAULT_NAMESPACE.into();
    }
    old
}

/// An apply removes only what the live object records as applied before.
fn without_record(how: Apply<'_>, olds: &[&Value]) -> Option<String> {
    let count = olds.iter().filter(|old| !how.has_record_in(old)).count();
    let (record, hint) = match how {
        Apply::Server { manager } => (
            format!("an apply by `{manager}`"),
            "; name the manager with --field-manager, and get the objects with `--show-managed-fields`",
        ),
        Apply::Client => ("an earlier `kubectl apply`".to_owned(), ""),
    };
    (count > 0).then(|| {
        format!("no record of {record} in {count} of them, so no field was removed there{hint}")
    })
}
