//! What a chart installs, as far as its templates show without Helm.

use crdvet_document::Tree;
use crdvet_document::template::{Dialect, mask};
use crdvet_schema::{DocumentKind, Manifest};
use memchr::memmem;

use super::parts::{PartReader, Parts};
use crate::ChartFile;

/// A condition is taken as true, so these are all that the chart may install.
#[derive(Default)]
pub struct ChartParts<'c> {
    /// By the name of each template.
    pub templates: Vec<(&'c str, Parts)>,
    /// The values, the helpers, and the templates that say more than their parts.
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
        files.iter().any(|file| is_template(file) && mentions(file, "kind: APIService"))
    }

    pub fn read(files: &'c [ChartFile]) -> Self {
        let mut chart = Self { lacks_subchart: lacks_subchart(files), ..Self::default() };
        for file in files {
            let is_read = is_template(file) && chart.read_template(file);
            let has_a_say = is_template(file)
                || file.name.ends_with("values.yaml")
                || file.name.split('/').any(|name| name == "files");
            if has_a_say && !is_read {
                chart.unread.push(&file.bytes);
            }
        }
        chart
    }

    /// False where the template may yield more than the parts that it is seen to have.
    fn read_template(&mut self, file: &'c ChartFile) -> bool {
        let is_partial = file.name.rsplit('/').next().is_some_and(|name| name.starts_with('_'));
        if is_partial
            || mentions(file, "openAPIV3Schema")
            || !KINDS.iter().any(|kind| mentions(file, kind))
        {
            return false;
        }
        let written = Tree::of_go_text(file.bytes.clone());
        let Ok(masked) = mask(written.text(), Dialect::Go) else { return false };
        let holes: Vec<_> =
            masked.holes.iter().filter(|hole| hole.yields_lines).map(|hole| hole.line).collect();
        let reader = PartReader { template: Some((&written, &holes)) };
        let (tree, mut parts) = (Tree::read(masked.text.into_bytes()), Parts::default());
        let objects =
            tree.documents().filter(|node| DocumentKind::of(*node) == DocumentKind::Manifest);
        let mut has_unknown_kind = false;
        for object in objects.map(Manifest::new) {
            has_unknown_kind |= [object.api_version(), object.kind()]
                .iter()
                .any(|own| own.contains(crdvet_document::template::UNKNOWN));
            reader.read(object, &mut parts);
        }
        self.templates.push((&file.name, parts));
        tree.faults().is_empty()
            && !has_unknown_kind
            && masked.branches.iter().all(|branch| !branch.has_alternative)
    }
}

fn is_template(file: &ChartFile) -> bool {
    file.name.split('/').rev().skip(1).any(|folder| folder == "templates")
        && !file.name.ends_with(".txt")
}

fn mentions(file: &ChartFile, word: &str) -> bool {
    memmem::find(&file.bytes, word.as_bytes()).is_some()
}

fn lacks_subchart(files: &[ChartFile]) -> bool {
    let lacks_dependency = |file: &ChartFile| {
        let Some(folder) = file.name.strip_suffix("Chart.yaml") else { return false };
        let metadata = Tree::read(file.bytes.clone());
        let dependencies = metadata.document(0).and_then(|own| own.get("dependencies"));
        let mut names = dependencies
            .into_iter()
            .flat_map(|list| list.items())
            .filter_map(|own| own.get("name")?.as_str());
        names.any(|name| {
            files.iter().all(|own| own.name != format!("{folder}charts/{name}/Chart.yaml"))
        })
    };
    files.iter().any(lacks_dependency)
}
