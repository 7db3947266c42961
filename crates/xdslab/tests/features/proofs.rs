//! What proofs find in a mesh, and that each witness does what its finding says.

use xdslab::page::{Query, Selection, Session, Standing};
use xdslab::{Lab, Problem, Scenario};

const CODES: [&str; 5] = ["IST0130", "IST0131", "overlap", "no-route", "not-decided"];
const GATEWAY: &str = "
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: door}
spec:
  selector: {istio: ingressgateway}
  servers:
  - port: {number: 443, name: https, protocol: HTTPS}
    hosts: ['*.example.com']
    tls: {mode: MUTUAL, credentialName: cert}
";

/// Each rule is `NAME MATCHES`, and answers with its own name.
fn routing(metadata: &str, head: &str, rules: &[&str]) -> String {
    let mut text = format!(
        "---\napiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {{{metadata}}}\nspec:\n  {head}\n  http:\n"
    );
    for rule in rules {
        let (name, matches) = rule.split_once(' ').unwrap_or((rule, ""));
        let action = match name.strip_prefix("to-") {
            Some(delegate) => format!("delegate: {{name: {delegate}}}"),
            None => format!("directResponse: {{status: 200, body: {{string: {name}}}}}"),
        };
        text += &format!("  - {{name: {name}, match: [{matches}], {action}}}\n");
    }
    text
}

fn web(rules: &[&str]) -> String {
    routing("name: web", "hosts: [web]", rules)
}

fn pod(namespace: &str, name: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: {namespace}, labels: {{app: {name}}}}}\nspec: {{containers: [{{name: app, image: app}}]}}\n"
    )
}

fn load(text: &str) -> Lab {
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("mesh.yaml", text));
    lab
}

/// Each finding is its code, some of its words, and the route or the flag that its witness gets.
#[track_caller]
fn check(text: &str, wanted: &[(&str, &str, &str)]) {
    let mut lab = load(text);
    let mut found = lab.analyze();
    assert!(found.iter().all(|it| !it.refused), "{found:#?}");
    found.retain(|it| CODES.contains(&it.code));
    assert_eq!(found.len(), wanted.len(), "{found:#?}");
    for (
        Problem {
            code,
            message,
            witness,
            ..
        },
        wanted,
    ) in found.iter().zip(wanted)
    {
        let result = witness.as_ref().map(|it| lab.send(it).unwrap().to_json());
        let taken = result
            .as_ref()
            .and_then(|it| it["route"].as_str().or(it["flags"].as_str()));
        assert!(message.contains(wanted.1), "{message}");
        assert_eq!(
            (*code, taken.unwrap_or("")),
            (wanted.0, wanted.2),
            "{message}"
        );
    }
}

const API: &str = "api {uri: {prefix: /api}}";
const CART: &str = "cart {uri: {regex: '/api/cart/[0-9]+'}}";

#[test]
fn an_exception_above_its_rule_is_meant() {
    check(&web(&[CART, API, "rest"]), &[]);
}

#[test]
fn dead_rules_name_what_covers_them() {
    check(
        &web(&[API, CART, "rest"]),
        &[(
            "IST0130",
            "\"cart\" gets no traffic: rule \"api\" (line 8)",
            "api",
        )],
    );
    let halves = [
        "with {uri: {prefix: /api}, headers: {x: {exact: a}}}",
        "without {uri: {prefix: /api}, withoutHeaders: {x: {exact: a}}}",
        CART,
        "rest",
    ];
    check(
        &web(&halves),
        &[(
            "IST0130",
            "(line 8), rule \"without\" (line 9) are tried first",
            "without",
        )],
    );
    check(
        &web(&["bare {uri: {prefix: api}}", "rest"]),
        &[("IST0130", "can meet", "")],
    );
    check(
        &web(&["korean {headers: {user: {exact: 민수}}}", "rest"]),
        &[],
    );
    check(
        &web(&["rest", API]),
        &[("IST0130", "matches every request", "")],
    );
}

#[test]
fn what_a_plain_check_has_is_told_once_and_gains_a_witness() {
    check(
        &web(&[API, "again {uri: {prefix: /api}}", "rest"]),
        &[("IST0130", "again", "api")],
    );
}

#[test]
fn a_dead_match_leaves_its_rule_alive() {
    let both = "both {uri: {exact: /api/x}}, {uri: {exact: /x}}";
    check(
        &web(&[API, both, "rest"]),
        &[("IST0131", "rule \"api\"", "api")],
    );
    let absent = "both {uri: {exact: /api/x}}, {uri: {exact: /x}, sourceLabels: {app: absent}}";
    check(
        &web(&[API, absent, "rest"]),
        &[("IST0131", "rule \"api\"", "api")],
    );
}

#[test]
fn overlaps_and_strays_come_with_a_request() {
    let beta = "beta {headers: {x-beta: {exact: 'yes'}}}";
    check(
        &web(&[beta, API]),
        &[
            ("no-route", "web:80", "NR"),
            ("overlap", "`GET /api` with `x-beta: yes`", "beta"),
        ],
    );
}

#[test]
fn dead_means_for_every_sender_and_port() {
    let mine = "mine {uri: {prefix: /api}, sourceLabels: {app: client}}";
    check(
        &(web(&[mine, CART, "rest"]) + &pod("default", "client")),
        &[],
    );
    let theirs = "theirs {uri: {prefix: /api/x}, sourceLabels: {app: other}}";
    let pods = pod("default", "client") + &pod("default", "other");
    check(
        &(web(&[API, theirs, "rest"]) + &pods),
        &[("IST0130", "\"theirs\"", "api")],
    );
    let service = "---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{name: http-a, port: 81}, {name: http-b, port: 82}]}\n";
    check(
        &(web(&["one {uri: {prefix: /api}, port: 81}", CART, "rest"]) + service),
        &[],
    );
}

