//! Makes references follow the objects that were renamed or moved, after `api/filters/nameref`.

use std::sync::LazyLock;

use crdvet_document::Kind;
use foldhash::HashMap;

use super::field_spec::FieldSpec;
use super::object::{Gvk, Id, Object};
use super::value::Value;

/// A field that names objects of the type `target`.
struct Reference {
    target: Gvk,
    field: FieldSpec,
}

/// The kinds that have a pod's spec, and where.
const PODS: [(&str, &str); 8] = [
    ("Pod", "spec"),
    ("PodTemplate", "template/spec"),
    ("Deployment", "spec/template/spec"),
    ("ReplicaSet", "spec/template/spec"),
    ("DaemonSet", "spec/template/spec"),
    ("StatefulSet", "spec/template/spec"),
    ("Job", "spec/template/spec"),
    ("CronJob", "spec/jobTemplate/spec/template/spec"),
];

const ROLE: &str = "rbac.authorization.k8s.io//Role";
const CLUSTER_ROLE: &str = "rbac.authorization.k8s.io//ClusterRole";
const BINDINGS: [&str; 2] =
    ["rbac.authorization.k8s.io//RoleBinding", "rbac.authorization.k8s.io//ClusterRoleBinding"];
const STORAGE_CLASS: &str = "storage.k8s.io/v1/StorageClass";

/// The targets, the kinds that refer to them, and the fields, of all that is not in a pod's spec.
#[rustfmt::skip]
const OTHERS: &[(&[&str], &[&str], &[&str])] = &[
    (&["Deployment", "ReplicationController", "ReplicaSet", "StatefulSet"], &["HorizontalPodAutoscaler"], &["spec/scaleTargetRef/name"]),
    (&["v1/ConfigMap", "v1/Secret"], &["Role", "ClusterRole"], &["rules/resourceNames"]),
    (&["v1/ConfigMap"], &["Node"], &["spec/configSource/configMap"]),
    (&["v1/ConfigMap"], &["Ingress"], &["metadata/annotations/nginx.ingress.kubernetes.io\\/fastcgi-params-configmap"]),
    (&["v1/Secret"], &["Ingress"], &[
        "spec/tls/secretName", "metadata/annotations/ingress.kubernetes.io\\/auth-secret",
        "metadata/annotations/nginx.ingress.kubernetes.io\\/auth-secret",
        "metadata/annotations/nginx.ingress.kubernetes.io\\/auth-tls-secret",
    ]),
    (&["v1/Secret"], &["ServiceAccount"], &["imagePullSecrets/name"]),
    (&["v1/Secret"], &["StorageClass"], &["parameters/secretName", "parameters/adminSecretName", "parameters/userSecretName", "parameters/secretRef"]),
    (&["v1/Secret"], &["serving.knative.dev/v1/Service"], &["spec/template/spec/containers/env/valueFrom/secretKeyRef/name"]),
    (&["v1/Secret"], &["PersistentVolume"], &["spec/azureFile/secretName"]),
    (&["v1/Service"], &["apps//StatefulSet"], &["spec/serviceName"]),
    (&["v1/Service"], &["Ingress"], &[
        "spec/rules/http/paths/backend/serviceName", "spec/backend/serviceName",
        "spec/rules/http/paths/backend/service/name", "spec/defaultBackend/service/name",
    ]),
    (&["v1/Service"], &["apiregistration.k8s.io//APIService"], &["spec/service/name"]),
    (&["v1/Service"], &[
        "admissionregistration.k8s.io//ValidatingWebhookConfiguration", "admissionregistration.k8s.io//MutatingWebhookConfiguration",
    ], &["webhooks/clientConfig/service"]),
    (&[ROLE], &[BINDINGS[0]], &["roleRef/name"]),
    (&[CLUSTER_ROLE], &BINDINGS, &["roleRef/name"]),
    (&["v1/ServiceAccount"], &BINDINGS, &["subjects"]),
    (&["v1/PersistentVolume"], &["PersistentVolumeClaim"], &["spec/volumeName"]),
    (&["v1/PersistentVolume"], &["ClusterRole"], &["rules/resourceNames"]),
    (&[STORAGE_CLASS], &["PersistentVolume", "PersistentVolumeClaim"], &["spec/storageClassName"]),
    (&[STORAGE_CLASS], &["StatefulSet"], &["spec/volumeClaimTemplates/spec/storageClassName"]),
    (&["admissionregistration.k8s.io//ValidatingAdmissionPolicy"], &["admissionregistration.k8s.io//ValidatingAdmissionPolicyBinding"], &["spec/policyName"]),
];

