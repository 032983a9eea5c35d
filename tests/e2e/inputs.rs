//! Files as people save them, files that are no input, and input past the limits.

use std::io::Write;

use crdvet_document::{Encoding, Tree, to_yaml};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Scratch, corpus, crdvet_with_input, findings, findings_of, text};

const RULE: &str = "status/observed-generation-type";

fn faulty() -> String {
    corpus("outages/rollouts.yaml")
}

fn fingerprints(report: &Value) -> Vec<&str> {
    findings(report).iter().map(|finding| text(&finding["fingerprint"])).collect()
}

#[test]
fn an_ordinary_file_gives_the_findings_of_the_clean_one() {
    let clean = faulty();
    let value = Tree::read(clean.clone().into_bytes()).documents().next().unwrap().to_value();
    let mut live = value.clone();
    live["metadata"]["resourceVersion"] = "7".into();
    live["status"] = json!({"storedVersions": ["v1"], "conditions": [{"type": "Established", "status": "True"}]});
    let deeper = clean.lines().map(|line| format!("   {line}\n")).collect::<String>();
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("crlf.yaml", clean.replace('\n', "\r\n").into()),
        ("bom.yaml", Encoding::Utf8WithBom.encode(&clean)),
        ("little.yaml", Encoding::Utf16Le.encode(&clean.replace('\n', "\r\n"))),
        ("big", Encoding::Utf16Be.encode(&clean)),
        ("no final newline é.txt", clean.trim_end().into()),
        ("json.yaml", format!("{value:#}").into()),
        ("flow.yml", format!("# flow\n{}", value.to_string().replace("\":", "\": ")).into()),
        ("indented.yaml", deeper.into()),
        ("helm.yaml", format!("---\n# Source: a/templates/empty.yaml\n---\n# Source: a/templates/crd.yaml\n{clean}---\n").into()),
        ("list.yaml", to_yaml(&json!({"apiVersion": "v1", "kind": "List", "items": [live]})).into()),
    ];
    let reference = Scratch::with(&[("clean.yaml", &clean)]).report(&["audit", "."]);
    assert_eq!(findings_of(&reference, RULE).len(), 1);
    for (name, bytes) in forms {
        let scratch = Scratch::with(&[]);
        scratch.write(name, &bytes);
        let piped =
            crdvet_with_input(scratch.path(), &["audit", "--format", "json", "-"], &bytes).stdout;
        for report in [
            scratch.report(&["audit", "."]),
            scratch.report(&["audit", name]),
            piped.parse().unwrap(),
        ] {
            assert_eq!(fingerprints(&report), fingerprints(&reference), "{name}");
        }
    }
}

#[test]
fn a_column_counts_characters() {
    let scratch =
        Scratch::with(&[("a.yaml", "apiVersion: v1\nkind: A\nspec: {größe: 水, tag: 1.20}\n")]);
    assert_eq!(findings(&scratch.report(&["audit", "."]))[0]["column"], 23);
}

