//! Writes what a partial configuration lacks as ordinary Envoy YAML.

use std::collections::BTreeSet;

use translate::{BLACK_HOLE_CLUSTER, ClusterName, PASSTHROUGH_CLUSTER};
use xds::{Layer, Node, Snapshot};

use super::listeners;
use super::sum::Sum;

/// Where an assumed route table sends everything, and the table that leads to bare clusters.
const ASSUMED: &str = "assumed";
/// Beyond so many, clusters share one endpoint, so that the text stays short.
const MOST_WITH_OWN_ENDPOINTS: usize = 200;

const ISTIO_RUNTIME: &str = "layered_runtime:
  layers:
  - name: istio
    static_layer:
      re2.max_program_size.error_level: 32768
      envoy.reloadable_features.http_reject_path_with_fragment: false
";

pub(super) fn assume(sum: &Sum, ports: &BTreeSet<u16>) -> String {
    let snapshot = &sum.snapshot;
    let given: BTreeSet<_> = names(snapshot, Layer::Cluster).collect();
    let mut wanted = named_clusters(snapshot);
    if sum.lacks(Layer::Cluster) && wanted.is_empty() {
        wanted.extend(names(snapshot, Layer::Endpoint));
    }
    let is_istios = wanted
        .union(&given)
        .any(|it| ClusterName::parse(it).is_some());
    let (listeners, tables) = match sum.lacks(Layer::Listener) {
        true if snapshot.routes.is_empty() && snapshot.listeners.is_empty() => {
            way_in(wanted.union(&given).copied(), ports)
        }
        true => (listeners::for_tables(snapshot, ports), String::new()),
        false => (listeners::for_capture(snapshot), String::new()),
    };
    let catch_alls = missing_tables(sum);
    wanted.retain(|name| sum.lacks(Layer::Cluster) && !given.contains(name));
    if !catch_alls.is_empty() && !given.contains(ASSUMED) {
        wanted.insert(ASSUMED);
    }
    let (clusters, endpoints) = upstreams(sum, &wanted);
    let runtime = (is_istios && snapshot.bootstrap.is_none()).then_some(ISTIO_RUNTIME);
    let parts = [
        (
            "The runtime flags of Istio's bootstrap.",
            runtime.unwrap_or_default(),
        ),
        ("Listeners, for requests to come in by.", &listeners),
        (
            "Route tables that the input lacks.",
            &(tables + &catch_alls),
        ),
        ("Clusters that the input names but lacks.", &clusters),
        (
            "Endpoints. A dump has the real ones with /config_dump?include_eds.",
            &endpoints,
        ),
    ];
    let parts = parts.iter().filter(|(_, yaml)| !yaml.is_empty());
    let documents: Vec<_> = parts
        .map(|(what, yaml)| format!("# {what}\n{yaml}"))
        .collect();
    documents.join("---\n")
}

/// JSON's strings are YAML's too.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn names(snapshot: &Snapshot, layer: Layer) -> impl Iterator<Item = &str> {
    snapshot
        .layer(layer)
        .iter()
        .map(move |it| layer.name_of(it))
}

/// Those that routes and TCP proxies send to.
fn named_clusters(snapshot: &Snapshot) -> BTreeSet<&str> {
    let hosts = || snapshot.tables().flat_map(|it| it.each("virtual_hosts"));
    let routes = hosts().flat_map(|host| host.each("routes"));
    let actions = routes.filter_map(|route| route.get("route"));
    let proxies = snapshot.listeners.iter().flat_map(xds::terminals);
    let senders = actions
        .chain(proxies)
        .chain(hosts())
        .chain(snapshot.tables());
    senders
        .flat_map(clusters_of)
        .filter(|name| !name.is_empty())
        .collect()
}

fn clusters_of(sender: &Node) -> impl Iterator<Item = &str> {
    let shares = sender.each("weighted_clusters.clusters").iter();
    let mirrors = sender.each("request_mirror_policies").iter();
    let direct = mirrors.chain([sender]).filter_map(|it| it.text("cluster"));
    let names = direct.chain(shares.filter_map(|share| share.text("name")));
    names.map(|name| name.as_str())
}

