//! The command, run as a user runs it.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

const REVIEWS: &str = include_str!("../../xdslab/tests/lab/reviews.yaml");

fn spawn(args: &str) -> Child {
    Command::new(env!("CARGO_BIN_EXE_xdslab"))
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .args(args.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Feeds `input` to the command, which must exit with `status` and say each of `phrases`.
#[track_caller]
fn finish(mut child: Child, input: &[u8], status: i32, phrases: &[&str]) -> String {
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
    }
    said
}

#[track_caller]
fn check(args: &str, input: &str, status: i32, phrases: &[&str]) -> String {
    finish(spawn(args), input.as_bytes(), status, phrases)
}

fn write(path: &str, text: &str) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn request_says_where_it_went() {
    let burst = "request http://reviews/api --count 1000 -f -";
    check(burst, REVIEWS, 0, &["statuses    1,000   100%"]);
    let jason = "request http://reviews:9080/api -H end-user:jason -f -";
    check(
        jason,
        REVIEWS,
        0,
        &["200", "jason", "reviews-v2-", "assumed", "(stdin:17)"],
    );
    check(
        &format!("{jason} -o json"),
        REVIEWS,
        0,
        &[r#""route": "jason""#],
    );
    check(
        &format!("{jason} --count 10 -o json"),
        REVIEWS,
        0,
        &[r#""200": 10"#],
    );
    check(
        &format!("{jason} --no-assume"),
        REVIEWS,
        2,
        &["the input has no pods"],
    );
    check(
        "request ftp://reviews -f -",
        REVIEWS,
        2,
        &["must start with http://"],
    );
}

#[test]
fn test_reads_folders_from_the_scenarios_own_and_checks_expect() {
    write("repo/mesh/deep/reviews.yaml", REVIEWS);
    write("repo/mesh/notes.txt", "a: [");
    for (name, path) in [("good", "/api"), ("bad", "/api/other")] {
        let request = format!(
            "{{url: 'http://reviews{path}', expect: {{route: api, upstream: {{path: /api}}}}}}"
        );
        let scenario = format!("version: 1\nfiles: [../mesh]\nrequests: [{request}]");
        write(&format!("repo/checks/{name}.yaml"), &scenario);
    }
    check(
        "test repo/checks/good.yaml",
        "",
        0,
        &["PASS repo/checks/good.yaml"],
    );
    let both = "test repo/checks/good.yaml repo/checks/bad.yaml";
    let why = r#"upstream.path: expected "/api", got "/api/other""#;
    check(both, "", 1, &["FAIL repo/checks/bad.yaml", why]);
    check(
        &format!("{both} -o json"),
        "",
        1,
        &[r#""field": "upstream.path""#],
    );
}

#[test]
fn proxy_config_prints_tables_json_and_yaml() {
    check(
        "proxy-config route -f -",
        REVIEWS,
        0,
        &["VHOST NAME", "/api*", "reviews.default"],
    );
    check(
        "pc ep reviews-v1-0.default -f -",
        REVIEWS,
        0,
        &["outbound|80|v2|"],
    );
    check(
        "pc cluster -f - -o yaml",
        REVIEWS,
        0,
        &["name: PassthroughCluster"],
    );
    check(
        "pc all -f - -o json",
        REVIEWS,
        0,
        &["dynamic_route_configs"],
    );
    check(
        "pc all nobody -f -",
        REVIEWS,
        2,
        &["there is no pod `nobody`"],
    );
}

#[test]
fn analyze_fails_from_its_threshold_up() {
    check("analyze -f -", "", 0, &["No problems found."]);
    check("analyze -f -", REVIEWS, 0, &["info [overlap]"]);
    check("analyze -f - --failure-threshold info", REVIEWS, 1, &[]);
    let misspelt = REVIEWS.replace("timeout:", "timeuot:");
    check(
        "analyze -f -",
        &misspelt,
        1,
        &["stdin:27:7: error", "`timeout`"],
    );
    check("analyze -f - -o json", "a: [", 1, &[r#""file": "stdin""#]);
    let twice = format!("{REVIEWS}---\n{REVIEWS}");
    check("analyze -f -", &twice, 0, &["warning"]);
    check(
        "analyze -f - --failure-threshold Warning",
        &twice,
        1,
        &["warning"],
    );
}

#[test]
fn unusable_input_is_status_2() {
    check(
        "analyze -f absent.yaml",
        "",
        2,
        &["cannot read absent.yaml"],
    );
    check("analyze", "", 2, &["--filename"]);
    check(
        "test -",
        "version: 1\nfile: []",
        2,
        &["line 2", "did you mean `files`?"],
    );
    let bad_url = "{version: 1, files: [], requests: [{url: a}]}";
    check(
        "test -",
        bad_url,
        2,
        &["request 1: `a` is not a usable URL"],
    );
    finish(
        spawn("analyze -f - -o json"),
        b"a:\n\xff",
        2,
        &[r#""line": 2"#],
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let hostile = REVIEWS.replace("name: api", r#"name: "\e[2J""#);
    let said = check("request http://reviews/api -f -", &hostile, 0, &["[2J"]);
    assert!(!said.contains('\x1b'));
}

/// The rows of a table, with one space between their cells.
#[track_caller]
fn rows(args: &str) -> Vec<String> {
    let said = check(&format!("pc {args} -f -"), REVIEWS, 0, &[]);
    let squeeze = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    said.lines().skip(1).map(squeeze).collect()
}

#[test]
fn proxy_config_filters_as_istioctl_does() {
    let v1 = "outbound|80|v1|reviews.default.svc.cluster.local";
    let cases: [(&str, &[&str]); 8] = [
        (
            "l --port 80",
            &[
                "0.0.0.0 80 Trans: raw_buffer; App: http/1.1,h2c Route: 80",
                "0.0.0.0 80 ALL PassthroughCluster",
            ],
        ),
        ("l --type tcp --verbose=false", &["0.0.0.0 15001 TCP"]),
        ("l --address 10.9.9.9", &[]),
        ("r --name 80 --verbose=false", &["80 2"]),
        (
            "r reviews-v1 --name inbound|80|| --verbose=false",
            &["inbound|80|| 1", "inbound|80|| 1"],
        ),
        (
            "c --fqdn reviews --subset v2 --port 80",
            &["reviews.default.svc.cluster.local 80 v2 outbound EDS reviews.default"],
        ),
        (
            "c reviews-v1 --direction inbound",
            &["80 - inbound ORIGINAL_DST"],
        ),
        ("ep --status unhealthy", &[]),
    ];
    for (args, wanted) in cases {
        assert_eq!(rows(args), wanted, "{args}");
    }
    let endpoints = rows(&format!("ep --cluster {v1}"));
    assert_eq!(endpoints.len(), 2);
    let (address, _) = endpoints[0].split_once(':').unwrap();
    let json = check(
        &format!("pc ep --cluster {v1} --address {address} -o json -f -"),
        REVIEWS,
        0,
        &[address],
    );
    assert_eq!(json.matches("port_value").count(), 1);
    check(
        "pc all -f -",
        REVIEWS,
        0,
        &["listener/0.0.0.0_80", "route/80", "LOCALITY"],
    );
    check(
        "pc route --port 80 -f -",
        "",
        2,
        &["--port filters only listeners, clusters, endpoints"],
    );
}

#[test]
fn describe_says_what_reaches_a_pod() {
    let facts = [
        "In the mesh, with a sidecar",
        "Service default/reviews",
        "Protocol: HTTP, as its",
        "(PERMISSIVE)",
        "(automatic mTLS)",
        "In subset v2 (stdin:8)",
        "Not in subset v1, which needs the label `version: v1`",
        "VirtualService default/reviews",
        "Route \"default\" sends 75% to subset v1, 25% to subset v2 (with this pod)",
    ];
    check("describe reviews-v2-0.default -f -", REVIEWS, 0, &facts);
    check(
        "describe client -f -",
        REVIEWS,
        0,
        &["No Service selects it"],
    );
    check(
        "describe nobody -f -",
        REVIEWS,
        2,
        &["there is no pod `nobody`"],
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child = spawn("proxy-config all -f - -o json");
    drop(child.stdout.take());
    assert_eq!(finish(child, REVIEWS.as_bytes(), 0, &[]), "");
}

#[test]
fn link_holds_the_files_without_their_secrets() {
    let opened = |said: String| xdslab::Scenario::from_link(said.lines().next().unwrap()).unwrap();
    let secret = "kind: Secret\nmetadata: {name: db}\ndata: {password: aHVudGVyMg==}\n";
    let phrases = [
        "https://lab.example/#v1.",
        "Removed the values of the Secret db from stdin.",
    ];
    let said = check(
        "link -f - --base https://lab.example/#old",
        secret,
        0,
        &phrases,
    );
    assert_eq!(
        opened(said).files[0].text,
        secret.replace("aHVudGVyMg==", "REDACTED")
    );

    write("linked/mesh.yaml", REVIEWS);
    write(
        "linked/lab.yaml",
        "version: 1\nfiles: [mesh.yaml]\nbaseline: [mesh.yaml]",
    );
    let said = check("link linked/lab.yaml", "", 0, &["#v1."]);
    assert_eq!(opened(said).baseline[0].text, REVIEWS);

    let noise: String = (0..20_000u64)
        .map(|n| format!("{:x}", n.wrapping_pow(9)))
        .collect();
    check("link -f -", &noise, 2, &["too large for a link"]);
    check("link", "", 2, &["SCENARIO"]);
}

#[test]
fn a_problem_shows_its_line_unless_that_may_be_a_secret() {
    let misspelt = REVIEWS.replace("timeout:", "timeuot:");
    let excerpt = "   27 |       timeuot: 2s\n      |       ^^^^^^^\n";
    let said = check("analyze -f -", &misspelt, 1, &[excerpt]);
    assert!(!said.contains('\x1b'), "a pipe gets no colour");
    let secret = "apiVersion: v1\nkind: Secret\nstringData: {key: [hunter2}\n";
    assert!(!check("analyze -f -", secret, 1, &["error"]).contains("hunter2"));
}

#[test]
fn completions_know_the_verbs_and_flags() {
    for shell in ["bash", "zsh", "fish"] {
        check(
            &format!("completion {shell}"),
            "",
            0,
            &["proxy-config", "no-assume"],
        );
    }
}
