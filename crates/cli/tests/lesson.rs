//! `xdslab test` on the lesson in the teacher's manual.

use std::fs;
use std::path::Path;
use std::process::Command;

fn lesson() -> &'static str {
    let mut blocks = include_str!("../../../docs/teaching.md").split("```");
    blocks.find_map(|block| block.strip_prefix("yaml")).unwrap()
}

fn test(lesson: &str, format: &str) -> (Option<i32>, String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    fs::write(folder.join("lesson.yaml"), lesson).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_xdslab"));
    command.current_dir(folder);
    let output = command
        .args(["test", "lesson.yaml", "-o", format])
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

#[test]
fn reports_the_step_that_fails() {
    let broken = lesson().replace("{status: 404}", "{status: 403}");
    let (status, said) = test(&broken, "text");
    assert_eq!(status, Some(1));
    assert!(
        said.contains("  FAIL  1. One rule\n        no choice is true: 404"),
        "{said}"
    );

    let (_, said) = test(&broken, "json");
    let report: serde_json::Value = serde_json::from_str(&said).unwrap();
    let sound = serde_json::json!({"title": "Open the rest", "faults": []});
    assert_eq!(report["steps"][1], sound);
}
