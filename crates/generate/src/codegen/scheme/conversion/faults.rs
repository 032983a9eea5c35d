//! Whether one value is converted as it should be, and what is wrong if it is not.

use super::super::types::GoType;
use super::committed::Step;
use super::memory::{Culprit, Layout};
use super::{ConversionFault, Expected, function_name};

pub(super) fn cast_fault(layout: &Layout) -> Option<(ConversionFault, &Culprit)> {
    match layout {
        Layout::Equal | Layout::Unknown(_) => None,
        Layout::Differs(culprit) => {
            Some((ConversionFault::WrongCast(culprit.type_name.clone()), culprit))
        }
        Layout::Manual(function, culprit) => {
            Some((ConversionFault::Bypasses(function.clone()), culprit))
        }
    }
}

pub(super) fn is_warning(step: &Step) -> bool {
    matches!(step, Step::NoPeer | Step::Inconvertible)
}

pub(super) fn fault(expected: &Expected, written: &Step) -> Option<ConversionFault> {
    Some(match (expected, written) {
        _ if agrees(expected, written) => return None,
        (Expected::Nothing, Step::NoPeer | Step::Inconvertible) => ConversionFault::StaleWarning,
        (Expected::Nothing, _) => ConversionFault::NoLongerConverted,
        (Expected::Warning, Step::Nothing) => ConversionFault::NeedsManual,
        (_, Step::Nothing | Step::NoPeer | Step::Inconvertible) => ConversionFault::Dropped,
        (Expected::Call(function), Step::Assign(_) | Step::Each(..)) => {
            ConversionFault::Bypasses(function.clone())
        }
        _ => ConversionFault::Retyped,
    })
}

pub(super) fn agrees(expected: &Expected, written: &Step) -> bool {
    match (expected, written) {
        (Expected::Nothing, Step::Nothing)
        | (Expected::Warning, Step::NoPeer | Step::Inconvertible)
        | (Expected::NoConversion, Step::NoConversion) => true,
        (Expected::Assign { is_identical, .. }, Step::Assign(None)) => *is_identical,
        (Expected::Assign { to, .. }, Step::Assign(Some(written))) => to.may_be_written(written),
        (Expected::Call(function), Step::Call(called)) => function == called,
        (Expected::Each { made, element }, Step::Each(written, filling)) => {
            made.may_be_written(written) && agrees(element, filling)
        }
        (Expected::Unknown { from, to }, written) => may_convert(written, from, to),
        (Expected::Anything { may_be_dropped }, written) => {
            *may_be_dropped || !matches!(written, Step::Nothing)
        }
        _ => false,
    }
}

/// Whether a step can be right for two types of which one has no source.
fn may_convert(written: &Step, from: &GoType, to: &GoType) -> bool {
    match written {
        Step::Nothing | Step::NoPeer => false,
        Step::Inconvertible | Step::NoConversion => from != to,
        // Either may be an alias of the other.
        Step::Assign(None) => from.may_be_written(to) && to.may_be_written(from),
        Step::Assign(Some(written)) | Step::Cast(written) | Step::Each(written, _) => {
            to.may_be_written(written)
        }
        Step::Call(function) => *function == function_name(from, to),
    }
}
