//! Finds the YAML inside Markdown fences, heredocs and terminal sessions.

use super::line::Line;
use super::{Cut, prose, shell};

/// How likely it is that loose text, outside any wrapper, is YAML.
#[derive(Clone, Copy, PartialEq)]
enum Loose {
    /// A plain file, or a fence marked `yaml` or `json`.
    Certain,
    /// An unmarked fence, or a command's output.
    Possible,
    /// The text around a fence or heredoc.
    Prose,
}

enum Opener<'a> {
    Fence {
        marker: &'a str,
        info: &'a str,
    },
    Heredoc {
        delimiter: &'a str,
    },
    /// A string that is piped to a command.
    Piped {
        end: &'a str,
    },
    Prompt,
}

pub(super) fn unwrap(cut: &mut Cut, lines: &mut [Line]) {
    scan(cut, lines, Loose::Certain, false);
}

fn scan(cut: &mut Cut, mut lines: &mut [Line], mut loose: Loose, in_fence: bool) {
    while let Some((at, opener)) = next_opener(lines, in_fence) {
        let (before, rest) = lines.split_at_mut(at);
        let is_prompt = matches!(opener, Opener::Prompt);
        add_loose(
            cut,
            before,
            if is_prompt && loose != Loose::Prose {
                Loose::Possible
            } else {
                Loose::Prose
            },
        );
        let used = match opener {
            Opener::Fence { marker, info } => add_fence(cut, rest, marker, info),
            Opener::Heredoc { delimiter } => add_heredoc(cut, rest, delimiter),
            Opener::Piped { end } => add_piped(cut, rest, end),
            Opener::Prompt => {
                let used = command(rest).len();
                cut.set_aside(&rest[..used]);
                used
            }
        };
        loose = if is_prompt {
            Loose::Possible
        } else {
            Loose::Prose
        };
        lines = &mut rest[used..];
    }
    add_loose(cut, lines, loose);
}

/// A block scalar may hold a script or Markdown of its own, so its lines open nothing.
fn next_opener<'a>(lines: &[Line<'a>], in_fence: bool) -> Option<(usize, Opener<'a>)> {
    let (mut scalar_indent, mut key_indent) = (None, None);
    for (index, line) in lines.iter().enumerate() {
        if line.is_blank() || scalar_indent.is_some_and(|indent| line.indent() > indent) {
            continue;
        }
        // Deeper than a key, words may be the rest of a long value.
        let is_nested = key_indent.is_some_and(|indent| line.indent() > indent);
        let text = line.trimmed();
        if is_nested && !has_a_mark(text) {
            scalar_indent = None;
            continue;
        }
        // Root's prompt looks like a comment, but a comment's heredoc would be commented out too.
        let feeds_yaml = || {
            lines
                .get(index + 1)
                .is_some_and(|next| next.key().is_some())
        };
        let as_root = text.strip_prefix("# ").filter(|_| feeds_yaml());
        if let Some((marker, info)) = fence(line).filter(|_| !in_fence) {
            return Some((index, Opener::Fence { marker, info }));
        } else if let Some(delimiter) = shell::heredoc_delimiter(as_root.unwrap_or(text)) {
            return Some((index, Opener::Heredoc { delimiter }));
        } else if let Some(end) = shell::string_end(text).filter(|_| !is_nested) {
            return Some((index, Opener::Piped { end }));
        } else if !is_nested && shell::is_command(text) {
            let mut continued = command(&lines[index..]).iter();
            let delimiter = continued.find_map(|line| shell::heredoc_delimiter(line.text));
            let heredoc = delimiter.map(|delimiter| Opener::Heredoc { delimiter });
            return Some((index, heredoc.unwrap_or(Opener::Prompt)));
        }
        if !is_nested && line.key().is_some() {
            key_indent = Some(line.indent());
        }
        scalar_indent = line.opens_block_scalar().then(|| line.indent());
    }
    None
}

/// Without one of these, a nested line opens no fence, heredoc or block scalar.
fn has_a_mark(text: &str) -> bool {
    let mut found = false;
    for byte in text.as_bytes() {
        found |= matches!(byte, b'`' | b'~' | b'<' | b'|' | b'>');
    }
    found
}

/// Splits a fence's line into its marker and what follows. A sentence may lead up to it.
fn fence<'a>(line: &Line<'a>) -> Option<(&'a str, &'a str)> {
    let mut text = line.text.trim();
    if line.indent() == 0 && line.key().is_none() && text.starts_with(char::is_alphabetic) {
        text = &text[text.find('`')?..];
    }
    let mark = text
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let (marker, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    // People wrap whole resources in the single backtick of inline code, too.
    let is_marker = marker.len() >= 3 || (mark == '`' && info.starts_with("apiVersion: "));
    (is_marker && !info.contains(marker)).then_some((marker, info))
}

/// The first line of YAML, if it stands on the fence's own line.
fn glued(info: &str) -> Option<&str> {
    let text = ["yaml", "yml", "json"]
        .iter()
        .find_map(|language| info.strip_prefix(language))
        .unwrap_or(info)
        .trim_start();
    let word = text.split_whitespace().next()?;
    let is_data = word.ends_with(':') || matches!(word, "-" | "---" | "#" | "$");
    let is_json = matches!(text, "{" | "[") || text.starts_with("{\"");
    (is_data || is_json || text.contains("<<")).then_some(text)
}

/// The first line, and those that it continues into with a `\`.
fn command<'a, 'b>(lines: &'b [Line<'a>]) -> &'b [Line<'a>] {
    let continued = lines.iter().take_while(|line| line.text.ends_with('\\'));
    &lines[..lines.len().min(continued.count() + 1)]
}

