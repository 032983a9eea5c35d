//! Requests that may tell a policy from its mutants: those of the suite's cases, varied by what the policy names.

use std::sync::Arc;

use crdvet_apiserver::construct::{Constructor, Hints};
use crdvet_apiserver::policy::{Cluster, Policy};
use crdvet_cel::{Ast, Expr, ExprId};
use crdvet_document::FieldPath;
use foldhash::HashSet;
use serde_json::{Value, json};

use super::requester::{authorizer_of, user_info};
use super::witness::Answer;
use super::{PassingCase, PolicyWitness};
use crate::case::{ObjectChange, Script};

/// So many cases are varied, in so many ways each.
const MOST_CASES: usize = 12;
const MOST_OBJECTS: usize = 150;
const MOST_WORDS: usize = 12;

pub(super) struct Probes<'p, 'a, 't> {
    /// Each with the case that it comes from, and the answer of the policy as it is.
    answered: Vec<(&'p PassingCase<'a, 't>, Script<'t>, Answer)>,
    /// The expressions of the policy that some probe gets to.
    reached: HashSet<usize>,
}

impl<'p, 'a, 't> Probes<'p, 'a, 't> {
    pub fn around(cases: &'p [PassingCase<'a, 't>], cluster: &Cluster, position: usize) -> Self {
        let vocabulary = Vocabulary::of(cluster, &cluster.policies()[position]);
        // A witness is written without `initialCRDPatches`.
        let cases = || cases.iter().filter(|case| case.patched.is_none());
        let as_they_are = cases().map(|case| (case, requests_of(case)));
        let stride = cases().count().div_ceil(MOST_CASES).max(1);
        let varied = cases().step_by(stride).flat_map(|case| {
            vocabulary.variations(case).into_iter().map(move |script| (case, script))
        });
        let mut probes = Self { answered: Vec::new(), reached: HashSet::default() };
        for (case, script) in as_they_are.chain(varied) {
            let Some(answer) = case.play(&script) else { continue };
            let reached = answer.reached.iter().filter(|reached| reached.policy == position);
            probes.reached.extend(reached.map(|reached| reached.expression));
            if let Some(answer) = Answer::of(answer) {
                probes.answered.push((case, script, answer));
            }
        }
        // A case that pins an error of evaluation teaches least.
        probes.answered.sort_by_key(|(.., answer)| answer.is_accident());
        probes
    }

    /// With `None`, whether any expression is reached.
    pub fn reach(&self, expression: Option<usize>) -> bool {
        expression.map_or(!self.reached.is_empty(), |expression| self.reached.contains(&expression))
    }

    pub fn witness(&self, mutated: &Arc<Cluster>) -> Option<PolicyWitness> {
        self.answered.iter().find_map(|(case, script, original)| {
            let changed = Answer::of(case.play(&script.through(mutated))?)?;
            PolicyWitness::telling_apart(script, original, &changed)
        })
    }
}

/// What a case sends, with no expectation, and with a patch or an apply as the update that it comes to.
fn requests_of<'t>(case: &PassingCase<'_, 't>) -> Script<'t> {
    let script = case.script;
    let change = script.change.clone().map(|change| match change {
        ObjectChange::Patch(patch, _) => ObjectChange::Replace(
            crate::patch::object(&script.initial, &patch).unwrap_or_else(|| script.initial.clone()),
        ),
        ObjectChange::Apply(object) => ObjectChange::Replace(object),
        other => other,
    });
    Script {
        initial: script.initial.clone(),
        change,
        admission: script.admission.clone(),
        ..Script::default()
    }
}

/// What a policy's expressions and parameters mention.
struct Vocabulary {
    hints: Hints,
    /// Its strings, and the keys that it selects from labels and annotations.
    words: Vec<String>,
    namespaces: Vec<String>,
    /// All its expressions.
    text: String,
}

impl Vocabulary {
    fn of(cluster: &Cluster, policy: &Policy) -> Self {
        let (mut hints, mut words, mut text) = (Hints::default(), Vec::new(), String::new());
        for expression in &policy.expressions {
            hints.add_rule(&expression.text);
            text += &expression.text;
            if let Some(ast) = expression.ast() {
                add_words(ast, ast.root(), &mut words);
            }
        }
        for params in cluster.params_for(policy) {
            add_scalars(&params["spec"], &mut hints);
            add_scalars(&params["data"], &mut hints);
        }
        words.truncate(MOST_WORDS);
        let namespaces = cluster.namespace_names().take(MOST_WORDS).map(str::to_owned).collect();
        Self { hints, words, namespaces, text }
    }

