//! Gateways, from the YAML to the words that a user reads. All else is assumed.

use xdslab::explain::Story;
use xdslab::page::{Selection, Session};
use xdslab::{Lab, Request, Scenario};

const HTTP: &str = "{port: {number: 80, name: a, protocol: HTTP}, hosts: [a.example.com]}";
const TCP: &str = "{port: {number: 80, name: b, protocol: TCP}, hosts: ['*']}";
const RULES: &str = "http: [{route: [{destination: {host: web}}]}]";

fn resource(kind: &str, name: &str, spec: &str) -> String {
    let head = "---\napiVersion: networking.istio.io/v1";
    format!("{head}\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n")
}

fn gateway(servers: &[&str]) -> String {
    let servers = servers.join(", ");
    let spec = format!("selector: {{istio: ingressgateway}}, servers: [{servers}]");
    resource("Gateway", "edge", &spec)
}

fn routing(host: &str, gateway: &str) -> String {
    let spec = format!("hosts: [{host}], gateways: [{gateway}], {RULES}");
    resource("VirtualService", "web", &spec)
}

fn https(name: &str, mode: &str) -> String {
    let port = format!("port: {{number: 443, name: {name}, protocol: HTTPS}}");
    format!("{{{port}, hosts: [{name}.example.com], tls: {{mode: {mode}, credentialName: c}}}}")
}

#[track_caller]
fn check(documents: &[String], request: &Request, expected: &str) {
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", documents.concat()));
    let story = match lab.send(request) {
        Ok(outcome) => Story::of(&outcome, &lab),
        Err(error) => Story::of_error(&error),
    };
    let cause = story.diagnosis.map(|it| it.cause).unwrap_or_default();
    let told = format!("{} {} {cause}", story.status, story.verdict);
    assert!(told.contains(expected), "{told}");
}

#[test]
fn a_bare_virtual_service_gets_its_gateway() {
    let documents = [routing("a.example.com", "infra/edge")];
    let request = Request::get("http://a.example.com/");
    check(&documents, &request, "200 via route 1 → web.default → web-");
}

#[test]
fn a_404_says_why_the_virtual_service_is_left_out() {
    let elsewhere = HTTP.replace("[a.", "[other/a.");
    for (server, host, name, expected) in [
        (HTTP, "a", "typo", "asks for the Gateway default/typo"),
        (HTTP, "b", "edge", "`hosts` do not include its host"),
        (
            &elsewhere,
            "a",
            "edge",
            "VirtualServices of another namespace",
        ),
    ] {
        let host = format!("{host}.example.com");
        let request = Request::get(format!("http://{host}/"));
        check(
            &[gateway(&[server]), routing(&host, name)],
            &request,
            expected,
        );
    }
}

#[test]
fn a_closed_port_says_why() {
    for (servers, url, expected) in [
        (
            &[HTTP][..],
            "https://a.example.com/",
            "port 443 (8443 on its pod). Its Gateways open only 80",
        ),
        (
            &[TCP],
            "http://a.example.com/",
            "no VirtualService has a `tcp` rule",
        ),
        (
            &[TCP, HTTP],
            "http://a.example.com/",
            "Server 2 of Gateway default/edge is left out: an older",
        ),
    ] {
        let documents = [gateway(servers), routing("a.example.com", "edge")];
        check(&documents, &Request::get(url), expected);
    }
}

#[test]
fn the_handshake_picks_the_server() {
    let documents = [
        gateway(&[&https("a", "SIMPLE"), &https("b", "MUTUAL")]),
        routing("'*.example.com'", "edge"),
    ];
    for (sni, cert, expected) in [
        (
            "c",
            None,
            "The client asked for \"c.example.com\", and it serves only",
        ),
        ("a", None, "the Host \"b.example.com\" belongs to another"),
        ("b", None, "TLS failed"),
        ("b", Some("spiffe://example.net/app"), "200 via"),
        ("b", Some("not a name"), "is not a name in a certificate"),
    ] {
        let mut request = Request::get("https://b.example.com/");
        request.sni = Some(format!("{sni}.example.com"));
        request.cert = cert.map(str::to_owned);
        check(&documents, &request, expected);
    }
}

#[test]
fn auto_passthrough_relays_a_sidecars_mutual_tls() {
    let port = "port: {number: 15443, name: tls, protocol: TLS}";
    let server = format!("{{{port}, hosts: ['*.local'], tls: {{mode: AUTO_PASSTHROUGH}}}}");
    let tls = "mode: ISTIO_MUTUAL, sni: outbound_.80_._.web.default.svc.cluster.local, \
               subjectAltNames: ['spiffe://cluster.local/ns/default/sa/web']";
    let door = "istio-ingressgateway.istio-system.svc.cluster.local";
    let route = format!("route: [{{destination: {{host: {door}, port: {{number: 15443}}}}}}]");
    let documents = [
        gateway(&[&server]),
        resource(
            "VirtualService",
            "web",
            &format!("hosts: [web], http: [{{{route}}}]"),
        ),
        resource(
            "DestinationRule",
            "door",
            &format!("host: {door}, trafficPolicy: {{tls: {{{tls}}}}}"),
        ),
    ];
    check(&documents, &Request::get("http://web/"), "→ web-");
}

#[test]
fn the_suggested_url_gets_through_the_gateway() {
    let secure = gateway(&[&https("a", "SIMPLE")]);
    for (written, expected) in [
        (String::new(), "http://a.example.com/"),
        (secure, "https://a.example.com/"),
    ] {
        let documents = [written, routing("a.example.com", "edge")];
        let answer = Session::default().answer(crate::query(
            Scenario::of_text("mesh.yaml", documents.concat()),
            Selection::default(),
        ));
        let input = answer.views.unwrap().input;
        assert_eq!(input.problems, []);
        assert_eq!(input.sender, "istio-system/istio-ingressgateway");
        assert_eq!(input.suggested_url.as_deref(), Some(expected));
        check(&documents, &Request::get(expected), "200 via");
    }
}
