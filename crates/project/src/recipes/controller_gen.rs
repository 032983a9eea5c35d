//! A run of controller-gen, from its command line.
//!
//! Upstream: `FromOptions` in controller-tools' `pkg/genall/options.go`, and `OutputRules` in `output.go`.

use crdvet_generate::GeneratorSettings;

use super::word::{PathPattern, has_hole, is_program};

const GENERATORS: &[&str] = &["crd", "object", "rbac", "webhook"];

#[derive(Debug)]
pub struct GeneratorRun {
    /// The folders of `paths=`. One that ends in `...` stands for all below it.
    pub packages: Vec<PathPattern>,
    pub crd: Option<CrdGenerator>,
    pub rbac: Option<RbacGenerator>,
}

#[derive(Debug)]
pub struct CrdGenerator {
    pub output: Output,
    /// Those that the command line gives.
    pub settings: GeneratorSettings,
}

#[derive(Debug)]
pub struct RbacGenerator {
    pub output: Output,
    pub role_name: Option<String>,
}

#[derive(Debug)]
pub enum Output {
    Folder(PathPattern),
    /// Standard output is sent there.
    File(PathPattern),
    Discarded,
}

impl Output {
    /// The files that are written.
    pub(super) fn files(&self) -> Option<PathPattern> {
        match self {
            Self::Folder(folder) => Some(folder.join("*")),
            Self::File(file) => Some(file.clone()),
            Self::Discarded => None,
        }
    }

    pub fn holds(&self, path: &str) -> bool {
        self.files().is_some_and(|files| files.matches(path))
    }
}

impl GeneratorRun {
    /// The program is often a variable that only make could expand, so its arguments are enough to know it by.
    pub(super) fn of(
        words: &[String],
        redirection: Option<PathPattern>,
        resolve: &dyn Fn(&str) -> PathPattern,
    ) -> Option<Self> {
        let arguments = words.get(1..)?;
        let value = |key: &str| {
            arguments.iter().rev().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
        };
        let options = |generator: &str| {
            let mut rests = arguments.iter().filter_map(|word| word.strip_prefix(generator));
            rests.find_map(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix(':') })
        };
        let is_named = is_program(&words[0], "controller-gen");
        if !GENERATORS.iter().any(|name| options(name).is_some())
            || !(is_named || value("paths").is_some() && !is_program(&words[0], "echo"))
        {
            return None;
        }
        let rule = |prefix: &str| {
            let has = |rule: &str| arguments.contains(&format!("{prefix}:{rule}"));
            let artifacts = || {
                let start = format!("{prefix}:artifacts:");
                option(arguments.iter().find_map(|word| word.strip_prefix(&start))?, "config")
            };
            match value(&format!("{prefix}:dir")).or_else(artifacts) {
                Some(folder) => Some(Output::Folder(resolve(folder.trim_matches('"')))),
                None if has("stdout") => {
                    Some(redirection.clone().map_or(Output::Discarded, Output::File))
                }
                None => has("none").then_some(Output::Discarded),
            }
        };
        let output = |generator: &str| {
            let default = || Output::Folder(resolve(&format!("config/{generator}")));
            rule(&format!("output:{generator}")).or_else(|| rule("output")).unwrap_or_else(default)
        };
        let lists = arguments.iter().filter_map(|word| word.strip_prefix("paths="));
        let paths = lists.flat_map(|list| list.split([';', ',']));
        let mut packages: Vec<_> =
            paths.map(|path| resolve(path.trim_matches(['{', '}', '"', ' ']))).collect();
        packages.extend(packages.is_empty().then(|| resolve(".")));
        Some(Self {
            packages,
            crd: options("crd").map(|options| CrdGenerator {
                output: output("crd"),
                settings: crd_settings(options),
            }),
            rbac: options("rbac").map(|options| RbacGenerator {
                output: output("rbac"),
                role_name: option(options, "roleName")
                    .filter(|name| !has_hole(name))
                    .map(str::to_owned),
            }),
        })
    }

    /// Whether it loads the package in a folder.
    pub fn covers(&self, folder: &str) -> bool {
        self.packages.iter().any(|pattern| match pattern.name() {
            "..." => pattern.join("..").encloses(folder),
            _ => pattern.matches(folder),
        })
    }
}

fn option<'t>(options: &'t str, name: &str) -> Option<&'t str> {
    options.split(',').find_map(|option| option.strip_prefix(name)?.strip_prefix('='))
}

fn crd_settings(options: &str) -> GeneratorSettings {
    let flag = |name| option(options, name)?.parse().ok();
    GeneratorSettings {
        release: None,
        max_desc_len: option(options, "maxDescLen").and_then(|length| length.parse().ok()),
        generate_embedded_object_meta: flag("generateEmbeddedObjectMeta"),
        ignore_unexported_fields: flag("ignoreUnexportedFields"),
    }
}
