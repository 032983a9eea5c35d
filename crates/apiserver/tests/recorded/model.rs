//! Tests without recorded answers: releases read from source, kinds from OpenAPI, and our advice.

use crdvet_apiserver::{
    Apply, CrdFault, Request, Resource, ValidationDirective, admit, admit_update,
};
use crdvet_document::Tree;
use crdvet_schema::{Gvk, Keyword, OpenApi, Release};
use serde_json::{Value, json};

use crate::with_crd;

pub fn crd(spec: Value) -> Vec<u8> {
    let schema = json!({ "type": "object", "properties": { "spec": spec } });
    let version = json!({ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } });
    let names = json!({ "plural": "pumps", "kind": "Pump" });
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": "pumps.example.com" },
        "spec": { "group": "example.com", "scope": "Namespaced", "names": names, "versions": [version] },
    });
    crd.to_string().into()
}

pub fn resource(spec: &Value, release: Release) -> Resource {
    with_crd(crd(spec.clone()), |crd| Resource::from_crd(crd.version("v1").unwrap(), release))
}

fn causes(resource: &Resource, spec: Value) -> Vec<String> {
    let object = json!({ "apiVersion": "example.com/v1", "kind": "Pump", "metadata": { "name": "a" }, "spec": spec });
    let refusal =
        resource.judge(object, Request::Create, ValidationDirective::Strict).outcome.err();
    refusal
        .iter()
        .flat_map(|refusal| &refusal.violations)
        .map(|found| found.cause.to_string())
        .collect()
}

