//! Whether a bundle of certificates can be loaded. Of a certificate, only the outline is checked.
//!
//! Upstream: Go's `encoding/pem/pem.go` (`Decode`), `crypto/x509/cert_pool.go` (`AppendCertsFromPEM`).

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BundleFault {
    NoBlock,
    /// There are blocks, but only of keys and the like.
    NoCertificate,
    MalformedCertificate,
}

/// One sound certificate is enough, whatever surrounds it.
pub fn check_bundle(bytes: &[u8]) -> Result<(), BundleFault> {
    let text = format!("\n{}", String::from_utf8_lossy(bytes));
    let mut fault = BundleFault::NoBlock;
    for (label, der) in text.split("\n-----BEGIN ").skip(1).filter_map(block) {
        match label {
            "CERTIFICATE" if is_certificate(&der) => return Ok(()),
            "CERTIFICATE" => fault = BundleFault::MalformedCertificate,
            _ if fault == BundleFault::NoBlock => fault = BundleFault::NoCertificate,
            _ => {}
        }
    }
    Err(fault)
}

/// The label and the content of the block whose text follows `-----BEGIN `.
fn block(text: &str) -> Option<(&str, Vec<u8>)> {
    let label = text.lines().next()?.trim_end().strip_suffix("-----")?;
    let (body, after) = text[label.len() + 5..].split_once(&format!("\n-----END {label}-----"))?;
    let ends_its_line = after.lines().next().is_none_or(|rest| rest.trim().is_empty());
    let digits: String = body.split_ascii_whitespace().collect();
    Some((label, BASE64_STANDARD.decode(digits).ok().filter(|_| ends_its_line)?))
}

/// A sequence of what is signed, the algorithm and the signature.
fn is_certificate(der: &[u8]) -> bool {
    const SEQUENCE: u8 = 0x30;
    const BIT_STRING: u8 = 0x03;
    let Some((parts, [])) = element(der, SEQUENCE) else { return false };
    [SEQUENCE, SEQUENCE, BIT_STRING]
        .into_iter()
        .try_fold(parts, |rest, tag| Some(element(rest, tag)?.1))
        .is_some()
}

/// The content of the DER element that starts `bytes`, and what follows it.
fn element(bytes: &[u8], tag: u8) -> Option<(&[u8], &[u8])> {
    let (&first, rest) = bytes.strip_prefix(&[tag])?.split_first()?;
    if first < 0x80 {
        return rest.split_at_checked(first.into());
    }
    let (digits, rest) = rest.split_at_checked((first - 0x80).into())?;
    let length = digits
        .iter()
        .try_fold(0usize, |length, &digit| length.checked_mul(256)?.checked_add(digit.into()))?;
    rest.split_at_checked(length)
}
