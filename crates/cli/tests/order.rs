//! The safe order that `xdslab rollout` prints and writes.

use std::fs;
use std::path::Path;
use std::process::Command;

fn version(subset: &str) -> String {
    let head = "apiVersion: networking.istio.io/v1, metadata: {name: shop}";
    let route = format!("{{route: [{{destination: {{host: shop, subset: {subset}}}}}]}}");
    let subsets = format!("[{{name: {subset}, labels: {{version: {subset}}}}}]");
    format!(
        "{{{head}, kind: VirtualService, spec: {{hosts: [shop], http: [{route}]}}}}\n---\n\
         {{{head}, kind: DestinationRule, spec: {{host: shop, subsets: {subsets}}}}}\n"
    )
}

#[test]
fn the_written_steps_run_without_a_failure() {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("safe-order");
    let _ = fs::remove_dir_all(&root);
    fs::create_dir_all(&root).unwrap();
    let change = "{version: 1, baseline: [old.yaml], files: [new.yaml]}".to_owned();
    for (name, text) in [
        ("old", version("v1")),
        ("new", version("v2")),
        ("change", change),
    ] {
        fs::write(root.join(format!("{name}.yaml")), text).unwrap();
    }
    let rollout = |args: &str, status: i32, phrases: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xdslab"));
        command
            .current_dir(&root)
            .arg("rollout")
            .args(args.split(' '));
        let output = command.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        for phrase in phrases {
            assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
        }
    };
    let told = [
        "In these 3 steps",
        "503 (NC",
        "$ kubectl apply -f 2-switch.yaml",
    ];
    rollout("change.yaml --write-steps steps", 0, &told);
    let bridge = fs::read_to_string(root.join("steps/1-add.yaml")).unwrap();
    assert!(
        bridge.contains("name: v1") && bridge.contains("name: v2"),
        "{bridge}"
    );
    rollout("steps/scenario.json", 0, &["0 of 2000 requests failed"]);
    rollout("change.yaml -o json", 0, &[r#""safety": "inSteps""#]);
    rollout(
        "change.yaml --write-steps steps",
        2,
        &["cannot write to steps: the folder is not empty"],
    );
}
