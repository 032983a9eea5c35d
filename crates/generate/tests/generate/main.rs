//! The model against answers recorded from controller-gen, and on Go that no generator would take.

mod dead_markers;
mod hostile;
mod recorded;
mod sources;

use std::collections::{BTreeMap, BTreeSet};

use crdvet_generate::{ApiKind, api_kinds};
use crdvet_gosource::{Program, files};

type Sources = BTreeMap<String, String>;

const MODULE: (&str, &str) = ("go.mod", "module example.com/shop\n");

fn sources(files: &[(&str, &str)]) -> Sources {
    files.iter().map(|&(path, text)| (path.to_owned(), text.to_owned())).collect()
}

/// A file that declares the kind `Kiln`, whose spec is of the type `Spec`.
fn kiln(imports: &str, declarations: &str) -> String {
    format!(
        "// +groupName=example.com
package v1
import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"
{imports}
type Kiln struct {{
    metav1.TypeMeta `json:\",inline\"`
    metav1.ObjectMeta `json:\"metadata\"`
    Spec Spec `json:\"spec\"`
}}
{declarations}"
    )
}

/// The kinds of all packages whose folders start with `below`.
fn kinds_below(program: &Program<'_>, sources: &Sources, below: &str) -> Vec<ApiKind> {
    let paths = sources.keys().filter(|path| path.starts_with(below));
    let folders: BTreeSet<_> = paths.map(|path| files::folder_of(path)).collect();
    let packages: Vec<_> = folders.iter().filter_map(|folder| program.package(folder)).collect();
    api_kinds(program, &packages)
}