static DEFAULTS: LazyLock<Vec<Reference>> = LazyLock::new(|| {
    let mut all = Vec::new();
    let mut add = |target: &str, referrer: &str, path: &str| {
        all.push(Reference {
            target: Gvk::parse(target),
            field: FieldSpec::existing(referrer, path),
        });
    };
    for (kind, pod) in PODS {
        for (target, key, name) in
            [("v1/ConfigMap", "configMap", "name"), ("v1/Secret", "secret", "secretName")]
        {
            add(target, kind, &format!("{pod}/volumes/{key}/{name}"));
            add(target, kind, &format!("{pod}/volumes/projected/sources/{key}/name"));
            for list in ["containers", "initContainers"] {
                add(target, kind, &format!("{pod}/{list}/env/valueFrom/{key}KeyRef/name"));
                add(target, kind, &format!("{pod}/{list}/envFrom/{key}Ref/name"));
            }
        }
        add("v1/Secret", kind, &format!("{pod}/imagePullSecrets/name"));
    }
    let controllers =
        PODS.into_iter().filter(|(kind, _)| !["PodTemplate", "ReplicaSet"].contains(kind));
    for (kind, pod) in controllers.chain([("ReplicationController", "spec/template/spec")]) {
        add("v1/ServiceAccount", kind, &format!("{pod}/serviceAccountName"));
        add(
            "v1/PersistentVolumeClaim",
            kind,
            &format!("{pod}/volumes/persistentVolumeClaim/claimName"),
        );
        add("scheduling.k8s.io/v1/PriorityClass", kind, &format!("{pod}/priorityClassName"));
    }
    for (targets, referrers, paths) in OTHERS {
        for target in *targets {
            referrers
                .iter()
                .for_each(|referrer| paths.iter().for_each(|path| add(target, referrer, path)));
        }
    }
    all
});

/// `configurations` may name more fields under `nameReference`.
pub(super) fn follow_renames(objects: &mut [Object], configurations: &[Value]) {
    let mut configured = Vec::new();
    for entry in configurations.iter().flat_map(|file| file.list_setting("nameReference")) {
        let fields = FieldSpec::read_all(&entry, "fieldSpecs").into_iter();
        configured
            .extend(fields.map(|field| Reference { target: Gvk::of_settings(&entry), field }));
    }
    let renamed: Vec<_> =
        objects.iter().filter(|object| !object.previous_ids.is_empty()).cloned().collect();
    let mut by_old_name = HashMap::<&str, Vec<&Object>>::default();
    for object in &renamed {
        for id in &object.previous_ids {
            let namesakes = by_old_name.entry(&id.name).or_default();
            if !namesakes.last().is_some_and(|last| std::ptr::eq(*last, object)) {
                namesakes.push(object);
            }
        }
    }
    for object in objects.iter_mut().filter(|_| !renamed.is_empty()) {
        let (before, gvk) = (object.clone(), object.original_id().gvk);
        for reference in DEFAULTS.iter().chain(&configured) {
            let resolver = Resolver { referrer: &before, reference, by_old_name: &by_old_name };
            reference
                .field
                .visit(&mut object.value, &gvk, None, &mut |field| resolver.update(field));
        }
    }
}

