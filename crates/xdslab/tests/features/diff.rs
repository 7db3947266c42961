//! What a diff reports for each kind of edit, and that "no change" holds for random requests.

use xdslab::{Diff, File, Lab, Request, Scenario};

use crate::dice::Dice;

const RULES: &str = "
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: reviews}
spec:
  hosts: [reviews]
  http:
  - {name: jason, match: [{headers: {end-user: {exact: jason}}}], route: [{destination: {host: reviews, subset: v2}}]}
  - {name: api, match: [{uri: {prefix: /api}}], route: [{destination: {host: reviews, subset: v1}}], timeout: 2s}
  - name: rest
    route:
    - {destination: {host: reviews, subset: v1}, weight: 75}
    - {destination: {host: reviews, subset: v2}, weight: 25}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: reviews}
spec:
  host: reviews
  subsets: [{name: v1, labels: {version: v1}}, {name: v2, labels: {version: v2}}]
";

const GATEWAY: &str = "
apiVersion: networking.istio.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  selector: {istio: ingressgateway}
  servers:
  - {port: {number: 80, name: http, protocol: HTTP}, hosts: ['*']}
  - {port: {number: 443, name: tls, protocol: TLS}, hosts: [db.example.com], tls: {mode: PASSTHROUGH}}
  - {port: {number: 9000, name: tcp, protocol: TCP}, hosts: ['*']}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  hosts: [shop.example.com, db.example.com]
  gateways: [edge]
  http: [{route: [{destination: {host: shop}}]}]
  tls: [{match: [{sniHosts: [db.example.com]}], route: [{destination: {host: db}}]}]
  tcp: [{route: [{destination: {host: queue}}]}]
";

const TABLE: &str = "
name: main
virtual_hosts:
- name: all
  domains: ['*']
  routes:
  - {match: {prefix: /a}, route: {cluster: one, prefix_rewrite: /x}}
  - {match: {prefix: /}, route: {cluster: two}}
";

fn scenario(before: &str, after: &str) -> Scenario {
    let mut scenario = Scenario::of_text("mesh.yaml", after);
    scenario.baseline = vec![File::new("mesh.yaml", before)];
    scenario
}

fn told(diff: &Diff) -> Vec<String> {
    let changes = diff.changes.iter();
    let changes = changes.map(|it| format!("{}: {}", it.class, it.differences.join("; ")));
    changes
        .chain(diff.others.clone())
        .chain(diff.undecided.clone())
        .collect()
}

/// After one edit, the diff must tell these things and no others.
#[track_caller]
fn check(text: &str, old: &str, new: &str, expected: &[&str]) {
    assert!(text.contains(old), "no {old:?}");
    let diff = Lab::diff(&scenario(text, &text.replacen(old, new, 1)));
    let told = told(&diff);
    let fits = told
        .iter()
        .zip(expected)
        .all(|(told, wanted)| told.contains(wanted));
    assert!(
        fits && told.len() == expected.len() && diff.is_decided(),
        "{told:#?}"
    );
}

#[test]
fn what_a_route_does_counts() {
    for (new, told) in [
        ("timeout: 3s", "/api* (route \"api\"): timeout: 2 s → 3 s"),
        ("timeout: 2s, retries: {attempts: 5}", "→ 5 retries"),
        (
            "timeout: 2s, rewrite: {uri: /v2}",
            "path rewrite: none → /v2",
        ),
        (
            "timeout: 2s, headers: {request: {set: {a: b}}}",
            "request headers set: none → a=b",
        ),
        (
            "timeout: 2s, fault: {abort: {httpStatus: 500, percentage: {value: 1}}}",
            "fault: none →",
        ),
        (
            "timeout: 2s, mirror: {host: reviews, subset: v2}",
            "mirror: none →",
        ),
    ] {
        check(RULES, "timeout: 2s", new, &[told]);
    }
    check(
        RULES,
        "75",
        "25",
        &["reviews · v1 from 75% to 50%, reviews · v2 from 25% to 50%"],
    );
    check(
        RULES,
        "75",
        "0",
        &["reviews · v1 from 75% to 0%, reviews · v2 from 25% to 100%"],
    );
    let forward = "route: [{destination: {host: reviews, subset: v2}}]";
    check(RULES, forward, "redirect: {uri: /new}", &["→ a redirect"]);
}

#[test]
fn names_and_spelling_do_not() {
    check(RULES, "name: api", "name: backend", &[]);
    check(RULES, "{prefix: /api}", "{regex: '/api.*'}", &[]);
    let scaled = RULES.replace("75", "3").replace("25", "1");
    assert!(Lab::diff(&scenario(RULES, &scaled)).is_equivalent());
    check(
        RULES,
        "subsets: [",
        "subsets: [{name: v0, labels: {version: v0}}, ",
        &[],
    );
}

#[test]
fn clusters_and_endpoints_count() {
    check(
        RULES,
        ", {name: v2, labels: {version: v2}}",
        "",
        &["→ no such cluster"; 2],
    );
    check(
        RULES,
        "{version: v2}",
        "{version: v3}",
        &["reviews-v2-1 → none"; 2],
    );
}

