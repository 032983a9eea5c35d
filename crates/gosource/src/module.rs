//! go.mod and go.work, and the folder that an import path stands for (go.dev/ref/mod).

use crate::files::{SourceFiles, ancestors, join};

/// A go.mod or go.work file.
#[derive(Clone, Debug, Default)]
struct ModFile {
    pub folder: String,
    /// The module's path; empty in go.work.
    pub path: String,
    requirements: Vec<ModuleVersion>,
    replacements: Vec<(ModuleVersion, ModuleVersion)>,
    /// The folders that go.work uses.
    members: Vec<String>,
}

/// A module at a version. Without a version, `path` is a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleVersion {
    pub path: String,
    pub version: Option<String>,
}

impl ModFile {
    /// Lines that are not understood are passed over, as later releases of Go add directives.
    pub fn parse(folder: &str, text: &str) -> Self {
        let mut file = Self { folder: folder.to_owned(), ..Self::default() };
        let mut block = None;
        for line in text.trim_start_matches('\u{feff}').lines() {
            let code = line.split_once("//").map_or(line, |(code, _)| code).trim();
            if let Some(directive) = code.strip_suffix('(') {
                block = Some(directive.trim_end());
            } else if code == ")" {
                block = None;
            } else if let Some((directive, arguments)) =
                block.map(|directive| (directive, code)).or_else(|| code.split_once([' ', '\t']))
            {
                file.add(directive, arguments);
            }
        }
        file
    }

    fn add(&mut self, directive: &str, arguments: &str) {
        let module = |text: &str| {
            let mut words =
                text.split_whitespace().map(|word| word.trim_matches(['"', '`']).to_owned());
            Some(ModuleVersion { path: words.next()?, version: words.next() })
        };
        match (directive, arguments.split_once("=>")) {
            ("module", _) => {
                self.path = module(arguments).map(|module| module.path).unwrap_or_default()
            }
            ("require", _) => self.requirements.extend(module(arguments)),
            ("use", _) => {
                self.members.extend(module(arguments).map(|used| join(&self.folder, &used.path)))
            }
            ("replace", Some((old, new))) => self.replacements.extend(module(old).zip(module(new))),
            _ => {}
        }
    }

    fn read(files: &dyn SourceFiles, folder: &str, name: &str) -> Option<Self> {
        Some(Self::parse(folder, &String::from_utf8_lossy(&files.read(&join(folder, name))?)))
    }

    /// A `replace` for the exact version wins over one for all versions. A folder is returned
    /// relative to the root.
    fn replacement(&self, path: &str, version: Option<&str>) -> Option<ModuleVersion> {
        let of = |version| {
            self.replacements
                .iter()
                .find(|(old, _)| old.path == path && old.version.as_deref() == version)
        };
        let (_, new) = of(version).or_else(|| of(None))?;
        let path =
            if new.version.is_some() { new.path.clone() } else { join(&self.folder, &new.path) };
        Some(ModuleVersion { path, version: new.version.clone() })
    }
}

/// A main module, with the workspace that uses it.
#[derive(Debug)]
pub struct Module {
    /// The go.mod of this module, then those of the other modules in its workspace.
    main: Vec<ModFile>,
    workspace: Option<ModFile>,
}

/// Where the source of an imported package may be.
#[derive(Debug, PartialEq, Eq)]
pub enum PackageLocation {
    /// In a main module, or a folder that a `replace` names.
    Project(String),
    /// In the first of these folders that exists.
    Dependency(Vec<String>),
}

impl Module {
    /// `None` unless the folder holds a go.mod.
    pub fn at(files: &dyn SourceFiles, folder: &str) -> Option<Self> {
        let mut main = vec![ModFile::read(files, folder, "go.mod")?];
        let workspace =
            ancestors(folder).find_map(|around| ModFile::read(files, around, "go.work"));
        let workspace = workspace.filter(|work| work.members.iter().any(|member| member == folder));
        let others =
            workspace.iter().flat_map(|work| &work.members).filter(|member| *member != folder);
        main.extend(others.filter_map(|member| ModFile::read(files, member, "go.mod")));
        Some(Self { main, workspace })
    }

