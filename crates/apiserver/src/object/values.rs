//! Checks a value against the keywords of its schema, as kube-openapi does.
//!
//! Upstream: kube-openapi's `validation/validate/schema.go` (`SchemaValidator`);
//! apiextensions-apiserver's `apiserver/validation/ratcheting.go`.

use crdvet_golang::fmt::json;
use crdvet_golang::regexp::Pattern;
use crdvet_golang::strconv::quote;
use crdvet_schema::{Keyword, Release, Type};
use foldhash::HashSet;
use serde_json::{Map, Value};

use super::normalize::{has_member, step_into};
use super::numbers::is_nearly_whole;
use super::pairing::{OldItems, is_unchanged};
use super::report::joined;
use super::{ServerStep, Violation, ViolationLog};
use crate::cause::{Complaint, Reason};
use crate::compiled::{Additional, Compiled, SchemaPurpose, Spec, SpecId, Types};
use crate::decode::base64_fault;
use crate::trail::Trail;

/// Checks `value`, forgiving what has not changed since `old`. `inside` names the member of the
/// object that `value` is, for a subresource.
pub(crate) fn check_values(
    id: SpecId,
    value: &Value,
    old: Option<&Value>,
    inside: Option<&str>,
    report: &mut ViolationLog<'_>,
) {
    let base = inside.filter(|_| report.schema.release >= Release::V1_31).unwrap_or(report.base);
    let mut checker = SchemaValidator {
        schema: report.schema,
        base,
        found: Vec::new(),
        failures: 0,
        quiet: false,
        is_release_specific: false,
    };
    if inside.is_some() {
        checker.ratcheted(id, value, old, &Trail::ROOT);
    } else {
        // The metadata that the server sets has no schema, so a whole object never counts as unchanged.
        checker.value(id, value, old, &Trail::ROOT);
    }
    report.is_release_specific |= checker.is_release_specific;
    let mut seen = HashSet::default();
    for mut violation in checker.found.into_iter().filter(|found| seen.insert(found.cause.clone()))
    {
        if let Some(member) = inside {
            violation.path = joined(&Trail::ROOT.field(member).path(), &violation.path);
        }
        report.violations.push(violation);
    }
}

/// Each cause can repeat a long `enum` or pattern, so there is a limit to how many are worded.
const MAX_CAUSES: usize = 1000;

pub(super) struct SchemaValidator<'a> {
    pub schema: &'a Compiled,
    base: &'a str,
    found: Vec<Violation>,
    failures: usize,
    /// While a junctor tries a branch, failures are counted and not worded.
    quiet: bool,
    /// See [`ViolationLog::is_release_specific`].
    pub is_release_specific: bool,
}

/// A value that is being checked.
#[derive(Clone, Copy)]
pub(super) struct ValueSite<'a> {
    pub id: SpecId,
    pub spec: &'a Spec,
    pub at: &'a Trail<'a>,
}

/// How many checks a value has been through. Among failed branches, the server reports the
/// one with the highest score, so this counts as kube-openapi does.
type Score = usize;

