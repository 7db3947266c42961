//! The `x-request-id` that the first proxy gives a request.

use smol_str::SmolStr;
use xds::Node;

use crate::compile::Config;
use crate::{Dice, Headers, Purpose};

const HEADER: &str = "x-request-id";
const REQUEST_ID: Purpose = Purpose::named("request id");

pub(super) struct RequestIds {
    generates: bool,
    keeps_external: bool,
}

impl RequestIds {
    pub fn compile(manager: Config<'_>) -> RequestIds {
        RequestIds {
            generates: manager.flag("generate_request_id") != Some(false),
            keeps_external: manager.is_on("preserve_external_request_id"),
        }
    }

    /// A proxy at the edge does not believe an id from `outside`.
    pub fn apply(&self, headers: &mut Headers, outside: bool, dice: Dice) {
        let lacks = headers.first(HEADER).is_none_or(|id| id.is_empty());
        if self.generates && (lacks || outside && !self.keeps_external) {
            // A proxy that reads the id stands alone: see `is_named_in`.
            headers.set(HEADER, uuid(dice.aside()));
        }
    }
}

/// Configuration that does not name the header cannot act on it.
pub(crate) fn is_named_in(config: &Node) -> bool {
    match config.as_text() {
        Some(text) => (text.as_bytes().windows(HEADER.len()))
            .any(|part| part[1] == b'-' && part.eq_ignore_ascii_case(HEADER.as_bytes())),
        None => {
            config.items().iter().any(is_named_in)
                || config.fields().iter().any(|(_, it)| is_named_in(it))
        }
    }
}

/// A random UUID, of version 4.
fn uuid(dice: Dice) -> SmolStr {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let [high, low] = [0, 1].map(|half| u128::from(dice.below(u64::MAX, REQUEST_ID, half)));
    let mut bits = high << 64 | low;
    let text = b"xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".map(|place| {
        let digit = match place {
            b'x' => bits & 15,
            b'y' => bits & 3 | 8,
            fixed => return fixed,
        };
        bits >>= 4;
        DIGITS[digit as usize]
    });
    str::from_utf8(&text).unwrap_or_default().into()
}
