//! Objects worth trying as a witness, the plainest first. They are built on the old schema.

use crdvet_apiserver::construct::{Hints, value_at};
use crdvet_apiserver::{Constraint, Spec};
use crdvet_schema::Keyword;
use serde_json::{Value, json};

use super::trial::Trial;
use crate::change::Probe;
use crate::pair::Pair;

type CandidateObjects<'o> = Box<dyn Iterator<Item = Value> + 'o>;

impl<'t> Trial<'t> {
    pub fn candidates<'o>(&'o self, base: &'o Value) -> CandidateObjects<'o> {
        let old = self.sides.old;
        let itself = std::iter::once_with(|| base.clone());
        let plain_values = move || {
            let spec = old.spec_at(self.focus.steps());
            let fitting =
                spec.map(|spec| old.candidates(spec, &Hints::default())).unwrap_or_default();
            fitting.into_iter().chain([
                json!("a"),
                json!(1),
                json!(1.5),
                json!(true),
                json!({"a": "a"}),
                json!(["a"]),
            ])
        };
        match (self.target.probe, self.constraint) {
            (Probe::Set(_), _) => Box::new(itself.chain(self.placing(base, lazily(plain_values)))),
            (Probe::UnknownField, _) => self.placing(base, plain_values()),
            (Probe::Null, _) => self.placing(base, std::iter::once(Value::Null)),
            (Probe::Omit(_), _) => {
                let mut object = base.clone();
                old.place(&mut object, self.focus.steps(), None);
                Box::new(std::iter::once(object))
            }
            (_, None) => Box::new(itself),
            (_, Some(constraint)) => {
                let current = value_at(base, self.path.steps()).unwrap_or(&Value::Null);
                let offenders = lazily(move || self.sides.new.offenders(constraint, current));
                let values = offenders
                    .chain(lazily(move || self.near_limits(constraint)))
                    .chain(lazily(plain_values));
                let searched =
                    lazily(move || old.variations(base, &self.path, &self.hints(constraint)));
                match constraint.keyword {
                    Keyword::Validations
                    | Keyword::AllOf
                    | Keyword::AnyOf
                    | Keyword::OneOf
                    | Keyword::Not => Box::new(itself.chain(searched)),
                    Keyword::MaxItems => {
                        let mut plain = self.placing(base, values);
                        let first = lazily(move || self.repeating_an_item(constraint));
                        Box::new(itself.chain(plain.next()).chain(first).chain(plain))
                    }
                    _ => Box::new(itself.chain(self.placing(base, values))),
                }
            }
        }
    }

    fn placing<'o>(
        &'o self,
        base: &'o Value,
        values: impl Iterator<Item = Value> + 'o,
    ) -> CandidateObjects<'o> {
        Box::new(values.map(|value| {
            let mut object = base.clone();
            self.sides.old.place(&mut object, self.focus.steps(), Some(value));
            object
        }))
    }

    fn compiled(&self) -> Pair<&'t Spec> {
        self.sides.zip(self.specs).map(|(side, spec)| &side.resource().schema()[spec])
    }

    /// Includes the old rules' hints: values at their limits make good witnesses too.
    fn hints(&self, constraint: Constraint) -> Hints {
        let mut hints = Hints::for_constraint(self.sides.new.resource().schema(), constraint);
        let specs = self.compiled();
        let replaced = specs
            .old
            .rules
            .iter()
            .filter(|old| specs.new.rules.iter().all(|new| new.text != old.text));
        replaced.for_each(|rule| hints.add_rule(&rule.text));
        hints.or_all_members(specs.old)
    }

    /// Lists that are too long, made of an item that passes the old rules: as it is, and with other names.
    fn repeating_an_item(&self, constraint: Constraint) -> Vec<Value> {
        const LONGEST: i64 = 1_100;
        let (old, first) = (self.sides.old, self.path.clone().index(0));
        let most = self.sides.new.resource().schema()[constraint.spec].limits.max_items;
        let size = most.filter(|most| (0..LONGEST).contains(most)).map(|most| most as usize + 1);
        let (Some(size), Some(object), Some(id)) =
            (size, old.reaching(&first), old.spec_at(first.steps()))
        else {
            return Vec::new();
        };
        let item = value_at(&object, first.steps()).cloned().unwrap_or_default();
        let schema = old.resource().schema();
        let renamed = |variant| {
            let mut item = item.clone();
            for (name, member) in
                item.as_object_mut().into_iter().flatten().filter(|(_, member)| member.is_string())
            {
                if let Some(property) = schema[id]
                    .property(name)
                    .filter(|property| schema[*property].allowed.is_empty())
                {
                    *member = old.value(property, variant);
                }
            }
            item
        };
        let lists: [Value; 2] = [vec![item.clone(); size].into(), (0..size).map(renamed).collect()];
        let with_list = |list| {
            let mut object = object.clone();
            old.place(&mut object, self.path.steps(), Some(list));
            object
        };
        lists.map(with_list).into()
    }

    /// A list whose last item differs from its first, but not in the new keys.
    fn with_equal_keys(&self) -> Value {
        let Pair { old, new } = self.compiled();
        let size = old.limits.min_items.unwrap_or(0).clamp(2, 1000) as usize;
        let mut list = self.sides.old.collection(self.specs.old, size);
        let first = list[0].clone();
        match list.get_mut(size - 1) {
            Some(Value::Object(last)) if !new.list_map_keys.is_empty() => {
                let keys = new
                    .list_map_keys
                    .iter()
                    .map(|key| (key.to_string(), first.get(&**key).cloned()));
                for (key, value) in keys {
                    match value {
                        Some(value) => last.insert(key, value),
                        None => last.remove(&key),
                    };
                }
            }
            Some(last) => *last = first,
            None => {}
        }
        list
    }

    /// Values that fit the old schema where the new one's plain offenders may not.
    fn near_limits(&self, constraint: Constraint) -> Vec<Value> {
        const LONGEST: i64 = 70_000;
        let (Pair { old, new }, side) = (self.compiled(), self.sides.old);
        let past = |limit: Option<i64>, steps: [i64; 4]| {
            let sizes = steps.into_iter().filter_map(move |step| limit?.checked_add(step));
            sizes.filter(|size| (0..LONGEST).contains(size)).map(|size| size as usize)
        };
        let strings = |limit, steps| {
            past(limit, steps).map(|size| side.string_of(self.specs.old, size)).collect()
        };
        match constraint.keyword {
            Keyword::MinLength => strings(new.limits.min_length, [-1, -2, -3, -4]),
            Keyword::MaxLength => strings(new.limits.max_length, [1, 2, 3, 4]),
            Keyword::Minimum | Keyword::Maximum => {
                let bounds = [
                    (old.limits.minimum, new.limits.minimum),
                    (old.limits.maximum, new.limits.maximum),
                ];
                bounds
                    .into_iter()
                    .filter_map(|(old, new)| Some(json!(old?.value.midpoint(new?.value))))
                    .filter(|middle| middle.as_f64().is_some_and(|middle| middle.fract() != 0.0))
                    .collect()
            }
            Keyword::ListType => vec![self.with_equal_keys()],
            Keyword::MultipleOf => {
                (0..8).map(|variant| side.value(self.specs.old, variant)).collect()
            }
            Keyword::Pattern | Keyword::Format | Keyword::Enum => strings_between(old, new),
            _ => Vec::new(),
        }
    }
}

