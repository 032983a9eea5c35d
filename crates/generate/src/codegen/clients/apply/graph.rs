//! Which types get an apply configuration (generators/refgraph.go).

use crdvet_gosource::{Owner, Program, TypeRef};
use foldhash::HashSet;

use super::Runner;
use crate::codegen::clients::genclient::ClientKind;
use crate::codegen::clients::inputs::Input;
use crate::codegen::gengo_types::{GengoType, StructMember, members_of};

/// `refGraph`.
pub(super) struct ReferenceGraph<'p> {
    pub program: &'p Program<'p>,
    /// What the kinds hold, however deep, in the order in which it was met.
    pub reachable: Vec<TypeRef>,
    /// Those of them that are in an input, and are or may be structs with JSON tags.
    configured: HashSet<TypeRef>,
    /// Kinds without `ObjectMeta`. Others may refer to their configuration, but none is written.
    unwritten: HashSet<TypeRef>,
}

impl<'p> ReferenceGraph<'p> {
    pub fn new(program: &'p Program<'p>, inputs: &[Input], runner: Runner) -> Self {
        let mut graph = Self {
            program,
            reachable: Vec::new(),
            configured: HashSet::default(),
            unwritten: HashSet::default(),
        };
        let run_size = if runner == Runner::ControllerGen { 1 } else { inputs.len().max(1) };
        inputs.chunks(run_size).for_each(|run| graph.add_run(run));
        graph
    }

    fn add_run(&mut self, inputs: &[Input]) {
        let is_input = |declared: &TypeRef| {
            inputs.iter().any(|input| input.import_path() == declared.package.import_path)
        };
        let kinds = || inputs.iter().flat_map(|input| &input.kinds);
        let mut pending: Vec<_> = kinds().flat_map(|kind| self.roots_of(kind)).collect();
        let mut seen = HashSet::default();
        while let Some(declared) = pending.pop() {
            // A dependency does not lead back to the project.
            if (declared.package.owner != Owner::Project && !is_input(&declared))
                || !seen.insert(declared.clone())
            {
                continue;
            }
            let parts = match members_of(self.program, &declared) {
                Some(members) => {
                    if is_input(&declared) && members.iter().any(is_configurable) {
                        self.configured.insert(declared.clone());
                    }
                    members.into_iter().map(|member| member.of_type).collect()
                }
                None => {
                    let underlying = GengoType::underlying(self.program, &declared);
                    if is_input(&declared) && matches!(underlying, GengoType::Unknown(_)) {
                        self.configured.insert(declared.clone());
                    }
                    vec![underlying]
                }
            };
            for part in parts.iter().flat_map(GengoType::named_parts) {
                if let GengoType::Declared(inner) = part {
                    pending.push(inner.clone());
                }
            }
            self.reachable.push(declared);
        }
        // Of an input that is named without its package, the generator does not follow the members.
        for kind in kinds() {
            self.configured
                .extend(applied_inputs(kind).filter_map(|input| kind.declared.package.get(input)));
        }
        let without_metadata =
            kinds().filter(|kind| !embeds(self.program, &kind.declared, "ObjectMeta"));
        self.unwritten.extend(without_metadata.map(|kind| kind.declared.clone()));
    }

    /// The kind if it can be applied, and what its extensions apply.
    fn roots_of(&self, kind: &ClientKind) -> Vec<TypeRef> {
        let inputs = applied_inputs(kind).filter_map(|input| {
            let (import_path, name) = input.rsplit_once('.')?;
            self.program.import(&kind.declared.package, import_path)?.get(name)
        });
        inputs.chain(can_be_applied(kind).then(|| kind.declared.clone())).collect()
    }

    pub fn has_configuration(&self, declared: &TypeRef) -> bool {
        self.configured.contains(declared)
    }

    /// Those that get a file.
    pub fn types_of<'g>(&'g self, input: &'g Input) -> impl Iterator<Item = &'g TypeRef> {
        let mut types: Vec<_> = self
            .configured
            .difference(&self.unwritten)
            .filter(|declared| declared.package.import_path == input.import_path())
            .collect();
        types.sort_by_key(|declared| declared.name());
        types.into_iter()
    }

    /// Whether only some releases write its file, or that rests on a type with no source.
    pub fn is_optional(&self, declared: &TypeRef) -> bool {
        let members = members_of(self.program, declared).unwrap_or_default();
        members.iter().filter(|member| is_configurable(member)).all(has_empty_tag)
    }
}

fn applied_inputs(kind: &ClientKind) -> impl Iterator<Item = &str> {
    let applying = kind.extensions.iter().filter(|extension| extension.verb == "apply");
    applying.map(|extension| extension.input.as_str())
}

pub(super) fn can_be_applied(kind: &ClientKind) -> bool {
    kind.has_verb("apply") || kind.has_verb("applyStatus")
}

/// `lookupJSONTags`.
pub(super) fn is_configurable(member: &StructMember) -> bool {
    member.json.as_ref().is_some_and(|tag| !tag.is_skipped)
}

/// Releases up to 0.36 take `json:""` for no tag at all.
pub(super) fn has_empty_tag(member: &StructMember) -> bool {
    member.json.as_ref().is_some_and(|tag| tag.text.is_empty())
}

pub(super) fn embeds(program: &Program<'_>, declared: &TypeRef, meta_type: &str) -> bool {
    members_of(program, declared)
        .iter()
        .flatten()
        .any(|member| member.is_embedded && member.of_type.is_meta(meta_type))
}
