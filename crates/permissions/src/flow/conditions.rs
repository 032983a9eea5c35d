//! Conditions, as far as settings and constants decide them.

use crdvet_gosource::syntax::{Expr, ExprKind, Operator};

use super::Frame;
use crate::guard::{Guard, Test, Truth, is_on};
use crate::value::{Atom, Value};

const OF_UNKNOWN_SETTING: Truth = Truth { holds: Guard::UNKNOWN, fails: Guard::UNKNOWN };
/// It has its zero value, unless reflection has set it.
const OF_UNWRITTEN: Truth = Truth { holds: Guard::UNKNOWN, fails: Guard::ALWAYS };

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn condition(&mut self, expression: &'a Expr<'a>) -> Truth {
        let value = self.value(expression);
        self.truth(&value)
    }

    pub(crate) fn truth(&mut self, value: &Value) -> Truth {
        self.test(value, &Test::IsOn)
    }

    pub(crate) fn test(&mut self, value: &Value, test: &Test) -> Truth {
        let has_setting = value.has_setting();
        let is_written = value.atoms().any(|atom| atom != Atom::Unwritten);
        let mut either = Truth { holds: Guard::NEVER, fails: Guard::NEVER };
        for (atom, guard) in value.entries() {
            let truth = match (atom, test) {
                (Atom::Setting(setting), _) => self.analysis.guards.test(setting, test),
                (Atom::UnknownSetting, _) if value.has_known_setting() => continue,
                (Atom::UnknownSetting, _) => OF_UNKNOWN_SETTING,
                // Beside a setting, this is the default that it replaces.
                _ if has_setting && guard == Guard::ALWAYS => continue,
                (Atom::Unwritten, _) if is_written => continue,
                (Atom::Unwritten, Test::Equals(text)) if text.is_empty() => OF_UNWRITTEN.negated(),
                (Atom::Unwritten, _) => OF_UNWRITTEN,
                (Atom::Bool(holds), _) => Truth::of_constant(holds),
                (Atom::Text(text), Test::IsOn) if has_setting => {
                    Truth::of_constant(is_on(&self.analysis.texts[text.0]))
                }
                (Atom::Text(text), Test::Equals(wanted)) if has_setting => {
                    Truth::of_constant(self.analysis.texts[text.0] == *wanted)
                }
                _ => Truth::OF_DATA,
            };
            let guards = &mut self.analysis.guards;
            let [holds, fails] = [truth.holds, truth.fails].map(|part| guards.all(guard, part));
            either.holds = guards.any(either.holds, holds);
            either.fails = guards.any(either.fails, fails);
        }
        if value.is_empty() { Truth::OF_DATA } else { either }
    }

    pub(super) fn both(&mut self, left: Truth, right: Truth) -> Truth {
        let guards = &mut self.analysis.guards;
        Truth {
            holds: guards.all(left.holds, right.holds),
            fails: guards.any(left.fails, right.fails),
        }
    }

    pub(crate) fn equality(&mut self, left: &Value, right: &Value) -> Truth {
        for (subject, constant) in [(left, right), (right, left)] {
            if *constant == Atom::Bool(true).into() {
                return self.truth(subject);
            } else if *constant == Atom::Bool(false).into() {
                return self.truth(subject).negated();
            } else if (subject.has_setting() || *subject == Atom::Unwritten.into())
                && let Some(text) = self.analysis.text_of(constant)
            {
                return self.test(subject, &Test::Equals(text.to_owned()));
            } else if subject.has(Atom::UnknownSetting) {
                return OF_UNKNOWN_SETTING;
            } else if *subject == Atom::Unwritten.into() && constant.is_empty() {
                return OF_UNWRITTEN.negated();
            } else if constant.is_empty() && !subject.is_empty() {
                // It is not nil only under the guards of what it may be.
                let guards = &mut self.analysis.guards;
                let fails =
                    subject.entries().fold(Guard::NEVER, |any, (_, it)| guards.any(any, it));
                return Truth { holds: Guard::ALWAYS, fails };
            }
        }
        Truth::OF_DATA
    }

    pub(super) fn binary(&mut self, operator: Operator, operands: &'a [Expr<'a>]) -> Value {
        if matches!(operator, Operator::And | Operator::Or) {
            return self.logical(operator == Operator::Or, operands).into();
        }
        let values: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
        let truth = match (operator, operands, &values[..]) {
            (Operator::Plus, ..) => return self.concatenation(&values),
            (
                Operator::Equal | Operator::NotEqual | Operator::Greater | Operator::LessOrEqual,
                [length, zero],
                [subject, _],
            ) if is_length(length) && is_zero(zero) => {
                let empty = Atom::Text(self.analysis.text("")).into();
                self.equality(subject, &empty)
            }
            (Operator::Equal | Operator::NotEqual, _, [left, right]) => self.equality(left, right),
            _ => Truth::OF_DATA,
        };
        // No length is below zero, so `<= 0` means `== 0`.
        if matches!(operator, Operator::Equal | Operator::LessOrEqual) {
            truth.into()
        } else {
            truth.negated().into()
        }
    }

    /// `a || b` is read as `!(!a && !b)`. An operand runs only if those before it leave the outcome open.
    fn logical(&mut self, is_or: bool, operands: &'a [Expr<'a>]) -> Truth {
        let flip = |truth: Truth| if is_or { truth.negated() } else { truth };
        let (outer, mut all) = (self.guard, Truth::of_constant(true));
        for operand in operands {
            self.guard = self.analysis.guards.all(outer, all.holds);
            let truth = flip(self.condition(operand));
            all = self.both(all, truth);
        }
        self.guard = outer;
        flip(all)
    }

    fn concatenation(&mut self, parts: &[Value]) -> Value {
        const LONGEST: usize = 253;
        let whole: Option<String> = parts.iter().map(|part| self.analysis.text_of(part)).collect();
        let whole = whole.filter(|whole| whole.len() <= LONGEST);
        whole.map_or_else(Value::opaque, |whole| Atom::Text(self.analysis.text(&whole)).into())
    }
}

fn is_length(expression: &Expr<'_>) -> bool {
    expression.call().is_some_and(|(function, _)| function.name() == Some("len"))
}

fn is_zero(expression: &Expr<'_>) -> bool {
    matches!(expression.kind, ExprKind::Literal(_, "0"))
}
