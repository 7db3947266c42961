//! Regular expressions as Envoy reads them: RE2's syntax, matched in linear time.

mod size;
mod syntax;

use std::cell::{OnceCell, RefCell};

use regex_automata::Input;
use regex_automata::nfa::thompson::{self, pikevm};
use regex_automata::util::captures::Captures;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Hir, HirKind, Look};

pub use size::program_size;
pub use syntax::parse;

/// Bounds the memory that one pattern's automaton may take, in bytes.
const AUTOMATON_LIMIT: usize = 4 << 20;
/// With no more parts than this, a pattern is far below that limit.
const SURELY_SMALL: u64 = 200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegexError {
    /// RE2 refuses the pattern.
    #[error("{0}")]
    Invalid(String),
    /// RE2 may take the pattern, but it cannot be matched here.
    #[error("{0}")]
    Unsupported(&'static str),
}

#[derive(Debug)]
pub struct Regex {
    pattern: Hir,
    /// Most regexes of a large mesh never meet a value that starts as they do.
    automaton: OnceCell<Option<Box<Automaton>>>,
    for_ascii: OnceCell<Option<Box<Automaton>>>,
}

#[derive(Debug)]
struct Automaton {
    vm: pikevm::PikeVM,
    cache: RefCell<pikevm::Cache>,
}

impl Automaton {
    fn build(pattern: &Hir) -> Result<Box<Automaton>, RegexError> {
        let config = thompson::Config::new().utf8(false);
        let vm = thompson::Compiler::new()
            .configure(config.nfa_size_limit(Some(AUTOMATON_LIMIT)))
            .build_from_hir(pattern)
            .and_then(pikevm::PikeVM::new_from_nfa)
            .map_err(|_| RegexError::Unsupported("a regex of this size"))?;
        let nfa = vm.get_nfa();
        // The matcher keeps every group's position for every state.
        let positions = (nfa.states().len()).saturating_mul(nfa.group_info().slot_len());
        if positions > AUTOMATON_LIMIT {
            return Err(RegexError::Unsupported("a regex with this many groups"));
        }
        let cache = RefCell::new(vm.create_cache());
        Ok(Box::new(Automaton { vm, cache }))
    }
}

impl Regex {
    /// Matches only a whole value, as Envoy's matchers do.
    pub fn whole(pattern: Hir) -> Result<Regex, RegexError> {
        let parts = vec![Hir::look(Look::Start), pattern, Hir::look(Look::End)];
        Regex::anywhere(Hir::concat(parts))
    }

    /// Matches any part of a value, as Envoy's rewrites do.
    pub(crate) fn anywhere(pattern: Hir) -> Result<Regex, RegexError> {
        let automaton = match size::parts(&pattern) <= SURELY_SMALL {
            true => OnceCell::new(),
            false => Some(Automaton::build(&pattern)?).into(),
        };
        Ok(Regex {
            pattern,
            automaton,
            for_ascii: OnceCell::new(),
        })
    }

    pub(crate) fn pattern(&self) -> &Hir {
        &self.pattern
    }

    fn automaton(&self) -> Option<&Automaton> {
        let build = || Automaton::build(&self.pattern).ok();
        self.automaton.get_or_init(build).as_deref()
    }

    pub fn is_match(&self, value: &str) -> bool {
        let build = || Automaton::build(&within_ascii(&self.pattern)).ok();
        let automaton = match value.is_ascii() {
            true => self.for_ascii.get_or_init(build).as_deref(),
            false => self.automaton(),
        };
        automaton.is_some_and(|it| it.vm.is_match(&mut it.cache.borrow_mut(), value))
    }

    /// Replaces every match. In `substitution`, `\0` to `\9` stand for groups.
    pub fn replace_all(&self, value: &str, substitution: &str) -> String {
        let Some(Automaton { vm, cache }) = self.automaton() else {
            return value.to_owned();
        };
        let bytes = value.as_bytes();
        let mut groups = vm.create_captures();
        let mut result = Vec::new();
        let (mut copied, mut from, mut last_end) = (0, 0, None);
        while from <= bytes.len() {
            let input = Input::new(bytes).range(from..);
            vm.search(&mut cache.borrow_mut(), &input, &mut groups);
            let Some(found) = groups.get_match() else {
                break;
            };
            // An empty match counts neither right after another match nor inside a character.
            let misplaced = last_end == Some(found.end()) || !value.is_char_boundary(found.end());
            if found.is_empty() && misplaced {
                from = found.end() + 1;
                continue;
            }
            result.extend(&bytes[copied..found.start()]);
            substitute(substitution, bytes, &groups, &mut result);
            (copied, from, last_end) = (found.end(), found.end(), Some(found.end()));
        }
        result.extend(&bytes[copied..]);
        String::from_utf8_lossy(&result).into_owned()
    }
}

/// Matches the same ASCII values, without groups. A `.` that reads all of UTF-8 is most of the cost
/// to compile.
pub fn within_ascii(pattern: &Hir) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(within_ascii).collect();
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let ascii = class.iter().filter(|range| range.start().is_ascii());
            let ranges =
                ascii.map(|it| ClassBytesRange::new(it.start() as u8, it.end().min('\x7f') as u8));
            Hir::class(Class::Bytes(ClassBytes::new(ranges)))
        }
        HirKind::Repetition(repeated) => {
            Hir::repetition(repeated.with(within_ascii(&repeated.sub)))
        }
        HirKind::Capture(group) => within_ascii(&group.sub),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        _ => pattern.clone(),
    }
}