/// A listener and a table in which each cluster has a host name.
fn way_in<'a>(clusters: impl Iterator<Item = &'a str>, ports: &BTreeSet<u16>) -> (String, String) {
    let mut taken = BTreeSet::new();
    let host = |cluster: &str| {
        let domain = match ClusterName::parse(cluster) {
            Some(ClusterName { host, subset, .. }) => format!("{subset}.{host}"),
            None => cluster.to_owned(),
        };
        let domain = domain.to_ascii_lowercase();
        let labels = domain.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
        let mut domain = labels
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join(".");
        while domain.is_empty() || !taken.insert(domain.clone()) {
            domain = format!("{}.{domain}", taken.len());
        }
        virtual_host(&domain, &domain, cluster)
    };
    let is_plumbing =
        |name: &str| name == BLACK_HOLE_CLUSTER || name.ends_with(PASSTHROUGH_CLUSTER);
    match clusters
        .filter(|name| !is_plumbing(name))
        .map(host)
        .collect::<String>()
    {
        none if none.is_empty() => Default::default(),
        hosts => (
            listeners::on_usual_ports(ASSUMED, ports),
            format!(
                "- name: {ASSUMED}\n  ignore_port_in_host_matching: true\n  virtual_hosts:\n{hosts}"
            ),
        ),
    }
}

fn missing_tables(sum: &Sum) -> String {
    let given: BTreeSet<_> = names(&sum.snapshot, Layer::Route).collect();
    let managers = sum.snapshot.listeners.iter().flat_map(xds::terminals);
    let wanted = managers.filter_map(|manager| manager.text("rds.route_config_name"));
    let missing = wanted.filter(|name| sum.lacks(Layer::Route) && !given.contains(name.as_str()));
    let table = |name: &smol_str::SmolStr| {
        let host = virtual_host("any", "*", ASSUMED);
        format!("- name: {}\n  virtual_hosts:\n{host}", quoted(name))
    };
    missing
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(table)
        .collect()
}

fn virtual_host(name: &str, domain: &str, cluster: &str) -> String {
    let [name, domain, cluster] = [name, domain, cluster].map(quoted);
    format!(
        "  - name: {name}\n    domains: [{domain}]\n    \
         routes: [{{match: {{prefix: /}}, route: {{cluster: {cluster}}}}}]\n"
    )
}

/// The `missing` clusters, and the endpoints of those and of the input's own.
fn upstreams(sum: &Sum, missing: &BTreeSet<&str>) -> (String, String) {
    let discovering = sum.snapshot.clusters.iter().filter_map(xds::assignment_of);
    let mut empty: BTreeSet<_> = discovering.filter(|_| sum.lacks(Layer::Endpoint)).collect();
    let mut clusters = String::new();
    for name in missing {
        let kind = match *name {
            BLACK_HOLE_CLUSTER => "STATIC",
            _ if name.ends_with(PASSTHROUGH_CLUSTER) || name.starts_with("inbound|") => {
                "ORIGINAL_DST, lb_policy: CLUSTER_PROVIDED"
            }
            _ => {
                if sum.lacks(Layer::Endpoint) || *name == ASSUMED {
                    empty.insert(name);
                }
                "EDS, eds_cluster_config: {eds_config: {ads: {}}}"
            }
        };
        clusters += &format!("- {{name: {}, type: {kind}}}\n", quoted(name));
    }
    (
        clusters,
        empty.into_iter().enumerate().map(assignment).collect(),
    )
}

fn assignment((index, cluster): (usize, &str)) -> String {
    let port = ClusterName::parse(cluster).map_or(8080, |name| name.port);
    let endpoint = |host| {
        let socket = format!("{{address: 10.255.{index}.{host}, port_value: {port}}}");
        format!("    - endpoint: {{address: {{socket_address: {socket}}}}}\n")
    };
    let endpoints = match index.cmp(&MOST_WITH_OWN_ENDPOINTS) {
        std::cmp::Ordering::Less => format!("\n  - lb_endpoints:\n{}{}", endpoint(1), endpoint(2)),
        std::cmp::Ordering::Equal => format!(" &shared\n  - lb_endpoints:\n{}", endpoint(1)),
        std::cmp::Ordering::Greater => " *shared\n".to_owned(),
    };
    format!(
        "- cluster_name: {}\n  endpoints:{endpoints}",
        quoted(cluster)
    )
}
