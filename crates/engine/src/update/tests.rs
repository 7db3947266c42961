//! Updates in; answers, stats and states out. Each test follows what Envoy 1.38.3 was seen to do.

use std::time::Duration;

use xds::{Layer, Snapshot, State};

use crate::*;
use Layer::{Cluster, Endpoint, Listener, Route, Secret};

const MANAGER: &str = "type.googleapis.com/envoy.extensions.filters.network.\
    http_connection_manager.v3.HttpConnectionManager";
const SLOW: &str = "{ads: {}, initial_fetch_timeout: 3s}";

/// An endpoint answers with its port as the status.
struct Apps;

impl Upstream for Apps {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let Address::Ip(address) = dispatch.endpoint else {
            panic!("apps have IP addresses")
        };
        Answer {
            reply: Reply::Response(Response::new(address.port())),
            ended: dispatch.now,
        }
    }
}

fn endpoints(name: &str, ports: &[u16]) -> String {
    let one = |port| {
        format!(
            "{{endpoint: {{address: {{socket_address: {{address: 10.0.0.1, port_value: {port}}}}}}}}}"
        )
    };
    let all: Vec<_> = ports.iter().map(one).collect();
    format!(
        "cluster_name: {name}, endpoints: [{{lb_endpoints: [{}]}}]",
        all.join(", ")
    )
}

fn inline(name: &str, port: u16) -> String {
    format!(
        "name: {name}, load_assignment: {{{}}}",
        endpoints(name, &[port])
    )
}

fn eds(source: &str) -> String {
    format!("name: a, type: EDS, eds_cluster_config: {{eds_config: {source}}}")
}

/// The second route is never tried.
fn table(name: &str, cluster: &str) -> String {
    let first = format!("{{match: {{prefix: /}}, route: {{cluster: {cluster}}}}}");
    let second = "{match: {prefix: /}, direct_response: {status: 418}}";
    format!(
        "name: {name}, virtual_hosts: [{{name: all, domains: ['*'], routes: [{first}, {second}]}}]"
    )
}

fn listener(port: u32, routes: &str) -> String {
    let manager = format!(
        "'@type': {MANAGER}, stat_prefix: web, http_filters: [{{name: envoy.filters.http.router}}], {routes}"
    );
    let address = format!("{{socket_address: {{address: 0.0.0.0, port_value: {port}}}}}");
    format!(
        "name: l{port}, address: {address}, filter_chains: [{{filters: [{{name: http, typed_config: {{{manager}}}}}]}}]"
    )
}

fn rds(port: u32, name: &str, source: &str) -> String {
    listener(
        port,
        &format!("rds: {{route_config_name: {name}, config_source: {source}}}"),
    )
}

fn path(name: &str) -> String {
    format!("{{path_config_source: {{path: {name}}}}}")
}

fn malformed(text: &str) -> String {
    text.replace("10.0.0.1", "1.2.3")
}

fn bad_regex(text: &str) -> String {
    text.replacen("prefix: /", "safe_regex: {regex: '('}", 1)
}

fn node(message: &str, fields: &str) -> xds::Node {
    xds::read(&source::parse(&format!("{{{fields}}}")).unwrap(), message).0
}

fn file(layer: Layer, version: &str, resources: &[&str]) -> File {
    let typed = |it: &&str| format!("{{'@type': type.googleapis.com/{}, {it}}}", layer.message());
    let all: Vec<_> = resources.iter().map(typed).collect();
    let text = format!(
        "{{version_info: {version}, resources: [{}]}}",
        all.join(", ")
    );
    File::read(&source::parse(&text).unwrap())
}

/// Port 80 has the table `r`, which leads to the cluster `a`, which answers 200.
fn running() -> Proxy {
    let one = |layer: Layer, text: String| vec![node(layer.message(), &text)];
    let snapshot = Snapshot {
        listeners: one(Listener, rds(80, "r", SLOW)),
        routes: one(Route, table("r", "a")),
        clusters: one(Cluster, eds(SLOW)),
        endpoints: one(Endpoint, endpoints("a", &[200])),
        ..Snapshot::default()
    };
    Proxy::new(&snapshot).unwrap().with_version("v0")
}

