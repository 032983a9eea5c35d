//! `diff --objects`: the admission policies of the two sides. Those in `--schemas` are on both.

use crdvet_apiserver::Resource;
use crdvet_apiserver::policy::{AdmissionChain, Requester};
use crdvet_rules::diff::Comparison;
use crdvet_rules::stored::PolicyImpact;
use crdvet_schema::Manifest;

use super::side::Side;
use crate::checked::Checked;
use crate::error::Result;
use crate::settings::Settings;
use crate::workspace::{CrdsBesideSchemas, GivenPolicies, ObjectFiles, Schemas, Workspace};

pub(super) struct SidePolicies {
    old: GivenPolicies,
    pub new: GivenPolicies,
}

impl SidePolicies {
    pub fn read(
        workspace: &Workspace,
        settings: &Settings,
        sides: [&Side; 2],
        comparisons: &[Comparison<'_>],
        checked: &mut Checked,
    ) -> Result<Self> {
        let have_policies = sides.iter().any(|side| !side.object_files.with_policies().is_empty());
        let configured = checked.scan_schemas(workspace, have_policies)?;
        let configured_objects = configured.as_ref().map(ObjectFiles::of).unwrap_or_default();
        let schemas = configured.as_ref().map(|scan| Schemas::new(workspace, None, scan));
        let [old, new] = [0, 1].map(|side| {
            let compared = comparisons
                .iter()
                .filter_map(|comparison| comparison.crds().into_iter().nth(side)?);
            let crds = CrdsBesideSchemas {
                at_hand: compared.map(|(_, crd)| crd).collect(),
                schemas: schemas.as_ref(),
            };
            GivenPolicies::read(workspace, &[&configured_objects, &sides[side].object_files], &crds)
        });
        checked.add_each(new.refusals(settings, &[]));
        checked.notices.extend(new.unbound_notice());
        Ok(Self { old, new })
    }

    /// `None` if the new side enforces no policy.
    pub fn impact(
        &self,
        [before, after]: [&Resource; 2],
        object: Manifest<'_>,
    ) -> Option<PolicyImpact> {
        let requester = &Requester::default();
        let new = self.new.chain(requester)?;
        let old = AdmissionChain { cluster: &self.old.cluster, requester };
        Some(PolicyImpact::of(&object.node().to_value(), (before, old), (after, new)))
    }
}
