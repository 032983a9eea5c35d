//! Flux's evaluation of one entry of `healthCheckExprs`, as of kustomize-controller 1.9 and helm-controller 1.6.
//!
//! Upstream: fluxcd/pkg's `runtime/cel/status_evaluator.go`.

use std::fmt;

use crdvet_cel::{CelProgram, Environment, Value};
use serde_json::Value as Json;

use crate::kstatus::{GENERATION, OBSERVED_GENERATION, Unstructured};
use crate::{Basis, Failure, HealthVerdict, Status};

/// Flux sets no limit but its timeout. Ours is ten times what the API server allows a rule.
const COST_LIMIT: u64 = 10_000_000;

/// The expressions of an entry that compiles, in the order in which Flux tries them.
#[derive(Debug)]
pub struct Expressions(Vec<(Stage, Expression)>);

#[derive(Debug)]
pub struct Expression {
    text: String,
    program: CelProgram,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    InProgress,
    Failed,
    Current,
}

impl Expressions {
    /// `None` if Flux would refuse the entry. An empty text is no expression.
    pub fn compile<'t>(text: impl Fn(Stage) -> &'t str) -> Option<Self> {
        let stages = Stage::ALL
            .into_iter()
            .filter(|&stage| stage == Stage::Current || !text(stage).is_empty());
        stages
            .map(|stage| Some((stage, Expression::compile(text(stage))?)))
            .collect::<Option<_>>()
            .map(Self)
    }

    pub fn evaluate(&self, object: &Json) -> HealthVerdict {
        let [generation, observed] =
            [GENERATION, OBSERVED_GENERATION].map(|field| Unstructured(object).integer(field));
        if generation.zip(observed).is_some_and(|(generation, observed)| generation != observed) {
            return Ok(Status::InProgress.by(OBSERVED_GENERATION, ""));
        }
        for (stage, expression) in &self.0 {
            let basis = Basis::Expression(*stage);
            match expression.holds_within(object, COST_LIMIT) {
                Ok(true) => return Ok(stage.status().by(basis, "")),
                Ok(false) => {}
                Err(error) => return Err(Failure::by(basis, error)),
            }
        }
        Ok(Status::InProgress.by(Basis::NoExpression, ""))
    }
}

impl Expression {
    /// Flux parses an expression and never checks its types.
    pub fn compile(text: &str) -> Option<Self> {
        let flux = Environment::flux();
        Some(Self {
            program: flux.unchecked_program(&flux.parse(text).ok()?).ok()?,
            text: text.to_owned(),
        })
    }

    /// The error is in Flux's words.
    pub fn holds_within(&self, object: &Json, cost_limit: u64) -> Result<bool, String> {
        let text = &self.text;
        let variable = |name: &str| object.get(name).map(|value| Ok(Value::dynamic(value)));
        let result = self.program.evaluate(variable, cost_limit).result;
        let value = result
            .map_err(|cause| format!("failed to evaluate the CEL expression '{text}': {cause}"))?;
        value
            .as_bool()
            .ok_or_else(|| format!("failed to evaluate CEL expression as boolean: '{text}'"))
    }
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::InProgress, Self::Failed, Self::Current];

    /// The entry's key.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::InProgress => "inProgress",
            Self::Failed => "failed",
            Self::Current => "current",
        }
    }

    pub fn status(self) -> Status {
        match self {
            Self::InProgress => Status::InProgress,
            Self::Failed => Status::Failed,
            Self::Current => Status::Current,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
