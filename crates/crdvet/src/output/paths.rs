//! How a format names files: as the arguments reach them, or from the repository's root, as code hosts
//! want.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crdvet_rules::FileId;
use foldhash::HashMap;

use crate::{Finding, Report};

/// Where GitHub's and GitLab's runners put a checkout, which may lack `.git`.
const CHECKOUT_VARIABLES: [&str; 2] = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];

pub(super) struct Paths<'r> {
    report: &'r Report,
    from_root: HashMap<FileId, String>,
}

impl<'r> Paths<'r> {
    pub fn as_reached(report: &'r Report) -> Self {
        Self { report, from_root: HashMap::default() }
    }

    /// A file in no repository keeps the path by which it was reached.
    pub fn from_repository_root(report: &'r Report) -> Self {
        let working_root =
            Path::new(".").canonicalize().ok().and_then(|folder| repository_root(&folder));
        let from_root = |path: &Path| {
            let real = resolved(path)?;
            // The working folder's repository comes first, since it holds its submodules.
            let working_root = working_root.clone().filter(|root| real.starts_with(root));
            let root = working_root.or_else(|| repository_root(&real))?;
            Some(portable(real.strip_prefix(root).ok()?))
        };
        let paths = report.work_tree.iter().map(|(file, on_disk)| {
            (*file, from_root(&on_disk.path).unwrap_or_else(|| portable(&on_disk.path)))
        });
        Self { report, from_root: paths.collect() }
    }

    /// Whether the file on disk has the lines that were checked. One in an archive or an old revision does not.
    pub fn has_same_lines(&self, file: FileId) -> bool {
        self.report.work_tree.get(&file).is_some_and(|on_disk| on_disk.has_same_lines)
    }

    /// The file in the work tree that stands for this one.
    pub fn on_host(&self, file: FileId) -> &str {
        self.from_root.get(&file).map_or(self.report.names.get(file), String::as_str)
    }

    /// The file and line to attach a finding to. An archive or a changed file gets no line.
    pub fn anchor(&self, finding: &Finding) -> (&str, Option<u32>) {
        let (file, line) = (finding.edited_file(), finding.edited_place().1.line);
        (self.on_host(file), (!self.is_stand_in(file)).then_some(line))
    }

    /// Whether [`Self::on_host`] gives a file with other content.
    pub fn is_stand_in(&self, file: FileId) -> bool {
        self.from_root.contains_key(&file) && !self.has_same_lines(file)
    }

    /// `file:line`, for a person to read.
    pub fn place(&self, file: FileId, line: u32) -> String {
        let name =
            if self.is_stand_in(file) { self.report.names.get(file) } else { self.on_host(file) };
        format!("{name}:{line}")
    }

    pub fn edited_place(&self, finding: &Finding) -> String {
        self.place(finding.edited_file(), finding.edited_place().1.line)
    }

    /// For example `chart/crds/a.yaml:12, install.yaml:80`.
    pub fn copies(&self, finding: &Finding) -> Option<String> {
        let places = finding.copies.iter().map(|(file, line)| self.place(*file, *line));
        (!finding.copies.is_empty()).then(|| places.collect::<Vec<_>>().join(", "))
    }
}

fn repository_root(path: &Path) -> Option<PathBuf> {
    let by_git = path.ancestors().find(|folder| folder.join(".git").exists());
    by_git.map(Path::to_owned).or_else(|| {
        let named = CHECKOUT_VARIABLES.into_iter().filter_map(std::env::var_os);
        named
            .filter_map(|root| Path::new(&root).canonicalize().ok())
            .find(|root| path.starts_with(root))
    })
}

/// Absolute and free of links. The file, and folders above it, may have been deleted.
fn resolved(path: &Path) -> Option<PathBuf> {
    let absolute_path = std::path::absolute(path).ok()?;
    absolute_path.ancestors().find_map(|ancestor| {
        let real = ancestor.canonicalize().ok()?;
        Some(
            real.components()
                .chain(absolute_path.strip_prefix(ancestor).ok()?.components())
                .collect(),
        )
    })
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/").trim_start_matches("./").to_owned()
}