struct Resolver<'a> {
    referrer: &'a Object,
    reference: &'a Reference,
    by_old_name: &'a HashMap<&'a str, Vec<&'a Object>>,
}

impl Resolver<'_> {
    /// A field is a name, a map with a `name` and perhaps a `namespace`, or a list of either.
    fn update(&self, field: &mut Value) {
        match field.kind() {
            Kind::List => {
                field.items_mut().into_iter().flatten().for_each(|item| self.update(item))
            }
            Kind::Map => {
                let namespace = field.get("namespace").map(|namespace| namespace.text());
                let Some(referral) = self.referral(&field.text_at(&["name"]), namespace.as_deref())
                else {
                    return;
                };
                field.get_mut("name").into_iter().for_each(|name| rename(name, referral));
                if let Some(moved) = referral
                    .value
                    .at(&["metadata", "namespace"])
                    .filter(|moved| !moved.text().is_empty())
                {
                    field.set("namespace", moved);
                }
            }
            _ => self
                .referral(&field.text(), None)
                .into_iter()
                .for_each(|referral| rename(field, referral)),
        }
    }

    fn referral(&self, name: &str, namespace: Option<&str>) -> Option<&Object> {
        let mut candidates = self.by_old_name.get(name)?.clone();
        let was =
            |object: &Object, gvk: &Gvk| object.previous_ids.iter().any(|id| gvk.selects(&id.gvk));
        candidates
            .retain(|object| was(object, &self.reference.target) && self.is_in_reach(&object.id()));
        if let Some(namespace) = namespace {
            let started_there =
                |object: &&Object| object.original_id().effective_namespace() == namespace;
            let mut all = self.by_old_name.values().flatten();
            match all.any(|object| started_there(object) && self.is_in_reach(&object.id())) {
                true => candidates.retain(started_there),
                false => candidates.retain(|object| object.id().effective_namespace() == namespace),
            }
        }
        if let Some(role) = self
            .referrer
            .value
            .get("roleRef")
            .filter(|_| self.reference.field.path == ["roleRef", "name"])
        {
            let gvk = Gvk {
                group: role.text_at(&["apiGroup"]),
                kind: role.text_at(&["kind"]),
                ..Gvk::default()
            };
            candidates.retain(|object| was(object, &gvk));
        }
        for takes_none in [true, false] {
            if candidates.len() > 1 {
                candidates.retain(|object| {
                    end_alike(&object.prefixes, &self.referrer.prefixes, takes_none)
                        && end_alike(&object.suffixes, &self.referrer.suffixes, takes_none)
                });
            }
        }
        let first = *candidates.first()?;
        candidates.iter().all(|other| other.name() == first.name()).then_some(first)
    }

    /// A RoleBinding also reaches the service accounts in the namespaces that its subjects name.
    fn is_in_reach(&self, target: &Id) -> bool {
        let referrer = self.referrer.id();
        let is_subjects = || {
            let subjects = self.referrer.value.list_setting("subjects");
            subjects.iter().any(|subject| {
                subject.get("namespace").is_some_and(|named| named.text() == target.namespace)
            })
        };
        referrer.gvk.is_cluster_scoped()
            || target.gvk.is_cluster_scoped()
            || referrer.effective_namespace() == target.effective_namespace()
            || (referrer.gvk.kind == "RoleBinding"
                && target.gvk.kind == "ServiceAccount"
                && is_subjects())
    }
}

fn rename(field: &mut Value, referral: &Object) {
    let Some(name) = referral.value.at(&["metadata", "name"]) else { return };
    field.set_text(name.text());
    field.hole = field.hole.or(name.hole);
}

/// Whether two objects got their latest prefixes, or suffixes, from the same kustomizations.
fn end_alike(left: &[String], right: &[String], takes_none: bool) -> bool {
    match (left.is_empty(), right.is_empty()) {
        (true, false) | (false, true) => takes_none,
        _ => left.ends_with(right) || right.ends_with(left),
    }
}
