//! How committed defaulting functions differ from planned ones.

use crdvet_gosource::Site;
use crdvet_gosource::syntax::Span;
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::super::{SchemeFault, files_by_hand, written};
use super::committed::{CommittedFile, CommittedObject};
use super::{
    Action, DefaultFault, DefaultValue, Defaulters, Effect, OBJECT_PREFIX, ObjectDefaulter, Path,
    Segment,
};
use crate::Difference;

struct Comparison<'c> {
    plan: &'c Defaulters,
    file: &'c CommittedFile,
    /// The generated functions that only one side has. Calls of them differ for that reason alone.
    unmatched: HashSet<String>,
    /// A struct that several kinds hold is reported for the first.
    causes: Vec<(Option<Segment>, DefaultFault)>,
    found: Vec<Difference>,
}

pub(super) fn differences(plan: &Defaulters, file: &CommittedFile) -> Vec<Difference> {
    if plan.types_package.is_none() {
        return Vec::new();
    }
    let planned: HashSet<&str> = plan.objects.iter().map(|object| object.of_type.name()).collect();
    let committed: HashMap<&str, _> =
        file.objects.iter().map(|object| (&*object.type_name, object)).collect();
    let unmatched = (planned.iter().filter(|name| !committed.contains_key(*name)))
        .chain(committed.keys().filter(|name| !planned.contains(*name)))
        .map(|name| format!("{OBJECT_PREFIX}{name}"));
    let mut comparison = Comparison {
        plan,
        file,
        unmatched: unmatched.collect(),
        causes: Vec::new(),
        found: Vec::new(),
    };
    for object in &plan.objects {
        comparison.object(object, committed.get(object.of_type.name()).copied());
    }
    for object in file.objects.iter().filter(|object| !planned.contains(&*object.type_name)) {
        comparison.unplanned(object);
    }
    comparison.found
}

impl Comparison<'_> {
    fn add(&mut self, fault: DefaultFault, name: &str, span: &Span, source: Option<Site>) {
        self.found.push(SchemeFault::Default(fault).at(name, span.clone(), source));
    }

    fn add_action(
        &mut self,
        fault: DefaultFault,
        type_name: &str,
        action: &Action,
        span: &Span,
        source: Option<Site>,
    ) {
        let field = action.path.0.iter().rfind(|segment| matches!(segment, Segment::Field(_)));
        let cause = match &action.effect {
            Effect::Call(function) if self.unmatched.contains(&function.name) => return,
            Effect::Call(_) => (None, fault.clone()),
            Effect::Set { .. } => (field.cloned(), fault.clone()),
        };
        if !self.causes.contains(&cause) {
            self.causes.push(cause);
            self.add(fault, &format!("{type_name}{}", action.path), span, source);
        }
    }

    fn object(&mut self, planned: &ObjectDefaulter, committed: Option<&CommittedObject>) {
        let (name, site) = (planned.of_type.name(), planned.of_type.site());
        if let Some(span) = committed.and_then(|committed| committed.edit.as_ref()) {
            return self.add(DefaultFault::Edited, name, span, site);
        }
        let heading = committed.map_or(&self.file.register_span, |committed| &committed.span);
        if committed.is_some() && !self.file.registered.contains(&format!("{OBJECT_PREFIX}{name}"))
        {
            self.add(DefaultFault::Unregistered, name, &self.file.register_span, site.clone());
        }
        // By the way to a field, whether or not that leads through pointers.
        let written = committed.map_or(&[][..], |committed| &committed.actions);
        let mut unclaimed = HashMap::<String, Vec<usize>>::default();
        for (index, (action, _)) in written.iter().enumerate() {
            unclaimed.entry(action.path.to_string()).or_default().push(index);
        }
        for (action, source) in &planned.actions {
            let candidates = unclaimed.entry(action.path.to_string()).or_default();
            let position = candidates
                .iter()
                .position(|&index| is_counterpart(&action.effect, &written[index].0.effect));
            let (fault, span) = match position.map(|position| &written[candidates.remove(position)])
            {
                Some((counterpart, span)) => (fault(action, counterpart), span),
                None => (Some(lack_of(&action.effect)), heading),
            };
            if let Some(fault) = fault {
                self.add_action(fault, name, action, span, source.clone().or(site.clone()));
            }
        }
        // What is in a struct that has newly got a function of its own has moved there.
        let moved = planned.actions.iter().filter_map(|(action, _)| match &action.effect {
            Effect::Call(function) if self.unmatched.contains(&function.name) => {
                Some(action.path.clone())
            }
            _ => None,
        });
        let unjudged: Vec<Path> = moved.chain(planned.unknown.iter().cloned()).collect();
        let mut strays: Vec<usize> = unclaimed.into_values().flatten().collect();
        strays.sort_unstable();
        for (action, span) in strays.into_iter().map(|index| &written[index]) {
            if !self.may_be_right(action, &unjudged) {
                self.add_action(excess_of(&action.effect), name, action, span, site.clone());
            }
        }
    }

    /// Whether it may come from a type or a function that has no source. A field's own default never does.
    fn may_be_right(&self, action: &Action, unknown: &[Path]) -> bool {
        let is_inside =
            |around: &Path| action.path.0.starts_with(&around.0) && action.path != *around;
        unknown.iter().any(is_inside)
            || matches!(&action.effect, Effect::Call(function) if self.plan.unread_packages.contains(&function.import_path))
    }

    fn unplanned(&mut self, committed: &CommittedObject) {
        let name = &committed.type_name;
        let function = format!("{OBJECT_PREFIX}{name}");
        let by_hand = files_by_hand(&self.plan.package).find_map(|file| {
            Some(Site::new(file, written::function(file, &function)?.name_span.clone()))
        });
        match self.plan.types_package.as_ref().and_then(|package| package.get(name)) {
            None => self.add(DefaultFault::TypeGone, name, &committed.span, None),
            Some(_) if by_hand.is_some() => {
                self.add(DefaultFault::Redeclared, &function, &committed.span, by_hand)
            }
            Some(_) if self.plan.too_large.iter().any(|large| large.name() == name) => {}
            Some(declared) => {
                for (action, span) in &committed.actions {
                    self.add_action(
                        excess_of(&action.effect),
                        name,
                        action,
                        span,
                        Some(declared.site()),
                    );
                }
            }
        }
    }
}

