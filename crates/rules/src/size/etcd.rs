//! `size/etcd`.

use crdvet_schema::Crd;

use super::measure::{
    ETCD_LIMIT, can_reach, name_of, shared_schema, stored_bytes, without_descriptions,
    written_schemas,
};
use crate::hooks::Check;
use crate::words::grouped;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "size/etcd",
    level: Level::Error,
    page: include_str!("etcd.md"),
    check: Check::Crd(check),
};

/// The most that kube-apiserver reads of a request.
const REQUEST_LIMIT: usize = 3 << 20;

pub(super) fn is_too_large(crd: &Crd<'_>) -> bool {
    can_reach(crd, ETCD_LIMIT)
        && crd.json_len() > ETCD_LIMIT / 2
        && (crd.json_len() > REQUEST_LIMIT || stored_bytes(crd) > ETCD_LIMIT)
}

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    if !is_too_large(crd) {
        return;
    }
    let (size, limit, schemas, state, failure) = match stored_bytes(crd) {
        stored if stored > ETCD_LIMIT => {
            let schemas =
                shared_schema(crd).map_or_else(|| written_schemas(crd), |schema| vec![schema]);
            (
                stored,
                ETCD_LIMIT,
                schemas,
                "stored",
                "\"etcdserver: request is too large\", although a dry run passes",
            )
        }
        _ => (
            crd.json_len(),
            REQUEST_LIMIT,
            written_schemas(crd),
            "sent",
            "\"Request entity too large\"",
        ),
    };
    let (bytes, most) = (grouped(size as u64), grouped(limit as u64));
    findings
        .add(
            name_of(crd),
            format!("the CRD is about {bytes} bytes as it is {state}, and the limit is {most}"),
        )
        .because(format!("every install fails with {failure}"))
        .help(format!(
            "remove old versions or embedded types; {}",
            without_descriptions(&schemas, size, limit)
        ));
}