    pub fn folder(&self) -> &str {
        &self.main[0].folder
    }

    pub fn path(&self) -> &str {
        &self.main[0].path
    }

    /// The version that go.mod asks for. In a workspace, the highest of all its modules.
    pub fn required(&self, path: &str) -> Option<&str> {
        let wanted = self
            .main
            .iter()
            .flat_map(|file| &file.requirements)
            .filter(|module| module.path == path);
        wanted
            .filter_map(|module| module.version.as_deref())
            .max_by_key(|version| semver::Version::parse(version.trim_start_matches('v')).ok())
    }

    /// What a `replace` puts in the place of a module. That of go.work wins.
    pub fn replacement(&self, path: &str) -> Option<ModuleVersion> {
        let required = self.required(path);
        self.workspace.iter().chain(&self.main).find_map(|file| file.replacement(path, required))
    }

    /// The module that provides an imported package, and the version of it that is used. A `replace` names its module too.
    pub fn provider(&self, import_path: &str) -> Option<(&str, String)> {
        let requirements = self.main.iter().flat_map(|file| &file.requirements);
        let paths = requirements
            .map(|module| module.path.as_str())
            .filter(|module| is_within(import_path, module));
        let path = paths.max_by_key(|module| module.len())?;
        let version = match self.replacement(path) {
            Some(ModuleVersion { path: replacement, version }) if replacement != path => {
                format!("{replacement} {}", version?)
            }
            Some(replacement) => replacement.version?,
            None => self.required(path)?.to_owned(),
        };
        Some((path, version))
    }

    /// The folder of an imported package, if it is the project's own.
    pub fn project_folder(&self, import_path: &str) -> Option<String> {
        match self.location(import_path, None) {
            PackageLocation::Project(folder) => Some(folder),
            PackageLocation::Dependency(_) => None,
        }
    }

    pub fn location(&self, import_path: &str, module_cache: Option<&str>) -> PackageLocation {
        let holds = |module: &&str| is_within(import_path, module);
        let named = self.main.iter().chain(&self.workspace).flat_map(|file| {
            let replaced = file.replacements.iter().map(|(old, _)| old);
            file.requirements.iter().chain(replaced).map(|module| &module.path).chain([&file.path])
        });
        let mut modules: Vec<&str> = named.map(String::as_str).filter(holds).collect();
        modules.sort_by_key(|module| std::cmp::Reverse(module.len()));
        let vendor_parent = self.workspace.as_ref().map_or(self.folder(), |work| &work.folder);
        let mut folders = vec![join(vendor_parent, &format!("vendor/{import_path}"))];
        for (rank, module) in modules.into_iter().enumerate() {
            let inside = import_path[module.len()..].trim_start_matches('/');
            let source = match self.main.iter().find(|file| file.path == module) {
                Some(file) => ModuleVersion { path: file.folder.clone(), version: None },
                None => match (self.replacement(module), self.required(module)) {
                    (Some(replacement), _) => replacement,
                    (None, Some(version)) => {
                        ModuleVersion { path: module.into(), version: Some(version.into()) }
                    }
                    (None, None) => continue,
                },
            };
            match (source.version, module_cache) {
                (None, _) if rank == 0 => {
                    return PackageLocation::Project(join(&source.path, inside));
                }
                (Some(version), Some(cache)) => {
                    let root = format!("{}@{}", case_escaped(&source.path), case_escaped(&version));
                    folders.push(join(cache, &format!("{root}/{inside}")));
                }
                _ => {}
            }
        }
        PackageLocation::Dependency(folders)
    }
}

fn is_within(import_path: &str, module: &str) -> bool {
    import_path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The module cache writes `A` as `!a`.
fn case_escaped(text: &str) -> String {
    let escaped =
        text.chars().flat_map(|c| c.is_ascii_uppercase().then_some('!').into_iter().chain([c]));
    escaped.collect::<String>().to_ascii_lowercase()
}
