//! Puts the probes of one theme into few objects, which keeps a suite short.

use crdvet_apiserver::construct::{submit, value_at};
use crdvet_apiserver::{Constraint, ServerStep};
use serde_json::Value;

use super::probes::Probe;
use crate::new_case::Requests;
use crate::witness::WitnessFinder;
use crate::{NewCase, Purpose, Theme};

const MOST_ACCEPTED_PROBES: usize = 80;
/// Each of these adds an expected error.
const MOST_REFUSED_PROBES: usize = 10;
/// How many objects that have room for a probe are judged with it, before it gets a new one.
const MOST_TRIES: usize = 4;

/// One object, and the probes whose values it has.
pub(super) struct Pack<'p> {
    pub object: Value,
    pub probes: Vec<&'p Probe>,
    /// How many causes of its refusal no probe aims at.
    stray_causes: usize,
}

/// The probes must be of one theme. One that no object is found for is left out.
pub(super) fn pack<'p>(finder: &WitnessFinder<'_>, probes: &'p [Probe]) -> Vec<Pack<'p>> {
    let mut packs = Vec::<Pack<'p>>::new();
    for probe in probes {
        for value in probe.values.iter().map(Option::as_ref) {
            let mut open =
                packs.iter_mut().filter(|pack| pack.has_room_for(probe)).collect::<Vec<_>>();
            // The latest objects hold the probe's neighbours.
            if open.iter_mut().rev().take(MOST_TRIES).any(|pack| pack.take(finder, probe, value)) {
                break;
            }
            if let Some(pack) = Pack::of(finder, probe, value) {
                packs.push(pack);
                break;
            }
        }
    }
    packs
}

impl<'p> Pack<'p> {
    fn of(finder: &WitnessFinder<'_>, probe: &'p Probe, value: Option<&Value>) -> Option<Self> {
        let object = match probe.refused_by {
            Some(_) => finder.placing(&probe.path, value)?,
            None => finder.accepted_with(&probe.path, value)?,
        };
        let stray_causes = stray_causes(finder, &object, &[probe])?;
        Some(Self { object, probes: vec![probe], stray_causes })
    }

    fn has_room_for(&self, probe: &Probe) -> bool {
        let most =
            if probe.refused_by.is_some() { MOST_REFUSED_PROBES } else { MOST_ACCEPTED_PROBES };
        let overlaps =
            |other: &&Probe| other.path.steps().iter().zip(probe.path.steps()).all(|(a, b)| a == b);
        self.probes.len() < most && !self.probes.iter().any(overlaps)
    }

    fn take(
        &mut self,
        finder: &WitnessFinder<'_>,
        probe: &'p Probe,
        value: Option<&Value>,
    ) -> bool {
        let mut object = self.object.clone();
        // The parents of a field that is left out must be there too.
        finder.constructor.place(&mut object, probe.path.steps(), Some(Value::Null));
        finder.constructor.place(&mut object, probe.path.steps(), value.cloned());
        let probes = [&self.probes[..], &[probe]].concat();
        let is_taken =
            stray_causes(finder, &object, &probes).is_some_and(|stray| stray <= self.stray_causes);
        if is_taken {
            (self.object, self.probes) = (object, probes);
        }
        is_taken
    }

    /// One case, unless the releases disagree on the object. Then each probe is tried alone.
    pub fn cases(&self, finder: &WitnessFinder<'_>) -> Vec<NewCase> {
        let alone = |probe: &&Probe| {
            Pack::of(finder, probe, value_at(&self.object, probe.path.steps()))?.case(finder)
        };
        self.case(finder)
            .map_or_else(|| self.probes.iter().filter_map(alone).collect(), |case| vec![case])
    }

    fn case(&self, finder: &WitnessFinder<'_>) -> Option<NewCase> {
        let (resource, first) = (finder.recorder.resource(), self.probes[0]);
        let purpose = match self.probes.len() {
            1 if first.theme != Theme::Unset => {
                let value = value_at(&self.object, first.path.steps()).cloned();
                Purpose::Value { field: first.field.clone(), value }
            }
            _ => Purpose::Theme(first.theme, self.fields()),
        };
        let aimed = |constraint: Constraint| {
            self.probes.iter().any(|probe| probe.refused_by == Some(constraint))
        };
        let requests = match self.object.get("status") {
            Some(_) => Requests::storing(resource, self.sent(finder)),
            None => Requests::Create(self.sent(finder)),
        };
        finder.recorder.record(purpose, requests, aimed)
    }

    /// Where defaults are not the theme, they are written out. The case then expects just what it sends.
    pub fn sent(&self, finder: &WitnessFinder<'_>) -> Value {
        match self.probes[0].theme {
            Theme::Unset | Theme::Refused(_) => self.object.clone(),
            _ => finder.recorder.resource().read(self.object.clone()),
        }
    }

    pub fn fields(&self) -> Vec<String> {
        self.probes.iter().map(|probe| probe.field.clone()).collect()
    }
}

/// `None` unless each probe gets the answer that it is for.
fn stray_causes(finder: &WitnessFinder<'_>, object: &Value, probes: &[&Probe]) -> Option<usize> {
    let Err(rejection) = submit(finder.recorder.resource(), object, None) else {
        return probes[0].refused_by.is_none().then_some(0);
    };
    let causes =
        rejection.refusal.violations.iter().filter(|cause| cause.check != ServerStep::RulesSkipped);
    let failed: Vec<_> = causes.map(|cause| cause.constraint).collect();
    let is_refused =
        |probe: &&Probe| probe.refused_by.is_some() && failed.contains(&probe.refused_by);
    let is_stray = |constraint: &&Option<Constraint>| {
        probes.iter().all(|probe| probe.refused_by != **constraint)
    };
    probes.iter().all(is_refused).then(|| failed.iter().filter(is_stray).count())
}
