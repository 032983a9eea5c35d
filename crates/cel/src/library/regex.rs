//! `matches`, `find` and `findAll`.
//!
//! Upstream: cel-go's `common/types/string.go` (`Match`); k8s.io/apiserver's
//! `cel/library/regex.go`.

use Type::{Bool, Int, String as Str};
use crdvet_golang::regexp::Pattern;

use super::{Library, Registry, strings, unsupported};
use crate::cost::{Charge, ServerCharge};
use crate::environment::CelGo;
use crate::{EvalResult, Type, Value};

pub(super) fn declare(registry: &mut Registry) {
    registry.function("matches", &[Str, Str], Bool, matches).only_in(CelGo::Until0_26).shared();
    registry
        .function("matches", &[Str, Str], Bool, matches)
        .only_in(CelGo::From0_29)
        .costs(Charge::Matches)
        .shared();
    registry.method("matches", &[Str, Str], Bool, matches).costs(Charge::Matches).shared();

    registry.library(Library::Kubernetes);
    registry
        .method("find", &[Str, Str], Str, |args| late(PatternSearch::Find, args))
        .server_costs(ServerCharge::Find);
    for parameters in [&[Str, Str][..], &[Str, Str, Int]] {
        let overload = registry.method("findAll", parameters, Type::list(Str), |args| {
            late(PatternSearch::FindAll, args)
        });
        overload.server_costs(ServerCharge::Find);
    }
}

/// A function whose second operand is a pattern.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PatternSearch {
    Matches,
    Find,
    FindAll,
}

impl PatternSearch {
    pub fn named(function: &str) -> Option<Self> {
        match function {
            "matches" => Some(Self::Matches),
            "find" => Some(Self::Find),
            "findAll" => Some(Self::FindAll),
            _ => None,
        }
    }

    pub fn run<'a>(self, pattern: &Pattern, args: &[Value<'a>]) -> EvalResult<'a> {
        let text = args[0].text()?;
        Ok(match self {
            Self::Matches => pattern.is_match(text).into(),
            Self::Find => text.part(pattern.find(text).unwrap_or_default()).into(),
            Self::FindAll => {
                let found = pattern.find_all(text).take(strings::limit(args.get(2))?);
                found.map(|part| text.part(part).into()).collect::<Vec<Value>>().into()
            }
        })
    }
}

fn matches<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    if args[0].as_str().is_none() {
        return unsupported("matches", &args[0]);
    }
    PatternSearch::Matches
        .run(&Pattern::new(args[1].text()?).map_err(|error| error.to_string())?, args)
}

/// Searches with a pattern that is not a literal, and so is compiled at run time.
fn late<'a>(search: PatternSearch, args: &[Value<'a>]) -> EvalResult<'a> {
    search.run(
        &Pattern::new(args[1].text()?).map_err(|error| format!("Illegal regex: {error}"))?,
        args,
    )
}
