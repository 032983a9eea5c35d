//! sprig's functions on strings. Those that a CRD's text may pass through keep its sources and its holes.

use crdvet_golang::regexp::Pattern;

use super::super::semver::{Constraints, parse_version};
use super::{Call, Exactly, Map, Outcome, Row, Text, Unknowable, Value, WRONG_TYPE};

pub(super) const ROWS: &[Row] = &[
    ("indent", Exactly(2), |call| indent(call, "")),
    ("nindent", Exactly(2), |call| indent(call, "\n")),
    ("trim", Exactly(1), |call| keep(call, 0, str::trim)),
    ("trimAll", Exactly(2), trim_all),
    ("trimall", Exactly(2), trim_all),
    ("trimPrefix", Exactly(2), |call| {
        let prefix = call.string(0)?;
        keep(call, 1, |text| text.strip_prefix(prefix).unwrap_or(text))
    }),
    ("trimSuffix", Exactly(2), |call| {
        let suffix = call.string(0)?;
        keep(call, 1, |text| text.strip_suffix(suffix).unwrap_or(text))
    }),
    ("replace", Exactly(3), |call| {
        let (old, new, text) = (call.string(0)?, call.string(1)?, call.string(2)?);
        call.afford(new.len().saturating_mul(text.matches(old).count()))?;
        Ok(if old.is_empty() {
            text.replace(old, new).into()
        } else {
            call.text(2)?.replace(old, new).into()
        })
    }),
    ("trunc", Exactly(2), |call| {
        let (length, text) = (call.integer(0)?, call.string(1)?);
        let kept = text.len().min(usize::try_from(length.unsigned_abs()).unwrap_or(usize::MAX));
        part(text.get(if length < 0 { text.len() - kept..text.len() } else { 0..kept }))
    }),
    ("substr", Exactly(3), |call| {
        let text = call.string(2)?;
        let end = usize::try_from(call.integer(1)?).map_or(text.len(), |end| end.min(text.len()));
        part(text.get(usize::try_from(call.integer(0)?).unwrap_or(0)..end))
    }),
    ("upper", Exactly(1), |call| Ok(ascii(call)?.to_ascii_uppercase().into())),
    ("lower", Exactly(1), |call| Ok(ascii(call)?.to_ascii_lowercase().into())),
    ("title", Exactly(1), |call| {
        let words = ascii(call)?.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        Ok(words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect::<String>().into())
    }),
    ("nospace", Exactly(1), |call| Ok(ascii(call)?.split_whitespace().collect::<String>().into())),
    ("repeat", Exactly(2), |call| {
        let (count, text) = (call.count(0)?, call.string(1)?);
        call.afford(count.saturating_mul(text.len()))?;
        Ok(text.repeat(count).into())
    }),
    ("contains", Exactly(2), |call| Ok(call.string(1)?.contains(call.string(0)?).into())),
    ("hasPrefix", Exactly(2), |call| Ok(call.string(1)?.starts_with(call.string(0)?).into())),
    ("hasSuffix", Exactly(2), |call| Ok(call.string(1)?.ends_with(call.string(0)?).into())),
    ("splitList", Exactly(2), |call| Ok(call.string(1)?.split(separator(call)?).collect())),
    ("split", Exactly(2), |call| Ok(numbered(call.string(1)?.split(separator(call)?)))),
    ("splitn", Exactly(3), |call| {
        Ok(numbered(call.string(2)?.splitn(call.count(1)?, separator(call)?)))
    }),
    ("base", Exactly(1), |call| part(plain_path(call)?.rsplit('/').next())),
    ("dir", Exactly(1), |call| {
        part(
            plain_path(call)?
                .rsplit_once('/')
                .map_or(Some("."), |(folder, _)| Some(folder).filter(|folder| !folder.is_empty())),
        )
    }),
    ("ext", Exactly(1), |call| {
        let name = call.string(0)?.rsplit('/').next().unwrap_or_default();
        Ok(name.rfind('.').map_or("", |dot| &name[dot..]).into())
    }),
    ("regexMatch", Exactly(2), |call| Ok(pattern(call)?.is_match(call.string(1)?).into())),
    ("regexFind", Exactly(2), |call| {
        Ok(pattern(call)?.find(call.string(1)?).unwrap_or_default().into())
    }),
    ("regexFindAll", Exactly(3), |call| {
        Ok(pattern(call)?
            .find_all(call.string(1)?)
            .take(usize::try_from(call.integer(2)?).unwrap_or(usize::MAX))
            .collect())
    }),
    ("regexSplit", Exactly(3), |call| match (between_matches(call)?, call.integer(2)?) {
        (parts, ..0) if !pattern(call)?.is_match("") => Ok(parts.into_iter().collect()),
        _ => Err(Unknowable::Unmodelled),
    }),
    ("regexReplaceAllLiteral", Exactly(3), replace_matches),
    // The model of patterns has no groups.
    ("regexReplaceAll", Exactly(3), |call| {
        if call.string(2)?.contains('$') {
            Err(Unknowable::Unmodelled)
        } else {
            replace_matches(call)
        }
    }),
    ("semverCompare", Exactly(2), |call| {
        let (constraints, version) =
            (Constraints::parse(call.string(0)?), parse_version(call.string(1)?));
        Ok(constraints
            .zip(version)
            .map(|(constraints, version)| constraints.allow(&version))
            .ok_or(WRONG_TYPE)?
            .into())
    }),
    ("semver", Exactly(1), |call| {
        let version = parse_version(call.string(0)?).ok_or(WRONG_TYPE)?;
        let numbers =
            [("Major", version.major), ("Minor", version.minor), ("Patch", version.patch)];
        let fields =
            Map::from_iter(numbers.map(|(name, number)| (name, Value::Integer(number as i64))));
        fields.set("Prerelease", version.pre.as_str());
        fields.0.borrow_mut().others = Some(Unknowable::Unmodelled);
        Ok(fields.into())
    }),
];

