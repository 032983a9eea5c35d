//! Which fields each transformer sets, after `api/filters/fieldspec` and the defaults in
//! `api/internal/konfig/builtinpluginconsts`.

use crdvet_document::Kind;

use super::object::Gvk;
use super::value::Value;

/// No real path comes near this, and one that is created nests as deep as it is long.
const MOST_STEPS: usize = 64;

#[derive(Clone)]
pub(super) struct FieldSpec {
    pub gvk: Gvk,
    pub path: Vec<String>,
    pub creates: bool,
}

impl FieldSpec {
    pub fn existing(gvk: &str, path: &str) -> Self {
        Self { gvk: Gvk::parse(gvk), path: split_path(path, '/'), creates: false }
    }

    pub fn created(gvk: &str, path: &str) -> Self {
        Self { creates: true, ..Self::existing(gvk, path) }
    }

    pub fn read_all(settings: &Value, key: &str) -> Vec<Self> {
        let read = |spec: &Value| Self {
            gvk: Gvk::of_settings(spec),
            path: split_path(&spec.text_setting("path"), '/'),
            creates: spec.is_on("create"),
        };
        settings.list_setting(key).iter().map(read).collect()
    }

    /// Calls `edit` on each field that it names in an object of the type `gvk`. If it creates fields, and `new`
    /// is given, one that is absent starts as that.
    pub fn visit(
        &self,
        object: &mut Value,
        gvk: &Gvk,
        new: Option<&Value>,
        edit: &mut dyn FnMut(&mut Value),
    ) {
        if self.gvk.selects(gvk) {
            visit(object, &self.path, new.filter(|_| self.creates), edit);
        }
    }
}

fn visit(
    value: &mut Value,
    path: &[String],
    new: Option<&Value>,
    edit: &mut dyn FnMut(&mut Value),
) {
    let Some((first, rest)) = path.split_first() else { return edit(value) };
    if value.kind() == Kind::List {
        return value
            .items_mut()
            .into_iter()
            .flatten()
            .for_each(|item| visit(item, path, new, edit));
    }
    let field = match (first.strip_suffix("[]"), new) {
        (Some(list), _) => value.get_mut(list),
        (None, None) => value.get_mut(first),
        (None, Some(new)) if rest.is_empty() => value.get_or_create(first, new.clone()),
        (None, Some(new)) => value.get_or_create(first, Value::map(&new.site, Vec::new())),
    };
    if let Some(field) = field {
        visit(field, rest, new, edit);
    }
}

/// A backslash before the delimiter keeps it in the step.
pub(super) fn split_path(path: &str, delimiter: char) -> Vec<String> {
    let mut steps = Vec::<String>::new();
    for piece in path.strip_prefix(delimiter).unwrap_or(path).split(delimiter).take(MOST_STEPS) {
        match steps.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => *last = format!("{}{delimiter}{piece}", &last[..last.len() - 1]),
            None => steps.push(piece.to_owned()),
        }
    }
    steps
}

/// Adds those that are not there yet, so that no field gets a prefix twice.
pub(super) fn add_specs(specs: &mut Vec<FieldSpec>, more: impl IntoIterator<Item = FieldSpec>) {
    for new in more {
        if !specs.iter().any(|known| known.path == new.path && new.gvk.selects(&known.gvk)) {
            specs.push(new);
        }
    }
}

/// The default fields of a transformer, by its key in a file of `configurations`.
pub(super) fn defaults(key: &str) -> Vec<FieldSpec> {
    let (created, existing) = (FieldSpec::created, FieldSpec::existing);
    match key {
        "namePrefix" | "nameSuffix" => vec![existing("", "metadata/name")],
        "namespace" => vec![
            created("Namespace", "metadata/name"),
            created("apiregistration.k8s.io//APIService", "spec/service/namespace"),
            existing(
                "apiextensions.k8s.io//CustomResourceDefinition",
                "spec/conversion/webhook/clientConfig/service/namespace",
            ),
        ],
        "commonAnnotations" => in_all_metadata("annotations"),
        "templateLabels" => template_labels(),
        "commonLabels" => [selectors(), template_labels()].concat(),
        "replicas" => ["Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"]
            .map(|kind| created(kind, "spec/replicas"))
            .into(),
        "images" => ["spec", "spec/template/spec"]
            .map(|pod| existing("", &format!("{pod}/volumes[]/image/reference")))
            .into(),
        _ => Vec::new(),
    }
}

fn in_all_metadata(key: &str) -> Vec<FieldSpec> {
    const HOLDERS: [(&str, &str); 9] = [
        ("", ""),
        ("v1/ReplicationController", "spec/template/"),
        ("Deployment", "spec/template/"),
        ("ReplicaSet", "spec/template/"),
        ("DaemonSet", "spec/template/"),
        ("apps//StatefulSet", "spec/template/"),
        ("batch//Job", "spec/template/"),
        ("batch//CronJob", "spec/jobTemplate/"),
        ("batch//CronJob", "spec/jobTemplate/spec/template/"),
    ];
    HOLDERS.map(|(gvk, holder)| FieldSpec::created(gvk, &format!("{holder}metadata/{key}"))).into()
}

fn template_labels() -> Vec<FieldSpec> {
    let claims =
        FieldSpec::created("apps//StatefulSet", "spec/volumeClaimTemplates[]/metadata/labels");
    [in_all_metadata("labels"), vec![claims]].concat()
}

fn selectors() -> Vec<FieldSpec> {
    let (created, existing) = (FieldSpec::created, FieldSpec::existing);
    let mut specs = vec![
        created("v1/Service", "spec/selector"),
        created("v1/ReplicationController", "spec/selector"),
        existing("batch//Job", "spec/selector/matchLabels"),
        existing("batch//CronJob", "spec/jobTemplate/spec/selector/matchLabels"),
        existing("policy//PodDisruptionBudget", "spec/selector/matchLabels"),
    ];
    for gvk in ["Deployment", "ReplicaSet", "DaemonSet", "apps//StatefulSet"] {
        specs.push(created(gvk, "spec/selector/matchLabels"));
    }
    for holder in ["spec", "spec/ingress/from", "spec/egress/to"] {
        specs.push(existing(
            "networking.k8s.io//NetworkPolicy",
            &format!("{holder}/podSelector/matchLabels"),
        ));
    }
    let mut terms = vec!["topologySpreadConstraints".to_owned()];
    for affinity in ["affinity/podAffinity", "affinity/podAntiAffinity"] {
        terms.push(format!(
            "{affinity}/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm"
        ));
        terms.push(format!("{affinity}/requiredDuringSchedulingIgnoredDuringExecution"));
    }
    for term in terms {
        let path = format!("spec/template/spec/{term}/labelSelector/matchLabels");
        specs.extend(["apps//Deployment", "apps//StatefulSet"].map(|gvk| existing(gvk, &path)));
    }
    specs
}
