//! Programs: trees with their overloads, patterns and variable slots resolved, and the machine that runs them.
//!
//! Upstream: cel-go's `cel/program.go`.

mod loops;
mod machine;
mod node;
mod paths;
mod planner;
mod shortcut;

pub(crate) use planner::plan;
pub use shortcut::{Shortcut, ShortcutResult};

use crate::EvalResult;
use machine::Machine;

/// An expression that is ready to run, any number of times and on any thread.
#[derive(Debug)]
pub struct CelProgram {
    root: node::PlanNode,
    /// The variables that the caller provides, each with its slot.
    globals: Vec<(Box<str>, usize)>,
    slots: usize,
}

#[derive(Debug)]
pub struct Evaluation<'a> {
    pub result: EvalResult<'a>,
    /// As kube-apiserver counts it.
    pub cost: u64,
    /// What releases before 1.37 charge for the calls of `startsWith` and `endsWith`. No release
    /// from 1.35 on counts more than the sum of the two costs.
    pub affix_cost: u64,
    /// The maps with no schema in which a field was looked for in vain.
    pub lacking: Vec<&'a serde_json::Map<String, serde_json::Value>>,
}

impl CelProgram {
    /// Asks `variable` once for each name that the program reads, and stops once past `cost_limit`.
    pub fn evaluate<'a>(
        &'a self,
        mut variable: impl FnMut(&str) -> Option<EvalResult<'a>>,
        cost_limit: u64,
    ) -> Evaluation<'a> {
        let mut machine = Machine::new(self.slots, cost_limit);
        for (name, slot) in &self.globals {
            machine.slots[*slot] = variable(name);
        }
        let result = machine.eval(&self.root);
        let result = machine.spend(0).and(result);
        Evaluation {
            result,
            cost: machine.cost,
            affix_cost: machine.affix_cost,
            lacking: machine.lacking,
        }
    }
}
