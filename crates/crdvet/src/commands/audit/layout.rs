//! Where a repository keeps its current API, for `crdvet init`.

use std::collections::BTreeSet;
use std::path::Path;

use crdvet_schema::DocumentKind;
use foldhash::HashSet;
use semver::Version;

use super::go_layout::GoLayout;
use super::releases::release_of;
use super::{Audited, scan};
use crate::checked::nothing_to_check;
use crate::error::Result;
use crate::ordering::by_key;
use crate::settings::Settings;
use crate::skipped::SkipReason;
use crate::workspace::{Keeping, Scanned, Workspace};

/// Its paths start at the working folder, and have `/` between their names.
#[derive(Default)]
pub(crate) struct Layout {
    /// The files and folders at the top that hold current definitions, their Go types, or examples of their kinds.
    pub paths: BTreeSet<String>,
    /// Patterns for the releases below those.
    pub excludes: Vec<String>,
    pub crds: usize,
    pub openapi_files: usize,
    /// The folders of the CRDs that the others are copies of.
    pub originals: BTreeSet<String>,
    /// A chart has a CRD that only Helm can make.
    pub needs_render: bool,
    pub has_suites: bool,
    pub go: GoLayout,
}

type AuditedFile = Scanned<Audited>;

impl Layout {
    pub fn of(workspace: &Workspace, settings: &Settings) -> Result<Self> {
        let (scan, _) = scan(workspace, settings)?;
        let (mut current, mut families) = (Vec::new(), Vec::new());
        let is_test = |file: &&AuditedFile| file.is_in_tests;
        // A repository of tests has no other API.
        let has_others = scan.files.iter().any(|file| defines(file) && !is_test(&file));
        for file in scan.files.iter().filter(|file| !(has_others && is_test(file))) {
            match release_of(workspace, file) {
                None => current.push(file),
                Some(own) => {
                    families.push(((own.family, own.suffix), ((own.version, own.label), file)))
                }
            }
        }
        let names: HashSet<_> = current.iter().copied().flat_map(crd_names).collect();
        let mut excludes = Vec::new();
        for (family, releases) in by_key(families) {
            let (patterns, newest) = old_releases(family, by_key(releases), &names);
            excludes.extend(patterns);
            current.extend(newest);
        }
        if !current.iter().any(|file| defines(file)) {
            return Err(nothing_to_check(workspace, &scan.skipped, "CRD or OpenAPI document"));
        }
        let mut layout = Self::of_current(workspace, &current);
        layout.go = GoLayout::of(workspace, settings)?;
        layout.paths.extend(layout.go.files.iter().map(|file| top_of(&portable(file)).to_owned()));
        excludes.retain(|pattern| layout.paths.contains(top_of(&pattern[1..])));
        layout.excludes = excludes;
        layout.has_suites =
            scan.skipped.iter().any(|own| own.reason == SkipReason::Holds(DocumentKind::Suite));
        Ok(layout)
    }

    fn of_current(workspace: &Workspace, files: &[&AuditedFile]) -> Self {
        let crds = files.iter().flat_map(|file| &file.value.summary.crds);
        let groups: HashSet<_> = crds.map(|crd| &crd.group).collect();
        let is_wanted = |file: &&&AuditedFile| {
            let summary = &file.value.summary;
            defines(file)
                || summary.parts.has_references()
                || summary.object_groups.iter().any(|own| groups.contains(own))
        };
        let name = |file: &AuditedFile| portable(workspace.name(file.id));
        let with_crds = files.iter().filter(|file| file.content.crds > 0);
        let nearest = with_crds.clone().map(|file| workspace.keeping(file.id)).min();
        let folder = |file: &&AuditedFile| {
            let name = name(file);
            let is_alone =
                workspace.keeping(file.id) == Keeping::Other && file.content.documents > 1;
            let folder =
                Path::new(&name).parent().filter(|folder| !is_alone && *folder != Path::new(""));
            folder.map_or(name.clone(), |folder| folder.to_string_lossy().into_owned())
        };
        let originals = with_crds.filter(|file| Some(workspace.keeping(file.id)) == nearest);
        Self {
            paths: files
                .iter()
                .filter(is_wanted)
                .map(|file| top_of(&name(file)).to_owned())
                .collect(),
            crds: files.iter().copied().flat_map(crd_names).collect::<HashSet<_>>().len(),
            openapi_files: files.iter().filter(|file| file.value.summary.has_openapi).count(),
            originals: originals.map(folder).collect(),
            needs_render: files.iter().any(|file| has_unread_crd(file)),
            ..Self::default()
        }
    }
}

/// The patterns that leave out a project's old releases, and the files of the newest if that is its
/// current API. Only where the API is kept elsewhere may a pattern also match releases to come.
fn old_releases<'s>(
    (prefix, suffix): (&str, &str),
    mut releases: Vec<((Version, &str), Vec<&'s AuditedFile>)>,
    current_crds: &HashSet<&str>,
) -> (Vec<String>, Vec<&'s AuditedFile>) {
    let Some(((_, label), newest)) = releases.pop() else { return Default::default() };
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

fn top_of(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

fn portable(path: &str) -> String {
    path.replace(std::path::MAIN_SEPARATOR, "/")
}
