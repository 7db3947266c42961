//! Compares the results of a case's requests.

use std::fs;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::case::{Case, entries, items, stdout, xdslab};
use crate::compare::{differences, keys};

const TALLIES: [&str; 4] = ["statuses", "clusters", "endpoints", "apps"];

pub fn check(case: &Case, recorded: &Value, skipped: &[&str]) -> Vec<String> {
    let file = case.path.join("scenario.json");
    fs::write(&file, scenario(case).to_string()).unwrap();
    let answer = stdout(xdslab(&["test", "-o", "json"]).arg(file));
    let answer: Value = serde_json::from_str(&answer).unwrap();
    let shape = |all: &Value| json!([all.get("rejected").is_some(), items(&all["results"]).len()]);
    let mut found = differences("[rejected, results]", &shape(recorded), &shape(&answer));
    let results = items(&recorded["results"])
        .iter()
        .zip(items(&answer["results"]));
    for (index, (want, got)) in results.enumerate() {
        let request = &case.spec["requests"][index];
        let differing = result(request, want, got, skipped).into_iter();
        found.extend(differing.map(|it| format!("request {index} ({}) {it}", request["url"])));
    }
    found
}

fn scenario(case: &Case) -> Value {
    let request = |spec: &Value| {
        let mut request = pick(spec, &["url", "method", "headers", "count", "from"]);
        if let Some(source) = spec.get("source") {
            request["from"] = source.clone();
        }
        request
    };
    let mut scenario = pick(&case.spec, &["from", "upstreams"]);
    scenario["version"] = 1.into();
    scenario["assume"] = (!case.is_whole_mesh()).into();
    scenario["files"] = json!(case.files());
    scenario["requests"] = items(&case.spec["requests"]).iter().map(request).collect();
    scenario
}

fn pick(object: &Value, names: &[&str]) -> Value {
    let kept = entries(object).filter(|(name, _)| names.contains(&name.as_str()));
    kept.map(|(name, value)| (name, value.clone())).collect()
}

fn result(request: &Value, want: &Value, got: &Value, skipped: &[&str]) -> Vec<String> {
    let (mut want, mut got) = (want.clone(), got.clone());
    // A recording that has what the app saw lists the mirrors too, if there were any.
    if want.get("upstream").is_some() && !skipped.contains(&"upstream") {
        for side in [&mut want, &mut got] {
            side["mirrors"] = items(&side["mirrors"]).into();
        }
    }
    let field = |(name, want): (&String, &Value)| match name.as_str() {
        _ if skipped.contains(&name.as_str()) => Vec::new(),
        _ if TALLIES.contains(&name.as_str()) => tally(name, request, want, &got[name]),
        "responseHeaders" => differences(name, want, &steady(want, &got[name])),
        "upstream" if want.is_object() && got[name].is_object() => {
            let mut seen = got[name].clone();
            seen["headers"] = steady(&want["headers"], &seen["headers"]);
            let recorded: Vec<_> = entries(want).map(|(name, _)| name.as_str()).collect();
            differences(name, want, &pick(&seen, &recorded))
        }
        _ => differences(name, want, &got[name]),
    };
    entries(&want).flat_map(field).collect()
}

/// Exact, unless chance is involved: then within five deviations of two such samples.
fn tally(field: &str, request: &Value, want: &Value, got: &Value) -> Vec<String> {
    let number = |value: &Value| value.as_f64().unwrap_or(0.0);
    let total = number(&request["count"]);
    let differs = |name: &String| {
        let (wanted, counted) = (number(&want[name]), number(&got[name]));
        let share = ((wanted + counted) / (2.0 * total)).min(1.0);
        let allowed = match number(&request["tolerance"]) > 0.0 && wanted > 0.0 {
            true => 5.0 * (2.0 * total * share * (1.0 - share)).sqrt(),
            false => 0.0,
        };
        ((wanted - counted).abs() > allowed)
            .then(|| format!("{field}.{name}: want {wanted} ± {allowed:.0}, got {counted}"))
    };
    keys(want, got).into_iter().filter_map(differs).collect()
}

/// Drops what the recordings leave out because it varies from run to run.
fn steady(recorded: &Value, headers: &Value) -> Value {
    const NAMES: [&str; 5] = [
        "connection",
        "content-length",
        "date",
        "transfer-encoding",
        "x-request-id",
    ];
    const PREFIXES: [&str; 3] = [
        "x-envoy-upstream-service-time",
        "x-envoy-expected-rq",
        "x-envoy-peer-metadata",
    ];
    if !headers.is_object() {
        return headers.clone();
    }
    let varies =
        |name: &str| NAMES.contains(&name) || PREFIXES.iter().any(|it| name.starts_with(it));
    let kept = entries(headers).filter(|(name, _)| recorded.get(name).is_some() || !varies(name));
    kept.map(|(name, value)| match (name.as_str(), value.as_str()) {
        ("x-forwarded-client-cert", Some(value)) => {
            let certificate = Regex::new(r#"Hash=\w+;|Cert="[^"]*";"#).unwrap();
            (name, certificate.replace_all(value, "").into())
        }
        _ => (name, value.clone()),
    })
    .collect()
}
