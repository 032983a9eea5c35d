//! The statements and expressions of Go (go/ast).
//!
//! The parser bounds the height of a tree, so code may recurse on one. What real Go repeats without
//! bound is flat here: the terms of a sum, and a chain of `else if`.

use super::{Keyword, LiteralKind, Operator, Signature, Span, TypeDecl, TypeExpr, unquote};

#[derive(Debug, Default)]
pub struct Block<'t> {
    pub statements: Vec<Statement<'t>>,
}

#[derive(Debug)]
pub struct Statement<'t> {
    pub kind: StatementKind<'t>,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind<'t> {
    Expression(Expr<'t>),
    Send {
        channel: Expr<'t>,
        value: Expr<'t>,
    },
    Assign {
        targets: Vec<Expr<'t>>,
        assignment: Assignment,
        values: Vec<Expr<'t>>,
    },
    Increment(Expr<'t>),
    Decrement(Expr<'t>),
    Constants(Vec<ValueSpec<'t>>),
    Variables(Vec<ValueSpec<'t>>),
    Types(Vec<TypeDecl>),
    Return(Vec<Expr<'t>>),
    Go(Expr<'t>),
    Defer(Expr<'t>),
    /// `break`, `continue`, `goto` or `fallthrough`.
    Jump {
        keyword: Keyword,
        label: Option<&'t str>,
    },
    /// It labels the next statement of its block.
    Label(&'t str),
    Block(Block<'t>),
    /// The `if` and each `else if`, and then the last `else`.
    If {
        branches: Vec<Branch<'t>>,
        otherwise: Option<Block<'t>>,
    },
    For {
        init: Option<Box<Statement<'t>>>,
        condition: Option<Expr<'t>>,
        post: Option<Box<Statement<'t>>>,
        body: Block<'t>,
    },
    /// `declares` tells `:=` from `=`.
    Range {
        targets: Vec<Expr<'t>>,
        declares: bool,
        over: Expr<'t>,
        body: Block<'t>,
    },
    Switch {
        init: Option<Box<Statement<'t>>>,
        subject: Option<Expr<'t>>,
        cases: Vec<Case<'t>>,
    },
    /// `switch binding := subject.(type)`.
    TypeSwitch {
        init: Option<Box<Statement<'t>>>,
        binding: Option<&'t str>,
        subject: Box<Expr<'t>>,
        cases: Vec<Case<'t>>,
    },
    Select(Vec<Communication<'t>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// `=`
    Plain,
    /// `:=`
    Declaring,
    /// `+=` and the like.
    With(Operator),
}

/// One line of a `const` or `var` declaration.
#[derive(Debug)]
pub struct ValueSpec<'t> {
    pub names: Vec<(&'t str, Span)>,
    pub definition: Option<TypeExpr>,
    pub values: Vec<Expr<'t>>,
}

#[derive(Debug)]
pub struct Branch<'t> {
    pub init: Option<Box<Statement<'t>>>,
    pub condition: Expr<'t>,
    pub body: Block<'t>,
}

#[derive(Debug)]
pub struct Case<'t> {
    /// Empty for `default`.
    pub values: Vec<Expr<'t>>,
    pub body: Block<'t>,
}

/// A case of `select`.
#[derive(Debug)]
pub struct Communication<'t> {
    /// `None` for `default`.
    pub statement: Option<Statement<'t>>,
    pub body: Block<'t>,
}

/// Parentheses leave no trace but in the shape of the tree.
#[derive(Debug)]
pub struct Expr<'t> {
    pub kind: ExprKind<'t>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind<'t> {
    Name(&'t str),
    /// As it is written.
    Literal(LiteralKind, &'t str),
    /// `T{…}`. Inside another such literal, the type may be left out.
    Composite {
        of_type: Option<Box<Expr<'t>>>,
        elements: Vec<Element<'t>>,
    },
    Function {
        signature: Box<Signature>,
        body: Block<'t>,
    },
    Selector {
        operand: Box<Expr<'t>>,
        name: &'t str,
    },
    /// An element, or an instance of something generic.
    Index {
        operand: Box<Expr<'t>>,
        indices: Vec<Expr<'t>>,
    },
    /// `a[low:high]` or `a[low:high:max]`.
    Slice {
        operand: Box<Expr<'t>>,
        bounds: Vec<Option<Expr<'t>>>,
    },
    /// `None` stands for `.(type)`.
    Assertion {
        operand: Box<Expr<'t>>,
        asserted: Option<Box<TypeExpr>>,
    },
    /// A conversion is a call too. `spreads` says that the last argument has `...`.
    Call {
        function: Box<Expr<'t>>,
        arguments: Vec<Expr<'t>>,
        spreads: bool,
    },
    /// Syntax does not tell the pointer type `*T` from an indirection.
    Unary {
        operator: Operator,
        operand: Box<Expr<'t>>,
    },
    /// Two or more operands, which associate to the left.
    Binary {
        operator: Operator,
        operands: Vec<Expr<'t>>,
    },
    /// A type that cannot be read as a value, such as `[]byte`.
    Type(Box<TypeExpr>),
}

#[derive(Debug)]
pub struct Element<'t> {
    pub key: Option<Expr<'t>>,
    pub value: Expr<'t>,
}

impl<'t> Block<'t> {
    /// The first value of its last `return` that is in no inner block.
    pub fn into_result(self) -> Option<Expr<'t>> {
        let last = self.statements.into_iter().rev().find_map(|statement| match statement.kind {
            StatementKind::Return(values) => Some(values),
            _ => None,
        });
        last?.into_iter().next()
    }
}

impl<'t> Expr<'t> {
    pub fn name(&self) -> Option<&'t str> {
        match self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// `c`, of `c` or `a.b.c`.
    pub fn last_name(&self) -> Option<&'t str> {
        match self.kind {
            ExprKind::Name(name) | ExprKind::Selector { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The parts of `name` or `qualifier.name`.
    pub fn qualified_name(&self) -> Option<(Option<&'t str>, &'t str)> {
        match &self.kind {
            ExprKind::Name(name) => Some((None, name)),
            ExprKind::Selector { operand, name } => Some((Some(operand.name()?), name)),
            _ => None,
        }
    }

    /// The function and the arguments of a call.
    pub fn call(&self) -> Option<(&Self, &[Self])> {
        match &self.kind {
            ExprKind::Call { function, arguments, .. } => Some((function, arguments)),
            _ => None,
        }
    }

    /// The type and the elements of `T{…}` or `&T{…}`.
    pub fn composite(&self) -> Option<(Option<&Self>, &[Element<'t>])> {
        match &self.kind {
            ExprKind::Composite { of_type, elements } => Some((of_type.as_deref(), elements)),
            ExprKind::Unary { operator: Operator::Ampersand, operand } => operand.composite(),
            _ => None,
        }
    }

    /// The `key: value` elements of a composite literal. Any other expression has none.
    pub fn entries(&self) -> impl Iterator<Item = (&Self, &Self)> {
        let elements = self.composite().map_or(&[][..], |(_, elements)| elements);
        elements.iter().filter_map(|element| Some((element.key.as_ref()?, &element.value)))
    }

    /// What a composite literal gives a field.
    pub fn field(&self, name: &str) -> Option<&Self> {
        self.entries().find(|(key, _)| key.name() == Some(name)).map(|(_, value)| value)
    }

    /// The value of a string literal, or of a sum of them.
    pub fn string(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Literal(LiteralKind::String, literal) => unquote(literal),
            ExprKind::Binary { operator: Operator::Plus, operands } => {
                operands.iter().map(Self::string).collect()
            }
            _ => None,
        }
    }
}
