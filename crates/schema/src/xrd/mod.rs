//! Crossplane's CompositeResourceDefinition, `v1` or `v2`, and the CRDs that Crossplane 2.3 makes of it.
//!
//! Upstream: `pkg/xcrd/crd.go` in crossplane-runtime, and `xrd_types.go` in crossplane.

mod author_schema;
mod machinery;

use std::sync::LazyLock;

use crdvet_document::{Derived, Node, Tree};
use serde_json::{Value, json};

use crate::lookup::{items, text, written};
use author_schema::AuthorSchema;
pub use author_schema::LostKey;
use machinery::Machinery;

#[derive(Clone, Copy)]
pub struct Xrd<'t> {
    node: Node<'t>,
    spec: Node<'t>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum XrdScope {
    Namespaced,
    Cluster,
    LegacyCluster,
}

/// Why an XRD's `claimNames` give no CRD.
pub enum ClaimFault<'t> {
    /// Only a `v1` XRD of the scope `LegacyCluster` can offer a claim.
    NotLegacy(Node<'t>),
    /// A name that the composite has too.
    SameName(Node<'t>),
}

/// Adds the CRDs of each XRD that is wanted to its tree, as derived documents.
pub fn derive_crds(tree: &mut Tree, is_wanted: impl Fn(Node<'_>) -> bool) {
    let xrds = tree.documents().filter(|node| Xrd::of(*node).is_some() && is_wanted(*node));
    let faults = tree.faults().len();
    for id in xrds.map(Node::id).collect::<Vec<_>>() {
        let Some(xrd) = Xrd::of(tree.node(id)) else { continue };
        let anchor = xrd.anchor().id();
        let (composite, claim) = (Machinery::of_composite(xrd), Machinery::of_claim(xrd));
        let crds = [Some(xrd.composite(&composite)), xrd.claim(&claim)];
        for crd in crds.iter().flatten() {
            tree.add_derived(crd, anchor);
            if tree.faults().len() > faults {
                return;
            }
        }
    }
}

impl<'t> Xrd<'t> {
    /// `None` for any other document, and for a patch of an XRD, which names neither group nor kind.
    pub fn of(node: Node<'t>) -> Option<Self> {
        let is_xrd = text(node, &["kind"]) == "CompositeResourceDefinition"
            && matches!(
                text(node, &["apiVersion"]),
                "apiextensions.crossplane.io/v1" | "apiextensions.crossplane.io/v2"
            );
        let spec = is_xrd.then(|| node.get("spec"))??;
        spec.get("group").or(spec.at(&["names", "kind"])).map(|_| Self { node, spec })
    }

    pub fn name(self) -> &'t str {
        text(self.node, &["metadata", "name"])
    }

    /// The node that stands as the source of everything that Crossplane adds.
    pub fn anchor(self) -> Node<'t> {
        self.node.get("kind").unwrap_or(self.node)
    }

    /// The keys of each version's schema that do not reach the CRDs, with the version's name.
    pub fn lost_keys(self) -> impl Iterator<Item = (&'t str, Vec<LostKey<'t>>)> {
        let machinery = Machinery::of_composite(self);
        items(self.spec, &["versions"]).filter_map(move |version| {
            let mut author_schema = AuthorSchema::default();
            author_schema.root(written(version, &["schema", "openAPIV3Schema"])?, &machinery);
            Some((text(version, &["name"]), author_schema.lost))
        })
    }

    /// Upstream: `validateClaimNames`, and the CEL rules of the XRD's own CRD.
    pub fn claim_fault(self) -> Option<ClaimFault<'t>> {
        let claim = written(self.spec, &["claimNames"])?;
        if self.is_v2() || self.scope() != XrdScope::LegacyCluster {
            return Some(ClaimFault::NotLegacy(claim));
        }
        let is_shared = |key: &&str| {
            let name = text(claim, &[key]);
            !name.is_empty() && name == text(self.spec, &["names", key])
        };
        let key = ["kind", "plural", "singular", "listKind"].into_iter().find(is_shared)?;
        claim.get(key).map(ClaimFault::SameName)
    }

    fn is_v2(self) -> bool {
        text(self.node, &["apiVersion"]).ends_with("/v2")
    }

    /// Its objects may then have the field of external secret stores, which Crossplane 2 has dropped.
    fn suits_crossplane_1(self) -> bool {
        !self.is_v2() && self.spec.get("scope").is_none()
    }

    fn scope(self) -> XrdScope {
        match text(self.spec, &["scope"]) {
            "Namespaced" => XrdScope::Namespaced,
            "Cluster" => XrdScope::Cluster,
            _ if self.is_v2() => XrdScope::Namespaced,
            _ => XrdScope::LegacyCluster,
        }
    }

    /// Upstream: `ForCompositeResource`.
    fn composite<'m>(self, machinery: &'m Machinery) -> Derived<'m> {
        let scope = match written(self.spec, &["scope"]) {
            Some(scope) if scope.as_str() == Some("LegacyCluster") && !self.is_v2() => {
                Derived::Text(scope.id(), "Cluster".to_owned())
            }
            Some(scope) => Derived::Copy(scope.id()),
            None => Derived::Supplied(&machinery.scope),
        };
        let name = written(self.node, &["metadata", "name"]).map(copy);
        self.crd(name, self.spec.get("names"), scope, machinery)
    }

    /// Upstream: `ForCompositeResourceClaim`.
    fn claim<'m>(self, machinery: &'m Machinery) -> Option<Derived<'m>> {
        let names = written(self.spec, &["claimNames"]).filter(|_| self.claim_fault().is_none())?;
        let name = format!("{}.{}", text(names, &["plural"]), text(self.spec, &["group"]));
        let name = Derived::Text(names.get("plural").unwrap_or(names).id(), name);
        Some(self.crd(Some(name), Some(names), Derived::Supplied(&machinery.scope), machinery))
    }

    fn crd<'m>(
        self,
        name: Option<Derived<'m>>,
        names: Option<Node<'t>>,
        scope: Derived<'m>,
        machinery: &'m Machinery,
    ) -> Derived<'m> {
        static HEADER: LazyLock<[Value; 2]> =
            LazyLock::new(|| [json!("apiextensions.k8s.io/v1"), json!("CustomResourceDefinition")]);
        let versions = self.spec.get("versions").map(|all| {
            let each = all.items().map(|entry| version(entry, machinery));
            Derived::List(Some(all.id()), each.collect())
        });
        let spec = [
            ("group", self.spec.get("group").map(copy)),
            ("names", names.map(|names| with_category(names, &machinery.category))),
            ("scope", Some(scope)),
            ("versions", versions),
            ("conversion", self.spec.get("conversion").map(copy)),
        ];
        let whole = [
            ("apiVersion", Some(Derived::Supplied(&HEADER[0]))),
            ("kind", Some(Derived::Supplied(&HEADER[1]))),
            ("metadata", Some(self.metadata(name))),
            ("spec", Some(map(Some(self.spec), spec))),
        ];
        map(Some(self.node), whole)
    }

    /// Upstream: `setCrdMetadata`. Of two labels with one name, the later wins here too.
    fn metadata<'m>(self, name: Option<Derived<'m>>) -> Derived<'m> {
        let sources = [self.node, self.spec].map(|holder| holder.at(&["metadata", "labels"]));
        let labels = sources.into_iter().flatten().flat_map(Node::entries);
        let labels = labels.map(|label| (label.name, Some(copy(label.value))));
        let entries = [
            ("name", name),
            ("labels", sources[1].or(sources[0]).map(|origin| map(Some(origin), labels))),
            ("annotations", self.spec.at(&["metadata", "annotations"]).map(copy)),
        ];
        map(self.node.get("metadata"), entries)
    }
}

