//! `drift` with no command, beside a built and warm controller-gen on the same types.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Bench;
use super::timing::{compare, on_path};

const KINDS: usize = 10;
const STRUCTS_OF_A_KIND: usize = 15;

pub(super) fn run(bench: &Bench, projects: &[PathBuf]) -> Result<()> {
    let generator = |folder: &Path, output: &Path| {
        let output = format!("output:dir={}", output.display());
        on_path("controller-gen").map(|peer| {
            peer.in_folder(folder)
                .args(["crd:allowDangerousTypes=true", "paths=./api/...", &output])
                .passing()
        })
    };
    let own = bench.scratch.path().join("go-project");
    write_project(&own)?;
    let Some(first_run) = generator(&own, Path::new("config/crd/bases")) else { return Ok(()) };
    first_run.time()?;
    let titles = projects.iter().map(|folder| (folder.display().to_string(), folder));
    for (title, folder) in
        [(format!("{KINDS} model-written kinds"), &own)].into_iter().chain(titles)
    {
        let drift = bench.crdvet("drift", &[]).in_folder(folder).passing();
        let jobs: Vec<_> = [drift]
            .into_iter()
            .chain(generator(folder, &bench.scratch.path().join("generated")))
            .collect();
        compare(&format!("drift of {title}"), 7, &jobs)?;
    }
    Ok(())
}

/// It needs no download. Its apimachinery is a few lines long, which spares controller-gen most of its usual work.
fn write_project(top: &Path) -> Result<()> {
    let write = |path: &str, text: &str| {
        fs::create_dir_all(top.join(path).parent().unwrap_or(top))?;
        fs::write(top.join(path), text)
    };
    write(
        "go.mod",
        "module example.com/bench\ngo 1.22\nrequire k8s.io/apimachinery v0.0.0\nreplace k8s.io/apimachinery => ./machinery\n",
    )?;
    write("machinery/go.mod", "module k8s.io/apimachinery\ngo 1.22\n")?;
    write(
        "machinery/pkg/apis/meta/v1/types.go",
        "package v1\ntype TypeMeta struct{}\ntype ObjectMeta struct{}\n",
    )?;
    for kind in 0..KINDS {
        write(&format!("api/v1/kind{kind}_types.go"), &kind_file(kind)?)?;
    }
    Ok(())
}

/// Each struct has six plain fields, and holds the next two as in a binary heap.
fn kind_file(kind: usize) -> Result<String> {
    let mut text = format!(
        "// +groupName=example.com
package v1
import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"
type Kind{kind} struct {{
\tmetav1.TypeMeta `json:\",inline\"`
\tmetav1.ObjectMeta `json:\"metadata,omitempty\"`
\tSpec Kind{kind}Part1 `json:\"spec\"`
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
