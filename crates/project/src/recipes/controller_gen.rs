//! A run of controller-gen that a recipe or the config declares.

use crdvet_generate::{ArgumentError, Arguments, GeneratorKind, OutputRule, Request};

use super::word::{PathPattern, has_hole, is_program};

#[derive(Debug)]
pub struct GeneratorRun {
    /// Where it runs, and the arguments that it gets there.
    pub(crate) folder: PathPattern,
    pub(crate) words: Vec<String>,
    /// The image may hold a build of controller-gen that the project has patched.
    pub(crate) is_in_container: bool,
    /// The folders of `paths=`. One that ends in `...` stands for all below it.
    packages: Vec<PathPattern>,
    /// Those of them that are written as import paths.
    import_paths: Vec<String>,
    generators: Vec<DeclaredGenerator>,
}

#[derive(Debug)]
pub struct DeclaredGenerator {
    pub request: Request,
    pub output: Output,
    pub header_file: Option<PathPattern>,
}

#[derive(Debug)]
pub enum Output {
    Folder(PathPattern),
    /// Go code goes into its package.
    Package,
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
            Self::Package | Self::Discarded => None,
        }
    }

    pub fn holds(&self, path: &str) -> bool {
        self.files().is_some_and(|files| files.matches(path))
    }
}

impl GeneratorRun {
    /// The program is often a variable that only make could expand, so its arguments are enough to know it by.
    pub(super) fn of_command(
        words: &[String],
        redirection: Option<PathPattern>,
        resolve: &dyn Fn(&str) -> PathPattern,
    ) -> Option<Self> {
        let (program, arguments) = words.split_first()?;
        let has_paths = || arguments.iter().any(|word| word.starts_with("paths="));
        let is_one =
            is_program(program, "controller-gen") || has_paths() && !is_program(program, "echo");
        let arguments = arguments.strip_prefix(&["generate".to_owned()]).unwrap_or(arguments);
        is_one
            .then(|| Self::new(arguments, redirection, resolve))
            .filter(|run| !run.generators.is_empty())
    }

    /// Generators that crdvet lacks, such as `applyconfiguration`, are passed over.
    pub(super) fn new(
        words: &[String],
        redirection: Option<PathPattern>,
        resolve: &dyn Fn(&str) -> PathPattern,
    ) -> Self {
        let (arguments, errors) = Arguments::parse(words);
        let is_lacking = |word: &&String| {
            errors.iter().any(|error| matches!(error, ArgumentError::Unknown(unknown) if unknown == *word && !has_hole(word)))
        };
        let declare = |request: Request| {
            let output = match (&request.output, request.kind) {
                (OutputRule::Folders { code: None, .. }, GeneratorKind::Object) => Output::Package,
                (OutputRule::Folders { code: Some(folder), .. }, GeneratorKind::Object)
                | (OutputRule::Folders { config: folder, .. }, _) => {
                    Output::Folder(resolve(folder))
                }
                (OutputRule::Stdout, _) => {
                    redirection.clone().map_or(Output::Discarded, Output::File)
                }
                (OutputRule::Nothing, _) => Output::Discarded,
            };
            DeclaredGenerator {
                output,
                header_file: request.header_file.as_deref().map(resolve),
                request,
            }
        };
        let is_folder = |path: &String| path.starts_with(['.', '/']) || has_hole(path);
        let (folders, import_paths): (Vec<_>, _) = arguments.paths.into_iter().partition(is_folder);
        Self {
            folder: resolve("."),
            words: words.iter().filter(|word| !is_lacking(word)).cloned().collect(),
            packages: folders.iter().map(|path| resolve(path)).collect(),
            is_in_container: false,
            import_paths,
            generators: arguments.requests.into_iter().map(declare).collect(),
        }
    }

    pub fn generator(&self, kind: GeneratorKind) -> Option<&DeclaredGenerator> {
        self.generators.iter().find(|generator| generator.request.kind == kind)
    }

    pub fn crd(&self) -> Option<&DeclaredGenerator> {
        self.generator(GeneratorKind::Crd)
    }

    /// Whether the packages that it loads are known.
    pub(crate) fn has_known_packages(&self) -> bool {
        self.packages.iter().all(|pattern| !has_hole(pattern.as_str()))
    }

    /// Whether it loads no package outside a folder.
    pub(crate) fn stays_within(&self, folder: &str) -> bool {
        let by_import_path = (!self.import_paths.is_empty()).then_some(&self.folder);
        self.packages.iter().chain(by_import_path).all(|pattern| pattern.lies_in(folder))
    }

    /// Whether no part of it is left to make or the shell, so that the config could hold it.
    pub fn is_self_contained(&self) -> bool {
        self.folder.exact().is_some()
            && !self.words.iter().any(|word| has_hole(word))
            && self
                .generators
                .iter()
                .all(|generator| generator.request.output != OutputRule::Stdout)
    }

    /// The whole path of the folder that it runs in.
    pub fn folder(&self) -> &str {
        self.folder.as_str()
    }

    /// Its arguments with no path of this machine, which `$(CURDIR)` and the like put there.
    pub fn relative_words(&self) -> Vec<String> {
        let folders = std::iter::successors(Some(self.folder.as_str()), |folder| {
            folder.rsplit_once('/').map(|(above, _)| above)
        });
        let relative = |word: &String| {
            let mut starts = folders
                .clone()
                .filter(|folder| folder.starts_with('/'))
                .map(|folder| format!("{folder}/"))
                .enumerate();
            let is_in_word = |(_, start): &(usize, String)| {
                ["=", ";", "\""].iter().any(|before| word.contains(&format!("{before}{start}")))
            };
            starts.find(is_in_word).map_or(word.clone(), |(up, start)| {
                word.replace(&start, &format!("./{}", "../".repeat(up)))
            })
        };
        self.words.iter().map(relative).collect()
    }

    /// Whether it loads the package in a folder, which has this import path.
    pub fn covers(&self, folder: &str, import_path: &str) -> bool {
        self.load_step(folder, import_path).is_some()
    }

    /// When it first loads that package: all import paths in step 0, and then each folder pattern.
    pub(crate) fn load_step(&self, folder: &str, import_path: &str) -> Option<usize> {
        let by_folder = |pattern: &PathPattern| match pattern.name() {
            "..." => pattern.join("..").encloses(folder),
            _ => pattern.matches(folder),
        };
        let by_import_path = |pattern: &String| match pattern.strip_suffix("/...") {
            Some(top) => import_path
                .strip_prefix(top)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
            None => pattern == import_path,
        };
        (self.import_paths.iter().any(by_import_path).then_some(0))
            .or_else(|| Some(self.packages.iter().position(by_folder)? + 1))
    }
}
