//! Measures time and memory at one input size and at ten times that, to catch quadratic work.

use std::fs;
use std::path::Path;

use anyhow::Result;
use crdvet_document::to_yaml;
use serde_json::{Map, Value, json};

use super::Bench;

type Files = Vec<(String, String)>;

/// What grows, the command, the smaller size, and the files for a size.
type Direction = (&'static str, &'static str, usize, fn(usize) -> Files);

const DIRECTIONS: &[Direction] = &[
    ("files", "audit", 1_000, files),
    ("properties", "audit", 5_000, properties),
    ("CEL rules", "audit", 1_000, rules),
    ("findings on one line", "audit", 5_000, findings_on_one_line),
    ("items of a set", "validate", 10_000, set_items),
    ("items of a map list", "validate", 10_000, map_items),
    ("refused items", "validate", 5_000, refused_items),
    ("demanded conditions", "test --init", 3, demanded_conditions),
    ("nested lists", "test --init", 2, nested_lists),
    ("unknown fields", "validate", 2_000, unknown_fields),
    ("misspelt kinds", "validate", 500, misspelt_kinds),
    ("Flux expressions", "audit", 500, flux_expressions),
    ("files of expressions", "audit", 500, flux_files),
    ("ignores in the config", "audit --config {}/config", 1_000, config_ignores),
    ("kinds of one file", "validate", 500, kinds_of_one_file),
    ("kustomizations", "audit", 200, kustomizations),
    ("CRDs with copies", "audit", 200, copied_crds),
    ("CRDs of one template", "audit", 200, templated_crds),
    ("newly required fields", "diff {}/old {}/new", 2_000, newly_required),
    ("Go kinds, audited", "audit", 200, go_kinds),
    ("Go kinds, for drift", "drift", 200, go_kinds),
    (
        "Go kinds, generated",
        "generate crd object paths=./... output:crd:dir=config/crd/bases",
        200,
        go_kinds,
    ),
];

pub(super) fn run(bench: &Bench) -> Result<()> {
    println!("growth at ten times the input");
    for &(name, command, size, make) in DIRECTIONS {
        let measure = |size| -> Result<_> {
            let folder = bench.scratch.path().join(format!("{name} {size}"));
            write(&folder, make(size))?;
            let mut words =
                command.split(' ').map(|word| word.replace("{}", &folder.to_string_lossy()));
            let verb = words.next().unwrap_or_default();
            let job = bench.crdvet(&verb, &[]).args(words);
            let job = match &*verb {
                "diff" => job,
                "drift" | "generate" => job.in_folder(&folder).passing(),
                _ => job.args([&folder]),
            };
            // The search for a valid object is bounded, so giving up is an expected outcome.
            let job = if command.ends_with("--init") { job.any_status() } else { job };
            Ok((
                job.median(5)?.as_secs_f64() * 1000.0,
                job.memory().map_or("?".to_owned(), |mb| mb.to_string()),
            ))
        };
        let ((small, small_memory), (large, large_memory)) = (measure(size)?, measure(size * 10)?);
        let ratio = large / small;
        println!(
            "  {size:>6} {name:22} {small:>7.1} to {large:>7.1} ms ({ratio:.1} times), {small_memory} to {large_memory} MB"
        );
    }
    Ok(())
}

fn write(folder: &Path, files: Files) -> Result<()> {
    for (name, text) in files {
        fs::create_dir_all(folder.join(&name).with_file_name(""))?;
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

fn crd(number: usize, spec: Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("pump{number}s.example.com")},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": format!("Pump{number}"), "plural": format!("pump{number}s")},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

fn fields(count: usize, field: impl Fn(usize) -> Value) -> Value {
    let properties: Map<_, _> =
        (0..count).map(|index| (format!("field{index}"), field(index))).collect();
    json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties})
}

fn one_crd(spec: Value) -> Files {
    vec![("crd.yaml".to_owned(), to_yaml(&crd(0, spec)))]
}

fn files(count: usize) -> Files {
    (0..count)
        .map(|number| {
            (
                format!("{number}.yaml"),
                to_yaml(&crd(number, fields(20, |_| json!({"type": "string"})))),
            )
        })
        .collect()
}

