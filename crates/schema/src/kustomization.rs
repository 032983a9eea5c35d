//! A kustomization, after `api/types/kustomization.go` in kubernetes-sigs/kustomize. The `spec` of Flux's
//! Kustomization has the same patches.

use crdvet_document::{Kind, Node};
use crdvet_golang::regexp::Pattern;

use crate::Manifest;
use crate::lookup::text;

#[derive(Clone, Copy)]
pub struct Kustomization<'t>(pub Node<'t>);

pub struct Patch<'t> {
    pub body: PatchBody<'t>,
    /// With none, a strategic merge patch names its own target.
    pub target: Option<PatchTarget>,
}

pub enum PatchBody<'t> {
    /// From the kustomization's folder.
    File(&'t str),
    Inline(&'t str),
}

/// What an object must be for a patch to apply. Each text is a pattern, and an empty one takes anything.
#[derive(Clone, Default)]
pub struct PatchTarget {
    group: String,
    kind: String,
    name: String,
}

impl<'t> Kustomization<'t> {
    pub const FILE_NAMES: [&'static str; 3] =
        ["kustomization.yaml", "kustomization.yml", "Kustomization"];

    /// A component is built only as a part of another kustomization.
    pub fn is_component(self) -> bool {
        text(self.0, &["kind"]) == "Component"
    }

    /// Files, folders and URLs.
    pub fn resources(self) -> impl Iterator<Item = &'t str> {
        self.texts(&["resources", "bases", "components"])
    }

    pub fn patches(self) -> impl Iterator<Item = Patch<'t>> {
        let of_entry = |entry: Node<'t>| {
            let body = match (entry.as_str(), text(entry, &["path"]), text(entry, &["patch"])) {
                (Some(text), ..) if text.contains('\n') => PatchBody::Inline(text),
                (Some(path), ..) => PatchBody::File(path),
                (_, "", text) => PatchBody::Inline(text),
                (_, path, _) => PatchBody::File(path),
            };
            let target = entry.get("target").filter(|target| target.kind() == Kind::Map);
            let field = |target, key| text(target, &[key]).to_owned();
            let target = target.map(|target| PatchTarget {
                group: field(target, "group"),
                kind: field(target, "kind"),
                name: field(target, "name"),
            });
            Patch { body, target }
        };
        self.items(&["patchesStrategicMerge", "patches", "patchesJson6902"]).map(of_entry)
    }

    pub fn transformers(self) -> impl Iterator<Item = &'t str> {
        self.texts(&["transformers"]).filter(|path| !path.contains('\n'))
    }

    /// The `spec` of a Flux Kustomization.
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

    fn texts(self, keys: &'static [&str]) -> impl Iterator<Item = &'t str> {
        self.items(keys).filter_map(Node::as_str)
    }
}

impl PatchTarget {
    /// The target that a strategic merge patch names in its own header.
    pub fn of_patch(patch: Manifest<'_>) -> Self {
        let [group, kind, name] = [patch.group(), patch.kind(), patch.name()].map(str::to_owned);
        Self { group, kind, name }
    }

    /// Selectors of labels and namespaces are taken to match, since a build can add those.
    pub fn selects(&self, object: Manifest<'_>) -> bool {
        let fits = |pattern: &str, text: &str| {
            let whole = || {
                Pattern::new(&format!("^(?:{pattern})$"))
                    .is_ok_and(|anchored| anchored.is_match(text))
            };
            pattern.is_empty()
                || pattern == text
                || (pattern.contains(['*', '+', '?', '|', '[']) && whole())
        };
        fits(&self.kind, object.kind())
            && fits(&self.name, object.name())
            && fits(&self.group, object.group())
    }
}