impl Proxy {
    fn takes(&self, layer: Layer, version: &str, resources: &[&str]) -> bool {
        let resources = resources
            .iter()
            .map(|it| node(layer.message(), it))
            .collect();
        self.update(
            Update {
                layer,
                version: version.into(),
                resources,
            },
            Duration::ZERO,
        )
        .is_ok()
    }

    fn reads(&self, path: &str, layer: Layer, resources: &[&str]) -> bool {
        self.replace_file(path, &file(layer, "v9", resources), Duration::ZERO)
            .is_ok()
    }

    fn get(&self, port: u16) -> String {
        let (source, destination) = (([10, 0, 0, 9], 40000).into(), ([10, 0, 0, 2], port).into());
        let call = Call {
            connection: &Connection {
                source,
                destination,
                captured_to: None,
                tls: None,
            },
            payload: &Payload::Http(Request::new("GET", "shop", "/", Headers::default())),
            now: Duration::ZERO,
            deadline: None,
            dice: Dice::new(1, 0),
            trace: false,
        };
        let handled = self.handle(call, &mut Apps);
        match handled.answer.reply {
            Reply::Refused => "refused".into(),
            reply => format!("{} {}", reply.status(), handled.log.flags).replace(" -", ""),
        }
    }

    /// Takes pairs such as `cds.update_success=2`, where a name may lack its start.
    #[track_caller]
    fn counts(&self, wanted: &str) {
        let stats = self.stats();
        for (name, count) in wanted.split(' ').filter_map(|it| it.split_once('=')) {
            let found = stats.iter().find(|it| it.0.ends_with(name));
            assert_eq!(
                found.map_or(0, |it| it.1).to_string(),
                count,
                "{name} in {stats:?}"
            );
        }
    }

    fn states(&self, layer: Layer) -> String {
        let held = self
            .dump()
            .resources
            .into_iter()
            .filter(|it| it.layer == layer);
        let line = |it: xds::Held| {
            format!(
                "{} {:?} {}",
                layer.name_of(&it.resource),
                it.state,
                it.version
            )
        };
        held.map(line).collect::<Vec<_>>().join(", ")
    }

    fn version(&self, subscription: &str) -> String {
        self.versions()
            .iter()
            .find(|it| it.0.contains(subscription))
            .unwrap()
            .1
            .to_string()
    }
}

#[test]
fn a_proxy_at_rest_shows_no_update_counters() {
    let proxy = running();
    assert_eq!(proxy.states(Cluster), "a Active v0");
    assert_eq!(proxy.stats(), []);
    assert!(proxy.takes(Cluster, "v1", &[&eds(SLOW)]));
    proxy.counts("cds.update_success=2 lds.update_success=1 cluster_added=1");
}

#[test]
fn a_route_may_name_a_cluster_that_has_not_arrived_or_has_gone() {
    let proxy = running();
    assert!(proxy.takes(Route, "v1", &[&table("r", "b")]));
    assert_eq!(proxy.get(80), "503 NC");
    proxy.counts("rds.r.update_success=2 rds.r.config_reload=2 http.web.no_cluster=1");
    assert!(proxy.takes(Cluster, "v2", &[&eds(SLOW), &inline("b", 201)]));
    assert_eq!(proxy.get(80), "201");
    assert!(proxy.takes(Cluster, "v3", &[]));
    assert_eq!(proxy.get(80), "503 NC");
    proxy.counts("cds.update_success=3 cluster_removed=2 active_clusters=0");
}

#[test]
fn validation_wants_a_cluster_that_is_at_least_warming() {
    let proxy = running();
    let strict = table("r", "b") + ", validate_clusters: true";
    assert!(!proxy.takes(Route, "v1", &[&strict]));
    let own = listener(80, &format!("route_config: {{{}}}", table("t", "b")));
    assert!(!proxy.takes(Listener, "v2", &[&own]));
    proxy.counts("rds.r.update_rejected=1 lds.update_rejected=1");
    assert!(proxy.takes(Cluster, "v3", &[&eds(SLOW).replace("name: a", "name: b")]));
    assert!(proxy.takes(Route, "v4", &[&strict]));
}

