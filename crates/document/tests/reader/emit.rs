use crdvet_document::to_yaml;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{only, read};

#[test]
fn writes_block_style_with_the_type_first() {
    let value = json!({
        "a": [{"on": "yes", "v": "1.20"}, [], ["=", 1e21]],
        "kind": "K",
        "text": "one\n\n  two\n",
        "apiVersion": "v1",
    });
    let expected = r#"apiVersion: v1
kind: K
a:
- "on": "yes"
  v: "1.20"
- []
- - "="
  - 1.0e+21
text: |
  one

    two
"#;
    assert_eq!(to_yaml(&value), expected);
}

fn text() -> impl Strategy<Value = String> {
    let words = [
        "on", "y", "~", "1.20", "=", "<<", "a", " ", "\n", "\n", ": ", " #", "---", "'", "\"", "\t",
    ];
    let part = prop_oneof![
        9 => prop::sample::select(words.to_vec()).prop_map(String::from),
        2 => any::<char>().prop_map(String::from),
        1 => Just("k".repeat(600)),
    ];
    prop::collection::vec(part, 0..5).prop_map(|parts| parts.concat())
}

fn value() -> impl Strategy<Value = Value> {
    let fraction =
        any::<f64>().prop_filter("a float on the server", |f| f.fract() != 0.0 || f.abs() > 1e19);
    let leaf = prop_oneof![
        1 => any::<Option<bool>>().prop_map(Value::from),
        1 => any::<i64>().prop_map(Value::from),
        1 => fraction.prop_map(Value::from),
        5 => text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn yaml_and_json_read_back_the_same(value in value()) {
        let value = json!({"spec": value});
        let (yaml, json) = (read(&to_yaml(&value)), read(&value.to_string()));
        prop_assert_eq!(&only(&yaml).to_value(), &value);
        prop_assert_eq!(&only(&json).to_value(), &value);
        prop_assert!(only(&yaml).same_value(only(&json)));
        prop_assert_eq!(only(&yaml).json_len(), crdvet_golang::fmt::json(&value).len());
    }
}
