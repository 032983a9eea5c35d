//! `apiserver/cel-cost`: the estimates that the server does not print, and the bounds that would fit.

use crdvet_apiserver::{Cost, CrdFault, Objection, SizeBound};

use crate::words::grouped;

/// The estimator saturates when it has lost track of a size.
fn is_unbounded(cost: &Cost<'_>) -> bool {
    cost.estimate >= u64::MAX / 100
}

pub(super) fn headline(objection: &Objection<'_>) -> Option<String> {
    let cost = objection.cost.as_ref()?;
    let amount = if is_unbounded(cost) {
        "has no bound".to_owned()
    } else {
        format!("is {}", grouped(cost.estimate))
    };
    let limit = grouped(cost.limit);
    Some(match objection.fault {
        CrdFault::SchemaCost => {
            format!("the estimated cost of all this schema's CEL {amount}; the limit is {limit}")
        }
        CrdFault::CostContribution => format!(
            "this expression's estimated cost {amount}, a large part of a total that is over the limit"
        ),
        _ => format!("this expression's estimated cost {amount}; the limit is {limit}"),
    })
}

pub(super) fn label(bound: &SizeBound<'_>) -> String {
    match bound.written {
        None => format!("has no `{}`", bound.keyword),
        Some(_) => format!("at most {} fits", bound.fits),
    }
}

pub(super) fn help(objection: &Objection<'_>) -> String {
    let Some(cost) = &objection.cost else { return String::new() };
    match cost.bounds.as_slice() {
        [] => without_fitting_bounds(&objection.fault, cost).to_owned(),
        [only] => change(only),
        several => {
            let changes = several.iter().map(change).collect::<Vec<_>>().join(", and ");
            format!("{changes}; lowering one bound leaves room to raise another")
        }
    }
}

fn change(bound: &SizeBound<'_>) -> String {
    let (keyword, fits, field) = (bound.keyword, bound.fits, bound.schema.field_path());
    match bound.written {
        None => format!("give `{field}` a `{keyword}` of at most {fits}"),
        Some(written) => format!("lower `{keyword}` of `{field}` from {written} to at most {fits}"),
    }
}

fn without_fitting_bounds(fault: &CrdFault, cost: &Cost<'_>) -> &'static str {
    if *fault == CrdFault::SchemaCost {
        "bound the lists, maps and strings that the costliest rules read, and those around the rules"
    } else if is_unbounded(cost) {
        "the server knows no size for `string(n)`, `orValue(..)`, `map.key` or `join` after `map`; \
         use the field itself, or `map['key']`"
    } else {
        "no single bound is enough: lower several of the bounds that the rule depends on, or \
         simplify it"
    }
}
