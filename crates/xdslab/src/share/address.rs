//! Finds a link's bytes in an address that chat programs and mail have handled.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig, general_purpose::NO_PAD};

use super::LinkError;

/// A link that was cut may end in the middle of a byte.
const LENIENT: GeneralPurposeConfig = NO_PAD.with_decode_allow_trailing_bits(true);
const BASE64: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, LENIENT);

pub(super) fn fragment(bytes: &[u8]) -> String {
    format!("v1.{}", BASE64.encode(bytes))
}

pub(super) fn bytes(address: &str) -> Result<Vec<u8>, LinkError> {
    let address = tidied(address);
    let fragment = address.rsplit('#').next().unwrap_or_default();
    let mut digits: Vec<u8> = payload(fragment)?
        .trim_end_matches(|c| !is_digit(c))
        .bytes()
        .map(|byte| match byte {
            b'+' => b'-',
            b'/' => b'_',
            _ => byte,
        })
        .collect();
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    BASE64.decode(digits).map_err(|_| LinkError::Mangled)
}

fn is_digit(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '+' | '/')
}

/// What follows `v1.`.
fn payload(fragment: &str) -> Result<&str, LinkError> {
    let fragment = fragment.trim_start_matches(['(', '[', '"', '\'', '`']);
    let rest = fragment.strip_prefix('v').ok_or(LinkError::NotALink)?;
    let (version, payload) = rest.split_once('.').unwrap_or((rest, ""));
    match version.parse() {
        Ok(1) => Ok(payload),
        Ok(newer @ 2..) if rest.contains('.') => Err(LinkError::Newer(newer)),
        _ if rest.is_empty() => Err(LinkError::CutShort),
        _ => Err(LinkError::NotALink),
    }
}

/// Without percent-encoding, line breaks, quote marks, Markdown's escapes and invisible characters.
fn tidied(address: &str) -> String {
    // A redirector encodes what a mail program has encoded already.
    let mut address = percent_decoded(&percent_decoded(address));
    address.retain(|c| {
        let is_invisible = matches!(
            c,
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
        );
        !(c.is_whitespace() || is_invisible || matches!(c, '<' | '>' | '\\'))
    });
    address
}

pub(crate) fn percent_decoded(text: &str) -> String {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::with_capacity(text.len()));
    while let Some(&byte) = rest.split_off_first() {
        match (byte, rest.first().and_then(hex), rest.get(1).and_then(hex)) {
            (b'%', Some(high), Some(low)) => {
                bytes.push((high * 16 + low) as u8);
                rest = &rest[2..];
            }
            _ => bytes.push(byte),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
