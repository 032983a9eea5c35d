//! A go.mod file, and the naming era that its versions imply.

use super::naming::{Era, Naming};

const APISERVER: &str = "k8s.io/apiserver";

#[derive(Clone, Debug, Default)]
pub struct GoMod {
    module: String,
    requirements: Vec<Module>,
    replacements: Vec<(Module, Module)>,
}

#[derive(Clone, Debug)]
struct Module {
    path: String,
    version: Option<String>,
}

impl GoMod {
    /// Lines that are not understood are passed over, as later releases of Go add directives.
    pub fn parse(text: &str) -> Self {
        let (mut file, mut block) = (Self::default(), None);
        for line in text.trim_start_matches('\u{feff}').lines() {
            let line = line
                .split("//")
                .next()
                .unwrap_or_default()
                .replace('(', " ( ")
                .replace("=>", " => ");
            let words: Vec<_> =
                line.split_whitespace().map(|w| w.trim_matches(['"', '`'])).collect();
            match (&block, words.as_slice()) {
                (None, [directive, "("]) => block = Some(directive.to_string()),
                (None, [directive, arguments @ ..]) => file.add(directive, arguments),
                (Some(_), [")", ..]) => block = None,
                (Some(directive), arguments) => file.add(directive, arguments),
                (None, []) => {}
            }
        }
        file
    }

    fn add(&mut self, directive: &str, arguments: &[&str]) {
        let module = |words: &[&str]| {
            let version = words.get(1).map(|version| version.to_string());
            Some(Module { path: words.first()?.to_string(), version })
        };
        match (directive, arguments.iter().position(|&word| word == "=>")) {
            ("module", _) => self.module = arguments.concat(),
            ("require", _) => self.requirements.extend(module(arguments)),
            ("replace", Some(arrow)) => {
                self.replacements
                    .extend(module(&arguments[..arrow]).zip(module(&arguments[arrow + 1..])));
            }
            _ => {}
        }
    }

    /// The folders, relative to go.mod, that may hold a package's source, likeliest first.
    pub fn package_folders(&self, import_path: &str) -> Vec<String> {
        let below = |module: &str, folder: &str| {
            let rest = import_path.strip_prefix(module)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| format!("{folder}{rest}"))
        };
        let local = self.replacements.iter().filter(|(_, new)| new.version.is_none());
        let replaced = local.filter_map(|(old, new)| below(&old.path, &new.path));
        replaced.chain(below(&self.module, ".")).chain([format!("vendor/{import_path}")]).collect()
    }

    /// `read` gives the text of a file, by its path relative to go.mod.
    pub fn naming(&self, read: impl FnOnce(&str) -> Option<String>) -> Naming {
        let folder = self.replacement(APISERVER).filter(|new| new.version.is_none());
        let source =
            folder.and_then(|new| read(&format!("{}/pkg/endpoints/openapi/openapi.go", new.path)));
        let apiserver = self.version(APISERVER);
        let converts = source.map(|source| source.contains("ToRESTFriendlyName"));
        let escapes = match self.version("k8s.io/kube-openapi").and_then(commit_time) {
            Some(time) => time >= 20260330154417,
            None => apiserver.is_some_and(|version| reaches(version, 37) == Some(true)),
        };
        let era = match converts.map(|converts| !converts).or_else(|| reaches_0_35(apiserver?)) {
            None => Era::Unknown,
            Some(false) => Era::Converted,
            Some(true) if escapes => Era::Escaped,
            Some(true) => Era::Verbatim,
        };
        let dotted_library_models = match era {
            Era::Unknown => None,
            Era::Converted => {
                Some(self.version("k8s.io/apimachinery").and_then(reaches_0_35) == Some(true))
            }
            Era::Verbatim | Era::Escaped => Some(true),
        };
        Naming { era, dotted_library_models }
    }

    fn required(&self, path: &str) -> Option<&str> {
        self.requirements.iter().find(|module| module.path == path)?.version.as_deref()
    }

    fn replacement(&self, path: &str) -> Option<&Module> {
        let of_version = |version: Option<&str>| {
            self.replacements
                .iter()
                .find(|(old, _)| old.path == path && old.version.as_deref() == version)
        };
        of_version(Some(self.required(path)?)).or_else(|| of_version(None)).map(|(_, new)| new)
    }

    /// A fork's version says nothing about the original, so it leaves the required one in force.
    fn version(&self, path: &str) -> Option<&str> {
        let replacement = self.replacement(path).filter(|new| new.path == path);
        replacement.and_then(|new| new.version.as_deref()).or_else(|| self.required(path))
    }
}

fn reaches_0_35(version: &str) -> Option<bool> {
    let untagged = version.starts_with("v0.0.0-") || version.starts_with("v0.35.0-alpha.0.");
    match commit_time(version) {
        Some(time) if untagged => Some(time >= 20250911201325),
        _ => reaches(version, 35),
    }
}

/// Whether a version is `v0.MINOR.0-alpha.1` or later. `v0.0.0` is a placeholder.
fn reaches(version: &str, minor: u32) -> Option<bool> {
    let (found, rest) = version.strip_prefix("v0.")?.split_once('.')?;
    let found = found.parse::<u32>().ok().filter(|&found| found > 0)?;
    Some(found > minor || (found == minor && !rest.starts_with("0-alpha.0")))
}

/// The time in a pseudo-version.
fn commit_time(version: &str) -> Option<u64> {
    version.split(['-', '.']).find(|part| part.len() == 14)?.parse().ok()
}
