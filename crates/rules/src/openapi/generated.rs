//! What the rules need to know of a generated Go file beyond its document.

use crdvet_document::Node;
use crdvet_gosource::openapi::{Era, Generated, Model};
use crdvet_schema::{Definition, OpenApi, dotted_name};
use foldhash::{HashMap, HashSet};

use crate::Level;

/// What every API server's routes ask for, by Go name.
pub(super) const START_UP_MODELS: [&str; 4] = [
    "k8s.io/apimachinery/pkg/version.Info",
    "k8s.io/apimachinery/pkg/apis/meta/v1.APIGroupList",
    "k8s.io/apimachinery/pkg/apis/meta/v1.APIGroup",
    "k8s.io/apimachinery/pkg/apis/meta/v1.APIResourceList",
];

pub(super) struct GeneratedFile<'a> {
    pub generated: &'a Generated,
    document: &'a OpenApi<'a>,
    by_key: HashMap<&'a str, &'a Model>,
    by_dotted_key: HashMap<String, &'a Model>,
}

impl<'a> GeneratedFile<'a> {
    pub fn of(document: &'a OpenApi<'a>) -> Option<Self> {
        let generated = Generated::of(document.node().tree())?;
        let by_key = generated.models.iter().map(|model| (model.key.as_str(), model)).collect();
        let by_dotted_key =
            generated.models.iter().map(|model| (dotted_name(&model.key), model)).collect();
        Some(Self { generated, document, by_key, by_dotted_key })
    }

    pub fn model(&self, key: &str) -> Option<&'a Model> {
        self.by_key.get(key).copied()
    }

    /// The model that is there under the other era's spelling of a key, and only under that.
    pub fn respelled(&self, key: &str) -> Option<&'a Model> {
        self.by_dotted_key.get(&dotted_name(key)).copied().filter(|_| self.model(key).is_none())
    }

    pub fn key_node(&self, model: &Model) -> Node<'a> {
        self.document.node().tree().node(model.node)
    }

    /// How bad a `/` in a key is; `None` where the server converts it.
    pub fn slash_level(&self) -> Option<Level> {
        match self.generated.naming.era {
            Era::Converted => None,
            Era::Unknown => Some(Level::Warning),
            Era::Verbatim | Era::Escaped => Some(Level::Error),
        }
    }

    /// Whether a key is one of Kubernetes' own in a file that is older than its libraries. That
    /// has one cause and one repair, which `openapi/missing-model` gives.
    pub fn is_stale_library_key(&self, key: &str) -> bool {
        key.starts_with("k8s.io/")
            && self.generated.naming.dotted_library_models == Some(true)
            && START_UP_MODELS.iter().any(|name| self.respelled(&dotted_name(name)).is_some())
    }

    /// The kinds that are not from Kubernetes' libraries. The file does not say which of them are
    /// served.
    pub fn project_kinds(&self) -> impl Iterator<Item = &'a Model> {
        self.generated.models.iter().filter(|model| {
            let definition =
                self.key_node(model).name().and_then(|name| self.document.definition(name));
            !is_library(&model.key) && definition.is_some_and(|definition| definition.is_resource())
        })
    }

    /// The models that the project's own kinds lead to. In a file without kinds, its own models
    /// stand in for them.
    pub fn reachable(&self) -> Vec<&'a Model> {
        let mut models: Vec<_> = self.project_kinds().collect();
        if models.is_empty() {
            models.extend(self.generated.models.iter().filter(|model| !is_library(&model.key)));
        }
        let mut seen: HashSet<_> = models.iter().map(|model| model.node).collect();
        let mut next = 0;
        while let Some(&model) = models.get(next) {
            let needed = model.needs.iter().filter_map(|need| self.model(&need.key));
            models.extend(needed.filter(|model| seen.insert(model.node)));
            next += 1;
        }
        models
    }
}

/// The definitions that a server may publish. In generated Go, those are the ones that the project's kinds lead to.
pub(super) fn published<'a>(document: &'a OpenApi<'a>) -> Vec<Definition<'a>> {
    let Some(go) = GeneratedFile::of(document) else { return document.definitions().collect() };
    let reachable = go.reachable().into_iter().filter_map(|model| go.key_node(model).name());
    reachable.filter_map(|name| document.definition(name)).collect()
}

/// Whether a key names a type of the Kubernetes libraries that generators are commonly fed whole.
pub(crate) fn is_library(key: &str) -> bool {
    let name = dotted_name(key);
    let library = name.strip_prefix("io.k8s.").and_then(|rest| rest.split('.').next());
    matches!(
        library,
        Some(
            "api"
                | "apimachinery"
                | "apiextensions-apiserver"
                | "apiserver"
                | "client-go"
                | "kube-aggregator"
        )
    )
}

/// Where no group is declared: the dotted name `com.example.loom.v1` suggests `loom.example.com`.
pub(crate) fn suggests_group(dotted: &str, group: &str) -> bool {
    let labels = group.rsplit_once('.').map_or(group, |(labels, _)| labels);
    labels.split('.').all(|label| dotted.split('.').any(|part| part == label))
}
