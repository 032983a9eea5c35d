//! What each piece of code does, and which pieces a container's flags let run.

use crdvet_deploy::helm::Certainty;
use crdvet_deploy::rbac::{Verb, Verbs};
use crdvet_gosource::Site;
use foldhash::HashMap;

use crate::guard::{Guard, Outcomes};
use crate::libraries::Reads;
use crate::need::Cause;
use crate::table::{ResourceId, RunId, TextId};
use crate::value::Origin;

/// Something that can be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Run(RunId),
    Closure(Origin),
}

#[derive(Default)]
pub(crate) struct Graph {
    /// `main`, and each `init`.
    pub entries: Vec<Callee>,
    pub steps: HashMap<Callee, Vec<(Guard, Step)>>,
}

pub(crate) enum Step {
    Call(Callee),
    Request(Box<Request>),
    Option(ManagerOption),
    /// A call whose kind or whose client is not known.
    UnknownCall(Site),
    /// A library that is not modelled gets a client, or a body cannot be read.
    UnseenCode,
}

pub(crate) struct Request {
    pub resource: ResourceId,
    pub subresource: Option<TextId>,
    pub action: Action,
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    /// It needs these verbs, whatever the manager's options are.
    Plain(Cause, Verbs),
    /// `is_primary` for the kind in a builder's `For`.
    Watch { is_primary: bool },
    /// A `Get` or a `List` on a client of controller-runtime.
    Read { verb: Verb, reads: Reads, is_unstructured: bool },
    /// An event from the manager's recorder, which goes to the namespace of its object.
    ManagerEvent,
}

/// What a manager's options say of all its requests.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ManagerOption {
    /// The kind is in `DisableFor`.
    Uncached(ResourceId),
    /// Any read may or may not go through the cache.
    UnknownCaching,
    CachesUnstructured,
    /// The cache is kept to some namespaces, or to objects of one name.
    NarrowCache,
    ElectionName(TextId),
    OtherLock,
    NoMetrics,
    /// The program also has a client for another cluster.
    OtherCluster,
}

impl Graph {
    /// Each step that may be taken, with how sure that is.
    pub fn reached(&self, outcomes: &Outcomes) -> Vec<(Certainty, &Step)> {
        let mut best = HashMap::<Callee, Certainty>::default();
        let mut ahead: Vec<_> = self.entries.iter().map(|entry| (*entry, Certainty::Yes)).collect();
        let steps_of = |callee: Callee, reach: Certainty| {
            let steps = self.steps.get(&callee).into_iter().flatten();
            steps.map(move |(guard, step)| (reach.min(outcomes.of(*guard)), step))
        };
        while let Some((callee, reach)) = ahead.pop() {
            if best.get(&callee).is_some_and(|known| *known >= reach) {
                continue;
            }
            best.insert(callee, reach);
            for (reach, step) in steps_of(callee, reach) {
                if let (Step::Call(inner), Certainty::Unknown | Certainty::Yes) = (step, reach) {
                    ahead.push((*inner, reach));
                }
            }
        }
        let all = best.into_iter().flat_map(|(callee, reach)| steps_of(callee, reach));
        all.filter(|(reach, step)| *reach > Certainty::No && !matches!(step, Step::Call(_)))
            .collect()
    }
}
