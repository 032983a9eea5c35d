//! What Helm loads with a chart, and what its release holds. Helm 4.2 gave each of these verdicts.

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::{PUMP_CHART, Scratch, findings_of, pump_crd, text};

const SUBCHART: &str = "apiVersion: v2\nname: sub\nversion: 1.0.0\n";

/// A CRD of about `bytes` bytes, which gzip shrinks only to three quarters of that.
fn large_crd(bytes: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let filler: String = (0..bytes).map(|_| random.alphanumeric()).collect();
    let described = format!("        description: a{filler}\n        type: object\n");
    pump_crd().replacen("        type: object\n", &described, 1)
}

fn packaged(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, content) in [("Chart.yaml", SUBCHART)].iter().chain(files) {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, format!("sub/{name}"), content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

fn chart() -> Scratch {
    Scratch::with(&[("chart/Chart.yaml", PUMP_CHART), ("chart/templates/crd.yaml", &pump_crd())])
}

fn size_levels(scratch: &Scratch, path: &str) -> Vec<String> {
    let report = scratch.report(&["audit", path]);
    let found = findings_of(&report, "helm/release-size");
    found.iter().map(|finding| text(&finding["level"]).to_owned()).collect()
}

fn is_too_large(scratch: &Scratch) -> bool {
    size_levels(scratch, "chart") == ["warning"]
}

#[test]
fn a_template_is_stored_twice_and_the_crds_of_a_subchart_not_at_all() {
    let scratch = chart();
    scratch.write("chart/charts/sub/Chart.yaml", SUBCHART);
    scratch.write("chart/charts/sub/crds/pumps.yaml", large_crd(1_200_000));
    assert!(!is_too_large(&scratch));
    scratch.write("chart/templates/pumps.yaml", large_crd(600_000));
    assert!(is_too_large(&scratch));
    scratch.write("chart/.helmignore", "templates/pumps.yaml\n");
    assert!(!is_too_large(&scratch));
    scratch.commit_all();
    assert!(size_levels(&scratch, "HEAD:chart").is_empty());
}

#[test]
fn a_packaged_subchart_counts_for_what_it_renders() {
    let (scratch, crd) = (chart(), large_crd(1_200_000));
    let with = |files: &[(&str, &str)]| {
        scratch.write("chart/charts/sub-1.0.0.tgz", packaged(files));
        is_too_large(&scratch)
    };
    assert!(!with(&[("crds/pumps.yaml", &crd)]));
    assert!(!with(&[
        ("files/pumps.yaml", &crd),
        ("templates/a.yaml", "{{ .Files.Get \"other\" }}")
    ]));
    let names = "{{ range $path, $_ := .Files.Glob \"files/*\" }}\n\
                 - {{ ($.Files.Get $path | fromYaml).metadata.name }}{{ end }}";
    assert!(!with(&[("files/pumps.yaml", &crd), ("templates/a.yaml", names)]));
    for reader in [
        "{{ .Files.Get \"files/pumps.yaml\" }}",
        "{{ range $path, $_ := .Files.Glob \"**.yaml\" }}{{ $.Files.Get $path }}{{ end }}",
    ] {
        assert!(with(&[("files/pumps.yaml", &crd), ("templates/a.yaml", reader)]), "{reader}");
    }
    assert!(with(&[("templates/pumps.yaml", &crd)]));
    let dependency = "dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n";
    scratch.write("chart/Chart.yaml", format!("{PUMP_CHART}{dependency}"));
    assert!(is_too_large(&scratch));
    scratch.write("chart/values.yaml", "sub: {enabled: false}\n");
    assert!(!is_too_large(&scratch));
}

#[test]
fn only_the_helmignore_at_the_top_leaves_files_out() {
    for (file, line) in [("chart/.git/objects/pack/a", ".git/"), ("chart/docs/a.txt", "*.txt")] {
        let scratch = chart();
        scratch.write(file, large_crd(1_200_000));
        scratch.write("chart/docs/.helmignore", line);
        assert!(is_too_large(&scratch), "{file}");
        scratch.write("chart/.helmignore", line);
        assert!(!is_too_large(&scratch), "{file}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_loaded() {
    let scratch = chart();
    scratch.write("config/pumps.yaml", large_crd(1_200_000));
    std::os::unix::fs::symlink("../config", scratch.path().join("chart/crds")).unwrap();
    assert!(is_too_large(&scratch));
}

#[test]
fn no_file_may_pass_five_mebibytes() {
    for (extra, wanted) in [(0, &[][..]), (1, &["error"])] {
        let blank = " ".repeat((5 << 20) + extra);
        let (plain, packed) = (chart(), chart());
        plain.write("chart/blank.txt", &blank);
        packed.write("chart/charts/sub-1.0.0.tgz", packaged(&[("blank.txt", &blank)]));
        assert_eq!(size_levels(&plain, "chart"), wanted);
        assert_eq!(size_levels(&packed, "chart"), wanted);
    }
}

#[test]
fn a_crd_may_move_to_a_subchart_that_stays_on() {
    let scratch = chart();
    let dependency = "dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n";
    scratch.write("new/Chart.yaml", format!("{PUMP_CHART}{dependency}"));
    scratch.write("new/templates/other.yaml", pump_crd().replace("example.com", "example.org"));
    let deleted =
        || findings_of(&scratch.report(&["diff", "chart", "new"]), "helm/crd-deleted").len();
    assert_eq!(deleted(), 0, "the subchart is not at hand");
    scratch.write("new/charts/sub-1.0.0.tgz", packaged(&[("templates/crd.yaml", &pump_crd())]));
    assert_eq!(deleted(), 0);
    scratch.write("new/values.yaml", "sub: {enabled: false}\n");
    assert_eq!(deleted(), 1);
}

#[test]
fn an_object_needs_its_crd_from_an_earlier_step_of_the_install() {
    let hooked = |object: String, hook: &str| match hook {
        "" => object,
        _ => object.replacen(
            "metadata:\n",
            &format!("metadata:\n  annotations:\n    helm.sh/hook: {hook}\n"),
            1,
        ),
    };
    let cases = [
        ("", "", true),
        ("", "pre-install", true),
        ("", "post-install,post-upgrade", false),
        ("", "test", false),
        ("pre-install", "", true),
        ("pre-install", "pre-install", false),
        ("post-install", "pre-install", true),
    ];
    let object = "apiVersion: example.com/v1\nkind: Pump\nmetadata:\n  name: main\n";
    for (crd_hook, object_hook, fails) in cases {
        let scratch = chart();
        scratch.write("chart/templates/crd.yaml", hooked(pump_crd(), crd_hook));
        scratch.write("chart/templates/pump.yaml", hooked(object.to_owned(), object_hook));
        let found =
            findings_of(&scratch.report(&["audit", "chart"]), "helm/object-beside-crd").len();
        assert_eq!(found, usize::from(fails), "{crd_hook}, {object_hook}");
    }
}
