//! The functions of Helm's templates: Go's own, sprig's and Helm's (`funcMap` in Helm's pkg/engine).
//!
//! Each gives Helm's value or says why that is unknown. So it does where Helm fails.

mod collections;
mod encoding;
mod formats;
mod logic;
mod numbers;
mod objects;
mod strings;

use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
pub(super) use objects::member;

use super::exec::Engine;
use super::text::{Text, Unknowable};
use super::value::{Map, Unknown, Value};

type Outcome = Result<Value, Unknowable>;

/// Helm fails for an argument of another type, which other values may cure.
const WRONG_TYPE: Unknowable = Unknowable::Values;

/// The name, the number of arguments, and the model.
type Row = (&'static str, Arity, fn(&mut Call<'_, '_>) -> Outcome);

#[derive(Clone, Copy)]
enum Arity {
    Exactly(usize),
    AtLeast(usize),
}

use Arity::{AtLeast, Exactly};

#[derive(Clone, Copy)]
pub(super) struct Function(&'static Row);

struct Call<'a, 'c> {
    engine: &'a mut Engine<'c>,
    arguments: &'a [Value],
}

/// Their results are new in each run, and never empty.
#[rustfmt::skip]
const GENERATING: &[&str] = &[
    "bcrypt", "buildCustomCert", "encryptAES", "genCA", "genCAWithKey", "genPrivateKey", "genSelfSignedCert",
    "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "htpasswd", "now", "randAlpha", "randAlphaNum",
    "randAscii", "randBytes", "randInt", "randNumeric", "shuffle", "uuidv4",
];

#[rustfmt::skip]
const UNMODELLED: &[&str] = &[
    "abbrev", "abbrevboth", "add1f", "addf", "adler32sum", "ago", "b32dec", "b32enc", "call", "camelcase", "chunk", "clean",
    "date", "dateInZone", "dateModify", "date_in_zone", "date_modify", "decryptAES", "derivePassword", "divf", "duration",
    "durationDays", "durationHours", "durationMicroseconds", "durationMilliseconds", "durationMinutes", "durationNanoseconds",
    "durationRound", "durationRoundTo", "durationSeconds", "durationTruncateTo", "durationWeeks", "fromToml", "getHostByName",
    "hello", "html", "htmlDate", "htmlDateInZone", "initials", "isAbs", "js", "kebabcase", "maxf", "minf", "mulf", "mustChunk",
    "mustDateModify", "mustToDate", "mustToDuration", "mustToToml", "must_date_modify", "osBase", "osClean", "osDir", "osExt",
    "osIsAbs", "plural", "regexQuoteMeta", "round", "seq", "sha1sum", "sha256sum", "sha512sum", "snakecase", "subf", "swapcase",
    "toDate", "toDecimal", "toToml", "toYamlPretty", "unixEpoch", "untitle", "urlJoin", "urlParse", "urlquery", "wrap", "wrapWith",
];

/// sprig's `mustX` differs from `x` only in how it fails.
#[rustfmt::skip]
const WITH_MUST: &[&str] = &[
    "append", "compact", "deepCopy", "first", "fromJson", "has", "initial", "last", "merge", "mergeOverwrite", "prepend", "push",
    "regexFind", "regexFindAll", "regexMatch", "regexReplaceAll", "regexReplaceAllLiteral", "regexSplit", "rest", "reverse",
    "slice", "toJson", "toPrettyJson", "toRawJson", "toYaml", "uniq", "without",
];

static GENERATED: Row = ("", AtLeast(0), |_| {
    Ok(Value::Unknown(Unknown { cause: Unknowable::Generated, truth: Some(true) }))
});
static UNKNOWN: Row = ("", AtLeast(0), |call| {
    Err(call
        .arguments
        .iter()
        .find_map(|value| value.to_json().err())
        .unwrap_or(Unknowable::Unmodelled))
});

static BY_NAME: LazyLock<HashMap<String, &Row>> = LazyLock::new(|| {
    let tables = [
        collections::ROWS,
        encoding::ROWS,
        formats::ROWS,
        logic::ROWS,
        numbers::ROWS,
        objects::ROWS,
        strings::ROWS,
    ];
    let mut by_name: HashMap<_, _> =
        tables.into_iter().flatten().map(|row| (row.0.to_owned(), row)).collect();
    for name in WITH_MUST {
        by_name.insert(format!("must{}{}", name[..1].to_uppercase(), &name[1..]), by_name[*name]);
    }
    by_name.extend(GENERATING.iter().map(|name| ((*name).to_owned(), &GENERATED)));
    by_name.extend(UNMODELLED.iter().map(|name| ((*name).to_owned(), &UNKNOWN)));
    by_name
});

impl Function {
    pub fn named(name: &str) -> Option<Self> {
        BY_NAME.get(name).map(|row| Self(row))
    }

    /// The error is in Go's words.
    pub fn check_arity(self, count: usize) -> Result<(), String> {
        let wanted = match self.0.1 {
            Exactly(wanted) if count != wanted => wanted.to_string(),
            AtLeast(wanted) if count < wanted => format!("at least {wanted}"),
            _ => return Ok(()),
        };
        Err(format!("wrong number of args for {}: want {wanted} got {count}", self.0.0))
    }

    /// For `and` and `or`: the truth of the argument after which no more are evaluated.
    pub fn short_circuits_at(self) -> Option<bool> {
        matches!(self.0.0, "and" | "or").then(|| self.0.0 == "or")
    }

    pub fn call(self, engine: &mut Engine<'_>, arguments: &[Value]) -> Value {
        let value = (self.0.2)(&mut Call { engine, arguments }).unwrap_or_else(Value::unknown);
        let size = match &value {
            Value::Text(text) => text.size(),
            Value::List(items) => items.len() * size_of::<Value>(),
            _ => 0,
        };
        if engine.spend(size) { value } else { Value::unknown(Unknowable::Unmodelled) }
    }
}

impl Value {
    /// Why it is not of the type that a function wants.
    fn mismatch(&self) -> Unknowable {
        match self {
            Self::Unknown(unknown) => unknown.cause,
            _ => WRONG_TYPE,
        }
    }

    fn known_str(&self) -> Result<&str, Unknowable> {
        match self {
            Self::Text(text) => text.unknowable().map_or(Ok(&text.string), Err),
            other => Err(other.mismatch()),
        }
    }

    fn known_map(&self) -> Result<Map, Unknowable> {
        match self {
            Self::Map(map) => Ok(map.clone()),
            Self::Nil => Ok(Map::default()),
            other => Err(other.mismatch()),
        }
    }

    fn known_list(&self) -> Result<&[Self], Unknowable> {
        match self {
            Self::List(items) => Ok(items),
            other => Err(other.mismatch()),
        }
    }
}

impl<'a> Call<'a, '_> {
    fn string(&self, position: usize) -> Result<&'a str, Unknowable> {
        self.arguments[position].known_str()
    }

    /// A string that may have holes.
    fn text(&self, position: usize) -> Result<Rc<Text>, Unknowable> {
        match &self.arguments[position] {
            value @ (Value::Text(_) | Value::Unknown(_)) => Ok(value.display()),
            _ => Err(WRONG_TYPE),
        }
    }

    fn integer(&self, position: usize) -> Result<i64, Unknowable> {
        match &self.arguments[position] {
            Value::Integer(number) => Ok(*number),
            other => Err(other.mismatch()),
        }
    }

    /// How many times something is made.
    fn count(&self, position: usize) -> Result<usize, Unknowable> {
        const MOST: usize = 10_000;
        usize::try_from(self.integer(position)?)
            .ok()
            .filter(|count| *count <= MOST)
            .ok_or(Unknowable::Unmodelled)
    }

    fn map(&self, position: usize) -> Result<Map, Unknowable> {
        self.arguments[position].known_map()
    }

    fn list(&self, position: usize) -> Result<&'a [Value], Unknowable> {
        self.arguments[position].known_list()
    }

    /// sprig's `strval`, of a value that must be known.
    fn spelled(&mut self, value: &Value) -> Result<String, Unknowable> {
        let text = self.engine.display(value);
        text.unknowable().map_or_else(|| Ok(text.string.clone()), Err)
    }

    /// Refuses a result that would be past any use, before it is made.
    fn afford(&mut self, bytes: usize) -> Result<(), Unknowable> {
        self.engine.spend(bytes).then_some(()).ok_or(Unknowable::Unmodelled)
    }
}