    fn variations<'t>(&self, case: &PassingCase<'_, 't>) -> Vec<Script<'t>> {
        let base = requests_of(case);
        let (object, constructor) = (base.last_object().clone(), Constructor::new(case.last));
        let mut objects = self.metadata_variations(&object);
        objects.extend(
            constructor.variations(&object, &FieldPath::default(), &self.hints).take(MOST_OBJECTS),
        );
        let with =
            |initial: &Value, change| Script { initial: initial.clone(), change, ..base.clone() };
        let mut scripts = Vec::new();
        if self.text.contains("request.operation") || self.text.contains("oldObject") {
            let changes =
                [None, Some(ObjectChange::Replace(object.clone())), Some(ObjectChange::Delete)];
            scripts.extend(changes.map(|change| with(&object, change)));
        }
        for varied in objects {
            match &base.change {
                Some(ObjectChange::Replace(_)) => {
                    scripts.push(with(&base.initial, Some(ObjectChange::Replace(varied.clone()))));
                    scripts.push(with(&varied, base.change.clone()));
                }
                other => scripts.push(with(&varied, other.clone())),
            }
        }
        scripts.extend(self.requester_variations(&base));
        scripts
    }

    fn metadata_variations(&self, object: &Value) -> Vec<Value> {
        let with = |field: &str, value: Value| {
            let mut changed = object.clone();
            changed["metadata"][field] = value;
            changed
        };
        let mut all = Vec::new();
        if self.text.contains("namespace") {
            all.extend(
                self.namespaces
                    .iter()
                    .chain(&self.words)
                    .map(|name| with("namespace", json!(name))),
            );
        }
        if self.text.contains(".name") {
            let names = self
                .words
                .iter()
                .flat_map(|word| [word.clone(), format!("{word}a"), format!("a{word}")]);
            all.extend(names.map(|name| with("name", json!(name))));
        }
        for field in ["labels", "annotations"].into_iter().filter(|field| self.text.contains(field))
        {
            all.push(with(field, json!({"other": "other"})));
            for key in &self.words {
                let values = self.words.iter().map(String::as_str).chain(["other"]);
                all.extend(values.map(|value| with(field, json!({key: value}))));
            }
        }
        all
    }

    fn requester_variations<'t>(&self, base: &Script<'t>) -> Vec<Script<'t>> {
        let Some(admission) = &base.admission else { return Vec::new() };
        let mut all = Vec::new();
        if self.text.contains("userInfo") {
            let users = self.words.iter().flat_map(|word| {
                [
                    json!(word),
                    json!(format!("{word}a")),
                    json!({"username": "other", "groups": [word]}),
                ]
            });
            for user in users.chain([json!("other")]) {
                all.push_mut(admission.clone()).requester.user = user_info(user);
            }
        }
        if self.text.contains("authorizer") {
            let one_word =
                ["verb", "resource", "group", "subresource", "namespace", "name", "path"]
                    .into_iter()
                    .flat_map(|key| self.words.iter().map(move |word| json!([{key: word}])));
            for written in [json!("Allow"), json!("Deny")].into_iter().chain(one_word) {
                let varied = all.push_mut(admission.clone());
                (varied.requester.authorizer, varied.authorizer) =
                    (authorizer_of(&written), written);
            }
        }
        all.into_iter()
            .map(|admission| Script { admission: Some(admission), ..base.clone() })
            .collect()
    }
}

fn add_words(ast: &Ast, id: ExprId, words: &mut Vec<String>) {
    let is_map_of_metadata =
        |id: ExprId| ["labels", "annotations"].iter().any(|name| ast.text(id).ends_with(name));
    let word = match &ast[id] {
        Expr::Select { operand, field } | Expr::Has { operand, field }
            if is_map_of_metadata(*operand) =>
        {
            Some(&**field)
        }
        _ => ast.string_literal(id),
    };
    if let Some(word) =
        word.filter(|word| !word.contains(' ') && words.iter().all(|known| known != word))
    {
        words.push(word.to_owned());
    }
    ast.written_children(id).into_iter().for_each(|child| add_words(ast, child, words));
}

/// A parameter's text may be a number to the policy, so it is hinted at both ways.
fn add_scalars(value: &Value, hints: &mut Hints) {
    match value {
        Value::Object(members) => members.values().for_each(|member| add_scalars(member, hints)),
        Value::Array(items) => items.iter().for_each(|item| add_scalars(item, hints)),
        scalar => hints.add_rule(&format!("{scalar} {}", scalar.as_str().unwrap_or_default())),
    }
}
