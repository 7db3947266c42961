//! What no recording covers of mutual TLS and secrets, as the learner reads it.

use xdslab::explain::Story;
use xdslab::page::{Answer, Selection, Session, Standing};
use xdslab::{Lab, Scenario, Section};

const MESH: &str = "
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: 8080}, {name: tcp, port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {name: old}
spec: {selector: {app: old}, ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: Pod
metadata: {name: web-0, labels: {app: web, security.istio.io/tlsMode: istio}}
spec: {containers: [{name: app}]}
status: {podIP: 10.1.0.1}
---
apiVersion: v1
kind: Pod
metadata: {name: bare, labels: {app: old}}
spec: {containers: [{name: app}]}
status: {podIP: 10.1.0.2}
---
apiVersion: v1
kind: Pod
metadata: {name: client, labels: {app: client}}
spec: {containers: [{name: app}]}
";
const WEB: &str = "url: 'http://web/'";
const BARE: &str = "url: 'http://web/', from: bare";
const STRICT: &str = "mtls: {mode: STRICT}";
const PICKS_WEB: &str = "selector: {matchLabels: {app: web}}";

/// Each resource is a document of one line, so the first is on line 1 and the second on line 3.
fn resource(version: &str, kind: &str, id: &str, rest: &str) -> String {
    let (namespace, name) = id.split_once('/').unwrap_or(("default", id));
    format!(
        "{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}, namespace: {namespace}}}, {rest}}}\n---\n"
    )
}

fn peer(id: &str, spec: &str) -> String {
    resource(
        "security.istio.io/v1",
        "PeerAuthentication",
        id,
        &format!("spec: {{{spec}}}"),
    )
}

fn rule(host: &str, tls: &str) -> String {
    let spec = format!(
        "spec: {{host: {host}, workloadSelector: {{matchLabels: {{app: client}}}}, trafficPolicy: {{tls: {{{tls}}}}}}}"
    );
    resource("networking.istio.io/v1", "DestinationRule", host, &spec)
}

fn secret(id: &str, data: &str) -> String {
    resource("v1", "Secret", id, &format!("stringData: {{{data}}}"))
}

fn scenario(resources: &[String], request: &str) -> Scenario {
    let text = format!("version: 1\nfiles: []\nfrom: default/client\nrequests: [{{{request}}}]");
    let mut scenario = Scenario::read(&text).unwrap();
    scenario.files = Scenario::of_text("mesh.yaml", resources.concat() + MESH).files;
    scenario
}

fn show(resources: &[String], request: &str) -> Answer {
    Session::default().answer(crate::query(
        scenario(resources, request),
        Selection::default(),
    ))
}

fn story(resources: &[String], request: &str) -> Story {
    Story::clone(show(resources, request).run.story.as_ref().unwrap())
}

fn lab(resources: &[String]) -> Lab {
    let mut lab = Lab::new();
    lab.load(&scenario(resources, WEB));
    lab
}

#[test]
fn the_narrowest_and_then_the_oldest_policy_decides() {
    let mesh = || peer("istio-system/all", STRICT);
    let of_web = |id, spec: &str| peer(id, &format!("{PICKS_WEB}, {spec}"));
    let open = "mtls: {mode: PERMISSIVE}";
    for (policies, takes_plaintext) in [
        (vec![mesh()], false),
        (vec![mesh(), peer("own", open)], true),
        (vec![mesh(), peer("own", "mtls: {mode: UNSET}")], false),
        (vec![peer("b", open), peer("a", STRICT)], false),
        (vec![of_web("b", STRICT), of_web("a", open), mesh()], true),
        (vec![of_web("istio-system/web", STRICT)], true),
        (vec![peer("other/all", STRICT)], true),
        (
            vec![
                mesh(),
                of_web("a", "portLevelMtls: {'80': {mode: DISABLE}}"),
            ],
            false,
        ),
        (
            vec![
                mesh(),
                of_web("a", "portLevelMtls: {'8080': {mode: DISABLE}}"),
            ],
            true,
        ),
    ] {
        assert_eq!(
            !story(&policies, BARE).failed,
            takes_plaintext,
            "{policies:?}"
        );
        assert!(!story(&policies, WEB).failed, "{policies:?}");
    }
}

#[test]
fn a_mismatch_shows_both_ends_and_the_repair() {
    let (strict, disable) = (peer("all", STRICT), peer("all", "mtls: {mode: DISABLE}"));
    let strict_web = peer("web", &format!("{PICKS_WEB}, {STRICT}"));
    let by_address = "url: 'http://10.1.0.1:8080/'";
    for (resources, request, lines, words) in [
        (
            vec![strict.clone(), rule("web", "mode: DISABLE")],
            WEB,
            [Some(3), Some(1)],
            "Remove the rule's `tls`",
        ),
        (
            vec![disable.clone(), rule("web", "mode: ISTIO_MUTUAL")],
            WEB,
            [Some(3), Some(1)],
            "accepts no mutual TLS",
        ),
        (
            vec![disable, strict_web],
            WEB,
            [Some(1), Some(3)],
            "Change that DISABLE",
        ),
        (
            vec![strict.clone()],
            by_address,
            [None, Some(1)],
            "Call the Service by its name",
        ),
        (
            vec![strict],
            BARE,
            [Some(20), Some(1)],
            "Give the client a sidecar",
        ),
        (
            vec![rule("web", "mode: ISTIO_MUTUAL, subjectAltNames: [other]")],
            WEB,
            [Some(1), None],
            "List it in `subjectAltNames`",
        ),
        (
            vec![rule("web", "mode: SIMPLE")],
            WEB,
            [Some(1), None],
            "expects none on this port",
        ),
        (
            vec![rule("old", "mode: ISTIO_MUTUAL")],
            "url: 'http://old/'",
            [Some(1), None],
            "has no sidecar to end it",
        ),
    ] {
        let story = story(&resources, request);
        let cause = &story.diagnosis.as_ref().unwrap().cause;
        assert!(cause.contains(words), "{cause}");
        let mut stages = story.hops.iter().flat_map(|hop| &hop.stages);
        let rows = &stages
            .find(|it| it.head.label == "mTLS" && it.open)
            .unwrap()
            .rows;
        let found: Vec<_> = rows
            .iter()
            .map(|row| row.link.lines.map(|it| it.first))
            .collect();
        assert_eq!(found, lines, "{cause}");
    }
}

#[test]
fn a_refusal_is_not_blamed_on_tls() {
    let mut scenario = scenario(&[peer("all", STRICT)], WEB);
    let refusing = "version: 1\nfiles: []\nupstreams: {default/web-0: refuse}";
    scenario.upstreams = Scenario::read(refusing).unwrap().upstreams;
    let mut lab = Lab::new();
    lab.load(&scenario);
    let outcome = lab.send(&scenario.requests[0]).unwrap();
    let cause = Story::of(&outcome, &lab).diagnosis.unwrap().cause;
    assert!(cause.starts_with("Nothing accepts connections"), "{cause}");
}

#[test]
fn tls_that_only_a_simulated_app_would_take_is_pointed_out() {
    for (host, request, words) in [
        ("web", "url: 'https://web/'", "double TLS"),
        ("old", "url: 'http://old/'", "declared as plain HTTP"),
    ] {
        let warnings = story(
            &[rule(host, "mode: SIMPLE, insecureSkipVerify: true")],
            request,
        )
        .warnings;
        assert!(warnings.iter().any(|it| it.contains(words)), "{warnings:?}");
    }
}

#[test]
fn a_missing_credential_is_a_broken_link() {
    let whole = "tls.crt: hush, tls.key: hush, ca.crt: hush";
    let pair = "tls.crt: hush, tls.key: hush";
    for (secrets, lack) in [
        (vec![], None),
        (vec![secret("pass", whole)], None),
        (
            vec![secret("pass", pair), secret("pass-cacert", "cacert: hush")],
            None,
        ),
        (vec![secret("pass", pair)], Some("needs the key `ca.crt`")),
        (
            vec![secret("pass", "ca.crt: hush")],
            Some("needs the keys `tls.crt`"),
        ),
        (
            vec![secret("another", whole)],
            Some("there is no Secret default/pass"),
        ),
        (
            vec![secret("shop/pass", whole)],
            Some("the one in shop must move to default"),
        ),
    ] {
        let resources = [
            vec![rule("old", "mode: MUTUAL, credentialName: pass")],
            secrets,
        ]
        .concat();
        let lab = lab(&resources);
        let json = lab.config(None).unwrap().json(Section::Secrets);
        assert!(json.contains("spiffe://cluster.local/ns/default/sa/") && !json.contains("hush"));
        let problems = lab.problems();
        let problem = problems.iter().find(|it| it.code == "IST0101");
        let answer = show(&resources, "url: 'http://old/'");
        let diagnosis = &answer.run.story.as_ref().unwrap().diagnosis;
        let chain = &answer.views.as_ref().unwrap().chain;
        let mut tags = chain.cards().flat_map(|card| &card.secrets);
        let told = [
            problem.map(|it| &it.message),
            diagnosis.as_ref().map(|it| &it.cause),
            tags.find(|it| it.standing == Standing::Missing)
                .map(|it| &it.detail),
        ];
        for text in told {
            assert_eq!(
                text.map(|it| it.contains(lack.unwrap())),
                lack.map(|_| true),
                "{text:?}"
            );
        }
    }
}

#[test]
fn what_is_not_modelled_or_is_ignored_says_so() {
    let namespace = |label| {
        format!(
            "{{apiVersion: v1, kind: Namespace, metadata: {{name: a, labels: {{{label}}}}}}}\n---\n"
        )
    };
    let ingress = "spec: {workloadSelector: {labels: {app: web}}, ingress: [{port: {number: 443, name: tls, protocol: HTTPS}, \
        defaultEndpoint: '127.0.0.1:80', tls: {mode: SIMPLE, privateKey: /k, serverCertificate: /c}}]}";
    for (resource, words) in [
        (
            namespace("istio.io/dataplane-mode: ambient"),
            "Ambient mode is not",
        ),
        (namespace("istio.io/use-waypoint: main"), "A waypoint"),
        (
            namespace("topology.istio.io/network: east"),
            "several networks",
        ),
        (
            resource("telemetry.istio.io/v1", "Telemetry", "logs", "spec: {}"),
            "Telemetry is not",
        ),
        (
            resource("networking.istio.io/v1", "Sidecar", "web", ingress),
            "istiod ignores this `tls`",
        ),
    ] {
        let lab = lab(&[resource]);
        assert!(
            lab.problems().iter().any(|it| it.message.contains(words)),
            "{words}"
        );
    }
}

#[test]
fn an_inspector_runs_only_on_the_ports_that_need_it() {
    let open_port = format!(
        "{PICKS_WEB}, mtls: {{mode: DISABLE}}, portLevelMtls: {{'7000': {{mode: STRICT}}}}"
    );
    let config = lab(&[peer("web", &open_port)])
        .config(Some("web-0"))
        .unwrap();
    let listeners: serde_json::Value =
        serde_json::from_str(&config.json(Section::Listeners)).unwrap();
    let mut listeners = listeners.as_array().unwrap().iter();
    let inbound = listeners.find(|it| it["name"] == "virtualInbound").unwrap();
    let only_on = &inbound["listener_filters"][1]["filter_disabled"]["not_match"];
    assert_eq!(only_on["destination_port_range"]["start"], 7000);
    for (port, fails) in [(7000, true), (7001, false)] {
        let request = format!("url: 'http://10.1.0.1:{port}/', from: bare");
        assert_eq!(story(&[peer("web", &open_port)], &request).failed, fails);
    }
}
