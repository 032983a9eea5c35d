//! How committed conversion functions differ from planned ones.

use crdvet_gosource::Site;
use crdvet_gosource::syntax::Span;
use foldhash::{HashMap, HashSet};

use super::super::SchemeFault;
use super::super::types::GoType;
use super::committed::{CommittedField, CommittedFile, CommittedFunction, Registration, Step};
use super::faults::{agrees, cast_fault, fault, is_warning};
use super::memory::{Culprit, Layout};
use super::{Conversion, ConversionFault, Conversions, Expected, FieldPlan, Fields};
use crate::Difference;

struct Mismatch {
    fault: ConversionFault,
    /// `Type`, `Type.Field` or a function.
    name: String,
    span: Span,
    source: Option<Site>,
    /// The type whose function differs.
    type_name: String,
    /// A type in it whose own change would explain this one.
    follows: Option<String>,
}

struct Comparison<'c> {
    plan: &'c Conversions,
    file: &'c CommittedFile,
    found: Vec<Mismatch>,
}

pub(super) fn differences(plan: &Conversions, file: &CommittedFile) -> Vec<Difference> {
    let mut comparison = Comparison { plan, file, found: Vec::new() };
    let mut unclaimed: HashMap<&str, _> =
        file.functions.iter().map(|function| (&*function.name, function)).collect();
    let registered: HashSet<&str> =
        file.registered.iter().map(|entry| entry.function.as_str()).collect();
    for planned in &plan.functions {
        match unclaimed.remove(&*planned.name) {
            Some(committed) => {
                comparison.function(planned, committed, registered.contains(&*planned.name))
            }
            None => {
                let fault = ConversionFault::Missing(planned.name.clone());
                comparison.add(planned, fault, &planned.type_name, &file.register_span);
            }
        }
    }
    let unplanned =
        file.functions.iter().filter(|function| unclaimed.contains_key(&*function.name));
    unplanned.for_each(|function| comparison.unplanned(function));
    comparison.registrations(&registered);
    by_cause(comparison.found)
}

/// A field differs in both directions, and a struct that changes also spoils the casts of all around it.
fn by_cause(mut mismatches: Vec<Mismatch>) -> Vec<Difference> {
    let causes = mismatches.iter().filter(|mismatch| mismatch.follows.is_none());
    let mut explained: HashSet<String> =
        causes.map(|mismatch| mismatch.type_name.clone()).collect();
    // A field that one side lacks is better told from the side that has it.
    mismatches.sort_by_key(|mismatch| mismatch.fault == ConversionFault::NoLongerConverted);
    let gone = mismatches.iter().filter(|mismatch| mismatch.fault == ConversionFault::FieldGone);
    let gone: HashSet<String> = gone.map(|mismatch| mismatch.name.clone()).collect();
    let mut named = HashSet::default();
    mismatches.retain(|mismatch| match &mismatch.follows {
        Some(culprit) => explained.insert(culprit.clone()),
        None if gone.contains(&mismatch.name) && mismatch.fault != ConversionFault::FieldGone => {
            false
        }
        None => named.insert(mismatch.name.clone()),
    });
    let difference = |Mismatch { fault, name, span, source, .. }| {
        SchemeFault::Conversion(fault).at(name, span, source)
    };
    mismatches.into_iter().map(difference).collect()
}

