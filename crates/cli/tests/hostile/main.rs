//! Input that is made to exhaust the command, or to act on whatever shows its output.

mod limits;
mod loops;
mod text;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_xdslab");

/// The exit status, and standard output followed by standard error. On Linux the command has
/// 1 GiB and a minute, so that a limit that fails takes no machine down.
fn run(args: &[&str], input: &str) -> (Option<i32>, String) {
    let mut command = Command::new(BINARY);
    if cfg!(target_os = "linux") {
        command = Command::new("sh");
        let capped = r#"ulimit -v 1048576; ulimit -t 60; exec "$0" "$@""#;
        command.args(["-c", capped, BINARY]);
    }
    command.args(args).stdin(Stdio::piped());
    let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It may refuse before it has read all.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code(), said)
}

#[track_caller]
fn check(args: &[&str], input: &str, status: i32, phrase: &str) {
    let (code, said) = run(args, input);
    let start: String = said.chars().take(2000).collect();
    assert!(said.contains(phrase), "no {phrase:?} in:\n{start}");
    assert_eq!(code, Some(status), "{start}");
}

fn resource(kind: &str, name: &str, spec: Value) -> String {
    let version = match kind {
        "Service" | "Pod" => "v1",
        "Deployment" => "apps/v1",
        _ => "networking.istio.io/v1alpha3",
    };
    let all =
        json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec});
    format!("{all}\n---\n")
}

fn many(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn to(host: &str) -> Value {
    json!([{"destination": {"host": host, "port": {"number": 80}}}])
}

/// For any host, on the gateway that is assumed.
fn gateway() -> String {
    let server =
        json!({"port": {"number": 80, "name": "http", "protocol": "HTTP"}, "hosts": ["*"]});
    let spec = json!({"selector": {"istio": "ingressgateway"}, "servers": [server]});
    resource("Gateway", "door", spec)
}

const GATEWAY_HOST: &str = "istio-ingressgateway.istio-system.svc.cluster.local";
const ANALYZE: &[&str] = &["analyze", "-f", "-"];
const REQUEST: &[&str] = &["request", "http://a/", "-f", "-"];
