//! Times a table of 1,000 routes in the lab and in Envoy.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::dice::Dice;
use crate::envoy;
use crate::http::Probe;
use crate::pair::{Pair, differences};

const ROUTES: usize = 1_000;
const REQUESTS: usize = 10_000;

/// Of ten routes, four match by prefix, three by path, two also by header, and one by regex.
fn route(index: usize) -> Value {
    let path = format!("/service-{index}/items");
    let header = json!({"name": "x-tenant", "string_match": {"exact": "shop"}});
    let matcher = match index % 10 {
        0..4 => json!({"prefix": path}),
        4..7 => json!({"path": format!("{path}/7")}),
        7..9 => json!({"prefix": path, "headers": [header]}),
        _ => json!({"safe_regex": {"regex": format!("{path}/[0-9]+")}}),
    };
    json!({"name": format!("r{index}"), "match": matcher, "route": {"cluster": "a"}})
}

#[test]
#[ignore = "a benchmark, which `cargo xtask bench` runs"]
fn a_thousand_routes() {
    let Some(program) = envoy::program() else {
        return;
    };
    let routes: Vec<_> = (0..ROUTES).map(route).collect();
    let host = json!({"name": "all", "domains": ["*"], "routes": routes});
    let manager = json!({"route_config": {"virtual_hosts": [host]}});
    let mut pair = Pair::start(&program, &[manager]);
    let (port, mut dice) = (pair.ports[0], Dice::new(1));
    let probes = (0..REQUESTS).map(|_| {
        let path = format!("/service-{}/items/7", dice.below(ROUTES));
        let mut probe = Probe::get(port, "shop.test", &path);
        probe.headers.push(("x-tenant".into(), "shop".into()));
        probe
    });
    let probes: Vec<_> = probes.collect();

    let start = Instant::now();
    let real = pair.ask_envoy(&probes);
    let in_envoy = start.elapsed();
    // A time counts only if the answers are right. This also has the lab compile the table.
    for (probe, real) in probes.iter().zip(&real) {
        assert_eq!(differences(real, &pair.ask_lab(probe)), "", "{probe:?}");
    }
    let authority = format!("127.0.0.1:{port}");
    let requests: Vec<_> = probes.iter().map(|it| it.for_lab(&authority)).collect();
    let start = Instant::now();
    for request in &requests {
        assert_eq!(pair.lab.send_untraced(request).unwrap().status(), 200);
    }
    let in_lab = start.elapsed();

    println!("\n{REQUESTS} requests, one at a time, spread evenly over {ROUTES} routes:");
    report("xdslab", in_lab, "native, in this process");
    report(
        "Envoy",
        in_envoy,
        "includes loopback HTTP on both sides, and the client",
    );
}

fn report(who: &str, time: Duration, caveat: &str) {
    let (seconds, rate) = (time.as_secs_f64(), REQUESTS as f64 / time.as_secs_f64());
    println!("  {who:<6} {seconds:>6.2} s {rate:>8.0} a second ({caveat})");
}
