//! Go's `net/url`.
//!
//! Upstream: Go's `net/url/url.go`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::net::parse_addr;
use crate::strconv::quote;

/// A parsed URL. Prints as `URL.String` does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Url {
    pub scheme: String,
    /// What follows the scheme where no slash does, as in `mailto:a@b`.
    pub opaque: String,
    /// The user and password, escaped.
    pub user: Option<String>,
    /// Unescaped, with its port and with the brackets of an IPv6 address.
    pub host: String,
    /// `EscapedPath`.
    pub escaped_path: String,
    /// What follows the `?`, as written.
    pub raw_query: Option<String>,
    /// `EscapedFragment`.
    pub escaped_fragment: String,
    /// The form `scheme:/path`.
    omits_host: bool,
}

impl Url {
    /// `url.Parse`. The error is Go's text.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (main, fragment) = text.split_once('#').unwrap_or((text, ""));
        let mut url = parse(main, false).map_err(|cause| failure(main, &cause))?;
        url.escaped_fragment =
            normalize(fragment, UrlPart::Fragment).map_err(|cause| failure(text, &cause))?;
        Ok(url)
    }

    /// `url.ParseRequestURI`: an absolute URL or path, in which `#` starts no fragment.
    pub fn parse_request_uri(text: &str) -> Result<Self, String> {
        parse(text, true).map_err(|cause| failure(text, &cause))
    }

    pub fn hostname(&self) -> &str {
        let host = self.host_and_port().0;
        host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host)
    }

    pub fn port(&self) -> &str {
        self.host_and_port().1
    }

    fn host_and_port(&self) -> (&str, &str) {
        self.host.rsplit_once(':').filter(|(_, port)| is_digits(port)).unwrap_or((&self.host, ""))
    }

    /// `URL.Query`, which drops malformed pairs.
    pub fn query(&self) -> BTreeMap<String, Vec<String>> {
        let decode = |text: &str| unescape(&text.replace('+', " "), UrlPart::Path).map(lossy);
        let mut values = BTreeMap::<_, Vec<_>>::new();
        let pairs = self.raw_query.iter().flat_map(|query| query.split('&'));
        for pair in pairs.filter(|pair| !pair.is_empty() && !pair.contains(';')) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let (Ok(key), Ok(value)) = (decode(key), decode(value)) {
                values.entry(key).or_default().push(value);
            }
        }
        values
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.scheme.is_empty() {
            write!(f, "{}:{}", self.scheme, self.opaque)?;
        }
        let has_authority = !self.host.is_empty() || self.user.is_some();
        let rooted = !self.scheme.is_empty() && !self.omits_host && !self.escaped_path.is_empty();
        if has_authority || rooted {
            f.write_str("//")?;
        } else if self.escaped_path.split('/').next().is_some_and(|first| first.contains(':')) {
            f.write_str("./")?;
        }
        if let Some(user) = &self.user {
            write!(f, "{user}@")?;
        }
        write!(f, "{}{}", escape(self.host.as_bytes(), UrlPart::Host), self.escaped_path)?;
        if let Some(query) = &self.raw_query {
            write!(f, "?{query}")?;
        }
        if !self.escaped_fragment.is_empty() {
            write!(f, "#{}", self.escaped_fragment)?;
        }
        Ok(())
    }
}

fn failure(text: &str, cause: &str) -> String {
    format!("parse {}: {cause}", quote(text))
}

fn parse(text: &str, in_request: bool) -> Result<Url, String> {
    if text.bytes().any(|b| b.is_ascii_control()) {
        return Err("net/url: invalid control character in URL".into());
    }
    match text {
        "" if in_request => return Err("empty url".into()),
        "*" => return Ok(Url { escaped_path: text.into(), ..Url::default() }),
        _ if text.starts_with(':') => return Err("missing protocol scheme".into()),
        _ => {}
    }
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b))
    };
    let (scheme, rest) =
        text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
    let (mut rest, query) = match rest.split_once('?') {
        Some((rest, query)) => (rest, Some(query.into())),
        None => (rest, None),
    };
    let mut url = Url { scheme: scheme.to_ascii_lowercase(), raw_query: query, ..Url::default() };
    if !rest.starts_with('/') {
        if !scheme.is_empty() {
            return Ok(Url { opaque: rest.into(), ..url });
        } else if in_request {
            return Err("invalid URI for request".into());
        } else if rest.split('/').next().is_some_and(|first| first.contains(':')) {
            return Err("first path segment in URL cannot contain colon".into());
        }
    }
    if rest.starts_with("//") && (!scheme.is_empty() || !in_request && !rest.starts_with("///")) {
        let authority = rest[2..].split('/').next().unwrap_or_default();
        rest = &rest[2 + authority.len()..];
        let (user, host) = authority.rsplit_once('@').unzip();
        url.host = parse_host(host.unwrap_or(authority))?;
        url.user = user.map(parse_user).transpose()?;
    } else {
        url.omits_host = true;
    }
    url.escaped_path = normalize(rest, UrlPart::Path)?;
    Ok(url)
}

