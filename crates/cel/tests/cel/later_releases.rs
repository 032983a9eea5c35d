//! The lists extension. No recorded server takes it in a new rule, so these follow cel-go's source.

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
