//! What is kept of a file of a file-based catalog, or of a template that opm renders into one.
//!
//! Upstream: operator-registry's `alpha/declcfg/load.go`, and `alpha/template/{basic,semver}`.

use crdvet_document::Node;
use semver::Version;

use super::channel::{Channel, Written, items, member};

#[derive(Clone, Default)]
pub struct CatalogFile {
    pub packages: Vec<CatalogPackage>,
    pub channels: Vec<Channel>,
    pub bundles: Vec<CatalogBundle>,
    /// A template has only the image of each bundle, and opm pulls the rest.
    pub is_template: bool,
    /// For a semver template: the versions of each level of stability, where the tag of an image tells it.
    pub semver_streams: Vec<Vec<Version>>,
}

#[derive(Clone)]
pub struct CatalogPackage {
    pub name: Written,
    pub default_channel: Written,
}

#[derive(Clone)]
pub struct CatalogBundle {
    pub package: String,
    pub name: Written,
    /// Its version and its release, from each `olm.package` property. There must be exactly one.
    pub versions: Vec<(Written, String)>,
}

impl CatalogFile {
    /// Takes in one document. Blobs of other schemas are allowed, and say nothing of upgrades.
    pub fn add(&mut self, blob: Node<'_>) {
        match &*Written::at(blob, "schema").text {
            "olm.template.basic" => {
                self.is_template = true;
                items(blob, "entries").for_each(|entry| self.add_blob(entry));
            }
            "olm.semver" => {
                self.is_template = true;
                let streams = ["candidate", "fast", "stable"].map(|key| member(blob, key));
                self.semver_streams.extend(streams.into_iter().flatten().map(tagged_versions));
            }
            _ => self.add_blob(blob),
        }
    }

    fn add_blob(&mut self, blob: Node<'_>) {
        match &*Written::at(blob, "schema").text {
            "olm.package" => self.packages.push(CatalogPackage {
                name: Written::at(blob, "name"),
                default_channel: Written::at(blob, "defaultChannel"),
            }),
            "olm.channel" => self.channels.push(Channel::of(blob)),
            // The older form of a basic template is a stream of blobs, like a catalog.
            "olm.bundle" if member(blob, "name").is_none() => self.is_template = true,
            "olm.bundle" => self.bundles.push(CatalogBundle::of(blob)),
            _ => {}
        }
    }
}

impl CatalogBundle {
    fn of(blob: Node<'_>) -> Self {
        let is_package = |property: &Node<'_>| {
            member(*property, "type").and_then(Node::as_str) == Some("olm.package")
        };
        let values = items(blob, "properties").filter(is_package).filter_map(|it| it.get("value"));
        let version = |value| (Written::at(value, "version"), Written::at(value, "release").text);
        Self {
            package: Written::at(blob, "package").text,
            name: Written::at(blob, "name"),
            versions: values.map(version).collect(),
        }
    }
}

fn tagged_versions(stream: Node<'_>) -> Vec<Version> {
    let version = |bundle| {
        let image = Written::at(bundle, "image").text;
        let (_, tag) = image.split('@').next()?.rsplit_once(':')?;
        tag.trim_start_matches('v').parse().ok()
    };
    items(stream, "bundles").filter_map(version).collect()
}
