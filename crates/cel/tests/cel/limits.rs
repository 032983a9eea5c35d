//! No text may panic, overflow a test thread's 2 MB of stack, hang or use up memory.

use crdvet_cel::{Environment, RuleAge};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::widget::{self, Widget};

const LATEST: Environment = Environment::kubernetes(36, RuleAge::Stored);

/// Takes the text through every stage, checked and unchecked, and gives the checked outcome.
fn outcome(text: &str) -> String {
    let flux = Environment::flux();
    if let Ok(Ok(program)) = flux.parse(text).map(|ast| flux.unchecked_program(&ast)) {
        drop(program.evaluate(|_| None, 100_000));
    }
    match widget::compile(LATEST, text) {
        Ok(checked) => {
            checked.max_cost(&Widget);
            widget::evaluate(&checked).0
        }
        Err(issues) => issues.to_string(),
    }
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.to_owned(), close.repeat(depth)].concat()
}

#[test]
fn text_past_a_limit_is_refused() {
    let cases = [
        (nested("(", "1", ")", 40_000), "expression recursion limit exceeded: 250"),
        (nested("[", "1", "]", 40_000), "expression recursion limit exceeded: 250"),
        (nested("{1:", "1", "}", 20_000), "expression recursion limit exceeded: 250"),
        (nested("f(", "1", ")", 30_000), "expression recursion limit exceeded: 250"),
        (nested("a?b:", "c", "", 20_000), "expression recursion limit exceeded: 250"),
        (nested("", "self", ".a", 40_000), "max recursion depth exceeded"),
        (nested("", "self", "[0]", 30_000), "max recursion depth exceeded"),
        (nested("", "1", "+1", 40_000), "max recursion depth exceeded"),
        (nested("a||b&&c==d+e*-f(", "1", ")", 249), "more than 300 levels deep"),
        (nested("", "self.?i", ".optMap(x, x)", 40), "more than 200000 parts"),
        (nested("", "[1]", ".map(x, {x: x})", 40), "a type of more than 1000 parts"),
        (nested("", "1", " ", 100_000), "code point size exceeds limit: size: 100001"),
        (nested("", "size([1]", ".map(x, dyn([x, x]))", 60) + ") > 0", "too large or too deep"),
        (
            nested("", "size([1]", ".map(x, dyn([[[[[[[[x]]]]]]]]))", 60) + ") > 0",
            "too large or too deep",
        ),
        (nested("", "['ab']", ".map(x, x + x)", 60) + " == []", "actual cost limit exceeded"),
        ("lists.range(9223372036854775807) == []".to_owned(), "too large or too deep"),
        ("quantity('1e1000000000').add(1).isInteger()".to_owned(), "too large or too deep"),
        (
            nested("lists.range(99).all(x, ", "true", ")", 9) + " || true",
            "actual cost limit exceeded",
        ),
    ];
    for (text, wanted) in cases {
        let found = outcome(&text);
        assert!(found.contains(wanted), "{text:.60}: {found:.200}");
    }
}

#[test]
fn text_just_within_the_limits_runs() {
    for text in [
        nested("(", "true", ")", 249),
        nested("!(", "true", ")", 248),
        nested("dyn(", "self.b", ")", 249),
        nested("[", "self.i", "]", 247) + " != []",
        nested("{1:", "self.i", "}", 247) + " != {}",
        nested("false?false:", "true", "", 249),
        nested("[1].all(x, ", "true", ")", 140),
        nested("[1].map(x, ", "self.i", ")", 95) + " != []",
        nested("", "self.s", ".trim()", 248) + " != ''",
        nested("", "true", " && true", 12_000),
        nested("!!", "true", "", 40_000),
    ] {
        assert_eq!(outcome(&text), "true", "{text:.60}");
    }
}

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "self", "x", ".s", ".l", ".m", ".?i", ".", ",", "(", ")", "[", "]", "{", "}", "?", ":", "!", "-", "+", "==",
    "&&", "||", " in ", "1", "0x", "1e", "9u", "'é'", "'", "\"\"\"", "\\", "r", "b", "`", "null", "has(", ".all(x,",
    "\n", "//",
];

#[rustfmt::skip]
const OPERANDS: &[&str] = &[
    "self", "self.s", "self.l", "self.set", "self.ports", "self.m", "self.t", "self.?gone", "x", "0", "-1", "3",
    "9223372036854775807", "-9223372036854775808", "1u", "0.0/0.0", "1e308", "''", "'é'", "'%.9e%s'", "'-99:99'",
    "'1.5Gi'", "'::1/64'", "'1.2.3-a'", "b'\\xff'", "null", "true", "[]", "{}", "duration('-1ns')",
];

/// `@` and `#` stand for operands.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "@ + #", "@ - #", "@ % #", "@ / #", "@ == #", "@ < #", "@ in #", "@ || #", "@[#]", "@[?#]", "[@, ?#]", "{@: #}",
    "@ ? # : @", "-@", "has(@.s)", "int(@)", "uint(@)", "string(@)", "timestamp(@)", "@.getHours(#)", "@.map(x, #)",
    "@.exists_one(x, #)", "@.transformMap(x, y, #)", "@.sortBy(x, #)", "@.optMap(x, #)", "@.orValue(#)",
    "@.substring(#)", "@.charAt(#)", "@.lastIndexOf(@, #)", "@.split('', #)", "@.replace(#, @)", "@.format([#, @])",
    "@.findAll(#)", "@.join(#)", "@.slice(0, #)", "@.flatten(#)", "@.sum()", "@.min()", "quantity(@).sub(#)",
    "cidr(@).containsIP(#)", "semver(@, true)", "url(@).getQuery()", "sets.contains(@, #)",
];

fn expression() -> impl Strategy<Value = String> {
    let operand = prop::sample::select(OPERANDS).prop_map(str::to_owned);
    operand.prop_recursive(3, 8, 2, |inner| {
        (prop::sample::select(FORMS), inner.clone(), inner).prop_map(|(form, a, b)| {
            form.replace('@', &format!("dyn({a})")).replace('#', &format!("dyn({b})"))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_has_an_outcome(words in prop::collection::vec(prop::sample::select(WORDS), 0..14)) {
        outcome(&words.concat());
    }

    #[test]
    fn any_call_on_any_values_has_an_outcome(text in expression()) {
        prop_assert!(!outcome(&text).contains("Syntax error"));
    }
}
