//! A shortcut gives the machine's result and cost, or none.

use crdvet_cel::{CheckedExpression, Environment, RuleAge};

use crate::widget::{self, evaluate, evaluate_by_shortcut};

const TESTS: &[&str] = &[
    "self.b ? false : true",
    "self.b",
    "has(self.gone)",
    "has(self.t)",
    "has(self.o.a__dash__b)",
    "has(self.ports[1].n)",
    "self.s == 'héllo wörld'",
    "self.s != self.o.__namespace__",
    "self.s == ''",
    "self.l[1] in ['a', 'z']",
    "self.i == 3",
    "self.i + size(self.s) > self.l.size()",
    "(self.b ? self.i : 0) + (self.i < 0 ? 1 : self.ports[0].big.size()) <= 4",
    "self.s.startsWith('hé')",
    "self.s.endsWith('a suffix of some length')",
    "self.s.contains('llo wörld, and more')",
    "self.s.matches('^h.+d$')",
    "matches(self.s, '^x')",
    "self.ints.all(n, n > 1)",
    "self.ints.all(n, n >= 1)",
    "self.l.exists(x, x == 'a')",
    "self.l.exists(x, x == 'c')",
    "self.ports.all(p, self.ports.exists_one(q, p.name == q.name))",
    "self.ports.filter(p, p.big.exists(p, p == 'a')).size() != 1",
    "size(self.ints.filter(n, true)) == 3",
];

fn compiled(minor: u32, rule: &str) -> CheckedExpression {
    widget::compile(Environment::kubernetes(minor, RuleAge::Stored), rule).unwrap()
}

#[test]
fn it_agrees_with_the_machine() {
    let joined = TESTS.iter().flat_map(|a| {
        TESTS.iter().flat_map(move |b| {
            [
                format!("({a}) && !({b})"),
                format!("({a}) || ({b})"),
                format!("({a}) == ({b})"),
                format!("({a}) ? ({b}) : ({a})"),
            ]
        })
    });
    for rule in joined {
        for minor in [34, 37] {
            let checked = compiled(minor, &rule);
            assert_eq!(
                evaluate_by_shortcut(&checked, 1_000_000),
                Some(evaluate(&checked)),
                "1.{minor}: {rule}"
            );
        }
    }
}

#[test]
fn it_gives_up_on_an_error_and_past_the_limit() {
    for rule in ["self.gone == 'x' || true", "self.l[3] == 'x'", "self.i + 9223372036854775807 > 0"]
    {
        assert_eq!(evaluate_by_shortcut(&compiled(34, rule), 1_000_000), None, "{rule}");
    }
    let checked = compiled(34, "self.ints.all(n, n >= 1)");
    let (_, cost) = evaluate(&checked);
    assert!(evaluate_by_shortcut(&checked, cost).is_some());
    assert_eq!(evaluate_by_shortcut(&checked, cost - 1), None);
}
