//! The conversion of an object to a typed value, which server-side apply begins with.
//!
//! Upstream: structured-merge-diff's `typed/validate.go`.

use crdvet_document::{FieldPath, Step};
use crdvet_golang::fmt::{display, go_syntax, type_name};
use crdvet_schema::Release;
use foldhash::HashSet;
use serde_json::Value;

use super::ApplyFault;
use super::types::{Atom, MergeType, ScalarType};
use crate::cause::{Cause, Reason};
use crate::{Refusal, ServerStep, Violation};

/// Each error repeats its whole path, so there is a limit to how many are worded.
const MAX_ERRORS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Duplicates {
    /// In the live object.
    Allowed,
    Refused,
}

pub(super) struct ConversionError {
    pub fault: ApplyFault,
    pub path: FieldPath,
    /// Starts with the path, as the server prints it.
    pub message: String,
    pub wants_string: bool,
}

impl ConversionError {
    pub fn into_violation(self, heading: &str) -> Violation {
        // The server answers with status 500, and names no causes.
        let cause = Cause::without_field(Reason::Internal, format!("{heading}: {}", self.message));
        Violation {
            wants_string: self.wants_string,
            ..Violation::new(cause, ServerStep::Apply(self.fault), self.path)
        }
    }
}

/// All errors. Of a map's undeclared fields, the server names only one, which it picks at random.
pub(super) fn errors(
    root: MergeType<'_>,
    value: &Value,
    duplicates: Duplicates,
    release: Release,
) -> Vec<ConversionError> {
    let mut walker = ValidatingWalker {
        duplicates,
        release,
        path: FieldPath::default(),
        printed: String::new(),
        errors: Vec::new(),
    };
    walker.visit(root, value);
    walker.errors
}

/// `Ok` if there are no errors.
pub(super) fn refusal(heading: &str, errors: Vec<ConversionError>) -> Result<(), Refusal> {
    let message = match errors.as_slice() {
        [] => return Ok(()),
        [only] => format!("{heading}: {}", only.message),
        several => several
            .iter()
            .fold(format!("{heading}: errors:"), |text, error| text + "\n  " + &error.message),
    };
    let violations = errors.into_iter().map(|error| error.into_violation(heading)).collect();
    Err(Refusal { message, violations })
}

struct ValidatingWalker {
    duplicates: Duplicates,
    release: Release,
    path: FieldPath,
    /// The path as the server prints it, with items by their keys.
    printed: String,
    errors: Vec<ConversionError>,
}

impl ValidatingWalker {
    fn visit(&mut self, of: MergeType<'_>, value: &Value) {
        match (of.atom(value), value) {
            (_, Value::Null) => {}
            (Atom::Scalar(wanted), _) => self.scalar(wanted, value),
            (Atom::List { is_atomic: true }, Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.below(Step::Index(index), &format!("[{index}]"), |walker| {
                        walker.visit(of.item(), item)
                    });
                }
            }
            (Atom::List { .. }, Value::Array(items)) => self.keyed_items(of, items),
            (Atom::Map { .. }, Value::Object(members)) => {
                for (name, member) in members {
                    self.below(Step::Field(name.clone()), &format!(".{name}"), |walker| {
                        match of.member(name) {
                            Some(of) => walker.visit(of, member),
                            None => walker.fail(
                                ApplyFault::UndeclaredField,
                                "field not declared in schema",
                                false,
                            ),
                        }
                    });
                }
            }
            (Atom::List { .. }, _) => self.unexpected("list", value),
            (Atom::Map { .. }, _) => self.unexpected("map", value),
        }
    }

    fn scalar(&mut self, wanted: ScalarType, value: &Value) {
        match wanted {
            ScalarType::Numeric if !value.is_number() => {
                let detail = format!("expected numeric (int or float), got {}", type_name(value));
                self.fail(ApplyFault::WrongType, &detail, false);
            }
            ScalarType::String if !value.is_string() => {
                let detail = format!(
                    "expected string, got &value.valueUnstructured{{Value:{}}}",
                    go_syntax(value)
                );
                self.fail(ApplyFault::WrongType, &detail, true);
            }
            ScalarType::Boolean if !value.is_boolean() => self.unexpected("boolean", value),
            ScalarType::Untyped if value.is_array() || value.is_object() => {
                self.unexpected("any scalar", value)
            }
            _ => {}
        }
    }

    fn keyed_items(&mut self, list: MergeType<'_>, items: &[Value]) {
        let (mut seen, release, duplicates) = (HashSet::default(), self.release, self.duplicates);
        for (index, item) in items.iter().enumerate() {
            // The server names the list in these errors. We point at the item, which is the line to
            // edit.
            let mut blame = |fault, detail: String| {
                self.below(Step::Index(index), "", |walker| walker.fail(fault, &detail, false))
            };
            let key = match list.checked_key(item, release) {
                Ok(key) => key.to_string(),
                Err((fault, detail)) => return blame(fault, format!("element {index}: {detail}")),
            };
            if duplicates == Duplicates::Refused && !seen.insert(key.clone()) {
                blame(ApplyFault::RepeatedKey, format!("duplicate entries for key {key}"));
            }
            self.below(Step::Index(index), &key, |walker| walker.visit(list.item(), item));
        }
    }

    fn below(&mut self, step: Step, printed: &str, visit: impl FnOnce(&mut Self)) {
        let length = self.printed.len();
        self.path.push(step);
        self.printed.push_str(printed);
        visit(self);
        self.printed.truncate(length);
        self.path.pop();
    }

    fn unexpected(&mut self, wanted: &str, value: &Value) {
        self.fail(
            ApplyFault::WrongType,
            &format!("expected {wanted}, got &{{{}}}", display(value)),
            false,
        );
    }

    fn fail(&mut self, fault: ApplyFault, detail: &str, wants_string: bool) {
        if self.errors.len() < MAX_ERRORS {
            let message = format!("{}: {detail}", self.printed);
            self.errors.push(ConversionError {
                fault,
                path: self.path.clone(),
                message,
                wants_string,
            });
        }
    }
}