fn with_category<'m>(names: Node<'_>, category: &'m Value) -> Derived<'m> {
    let others = names.entries().filter(|entry| entry.name != "categories");
    let categories = appended(names.get("categories"), std::slice::from_ref(category));
    let others = others.map(|entry| (entry.name, Some(copy(entry.value))));
    map(Some(names), others.chain([("categories", Some(categories))]))
}

/// Upstream: `genCrdVersion`. Without a schema Crossplane makes no CRD; the server would refuse this one.
fn version<'m>(entry: Node<'_>, machinery: &'m Machinery) -> Derived<'m> {
    static EMPTY: LazyLock<Value> = LazyLock::new(|| json!({}));
    let copied = |key| entry.get(key).map(copy);
    let schema = written(entry, &["schema", "openAPIV3Schema"]).map(|root| {
        let root = AuthorSchema::default().root(root, machinery);
        map(entry.get("schema"), [("openAPIV3Schema", Some(root))])
    });
    let subresources = [
        ("status", Some(Derived::Supplied(&EMPTY))),
        ("scale", entry.at(&["subresources", "scale"]).map(copy)),
    ];
    let columns = appended(entry.get("additionalPrinterColumns"), &machinery.columns);
    let entries = [
        ("name", copied("name")),
        ("served", copied("served")),
        ("storage", copied("referenceable")),
        ("deprecated", copied("deprecated")),
        ("deprecationWarning", copied("deprecationWarning")),
        ("additionalPrinterColumns", schema.is_some().then_some(columns)),
        ("schema", schema),
        ("subresources", Some(map(entry.get("subresources"), subresources))),
    ];
    map(Some(entry), entries)
}

fn copy<'m>(node: Node<'_>) -> Derived<'m> {
    Derived::Copy(node.id())
}

/// A map of the entries that have a value.
fn map<'k, 'm>(
    origin: Option<Node<'_>>,
    entries: impl IntoIterator<Item = (&'k str, Option<Derived<'m>>)>,
) -> Derived<'m> {
    let present = entries.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    Derived::Map(origin.map(Node::id), present.collect())
}

fn appended<'m>(list: Option<Node<'_>>, more: &'m [Value]) -> Derived<'m> {
    let authored = list.into_iter().flat_map(Node::items).map(copy);
    Derived::List(list.map(Node::id), authored.chain(more.iter().map(Derived::Supplied)).collect())
}
