//! `dist`: the program with its licence, manual page and completions, in one archive.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use crdvet_testkit::repository;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::cargo;

/// Each file that the program itself prints.
const PRINTED: &[(&str, &[&str])] = &[
    ("man/crdvet.1", &["man"]),
    ("completions/crdvet.bash", &["completions", "bash"]),
    ("completions/_crdvet", &["completions", "zsh"]),
    ("completions/crdvet.fish", &["completions", "fish"]),
    ("completions/_crdvet.ps1", &["completions", "powershell"]),
    ("crdvet.schema.json", &["config-schema"]),
    ("testsuite.schema.json", &["suite-schema"]),
];

/// With the C library inside, one program runs on every distribution, and in an empty container.
const STATIC: &[&str] = &["-C", "target-feature=+crt-static"];

pub fn run(profile: &str) -> Result<()> {
    let program = cargo::build_crdvet(profile, if OS == "linux" { STATIC } else { &[] })?;
    // action/download.sh and the binstall table of Cargo.toml expect this name.
    let name = format!("crdvet-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let folder = repository().join("target/dist");
    fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{name}.tar.gz"));
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::best()));
    let mut add = |file: &str, mode, content: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(mode);
        header.set_mtime(
            fs::metadata(&program)?.modified()?.duration_since(std::time::UNIX_EPOCH)?.as_secs(),
        );
        archive
            .append_data(&mut header, format!("{name}/{file}"), content)
            .with_context(|| format!("cannot add {file}"))
    };
    add(&format!("crdvet{EXE_SUFFIX}"), 0o755, &fs::read(&program)?)?;
    for file in ["README.md", "LICENSE"] {
        add(file, 0o644, &fs::read(repository().join(file))?)?;
    }
    for (file, arguments) in PRINTED {
        let output = Command::new(&program).args(*arguments).output()?;
        ensure!(output.status.success(), "crdvet {arguments:?} failed");
        add(file, 0o644, &output.stdout)?;
    }
    archive.into_inner()?.finish()?;
    println!("{}", path.display());
    Ok(())
}
