//! How large a CRD is as it is sent and as it is stored, which is not the size of its file.

use crdvet_document::Node;
use crdvet_schema::{Crd, Keyword, Schema};

use crate::words::grouped;

/// etcd's default `--max-request-bytes`.
pub(crate) const ETCD_LIMIT: usize = 1_572_864;
/// What the server adds: managed fields, accepted names and conditions. Measured on 1.34.3.
const SERVER_ADDS: usize = 1_450;

/// A quick upper bound that spares most CRDs the measuring. The JSON is at most twice as long as the
/// YAML, except that Go escapes `<`, `>` and `&` with six bytes each.
pub(super) fn can_reach(crd: &Crd<'_>, bytes: usize) -> bool {
    let text = crd.node().spelling().as_bytes();
    // A sum of bytes compiles to vector instructions.
    let in_block = |block: &[u8]| {
        block.iter().map(|byte| u8::from(matches!(byte, b'<' | b'>' | b'&'))).sum::<u8>()
    };
    let escapes = || text.chunks(192).map(|block| usize::from(in_block(block))).sum::<usize>();
    crd.node().tree().has_aliases()
        || text.len() * 2 >= bytes
        || (text.len() * 6 >= bytes && text.len() * 2 + escapes() * 4 >= bytes)
}

/// The server stores a CRD as `v1beta1` JSON, in which a schema that all versions share stands once.
pub(crate) fn stored_bytes(crd: &Crd<'_>) -> usize {
    let repeated = match shared_schema(crd) {
        Some(schema) => schema.node().json_len() * (written_schemas(crd).len() - 1),
        None => 0,
    };
    crd.json_len() - repeated + SERVER_ADDS
}

/// The schemas that are sent: one for each version, unless `v1beta1` gives all versions the same.
pub(super) fn written_schemas<'a>(crd: &'a Crd<'_>) -> Vec<Schema<'a>> {
    let mut schemas: Vec<_> = crd.versions().filter_map(|version| version.schema()).collect();
    schemas.dedup_by_key(|schema| schema.index());
    schemas
}

pub(super) fn shared_schema<'a>(crd: &'a Crd<'_>) -> Option<Schema<'a>> {
    let schemas = written_schemas(crd);
    let (first, others) = schemas.split_first()?;
    let is_shared = others.len() + 1 == crd.versions().len()
        && others.iter().all(|schema| schema.node().same_value(first.node()));
    (is_shared && !others.is_empty()).then_some(*first)
}

/// Says what dropping the descriptions of these schemas would do for a size.
pub(super) fn without_descriptions(schemas: &[Schema<'_>], size: usize, limit: usize) -> String {
    let entry = |text: Node<'_>| text.json_len() + r#""description":,"#.len();
    let descriptions = schemas
        .iter()
        .flat_map(|root| root.descendants())
        .filter_map(|schema| schema.keyword(Keyword::Description));
    let saved: usize = descriptions.map(entry).sum();
    let enough = if size.saturating_sub(saved) <= limit { "enough" } else { "not enough" };
    format!(
        "dropping descriptions (controller-gen's `crd:maxDescLen=0`) would save {} bytes, which is {enough}",
        grouped(saved as u64)
    )
}

/// Where a finding on the whole CRD points.
pub(super) fn name_of<'t>(crd: &Crd<'t>) -> Node<'t> {
    crd.node().at(&["metadata", "name"]).unwrap_or(crd.node())
}
