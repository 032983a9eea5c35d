//! `--old`: the stored objects, which make their namesakes updates.

use std::collections::BTreeSet;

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

/// The stored objects that have the name of a manifest with no namespace, and that no manifest names in full.
#[derive(Default)]
struct Unclaimed {
    namespaces: BTreeSet<String>,
    /// Only a sole one is of use, and a cluster may have one in each of thousands of namespaces.
    last: Value,
}

impl Olds {
    /// Keeps only those that an object may update.
    pub fn read(
        workspace: &Workspace,
        settings: &Settings,
        identities: &[&Identity],
        checked: &mut Checked,
    ) -> Result<Self> {
        if settings.options.old.is_empty() {
            return Ok(Self::default());
        }
        let claimed: HashSet<_> =
            identities.iter().map(|&identity| identity.clone().placed()).collect();
        let unplaced = identities.iter().filter(|identity| identity.namespace.is_empty());
        let unplaced: HashSet<_> = unplaced.map(|identity| &identity.name).collect();
        let read = |old: Manifest<'_>| {
            let identity = identity(old)?.placed();
            (claimed.contains(&identity) || unplaced.contains(&identity.name))
                .then(|| Box::new((identity, old.node().to_value())))
        };
        let (mut stored, mut unclaimed) = (HashMap::default(), HashMap::default());
        let keep = |_, _, old: &Option<Box<(Identity, Value)>>| match old.as_deref().cloned() {
            Some((identity, value)) if claimed.contains(&identity) => {
                stored.insert(identity, value);
            }
            Some((Identity { name, namespace }, value)) => {
                let namesakes: &mut Unclaimed = unclaimed.entry(name).or_default();
                namesakes.namespaces.insert(namespace);
                namesakes.last = value;
            }
            None => {}
        };
        let dumps = workspace.read_dumps(&settings.options.old, read, keep)?;
        checked.consult_dumps(workspace, dumps, "--old")?;
        Ok(Self::pair(identities, &stored, &unclaimed))
    }

    /// A manifest with no namespace gets one from kubectl's context, kustomize or Helm. So where `default` has no
    /// namesake, it updates the only one that no other manifest names.
    fn pair(
        identities: &[&Identity],
        stored: &HashMap<Identity, Value>,
        unclaimed: &HashMap<[String; 3], Unclaimed>,
    ) -> Self {
        const MOST_NAMESPACES: usize = 6;
        let (mut matched, mut elsewhere, mut ambiguous) =
            (HashMap::default(), Vec::new(), Vec::new());
        for identity in BTreeSet::from_iter(identities.iter().copied()) {
            if let Some(old) = stored.get(&identity.clone().placed()) {
                matched.insert(identity.clone(), old.clone());
                continue;
            }
            let namesakes = unclaimed.get(&identity.name).filter(|_| identity.namespace.is_empty());
            let Some(Unclaimed { namespaces, last }) = namesakes else { continue };
            let [_, kind, name] = &identity.name;
            let places = match namespaces.len() {
                ..=MOST_NAMESPACES => Vec::from_iter(namespaces.iter().cloned()).join(" or "),
                count => words::count(count, "namespace"),
            };
            let shown = format!("{kind}/{name} in {places}");
            if namespaces.len() == 1 {
                matched.insert(identity.clone(), in_default_namespace(last));
                elsewhere.push(shown);
            } else {
                ambiguous.push(shown);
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
    /// In the namespace that the server gives an object with none.
    fn placed(mut self) -> Self {
        if self.namespace.is_empty() {
            self.namespace = DEFAULT_NAMESPACE.into();
        }
        self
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
