//! A scenario as a permalink: `v1.` and base64url of raw deflate of its JSON.

use miniz_oxide::deflate::core::{CompressorOxide, TDEFLFlush, TDEFLStatus};
use miniz_oxide::deflate::core::{compress, create_comp_flags_from_zip_params};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use serde_json::Value;

use super::address;
use crate::Scenario;

const MAX_LINK_BYTES: usize = 64_000;
const MAX_JSON_BYTES: usize = 8 << 20;

/// Why a link cannot be made or opened. Displays as sentences for a user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error(
        "This scenario is too large for a link, which holds {} kB. Share it as a file instead.",
        MAX_LINK_BYTES / 1000
    )]
    TooLong,
    #[error("A link cannot hold the path {0}. Put that file's text in the scenario instead.")]
    UnreadFile(String),
    #[error("This is not an xdslab link. Look for an address with #v1. in it, and copy all of it.")]
    NotALink,
    #[error(
        "This link is cut short: its end is missing. Copy all of it, or ask for the scenario as a file."
    )]
    CutShort,
    #[error(
        "This link was mangled on its way, probably by a chat or mail program. Ask for it again inside a code block, or for the scenario as a file."
    )]
    Mangled,
    #[error(
        "This link is from a newer version of xdslab (format {0}; this one reads format 1). Reload the page, or open the link where it was made."
    )]
    Newer(u64),
    #[error(
        "This link inflates past the limit of {} MiB, so it was not opened. Ask for the scenario as a file.",
        MAX_JSON_BYTES >> 20
    )]
    InflatesPastLimit,
    #[error(
        "This link is whole, but what it holds is not a valid scenario ({0}). Ask its author for a new one."
    )]
    Invalid(String),
}

impl Scenario {
    /// The fragment of a permalink, without its `#`. It holds the scenario as it is, so see
    /// [`Scenario::shareable`] first.
    pub fn to_link(&self) -> Result<String, LinkError> {
        if let Some(file) = self.every_file().find(|file| file.unread) {
            return Err(LinkError::UnreadFile(file.name.clone()));
        }
        if self.every_file().map(|file| file.text.len()).sum::<usize>() > MAX_JSON_BYTES {
            return Err(LinkError::TooLong);
        }
        let mut json = self.to_json_text();
        json += &seal(&json);
        Ok(address::fragment(&deflate(&json)?))
    }

    /// Opens a whole URL, `#v1.…` or `v1.…`.
    pub fn from_link(link: &str) -> Result<Scenario, LinkError> {
        let json = inflate(&address::bytes(link)?)?;
        let scenario = read(unsealed(&json)?)?;
        if let Some(file) = scenario.every_file().find(|file| file.unread) {
            let cause = format!("it has the path {} in place of a file's text", file.name);
            return Err(LinkError::Invalid(cause));
        }
        Ok(scenario)
    }
}

/// A checksum, spelt in the white space that JSON allows after a value. Raw deflate has none, and
/// one changed character of a link often inflates to a valid scenario with other text in it.
fn seal(json: &str) -> String {
    let fnv1a = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = json.bytes().fold(0x811c_9dc5, fnv1a);
    let bits = (0..u32::BITS).map(|bit| if hash >> bit & 1 == 1 { '\t' } else { ' ' });
    std::iter::once('\t').chain(bits).collect()
}

/// The seal is optional, so that any script can make a link.
fn unsealed(text: &str) -> Result<&str, LinkError> {
    let (json, space) = text.split_at(text.trim_end().len());
    match space.contains('\t') && space != seal(json) {
        true => Err(LinkError::Mangled),
        false => Ok(json),
    }
}

/// Stops as soon as the link is full.
fn deflate(json: &str) -> Result<Vec<u8>, LinkError> {
    if json.len() > MAX_JSON_BYTES {
        return Err(LinkError::TooLong);
    }
    let mut bytes = vec![0; (MAX_LINK_BYTES - "v1.".len()) * 3 / 4];
    let raw_and_small = create_comp_flags_from_zip_params(9, 0, 0);
    let mut compressor = Box::new(CompressorOxide::new(raw_and_small));
    let (status, _, written) = compress(
        &mut compressor,
        json.as_bytes(),
        &mut bytes,
        TDEFLFlush::Finish,
    );
    bytes.truncate(written);
    match status {
        TDEFLStatus::Done => Ok(bytes),
        _ => Err(LinkError::TooLong),
    }
}

fn inflate(bytes: &[u8]) -> Result<String, LinkError> {
    match decompress_to_vec_with_limit(bytes, MAX_JSON_BYTES) {
        Ok(json) => String::from_utf8(json).map_err(|_| LinkError::Mangled),
        Err(error) => Err(match error.status {
            TINFLStatus::HasMoreOutput => LinkError::InflatesPastLimit,
            TINFLStatus::FailedCannotMakeProgress if begins_json(&error.output) => {
                LinkError::CutShort
            }
            _ => LinkError::Mangled,
        }),
    }
}

/// Damage in the middle can also make the stream run out, but seldom after flawless JSON.
fn begins_json(output: &[u8]) -> bool {
    let text = String::from_utf8_lossy(output);
    let read = serde_json::from_str::<Value>(text.trim_end_matches('\0'));
    read.err().is_none_or(|error| error.is_eof())
}

fn read(json: &str) -> Result<Scenario, LinkError> {
    let value: Value = serde_json::from_str(json).map_err(|_| LinkError::Mangled)?;
    match value.get("version").and_then(Value::as_u64) {
        Some(newer @ 2..) => Err(LinkError::Newer(newer)),
        _ => Scenario::read(json).map_err(|error| LinkError::Invalid(error.message)),
    }
}
