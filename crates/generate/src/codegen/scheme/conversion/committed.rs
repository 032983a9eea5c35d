//! Reads a committed file back into what it does to each field.

use crdvet_gosource::syntax::{
    Block, Branch, Expr, ExprKind, Function, Node, Operator, Span, Statement, StatementKind,
    SyntaxFault,
};
use foldhash::HashMap;

use super::super::clause_of;
use super::super::types::GoType;
use super::super::written::{self, Written, heading, without_indirection};

const MISSING_CONVERSION: &str = "compileErrorOnMissingConversion";

pub(super) struct CommittedFile {
    /// The `autoConvert_` functions, in the order of the file.
    pub functions: Vec<CommittedFunction>,
    /// The `Convert_` functions around them.
    pub wrappers: HashMap<String, Span>,
    /// The functions that `RegisterConversions` gives to the scheme.
    pub registered: Vec<Registration>,
    /// Where a missing function is reported.
    pub register_span: Span,
}

pub(super) struct Registration {
    pub function: String,
    /// It is given to `AddConversionFunc`, and not to `AddGeneratedConversionFunc`.
    pub is_manual: bool,
    pub span: Span,
}

pub(super) struct CommittedFunction {
    /// Without `auto`.
    pub name: String,
    pub from: GoType,
    pub to: GoType,
    pub span: Span,
    pub fields: Vec<CommittedField>,
    /// The statement that casts the whole struct.
    pub whole_cast: Option<Span>,
    /// It has a `compileErrorOnMissingConversion()`, which names no field.
    pub lacks_conversion: bool,
    /// The first statement that no generator writes.
    pub edit: Option<Span>,
}

pub(super) struct CommittedField {
    /// Empty for a query parameter of a type that the generator can do nothing with.
    pub name: String,
    pub parameter: Option<String>,
    pub step: Step,
    pub span: Span,
}

/// How one value is converted.
pub(super) enum Step {
    Nothing,
    /// A comment says that the peer lacks the field.
    NoPeer,
    /// A comment says that the field cannot be converted.
    Inconvertible,
    /// With the type that it is converted to, if the code has one.
    Assign(Option<GoType>),
    /// Through `unsafe.Pointer`.
    Cast(GoType),
    Call(String),
    Each(GoType, Box<Step>),
    NoConversion,
}

pub(super) fn read(written: Written<'_>) -> Result<CommittedFile, SyntaxFault> {
    let mut file = CommittedFile {
        functions: Vec::new(),
        wrappers: HashMap::default(),
        registered: Vec::new(),
        register_span: clause_of(written.file),
    };
    for function in &written.file.functions {
        if function.name == "RegisterConversions" {
            file.register_span = heading(function);
            file.registered = registrations(&written.file.body(function)?);
        } else if function.name.starts_with("Convert_") {
            file.wrappers.insert(function.name.clone(), heading(function));
        } else if function.name.starts_with("autoConvert_") {
            let body = written.file.body(function)?;
            file.functions.extend(conversion(written, function, &body));
        }
    }
    Ok(file)
}

fn registrations(body: &Block<'_>) -> Vec<Registration> {
    let (mut registered, mut is_manual) = (Vec::new(), false);
    for (called, _) in written::calls(body) {
        match called.last_name().unwrap_or_default() {
            name if name.starts_with("Convert_") => {
                registered.push(Registration {
                    function: name.to_owned(),
                    is_manual,
                    span: called.span.clone(),
                });
            }
            "AddConversionFunc" => is_manual = true,
            "AddGeneratedConversionFunc" => is_manual = false,
            _ => {}
        }
    }
    registered
}

fn conversion<'w>(
    written: Written<'w>,
    function: &'w Function,
    body: &'w Block<'w>,
) -> Option<CommittedFunction> {
    let mut read = CommittedFunction {
        name: function.name["auto".len()..].to_owned(),
        from: written.parameter(function, 0)?,
        to: written.parameter(function, 1)?,
        span: heading(function),
        fields: warnings(written, function.body.clone()?),
        whole_cast: None,
        lacks_conversion: false,
        edit: None,
    };
    for (index, statement) in body.statements.iter().enumerate() {
        match &statement.kind {
            StatementKind::Return(_) if index + 1 == body.statements.len() => {}
            StatementKind::Expression(call) if called_name(call) == Some(MISSING_CONVERSION) => {
                read.lacks_conversion = true;
            }
            StatementKind::Assign { targets, values, .. }
                if without_indirection(targets.first()?).name() == Some("out")
                    && cast(written, values.first()?).is_some() =>
            {
                read.whole_cast = Some(statement.span.clone());
            }
            _ => match field(written, statement) {
                Some(field) => read.fields.push(field),
                None => read.edit = read.edit.or(Some(statement.span.clone())),
            },
        }
    }
    Some(read)
}

/// The fields for which the generator left a comment in place of code.
fn warnings(written: Written<'_>, body: Span) -> Vec<CommittedField> {
    const START: &str = "// WARNING: ";
    let text = &written.file.text[body.clone()];
    let warnings = text.match_indices(START).filter_map(|(offset, _)| {
        let line = text[offset..].lines().next()?;
        let (side, rest) = line[START.len()..].split_once('.')?;
        let (name, reason) = rest.split_once(' ').filter(|_| matches!(side, "in" | "out"))?;
        let step =
            if reason.contains("does not exist") { Step::NoPeer } else { Step::Inconvertible };
        let span = body.start + offset..body.start + offset + line.len();
        Some(CommittedField { name: name.to_owned(), parameter: None, step, span })
    });
    warnings.collect()
}

