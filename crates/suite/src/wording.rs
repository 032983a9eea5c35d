//! The parts of a refusal that every Kubernetes release words alike.

use crdvet_apiserver::construct::{Breach, submit};
use crdvet_apiserver::{Cause, Resource};

/// Texts to expect of a breach, whichever of these servers is asked. `None` if one of them does not
/// refuse it at the same step.
pub(crate) fn lasting_errors(breach: &Breach, servers: &[Resource]) -> Option<Vec<String>> {
    let refusal = |server: &Resource| {
        let old = breach.old.as_ref().map(|old| submit(server, old, None)).transpose().ok()?;
        let rejection = submit(server, &breach.object, old.as_ref()).err()?;
        (rejection.at_status == breach.rejection.at_status).then_some(rejection.refusal.message)
    };
    let messages: Vec<_> = servers.iter().map(refusal).collect::<Option<_>>()?;
    let parts = common_parts(&breach.cause, |text| messages.iter().all(|all| all.contains(text)));
    Some(parts).filter(|parts| !parts.is_empty())
}

/// The whole cause, or else its start and its detail: releases differ most in the value between them.
fn common_parts(cause: &Cause, is_common: impl Fn(&str) -> bool) -> Vec<String> {
    let whole = cause.to_string();
    if is_common(&whole) {
        return vec![whole];
    }
    let before_spaces = whole.match_indices(' ').map(|(end, _)| &whole[..end]);
    let start = before_spaces.take_while(|start| is_common(start)).last();
    let detail = Some(cause.detail()).filter(|detail| !detail.is_empty() && is_common(detail));
    start.into_iter().chain(detail).map(str::to_owned).collect()
}
