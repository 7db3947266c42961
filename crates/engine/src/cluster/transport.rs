//! How a cluster talks to an endpoint: which HTTP version, and with which TLS.

use xds::Node;

use super::Endpoint;
use crate::compile::{Compiler, Config};
use crate::tls::TlsContext;

const HTTP_OPTIONS: &str = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";

pub(crate) struct Transport {
    matches: Vec<(Option<Node>, Option<TlsContext>)>,
    fallback: Option<TlsContext>,
    /// `None` to follow the client.
    pub http2: Option<bool>,
    /// SNI comes from the request's authority.
    pub auto_sni: bool,
    /// The cluster opts out of the `istio.alpn` filter.
    pub keeps_alpn: bool,
}

impl Transport {
    pub(super) fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Transport {
        let options = cluster.get("typed_extension_protocol_options");
        let options = options
            .and_then(|all| all.get(HTTP_OPTIONS))
            .map_or(cluster, Config::root);
        let http2 = cluster.has("http2_protocol_options")
            || options.has("explicit_http_config.http2_protocol_options");
        let socket_match =
            |entry: Config<'_>| (entry.get("match").cloned(), TlsContext::compile(entry, cx));
        Transport {
            matches: cluster
                .children("transport_socket_matches")
                .map(socket_match)
                .collect(),
            fallback: TlsContext::compile(cluster, cx),
            http2: (!options.has("use_downstream_protocol_config")).then_some(http2),
            auto_sni: options.is_on("upstream_http_protocol_options.auto_sni"),
            keeps_alpn: cluster.word("metadata.filter_metadata.istio.alpn_override") == "false",
        }
    }

    /// The first match whose labels the endpoint all has decides.
    pub fn tls_for(&self, endpoint: &Endpoint) -> Option<&TlsContext> {
        let label = |key: &str| endpoint.socket_labels.as_ref()?.get(key);
        let found = self.matches.iter().find(|(labels, _)| {
            let mut labels = labels.iter().flat_map(Node::fields);
            labels.all(|(key, value)| label(key) == Some(value))
        });
        found.map_or(&self.fallback, |(_, tls)| tls).as_ref()
    }
}
