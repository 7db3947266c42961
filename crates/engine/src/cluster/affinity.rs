//! Hash policies: the parts of a request that make the key of a consistent hash.

use std::net::IpAddr;

use smol_str::{SmolStr, StrExt, ToSmolStr, format_smolstr};
use source::Order;
use xxhash_rust::xxh64::xxh64;

use super::report::KeySource;
use crate::compile::{Compiler, Config};
use crate::message::split_query;
use crate::route::Substitution;
use crate::{Dice, Headers, Purpose, Request};

const NEW_COOKIE: Purpose = Purpose::named("cookie");

struct Rule {
    source: KeySource,
    rewrite: Option<Box<Substitution>>,
    /// What follows the value in `set-cookie`, if a missing cookie is made up.
    cookie_attributes: Option<String>,
    /// With a key in hand, later rules are skipped.
    terminal: bool,
}

/// What a key is taken from.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub request: Option<&'a Request>,
    pub ip: IpAddr,
    pub dice: Dice<'a>,
}

impl Rule {
    fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Option<Rule> {
        cx.gaps_besides(
            config,
            "header cookie query_parameter connection_properties source_ip terminal",
        );
        let source = if let Some(name) = config.string("header.header_name") {
            KeySource::Header(name.to_ascii_lowercase_smolstr())
        } else if let Some(name) = config.string("cookie.name") {
            KeySource::Cookie(name)
        } else if let Some(name) = config.string("query_parameter.name") {
            KeySource::Query(name)
        } else if config.is_on("connection_properties.source_ip") || config.has("source_ip") {
            KeySource::SourceIp
        } else {
            return None;
        };
        let rewrite = config.child("header.regex_rewrite");
        Some(Rule {
            source,
            rewrite: rewrite
                .and_then(|it| Substitution::compile(it, cx))
                .map(Box::new),
            cookie_attributes: config.child("cookie").and_then(cookie_attributes),
            terminal: config.is_on("terminal"),
        })
    }

    /// Hands `each` the values that the caller has for this rule.
    fn read(&self, caller: Caller<'_>, each: &mut dyn FnMut(&KeySource, &str)) -> Option<()> {
        let source = &self.source;
        match source {
            KeySource::SourceIp => each(source, &caller.ip.to_smolstr()),
            KeySource::Query(name) => each(source, parameter(caller.request?, name)?),
            KeySource::Cookie(name) | KeySource::NewCookie(name) => {
                match cookie(caller.request?, name) {
                    Some(value) => each(source, value),
                    None => {
                        self.cookie_attributes.as_ref()?;
                        // Envoy derives it from the client's port, which each connection draws anew.
                        let value = caller.dice.below(u64::MAX, NEW_COOKIE, 0);
                        each(
                            &KeySource::NewCookie(name.clone()),
                            &format_smolstr!("{value:016x}"),
                        );
                    }
                }
            }
            KeySource::Header(name) => {
                let request = caller.request?;
                let rewritten = |value: &str| match &self.rewrite {
                    Some(rewrite) => rewrite.apply(value).into(),
                    None => SmolStr::from(value),
                };
                if request.headers.all(name).nth(1).is_some() {
                    let mut values: Vec<_> =
                        request.headers.all(name).map(|it| rewritten(it)).collect();
                    values.order_by(SmolStr::cmp);
                    values.iter().for_each(|value| each(source, value));
                } else if self.rewrite.is_some() {
                    each(source, &rewritten(&request.header(name)?));
                } else {
                    each(source, &request.header(name)?);
                }
            }
        }
        Some(())
    }
}

/// The `hash_policy` of a route or a TCP proxy.
pub(crate) struct Affinity(Vec<Rule>);

impl Affinity {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Affinity {
        let rules = config.children("hash_policy");
        Affinity(rules.filter_map(|rule| Rule::compile(rule, cx)).collect())
    }

    /// `None` if the caller has none of the parts. `seen` is told of each that went in.
    pub(super) fn hash(
        &self,
        caller: Caller<'_>,
        seen: &mut dyn FnMut(&KeySource, &str),
    ) -> Option<u64> {
        let mut hash: Option<u64> = None;
        for rule in &self.0 {
            let mut own = 0;
            let found = rule.read(caller, &mut |source, value| {
                own = xxh64(value.as_bytes(), own);
                seen(source, value);
            });
            if found.is_some() {
                hash = Some(hash.unwrap_or(0).rotate_left(1) ^ own);
            }
            if rule.terminal && hash.is_some() {
                break;
            }
        }
        hash
    }

    /// Gives the client the cookies that were made up for it.
    pub fn set_cookies(&self, caller: Caller<'_>, headers: &mut Headers) {
        self.hash(caller, &mut |source, value| {
            let KeySource::NewCookie(name) = source else {
                return;
            };
            let named = KeySource::Cookie(name.clone());
            let mut rules = self.0.iter().filter(|rule| rule.source == named);
            if let Some(attributes) = rules.find_map(|rule| rule.cookie_attributes.as_ref()) {
                headers.append("set-cookie", format!("{name}=\"{value}\"{attributes}"));
            }
        });
    }
}

/// `None` without a `ttl`. One of zero makes a session cookie.
fn cookie_attributes(cookie: Config<'_>) -> Option<String> {
    let mut text = match cookie.duration("ttl")?.as_secs() {
        0 => String::new(),
        seconds => format!("; Max-Age={seconds}"),
    };
    let path = cookie.string("path").map(|_| ("Path", cookie.word("path")));
    let others = cookie
        .children("attributes")
        .map(|it| (it.word("name"), it.word("value")));
    for (name, value) in path.into_iter().chain(others) {
        text.extend(["; ", name, if value.is_empty() { "" } else { "=" }, value]);
    }
    Some(text + "; HttpOnly")
}

fn parameter<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    let query = split_query(&request.path).1.get(1..)?;
    let mut pairs = query
        .split('&')
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    Some(pairs.find(|(key, _)| *key == name)?.1)
}

/// The first cookie of that name, without its quotes, unless it is empty.
fn cookie<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    let pairs = request
        .headers
        .all("cookie")
        .flat_map(|line| line.split(';'));
    let mut pairs = pairs.filter_map(|pair| pair.trim_start_matches(' ').split_once('='));
    let (_, value) = pairs.find(|(key, _)| *key == name)?;
    let unquoted = value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    Some(unquoted.unwrap_or(value)).filter(|value| !value.is_empty())
}
