//! CRDs that are too large for something on their way into a cluster.

mod apply_annotation;
mod etcd;
mod measure;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&apply_annotation::RULE, &etcd::RULE];

pub use measure::{ETCD_LIMIT, stored_bytes};
