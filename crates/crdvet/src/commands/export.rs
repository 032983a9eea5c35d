//! `crdvet export`: JSON Schemas for kubeconform and editors.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crdvet_document::{Node, Tree};
use crdvet_rules::{self as rules, Command, Findings, words};
use crdvet_schema::{Document, DocumentKind, ExportOptions, Gvk, Omission, Schema};
use rayon::prelude::*;

use crate::error::Result;
use crate::inputs::scan;
use crate::run::Run;
use crate::{Error, Options, Report, atomic_file};

/// Writes a JSON Schema for each kind of the CRDs and OpenAPI documents, as `GROUP/KIND_VERSION.json` below `out`.
pub fn export(out: impl AsRef<Path>, options: &Options) -> Result<Report, Error> {
    let out = out.as_ref();
    Run::execute(Command::Export, options, |run| {
        let scan =
            scan(run, &run.inputs(), &[DocumentKind::Crd, DocumentKind::OpenApi], |tree, role| {
                let mut translation = Translation {
                    findings: run.engine.findings(role),
                    strict: options.strict,
                    files: Vec::new(),
                };
                translation.add_all(&tree);
                (translation.files, translation.findings.finish())
            })?;
        let mut report = Report::new(Command::Export);
        report.take_in(&scan);
        // Of several schemas for one kind, the last wins, as it does when they are applied in turn.
        let mut chosen = BTreeMap::new();
        let mut contested = BTreeMap::new();
        for file in &scan.files {
            let (schemas, findings) = &file.read.value;
            report.add(&file.source.name, findings.iter().cloned());
            for schema in schemas {
                if chosen
                    .insert(&schema.path, schema)
                    .is_some_and(|other: &SchemaFile| other.text != schema.text)
                {
                    contested.insert(&schema.path, &file.source.name);
                }
            }
        }
        if chosen.is_empty() && report.findings.is_empty() {
            return Err(report.nothing_to_check("served kind in a CRD or an OpenAPI document"));
        }
        chosen.par_iter().try_for_each(|(_, schema)| schema.write(out))?;
        report.notices.push(format!(
            "wrote {} to {}",
            words::count(chosen.len(), "schema"),
            out.display()
        ));
        report.notices.extend(contested.iter().map(|(path, file)| {
            format!("the inputs differ on {}; it comes from {file}", path.display())
        }));
        report.notices.extend(omissions(chosen.into_values()));
        Ok(report)
    })
}

struct SchemaFile {
    /// Below the output folder.
    path: PathBuf,
    text: String,
    omissions: BTreeMap<Omission, usize>,
}

struct Translation<'r> {
    findings: Findings<'r>,
    strict: bool,
    files: Vec<SchemaFile>,
}

impl Translation<'_> {
    fn add_all(&mut self, tree: &Tree) {
        for node in tree.documents() {
            match Document::new(node) {
                Document::Crd(crd) => {
                    for version in crd.versions().filter(|version| version.is_served()) {
                        let strict = self.strict && crd.prunes();
                        let options = ExportOptions {
                            strict,
                            ignores_status: version.has_status_subresource(),
                            is_custom: true,
                        };
                        self.findings.about(crd.name(), Some(version.name()));
                        self.add(
                            version.schema(),
                            &version.gvk(),
                            options,
                            node.at(&["spec", "group"]).unwrap_or(node),
                        );
                    }
                }
                Document::OpenApi(document) => {
                    let options = ExportOptions {
                        strict: self.strict,
                        ignores_status: false,
                        is_custom: false,
                    };
                    for definition in
                        document.definitions().filter(|definition| definition.is_resource())
                    {
                        for gvk in definition.kinds() {
                            self.findings.about(definition.name, Some(&gvk.version));
                            self.add(
                                Some(definition.schema),
                                &gvk,
                                options,
                                definition.schema.node(),
                            );
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn add(
        &mut self,
        schema: Option<Schema<'_>>,
        gvk: &Gvk,
        options: ExportOptions,
        place: Node<'_>,
    ) {
        // kubeconform takes what stands before the slash of `apiVersion` for the group, even where there is no slash.
        let group = if gvk.group.is_empty() { &gvk.version } else { &gvk.group };
        if let Some(name) =
            [group, &gvk.kind, &gvk.version].into_iter().find(|name| !is_plain(name))
        {
            (self.findings.by(&rules::export::UNUSABLE_NAME))
                .add(place, format!("`{}` cannot be part of a file's name", words::shortened(name, 80)))
                .because("no schema was written for this kind")
                .help("correct the group, the kind or the version; the server refuses such a name too");
            return;
        }
        let exported = crdvet_schema::export(schema, gvk, options);
        let path = Path::new(&group.to_lowercase())
            .join(format!("{}_{}.json", gvk.kind, gvk.version).to_lowercase());
        self.files.push(SchemaFile {
            path,
            text: format!("{:#}\n", exported.schema),
            omissions: exported.omissions,
        });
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

impl SchemaFile {
    fn write(&self, out: &Path) -> Result<()> {
        let path = out.join(&self.path);
        let folder = path.parent().unwrap_or(out);
        if let Some(link) = [folder, &path].into_iter().find(|part| part.is_symlink()) {
            return Err(Error::cannot(
                "write",
                path.display(),
                format!("{} is a link, which could lead outside --out", link.display()),
            ));
        }
        fs::create_dir_all(folder)
            .map_err(|cause| Error::cannot("create", folder.display(), cause))?;
        atomic_file::write(&path, |file| file.write_all(self.text.as_bytes()))
    }
}

fn omissions<'s>(schemas: impl Iterator<Item = &'s SchemaFile>) -> Option<String> {
    let mut totals = BTreeMap::<_, usize>::new();
    for (omission, count) in schemas.flat_map(|schema| &schema.omissions) {
        *totals.entry(omission).or_default() += count;
    }
    let describe = |(omission, count): (&Omission, usize)| match omission {
        Omission::CelRule => words::count(count, "CEL rule"),
        Omission::ListMapKeys => format!("the unique keys of {}", words::count(count, "list")),
        Omission::Format => format!("{} of Kubernetes's own", words::count(count, "format")),
        Omission::Pattern => format!("{} that only Go reads", words::count(count, "pattern")),
        Omission::Junctor => format!("part of {} or `not`", words::count(count, "`oneOf`")),
    };
    let parts: Vec<_> = totals.into_iter().map(describe).collect();
    (!parts.is_empty()).then(|| {
        format!("JSON Schema cannot express {}; `crdvet validate` checks these", parts.join(", "))
    })
}
