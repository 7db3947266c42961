//! Cuts a command into words, as sh or Windows' cmd would. Nothing is ever run or expanded.

use std::iter::Peekable;
use std::str::Chars;

use super::quoted;

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// With variables and substitutions as they were written.
    pub text: String,
    /// The first of those.
    pub unknown: Option<String>,
}

impl Word {
    /// Its text, unless only a shell could tell that.
    pub fn known(&self) -> Result<&str, String> {
        match &self.unknown {
            Some(variable) => Err(unknown_value(variable)),
            None => Ok(&self.text),
        }
    }

    fn push_unknown(&mut self, written: String) {
        self.text += &written;
        self.unknown.get_or_insert(written);
    }
}

pub(super) fn unknown_value(written: &str) -> String {
    let written = quoted(written);
    format!("Only your shell knows what {written} stands for. Put its value in its place.")
}

pub(super) fn is_curl(word: &str) -> bool {
    matches!(word.rsplit("bin/").next(), Some("curl" | "curl.exe"))
}

pub(super) fn is_kubectl(word: &str) -> bool {
    matches!(word, "kubectl" | "kubectl.exe" | "k" | "oc")
}

/// The text from the program's name on, if a line starts with one after at most a prompt.
pub(super) fn command_in(text: &str) -> Option<&str> {
    let runs = |rest: &&str| {
        let mut words = rest.split_whitespace();
        let program = words.next().filter(|_| words.next().is_some());
        program.is_some_and(|it| is_curl(it) || is_kubectl(it))
    };
    let line = text
        .lines()
        .find(|line| !line.starts_with("# ") || runs(&&line[2..]))?;
    let start = line.as_ptr() as usize - text.as_ptr() as usize;
    let ends = line.match_indices(['$', '#', '%', '>', '❯', '➜', '✗', '»', '~']);
    let after_prompts = ends.take(8).map(|(at, end)| at + end.len());
    // `note: $ curl x` is a header.
    let is_header = line.split(' ').next().is_some_and(|it| it.ends_with(':'));
    let starts = [0].into_iter().chain(after_prompts.filter(|_| !is_header));
    let mut rests = starts.filter_map(|at| text.get(start + at..));
    rests.find(runs).map(str::trim_start)
}

/// The words of the first command.
pub(super) fn words(text: &str) -> Result<Vec<Word>, String> {
    let mut rest = text.chars().peekable();
    let (mut words, mut word) = (Vec::new(), None::<Word>);
    while let Some(c) = rest.next() {
        let next = rest.peek().copied();
        match c {
            '^' if matches!(next, Some('\n'))
                || (word.is_none() && matches!(next, Some('"' | ' '))) =>
            {
                return cmd_words(text);
            }
            // PowerShell continues a line with a backtick.
            '\\' | '`' if next == Some('\n') => drop(rest.next()),
            // A continuation with blanks after it, or whose line break a text field dropped.
            '\\' if word.is_none() && next.is_none_or(char::is_whitespace) => {
                while rest.next_if(|c| c.is_whitespace()).is_some() {}
            }
            '#' if word.is_none() => break,
            '\n' if is_option_next(&rest) => words.extend(word.take()),
            '\n' | '|' | ';' => {
                refuse_another(rest.collect())?;
                break;
            }
            '&' if word.is_some() && next.is_some_and(char::is_alphanumeric) => {
                return Err(
                    "A shell ends the command at an `&` outside quotes. Put the URL in quotes."
                        .to_owned(),
                );
            }
            '&' if next != Some('>') => {
                refuse_another(rest.collect())?;
                break;
            }
            '<' if next.is_some_and(char::is_alphabetic)
                && rest.clone().take(60).any(|c| c == '>') =>
            {
                let name: String = rest.take_while(|c| *c != '>').collect();
                return Err(format!(
                    "{} is a placeholder. Put a value in its place.",
                    quoted(&format!("<{name}>"))
                ));
            }
            '&' | '>' | '<' => {
                words.extend(word.take().filter(|it| !matches!(&*it.text, "1" | "2")));
                while rest.next_if(|c| "<>& ".contains(*c)).is_some() {}
                while rest
                    .next_if(|c| !c.is_whitespace() && !"|;".contains(*c))
                    .is_some()
                {}
            }
            '‘' | '’' | '“' | '”' => {
                return Err(format!(
                    "`{c}` is a typographic quote, which a shell does not take for one. Type `'` in its place."
                ));
            }
            _ if c.is_whitespace() => words.extend(word.take()),
            _ => piece(c, &mut rest, word.get_or_insert_default())?,
        }
    }
    words.extend(word);
    Ok(words)
}

type Rest<'a> = Peekable<Chars<'a>>;

/// No command starts with a dash, so such a line has lost the backslash before it.
fn is_option_next(rest: &Rest) -> bool {
    let mut line = rest.clone().skip_while(|c| *c == ' ' || *c == '\t');
    line.next() == Some('-') && line.find(|c| *c != '-').is_some_and(char::is_alphabetic)
}

fn refuse_another(rest: String) -> Result<(), String> {
    let mut commands = rest.split(['\n', ';', '&']);
    match commands.any(|it| command_in(it.trim()).is_some_and(|it| it.contains("curl "))) {
        true => Err("There is more than one `curl` command here. Keep one.".to_owned()),
        false => Ok(()),
    }
}

