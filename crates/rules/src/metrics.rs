//! The measures of a CRD that the report on a catalog shows for each project.

use crdvet_health::{Following, advise};
use crdvet_schema::{Crd, Release};

use crate::size::{ANNOTATION_LIMIT, ETCD_LIMIT, annotation_bytes, stored_bytes};

#[derive(Clone)]
pub struct CrdMetrics {
    pub name: String,
    /// Whether kstatus can tell when an object of the storage version is ready.
    pub is_followed: bool,
    /// The annotations that a client-side apply needs, and what etcd stores.
    pub apply_bytes: usize,
    pub etcd_bytes: usize,
    /// How much of its limit the costliest CEL rule or schema uses. A share over 1 is past the limit.
    pub cost_share: f64,
}

impl CrdMetrics {
    pub fn of(crd: &Crd<'_>, release: Release) -> Self {
        Self {
            name: crd.name().to_owned(),
            is_followed: crd
                .storage_version()
                .is_some_and(|version| advise(version).following == Following::Yes),
            apply_bytes: annotation_bytes(crd),
            etcd_bytes: stored_bytes(crd),
            cost_share: crdvet_apiserver::admit(crd, release).cost_share,
        }
    }

    pub fn apply_share(&self) -> f64 {
        self.apply_bytes as f64 / ANNOTATION_LIMIT as f64
    }

    pub fn etcd_share(&self) -> f64 {
        self.etcd_bytes as f64 / ETCD_LIMIT as f64
    }
}
