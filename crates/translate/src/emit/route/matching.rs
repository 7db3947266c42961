//! What a request must have to take a route.

use manifest::{HttpMatch, StringMatch, Text};
use smol_str::{SmolStr, format_smolstr};
use source::Order;
use source::Span;
use xds::{Message, Node};

use crate::emit::access::claim_matcher;
use crate::emit::proto::only;

/// With `by_segment`, a prefix must end where a segment does, as in the Gateway API.
pub(super) fn route_match(condition: Option<&HttpMatch>, by_segment: bool) -> Node {
    let Some(condition) = condition else {
        return any_path().into();
    };
    let case_sensitive = match &condition.ignore_uri_case {
        Some(ignore) => Node::from(!ignore.value).because(ignore.span),
        None => true.into(),
    };
    let parameters = (condition.query_params.iter())
        .map(|pair| named_match(&pair.key, &pair.value).because(pair.span));
    (condition.uri.as_ref().and_then(|uri| path(uri, by_segment)))
        .unwrap_or_else(any_path)
        .set("case_sensitive", case_sensitive)
        .set_all("headers", headers(condition))
        .set_all("query_parameters", parameters)
        .set_all("dynamic_metadata", claims(condition))
        .because(condition.span)
}

/// The paths that a condition takes, as a trace shows them.
pub(super) fn path_pattern(condition: Option<&HttpMatch>, by_segment: bool) -> SmolStr {
    let uri = condition.and_then(|condition| condition.uri.as_deref());
    match uri.and_then(Test::of) {
        Some(Test::Prefix(_)) if by_segment => "/*".into(),
        Some(Test::Prefix(prefix)) => format_smolstr!("{}*", prefix.value),
        Some(Test::Exact(text) | Test::Regex(text)) => text.value.clone(),
        None => "/*".into(),
    }
}

/// `None` for `{}`, which tests nothing.
pub(super) fn string_matcher(written: &StringMatch) -> Option<Message> {
    Some(match Test::of(written)? {
        Test::Exact(text) => only("exact", text),
        Test::Prefix(text) => only("prefix", text),
        Test::Regex(text) => safe_regex(text, text.span),
    })
}

enum Test<'a> {
    Exact(&'a Text),
    Prefix(&'a Text),
    Regex(&'a Text),
}

impl<'a> Test<'a> {
    fn of(written: &'a StringMatch) -> Option<Self> {
        (written.exact.as_ref().map(Test::Exact))
            .or(written.prefix.as_ref().map(Test::Prefix))
            .or(written.regex.as_ref().map(Test::Regex))
    }
}

fn any_path() -> Message {
    only("prefix", "/")
}

fn path(uri: &StringMatch, by_segment: bool) -> Option<Message> {
    let value = |text: &Text| Node::from(text).because(uri.span);
    Some(match Test::of(uri)? {
        Test::Exact(text) => only("path", value(text)),
        Test::Prefix(text) if by_segment && text.value != "/" => {
            let segments = Node::from(SmolStr::new(text.trim_end_matches('/')));
            only("path_separated_prefix", segments.because(uri.span))
        }
        Test::Prefix(text) => only("prefix", value(text)),
        Test::Regex(text) => safe_regex(text, uri.span),
    })
}

fn safe_regex(regex: &Text, origin: Span) -> Message {
    only("safe_regex", only("regex", regex).because(origin))
}

/// The nested names in `@request.auth.claims.a.b` or `@request.auth.claims[a][b]`.
fn claim_names(header: &str) -> Option<Vec<&str>> {
    const CLAIMS: &str = "@request.auth.claims";
    let (start, rest) = header.split_at_checked(CLAIMS.len())?;
    let (names, separator) = match rest.strip_prefix('.') {
        Some(names) => (names, "."),
        None => (rest.strip_prefix('[')?.strip_suffix(']')?, "]["),
    };
    (start.eq_ignore_ascii_case(CLAIMS) && !names.is_empty())
        .then(|| names.split(separator).collect())
}

fn claims(condition: &HttpMatch) -> Vec<Node> {
    let mut matchers = Vec::new();
    for (pairs, invert) in [
        (&condition.headers, None),
        (&condition.without_headers, Some(true)),
    ] {
        for pair in pairs {
            let Some(names) = claim_names(&pair.key) else {
                continue;
            };
            let value = only(
                "string_match",
                string_matcher(&pair.value).unwrap_or_default(),
            );
            let matcher = claim_matcher(&names, value.into()).set_some("invert", invert);
            matchers.push(matcher.because(pair.span));
        }
    }
    matchers
}

/// Headers by name, then the pseudo-headers.
fn headers(condition: &HttpMatch) -> Vec<Node> {
    let wanted = (condition.headers.iter()).map(|pair| (pair, named_match(&pair.key, &pair.value)));
    let unwanted = condition.without_headers.iter().map(|pair| {
        // Else Envoy would fail a missing header, inverted or not.
        let compares = value_test(&pair.value).map(|_| true);
        let matcher = named_match(&pair.key, &pair.value)
            .set("invert_match", true)
            .set_some("treat_missing_header_as_empty", compares);
        (pair, matcher)
    });
    let mut named: Vec<_> = wanted.chain(unwanted).collect();
    named.retain(|(pair, _)| claim_names(&pair.key).is_none());
    named.order_by_key(|(pair, _)| &pair.key);
    let pseudo = [
        (":method", &condition.method),
        (":authority", &condition.authority),
        (":scheme", &condition.scheme),
    ];
    let pseudo = pseudo.into_iter().filter_map(|(name, written)| {
        let written = written.as_ref()?;
        Some(named_match(name, written).because(written.span))
    });
    (named.into_iter())
        .map(|(pair, matcher)| matcher.because(pair.span))
        .chain(pseudo)
        .collect()
}

/// A header's and a query parameter's matchers have these fields in common.
fn named_match(name: &str, written: &StringMatch) -> Message {
    match value_test(written) {
        Some(test) => only("name", name).set("string_match", test),
        None => only("name", name).set("present_match", true),
    }
}

/// `None` if being there is enough, as it is for `regex: "*"`, which is no regular expression.
fn value_test(written: &StringMatch) -> Option<Message> {
    let star = written.regex.as_deref().is_some_and(|regex| regex == "*");
    string_matcher(written).filter(|_| !star)
}
