//! Times `generate` and `drift` against controller-gen on the same types, with warm caches.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdvet_testkit::files_below;

use super::Bench;
use super::timing::{TimedJob, compare, on_path};

pub(super) const KINDS: usize = 6;
const STRUCTS_OF_A_KIND: usize = 10;

/// `vendored` is a module with k8s.io/api in its `vendor/`, since the bench downloads nothing.
pub(super) fn run(bench: &Bench, vendored: Option<&Path>) -> Result<()> {
    let Some(generator) = on_path("controller-gen") else { return Ok(()) };
    let Some(vendored) = vendored else {
        println!("(generate needs --go-vendor)");
        return Ok(());
    };
    let project = bench.scratch.path().join("go-project");
    write_project(&project, vendored)?;
    let arguments = ["crd", "object", "paths=./api/...", "output:crd:dir=config/crd/bases"];
    let generator = generator.in_folder(&project).args(arguments).passing();
    generator.time()?;
    let written = generated_files(&project)?;
    let generate =
        TimedJob::new("crdvet generate", &bench.program).args(["generate"]).args(arguments);
    let generate = generate.in_folder(&project).passing();
    written.iter().try_for_each(|(file, _)| fs::remove_file(file))?;
    generate.time()?;
    ensure!(generated_files(&project)? == written, "crdvet and controller-gen write other bytes");
    let drift = bench.crdvet("drift", &[]).in_folder(&project).passing();
    compare(
        &format!("`crd object` for {KINDS} model-written kinds that use Kubernetes' types"),
        11,
        &[generate, generator, drift],
    )
}

fn generated_files(project: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = files_below(&project.join("config"));
    files.push(project.join("api/v1/zz_generated.deepcopy.go"));
    files.into_iter().map(|file| Ok((file.clone(), fs::read(file)?))).collect()
}

/// git ignores its `vendor/`, as in projects that run `go mod vendor` only to build.
pub(super) fn write_module(top: &Path, vendored: &Path) -> Result<()> {
    fs::create_dir_all(top)?;
    fs::copy(vendored.join("go.mod"), top.join("go.mod"))?;
    fs::write(top.join(".gitignore"), "/vendor/\n")?;
    for file in files_below(&vendored.join("vendor")) {
        let copy = top.join(file.strip_prefix(vendored)?);
        fs::create_dir_all(copy.parent().unwrap_or(top))?;
        fs::copy(&file, copy)?;
    }
    Ok(())
}

fn write_project(top: &Path, vendored: &Path) -> Result<()> {
    write_module(top, vendored)?;
    fs::create_dir_all(top.join("api/v1"))?;
    for kind in 0..KINDS {
        fs::write(top.join(format!("api/v1/kind{kind}_types.go")), kind_file(kind)?)?;
    }
    Ok(())
}

/// Each struct has six plain fields, and holds the next two as in a binary heap.
pub(super) fn kind_file(kind: usize) -> Result<String> {
    let mut text = format!(
        "// +groupName=example.com
// +kubebuilder:object:generate=true
package v1
import corev1 \"k8s.io/api/core/v1\"
import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"
// +kubebuilder:object:root=true
type Kind{kind} struct {{
\tmetav1.TypeMeta `json:\",inline\"`
\tmetav1.ObjectMeta `json:\"metadata,omitempty\"`
\tSpec Kind{kind}Part1 `json:\"spec\"`
\tSidecar *corev1.Container `json:\"sidecar,omitempty\"`
\tConditions []metav1.Condition `json:\"conditions,omitempty\"`
}}
"
    );
    for part in 1..=STRUCTS_OF_A_KIND {
        writeln!(
            text,
            "// Kind{kind}Part{part} is one part of the spec.\ntype Kind{kind}Part{part} struct {{"
        )?;
        for field in 0..6 {
            writeln!(
                text,
                "\t// Field{field} has a description of a usual length,\n\t// which goes on for a second line."
            )?;
            writeln!(
                text,
                "\t// +kubebuilder:validation:MaxLength=63\n\tField{field} string `json:\"field{field},omitempty\"`"
            )?;
        }
        for inner in
            [2 * part, 2 * part + 1].into_iter().filter(|&inner| inner <= STRUCTS_OF_A_KIND)
        {
            writeln!(
                text,
                "\tPart{inner} []Kind{kind}Part{inner} `json:\"part{inner},omitempty\"`"
            )?;
        }
        text += "}\n";
    }
    Ok(text)
}
