//! An Envoy and a lab with the same configuration, which answer in the same form.

use std::net::Ipv4Addr;
use std::path::Path;

use serde_json::{Map, Value, json};
use xdslab::{Lab, Scenario};

use crate::envoy::{Envoy, loopback};
use crate::http::{self, Client, Message, Probe};

pub const CLUSTERS: &str = "a b c";
pub const EXTENSIONS: &str = "type.googleapis.com/envoy.extensions";

/// Fields of the lab's result, and how Envoy logs them.
const LOGGED: [(&str, &str); 4] = [
    ("route", "%ROUTE_NAME%"),
    ("cluster", "%UPSTREAM_CLUSTER%"),
    ("flags", "%RESPONSE_FLAGS%"),
    ("details", "%RESPONSE_CODE_DETAILS%"),
];

/// They belong to the wire, or differ from run to run.
const INCIDENTAL_HEADERS: &str =
    "host date connection content-length x-request-id x-envoy-upstream-service-time";

pub struct Pair {
    envoy: Envoy,
    pub lab: Lab,
    /// A listener for each connection manager.
    pub ports: Vec<u16>,
}

impl Pair {
    pub fn start(program: &Path, managers: &[Value]) -> Pair {
        let upstream = http::echo(Ipv4Addr::LOCALHOST.into()).port();
        let listeners: Vec<_> = managers.iter().enumerate().map(listener).collect();
        let clusters: Vec<_> = CLUSTERS
            .split(' ')
            .map(|it| cluster(it, upstream))
            .collect();
        let mut bootstrap = json!({
            "static_resources": {"listeners": listeners, "clusters": clusters},
        });
        let envoy = Envoy::start(program, "", bootstrap.clone());
        for (index, port) in envoy.ports.iter().enumerate() {
            bootstrap["static_resources"]["listeners"][index]["address"] = loopback(*port);
        }
        let mut lab = Lab::new();
        lab.load(&Scenario::of_text("envoy.json", bootstrap.to_string()));
        let ports = envoy.ports.clone();
        Pair { envoy, lab, ports }
    }

    /// Takes all the probes at once, since Envoy writes its log in its own time.
    pub fn ask_envoy(&mut self, probes: &[Probe]) -> Vec<Value> {
        let mut client = Client::default();
        let responses: Vec<_> = probes.iter().map(|probe| client.send(probe)).collect();
        let log = self.envoy.log(probes.len());
        let both = responses.iter().zip(&log);
        both.map(|(response, line)| seen(response, line)).collect()
    }

    pub fn ask_lab(&mut self, probe: &Probe) -> Value {
        let request = probe.for_lab(&format!("127.0.0.1:{}", probe.port));
        let mut result = self.lab.send_untraced(&request).unwrap().to_json();
        for place in ["/responseHeaders", "/upstream/headers"] {
            if let Some(Value::Object(headers)) = result.pointer_mut(place) {
                headers.retain(|name, _| !is_incidental(name));
            }
        }
        result
    }
}

/// A line for each field of Envoy's answer that the lab has otherwise.
pub fn differences(real: &Value, lab: &Value) -> String {
    let fields = real.as_object().unwrap().iter();
    let differing = fields.filter(|(name, value)| lab[name] != **value);
    let line = |(name, value)| format!("  {name}: Envoy {value}, lab {}\n", lab[name]);
    differing.map(line).collect()
}

fn listener((index, manager): (usize, &Value)) -> Value {
    let format = LOGGED.map(|(_, command)| command).join(" ") + "\n";
    let mut manager = manager.clone();
    let kind = "filters.network.http_connection_manager.v3.HttpConnectionManager";
    manager["@type"] = format!("{EXTENSIONS}.{kind}").into();
    manager["stat_prefix"] = "http".into();
    manager["http_filters"] = json!([{"name": "router", "typed_config": {
        "@type": format!("{EXTENSIONS}.filters.http.router.v3.Router"),
    }}]);
    manager["access_log"] = json!([{"name": "log", "typed_config": {
        "@type": format!("{EXTENSIONS}.access_loggers.stream.v3.StdoutAccessLog"),
        "log_format": {"text_format_source": {"inline_string": format}},
    }}]);
    json!({
        "name": format!("listener-{index}"),
        "address": loopback(0),
        "filter_chains": [{"filters": [{"name": "http", "typed_config": manager}]}],
    })
}

fn cluster(name: &str, port: u16) -> Value {
    json!({"name": name, "load_assignment": {
        "cluster_name": name,
        "endpoints": [{"lb_endpoints": [{"endpoint": {"address": loopback(port)}}]}],
    }})
}

/// What Envoy did, under the names of the lab's result.
fn seen(response: &Message, log_line: &str) -> Value {
    let mut result = json!({
        "status": response.status(),
        "responseHeaders": joined(response),
        "upstream": null,
    });
    for ((field, _), value) in LOGGED.iter().zip(log_line.split(' ')) {
        result[field] = match (*field, value) {
            ("route" | "cluster", "-") => Value::Null,
            _ => value.split('{').next().into(),
        };
    }
    if result["details"] == "via_upstream" {
        result["upstream"] = echoed(response);
    } else {
        result["body"] = response.body.as_str().into();
    }
    result
}

/// The request as the upstream saw it.
pub fn echoed(response: &Message) -> Value {
    let request = Message::read(&mut response.body.as_bytes()).unwrap();
    let line = request.first_line.strip_suffix(" HTTP/1.1").unwrap();
    let (method, path) = line.split_once(' ').unwrap();
    let (authority, headers) = (request.header("host"), joined(&request));
    json!({"method": method, "authority": authority, "path": path, "headers": headers})
}

fn joined(message: &Message) -> Map<String, Value> {
    let mut all = Map::new();
    for (name, value) in message.headers.iter().filter(|it| !is_incidental(&it.0)) {
        let value = match all.get(name).and_then(Value::as_str) {
            Some(earlier) => format!("{earlier},{value}"),
            None => value.clone(),
        };
        all.insert(name.clone(), value.into());
    }
    all
}

fn is_incidental(name: &str) -> bool {
    INCIDENTAL_HEADERS.split(' ').any(|it| it == name)
}
