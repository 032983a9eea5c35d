//! The measures of a CRD that the report on a catalog shows for each project.

use crdvet_health::{Following, advise};
use crdvet_schema::{Crd, Release};

use crate::size::{ANNOTATION_LIMIT, ETCD_LIMIT, annotation_bytes, stored_bytes};

#[derive(Clone)]
pub struct CrdMetrics {
    pub name: String,
    /// Whether kstatus can tell when an object of the storage version is ready.
    pub is_followed: bool,
    /// The shares of three limits that it uses; over 1 is past the limit.
    pub apply_share: f64,
    pub etcd_share: f64,
    pub cost_share: f64,
}

impl CrdMetrics {
    pub fn of(crd: &Crd<'_>, release: Release) -> Self {
        Self {
            name: crd.name().to_owned(),
            is_followed: crd
                .storage_version()
                .is_some_and(|version| advise(version).following == Following::Yes),
            apply_share: annotation_bytes(crd) as f64 / ANNOTATION_LIMIT as f64,
            etcd_share: stored_bytes(crd) as f64 / ETCD_LIMIT as f64,
            cost_share: crdvet_apiserver::admit(crd, release).cost_share,
        }
    }
}