#[test]
fn rules_that_the_sender_never_gets_are_proven_too() {
    let private = routing(
        "name: web, namespace: far",
        "hosts: [web]\n  exportTo: [.]",
        &[API, CART, "rest"],
    );
    let mut lab = Lab::new();
    let mut scenario = Scenario::of_text(
        "mesh.yaml",
        private + &pod("default", "client") + &pod("far", "local"),
    );
    scenario.from = Some("default/client".to_owned());
    lab.load(&scenario);
    let dead = lab.analyze().into_iter().find(|it| it.code == "IST0130");
    assert!(
        dead.unwrap()
            .witness
            .unwrap()
            .from
            .unwrap()
            .starts_with("far/")
    );
}

#[test]
fn across_delegates_and_merged_resources() {
    let inner = routing("name: inner", "", &[CART]);
    check(
        &(web(&[API, "to-inner", "rest"]) + &inner),
        &[(
            "IST0130",
            "rule \"api\" of VirtualService default/web",
            "api",
        )],
    );
    let head = "hosts: [shop.example.com]\n  gateways: [door]";
    let merged = routing("name: a", head, &[API]) + &routing("name: b", head, &[CART, "rest"]);
    check(
        &(merged + "---" + GATEWAY),
        &[("IST0130", "of VirtualService default/a", "api")],
    );
}

#[test]
fn an_http_routes_regex_comes_after_every_prefix() {
    let text = "
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: door}]
  rules:
  - matches: [{path: {type: RegularExpression, value: /a.*}}, {path: {type: RegularExpression, value: /b.*}}]
    backendRefs: [{name: one, port: 80}]
  - matches: [{path: {value: /}, method: GET}]
    backendRefs: [{name: two, port: 80}]
";
    let get = "default.shop.1";
    check(
        text,
        &[
            ("no-route", "404", "NR"),
            ("overlap", "rule 1 overlaps rule 2", get),
        ],
    );
}

#[test]
fn in_envoys_own_configuration() {
    let text = "
static_resources:
  listeners:
  - address: {socket_address: {address: 0.0.0.0, port_value: 8080}}
    filter_chains:
    - filters:
      - name: http
        typed_config:
          '@type': type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
          stat_prefix: in
          http_filters: [{name: router, typed_config: {'@type': type.googleapis.com/envoy.extensions.filters.http.router.v3.Router}}]
          route_config:
            virtual_hosts:
            - name: all
              domains: ['*']
              routes:
              - {name: root, match: {prefix: /}, direct_response: {status: 200}}
              - {name: late, match: {path: /x}, direct_response: {status: 201}}
";
    check(text, &[("IST0130", "route \"late\"", "root")]);
}

#[test]
fn a_witness_carries_the_claims_that_its_route_asks_for() {
    let tokens = "---
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: {name: jwt, namespace: istio-system}
spec: {jwtRules: [{issuer: me, jwksUri: 'https://example.com/keys'}]}
";
    let rules = [
        "mine {headers: {'@request.auth.claims.iss': {exact: me}}}",
        API,
        "rest",
    ];
    let routing = routing(
        "name: a",
        "hosts: [shop.example.com]\n  gateways: [door]",
        &rules,
    );
    check(
        &(routing + tokens + "---" + GATEWAY),
        &[("overlap", "rule \"mine\"", "mine")],
    );
}

#[test]
fn past_the_budget_nothing_is_claimed() {
    let hard = [
        "a {uri: {regex: '/.*a.{24}'}}",
        "b {uri: {regex: '/x.*a.{24}'}}",
        "rest",
    ];
    check(&web(&hard), &[("not-decided", "not decided", "")]);
}

#[test]
fn proving_moves_no_counter() {
    let lab = load(&web(&[API, CART]));
    assert!(lab.analyze().iter().any(|it| it.witness.is_some()));
    assert_eq!(lab.stats(None).unwrap(), []);
}

#[test]
fn the_page_draws_first_and_keeps_the_last_findings_meanwhile() {
    let show =
        |text: String| crate::query(Scenario::of_text("mesh.yaml", text), Selection::default());
    let (mut session, text) = (Session::default(), web(&[API, CART, "rest"]));
    let mut answer = session.answer(show(text.clone()));
    let mut views = answer.views.take().unwrap();
    assert!(answer.proving && views.input.problems.is_empty());
    while answer.proving {
        answer = session.answer(Query::Continue);
        views = answer.views.take().unwrap_or(views);
    }
    let standings = Vec::from_iter(views.chain.hosts[0].members.iter().map(|it| it.standing));
    assert_eq!(
        standings,
        [Standing::Live, Standing::Shadowed, Standing::Live]
    );
    let urls = views
        .chain
        .trials
        .iter()
        .map(|(_, it)| it.request().unwrap().url);
    assert_eq!(Vec::from_iter(urls), ["http://web/api", "http://web/"]);

    let edited = session.answer(show(text + "# a comment\n"));
    assert!(edited.proving && views.input.problems[0].witness.is_some());
    assert_eq!(edited.views.unwrap().input.problems, views.input.problems);
}
