//! Whether the types of other modules are still those that the CRDs were generated from.
//!
//! With no source for such a type, its committed schema is taken on trust. That is sound only while neither its
//! module nor the field that uses it has changed. git's history tells, and so does a record that the project keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdvet_document::Tree;
use crdvet_generate::{ApiKind, ImportedType, imported_types};
use crdvet_gosource::files::join;
use crdvet_gosource::{Dependencies, Program};
use serde::{Deserialize, Serialize};

use crate::error::{AccessError, Result};
use crate::store::git::Git;
use crate::{Sources, Store};

/// What the project's CRDs were last generated from. Users commit it.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ImportRecord {
    version: u32,
    /// The version of each module.
    modules: BTreeMap<String, String>,
    /// The imported type of each field.
    fields: BTreeMap<String, String>,
}

impl ImportRecord {
    const FILE_NAME: &str = ".crdvet-imports.json";
    const VERSION: u32 = 1;

    /// Beside the config, or else the nearest one at or above the working folder, or else a new one there.
    pub fn path(sources: &Sources) -> PathBuf {
        let here = crate::disk::absolute(Path::new("."));
        let nearest = here.ancestors().find(|folder| folder.join(Self::FILE_NAME).is_file());
        let folder = sources.statements.folder().or(nearest).unwrap_or(&here);
        crate::disk::path_from(&here, &folder.join(Self::FILE_NAME))
    }

    pub fn read(sources: &Sources, store: &Store) -> Result<Option<Self>> {
        let path = Self::path(sources);
        let Some(bytes) = store.read_if_present(Path::new(&sources.whole_path_in(store, &path)))
        else {
            return Ok(None);
        };
        let unreadable =
            |cause: &dyn fmt::Display| AccessError::cannot("read", path.display(), cause);
        let record: Self = serde_json::from_str(Tree::of_go_text(bytes).text())
            .map_err(|cause| unreadable(&cause))?;
        match record.version {
            Self::VERSION => Ok(Some(record)),
            other => Err(unreadable(&format!(
                "this crdvet reads version {}, not {other}",
                Self::VERSION
            ))),
        }
    }

    /// For a run that has generated only some of the CRDs.
    pub fn updated(mut self, newer: Self) -> Self {
        self.modules.extend(newer.modules);
        self.fields.extend(newer.fields);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}

/// Why the committed schema of an imported type cannot be trusted.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    ModuleChanged {
        module: String,
        before: String,
        now: String,
    },
    FieldChanged {
        field: String,
        before: Option<String>,
        now: String,
    },
    /// The clone is shallow, and there is no record of the module.
    NoHistory {
        module: String,
    },
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ModuleChanged { module, before, now } => {
                write!(f, "{module} is at {now}, and was at {before} when the CRDs were generated")
            }
            Self::FieldChanged { field, before: Some(before), now } => {
                write!(f, "{field} is a {now}, and was a {before} when the CRDs were generated")
            }
            Self::FieldChanged { field, before: None, now } => {
                write!(f, "{field} embeds {now}, and did not when the CRDs were generated")
            }
            Self::NoHistory { module } => write!(
                f,
                "this shallow clone does not tell which version of {module} the CRDs were generated from"
            ),
        }
    }
}

/// The imported types that some kinds use.
pub struct Imports<'a> {
    sources: &'a Sources,
    store: &'a Store,
    types: Vec<ImportedType>,
    /// The whole paths of their committed CRDs.
    crds: BTreeSet<&'a str>,
}

/// When the CRDs were last generated, as far as git tells.
enum LastRun {
    /// They have changes that are not committed, or no Go has changed since.
    Now,
    At(Store),
    Shallow,
    Unknown,
}

