//! Writes assumed resources as a person would.

use super::LabelList;
use super::clients::{CLIENT, Client};
use super::gateways::{Gateway, GatewayPod, Server};
use super::services::{Service, Target};
use super::workloads::Deployment;

pub(super) fn service(service: &Service) -> String {
    let (name, namespace) = (scalar(&service.id.name), scalar(&service.id.namespace));
    let selector = flow(&service.selector);
    let protocol = service.protocol;
    let port = |Target { number, .. }: &Target| {
        format!("    - {{name: {protocol}-{number}, port: {number}}}\n")
    };
    let ports: String = service.targets.iter().map(port).collect();
    format!(
        "\
# The rules name this host, and the input has no Service.
apiVersion: v1
kind: Service
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  selector: {selector}
  ports:
{ports}"
    )
}

pub(super) fn deployment(deployment: &Deployment<'_>) -> String {
    let Service { id, targets, .. } = deployment.service;
    let (name, namespace) = (scalar(&deployment.name), scalar(&id.namespace));
    let service = scalar(&id.name);
    let serves = match deployment.subset {
        Some(subset) => format!("subset {subset} of {service}"),
        None => service.clone(),
    };
    let labels = flow(&deployment.labels);
    let ports: Vec<_> = targets.iter().map(container_port).collect();
    let ports = ports.join(", ");
    format!(
        "\
# Two ready pods for {serves}, as the input has no workload.
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  replicas: 2
  selector:
    matchLabels: {labels}
  template:
    metadata:
      labels: {labels}
    spec:
      serviceAccountName: {service}
      containers:
        - {{name: app, image: example/app, ports: [{ports}]}}
"
    )
}

fn container_port(Target { number, name }: &Target) -> String {
    match name {
        Some(name) => format!("{{name: {}, containerPort: {number}}}", scalar(name)),
        None => format!("{{containerPort: {number}}}"),
    }
}

pub(super) fn client(client: &Client<'_>) -> String {
    let namespace = scalar(client.namespace);
    let labels = match client.labelled {
        true => format!("  labels: {{app: {CLIENT}}}\n"),
        false => String::new(),
    };
    format!(
        "\
# Requests start here, and pass through this pod's sidecar.
apiVersion: v1
kind: Pod
metadata:
  name: {CLIENT}
  namespace: {namespace}
{labels}spec:
  serviceAccountName: {CLIENT}
  containers:
    - {{name: app, image: example/app}}
    - {{name: istio-proxy, image: auto}}
"
    )
}

pub(super) fn gateway(gateway: &Gateway) -> String {
    let (name, namespace) = (scalar(&gateway.id.name), scalar(&gateway.id.namespace));
    let selector = flow(&gateway.selector);
    let servers: String = gateway.servers.iter().map(server).collect();
    format!(
        "\
# The rules name this Gateway, and the input has none.
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  selector: {selector}
  servers:
{servers}"
    )
}

fn server(
    Server {
        port,
        protocol,
        hosts,
    }: &Server,
) -> String {
    let hosts: Vec<_> = hosts.iter().map(|host| scalar(host)).collect();
    let (hosts, capitals) = (hosts.join(", "), protocol.to_ascii_uppercase());
    let tls = match protocol.as_str() {
        "tls" => "      tls: {mode: PASSTHROUGH}\n",
        _ => "",
    };
    let port = format!("{{number: {port}, name: {protocol}-{port}, protocol: {capitals}}}");
    format!("    - port: {port}\n      hosts: [{hosts}]\n{tls}")
}

pub(super) fn gateway_pod(pod: &GatewayPod) -> String {
    let ports: Vec<_> = pod.targets.iter().map(container_port).collect();
    let ports = match ports.join(", ") {
        none if none.is_empty() => none,
        some => format!(", ports: [{some}]"),
    };
    let pod = proxy_pod(&pod.id.name, &pod.id.namespace, &flow(&pod.labels), &ports);
    format!("# A gateway is a proxy with no app. A Gateway picks it by its labels.\n{pod}")
}

/// `labels` is a flow mapping, and `ports` is empty or the container's last field with its comma.
pub(super) fn proxy_pod(name: &str, namespace: &str, labels: &str, ports: &str) -> String {
    let (name, namespace) = (scalar(name), scalar(namespace));
    format!(
        "\
apiVersion: v1
kind: Pod
metadata:
  name: {name}
  namespace: {namespace}
  labels: {labels}
spec:
  serviceAccountName: {name}
  containers:
    - {{name: istio-proxy, image: auto{ports}}}
"
    )
}

pub(super) fn gateway_service(pod: &GatewayPod) -> String {
    let (name, namespace) = (scalar(&pod.id.name), scalar(&pod.id.namespace));
    let selector = flow(&pod.labels);
    let mut ports = String::new();
    for (port, protocol) in &pod.ports {
        // Istio's gateways do not run as root, and so listen above 1024.
        let target = if matches!(port, 80 | 443) {
            port + 8000
        } else {
            *port
        };
        let name = scalar(&format!("{protocol}-{port}"));
        ports += &format!("    - {{name: {name}, port: {port}, targetPort: {target}}}\n");
    }
    format!(
        "\
# Clients outside the cluster call this Service. A Gateway's ports are its ports.
apiVersion: v1
kind: Service
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  type: LoadBalancer
  selector: {selector}
  ports:
{ports}"
    )
}

pub(super) fn flow(labels: &LabelList) -> String {
    let pairs = labels.iter();
    let pairs: Vec<_> = pairs
        .map(|(key, value)| format!("{}: {}", scalar(key), scalar(value)))
        .collect();
    format!("{{{}}}", pairs.join(", "))
}

/// Any text, written so that YAML 1.1 reads it back as that string.
pub(super) fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_tame = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(is_tame)
        && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain {
        return text.to_owned();
    }
    let escaped = text.chars().map(|c| match is_tame(c) || c == '*' {
        true => c.to_string(),
        false => format!("\\U{:08x}", u32::from(c)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
