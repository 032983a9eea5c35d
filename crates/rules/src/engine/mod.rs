//! Works out the facts that the rules of a run ask for, and hands each to them. There is a file for
//! each command's part.

mod admission;
mod audit;
mod delivery;
mod export;
mod go;
mod health;
mod mutation;
mod olm;
mod openapi;
mod policy;
mod policy_score;
mod samples;
mod test;
mod validate;

use crdvet_document::{Node, Syntax, Tree};
use crdvet_schema::{Keywords, Releases};

pub use admission::CrdVerdict;
pub use test::{CaseResult, LeftOutCase, SuiteCrd, SuiteMeasures, SuiteResult};
pub use validate::{KindSchema, Submission, ValidatedObject};

use crate::flux::GroupCache;
use crate::hooks::{Check, call_hook};
use crate::sink::{Collector, collect};
use crate::{Role, Rule, UnlocatedFinding};

/// What a run tells its rules.
#[derive(Clone, Debug, Default)]
pub struct EngineSettings {
    pub releases: Releases,
    /// API groups that each OpenAPI document must hold.
    pub expected_groups: Vec<String>,
    /// Also measure each CRD.
    pub measures_crds: bool,
}

/// The rules that a run has switched on.
pub struct Engine {
    settings: EngineSettings,
    rules: Vec<&'static Rule>,
    /// The rules that look at each schema, with the keywords that they look for.
    field_rules: Vec<(Keywords, &'static Rule)>,
    groups: GroupCache,
    shared_rules: crate::install::SharedRules,
}

impl Engine {
    pub fn new(settings: EngineSettings, is_on: impl Fn(&Rule) -> bool) -> Self {
        let rules: Vec<_> = crate::rules().filter(|rule| is_on(rule)).collect();
        let keywords = |&rule: &&'static Rule| match rule.check {
            Check::Field(keywords, _) | Check::Folded { keywords, .. } => Some((keywords, rule)),
            _ => None,
        };
        let field_rules = rules.iter().filter_map(keywords).collect();
        Self {
            settings,
            rules,
            field_rules,
            groups: GroupCache::default(),
            shared_rules: Default::default(),
        }
    }

    fn rules(&self) -> impl Iterator<Item = &'static Rule> + Clone {
        self.rules.iter().copied()
    }

    /// Whether a fact is worth working out.
    fn any_rule_has(&self, is_hook: impl Fn(&Check) -> bool) -> bool {
        self.rules().any(|rule| is_hook(&rule.check))
    }

    fn collect(&self, role: Role, work: impl FnOnce(&mut Collector<'_>)) -> Vec<UnlocatedFinding> {
        collect(&self.settings, role, work)
    }

    /// Runs the rules on how a file is written. `is_settled` picks the scalars whose type a schema
    /// decides, which need no guess.
    fn check_text(
        &self,
        collector: &mut Collector<'_>,
        tree: &Tree,
        is_settled: impl Fn(Node<'_>) -> bool,
    ) {
        call_hook!(self.rules(), File, collector, tree);
        if tree.syntax() != Syntax::Yaml {
            return;
        }
        for rule in self.rules() {
            let Check::AmbiguousScalar(check) = rule.check else { continue };
            let mut findings = collector.for_rule(rule);
            for scalar in tree.ambiguous_scalars().filter(|&scalar| !is_settled(scalar)) {
                if findings.is_full() {
                    break;
                }
                check(&mut findings, scalar);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BROKEN_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: wrong.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Pump, plural: pumps}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {site: {type: string, pattern: '('}}}
";

    fn engine_with(only: &str) -> Engine {
        Engine::new(EngineSettings::default(), |rule| rule.id == only)
    }

    #[test]
    fn a_rule_runs_by_itself_and_reports_only_for_itself() {
        let tree = Tree::read(BROKEN_CRD.into());
        let (findings, _) = engine_with("apiserver/invalid-pattern").audit(&tree, Role::Plain);
        let rules: Vec<_> = findings.iter().map(|finding| finding.rule.id).collect();
        assert_eq!(rules, ["apiserver/invalid-pattern"]);
    }

    #[test]
    fn admission_does_not_depend_on_which_rules_are_on() {
        let tree = Tree::read(BROKEN_CRD.into());
        let crd = crdvet_schema::Crd::new(tree.documents().next().unwrap());
        let verdict = engine_with("none").admit(&crd);
        assert!(!verdict.is_accepted);
        assert!(verdict.findings.len() > 1);
    }
}