#[test]
fn endpoints_from_a_file() {
    let (proxy, cluster) = (running().with_files(Vec::new()), eds(&path("e")));
    assert!(proxy.takes(Cluster, "v1", &[]));
    assert!(!proxy.takes(Cluster, "v2", &[&cluster]));
    assert_eq!(proxy.get(80), "503 NC");
    assert!(proxy.reads("e", Endpoint, &[]) && proxy.takes(Cluster, "v3", &[&cluster]));
    assert_eq!(proxy.get(80), "503 UH");
    proxy.counts("a.update_empty=1 a.update_success=1 a.upstream_cx_none_healthy=1");
    for (resources, is_accepted, answer) in [
        (&[&*endpoints("a", &[201])][..], true, "201"),
        (&[], true, "201"),
        (&[&malformed(&endpoints("a", &[202]))], false, "201"),
        (&["cluster_name: a, endpoints: []"], true, "503 UH"),
    ] {
        assert_eq!(proxy.reads("e", Endpoint, resources), is_accepted);
        assert_eq!(proxy.get(80), answer);
    }
    proxy.counts("cluster.a.update_rejected=1");
}

#[test]
fn a_cluster_warms_until_its_endpoints_come_or_time_is_up() {
    let (proxy, changed) = (running(), eds(SLOW) + ", connect_timeout: 1s");
    assert!(proxy.takes(Cluster, "v1", &[&changed]));
    assert_eq!(proxy.get(80), "200");
    assert_eq!(proxy.states(Cluster), "a Active v0, a Warming v1");
    assert_eq!(proxy.awaited(Endpoint), ["a"]);
    assert!(proxy.takes(Endpoint, "v2", &[&endpoints("a", &[201])]));
    assert_eq!(
        (proxy.get(80), proxy.states(Cluster)),
        ("201".into(), "a Active v1".into())
    );

    assert!(proxy.takes(Cluster, "v3", &[]) && proxy.takes(Cluster, "v4", &[&changed]));
    proxy.tick(Duration::from_millis(2999));
    assert_eq!(proxy.get(80), "503 NC");
    assert_eq!(proxy.active().clusters, []);
    proxy.counts("cds.update_success=4 warming_clusters=1");
    proxy.tick(Duration::from_secs(3));
    assert_eq!(proxy.get(80), "503 UH");
    proxy.counts("a.init_fetch_timeout=1 warming_clusters=0");
}

#[test]
fn a_changed_cluster_that_times_out_loses_its_endpoints() {
    let proxy = running();
    assert!(proxy.takes(
        Cluster,
        "v1",
        &[&eds("{api_config_source: {api_type: REST}}")]
    ));
    assert_eq!(proxy.next_tick(), Some(Duration::from_secs(15)));
    proxy.tick(Duration::from_secs(15));
    assert_eq!(proxy.get(80), "503 UH");
}

#[test]
fn routes_from_a_file() {
    let (proxy, reader) = (running().with_files(Vec::new()), rds(81, "s", &path("s")));
    assert!(!proxy.takes(Listener, "v1", &[&reader]));
    assert_eq!(proxy.get(81), "refused");
    assert!(proxy.reads("s", Route, &[]) && proxy.takes(Listener, "v2", &[&reader]));
    assert_eq!(proxy.get(81), "404 NR");
    proxy.counts("rds.s.update_empty=1 rds.s.update_success=1");
    assert!(proxy.reads("s", Route, &[&table("s", "a")]));
    let other = table("s", "b");
    for resources in [
        &[&*bad_regex(&other)][..],
        &[&other.replace("'*'", "'*', '*'")],
        &[&table("t", "b")],
        &[&other, &table("t", "b")],
    ] {
        assert!(!proxy.reads("s", Route, resources));
        assert_eq!(proxy.get(81), "200");
    }
    proxy.counts("rds.s.update_rejected=4");
    assert!(proxy.reads("t", Route, &[&bad_regex(&table("t", "a"))]));
    assert!(proxy.takes(Listener, "v3", &[&rds(81, "t", &path("t"))]));
    assert_eq!(proxy.get(81), "404 NR");
}

#[test]
fn a_listener_warms_until_its_routes_come_or_time_is_up() {
    let proxy = running();
    assert!(proxy.takes(Listener, "v1", &[&rds(80, "s", SLOW), &rds(81, "s", SLOW)]));
    assert_eq!([proxy.get(80), proxy.get(81)], ["200", "refused"]);
    assert_eq!(proxy.awaited(Route), ["s"]);
    proxy.counts("lds.update_success=2 total_listeners_warming=2");
    proxy.tick(Duration::from_secs(3));
    assert_eq!([proxy.get(80), proxy.get(81)], ["404 NR", "404 NR"]);
    proxy.counts("rds.s.init_fetch_timeout=1");
}

