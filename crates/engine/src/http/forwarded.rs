//! The headers that say who the client is, and which of a client's headers are believed.

use std::net::{IpAddr, SocketAddr};

use smol_str::{SmolStr, ToSmolStr};

use super::request_id::RequestIds;
use crate::cidr::Cidr;
use crate::compile::{Compiler, Config};
use crate::listener::Downstream;
use crate::{Dice, Headers, Request};

const FORWARDED_FOR: &str = "x-forwarded-for";
const FORWARDED_PROTO: &str = "x-forwarded-proto";
const CLIENT_CERT: &str = "x-forwarded-client-cert";

/// After `x-envoy-`: headers that only internal clients may send.
const INTERNAL_ONLY: [&str; 14] = [
    "retry-on",
    "retry-grpc-on",
    "max-retries",
    "retriable-status-codes",
    "retriable-header-names",
    "upstream-alt-stat-name",
    "upstream-rq-timeout-ms",
    "upstream-rq-per-try-timeout-ms",
    "upstream-rq-timeout-alt-response",
    "expected-rq-timeout-ms",
    "hedge-on-per-try-timeout",
    "force-trace",
    "ip-tags",
    "original-url",
];

/// After `x-envoy-`: headers that a proxy at the edge removes too.
const BEHIND_THE_EDGE: [&str; 5] = [
    "decorator-operation",
    "downstream-service-cluster",
    "downstream-service-node",
    "original-path",
    "original-host",
];

#[derive(Clone, Copy, PartialEq)]
enum ClientCert {
    Sanitize,
    Forward,
    AlwaysForward,
    Append,
    Set,
}

pub(super) struct Forwarding {
    uses_remote_address: bool,
    appends: bool,
    trusted_hops: u32,
    internal: Vec<Cidr>,
    client_cert: ClientCert,
    names_subject: bool,
    names_uri: bool,
    names_dns: bool,
    request_ids: RequestIds,
    via: Option<SmolStr>,
}

impl Forwarding {
    pub fn compile(manager: Config<'_>, cx: &mut Compiler<'_>) -> Forwarding {
        Forwarding {
            uses_remote_address: manager.is_on("use_remote_address"),
            appends: !manager.is_on("skip_xff_append"),
            trusted_hops: manager.number("xff_num_trusted_hops").unwrap_or(0),
            internal: Cidr::compile_all(manager, "internal_address_config.cidr_ranges", cx),
            client_cert: match manager.word("forward_client_cert_details") {
                "FORWARD_ONLY" => ClientCert::Forward,
                "ALWAYS_FORWARD_ONLY" => ClientCert::AlwaysForward,
                "APPEND_FORWARD" => ClientCert::Append,
                "SANITIZE_SET" => ClientCert::Set,
                _ => ClientCert::Sanitize,
            },
            names_subject: manager.is_on("set_current_client_cert_details.subject"),
            names_uri: manager.is_on("set_current_client_cert_details.uri"),
            names_dns: manager.is_on("set_current_client_cert_details.dns"),
            request_ids: RequestIds::compile(manager),
            via: manager.string("via"),
        }
    }

    /// Returns the client's address, as far as the headers are trusted.
    pub fn apply(
        &self,
        request: &mut Request,
        downstream: &Downstream<'_>,
        dice: Dice,
        internal_only: &[SmolStr],
    ) -> SocketAddr {
        let (headers, source) = (&mut request.headers, downstream.source);
        headers.remove("x-envoy-internal");
        let (forwarded, direct) = self.trusted_client(headers);
        let client = forwarded.map_or(source, |ip| SocketAddr::new(ip, 0));
        if self.uses_remote_address && self.appends {
            headers.extend_list(FORWARDED_FOR, &source.ip().to_smolstr());
        }
        let in_range = |range: &Cidr| range.contains(client.ip());
        let internal = direct && self.internal.iter().any(in_range);
        if internal {
            headers.set("x-envoy-internal", "true");
        } else {
            self.distrust(headers, client.ip(), internal_only);
        }
        let outside = self.uses_remote_address && !internal;
        self.request_ids.apply(headers, outside, dice);
        self.add_via(headers);
        self.describe_certificate(headers, downstream);
        self.set_scheme(request, downstream.session.is_some());
        client
    }

