//! CRDs that are too large for something on their way into a cluster.

mod apply_annotation;
mod etcd;
mod measure;

use crate::Rule;

pub(crate) const RULES: &[&Rule] = &[&apply_annotation::RULE, &etcd::RULE];

pub(crate) use apply_annotation::{LIMIT as ANNOTATION_LIMIT, annotation_bytes};
pub(crate) use measure::{ETCD_LIMIT, stored_bytes};
