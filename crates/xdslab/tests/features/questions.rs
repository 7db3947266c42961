//! Each common question's example shows its answer, in the requests' stories or in the fates.

use std::fs;
use std::path::Path;

use xdslab::explain::Story;
use xdslab::{Lab, Scenario};

#[rustfmt::skip]
const ANSWERS: [&[&str]; 25] = [
    &["none has the domain '192.0.2.1'", "The host is known, but none of its routes"],
    &["`public` means the Gateway default/public, which does not exist"],
    &["no listener for port 80 (8080 on its pod)", "`selector` does not pick"],
    &["wants another server name (SNI)"],
    &["the Host 'blog.example.com' belongs to another"],
    &["has no subset 'v2', only v1"],
    &["reviews-new has version=2, not v2"],
    &["turns TLS off", "accepts only mutual TLS (STRICT)"],
    &["TLS inside TLS", "sends TLS to port 80"],
    &["YAML cannot tell why", "keeps them for 90 s", "retries only on connect-failure"],
    &["not bound to sidecars"],
    &["only `tcp` rules count, and it has none", "as its `appProtocol` says"],
    &["only `tls` rules count, and it has none"],
    &["`reviews` means reviews.default.svc", "`reviews.shop` is left as written"],
    &["shop/owner: lost to another", "the client's namespace (default), then the Service's", "ops/stray: left out"],
    &["default/cart: lost to another"],
    &["any one of them is enough"],
    &["default/lookahead: refused", "RE2 has no look-ahead"],
    &["'/billing' is replaced by '/', and '/invoices' is kept"],
    &["`gateways` does not list `mesh`", "weight 90 takes the rolls"],
    &["the hash picks a pod only after this roll"],
    &["retries and timeout do not act on it"],
    &["partners/pay: outside the Sidecar's scope", "REGISTRY_ONLY"],
    &["Rule 1 'orders': dropped from a delegate"],
    &["rule 1 of policy default/no-admin denies it", "no-admin: for other proxies"],
];

/// With single quotes for double ones.
fn shown(scenario: &Scenario) -> String {
    let mut lab = Lab::new();
    lab.load(scenario);
    let mut text = format!("{:?}", lab.applied(None));
    for request in &scenario.requests {
        let outcome = lab.send(request).unwrap();
        text += &format!("{:?}", Story::of(&outcome, &lab));
    }
    text.replace("\\\"", "'")
}

#[test]
fn every_question_is_answered_on_screen() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples");
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).collect();
    let mut failures = Vec::new();
    for (number, answers) in (1..).zip(ANSWERS) {
        let start = format!("q{number:02}-");
        let file = (files.iter()).find(|it| it.file_name().to_string_lossy().starts_with(&start));
        let scenario = Scenario::read(&fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        assert!(
            scenario.title.ends_with('?'),
            "the menu goes by the question mark"
        );
        let shown = shown(&scenario);
        let missing = answers.iter().filter(|it| !shown.contains(**it));
        failures.extend(missing.map(|it| format!("{start} lacks {it}")));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
