//! String literals, as `strconv.Unquote` reads them, and struct tags, as `reflect.StructTag` does.

/// The `json` key of a struct tag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JsonTag {
    /// The whole value.
    pub text: String,
    /// Empty if the tag gives only options.
    pub name: String,
    /// The tag is `-` alone.
    pub is_skipped: bool,
    pub omits_empty: bool,
    pub omits_zero: bool,
    /// Generators heed `inline`, and encoding/json does not.
    pub is_inline: bool,
    /// The `string` option: a number or boolean is written inside a string.
    pub is_quoted: bool,
}

impl JsonTag {
    pub(super) fn find(mut tag: &str) -> Option<Self> {
        loop {
            let (key, rest) = tag.trim_start_matches(' ').split_once(':')?;
            let is_broken = key.is_empty() || key.contains(|c| c <= ' ' || c == '"');
            if is_broken || !rest.starts_with('"') {
                return None;
            }
            let (value, after) = rest.split_at(literal_end(rest, 0)?);
            if key == "json" {
                return unquote(value).map(|value| Self::parse(&value));
            }
            tag = after;
        }
    }

    /// openapi-gen recognises `inline` and `string` only as the first option.
    pub fn first_option(&self) -> Option<&str> {
        self.text.split(',').nth(1)
    }

    fn parse(value: &str) -> Self {
        let (name, options) = value.split_once(',').unwrap_or((value, ""));
        let has = |wanted| options.split(',').any(|option| option == wanted);
        Self {
            text: value.to_owned(),
            name: name.to_owned(),
            is_skipped: value == "-",
            omits_empty: has("omitempty"),
            omits_zero: has("omitzero"),
            is_inline: has("inline"),
            is_quoted: has("string"),
        }
    }
}

/// The offset after the string or rune literal that starts at `start`.
pub fn literal_end(text: &str, start: usize) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), start + 1);
    let quote = *bytes.get(start)?;
    if quote == b'`' {
        return Some(at + memchr::memchr(quote, &bytes[at..])? + 1);
    }
    loop {
        at += memchr::memchr3(quote, b'\\', b'\n', bytes.get(at..)?)? + 1;
        match bytes[at - 1] {
            b'\\' => at += 1,
            last => return (last == quote).then_some(at),
        }
    }
}

/// The value of a `"…"` or `` `…` `` literal. Bytes that are no UTF-8 become U+FFFD, as in JSON.
pub fn unquote(literal: &str) -> Option<String> {
    if let Some(raw) = literal.strip_prefix('`') {
        return Some(raw.strip_suffix('`')?.replace('\r', ""));
    }
    let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?;
    let mut value = Vec::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.extend(plain.bytes());
        let number = |from: usize, to: usize, radix| {
            let digits = escape.get(from..to).filter(|digits| !digits.starts_with('+'))?;
            u32::from_str_radix(digits, radix).ok()
        };
        let length = match escape.bytes().next()? {
            b'x' => {
                value.push(number(1, 3, 16)? as u8);
                3
            }
            b'0'..=b'7' => {
                value.push(u8::try_from(number(0, 3, 8)?).ok()?);
                3
            }
            letter @ (b'u' | b'U') => {
                let length = if letter == b'u' { 5 } else { 9 };
                value.extend(
                    char::from_u32(number(1, length, 16)?)?.encode_utf8(&mut [0; 4]).bytes(),
                );
                length
            }
            letter => {
                let index = b"abfnrtv\\\"".iter().position(|&known| known == letter)?;
                value.push(b"\x07\x08\x0c\n\r\t\x0b\\\""[index]);
                1
            }
        };
        rest = &escape[length..];
    }
    value.extend(rest.bytes());
    Some(String::from_utf8_lossy(&value).into_owned())
}
