//! How near a file is to the original of the CRDs that it holds.

use crdvet_rules::{FileId, Role};

use super::{Store, Workspace};

/// The nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keeping {
    /// Where Kubebuilder and Operator SDK have the generator write.
    Generated,
    /// In another folder for CRDs alone.
    CrdFolder,
    Chart,
    /// In a bundle, an install file or anywhere else.
    Other,
}

impl Keeping {
    pub fn is_original(self) -> bool {
        self <= Self::CrdFolder
    }
}

impl Workspace {
    pub fn keeping(&self, id: FileId) -> Keeping {
        let file = self.file(self.stored(id));
        let folders: Vec<_> =
            file.path.parent().into_iter().flatten().filter_map(|name| name.to_str()).collect();
        let is_for_crds = |name: &str| ["crd", "crds"].contains(&name.trim_start_matches('_'));
        let Some(position) = folders.iter().rposition(|name| is_for_crds(name)) else {
            return if file.role() == Role::Plain { Keeping::Other } else { Keeping::Chart };
        };
        if file.role() != Role::Plain || matches!(file.store, Store::Archive(_)) {
            Keeping::Chart
        } else if folders[..position].contains(&"config") || folders[position..].contains(&"bases")
        {
            Keeping::Generated
        } else {
            Keeping::CrdFolder
        }
    }
}
