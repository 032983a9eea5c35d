//! One program's requests, and what they come to under a container's flags.

use std::sync::Arc;

use crdvet_deploy::helm::Certainty;
use crdvet_deploy::rbac::{Verb, Verbs};
use crdvet_deploy::workload::Container;
use crdvet_gosource::files::{folder_of, name_of};
use crdvet_gosource::{GoPackage, Site};
use foldhash::{HashMap, HashSet};

use crate::flow::{Analysis, Purpose};
use crate::graph::{Action, Graph, ManagerOption, Request, Step};
use crate::guard::Guards;
use crate::index::{Index, without_major_version};
use crate::libraries::Reads;
use crate::need::{Cause, Need, Needs, Resource};
use crate::table::{ResourceId, Table};

pub struct ProgramAccess {
    /// The name of its function `main`.
    pub main: Site,
    /// What `go build` calls it, or for a folder `cmd` the name of the one around that.
    pub name: String,
    /// The last name in its module's path.
    pub module_name: String,
    graph: Graph,
    guards: Guards,
    resources: Table<Resource>,
    texts: Table<String>,
    is_cut_short: bool,
}

/// What holds for all of a manager's requests.
#[derive(Default)]
struct ManagerFacts {
    options: HashMap<ManagerOption, Certainty>,
    primary_kinds: HashSet<ResourceId>,
    /// Those that it asks its own cluster about.
    requested: HashSet<ResourceId>,
}

impl ProgramAccess {
    /// `packages` are the main package, and then those of the project that it imports, directly or not.
    /// `None` if there is no `main`.
    pub fn of(packages: &[Arc<GoPackage>]) -> Option<Self> {
        let index = Index::new(packages);
        let main = index.main()?;
        let mut analysis = Analysis::new(&index, Purpose::Requests);
        analysis.follow(index.initializers().chain([main]));
        let Analysis { graph, guards, resources, texts, is_cut_short, .. } = analysis;

        let package = &packages[0];
        let module = package.module.as_ref().map_or(&*package.import_path, |module| module.path());
        let module_name = name_of(without_major_version(module)).to_owned();
        let name = match name_of(without_major_version(&package.import_path)) {
            "cmd" => name_of(without_major_version(folder_of(&package.import_path))).to_owned(),
            name => name.to_owned(),
        };
        let main = index.site(index.function(main).0, index.function(main).1.name_span.clone());
        let is_cut_short = is_cut_short || !packages.iter().all(|package| package.is_whole());
        Some(Self { main, name, module_name, graph, guards, resources, texts, is_cut_short })
    }

    pub fn makes_requests(&self) -> bool {
        self.graph.steps.values().flatten().any(|(_, step)| matches!(step, Step::Request(_)))
    }

    /// How many of a container's flags it defines.
    pub fn known_flags(&self, container: &Container) -> usize {
        let names = container.arguments().filter(|argument| argument.starts_with('-'));
        let names = names.filter_map(|argument| argument.trim_start_matches('-').split('=').next());
        names.filter(|name| self.guards.flag_names().any(|known| known == *name)).count()
    }

    /// What it surely needs when a container starts it.
    pub fn needs_in(&self, container: &Container) -> Needs {
        self.needs(Some(container))
    }

    /// What it may need, under any flags.
    pub fn possible_needs(&self) -> Needs {
        self.needs(None)
    }

