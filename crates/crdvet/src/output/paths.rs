//! How a format names files: as they were reached, or from the top of their repository, as code hosts want it.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crdvet_rules::FileId;
use foldhash::HashMap;

use crate::{Finding, Report};

/// Where GitHub's and GitLab's runners put a checkout, which may lack `.git`.
const CHECKOUT_VARIABLES: [&str; 2] = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"];

pub(super) struct Paths<'r> {
    report: &'r Report,
    from_top: HashMap<FileId, String>,
}

impl<'r> Paths<'r> {
    pub fn as_reached(report: &'r Report) -> Self {
        Self { report, from_top: HashMap::default() }
    }

    /// A file in no repository keeps the path by which it was reached.
    pub fn from_the_top(report: &'r Report) -> Self {
        let own_top = Path::new(".").canonicalize().ok().and_then(|folder| top_above(&folder));
        let from_top = |path: &Path| {
            let real = resolved(path)?;
            // The working folder's repository comes first, since it holds its submodules.
            let own_top = own_top.clone().filter(|top| real.starts_with(top));
            let top = own_top.or_else(|| top_above(&real))?;
            Some(portable(real.strip_prefix(top).ok()?))
        };
        let paths = report.homes.iter().map(|(file, home)| {
            (*file, from_top(&home.path).unwrap_or_else(|| portable(&home.path)))
        });
        Self { report, from_top: paths.collect() }
    }

    /// Whether the file on disk has the lines that were checked. One in an archive or an old revision does not.
    pub fn has_its_lines(&self, file: FileId) -> bool {
        self.report.homes.get(&file).is_some_and(|home| home.has_same_lines)
    }

    /// The file in the work tree that stands for this one.
    pub fn on_host(&self, file: FileId) -> &str {
        self.from_top.get(&file).map_or(self.report.names.get(file), String::as_str)
    }

    /// The file and line to attach a finding to. A file that only stands for another is marked at its start.
    pub fn anchor(&self, finding: &Finding) -> (&str, Option<u32>) {
        let (file, line) = (finding.edited_file(), finding.edited_place().1.line);
        (self.on_host(file), (!self.is_stand_in(file)).then_some(line))
    }

    /// Whether [`Self::on_host`] gives a file with other content.
    pub fn is_stand_in(&self, file: FileId) -> bool {
        self.from_top.contains_key(&file) && !self.has_its_lines(file)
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

fn top_above(path: &Path) -> Option<PathBuf> {
    let by_git = path.ancestors().find(|folder| folder.join(".git").exists());
    by_git.map(Path::to_owned).or_else(|| {
        let named = CHECKOUT_VARIABLES.into_iter().filter_map(std::env::var_os);
        named
            .filter_map(|top| Path::new(&top).canonicalize().ok())
            .find(|top| path.starts_with(top))
    })
}

/// Absolute and free of links. The file, and folders above it, may have been deleted.
fn resolved(path: &Path) -> Option<PathBuf> {
    let whole = std::path::absolute(path).ok()?;
    whole.ancestors().find_map(|known| {
        let real = known.canonicalize().ok()?;
        Some(real.components().chain(whole.strip_prefix(known).ok()?.components()).collect())
    })
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/").trim_start_matches("./").to_owned()
}
