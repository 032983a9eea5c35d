//! The model of `kustomize build`: small cases, and seeded overlays that the real program builds too.

#[path = "kustomize/overlays.rs"]
mod overlays;

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use crdvet_deploy::kustomize::{self, Build, Files, GapCause, HoleCause, Source, SourceId};
use crdvet_document::{FieldPath, Step, Tree};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Numbers the files as it reads them.
#[derive(Default)]
struct Disk(RefCell<Vec<PathBuf>>);

impl Disk {
    fn read(&self, path: &Path) -> Option<Arc<Source>> {
        let (bytes, path) = (fs::read(path).ok()?, path.canonicalize().ok()?);
        let mut paths = self.0.borrow_mut();
        let id = paths.iter().position(|known| *known == path).unwrap_or(paths.len());
        if id == paths.len() {
            paths.push(path);
        }
        Some(Source::new(SourceId(id), Arc::new(Tree::read(bytes))))
    }

    fn beside(&self, from: SourceId, path: &str) -> PathBuf {
        self.0.borrow()[from.0].with_file_name(path)
    }

    fn build(&self, folder: &Path) -> Build {
        kustomize::build(&self.read(&folder.join("kustomization.yaml")).unwrap(), self)
    }
}

impl Files for Disk {
    fn yaml(&self, from: SourceId, path: &str) -> Option<Arc<Source>> {
        self.read(&self.beside(from, path))
    }

    fn kustomization(&self, from: SourceId, folder: &str) -> Option<Arc<Source>> {
        self.read(&self.beside(from, folder).join("kustomization.yaml"))
    }

    fn bytes(&self, from: SourceId, path: &str) -> Option<Vec<u8>> {
        fs::read(self.beside(from, path)).ok()
    }
}

fn write(folder: &Path, name: &str, text: &str) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

const KILN: &str = "apiVersion: example.com/v1\nkind: Kiln\nmetadata:\n  name: main\n  labels: {tier: hot}\nspec:\n  fuel: Wood\n";

/// Builds an overlay with these settings, on a base that has [`KILN`] and the prefix `a-`.
fn overlay(settings: &str) -> (Build, Disk) {
    let (folder, disk) = (TempDir::new().unwrap(), Disk::default());
    write(folder.path(), "base/kiln.yaml", KILN);
    write(folder.path(), "base/kustomization.yaml", "resources: [kiln.yaml]\nnamePrefix: a-\n");
    write(folder.path(), "kustomization.yaml", &format!("resources: [base]\n{settings}\n"));
    (disk.build(folder.path()), disk)
}

fn fuel_path() -> FieldPath {
    FieldPath::default().field("spec").field("fuel")
}

#[test]
fn a_target_takes_only_what_all_its_parts_match() {
    for (target, is_selected) in [
        ("name: main", true),
        ("name: a-main", true),
        ("name: a-m", false),
        ("name: 'a-.*', version: v1, group: example.com", true),
        ("version: v1beta1", false),
        ("namespace: default", true),
        ("namespace: other", false),
        ("labelSelector: 'tier in (hot, warm),!team'", true),
        ("labelSelector: tier!=hot", false),
        ("annotationSelector: tier", false),
    ] {
        let patch = "'[{op: replace, path: /spec/fuel, value: Gas}]'";
        let (build, _) = overlay(&format!("patches: [{{target: {{{target}}}, patch: {patch}}}]"));
        assert_eq!(build.objects[0].to_value()["spec"]["fuel"] == "Gas", is_selected, "{target}");
        assert!(build.gaps.is_empty(), "{target}");
    }
}

#[test]
fn a_value_is_traced_to_the_line_of_the_inline_patch_that_wrote_it() {
    let (build, disk) = overlay(
        "patches:\n- target: {kind: Kiln}\n  patch: |\n    - op: add\n      path: /spec/fuel\n      value: Gas",
    );
    let place = |path: &FieldPath| {
        let site = build.objects[0].site(path.steps());
        let (tree, span) = site.in_file(site.node().span());
        (
            disk.0.borrow()[site.file().0].file_name().unwrap().to_owned(),
            tree.position(span.start).line,
        )
    };
    let name = FieldPath::default().field("metadata").field("name");
    assert_eq!(place(&fuel_path()), ("kustomization.yaml".into(), 7));
    assert_eq!(place(&name), ("kiln.yaml".into(), 4));
    assert_eq!(build.objects[0].changes(), [name, fuel_path()]);
}

#[test]
fn what_is_not_at_hand_leaves_a_hole_and_a_gap() {
    let replacement = "replacements: [{source: {kind: Secret}, targets: [{select: {kind: Kiln}, fieldPaths: [spec.fuel]}]}]";
    let plugin =
        "transformers: ['{apiVersion: example.com/v1, kind: Glazer, metadata: {name: a}}']";
    for (settings, gap, path, cause) in [
        (
            &*format!("helmCharts: [{{name: a}}]\n{replacement}"),
            GapCause::HelmChart,
            fuel_path(),
            HoleCause::Replacement,
        ),
        (plugin, GapCause::Plugin, FieldPath::default(), HoleCause::Plugin),
        (
            "components: [https://example.com/a.git]",
            GapCause::NotAtHand,
            FieldPath::default(),
            HoleCause::Plugin,
        ),
    ] {
        let (build, _) = overlay(settings);
        assert_eq!(build.gaps[0].cause, gap, "{settings}");
        assert_eq!(build.objects[0].holes(), [kustomize::Hole { path, cause }], "{settings}");
    }
}

