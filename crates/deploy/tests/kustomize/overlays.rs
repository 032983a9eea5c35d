//! Makes a base, a component and two overlays from a seed. Every name holds the seed.

use fastrand::Rng;
use serde_json::{Value, json};

/// `@` stands for the seed.
const OBJECTS: &str = "\
apiVersion: example.com/v1
kind: Kiln
metadata: {name: kiln@, labels: {tier: hot}}
spec: {fuel: Wood, shelves: 3, host: a.b.c, quoted: '1', glazes: [{name: ash, coats: 1}, {name: salt}], door: {width: 2}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns@.example.com, annotations: {team: ovens, rank: 1}}
spec:
  versions: [{name: v1, served: true}]
  conversion: {webhook: {clientConfig: {service: {name: hook@, namespace: system}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: manager@, namespace: system, finalizers: [a, b]}
spec:
  selector: {matchLabels: {app: manager}}
  template:
    spec:
      serviceAccountName: account@
      volumes: [{name: site, configMap: {name: site@}}]
      containers:
      - {name: proxy, image: 'registry:5000/proxy'}
      - {name: manager, image: 'manager:1', args: [a], env: [{name: A, value: a}, {name: B, value: b}], ports: [{containerPort: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: hook@, namespace: system}
spec: {ports: [{port: 443, protocol: TCP}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: account@, namespace: system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: role@}
rules: [{resources: [configmaps], resourceNames: [site@]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: binding@, namespace: system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: role@}
subjects: [{kind: ServiceAccount, name: account@, namespace: system}, {kind: ServiceAccount, name: default}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: checks@}
webhooks: [{name: a, clientConfig: {service: {name: hook@, namespace: system}}}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.group@}
spec: {service: {name: hook@}}
";

/// Every base has it, since it reaches all the cases that are built together.
const REFERENCES: &str = "\
nameReference:
- kind: Service
  version: v1
  fieldSpecs: [{kind: CustomResourceDefinition, path: spec/conversion/webhook/clientConfig/service/name}]
";

const CONFIGURATION: &str = "\
namespace: [{kind: Kiln, path: spec/site/namespace, create: true}]
commonLabels: [{kind: Kiln, path: spec/selector, create: true}]
";

const TARGETS: &[&str] = &[
    "{kind: Kiln}",
    "{name: kiln@}",
    "{name: p-kiln@}",
    "{name: '.*kiln.*', version: v1}",
    "{kind: Kiln, version: v1beta1}",
    "{group: example.com, namespace: default}",
    "{kind: Kiln, namespace: east@}",
    "{labelSelector: tier=hot, kind: 'Kiln|Oven'}",
    "{kind: Kiln, labelSelector: 'team in (a, b)'}",
    "{kind: Kiln, labelSelector: '!team,tier!=cold'}",
    "{kind: Kiln, annotationSelector: note}",
];

const OPERATIONS: &[&str] = &[
    "{op: add, path: /spec/fuel, value: Gas}",
    "{op: replace, path: /spec/absent, value: {a: [1]}}",
    "{op: add, path: /metadata/annotations/example.com~1a, value: b}",
    "{op: add, path: /metadata/labels/team, value: a}",
    "{op: add, path: /spec/glazes/-, value: {name: tin}}",
    "{op: add, path: /spec/glazes/-2, value: {name: iron}}",
    "{op: replace, path: /spec/glazes/0/name, value: lead}",
    "{op: remove, path: /spec/glazes/-1}",
    "{op: copy, from: /spec/door, path: /spec/lid}",
    "{op: move, from: /spec/shelves, path: /spec/racks}",
    "{op: test, path: /spec/host, value: a.b.c}",
    "{op: replace, path: /metadata/name, value: new-kiln@}",
];

const KILN_SPECS: &[&str] = &[
    "{fuel: Oil, shelves: 4}",
    "{glazes: [{name: ash, coats: 2}]}",
    "{door: {height: 1, width: null}}",
    "{door: {$patch: replace, depth: 1}}",
    "{door: {$patch: delete}, new: {a: null, b: {}}}",
    "{quoted: 2}",
    "{shelves: '5', door: {width: wide}}",
];

const POD_SPECS: &[&str] = &[
    "{containers: [{name: proxy, env: [{name: A, value: a}, {name: A, value: b}]}]}",
    "{containers: [{name: manager, args: [b], env: [{name: B, value: c}, {name: C, value: d}]}]}",
    "{containers: [{name: extra, image: manager}, {name: proxy, $patch: delete}]}",
    "{containers: [{name: manager, ports: [{containerPort: 81}, {containerPort: 80, name: web}]}]}",
    "{containers: [{name: manager, ports: [{containerPort: 80, protocol: UDP}]}]}",
    "{containers: [{name: manager, env: [{$patch: replace}, {name: D}], volumeMounts: [{mountPath: /a}]}]}",
    "{volumes: [{name: other, secret: {secretName: a}}], tolerations: [{key: a}]}",
];

const OTHER_PATCHES: &[&str] = &[
    "{apiVersion: v1, kind: Service, metadata: {name: hook@, namespace: system}, spec: {ports: [{port: 80, protocol: TCP}]}}",
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: manager@, namespace: system, finalizers: [c, b]}}",
    "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kilns@.example.com}, spec: {versions: [{name: v2}]}}",
    "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: checks@}, webhooks: [{name: a, timeoutSeconds: 1}, {name: b}]}",
    "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: role@}, rules: [{verbs: [get]}]}",
    "{apiVersion: v1, kind: ServiceAccount, metadata: {name: account@, namespace: system}, $patch: delete}",
];

const REPLACEMENT_SOURCES: &[&str] = &[
    "{kind: ConfigMap, fieldPath: data.fuel}",
    "{kind: ConfigMap, name: site@, fieldPath: data.count}",
    "{kind: Service}",
    "{kind: Service, fieldPath: .metadata.namespace}",
    "{kind: Deployment, fieldPath: 'spec.template.spec.containers.[name=manager].image', options: {delimiter: ':'}}",
];

const REPLACEMENT_TARGETS: &[&str] = &[
    "{select: {kind: Kiln}, fieldPaths: [spec.fuel, spec.quoted]}",
    "{select: {name: kiln@}, fieldPaths: ['spec.glazes.*.name']}",
    "{select: {kind: Kiln}, fieldPaths: [spec.made.up, spec.list.0], options: {create: true}}",
    "{select: {kind: Kiln}, fieldPaths: ['spec.glazes.[name=s].from'], options: {create: true}}",
    "{select: {kind: Kiln}, fieldPaths: [spec.host], options: {delimiter: ., index: -1}}",
    "{select: {version: v1}, reject: [{kind: Service}, {labelSelector: tier}], fieldPaths: ['metadata.annotations.[example.com/from]'], options: {create: true, delimiter: /, index: 1}}",
];

/// Each a key of a kustomization, and a value for it.
const SETTINGS: &[(&str, &str)] = &[
    ("namePrefix", "p-"),
    ("nameSuffix", "-s"),
    ("namespace", "east@"),
    ("namespace", "west@"),
    ("commonLabels", "{team: a}"),
    ("labels", "[{pairs: {tier: cold}}]"),
    (
        "labels",
        "[{pairs: {team: b}, includeTemplates: true}, {pairs: {part: '1'}, includeSelectors: true}]",
    ),
    ("commonAnnotations", "{note: 'true'}"),
    (
        "images",
        "[{name: manager, newTag: '2'}, {name: 'registry:5000/proxy', newName: other, digest: 'sha256:ab'}]",
    ),
    ("replicas", "[{name: manager@, count: 2}]"),
    ("configurations", "[configuration.yaml]"),
];

const TRANSFORMERS: &[&str] = &[
    "kind: LabelTransformer, labels: {team: b}, fieldSpecs: [{path: metadata/labels, create: true}]",
    "kind: AnnotationsTransformer, annotations: {note: a}, fieldSpecs: [{kind: Kiln, path: metadata/annotations, create: true}]",
    "kind: PrefixSuffixTransformer, prefix: t-, suffix: -u, fieldSpecs: [{path: metadata/name}]",
    "kind: NamespaceTransformer, unsetOnly: true, setRoleBindingSubjects: allServiceAccounts",
    "kind: PatchTransformer, target: {kind: Kiln}, patch: '- {op: add, path: /spec/by, value: transformer}'",
];

/// The files of a case by their paths. The outermost overlay is `top`.
pub fn files(seed: u64) -> Vec<(String, String)> {
    let mut rng = Rng::with_seed(seed);
    let mut files = vec![("base/objects.yaml".to_owned(), OBJECTS.to_owned())];
    let generator = "{name: site@, namespace: system, literals: [fuel=Coal, count=7]}";
    let merged = "[{name: site@, namespace: system, behavior: merge, literals: ['fuel=\"Peat\"']}]";
    for (folder, start) in [
        ("base", format!("{{resources: [objects.yaml], configMapGenerator: [{generator}]}}")),
        ("part", "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, labels: [{pairs: {a: b}}]}".into()),
        ("middle", "{resources: [../base], components: [../part]}".into()),
        ("top", format!("{{resources: [../middle], configMapGenerator: {}}}", pick(&mut rng, &["[]", merged]))),
    ] {
        let mut kustomization = yaml(&start);
        for _ in 0..rng.usize(0..4) {
            let (key, value) = setting(&mut rng);
            kustomization[key] = value;
        }
        if folder == "base" {
            kustomization["configurations"] = json!(["references.yaml"]);
            files.push(("base/references.yaml".into(), REFERENCES.into()));
        }
        files.push((format!("{folder}/kustomization.yaml"), kustomization.to_string()));
        files.push((format!("{folder}/configuration.yaml"), CONFIGURATION.into()));
    }
    files.into_iter().map(|(name, text)| (name, text.replace('@', &format!("{seed}x")))).collect()
}

fn setting(rng: &mut Rng) -> (&'static str, Value) {
    match rng.usize(0..10) {
        0..3 => ("patches", (0..rng.usize(1..4)).map(|_| patch(rng)).collect()),
        3 => {
            let target = json!({"kind": "Kiln", "name": pick(rng, &["kiln@", "p-kiln@"])});
            ("patchesJson6902", json!([{"target": target, "patch": operations(rng)}]))
        }
        4 => {
            let [source, target] =
                [REPLACEMENT_SOURCES, REPLACEMENT_TARGETS].map(|all| yaml(pick(rng, all)));
            ("replacements", json!([{"source": source, "targets": [target]}]))
        }
        5 => {
            let config = pick(rng, TRANSFORMERS);
            (
                "transformers",
                json!([block(&format!(
                    "{{apiVersion: builtin, metadata: {{name: a, namespace: north@}}, {config}}}"
                ))]),
            )
        }
        _ => {
            let (key, value) = SETTINGS[rng.usize(..SETTINGS.len())];
            (key, yaml(&format!("[{value}]"))[0].take())
        }
    }
}

fn patch(rng: &mut Rng) -> Value {
    let kiln = format!(
        "{{apiVersion: example.com/v1, kind: Kiln, metadata: {{name: kiln@}}, spec: {}}}",
        pick(rng, KILN_SPECS)
    );
    let target = yaml(pick(rng, TARGETS));
    match rng.usize(0..6) {
        0 | 1 => json!({"target": target, "patch": operations(rng)}),
        2 => json!({"target": target, "patch": block(&kiln)}),
        3 => json!({"patch": block(&kiln)}),
        4 => json!({"patch": block(pick(rng, OTHER_PATCHES))}),
        _ => {
            let pod = pick(rng, POD_SPECS);
            let patch = format!(
                "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: any}}, spec: {{template: {{spec: {pod}}}}}}}"
            );
            json!({"target": {"kind": "Deployment"}, "patch": block(&patch)})
        }
    }
}

fn operations(rng: &mut Rng) -> String {
    (0..rng.usize(1..3)).map(|_| format!("- {}\n", pick(rng, OPERATIONS))).collect()
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn yaml(flow: &str) -> Value {
    let tree = crdvet_document::Tree::read(format!("value: {flow}").into_bytes());
    tree.document(0).unwrap_or_else(|| panic!("{flow} must parse")).to_value()["value"].take()
}

fn block(flow: &str) -> String {
    crdvet_document::to_yaml(&yaml(flow))
}
