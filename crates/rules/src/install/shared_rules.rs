//! Stores equal RBAC rules once. Releases of a bundle mostly have the same rules on different lines, and
//! a copy for each would take a third of the memory of a catalog's audit.

use std::sync::{Arc, Mutex, PoisonError};

use crdvet_deploy::rbac::AccessRule;
use crdvet_deploy::written::Spot;
use foldhash::HashSet;

use super::parts::{Parts, ShippedPart};

#[derive(Default)]
pub(crate) struct SharedRules(Mutex<HashSet<Arc<[AccessRule]>>>);

impl Parts {
    /// Counts the lines of a bundle's rules from their role's name, and then keeps equal lists once.
    pub(crate) fn share_rules(&mut self, shared: &SharedRules) {
        for (position, part) in (1..=u16::MAX).zip(&mut self.0) {
            let ShippedPart::Role(role) = part else { continue };
            let Some(rules) = Arc::get_mut(&mut role.rules).filter(|_| role.is_of_a_bundle) else {
                continue;
            };
            for AccessRule { groups, resources, versions, resource_names, .. } in rules {
                for word in [groups, resources, versions, resource_names].into_iter().flatten() {
                    word.spot = word.spot.counted_from(role.name.spot, position);
                }
            }
            let mut known = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
            match known.get(&role.rules) {
                Some(same) => role.rules = same.clone(),
                None => _ = known.insert(role.rules.clone()),
            }
        }
    }

    /// A spot of this file, counted from its top again.
    pub(super) fn in_file(&self, spot: Spot) -> Spot {
        match spot.role().and_then(|index| self.0.get(index)) {
            Some(ShippedPart::Role(role)) => spot.counted_from_the_top(role.name.spot),
            _ => spot,
        }
    }
}
