//! Random policies, bindings and objects.
//!
//! The server runs policies in no fixed order, so a trial has at most one of each kind, with one binding that
//! finds at most one parameter.

use crdvet_apiserver::policy::PolicyKind;
use fastrand::Rng;
use serde_json::{Value, json};

use super::expressions::Expressions;
use super::fixture::GROUP;

pub struct RandomPolicies {
    rng: Rng,
    /// `None` if the server has no mutating policies.
    mutating_version: Option<&'static str>,
}

impl RandomPolicies {
    pub fn new(seed: u64, mutating_version: Option<&'static str>) -> Self {
        Self { rng: Rng::with_seed(seed), mutating_version }
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// Sets a field once in so many times.
    fn maybe(
        &mut self,
        odds: usize,
        object: &mut Value,
        field: &str,
        value: impl FnOnce(&mut Self) -> Value,
    ) {
        if self.rng.usize(..odds) == 0 {
            object[field] = value(self);
        }
    }

    fn maybe_one_of(&mut self, odds: usize, object: &mut Value, field: &str, choices: Value) {
        self.maybe(odds, object, field, |random| {
            random.pick(choices.as_array().map_or(&[], Vec::as_slice))
        });
    }

    pub fn pump(&mut self, trial: usize) -> Value {
        let (mut labels, mut spec) = (json!({"trial": trial.to_string()}), json!({}));
        self.maybe_one_of(2, &mut labels, "tier", json!(["gold", "free"]));
        let choices = json!({
            "litres": [0, 2, 5, 60],
            "site": ["a", "north"],
            "ratio": [2, 2.5],
            "paused": [true, false],
            "tags": [[], ["a"], ["a", "b"]],
            "zones": [["a", "b"], ["b", "a"]],
            "ports": [[{"name": "a", "port": 443}], [{"name": "b"}, {"name": "a", "port": 80, "protocol": "UDP"}]],
            "settings": [{"a/b": "gold"}, {"c": "d"}],
            "extra": [{}, {"list": [1]}],
        });
        for (field, values) in choices.as_object().into_iter().flatten() {
            if self.rng.u8(..4) > 0 {
                self.maybe_one_of(1, &mut spec, field, values.clone());
            }
        }
        let metadata = json!({"name": self.pick(&["a", "b"]), "namespace": self.pick(&["north", "south"]), "labels": labels});
        let mut pump = json!({"apiVersion": format!("{GROUP}/v1"), "kind": "Pump", "metadata": metadata, "spec": spec});
        self.maybe(2, &mut pump, "status", |_| json!({"phase": "a"}));
        pump
    }

    pub fn stored_pump(&mut self, trial: usize) -> Value {
        let mut pump = self.pump(trial);
        pump["metadata"]["name"] = format!("stored-{trial}").into();
        pump
    }

    /// Each policy is followed by its binding.
    pub fn policies(&mut self, trial: usize) -> Vec<Value> {
        let mutating = self.mutating_version.filter(|_| self.rng.bool());
        let mut all = Vec::new();
        if mutating.is_none() || self.rng.bool() {
            all.extend(self.bound_policy(PolicyKind::Validating, "v1", trial));
        }
        if let Some(version) = mutating {
            all.extend(self.bound_policy(PolicyKind::Mutating, version, trial));
        }
        all
    }

    fn bound_policy(&mut self, kind: PolicyKind, version: &str, trial: usize) -> [Value; 2] {
        let name = format!("trial-{trial}");
        let mut constraints = self.match_resources(kind);
        constraints["resourceRules"] = json!([self.rule(kind)]);
        constraints["objectSelector"]["matchLabels"]["trial"] = trial.to_string().into();
        let (mut policy, mut binding) =
            (json!({"matchConstraints": constraints}), json!({"policyName": name}));
        self.maybe_one_of(3, &mut policy, "failurePolicy", json!(["Ignore", "Ignore", "Fail"]));
        self.maybe(3, &mut policy, "paramKind", |random| {
            let version = random.pick(&["v1", "v1", "v1", "v2", "v2", "v3"]);
            json!({"apiVersion": format!("{GROUP}/{version}"), "kind": random.pick(&["Limit", "Quota"])})
        });
        self.add_expressions(kind, &mut policy);
        self.maybe(4, &mut binding, "matchResources", |random| random.match_resources(kind));
        if self.rng.u8(..5) > 0 {
            binding["paramRef"] = self.param_ref();
        }
        if kind == PolicyKind::Validating {
            self.maybe_one_of(
                1,
                &mut binding,
                "validationActions",
                json!([["Deny"], ["Deny", "Audit"], ["Warn"], ["Warn"], ["Audit"]]),
            );
        } else {
            policy["reinvocationPolicy"] = self.pick(&["Never", "IfNeeded"]).into();
        }
        [("", policy), ("Binding", binding)].map(|(suffix, spec)| {
            let (api_version, kind) = (format!("{}/{version}", PolicyKind::GROUP), format!("{}{suffix}", kind.as_str()));
            json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
        })
    }

    fn add_expressions(&mut self, kind: PolicyKind, policy: &mut Value) {
        let mut cel = Expressions {
            rng: &mut self.rng,
            has_params: !policy["paramKind"].is_null(),
            has_variables: false,
        };
        let conditions = 0..cel.rng.usize(..6).saturating_sub(3);
        policy["matchConditions"] = conditions
            .map(|index| json!({"name": format!("c{index}"), "expression": cel.test()}))
            .collect();
        if cel.rng.bool() {
            policy["variables"] = json!([{"name": "number", "expression": cel.number()}, {"name": "text", "expression": cel.text()}]);
            cel.has_variables = true;
        }
        let steps = 0..cel.rng.usize(1..3);
        if kind == PolicyKind::Mutating {
            let mutation = |_| match cel.rng.bool() {
                true => {
                    json!({"patchType": "JSONPatch", "jsonPatch": {"expression": cel.json_patch()}})
                }
                false => {
                    json!({"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": cel.apply_configuration()}})
                }
            };
            policy["mutations"] = steps.map(mutation).collect();
            return;
        }
        let validation = |_| match cel.rng.u8(..4) {
            0 => json!({"expression": cel.test()}),
            1 => json!({"expression": cel.test(), "message": " not so ", "reason": "Forbidden"}),
            2 => json!({"expression": cel.test(), "messageExpression": cel.message()}),
            _ => {
                json!({"expression": cel.test(), "messageExpression": cel.message(), "message": "plain"})
            }
        };
        policy["validations"] = steps.map(validation).collect();
        if cel.rng.u8(..6) == 0 {
            policy["auditAnnotations"] = json!([{"key": "note", "valueExpression": format!("{} ? 'yes' : 'no'", cel.test())}]);
        }
    }

