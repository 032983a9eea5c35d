//! What no recorded server has, and so follows the source of cel-go and of k8s.io/apiserver.

use crdvet_cel::{Environment, RuleAge};

use crate::widget::{self, Widget};

#[test]
fn lists_extension_comes_with_1_35() {
    // The rule, its estimate, its result and its cost at run time.
    let cases = [
        ("self.ints.sort() == [1, 2, 3]", 1824, "true", 32),
        ("self.l.reverse()[0] == 'c'", 34, "true", 19),
        ("self.ints.slice(1, 3) == [1, 2]", 26, "true", 16),
        ("(self.ints + self.ints).distinct().size() == 3", 7218, "true", 90),
        ("[self.ints, [4]].flatten() == [3, 1, 2, 4]", 46, "true", 26),
        ("lists.range(3) == [0, 1, 2]", 25, "true", 15),
    ];
    for (rule, estimate, result, cost) in cases {
        let compile = |minor, age| widget::compile(Environment::kubernetes(minor, age), rule);
        assert!(
            compile(34, RuleAge::New).is_err() && compile(34, RuleAge::Stored).is_ok(),
            "{rule}"
        );
        let checked = compile(35, RuleAge::New).unwrap();
        assert_eq!(checked.max_cost(&Widget), estimate, "{rule}");
        assert_eq!(widget::evaluate(&checked), (result.to_owned(), cost), "{rule}");
    }
}

#[test]
fn sort_by_orders_by_the_key() {
    let rule = "self.ports.sortBy(p, p.n).map(p, p.name).join(' ')";
    let checked = widget::compile(Environment::kubernetes(35, RuleAge::New), rule).unwrap();
    assert_eq!(widget::evaluate(&checked).0, "dns http");
}

#[test]
fn release_1_37_changes_what_compiles() {
    let compiles =
        |rule, minor, age| widget::compile(Environment::kubernetes(minor, age), rule).is_ok();
    for (rule, in_1_36, in_1_37) in [
        ("duration(self.ints[0]) > duration('0s')", true, false),
        ("{'a-b': 1}.`a-b` == 1", false, true),
        ("self.ints.includes(1)", false, false),
    ] {
        assert_eq!(
            [36, 37].map(|minor| compiles(rule, minor, RuleAge::New)),
            [in_1_36, in_1_37],
            "{rule}"
        );
    }
    assert!(compiles("self.ints.includes(1)", 37, RuleAge::Stored));
}

#[test]
fn release_1_37_changes_results_and_costs() {
    let in_both = |rule| {
        [36, 37].map(|minor| {
            widget::compile(Environment::kubernetes(minor, RuleAge::Stored), rule).unwrap()
        })
    };
    let results = |rule| in_both(rule).map(|checked| widget::evaluate(&checked).0);
    assert_eq!(results("'ab'.indexOf('', 9)"), ["9", "2"]);
    let [before, after] = results("lists.range(-1).size()");
    assert!(
        before == "0" && after.contains("lists.range: size must be non-negative, got -1"),
        "{after}"
    );
    for rule in ["timestamp(0).getHours('+01:60')", "dyn(2).orValue(3)"] {
        let [before, after] = results(rule);
        assert!(before == "2" && after != "2", "{rule}: {before}, {after}");
    }
    let estimates = |rule| in_both(rule).map(|checked| checked.max_cost(&Widget));
    let [method, _] = estimates("self.l[0].matches('^[a-z]+[0-9]*$')");
    let [before, after] = estimates("matches(self.l[0], '^[a-z]+[0-9]*$')");
    assert!(before < method && after == method);
    assert_eq!(
        in_both("'a text of more than twenty letters'.startsWith('a')")
            .map(|checked| widget::evaluate(&checked).1),
        [4, 1]
    );
}
