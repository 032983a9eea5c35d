//! The cases of a starting suite: an accepted object, and a refused one for each constraint.

use crdvet_apiserver::construct::{Breach, Constructor, submit};
use crdvet_apiserver::{Constraint, Resource, admit};
use crdvet_document::to_yaml;
use crdvet_schema::{Release, Releases, Version};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::coverage::counted_constraints;
use crate::wording::lasting_errors;

#[derive(Default)]
pub struct StartingCases {
    /// How many constraints have a case.
    pub covered: usize,
    /// Those for which the search found no object that every release refuses.
    pub missed: Vec<Constraint>,
    /// The items of each table, as YAML.
    on_create: String,
    on_update: String,
}

impl StartingCases {
    /// `None` if no object is found that the version accepts. `name_for` names a constraint's case.
    pub fn find(
        version: Version<'_>,
        release: Release,
        name_for: impl Fn(Constraint) -> String,
    ) -> Option<Self> {
        let resource = Resource::from_crd(version, release);
        let constructor = Constructor::new(&resource);
        let mut cases = Self::default();
        let minimal = constructor.minimal()?;
        let takes_crd = |server: &Release| admit(version.crd(), *server).objections.is_empty();
        let releases: Vec<_> = Releases::ALL.iter().collect();
        let servers = releases.into_par_iter().filter(takes_crd);
        let servers: Vec<_> = servers.map(|server| Resource::from_crd(version, server)).collect();
        cases.add_accepted(&resource, minimal);
        let constraints: Vec<_> = counted_constraints(&resource).collect();
        let lasting_breach = |constraint: &Constraint| {
            let breach = constructor.breaking(*constraint)?;
            Some((lasting_errors(&breach, &servers)?, breach))
        };
        let breaches: Vec<_> = constraints.par_iter().map(lasting_breach).collect();
        cases.covered = breaches.iter().flatten().count();
        for (constraint, breach) in constraints.into_iter().zip(breaches) {
            match breach {
                Some((errors, breach)) => {
                    cases.add_refused(&resource, name_for(constraint), &breach, &errors)
                }
                None => cases.missed.push(constraint),
            }
        }
        Some(cases)
    }

    /// The whole suite. It names its CRD by `path`, or else by name.
    pub fn to_yaml(&self, version: Version<'_>, path: Option<&str>) -> String {
        let crd = version.crd();
        let reference = path.map_or(json!({"crdName": crd.name()}), |path| json!({"crd": path}));
        let head = [json!({"name": crd.kind()}), reference, json!({"version": version.name()})];
        let mut text: String = head.iter().map(to_yaml).collect();
        text += "tests:\n";
        for (table, cases) in [("onCreate", &self.on_create), ("onUpdate", &self.on_update)] {
            if !cases.is_empty() {
                text += &format!("  {table}:\n{cases}");
            }
        }
        text
    }

    fn add_accepted(&mut self, resource: &Resource, minimal: &Value) {
        let initial = without_status(resource, minimal);
        let Ok(mut stored) = submit(resource, &initial, None).map(|stored| resource.read(stored))
        else {
            return;
        };
        stored["metadata"] = initial["metadata"].clone();
        let entries = [
            ("name", "a minimal object is accepted".into()),
            ("initial", to_yaml(&initial).into()),
            ("expected", to_yaml(&stored).into()),
        ];
        self.on_create += &case(&entries);
    }

    fn add_refused(
        &mut self,
        resource: &Resource,
        name: String,
        breach: &Breach,
        errors: &[String],
    ) {
        let key = if breach.rejection.at_status { "expectedStatusError" } else { "expectedError" };
        let error = (key, if let [only] = errors { json!(only) } else { json!(errors) });
        let name = Value::from(name);
        // A status can be written only to an object that exists.
        let initial = breach.old.clone().or_else(|| {
            breach.rejection.at_status.then(|| without_status(resource, &breach.object))
        });
        let object = Value::from(to_yaml(&breach.object));
        match initial {
            Some(initial) => {
                self.on_update += &case(&[
                    ("name", name),
                    ("initial", to_yaml(&initial).into()),
                    ("updated", object),
                    error,
                ])
            }
            None => self.on_create += &case(&[("name", name), ("initial", object), error]),
        }
    }
}

/// A create cannot set a status that has a subresource.
fn without_status(resource: &Resource, object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(members) = object.as_object_mut().filter(|_| resource.has_status_subresource()) {
        members.remove("status");
    }
    object
}

fn case(entries: &[(&str, Value)]) -> String {
    let text: String = entries.iter().map(|(key, value)| to_yaml(&json!({*key: value}))).collect();
    let indent =
        |(index, line): (usize, &str)| format!("  {} {line}", if index == 0 { '-' } else { ' ' });
    text.split_inclusive('\n').enumerate().map(indent).collect()
}