#[test]
fn a_patch_that_fails_is_left_out_whole() {
    let patch = "'[{op: add, path: /spec/fuel, value: Gas}, {op: remove, path: /spec/absent}]'";
    let (build, _) = overlay(&format!("patches: [{{target: {{kind: Kiln}}, patch: {patch}}}]"));
    assert_eq!(build.objects[0].to_value()["spec"], json!({"fuel": "Wood"}));
    assert!(matches!(build.gaps[0].cause, GapCause::Failure(_)));
}

#[test]
fn cycles_and_copies_of_copies_come_to_an_end() {
    let copies: Vec<_> =
        (0..60).map(|key| format!("{{op: copy, from: /spec, path: /spec/k{key}}}")).collect();
    let doubling =
        format!("patches: [{{target: {{kind: Kiln}}, patch: '[{}]'}}]", copies.join(", "));
    for settings in ["bases: [., .]", "components: [.]", &doubling] {
        let (build, _) = overlay(settings);
        assert!(matches!(build.gaps[0].cause, GapCause::Failure(_)), "{settings}");
    }
}

/// The objects, or the program's words.
fn real_build(folder: &Path) -> Result<Vec<Value>, String> {
    let output = Command::new("kustomize")
        .arg("build")
        .arg(folder)
        .output()
        .expect("kustomize must be on the PATH");
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    Ok(Tree::read(output.stdout).documents().map(|document| document.to_value()).collect())
}

fn blank(value: &mut Value, path: &FieldPath) {
    let found = path.steps().iter().try_fold(value, |value, step| match step {
        Step::Field(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    });
    found.into_iter().for_each(|value| *value = Value::Null);
}

/// Says how the first object differs that has no equal among the real ones, outside its holes.
fn difference(build: &Build, real: &[Value]) -> Option<String> {
    build.objects.iter().find_map(|object| {
        let known = |mut value: Value| {
            object.holes().iter().for_each(|hole| blank(&mut value, &hole.path));
            value
        };
        let is_alike = |real: &&Value| {
            real["kind"] == object.kind()
                && real["metadata"]["name"]
                    .as_str()
                    .is_some_and(|name| name.starts_with(&object.name()))
        };
        let (ours, theirs) = (
            known(object.to_value()),
            Vec::from_iter(real.iter().filter(is_alike).cloned().map(known)),
        );
        (!theirs.contains(&ours))
            .then(|| format!("ours:   {ours}\ntheirs: {}", Value::from(theirs)))
    })
}

#[test]
#[ignore = "needs kustomize"]
fn what_the_model_knows_is_what_kustomize_builds() {
    const CASES: u64 = 120;
    /// Each costs a run of its own.
    const FAILURES_TO_CONFIRM: usize = 8;
    let folder = TempDir::new().unwrap();
    let (mut sound, mut failing) = (Vec::new(), Vec::new());
    for seed in 0..CASES {
        let (case, files) = (folder.path().join(seed.to_string()), overlays::files(seed));
        files.iter().for_each(|(name, text)| write(&case, name, text));
        let (top, build) = (format!("{seed}/top"), Disk::default().build(&case.join("top")));
        let kustomizations = files.iter().filter(|(name, _)| name.ends_with("kustomization.yaml"));
        let shown: Vec<_> =
            kustomizations.map(|(name, text)| format!("{seed}/{name}: {text}")).collect();
        if build.gaps.is_empty() { &mut sound } else { &mut failing }.push((
            top,
            build,
            shown.join("\n"),
        ));
    }
    assert!(sound.len() > failing.len(), "only {} cases build", sound.len());

    // No two cases share a name, so one run builds many. kustomize's time grows with the square of their number.
    let mut faults = Vec::new();
    for batch in sound.chunks(12) {
        let tops: Vec<_> = batch.iter().map(|(top, ..)| top).collect();
        write(folder.path(), "kustomization.yaml", &json!({"resources": tops}).to_string());
        let together = real_build(folder.path());
        let count: usize = batch.iter().map(|(_, build, _)| build.objects.len()).sum();
        assert!(
            together.iter().all(|real| real.len() == count),
            "the objects of {tops:?} differ in number"
        );
        for (top, build, shown) in batch {
            let real = together.clone().or_else(|_| real_build(&folder.path().join(top)));
            faults.extend(
                real.map_or_else(Some, |real| difference(build, &real))
                    .map(|fault| format!("{shown}\n{fault}")),
            );
        }
    }
    for (top, build, shown) in failing.iter().take(FAILURES_TO_CONFIRM) {
        if real_build(&folder.path().join(top)).is_ok() {
            faults.push(format!(
                "{shown}\nkustomize builds it, in spite of {:?}",
                build.gaps[0].cause
            ));
        }
    }
    assert!(faults.is_empty(), "{} cases differ:\n{}", faults.len(), faults.join("\n\n"));

    let objects = || sound.iter().flat_map(|(_, build, _)| &build.objects);
    let with_holes = objects()
        .filter(|object| object.holes().iter().any(|hole| hole.cause != HoleCause::NameHash));
    assert!(with_holes.count() * 20 < objects().count(), "the model must know nearly all of them");
}
