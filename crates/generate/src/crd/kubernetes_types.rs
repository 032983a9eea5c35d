//! The shapes of Kubernetes' most embedded types, to tell without their source that a committed schema is not theirs.
//!
//! Each line of the table has a package, a type, and either its JSON type after `=` or its JSON fields. They are
//! those of Kubernetes 1.36.

use std::sync::LazyLock;

use crdvet_document::Node;
use crdvet_schema::Keyword;
use foldhash::HashMap;

use crate::parser::{Gap, Props};

static SHAPES: LazyLock<HashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        let (package, rest) = line.split_once(' ')?;
        let (name, shape) = rest.split_once(' ')?;
        Some(((package, name), shape))
    };
    include_str!("kubernetes_types.txt").lines().filter_map(entry).collect()
});

/// False only if the field is of such a type, and had another when the CRD was generated.
pub(super) fn may_be_schema_of(flat: &Props, committed: Node<'_>) -> bool {
    let ([Gap::Unknown(unknown)], [], None) =
        (&flat.gaps[..], &flat.properties[..], flat.setting(Keyword::Type))
    else {
        return true;
    };
    let path = &unknown.import_path;
    let package =
        path.strip_prefix("k8s.io/api/").or(path.strip_prefix("k8s.io/apimachinery/pkg/apis/"));
    let Some(shape) =
        package.and_then(|package| SHAPES.get(&(package, unknown.name.as_str())).copied())
    else {
        return true;
    };
    let Some(found) = committed.get("type").and_then(Node::as_str) else { return true };
    match shape.strip_prefix('=') {
        Some(scalar) => found == scalar,
        None => {
            let fields = || committed.get("properties").into_iter().flat_map(Node::entries);
            let strangers =
                fields().filter(|field| !shape.split(' ').any(|name| name == field.name));
            // Other releases have a few fields more.
            found == "object" && strangers.count() * 3 <= fields().count()
        }
    }
}