    fn needs(&self, container: Option<&Container>) -> Needs {
        let reached = self.graph.reached(&self.guards.outcomes(container));
        let facts = ManagerFacts::of(&reached);
        let mut needs = Needs { has_unseen_code: self.is_cut_short, ..Needs::default() };
        for (_, step) in reached.into_iter().filter(|(reach, _)| *reach == Certainty::Yes) {
            match step {
                Step::Request(request) => {
                    let mut need = self.need(request, &facts);
                    let is_moot = match need.cause {
                        Cause::LeaderElection => facts.may_have(ManagerOption::OtherLock),
                        Cause::MetricsFilter => facts.may_have(ManagerOption::NoMetrics),
                        // A controller applies to the kind that it reconciles only once there is such an object.
                        Cause::ApplyCreates => facts.primary_kinds.contains(&request.resource),
                        // An owner is in the cluster of the object that it owns.
                        Cause::BlockingOwner => {
                            facts.may_have(ManagerOption::OtherCluster)
                                && !facts.requested.contains(&request.resource)
                        }
                        _ => false,
                    };
                    need.cause = if is_moot { Cause::Incidental } else { need.cause };
                    needs.needs.push(need);
                }
                Step::UnknownCall(site) => needs.unknown_calls.push(site.clone()),
                Step::UnseenCode => needs.has_unseen_code = true,
                Step::Call(_) | Step::Option(_) => {}
            }
        }
        needs.needs.sort_by(|a, b| (a.cause, a.site.key()).cmp(&(b.cause, b.site.key())));
        needs.unknown_calls.sort_by(|a, b| a.key().cmp(&b.key()));
        needs.unknown_calls.dedup_by(|a, b| a.key() == b.key());
        needs
    }

    fn need(&self, request: &Request, facts: &ManagerFacts) -> Need {
        let informer = Verb::List | Verb::Watch;
        let is_cache_wide = !facts.may_have(ManagerOption::NarrowCache);
        let (cause, verbs, other_verbs, is_cluster_wide) = match request.action {
            Action::Plain(cause, verbs) => (cause, verbs, None, cause == Cause::MetricsFilter),
            Action::Watch { .. } => (Cause::Watch, informer, None, is_cache_wide),
            Action::ManagerEvent => (Cause::Event, Verb::Create | Verb::Patch, None, is_cache_wide),
            Action::Read { verb, reads, is_unstructured } => {
                match facts.reads(reads, request.resource, is_unstructured) {
                    Reads::Cached | Reads::OnlyCached => {
                        (Cause::CachedRead, informer, None, is_cache_wide)
                    }
                    Reads::Direct => (Cause::Call, Verbs::from(verb), None, false),
                    Reads::Either => (Cause::Call, Verbs::from(verb), Some(informer), false),
                }
            }
        };
        let name = facts.election_name().filter(|_| cause == Cause::LeaderElection);
        Need {
            resource: self.resources[request.resource.0].clone(),
            subresource: request.subresource.map(|text| self.texts[text.0].clone()),
            verbs,
            other_verbs,
            cause,
            is_cluster_wide,
            name: name.map(|text| self.texts[text].clone()),
            site: request.site.clone(),
        }
    }
}

impl ManagerFacts {
    fn of(reached: &[(Certainty, &Step)]) -> Self {
        let mut facts = Self::default();
        for &(reach, step) in reached {
            match step {
                Step::Option(option) => {
                    let best = facts.options.entry(*option).or_insert(reach);
                    *best = reach.max(*best);
                }
                Step::Request(request) if request.subresource.is_none() => {
                    facts.requested.insert(request.resource);
                    if request.action == (Action::Watch { is_primary: true }) {
                        facts.primary_kinds.insert(request.resource);
                    }
                }
                _ => {}
            }
        }
        facts
    }

    fn may_have(&self, option: ManagerOption) -> bool {
        self.options.contains_key(&option)
    }

    fn election_name(&self) -> Option<u32> {
        let mut names = self.options.keys().filter_map(|option| match option {
            ManagerOption::ElectionName(text) => Some(text.0),
            _ => None,
        });
        names.next().filter(|_| names.next().is_none())
    }

    /// As `shouldBypassCache` in controller-runtime's `pkg/client/client.go`.
    fn reads(&self, client: Reads, resource: ResourceId, is_unstructured: bool) -> Reads {
        match self.options.get(&ManagerOption::Uncached(resource)) {
            _ if client != Reads::Cached => client,
            _ if self.may_have(ManagerOption::UnknownCaching) => Reads::Either,
            _ if is_unstructured && !self.may_have(ManagerOption::CachesUnstructured) => {
                Reads::Direct
            }
            Some(Certainty::Yes) => Reads::Direct,
            Some(_) => Reads::Either,
            None => Reads::Cached,
        }
    }
}
