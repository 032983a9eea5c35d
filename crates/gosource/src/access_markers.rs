//! The markers from which controller-gen writes roles and webhook configurations (`pkg/rbac` and
//! `pkg/webhook` in controller-tools).

use std::sync::Arc;

use memchr::memmem;
use serde_json::Value;

use crate::markers::{self, MarkerError, MarkerMeaning, MarkerOutput, MarkerTarget, parse_marker};
use crate::release::GeneratorRelease;
use crate::syntax::{GoFile, Site};

#[derive(Clone, Debug)]
pub struct AccessMarker {
    pub output: MarkerOutput,
    pub groups: Vec<String>,
    pub resources: Vec<String>,
    pub verbs: Vec<String>,
    /// All its arguments by name, each of the type that the marker's definition gives it.
    pub arguments: Value,
    /// From the `+` to the end of the line.
    pub site: Site,
}

/// A marker that makes its generator fail.
#[derive(Clone, Debug)]
pub struct UnreadableMarker {
    pub output: MarkerOutput,
    pub error: MarkerError,
    pub site: Site,
}

impl AccessMarker {
    /// Whether a file is worth parsing for them.
    pub fn may_be_in(bytes: &[u8]) -> bool {
        const PREFIX: &str = "+kubebuilder:";
        let mut names = memmem::find_iter(bytes, PREFIX).map(|at| &bytes[at + PREFIX.len()..]);
        names.any(|name| name.starts_with(b"rbac") || name.starts_with(b"webhook"))
    }

    /// Those that a release of controller-gen collects from a file, in its order.
    pub fn collected_from(
        file: &Arc<GoFile>,
        release: GeneratorRelease,
    ) -> impl Iterator<Item = Result<Self, UnreadableMarker>> {
        let spans = markers::package_marker_spans(file, release).into_iter();
        spans.filter_map(move |span| Self::read(Site::new(file, span), release))
    }

    /// Those that some release of controller-gen collects and can read.
    pub fn readable_in(file: &Arc<GoFile>) -> Vec<Self> {
        Self::collected_from(file, GeneratorRelease::NEXT).flatten().collect()
    }

    /// `None` if it is another marker.
    pub fn read(site: Site, release: GeneratorRelease) -> Option<Result<Self, UnreadableMarker>> {
        let (definition, arguments) = parse_marker(site.text(), MarkerTarget::Package, release)?;
        let MarkerMeaning::Access(output) = definition.meaning else { return None };
        Some(match arguments {
            Ok(arguments) => {
                let [groups, resources, verbs] =
                    ["groups", "resources", "verbs"].map(|name| texts(&arguments[name]));
                Ok(Self { output, groups, resources, verbs, arguments, site })
            }
            Err(error) => Err(UnreadableMarker { output, error, site }),
        })
    }

    /// An argument that is a list. Empty if it is not given.
    pub fn list(&self, name: &str) -> Vec<String> {
        texts(&self.arguments[name])
    }

    /// An argument that is a string. Empty if it is not given.
    pub fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }
}

fn texts(list: &Value) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(|item| Some(item.as_str()?.to_owned())).collect()
}
