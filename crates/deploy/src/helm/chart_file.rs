//! The files of a chart, and what Helm takes each for by its name.

use crdvet_document::Tree;

pub struct ChartFile {
    /// From the chart's folder, with `/` between the parts.
    pub name: String,
    /// Empty for a file that Helm refuses for its size.
    pub bytes: Vec<u8>,
    pub size: u64,
}

impl ChartFile {
    /// Helm's `MaxDecompressedFileSize`.
    pub const MOST_BYTES: u64 = 5 << 20;

    /// `charts/a/templates/b.yaml` gives `charts/a/` and `templates/b.yaml`.
    pub fn split_subchart(&self) -> (&str, &str) {
        let mut inside = self.name.as_str();
        while let Some((_, rest)) =
            inside.strip_prefix("charts/").and_then(|rest| rest.split_once('/'))
        {
            inside = rest;
        }
        self.name.split_at(self.name.len() - inside.len())
    }

    /// Whether it is below `templates/` of the chart or of a subchart.
    pub fn is_template(&self) -> bool {
        let (_, inside) = self.split_subchart();
        inside.starts_with("templates/")
    }

    /// A template such as `_helpers.tpl`, which others include and which yields nothing by itself.
    pub fn is_partial(&self) -> bool {
        self.name.rsplit('/').next().is_some_and(|name| name.starts_with('_'))
    }

    pub fn mentions(&self, text: &str) -> bool {
        memchr::memmem::find(&self.bytes, text.as_bytes()).is_some()
    }

    pub fn tree(&self) -> Tree {
        Tree::read(self.bytes.clone())
    }

    /// For a template, which is no YAML.
    pub fn text(&self) -> Tree {
        Tree::of_go_text(self.bytes.clone())
    }

    /// Whether Helm installs it as it is (`CRDObjects`).
    pub fn is_crd_file(&self) -> bool {
        let extension = self.name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        self.split_subchart().1.starts_with("crds/")
            && matches!(&*extension, "yaml" | "yml" | "json")
    }
}
