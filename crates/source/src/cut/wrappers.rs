//! Finds the YAML inside Markdown fences, heredocs and terminal sessions.

use super::line::Line;
use super::{Cut, shell};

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
    Fence { marker: &'a str, info: &'a str },
    Heredoc { delimiter: &'a str },
    Prompt,
}

pub(super) fn unwrap(cut: &mut Cut, lines: &mut [Line]) {
    scan(cut, lines, Loose::Certain, false);
}

fn scan(cut: &mut Cut, mut lines: &mut [Line], mut loose: Loose, in_fence: bool) {
    while let Some((at, opener)) = next_opener(lines, in_fence) {
        let command = command_ending_at(&lines[..=at]);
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
            Opener::Heredoc { delimiter } => {
                add_heredoc(cut, rest, delimiter, shell::namespace(&command))
            }
            Opener::Prompt => {
                cut.set_aside(&rest[..1]);
                1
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
    let mut scalar_indent = None;
    for (index, line) in lines.iter().enumerate() {
        if line.is_blank() || scalar_indent.is_some_and(|indent| line.indent() > indent) {
            continue;
        }
        let text = line.text.trim();
        if let Some((marker, info)) = fence(text).filter(|_| !in_fence) {
            return Some((index, Opener::Fence { marker, info }));
        } else if let Some(delimiter) = shell::heredoc_delimiter(text) {
            return Some((index, Opener::Heredoc { delimiter }));
        } else if shell::is_prompt(text) {
            return Some((index, Opener::Prompt));
        }
        scalar_indent = line.opens_block_scalar().then(|| line.indent());
    }
    None
}

/// Splits a fence's line into its marker and what follows.
fn fence(text: &str) -> Option<(&str, &str)> {
    let mark = text
        .chars()
        .next()
        .filter(|mark| matches!(mark, '`' | '~'))?;
    let (marker, info) = text.split_at(text.len() - text.trim_start_matches(mark).len());
    (marker.len() >= 3 && !info.contains(marker)).then_some((marker, info))
}

/// The last line, joined to those that continue into it with a `\`.
fn command_ending_at(lines: &[Line]) -> String {
    let continued = lines
        .iter()
        .rev()
        .skip(1)
        .take_while(|line| line.text.ends_with('\\'))
        .count();
    let parts: Vec<_> = lines[lines.len() - 1 - continued..]
        .iter()
        .map(|line| line.text)
        .collect();
    parts.join(" ")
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
            .is_some_and(|text| !text.trim().is_empty())
    };
    let close = (1..lines.len())
        .find(|&at| closes(&lines[at]) || ends_glued(&lines[at]))
        .unwrap_or(lines.len());
    let mut end = close;
    if let Some(line) = lines.get_mut(close).filter(|line| !closes(line)) {
        line.text = line.text.trim_end().trim_end_matches(marker);
        end += 1;
    }
    let starts_glued =
        info.contains(": ") || info.ends_with(':') || info.contains("<<") || info == "{";
    if starts_glued {
        lines[0].strip(lines[0].indent() + marker.len());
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
fn add_heredoc(
    cut: &mut Cut,
    lines: &mut [Line],
    delimiter: &str,
    namespace: Option<&str>,
) -> usize {
    // A terminal echoes each line after a `>`.
    let closes = |line: &Line| line.text.trim_start_matches('>').trim() == delimiter;
    let end = (1..lines.len())
        .find(|&at| closes(&lines[at]))
        .unwrap_or(lines.len());
    let used = lines.len().min(end + 1);
    cut.set_aside(&lines[..1]);
    cut.add_stream(&mut lines[1..end], namespace);
    cut.set_aside(&lines[end..used]);
    used
}

fn add_loose(cut: &mut Cut, lines: &mut [Line], loose: Loose) {
    let start = match loose {
        Loose::Certain => 0,
        Loose::Possible if starts_like_data(lines) => 0,
        _ => resource_start(lines).unwrap_or(lines.len()),
    };
    cut.set_aside(&lines[..start]);
    cut.add_stream(&mut lines[start..], None);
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

/// A resource that stands loose among prose is still read, from its first key on.
fn resource_start(lines: &[Line]) -> Option<usize> {
    lines.iter().find(|line| line.key() == Some("apiVersion"))?;
    lines.iter().position(|line| line.key().is_some())
}