#[test]
fn at_start_one_waiting_listener_holds_back_all() {
    let proxy = Proxy::new(&Snapshot::default())
        .unwrap()
        .starting(Duration::ZERO);
    assert!(proxy.takes(Cluster, "v1", &[&inline("a", 200)]) && !proxy.is_ready());
    assert!(proxy.takes(Listener, "v1", &[&rds(80, "r", SLOW), &rds(81, "s", SLOW)]));
    assert!(proxy.takes(Route, "v1", &[&table("r", "a")]) && !proxy.is_ready());
    assert_eq!(proxy.get(80), "refused");
    assert!(proxy.takes(Route, "v1", &[&table("s", "a")]) && proxy.is_ready());
    assert_eq!(proxy.get(80), "200");
}

#[test]
fn how_much_of_a_faulty_file_of_clusters_applies() {
    let bootstrap = format!("dynamic_resources: {{cds_config: {}}}", path("c"));
    let bootstrap = Some(node(xds::BOOTSTRAP, &bootstrap));
    let changed = inline("a", 201);
    let with = |field| format!("{changed}, {field}");
    let (before, partly) = ("a Active v1, b Active v1", "a Active v1, c Active v9");
    let wholly = "a Active v9, c Active v9";
    for (faulty, counts, states, versions) in [
        (
            with("connect_timeout: soon"),
            "update_failure=1",
            before,
            ["v1", "v1"],
        ),
        (
            with("connect_timeout: 0s"),
            "update_rejected=1",
            before,
            ["v1", "v1"],
        ),
        (
            malformed(&changed),
            "update_rejected=1 cluster_modified=1",
            partly,
            ["v1", "v9"],
        ),
        (
            malformed(&inline("d", 200)),
            "cluster_added=4",
            "c Active v9",
            ["v1", "v9"],
        ),
        (
            inline("c", 202),
            "update_rejected=1",
            "c Active v9",
            ["v1", "v9"],
        ),
        (
            with("colour: red"),
            "dynamic_unknown_fields=1",
            wholly,
            ["v9", "v9"],
        ),
        (
            with("lb_policy: FASTEST"),
            "cds.update_success=2",
            wholly,
            ["v9", "v9"],
        ),
    ] {
        let first = file(Cluster, "v1", &[&inline("a", 200), &inline("b", 200)]);
        let proxy = Proxy::new(&Snapshot {
            bootstrap: bootstrap.clone(),
            ..Snapshot::default()
        });
        let proxy = proxy
            .unwrap()
            .with_files(vec![("c".into(), first)])
            .starting(Duration::ZERO);
        proxy.reads("c", Cluster, &[&inline("c", 200), &faulty]);
        proxy.counts(counts);
        assert_eq!(proxy.states(Cluster), states, "{faulty}");
        assert_eq!(
            [&*proxy.version("cds"), &proxy.dump().clusters_version],
            versions
        );
    }
}

#[test]
fn the_first_of_two_clusters_with_one_name_is_used() {
    let proxy = running();
    assert!(!proxy.takes(Cluster, "v1", &[&inline("a", 201), &inline("a", 202)]));
    assert_eq!(proxy.get(80), "201");
}

#[test]
fn a_listener_that_fails_to_build_keeps_its_old_version_and_an_error_state() {
    let (proxy, good) = (running(), rds(81, "r", SLOW));
    assert!(!proxy.takes(Listener, "v1", &[&good, &rds(70000, "r", SLOW)]));
    assert_eq!(proxy.states(Listener), "l80 Active v0");
    let nameless_stats = rds(80, "r", SLOW).replace("stat_prefix: web", "stat_prefix: ''");
    assert!(!proxy.takes(Listener, "v2", &[&good, &nameless_stats]));
    assert_eq!([proxy.get(80), proxy.get(81)], ["200", "200"]);
    let section = &proxy.dump().to_json()["configs"][3];
    assert_eq!(
        (&section["version_info"], proxy.version("lds")),
        (&"v2".into(), "v0".into())
    );
    let listeners = section["dynamic_listeners"].as_array().unwrap().iter();
    let failed = listeners.filter(|it| it["error_state"]["details"].is_string());
    assert_eq!(
        failed.map(|it| it["name"].as_str()).collect::<Vec<_>>(),
        [Some("l80"), None]
    );

    assert!(proxy.takes(Listener, "v3", &[&good]));
    assert_eq!(proxy.dump().failures, []);
    assert_eq!(proxy.states(Listener), "l81 Active v2, l80 Draining v0");
    assert_eq!(proxy.get(80), "refused");
    proxy.tick(Duration::from_secs(600));
    assert_eq!(proxy.states(Listener), "l81 Active v2");
}

