//! Changes one compiled schema in place, and takes the change back. Only what the change touches is compiled again.

use std::sync::OnceLock;

use super::build::resolve_format;
use super::{Compiled, CompiledRule, Spec, SpecId, Types};

/// The schemas as they were before an edit.
pub(crate) struct Replaced(Vec<(SpecId, Spec)>);

impl Compiled {
    /// `lineage` leads from the root to the schema to change. `change` may set the public fields of a
    /// [`Spec`], but must add no property and no default.
    pub(crate) fn edit(&mut self, lineage: &[SpecId], change: impl FnOnce(&mut Spec)) -> Replaced {
        let (&id, ancestors) = lineage.split_last().expect("a lineage has at least the root");
        let (purpose, release, before) = (self.purpose, self.release, self[id].clone());
        let spec = self.spec_mut(id);
        change(spec);
        spec.allowed_strings.take();
        if spec.pattern != before.pattern {
            spec.matcher.take();
        }
        if spec.declared_type != before.declared_type {
            spec.types = spec.declared_type.map_or(Types::Any, Types::One);
        }
        (spec.keeps_format, spec.string_format) = (false, None);
        resolve_format(spec, purpose, release);
        (spec.merging.list_type, spec.merging.keys) = (spec.list_type, spec.list_map_keys.clone());
        let is_retyped = !spec.looks_alike_to_cel(&before);
        let has_lost_default = spec.default.is_none() && before.default.is_some();

        let mut replaced = vec![(id, before)];
        let touched = if is_retyped { ancestors.len() } else { usize::from(has_lost_default) };
        replaced.extend(ancestors.iter().rev().take(touched).map(|&id| (id, self[id].clone())));
        replaced.iter().for_each(|(id, _)| self.index_properties(*id));
        if is_retyped {
            self.forget_types(lineage);
            // The list may have become a set.
            lineage.iter().for_each(|&id| self.spec_mut(id).holds.unique_lists = true);
        }
        Replaced(replaced)
    }

    pub(crate) fn restore(&mut self, replaced: Replaced) {
        for (id, spec) in replaced.0 {
            *self.spec_mut(id) = spec;
        }
    }

    /// Drops what CEL has derived from the last schema of a lineage. A rule further up is kept unless
    /// it names the field that leads there.
    fn forget_types(&mut self, lineage: &[SpecId]) {
        let (mut field, mut child) = (None::<String>, None);
        for &id in lineage.iter().rev() {
            let spec = self.spec_mut(id);
            let property = spec.properties.iter().find(|(_, id)| Some(*id) == child);
            field = field.or_else(|| Some(crdvet_cel::escape(&property?.0)?.to_string()));
            spec.shape.take();
            for rule in &mut spec.rules {
                if field.as_ref().is_none_or(|field| rule.text.contains(field)) {
                    rule.programs.take();
                }
            }
            child = Some(id);
        }
    }
}

impl Spec {
    /// Whether server-side apply replaces the object whole: `x-kubernetes-map-type: atomic`.
    pub fn is_atomic_map(&self) -> bool {
        self.merging.is_atomic_map
    }

    pub fn set_atomic_map(&mut self, is_atomic: bool) {
        self.merging.is_atomic_map = is_atomic;
    }

    fn looks_alike_to_cel(&self, other: &Self) -> bool {
        self.declared_type == other.declared_type
            && self.format == other.format
            && self.nullable == other.nullable
            && self.list_type == other.list_type
            && self.list_map_keys == other.list_map_keys
    }
}

impl CompiledRule {
    /// The same entry with another expression, which is compiled on first use.
    pub fn with_text(&self, text: String) -> Self {
        Self { text, programs: OnceLock::new(), ..self.clone() }
    }
}