impl<'a> Imports<'a> {
    pub fn of<'k>(
        sources: &'a Sources,
        store: &'a Store,
        program: &Program<'_>,
        kinds: impl Iterator<Item = &'k ApiKind>,
        crds: BTreeSet<&'a str>,
    ) -> Self {
        Self { sources, store, types: imported_types(program, kinds), crds }
    }

    pub fn record(&self) -> ImportRecord {
        ImportRecord {
            version: ImportRecord::VERSION,
            modules: self.types.iter().filter_map(provider).collect(),
            fields: self
                .types
                .iter()
                .map(|used| (used.place(), used.imported.to_string()))
                .collect(),
        }
    }

    pub fn doubts(&self) -> Result<BTreeSet<Doubt>> {
        self.doubts_about(self.types.iter().filter(|used| !used.is_at_hand).collect())
    }

    /// Those that a machine with no module cache would have.
    pub fn doubts_without_source(&self) -> Result<BTreeSet<Doubt>> {
        self.doubts_about(self.types.iter().collect())
    }

    fn doubts_about(&self, mut types: Vec<&ImportedType>) -> Result<BTreeSet<Doubt>> {
        let mut doubts = BTreeSet::new();
        if types.is_empty() || self.crds.is_empty() {
            return Ok(doubts);
        }
        let record = ImportRecord::read(self.sources, self.store)?.unwrap_or_default();
        let has_module =
            |(module, version): &(String, String)| record.modules.get(module) == Some(version);
        let has_field = |used: &ImportedType| {
            record.fields.get(&used.place()) == Some(&used.imported.to_string())
        };
        types.retain(|used| !has_field(used) || !provider(used).iter().all(has_module));
        if types.is_empty() {
            return Ok(doubts);
        }
        let last_run = self.last_run(&types);
        let earlier = match &last_run {
            LastRun::Now => return Ok(doubts),
            LastRun::At(store) => Some((Program::new(store, Dependencies::Unread), store)),
            LastRun::Shallow | LastRun::Unknown => None,
        };
        for used in types {
            let (field, now, module) = (used.place(), used.imported.to_string(), provider(used));
            let (type_before, version_before, is_new) = match &earlier {
                Some((program, store)) => {
                    let package =
                        program.package(&self.in_revision(store, &used.user.package.folder));
                    let main = package.as_ref().and_then(|package| package.module.as_ref());
                    let version = main
                        .and_then(|main| main.provider(&used.imported.import_path))
                        .map(|(_, version)| version);
                    let before =
                        package.as_ref().and_then(|package| used.counterpart(program, package));
                    let had_user =
                        package.is_some_and(|package| package.get(used.user.name()).is_some());
                    (before.clone(), version, had_user && before.is_none())
                }
                None => (
                    record.fields.get(&field).cloned(),
                    module.as_ref().and_then(|(module, _)| record.modules.get(module)).cloned(),
                    false,
                ),
            };
            // Any other new field is missing from the CRD, which is plain drift.
            if !has_field(used)
                && (type_before.as_ref().is_some_and(|before| *before != now)
                    || is_new && used.is_embedded)
            {
                doubts.insert(Doubt::FieldChanged { field, before: type_before, now });
            }
            doubts.extend(match (module.filter(|module| !has_module(module)), version_before) {
                (Some((module, now)), Some(before)) if before != now => {
                    Some(Doubt::ModuleChanged { module, before, now })
                }
                (Some((module, _)), None) if matches!(last_run, LastRun::Shallow) => {
                    Some(Doubt::NoHistory { module })
                }
                _ => None,
            });
        }
        Ok(doubts)
    }

    fn in_revision(&self, revision: &Store, folder: &str) -> String {
        match self.store {
            Store::Disk => self.sources.whole_path_in(revision, Path::new(folder)),
            _ => folder.to_owned(),
        }
    }

    fn last_run(&self, types: &[&ImportedType]) -> LastRun {
        let (tip, top) = match self.store {
            Store::Revision(revision) => (Some(&*revision.name), ":(top)"),
            _ => (None, ""),
        };
        let git = |arguments: &[&str], paths: BTreeSet<&str>| {
            let paths: Vec<_> = paths.iter().map(|path| format!("{top}{path}")).collect();
            Git::Current.ask(
                &[
                    arguments,
                    tip.as_slice(),
                    &["--"],
                    &Vec::from_iter(paths.iter().map(String::as_str)),
                ]
                .concat(),
            )
        };
        let crds = || self.crds.clone();
        let log = git(&["log", "-1", "--format=%H %P"], crds()).unwrap_or_default();
        let Some((commit, parents)) = log.split_once(' ') else { return LastRun::Unknown };
        if tip.is_none() && git(&["diff", "--quiet", "HEAD"], crds()).is_err() {
            return LastRun::Now;
        }
        if parents.is_empty() && Git::Current.is_shallow() {
            return LastRun::Shallow;
        }
        let packages: Vec<Arc<_>> = types.iter().map(|used| used.user.package.clone()).collect();
        let modules = packages
            .iter()
            .filter_map(|package| Some(join(package.module.as_ref()?.folder(), "go.mod")));
        let paths: BTreeSet<_> =
            modules.chain(packages.iter().map(|package| package.folder.clone())).collect();
        match git(&["diff", "--quiet", commit], paths.iter().map(String::as_str).collect()) {
            Ok(_) => LastRun::Now,
            Err(_) => self
                .sources
                .revision(commit)
                .map_or(LastRun::Unknown, |revision| LastRun::At(Store::Revision(revision))),
        }
    }
}

/// The module of an imported type, with its version.
fn provider(used: &ImportedType) -> Option<(String, String)> {
    let (module, version) =
        used.user.package.module.as_ref()?.provider(&used.imported.import_path)?;
    Some((module.to_owned(), version))
}
