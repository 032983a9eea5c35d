//! `--old`: the stored objects, which make their namesakes updates.

use crdvet_apiserver::Apply;
use crdvet_rules::words;
use crdvet_schema::Manifest;
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::checked::Checked;
use crate::error::Result;
use crate::settings::Settings;
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Olds(HashMap<Identity, Value>);

impl Olds {
    /// Keeps only those that have a namesake among the objects.
    pub fn read(
        workspace: &Workspace,
        settings: &Settings,
        identities: &[&Identity],
        checked: &mut Checked,
    ) -> Result<Self> {
        let mut olds = HashMap::default();
        if settings.options.old.is_empty() {
            return Ok(Self(olds));
        }
        let wanted: HashSet<_> = identities.iter().copied().collect();
        let read = |old: Manifest<'_>| {
            Some(Box::new((
                identity(old).filter(|identity| wanted.contains(identity))?,
                old.node().to_value(),
            )))
        };
        let keep = |_, _, old: &Option<Box<_>>| olds.extend(old.as_deref().cloned());
        let dumps = workspace.read_dumps(&settings.options.old, read, keep)?;
        checked.consult_dumps(workspace, dumps, "--old")?;
        Ok(Self(olds))
    }

    pub fn namesake_of(&self, object: Manifest<'_>) -> Option<&Value> {
        (!self.0.is_empty()).then(|| self.0.get(&identity(object)?))?
    }

    pub fn notices(&self, identities: &[&Identity], apply: Option<Apply<'_>>) -> Vec<String> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let olds: Vec<_> = identities.iter().filter_map(|identity| self.0.get(*identity)).collect();
        let found = format!(
            "{} found in --old, and judged as updates; any others as creates",
            words::count(olds.len(), "object")
        );
        [found].into_iter().chain(apply.and_then(|how| without_record(how, &olds))).collect()
    }
}

/// Group, kind, namespace and name.
pub(super) type Identity = [String; 4];

/// An object with only a `generateName` has none.
pub(super) fn identity(object: Manifest<'_>) -> Option<Identity> {
    let namespace =
        Some(object.namespace()).filter(|namespace| *namespace != "default").unwrap_or_default();
    let name = Some(object.name()).filter(|name| !name.is_empty())?;
    Some([object.group(), object.kind(), namespace, name].map(str::to_owned))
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