    /// Requests and responses alike name the proxies that they have passed.
    pub fn add_via(&self, headers: &mut Headers) {
        let Some(own) = &self.via else { return };
        match headers.take("via") {
            Some(earlier) => headers.set("via", [earlier.as_str(), own].join(", ")),
            None => headers.set("via", own.clone()),
        }
    }

    /// The trusted entry of `x-forwarded-for`, and whether no other proxy lies on the way.
    fn trusted_client(&self, headers: &Headers) -> (Option<IpAddr>, bool) {
        let Some(list) = headers.get(FORWARDED_FOR) else {
            return (None, self.uses_remote_address);
        };
        let skipped = self
            .trusted_hops
            .checked_sub(self.uses_remote_address.into());
        let entry = skipped.and_then(|skipped| list.rsplit(',').nth(skipped as usize));
        let address = entry.and_then(|entry| entry.trim().parse().ok());
        (
            address,
            !self.uses_remote_address && address.is_some() && !list.contains(','),
        )
    }

    fn distrust(&self, headers: &mut Headers, client: IpAddr, internal_only: &[SmolStr]) {
        let at_edge = self.uses_remote_address;
        let reserved =
            |rest| INTERNAL_ONLY.contains(&rest) || at_edge && BEHIND_THE_EDGE.contains(&rest);
        let dropped: Vec<SmolStr> = headers
            .iter()
            .filter(|(name, _)| {
                name.strip_prefix("x-envoy-").is_some_and(reserved) || internal_only.contains(name)
            })
            .map(|(name, _)| name.clone())
            .collect();
        dropped.iter().for_each(|name| headers.remove(name));
        if at_edge {
            headers.set("x-envoy-external-address", client.to_smolstr());
        }
    }

    fn set_scheme(&self, request: &mut Request, secure: bool) {
        let own = SmolStr::new_static(if secure { "https" } else { "http" });
        let overrules = self.uses_remote_address && self.trusted_hops == 0;
        let claimed = request.headers.get(FORWARDED_PROTO).filter(|_| !overrules);
        request.scheme = match claimed {
            Some(claimed) if claimed.eq_ignore_ascii_case("https") => "https".into(),
            Some(claimed) if claimed.eq_ignore_ascii_case("http") => "http".into(),
            Some(_) => own,
            None => {
                request.headers.set(FORWARDED_PROTO, own.clone());
                own
            }
        };
    }

    /// There are no real certificates, so the header has no `Hash` or `Cert`.
    fn describe_certificate(&self, headers: &mut Headers, downstream: &Downstream<'_>) {
        let session = downstream.session.as_ref();
        let mutual = session.and_then(|session| Some((&session.own, session.peer.as_ref()?)));
        let (own, peer) = match (self.client_cert, mutual) {
            (ClientCert::AlwaysForward, _) | (ClientCert::Forward, Some(_)) => return,
            (ClientCert::Sanitize, _) | (_, None) => return headers.remove(CLIENT_CERT),
            (_, Some(identities)) => identities,
        };
        let is_host = !peer.is_empty() && !peer.starts_with("spiffe://") && !peer.contains("://");
        let mut description = String::with_capacity(own.len() + peer.len() + 32);
        let mut add = |is_wanted: bool, key: &str, value: &str| {
            if is_wanted {
                description.push_str(key);
                description.push_str(value);
                description.push(';');
            }
        };
        add(!own.is_empty(), "By=", own);
        add(self.names_subject, "Subject=", "\"\"");
        add(self.names_uri && !is_host, "URI=", peer);
        add(self.names_dns && is_host, "DNS=", peer);
        if self.client_cert == ClientCert::Set {
            headers.remove(CLIENT_CERT);
        }
        headers.extend_list(CLIENT_CERT, description.trim_end_matches(';'));
    }
}
