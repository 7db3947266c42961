//! `http`, `tls` and `tcp` rules in one shape.

use manifest::{
    Destination, HttpMatch, Labels, RouteDestination, StringMatch, Text, VirtualService,
};
use source::{Span, Spanned};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Http,
    Tls,
    Tcp,
}

pub(super) struct Rule<'a> {
    pub section: Section,
    pub label: String,
    /// Its name, or else all of it.
    pub span: Span,
    /// All its text.
    pub whole: Span,
    pub delegates: bool,
    /// A rule that has none written has one without conditions.
    pub matches: Vec<Match<'a>>,
    /// Without mirrors, and without those that have no share.
    pub destinations: Vec<&'a Destination>,
}

#[derive(Default)]
pub(super) struct Match<'a> {
    pub span: Span,
    pub port: Option<u32>,
    pub gateways: &'a [Text],
    pub picks_sender: bool,
    pub uri: Option<&'a StringMatch>,
    pub any_case: bool,
    /// All but the path, each in a spelling that is equal if the conditions are.
    pub conditions: Vec<String>,
}

/// A [`Match`] of the fields that the three kinds of match, which are three types, all have.
macro_rules! shared_fields {
    ($it:ident) => {
        Match::new(
            $it.span,
            &$it.port,
            &$it.gateways,
            &$it.source_labels,
            &$it.source_namespace,
        )
    };
}

pub(super) fn rules(spec: &VirtualService) -> Vec<Rule<'_>> {
    let mut rules = Vec::new();
    for (index, http) in spec.http.iter().enumerate() {
        let matches = http.matches.iter().map(Match::of_http).collect();
        let mut rule = Rule::new(Section::Http, index, http.span, matches);
        if let Some(name) = &http.name {
            (rule.label, rule.span) = (format!("rule \"{}\"", name.value), name.span);
        }
        rule.delegates = http.delegate.is_some();
        for one in &http.route {
            rule.send(&one.destination, &one.weight, http.route.len());
        }
        rules.push(rule);
    }
    for (index, tls) in spec.tls.iter().enumerate() {
        let matches = tls.matches.iter().map(|it| {
            shared_fields!(it)
                .with("subnet", &it.destination_subnets)
                .with("sni", &it.sni_hosts)
        });
        rules.push(Rule::new(Section::Tls, index, tls.span, matches.collect()).to(&tls.route));
    }
    for (index, tcp) in spec.tcp.iter().enumerate() {
        let matches = (tcp.matches.iter())
            .map(|it| shared_fields!(it).with("subnet", &it.destination_subnets));
        rules.push(Rule::new(Section::Tcp, index, tcp.span, matches.collect()).to(&tcp.route));
    }
    rules
}

impl<'a> Rule<'a> {
    fn new(section: Section, index: usize, span: Span, mut matches: Vec<Match<'a>>) -> Self {
        if matches.is_empty() {
            matches.push(Match {
                span,
                ..Match::default()
            });
        }
        Rule {
            section,
            label: format!("rule {}", index + 1),
            span,
            whole: span,
            delegates: false,
            matches,
            destinations: Vec::new(),
        }
    }

    fn to(mut self, route: &'a [RouteDestination]) -> Self {
        for one in route {
            self.send(&one.destination, &one.weight, route.len());
        }
        self
    }

    fn send(&mut self, destination: &'a Destination, weight: &Option<Spanned<i32>>, among: usize) {
        if among == 1 || weight.as_ref().is_some_and(|weight| weight.value > 0) {
            self.destinations.push(destination);
        }
    }
}

impl<'a> Match<'a> {
    fn new(
        span: Span,
        port: &Option<Spanned<u32>>,
        gateways: &'a [Text],
        labels: &Labels,
        namespace: &Option<Text>,
    ) -> Self {
        let port = port.as_deref().copied().filter(|port| *port != 0);
        let mut new = Match {
            span,
            port,
            gateways,
            ..Match::default()
        };
        // Naming gateways makes istiod ignore the sender's labels and namespace.
        if gateways.is_empty() {
            for label in labels {
                new = new.with(
                    &format!("label {}", label.key),
                    std::slice::from_ref(&label.value),
                );
            }
            new = new.with("namespace", namespace.as_slice());
            new.picks_sender = !new.conditions.is_empty();
        }
        new.conditions
            .extend(port.map(|port| format!("port {port}")));
        new.with("gateways", gateways)
    }

    fn with(mut self, field: &str, values: &[Text]) -> Self {
        if !values.is_empty() {
            let values = values.iter().flat_map(|value| ["\n", value.as_str()]);
            self.conditions
                .push([field].into_iter().chain(values).collect());
        }
        self
    }

    fn of_http(it: &'a HttpMatch) -> Self {
        let mut new = shared_fields!(it);
        new.uri = it.uri.as_deref();
        new.any_case = it.ignore_uri_case.as_ref().is_some_and(|on| on.value);
        let mut add = |field: &str, name: &str, test: &StringMatch| {
            let (how, value) = spelling(test);
            new.conditions
                .push(format!("{field} {name}\n{how} {value}"));
        };
        for (field, test) in [
            ("scheme", &it.scheme),
            ("method", &it.method),
            ("authority", &it.authority),
        ] {
            test.iter().for_each(|test| add(field, "", test));
        }
        for (field, tests) in [
            ("header", &it.headers),
            ("without", &it.without_headers),
            ("query", &it.query_params),
        ] {
            tests
                .iter()
                .for_each(|test| add(field, &test.key, &test.value));
        }
        new
    }
}

pub(super) fn spelling(test: &StringMatch) -> (&'static str, &str) {
    match (&test.exact, &test.prefix, &test.regex) {
        (Some(exact), ..) => ("exact", exact),
        (_, Some(prefix), _) => ("prefix", prefix),
        (.., Some(regex)) => ("regex", regex),
        _ => ("any", ""),
    }
}
