//! Seeded edits to the files that a proxy subscribes to, good and bad.

use std::net::SocketAddr;

use serde_json::{Value, json};
use xds::Layer;

use crate::dice::Dice;
use crate::envoy::loopback;
use crate::pair::EXTENSIONS;

/// Each is also a path, which routes send to it. The last is static.
pub const CLUSTERS: [&str; 4] = ["a", "b", "c", "fixed"];
const LISTENERS: [&str; 3] = ["x", "y", "z"];
const TABLES: [&str; 2] = ["r", "s"];

pub struct Changes {
    dice: Dice,
    upstreams: Vec<u16>,
    doors: Vec<SocketAddr>,
    version: usize,
    /// What was last written, so that an update leaves most as it was.
    clusters: Vec<Value>,
    listeners: Vec<Value>,
}

impl Changes {
    pub fn new(seed: u64, upstreams: Vec<u16>, doors: Vec<SocketAddr>) -> Changes {
        let (dice, clusters, listeners) = (Dice::new(seed), Vec::new(), Vec::new());
        Changes {
            dice,
            upstreams,
            doors,
            version: 0,
            clusters,
            listeners,
        }
    }

    pub fn bootstrap(&self) -> Value {
        let fixed = json!({"name": "fixed", "load_assignment": assignment("fixed", &[loopback(self.upstreams[0])])});
        json!({
            "node": {"id": "test", "cluster": "test"},
            "static_resources": {"listeners": [], "clusters": [fixed]},
            "dynamic_resources": {"cds_config": source("cds"), "lds_config": source("lds")},
        })
    }

    /// Some files of endpoints and routes are missing at first.
    pub fn first_files(&mut self) -> Vec<(String, String)> {
        let mut files = vec![
            self.file("cds", Layer::Cluster, &[]),
            self.file("lds", Layer::Listener, &[]),
        ];
        files.extend((0..3).map(|_| self.endpoints()));
        files.extend((0..2).map(|_| self.routes()));
        files
    }

    /// A path and its new text.
    pub fn next(&mut self) -> (String, String) {
        let (path, text) = match self.dice.below(6) {
            0 | 1 => self.whole(Layer::Cluster),
            2 | 3 => self.whole(Layer::Listener),
            4 => self.endpoints(),
            _ => self.routes(),
        };
        let is_cut_short = self.dice.one_in(30);
        (
            path,
            text[..text.len() - usize::from(is_cut_short)].to_owned(),
        )
    }

    fn file(&mut self, name: &str, layer: Layer, resources: &[Value]) -> (String, String) {
        self.version += 1;
        let mut resources = resources.to_vec();
        for resource in &mut resources {
            resource["@type"] = format!("type.googleapis.com/{}", layer.message()).into();
        }
        let response =
            json!({"version_info": format!("v{}", self.version), "resources": resources});
        (path(name), response.to_string())
    }

    fn whole(&mut self, layer: Layer) -> (String, String) {
        let (file, names, mut all) = match layer {
            Layer::Cluster => ("cds", &CLUSTERS[..], self.clusters.clone()),
            _ => ("lds", &LISTENERS[..], self.listeners.clone()),
        };
        for _ in 0..self.dice.below(4) {
            let name = *self.dice.pick(names);
            if !self.dice.one_in(15) {
                all.retain(|it| it["name"] != name);
            }
            if !self.dice.one_in(5) {
                let new = match layer {
                    Layer::Cluster => self.cluster(name),
                    _ => self.listener(name),
                };
                all.insert(self.dice.below(all.len() + 1), new);
            }
        }
        let mut sent = all.clone();
        if let Some(victim) = sent.first_mut().filter(|_| self.dice.one_in(4)) {
            self.spoil(layer, victim);
        }
        *(if layer == Layer::Cluster {
            &mut self.clusters
        } else {
            &mut self.listeners
        }) = all;
        self.file(file, layer, &sent)
    }

    fn spoil(&mut self, layer: Layer, victim: &mut Value) {
        let manager = "/filter_chains/0/filters/0/typed_config";
        let malformed = assignment(
            "any",
            &[json!({"socket_address": {"address": "1.2.3", "port_value": 1}})],
        );
        match (layer, self.dice.below(5)) {
            (Layer::Cluster, 0) => victim["connect_timeout"] = "0s".into(),
            (Layer::Cluster, 1) => victim["connect_timeout"] = "soon".into(),
            (Layer::Cluster, 2) => victim["lb_policy"] = "FASTEST".into(),
            (Layer::Cluster, 3) => victim["colour"] = "red".into(),
            (Layer::Cluster, _) => {
                *victim = json!({"name": victim["name"], "load_assignment": malformed})
            }
            (_, 0) => victim["address"]["socket_address"]["port_value"] = 70000.into(),
            (_, 1) => victim["address"]["socket_address"]["address"] = "1.2.3".into(),
            (_, 2) => victim["filter_chains"] = json!([]),
            _ => victim.pointer_mut(manager).unwrap()["stat_prefix"] = "".into(),
        }
    }

