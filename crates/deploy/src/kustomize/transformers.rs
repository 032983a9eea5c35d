//! The built-in transformers that set names, namespaces, labels, annotations and replicas.

use super::field_spec::FieldSpec;
use super::object::Object;
use super::value::Value;

#[derive(Clone, Copy)]
pub(super) enum Affix {
    Prefix,
    Suffix,
}

pub(super) fn add_affix(objects: &mut [Object], affix: Affix, text: &str, specs: &[FieldSpec]) {
    for object in objects {
        let gvk = object.original_id().gvk;
        let is_api_service = gvk.kind == "APIService" && gvk.group == "apiregistration.k8s.io";
        if is_api_service || ["CustomResourceDefinition", "Namespace"].contains(&&*gvk.kind) {
            continue;
        }
        for spec in specs.iter().filter(|spec| spec.gvk.selects(&gvk)) {
            if spec.path == ["metadata", "name"] {
                object.store_id();
                match affix {
                    Affix::Prefix => object.prefixes.push(text.into()),
                    Affix::Suffix => object.suffixes.push(text.into()),
                }
            }
            let empty = Value::scalar(&object.value.site, "");
            spec.visit(&mut object.value, &gvk, Some(&empty), &mut |name| match affix {
                _ if !name.is_scalar() => {}
                Affix::Prefix => name.set_text(format!("{text}{}", name.text())),
                Affix::Suffix => name.set_text(name.text() + text),
            });
        }
    }
}

/// After `api/filters/namespace`. `options` is the config of a NamespaceTransformer.
pub(super) fn set_namespace(
    objects: &mut [Object],
    namespace: &Value,
    specs: &[FieldSpec],
    options: Option<&Value>,
) {
    let is_unset_only = options.is_some_and(|options| options.is_on("unsetOnly"));
    let subject_mode = options.map(|options| options.text_setting("setRoleBindingSubjects"));
    let mut set = |field: &mut Value| {
        if field.is_scalar() && (!is_unset_only || field.text().is_empty()) {
            *field = namespace.clone();
        }
    };
    let is_moved = |subject: &Value| match subject_mode.as_deref() {
        Some("none") => false,
        Some("allServiceAccounts") => subject.text_at(&["kind"]) == "ServiceAccount",
        _ => subject.text_at(&["name"]) == "default",
    };
    let (in_metadata, subjects) =
        (FieldSpec::created("", "metadata/namespace"), FieldSpec::existing("", "subjects"));
    for object in objects {
        object.store_id();
        let (gvk, value) = (object.id().gvk, &mut object.value);
        if !gvk.is_cluster_scoped() {
            in_metadata.visit(value, &gvk, Some(namespace), &mut set);
        }
        let is_binding = |kind: &str| ["RoleBinding", "ClusterRoleBinding"].contains(&kind);
        if is_binding(&gvk.kind) {
            subjects.visit(value, &gvk, None, &mut |subjects| {
                let moved =
                    subjects.items_mut().into_iter().flatten().filter(|subject| is_moved(subject));
                moved
                    .filter_map(|subject| subject.get_or_create("namespace", namespace.clone()))
                    .for_each(&mut set);
            });
        }
        for spec in specs {
            let is_settled = spec.path == in_metadata.path
                || (spec.path == ["metadata", "name"] && !gvk.group.is_empty())
                || (spec.path == ["subjects", "namespace"] && is_binding(&spec.gvk.kind));
            if !is_settled {
                spec.visit(value, &gvk, Some(namespace), &mut set);
            }
        }
    }
}

/// For labels and annotations alike.
pub(super) fn add_pairs(objects: &mut [Object], pairs: &Value, specs: &[FieldSpec]) {
    let (entries, empty) = (pairs.entries(), Value::map(&pairs.site, Vec::new()));
    for object in objects.iter_mut().filter(|_| !entries.is_empty()) {
        let (gvk, mut maps) = (object.id().gvk, 0);
        for spec in specs {
            spec.visit(&mut object.value, &gvk, Some(&empty), &mut |map| {
                maps += 1;
                for (key, value) in &entries {
                    map.set(key, Value::scalar(&value.site, value.text()));
                }
            });
        }
        if maps > 1 {
            entries.iter().for_each(|(_, value)| object.note_shared_pair(&value.site));
        }
    }
}

pub(super) fn set_replicas(objects: &mut [Object], entry: &Value, specs: &[FieldSpec]) {
    let name = entry.text_setting("name");
    let count = entry.setting("count").unwrap_or_else(|| Value::scalar(&entry.site, 0));
    for object in objects.iter_mut().filter(|object| object.has_id(|id| id.name == name)) {
        let gvk = object.id().gvk;
        for spec in specs {
            spec.visit(&mut object.value, &gvk, Some(&count), &mut |field| *field = count.clone());
        }
    }
}