impl Comparison<'_> {
    fn add(
        &mut self,
        planned: &Conversion,
        fault: ConversionFault,
        name: &str,
        span: &Span,
    ) -> &mut Mismatch {
        let mismatch = self.add_named(fault, name, span, planned.site.clone());
        mismatch.type_name.clone_from(&planned.type_name);
        mismatch
    }

    fn add_named(
        &mut self,
        fault: ConversionFault,
        name: &str,
        span: &Span,
        source: Option<Site>,
    ) -> &mut Mismatch {
        let (name, type_name) = (name.to_owned(), name.to_owned());
        self.found.push(Mismatch {
            fault,
            name,
            span: span.clone(),
            source,
            type_name,
            follows: None,
        });
        self.found.last_mut().expect("it was just added")
    }

    fn function(
        &mut self,
        planned: &Conversion,
        committed: &CommittedFunction,
        is_registered: bool,
    ) {
        if planned.from != committed.from || planned.to != committed.to {
            self.add(planned, ConversionFault::Retyped, &planned.type_name, &committed.span);
            return;
        }
        if let Some(span) = &committed.edit {
            self.add(planned, ConversionFault::Edited, &planned.type_name, span);
            return;
        }
        match (&committed.whole_cast, &planned.fields) {
            (Some(span), _) => self.whole_cast(planned, span),
            (None, Fields::Known(fields)) => self.fields(planned, fields, committed),
            (None, Fields::Unknown(Some(names))) => {
                let is_gone = |field: &&CommittedField| {
                    !names.contains(&field.name) && !is_warning(&field.step)
                };
                committed
                    .fields
                    .iter()
                    .filter(is_gone)
                    .for_each(|field| self.stray(planned, field));
            }
            (None, Fields::Unknown(None)) => {}
        }

        let by_hand = self.plan.manual.iter().find(|(name, _)| *name == planned.name);
        let needs_manual = committed.fields.iter().any(|field| is_warning(&field.step));
        match self.file.wrappers.get(&planned.name) {
            Some(span) if let Some((_, site)) = by_hand => {
                self.add(planned, ConversionFault::Redeclared, &planned.name, span).source =
                    Some(site.clone());
            }
            // The generator itself leaves the function out, and the package does not compile until it is written.
            None if !planned.is_manual
                && !needs_manual
                && !self.plan.manual_names.contains(&planned.name) =>
            {
                self.add(planned, ConversionFault::FunctionGone, &planned.name, &committed.span);
            }
            _ if !is_registered && !planned.is_manual => {
                let span = &self.file.register_span;
                self.add(planned, ConversionFault::Unregistered, &planned.name, span);
            }
            _ => {}
        }
    }

    /// `canUseMemoryCopyConversion`.
    fn whole_cast(&mut self, planned: &Conversion, span: &Span) {
        if let Some((fault, culprit)) = cast_fault(&planned.layout) {
            let mismatch = self.add(planned, fault, &planned.type_name, span);
            mismatch.blame(culprit);
            return;
        }
        let Fields::Known(fields) = &planned.fields else { return };
        for field in fields {
            let fault = match field.step {
                Expected::Warning => ConversionFault::NeedsManual,
                Expected::Nothing => ConversionFault::NoLongerConverted,
                _ => continue,
            };
            self.add_field(planned, field, fault, span);
        }
    }

    fn add_field(
        &mut self,
        planned: &Conversion,
        field: &FieldPlan,
        fault: ConversionFault,
        span: &Span,
    ) -> &mut Mismatch {
        let mismatch =
            self.add(planned, fault, &format!("{}.{}", planned.type_name, field.name), span);
        mismatch.source = field.site.clone().or(mismatch.source.take());
        mismatch
    }

    fn fields(
        &mut self,
        planned: &Conversion,
        fields: &[FieldPlan],
        committed: &CommittedFunction,
    ) {
        let mut unclaimed: Vec<&CommittedField> = committed.fields.iter().collect();
        for field in fields {
            let index = unclaimed.iter().position(|written| {
                written.parameter == field.parameter
                    && (written.name == field.name || written.name.is_empty())
            });
            let written = index.map(|index| unclaimed.remove(index));
            let span = written.map_or(&committed.span, |written| &written.span);
            let fault = match (written.map(|written| &written.step), &field.cast) {
                (None, _) if let Some(parameter) = &field.parameter => {
                    Some(ConversionFault::ParameterIgnored(parameter.clone()))
                }
                (Some(Step::Cast(to)), Some((expected, layout))) if expected.may_be_written(to) => {
                    if let Some((fault, culprit)) = cast_fault(layout) {
                        self.add_field(planned, field, fault, span).blame(culprit);
                    }
                    continue;
                }
                // In a query, only a cast can read a list.
                (Some(Step::Nothing), Some((_, Layout::Equal))) => {
                    field.parameter.clone().map(ConversionFault::ParameterIgnored)
                }
                (None, _)
                    if committed.lacks_conversion && agrees(&field.step, &Step::NoConversion) =>
                {
                    None
                }
                (step, _) => fault(&field.step, step.unwrap_or(&Step::Nothing)),
            };
            if let Some(fault) = fault {
                self.add_field(planned, field, fault, span);
            }
        }
        for written in unclaimed {
            // A field whose parameter has another name now is reported already.
            if !fields.iter().any(|field| field.name == written.name) {
                self.stray(planned, written);
            }
        }
    }

    fn stray(&mut self, planned: &Conversion, written: &CommittedField) {
        let fault = match written.step {
            Step::NoPeer | Step::Inconvertible => ConversionFault::StaleWarning,
            _ if written.parameter.is_some() => ConversionFault::NoLongerConverted,
            _ => ConversionFault::FieldGone,
        };
        let name =
            written.parameter.as_ref().filter(|_| written.name.is_empty()).unwrap_or(&written.name);
        self.add(planned, fault, &format!("{}.{name}", planned.type_name), &written.span);
    }

    fn unplanned(&mut self, committed: &CommittedFunction) {
        // `None` if the package has no source.
        let look_up = |side: &GoType| {
            let package =
                self.plan.packages.iter().find(|package| side.is_in(&package.import_path))?;
            Some(package.get(side.name()))
        };
        let sides = [look_up(&committed.from), look_up(&committed.to)];
        let source =
            sides.iter().flatten().flatten().find_map(|declared| GoType::of(declared).site());
        let fault = match sides.iter().flatten().any(Option::is_none) {
            true => ConversionFault::TypeGone,
            false if self.plan.may_convert(committed.to.name()) => return,
            false => ConversionFault::Unwanted,
        };
        self.add_named(fault, committed.to.name(), &committed.span, source);
    }

    /// Those of the functions that are written by hand.
    fn registrations(&mut self, registered: &HashSet<&str>) {
        let (plan, file) = (self.plan, self.file);
        for (name, site) in
            plan.manual.iter().filter(|(name, _)| !registered.contains(name.as_str()))
        {
            let planned = plan.functions.iter().find(|planned| planned.name == *name);
            let mismatch = self.add_named(
                ConversionFault::Unregistered,
                name,
                &file.register_span,
                Some(site.clone()),
            );
            mismatch.follows = planned.map(|planned| planned.type_name.clone());
        }
        let generated: HashSet<&str> =
            file.functions.iter().map(|function| &*function.name).collect();
        for Registration { function: name, is_manual, span } in &file.registered {
            if (*is_manual || !generated.contains(name.as_str()))
                && !plan.manual_names.contains(name)
            {
                self.add_named(ConversionFault::FunctionGone, name, span, None);
            }
        }
    }
}

impl Mismatch {
    fn blame(&mut self, culprit: &Culprit) {
        self.follows = Some(culprit.type_name.clone()).filter(|name| !name.is_empty());
        self.source = culprit.site.clone().or(self.source.take());
    }
}
