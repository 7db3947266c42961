//! What a rule can test, and the matcher for each.

use manifest::Text;
use xds::{Message, Node};

use super::aliases;
use super::matchers::{
    JWT_FILTER, PAYLOAD, Pattern, any_value, claim_matcher, in_list, literal, metadata, regex,
};
use crate::emit::proto::{any, extension, only};
use crate::{Settings, Subnet};

/// Envoy keeps apart who is calling and what is called.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Half {
    Principal,
    Permission,
}

impl Half {
    pub fn all(self, tests: Vec<Node>) -> Node {
        self.group(["and_ids", "and_rules"], tests)
    }

    pub fn any(self, tests: Vec<Node>) -> Node {
        self.group(["or_ids", "or_rules"], tests)
    }

    pub fn not(self, test: Node) -> Node {
        only(["not_id", "not_rule"][self as usize], test).into()
    }

    fn group(self, fields: [&'static str; 2], tests: Vec<Node>) -> Node {
        let list = only(["ids", "rules"][self as usize], Node::list(tests));
        only(fields[self as usize], list).into()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Attribute<'a> {
    Principal,
    Account,
    TrustDomain,
    Namespace,
    RemoteIp,
    SourceIp,
    Header(&'a str),
    TokenPrincipal,
    /// Nested names have `][` between them.
    Claim(&'a str),
    Host,
    Method,
    Path,
    Port,
    DestinationIp,
    ServerName,
    Metadata {
        filter: &'a str,
        key: &'a str,
    },
}

/// Where a rule is written.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub namespace: &'a str,
    pub settings: &'a Settings,
}

impl<'a> Attribute<'a> {
    /// From the `key` of a condition.
    pub fn named(key: &'a str) -> Option<Self> {
        let indexed = key.strip_suffix(']').and_then(|it| it.split_once('['));
        Some(match indexed.unwrap_or((key, "")) {
            ("source.principal", _) => Attribute::Principal,
            ("source.serviceAccount", _) => Attribute::Account,
            ("source.trustDomain", _) => Attribute::TrustDomain,
            ("source.namespace", _) => Attribute::Namespace,
            ("source.ip", _) => Attribute::SourceIp,
            ("remote.ip", _) => Attribute::RemoteIp,
            ("request.headers", name) => Attribute::Header(name),
            ("request.auth.principal", _) => Attribute::TokenPrincipal,
            ("request.auth.audiences", _) => Attribute::Claim("aud"),
            ("request.auth.presenter", _) => Attribute::Claim("azp"),
            ("request.auth.claims", names) => Attribute::Claim(names),
            ("destination.ip", _) => Attribute::DestinationIp,
            ("destination.port", _) => Attribute::Port,
            ("connection.sni", _) => Attribute::ServerName,
            (name, key) => {
                let filter = name.strip_prefix("experimental.")?;
                Attribute::Metadata { filter, key }
            }
        })
    }

    pub fn half(self) -> Half {
        use Attribute::*;
        match self {
            Host | Method | Path | Port | DestinationIp | ServerName | Metadata { .. } => {
                Half::Permission
            }
            _ => Half::Principal,
        }
    }

    pub fn needs_http(self) -> bool {
        use Attribute::*;
        matches!(
            self,
            Header(_) | TokenPrincipal | Claim(_) | Host | Method | Path
        )
    }

    /// Holds if the attribute has any of `values`.
    pub fn among(self, values: &[Text], home: Home<'_>) -> Option<Node> {
        let span = values.first()?.span.through(values.last()?.span);
        let mut tests = Vec::new();
        for value in values {
            for test in self.tests(value, home) {
                let test = test.because(value.span);
                if !(matches!(self, Attribute::TrustDomain) && tests.contains(&test)) {
                    tests.push(test);
                }
            }
        }
        let test = match (self, tests.as_slice()) {
            (_, []) => return None,
            (Attribute::TokenPrincipal, [one]) => one.clone(),
            (Attribute::Claim(names), _) => {
                let nested: Vec<_> = names.split("][").collect();
                let is_nested = !nested.iter().any(|it| it.contains(['[', ']']));
                let names = if is_nested { nested } else { vec![names] };
                only("metadata", claim_matcher(&names, any_value(tests))).into()
            }
            (Attribute::Metadata { filter, key }, _) => {
                only("metadata", metadata(filter, &[key], any_value(tests))).into()
            }
            _ => self.half().any(tests),
        };
        Some(test.because(span))
    }

    /// Several where trust domains have aliases.
    fn tests(self, value: &str, home: Home<'_>) -> Vec<Node> {
        match self {
            Attribute::Principal => (aliases::of_principal(value, home.settings).iter())
                .map(|alias| peer(principal(alias)))
                .collect(),
            Attribute::TrustDomain => (aliases::of_domain(value, home.settings).iter())
                .map(|alias| peer(trust_domain(alias)))
                .collect(),
            _ => Vec::from_iter(self.test(value, home.namespace)),
        }
    }

    fn test(self, value: &str, namespace: &str) -> Option<Node> {
        let pattern = Pattern::of(value);
        let test = match self {
            Attribute::Principal | Attribute::TrustDomain => return None,
            Attribute::Account => return Some(peer(account(value, namespace))),
            Attribute::Namespace => {
                let parts: Vec<_> = value.split('*').map(literal).collect();
                return Some(peer(regex(format!(".*/ns/{}/.*", parts.join(".*")))));
            }
            Attribute::TokenPrincipal => return Some(token_principal(value)),
            Attribute::RemoteIp => only("remote_ip", range(value)?),
            Attribute::SourceIp => only("direct_remote_ip", range(value)?),
            Attribute::DestinationIp => only("destination_ip", range(value)?),
            Attribute::Header(name) => pattern.header(name, false),
            Attribute::Host => pattern.header(":authority", true),
            Attribute::Method => pattern.header(":method", false),
            Attribute::Path => path(value),
            Attribute::Port => only("destination_port", value.parse::<u16>().ok()?),
            Attribute::ServerName => only("requested_server_name", pattern.matcher()),
            Attribute::Metadata { .. } if value.starts_with('[') && value.ends_with(']') => {
                let item = Pattern::of(value.trim_matches(['[', ']']));
                return Some(in_list(only("string_match", item.matcher()).into()));
            }
            Attribute::Claim(_) | Attribute::Metadata { .. } => {
                only("string_match", pattern.matcher())
            }
        };
        Some(test.into())
    }
}

fn peer(name: Message) -> Node {
    only("authenticated", only("principal_name", name)).into()
}

fn principal(value: &str) -> Message {
    match Pattern::of(value) {
        Pattern::Any => Pattern::Any.matcher(),
        Pattern::Suffix(end) => regex(format!("spiffe://.*{}", literal(end))),
        _ => Pattern::of(&format!("spiffe://{value}")).matcher(),
    }
}

fn trust_domain(value: &str) -> Message {
    match value.split_once('*') {
        None => only("prefix", format!("spiffe://{value}/")),
        Some(("", "")) => only("prefix", "spiffe://"),
        Some((start, end)) => {
            let (start, end) = (literal(start), literal(end));
            regex(format!("spiffe://{start}[^/]*{end}/.*"))
        }
    }
}

fn account(value: &str, own_namespace: &str) -> Message {
    let (namespace, name) = value.split_once('/').unwrap_or((own_namespace, value));
    let (namespace, name) = (literal(namespace), literal(name));
    regex(format!("spiffe://.+/ns/{namespace}/(.+/|)sa/{name}(/.+)?"))
}

/// `ISSUER/SUBJECT` is cut at its last slash, and only the part at a starred end is a pattern.
fn token_principal(value: &str) -> Node {
    use Pattern::{Any, Exact, Prefix, Suffix};
    let (issuer, subject) = match (Pattern::of(value), value.rsplit_once('/')) {
        (Suffix(_), Some((issuer, subject))) => (Pattern::of(issuer), Exact(subject)),
        (Prefix(_), Some((issuer, "*"))) => (Exact(issuer), Any),
        (Prefix(_), Some((issuer, subject))) => (
            Exact(issuer),
            Prefix(subject.strip_suffix('*').unwrap_or(subject)),
        ),
        (_, Some((issuer, subject))) => (Exact(issuer), Exact(subject)),
        (start @ Prefix(_), None) => (start, Any),
        (whole @ Exact(_), None) => (whole, Exact("")),
        (end, None) => (Any, end),
    };
    let claim = |name, pattern: Pattern<'_>| {
        let value = only("string_match", pattern.matcher());
        only("metadata", metadata(JWT_FILTER, &[PAYLOAD, name], value)).into()
    };
    Half::Principal.all(vec![claim("iss", issuer), claim("sub", subject)])
}

fn range(value: &str) -> Option<Message> {
    let Subnet { ip, prefix_len } = Subnet::parse(value)?;
    Some(only("address_prefix", ip.to_string()).set("prefix_len", u32::from(prefix_len)))
}

fn path(value: &str) -> Message {
    let template = value.replace("{**}", "**").replace("{*}", "*");
    if template == value {
        return only("url_path", only("path", Pattern::of(value).matcher()));
    }
    let config = any!("envoy.extensions.path.match.uri_template.v3.UriTemplateMatchConfig");
    let config = config.set("path_template", template);
    only("uri_template", extension("uri-template", config))
}
