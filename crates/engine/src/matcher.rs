//! Tests on one value, and fractions of requests.

use regex_syntax::hir::{Hir, HirKind};
use smol_str::SmolStr;
use xds::Origin;

use crate::compile::{Compiler, Config};
use crate::regex::{self, Regex, RegexError};
use crate::trace::Wanted;
use crate::{Dice, Purpose};

#[derive(Debug)]
pub(crate) struct Test {
    pub origin: Origin,
    pub wanted: Wanted,
    pub ignore_case: bool,
    /// Decides for a regex or a template.
    pub regex: Option<Regex>,
    /// What every match of the regex starts with. It spares most misses the automaton.
    pub regex_start: Box<[u8]>,
}

impl Test {
    pub fn new(origin: Origin, wanted: Wanted) -> Test {
        Test {
            origin,
            wanted,
            ignore_case: false,
            regex: None,
            regex_start: Box::default(),
        }
    }

    /// From a `RegexMatcher`.
    pub fn regex(config: Config<'_>, cx: &mut Compiler<'_>) -> Test {
        let wanted = Wanted::Regex(config.word("regex").into());
        let regex = compile_regex(config, Regex::whole, cx);
        Test {
            regex_start: (regex.as_ref().map(|it| literal_start(it.pattern()))).unwrap_or_default(),
            regex,
            ..Test::new(config.origin_of("regex"), wanted)
        }
    }

    /// From the first of `kinds`, each a field name and what it asks for, that is set.
    pub fn first_of(config: Config<'_>, kinds: &[(&str, TextKind)]) -> Option<Test> {
        kinds.iter().find_map(|(field, kind)| {
            let text = config.text(field)?.clone();
            Some(Test::new(config.origin_of(field), kind(text)))
        })
    }

    /// From a `StringMatcher`.
    pub fn string(config: Config<'_>, cx: &mut Compiler<'_>) -> Test {
        let ignore_case = config.is_on("ignore_case");
        if let Some(regex) = config.child("safe_regex") {
            if ignore_case {
                cx.reject(
                    config.origin,
                    "ignore_case does not go with a regex: start it with (?i)",
                );
            }
            return Test::regex(regex, cx);
        }
        let kinds: [(_, TextKind); _] = [
            ("exact", Wanted::Exact),
            ("prefix", Wanted::Prefix),
            ("suffix", Wanted::Suffix),
            ("contains", Wanted::Contains),
        ];
        let test = Test::first_of(config, &kinds).unwrap_or_else(|| {
            match config.child("custom") {
                Some(custom) => cx.gap(custom.origin, "a custom string matcher"),
                None => cx.reject(config.origin, "a string matcher says nothing to match"),
            }
            Test::new(config.origin, Wanted::Absent)
        });
        if let Wanted::Prefix(text) | Wanted::Suffix(text) | Wanted::Contains(text) = &test.wanted
            && text.is_empty()
        {
            cx.reject(
                test.origin,
                "a prefix, suffix or substring to match must not be empty",
            );
        }
        Test {
            ignore_case,
            ..test
        }
    }

    /// Whether a value that is there passes.
    pub fn accepts(&self, value: &str) -> bool {
        let bytes = value.as_bytes();
        let same = |part: &[u8], text: &SmolStr| {
            part == text.as_bytes()
                || self.ignore_case && part.eq_ignore_ascii_case(text.as_bytes())
        };
        let has_at = |start: usize, text: &SmolStr| {
            let part = bytes.get(start..start + text.len());
            part.is_some_and(|part| same(part, text))
        };
        match &self.wanted {
            Wanted::Exact(text) => same(bytes, text),
            Wanted::Prefix(text) => has_at(0, text),
            Wanted::SegmentPrefix(text) => {
                has_at(0, text) && bytes.get(text.len()).is_none_or(|next| *next == b'/')
            }
            Wanted::Suffix(text) => has_at(bytes.len().saturating_sub(text.len()), text),
            Wanted::Contains(text) => (0..bytes.len()).any(|start| has_at(start, text)),
            Wanted::Regex(_) | Wanted::Template(_) => self
                .regex
                .as_ref()
                .is_some_and(|regex| bytes.starts_with(&self.regex_start) && regex.is_match(value)),
            Wanted::Range { start, end } => {
                let number = value.trim().parse::<i64>();
                number.is_ok_and(|number| (*start..*end).contains(&number))
            }
            Wanted::Present => true,
            Wanted::Absent | Wanted::AnyOf(_) => false,
        }
    }
}

