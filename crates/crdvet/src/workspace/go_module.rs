//! Reads generated Go in its module: go.mod gives the naming era, and packages the models' names.

use std::path::{Path, PathBuf};

use crdvet_document::Tree;
use crdvet_document::go::{GoMod, Naming, Package, Packages};
use foldhash::HashMap;

use super::Store;

pub(super) fn read_generated(store: &Store, path: &Path, bytes: Vec<u8>) -> Tree {
    let file = match store {
        Store::Disk => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
        _ => path.to_owned(),
    };
    let go_mod = file.ancestors().skip(1).find_map(|root| {
        Some((root.to_owned(), GoMod::parse(&read_text(store, &root.join("go.mod"))?)))
    });
    let naming = go_mod.as_ref().map_or(Naming::default(), |(root, go_mod)| {
        go_mod.naming(|path| read_text(store, &root.join(path)))
    });
    let own_folder = file.parent().unwrap_or(&file).to_owned();
    Tree::read_go(
        bytes,
        naming,
        &mut Module { store, own_folder, go_mod, packages: HashMap::default() },
    )
}

/// Whether a file lies in the `vendor` folder of a module, where it is another project's.
pub(super) fn is_vendored(store: &Store, path: &Path) -> bool {
    let mut folders = path.ancestors().filter(|folder| folder.ends_with("vendor"));
    folders.any(|vendor| store.is_file(&vendor.with_file_name("go.mod")))
}

struct Module<'s> {
    store: &'s Store,
    /// The package of the generated file.
    own_folder: PathBuf,
    /// With the folder that holds it.
    go_mod: Option<(PathBuf, GoMod)>,
    packages: HashMap<String, Package>,
}

impl Packages for Module<'_> {
    fn package(&mut self, import_path: &str) -> &Package {
        if !self.packages.contains_key(import_path) {
            self.packages.insert(import_path.to_owned(), self.read_package(import_path));
        }
        &self.packages[import_path]
    }
}

impl Module<'_> {
    fn read_package(&self, import_path: &str) -> Package {
        let folders: Vec<_> = match &self.go_mod {
            _ if import_path.is_empty() => vec![self.own_folder.clone()],
            Some((root, go_mod)) => {
                go_mod.package_folders(import_path).iter().map(|folder| root.join(folder)).collect()
            }
            None => Vec::new(),
        };
        let is_source = |file: &PathBuf| {
            file.to_str().is_some_and(|name| name.ends_with(".go") && !name.ends_with("_test.go"))
        };
        let sources = |folder: &PathBuf| {
            self.store.files_in(folder).into_iter().filter(is_source).collect::<Vec<_>>()
        };
        let mut package = Package::default();
        for file in folders.iter().map(sources).find(|files| !files.is_empty()).unwrap_or_default()
        {
            package.add_file(&read_text(self.store, &file).unwrap_or_default());
        }
        package
    }
}

fn read_text(store: &Store, file: &Path) -> Option<String> {
    store.read_if_present(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
