//! A policy's permissions and principals. Both are trees of tests, so one type holds either.

use std::net::IpAddr;
use std::ops::Range;

use smol_str::{SmolStr, StrExt};

use super::Sees;
use crate::cidr::Cidr;
use crate::compile::{Compiler, Config};
use crate::listener::Downstream;
use crate::matcher::Test;
use crate::message::split_query;
use crate::metadata::{Metadata, MetadataTest};
use crate::route::{Check, Subject, Template};
use crate::{Dice, Headers, Request};

/// The filter state in which Istio's proxy keeps the identity of the client's certificate.
const PEER_PRINCIPAL: &str = "io.istio.peer_principal";

/// All that a rule can ask about.
pub(crate) struct Attributes<'a> {
    pub downstream: &'a Downstream<'a>,
    pub request: Option<&'a Request>,
    /// The client, as far as forwarding headers are trusted.
    pub client: IpAddr,
    pub dice: Dice<'a>,
    pub metadata: Metadata,
}

impl Attributes<'_> {
    pub(super) fn peer(&self) -> Option<&SmolStr> {
        self.downstream.session.as_ref()?.peer.as_ref()
    }
}

pub(super) enum Rule {
    Fixed(bool),
    All(Vec<Rule>),
    Any(Vec<Rule>),
    Not(Box<Rule>),
    Header(HeaderRule),
    Path(Test),
    ServerName(Test),
    /// Any client over TLS, or one with such an identity.
    Authenticated(Option<Test>),
    /// What to call the address, how to read it, and where it must be.
    Address(&'static str, fn(&Attributes<'_>) -> IpAddr, Cidr),
    Metadata(MetadataTest),
    Ports(Range<i64>),
}

impl Rule {
    pub fn list(owner: Config<'_>, path: &str, sees: Sees, cx: &mut Compiler<'_>) -> Vec<Rule> {
        let compile = |config| Rule::compile(config, sees, cx);
        owner.children(path).map(compile).collect()
    }

    /// A kind that the table of messages marks as unmodelled never holds.
    fn compile(config: Config<'_>, sees: Sees, cx: &mut Compiler<'_>) -> Rule {
        let Some((kind, value)) = config.entries().next() else {
            return Rule::Fixed(false);
        };
        let mut address = |name, read| match Cidr::compile(value, cx) {
            Some(range) => Rule::Address(name, read, range),
            None => Rule::Fixed(false),
        };
        match kind.as_str() {
            "any" => Rule::Fixed(true),
            "destination_ip" => address("the server's address", |seen| {
                seen.downstream.destination.ip()
            }),
            "source_ip" | "direct_remote_ip" => {
                address("the caller's address", |seen| seen.downstream.source.ip())
            }
            "remote_ip" => address("the original client's address", |seen| seen.client),
            "and_rules" => Rule::All(Rule::list(value, "rules", sees, cx)),
            "and_ids" => Rule::All(Rule::list(value, "ids", sees, cx)),
            "or_rules" => Rule::Any(Rule::list(value, "rules", sees, cx)),
            "or_ids" => Rule::Any(Rule::list(value, "ids", sees, cx)),
            "not_rule" | "not_id" => Rule::Not(Box::new(Rule::compile(value, sees, cx))),
            "header" => Rule::Header(HeaderRule::compile(value, sees, cx)),
            "url_path" => Rule::Path(Test::string(value.child("path").unwrap_or(value), cx)),
            "uri_template" => {
                let template = value.child("typed_config.path_template");
                Rule::Path(Template::test(template.unwrap_or(value), cx))
            }
            "requested_server_name" => Rule::ServerName(Test::string(value, cx)),
            "authenticated" => Rule::identity(value, "principal_name", cx),
            "filter_state" if value.word("key") == PEER_PRINCIPAL && value.has("string_match") => {
                Rule::identity(value, "string_match", cx)
            }
            "filter_state" => {
                cx.gap(value.origin, "a match on filter state");
                Rule::Fixed(false)
            }
            "destination_port" => {
                let port = config.int(kind).unwrap_or(0);
                Rule::Ports(port..port.saturating_add(1))
            }
            "destination_port_range" => {
                Rule::Ports(value.int("start").unwrap_or(0)..value.int("end").unwrap_or(0))
            }
            "metadata" => Rule::Metadata(MetadataTest::compile(value, cx)),
            _ => Rule::Fixed(false),
        }
    }

    fn identity(config: Config<'_>, field: &str, cx: &mut Compiler<'_>) -> Rule {
        Rule::Authenticated(config.child(field).map(|name| Test::string(name, cx)))
    }

    pub fn asks_identity(&self) -> bool {
        match self {
            Rule::All(rules) | Rule::Any(rules) => rules.iter().any(Rule::asks_identity),
            Rule::Not(rule) => rule.asks_identity(),
            rule => matches!(rule, Rule::Authenticated(_)),
        }
    }

    pub fn holds(&self, seen: &Attributes<'_>) -> bool {
        let downstream = seen.downstream;
        match self {
            Rule::Fixed(holds) => *holds,
            Rule::All(rules) => rules.iter().all(|rule| rule.holds(seen)),
            Rule::Any(rules) => rules.iter().any(|rule| rule.holds(seen)),
            Rule::Not(rule) => !rule.holds(seen),
            Rule::Header(rule) => seen.request.is_some_and(|it| rule.holds(it, seen.dice)),
            Rule::Path(test) => {
                (seen.request).is_some_and(|it| test.accepts(split_query(&it.path).0))
            }
            Rule::ServerName(test) => test.accepts(downstream.server_name.unwrap_or("")),
            Rule::Authenticated(name) => {
                let peer = seen.peer().map_or("", SmolStr::as_str);
                downstream.session.is_some() && name.as_ref().is_none_or(|it| it.accepts(peer))
            }
            Rule::Metadata(test) => test.holds(&seen.metadata),
            Rule::Address(_, read, range) => range.contains(read(seen)),
            Rule::Ports(range) => range.contains(&downstream.destination.port().into()),
        }
    }
}

pub(super) struct HeaderRule {
    name: SmolStr,
    inverted: bool,
    pub checks: Vec<Check>,
}

impl HeaderRule {
    fn compile(config: Config<'_>, sees: Sees, cx: &mut Compiler<'_>) -> HeaderRule {
        if sees == Sees::Connections {
            let why = "the network RBAC filter cannot match on a header: use the HTTP one";
            cx.reject(config.origin, why);
        }
        let list = xds::Message::new().set_all("headers", [config.node.clone()]);
        HeaderRule {
            name: config.word("name").to_ascii_lowercase_smolstr(),
            inverted: config.is_on("invert_match"),
            checks: Check::headers(Config::root(&list.because(config.origin)), "headers", cx),
        }
    }

    /// Unlike a route, a policy looks at each value of a repeated header by itself.
    fn holds(&self, request: &Request, dice: Dice) -> bool {
        let passes = |request: &Request| Subject::new(request, dice, false).passes(&self.checks);
        if request.headers.all(&self.name).nth(1).is_none() {
            return passes(request);
        }
        let mut results = request.headers.all(&self.name).map(|value| {
            let mut headers = Headers::default();
            headers.append(self.name.clone(), value.clone());
            passes(&Request::new("", "", "", headers))
        });
        match self.inverted {
            true => results.all(|passed| passed),
            false => results.any(|passed| passed),
        }
    }
}
