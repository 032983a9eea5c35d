//! Methods of strings. Positions count code points.
//!
//! Upstream: cel-go's `ext/strings.go`.

use Type::{Bool, Int, String as Str};

use super::{Implementation, Library, Registry, within_limit};
use crate::cost::{Charge, ServerCharge};
use crate::environment::CelGo;
use crate::value::fail;
use crate::{EvalError, EvalResult, Type, Value};

pub(super) fn declare(registry: &mut Registry) {
    let contains: Implementation = |args| Ok(args[0].text()?.contains(&**args[1].text()?).into());
    registry.method("contains", &[Str, Str], Bool, contains).costs(Charge::Contains).shared();
    let affixes: [(&str, Implementation); 2] = [
        ("startsWith", |args| Ok(args[0].text()?.starts_with(&**args[1].text()?).into())),
        ("endsWith", |args| Ok(args[0].text()?.ends_with(&**args[1].text()?).into())),
    ];
    for (name, run) in affixes {
        for cel_go in [CelGo::Until0_26, CelGo::From0_29] {
            registry
                .method(name, &[Str, Str], Bool, run)
                .only_in(cel_go)
                .costs(Charge::Affix(cel_go))
                .shared();
        }
    }
    let searches: [(&str, Implementation, Implementation); 2] = [
        ("indexOf", index_of, |args| within_text(args, index_of)),
        ("lastIndexOf", last_index_of, |args| within_text(args, last_index_of)),
    ];
    for (name, older, newer) in searches {
        registry.method(name, &[Str, Str], Int, older).server_costs(ServerCharge::Traverse);
        for (cel_go, run) in [(CelGo::Until0_26, older), (CelGo::From0_29, newer)] {
            registry
                .method(name, &[Str, Str, Int], Int, run)
                .only_in(cel_go)
                .server_costs(ServerCharge::Traverse);
        }
    }
    let rewrites: [(&str, Implementation); 3] = [
        ("lowerAscii", |args| Ok(args[0].text()?.to_ascii_lowercase().into())),
        ("upperAscii", |args| Ok(args[0].text()?.to_ascii_uppercase().into())),
        ("trim", |args| args[0].text().map(|text| text.part(text.trim()).into())),
    ];
    for (name, run) in rewrites {
        registry.method(name, &[Str], Str, run).server_costs(ServerCharge::Rewrite);
    }
    // Each of these also comes without its last parameter.
    let mut both = |name, parameters: &[Type], result: Type, run: Implementation, charge| {
        registry
            .method(name, &parameters[..parameters.len() - 1], result.clone(), run)
            .server_costs(charge);
        registry.method(name, parameters, result, run).server_costs(charge);
    };
    both("replace", &[Str, Str, Str, Int], Str, replace, ServerCharge::Replace);
    both("split", &[Str, Str, Int], Type::list(Str), split, ServerCharge::Split);
    both("substring", &[Str, Int, Int], Str, substring, ServerCharge::Rewrite);
    both("join", &[Type::list(Str), Str], Str, join, ServerCharge::Join);
    registry.method("charAt", &[Str, Int], Str, char_at);
    registry.function("strings.quote", &[Str], Str, quote).costs(Charge::Quote);

    registry.library(Library::LatestStrings);
    registry.method("reverse", &[Str], Str, |args| {
        Ok(args[0].text()?.chars().rev().collect::<String>().into())
    });
}

/// An optional count, where a negative one means no limit.
pub(super) fn limit(count: Option<&Value<'_>>) -> Result<usize, EvalError> {
    Ok(usize::try_from(count.map_or(Ok(-1), Value::int)?).unwrap_or(usize::MAX))
}

/// The byte at which this code point starts; one past the last is the end.
fn byte_at(text: &str, position: i64) -> Option<usize> {
    let starts = text.char_indices().map(|(byte, _)| byte);
    starts.chain([text.len()]).nth(position.try_into().ok()?)
}

fn out_of_range(position: i64) -> EvalError {
    format!("index out of range: {position}").into()
}

