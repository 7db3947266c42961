//! A proxy's outbound routes as a static bootstrap that a stock Envoy runs, all on loopback.

mod clusters;
mod listeners;

use std::net::Ipv4Addr;

use foldhash::{HashMap, HashSet};
use xds::{Message, Node};

use crate::ProxyConfig;

const FIRST_ENDPOINT: u32 = Ipv4Addr::new(127, 1, 0, 1).to_bits();
const FIRST_UNPRIVILEGED: u16 = 1024;
const PRIVILEGED_SHIFT: u16 = 10_000;

const PREFACE: &str = "\
# A proxy's outbound routes as a static Envoy bootstrap, written by xdslab. Run it with
#
#   envoy -c envoy.yaml --concurrency 1 --file-flush-interval-msec 100
#
# and send a request to a listener, as in `curl -H 'host: NAME' http://127.0.0.1:PORT/`.
# Envoy logs the route, cluster and endpoint of each. An endpoint answers once you serve
# something on its address; until then, requests to it get a 503 with the flag UF.
# All traffic is plain text: TLS, mTLS and their certificates are left out.
";

impl ProxyConfig {
    /// The outbound routes as a static bootstrap on loopback addresses, for `envoy -c`.
    /// It is YAML: comments that say what each address stands for, and then JSON.
    pub fn to_bootstrap(&self) -> String {
        let snapshot = &self.0.snapshot;
        let mut legend = Legend::default();
        let resources = Message::new()
            .set_all("listeners", listeners::all(snapshot, &mut legend))
            .set_all("clusters", clusters::all(snapshot, &mut legend));
        let bootstrap = Message::new()
            .set("static_resources", resources)
            .set_some("layered_runtime", snapshot.bootstrap.as_ref().map(runtime));
        let json = xds::message_to_json(&bootstrap.into(), xds::BOOTSTRAP);
        format!("{PREFACE}{}{json:#}\n", legend.comments())
    }
}

/// Runtime flags bear on routing. Only the layers that are written out can come along.
fn runtime(bootstrap: &Node) -> Message {
    let layers = bootstrap.each("layered_runtime.layers").iter();
    let written = layers.filter(|layer| layer.get("static_layer").is_some());
    Message::new().set_all("layers", written.cloned())
}

/// Hands out loopback addresses, and records what they stand for.
#[derive(Default)]
struct Legend {
    listeners: Vec<String>,
    endpoints: Vec<String>,
    left_out: Vec<String>,
    ports: HashSet<u16>,
    stand_ins: HashMap<String, Ipv4Addr>,
}

impl Legend {
    /// `None` once no port is left.
    fn listen(&mut self, port: u16, meaning: &str) -> Option<Message> {
        let mut candidates = (unprivileged(port)..=u16::MAX).chain(FIRST_UNPRIVILEGED..port);
        let port = candidates.find(|port| self.ports.insert(*port))?;
        self.listeners.push(format!("127.0.0.1:{port}  {meaning}"));
        Some(socket(Ipv4Addr::LOCALHOST, port))
    }

    /// The same `meaning` always gets the same address.
    fn stand_in(&mut self, port: u16, meaning: String) -> Message {
        let port = unprivileged(port);
        let next = Ipv4Addr::from_bits(FIRST_ENDPOINT + self.endpoints.len() as u32);
        let ip = self.stand_ins.entry(meaning).or_insert_with_key(|meaning| {
            self.endpoints.push(format!("{next}:{port}  {meaning}"));
            next
        });
        socket(*ip, port)
    }

    fn leave_out(&mut self, name: &str) {
        if !self.left_out.iter().any(|known| known == name) {
            self.left_out.push(name.to_owned());
        }
    }

    fn comments(&self) -> String {
        let mut text = String::new();
        for (heading, lines) in [
            ("Listeners", &self.listeners),
            ("Endpoints", &self.endpoints),
            ("Also left out", &self.left_out),
        ] {
            if !lines.is_empty() {
                text.extend(["#\n# ", heading, ":\n"]);
            }
            for line in lines {
                // A line break in a name would end the comment.
                let printable = |c| if matches!(c, ' '..='~') { c } else { '?' };
                text.push_str("#   ");
                text.extend(line.chars().map(printable).chain(['\n']));
            }
        }
        text
    }
}

fn unprivileged(port: u16) -> u16 {
    match port {
        ..FIRST_UNPRIVILEGED => port + PRIVILEGED_SHIFT,
        _ => port,
    }
}

fn socket(ip: Ipv4Addr, port: u16) -> Message {
    let socket = Message::new().set("address", ip.to_string());
    Message::new().set("socket_address", socket.set("port_value", port))
}

/// The host and port in the `address` field of `node`. A pipe has port 80.
fn address_of(node: &Node) -> (&str, u16) {
    let host = node.text("address.socket_address.address");
    let host = host.or(node.text("address.pipe.path"));
    let port = node.int("address.socket_address.port_value");
    let port = port.and_then(|port| port.try_into().ok());
    (host.map_or("internal", |host| host), port.unwrap_or(80))
}

/// The fields of `node` that `keeps` accepts.
fn filtered(node: &Node, keeps: &mut dyn FnMut(&str, &Node) -> bool) -> Message {
    let kept = node.fields().iter().filter(|(name, it)| keeps(name, it));
    kept.fold(Message::new(), |message, (name, value)| {
        message.entry(name.clone(), value.clone())
    })
}
