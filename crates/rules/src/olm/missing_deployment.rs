//! `olm/missing-deployment`.

use foldhash::HashSet;

use super::Bundle;
use crate::hooks::Check;
use crate::words::listed;
use crate::{Findings, Level, Rule};

pub(super) static RULE: Rule = Rule {
    id: "olm/missing-deployment",
    level: Level::Error,
    page: include_str!("missing_deployment.md"),
    check: Check::Bundle(check),
};

fn check(findings: &mut Findings<'_>, bundle: &Bundle<'_>) {
    let names: Vec<_> = bundle.csv.deployment_names().collect();
    let mut known: HashSet<_> = names.iter().copied().collect();
    let webhooks = bundle.csv.webhooks().map(|webhook| (webhook.0, "a webhook"));
    for (definition, what) in
        webhooks.chain(bundle.csv.owned_api_services().map(|service| (service, "an API service")))
    {
        let Some(node) = definition.get("deploymentName") else { continue };
        // One renamed deployment is one cause, however many webhooks it has.
        let Some(name) = node.as_str().filter(|name| known.insert(name)) else { continue };
        findings
            .add(node, format!("{what} is served by the deployment `{name}`, which is not installed"))
            .field("deploymentName")
            .because("OLM makes no Service and no certificate for it, and the installation never succeeds")
            .help(match &names[..] {
                [] => "add the deployment to `spec.install.spec.deployments`".to_owned(),
                names => format!("`spec.install.spec.deployments` has {}", listed(names)),
            });
    }
}
