//! The functions that print any value.

use crdvet_golang::strconv::quote;

use super::{AtLeast, Call, Exactly, Outcome, Row, Text, Unknowable, Value};

pub(super) const ROWS: &[Row] = &[
    ("toString", Exactly(1), |call| Ok(Value::Text(call.engine.display(&call.arguments[0])))),
    ("cat", AtLeast(0), |call| Ok(joined(call, call.arguments, " ", Text::clone))),
    ("quote", AtLeast(0), |call| Ok(joined(call, call.arguments, " ", quoted))),
    ("squote", AtLeast(0), |call| {
        Ok(joined(call, call.arguments, " ", |text| enclosed("'", text)))
    }),
    ("join", Exactly(2), |call| {
        let (separator, items) = (call.string(0)?, as_list(&call.arguments[1]));
        call.afford(separator.len().saturating_mul(items.len()))?;
        Ok(joined(call, items, separator, Text::clone))
    }),
    ("toStrings", Exactly(1), |call| Ok(strings(call)?.into_iter().collect())),
    ("sortAlpha", Exactly(1), |call| {
        call.list(0)?;
        let mut strings = strings(call)?;
        strings.sort();
        Ok(strings.into_iter().collect())
    }),
    ("print", AtLeast(0), |call| print(call, false)),
    ("println", AtLeast(0), |call| print(call, true)),
    ("printf", AtLeast(1), printf),
];

fn as_list(value: &Value) -> &[Value] {
    value.known_list().unwrap_or(std::slice::from_ref(value))
}

fn is_present(value: &&Value) -> bool {
    !matches!(value, Value::Nil)
}

fn strings(call: &mut Call<'_, '_>) -> Result<Vec<String>, Unknowable> {
    as_list(&call.arguments[0]).iter().filter(is_present).map(|item| call.spelled(item)).collect()
}

fn joined(
    call: &mut Call<'_, '_>,
    values: &[Value],
    separator: &str,
    dress: fn(&Text) -> Text,
) -> Value {
    let mut text = Text::default();
    for (position, value) in values.iter().filter(is_present).enumerate() {
        let part = call.engine.display(value);
        if call.afford(part.string.len()).is_err() {
            return Value::unknown(Unknowable::Unmodelled);
        }
        text.push_plain(if position > 0 { separator } else { "" });
        text.append(&dress(&part));
    }
    text.into()
}

fn enclosed(mark: &str, text: &Text) -> Text {
    let mut enclosed = Text::plain(mark);
    enclosed.append(text);
    enclosed.push_plain(mark);
    enclosed
}

fn quoted(text: &Text) -> Text {
    match text.unknowable() {
        Some(cause) => enclosed("\"", &Text::hole(cause)),
        None => Text::plain(quote(&text.string)),
    }
}

/// `fmt.Sprint` puts a space between two values that are no strings, and `Sprintln` between all.
fn print(call: &mut Call<'_, '_>, is_line: bool) -> Outcome {
    let is_string = |value: &Value| matches!(value, Value::Text(_) | Value::Unknown(_));
    let mut text = Text::default();
    for (position, value) in call.arguments.iter().enumerate() {
        if position > 0
            && (is_line || !is_string(value) && !is_string(&call.arguments[position - 1]))
        {
            text.push_plain(" ");
        }
        text.append(&call.engine.display(value));
    }
    text.push_plain(if is_line { "\n" } else { "" });
    Ok(text.into())
}

/// Only for verbs with no flags, each of which has an argument of its type.
fn printf(call: &mut Call<'_, '_>) -> Outcome {
    let (format, mut arguments) = (call.text(0)?, call.arguments[1..].iter());
    let (mut text, mut copied) = (Text::default(), 0);
    while let Some(sign) = format.string[copied..].find('%').map(|at| copied + at) {
        text.append_part(&format, copied..sign);
        copied = sign + 2;
        let verb = format.string[sign + 1..].chars().next();
        if verb == Some('%') {
            text.push_plain("%");
            continue;
        }
        match (verb, arguments.next().ok_or(Unknowable::Unmodelled)?) {
            (Some('q'), value @ (Value::Text(_) | Value::Unknown(_))) => {
                text.append(&quoted(&value.display()))
            }
            (Some('v'), value)
            | (Some('s' | 'd' | 't'), value @ Value::Unknown(_))
            | (Some('s'), value @ Value::Text(_))
            | (Some('d'), value @ Value::Integer(_))
            | (Some('t'), value @ Value::Bool(_)) => text.append(&call.engine.display(value)),
            _ => return Err(Unknowable::Unmodelled),
        }
    }
    text.append_part(&format, copied..format.string.len());
    arguments.next().map_or(Ok(text.into()), |_| Err(Unknowable::Unmodelled))
}