/// Strings that the old pattern and lengths take, and the new pattern does not: samples of the old
/// pattern, and then those with one character put in. Matching is cheap, so thousands are sifted.
fn strings_between(old: &Spec, new: &Spec) -> Vec<Value> {
    const MOST: usize = 12;
    const SEEDS: u64 = 12;
    let size = |limit: Option<i64>| limit.map(|limit| limit.clamp(0, 4096) as usize);
    let (least, most) =
        (size(old.limits.min_length).unwrap_or(0), size(old.limits.max_length).unwrap_or(1100));
    let lengths = [(0, 8), (0, 0), (9, 40), (most.min(70), most.min(300)), (most, most)];
    // Try lengths near each repeat count, such as `{1,62}`, since the rest of the pattern adds a few
    // characters.
    let counts = new.pattern.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
    let counts = counts.filter_map(|digits| digits.parse().ok()).filter(|&count| count > 1).take(4);
    let edges =
        counts.flat_map(|count: usize| (count - 1..=count.saturating_add(3)).map(|n| (n, n)));
    let lengths = lengths
        .into_iter()
        .chain(edges)
        .map(|(from, to)| from.max(least)..=to.max(least).min(most));
    let samples = lengths.flat_map(|length| (0..SEEDS).map(move |seed| (seed, length.clone())));
    let samples = samples.filter_map(|(seed, length)| match old.matcher() {
        Some(pattern) => pattern.sample(seed, length),
        None => (seed == 0).then(|| "a".repeat(*length.start())),
    });
    let of_new = new.matcher().and_then(|pattern| pattern.sample(0, least..=most));
    let example = old.string_format().map(|format| format.example.to_owned());
    let seeds = samples.clone().take(4).chain(of_new).chain(example);
    let edited = seeds.flat_map(|text| {
        let places = [text.len(), 0, text.floor_char_boundary(text.len() / 2)];
        let insertions = (' '..='~').chain(['é', '\n']).flat_map(move |c| places.map(|at| (at, c)));
        insertions.map(move |(at, c)| format!("{}{c}{}", &text[..at], &text[at..]))
    });
    let is_between = |text: &String| {
        (least..=most).contains(&text.chars().count())
            && old.matcher().is_none_or(|pattern| pattern.is_match(text))
            && (old.pattern == new.pattern
                || new.matcher().is_none_or(|pattern| !pattern.is_match(text)))
    };
    samples.chain(edited).filter(is_between).take(MOST).map(Value::from).collect()
}

/// Makes the items only if they are asked for: the first few candidates are nearly always enough.
fn lazily<I: IntoIterator>(make: impl FnOnce() -> I) -> impl Iterator<Item = I::Item> {
    std::iter::once_with(make).flatten()
}
