//! The imports of a generated file (`importsList` in pkg/deepcopy/traverse.go).

use std::collections::BTreeMap;
use std::fmt::Write;

use foldhash::HashSet;

pub(super) struct Imports {
    /// By path, which is gofmt's order.
    aliases: BTreeMap<String, String>,
    taken: HashSet<String>,
}

impl Imports {
    pub fn new(package_name: &str) -> Self {
        Self { aliases: BTreeMap::new(), taken: [package_name.to_owned()].into_iter().collect() }
    }

    /// `NeedImport`. Aliases depend on the order of the calls.
    pub fn alias(&mut self, path: &str) -> &str {
        let path = path.rsplit_once("/vendor/").map_or(path, |(_, inside)| inside);
        if !self.aliases.contains_key(path) {
            let alias = self.free_alias(path);
            self.taken.insert(alias.clone());
            self.aliases.insert(path.to_owned(), alias);
        }
        &self.aliases[path]
    }

    /// Joins the parts of the path from its end. With the first part it adds an `x`, so that `time` is
    /// imported as `timex`.
    fn free_alias(&self, path: &str) -> String {
        let (mut parts, mut alias) = (path.split('/').collect::<Vec<_>>(), String::new());
        loop {
            let part = if parts.len() > 1 {
                parts.pop().unwrap_or_default()
            } else {
                alias.push('x');
                parts[0]
            };
            let word = part.trim_start_matches(char::is_numeric);
            alias.insert_str(0, &word.replace(|c: char| !c.is_alphanumeric(), "_"));
            if !self.taken.contains(&alias) {
                return alias;
            }
        }
    }

    /// `is_needless` says whether an alias is left out for a path.
    pub fn declaration(&self, is_needless: impl Fn(&str, &str) -> bool) -> String {
        let mut specs = String::new();
        for (path, alias) in &self.aliases {
            let _ = if is_needless(path, alias) {
                write!(specs, "\n\t\"{path}\"")
            } else {
                write!(specs, "\n\t{alias} \"{path}\"")
            };
        }
        format!("import ({specs}{})\n", if specs.is_empty() { "" } else { "\n" })
    }
}
