//! The built-in examples come out as they expect, and show what the reference says of them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use xdslab::{Lab, Scenario, Section};

const REFERENCE: &str = include_str!("../../../../docs/reference.md");

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples")
}

struct Example {
    text: String,
    /// Of every proxy that a request passed.
    hops: Vec<Value>,
    dumps: String,
}

fn run(path: &Path) -> Example {
    let name = path.display();
    let text = fs::read_to_string(path).unwrap();
    let scenario = Scenario::read(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
    let title = text.lines().find_map(|line| line.strip_prefix("title: "));
    assert_eq!(
        title,
        Some(&*scenario.title),
        "{name}: the menu reads this line as it stands"
    );
    assert!(
        !scenario.notes.is_empty() && !scenario.requests.is_empty(),
        "{name}"
    );
    let mut lab = Lab::new();
    lab.load(&scenario);
    let mut hops = Vec::new();
    for request in &scenario.requests {
        assert!(!request.expect.is_empty(), "{name}: {}", request.url);
        let outcome = lab
            .send(request)
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let mismatches = outcome.mismatches(request);
        assert!(
            mismatches.is_empty(),
            "{name}: {}: {mismatches:?}",
            request.url
        );
        hops.extend(
            outcome.to_json()["hops"]
                .as_array()
                .cloned()
                .unwrap_or_default(),
        );
    }
    let pods = hops.iter().map(|hop| hop["proxy"].as_str()).chain([None]);
    let configs = pods.filter_map(|pod| lab.config(pod).ok());
    let dumps = configs.map(|config| config.json(Section::All)).collect();
    Example { text, hops, dumps }
}

/// The last step of the first path in backticks.
fn field(cell: &str) -> &str {
    let path = cell.split('`').nth(1).unwrap();
    path.rsplit('.').next().unwrap()
}

#[test]
fn every_example_comes_out_as_it_expects() {
    let files: Vec<_> = fs::read_dir(folder()).unwrap().collect();
    assert!(!files.is_empty());
    for file in files {
        run(&file.unwrap().path());
    }
}

#[test]
fn every_row_of_the_reference_is_shown_by_its_example() {
    let is_row = |line: &&str| line.starts_with("| ") && line.contains('`');
    let rows: Vec<_> = REFERENCE.lines().filter(is_row).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let cells: Vec<_> = row.split(" | ").collect();
        let file = cells[3].split("examples/").nth(1).unwrap();
        let example = run(&folder().join(file.trim_end_matches(") |")));
        let subject = field(cells[0]);
        if subject.bytes().all(|byte| byte.is_ascii_uppercase()) {
            let logged = example.hops.iter().filter_map(|hop| hop["flags"].as_str());
            let mut flags = logged.flat_map(|flags| flags.split(','));
            assert!(flags.any(|flag| flag == subject), "{row}");
        } else {
            assert!(example.text.contains(&format!("{subject}:")), "{row}");
            let generated = format!("\"{}\":", field(cells[1]));
            assert!(example.dumps.contains(&generated), "{row}");
        }
    }
}
