//! Compiles the expressions of a policy.
//!
//! Upstream: k8s.io/apiserver's `admission/plugin/cel/compile.go` (`CompileCELExpression`).

use std::sync::Arc;

use crdvet_cel::{Ast, CelProgram, Environment, Expr, ExprId, Opaque, RuleAge, Type, operator};
use crdvet_document::FieldPath;
use crdvet_schema::Release;

use super::variable_types::{Declared, VariableTypes};
use crate::CompileFault;

/// What an expression is for, which decides its variables and the type of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpressionRole {
    Variable,
    MatchCondition,
    Validation,
    Message,
    AuditAnnotation,
    ApplyConfiguration,
    JsonPatch,
}

impl ExpressionRole {
    /// Empty if any type will do.
    fn result_types(self) -> Vec<Type> {
        match self {
            Self::Variable => Vec::new(),
            Self::MatchCondition | Self::Validation => vec![Type::Bool],
            Self::Message => vec![Type::String],
            Self::AuditAnnotation => vec![Type::String, Type::Null],
            Self::ApplyConfiguration => vec![Type::Patch("Object".into())],
            Self::JsonPatch => vec![Type::list(Type::Patch("JSONPatch".into()))],
        }
    }
}

#[derive(Clone)]
pub struct Expression {
    /// Its place in the policy, such as `spec.validations[0].expression`.
    pub path: FieldPath,
    pub role: ExpressionRole,
    /// The name of a variable or of a match condition.
    pub name: String,
    pub text: String,
    pub(super) compiled: Arc<Result<Program, CompileError>>,
}

pub(super) struct Program {
    pub ast: Ast,
    pub program: CelProgram,
    /// The names that it selects from `variables`. `None` if it uses that object as a whole.
    pub variables: Option<Vec<String>>,
}

pub(super) struct CompileError {
    pub fault: CompileFault,
    /// In the server's words.
    pub detail: String,
    /// The byte offset of the first fault in the expression.
    pub offset: Option<usize>,
}

impl Expression {
    /// `None` if it does not compile.
    pub fn ast(&self) -> Option<&Ast> {
        (*self.compiled).as_ref().ok().map(|program| &program.ast)
    }
}

pub(super) struct Compiler {
    environment: Environment,
    has_params: bool,
    /// `None` where the name `variables` is not declared.
    variables: Option<VariableTypes>,
}

impl Compiler {
    pub fn new(release: Release, age: RuleAge, has_params: bool, has_variables: bool) -> Self {
        let environment = Environment::kubernetes(release.minor().into(), age);
        Self { environment, has_params, variables: has_variables.then(VariableTypes::default) }
    }

    /// A variable is declared for the expressions that follow, even if it does not compile.
    pub fn compile(
        &mut self,
        role: ExpressionRole,
        name: &str,
        text: &str,
    ) -> Result<Program, CompileError> {
        let compiled = self.compile_typed(role, text);
        if let (ExpressionRole::Variable, Some(variables)) = (role, &mut self.variables) {
            variables.add(name, compiled.as_ref().map_or(&Type::Dyn, |(_, result)| result));
        }
        compiled.map(|(program, _)| program)
    }

    fn compile_typed(
        &self,
        role: ExpressionRole,
        text: &str,
    ) -> Result<(Program, Type), CompileError> {
        let environment = match role {
            ExpressionRole::ApplyConfiguration | ExpressionRole::JsonPatch => {
                self.environment.with_patch_types()
            }
            _ => self.environment,
        };
        let no_variables = VariableTypes::default();
        let objects = self.variables.as_ref().unwrap_or(&no_variables);
        let checked =
            environment.compile(text, &self.declarations(role), objects).map_err(|issues| {
                CompileError {
                    fault: CompileFault::Issues(
                        issues.all().iter().map(|issue| issue.kind.clone()).collect(),
                    ),
                    detail: format!("compilation failed: {issues}"),
                    offset: issues.first_offset(),
                }
            })?;
        let (result, wanted) = (checked.result_type(), role.result_types());
        if !wanted.is_empty() && !wanted.contains(result) {
            let name = |of: &Type| match of {
                Type::Null => "null_type".to_owned(),
                Type::Duration => "google.protobuf.Duration".to_owned(),
                Type::Timestamp => "google.protobuf.Timestamp".to_owned(),
                other => other.describe(objects),
            };
            let wanted = match &wanted[..] {
                [only] => name(only),
                several => {
                    format!("one of [{}]", several.iter().map(name).collect::<Vec<_>>().join(" "))
                }
            };
            let detail = format!("must evaluate to {wanted} but got {}", name(result));
            return Err(CompileError { fault: CompileFault::ResultType, detail, offset: None });
        }
        let program = checked.program().map_err(|cause| CompileError {
            fault: CompileFault::Instantiation,
            detail: format!("program instantiation failed: {cause}"),
            offset: None,
        })?;
        let (ast, mut names) = (checked.ast().clone(), Vec::new());
        let variables = variables_selected(&ast, ast.root(), &mut names).map(|()| names);
        Ok((Program { ast, program, variables }, result.clone()))
    }

    fn declarations(&self, role: ExpressionRole) -> Vec<(&'static str, Type)> {
        let mut declarations = vec![
            ("object", Type::Dyn),
            ("oldObject", Type::Dyn),
            ("request", Declared::AdmissionRequest.as_type()),
            ("namespaceObject", Declared::Namespace.as_type()),
        ];
        if self.has_params {
            declarations.push(("params", Type::Dyn));
        }
        if self.variables.is_some() && role != ExpressionRole::MatchCondition {
            declarations.push(("variables", Declared::Variables.as_type()));
        }
        if role != ExpressionRole::Message {
            declarations.push(("authorizer", Type::Opaque(Opaque::Authorizer)));
            declarations.push(("authorizer.requestResource", Type::Opaque(Opaque::ResourceCheck)));
        }
        declarations
    }
}

/// Gathers the names for [`Program::variables`], and gives up at a bare `variables`.
fn variables_selected(ast: &Ast, id: ExprId, names: &mut Vec<String>) -> Option<()> {
    let is_variables = |id: ExprId| matches!(&ast[id], Expr::Ident(name) if name.trim_start_matches('.') == "variables");
    match &ast[id] {
        Expr::Select { operand, field } | Expr::Has { operand, field }
            if is_variables(*operand) =>
        {
            names.push(field.to_string());
        }
        Expr::Call(call)
            if call.function == operator::OPTIONAL_SELECT && is_variables(call.args[0]) =>
        {
            names.push(ast.string_literal(call.args[1])?.to_owned());
        }
        _ if is_variables(id) => return None,
        _ => {
            for child in ast.written_children(id) {
                variables_selected(ast, child, names)?;
            }
        }
    }
    Some(())
}