    fn match_resources(&mut self, kind: PolicyKind) -> Value {
        let mut resources = json!({});
        self.maybe_one_of(4, &mut resources, "matchPolicy", json!(["Exact", "Equivalent"]));
        self.maybe(5, &mut resources, "namespaceSelector", Self::selector);
        self.maybe(5, &mut resources, "objectSelector", Self::selector);
        self.maybe(3, &mut resources, "resourceRules", |random| json!([random.rule(kind)]));
        self.maybe(8, &mut resources, "excludeResourceRules", |random| json!([random.rule(kind)]));
        resources
    }

    fn rule(&mut self, kind: PolicyKind) -> Value {
        let last = if kind == PolicyKind::Mutating { "UPDATE" } else { "DELETE" };
        let mut rule =
            json!({"apiGroups": [GROUP], "apiVersions": [self.pick(&["v1", "v2", "*"])]});
        self.maybe_one_of(
            1,
            &mut rule,
            "operations",
            json!([["*"], ["CREATE", "UPDATE"], ["CREATE", "UPDATE"], ["CREATE", last], [last]]),
        );
        self.maybe_one_of(
            1,
            &mut rule,
            "resources",
            json!([["pumps"], ["pumps"], ["*"], ["pumps/*"], ["*/*"], ["pumps", "*/status"]]),
        );
        self.maybe_one_of(8, &mut rule, "scope", json!(["*", "Namespaced", "Cluster"]));
        self.maybe(12, &mut rule, "resourceNames", |_| json!(["a"]));
        rule
    }

    fn selector(&mut self) -> Value {
        let requirement = match self.pick(&["In", "NotIn", "Exists", "DoesNotExist"]) {
            operator @ ("In" | "NotIn") => {
                json!({"key": "tier", "operator": operator, "values": ["gold"]})
            }
            operator => json!({"key": "tier", "operator": operator}),
        };
        json!({"matchExpressions": [requirement]})
    }

    fn param_ref(&mut self) -> Value {
        let mut reference = match self.rng.bool() {
            true => json!({"name": self.pick(&["low", "low", "high"])}),
            false => json!({"selector": self.selector()}),
        };
        reference["parameterNotFoundAction"] = self.pick(&["Allow", "Deny"]).into();
        self.maybe_one_of(4, &mut reference, "namespace", json!(["north", "south"]));
        reference
    }

    /// A copy with one part of its `spec` removed, repeated or replaced.
    pub fn damaged(&mut self, object: &Value) -> Value {
        let mut copy = object.clone();
        self.damage(&mut copy["spec"]);
        copy
    }

    fn damage(&mut self, value: &mut Value) {
        let goes_deeper = self.rng.u8(..6) > 0;
        match value {
            Value::Object(members) if !members.is_empty() => {
                let name = self.pick(&Vec::from_iter(members.keys().cloned()));
                match self.rng.u8(..8) {
                    _ if goes_deeper => self.damage(&mut members[&name]),
                    0 => _ = members.insert("surplus".to_owned(), 1.into()),
                    _ => _ = members.remove(&name),
                }
            }
            Value::Array(items) if !items.is_empty() => {
                let index = self.rng.usize(..items.len());
                match goes_deeper && self.rng.u8(..4) > 0 {
                    true => self.damage(&mut items[index]),
                    false => items.push(items[index].clone()),
                }
            }
            _ => {
                let texts = [
                    "",
                    " ",
                    "*",
                    "*/*",
                    "a/b/c",
                    "A b",
                    "a\nb",
                    "1",
                    "null",
                    "in",
                    "object.spec",
                    "self.x",
                    "variables.x",
                    "Object{}",
                ];
                *value = if self.rng.u8(..12) == 0 { 7.into() } else { self.pick(&texts).into() };
            }
        }
    }
}