#[test]
fn nothing_to_check_is_never_green() {
    let scratch = Scratch::with(&[("notes/README.md", "# Notes\n"), ("empty/.gitignore", "")]);
    for (path, cause) in [
        ("empty", "nothing to check"),
        ("notes", "README.md is"),
        ("gone", "cannot open gone"),
        ("-", "standard input is empty"),
    ] {
        let outcome = scratch.run(&["audit", path]);
        assert_eq!((outcome.code, &*outcome.stdout), (2, ""), "{path}");
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn a_file_cut_short_is_a_finding_and_the_others_are_still_checked() {
    let scratch = Scratch::with(&[
        ("a.yaml", "apiVersion: v1\nkind: A\nspec: {a: \"b\n"),
        ("b.yaml", &faulty()),
    ]);
    let report = scratch.report(&["audit", "."]);
    assert_eq!(findings_of(&report, "input/syntax")[0]["line"], 3);
    assert_eq!(findings_of(&report, RULE).len(), 1);
}

#[test]
fn what_is_no_input_is_counted_in_a_folder_and_named_by_itself() {
    let patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: pumps.example.com\n";
    let others = [
        (
            "template.yaml",
            "apiVersion: v1\nkind: A\n{{- if .Values.b }}\nspec: 1\n{{- end }}\n",
            "an unrendered Helm template",
        ),
        (
            "secret.yaml",
            "apiVersion: v1\nkind: Secret\nsops:\n  mac: ENC[AES256_GCM,data:a]\n",
            "encrypted with SOPS",
        ),
        ("patches/webhook.yaml", patch, "a kustomize patch"),
        (
            "install.sh",
            "#!/bin/sh\nkubectl apply -f - <<EOF\napiVersion: v1\nkind: A\nEOF\n",
            "not a Kubernetes manifest",
        ),
        ("panel.json", "{\"kind\": \"{{ include \"a\" . }}\"}\n", "an unrendered Helm template"),
        ("logo.png", "\u{89}PNG\0\0", "a binary file"),
    ];
    let scratch = Scratch::with(&[
        ("crd.yaml", &corpus("testing/crd.yaml")),
        ("kustomization.yaml", "#patches: [patches/webhook.yaml]\n"),
    ]);
    for (name, content, what) in others {
        scratch.write(name, content);
        let outcome = scratch.run(&["audit", name]);
        // Nothing renders a file that is named, so kubectl's refusal of it stands.
        let (code, says) = if what.contains("template") { (1, "input/syntax") } else { (2, what) };
        assert!(
            outcome.code == code
                && [&outcome.stdout, &outcome.stderr].iter().any(|t| t.contains(says)),
            "{name}: {}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
    scratch.write("tsconfig.json", "{\n  // relaxed\n  \"paths\": {},\n}\n");
    let report = scratch.report(&["audit", "."]);
    assert_eq!(
        (findings(&report).len(), &report["summary"]["skipped"]),
        (0, &8.into()),
        "{report:#}"
    );
    assert!(scratch.run(&["audit", "--verbose", "."]).stdout.contains("logo.png is a binary file"));
}

#[test]
fn braces_in_a_description_do_not_excuse_a_broken_file() {
    let scratch = Scratch::with(&[(
        "a.yaml",
        "apiVersion: v1\nkind: A\nnote: use {{ .Values.name }} here\nspec: [1\n",
    )]);
    scratch.write(
        "cut.json",
        r#"{"swagger": "2.0", "info": {"description": "use {{ .Values.name }} he"#,
    );
    assert_eq!(findings_of(&scratch.report(&["audit", "."]), "input/syntax").len(), 2);
}

#[test]
fn a_folder_honours_gitignore_and_a_named_file_does_not() {
    let scratch = Scratch::with(&[
        (".gitignore", "build/\n"),
        ("build/crd.yaml", &faulty()),
        (".hidden/crd.yaml", &corpus("testing/crd.yaml")),
    ]);
    assert_eq!(scratch.run(&["audit"]).code, 0);
    assert_eq!(scratch.run(&["audit", "build/crd.yaml"]).code, 1);
}

#[cfg(unix)]
#[test]
fn links_and_special_files_do_not_hang_a_walk() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::with(&[("outside/crd.yaml", &faulty()), ("top/deep/.keep", "")]);
    let top = scratch.path().join("top");
    for (target, link) in
        [("..", "deep/up"), ("loop", "loop"), ("../outside", "linked"), ("/dev/zero", "zero.yaml")]
    {
        symlink(target, top.join(link)).unwrap();
    }
    let _socket = std::os::unix::net::UnixListener::bind(top.join("socket.yaml")).unwrap();
    let report = scratch.report(&["audit", "top"]);
    assert_eq!(
        findings(&report).iter().map(|f| text(&f["file"])).collect::<Vec<_>>(),
        ["top/linked/crd.yaml"]
    );
    assert_eq!(report["summary"]["skipped"], 5);
}

#[test]
fn reads_a_revision_and_leaves_a_dash_no_option() {
    let scratch = Scratch::with(&[("crds/a.yaml", &faulty())]);
    scratch.commit_all();
    scratch.write("crds/a.yaml", corpus("testing/crd.yaml"));
    assert_eq!(findings(&scratch.report(&["audit", "HEAD:crds"]))[0]["file"], "HEAD:crds/a.yaml");
    for path in ["HEAD:gone", "nowhere:crds", "--output=made:crds"] {
        assert_eq!(scratch.run(&["audit", "--", path]).code, 2, "{path}");
    }
    assert!(!scratch.path().join("made").exists());
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

const CHART: &[u8] = b"apiVersion: v2\nname: shop\nversion: 1.0.0\n";

#[test]
fn reads_a_packaged_chart_with_its_subcharts() {
    let inner = gzip(&tar(&[("db/Chart.yaml", CHART), ("db/crds/a.yaml", faulty().as_bytes())]));
    let packed = gzip(&tar(&[
        ("shop/Chart.yaml", CHART),
        ("shop/templates/a.yaml", b"{{ include \"absent\" . }}"),
        ("shop/charts/db-1.0.0.tgz", &inner),
    ]));
    let scratch = Scratch::with(&[]);
    scratch.write("shop-1.0.0.tgz", &packed);
    scratch.write("cut.tgz", &packed[..packed.len() / 2]);
    let report = scratch.report(&["audit", "."]);
    assert_eq!(findings_of(&report, RULE)[0]["file"], "shop-1.0.0.tgz/shop/charts/db/crds/a.yaml");
    assert_eq!(findings_of(&report, "input/unreadable")[0]["file"], "cut.tgz");
    assert_eq!(report["skipped"][0]["reason"], "template");
}

#[test]
fn input_past_a_limit_is_a_finding_that_names_it() {
    let head = "apiVersion: v1\nkind: A\nspec: ";
    let aliases: String =
        (1..=60).map(|n| format!("  a{n}: &a{n} [*a{m}, *a{m}]\n", m = n - 1)).collect();
    let scratch = Scratch::with(&[
        ("flow.yaml", &format!("{head}{}", "[".repeat(200_000))),
        ("block.yaml", &format!("{head}\n{}a", "- ".repeat(200_000))),
        ("json.json", &"{\"a\":".repeat(200_000)),
        ("aliases.yaml", &format!("{head}\n  a0: &a0 [x]\n{aliases}")),
        ("sound.yaml", &faulty()),
    ]);
    std::fs::File::create(scratch.path().join("large.yaml")).unwrap().set_len(3 << 30).unwrap();
    // Members of gzip follow each other as one stream, so 4 GiB of zeros cost little to write.
    let mut header = tar::Header::new_gnu();
    header.set_path("shop/zeros").unwrap();
    header.set_size(4 << 30);
    header.set_cksum();
    let start = [&tar(&[("shop/Chart.yaml", CHART)])[..1024], header.as_bytes()].concat();
    scratch.write("bomb.tgz", [gzip(&start), gzip(&vec![0; 1 << 20]).repeat(4096)].concat());

    let report = scratch.report(&["audit", "."]);
    let limits = findings_of(&report, "input/limit");
    let files: Vec<_> = limits.iter().map(|finding| text(&finding["file"])).collect();
    assert_eq!(
        files,
        ["aliases.yaml", "block.yaml", "bomb.tgz", "flow.yaml", "json.json", "large.yaml"]
    );
    assert!(
        limits.iter().all(|finding| text(&finding["message"]).contains("limit")),
        "{limits:#?}"
    );
    assert_eq!(findings_of(&report, RULE).len(), 1);
}

#[test]
fn a_rule_or_a_pattern_past_a_limit_is_a_finding() {
    let crd = corpus("testing/crd.yaml");
    let with_rule = |rule: String| crd.replace("self == oldSelf", &rule);
    let scratch = Scratch::with(&[
        (
            "parentheses.yaml",
            &with_rule(format!("{}true{}", "(".repeat(40_000), ")".repeat(40_000))),
        ),
        ("selections.yaml", &with_rule(format!("self{}", ".a".repeat(40_000)))),
        (
            "pattern.yaml",
            &crd.replace("^[a-z]+$", &format!("{}a{}", "(".repeat(40_000), ")".repeat(40_000))),
        ),
    ]);
    for file in ["parentheses.yaml", "selections.yaml", "pattern.yaml"] {
        let report = scratch.report(&["audit", file]);
        let is_named = |finding: &Value| {
            ["limit", "depth", "deeply"].iter().any(|word| text(&finding["message"]).contains(word))
        };
        assert!(findings(&report).iter().any(is_named), "{file}");
    }
}

#[test]
fn a_stray_line_before_the_manifests_is_a_finding() {
    let stream = format!("make all: warning: stale\n---\n{}", faulty());
    let outcome = crdvet_with_input(Scratch::with(&[]).path(), &["audit", "-"], stream.as_bytes());
    assert!(
        outcome.stdout.contains("input/syntax") && outcome.stdout.contains(RULE),
        "{}",
        outcome.stderr
    );
}

#[test]
fn findings_without_end_are_cut_short_with_an_error() {
    let manifest = format!("apiVersion: v1\nkind: A\nspec:\n{}", "- no\n".repeat(100_100));
    let report = crdvet::audit(&crdvet::Options::new().source("a.yaml", manifest)).unwrap();
    assert_eq!((report.findings().len(), report.findings()[0].rule()), (100_001, "input/limit"));
}
