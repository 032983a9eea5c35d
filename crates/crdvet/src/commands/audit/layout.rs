//! Where a repository keeps its current API, for `crdvet init`.

use std::collections::{BTreeMap, BTreeSet};

use crdvet_project::{Check, SkipReason, group_by_key};
use crdvet_rules::install::is_built_in;
use crdvet_schema::DocumentKind;
use foldhash::HashSet;
use semver::Version;

use super::go_layout::GoLayout;
use super::{Audited, scan};
use crate::checked::nothing_to_check;
use crate::error::Result;
use crate::settings::Settings;
use crate::workspace::{Scanned, Workspace};

/// Its paths start at the working folder, and have `/` between their names.
#[derive(Default)]
pub(crate) struct Layout {
    /// Patterns for the published releases.
    pub excludes: Vec<String>,
    pub crds: usize,
    pub openapi_files: usize,
    /// The folders and files on disk that hold the originals of the CRDs.
    pub originals: BTreeSet<String>,
    /// It deploys objects of custom kinds, and has no Go types: it is a GitOps repository.
    pub deploys_objects: bool,
    /// A chart has a CRD that only Helm can make.
    pub needs_render: bool,
    pub has_suites: bool,
    pub go: GoLayout,
}

type AuditedFile = Scanned<Audited>;

impl Layout {
    pub fn of(workspace: &Workspace, settings: &Settings) -> Result<Self> {
        let (mut scan, _) = scan(workspace, settings, workspace.list(&settings.inputs)?)?;
        let has_go_types = super::go::project(workspace, &mut scan).is_some();
        let repository = &scan.repository;
        let (mut current, mut released) = (Vec::new(), Vec::new());
        for file in
            scan.files.iter().filter(|file| repository.would_admit(file.id, Check::Comparison))
        {
            match repository.release(file.id) {
                None => current.push(file),
                Some(release) => released.push((
                    (release.family, release.suffix),
                    ((release.version, release.label), file),
                )),
            }
        }
        let names: HashSet<_> = current.iter().copied().flat_map(crd_names).collect();
        let mut excludes = Vec::new();
        for (family, releases) in group_by_key(released) {
            let (patterns, newest) = old_releases(family, group_by_key(releases), &names);
            excludes.extend(patterns);
            current.extend(newest);
        }
        let deploys_objects =
            !has_go_types && current.iter().any(|file| deploys_custom_objects(file));
        if !current.iter().any(|file| defines(file)) {
            return Err(nothing_to_check(workspace, &scan.skipped, "CRD or OpenAPI document"));
        }
        let holders = group_by_key(
            current.iter().flat_map(|file| crd_names(file).map(|name| (name, file.id))),
        );
        let place_of_original = |(name, files): (&&str, &Vec<_>)| {
            let original = repository.by_likelihood(name, files)[0];
            let path = workspace.file(original).container_on_disk()?;
            let folder = path.parent().filter(|_| repository.is_in_crd_folder(original));
            Some(portable(
                &folder
                    .filter(|folder| folder.file_name().is_some())
                    .unwrap_or(path)
                    .to_string_lossy(),
            ))
        };
        Ok(Self {
            excludes,
            crds: holders.len(),
            openapi_files: current.iter().filter(|file| file.value.summary.has_openapi).count(),
            originals: holders.iter().filter_map(place_of_original).collect(),
            deploys_objects,
            needs_render: current.iter().any(|file| has_unread_crd(file)),
            has_suites: scan
                .skipped
                .iter()
                .any(|file| file.reason == SkipReason::Holds(DocumentKind::Suite)),
            go: GoLayout::of(workspace)?,
        })
    }
}

/// A kustomization and a bundle's ClusterServiceVersion are no objects that someone applies.
fn deploys_custom_objects(file: &AuditedFile) -> bool {
    let summary = &file.value.summary;
    let is_custom = |group: &String| !is_built_in(group) && group != "kustomize.config.k8s.io";
    summary.csvs.is_empty() && summary.object_groups.iter().any(is_custom)
}

/// The patterns that leave out a project's old releases, and the files of the newest if that is its
/// current API. Only where the API is kept elsewhere may a pattern also match releases to come.
fn old_releases<'s>(
    (prefix, suffix): (&str, &str),
    mut releases: BTreeMap<(Version, &str), Vec<&'s AuditedFile>>,
    current_crds: &HashSet<&str>,
) -> (Vec<String>, Vec<&'s AuditedFile>) {
    let Some(((_, label), newest)) = releases.pop_last() else { return Default::default() };
    let literal = |text: &str| globset::escape(&portable(text));
    let pattern = |middle: &str| format!("/{}{middle}{}", literal(prefix), literal(suffix));
    let is_kept_elsewhere = |file: &&AuditedFile| {
        !file.value.summary.has_openapi && crd_names(file).all(|name| current_crds.contains(name))
    };
    if newest.iter().any(|file| file.content.crds > 0) && newest.iter().all(is_kept_elsewhere) {
        return (
            vec![pattern(if label.starts_with('v') { "v[0-9]*.*" } else { "[0-9]*.*" })],
            Vec::new(),
        );
    }
    let old = releases.iter().filter(|(_, files)| files.iter().any(|file| defines(file)));
    (old.map(|((_, label), _)| pattern(label)).collect(), newest)
}

fn defines(file: &AuditedFile) -> bool {
    file.content.crds > 0 || file.value.summary.has_openapi || has_unread_crd(file)
}

fn has_unread_crd(file: &AuditedFile) -> bool {
    file.content.faults.iter().any(|fault| fault.rule.group() == "helm")
}

fn crd_names(file: &AuditedFile) -> impl Iterator<Item = &str> {
    file.value.summary.crds.iter().map(|crd| &*crd.name)
}

fn portable(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}