#[test]
fn changes_outside_routing_are_told() {
    let balancing = "  trafficPolicy: {loadBalancer: {simple: RANDOM}}\n  subsets";
    check(RULES, "  subsets", balancing, &["load balancing"; 3]);
    let policy = |kind: &str, spec: &str| {
        format!(
            "---\napiVersion: security.istio.io/v1\nkind: {kind}\nmetadata: {{name: all}}\nspec: {spec}\n---"
        )
    };
    check(
        RULES,
        "---",
        &policy("AuthorizationPolicy", "{}"),
        &["access policy"],
    );
    let strict = RULES.replace(
        "---",
        &policy("PeerAuthentication", "{mtls: {mode: STRICT}}"),
    );
    let diff = Lab::diff(&scenario(RULES, &strict));
    assert!(
        diff.others
            .iter()
            .any(|it| it.contains("incoming") && it.contains("TLS")),
        "{:#?}",
        told(&diff)
    );
}

#[test]
fn gateways_count_with_their_domains_and_connections() {
    check(
        GATEWAY,
        "host: shop}",
        "host: db}",
        &["shop.default → db.default"],
    );
    check(
        GATEWAY,
        "host: db}",
        "host: shop}",
        &["https://db.example.com through"],
    );
    check(GATEWAY, "host: queue}", "host: db}", &[":9000 through"]);
    check(
        GATEWAY,
        "[shop.example.com, ",
        "[store.example.com, ",
        &["no route (404) → shop", "shop.default → no route"],
    );
}

#[test]
fn envoys_own_configuration_counts() {
    check(TABLE, "cluster: two", "cluster: three", &["two → three"]);
    check(TABLE, "name: all", "name: any", &[]);
    check(
        TABLE,
        "prefix: /a}",
        "prefix: /ab}",
        &["rewritten: /a → /ab", "one → two"],
    );
}

#[test]
fn a_witness_shows_its_change() {
    let diff = Lab::diff(&scenario(
        RULES,
        &RULES.replace("exact: jason", "exact: mary"),
    ));
    let routes = |it: &xdslab::Change| {
        [&it.before, &it.after]
            .map(|it| it.to_json()["route"].to_string())
            .join(" ")
            .replace('"', "")
    };
    let routes: Vec<_> = diff.changes.iter().map(routes).collect();
    assert_eq!(
        routes,
        ["api jason", "rest jason", "jason api", "jason rest"]
    );
}

impl Dice {
    fn rule(&mut self) -> String {
        let uri = self.pick(&[
            "prefix: /a",
            "prefix: /a/b",
            "exact: /a",
            "regex: '/[ab]+'",
            "prefix: /b",
        ]);
        let more = self.pick(&[
            "",
            "",
            ", headers: {x: {exact: '1'}}",
            ", method: {exact: POST}",
            ", withoutHeaders: {x: {prefix: '1'}}",
        ]);
        let subset = self.pick(&["v1", "v1", "v2"]);
        let rewrite = self.pick(&["", "", "", ", rewrite: {uri: /r}"]);
        format!(
            "  - {{match: [{{uri: {{{uri}}}{more}}}], route: [{{destination: {{host: reviews, subset: {subset}}}}}]{rewrite}}}\n"
        )
    }

    fn request(&mut self) -> Request {
        let path = self.pick(&["/", "/a", "/a/", "/a/b", "/a/bc", "/ab", "/b", "/b/a", "/c"]);
        let mut request = Request::get(format!("http://reviews{path}"));
        request.method = self.pick(&["GET", "POST"]).to_owned();
        let header = Some(self.pick(&["", "1", "12", "2"])).filter(|it| !it.is_empty());
        request
            .headers
            .extend(header.map(|it| ("x".to_owned(), it.to_owned())));
        request
    }
}

#[test]
fn versions_proven_equal_never_differ() {
    let (head, tail) = (
        RULES.find("  - {name: jason").unwrap(),
        RULES.find("---").unwrap(),
    );
    let text = |rules: &[String]| [&RULES[..head], &rules.concat(), &RULES[tail..]].concat();
    let seen = |it: &xdslab::Outcome| {
        let result = it.to_json();
        [
            &result["status"],
            &result["cluster"],
            &result["upstream"]["path"],
        ]
        .map(Clone::clone)
    };
    let (mut dice, mut equal) = (Dice::new(8), 0);
    for _ in 0..60 {
        let old: Vec<_> = (0..4).map(|_| dice.rule()).collect();
        let (mut new, place) = (old.clone(), dice.below(4));
        match dice.below(3) {
            0 => new.swap(place, dice.below(4)),
            1 => drop(new.remove(place)),
            _ => new.insert(place, dice.rule()),
        }
        let versions = [text(&old), text(&new)];
        let diff = Lab::diff(&scenario(&versions[0], &versions[1]));
        assert!(diff.is_decided(), "{versions:#?} {:#?}", diff.undecided);
        if diff.is_equivalent() {
            equal += 1;
            let mut labs = [Lab::new(), Lab::new()];
            labs.iter_mut()
                .zip(&versions)
                .for_each(|(lab, text)| lab.load(&Scenario::of_text("mesh.yaml", text)));
            for request in (0..60).map(|_| dice.request()) {
                let [before, after] = labs
                    .each_mut()
                    .map(|lab| seen(&lab.send(&request).unwrap()));
                assert_eq!(before, after, "{request:?} {versions:#?}");
            }
        }
    }
    assert!((10..50).contains(&equal), "{equal} of 60 are equal");
}
