//! A kube-rs operator's API, with the test that docs/library.md shows.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Pump", namespaced, status = "PumpStatus")]
pub struct PumpSpec {
    pub site: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PumpStatus {
    pub observed_generation: i64,
}

#[cfg(test)]
mod tests {
    use kube::CustomResourceExt;

    use super::*;

    #[test]
    fn the_crd_is_sound() {
        let crd = serde_json::to_string_pretty(&Pump::crd()).unwrap();
        let options = crdvet::Options::new().source("Pump::crd()", crd);
        let report = crdvet::audit(&options.fail_on(crdvet::FailOn::Warning)).unwrap();
        assert!(report.passed(), "{report}");
    }

    #[test]
    fn a_faulty_crd_would_fail_that_test() {
        let crd = serde_json::to_string(&Pump::crd()).unwrap().replace("integer", "string");
        let report = crdvet::audit(&crdvet::Options::new().source("Pump::crd()", crd)).unwrap();
        assert!(!report.passed(), "{report}");
    }
}
