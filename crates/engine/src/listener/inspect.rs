//! Listener filters, which peek at a connection so that filter chains can match on it.

use std::net::SocketAddr;

use smol_str::SmolStr;

use super::chain_match::Facts;
use crate::compile::{Compiler, Config};
use crate::{Call, Payload};

static HTTP1: [SmolStr; 1] = [SmolStr::new_static("http/1.1")];
static HTTP2: [SmolStr; 1] = [SmolStr::new_static("h2c")];

/// A predicate on the destination port.
enum Ports {
    Range(std::ops::Range<u32>),
    Any(Vec<Ports>),
    All(Vec<Ports>),
    Not(Box<Ports>),
}

impl Ports {
    fn compile(config: Config<'_>) -> Ports {
        let rules = |path| config.children(path).map(Ports::compile).collect();
        if let Some(range) = config.child("destination_port_range") {
            Ports::Range(range.number("start").unwrap_or(0)..range.number("end").unwrap_or(0))
        } else if let Some(inner) = config.child("not_match") {
            Ports::Not(Box::new(Ports::compile(inner)))
        } else if config.has("or_match") {
            Ports::Any(rules("or_match.rules"))
        } else {
            Ports::All(rules("and_match.rules"))
        }
    }

    fn contains(&self, port: u16) -> bool {
        match self {
            Ports::Range(range) => range.contains(&port.into()),
            Ports::Any(rules) => rules.iter().any(|rule| rule.contains(port)),
            Ports::All(rules) => rules.iter().all(|rule| rule.contains(port)),
            Ports::Not(rule) => !rule.contains(port),
        }
    }
}

/// Each inspector, with the ports on which it runs.
#[derive(Default)]
pub(super) struct Inspectors {
    pub restores_destination: bool,
    tls: Option<Ports>,
    http: Option<Ports>,
}

impl Inspectors {
    pub fn compile(listener: Config<'_>, cx: &mut Compiler<'_>) -> Inspectors {
        let mut inspectors = Inspectors::default();
        for filter in listener.children("listener_filters") {
            let disabled = filter.child("filter_disabled");
            let disabled = disabled.map_or(Ports::Any(Vec::new()), Ports::compile);
            let ports = Some(Ports::Not(Box::new(disabled)));
            match filter.child("typed_config").map(Config::type_name) {
                Some("TlsInspector") => inspectors.tls = ports,
                Some("HttpInspector") => inspectors.http = ports,
                Some("OriginalDst") => inspectors.restores_destination = true,
                _ => cx.gap(filter.origin, filter.word("name")),
            }
        }
        inspectors
    }

    pub fn inspect<'a>(&self, call: Call<'a>, destination: SocketAddr) -> Facts<'a> {
        let runs = |ports: &Option<Ports>| {
            ports
                .as_ref()
                .is_some_and(|on| on.contains(destination.port()))
        };
        let hello = call.connection.tls.as_ref().filter(|_| runs(&self.tls));
        let protocols: &[SmolStr] = match (hello, call.payload) {
            (Some(hello), _) => &hello.alpn,
            (None, Payload::Http(request)) if call.connection.tls.is_none() && runs(&self.http) => {
                if request.http2 {
                    &HTTP2
                } else {
                    &HTTP1
                }
            }
            _ => &[],
        };
        Facts {
            source: call.connection.source,
            destination,
            server_name: hello.and_then(|hello| hello.sni.as_deref()),
            transport: if hello.is_some() { "tls" } else { "raw_buffer" },
            protocols,
        }
    }
}
