//! A word of a command after expansion, and the paths that it can stand for.

use crdvet_gosource::files::{folder_of, join, name_of};

/// These enclose a hole: a part that only running the recipe would tell. The name of its variable stands
/// between them, so two uses of one temporary folder are equal. They pass through make and the shell as text.
const HOLE_START: char = '\u{1}';
const HOLE_END: char = '\u{2}';

pub(super) fn hole(name: &str) -> String {
    let name: String = name.chars().filter(|c| c.is_alphanumeric() || *c == '_').take(40).collect();
    format!("{HOLE_START}{name}{HOLE_END}")
}

pub(crate) fn has_hole(text: &str) -> bool {
    text.contains(HOLE_START)
}

/// The value of a variable. One that is wholly unknown is named for the variable, as `SED` or `TMP`.
pub(super) fn named(variable: &str, value: String) -> String {
    if after_leading_hole(value.trim()) == Some("") { hole(variable) } else { value }
}

fn after_leading_hole(text: &str) -> Option<&str> {
    Some(text.strip_prefix(HOLE_START)?.split_once(HOLE_END)?.1)
}

/// Whether a command's first word is this program, as `bin/yq-v4.44`, `$(YQ)` or `github.com/mikefarah/yq/v4`.
pub(super) fn is_program(word: &str, program: &str) -> bool {
    let path = word.split('@').next().unwrap_or(word);
    let is_version = |name: &&str| matches!(name.as_bytes(), [b'v', b'0'..=b'9', ..]);
    let name = path.rsplit('/').find(|name| !is_version(name)).unwrap_or(path);
    let name = name.trim_start_matches(HOLE_START).to_ascii_lowercase().replace('_', "-");
    name.strip_prefix(program).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// A path as `gosource` writes them, in which `*` and holes match a part of a name, and `**` any folders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern(String);

impl PathPattern {
    /// A word that starts with a hole, such as `$ROOT/config`, starts at the nearest folder around `recipe_folder`
    /// that has its first name. `exists` says whether there is a file or a folder at a path.
    pub(super) fn resolve(
        working_folder: &str,
        word: &str,
        recipe_folder: &str,
        exists: &dyn Fn(&str) -> bool,
    ) -> Self {
        let path = if word.starts_with(HOLE_START) { word } else { &join(working_folder, word) };
        let Some(rest) = after_leading_hole(path).filter(|rest| rest.starts_with('/')) else {
            return Self(path.to_owned());
        };
        let rest = join("", rest.trim_start_matches('/'));
        let rest = rest.trim_start_matches("../");
        let first = rest.split('/').next().unwrap_or(rest);
        let mut folders = std::iter::successors(Some(recipe_folder), |folder| {
            (!name_of(folder).is_empty()).then(|| folder_of(folder))
        });
        let top = folders.find(|folder| !first.contains('.') && exists(&join(folder, first)));
        Self(top.map_or_else(|| join("", path), |top| join(top, rest)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// `None` if it has a hole or a wildcard.
    pub fn exact(&self) -> Option<&str> {
        (!has_hole(&self.0) && !self.0.contains('*')).then_some(&self.0)
    }

    pub(super) fn join(&self, name: &str) -> Self {
        Self(join(&self.0, name))
    }

    pub(super) fn name(&self) -> &str {
        name_of(&self.0)
    }

    pub fn matches(&self, path: &str) -> bool {
        if self.0.starts_with(HOLE_START) {
            return self.0 == path;
        }
        match self.0.split_once("/**/") {
            None => parts_match(&self.0, path),
            Some((top, name)) => name_matches(name, name_of(path)) && starts_with(path, top),
        }
    }

    /// Whether it names this path or a folder around it.
    pub(super) fn encloses(&self, path: &str) -> bool {
        self.matches(path) || starts_with(path, &self.0)
    }

    pub(super) fn lies_in(&self, folder: &str) -> bool {
        std::path::Path::new(&self.0).starts_with(folder)
    }

    /// Whether some file could be named by both, or lie in a folder that one of them names.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let mut pairs = self.0.split('/').zip(other.0.split('/')).enumerate();
        pairs.all(|(position, (left, right))| {
            left == right
                || position > 0 && (name_matches(left, right) || name_matches(right, left))
        })
    }
}

fn parts_match(pattern: &str, path: &str) -> bool {
    starts_with(path, pattern) && pattern.split('/').count() == path.split('/').count()
}

fn starts_with(path: &str, pattern: &str) -> bool {
    // Nearly all patterns part from the path before their first wildcard.
    let mut pairs = pattern.bytes().zip(path.bytes());
    let is_wild = |byte: u8| byte == b'*' || char::from(byte) == HOLE_START;
    let first_difference = pairs.find(|&(ours, theirs)| ours != theirs || is_wild(ours));
    let mut names = path.split('/');
    pattern.is_empty()
        || !pattern.starts_with(HOLE_START)
            && first_difference.is_none_or(|(ours, _)| is_wild(ours))
            && pattern
                .split('/')
                .all(|part| names.next().is_some_and(|name| name_matches(part, name)))
}

fn name_matches(pattern: &str, name: &str) -> bool {
    let mut literals = pattern
        .split(['*', HOLE_START])
        .map(|piece| piece.split_once(HOLE_END).map_or(piece, |(_, after)| after));
    let Some(mut rest) = literals.next().and_then(|start| name.strip_prefix(start)) else {
        return false;
    };
    let Some(end) = literals.next_back() else { return rest.is_empty() };
    for literal in literals {
        let Some((_, after)) = rest.split_once(literal) else { return false };
        rest = after;
    }
    rest.ends_with(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_or_a_hole_stays_within_one_name() {
        let pattern = |word: &str| PathPattern::resolve("/r", word, "/r", &|_| false);
        assert!(pattern("crd/*.yaml").matches("/r/crd/a.yaml"));
        assert!(!pattern("crd/*.yaml").matches("/r/crd/bases/a.yaml"));
        assert!(pattern("crd/**/*.yaml").matches("/r/crd/bases/a.yaml"));
        assert!(pattern(&format!("crd/a_{}.yaml", hole("KIND"))).matches("/r/crd/a_racks.yaml"));
        assert!(!pattern("crd/a_rackdrafts.yaml").matches("/r/crd/a_racks.yaml"));
        assert!(!pattern(&hole("FILE")).encloses("/r/crd/a.yaml"));
    }

    #[test]
    fn an_unknown_root_is_the_nearest_folder_that_has_the_first_name() {
        let word = format!("{}/config/crd", hole("ROOT"));
        let found = PathPattern::resolve("/", &word, "/r/hack", &|path| path == "/r/config");
        assert_eq!(found.as_str(), "/r/config/crd");
    }

    #[test]
    fn a_program_is_known_by_its_path_its_module_or_its_variable() {
        for word in ["yq", "/r/bin/yq-v4.44.1", "github.com/mikefarah/yq/v4@v4.1.0", &hole("YQ")] {
            assert!(is_program(word, "yq"), "{word}");
        }
        assert!(!is_program("sedate", "sed") && !is_program("yq/grep", "yq"));
    }
}