impl SchemaValidator<'_> {
    /// Notes a failure. `words` is given kube-openapi's name of the value.
    pub fn fail(
        &mut self,
        site: ValueSite<'_>,
        keyword: Keyword,
        words: impl FnOnce(&str) -> Complaint,
    ) {
        self.note(site, (keyword, 0), true, words);
    }

    /// Notes a failure that the server reports with no field of its own.
    pub fn fail_unplaced(
        &mut self,
        site: ValueSite<'_>,
        keyword: Keyword,
        words: impl FnOnce(&str) -> String,
    ) {
        self.note(site, (keyword, 0), false, |name| Complaint::invalid("", words(name)));
    }

    #[cold]
    #[inline(never)]
    fn note(
        &mut self,
        site: ValueSite<'_>,
        (keyword, index): (Keyword, usize),
        placed: bool,
        words: impl FnOnce(&str) -> Complaint,
    ) {
        self.failures += 1;
        if self.quiet || self.found.len() >= MAX_CAUSES {
            return;
        }
        let name = site.at.dotted();
        let relative = if placed { name.strip_prefix('.').unwrap_or(&name) } else { "" };
        let field = if relative.is_empty() {
            Trail::ROOT.below(self.base)
        } else {
            Trail::ROOT.field(relative).below(self.base)
        };
        let cause = words(&name).at(field, self.schema.release);
        let takes_strings =
            site.spec.declared_type == Some(Type::String) || site.spec.int_or_string;
        self.found.push(Violation {
            denied_by: None,
            wants_string: cause.reason == Reason::TypeInvalid
                && keyword != Keyword::Format
                && takes_strings,
            cause,
            check: ServerStep::Schema,
            path: site.at.path(),
            constraint: self.schema.constraint(site.id, keyword, index),
        });
    }

    fn ratcheted(
        &mut self,
        id: SpecId,
        value: &Value,
        old: Option<&Value>,
        at: &Trail<'_>,
    ) -> Score {
        let (failures, worded) = (self.failures, self.found.len());
        let score = self.value(id, value, old, at);
        if self.failures > failures
            && old.is_some_and(|old| is_unchanged(self.schema, id, value, old))
        {
            self.failures = failures;
            self.found.truncate(worded);
        }
        score
    }

    fn value(&mut self, id: SpecId, value: &Value, old: Option<&Value>, at: &Trail<'_>) -> Score {
        let site = ValueSite { id, spec: &self.schema[id], at };
        let spec = site.spec;
        if value.is_null() {
            return self.null(site);
        }
        let mut score = 4;
        if spec.types != Types::Any || spec.keeps_format {
            score += 1 + Score::from(self.has_type(site, value));
        }
        if spec.not.is_some() || spec.any_of.len() + spec.one_of.len() + spec.all_of.len() > 0 {
            score += self.junctors(site, value);
        }
        match value {
            Value::String(text) => score += self.string(site, text),
            Value::Number(_) => {
                self.number(site, value);
                score += 2;
            }
            Value::Array(items) => score += self.list(site, items, old),
            _ => {}
        }
        self.allowed(site, value);
        if let Value::Object(members) = value {
            score += self.object(site, members, old);
        }
        score
    }

    #[inline(never)]
    fn null(&mut self, site: ValueSite<'_>) -> Score {
        // Go reads null as any type's zero value.
        if self.schema.purpose == SchemaPurpose::Typed {
            return 1;
        }
        let fits = site.spec.nullable || matches!(type_name(site.spec), "" | "null");
        if !fits {
            self.wrong_type(site, type_keyword(site.spec), type_name(site.spec), "null");
        }
        self.allowed(site, &Value::Null);
        fits.into()
    }

    fn has_type(&mut self, site: ValueSite<'_>, value: &Value) -> bool {
        let types = site.spec.types;
        let (value_type, go_format) = match value {
            Value::String(_) => (Type::String, ""),
            Value::Array(_) => (Type::Array, ""),
            Value::Object(_) => (Type::Object, ""),
            Value::Number(number) if number.is_i64() => (Type::Integer, "int64"),
            Value::Number(_) => (Type::Number, "float64"),
            _ => (Type::Boolean, ""),
        };
        if types.admits(value_type)
            || value_type == Type::Integer && types.admits(Type::Number)
            || types.admits(Type::Integer) && value.as_f64().is_some_and(is_nearly_whole)
        {
            return true;
        }
        // 1.36 changed which formats reach the validator.
        self.is_release_specific |= site.spec.format.is_some();
        match site.spec.format.as_deref().filter(|_| site.spec.keeps_format) {
            // With a format, kube-openapi accepts any string or list for a non-numeric type.
            Some(_) if matches!(value_type, Type::String | Type::Array) => {
                let is_numeric = types.admits(Type::Integer) || types.admits(Type::Number);
                if !is_numeric && self.schema.purpose != SchemaPurpose::Typed {
                    return true;
                }
            }
            Some(format) if format != go_format => {
                self.wrong_type(site, type_keyword(site.spec), format, go_format);
                return false;
            }
            _ => {}
        }
        self.wrong_type(site, type_keyword(site.spec), type_name(site.spec), value_type.as_str());
        false
    }

    #[cold]
    fn wrong_type(&mut self, site: ValueSite<'_>, keyword: Keyword, wanted: &str, found: &str) {
        self.fail(site, keyword, |name| {
            Complaint::wrong_type(
                found,
                format!("{name} in body must be of type {wanted}: {}", quote(found)),
            )
        });
    }

    fn allowed(&mut self, site: ValueSite<'_>, value: &Value) {
        let allowed = &site.spec.allowed;
        if allowed.is_empty() || super::choices::is_allowed(site.spec, value) {
            return;
        }
        // In a Go struct, an empty string is a field that is not set.
        if self.schema.purpose == SchemaPurpose::Typed && value == "" {
            return;
        }
        self.fail(site, Keyword::Enum, |_| {
            let text = |choice: &Value| choice.as_str().map_or_else(|| json(choice), str::to_owned);
            Complaint::unsupported(value.clone(), &allowed.iter().map(text).collect::<Vec<_>>())
        });
    }

    fn string(&mut self, site: ValueSite<'_>, text: &str) -> Score {
        let ValueSite { spec, .. } = site;
        let length = || text.chars().count() as i64;
        let invalid = |name: &str, detail: String| {
            Complaint::invalid(text, format!("{name} in body should {detail}"))
        };
        if let Some(max) =
            spec.limits.max_length.filter(|&max| text.len() as i64 > max && length() > max)
        {
            self.fail(site, Keyword::MaxLength, |_| Complaint::too_long(max));
        } else if let Some(min) = spec
            .limits
            .min_length
            .filter(|&min| (text.len() as i64) < min.saturating_mul(4) && length() < min)
        {
            let is_reworded = self.rewords_lower_bounds();
            self.fail(site, Keyword::MinLength, |name| match is_reworded {
                true => Complaint::too_short(min),
                false => invalid(name, format!("be at least {min} chars long")),
            });
        } else if let Some(pattern) = &spec.pattern
            && !spec.matcher().map_or(self.schema.purpose == SchemaPurpose::Typed, |matcher| {
                matcher.is_match(text)
            })
        {
            self.fail(site, Keyword::Pattern, |name| {
                let fault = Pattern::new(pattern)
                    .err()
                    .map(|cause| format!(", but pattern is invalid: {cause}"));
                invalid(name, format!("match '{pattern}{}'", fault.unwrap_or_default()))
            });
        }
        let Some(format) = spec.string_format else { return 1 };
        let fits = match (self.schema.purpose, format.name) {
            (SchemaPurpose::Typed, "byte") => base64_fault(text).is_none(),
            _ => format.accepts(text),
        };
        if !fits {
            self.wrong_type(
                site,
                Keyword::Format,
                spec.format.as_deref().unwrap_or_default(),
                text,
            );
        }
        2
    }

    #[inline(never)]
    fn list(&mut self, site: ValueSite<'_>, items: &[Value], old: Option<&Value>) -> Score {
        let mut score = 2;
        if let Some(id) = site.spec.items {
            let old_items = OldItems::new(site.spec, old);
            for (index, item) in items.iter().enumerate() {
                score += self.ratcheted(id, item, old_items.partner(item), &site.at.index(index));
            }
        }
        let limits = &site.spec.limits;
        self.size(
            site,
            items.len(),
            "items",
            [(Keyword::MinItems, limits.min_items), (Keyword::MaxItems, limits.max_items)],
        );
        if site.spec.unique_items && items.iter().collect::<HashSet<_>>().len() < items.len() {
            self.fail(site, Keyword::UniqueItems, |name| {
                Complaint::invalid("", format!("{name} in body shouldn't contain duplicates"))
            });
        }
        score
    }

    /// From 1.38, `minLength`, `minItems` and `minProperties` have reasons of their own.
    fn rewords_lower_bounds(&mut self) -> bool {
        let is_reworded = self.schema.release >= Release::V1_38;
        self.is_release_specific |= is_reworded;
        is_reworded
    }

    fn size(
        &mut self,
        site: ValueSite<'_>,
        size: usize,
        of: &str,
        [(min_keyword, min), (max_keyword, max)]: [(Keyword, Option<i64>); 2],
    ) {
        if let Some(least) = min.filter(|&least| (size as i64) < least) {
            let is_reworded = self.rewords_lower_bounds();
            self.fail(site, min_keyword, |name| match is_reworded {
                true => Complaint::too_few(size, least),
                false => Complaint::invalid(
                    size,
                    format!("{name} in body should have at least {least} {of}"),
                ),
            });
        }
        if let Some(most) = max.filter(|&most| size as i64 > most) {
            self.fail(site, max_keyword, |_| Complaint::too_many(size, most));
        }
    }

    #[inline(never)]
    fn object(
        &mut self,
        site: ValueSite<'_>,
        members: &Map<String, Value>,
        old: Option<&Value>,
    ) -> Score {
        let ValueSite { spec, at, .. } = site;
        let bounds = [
            (Keyword::MinProperties, spec.limits.min_properties),
            (Keyword::MaxProperties, spec.limits.max_properties),
        ];
        self.size(site, members.len(), "properties", bounds);
        let mut score = 1;
        for (name, member) in members {
            if let Some((id, inner)) = step_into(spec, name, at) {
                let names_the_type = at.is_root() && matches!(name.as_str(), "apiVersion" | "kind");
                let old = old.and_then(|old| old.get(name)).filter(|_| !names_the_type);
                score += self.ratcheted(id, member, old, &inner);
            } else if spec.additional == Additional::Forbidden {
                self.fail(site, Keyword::AdditionalProperties, |parent| {
                    Complaint::invalid(
                        name.as_str(),
                        format!("{parent}.{name} in body is a forbidden property"),
                    )
                });
            }
        }
        for (index, name) in spec.required.iter().enumerate() {
            if !has_member(members, name) {
                let missing = ValueSite { at: &at.field(name), ..site };
                self.note(missing, (Keyword::Required, index), true, |_| Complaint::required(""));
            }
        }
        score
    }

    /// Whether a branch takes the value, and its score.
    fn attempt(&mut self, branch: SpecId, value: &Value, at: &Trail<'_>) -> (bool, Score) {
        let (failures, was_quiet) = (self.failures, self.quiet);
        self.quiet = true;
        let score = self.value(branch, value, None, at);
        let passed = self.failures == failures;
        (self.failures, self.quiet) = (failures, was_quiet);
        (passed, score)
    }

    #[inline(never)]
    fn junctors(&mut self, site: ValueSite<'_>, value: &Value) -> Score {
        let ValueSite { spec, at, .. } = site;
        let mut score = self.alternatives(site, Keyword::AnyOf, &spec.any_of, value)
            + self.alternatives(site, Keyword::OneOf, &spec.one_of, value);
        let mut passed = 0;
        for &branch in &spec.all_of {
            let before = self.failures;
            score += self.value(branch, value, None, at);
            passed += usize::from(self.failures == before);
        }
        if passed < spec.all_of.len() {
            let none = if passed == 0 { ". None validated" } else { "" };
            self.fail_unplaced(site, Keyword::AllOf, |name| {
                format!("{} must validate all the schemas (allOf){none}", quote(name))
            });
        }
        if spec.not.is_some_and(|branch| self.attempt(branch, value, at).0) {
            self.fail_unplaced(site, Keyword::Not, |name| {
                format!("{} must not validate the schema (not)", quote(name))
            });
        }
        score
    }

    fn alternatives(
        &mut self,
        site: ValueSite<'_>,
        junctor: Keyword,
        branches: &[SpecId],
        value: &Value,
    ) -> Score {
        let (mut passed, mut passing_score) = (0, 0);
        let mut closest: Option<(SpecId, Score)> = None;
        for &branch in branches {
            match self.attempt(branch, value, site.at) {
                (true, score) if junctor == Keyword::AnyOf => return score,
                (true, score) => (passed, passing_score) = (passed + 1, score),
                (false, score) if closest.is_none_or(|(_, best)| score > best) => {
                    closest = Some((branch, score))
                }
                (false, _) => {}
            }
        }
        if passed == 1 || branches.is_empty() {
            return passing_score;
        }
        self.fail_unplaced(site, junctor, |name| {
            let name = quote(name);
            let one_of = format!("{name} must validate one and only one schema (oneOf). Found");
            match (junctor, passed) {
                (Keyword::AnyOf, _) => format!("{name} must validate at least one schema (anyOf)"),
                (_, 0) => format!("{one_of} none valid"),
                _ => format!("{one_of} {passed} valid alternatives"),
            }
        });
        match closest.filter(|_| passed == 0) {
            Some((branch, _)) if !self.quiet => self.value(branch, value, None, site.at),
            other => other.map_or(0, |(_, score)| score),
        }
    }
}

impl Types {
    fn admits(self, value_type: Type) -> bool {
        match self {
            Self::Any | Self::Nothing => false,
            Self::One(only) => only == value_type,
            Self::IntOrString => matches!(value_type, Type::Integer | Type::String),
            Self::NumberOrString => matches!(value_type, Type::Number | Type::String),
        }
    }
}

fn type_name(spec: &Spec) -> &str {
    match spec.types {
        Types::Any | Types::Nothing => spec.misspelt_type.as_deref().unwrap_or_default(),
        Types::One(only) => only.as_str(),
        Types::IntOrString => "integer,string",
        Types::NumberOrString => "number,string",
    }
}

fn type_keyword(spec: &Spec) -> Keyword {
    if spec.int_or_string { Keyword::IntOrString } else { Keyword::Type }
}