fn parse_user(text: &str) -> Result<String, String> {
    if !text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._:~!$&'()*+,;=%@".contains(&b)) {
        return Err("net/url: invalid userinfo".into());
    }
    let parts =
        text.splitn(2, ':').map(|part| Ok(escape(&unescape(part, UrlPart::User)?, UrlPart::User)));
    Ok(parts.collect::<Result<Vec<_>, String>>()?.join(":"))
}

fn parse_host(text: &str) -> Result<String, String> {
    let check_port =
        |port: &str| match port.is_empty() || port.strip_prefix(':').is_some_and(is_digits) {
            true => Ok(()),
            false => Err(format!("invalid port {} after host", quote(port))),
        };
    let Some(open) = text.rfind('[') else {
        check_port(text.rfind(':').map_or("", |colon| &text[colon..]))?;
        return unescape(text, UrlPart::Host).map(lossy);
    };
    if open > 0 {
        return Err("invalid IP-literal".into());
    }
    let close = text.rfind(']').ok_or("missing ']' in host")?;
    let port = &text[close + 1..];
    check_port(port)?;
    let literal = &text[1..close];
    let (address, zone) = literal.split_at(literal.find("%25").unwrap_or(literal.len()));
    let literal =
        lossy([unescape(address, UrlPart::Host)?, unescape(zone, UrlPart::Zone)?].concat());
    match parse_addr(&literal) {
        Err(cause) => Err(format!("invalid host: {cause}")),
        Ok((address, _)) if address.is_ipv4() => Err("invalid IP-literal".into()),
        Ok(_) => Ok(format!("[{literal}]{port}")),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum UrlPart {
    User,
    Host,
    Zone,
    Path,
    Fragment,
}

impl UrlPart {
    fn allows(self, byte: u8) -> bool {
        let marks: &[u8] = match self {
            Self::User => b"$&+,;=",
            Self::Host | Self::Zone => b"!$&'()*+,;=:[]<>\"",
            Self::Path => b"$&+,/:;=@",
            Self::Fragment => b"$&+,/:;=?@!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || marks.contains(&byte)
    }
}

/// The text as written if that is a valid encoding, or else Go's own encoding of it.
fn normalize(text: &str, part: UrlPart) -> Result<String, String> {
    let decoded = unescape(text, part)?;
    let valid = text.bytes().all(|b| part.allows(b) || b"!'()*[]%".contains(&b));
    Ok(if valid { text.to_owned() } else { escape(&decoded, part) })
}

fn escape(bytes: &[u8], part: UrlPart) -> String {
    bytes.iter().fold(String::new(), |mut out, &byte| {
        let _ = if part.allows(byte) {
            out.write_char(byte.into())
        } else {
            write!(out, "%{byte:02X}")
        };
        out
    })
}

fn unescape(text: &str, part: UrlPart) -> Result<Vec<u8>, String> {
    let mut out = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while let [byte, after @ ..] = rest {
        if *byte != b'%' {
            if matches!(part, UrlPart::Host | UrlPart::Zone)
                && byte.is_ascii()
                && !part.allows(*byte)
            {
                let character = quote(&char::from(*byte).to_string());
                return Err(format!("invalid character {character} in host name"));
            }
            out.push(*byte);
            rest = after;
            continue;
        }
        let digit = |at: usize| char::from(*after.get(at)?).to_digit(16);
        let decoded = digit(0).zip(digit(1)).map(|(high, low)| (high * 16 + low) as u8);
        let decoded = decoded.filter(|&byte| match part {
            UrlPart::Host => byte == b'%' || !byte.is_ascii(),
            UrlPart::Zone => byte == b'%' || byte == b' ' || part.allows(byte),
            _ => true,
        });
        let written = &rest[..rest.len().min(3)];
        out.push(decoded.ok_or_else(|| format!("invalid URL escape {}", quote_bytes(written)))?);
        rest = &rest[3..];
    }
    Ok(out)
}

/// `strconv.Quote` of text that may have been cut inside a character.
fn quote_bytes(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for chunk in bytes.utf8_chunks() {
        let quoted = quote(chunk.valid());
        out += &quoted[1..quoted.len() - 1];
        out.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    out + "\""
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_digit())
}
