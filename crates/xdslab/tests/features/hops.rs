//! A request's way through both sidecars, as the page tells and draws it.

use xdslab::explain::{Side, Story};
use xdslab::page::{Answer, Chain, Selection, Session};
use xdslab::{Lab, Scenario};

const MESH: &str = "
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports:
    - {name: http, port: 80, targetPort: 8080}
    - {name: grpc, port: 81, targetPort: 8081}
    - {name: tcp, port: 82, targetPort: 8082}
    - {name: tls, port: 443, targetPort: 8443}
---
apiVersion: v1
kind: Pod
metadata: {name: web-0, labels: {app: web, security.istio.io/tlsMode: istio}}
spec:
  containers:
    - name: app
      ports: [{containerPort: 8080}, {containerPort: 8081}, {containerPort: 8082}, {containerPort: 8443}]
status: {podIP: 10.1.0.1}
---
apiVersion: v1
kind: Pod
metadata: {name: bare}
spec: {containers: [{name: app}]}
status: {podIP: 10.1.0.2}
---
apiVersion: v1
kind: Pod
metadata: {name: client, labels: {security.istio.io/tlsMode: istio}}
spec: {containers: [{name: app}]}
status: {podIP: 10.1.0.3}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  tls: [{match: [{port: 443, sniHosts: [web]}], route: [{destination: {host: web, port: {number: 443}}}]}]
";

fn scenario(request: &str, app: &str) -> Scenario {
    let rest = format!("upstreams: {{default/web-0: '{app}'}}\nrequests: [{{{request}}}]");
    let mut scenario = Scenario::read(&format!("version: 1\nfiles: []\n{rest}")).unwrap();
    scenario.files = Scenario::of_text("mesh.yaml", MESH).files;
    scenario
}

fn show(request: &str, app: &str, hop: usize) -> Answer {
    Session::default().answer(crate::query(
        scenario(request, app),
        Selection {
            hop,
            ..Selection::default()
        },
    ))
}

fn story(request: &str, app: &str) -> Story {
    Story::clone(show(request, app, 0).run.story.as_ref().unwrap())
}

/// `=` is a link with mutual TLS, and `!` the hop that failed the request.
fn strip(story: &Story) -> String {
    let hop = |hop: &xdslab::explain::Hop| {
        let link = if hop.mtls { "=" } else { "-" };
        let side = if hop.side == Side::Server {
            "in"
        } else {
            "out"
        };
        format!(
            "{link}{}:{side}{}",
            hop.proxy,
            if hop.failed { "!" } else { "" }
        )
    };
    story.hops.iter().map(hop).collect()
}

#[test]
fn the_verdict_names_the_hop_that_failed() {
    for (request, app, hops, verdict) in [
        (
            "url: 'http://web/'",
            "ok",
            "-client:out=web-0:in",
            r#"200 via route "default" → web → web-0"#,
        ),
        (
            "url: 'http://web/'",
            "status:500",
            "-client:out=web-0:in",
            r#"500 via route "default" → web → web-0"#,
        ),
        (
            "url: 'http://web/'",
            "reset",
            "-client:out=web-0:in!",
            "failed by the server's sidecar (UC: ",
        ),
        (
            "url: 'http://web/', from: bare",
            "ok",
            "-web-0:in",
            "200 via the server's sidecar alone → web-0",
        ),
        (
            "url: 'http://10.1.0.1:8080/'",
            "ok",
            "-client:out-web-0:in",
            "passthrough → web-0",
        ),
        (
            "url: 'http://web/', from: web-0",
            "ok",
            "-web-0:out=web-0:in",
            "200 via",
        ),
        (
            "url: 'http://10.1.0.1:8080/', from: web-0",
            "ok",
            "",
            "200 straight from web-0",
        ),
        (
            "url: 'http://10.1.0.2:8080/'",
            "ok",
            "-client:out",
            "passthrough → bare",
        ),
        (
            "url: 'http://web:99/'",
            "ok",
            "-client:out!",
            "failed by the client's sidecar",
        ),
        (
            "url: 'tcp://web:82'",
            "ok",
            "-client:out=web-0:in",
            "Connected via web → web-0",
        ),
        (
            "url: 'tcp://web:80'",
            "ok",
            "-client:out-web-0:in!",
            "failed by the server's sidecar (DPE: ",
        ),
        (
            "url: 'https://web/'",
            "ok",
            "-client:out=web-0:in",
            "200 via server name web → web → web-0",
        ),
        (
            "url: 'https://web/', sni: other",
            "ok",
            "-client:out-web-0:in",
            "200 via passthrough → web-0",
        ),
        (
            "url: 'grpc://web:81/a.B/C'",
            "ok",
            "-client:out=web-0:in",
            "200 via",
        ),
        (
            "url: 'grpc://web:81/a.B/C'",
            "refuse",
            "-client:out=web-0:in!",
            "gRPC 14 UNAVAILABLE via",
        ),
    ] {
        let story = story(request, app);
        let told = format!("{} {}", story.status, story.verdict);
        assert_eq!(strip(&story), hops, "{request}: {told}");
        assert!(told.contains(verdict), "{request}: {told}");
    }
}

