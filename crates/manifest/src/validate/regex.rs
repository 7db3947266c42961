//! Regular expressions, judged as istiod's RE2 dialect judges them.

use regex_syntax::ast::{
    self, Ast, ErrorKind, Flag, FlagsItemKind, GroupKind, RepetitionKind, RepetitionRange,
};

use super::Report;
use crate::Text;

const MAX_BYTES: usize = 1024;
const MAX_REPEAT: u32 = 1000;

pub(super) fn check(pattern: &Text, report: &mut Report) {
    if pattern.is_empty() {
        report.refuse(
            pattern.span,
            "a regex cannot be empty: `.*` matches anything",
        );
    } else if pattern.len() > MAX_BYTES {
        report.refuse(
            pattern.span,
            &format!("a regex can be at most {MAX_BYTES} bytes long"),
        );
    } else if let Err(reason) = judge(pattern) {
        report.refuse(
            pattern.span,
            &format!("`{}` is not a valid regex: {reason}", pattern.value),
        );
    }
}

fn judge(pattern: &str) -> Result<(), &'static str> {
    match is_plainly_sound(pattern.as_bytes()) {
        true => Ok(()),
        false => judge_in_full(pattern),
    }
}

/// Spares the parser for words, dots, simple classes, groups and `*`, `+` or `?`, as most have.
fn is_plainly_sound(mut rest: &[u8]) -> bool {
    const DEEPEST: u32 = 20;
    let (mut depth, mut may_repeat) = (0, false);
    loop {
        (may_repeat, rest) = match rest {
            [] => return depth == 0,
            [b'*' | b'+' | b'?', rest @ ..] if may_repeat => (false, rest),
            [b'^' | b'$' | b'|', rest @ ..] => (false, rest),
            [b'(', rest @ ..] if depth < DEEPEST => {
                depth += 1;
                (false, rest)
            }
            [b')', rest @ ..] if depth > 0 => {
                depth -= 1;
                (true, rest)
            }
            [b'[', members @ ..] => match after_simple_class(members) {
                Some(rest) => (true, rest),
                None => return false,
            },
            [b'\\', b'.' | b'd' | b'w', rest @ ..] => (true, rest),
            [b'.' | b'/' | b'-' | b'_', rest @ ..] => (true, rest),
            [letter, rest @ ..] if letter.is_ascii_alphanumeric() => (true, rest),
            _ => return false,
        };
    }
}

fn after_simple_class(members: &[u8]) -> Option<&[u8]> {
    let mut rest = members.strip_prefix(b"^").unwrap_or(members);
    loop {
        rest = match rest {
            [
                low @ (b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z'),
                b'-',
                high,
                rest @ ..,
            ] if high.is_ascii_alphanumeric() && low <= high => rest,
            [one, rest @ ..] if one.is_ascii_alphanumeric() || b"/._".contains(one) => rest,
            _ => return None,
        };
        if let [b']', rest @ ..] | [b'-', b']', rest @ ..] = rest {
            return Some(rest);
        }
    }
}

fn judge_in_full(pattern: &str) -> Result<(), &'static str> {
    let mut parser = ast::parse::ParserBuilder::new().octal(true).build();
    let tree = parser
        .parse(&respell(pattern)?)
        .map_err(|error| reason(error.kind()))?;
    judge_tree(&tree, MAX_REPEAT)
}

fn reason(kind: &ErrorKind) -> &'static str {
    match kind {
        ErrorKind::GroupUnclosed => "a `(` is never closed",
        ErrorKind::GroupUnopened => "a `)` has no `(`",
        ErrorKind::ClassUnclosed => "a `[` is never closed",
        ErrorKind::ClassRangeInvalid | ErrorKind::RepetitionCountInvalid => {
            "a range runs backwards"
        }
        ErrorKind::RepetitionMissing => {
            "`*`, `+` or `?` has nothing to repeat (for \"anything\", write `.*`)"
        }
        ErrorKind::UnsupportedLookAround => "RE2 has no look-ahead or look-behind",
        ErrorKind::EscapeUnrecognized | ErrorKind::EscapeUnexpectedEof => UNKNOWN_ESCAPE,
        ErrorKind::FlagUnrecognized => UNKNOWN_FLAG,
        ErrorKind::NestLimitExceeded(_) => "it nests too deeply",
        _ => "it does not follow RE2's syntax",
    }
}

const UNKNOWN_ESCAPE: &str = "RE2 does not know one of its `\\` escapes";
const UNKNOWN_FLAG: &str = "RE2 has only the flags `i`, `m`, `s` and `U`";