fn properties(count: usize) -> Files {
    one_crd(fields(count, |_| json!({"type": "string"})))
}

fn rules(count: usize) -> Files {
    let mut spec = fields(count, |_| json!({"type": "integer"}));
    spec["x-kubernetes-validations"] =
        (0..count).map(|index| json!({"rule": format!("self.field{index} < {index}")})).collect();
    one_crd(spec)
}

fn findings_on_one_line(count: usize) -> Files {
    let crossed = |_| json!({"type": "integer", "minimum": 2, "maximum": 1});
    vec![("crd.json".to_owned(), crd(0, fields(count, crossed)).to_string())]
}

fn one_list(list: Value, items: Value) -> Files {
    let object = json!({"apiVersion": "example.com/v1", "kind": "Pump0", "metadata": {"name": "one"}, "spec": {"list": items}});
    let mut files = one_crd(json!({"type": "object", "properties": {"list": list}}));
    files.push(("object.yaml".to_owned(), to_yaml(&object)));
    files
}

fn set_items(count: usize) -> Files {
    let list =
        json!({"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string"}});
    one_list(list, (0..count).map(|index| format!("item{index}")).collect())
}

fn map_items(count: usize) -> Files {
    let item = fields(1, |_| json!({"type": "integer"}));
    let list = json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["field0"], "items": item});
    one_list(list, (0..count).map(|index| json!({"field0": index})).collect())
}

fn refused_items(count: usize) -> Files {
    one_list(
        json!({"type": "array", "items": {"type": "integer", "maximum": 0}}),
        (1..=count).collect(),
    )
}

/// Lists that must each hold many named conditions, which the search for a valid object seldom meets.
fn demanded_conditions(count: usize) -> Files {
    let demand = |index| json!({"rule": format!("self.exists(c, c.field0 == 'Type{index}')")});
    let list = |_| {
        json!({
            "type": "array",
            "minItems": count,
            "maxItems": count,
            "items": fields(5, |_| json!({"type": "string", "maxLength": 32})),
            "x-kubernetes-validations": (0..count).map(demand).collect::<Value>(),
        })
    };
    one_crd(fields(4, list))
}

/// The smallest valid object doubles with each level.
fn nested_lists(depth: usize) -> Files {
    let nest = |items, _| json!({"type": "array", "minItems": 2, "items": items});
    one_crd(fields(1, |_| (0..depth).fold(json!({"type": "string"}), nest)))
}

fn unknown_fields(count: usize) -> Files {
    let spec: Map<_, _> = (0..count).map(|index| (format!("other{index}"), json!(1))).collect();
    let object = json!({"apiVersion": "example.com/v1", "kind": "Pump0", "metadata": {"name": "one"}, "spec": spec});
    let mut files = properties(1);
    files.push(("object.yaml".to_owned(), to_yaml(&object)));
    files
}

fn stream(documents: impl Iterator<Item = Value>) -> String {
    documents.map(|document| format!("---\n{}", to_yaml(&document))).collect()
}

fn crds_in_one_file(count: usize) -> (String, String) {
    let numbered = |number| crd(number, fields(1, |_| json!({"type": "integer"})));
    ("crds.yaml".to_owned(), stream((0..count).map(numbered)))
}

fn crds_with_objects(count: usize, kind: &str) -> Files {
    let object = |number| json!({"apiVersion": "example.com/v1", "kind": format!("{kind}{number}"), "metadata": {"name": "one"}});
    vec![crds_in_one_file(count), ("objects.yaml".to_owned(), stream((0..count).map(object)))]
}

fn misspelt_kinds(count: usize) -> Files {
    crds_with_objects(count, "Pmup")
}

/// A Flux Kustomization with two health checks: one for a kind that has a CRD, one for a kind that
/// has none.
fn kustomization(number: usize) -> Value {
    let entry = |kind| json!({"apiVersion": "example.com/v1", "kind": format!("{kind}{number}"), "current": "spec.field0 > 0"});
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": format!("apps{number}")},
        "spec": {"wait": true, "healthCheckExprs": [entry("Pump"), entry("Valve")]},
    })
}

fn flux_expressions(count: usize) -> Files {
    vec![crds_in_one_file(count), ("flux.yaml".to_owned(), stream((0..count).map(kustomization)))]
}