#[test]
fn a_failure_or_an_unlikely_success_is_explained() {
    for (request, words) in [
        (
            "url: 'tcp://web:80'",
            "reads this port as HTTP, and got bytes",
        ),
        ("url: 'https://10.1.0.1:8080/'", "no filter chain"),
        ("url: 'http://10.1.0.1:9/'", "web-0 does not declare port 9"),
        ("url: 'http://example.com:443/'", "plain HTTP to port 443"),
        ("url: 'http://web/', sni: a", "only an https:// request"),
        (
            "url: 'https://web/', sni: 'a:1'",
            "`a:1` is not a server name",
        ),
        ("url: 'grpc://web:81/a.B/C', method: PUT", "always a POST"),
    ] {
        let story = story(request, "ok");
        let cause = story.diagnosis.map(|it| it.cause);
        let told = format!("{} {cause:?} {:?}", story.verdict, story.warnings);
        assert!(told.contains(words), "{request}: {told}");
    }
}

fn lit(request: &str, hop: usize) -> (Vec<String>, Chain) {
    let answer = show(request, "ok", hop);
    let (path, chain) = (answer.run.path(hop), answer.views.unwrap().chain);
    let cards = chain.cards().filter(|card| path.contains(&card.id));
    (
        cards.map(|card| card.title.clone()).collect(),
        Chain::clone(&chain),
    )
}

#[test]
fn the_chain_shows_the_side_of_the_chosen_hop() {
    let (titles, chain) = lit("url: 'http://web/'", 1);
    assert_eq!(
        titles,
        [
            ":15006",
            "HTTP on port 8080",
            "1 default",
            "the app's port 8080",
            "web-0"
        ]
    );
    assert_eq!(chain.cards().count(), titles.len());
    let (titles, _) = lit("url: 'tcp://web:82'", 1);
    assert_eq!(
        titles,
        [":15006", "TCP on port 8082", "the app's port 8082", "web-0"]
    );
    let (titles, chain) = lit("url: 'tcp://web:82'", 0);
    assert_eq!(titles, [":82", "TCP to web", "web:82", "web-0"]);
    assert!(chain.cards().all(|card| card.title != ":15006"));
    let (titles, _) = lit("url: 'https://web/'", 0);
    assert_eq!(titles, [":443", "TLS web", "web", "web-0"]);
}

#[test]
fn a_sidecar_counts_both_of_its_sides() {
    let (scenario, mut lab) = (
        scenario("url: 'http://web/', from: web-0", "ok"),
        Lab::new(),
    );
    lab.load(&scenario);
    lab.send(&scenario.requests[0]).unwrap();
    let stats = lab.stats(Some("web-0")).unwrap();
    let requests = stats
        .iter()
        .filter(|(name, _)| name.ends_with("upstream_rq_total"));
    let sides: Vec<_> = requests
        .filter_map(|(name, _)| name.split('|').next())
        .collect();
    assert_eq!(sides, ["cluster.inbound", "cluster.outbound"]);
}