fn unclosed(quote: &str) -> String {
    format!("A quote opens with `{quote}` and is never closed.")
}

/// Reads what starts with `first`.
fn piece(first: char, rest: &mut Rest, word: &mut Word) -> Result<(), String> {
    match first {
        '\\' => word.text.extend(rest.next()),
        '\'' => loop {
            match rest.next().ok_or_else(|| unclosed("'"))? {
                '\'' => break,
                c => word.text.push(c),
            }
        },
        '"' => loop {
            match rest.next().ok_or_else(|| unclosed("\""))? {
                '"' => break,
                '\\' => match rest.next_if(|c| "\"\\$`\n".contains(*c)) {
                    Some('\n') => {}
                    escaped => word.text.push(escaped.unwrap_or('\\')),
                },
                c => expansion(c, rest, word),
            }
        },
        '$' if rest.next_if_eq(&'\'').is_some() => word.text += &escaped_string(rest)?,
        c => expansion(c, rest, word),
    }
    Ok(())
}

/// Reads a variable or a substitution if `first` starts one, and else takes it as it is.
fn expansion(first: char, rest: &mut Rest, word: &mut Word) {
    let is_name = |c: &char| c.is_ascii_alphanumeric() || *c == '_';
    let mut written = String::from(first);
    match (first, rest.peek().copied()) {
        ('`', _) => {
            written.extend(rest.take_while(|c| *c != '`'));
            written.push('`');
        }
        ('$', Some('(' | '{')) => {
            let mut depth = 0;
            for c in rest {
                written.push(c);
                depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
                if depth == 0 {
                    break;
                }
            }
        }
        ('$', Some(c)) if is_name(&c) => {
            written.extend(std::iter::from_fn(|| rest.next_if(is_name)))
        }
        _ => return word.text.push(first),
    }
    word.push_unknown(written);
}

/// What follows `$'`.
fn escaped_string(rest: &mut Rest) -> Result<String, String> {
    let mut bytes = Vec::new();
    loop {
        let c = match rest.next().ok_or_else(|| unclosed("$'"))? {
            '\'' => return Ok(String::from_utf8_lossy(&bytes).into_owned()),
            '\\' if rest.peek().is_some_and(|c| c.is_digit(8)) => {
                bytes.push(number(rest, 8, 3) as u8);
                continue;
            }
            '\\' => match rest.next().ok_or_else(|| unclosed("$'"))? {
                'x' => {
                    bytes.push(number(rest, 16, 2) as u8);
                    continue;
                }
                u @ ('u' | 'U') => {
                    let code = number(rest, 16, if u == 'u' { 4 } else { 8 });
                    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
                }
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'e' => '\x1b',
                c @ ('\\' | '\'' | '"' | '?') => c,
                c => {
                    bytes.push(b'\\');
                    c
                }
            },
            c => c,
        };
        bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes());
    }
}

fn number(rest: &mut Rest, radix: u32, most_digits: usize) -> u32 {
    let digits = std::iter::from_fn(|| rest.next_if(|c| c.is_digit(radix))?.to_digit(radix));
    digits
        .take(most_digits)
        .fold(0, |sum, digit| sum * radix + digit)
}

/// cmd takes out its carets, and the program then cuts what is left at blanks outside quotes.
fn cmd_words(text: &str) -> Result<Vec<Word>, String> {
    let is_variable =
        |name: &&str| name.len() > 2 && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let mut between = text
        .split('%')
        .skip(1)
        .take(text.matches('%').count().saturating_sub(1));
    if let Some(name) = between.find(is_variable) {
        return Err(unknown_value(&format!("%{name}%")));
    }
    let line = without_carets(text)?;
    let mut rest = line.chars().peekable();
    let (mut words, mut word, mut in_quotes) = (Vec::new(), None::<Word>, false);
    while let Some(c) = rest.next() {
        if c.is_whitespace() && !in_quotes {
            words.extend(word.take());
            continue;
        }
        let text = &mut word.get_or_insert_default().text;
        match c {
            '"' if in_quotes && rest.next_if_eq(&'"').is_some() => text.push('"'),
            '"' => in_quotes = !in_quotes,
            // Backslashes are special only before a quote.
            '\\' => {
                let count = 1 + std::iter::from_fn(|| rest.next_if_eq(&'\\')).count();
                let halved = rest.peek() == Some(&'"');
                *text += &"\\".repeat(if halved { count / 2 } else { count });
                text.extend(rest.next_if(|_| halved && count % 2 == 1));
            }
            c => text.push(c),
        }
    }
    words.extend(word);
    if in_quotes {
        Err(unclosed("\""))
    } else {
        Ok(words)
    }
}

fn without_carets(text: &str) -> Result<String, String> {
    let (mut rest, mut line, mut in_quotes) = (text.chars().peekable(), String::new(), false);
    while let Some(c) = rest.next() {
        in_quotes ^= c == '"';
        match c {
            '^' if !in_quotes => {
                rest.next_if_eq(&'\n');
                line.extend(rest.next());
            }
            '\n' | '|' | '&' | '>' if !in_quotes => break,
            c => line.push(c),
        }
    }
    refuse_another(rest.collect()).map(|()| line)
}
