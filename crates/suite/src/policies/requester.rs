//! `user` and `authorizer`, of a suite or of one case.

use std::sync::Arc;

use crdvet_apiserver::policy::{AccessCheck, Authorizer, Requester};
use crdvet_document::{Kind, Node};
use serde_json::{Value, json};

use crate::case::present;
use crate::{Malformation, SuiteFault};

pub(crate) const USER_KEYS: [&str; 4] = ["username", "uid", "groups", "extra"];
/// What `authorizer` may be, other than a list of the checks that are allowed.
pub(crate) const AUTHORIZER_ANSWERS: &[&str] = &["Allow", "Deny"];
pub(crate) const CHECK_KEYS: [&str; 8] =
    ["verb", "group", "resource", "subresource", "namespace", "name", "path", "serviceAccount"];

/// The server puts every user whom it knows in this group.
const AUTHENTICATED: &str = "system:authenticated";

/// Allows a check that agrees with one of these in all that it names.
#[derive(Debug)]
struct AllowedChecks(Vec<Value>);

impl Authorizer for AllowedChecks {
    fn allows(&self, check: &AccessCheck) -> bool {
        let AccessCheck {
            verb,
            group,
            resource,
            subresource,
            namespace,
            name,
            path,
            service_account,
        } = check;
        let asked = [verb, group, resource, subresource, namespace, name, path, service_account];
        self.0.iter().any(|allowed| {
            CHECK_KEYS
                .iter()
                .zip(asked)
                .all(|(key, asked)| allowed[key].as_str().is_none_or(|value| value == asked))
        })
    }
}

/// Each key of a case wins over the suite's. Also gives `authorizer` as it is written.
pub(crate) fn read_requester<'t>(
    case: Node<'t>,
    suite: Node<'t>,
) -> Result<(Requester, Value), SuiteFault<'t>> {
    let [user, authorizer] =
        ["user", "authorizer"].map(|key| present(case, key).or_else(|| present(suite, key)));
    user.map_or(Ok(()), check_user)?;
    authorizer.map_or(Ok(()), check_authorizer)?;
    let [user, authorizer] =
        [user, authorizer].map(|node| node.map(Node::to_value).unwrap_or_default());
    Ok((Requester { user: user_info(user), authorizer: authorizer_of(&authorizer) }, authorizer))
}

/// From a name, or from the fields of `request.userInfo`.
pub(super) fn user_info(written: Value) -> Option<Value> {
    let mut user = match written {
        Value::Null => return None,
        Value::String(name) => json!({"username": name}),
        fields => fields,
    };
    let mut groups = user["groups"].as_array().cloned().unwrap_or_default();
    if !groups.iter().any(|group| group == AUTHENTICATED || group == "system:unauthenticated") {
        groups.push(AUTHENTICATED.into());
    }
    user["groups"] = groups.into();
    Some(user)
}

pub(super) fn authorizer_of(written: &Value) -> Option<Arc<dyn Authorizer>> {
    let allowed = match written {
        Value::Null => return None,
        Value::Array(checks) => checks.clone(),
        answer => Vec::from_iter((answer == "Allow").then(|| json!({}))),
    };
    Some(Arc::new(AllowedChecks(allowed)))
}

fn check_user(user: Node<'_>) -> Result<(), SuiteFault<'_>> {
    let is_texts = |list: Node<'_>| {
        list.kind() == Kind::List && list.items().all(|item| item.as_str().is_some())
    };
    check_keys(user, &USER_KEYS)?;
    let is_well_typed = user.entries().all(|entry| match entry.name {
        "groups" => is_texts(entry.value),
        "extra" => {
            entry.value.kind() == Kind::Map
                && entry.value.entries().all(|extra| is_texts(extra.value))
        }
        _ => entry.value.as_str().is_some(),
    });
    match user.kind() {
        Kind::String | Kind::Map if is_well_typed => Ok(()),
        _ => Err(Malformation::NotAUser.at(user)),
    }
}

fn check_authorizer(authorizer: Node<'_>) -> Result<(), SuiteFault<'_>> {
    if authorizer.as_str().is_some_and(|answer| AUTHORIZER_ANSWERS.contains(&answer)) {
        return Ok(());
    }
    authorizer.items().try_for_each(|check| check_keys(check, &CHECK_KEYS))?;
    let is_check = |check: Node<'_>| {
        check.kind() == Kind::Map && check.entries().all(|entry| entry.value.as_str().is_some())
    };
    match authorizer.kind() == Kind::List && authorizer.items().all(is_check) {
        true => Ok(()),
        false => Err(Malformation::NotAnAuthorizer.at(authorizer)),
    }
}

fn check_keys<'t>(map: Node<'t>, known: &[&'static str]) -> Result<(), SuiteFault<'t>> {
    match map.entries().find(|entry| !known.contains(&entry.name)) {
        Some(entry) => Err(Malformation::UnknownKey(known.to_vec()).at(entry.key)),
        None => Ok(()),
    }
}