/// Escapes what is literal in RE2 but has a meaning to `regex-syntax`.
fn respell(pattern: &str) -> Result<String, &'static str> {
    let mut out = String::new();
    let mut rest = pattern;
    // Where the members of the open character class start in `out`.
    let mut class = None;
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match (next, class) {
            ('\\', None) if rest.starts_with("\\Q") => {
                let (quoted, after) = rest[2..].split_once("\\E").unwrap_or((&rest[2..], ""));
                regex_syntax::escape_into(quoted, &mut out);
                rest = after;
                continue;
            }
            ('\\', _) => length = escape_length(rest)?,
            ('[', None) => {
                length += usize::from(rest.starts_with("[^"));
                class = Some(out.len() + length);
            }
            ('[', Some(_)) => match rest.find(":]").filter(|_| rest.starts_with("[:")) {
                Some(end) => length = end + 2,
                None => out.push('\\'),
            },
            (']', Some(start)) if start < out.len() => class = None,
            ('&' | '~', Some(_)) => out.push('\\'),
            // After a class such as `\w` or another dash, a dash starts no range.
            ('-', Some(_))
                if ["\\d", "\\w", "\\s", "\\D", "\\W", "\\S", "-"]
                    .iter()
                    .any(|end| out.ends_with(end)) =>
            {
                out.push('\\')
            }
            ('{', None) if !starts_with_count(rest) => out.push('\\'),
            _ => {}
        }
        let (taken, after) = rest.split_at(length);
        match taken {
            // Word boundaries to `regex-syntax`.
            "\\<" | "\\>" => out.push_str(&taken[1..]),
            _ => out.push_str(taken),
        }
        rest = after;
    }
    Ok(out)
}

fn escape_length(text: &str) -> Result<usize, &'static str> {
    match text.as_bytes()[1..] {
        [b'1'..=b'7', b'0'..=b'7', ..] => Ok(3),
        [b'1'..=b'9', ..] => Err("RE2 has no back-references such as `\\1`"),
        [b'p' | b'P' | b'x', b'{', ..] => text
            .find('}')
            .map(|end| end + 1)
            .ok_or("a `{` is never closed"),
        [] | [b'u' | b'U' | 0x80.., ..] => Err(UNKNOWN_ESCAPE),
        _ => Ok(2),
    }
}

/// Whether the text starts with `{2}`, `{2,}` or `{2,5}`. Any other brace is literal.
fn starts_with_count(text: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    text[1..].split_once('}').is_some_and(|(count, _)| {
        let (min, max) = count.split_once(',').unwrap_or((count, ""));
        is_number(min) && (max.is_empty() || is_number(max))
    })
}

/// Refuses what `regex-syntax` allows and RE2 does not. Nested counts multiply towards one limit.
fn judge_tree(tree: &Ast, repeats_left: u32) -> Result<(), &'static str> {
    let all = |trees: &[Ast]| {
        trees
            .iter()
            .try_for_each(|tree| judge_tree(tree, repeats_left))
    };
    match tree {
        Ast::Concat(concat) => all(&concat.asts),
        Ast::Alternation(alternation) => all(&alternation.asts),
        Ast::Flags(set) => judge_flags(&set.flags),
        Ast::Group(group) => {
            if let GroupKind::NonCapturing(flags) = &group.kind {
                judge_flags(flags)?;
            }
            judge_tree(&group.ast, repeats_left)
        }
        Ast::Repetition(repetition) => {
            use RepetitionRange::{AtLeast, Bounded, Exactly};
            let count = match repetition.op.kind {
                RepetitionKind::Range(Exactly(count) | AtLeast(count) | Bounded(_, count)) => {
                    count.max(1)
                }
                _ => 1,
            };
            match *repetition.ast {
                Ast::Repetition(_) => Err("two repetitions stand in a row, as in `**` or `++`"),
                _ if count > repeats_left => Err("RE2 repeats at most 1000 times"),
                _ => judge_tree(&repetition.ast, repeats_left / count),
            }
        }
        _ => Ok(()),
    }
}

fn judge_flags(flags: &ast::Flags) -> Result<(), &'static str> {
    let is_foreign = |item: &ast::FlagsItem| {
        matches!(
            item.kind,
            FlagsItemKind::Flag(Flag::Unicode | Flag::CRLF | Flag::IgnoreWhitespace)
        )
    };
    if flags.items.iter().any(is_foreign) {
        Err(UNKNOWN_FLAG)
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_plainly_sound_passes_in_full() {
        let pieces = [
            "a", "z", "-", "[", "]", "[^", "(", ")", "*", "?", "|", "^", "\\d",
        ];
        let mut sound = 0;
        for code in 0..pieces.len().pow(5) {
            let piece = |place| pieces[code / pieces.len().pow(place) % pieces.len()];
            let pattern: String = (0..5).map(piece).collect();
            if is_plainly_sound(pattern.as_bytes()) {
                assert_eq!(judge_in_full(&pattern), Ok(()), "{pattern}");
                sound += 1;
            }
        }
        assert!(sound > 10_000, "{sound}");
        assert!(is_plainly_sound(b"^/api/v[0-9]+/[a-z0-9-]+(/.*)?$"));
    }
}
