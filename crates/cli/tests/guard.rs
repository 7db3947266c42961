//! The repository that the manual guards in CI, made from the manual's own text.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const MANUAL: &str = include_str!("../../../docs/command.md");

/// The fenced block that starts so.
fn block(start: &str) -> &'static str {
    let mut blocks = MANUAL.split("```").skip(1).step_by(2);
    let text = |block: &'static str| block.split_once('\n').map(|(_, text)| text);
    blocks
        .find_map(|block| text(block).filter(|text| text.starts_with(start)))
        .unwrap()
}

fn repository(name: &str, edits: &[(&str, &str)]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    for file in ["mesh/reviews.yaml", "checks/reviews.yaml"] {
        let mut text = block(&format!("# {file}")).to_owned();
        for (old, new) in edits {
            text = text.replace(old, new);
        }
        let path = root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

#[track_caller]
fn test(root: &Path, flags: &[&str], status: i32, phrases: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xdslab"));
    command
        .current_dir(root)
        .args(["test", "checks/reviews.yaml"]);
    let output = command.args(flags).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
    }
    said
}

#[test]
fn the_junit_report_has_each_check_and_the_coverage() {
    let root = repository("guard-good", &[]);
    let phrases = [r#"tests="3" failures="0""#, "Checks reach 2 of 3 rules."];
    test(&root, &["-o", "junit"], 0, &phrases);
}

#[test]
fn a_changed_weight_fails() {
    let root = repository("guard-weight", &[("weight: 10", "weight: 30")]);
    let phrases = [r#"tests="3" failures="1""#, "expected 10, got 25"];
    test(&root, &["-o", "junit"], 1, &phrases);
}

#[test]
fn an_error_in_the_files_fails_unless_allowed() {
    let refused = "---\napiVersion: networking.istio.io/v1\nkind: DestinationRule\nmetadata: {name: empty}\nspec: {}\n---";
    let root = repository("guard-error", &[("---", refused)]);
    let phrases = [
        r#"name="the files are valid">"#,
        "reviews.yaml:",
        r#"failures="1""#,
    ];
    test(&root, &["-o", "junit"], 1, &phrases);
    test(&root, &["--allow-errors"], 0, &["PASS"]);
}

#[test]
fn users_text_stays_text_in_the_xml() {
    let edits = [
        (
            "{end-user: jason}",
            r#"{end-user: '"/><b>&', cookie: hidden}"#,
        ),
        ("route: jason", r#"route: "]]></failure>\uffff""#),
        ("name: legacy", r#"name: "<i>\e""#),
    ];
    let phrases = [
        "end-user: &quot;/&gt;&lt;b&gt;&amp;",
        r"]]&gt;&lt;/failure&gt;\u{ffff}",
        r"&lt;i&gt;\u{1b}",
    ];
    let said = test(
        &repository("guard-text", &edits),
        &["-o", "junit"],
        1,
        &phrases,
    );
    assert!(!said.contains("hidden"), "{said}");
}
