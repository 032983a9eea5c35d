//! `base64.encode` and `base64.decode`.
//!
//! Upstream: cel-go's `ext/encoders.go`.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine, alphabet};

use super::{Library, Registry};
use crate::Type;

/// As lenient as Go's, tried with and without padding.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

const URL_SAFE: GeneralPurpose = GeneralPurpose::new(
    &alphabet::URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub(super) fn declare(registry: &mut Registry) {
    registry.library(Library::Encoders);
    registry.function("base64.encode", &[Type::Bytes], Type::String, |args| {
        Ok(BASE64.encode(args[0].bytes()?).into())
    });
    registry.function("base64.decode", &[Type::String], Type::Bytes, |args| {
        Ok(decode(&BASE64, args[0].text()?)?.into())
    });
}

/// How the server reads a field of format `byte`.
pub(crate) fn decode_url_safe(text: &str) -> Result<Vec<u8>, String> {
    decode(&URL_SAFE, text)
}

fn decode(engine: &GeneralPurpose, text: &str) -> Result<Vec<u8>, String> {
    engine.decode(text.replace(['\r', '\n'], "")).map_err(|error| {
        let byte = match error {
            DecodeError::InvalidByte(byte, _) => byte,
            _ => text.len() - text.len() % 4,
        };
        format!("illegal base64 data at input byte {byte}")
    })
}
