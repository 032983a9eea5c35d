//! Conventions of the documents that stand for openapi-gen's Go.

/// Marks a schema or a value that is computed by Go code outside the file.
pub const UNREADABLE: &str = "x-crdvet-unreadable";

/// Marks a document whose names are spelled as in Go, and that servers publish in the [dotted form](dotted_name).
pub const PUBLISHED_DOTTED: &str = "x-crdvet-published-dotted";

/// `k8s.io/api/core/v1.Pod` as `io.k8s.api.core.v1.Pod`. A name without `/` stays as it is.
///
/// Upstream: kube-openapi's `util/util.go` (`ToRESTFriendlyName`).
pub fn dotted_name(name: &str) -> String {
    let Some((host, path)) = name.split_once('/') else { return name.to_owned() };
    host.rsplit('.').chain(path.split('/')).collect::<Vec<_>>().join(".")
}
