//! Decides how each field is converted (`doStruct`, what that calls, and `generateFromURLValues`).

use std::mem::discriminant;

use foldhash::HashSet;

use super::super::first_word;
use super::super::types::{GoType, Member, is_private};
use super::super::universe::Universe;
use super::manual::{Effect, ManualConversions};
use super::memory::{Culprit, Layout, Memory};
use super::{Conversion, Expected, FieldPlan, Fields, TAG, function_name};
use crate::Gap;
use crate::codegen::tags::Comments;

pub(super) struct Planner<'p> {
    universe: &'p Universe<'p>,
    manual: &'p ManualConversions,
    memory: Memory<'p>,
    /// The import paths of the package that has the types, and of the one that gets the file.
    types_path: &'p str,
    output_path: &'p str,
    pub gaps: Vec<Gap>,
}

impl<'p> Planner<'p> {
    pub fn new(
        universe: &'p Universe<'p>,
        manual: &'p ManualConversions,
        types_path: &'p str,
        output_path: &'p str,
    ) -> Self {
        let memory = Memory::new(universe, manual);
        Self { universe, manual, memory, types_path, output_path, gaps: Vec::new() }
    }

    /// `convertibleOnlyWithinPackage`.
    pub fn is_paired(&self, from: &GoType, to: &GoType) -> bool {
        let (local, other) = if from.is_in(self.types_path) { (from, to) } else { (to, from) };
        local.is_in(self.types_path)
            && !local.comments().is_some_and(has_opted_out)
            && matches!(self.universe.underlying(local), GoType::Struct(_))
            && !is_private(other.name())
    }

    /// `local` is the one of the two that asks for the function.
    pub fn between(&mut self, from: &GoType, to: &GoType, local: &GoType) -> Conversion {
        let (read, written) = (self.universe.members(from), self.universe.members(to));
        let is_peer_unknown =
            matches!(self.universe.underlying(to), GoType::Named(_) | GoType::Struct(None));
        let fields = match &read {
            Some(members) => {
                let plan = |member: &Member| match is_peer_unknown
                    && !has_opted_out(member.comments())
                {
                    true => {
                        let effect = self.manual.get(&member.of_type, &member.of_type);
                        FieldPlan::new(
                            member,
                            Expected::Anything { may_be_dropped: effect == Some(Effect::Drop) },
                        )
                    }
                    false => self.field(from, to, member, written.as_deref().unwrap_or_default()),
                };
                Fields::Known(members.iter().map(plan).collect())
            }
            None => {
                self.gaps.extend(from.gap());
                let names =
                    |members: &[Member]| members.iter().map(|member| member.name.clone()).collect();
                Fields::Unknown(written.as_deref().map(names))
            }
        };
        let layout = self.memory.compare(from, to, true);
        self.conversion(from, to, local, fields, layout)
    }

    fn conversion(
        &self,
        from: &GoType,
        to: &GoType,
        local: &GoType,
        fields: Fields,
        layout: Layout,
    ) -> Conversion {
        Conversion {
            name: function_name(from, to),
            from: from.clone(),
            to: to.clone(),
            type_name: local.name().to_owned(),
            site: local.site(),
            is_manual: self.manual.get(from, to).is_some(),
            fields,
            layout,
        }
    }

    fn field(
        &mut self,
        from: &GoType,
        to: &GoType,
        member: &Member,
        peers: &[Member],
    ) -> FieldPlan {
        if has_opted_out(member.comments()) {
            return FieldPlan::new(member, Expected::Nothing);
        }
        let is_hidden = is_private(&member.name)
            && !(from.is_in(self.output_path) && to.is_in(self.output_path));
        let Some(peer) = peers.iter().find(|peer| peer.name == member.name && !is_hidden) else {
            return FieldPlan::new(member, Expected::Warning);
        };
        let (from, to) = (&member.of_type, &peer.of_type);
        let is_reference = matches!(
            self.universe.underlying(from),
            GoType::Pointer(_) | GoType::Slice(_) | GoType::Map(..) | GoType::Named(_)
        );
        let layout = is_reference.then(|| self.memory.of_members(from, to));
        // What a cast copies whole depends on nothing that is in it.
        let known_gaps = self.gaps.len();
        let step = self.member(from, to);
        match &layout {
            Some(Layout::Equal) => self.gaps.truncate(known_gaps),
            Some(Layout::Unknown(unknown)) if self.gaps.len() == known_gaps => {
                self.gaps.extend(unknown.gap())
            }
            _ => {}
        }
        let site = member.editable_site().or_else(|| peer.editable_site());
        FieldPlan {
            site,
            cast: layout.map(|layout| (to.clone(), layout)),
            ..FieldPlan::new(member, step)
        }
    }

