//! controller-runtime's manager: its options, what it hands out, and the controllers that are added to it.

use crdvet_deploy::rbac::Verb;
use crdvet_gosource::syntax::Span;

use super::objects::Target;
use super::{CONTROLLER_RUNTIME, Cluster, EventApi, Handle, Reads, RecorderOrigin};
use crate::flow::{Call, Frame};
use crate::graph::{Action, ManagerOption, Step};
use crate::guard::{Guard, Test, Truth};
use crate::need::Cause;
use crate::value::{Atom, Value};

/// The minor releases in which the default lock came to have a Lease, and ceased to have a ConfigMap.
const LEASES_FROM: u32 = 7;
const ONLY_LEASES_FROM: u32 = 12;

impl<'a, 'p: 'a> Frame<'a, 'p> {
    pub(super) fn manager_method(
        &mut self,
        handle: Handle,
        cluster: Cluster,
        call: &Call<'a>,
    ) -> Option<Value> {
        // A manager that a library has made is the program's own.
        let cluster = cluster.max(Cluster::Own);
        let made = match (handle, call.name) {
            (Handle::Manager, "GetClient") => Handle::Client(Reads::Cached),
            (Handle::Manager, "GetAPIReader") => Handle::Client(Reads::Direct),
            (Handle::Manager, "GetCache" | "GetFieldIndexer") => Handle::Client(Reads::OnlyCached),
            (Handle::Manager, "GetConfig") => Handle::Config,
            (Handle::Manager, "GetEventRecorderFor") => {
                Handle::Recorder(EventApi::Core, RecorderOrigin::Manager)
            }
            (Handle::Manager, "GetEventRecorder") => {
                Handle::Recorder(EventApi::Events, RecorderOrigin::Manager)
            }
            (Handle::Controller, "For" | "Owns" | "Watches" | "WatchesMetadata" | "Watch") => {
                let watched = call.value(0);
                if watched.handles().next().is_none() {
                    let action = Action::Watch { is_primary: call.name == "For" };
                    self.request(Target::new(&watched, cluster), action, &call.span);
                }
                handle
            }
            (Handle::Controller | Handle::Options, _) => handle,
            _ => return None,
        };
        Some(Atom::Handle(made, cluster).into())
    }

    /// A field of the options of a manager, or of its cache, client or metrics server, is set.
    pub(crate) fn option(&mut self, name: &str, value: &Value, span: Span) {
        self.hand_over(value);
        let mut guard = Guard::ALWAYS;
        let option = match name {
            _ if value.is_empty() => return,
            "LeaderElection" => return self.leader_election(value, &span),
            "DisableFor" | "ClientDisableCacheFor" => {
                let (kinds, is_whole) = self.kinds_in(value);
                for (kind, guard, _) in kinds {
                    self.step(guard, Step::Option(ManagerOption::Uncached(kind)));
                }
                if is_whole {
                    return;
                }
                ManagerOption::UnknownCaching
            }
            "NewClient" | "ReaderFailOnMissingInformer" => ManagerOption::UnknownCaching,
            "Unstructured" if *value != Atom::Bool(false).into() => {
                ManagerOption::CachesUnstructured
            }
            // Options that a library has filled in may say anything.
            "Client" if value.is_opaque() => ManagerOption::UnknownCaching,
            "Cache" if value.is_opaque() => ManagerOption::NarrowCache,
            "NewCache"
            | "Namespace"
            | "Namespaces"
            | "DefaultNamespaces"
            | "Field"
            | "DefaultFieldSelector" => ManagerOption::NarrowCache,
            "LeaderElectionID" if let Some(text) = value.text() => {
                ManagerOption::ElectionName(text)
            }
            "LeaderElectionResourceLock"
                if self.analysis.text_of(value).is_some_and(|lock| !lock.contains("leases")) =>
            {
                ManagerOption::OtherLock
            }
            "LeaderElectionConfig" | "LeaderElectionResourceLockInterface" => {
                ManagerOption::OtherLock
            }
            "BindAddress" | "MetricsBindAddress" => {
                guard = match self.analysis.text_of(value) {
                    Some(address) => Truth::of_constant(address == "0").holds,
                    None => self.test(value, &Test::Equals("0".into())).holds,
                };
                ManagerOption::NoMetrics
            }
            _ => return,
        };
        self.step(guard, Step::Option(option));
    }

    /// `NewResourceLock` in `pkg/leaderelection/leader_election.go`.
    fn leader_election(&mut self, is_on: &Value, span: &Span) {
        let is_followed =
            is_on.has_known_setting() || is_on.atoms().all(|it| matches!(it, Atom::Bool(_)));
        let holds = match is_followed {
            true => self.truth(is_on).holds,
            false => self.analysis.guards.asks_for_election(),
        };
        let release = self.controller_runtime_release().unwrap_or(ONLY_LEASES_FROM);
        let locks = [
            (release >= LEASES_FROM).then_some(("coordination.k8s.io", "leases")),
            (release < ONLY_LEASES_FROM).then_some(("", "configmaps")),
        ];
        self.branch(Truth { holds, fails: Guard::ALWAYS }, false, |frame| {
            for (group, plural) in locks.into_iter().flatten() {
                frame.lock(group, plural, Cluster::Own, span);
            }
        });
    }

    /// As client-go's `resourcelock` takes it. The event that tells of the election is always a core one.
    pub(super) fn lock(&mut self, group: &str, plural: &str, cluster: Cluster, span: &Span) {
        let (locks, events) = (self.objects_of(group, plural), self.objects_of("", "events"));
        let holding = Action::Plain(Cause::LeaderElection, Verb::Get | Verb::Create | Verb::Update);
        self.request(Target::new(&locks, cluster), holding, span);
        let telling = Action::Plain(Cause::Incidental, Verb::Create | Verb::Patch);
        self.request(Target::new(&events, cluster), telling, span);
    }

    fn controller_runtime_release(&self) -> Option<u32> {
        let module = self.analysis.index.package_of(self.file).module.as_ref()?;
        let (_, version) = module.provider(CONTROLLER_RUNTIME)?;
        version.strip_prefix("v0.")?.split('.').next()?.parse().ok().filter(|minor| *minor > 0)
    }

    /// `WithAuthenticationAndAuthorization` in `pkg/metrics/filters/filters.go`.
    pub(super) fn metrics_filter(&mut self, span: Span) {
        let action = Action::Plain(Cause::MetricsFilter, Verb::Create.into());
        for (group, plural) in [
            ("authentication.k8s.io", "tokenreviews"),
            ("authorization.k8s.io", "subjectaccessreviews"),
        ] {
            let reviews = self.objects_of(group, plural);
            self.request(Target::new(&reviews, Cluster::Own), action, &span);
        }
    }
}
