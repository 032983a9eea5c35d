//! Compares the `DeepCopy<Interface>` methods of a file with `+k8s:deepcopy-gen:interfaces`.

use foldhash::{HashMap, HashSet};

use super::compare::{Comparison, CopyFault, Mismatch};
use super::steps::CopyMethod;
use super::types::{Interfaces, Type};

/// A type whose other methods differ as a whole is in `found` already, and is passed over.
pub(super) fn compare(comparison: &Comparison<'_>, found: &mut Vec<Mismatch>) {
    let Comparison { types, root, file, .. } = comparison;
    let whole_types = found.iter().filter(|mismatch| mismatch.difference.field.is_none());
    let reported: HashSet<String> =
        whole_types.filter_map(|mismatch| mismatch.difference.type_name.clone()).collect();
    let mut unclaimed: HashMap<_, _> = (file.interface_methods.iter())
        .map(|method| ((&*method.type_name, &*method.interface), method))
        .collect();
    for enabled in &root.enabled {
        let Interfaces::Tagged { names, receiver } = &enabled.interfaces else { continue };
        // The tag counts only on a struct. A type with no source may be one.
        let is_struct = match types.underlying(&enabled.named) {
            Type::Struct(_) => true,
            Type::Named(_) => file.method(&enabled.name().name, CopyMethod::DeepCopy).is_some(),
            _ => false,
        };
        let name = &*enabled.name().name;
        for interface in names.iter().filter(|_| is_struct) {
            let committed = unclaimed.remove(&(name, interface.as_str()));
            let is_by_hand = (root.declared.get(name))
                .is_some_and(|declared| declared.method(&format!("DeepCopy{interface}")).is_some());
            let (fault, span) = match committed {
                Some(method) if method.receiver != *receiver => {
                    (CopyFault::Outdated, method.span.clone())
                }
                None if !is_by_hand => {
                    (CopyFault::MissingFor(interface.clone()), comparison.place_for(name))
                }
                _ => continue,
            };
            if !reported.contains(name) {
                found.push(Mismatch::new(name, fault, span, Some(&enabled.site)));
            }
        }
    }
    for method in unclaimed.into_values().filter(|method| !reported.contains(&method.type_name)) {
        let (fault, source) = match root.declared.get(&method.type_name) {
            Some(declared) => {
                (CopyFault::UnwantedFor(method.interface.clone()), Some(declared.site()))
            }
            None => (CopyFault::TypeGone, None),
        };
        found.push(Mismatch::new(&method.type_name, fault, method.span.clone(), source.as_ref()));
    }
}
