//! A Gateway's servers, found by host.

use foldhash::HashMap;
use manifest::{Gateway, GatewayServer};
use translate::lookup::{covers, patterns};

/// A Gateway, and its servers by host.
pub(super) struct Entrance<'a> {
    pub spec: &'a Gateway,
    offers: Vec<Offer<'a>>,
    by_host: HashMap<&'a str, Vec<Offer<'a>>>,
}

/// One entry of a server's `hosts`.
#[derive(Clone, Copy)]
pub(super) struct Offer<'a> {
    pub server: &'a GatewayServer,
    /// Whose VirtualServices may serve it; `*` is anyone's.
    pub namespace: &'a str,
    pub host: &'a str,
}

impl<'a> Entrance<'a> {
    pub fn new(spec: &'a Gateway, home: &'a str) -> Self {
        let (mut offers, mut by_host) = (Vec::new(), HashMap::<_, Vec<_>>::default());
        for server in &spec.servers {
            for host in &server.hosts {
                let offer = Offer::new(server, host, home);
                offers.push(offer);
                by_host.entry(offer.host).or_default().push(offer);
            }
        }
        Entrance {
            spec,
            offers,
            by_host,
        }
    }

    /// Those that have a name in common with `host`.
    pub fn offers(&self, host: &str) -> Vec<Offer<'a>> {
        let mut offers = Vec::new();
        if host.starts_with('*') {
            offers.clone_from(&self.offers);
            offers.retain(|it| covers(host, it.host) || covers(it.host, host));
        } else {
            for pattern in patterns(host) {
                offers.extend_from_slice(
                    self.by_host
                        .get(pattern.as_str())
                        .map_or(&[], Vec::as_slice),
                );
            }
        }
        offers
    }
}

impl<'a> Offer<'a> {
    pub fn new(server: &'a GatewayServer, written: &'a str, home: &'a str) -> Self {
        let (namespace, host) = written.split_once('/').unwrap_or(("*", written));
        let namespace = if namespace == "." { home } else { namespace };
        Offer {
            server,
            namespace,
            host,
        }
    }

    pub fn is_open_to(&self, namespace: &str) -> bool {
        self.namespace == "*" || self.namespace == namespace
    }
}

/// Whether a server's requests are read, and so follow `http` rules.
pub(super) fn reads_http(server: &GatewayServer) -> bool {
    let is = |name: &str| server.port.protocol.eq_ignore_ascii_case(name);
    let ends_tls = server.tls.as_ref().is_some_and(|tls| !tls.passes_through());
    ["HTTP", "HTTP2", "GRPC", "GRPC-Web", "HTTP_PROXY"]
        .into_iter()
        .any(is)
        || (is("HTTPS") && ends_tls)
}
