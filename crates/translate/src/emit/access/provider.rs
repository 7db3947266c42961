//! The filter that asks a CUSTOM policy's outside authorizer.

use std::time::Duration;

use manifest::{AuthzProvider, ExtensionProvider, Text};
use smol_str::SmolStr;
use source::Spanned;
use xds::{Message, Node};

use super::Level;
use super::matchers::{Pattern, metadata};
use super::policies::{CUSTOM_NOTE, CUSTOM_RULE};
use crate::emit::proto::{any, extension, filled, only};
use crate::{ClusterName, Mesh};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

pub(super) struct Provider<'a> {
    entry: &'a ExtensionProvider,
    spec: &'a AuthzProvider,
    cluster: ClusterName,
    status_on_error: Option<Node>,
}

impl<'a> Provider<'a> {
    /// `None` unless the mesh has one provider of that name, with sound settings and a known service.
    pub fn find(name: &str, mesh: &'a Mesh) -> Option<Self> {
        let providers = mesh.settings().extension_providers.iter();
        let mut named = providers.filter(|it| it.name.value == name);
        let entry = named.next().filter(|_| named.next().is_none())?;
        let spec = (entry.authz_http.as_deref()).or(entry.authz_grpc.as_deref())?;
        let status_on_error = match filled(&spec.status_on_error) {
            Some(code) => Some(only("code", status_name(code)?).because(code.span)),
            None => None,
        };
        let cluster = ClusterName::whole(host(&spec.service, mesh)?, spec.port.value);
        (is_label(name) && is_sound(spec)).then_some(Provider {
            entry,
            spec,
            cluster,
            status_on_error,
        })
    }

    /// `None` for TCP, if the provider can only be asked about HTTP requests.
    pub fn filter(&self, level: Level) -> Option<Node> {
        let (name, config) = match (level, self.entry.authz_http.is_some()) {
            (Level::Tcp, true) => return None,
            (Level::Tcp, false) => {
                let config = any!("envoy.extensions.filters.network.ext_authz.v3.ExtAuthz");
                let config = self.over_grpc(config).set("stat_prefix", "tcp.");
                ("envoy.filters.network.ext_authz", config)
            }
            (Level::Http, over_http) => {
                let config = any!("envoy.extensions.filters.http.ext_authz.v3.ExtAuthz")
                    .set_some("status_on_error", self.status_on_error.clone())
                    .set_some("with_request_body", self.body());
                let config = match over_http {
                    true => self.over_http(config),
                    false => self.over_grpc(config),
                };
                ("envoy.filters.http.ext_authz", config)
            }
        };
        let note = format!("{CUSTOM_NOTE}shadow_effective_policy_id");
        let own_rules = only("prefix", format!("{CUSTOM_RULE}-{}", self.entry.name.value));
        let matched = metadata(
            level.rbac_filter(),
            &[&note],
            only("string_match", own_rules),
        );
        let config = config
            .set_some("failure_mode_allow", on(&self.spec.fail_open))
            .set("transport_api_version", "V3")
            .set("filter_enabled_metadata", matched);
        Some(extension(name, config).because(self.entry.span))
    }

    fn timeout(&self) -> Node {
        (self.spec.timeout.as_ref()).map_or(DEFAULT_TIMEOUT.into(), Node::from)
    }

    fn body(&self) -> Option<Node> {
        let body = self.spec.body.as_ref()?;
        let settings = Message::new()
            .set_some("max_request_bytes", body.max_request_bytes.as_ref())
            .set_some("allow_partial_message", on(&body.allow_partial_message))
            .set_some("pack_as_bytes", on(&body.pack_as_bytes));
        Some(settings.because(body.span))
    }

    fn over_grpc(&self, config: Message) -> Message {
        let target =
            only("cluster_name", &self.cluster).set("authority", self.cluster.host.clone());
        let service = only("envoy_grpc", target).set("timeout", self.timeout());
        config.set("grpc_service", service)
    }

    fn over_http(&self, config: Message) -> Message {
        let spec = self.spec;
        let uri = only("uri", format!("http://{}", self.cluster.host))
            .set("cluster", &self.cluster)
            .set("timeout", self.timeout());
        let added = (spec.additional_headers_in_check.iter())
            .map(|it| only("key", it.key.clone()).set("value", &it.value));
        let answer = Message::new()
            .set_some(
                "allowed_upstream_headers",
                names(&spec.headers_to_upstream_on_allow),
            )
            .set_some(
                "allowed_client_headers",
                names(&spec.headers_to_downstream_on_deny),
            )
            .set_some(
                "allowed_client_headers_on_success",
                names(&spec.headers_to_downstream_on_allow),
            );
        let unless_empty = |it: Message| Some(Node::from(it)).filter(|it| !it.fields().is_empty());
        let question = Message::new().set_all("headers_to_add", added);
        let service = only("server_uri", uri)
            .set_some("path_prefix", filled(&spec.path_prefix))
            .set_some("authorization_request", unless_empty(question))
            .set_some("authorization_response", unless_empty(answer));
        let shown = names(&spec.request_headers_in_check).or(names(&spec.headers_in_check));
        (config.set("http_service", service)).set_some("allowed_headers", shown)
    }
}

fn on(flag: &Option<Spanned<bool>>) -> Option<&Spanned<bool>> {
    flag.as_ref().filter(|it| it.value)
}

fn names(headers: &[Text]) -> Option<Message> {
    let matcher = |it: &Text| (Pattern::of(it).matcher().set("ignore_case", true)).because(it.span);
    (!headers.is_empty()).then(|| Message::new().set_all("patterns", headers.iter().map(matcher)))
}

/// `service` is a full host, after its namespace if several have it.
fn host<'a>(service: &str, mesh: &'a Mesh) -> Option<&'a SmolStr> {
    let found = match service.split_once('/') {
        Some((namespace, host)) => {
            (mesh.services_named(host).iter()).find(|it| it.namespace == namespace)
        }
        None => {
            let all = mesh.services_named(service);
            (all.first()).filter(|first| all.iter().all(|it| it.namespace == first.namespace))
        }
    };
    Some(&found?.host)
}

fn status_name(code: &str) -> Option<&'static str> {
    xds::enum_name("envoy.type.v3.StatusCode", code.parse().ok()?)
}

fn is_label(name: &str) -> bool {
    let is_plain = |it: u8| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-';
    name.len() <= 63 && name.bytes().all(is_plain) && name.trim_matches('-') == name
}

fn is_sound(spec: &AuthzProvider) -> bool {
    let lists = [
        &spec.headers_in_check,
        &spec.request_headers_in_check,
        &spec.headers_to_upstream_on_allow,
        &spec.headers_to_downstream_on_deny,
        &spec.headers_to_downstream_on_allow,
    ];
    spec.port.value != 0
        && filled(&spec.path_prefix).is_none_or(|it| it.starts_with('/'))
        && !lists.into_iter().flatten().any(|it| it.value == "*")
}