    fn member(&mut self, from: &GoType, to: &GoType) -> Expected {
        let (read, written) = (self.universe.underlying(from), self.universe.underlying(to));
        match self.manual.get(from, to) {
            Some(Effect::Drop) => return Expected::Nothing,
            // `isFastConversion`.
            Some(Effect::CopyOnly)
                if from == to && read != GoType::Other && !self.universe.is_alias(from) =>
            {
                return assign(from, to);
            }
            Some(Effect::CopyOnly) if matches!(read, GoType::Builtin(_)) => {}
            Some(_) => return Expected::Call(function_name(from, to)),
            None => {}
        }
        match (&read, &written) {
            (unknown @ GoType::Named(_), _) | (_, unknown @ GoType::Named(_)) => {
                self.unknown(from, to, unknown)
            }
            _ if discriminant(&read) != discriminant(&written) => Expected::Warning,
            (GoType::Builtin(_), _) => assign(from, to),
            (GoType::Array(_) | GoType::Other, _) => Expected::NoConversion,
            _ if from == to && !self.universe.is_alias(from) => assign(from, to),
            (GoType::Pointer(from), GoType::Pointer(to)) => {
                Expected::Each { made: written.clone(), element: self.element(from, to).into() }
            }
            (GoType::Slice(read), GoType::Slice(written)) => {
                Expected::Each { made: to.clone(), element: self.item(read, written).into() }
            }
            (GoType::Map(read_key, read), GoType::Map(written_key, written)) => {
                let element = match self.is_directly_assignable(read_key, written_key) {
                    Ok(false) => Expected::Nothing,
                    _ => self.item(read, written),
                };
                Expected::Each { made: to.clone(), element: element.into() }
            }
            _ if self.is_paired(from, to) => Expected::Call(function_name(from, to)),
            _ => Expected::NoConversion,
        }
    }

    /// In a slice or a map, a function for the pointees serves for pointers too (`preexistsPointers`).
    fn item(&mut self, from: &GoType, to: &GoType) -> Expected {
        match (from, to) {
            (GoType::Pointer(read), GoType::Pointer(written))
                if self.manual.get(from, to).is_none()
                    && self.manual.get(read, written).is_some() =>
            {
                Expected::Call(function_name(read, written))
            }
            _ => self.element(from, to),
        }
    }

    fn element(&mut self, from: &GoType, to: &GoType) -> Expected {
        match self.is_directly_assignable(from, to) {
            Ok(true) => assign(from, to),
            Err(unknown) => self.unknown(from, to, &unknown),
            Ok(false) if self.manual.get(from, to).is_some() || self.is_paired(from, to) => {
                Expected::Call(function_name(from, to))
            }
            Ok(false) => Expected::NoConversion,
        }
    }

    fn unknown(&mut self, from: &GoType, to: &GoType, cause: &GoType) -> Expected {
        // A type that is the same on both sides is copied whole, whatever it is.
        self.gaps.extend(cause.gap().filter(|_| from != to));
        Expected::Unknown { from: from.clone(), to: to.clone() }
    }

    /// The function `isDirectlyAssignable`, or the type with no source on which that depends.
    fn is_directly_assignable(&self, from: &GoType, to: &GoType) -> Result<bool, GoType> {
        let package_of = |of_type: &GoType| of_type.named().map(|named| named.import_path.clone());
        match self.universe.underlying(from) {
            GoType::Builtin(_) => return Ok(true),
            unknown @ GoType::Named(_) => return Err(unknown),
            _ if package_of(from) != package_of(to) => return Ok(false),
            _ => {}
        }
        let (mut seen, mut ahead, mut answer) = (HashSet::default(), vec![from.clone()], Ok(true));
        while let Some(part) = ahead.pop() {
            match self.universe.underlying(&part) {
                _ if !seen.insert(part.clone()) => {}
                GoType::Builtin(_) => {}
                GoType::Struct(Some(members)) => {
                    ahead.extend(members.iter().map(|member| member.of_type.clone()))
                }
                GoType::Struct(None) | GoType::Named(_) => answer = Err(part),
                _ => return Ok(false),
            }
        }
        answer
    }

    /// From the parameters of a request's URL.
    pub fn out_of_query(&mut self, local: &GoType) -> Conversion {
        let fields = match self.universe.members(local) {
            Some(members) => {
                Fields::Known(members.iter().filter_map(|member| self.parameter(member)).collect())
            }
            None => Fields::Unknown(None),
        };
        let query = GoType::without_source("net/url", "Values");
        self.conversion(&query, local, local, fields, Layout::Differs(Culprit::default()))
    }

    /// `fromValuesEntry`.
    fn parameter(&mut self, member: &Member) -> Option<FieldPlan> {
        let parameter = (member.json_name.clone())
            .filter(|name| !name.is_empty() && !has_opted_out(member.comments()))?;
        let (values, to) = (GoType::Slice(GoType::Builtin("string").into()), &member.of_type);
        let (step, cast) = match self.manual.get(&values, to) {
            Some(_) => (Expected::Call(function_name(&values, to)), None),
            None => (Expected::Nothing, Some((to.clone(), self.memory.compare(&values, to, true)))),
        };
        Some(FieldPlan { parameter: Some(parameter), cast, ..FieldPlan::new(member, step) })
    }
}

impl FieldPlan {
    fn new(member: &Member, step: Expected) -> Self {
        Self {
            name: member.name.clone(),
            parameter: None,
            site: member.editable_site(),
            step,
            cast: None,
        }
    }
}

fn assign(from: &GoType, to: &GoType) -> Expected {
    Expected::Assign { to: to.clone(), is_identical: from == to }
}

fn has_opted_out(comments: Comments<'_>) -> bool {
    comments.value(TAG).map(first_word) == Some("false")
}
