//! Runs an exported bootstrap, and compares its routing with that of the mesh it came from.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde_json::Value;
use xdslab::{Lab, Scenario};

use crate::envoy::{self, Envoy};
use crate::http::{self, Client, Probe};
use crate::pair::echoed;

const MESH: &str = include_str!("mesh.yaml");

/// A path, its `end-user`, and how the request ends: its status, flags, route and workload.
const CASES: [(&str, &str, &str); 7] = [
    ("/", "jason", "200 - jason default/reviews-v2"),
    ("/", "ann", "200 - default default/reviews-v1"),
    ("/old/1?q", "ann", "200 - rewritten default/reviews-v2"),
    ("/typo", "ann", "503 NC typo -"),
    ("/fault", "ann", "418 FI fault -"),
    ("/moved", "ann", "301 - moved -"),
    ("/x/../moved", "ann", "301 - moved -"),
];

#[test]
fn an_exported_bootstrap_routes_as_its_mesh_does() {
    let Some(program) = envoy::program() else {
        return;
    };
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", MESH));
    let exported = lab.config(None).unwrap().to_bootstrap();
    let (comments, json) = exported.split_at(exported.find("\n{").unwrap() + 1);
    let (mut bootstrap, mut mocks) = (json.parse::<Value>().unwrap(), BTreeMap::new());
    serve_endpoints(&mut bootstrap["static_resources"]["clusters"], &mut mocks);
    let mut envoy = Envoy::start(&program, comments, bootstrap);
    let mut client = Client::default();
    for (index, (path, user, ending)) in CASES.into_iter().enumerate() {
        let mut probe = Probe::get(envoy.ports[0], "reviews", path);
        probe.headers.push(("end-user".to_owned(), user.to_owned()));
        let response = client.send(&probe);
        let log = envoy.log(index + 1).remove(index);
        let words = log
            .split(' ')
            .skip(1)
            .map(|it| it.rsplit('=').next().unwrap());
        let [status, flags, route, cluster, endpoint] = words.collect::<Vec<_>>()[..] else {
            panic!("the log has {log}");
        };
        let workload = workload_at(endpoint, comments).unwrap_or("-");
        assert_eq!(format!("{status} {flags} {route} {workload}"), ending);

        let own = lab.send(&probe.for_lab("reviews")).unwrap().to_json();
        assert_eq!(own["status"], response.status(), "{path}");
        assert_eq!(own["route"], route, "{path}");
        assert_eq!(own["cluster"].as_str().unwrap_or("-"), cluster, "{path}");
        if response.status() == 200 {
            assert_eq!(own["upstream"]["path"], echoed(&response)["path"]);
        }
    }
}

/// Starts a mock on each endpoint's address. Only the port changes, to a free one.
fn serve_endpoints(config: &mut Value, mocks: &mut BTreeMap<String, SocketAddr>) {
    if let Some(socket) = config.get_mut("socket_address") {
        let ip = socket["address"].as_str().unwrap().to_owned();
        assert!(ip.starts_with("127."), "{ip} is not loopback");
        let start = |ip: &String| http::echo(ip.parse().unwrap());
        socket["port_value"] = mocks.entry(ip).or_insert_with_key(start).port().into();
    }
    match config {
        Value::Array(items) => items.iter_mut().for_each(|it| serve_endpoints(it, mocks)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|it| serve_endpoints(it, mocks)),
        _ => {}
    }
}

/// What the export's comments say that an endpoint stands for.
fn workload_at<'a>(endpoint: &str, comments: &'a str) -> Option<&'a str> {
    let start = format!("#   {}:", endpoint.split_once(':')?.0);
    let line = comments.lines().find(|line| line.starts_with(&start))?;
    line.rsplit(' ').next()
}
