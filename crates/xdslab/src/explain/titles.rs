//! The learner's names for things, which stand above Envoy's.

use engine::Address;
use translate::{
    BLACK_HOLE_CLUSTER, ClusterName, INBOUND_PASSTHROUGH_CLUSTER, PASSTHROUGH_CLUSTER,
};
use xds::Node;

use super::causes::View;
use super::words::shell_word;
use super::{Atlas, Layer, NodeId};

impl Atlas<'_> {
    pub fn proxy_title(&self) -> String {
        self.place().map_or("Envoy", |(pod, _)| pod).to_owned()
    }

    /// The name and namespace of the proxy's pod, which a dump may tell too.
    fn place(&self) -> Option<(&str, &str)> {
        let dumped = self.standalone.and_then(|it| it.istio.as_ref());
        let own = self.pod.map(|pod| (&*pod.name, &*pod.namespace));
        own.or(dumped.map(|node| (&*node.pod, &*node.namespace)))
    }

    pub fn listener_title(&self, name: &str) -> String {
        let listener = self.resource(&NodeId::new(Layer::Listener, name));
        let port = listener.and_then(|it| it.int("address.socket_address.port_value"));
        port.map_or_else(
            || name.to_owned(),
            |port| match u16::try_from(port).map(|port| i64::from(self.outer_port(port))) {
                Ok(outer) if outer != port => format!(":{outer} → {port}"),
                _ => format!(":{port}"),
            },
        )
    }

    pub fn host_title(&self, host: &Node) -> String {
        let name = host.text("name").map_or("", |name| name);
        match name.rsplit_once(':') {
            _ if name == "allow_any" => "any other host".to_owned(),
            _ if name == translate::BLOCK_ALL => "any other host (blocked)".to_owned(),
            _ if name.starts_with("inbound|") => "any host".to_owned(),
            Some(("blackhole", _)) => "any host (no routes)".to_owned(),
            Some((host, port)) => format!("{}:{port}", self.short_host(host)),
            None => name.to_owned(),
        }
    }

    /// As in `reviews · v2`.
    pub fn cluster_title(&self, name: &str) -> String {
        self.cluster_words(name, false)
    }

    /// As in `reviews:9080 · v2`.
    pub fn cluster_title_with_port(&self, name: &str) -> String {
        self.cluster_words(name, true)
    }

    fn cluster_words(&self, name: &str, with_port: bool) -> String {
        let inbound = name
            .strip_prefix("inbound|")
            .and_then(|it| it.split('|').next());
        if let Some(port) = inbound {
            return format!("the app's port {port}");
        }
        let Some(ClusterName { host, port, subset }) = ClusterName::parse(name) else {
            return match name {
                PASSTHROUGH_CLUSTER if !with_port => "passthrough",
                BLACK_HOLE_CLUSTER if !with_port => "black hole",
                INBOUND_PASSTHROUGH_CLUSTER if !with_port => "the app, on an unlisted port",
                other => other,
            }
            .to_owned();
        };
        let port = if with_port {
            format!(":{port}")
        } else {
            String::new()
        };
        let dot = if subset.is_empty() { "" } else { " · " };
        format!("{}{port}{dot}{subset}", self.short_host(&host))
    }

    pub fn endpoint_title(&self, address: &Address) -> String {
        self.pod_at(address)
            .map_or_else(|| address.to_string(), |pod| pod.name.to_string())
    }

    /// As an app beside this proxy would write it.
    fn short_host<'h>(&self, host: &'h str) -> &'h str {
        let without = |text: &'h str, end: &str| text.strip_suffix(end)?.strip_suffix('.');
        let in_cluster =
            without(host, &self.mesh.settings().cluster_domain).and_then(|it| without(it, "svc"));
        in_cluster.map_or(host, |name| {
            let short = self
                .place()
                .and_then(|(_, namespace)| without(name, namespace));
            short.unwrap_or(name)
        })
    }

    /// The command that shows this of the real proxy.
    pub(super) fn command(&self, (table, filter): View) -> String {
        if let Some((pod, namespace)) = self.place() {
            let pod = shell_word(&format!("{pod}.{namespace}"));
            return format!("istioctl proxy-config {table} {pod} {filter}");
        }
        let bootstrap = self.snapshot.bootstrap.as_ref();
        let admin = bootstrap.and_then(|it| it.int("admin.address.socket_address.port_value"));
        let page = match table {
            "cluster" | "endpoint" => "clusters",
            "listener" => "listeners",
            _ => "config_dump",
        };
        let usual = if self.is_plain() { 9901 } else { 15000 };
        format!(
            "curl localhost:{}/{page}",
            admin.filter(|port| *port > 0).unwrap_or(usual)
        )
    }
}
