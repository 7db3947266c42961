//! The checks, each of which has a recording of its own.

use std::fs;

use regex_lite::RegexBuilder;
use serde_json::Value;

use crate::case::{Case, entries, items, read_json};
use crate::compare::differences;
use crate::held::Hold;
use crate::traffic;

/// What differs. `None` if the case has no recording for the check.
pub fn run(case: &Case, hold: &Hold) -> Option<Vec<String>> {
    let recording = |name| read_json(&case.path.join(name));
    Some(match hold.check {
        "xds" => xds(case, &recording("xds.json")?, &hold.options),
        "tables" => tables(case, &recording("tables.json")?, &hold.options),
        "traffic" => traffic::check(case, &recording("expected.json")?, &hold.options),
        "analyze" => analyze(case, &recording("analyze.json")?),
        "refused" => fs::exists(case.path.join("refused.json"))
            .unwrap()
            .then(|| refused(case))?,
        "rejected" => recording("expected.json")?
            .get("rejected")
            .map(|_| rejected(case))?,
        "problem" => problem(case, &recording("problem.json")?),
        unknown => panic!("there is no check `{unknown}`"),
    })
}

fn xds(case: &Case, recorded: &Value, layers: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for (proxy, want) in entries(recorded) {
        let dump = case.run(&["proxy-config", "all", proxy, "-o", "json"]);
        let dump = serde_json::from_str(&dump).unwrap();
        for layer in layers {
            let path = format!("{proxy} {layer}");
            found.extend(differences(&path, &want[layer], &resources(&dump, layer)));
        }
    }
    found
}

/// One layer of a config dump, by name.
fn resources(dump: &Value, layer: &str) -> Value {
    let (list, pointer, key) = match layer {
        "listeners" => ("dynamic_listeners", "/active_state/listener", "name"),
        "routes" => ("dynamic_route_configs", "/route_config", "name"),
        "clusters" => ("dynamic_active_clusters", "/cluster", "name"),
        "endpoints" => (
            "dynamic_endpoint_configs",
            "/endpoint_config",
            "cluster_name",
        ),
        unknown => panic!("there is no layer `{unknown}`"),
    };
    let named = |entry: &Value| {
        let mut resource = entry.pointer(pointer).unwrap().clone();
        resource.as_object_mut().unwrap().remove("@type");
        (resource[key].as_str().unwrap().to_owned(), resource)
    };
    let sections = items(&dump["configs"]).iter();
    sections
        .flat_map(|it| items(&it[list]))
        .map(named)
        .collect()
}

/// Against istioctl's tables, word for word.
fn tables(case: &Case, recorded: &Value, types: &[&str]) -> Vec<String> {
    let words = |table: &str| {
        let row = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        table.lines().map(row).collect::<Value>()
    };
    let mut found = Vec::new();
    for (proxy, tables) in entries(recorded) {
        for (name, want) in entries(tables).filter(|(name, _)| types.contains(&name.as_str())) {
            let got = words(&case.run(&["proxy-config", name, proxy]));
            let want = words(want.as_str().unwrap());
            found.extend(differences(&format!("{proxy} {name}"), &want, &got));
        }
    }
    found
}

fn findings(case: &Case) -> Vec<Value> {
    serde_json::from_str(&case.run(&["analyze", "-o", "json"])).unwrap()
}

fn analyze(case: &Case, recorded: &Value) -> Vec<String> {
    let findings = findings(case);
    let given = findings.iter().map(|finding| &finding["code"]);
    let settled: Vec<_> = given.chain(items(&case.spec["falseAlarms"])).collect();
    let missing = items(recorded)
        .iter()
        .filter(|it| !settled.contains(&&it["code"]));
    missing
        .map(|it| format!("no {} on {}", it["code"], it["origin"]))
        .collect()
}

fn refused(case: &Case) -> Vec<String> {
    let is_refusal = |found: &Value| found["level"] == "error" && found["refused"] == true;
    match findings(case).iter().any(is_refusal) {
        true => Vec::new(),
        false => vec!["accepted, but a cluster refuses it".to_owned()],
    }
}

fn rejected(case: &Case) -> Vec<String> {
    let is_placed = |found: &Value| found["level"] == "error" && found["line"] != 0;
    match findings(case).iter().any(is_placed) {
        true => Vec::new(),
        false => vec!["no line has an error, but Envoy rejects it".to_owned()],
    }
}

fn problem(case: &Case, recorded: &Value) -> Vec<String> {
    let (line, cause) = (&recorded["line"], recorded["cause"].as_str().unwrap());
    let pattern = RegexBuilder::new(cause)
        .case_insensitive(true)
        .build()
        .unwrap();
    let mut said = findings(case);
    said.retain(|found| found["level"] != "info" && found["line"] == *line);
    let said: Vec<_> = said
        .iter()
        .filter_map(|it| it["message"].as_str())
        .collect();
    match said.iter().any(|message| pattern.is_match(message)) {
        true => Vec::new(),
        false => vec![format!("line {line}: want /{cause}/, got {said:?}")],
    }
}