fn field<'w>(written: Written<'w>, statement: &'w Statement<'w>) -> Option<CommittedField> {
    let (name, step, end) = match &statement.kind {
        StatementKind::Assign { targets, values, .. } => {
            let name = member_of("out", targets.first()?)?;
            let (step, operand) = assignment(written, values.first()?)?;
            (member_of("in", operand) == Some(name)).then_some((name, step, statement.span.end))?
        }
        StatementKind::If { branches, otherwise } => match (&branches[..], otherwise) {
            ([Branch { init: Some(init), body, .. }], Some(otherwise)) => {
                return parameter(written, init, body, otherwise);
            }
            ([Branch { init: Some(init), .. }], None) => {
                let (function, [from, to, _]) = assigned(init)?.call()? else { return None };
                let name =
                    member_of("out", to).filter(|name| member_of("in", from) == Some(name))?;
                (name, call(function.last_name()?)?, init.span.end)
            }
            ([Branch { init: None, condition, body }], Some(_)) => {
                let (checked, _) = written::sides(condition, Operator::NotEqual)?;
                (member_of("in", checked)?, each(written, body)?, condition.span.end)
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(CommittedField {
        name: name.to_owned(),
        parameter: None,
        step,
        span: statement.span.start..end,
    })
}

/// `if values, ok := map[string][]string(*in)["name"]; … { reading } else { zeroing }`.
fn parameter<'w>(
    written: Written<'w>,
    lookup: &Statement<'_>,
    reading: &'w Block<'w>,
    zeroing: &'w Block<'w>,
) -> Option<CommittedField> {
    let ExprKind::Index { indices, .. } = &assigned(lookup)?.kind else { return None };
    let step = match (written::calls(reading).first(), reading.statements.first()) {
        (Some((function, _)), _) if let Some(step) = function.last_name().and_then(call) => step,
        (_, Some(statement)) => assignment(written, assigned(statement)?)?.0,
        (_, None) => Step::Nothing,
    };
    let mut name = None;
    for block in [reading, zeroing] {
        block.walk(&mut |node| {
            if let Node::Expr(expression) = node {
                name = name.or(member_of("out", expression));
            }
        });
    }
    let (name, parameter) = (name.unwrap_or_default().to_owned(), Some(indices.first()?.string()?));
    Some(CommittedField { name, parameter, step, span: lookup.span.clone() })
}

/// The block that allocates a pointee, a slice or a map, and fills it.
fn each<'w>(written: Written<'w>, block: &'w Block<'w>) -> Option<Step> {
    let [_narrowing, allocation, filling @ ..] = &block.statements[..] else { return None };
    let (allocator, arguments) = assigned(allocation)?.call()?;
    let made = written.type_in_code(arguments.first()?)?;
    let made = if allocator.name()? == "new" { GoType::Pointer(made.into()) } else { made };
    let called =
        written::calls(block).into_iter().find_map(|(function, _)| call(function.last_name()?));
    let innermost = match filling.first().map(|statement| &statement.kind) {
        Some(StatementKind::Range { body, .. }) => body.statements.first(),
        _ => filling.first(),
    };
    let element = match (called, innermost) {
        (Some(step), _) => step,
        (None, None) => Step::Nothing,
        (None, Some(Statement { kind: StatementKind::Expression(copy), .. })) => {
            (called_name(copy) == Some("copy")).then_some(Step::Assign(None))?
        }
        (None, Some(statement)) => assignment(written, assigned(statement)?)?.0,
    };
    Some(Step::Each(made, element.into()))
}

/// What is done to a value on the right of `=`, and that value.
fn assignment<'w>(written: Written<'w>, value: &'w Expr<'w>) -> Option<(Step, &'w Expr<'w>)> {
    if let Some((to, operand)) = cast(written, value) {
        return Some((Step::Cast(to), operand));
    }
    match value.call() {
        Some((to, [operand])) => Some((Step::Assign(Some(written.type_in_code(to)?)), operand)),
        Some(_) => None,
        None => Some((Step::Assign(None), value)),
    }
}

/// `T` and `x` of `(T)(unsafe.Pointer(x))`, or of `*(*T)(unsafe.Pointer(&x))`.
fn cast<'w>(written: Written<'w>, value: &'w Expr<'w>) -> Option<(GoType, &'w Expr<'w>)> {
    let is_indirect = value.call().is_none();
    let (to, [address]) = without_indirection(value).call()? else { return None };
    let (pointer, [operand]) = address.call()? else { return None };
    let (qualifier, name) = pointer.qualified_name()?;
    let to = written.type_in_code(if is_indirect { without_indirection(to) } else { to })?;
    (name == "Pointer" && written.package_of(qualifier) == "unsafe").then_some((to, operand))
}

fn call(function: &str) -> Option<Step> {
    match function {
        // Old releases left a missing conversion to reflection, with `s.Convert`.
        MISSING_CONVERSION | "Convert" => Some(Step::NoConversion),
        _ => function.starts_with("Convert_").then(|| Step::Call(function.to_owned())),
    }
}

fn called_name<'t>(expression: &Expr<'t>) -> Option<&'t str> {
    expression.call()?.0.name()
}

fn assigned<'s, 't>(statement: &'s Statement<'t>) -> Option<&'s Expr<'t>> {
    match &statement.kind {
        StatementKind::Assign { values, .. } => values.first(),
        _ => None,
    }
}

/// `X` of `owner.X` or `&owner.X`.
fn member_of<'t>(owner: &str, expression: &Expr<'t>) -> Option<&'t str> {
    let (qualifier, name) = without_indirection(expression).qualified_name()?;
    (qualifier == Some(owner)).then_some(name)
}
