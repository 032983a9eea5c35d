//! Go's `net` and `net/netip` parsers, and Kubernetes' lenient forms of them.
//!
//! Upstream: Go's `net/netip/netip.go` (`ParseAddr`, `ParsePrefix`), `net/mac.go` (`ParseMAC`).

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::strconv::quote;

/// `netip.ParseAddr`: the address and its zone, which may be empty. The error is Go's text.
pub fn parse_addr(text: &str) -> Result<(IpAddr, &str), String> {
    address(text, Zeros::Refused).map_err(|AddrFault(what, at)| match at {
        "" => format!("ParseAddr({}): {what}", quote(text)),
        _ => format!("ParseAddr({}): {what} (at {})", quote(text), quote(at)),
    })
}

/// `netip.ParsePrefix`: the address as written, not masked, and the length.
pub fn parse_prefix(text: &str) -> Result<(IpAddr, u8), String> {
    let fail = |what: &str| format!("netip.ParsePrefix({}): {what}", quote(text));
    let (addr, bits) = text.rsplit_once('/').ok_or_else(|| fail("no '/'"))?;
    let (addr, zone) = parse_addr(addr).map_err(|cause| fail(&cause))?;
    if !zone.is_empty() {
        return Err(fail("IPv6 zones cannot be present in a prefix"));
    }
    let canonical = bits.len() == 1 || bits.starts_with(|c| matches!(c, '1'..='9'));
    let length = bits.parse::<i64>().ok().filter(|_| canonical);
    let length = length.ok_or_else(|| fail(&format!("bad bits after slash: {}", quote(bits))))?;
    let length = u8::try_from(length).ok().filter(|&length| length <= bit_length(addr));
    Ok((addr, length.ok_or_else(|| fail("prefix length out of range"))?))
}

/// `net.ParseIP`.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    unzoned(text, Zeros::Refused)
}

/// Kubernetes' `ParseIPSloppy`, which takes leading zeros.
pub(crate) fn parse_ip_sloppy(text: &str) -> Option<IpAddr> {
    unzoned(text, Zeros::Allowed)
}

/// Kubernetes' `ParseCIDRSloppy`.
pub(crate) fn parse_cidr_sloppy(text: &str) -> Option<(IpAddr, u8)> {
    let (addr, bits) = text.split_once('/')?;
    let addr = parse_ip_sloppy(addr)?;
    let length: u8 = bits.parse().ok().filter(|_| !bits.starts_with('+'))?;
    (length <= bit_length(addr)).then_some((addr, length))
}

/// Whether `net.ParseMAC` succeeds.
pub(crate) fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let is_group = |g: &str| g.len() == width && g.bytes().all(|b| b.is_ascii_hexdigit());
        let bytes = text.split(separator).count() * width / 2;
        matches!(bytes, 6 | 8 | 20) && text.split(separator).all(is_group)
    })
}

fn bit_length(addr: IpAddr) -> u8 {
    if addr.is_ipv4() { 32 } else { 128 }
}

#[derive(Clone, Copy, PartialEq)]
enum Zeros {
    Allowed,
    Refused,
}

/// What is wrong, and the text from where it is.
struct AddrFault<'t>(&'static str, &'t str);

fn unzoned(text: &str, zeros: Zeros) -> Option<IpAddr> {
    address(text, zeros).ok().filter(|(_, zone)| zone.is_empty()).map(|(addr, _)| addr)
}

fn address(text: &str, zeros: Zeros) -> Result<(IpAddr, &str), AddrFault<'_>> {
    match text.bytes().find(|b| b".:%".contains(b)) {
        Some(b'.') => Ok((v4(text, zeros)?.into(), "")),
        Some(b':') => match text.split_once('%') {
            Some((_, "")) => Err(AddrFault("zone must be a non-empty string", "")),
            Some((addr, zone)) => Ok((v6(addr, zeros)?.into(), zone)),
            None => Ok((v6(text, zeros)?.into(), "")),
        },
        Some(_) => Err(AddrFault("missing IPv6 address", "")),
        None => Err(AddrFault("unable to parse IP", "")),
    }
}

fn v4(text: &str, zeros: Zeros) -> Result<Ipv4Addr, AddrFault<'_>> {
    let (mut octets, mut field, mut digits) = ([0u8; 4], 0, 0);
    for (at, c) in text.char_indices() {
        if let Some(digit) = c.to_digit(10) {
            if digits == 1 && octets[field] == 0 && zeros == Zeros::Refused {
                return Err(AddrFault("IPv4 field has octet with leading zero", ""));
            }
            let value = u8::try_from(u32::from(octets[field]) * 10 + digit);
            octets[field] = value.map_err(|_| AddrFault("IPv4 field has value >255", ""))?;
            digits += 1;
        } else if c != '.' {
            return Err(AddrFault("unexpected character", &text[at..]));
        } else if digits == 0 || at + 1 == text.len() {
            return Err(AddrFault("IPv4 field must have at least one digit", &text[at..]));
        } else if field == 3 {
            return Err(AddrFault("IPv4 address too long", ""));
        } else {
            (field, digits) = (field + 1, 0);
        }
    }
    if field < 3 { Err(AddrFault("IPv4 address too short", "")) } else { Ok(octets.into()) }
}

fn v6(text: &str, zeros: Zeros) -> Result<Ipv6Addr, AddrFault<'_>> {
    let (mut groups, mut count) = ([0u16; 8], 0);
    let mut gap = text.starts_with("::").then_some(0);
    let mut rest = text.strip_prefix("::").unwrap_or(text);
    while count < 8 && !rest.is_empty() {
        let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_hexdigit).count());
        if digits.is_empty() {
            return Err(AddrFault("each colon-separated field must have at least one digit", rest));
        }
        let group = u16::from_str_radix(digits, 16).ok();
        let group = group.filter(|_| digits.len() <= 4 || zeros == Zeros::Allowed);
        groups[count] = group.ok_or(AddrFault("each group must have 4 or less digits", rest))?;
        if after.starts_with('.') {
            if gap.is_none() && count != 6 {
                let what = "embedded IPv4 address must replace the final 2 fields of the address";
                return Err(AddrFault(what, rest));
            }
            if count > 6 {
                let what = "too many hex fields to fit an embedded IPv4 at the end of the address";
                return Err(AddrFault(what, rest));
            }
            let embedded = v4(rest, zeros)?.to_ipv6_compatible().segments();
            groups[count..count + 2].copy_from_slice(&embedded[6..]);
            (count, rest) = (count + 2, "");
            break;
        }
        count += 1;
        rest = match after.as_bytes() {
            [] => after,
            [b':'] => return Err(AddrFault("colon must be followed by more characters", after)),
            [b':', b':', ..] if gap.replace(count).is_some() => {
                return Err(AddrFault("multiple :: in address", &after[1..]));
            }
            [b':', b':', ..] => &after[2..],
            [b':', ..] => &after[1..],
            _ => return Err(AddrFault("unexpected character, want colon", after)),
        };
    }
    match gap {
        _ if !rest.is_empty() => return Err(AddrFault("trailing garbage after address", rest)),
        None if count < 8 => return Err(AddrFault("address string too short", "")),
        Some(_) if count == 8 => {
            return Err(AddrFault("the :: must expand to at least one field of zeros", ""));
        }
        Some(gap) => groups[gap..].rotate_right(8 - count),
        None => {}
    }
    Ok(groups.into())
}
