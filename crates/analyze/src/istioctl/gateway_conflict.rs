//! IST0145: two servers of one gateway want the same port and host.

use foldhash::HashMap;
use manifest::{GatewayServer, Meta};
use source::{Level, Span};

use super::entrance::{Offer, reads_http};
use super::survey::name_of;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mut sites: HashMap<String, Taken> = HashMap::default();
    for &(meta, spec) in &survey.gateways {
        let names = survey.sites(spec);
        for server in &spec.servers {
            let mut gravest: Option<Clash> = None;
            for site in &names {
                let clash = sites.entry(site.clone()).or_default().take(meta, server);
                if gravest
                    .as_ref()
                    .is_none_or(|(level, ..)| *level != Level::Error)
                {
                    gravest = clash.or(gravest);
                }
            }
            if let Some((level, span, message)) = gravest {
                found.add(level, "IST0145", span, &message);
            }
        }
    }
}

type Clash = (Level, Span, String);

/// What older servers hold, by port, address, namespace and host. One without TLS also holds the
/// empty host, which stands for the whole port.
#[derive(Default)]
struct Taken<'a>(HashMap<(u32, [&'a str; 3]), (&'a Meta, &'a GatewayServer)>);

impl<'a> Taken<'a> {
    fn take(&mut self, meta: &'a Meta, server: &'a GatewayServer) -> Option<Clash> {
        let (port, bind) = (
            server.port.number.value,
            server.bind.as_ref().map_or("", |it| it.as_str()),
        );
        let key = |host: &'a str| {
            let offer = Offer::new(server, host, &meta.namespace);
            (port, [bind, offer.namespace, offer.host])
        };
        let is_plain_http =
            |it: &GatewayServer| reads_http(it) && !it.port.protocol.eq_ignore_ascii_case("HTTPS");
        let mut clash = None;
        for host in &server.hosts {
            let Some((other, theirs)) = self.0.get(&key(host)) else {
                continue;
            };
            let (name, host_name) = (name_of(other), &host.value);
            if server.tls.is_some() && theirs.tls.is_some() {
                let message = format!(
                    "{name} has {host_name} on port {port} first (by age, then name), so this whole server is dropped, and none of its hosts is served by it"
                );
                return Some((Level::Error, host.span, message));
            } else if other.span != meta.span {
                let message = format!(
                    "{name} also has {host_name} on port {port}. In plain HTTP that does no harm: the routes of both are merged"
                );
                clash.get_or_insert((Level::Info, host.span, message));
            }
        }
        if let Some((other, _)) = self
            .0
            .get(&key(""))
            .filter(|(_, it)| !(is_plain_http(it) && is_plain_http(server)))
        {
            let message = format!(
                "{} has port {port} first (by age, then name), and without TLS it takes every connection, so this server is dropped",
                name_of(other)
            );
            return Some((Level::Error, server.port.number.span, message));
        }
        let whole_port = (server.tls.is_none() || is_plain_http(server)).then_some("");
        for host in server.hosts.iter().map(|it| it.as_str()).chain(whole_port) {
            self.0.entry(key(host)).or_insert((meta, server));
        }
        clash.filter(|_| is_plain_http(server))
    }
}