/// Takes the lines from the opening fence on, and returns how many it used.
fn add_fence(cut: &mut Cut, lines: &mut [Line], marker: &str, info: &str) -> usize {
    // The YAML inside may hold fences too, in block scalars, which are indented further.
    let deepest = lines[0].indent() + 1;
    let closes =
        |line: &Line| line.indent() <= deepest && line.text.trim_start().starts_with(marker);
    let ends_glued = |line: &Line| {
        line.text
            .trim_end()
            .strip_suffix(marker)
            .is_some_and(|text| !text.trim().is_empty() && !text.contains(marker))
    };
    let close = (1..lines.len())
        .find(|&at| closes(&lines[at]) || ends_glued(&lines[at]))
        .unwrap_or(lines.len());
    let mut end = close;
    if let Some(line) = lines.get_mut(close).filter(|line| !closes(line)) {
        line.text = line.text.trim_end().trim_end_matches(marker);
        end += 1;
    }
    let starts_glued = glued(info).is_some();
    if let Some(first) = glued(info) {
        let text = lines[0].text.trim_end();
        let before = text.strip_suffix(first).unwrap_or_default();
        lines[0].strip(before.chars().count());
    }
    let loose = match info
        .split_whitespace()
        .next()
        .unwrap_or("")
        .to_ascii_lowercase()
        .as_str()
    {
        "yaml" | "yml" | "json" => Loose::Certain,
        language if language.is_empty() || starts_glued => Loose::Possible,
        _ => Loose::Prose,
    };
    let start = usize::from(!starts_glued);
    let used = lines.len().min(close + 1);
    cut.set_aside(&lines[..start]);
    scan(cut, &mut lines[start..end], loose, true);
    cut.set_aside(&lines[end..used]);
    used
}

/// Takes the lines from the command on, and returns how many it used.
fn add_heredoc(cut: &mut Cut, lines: &mut [Line], delimiter: &str) -> usize {
    let parts: Vec<_> = command(lines).iter().map(|line| line.text).collect();
    let (start, command) = (parts.len(), parts.join(" "));
    // A terminal echoes each line after a `>`, and zsh after `heredoc>`.
    let closes = |line: &Line| line.text.rsplit('>').next().map(str::trim) == Some(delimiter);
    let end = (start..lines.len())
        .find(|&at| closes(&lines[at]))
        .unwrap_or(lines.len());
    let used = lines.len().min(end + 1);
    for line in &mut lines[start..end] {
        let echo = ["heredoc>", "pipe heredoc>"]
            .into_iter()
            .find(|it| line.text.starts_with(it));
        line.strip(echo.map_or(0, str::len));
    }
    cut.set_aside(&lines[..start]);
    cut.add_stream(&mut lines[start..end], shell::namespace(&command));
    cut.set_aside(&lines[end..used]);
    used
}

/// Takes the lines from the opening quote on, and returns how many it used.
fn add_piped(cut: &mut Cut, lines: &mut [Line], ending: &str) -> usize {
    let closes = |&at: &usize| lines[at].text.trim_start().starts_with(ending);
    let end = (1..lines.len()).find(closes).unwrap_or(lines.len());
    let namespace = lines.get(end).and_then(|line| shell::namespace(line.text));
    let used = lines.len().min(end + 1);
    cut.set_aside(&lines[..1]);
    cut.add_stream(&mut lines[1..end], namespace);
    cut.set_aside(&lines[end..used]);
    used
}

fn add_loose(cut: &mut Cut, lines: &mut [Line], loose: Loose) {
    let from_top = match loose {
        Loose::Certain => !prose::comes_first(lines),
        Loose::Possible => starts_like_data(lines),
        Loose::Prose => false,
    };
    if from_top && !prose::is_known(lines) {
        return cut.add_stream(lines, None);
    }
    let mut done = 0;
    for data in prose::data(lines, from_top) {
        cut.set_aside(&lines[done..data.start]);
        done = data.end;
        cut.add_stream(&mut lines[data], None);
    }
    cut.set_aside(&lines[done..]);
}

fn starts_like_data(lines: &[Line]) -> bool {
    lines
        .iter()
        .find(|line| line.has_content())
        .is_some_and(|line| {
            let text = line.text.trim();
            let is_json = text == "[" || text.starts_with('{') || text.starts_with("[{");
            line.key().is_some() || line.is_separator() || text.starts_with("- ") || is_json
        })
}
