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

/// The most that kube-apiserver's client of etcd sends. No flag raises it.
const CLIENT_LIMIT: usize = 2 << 20;

pub(super) fn is_too_large(crd: &Crd<'_>) -> bool {
    can_reach(crd, ETCD_LIMIT)
        && crd.json_len() > ETCD_LIMIT / 2
        && (crd.json_len() > REQUEST_LIMIT || stored_bytes(crd) > ETCD_LIMIT)
}

fn check(findings: &mut Findings<'_>, crd: &Crd<'_>) {
    if !is_too_large(crd) {
        return;
    }
    let (sent, stored) = (crd.json_len(), stored_bytes(crd));
    let (size, limit, failure) = if sent > REQUEST_LIMIT {
        (sent, REQUEST_LIMIT, "\"Request entity too large\", and so does a dry run")
    } else if stored > CLIENT_LIMIT {
        (
            stored,
            CLIENT_LIMIT,
            "\"trying to send message larger than max\", whatever etcd allows, although a dry run passes",
        )
    } else {
        (stored, ETCD_LIMIT, "\"etcdserver: request is too large\", although a dry run passes")
    };
    let state = if limit == REQUEST_LIMIT { "sent" } else { "stored" };
    // The advice aims at the lowest limit that is exceeded, since the CRD must pass them all.
    let advice = if stored > ETCD_LIMIT {
        let schemas =
            shared_schema(crd).map_or_else(|| written_schemas(crd), |schema| vec![schema]);
        without_descriptions(&schemas, stored, ETCD_LIMIT)
    } else {
        without_descriptions(&written_schemas(crd), sent, REQUEST_LIMIT)
    };
    let (bytes, most) = (grouped(size as u64), grouped(limit as u64));
    findings
        .add(
            name_of(crd),
            format!("the CRD is about {bytes} bytes as it is {state}, and the limit is {most}"),
        )
        .because(format!("every install fails with {failure}"))
        .help(format!("remove old versions or embedded types; {advice}"));
}
