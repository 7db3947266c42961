//! A WasmPlugin as xDS: the filter that asks for its settings, and those settings.

use std::time::Duration;

use manifest::{WasmFailure, WasmLayer, WasmPlugin, WasmPullPolicy, WasmValueSource};
use xds::{Message, Node};

use crate::mesh::Config;

pub(super) fn is_network(spec: &WasmPlugin) -> bool {
    spec.layer
        .as_ref()
        .is_some_and(|it| it.value == WasmLayer::Network)
}

fn type_url(spec: &WasmPlugin, message: &str) -> String {
    let layer = if is_network(spec) { "network" } else { "http" };
    format!("type.googleapis.com/envoy.extensions.filters.{layer}.{message}")
}

/// istiod first turns a WasmPlugin into a TrafficExtension, which its names show.
fn plugin_name(Config { id, .. }: &Config<WasmPlugin>) -> String {
    format!("{}.{}~istio-translated-wasmplugin", id.namespace, id.name)
}

fn named(plugin: &Config<WasmPlugin>) -> Message {
    Message::new().set(
        "name",
        format!(
            "extensions.istio.io/trafficextension/{}",
            plugin_name(plugin)
        ),
    )
}

pub(super) fn filter(plugin: &Config<WasmPlugin>) -> Node {
    let source = Message::new()
        .set("ads", Message::new())
        .set("initial_fetch_timeout", Duration::ZERO)
        .set("resource_api_version", "V3");
    // An RBAC filter stands in for a module that cannot be fetched.
    let types = ["wasm.v3.Wasm", "rbac.v3.RBAC"].map(|it| type_url(plugin.spec, it));
    let discovery = Message::new()
        .set("config_source", source)
        .set_all("type_urls", types);
    named(plugin)
        .set("config_discovery", discovery)
        .because(plugin.spec.url.span)
}

pub(super) fn extension(plugin: &Config<WasmPlugin>) -> Node {
    let spec = plugin.spec;
    let machine = Message::new()
        .set("runtime", "envoy.wasm.runtime.v8")
        .set("code", code(spec).because(spec.url.span))
        .set("environment_variables", environment(spec));
    let failure = match spec.fail_strategy.as_ref().map(|it| it.value) {
        Some(WasmFailure::Open) => "FAIL_OPEN",
        Some(WasmFailure::Reload) => "FAIL_RELOAD",
        _ => "FAIL_CLOSED",
    };
    let config = Message::new()
        .set("name", plugin_name(plugin))
        .set_some("root_id", spec.plugin_name.as_ref())
        .set("vm_config", machine)
        .set("configuration", settings(spec))
        .set("failure_policy", failure);
    let wasm = Message::new()
        .set("@type", type_url(spec, "wasm.v3.Wasm"))
        .set("config", config);
    named(plugin)
        .set("typed_config", wasm)
        .because(plugin.id.span)
}

/// The module gets them as JSON text.
fn settings(spec: &WasmPlugin) -> Node {
    const FREE_FORM: &str = "google.protobuf.Struct";
    let Some(written) = spec.config.as_ref().filter(|it| !it.0.entries().is_empty()) else {
        return Message::new().into();
    };
    let mut json = xds::message_to_json(&written.read(FREE_FORM).0, FREE_FORM);
    json.sort_all_objects();
    Message::typed("type.googleapis.com/google.protobuf.StringValue")
        .set("value", json.to_string())
        .because(written.0.span)
}

fn code(spec: &WasmPlugin) -> Message {
    if let Some(path) = spec.url.strip_prefix("file://") {
        return Message::new().set("local", Message::new().set("filename", path));
    }
    let scheme = if spec.url.contains("://") {
        ""
    } else {
        "oci://"
    };
    let address = Message::new()
        .set("uri", format!("{scheme}{}", spec.url.value))
        .set("cluster", "_")
        .set("timeout", Duration::from_secs(30));
    let remote = Message::new()
        .set("http_uri", address)
        .set_some("sha256", spec.sha256.as_ref());
    Message::new().set("remote", remote)
}

fn environment(spec: &WasmPlugin) -> Message {
    let policy = spec.pull_policy.as_ref().and_then(|it| match it.value {
        WasmPullPolicy::Unspecified => None,
        WasmPullPolicy::IfNotPresent => Some("IfNotPresent"),
        WasmPullPolicy::Always => Some("Always"),
    });
    let mut values = Message::new().set_some("ISTIO_META_WASM_IMAGE_PULL_POLICY", policy);
    let mut inherited = Vec::new();
    for variable in spec.vm_config.iter().flat_map(|it| &it.env) {
        if variable
            .value_from
            .as_ref()
            .is_some_and(|it| it.value == WasmValueSource::Host)
        {
            inherited.push(&variable.name);
        } else {
            let value = variable.value.as_ref().map_or("", |it| it.as_str());
            values = values.entry(variable.name.value.clone(), value);
        }
    }
    Message::new()
        .set_all("host_env_keys", inherited)
        .set("key_values", values)
}