    fn cluster(&mut self, name: &str) -> Value {
        let mut cluster = json!({"name": name, "connect_timeout": self.dice.word("5s 6s")});
        if self.dice.one_in(3) {
            cluster["load_assignment"] = self.assignment(name);
        } else {
            let service = if self.dice.one_in(5) { "a" } else { name };
            cluster["type"] = "EDS".into();
            cluster["eds_cluster_config"] =
                json!({"service_name": service, "eds_config": source(service)});
        }
        cluster
    }

    fn assignment(&mut self, name: &str) -> Value {
        let address = loopback(*self.dice.pick(&self.upstreams));
        assignment(name, &[address][..usize::from(!self.dice.one_in(5))])
    }

    fn endpoints(&mut self) -> (String, String) {
        let name = *self.dice.pick(&CLUSTERS[..3]);
        let resources = match self.dice.below(12) {
            0 => vec![],
            1 => vec![self.assignment("other")],
            2 => vec![self.assignment(name), self.assignment("other")],
            3 => vec![assignment(
                name,
                &[json!({"socket_address": {"address": "1.2.3", "port_value": 1}})],
            )],
            4 => vec![assignment(
                name,
                &[json!({"socket_address": {"address": "127.0.0.1", "port_value": 70000}})],
            )],
            _ => vec![self.assignment(name)],
        };
        self.file(name, Layer::Endpoint, &resources)
    }

    fn routes(&mut self) -> (String, String) {
        let name = *self.dice.pick(&TABLES);
        let resources = match self.dice.below(12) {
            0 => vec![],
            1 => vec![self.table("other")],
            2 => vec![self.table(name), self.table("other")],
            _ => vec![self.table(name)],
        };
        self.file(name, Layer::Route, &resources)
    }

    fn table(&mut self, name: &str) -> Value {
        let to =
            |it: &&str| json!({"match": {"prefix": format!("/{it}")}, "route": {"cluster": it}});
        let mut routes: Vec<_> = CLUSTERS[self.dice.below(3)..].iter().map(to).collect();
        let mut domains = vec!["*"];
        match self.dice.below(16) {
            0 => domains.push("*"),
            1 => routes[0]["match"] = json!({"safe_regex": {"regex": "("}}),
            2 => routes[0]["match"] = json!({}),
            _ => {}
        }
        let host = json!({"name": "all", "domains": domains, "routes": routes});
        let mut table = json!({"name": name, "virtual_hosts": [host]});
        if self.dice.one_in(3) {
            table["validate_clusters"] = self.dice.one_in(2).into();
        }
        table
    }

    fn listener(&mut self, name: &str) -> Value {
        let kind = "filters.network.http_connection_manager.v3.HttpConnectionManager";
        let router = json!({"@type": format!("{EXTENSIONS}.filters.http.router.v3.Router")});
        let mut manager = json!({
            "@type": format!("{EXTENSIONS}.{kind}"),
            "stat_prefix": self.dice.word("web api"),
            "http_filters": [{"name": "router", "typed_config": router}],
        });
        if self.dice.one_in(4) {
            manager["route_config"] = self.table("inline");
        } else {
            let table = *self.dice.pick(&TABLES);
            manager["rds"] = json!({"route_config_name": table, "config_source": source(table)});
        }
        let own = LISTENERS.iter().position(|it| *it == name).unwrap();
        let door = self.doors[if self.dice.one_in(6) {
            self.dice.below(3)
        } else {
            own
        }];
        json!({
            "name": name,
            "address": {"socket_address": {"address": door.ip(), "port_value": door.port()}},
            "per_connection_buffer_limit_bytes": self.dice.pick(&[32768, 32768, 32768, 65536]),
            "filter_chains": [{"filters": [{"name": "http", "typed_config": manager}]}],
        })
    }
}

fn path(name: &str) -> String {
    format!("./{name}.json")
}

fn source(name: &str) -> Value {
    json!({"path_config_source": {"path": path(name)}})
}

fn assignment(name: &str, addresses: &[Value]) -> Value {
    let endpoints: Vec<_> = addresses
        .iter()
        .map(|it| json!({"endpoint": {"address": it}}))
        .collect();
    json!({"cluster_name": name, "endpoints": [{"lb_endpoints": endpoints}]})
}
