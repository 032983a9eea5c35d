//! The files that a kustomization names, after `api/types/kustomization.go`.

use crdvet_document::Node;
use crdvet_schema::Manifest;

#[derive(Clone, Copy)]
pub struct Kustomization<'t>(pub Node<'t>);

impl<'t> Kustomization<'t> {
    pub const FILE_NAMES: [&'static str; 3] =
        ["kustomization.yaml", "kustomization.yml", "Kustomization"];

    /// A component is built only as a part of another kustomization.
    pub fn is_component(self) -> bool {
        self.0.get("kind").and_then(Node::as_str) == Some("Component")
    }

    /// Files, folders and URLs.
    pub fn resources(self) -> impl Iterator<Item = &'t str> {
        self.items(&["resources", "bases", "components"]).filter_map(Node::as_str)
    }

    pub fn patch_files(self) -> impl Iterator<Item = &'t str> {
        let entries = self.items(&["patchesStrategicMerge", "patches", "patchesJson6902"]);
        let paths = entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
        paths.filter(|path| !path.is_empty() && !path.contains('\n'))
    }

    /// The `spec` of a Flux Kustomization, which has the same `patches`.
    pub fn of_flux(object: Manifest<'t>) -> Option<Self> {
        let is_flux =
            object.group() == "kustomize.toolkit.fluxcd.io" && object.kind() == "Kustomization";
        object.node().get("spec").filter(|_| is_flux).map(Self)
    }

    /// Whether Flux replaces `${NAME}` after the build.
    pub fn substitutes(self) -> bool {
        self.0.get("postBuild").is_some_and(|settings| !settings.is_null())
    }

    fn items(self, keys: &'static [&str]) -> impl Iterator<Item = Node<'t>> {
        keys.iter()
            .filter_map(move |key| self.0.get(key))
            .flat_map(|value| value.items().chain(value.as_str().map(|_| value)))
    }
}
