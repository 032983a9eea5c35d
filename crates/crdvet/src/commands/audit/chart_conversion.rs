//! Helm installs `crds/` as it is, so some charts patch a CRD in a template and apply it again: as a manifest,
//! or from a ConfigMap that a hook's job reads. A conversion webhook that is added in that way counts.

use crdvet_deploy::helm::RenderedChart;
use crdvet_document::{Node, Tree};
use crdvet_rules::{FileId, lacks_conversion};
use crdvet_schema::{DocumentKind, Manifest};

use super::Audit;

impl Audit<'_> {
    pub(super) fn drop_what_charts_convert(&mut self) {
        if !self.checked.findings.iter().any(|found| lacks_conversion(&found.facts)) {
            return;
        }
        let workspace = self.workspace;
        let charts: Vec<_> =
            self.scan.files.iter().filter(|file| self.is_chart(file)).map(|file| file.id).collect();
        let converts = |file: FileId, crd: &str| {
            let mut around = charts.iter().filter(|&&chart| {
                workspace.file(chart).package() == workspace.file(file).package()
            });
            around.any(|&chart| {
                workspace.rendered_chart(chart).is_some_and(|chart| adds_webhook(&chart, crd))
            })
        };
        self.checked.findings.retain(|found| {
            let crd = found.facts.subject.as_crd().filter(|_| lacks_conversion(&found.facts));
            !crd.is_some_and(|crd| converts(found.file, crd.as_str()))
        });
    }
}

/// With the chart's default values.
fn adds_webhook(chart: &RenderedChart, crd: &str) -> bool {
    chart.renditions().any(|rendition| holds_converting_crd(rendition.installed_text(), crd))
}

/// Whether a text has the CRD with a webhook, as a document or in the data of one.
fn holds_converting_crd(text: &str, crd: &str) -> bool {
    if !text.contains(crd) || !text.contains("Webhook") {
        return false;
    }
    let is_converting = |document: Node<'_>| {
        DocumentKind::of(document) == DocumentKind::Crd
            && Manifest::new(document).name() == crd
            && document.at(&["spec", "conversion", "strategy"]).and_then(Node::as_str)
                == Some("Webhook")
    };
    Tree::read(text.into()).documents().any(|document| {
        let data = document.get("data").into_iter().flat_map(Node::entries);
        let mut texts = data.filter_map(|entry| entry.value.as_str());
        is_converting(document) || texts.any(|text| holds_converting_crd(text, crd))
    })
}
