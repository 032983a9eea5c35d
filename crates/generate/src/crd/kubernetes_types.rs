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

fn shape_of(import_path: &str, name: &str) -> Option<&'static str> {
    let package = import_path
        .strip_prefix("k8s.io/api/")
        .or(import_path.strip_prefix("k8s.io/apimachinery/pkg/apis/"))?;
    SHAPES.get(&(package, name)).copied()
}

/// Whether it is one of k8s.io/api's named strings. apimachinery has structs that are written as strings.
pub(crate) fn is_string(import_path: &str, name: &str) -> bool {
    import_path.starts_with("k8s.io/api/") && shape_of(import_path, name) == Some("=string")
}

/// False only if the field is of such a type, and had another when the CRD was generated.
pub(super) fn may_be_schema_of(flat: &Props, committed: Node<'_>) -> bool {
    let ([Gap::Unknown(unknown)], [], None) =
        (&flat.gaps[..], &flat.properties[..], flat.setting(Keyword::Type))
    else {
        return true;
    };
    let Some(shape) = shape_of(&unknown.import_path, &unknown.name) else { return true };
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
