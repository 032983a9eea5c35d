//! IP addresses and CIDR ranges.
//!
//! Upstream: k8s.io/apiserver's `cel/library/ip.go`, `cel/library/cidr.go`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use Type::{Bool, Int, String as Str};
use crdvet_golang::net::{parse_addr, parse_prefix};
use crdvet_golang::strconv::quote;

use super::{Implementation, Library, Registry};
use crate::cost::ServerCharge;
use crate::value::{Extension, fail};
use crate::{EvalError, EvalResult, Opaque, Type, Value};

const IP: Type = Type::Opaque(Opaque::Ip);
const CIDR: Type = Type::Opaque(Opaque::Cidr);

/// The address is as it was written, not masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cidr {
    address: IpAddr,
    pub(crate) length: u8,
}

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Network);
    let parsers: [(&str, Type, Implementation); 4] = [
        ("ip", IP, |args| Ok(Extension::Ip(ip(&args[0])?).into())),
        ("isIP", Bool, |args| Ok(ip(&args[0]).is_ok().into())),
        ("cidr", CIDR, |args| Ok(Extension::Cidr(cidr(&args[0])?).into())),
        ("isCIDR", Bool, |args| Ok(cidr(&args[0]).is_ok().into())),
    ];
    for (name, result, run) in parsers {
        registry.function(name, &[Str], result, run).server_costs(ServerCharge::Parse);
    }
    let is_canonical: Implementation =
        |args| Ok((ip(&args[0])?.to_string() == **args[0].text()?).into());
    registry
        .function("ip.isCanonical", &[Str], Bool, is_canonical)
        .server_costs(ServerCharge::ParseTwice);

    registry.function("string", &[IP], Str, |args| Ok(ip(&args[0])?.to_string().into()));
    registry.method("family", &[IP], Int, |args| {
        Ok(Value::Int(if ip(&args[0])?.is_ipv4() { 4 } else { 6 }))
    });
    registry.method("isUnspecified", &[IP], Bool, |args| test(args, |ip| ip.is_unspecified()));
    registry.method("isLoopback", &[IP], Bool, |args| test(args, |ip| ip.is_loopback()));
    registry
        .method("isLinkLocalMulticast", &[IP], Bool, |args| test(args, is_link_local_multicast));
    registry.method("isLinkLocalUnicast", &[IP], Bool, |args| test(args, is_link_local_unicast));
    registry.method("isGlobalUnicast", &[IP], Bool, |args| test(args, is_global_unicast));

    registry.function("string", &[CIDR], Str, |args| {
        cidr(&args[0]).map(|Cidr { address, length }| format!("{address}/{length}").into())
    });
    registry.method("ip", &[CIDR], IP, |args| Ok(Extension::Ip(cidr(&args[0])?.address).into()));
    registry
        .method("prefixLength", &[CIDR], Int, |args| Ok(Value::Int(cidr(&args[0])?.length.into())));
    registry.method("masked", &[CIDR], CIDR, |args| {
        Ok(Extension::Cidr(cidr(&args[0])?.masked()).into())
    });
    for (is_text, address, network) in [(true, Str, Str), (false, IP, CIDR)] {
        registry
            .method("containsIP", &[CIDR, address], Bool, contains_ip)
            .server_costs(ServerCharge::ContainsIp { is_text });
        let overload = registry.method("containsCIDR", &[CIDR, network], Bool, contains_cidr);
        overload.server_costs(ServerCharge::ContainsCidr { is_text });
    }
}

/// From an address or its text.
fn ip(value: &Value<'_>) -> Result<IpAddr, EvalError> {
    if let Value::Extension(extension) = value
        && let Extension::Ip(address) = **extension
    {
        return Ok(address);
    }
    let text = value.text()?;
    match parse_addr(text) {
        Ok((address, "")) => unmapped(address, text).map_err(EvalError::from),
        Ok(_) => fail!("IP address {} with zone value is not allowed", quote(text)),
        Err(cause) => {
            fail!("IP Address {} parse error during conversion from string: {cause}", quote(text))
        }
    }
}

/// From a network or its text.
fn cidr(value: &Value<'_>) -> Result<Cidr, EvalError> {
    const CONTEXT: &str = "network address parse error during conversion from string";
    if let Value::Extension(extension) = value
        && let Extension::Cidr(cidr) = **extension
    {
        return Ok(cidr);
    }
    let text = value.text()?;
    let (address, length) =
        parse_prefix(text).map_err(|cause| format!("{CONTEXT}: {CONTEXT}: {cause}"))?;
    Ok(Cidr {
        address: unmapped(address, text).map_err(|cause| format!("{CONTEXT}: {cause}"))?,
        length,
    })
}

fn unmapped(address: IpAddr, text: &str) -> Result<IpAddr, String> {
    if address.to_canonical() == address {
        return Ok(address);
    }
    Err(format!("IPv4-mapped IPv6 address {} is not allowed", quote(text)))
}

fn test<'a>(args: &[Value<'a>], holds: fn(IpAddr) -> bool) -> EvalResult<'a> {
    Ok(holds(ip(&args[0])?).into())
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn is_global_unicast(address: IpAddr) -> bool {
    let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
    !is_special && address != Ipv4Addr::BROADCAST && !is_link_local_unicast(address)
}

fn contains_ip<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    // The server loses the cause when the text is no address.
    let address = ip(&args[1]).map_err(|_| EvalError::no_overload())?;
    Ok(cidr(&args[0])?.contains(address).into())
}

fn contains_cidr<'a>(args: &[Value<'a>]) -> EvalResult<'a> {
    let (outer, inner) = (cidr(&args[0])?, cidr(&args[1])?);
    Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
}

impl Cidr {
    fn masked(self) -> Self {
        let length = u32::from(self.length);
        let address = match self.address {
            IpAddr::V4(all) => (all & !Ipv4Addr::from_bits(u32::MAX.unbounded_shr(length))).into(),
            IpAddr::V6(all) => (all & !Ipv6Addr::from_bits(u128::MAX.unbounded_shr(length))).into(),
        };
        Self { address, ..self }
    }

    fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}