fn indent(call: &mut Call<'_, '_>, start: &str) -> Outcome {
    let (padding, text) = (" ".repeat(call.count(0)?), call.text(1)?);
    call.afford(padding.len() * text.string.lines().count())?;
    let mut indented = Text::plain(format!("{start}{padding}"));
    indented.append(&text.replace("\n", &format!("\n{padding}")));
    Ok(indented.into())
}

/// The part of an argument that `pick` gives. It cuts at the ends, so those must be known unless it cuts space.
fn keep(call: &Call<'_, '_>, position: usize, pick: impl Fn(&str) -> &str) -> Outcome {
    let text = call.text(position)?;
    let ends = [text.pieces().first(), text.pieces().last()];
    if let Some(cause) =
        ends.into_iter().flatten().find_map(|piece| piece.unknowable()).filter(|_| position > 0)
    {
        return Err(cause);
    }
    let kept = pick(&text.string);
    let start = offset_of(kept, &text.string);
    Ok(text.part(start..start + kept.len()).into())
}

/// `part` is a slice of `whole`.
fn offset_of(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

fn trim_all(call: &mut Call<'_, '_>) -> Outcome {
    let cut = call.string(0)?;
    keep(call, 1, |text| text.trim_matches(|c| cut.contains(c)))
}

/// Go would cut a character in two, or fail.
fn part(text: Option<&str>) -> Outcome {
    text.map(Value::from).ok_or(Unknowable::Unmodelled)
}

fn ascii<'a>(call: &Call<'a, '_>) -> Result<&'a str, Unknowable> {
    Some(call.string(0)?).filter(|text| text.is_ascii()).ok_or(Unknowable::Unmodelled)
}

fn separator<'a>(call: &Call<'a, '_>) -> Result<&'a str, Unknowable> {
    Some(call.string(0)?).filter(|separator| !separator.is_empty()).ok_or(Unknowable::Unmodelled)
}

/// One that `path.Clean` leaves as it is.
fn plain_path<'a>(call: &Call<'a, '_>) -> Result<&'a str, Unknowable> {
    let is_plain = |path: &&str| {
        path.strip_prefix('/')
            .unwrap_or(path)
            .split('/')
            .all(|name| !matches!(name, "" | "." | ".."))
    };
    Some(call.string(0)?).filter(is_plain).ok_or(Unknowable::Unmodelled)
}

fn numbered<'t>(parts: impl Iterator<Item = &'t str>) -> Value {
    Map::from_iter(parts.enumerate().map(|(index, part)| (format!("_{index}"), part.into()))).into()
}

fn pattern(call: &Call<'_, '_>) -> Result<Pattern, Unknowable> {
    Pattern::new(call.string(0)?).map_err(|_| WRONG_TYPE)
}

fn between_matches<'a>(call: &Call<'a, '_>) -> Result<Vec<&'a str>, Unknowable> {
    let (text, mut parts, mut start) = (call.string(1)?, Vec::new(), 0);
    for found in pattern(call)?.find_all(text) {
        parts.push(&text[start..offset_of(found, text)]);
        start = offset_of(found, text) + found.len();
    }
    parts.push(&text[start..]);
    Ok(parts)
}

fn replace_matches(call: &mut Call<'_, '_>) -> Outcome {
    let (parts, new) = (between_matches(call)?, call.string(2)?);
    call.afford(parts.len().saturating_mul(new.len()))?;
    Ok(parts.join(new).into())
}