#[test]
fn from_1_35_a_false_rule_shows_the_value() {
    let rule = json!([{ "rule": "size(self) > 1", "message": "short" }]);
    let text = json!({ "type": "string", "x-kubernetes-validations": rule });
    let list = json!({ "type": "array", "items": { "type": "integer" }, "x-kubernetes-validations": rule });
    assert_eq!(
        causes(&resource(&text, Release::V1_34), json!("a")),
        [r#"spec: Invalid value: "string": short"#]
    );
    assert_eq!(
        causes(&resource(&text, Release::V1_35), json!("a")),
        [r#"spec: Invalid value: "a": short"#]
    );
    assert_eq!(causes(&resource(&list, Release::V1_35), json!([])), ["spec: Invalid value: short"]);
}

#[test]
fn from_1_35_the_name_formats_are_checked() {
    let schema = json!({ "type": "string", "format": "k8s-short-name" });
    assert!(causes(&resource(&schema, Release::V1_34), json!("A")).is_empty());
    assert_eq!(causes(&resource(&schema, Release::V1_35), json!("A")).len(), 1);
}

#[test]
fn from_1_36_values_and_bounds_must_fit_int32() {
    let message = |what| {
        format!(
            r#"<nil>: Invalid value: "": {what} value must be of type integer with format int32 in spec"#
        )
    };
    let plain = json!({ "type": "integer", "format": "int32" });
    let bounded = json!({ "type": "integer", "format": "int32", "maximum": u32::MAX });
    assert!(causes(&resource(&bounded, Release::V1_35), json!(1u32 << 31)).is_empty());
    assert!(causes(&resource(&plain, Release::V1_36), json!(i32::MAX)).is_empty());
    assert_eq!(causes(&resource(&plain, Release::V1_36), json!(1u32 << 31)), [message("Checked")]);
    assert_eq!(
        causes(&resource(&bounded, Release::V1_36), json!(7)),
        [message("Maximum boundary")]
    );
}

#[test]
fn from_1_36_formats_of_other_types_give_warnings() {
    let warnings = |release| {
        with_crd(crd(json!({ "type": "integer", "format": "uint8" })), |crd| {
            admit(crd, release).warnings.len()
        })
    };
    assert_eq!([Release::V1_35, Release::V1_36].map(warnings), [0, 1]);
}

#[test]
fn from_1_38_lower_bounds_have_reasons_of_their_own() {
    let text = json!({ "type": "string", "minLength": 2 });
    let list = json!({ "type": "array", "items": { "type": "integer" }, "minItems": 1 });
    let map = json!({ "type": "object", "additionalProperties": true, "minProperties": 2 });
    for (schema, value, message) in [
        (text, json!("a"), "spec: Too short: must be at least 2 characters"),
        (list, json!([]), "spec: Too few: 0: must have at least 1 item"),
        (map, json!({}), "spec: Too few: 0: must have at least 2 items"),
    ] {
        assert!(
            causes(&resource(&schema, Release::V1_37), value.clone())[0].contains("Invalid value")
        );
        assert_eq!(causes(&resource(&schema, Release::V1_38), value), [message]);
    }
}

#[test]
fn from_1_38_a_part_of_a_url_keeps_its_bound() {
    let rules = json!([{ "rule": "url(self).getHostname().matches('^[a-z.]+$')" }]);
    let schema = json!({ "type": "string", "maxLength": 100, "x-kubernetes-validations": rules });
    let is_accepted =
        |release| with_crd(crd(schema.clone()), |crd| admit(crd, release).objections.is_empty());
    assert_eq!([Release::V1_37, Release::V1_38].map(is_accepted), [false, true]);
}

#[test]
fn the_suggested_bound_is_the_largest_that_fits() {
    let schema = |max_items: Option<u64>| {
        let rules = json!([{ "rule": "self.all(a, self.exists_one(b, a == b))" }]);
        crd(
            json!({ "type": "array", "maxItems": max_items, "items": { "type": "integer" }, "x-kubernetes-validations": rules }),
        )
    };
    let advice = |max_items| {
        with_crd(schema(max_items), |crd| {
            let admission = admit(crd, Release::V1_34);
            let bound =
                admission.objections.first().map(|found| found.cost.as_ref().unwrap().bounds[0]);
            (bound.map(|bound| (bound.keyword, bound.fits)), admission.cost_share)
        })
    };
    let (keyword, fits) = advice(None).0.unwrap();
    assert_eq!(keyword, Keyword::MaxItems);
    assert!(matches!(advice(Some(fits)), (None, 0.99..=1.0)));
    assert_eq!(advice(Some(fits + 1)).0, Some((keyword, fits)));
}

#[test]
fn a_long_enum_is_searched_and_its_causes_are_limited() {
    let choices: Vec<_> = (0..40).map(|number| format!("v{number}")).collect();
    let resource = resource(
        &json!({ "type": "array", "items": { "type": "string", "enum": choices } }),
        Release::V1_34,
    );
    assert_eq!(causes(&resource, json!(["v0", "v39", "v40"])).len(), 1);
    assert_eq!(causes(&resource, json!(vec!["x"; 1500])).len(), 1000);
}

#[test]
fn a_cause_names_a_listed_constraint() {
    let schema = json!({ "type": "object", "required": ["a", "b"], "properties": { "a": { "type": "integer" } } });
    let resource = resource(&schema, Release::V1_34);
    let object = json!({ "apiVersion": "example.com/v1", "kind": "Pump", "metadata": { "name": "a" }, "spec": { "a": 1 } });
    let refusal =
        resource.judge(object, Request::Create, ValidationDirective::Strict).outcome.unwrap_err();
    let [violation] = refusal.violations.as_slice() else { panic!("{refusal:?}") };
    let constraint = violation.constraint.unwrap();
    assert_eq!(
        (violation.path.to_string().as_str(), constraint.keyword, constraint.index),
        ("spec.b", Keyword::Required, 1)
    );
    assert!(resource.schema().constraints().contains(&constraint));
}

#[test]
fn a_kind_from_openapi_takes_what_its_go_type_takes() {
    let to = |name: &str| json!({ "$ref": format!("#/definitions/{name}") });
    let definitions = json!({
        "Pump": { "type": "object", "properties": { "spec": to("Spec") } },
        "Spec": { "type": "object", "properties": {
            "next": to("Spec"), "loop": to("Loop"), "lost": to("Missing"),
            "cpu": to("resource.Quantity"), "port": to("intstr.IntOrString"), "raw": to("runtime.RawExtension"),
            "count": { "type": "integer", "format": "int32" },
            "data": { "type": "string", "format": "byte" },
            "policy": { "type": "string", "enum": ["Always"] },
        } },
        "Loop": to("Loop"),
        "resource.Quantity": { "type": "string" },
        "intstr.IntOrString": { "type": "string", "format": "int-or-string" },
        "runtime.RawExtension": { "type": "object" },
    });
    let tree =
        Tree::read(json!({ "swagger": "2.0", "definitions": definitions }).to_string().into());
    let document = OpenApi::new(tree.documents().next().unwrap());
    let resource = Resource::from_openapi(
        document.definition("Pump").unwrap(),
        Gvk::new("example.com", "v1", "Pump"),
        Release::V1_34,
    );
    let fine = json!({
        "next": { "next": { "cpu": 0.5, "count": null } }, "loop": { "a": 1 }, "lost": [1],
        "cpu": "1Gi", "port": 80, "raw": { "any": {} }, "data": "", "policy": "",
    });
    assert_eq!(causes(&resource, fine), [""; 0]);
    for faulty in [
        json!({ "next": { "cont": 1 } }),
        json!({ "count": "1" }),
        json!({ "count": 1u64 << 40 }),
        json!({ "port": true }),
        json!({ "data": "%" }),
        json!({ "policy": "Never" }),
    ] {
        assert_eq!(causes(&resource, faulty.clone()).len(), 1, "{faulty}");
    }
}

#[test]
fn from_1_37_a_set_equals_only_a_list_with_all_its_items() {
    let rules = json!([{ "rule": "self == ['x', 'x']" }]);
    let set = json!({ "type": "array", "x-kubernetes-list-type": "set", "items": { "type": "string" }, "x-kubernetes-validations": rules });
    let refusals = |release| causes(&resource(&set, release), json!(["x", "y"])).len();
    assert_eq!([Release::V1_36, Release::V1_37].map(refusals), [0, 1]);
}

#[test]
fn from_1_37_a_name_is_costed_at_its_greatest_length() {
    let mut crd: Value = serde_json::from_slice(&crd(json!({ "type": "object" }))).unwrap();
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{ "rule": "self.metadata.name.contains(self.metadata.generateName)" }]);
    let is_refused = |release| {
        with_crd(crd.to_string().into(), |crd| !admit(crd, release).objections.is_empty())
    };
    assert_eq!([Release::V1_36, Release::V1_37].map(is_refused), [true, false]);
}

