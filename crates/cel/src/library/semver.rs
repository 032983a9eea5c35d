//! Semantic versions.
//!
//! Upstream: k8s.io/apiserver's `cel/library/semverlib.go`.

use std::cmp::Ordering;

use Type::{Bool, Int, String as Str};
use crdvet_golang::strconv::{parse_uint, quote};

use super::{Implementation, Library, Registry};
use crate::cost::ServerCharge;
use crate::value::Extension;
use crate::{EvalError, Opaque, Type, Value};

const SEMVER: Type = Type::Opaque(Opaque::Semver);

#[derive(Debug)]
pub struct Semver {
    numbers: [u64; 3],
    prerelease: Vec<Identifier>,
}

/// A number sorts before any word.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identifier {
    Number(u64),
    Word(String),
}

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Semver);
    let make: Implementation = |args| Ok(Extension::Semver(parse(args)?).into());
    for parameters in [&[Str][..], &[Str, Bool]] {
        registry.function("semver", parameters, SEMVER, make).server_costs(ServerCharge::Parse);
        let overload =
            registry.function("isSemver", parameters, Bool, |args| Ok(parse(args).is_ok().into()));
        overload.server_costs(ServerCharge::Parse);
    }
    registry
        .method("isGreaterThan", &[SEMVER, SEMVER], Bool, |args| Ok(order(args)?.is_gt().into()));
    registry.method("isLessThan", &[SEMVER, SEMVER], Bool, |args| Ok(order(args)?.is_lt().into()));
    registry
        .method("compareTo", &[SEMVER, SEMVER], Int, |args| Ok(Value::Int(order(args)? as i64)));
    registry.method("major", &[SEMVER], Int, |args| {
        Ok(Value::Int(semver(&args[0])?.numbers[0] as i64))
    });
    registry.method("minor", &[SEMVER], Int, |args| {
        Ok(Value::Int(semver(&args[0])?.numbers[1] as i64))
    });
    registry.method("patch", &[SEMVER], Int, |args| {
        Ok(Value::Int(semver(&args[0])?.numbers[2] as i64))
    });
}

fn semver<'v>(value: &'v Value<'_>) -> Result<&'v Semver, EvalError> {
    if let Extension::Semver(version) = value.extension()? {
        Ok(version)
    } else {
        Err(EvalError::no_overload())
    }
}

fn order(args: &[Value<'_>]) -> Result<Ordering, EvalError> {
    Ok(semver(&args[0])?.compare(semver(&args[1])?))
}

fn parse(args: &[Value<'_>]) -> Result<Semver, EvalError> {
    let text = args[0].text()?;
    let is_lenient = args.get(1).and_then(Value::as_bool) == Some(true);
    Ok(if is_lenient { Semver::parse(&normalized(text)?)? } else { Semver::parse(text)? })
}

/// Without a leading `v` or leading zeros, and with all three numbers.
fn normalized(text: &str) -> Result<String, String> {
    let trim = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        trimmed if trimmed.starts_with(|c: char| c.is_ascii_digit()) => trimmed.to_owned(),
        trimmed => format!("0{trimmed}"),
    };
    let mut parts: Vec<_> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim).collect();
    if parts.len() < 3 && parts.last().is_some_and(|last| last.contains(['+', '-'])) {
        return Err("short version cannot contain PreRelease/Build meta data".to_owned());
    }
    parts.resize(3, "0".to_owned());
    Ok(parts.join("."))
}

impl Semver {
    /// The errors are those of the Go package that the server uses.
    fn parse(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("Version string empty".to_owned());
        }
        let [major, minor, rest] = text.splitn(3, '.').collect::<Vec<_>>()[..] else {
            return Err("No Major.Minor.Patch elements found".to_owned());
        };
        let (rest, build) = split(rest, '+');
        let (patch, prerelease) = split(rest, '-');
        let numbers = [number("Major", major)?, number("Minor", minor)?, number("Patch", patch)?];
        let prerelease = prerelease.map(Identifier::parse).collect::<Result<_, _>>()?;
        for part in build {
            word(part, "Build meta data")?;
        }
        Ok(Self { numbers, prerelease })
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let rank = |version: &Self| (version.numbers, version.prerelease.is_empty());
        rank(self).cmp(&rank(other)).then_with(|| self.prerelease.cmp(&other.prerelease))
    }
}

/// What stands before the mark, and the dotted parts after it.
fn split(text: &str, mark: char) -> (&str, impl Iterator<Item = &str>) {
    let (before, after) =
        text.split_once(mark).map_or((text, None), |(before, after)| (before, Some(after)));
    (before, after.into_iter().flat_map(|after| after.split('.')))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(name: &str, text: &str) -> Result<u64, String> {
    if !is_digits(text) {
        return Err(format!(
            "Invalid character(s) found in {} number {}",
            name.to_lowercase(),
            quote(text)
        ));
    }
    unpadded(&format!("{name} number"), text)
}

fn unpadded(what: &str, digits: &str) -> Result<u64, String> {
    if digits.len() > 1 && digits.starts_with('0') {
        return Err(format!("{what} must not contain leading zeroes {}", quote(digits)));
    }
    parse_uint(digits).map_err(|error| error.to_string())
}

fn word(text: &str, what: &str) -> Result<(), String> {
    if text.is_empty() {
        return Err(format!("{what} is empty"));
    }
    if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Err(format!(
            "Invalid character(s) found in {} {}",
            what.to_lowercase(),
            quote(text)
        ));
    }
    Ok(())
}

impl Identifier {
    fn parse(text: &str) -> Result<Self, String> {
        word(text, "Prerelease")?;
        if is_digits(text) {
            return unpadded("Numeric PreRelease version", text).map(Self::Number);
        }
        Ok(Self::Word(text.to_owned()))
    }
}
