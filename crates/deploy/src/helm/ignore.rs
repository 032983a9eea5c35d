//! `.helmignore`, which looks like `.gitignore` and is read differently.
//!
//! Upstream: Helm's `pkg/ignore/rules.go`.

use crdvet_golang::path::is_match;

/// The rules at the top of a chart. Helm reads no other `.helmignore`, not even a subchart's.
pub struct HelmIgnore(Vec<IgnoreLine>);

struct IgnoreLine {
    pattern: String,
    /// Helm ignores everything that does not match. In git, `!` includes what matches.
    is_negated: bool,
    is_for_folders: bool,
    /// The pattern is matched against the whole path, and not only its last name.
    is_anchored: bool,
}

impl HelmIgnore {
    pub fn new(text: &str) -> Self {
        let written = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let lines = written.filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self(lines.chain(["templates/.?*"]).map(IgnoreLine::new).collect())
    }

    /// Whether Helm passes over this entry of a folder that it walks. `path` starts at the chart.
    pub fn skips(&self, path: &str, is_folder: bool) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        self.0.iter().any(|line| {
            let fits = (is_folder || !line.is_for_folders)
                && is_match(&line.pattern, if line.is_anchored { path } else { name });
            fits != line.is_negated
        })
    }

    /// Whether Helm passes over a file, or a folder above it.
    pub fn hides(&self, file: &str) -> bool {
        self.skips(file, false)
            || file.match_indices('/').any(|(end, _)| self.skips(&file[..end], true))
    }
}

impl IgnoreLine {
    fn new(line: &str) -> Self {
        let (negated, for_folders) = (line.strip_prefix('!'), line.ends_with('/'));
        let pattern = negated.unwrap_or(line);
        let pattern = pattern.strip_suffix('/').unwrap_or(pattern);
        Self {
            pattern: pattern.strip_prefix('/').unwrap_or(pattern).to_owned(),
            is_negated: negated.is_some(),
            is_for_folders: for_folders,
            is_anchored: pattern.contains('/'),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::HelmIgnore;

    #[test]
    fn patterns_are_read_as_helm_reads_them() {
        let cases = [
            ("*.md", "docs/a.md", true),
            ("/*.md", "docs/a.md", false),
            ("docs/", "charts/a/docs/b", true),
            ("docs/", "docs", false),
            ("docs/*.md", "charts/a/docs/b.md", false),
            ("*.{md,txt}", "a.md", false),
            ("# a", "# a", false),
            ("*.md\n!README.md", "README.md", true),
            ("!*.yaml", "a.txt", true),
            ("!*.yaml", "a.yaml", false),
            ("", "templates/.swap", true),
            ("", ".git/HEAD", false),
        ];
        for (text, file, is_hidden) in cases {
            assert_eq!(HelmIgnore::new(text).hides(file), is_hidden, "{text}: {file}");
        }
    }
}
