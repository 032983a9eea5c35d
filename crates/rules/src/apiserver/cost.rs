//! `apiserver/cel-cost`: the figures that the server keeps to itself, and the bounds that would fit.

use crdvet_apiserver::{Cost, Objection, SizeBound};

use crate::words::grouped;

fn is_total(objection: &Objection<'_>) -> bool {
    objection.cause.detail().starts_with("x-kubernetes-validations")
}

pub(super) fn headline(objection: &Objection<'_>) -> Option<String> {
    let Cost { estimate, limit, .. } = objection.cost.as_ref()?;
    // The estimator saturates when it has lost track of a size.
    let cost = if *estimate >= u64::MAX / 100 {
        "has no bound".to_owned()
    } else {
        format!("is {}", grouped(*estimate))
    };
    let limit = grouped(*limit);
    Some(if is_total(objection) {
        format!("the estimated cost of all this schema's CEL {cost}; the limit is {limit}")
    } else if objection.cause.detail().starts_with("contributed") {
        format!(
            "this expression's estimated cost {cost}, one of the largest parts of too high a total"
        )
    } else {
        format!("this expression's estimated cost {cost}; the limit is {limit}")
    })
}

pub(super) fn label(bound: &SizeBound<'_>) -> String {
    match bound.written {
        None => format!("has no `{}`", bound.keyword),
        Some(_) => format!("at most {} fits", bound.fits),
    }
}

pub(super) fn help(objection: &Objection<'_>, cost: &Cost<'_>) -> String {
    let change = |bound: &SizeBound<'_>| {
        let (keyword, fits, field) = (bound.keyword, bound.fits, bound.schema.field_path());
        match bound.written {
            None => format!("give `{field}` a `{keyword}` of at most {fits}"),
            Some(written) => {
                format!("lower `{keyword}` of `{field}` from {written} to at most {fits}")
            }
        }
    };
    match cost.bounds.as_slice() {
        [] if is_total(objection) => {
            "bound the lists, maps and strings that the costliest rules read or stand in".to_owned()
        }
        [] if cost.estimate >= u64::MAX / 100 => {
            "the rule reads a size that the server cannot trace to the schema, such as that of \
             `string(n)`, `orValue(..)`, `map.key` or `join` after `map`; use the field itself, or \
             `map['key']`"
                .to_owned()
        }
        [] => "no single bound is enough: lower several of the bounds that the rule depends on, or simplify it".to_owned(),
        [only] => change(only),
        several => {
            let changes: Vec<_> = several.iter().map(change).collect();
            format!("{}; a lower bound on one leaves room for a higher one on another", changes.join(", and "))
        }
    }
}
