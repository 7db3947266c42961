//! The conditions of a route's match, each on one field of the request.

use std::borrow::Cow;

use smol_str::{SmolStr, StrExt};

use super::template::Template;
use crate::compile::{Compiler, Config};
use crate::matcher::{Fraction, Test, TextKind};
use crate::message::split_query;
use crate::trace::{Condition, Field, Wanted};
use crate::{Dice, Purpose, Request};

/// Envoy draws once per request, for every runtime fraction and for the weighted clusters.
pub(super) const ROUTE_ROLL: Purpose = Purpose::named("route");

const KNOWN: &str = "prefix path safe_regex path_separated_prefix path_match_policy \
    connect_matcher case_sensitive runtime_fraction headers query_parameters grpc \
    dynamic_metadata";

/// A request, as checks read it.
pub(crate) struct Subject<'a> {
    request: &'a Request,
    path: &'a str,
    whole_path: &'a str,
    query: &'a str,
    dice: Dice<'a>,
}

impl<'a> Subject<'a> {
    pub fn new(request: &'a Request, dice: Dice<'a>, ignore_parameters: bool) -> Self {
        let (path, query) = split_query(&request.path);
        let before = |path: &'a str, end| path.split_once(end).map_or(path, |(start, _)| start);
        let whole_path = before(path, '#');
        Subject {
            request,
            whole_path,
            path: match ignore_parameters {
                true => before(whole_path, ';'),
                false => whole_path,
            },
            query: query.get(1..).unwrap_or(""),
            dice,
        }
    }

    pub fn passes(&self, checks: &[Check]) -> bool {
        checks
            .iter()
            .all(|check| check.is_met(self.read(&check.source).as_deref()))
    }

    fn read(&self, source: &Source) -> Option<Cow<'a, str>> {
        match source {
            Source::Path => Some(self.path.into()),
            Source::WholePath => Some(self.whole_path.into()),
            Source::Header(name) => self.request.header(name),
            // Parameters are not decoded, and only the first with a name counts.
            Source::Query(name) => {
                let mut pairs = self
                    .query
                    .split('&')
                    .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
                pairs
                    .find(|(key, _)| key == name)
                    .map(|(_, value)| value.into())
            }
            Source::Roll { bound } => {
                Some(self.dice.below(*bound, ROUTE_ROLL, 0).to_string().into())
            }
            Source::Grpc => self
                .request
                .header("content-type")
                .filter(|_| self.request.is_grpc()),
        }
    }
}

enum Source {
    Path,
    /// With its parameters, which a template sees even if the table ignores them.
    WholePath,
    Header(SmolStr),
    Query(SmolStr),
    Roll {
        bound: u64,
    },
    Grpc,
}

pub(crate) struct Check {
    source: Source,
    test: Test,
    inverted: bool,
    missing_is_empty: bool,
}

impl Check {
    fn new(source: Source, test: Test) -> Check {
        Check {
            source,
            test,
            inverted: false,
            missing_is_empty: false,
        }
    }

    pub fn compile_match(route: Config<'_>, cx: &mut Compiler<'_>) -> Vec<Check> {
        let Some(config) = route.child("match") else {
            cx.reject(route.origin, "a route needs a match");
            return Vec::new();
        };
        cx.gaps_besides(config, KNOWN);
        let mut checks = Vec::from_iter(Check::path(config, cx));
        checks.extend(Check::headers(config, "headers", cx));
        checks.extend(
            config
                .children("query_parameters")
                .map(|query| Check::query(query, cx)),
        );
        if let Some(grpc) = config.child("grpc") {
            checks.push(Check::new(
                Source::Grpc,
                Test::new(grpc.origin, Wanted::Present),
            ));
        }
        if let Some(written) = config.child("runtime_fraction") {
            let fraction = Fraction::with_runtime(written, cx);
            let end = fraction.numerator.min(fraction.denominator) as i64;
            let test = Test::new(written.origin, Wanted::Range { start: 0, end });
            checks.push(Check::new(
                Source::Roll {
                    bound: fraction.denominator,
                },
                test,
            ));
        }
        checks.shrink_to_fit();
        checks
    }

