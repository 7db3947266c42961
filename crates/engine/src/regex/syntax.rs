//! Reads RE2's syntax, by respelling it in that of `regex-syntax` wherever the two differ.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

use super::RegexError;

const MOST_REPEATS: u32 = 1000;

/// The language of an RE2 pattern, unanchored. Matchers and proofs are built from it.
pub fn parse(pattern: &str) -> Result<Hir, RegexError> {
    let (rest, out) = (pattern, String::new());
    let respelt = Respeller { rest, out }.run()?;
    let read = |unicode| {
        let mut parser = ParserBuilder::new().unicode(unicode).utf8(false).build();
        parser.parse(&respelt).map_err(Box::new)
    };
    // Without Unicode's tables, case folding works on bytes only.
    read(true)
        .or_else(|_| read(false))
        .map_err(|error| match *error {
            regex_syntax::Error::Parse(error) => RegexError::Invalid(error.kind().to_string()),
            _ => RegexError::Unsupported("case folding beyond ASCII"),
        })
}

fn invalid<T>(why: impl Into<String>) -> Result<T, RegexError> {
    Err(RegexError::Invalid(why.into()))
}

struct Respeller<'a> {
    rest: &'a str,
    out: String,
}

impl Respeller<'_> {
    fn run(mut self) -> Result<String, RegexError> {
        let mut after_repeat = false;
        while !self.rest.is_empty() {
            let repeat = self.repeat()?;
            if repeat && after_repeat {
                return invalid("one repetition follows another");
            }
            after_repeat = repeat;
            if !repeat {
                self.atom()?;
            }
        }
        Ok(self.out)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn next(&mut self) -> Result<char, RegexError> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next.map_or_else(|| invalid("it ends inside a class or an escape"), Ok)
    }

    fn copy(&mut self, length: usize) {
        let (copied, rest) = self.rest.split_at(length);
        self.out.push_str(copied);
        self.rest = rest;
    }

    fn literal(&mut self, character: char) {
        if regex_syntax::is_meta_character(character) {
            self.out.push('\\');
        }
        self.out.push(character);
    }

    /// Copies a repetition operator, if one comes next.
    fn repeat(&mut self) -> Result<bool, RegexError> {
        let length = match counted_repeat(self.rest) {
            Some((_, most)) if most > MOST_REPEATS => {
                return invalid(format!("a repetition may count to {MOST_REPEATS} at most"));
            }
            Some((length, _)) => length,
            None if self.rest.starts_with(['*', '+', '?']) => 1,
            None => return Ok(false),
        };
        self.copy(length);
        self.copy(usize::from(self.rest.starts_with('?')));
        Ok(true)
    }

    fn atom(&mut self) -> Result<(), RegexError> {
        if self.eat("\\Q") {
            let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
            quoted.chars().for_each(|character| self.literal(character));
            self.rest = rest;
        } else if self.eat("(?") {
            self.group()?;
        } else if self.eat("[") {
            self.class()?;
        } else if self.rest.starts_with(['(', ')', '|', '^', '$', '.']) {
            self.copy(1);
        } else if !self.spell(&ASSERTIONS) && !self.spell(&PERL_CLASSES) {
            let character = self.character()?;
            self.literal(character);
        }
        Ok(())
    }

    fn spell(&mut self, table: &[(&str, &str)]) -> bool {
        let found = table.iter().find(|(escape, _)| self.eat(escape));
        self.out.extend(found.map(|(_, spelling)| *spelling));
        found.is_some()
    }

    /// What follows `(?`.
    fn group(&mut self) -> Result<(), RegexError> {
        if ["=", "!", "<=", "<!"]
            .iter()
            .any(|opening| self.eat(opening))
        {
            return invalid("RE2 has no look-ahead or look-behind");
        }
        if self.eat("P<") || self.eat("<") {
            let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
            match self.rest.split_once('>') {
                Some((name, rest)) if !name.is_empty() && is_name(name) => self.rest = rest,
                _ => return invalid("a group's name must be a word between < and >"),
            }
            self.out.push('(');
            return Ok(());
        }
        let after_flags = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
        if !after_flags.starts_with([':', ')']) {
            return invalid("the only flags are i, m, s and U");
        }
        self.out.push_str("(?");
        self.copy(self.rest.len() - after_flags.len() + 1);
        Ok(())
    }

    /// What follows `[`. RE2 has neither nested classes nor set operations.
    fn class(&mut self) -> Result<(), RegexError> {
        self.out.push('[');
        self.copy(usize::from(self.rest.starts_with('^')));
        loop {
            self.class_item()?;
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn class_item(&mut self) -> Result<(), RegexError> {
        let named = self.rest.strip_prefix("[:");
        if let Some((name, _)) = named.and_then(|rest| rest.split_once(":]")) {
            let bare = name.strip_prefix('^').unwrap_or(name);
            if regex_syntax::ast::ClassAsciiKind::from_name(bare).is_none() {
                return invalid(format!("there is no class [:{name}:]"));
            }
            self.copy(name.len() + "[::]".len());
        } else if !self.spell(&PERL_CLASSES) {
            let first = self.character()?;
            self.literal(first);
            if !self.rest.starts_with("-]") && self.eat("-") {
                self.out.push('-');
                let last = self.character()?;
                self.literal(last);
            }
        }
        Ok(())
    }

    /// One character, written plainly or as an escape.
    fn character(&mut self) -> Result<char, RegexError> {
        if !self.eat("\\") {
            return self.next();
        }
        let octal = self.rest.bytes().take(3);
        let octal = octal
            .take_while(|digit| (b'0'..=b'7').contains(digit))
            .count();
        if octal > 1 || self.rest.starts_with('0') {
            return self.code_point(octal, 8);
        }
        match self.next()? {
            'x' if self.eat("{") => {
                let character = self.code_point(self.rest.find('}').unwrap_or(0), 16)?;
                self.eat("}");
                Ok(character)
            }
            'x' => self.code_point(2, 16),
            'a' => Ok('\x07'),
            'f' => Ok('\x0c'),
            'n' => Ok('\n'),
            'r' => Ok('\r'),
            't' => Ok('\t'),
            'v' => Ok('\x0b'),
            'p' | 'P' => Err(RegexError::Unsupported("a Unicode class in a regex")),
            '1'..='9' => invalid("RE2 has no back-references"),
            other if other.is_ascii() && !other.is_ascii_alphabetic() => Ok(other),
            other => invalid(format!("\\{other} is not an escape")),
        }
    }

    fn code_point(&mut self, length: usize, radix: u32) -> Result<char, RegexError> {
        let (digits, rest) = self.rest.split_at_checked(length).unwrap_or_default();
        self.rest = rest;
        let number = u32::from_str_radix(digits, radix).ok();
        let character = number.and_then(char::from_u32);
        character.map_or_else(|| invalid("a numeric escape names no character"), Ok)
    }
}

/// The length and highest count of a leading `{n}`, `{n,}` or `{n,m}`. Any other brace is literal.
fn counted_repeat(text: &str) -> Option<(usize, u32)> {
    let (counts, _) = text.strip_prefix('{')?.split_once('}')?;
    if !counts
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b',')
    {
        return None;
    }
    let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
    let least: u32 = least.parse().ok()?;
    let most = if most.is_empty() {
        least
    } else {
        most.parse().ok()?
    };
    Some((counts.len() + 2, most.max(least)))
}

/// In RE2 these are ASCII only.
const PERL_CLASSES: [(&str, &str); 6] = [
    (r"\d", "[0-9]"),
    (r"\D", "[^0-9]"),
    (r"\w", "[0-9A-Za-z_]"),
    (r"\W", "[^0-9A-Za-z_]"),
    (r"\s", r"[\t\n\f\r ]"),
    (r"\S", r"[^\t\n\f\r ]"),
];

/// Escapes that have no meaning inside a class.
const ASSERTIONS: [(&str, &str); 5] = [
    (r"\A", r"\A"),
    (r"\z", r"\z"),
    (r"\b", r"(?-u:\b)"),
    (r"\B", r"(?-u:\B)"),
    (r"\C", "(?s-u:.)"),
];
