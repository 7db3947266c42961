//! A file's bytes to text.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} is not valid {encoding} text: save the file as UTF-8")]
pub struct EncodingError {
    pub line: usize,
    pub encoding: &'static str,
}

/// Reads UTF-8, or UTF-16 as PowerShell's `>` writes it. A byte order mark is dropped, and a
/// carriage return that ends a line by itself becomes a line feed.
pub fn decode(bytes: &[u8]) -> Result<String, EncodingError> {
    let text = characters(bytes)?;
    if !text.contains('\r') || !text.lines().any(has_lone_return) {
        return Ok(text);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(crate) fn has_lone_return(line: &str) -> bool {
    line.trim_end_matches('\r').contains('\r')
}

fn characters(bytes: &[u8]) -> Result<String, EncodingError> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Without a mark, the zero half of the first character tells the order.
        [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match std::str::from_utf8(rest) {
            Ok(text) => Ok(text.to_owned()),
            Err(error) => Err(error_after(&rest[..error.valid_up_to()], "UTF-8")),
        },
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, EncodingError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| error_after(text.as_bytes(), "UTF-16"))?);
    }
    match odd_byte {
        [] => Ok(text),
        _ => Err(error_after(text.as_bytes(), "UTF-16")),
    }
}

fn error_after(valid: &[u8], encoding: &'static str) -> EncodingError {
    let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
    EncodingError { line, encoding }
}
