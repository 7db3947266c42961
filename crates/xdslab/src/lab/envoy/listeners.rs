//! The listeners that a partial configuration needs, as YAML.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, SocketAddrV4};

use translate::OUTBOUND_CAPTURE_PORT;
use xds::{Layer, Node, Snapshot};

use super::assume::quoted;

const FIRST_SPARE_PORT: u16 = 10000;

/// One for each table that no listener uses, on the port that its name or its domains give.
pub(super) fn for_tables(snapshot: &Snapshot, ports: &BTreeSet<u16>) -> String {
    let listeners = || snapshot.listeners.iter();
    let used: BTreeSet<_> = listeners()
        .flat_map(xds::terminals)
        .filter_map(xds::table_of)
        .collect();
    let unused = snapshot.routes.iter();
    let unused: Vec<_> = unused
        .filter(|it| !used.contains(Layer::Route.name_of(it)))
        .collect();
    let own = listeners().filter_map(xds::listener_address);
    let mut taken: BTreeSet<_> = own.map(|at| anywhere(at.port())).collect();
    let mut spare = (FIRST_SPARE_PORT..=u16::MAX).map(anywhere);
    let mut yaml = String::new();
    for table in &unused {
        let mut places = places(table, if unused.len() == 1 { Some(ports) } else { None });
        places.retain(|place| taken.insert(*place));
        if places.is_empty() {
            places.extend(spare.find(|place| taken.insert(*place)));
        }
        yaml.extend(
            places
                .iter()
                .map(|at| listener(*at, Layer::Route.name_of(table))),
        );
    }
    yaml
}

/// On port 80, and wherever requests go.
pub(super) fn on_usual_ports(table: &str, ports: &BTreeSet<u16>) -> String {
    let ports = ports | &BTreeSet::from([80]);
    ports
        .into_iter()
        .map(|port| listener(anywhere(port), table))
        .collect()
}

/// A sidecar's listeners bind no port: one that captures connections hands them on.
pub(super) fn for_capture(snapshot: &Snapshot) -> String {
    let listeners = || snapshot.listeners.iter();
    let is_needed = listeners().any(|it| it.flag("bind_to_port") == Some(false))
        && !listeners().any(|it| it.flag("use_original_dst") == Some(true));
    if !is_needed {
        return String::new();
    }
    let head = head("virtualOutbound", anywhere(OUTBOUND_CAPTURE_PORT));
    format!("{head}  use_original_dst: true\n  traffic_direction: OUTBOUND\n")
}

/// Istio names a table `9080`, `http.8080`, or `HOST:9080` if it is for one ClusterIP.
fn places(table: &Node, asked: Option<&BTreeSet<u16>>) -> Vec<SocketAddrV4> {
    let name = Layer::Route.name_of(table);
    let hosts = table.each("virtual_hosts").iter();
    let domains = hosts
        .flat_map(|host| host.each("domains"))
        .filter_map(Node::as_text);
    let port = |text: &str| text.parse().ok().filter(|port: &u16| *port > 0);
    if let Some(port) = name.rsplit([':', '.']).next().and_then(port) {
        let mut ips = domains.filter_map(|domain| domain.parse().ok());
        let ip = ips.next().filter(|_| name.contains(':'));
        return vec![SocketAddrV4::new(ip.unwrap_or(Ipv4Addr::UNSPECIFIED), port)];
    }
    let mut ports: BTreeSet<_> = domains
        .filter_map(|it| port(it.rsplit_once(':')?.1))
        .collect();
    if let Some(asked) = asked {
        ports.extend(asked.iter().chain(&[80]));
    }
    ports.into_iter().map(anywhere).collect()
}

fn anywhere(port: u16) -> SocketAddrV4 {
    SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, port)
}

fn head(name: &str, at: SocketAddrV4) -> String {
    let (ip, port) = (at.ip(), at.port());
    format!(
        "- name: {name}\n  address: {{socket_address: {{address: {ip}, port_value: {port}}}}}\n"
    )
}

fn listener(at: SocketAddrV4, table: &str) -> String {
    const FILTERS: &str = "type.googleapis.com/envoy.extensions.filters";
    let (head, table) = (
        head(&format!("{}_{}", at.ip(), at.port()), at),
        quoted(table),
    );
    format!(
        r#"{head}  filter_chains:
  - filters:
    - name: envoy.filters.network.http_connection_manager
      typed_config:
        "@type": {FILTERS}.network.http_connection_manager.v3.HttpConnectionManager
        stat_prefix: assumed
        rds: {{route_config_name: {table}, config_source: {{ads: {{}}}}}}
        http_filters:
        - name: envoy.filters.http.fault
          typed_config: {{"@type": {FILTERS}.http.fault.v3.HTTPFault}}
        - name: envoy.filters.http.cors
          typed_config: {{"@type": {FILTERS}.http.cors.v3.Cors}}
        - name: envoy.filters.http.router
          typed_config: {{"@type": {FILTERS}.http.router.v3.Router}}
"#
    )
}
