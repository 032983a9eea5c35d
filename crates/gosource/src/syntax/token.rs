//! The tokens of Go (go/token).

use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    /// The line ends between it and the token or comment before it.
    pub line_ends: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    Keyword(Keyword),
    Literal(LiteralKind),
    Operator(Operator),
    /// `=`
    Assign,
    /// `:=`
    Define,
    /// `+=` and the like.
    AssignWith(Operator),
    Increment,
    Decrement,
    Open(Bracket),
    Close(Bracket),
    Comma,
    /// It is empty where it stands for the end of a line.
    Semicolon,
    Colon,
    Dot,
    Ellipsis,
    Comment,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Break,
    Case,
    Chan,
    Const,
    Continue,
    Default,
    Defer,
    Else,
    Fallthrough,
    For,
    Func,
    Go,
    Goto,
    If,
    Import,
    Interface,
    Map,
    Package,
    Range,
    Return,
    Select,
    Struct,
    Switch,
    Type,
    Var,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralKind {
    Integer,
    Float,
    Imaginary,
    Rune,
    String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Ampersand,
    Pipe,
    Caret,
    ShiftLeft,
    ShiftRight,
    /// `&^`
    AndNot,
    /// `&&`
    And,
    /// `||`
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Not,
    /// `<-`
    Arrow,
    Tilde,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Round,
    Square,
    Curly,
}

impl Token {
    pub fn span(self) -> Span {
        self.start..self.end
    }
}

impl TokenKind {
    /// Whether Go puts a semicolon after it at the end of a line.
    pub(super) fn may_end_statement(self) -> bool {
        use Keyword::{Break, Continue, Fallthrough, Return};
        matches!(
            self,
            Self::Identifier
                | Self::Literal(_)
                | Self::Close(_)
                | Self::Increment
                | Self::Decrement
                | Self::Keyword(Break | Continue | Fallthrough | Return)
        )
    }
}

impl Keyword {
    pub(super) fn named(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"break" => Self::Break,
            b"case" => Self::Case,
            b"chan" => Self::Chan,
            b"const" => Self::Const,
            b"continue" => Self::Continue,
            b"default" => Self::Default,
            b"defer" => Self::Defer,
            b"else" => Self::Else,
            b"fallthrough" => Self::Fallthrough,
            b"for" => Self::For,
            b"func" => Self::Func,
            b"go" => Self::Go,
            b"goto" => Self::Goto,
            b"if" => Self::If,
            b"import" => Self::Import,
            b"interface" => Self::Interface,
            b"map" => Self::Map,
            b"package" => Self::Package,
            b"range" => Self::Range,
            b"return" => Self::Return,
            b"select" => Self::Select,
            b"struct" => Self::Struct,
            b"switch" => Self::Switch,
            b"type" => Self::Type,
            b"var" => Self::Var,
            _ => return None,
        })
    }
}

impl Operator {
    /// A higher one binds more tightly. `None` if it never stands between two operands.
    pub(super) fn precedence(self) -> Option<u8> {
        use Operator::*;
        Some(match self {
            Or => 1,
            And => 2,
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => 3,
            Plus | Minus | Pipe | Caret => 4,
            Star | Slash | Percent | ShiftLeft | ShiftRight | Ampersand | AndNot => 5,
            Not | Arrow | Tilde => return None,
        })
    }

    pub(super) fn is_unary(self) -> bool {
        use Operator::*;
        matches!(self, Plus | Minus | Star | Ampersand | Caret | Not | Arrow | Tilde)
    }
}

impl Bracket {
    pub(super) fn opener(self) -> &'static str {
        match self {
            Self::Round => "(",
            Self::Square => "[",
            Self::Curly => "{",
        }
    }

    pub(super) fn closer(self) -> &'static str {
        match self {
            Self::Round => ")",
            Self::Square => "]",
            Self::Curly => "}",
        }
    }
}