#[test]
fn a_resource_keeps_the_version_in_which_it_last_changed() {
    let proxy = running();
    assert!(
        proxy.takes(Cluster, "v1", &[&eds(SLOW)]) && proxy.takes(Route, "v1", &[&table("r", "a")])
    );
    assert_eq!(
        [proxy.states(Cluster), proxy.states(Route)],
        ["a Active v0", "r Active v0"]
    );
    assert_eq!([proxy.version("cds"), proxy.version("rds")], ["v1", "v1"]);
    assert!(proxy.takes(
        Listener,
        "v1",
        &[&(rds(80, "r", SLOW).replace("web", "api"))]
    ));
    assert_eq!(proxy.states(Listener), "l80 Active v0");
    proxy.counts("rds.r.update_success=2 rds.r.config_reload=1 listener_in_place_updated=1");
    let endpoints = &proxy.dump().to_json()["configs"][2]["dynamic_endpoint_configs"][0];
    assert!(endpoints["endpoint_config"].is_object() && endpoints["version_info"].is_null());
}

#[test]
fn an_unchanged_cluster_keeps_its_turn_and_its_ejections() {
    let ejecting =
        eds(SLOW) + ", outlier_detection: {consecutive_5xx: 1, max_ejection_percent: 50}";
    let proxy = running();
    assert!(proxy.takes(Cluster, "v1", &[&ejecting]));
    assert!(proxy.takes(Endpoint, "v1", &[&endpoints("a", &[200, 500])]));
    let first = proxy.get(80);
    assert!(proxy.takes(Cluster, "v2", &[&ejecting, &inline("b", 200)]));
    assert_ne!(proxy.get(80), first);
    assert!(proxy.takes(Endpoint, "v3", &[&endpoints("a", &[500, 201])]));
    assert_eq!([proxy.get(80), proxy.get(80)], ["201", "201"]);
}

#[test]
fn a_listener_waits_for_its_secret_and_extensions_are_listed() {
    let context =
        "type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext";
    let secret = "{tls_certificate_sds_secret_configs: [{name: key, sds_config: {ads: {}}}]}";
    let socket = format!(
        "transport_socket: {{name: tls, typed_config: {{'@type': {context}, common_tls_context: {secret}}}}}"
    );
    let secure = rds(443, "r", SLOW).replace("[{filters:", &format!("[{{{socket}, filters:"));
    let proxy = running().with_only_secrets(&[]);
    assert!(proxy.takes(Listener, "v1", &[&secure]));
    assert_eq!(
        (proxy.awaited(Secret), proxy.get(443)),
        (vec!["key".into()], "refused".into())
    );
    assert!(proxy.takes(Secret, "v2", &["name: key"]));
    assert_eq!(proxy.states(Secret), "key Active v2");
    assert_eq!(proxy.dump().each(Listener, State::Active).count(), 1);
    proxy.update_extensions("v3", &[node(xds::EXTENSION_CONFIG, "name: plugin")]);
    assert_eq!(
        proxy.dump().to_json()["configs"][2]["ecds_filters"][0]["version_info"],
        "v3"
    );
}

#[test]
fn no_update_touches_a_static_resource() {
    let bootstrap = node(
        xds::BOOTSTRAP,
        &format!("static_resources: {{clusters: [{{{}}}]}}", inline("a", 200)),
    );
    let clusters = bootstrap.each("static_resources.clusters").to_vec();
    let proxy = Proxy::new(&Snapshot {
        bootstrap: Some(bootstrap),
        clusters,
        ..Snapshot::default()
    })
    .unwrap();
    assert!(proxy.takes(Cluster, "v1", &[&inline("a", 201)]) && proxy.takes(Cluster, "v2", &[]));
    assert_eq!(proxy.states(Cluster), "a Static ");
    assert!(proxy.dump().to_json()["configs"][1]["static_clusters"].is_array());
}
