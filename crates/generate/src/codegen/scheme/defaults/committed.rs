//! Reads a committed file back into [`Action`]s.

use crdvet_gosource::syntax::{
    Assignment, Block, Branch, Expr, ExprKind, Operator, Span, Statement, StatementKind,
    SyntaxFault,
};

use super::super::clause_of;
use super::super::types::GoType;
use super::super::written::{self, Written, heading, without_indirection};
use super::{Action, DefaultValue, Effect, OBJECT_PREFIX, Path, REGISTER, Segment, Symbol};

pub(super) struct CommittedFile {
    pub objects: Vec<CommittedObject>,
    /// The names of the functions that `RegisterDefaults` gives to the scheme.
    pub registered: Vec<String>,
    /// Where a missing function is reported.
    pub register_span: Span,
}

pub(super) struct CommittedObject {
    pub type_name: String,
    pub span: Span,
    pub actions: Vec<(Action, Span)>,
    /// The first statement that no generator writes.
    pub edit: Option<Span>,
}

struct Reader<'w> {
    written: Written<'w>,
    /// What `in` and each local variable stand for. The last of a name holds.
    variables: Vec<(&'w str, Path)>,
    /// The pointers that are known not to be nil.
    guarded: Vec<Path>,
    object: CommittedObject,
}

pub(super) fn read(written: Written<'_>) -> Result<CommittedFile, SyntaxFault> {
    let mut file = CommittedFile {
        objects: Vec::new(),
        registered: Vec::new(),
        register_span: clause_of(written.file),
    };
    for function in &written.file.functions {
        let body = written.file.body(function)?;
        if function.name == REGISTER {
            file.register_span = heading(function);
            let called = written::calls(&body).into_iter().filter_map(|(called, _)| called.name());
            file.registered.extend(called.map(str::to_owned));
        } else if let Some(type_name) = function.name.strip_prefix(OBJECT_PREFIX) {
            let (type_name, span) = (type_name.to_owned(), heading(function));
            let object = CommittedObject { type_name, span, actions: Vec::new(), edit: None };
            let variables = vec![("in", Path::default())];
            let mut reader = Reader { written, variables, guarded: Vec::new(), object };
            reader.block(&body);
            file.objects.push(reader.object);
        }
    }
    Ok(file)
}

impl<'w> Reader<'w> {
    fn block(&mut self, block: &'w Block<'w>) {
        let known = self.variables.len();
        for statement in &block.statements {
            if self.statement(statement).is_none() {
                self.object.edit.get_or_insert(statement.span.clone());
            }
        }
        self.variables.truncate(known);
    }

    /// `None` if no generator writes it.
    fn statement(&mut self, statement: &'w Statement<'w>) -> Option<()> {
        match &statement.kind {
            StatementKind::Expression(call) => {
                let (function, [argument]) = call.call()? else { return None };
                let action = Action {
                    path: self.inside(argument)?,
                    effect: Effect::Call(self.symbol(function)?),
                };
                self.object.actions.push((action, statement.span.clone()));
            }
            StatementKind::Assign { targets, assignment: Assignment::Declaring, values } => {
                self.variables.push((targets.first()?.name()?, self.path(values.first()?)?));
            }
            StatementKind::Range { body, .. } => self.block(body),
            StatementKind::If { branches, otherwise: None } => {
                let [Branch { init: None, condition, body }] = &branches[..] else { return None };
                if let Some((pointer, _)) = written::sides(condition, Operator::NotEqual) {
                    self.guarded.push(self.inside(pointer)?);
                    self.block(body);
                    self.guarded.pop();
                } else {
                    let (target, zero) = written::sides(condition, Operator::Equal)?;
                    let (value, of_type) = self.default(body)?;
                    let effect = Effect::Set {
                        value,
                        is_nillable: Some(zero.name() == Some("nil")),
                        of_type,
                    };
                    let span = statement.span.start..condition.span.end;
                    self.object.actions.push((Action { path: self.path(target)?, effect }, span));
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn path(&self, expression: &Expr<'_>) -> Option<Path> {
        match &without_indirection(expression).kind {
            ExprKind::Name(name) => self
                .variables
                .iter()
                .rfind(|(variable, _)| variable == name)
                .map(|(_, path)| path.clone()),
            ExprKind::Selector { operand, name } => {
                Some(self.inside(operand)?.with(Segment::Field((*name).to_owned())))
            }
            ExprKind::Index { operand, .. } => Some(self.inside(operand)?.with(Segment::Each)),
            _ => None,
        }
    }

    /// As [`Self::path`], but on through a pointer that has been checked, as Go goes through it unasked.
    fn inside(&self, expression: &Expr<'_>) -> Option<Path> {
        let mut path = self.path(expression)?;
        while self.guarded.contains(&path) {
            path = path.with(Segment::Pointee);
        }
        Some(path)
    }

    fn symbol(&self, expression: &'w Expr<'w>) -> Option<Symbol> {
        let (qualifier, name) = expression.qualified_name()?;
        Some(Symbol {
            import_path: self.written.package_of(qualifier).to_owned(),
            name: name.to_owned(),
        })
    }

    /// The value that a block gives, and the type that it spells out (`writeDefaulter`).
    fn default(&self, block: &'w Block<'w>) -> Option<(DefaultValue, Option<GoType>)> {
        let json = |text: &str| serde_json::from_str(text).ok().map(DefaultValue::Json);
        let calls = written::calls(block);
        if let Some((_, arguments)) =
            calls.iter().find(|(called, _)| called.last_name() == Some("Unmarshal"))
        {
            let (_, bytes) = arguments.first()?.call()?;
            return Some((json(&bytes.first()?.string()?)?, None));
        }
        let (value, of_type) = match &block.statements.first()?.kind {
            StatementKind::Variables(specs) => {
                let spec = specs.first()?;
                (
                    spec.values.first()?,
                    spec.definition.as_ref().map(|written| self.written.type_of(written)),
                )
            }
            StatementKind::Assign { values, .. } => match values.first()?.call() {
                Some((to, [constant])) => (constant, self.written.type_in_code(to)),
                _ => (values.first()?, None),
            },
            _ => return None,
        };
        let literal = json(&self.written.file.text[value.span.clone()]);
        Some((literal.or_else(|| self.symbol(value).map(DefaultValue::Constant))?, of_type))
    }
}