#[test]
fn from_1_37_a_set_of_lists_gives_a_warning() {
    let items = json!({ "type": "array", "items": { "type": "string" } });
    let set = json!({ "type": "array", "x-kubernetes-list-type": "set", "items": items });
    let warnings = |release| with_crd(crd(set.clone()), |crd| admit(crd, release).warnings.len());
    assert_eq!([Release::V1_36, Release::V1_37].map(warnings), [0, 1]);
}

#[test]
fn from_1_35_a_label_is_too_long_in_bytes() {
    let metadata = json!({ "name": "a", "labels": { "a": "a".repeat(64) } });
    let object = json!({ "apiVersion": "example.com/v1", "kind": "Pump", "metadata": metadata });
    for (release, ending) in [(Release::V1_34, "63 characters"), (Release::V1_35, "63 bytes")] {
        let verdict = resource(&json!({ "type": "object" }), release).judge(
            object.clone(),
            Request::Create,
            ValidationDirective::Strict,
        );
        assert!(verdict.outcome.unwrap_err().message.ends_with(ending));
    }
}

#[test]
fn an_update_lets_an_installed_rule_stand() {
    let list = |rule: &str, description: &str| {
        let rules = json!([{ "rule": rule }]);
        crd(
            json!({ "type": "array", "description": description, "items": { "type": "integer" }, "x-kubernetes-validations": rules }),
        )
    };
    let faults = |old, new| {
        with_crd(old, |old| {
            with_crd(new, |new| {
                admit_update(old, new, Release::V1_34)
                    .objections
                    .into_iter()
                    .map(|objection| objection.fault)
                    .collect::<Vec<_>>()
            })
        })
    };
    // Only a stored rule has `reverse` on 1.34.
    let newer = "[1].reverse() == [1]";
    assert_eq!(faults(list(newer, "a"), list(newer, "b")), []);
    assert!(matches!(faults(list("true", "a"), list(newer, "a"))[..], [CrdFault::Compilation(_)]));
    let costly = "self.all(a, a > 0 && a < 9 && a != 5)";
    assert_eq!(faults(list(costly, "a"), list(costly, "a")), []);
    assert_eq!(faults(list(costly, "a"), list(costly, "b")), [CrdFault::ExpressionCost]);
}

#[test]
fn a_built_in_kind_is_applied_by_its_keys_and_may_lack_a_required_field() {
    let port = json!({ "type": "object", "required": ["port"], "properties": {
        "port": { "type": "integer" }, "protocol": { "type": "string", "default": "TCP" },
    } });
    let ports = json!({ "type": "array", "items": port, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["port", "protocol"] });
    let definitions = json!({ "Pump": { "type": "object", "properties": { "ports": ports } } });
    let tree =
        Tree::read(json!({ "swagger": "2.0", "definitions": definitions }).to_string().into());
    let document = OpenApi::new(tree.documents().next().unwrap());
    let gvk = Gvk::new("apps", "v1", "Pump");
    let resource =
        Resource::from_openapi(document.definition("Pump").unwrap(), gvk, Release::V1_34);
    let apply = |ports: Value| {
        let object = json!({ "apiVersion": "apps/v1", "kind": "Pump", "metadata": { "name": "a" }, "ports": ports });
        resource.apply(object, None, Apply::Server { manager: "a" }, ValidationDirective::Strict)
    };
    let repeated = apply(json!([{ "port": 53 }, { "port": 53, "protocol": "TCP" }]));
    assert!(
        repeated
            .outcome
            .unwrap_err()
            .message
            .ends_with(r#".ports: duplicate entries for key [port=53,protocol="TCP"]"#)
    );
    let incomplete = apply(json!([{ "port": 53 }, { "protocol": "UDP" }]));
    assert!(incomplete.outcome.is_ok());
    assert_eq!(incomplete.warnings[0].message, "ports[1].port: Required value");
}
