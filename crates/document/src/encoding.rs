//! A file's bytes to text and back.
//!
//! Upstream: apimachinery's `util/yaml/decoder.go`; go-yaml v2's `readerc.go`
//! (`yaml_parser_determine_encoding`).

/// How a file's text is stored. As for kubectl, only a byte order mark selects UTF-16.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The bytes of a file that holds `text`, with the byte order mark if this encoding has one.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let units = std::iter::once(0xfeff).chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.as_bytes().to_vec(),
            Self::Utf8WithBom => ["\u{feff}", text].concat().into_bytes(),
            Self::Utf16Le => units.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => units.flat_map(u16::to_be_bytes).collect(),
        }
    }
}

pub(crate) struct Decoded {
    pub text: String,
    pub encoding: Encoding,
    /// No byte had to be replaced by U+FFFD.
    pub lossless: bool,
}

pub(crate) fn decode(mut bytes: Vec<u8>) -> Decoded {
    let encoding = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => return utf16(rest, Encoding::Utf16Le, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => return utf16(rest, Encoding::Utf16Be, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..3);
            Encoding::Utf8WithBom
        }
        _ => Encoding::Utf8,
    };
    match String::from_utf8(bytes) {
        Ok(text) => Decoded { text, encoding, lossless: true },
        Err(error) => {
            let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
            Decoded { text, encoding, lossless: false }
        }
    }
}

fn utf16(bytes: &[u8], encoding: Encoding, unit: fn([u8; 2]) -> u16) -> Decoded {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let half = odd.iter().map(|_| None);
    let mut lossless = true;
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    let text = characters
        .chain(half)
        .map(|character| {
            lossless &= character.is_some();
            character.unwrap_or(char::REPLACEMENT_CHARACTER)
        })
        .collect();
    Decoded { text, encoding, lossless }
}
