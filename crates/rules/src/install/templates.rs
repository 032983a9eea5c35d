//! What a chart installs, as far as its templates show without Helm.

use crdvet_document::Tree;
use crdvet_document::template::{Dialect, mask};
use crdvet_schema::{DocumentKind, Manifest};

use super::parts::Parts;
use super::reader::PartReader;
use crate::ChartFile;
use crate::helm::dependencies;

/// A condition is taken as true, so these are all that the chart may install.
#[derive(Default)]
pub struct ChartParts<'c> {
    /// By the name of each template.
    pub templates: Vec<(&'c str, Parts)>,
    /// The values, the helpers, and the templates that may yield more than was read from them.
    pub unread: Vec<&'c [u8]>,
    /// A dependency is not at hand, or only packaged.
    pub lacks_subchart: bool,
}

/// A template with none of these has no part, and is not parsed.
const KINDS: &[&str] =
    &["Service", "Role", "Deployment", "StatefulSet", "DaemonSet", "WebhookConfiguration"];

impl<'c> ChartParts<'c> {
    /// Whether it has an APIService, which is worth reading a chart for even with no CRD.
    pub fn aggregates(files: &[ChartFile]) -> bool {
        files.iter().any(|file| may_yield_objects(file) && file.mentions("kind: APIService"))
    }

    pub fn read(files: &'c [ChartFile]) -> Self {
        let mut chart = Self { lacks_subchart: lacks_subchart(files), ..Self::default() };
        for file in files {
            let is_read = may_yield_objects(file) && chart.read_template(file);
            let may_add_objects = may_yield_objects(file)
                || file.name.ends_with("values.yaml")
                || file.name.split('/').any(|name| name == "files");
            if may_add_objects && !is_read {
                chart.unread.push(&file.bytes);
            }
        }
        chart
    }

    /// False where the template may yield more than the parts that it is seen to have.
    fn read_template(&mut self, file: &'c ChartFile) -> bool {
        if file.is_partial()
            || file.mentions("openAPIV3Schema")
            || !KINDS.iter().any(|kind| file.mentions(kind))
        {
            return false;
        }
        let written = Tree::of_go_text(file.bytes.clone());
        let Ok(masked) = mask(written.text(), Dialect::Go) else { return false };
        let reader = PartReader { template: Some((&written, &masked)) };
        let (tree, mut parts) = (Tree::read(masked.text.clone().into_bytes()), Parts::default());
        let objects =
            tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Manifest);
        let mut has_unknown_kind = false;
        for object in objects.map(Manifest::new) {
            let mut header =
                ["apiVersion", "kind"].into_iter().filter_map(|key| object.node().get(key));
            has_unknown_kind |= header.any(|value| reader.is_hole(value));
            reader.read(object, &mut parts);
        }
        self.templates.push((&file.name, parts));
        tree.faults().is_empty()
            && !has_unknown_kind
            && masked.branches.iter().all(|branch| !branch.has_alternative)
    }
}

/// Helm's `renderResources` drops the output of `NOTES.txt`.
fn may_yield_objects(file: &ChartFile) -> bool {
    file.is_template() && !file.name.ends_with("NOTES.txt")
}

fn lacks_subchart(files: &[ChartFile]) -> bool {
    let lacks_dependency = |file: &ChartFile| {
        let (folder, "Chart.yaml") = file.split_subchart() else { return false };
        dependencies(&file.tree()).iter().any(|(name, _)| {
            let metadata = format!("{folder}charts/{name}/Chart.yaml");
            files.iter().all(|file| file.name != metadata)
        })
    };
    files.iter().any(lacks_dependency)
}
