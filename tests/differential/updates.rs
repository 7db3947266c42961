//! The same updates to a real Envoy and to the engine. After each, they must tell the same.

use std::collections::BTreeSet;
use std::io::{BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use engine::{Address, Answer, Call, Connection, Dispatch, File, Payload, Proxy, Reply, Upstream};
use serde_json::Value;

use crate::changes::{CLUSTERS, Changes};
use crate::envoy::{self, Envoy};
use crate::{http, setting};

const UPDATES_PER_SEQUENCE: usize = 50;
/// Envoy applies an update in its own time.
const PATIENCE: Duration = Duration::from_secs(5);
const STATS: &str = "update_success update_rejected update_failure update_empty config_reload \
    init_fetch_timeout version_text cluster_added cluster_modified cluster_removed active_clusters \
    warming_clusters listener_added listener_modified listener_removed listener_in_place_updated \
    total_listeners_active total_listeners_warming total_listeners_draining";

/// Stats, states and outcomes, a line each.
type Facts = BTreeSet<String>;

#[test]
fn updates_apply_as_in_envoy() {
    let Some(program) = envoy::program() else {
        return;
    };
    let start = |status| http::echo_with_status(Ipv4Addr::LOCALHOST.into(), status).port();
    let mut apps = Apps((200..203).map(start).collect());
    let (first, count) = (
        setting("DIFFERENTIAL_SEED", 1),
        setting("DIFFERENTIAL_SEQUENCES", 6),
    );
    let (mut seen, mut disagreements) = (Facts::new(), Vec::new());
    for seed in first..first + count {
        disagreements.extend(compare(&program, seed, &mut apps, &mut seen).err());
    }
    let wrong = disagreements.len();
    println!("{count} sequences of {UPDATES_PER_SEQUENCE} updates, {wrong} disagreements");
    disagreements.truncate(setting("DIFFERENTIAL_SHOWN", 10));
    assert!(wrong == 0, "\n{}", disagreements.join("\n"));
    for sign in [
        "cds.update_rejected",
        "error_state",
        "draining_state",
        ": 201",
        ": 404",
        "no healthy",
    ] {
        assert!(
            seen.iter().any(|fact| fact.contains(sign)),
            "nothing led to {sign}"
        );
    }
}

/// Stops at the first disagreement, since all after it would follow from it.
fn compare(program: &Path, seed: usize, apps: &mut Apps, seen: &mut Facts) -> Result<(), String> {
    // Holding a port on one loopback address keeps others from taking it on the rest.
    let reservation = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = reservation.local_addr().unwrap().port();
    let doors: Vec<SocketAddr> = (2..5)
        .map(|last| ([127, 0, 0, last], port).into())
        .collect();
    let mut changes = Changes::new(seed as u64, apps.0.clone(), doors.clone());
    let (bootstrap, files) = (changes.bootstrap(), changes.first_files());
    let found = xds::read_document(&source::parse(&bootstrap.to_string()).unwrap()).unwrap();
    let read = files.iter().map(|(path, text)| (path.into(), file(text)));
    let proxy = Proxy::new(&found.snapshot)
        .unwrap()
        .with_files(read.collect());
    let proxy = proxy.starting(Duration::ZERO);
    let envoy = Envoy::start_among(&files, program, "", bootstrap);
    for step in 0..UPDATES_PER_SEQUENCE {
        let (path, text) = changes.next();
        let verdict = proxy.replace_file(&path, &file(&text), Duration::ZERO);
        envoy.replace_file(&path, &text);
        let (ours, start) = (engine_facts(&proxy, &doors, apps), Instant::now());
        loop {
            let real = envoy_facts(&envoy, &doors);
            if real == ours {
                break;
            }
            if start.elapsed() > PATIENCE {
                let (only_real, only_ours) = (&real - &ours, &ours - &real);
                return Err(format!(
                    "seed {seed}, update {step}: {path} {text}\n  Envoy: {only_real:?}\n  \
                     engine: {only_ours:?}\n  its verdict: {verdict:?}\n"
                ));
            }
            thread::sleep(Duration::from_millis(5));
        }
        seen.extend(ours);
    }
    Ok(())
}

fn file(text: &str) -> File {
    let unreadable = |why: source::ParseError| {
        let (message, origin) = (why.to_string(), xds::Origin::Parent);
        File::unreadable(engine::Rejection { message, origin })
    };
    source::parse(text).map_or_else(unreadable, |root| File::read(&root))
}

fn envoy_facts(envoy: &Envoy, doors: &[SocketAddr]) -> Facts {
    let pattern = STATS.replace(' ', "|");
    let stats = envoy.admin(&format!("/stats?usedonly&filter={pattern}"));
    let dump = envoy.admin("/config_dump").parse().unwrap();
    facts(
        stats.lines().map(|it| it.replace('"', "")).collect(),
        &dump,
        doors,
        &mut |door, path| {
            let mut stream = TcpStream::connect(door).ok()?;
            stream.set_read_timeout(Some(PATIENCE)).unwrap();
            let request = format!("GET {path} HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\r\n");
            stream.write_all(request.as_bytes()).ok()?;
            let response = http::Message::read(&mut BufReader::new(stream))?;
            Some((response.status(), response.body))
        },
    )
}

fn engine_facts(proxy: &Proxy, doors: &[SocketAddr], apps: &mut Apps) -> Facts {
    let counts = proxy
        .stats()
        .into_iter()
        .map(|(name, count)| format!("{name}: {count}"));
    let versions = proxy
        .versions()
        .into_iter()
        .map(|(name, text)| format!("{name}: {text}"));
    facts(
        counts.chain(versions).collect(),
        &proxy.dump().to_json(),
        doors,
        &mut |destination, path| {
            let source = (Ipv4Addr::LOCALHOST, 40000).into();
            let request = engine::Request::new("GET", "test", path, engine::Headers::default());
            let call = Call {
                connection: &Connection {
                    source,
                    destination,
                    captured_to: None,
                    tls: None,
                },
                payload: &Payload::Http(request),
                now: Duration::ZERO,
                deadline: None,
                dice: engine::Dice::new(1, 0),
                trace: false,
            };
            match proxy.handle(call, apps).answer.reply {
                Reply::Response(it) => Some((it.status, it.body.unwrap_or_default().into())),
                _ => None,
            }
        },
    )
}

/// The status and body of the answer to a path, if there is one.
type Get<'a> = &'a mut dyn FnMut(SocketAddr, &str) -> Option<(u16, String)>;

fn facts(mut facts: Facts, dump: &Value, doors: &[SocketAddr], get: Get<'_>) -> Facts {
    facts.retain(|line| {
        let (name, value) = line.split_once(": ").unwrap();
        let is_compared = STATS
            .split(' ')
            .any(|it| name.rsplit('.').next() == Some(it));
        is_compared && !["", "0"].contains(&value)
    });
    for section in dump["configs"].as_array().unwrap() {
        states(section, &mut facts);
    }
    for door in doors {
        for cluster in CLUSTERS {
            let outcome = match get(*door, &format!("/{cluster}")) {
                Some((503, body)) => format!("503 {body}"),
                Some((status, _)) => status.to_string(),
                None => "refused".to_owned(),
            };
            facts.insert(format!("{}/{cluster}: {outcome}", door.ip()));
        }
    }
    facts
}

fn states(section: &Value, facts: &mut Facts) {
    facts.extend(
        section
            .get("version_info")
            .map(|it| format!("{} {it}", section["@type"])),
    );
    let list = |field: &str| section[field].as_array().into_iter().flatten();
    for (field, inner) in [
        ("static_clusters", "cluster"),
        ("dynamic_active_clusters", "cluster"),
        ("dynamic_warming_clusters", "cluster"),
        ("dynamic_route_configs", "route_config"),
    ] {
        let line = |it: &Value| format!("{field} {} {}", it[inner]["name"], it["version_info"]);
        facts.extend(list(field).map(line));
    }
    for listener in list("dynamic_listeners") {
        for field in [
            "active_state",
            "warming_state",
            "draining_state",
            "error_state",
        ] {
            let line = |it: &Value| format!("{field} {} {}", listener["name"], it["version_info"]);
            facts.extend(listener.get(field).map(line));
        }
    }
}

/// The ports of the upstreams, which answer 200, 201 and so on.
struct Apps(Vec<u16>);

impl Upstream for Apps {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let is_it =
            |port: &u16| *dispatch.endpoint == Address::Ip((Ipv4Addr::LOCALHOST, *port).into());
        let status = 200 + self.0.iter().position(is_it).unwrap() as u16;
        Answer {
            reply: Reply::Response(engine::Response::new(status)),
            ended: dispatch.now,
        }
    }
}