fn is_counterpart(planned: &Effect, written: &Effect) -> bool {
    match (planned, written) {
        (Effect::Call(planned), Effect::Call(written)) => planned == written,
        (Effect::Set { .. }, Effect::Set { .. }) => true,
        _ => false,
    }
}

fn fault(planned: &Action, written: &Action) -> Option<DefaultFault> {
    let mut is_retyped = planned.path != written.path;
    if let (
        Effect::Set { value, is_nillable, of_type },
        Effect::Set { value: written, is_nillable: checks_nil, of_type: spelled },
    ) = (&planned.effect, &written.effect)
    {
        if !is_same_value(value, written) {
            return Some(DefaultFault::OtherValue {
                written: written.to_string(),
                expected: value.to_string(),
            });
        }
        is_retyped |= is_nillable.is_some() && is_nillable != checks_nil;
        is_retyped |= (of_type.as_ref().zip(spelled.as_ref()))
            .is_some_and(|(of_type, spelled)| !of_type.may_be_written(spelled));
    }
    is_retyped.then_some(DefaultFault::Retyped)
}

fn is_same_value(planned: &DefaultValue, written: &DefaultValue) -> bool {
    match (planned, written) {
        (
            DefaultValue::Json(Value::Number(planned)),
            DefaultValue::Json(Value::Number(written)),
        ) if planned.is_f64() || written.is_f64() => planned.as_f64() == written.as_f64(),
        (DefaultValue::Json(planned), DefaultValue::Json(written)) => planned == written,
        (DefaultValue::Constant(planned), DefaultValue::Constant(written)) => {
            planned == written || planned.import_path.is_empty() && planned.name == written.name
        }
        _ => false,
    }
}

fn lack_of(effect: &Effect) -> DefaultFault {
    match effect {
        Effect::Call(function) => DefaultFault::NotCalled(function.name.clone()),
        Effect::Set { value, .. } => DefaultFault::NotSet(value.to_string()),
    }
}

fn excess_of(effect: &Effect) -> DefaultFault {
    match effect {
        Effect::Call(function) => DefaultFault::StillCalled(function.name.clone()),
        Effect::Set { value, .. } => DefaultFault::StillSet(value.to_string()),
    }
}