    fn path(config: Config<'_>, cx: &mut Compiler<'_>) -> Option<Check> {
        let kinds: [(_, TextKind); _] = [
            ("prefix", Wanted::Prefix),
            ("path", Wanted::Exact),
            ("path_separated_prefix", Wanted::SegmentPrefix),
        ];
        let test = if let Some(test) = Test::first_of(config, &kinds) {
            if let Wanted::SegmentPrefix(prefix) = &test.wanted
                && (prefix.len() < 2 || prefix.ends_with('/') || prefix.contains(['?', '#']))
            {
                let rule = "must name a segment, without a final \"/\", a \"?\" or a \"#\"";
                cx.reject(
                    test.origin,
                    format!("path_separated_prefix \"{prefix}\" {rule}"),
                );
            }
            Test {
                ignore_case: config.flag("case_sensitive") == Some(false),
                ..test
            }
        } else if let Some(regex) = config.child("safe_regex") {
            Test::regex(regex, cx)
        } else if let Some(template) = config.child(Template::FIELD) {
            return Some(Check::new(Source::WholePath, Template::test(template, cx)));
        } else if let Some(connect) = config.child("connect_matcher") {
            let test = Test::new(connect.origin, Wanted::Exact("CONNECT".into()));
            return Some(Check::new(Source::Header(":method".into()), test));
        } else {
            cx.reject(
                config.origin,
                "a match needs a prefix, a path or a pattern for the path",
            );
            return None;
        };
        Some(Check::new(Source::Path, test))
    }

    /// The list of `HeaderMatcher`s at `path`.
    pub fn headers(config: Config<'_>, path: &str, cx: &mut Compiler<'_>) -> Vec<Check> {
        let check = |header: Config<'_>| {
            let name = header.word("name").to_ascii_lowercase_smolstr();
            Check {
                inverted: header.is_on("invert_match"),
                missing_is_empty: header.is_on("treat_missing_header_as_empty"),
                ..Check::new(Source::Header(name), value_test(header, cx))
            }
        };
        config.children(path).map(check).collect()
    }

    fn query(config: Config<'_>, cx: &mut Compiler<'_>) -> Check {
        Check::new(
            Source::Query(config.word("name").into()),
            value_test(config, cx),
        )
    }

    fn is_met(&self, value: Option<&str>) -> bool {
        match (
            value.or(self.missing_is_empty.then_some("")),
            &self.test.wanted,
        ) {
            (Some(value), _) => self.test.accepts(value) != self.inverted,
            (None, Wanted::Absent) => !self.inverted,
            (None, Wanted::Present) => self.inverted,
            // A missing header fails a test of its value, inverted or not.
            (None, _) => false,
        }
    }

    pub fn explain(&self, subject: &Subject<'_>) -> Condition {
        let got = subject.read(&self.source);
        Condition {
            origin: self.test.origin,
            field: match &self.source {
                Source::Path | Source::WholePath => Field::Path,
                Source::Header(name) => Field::Header(name.clone()),
                Source::Query(name) => Field::Query(name.clone()),
                Source::Roll { .. } => Field::Chance,
                Source::Grpc => Field::Other("grpc".into()),
            },
            wanted: self.test.wanted.clone(),
            inverted: self.inverted,
            ignore_case: self.test.ignore_case,
            met: self.is_met(got.as_deref()),
            got: got.map(SmolStr::from),
        }
    }
}

/// What a header or query matcher asks of the value.
fn value_test(config: Config<'_>, cx: &mut Compiler<'_>) -> Test {
    let legacy: [(_, TextKind); _] = [
        ("exact_match", |text| {
            if text.is_empty() {
                Wanted::Prefix(text)
            } else {
                Wanted::Exact(text)
            }
        }),
        ("prefix_match", Wanted::Prefix),
        ("suffix_match", Wanted::Suffix),
        ("contains_match", Wanted::Contains),
    ];
    if let Some(matcher) = config.child("string_match") {
        Test::string(matcher, cx)
    } else if let Some(regex) = config.child("safe_regex_match") {
        Test::regex(regex, cx)
    } else if let Some(range) = config.child("range_match") {
        let (start, end) = (
            range.int("start").unwrap_or(0),
            range.int("end").unwrap_or(0),
        );
        Test::new(range.origin, Wanted::Range { start, end })
    } else if config.flag("present_match") == Some(false) {
        Test::new(config.origin, Wanted::Absent)
    } else {
        Test::first_of(config, &legacy).unwrap_or(Test::new(config.origin, Wanted::Present))
    }
}