fn char_at<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (text, position) = (args[0].text()?, args[1].int()?);
    let start = byte_at(text, position).ok_or_else(|| out_of_range(position))?;
    Ok(text.slice(start..text.ceil_char_boundary(start + 1)).into())
}

fn substring<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (text, start) = (args[0].text()?, args[1].int()?);
    let end = args.get(2).map(Value::int).transpose()?;
    if let Some(end) = end.filter(|&end| start > end) {
        return fail!("invalid substring range. start: {start}, end: {end}");
    }
    let byte = |position| byte_at(text, position).ok_or_else(|| out_of_range(position));
    Ok(text.slice(byte(start)?..end.map_or(Ok(text.len()), byte)?).into())
}

fn index_of<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let from = args.get(2).map_or(Ok(0), Value::int)?;
    search(args, from, |text, wanted, byte| Some(byte + text[byte..].find(wanted)?))
}

fn last_index_of<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let from = match args.get(2) {
        Some(from) => from.int()?,
        None => {
            (args[0].text()?.chars().count() as i64 - i64::from(!args[1].text()?.is_empty())).max(0)
        }
    };
    search(args, from, |text, wanted, byte| {
        text[..text.floor_char_boundary(byte + wanted.len())].rfind(wanted)
    })
}

/// From cel-go 0.29, the search for an empty string never returns an offset past the end.
fn within_text<'a>(args: &[Value<'a>], search: Implementation) -> EvalResult<'a> {
    let length = args[0].text()?.chars().count() as i64;
    match args[2].int()? {
        offset @ ..0 => Err(out_of_range(offset)),
        _ => Ok(search(args)?.int()?.min(length).into()),
    }
}

fn search<'a>(
    args: &[Value<'a>],
    from: i64,
    find: fn(&str, &str, usize) -> Option<usize>,
) -> EvalResult<'a> {
    let (text, wanted) = (args[0].text()?, args[1].text()?);
    if wanted.is_empty() {
        return Ok(from.into());
    }
    if from < 0 {
        return Err(out_of_range(from));
    }
    let found = byte_at(text, from)
        .filter(|&byte| byte < text.len())
        .and_then(|byte| find(text, wanted, byte));
    Ok(found.map_or(Value::Int(-1), |byte| text[..byte].chars().count().into()))
}

fn replace<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (text, old, new) = (args[0].text()?, &**args[1].text()?, args[2].text()?);
    let count = text.matches(old).take(limit(args.get(3))?).count();
    within_limit(count.saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, count).into())
}

fn split<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (text, separator, most) = (args[0].text()?, &**args[1].text()?, limit(args.get(2))?);
    within_limit(text.len().min(most).saturating_mul(8))?;
    if !separator.is_empty() {
        return Ok(text
            .splitn(most, separator)
            .map(|part| text.part(part).into())
            .collect::<Vec<Value>>()
            .into());
    }
    let starts: Vec<_> = text.char_indices().map(|(byte, _)| byte).take(most).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    Ok(starts
        .iter()
        .zip(ends)
        .map(|(&start, end)| text.slice(start..end).into())
        .collect::<Vec<Value>>()
        .into())
}

fn join<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let separator = args.get(1).and_then(Value::as_str).unwrap_or_default();
    let mut joined = String::new();
    for (index, item) in args[0].list()?.iter().enumerate() {
        let item = item?;
        joined.push_str(if index > 0 { separator } else { "" });
        joined.push_str(item.text().map_err(|_| format!("join: invalid input: {item}"))?);
        within_limit(joined.len())?;
    }
    Ok(joined.into())
}

fn quote<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    const SPECIAL: &str = "\x07\x08\x0c\n\r\t\x0b\\\"";
    const LETTERS: &[u8] = b"abfnrtv\\\"";
    let mut quoted = String::from('"');
    for character in args[0].text()?.chars() {
        match SPECIAL.find(character) {
            Some(index) => quoted.extend(['\\', LETTERS[index].into()]),
            None => quoted.push(character),
        }
    }
    Ok((quoted + "\"").into())
}