fn flux_files(count: usize) -> Files {
    let file = |number| (format!("{number}.yaml"), to_yaml(&kustomization(number)));
    (0..count).map(file).chain([crds_in_one_file(count)]).collect()
}

fn config_ignores(count: usize) -> Files {
    let ignore = |index| json!({"rule": "schema", "field": format!("spec.field{index}"), "reason": "It is meant."});
    let mut files = findings_on_one_line(count);
    files.push((
        "config".to_owned(),
        to_yaml(&json!({"ignore": (0..count).map(ignore).collect::<Value>()})),
    ));
    files
}

fn kinds_of_one_file(count: usize) -> Files {
    crds_with_objects(count, "Pump")
}

/// Overlays of one base, which has a finding.
fn kustomizations(count: usize) -> Files {
    let patch = json!({"target": {"kind": "CustomResourceDefinition"}, "patch": "metadata: {labels: {a: b}}"});
    let overlay = to_yaml(&json!({"resources": ["../base"], "patches": [patch]}));
    let base = [
        ("base/kustomization.yaml".to_owned(), "resources: [crd.json]".to_owned()),
        ("base/crd.json".to_owned(), findings_on_one_line(1).remove(0).1),
    ];
    (0..count)
        .map(|number| (format!("{number}/kustomization.yaml"), overlay.clone()))
        .chain(base)
        .collect()
}

fn copied_crds(count: usize) -> Files {
    let original = |number| {
        (
            format!("config/crd/{number}.yaml"),
            to_yaml(&crd(number, fields(1, |_| json!({"type": "integer"})))),
        )
    };
    (0..count).map(original).chain([crds_in_one_file(count)]).collect()
}

fn templated_crds(count: usize) -> Files {
    let text = crds_in_one_file(count)
        .1
        .replace("\nmetadata:\n", "\nmetadata:\n  labels: {{ .Values.labels }}\n");
    let chart = "apiVersion: v2\nname: pumps\nversion: 1.0.0\n".to_owned();
    vec![("Chart.yaml".to_owned(), chart), ("templates/crds.yaml".to_owned(), text)]
}

fn newly_required(count: usize) -> Files {
    let new = fields(count, |_| json!({"type": "string"}));
    let old = json!({"type": "object", "properties": new["properties"]});
    [("old", old), ("new", new)]
        .map(|(side, spec)| (format!("{side}/crd.yaml"), to_yaml(&crd(0, spec))))
        .into()
}

/// One package with a file for each kind, and the CRDs that controller-gen makes of it. Each kind has a method, a
/// constant and a dead marker.
fn go_kinds(count: usize) -> Files {
    let kind = |number| {
        let types = format!(
            "package v1
import metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"
// +kubebuilder:resource:path=pump{number}s
type Pump{number} struct {{
\tmetav1.TypeMeta `json:\",inline\"`
\tmetav1.ObjectMeta `json:\"metadata,omitempty\"`
\t// +kubebuilder:validation:maxLength=9
\tSpec Mode{number} `json:\"spec,omitempty\"`
}}
type Mode{number} string
const Idle{number} Mode{number} = \"Idle\"
func (*Pump{number}) Hub() {{}}
"
        );
        let mut crd = crd(number, json!({"type": "string"}));
        crd["metadata"]["annotations"] =
            json!({"controller-gen.kubebuilder.io/version": "v0.21.0"});
        crd["spec"]["names"]["listKind"] = format!("Pump{number}List").into();
        crd["spec"]["names"]["singular"] = format!("pump{number}").into();
        let root = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"];
        for (name, of_type) in
            [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")]
        {
            root[name] = json!({"type": of_type});
        }
        [
            (format!("api/v1/pump{number}_types.go"), types),
            (format!("config/crd/bases/example.com_pump{number}s.yaml"), to_yaml(&crd)),
        ]
    };
    let module = [
        ("go.mod", "module example.com/pumps\n"),
        ("api/v1/doc.go", "// +groupName=example.com\npackage v1\n"),
    ];
    (0..count)
        .flat_map(kind)
        .chain(module.map(|(name, text)| (name.to_owned(), text.to_owned())))
        .collect()
}
