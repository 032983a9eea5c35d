//! Versions and constraints as Helm reads them (`constraints.go` in Masterminds/semver).

use semver::{Prerelease, Version};

/// Alternatives, each of which must hold in all its parts.
pub struct Constraints(Vec<Vec<Constraint>>);

struct Constraint {
    operator: &'static str,
    version: Version,
    /// How many of its three numbers are written, and are no wildcard.
    stated: usize,
}

/// The longer of two that start alike is first.
const OPERATORS: [&str; 12] = [">=", "=>", "<=", "=<", "!=", "~>", ">", "<", "=", "~", "^", ""];

/// Takes a `v` in front, and a minor or a patch that is left out.
pub fn parse_version(text: &str) -> Option<Version> {
    let has_wildcard = text.split(['-', '+']).next()?.contains(['x', 'X', '*']);
    parse_partial(text).filter(|_| !has_wildcard).map(|(version, _)| version)
}

fn parse_partial(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text).split('+').next()?;
    let (numbers, prerelease) = text.split_once('-').unwrap_or((text, ""));
    let stated = numbers.split('.').take_while(|number| !matches!(*number, "x" | "X" | "*"));
    let stated = stated
        .map(|number| number.parse().ok())
        .collect::<Option<Vec<u64>>>()
        .filter(|stated| stated.len() <= 3)?;
    let [major, minor, patch] =
        [0, 1, 2].map(|position| stated.get(position).copied().unwrap_or(0));
    Some((
        Version { pre: Prerelease::new(prerelease).ok()?, ..Version::new(major, minor, patch) },
        stated.len(),
    ))
}

impl Constraints {
    pub fn parse(text: &str) -> Option<Self> {
        text.split("||").map(parse_all_of).collect::<Option<_>>().map(Self)
    }

    /// A prerelease is allowed only by an alternative that names one.
    pub fn allow(&self, version: &Version) -> bool {
        self.0.iter().any(|parts| {
            (version.pre.is_empty() || parts.iter().any(|part| !part.version.pre.is_empty()))
                && parts.iter().all(|part| part.allows(version))
        })
    }
}

fn parse_all_of(text: &str) -> Option<Vec<Constraint>> {
    let mut parts = Vec::<Constraint>::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let mut operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator))?;
        rest = rest[operator.len()..].trim_start();
        if let Some(after_dash) = rest.strip_prefix("- ") {
            (parts.last_mut()?.operator, operator, rest) = (">=", "<=", after_dash.trim_start());
        }
        let (written, after) = rest.split_at(rest.find([' ', ',']).unwrap_or(rest.len()));
        let (version, stated) = parse_partial(written)?;
        parts.push(Constraint { operator, version, stated });
        rest = after.trim_start_matches([' ', ',']);
    }
    (!parts.is_empty()).then_some(parts)
}

impl Constraint {
    fn allows(&self, version: &Version) -> bool {
        let numbers = |version: &Version| [version.major, version.minor, version.patch];
        let (theirs, ours) = (numbers(version), numbers(&self.version));
        let shares = |count: usize| *version >= self.version && theirs[..count] == ours[..count];
        // With a wildcard, only the numbers before it are compared.
        let order = if self.stated == 3 {
            version.cmp(&self.version)
        } else {
            theirs[..self.stated].cmp(&ours[..self.stated])
        };
        match self.operator {
            ">=" | "=>" => *version >= self.version,
            "<" => *version < self.version,
            ">" => order.is_gt(),
            "<=" | "=<" => order.is_le(),
            "!=" => order.is_ne(),
            "~" | "~>" => {
                shares(if ours == [0; 3] && self.stated == 3 { 0 } else { self.stated.min(2) })
            }
            "^" => shares(
                ours.iter()
                    .position(|number| *number > 0)
                    .map_or(3, |first| first + 1)
                    .min(self.stated),
            ),
            _ if self.stated == 3 => order.is_eq(),
            _ => shares(self.stated),
        }
    }
}
