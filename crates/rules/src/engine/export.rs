//! `export`: a JSON Schema for each kind.

use crdvet_document::{Node, Tree};
use crdvet_schema::{Crd, Document, ExportOptions, Gvk, OpenApi, Schema};

use super::Engine;
use crate::export::{ExportFault, SchemaFile};
use crate::hooks::call_hook;
use crate::{Finding, Role, Subject, locate};

/// One served version of a kind.
struct Exportable<'a> {
    subject: Subject,
    /// Where its name is written.
    node: Node<'a>,
    gvk: Gvk,
    schema: Option<Schema<'a>>,
    options: ExportOptions,
}

impl Engine {
    /// The schemas of one file's kinds. Where `strict`, they refuse unknown fields.
    pub fn export(&self, tree: &Tree, strict: bool) -> (Vec<SchemaFile>, Vec<Finding>) {
        let mut files = Vec::new();
        let findings = self.collect(Role::Plain, |collector| {
            for node in tree.documents() {
                let document = Document::new(node);
                let kinds = match &document {
                    Document::Crd(crd) => kinds_of_crd(crd, strict),
                    Document::OpenApi(document) => kinds_of_openapi(document, strict),
                    _ => continue,
                };
                for kind in &kinds {
                    match kind.translate() {
                        Ok(file) => files.push(file),
                        Err(fault) => {
                            let mut collector =
                                collector.about(kind.subject.clone(), Some(&kind.gvk.version));
                            call_hook!(self.rules(), Export, collector, fault);
                        }
                    }
                }
            }
        });
        (files, locate::in_tree(findings, tree))
    }
}

fn kinds_of_crd<'a>(crd: &'a Crd<'a>, strict: bool) -> Vec<Exportable<'a>> {
    let served = crd.versions().filter(|version| version.is_served());
    let kinds = served.map(|version| Exportable {
        subject: Subject::crd(crd.name()),
        node: crd.node().at(&["spec", "group"]).unwrap_or(crd.node()),
        gvk: version.gvk(),
        schema: version.schema(),
        options: ExportOptions {
            strict: strict && crd.prunes(),
            ignores_status: version.has_status_subresource(),
            is_custom: true,
        },
    });
    kinds.collect()
}

fn kinds_of_openapi<'a>(document: &'a OpenApi<'a>, strict: bool) -> Vec<Exportable<'a>> {
    let resources = document.definitions().filter(|definition| definition.is_resource());
    let kinds = resources.flat_map(|definition| {
        definition.kinds().map(move |gvk| Exportable {
            subject: Subject::model(definition.name),
            node: definition.schema.node(),
            gvk,
            schema: Some(definition.schema),
            options: ExportOptions { strict, ignores_status: false, is_custom: false },
        })
    });
    kinds.collect()
}

impl Exportable<'_> {
    fn translate(&self) -> Result<SchemaFile, ExportFault<'_>> {
        let Gvk { group, version, kind } = &self.gvk;
        // kubeconform takes what stands before the slash of `apiVersion` for the group, even where
        // there is no slash.
        let group = if group.is_empty() { version } else { group };
        if let Some(name) = [group, kind, version].into_iter().find(|name| !is_plain(name)) {
            return Err(ExportFault::UnusableName(self.node, name));
        }
        let exported = crdvet_schema::export(self.schema, &self.gvk, self.options);
        Ok(SchemaFile {
            path: format!("{group}/{kind}_{version}.json").to_lowercase(),
            text: format!("{:#}\n", exported.schema),
            omissions: exported.omissions,
        })
    }
}

/// Whether a name is one harmless part of a path on every system.
fn is_plain(name: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    name.len() <= 253
        && name.starts_with(is_alphanumeric)
        && name.ends_with(is_alphanumeric)
        && name.chars().all(|c| is_alphanumeric(c) || c == '.' || c == '-')
}