fn literal_start(pattern: &Hir) -> Box<[u8]> {
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.clone(),
        HirKind::Concat(parts) => {
            let mut consuming = parts
                .iter()
                .filter(|it| !matches!(it.kind(), HirKind::Look(_)));
            consuming.next().map(literal_start).unwrap_or_default()
        }
        _ => Box::default(),
    }
}

pub(crate) type TextKind = fn(SmolStr) -> Wanted;

/// Compiles a `RegexMatcher`; `None` after a rejection or a gap.
pub(crate) fn compile_regex(
    config: Config<'_>,
    build: fn(Hir) -> Result<Regex, RegexError>,
    cx: &mut Compiler<'_>,
) -> Option<Regex> {
    let (pattern, origin) = (config.word("regex"), config.origin_of("regex"));
    let limit = cx
        .resources
        .runtime
        .number("re2.max_program_size.error_level");
    let limit = limit.unwrap_or(100);
    let built = regex::parse(pattern).and_then(|parsed| {
        let size = regex::program_size(&parsed);
        if pattern.is_empty() {
            return Err(RegexError::Invalid("it is empty".into()));
        } else if size.abs_diff(limit) <= limit / 5 {
            let estimate = format!("about {size} instructions, and the limit is {limit}");
            cx.doubt(
                origin,
                format!("the regex \"{pattern}\" compiles to {estimate}"),
            );
            cx.gap(
                origin,
                "a regex so near the size limit that Envoy may refuse it",
            );
        } else if size > limit {
            let why = format!("it compiles to about {size} instructions, and the limit is {limit}");
            return Err(RegexError::Invalid(why));
        }
        build(parsed)
    });
    match &built {
        Ok(_) => {}
        Err(RegexError::Unsupported(what)) => cx.gap(origin, *what),
        Err(why) => cx.reject(origin, format!("the regex \"{pattern}\" is refused: {why}")),
    }
    built.ok()
}

#[derive(Clone, Copy)]
pub(crate) struct Fraction {
    pub numerator: u64,
    pub denominator: u64,
}

impl Fraction {
    pub const ALL: Fraction = Fraction::percent(100);

    pub const fn percent(numerator: u64) -> Fraction {
        Fraction {
            numerator,
            denominator: 100,
        }
    }

    /// From a `FractionalPercent`.
    pub fn new(config: Option<Config<'_>>) -> Fraction {
        let numerator = config.and_then(|config| config.number("numerator"));
        let denominator = match config.map(|config| config.word("denominator")) {
            Some("MILLION") => 1_000_000,
            Some("TEN_THOUSAND") => 10_000,
            _ => 100,
        };
        Fraction {
            numerator: numerator.unwrap_or(0),
            denominator,
        }
    }

    /// From a `RuntimeFractionalPercent`, whose runtime key wins if it is set.
    pub fn with_runtime(config: Config<'_>, cx: &Compiler<'_>) -> Fraction {
        let (runtime, key) = (&cx.resources.runtime, config.word("runtime_key"));
        let set = runtime.get(key).map(Config::root);
        let written = || Fraction::new(set.or(config.child("default_value")));
        runtime.number(key).map_or_else(written, Fraction::percent)
    }

    pub fn hits(self, dice: Dice, purpose: Purpose, index: u64) -> bool {
        let shares = &mut std::iter::once(self.numerator);
        dice.among(self.denominator, shares, purpose, index) < self.numerator
    }

    pub fn chance(self) -> f64 {
        (self.numerator as f64 / self.denominator as f64).min(1.0)
    }
}