fn substitute(substitution: &str, value: &[u8], groups: &Captures, result: &mut Vec<u8>) {
    let mut rest = substitution.bytes();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            result.push(byte);
            continue;
        }
        // RE2 stops writing at an escape that it cannot use.
        match rest.next() {
            Some(b'\\') => result.push(b'\\'),
            Some(digit @ b'0'..=b'9') if usize::from(digit - b'0') < groups.group_len() => {
                let group = groups.get_group(usize::from(digit - b'0'));
                result.extend(group.map_or(&[][..], |span| &value[span.range()]));
            }
            _ => return,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_do_in_re2() {
        for (pattern, value, expected) in [
            ("/a", "/ab", "no"),
            ("a|ab", "ab", "yes"),
            ("(?i)/case", "/CASE", "yes"),
            (r"\Qa.b+\E", "a.b+", "yes"),
            ("x{,2}", "x{,2}", "yes"),
            ("[a-c&&b]+", "a&c", "yes"),
            ("[a[b]]", "a]", "yes"),
            ("[]a-]+", "]-a", "yes"),
            (r"[\d-x]+", "1-x", "yes"),
            (r"[[:alpha:]]\101\x{61}\C\z", "zAaq", "yes"),
            (r"\w", "가", "no"),
            ("[가-힣].", "한글", "yes"),
            (r"\<a\>", "<a>", "yes"),
            ("(a*)*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "no"),
            ("(?!a)", "", "invalid"),
            (r"(a)\1", "", "invalid"),
            ("a**", "", "invalid"),
            ("a{1001}", "", "invalid"),
            ("(?x)a", "", "invalid"),
            ("[a", "", "invalid"),
            (r"\pL", "", "unsupported"),
        ] {
            let got = match parse(pattern).and_then(Regex::whole) {
                Ok(regex) if regex.is_match(value) => "yes",
                Ok(_) => "no",
                Err(RegexError::Invalid(_)) => "invalid",
                Err(RegexError::Unsupported(_)) => "unsupported",
            };
            assert_eq!(got, expected, "{pattern} on {value}");
        }
    }

    #[test]
    fn every_match_is_replaced() {
        for (pattern, substitution, value, expected) in [
            ("^/([^/]+)/(.*)$", r"/\2/\1", "/a/b/c", "/b/c/a"),
            ("b*", "-", "/abba", "-/-a-a-"),
            ("x*", "-", "한", "-한-"),
            ("^/o(/x)?", r"/$1\1", "/o/y", "/$1/y"),
        ] {
            let regex = parse(pattern).and_then(Regex::anywhere).unwrap();
            assert_eq!(regex.replace_all(value, substitution), expected);
        }
    }
}
