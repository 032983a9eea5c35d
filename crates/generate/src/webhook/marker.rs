//! One marker to one webhook (`Config.ToMutatingWebhook` and `ToValidatingWebhook`).

use crdvet_gosource::AccessMarker;
use serde_json::{Value, json};

use super::Phase;
use super::unmarshal::unmarshal_webhook;

/// An error is in controller-gen's words.
pub(super) fn webhook(marker: &AccessMarker, phase: Phase) -> Result<Value, String> {
    if let Some(version) = marker.list("webhookVersions").iter().find(|version| *version != "v1") {
        return Err(format!("unsupported webhook version: {version}"));
    }
    let choice = |name, choices| canonical(marker.text(name), choices);
    let match_policy = choice("matchPolicy", &["Exact", "Equivalent"]);
    if match_policy.is_none() && !marker.text("matchPolicy").is_empty() {
        return Err(format!("unknown value {:?} for matchPolicy", marker.text("matchPolicy")));
    }
    let groups = marker.groups.iter().map(|group| if group == "core" { "" } else { group });
    let operations = marker
        .verbs
        .iter()
        .map(|verb| canonical(verb, &["CREATE", "UPDATE", "DELETE", "CONNECT"]).unwrap_or(verb));
    let written = json!({
        "name": marker.text("name"),
        "clientConfig": client_config(marker)?,
        "rules": [{
            "apiGroups": Value::from_iter(groups),
            "apiVersions": marker.list("versions"),
            "resources": marker.resources,
            "operations": Value::from_iter(operations),
        }],
        "failurePolicy": choice("failurePolicy", &["Ignore", "Fail"]).unwrap_or(marker.text("failurePolicy")),
        "matchPolicy": match_policy,
        "sideEffects": choice("sideEffects", &["None", "NoneOnDryRun", "Some"]),
        "timeoutSeconds": int32(marker, "timeoutSeconds").filter(|&seconds| seconds != 0),
        "admissionReviewVersions": marker.list("admissionReviewVersions"),
        "reinvocationPolicy": choice("reinvocationPolicy", &["Never", "IfNeeded"]),
    });
    let mut webhook = unmarshal_webhook(Value::Null, &written)?;
    if !marker.text("patch").trim().is_empty() {
        let patch = serde_json::from_str(marker.text("patch")).map_err(|error| error.to_string());
        let patched = patch.and_then(|patch| unmarshal_webhook(webhook, &patch));
        webhook = patched.map_err(|cause| format!("failed to apply patch: {cause}"))?;
    }
    if let (Phase::Validating, Some(fields)) = (phase, webhook.as_object_mut()) {
        fields.remove("reinvocationPolicy");
    }
    check(&webhook).map(|()| webhook)
}

fn client_config(marker: &AccessMarker) -> Result<Value, String> {
    let text_or =
        |name, default| Some(marker.text(name)).filter(|text| !text.is_empty()).unwrap_or(default);
    match (marker.text("path"), marker.text("url")) {
        (path, url) if path.is_empty() == url.is_empty() => {
            Err("`url` or `path` markers are required and mutually exclusive".into())
        }
        ("", url) => Ok(json!({"url": url})),
        (path, _) => Ok(json!({"service": {
            "name": text_or("serviceName", "webhook-service"),
            "namespace": text_or("serviceNamespace", "system"),
            "path": path,
            "port": int32(marker, "servicePort"),
        }})),
    }
}

/// What controller-gen checks of a finished webhook.
fn check(webhook: &Value) -> Result<(), String> {
    const KINDS: &str = "v1 {Mutating,Validating}WebhookConfiguration";
    match webhook["sideEffects"].as_str() {
        None => Err(format!("SideEffects is required for creating {KINDS}")),
        Some("Some" | "Unknown") => {
            Err(format!("SideEffects should not be set to `Some` or `Unknown` for {KINDS}"))
        }
        _ if webhook["timeoutSeconds"]
            .as_i64()
            .is_some_and(|seconds| !(1..=30).contains(&seconds)) =>
        {
            Err("TimeoutSeconds must be between 1 and 30 seconds".into())
        }
        _ if webhook["admissionReviewVersions"].as_array().is_none_or(Vec::is_empty) => {
            Err(format!("AdmissionReviewVersions is mandatory for {KINDS}"))
        }
        _ => Ok(()),
    }
}

/// The API's spelling of a choice that is written in any case.
fn canonical(written: &str, choices: &[&'static str]) -> Option<&'static str> {
    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(written))
}

/// It wraps around, as Go's conversion does.
fn int32(marker: &AccessMarker, name: &str) -> Option<i32> {
    marker.arguments[name].as_i64().map(|number| number as i32)
}
