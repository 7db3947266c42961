//! The fast path for a regular stream: documents with keys, perhaps half typed, at the margin, `---`
//! between them, and nothing that could be prose, a fence or a command.
//! It cuts as the general way would.

use std::rc::Rc;

use super::Layout;
use super::line::{ZERO_WIDTH_SPACE, is_odd_space};
use crate::content::Content;
use crate::{LineRange, common_prefix};

const SEPARATOR: &str = "---\n";
/// How many of the earlier documents an edit may remove before the rest have to be read again.
const LOOK_AHEAD: usize = 4;

/// `None` unless the whole text is regular. Moves `earlier` past the documents that it takes over.
pub(super) fn cut(
    mut text: &str,
    file: usize,
    earlier: &mut &[Rc<Content>],
) -> Option<Vec<(Rc<Content>, Layout)>> {
    let (mut documents, mut first, whole) = (Vec::new(), 1_u32, text.len());
    while !text.is_empty() {
        let mut ahead = earlier.iter().take(LOOK_AHEAD);
        let (length, line_count, content) = match ahead.position(|it| starts_with(text, it)) {
            Some(at) => {
                let known = earlier[at].clone();
                *earlier = &earlier[at + 1..];
                (known.text.len(), known.line_count, Some(known))
            }
            None => read(text)?,
        };
        if let Some(content) = content {
            let last = first + line_count - 1;
            let layout = Layout {
                lines: LineRange { file, first, last },
                margins: Vec::new(),
                offset: Some(whole - text.len()),
            };
            documents.push((content, layout));
        }
        first += line_count + 1;
        text = text.get(length + SEPARATOR.len()..).unwrap_or_default();
    }
    Some(documents)
}

/// The document with which `text` starts, if it is regular and takes just so many bytes.
pub(crate) fn document_of_length(text: &str, length: usize) -> Option<Rc<Content>> {
    read(text).filter(|(taken, ..)| *taken == length)?.2
}

fn starts_with(text: &str, known: &Content) -> bool {
    let length = known.text.len();
    known.is_regular.get()
        && (text.get(length..)).is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATOR))
        && common_prefix(text.as_bytes(), known.text.as_bytes()) == length
}

/// The bytes and the lines up to the next separator, and the document there unless it is empty.
// A browser optimises a function only between calls, which the caller's one long loop never is.
#[inline(never)]
fn read(text: &str) -> Option<(usize, u32, Option<Rc<Content>>)> {
    let (mut at, mut line_count, mut first_key) = (0, 0, None);
    let mut has_stub = false;
    while at < text.len() {
        let line = line_at(text, at)?;
        match line.as_bytes() {
            b"---" => break,
            [] => {}
            [b' ', ..] => match line.trim_ascii_start().as_bytes() {
                [] => {}
                [b'`' | b'~', ..] => return None,
                // Right under a first `apiVersion`, indentation is a slip of the selection.
                _ if first_key? + 1 == line_count && is_header(line) => return None,
                _ => {}
            },
            _ if may_open_a_string(line) => return None,
            [b'#', ..] => {}
            [b'-', b' ', ..] if first_key.is_some() => {}
            _ if is_key(line) => first_key = first_key.or(Some(line_count)),
            _ if is_stub(line) => has_stub = true,
            _ => return None,
        }
        at = text.len().min(at + line.len() + 1);
        line_count += 1;
    }
    let content = (first_key.is_some() || has_stub).then(|| {
        let mut own = text[..at].to_owned();
        if !own.ends_with('\n') {
            own.push('\n');
        }
        let content = Content::new(own, line_count, None);
        content.is_regular.set(true);
        Rc::new(content)
    });
    Some((at, line_count, content))
}

/// `None` for a line with a control character, an odd space or a heredoc's `<<`.
fn line_at(text: &str, start: usize) -> Option<&str> {
    let (bytes, mut at, mut is_ascii) = (text.as_bytes(), start, true);
    while at < bytes.len() {
        let byte = bytes[at];
        if !(b' '..0x80).contains(&byte) || byte == b'<' {
            match byte {
                b'\n' => break,
                b'\t' => {}
                b'<' if bytes.get(at + 1) != Some(&b'<') || bytes.get(at + 2) == Some(&b':') => {}
                0x80.. => is_ascii = false,
                _ => return None,
            }
        }
        at += 1;
    }
    let line = &text[start..at];
    let is_odd = |it| is_odd_space(it) || matches!(it, '\u{FEFF}' | ZERO_WIDTH_SPACE);
    (is_ascii || !line.contains(is_odd)).then_some(line)
}

fn is_header(line: &str) -> bool {
    let text = line.trim_ascii_start();
    text.starts_with("apiVersion:") || text.starts_with("kind:")
}

/// As in `PS> @"`.
fn may_open_a_string(line: &str) -> bool {
    matches!(line.trim_ascii_end().as_bytes(), [.., b'"' | b'\'']) && line.contains('>')
}

fn is_key(line: &str) -> bool {
    let bytes = line.as_bytes();
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let word = bytes.iter().take_while(is_part).count();
    bytes[0].is_ascii_lowercase() && matches!(bytes[word..], [b':'] | [b':', b' ', ..])
}

/// The start of a key, an item or a separator: one word, which is neither a sentence nor a command.
fn is_stub(line: &str) -> bool {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b":/.-_".contains(byte);
    match line.as_bytes() {
        b"-" | b"--" => true,
        [first, rest @ ..] => first.is_ascii_lowercase() && rest.iter().all(is_part),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::Cut;
    use super::*;
    use crate::mutants::mutants;

    #[test]
    fn it_cuts_as_the_general_way_does_whatever_came_before() {
        let (mut taken, mut shared, mut earlier) = (0, 0, Vec::new());
        for text in mutants(20_000) {
            let Some(mut documents) = cut(&text, 0, &mut &earlier[..]) else {
                continue;
            };
            for (content, layout) in &mut documents {
                let own = &text[layout.offset.take().unwrap()..];
                assert!(own.starts_with(content.text.trim_end()), "{text:?}");
            }
            let mut general = Cut::default();
            general.add_paste(&text);
            assert_eq!(documents, general.documents, "{text:?}");
            assert_eq!(general.set_aside, [], "{text:?}");
            taken += 1;
            shared += (documents.iter())
                .filter(|(it, _)| Rc::strong_count(it) > 1)
                .count();
            earlier = documents.into_iter().map(|(it, _)| it).collect();
        }
        assert!(taken > 5_000 && shared > 1_000, "{taken}, {shared}");
    }
}
