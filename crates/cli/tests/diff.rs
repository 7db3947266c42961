//! `xdslab diff`, run as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const REVIEWS: &str = include_str!("../../xdslab/tests/lab/reviews.yaml");

/// A folder with `old/mesh.yaml` and `new/mesh.yaml`.
fn versions(name: &str, old: &str, new: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    for (folder, text) in [("old", old), ("new", new)] {
        fs::create_dir_all(root.join(folder)).unwrap();
        fs::write(root.join(folder).join("mesh.yaml"), text).unwrap();
    }
    root
}

/// Returns standard output.
#[track_caller]
fn diff(root: &Path, args: &str, status: i32, phrases: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xdslab"));
    command.current_dir(root).arg("diff").args(args.split(' '));
    let output = command.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let said = printed.clone() + &String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
    }
    printed
}

fn json(root: &Path, status: i32) -> Value {
    serde_json::from_str(&diff(root, "old new -o json", status, &[])).unwrap()
}

#[test]
fn a_change_is_told_with_its_line_and_a_request() {
    let root = versions(
        "diff-change",
        REVIEWS,
        &REVIEWS.replace("exact: jason", "exact: ann"),
    );
    let phrases = [
        "6 kinds of request",
        "(new/mesh.yaml:",
        "-H 'end-user: ann'",
        "```diff",
    ];
    let of_folders = diff(&root, "old new", 1, &phrases);
    assert_eq!(
        diff(&root, "old/mesh.yaml new/mesh.yaml", 1, &[]),
        of_folders
    );
    diff(
        &root,
        "old new --trace",
        1,
        &["Before:", "(old/mesh.yaml:", "After:"],
    );

    let report = json(&root, 1);
    assert_eq!(report["decided"], true);
    let mut changes = report["changes"].as_array().unwrap().iter();
    let of_ann = changes
        .find(|it| it["witness"]["headers"]["end-user"] == "ann")
        .unwrap();
    assert_ne!(of_ann["before"]["route"], "jason");
    assert_eq!(of_ann["after"]["route"], "jason");
}

#[test]
fn a_comment_changes_nothing() {
    let root = versions("diff-same", REVIEWS, &format!("# Reviewed\n{REVIEWS}"));
    diff(&root, "old new", 0, &["proven", "The xDS is the same."]);
    assert_eq!(json(&root, 0)["changes"], serde_json::json!([]));
}

#[test]
fn nothing_is_proven_of_what_does_not_parse() {
    let root = versions("diff-broken", &format!("{REVIEWS}---\nkind: [\n"), REVIEWS);
    let printed = diff(
        &root,
        "old new",
        1,
        &["old version does not parse (old/mesh.yaml:"],
    );
    assert!(printed.starts_with("Not decided"), "{printed}");
}

#[test]
fn nothing_is_proven_of_sidecars_that_were_left_out() {
    let service = |number| {
        format!(
            "---\n{{apiVersion: v1, kind: Service, metadata: {{name: s{number}}}, spec: {{selector: {{app: s{number}}}, ports: [{{name: http, port: 80}}]}}}}\n"
        )
    };
    let mesh: String = (0..110).map(service).collect();
    let report = json(
        &versions("diff-large", &mesh, &format!("# Reviewed\n{mesh}")),
        1,
    );
    assert_ne!(report["uncompared"], 0);
    assert_eq!(report["decided"], false);
}

#[test]
fn unusable_input_is_named() {
    let root = versions("diff-usage", REVIEWS, REVIEWS);
    diff(&root, "old missing", 2, &["cannot read missing"]);
    diff(&root, "- -", 2, &["only one of the two"]);
    diff(&root, "old new --from a/b", 2, &["there is no pod `a/b`"]);
}
