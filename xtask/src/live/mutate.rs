//! Seeded random changes to CRDs and objects.

use crdvet_apiserver::{Compiled, Resource, SpecId, admit};
use crdvet_schema::{Release, Type};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::case::with_crd;
use super::seeds::Seeds;
use super::vocabulary::VOCABULARY;

pub struct Mutator(Rng);

impl Mutator {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    /// True one time in `odds`.
    pub fn chance(&mut self, odds: usize) -> bool {
        self.0.usize(..odds) == 0
    }

    fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.0.usize(..choices.len())]
    }

    /// Merges a random one of `choices` into a map. A null may remove its key instead.
    fn merge(&mut self, target: &mut Value, choices: &[Value]) {
        let (Some(target), Some(members)) =
            (target.as_object_mut(), self.pick(choices).as_object())
        else {
            return;
        };
        for (key, value) in members {
            match value {
                Value::Null if self.chance(2) => target.remove(key),
                _ => target.insert(key.clone(), value.clone()),
            };
        }
    }

    fn any_value(&mut self) -> Value {
        let list = *self.pick(&[&VOCABULARY.strings, &VOCABULARY.numbers, &VOCABULARY.others]);
        self.pick(list).clone()
    }

    pub fn crd(&mut self, seeds: &Seeds) -> Value {
        let mut crd =
            if self.chance(2) { self.pick(&seeds.crds).clone() } else { self.assembled(seeds) };
        for _ in 0..=self.0.usize(..3) {
            self.change_crd(&mut crd, seeds);
        }
        crd
    }

    /// A CRD whose `spec` and `status` hold parts of real schemas.
    fn assembled(&mut self, seeds: &Seeds) -> Value {
        let mut holder = || {
            let fields =
                json!({ "a": self.pick(&seeds.with_rules), "name": self.pick(&seeds.fragments) });
            json!({ "type": "object", "properties": fields })
        };
        let schema =
            json!({ "type": "object", "properties": { "spec": holder(), "status": holder() } });
        let version = json!({ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } });
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": { "name": "pumps.example.com" },
            "spec": { "group": "example.com", "scope": "Namespaced", "names": { "plural": "pumps", "kind": "Pump" }, "versions": [version] },
        })
    }

    fn change_crd(&mut self, crd: &mut Value, seeds: &Seeds) {
        let roll = self.0.usize(..24);
        let versions = crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut);
        // The lowest four rolls change something outside the versions.
        let Some(versions) = versions.filter(|versions| roll >= 4 && !versions.is_empty()) else {
            return match (roll, crd.get_mut(if roll == 0 { "metadata" } else { "spec" })) {
                (0, Some(metadata)) => self.merge(metadata, &VOCABULARY.metadata),
                (1, Some(spec)) => self.merge(spec, &VOCABULARY.spec),
                (_, Some(spec)) => self.change_any(spec),
                _ => {}
            };
        };
        let count = versions.len();
        let version = &mut versions[self.0.usize(..count)];
        match (roll, version.pointer_mut("/schema/openAPIV3Schema")) {
            (7.., Some(root)) => self.change_schema(root, seeds),
            (4, Some(_)) => {
                let mut copy = version.clone();
                (copy["name"], copy["storage"]) = (format!("v{}", count + 1).into(), false.into());
                versions.push(copy);
            }
            _ => self.merge(version, &VOCABULARY.version),
        }
    }

    fn change_schema(&mut self, root: &mut Value, seeds: &Seeds) {
        let mut pointers = Vec::new();
        schema_pointers(root, String::new(), &mut pointers);
        let Some(schema) =
            root.pointer_mut(self.pick(&pointers).as_str()).filter(|schema| schema.is_object())
        else {
            return;
        };
        let rules = schema.get_mut("x-kubernetes-validations").and_then(Value::as_array_mut);
        match (self.0.usize(..12), rules.filter(|rules| !rules.is_empty())) {
            (0..4, Some(rules)) => {
                let position = self.0.usize(..rules.len());
                self.merge(&mut rules[position], &VOCABULARY.rule);
            }
            (4, _) => {
                *schema = json!({ "type": "array", "items": schema.take(), "maxItems": self.pick(&[None, Some(4), Some(5000)]) })
            }
            (5, _) => *schema = json!({ "type": "object", "additionalProperties": schema.take() }),
            (6, _) => *schema = self.pick(&seeds.with_rules).clone(),
            (7, _) => self.remove_member(schema),
            _ => self.merge(schema, &VOCABULARY.schema),
        }
    }

    fn remove_member(&mut self, map: &mut Value) {
        if let Some(members) = map.as_object_mut().filter(|members| !members.is_empty()) {
            let (removed, mut positions) = (self.0.usize(..members.len()), 0..);
            members.retain(|_, _| positions.next() != Some(removed));
        }
    }

    /// Changes a value somewhere at or below this one, with no regard to its meaning.
    fn change_any(&mut self, value: &mut Value) {
        let is_map = value.is_object();
        let children: Vec<_> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(members) => members.values_mut().collect(),
            _ => Vec::new(),
        };
        let position = self.0.usize(..children.len().max(1));
        match children.into_iter().nth(position).filter(|_| !self.chance(6)) {
            Some(child) => self.change_any(child),
            None if is_map && self.chance(2) => self.remove_member(value),
            None => *value = self.any_value(),
        }
    }

    pub fn crd_update(&mut self, installed: &Value) -> Value {
        let mut crd = installed.clone();
        let other_scope = if crd["spec"]["scope"] == "Cluster" { "Namespaced" } else { "Cluster" };
        match self.0.usize(..10) {
            0 => crd["spec"]["scope"] = other_scope.into(),
            1 => crd["spec"]["names"]["kind"] = "Renamed".into(),
            2 => crd["spec"]["versions"][0]["name"] = "v9".into(),
            3 => crd["spec"]["versions"][1]["name"] = "v9".into(),
            4 => crd["spec"]["versions"][0]["storage"] = false.into(),
            5 => crd["spec"]["versions"][1]["storage"] = true.into(),
            6 => {
                let bundle = self.0.choice(["", "Cg==", "bm8gUEVN"]);
                let client =
                    json!({ "service": { "name": "a", "namespace": "b" }, "caBundle": bundle });
                let webhook = json!({ "conversionReviewVersions": ["v1"], "clientConfig": client });
                crd["spec"]["conversion"] = json!({ "strategy": "Webhook", "webhook": webhook });
            }
            _ => _ = crdvet_testkit::mutate::mutate(&mut crd, self.0.u64(..)),
        }
        crd
    }

    /// An edit of the first version's schema.
    pub fn upgrade(&mut self, installed: &Value) -> Value {
        let mut crd = installed.clone();
        crd["spec"]["versions"][1]["served"] = false.into();
        for _ in 0..self.0.usize(1..12) {
            crdvet_testkit::mutate::mutate(&mut crd, self.0.u64(..));
        }
        crd["spec"]["versions"][1]["served"] = true.into();
        crd
    }

    /// A CRD to install, with sample objects: a real one, or a changed one that is still valid.
    pub fn kind<'s>(&mut self, seeds: &'s Seeds) -> (Value, &'s [Value]) {
        let (mut crd, samples) = match self.chance(3) {
            true => (self.assembled(seeds), &[][..]),
            false => {
                let (crd, samples) = self.pick(&seeds.kinds);
                (crd.clone(), samples.as_slice())
            }
        };
        for _ in 0..if samples.is_empty() { 40 } else { self.0.usize(..12) } {
            let mut changed = crd.clone();
            let version = &mut changed["spec"]["versions"][0];
            match self.chance(8) {
                true => self.merge(version, &VOCABULARY.version),
                false => self.change_schema(&mut version["schema"]["openAPIV3Schema"], seeds),
            }
            // With `enum` at the root, each message would show metadata that differs by request.
            let is_comparable = version["schema"]["openAPIV3Schema"].get("enum").is_none();
            if is_comparable
                && with_crd(&changed, |crd| admit(crd, Release::OLDEST).objections.is_empty())
            {
                crd = changed;
            }
        }
        (crd, samples)
    }

    pub fn object(&mut self, resource: &Resource, samples: &[Value]) -> Value {
        let mut object = match samples.is_empty() || self.chance(6) {
            true => self.value(resource.schema(), Compiled::ROOT, 0),
            false => self.pick(samples).clone(),
        };
        if self.chance(3) {
            self.change_object(resource, &mut object, false);
        }
        if object.is_object() { object } else { json!({}) }
    }

    /// A value that has the schema's type, and often also meets its constraints.
    fn value(&mut self, schema: &Compiled, id: SpecId, depth: usize) -> Value {
        let spec = &schema[id];
        if !spec.allowed.is_empty() {
            return self.pick(&spec.allowed).clone();
        }
        match spec.declared_type {
            Some(Type::Object) if depth < 8 => {
                let mut members = Map::new();
                for (name, id) in
                    spec.properties.iter().filter(|(name, _)| depth > 0 || &**name != "metadata")
                {
                    if spec.required.contains(name) || self.0.usize(..spec.properties.len()) < 2 {
                        members.insert(name.to_string(), self.value(schema, *id, depth + 1));
                    }
                }
                for id in spec.values().into_iter().cycle().take(self.0.usize(..3)) {
                    members.insert(
                        (*self.pick(&["a", "name", "x.y"])).to_owned(),
                        self.value(schema, id, depth + 1),
                    );
                }
                if spec.embedded_resource {
                    members.extend([
                        ("apiVersion".to_owned(), "v1".into()),
                        ("kind".to_owned(), "A".into()),
                    ]);
                }
                members.into()
            }
            Some(Type::Array) => spec
                .items
                .into_iter()
                .cycle()
                .take(self.0.usize(..4))
                .map(|id| self.value(schema, id, depth + 1))
                .collect(),
            Some(Type::String) => {
                let sample =
                    spec.matcher().and_then(|pattern| pattern.sample(self.0.u64(..), 0..=60));
                let fitting =
                    sample.or(spec.string_format().map(|format| format.example.to_owned()));
                fitting.map_or_else(|| self.pick(&VOCABULARY.strings).clone(), Value::from)
            }
            Some(Type::Integer) if !self.chance(3) => self.0.i64(0..5).into(),
            Some(Type::Integer | Type::Number) => self.pick(&VOCABULARY.numbers).clone(),
            Some(Type::Boolean) => self.0.bool().into(),
            _ => self.any_value(),
        }
    }

    /// Keeps `apiVersion`, `kind` and the identity in the metadata, which route the request.
    pub fn change_object(&mut self, resource: &Resource, object: &mut Value, in_status: bool) {
        let (schema, mut envelope) = (resource.schema(), Map::new());
        for key in ["apiVersion", "kind", "metadata"] {
            envelope.extend(object.as_object_mut().and_then(|members| members.remove_entry(key)));
        }
        for _ in 0..=self.0.usize(..2) {
            match envelope.get_mut("metadata") {
                Some(metadata) if self.chance(12) => self.merge(metadata, &VOCABULARY.metadata),
                _ if in_status && object.is_object() => self.change_value(
                    schema,
                    schema.root().property("status"),
                    &mut object["status"],
                    1,
                ),
                _ => self.change_value(schema, Some(Compiled::ROOT), object, 0),
            }
        }
        let mut members = object.as_object_mut().map(std::mem::take).unwrap_or_default();
        members.extend(envelope);
        *object = members.into();
    }

    fn change_value(
        &mut self,
        schema: &Compiled,
        id: Option<SpecId>,
        value: &mut Value,
        depth: usize,
    ) {
        let spec = id.map(|id| &schema[id]);
        let roll = self.0.usize(if depth == 0 { 3..16 } else { 0..16 });
        match (&mut *value, roll) {
            (Value::Object(members), 7..) if !members.is_empty() => {
                let position = self.0.usize(..members.len());
                if let Some((name, member)) = members.iter_mut().nth(position) {
                    self.change_value(
                        schema,
                        spec.and_then(|spec| spec.member(name)),
                        member,
                        depth + 1,
                    );
                }
            }
            (Value::Object(members), 4..) => match spec
                .filter(|spec| !spec.properties.is_empty() && roll != 4)
            {
                Some(spec) => {
                    let (name, id) = self.pick(&spec.properties);
                    members.insert(name.to_string(), self.value(schema, *id, depth + 1));
                }
                None => {
                    _ = members
                        .insert((*self.pick(&["a", "other", "x.y"])).to_owned(), self.any_value())
                }
            },
            (Value::Object(_), 2..) => self.remove_member(value),
            (Value::Array(items), 2..) if !items.is_empty() => {
                let position = self.0.usize(..items.len());
                match roll {
                    2 | 3 => items.push(items[position].clone()),
                    4 => _ = items.remove(position),
                    5 | 6 => items.reverse(),
                    _ => self.change_value(
                        schema,
                        spec.and_then(|spec| spec.items),
                        &mut items[position],
                        depth + 1,
                    ),
                }
            }
            (Value::String(text), 2..6) => {
                let position = text.floor_char_boundary(self.0.usize(..=text.len()));
                match roll {
                    2 => text.truncate(position),
                    _ => text.insert(
                        position,
                        *self.pick(&['a', 'A', '0', '-', '.', '/', ':', ' ', 'é']),
                    ),
                }
            }
            (Value::String(_), 6..10) => *value = self.pick(&VOCABULARY.strings).clone(),
            (_, 0 | 10 | 11) => *value = self.any_value(),
            _ => {
                *value =
                    id.map(|id| self.value(schema, id, depth)).unwrap_or_else(|| self.any_value())
            }
        }
    }
}

/// The JSON pointers of a schema and of all the schemas in it.
fn schema_pointers(schema: &Value, pointer: String, found: &mut Vec<String>) {
    for (name, child) in schema["properties"].as_object().into_iter().flatten() {
        let name = name.replace('~', "~0").replace('/', "~1");
        schema_pointers(child, format!("{pointer}/properties/{name}"), found);
    }
    for key in
        ["items", "additionalProperties", "not"].into_iter().filter(|key| schema[key].is_object())
    {
        schema_pointers(&schema[key], format!("{pointer}/{key}"), found);
    }
    for key in ["allOf", "anyOf", "oneOf"] {
        for (index, branch) in schema[key].as_array().into_iter().flatten().enumerate() {
            schema_pointers(branch, format!("{pointer}/{key}/{index}"), found);
        }
    }
    found.push(pointer);
}
