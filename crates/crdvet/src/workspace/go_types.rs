//! Go types as a source of schemas: the CRDs that controller-gen would make, where the inputs lack them.

use std::any::Any;
use std::sync::Arc;

use crdvet_document::{Tree, to_yaml};
use crdvet_generate::{ApiKind, CrdOptions, CrdParsers, Gap};
use crdvet_gosource::Program;
use crdvet_project::go::{CrdOrigin, GoProject, Pairing};
use crdvet_project::{Listed, Listing, Origin, Store};
use crdvet_rules::words::{count, listed};
use crdvet_rules::{Command, Role};
use crdvet_schema::DocumentKind;
use foldhash::HashSet;

use super::{Scan, Workspace};
use crate::error::Result;

impl Workspace {
    /// The Go API among a scan's inputs.
    pub fn go_project<T>(&self, scan: &Scan<T>) -> Option<GoProject<'_>> {
        let files = scan.skipped_of_project().chain(scan.files.iter().map(|file| file.id));
        GoProject::of_files(self, &scan.repository, files)
    }

    /// Scans the CRDs of the kinds that have none among the inputs.
    pub fn add_crds_of_types<T: Any + Send + Sync>(
        &self,
        scan: &mut Scan<T>,
        (project, program): (&GoProject<'_>, &Program<'_>),
        wanted: &[DocumentKind],
        work: impl Fn(Arc<Tree>, Role) -> T + Sync,
    ) -> Result<()> {
        let defined: HashSet<_> = scan
            .files
            .iter()
            .flat_map(|file| &file.content.defines)
            .filter_map(|defined| defined.group_kind())
            .collect();
        let is_defined =
            |kind: &ApiKind| defined.contains(&(&*kind.group, kind.name.to_ascii_lowercase()));
        let kinds = project.kinds(program);
        let is_lacking =
            |kind: &ApiKind| kind.is_generated() && !kind.has_internal_version && !is_defined(kind);
        if !kinds.iter().any(is_lacking) {
            return Ok(());
        }
        let commits_schemas =
            kinds.iter().any(is_defined) || !project.generated_openapi().is_empty();
        let originals = project.originals(&kinds, |_, _| true);
        let pairing = Pairing::new(project, &originals);
        let (release, mut parsers) = (pairing.release(), CrdParsers::new(program));
        // An audit comes upon the types. Any other command is pointed at them.
        let is_audit = self.settings.command == Command::Audit;
        let (mut files, mut gaps) = (Vec::new(), std::collections::BTreeSet::new());
        for (kind, _) in
            originals.kinds.iter().filter(|(kind, crd)| crd.is_none() && is_lacking(kind))
        {
            let origin = pairing.origin(kind, None);
            if origin == CrdOrigin::NoApi
                || origin != CrdOrigin::Generated && (is_audit || commits_schemas)
            {
                continue;
            }
            let crd = Arc::new(parsers.of(release).crd(kind));
            // A CRD that is merely missing beside the others must not seem to be there.
            if pairing.is_removed(kind, &crd.name())
                || commits_schemas && !pairing.is_ignored(kind, &crd.name())
            {
                continue;
            }
            let stated = || CrdOptions::default().overruled_by(self.statements.go.generator);
            let (document, unknown) = crd.approximate(
                pairing.declared_options(kind, None).map_or_else(stated, |(options, _)| options),
            );
            gaps.extend(unknown.iter().map(Gap::to_string));
            let go_file =
                project.id_of(&kind.versions[kind.versions.len() - 1].declared.file().path);
            let (source, store) =
                (self.file(go_file), Store::Memory(to_yaml(&document).into_bytes().into()));
            let file = self.push(
                &store,
                source.path.with_file_name(crd.file_name()),
                source.name.clone(),
                Origin::GoTypes { file: go_file, crd },
            );
            files.push(Listed { file, is_named: true, depth: 0 });
        }
        if !is_audit && !commits_schemas {
            let loaded = program.loaded();
            let faults = self.settings.engine.check_go_faults(
                &loaded,
                &parsers.of(release).failures(&loaded),
                release,
            );
            scan.failures.extend(
                faults
                    .into_iter()
                    .map(|(file, fault)| (project.id_of(&file.path), Arc::new(fault))),
            );
        }
        if files.is_empty() {
            return Ok(());
        }
        scan.notices.push(format!(
            "made {} from the Go types, as controller-gen {release} would",
            count(files.len(), "CRD")
        ));
        scan.notices.extend((!gaps.is_empty()).then(|| {
            format!(
                "took any value as valid for {}, whose source was not read",
                listed(&Vec::from_iter(gaps))
            )
        }));
        scan.barren.retain(|input| !project.api_files().any(|file| input.files.contains(&file)));
        let (made, _) = self.scan_by_folder(
            Listing::of_derived(&scan.repository, files),
            wanted,
            work,
            |_| (),
        )?;
        scan.files.extend(made.files);
        scan.failures.extend(made.failures);
        Ok(())
    }
}
