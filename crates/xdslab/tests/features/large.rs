//! What the page is shown of a mesh that is too large to draw whole.

use xdslab::explain::Lines;
use xdslab::page::{Browsing, Chain, List, Problem, Selection, Session, Views};
use xdslab::{Request, Scenario};

const ISTIO: &str = "apiVersion: networking.istio.io/v1";

/// One line a resource.
fn resources(services: usize) -> Vec<String> {
    let pod = |name: &str, app: &str| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, labels: {{app: {app}, \
             security.istio.io/tlsMode: istio}}}}, spec: {{containers: [{{name: app}}]}}}}"
        )
    };
    let mut all = vec![pod("client", "client")];
    for name in (0..services).map(|index| format!("svc-{index}")) {
        let meta = format!("metadata: {{name: {name}}}");
        all.extend([
            format!(
                "{{apiVersion: v1, kind: Service, {meta}, \
                 spec: {{selector: {{app: {name}}}, ports: [{{name: http, port: 8080}}]}}}}"
            ),
            format!("{{{ISTIO}, kind: DestinationRule, {meta}, spec: {{host: {name}}}}}"),
            format!(
                "{{{ISTIO}, kind: VirtualService, {meta}, \
                 spec: {{hosts: [{name}], http: [{{route: [{{destination: {{host: {name}}}}}]}}]}}}}"
            ),
            pod(&format!("{name}-a"), &name),
        ]);
    }
    all
}

fn mesh(services: usize) -> String {
    resources(services).join("\n---\n")
}

fn cursor_at(text: &str, wanted: &str) -> Browsing {
    let line = 1 + text.lines().position(|it| it.contains(wanted)).unwrap() as u32;
    Browsing {
        cursor: Some(Lines {
            file: 0,
            first: line,
            last: line,
        }),
        ..Browsing::default()
    }
}

fn searching(text: &str, page: usize) -> Browsing {
    Browsing {
        search: text.to_owned(),
        page,
        ..Browsing::default()
    }
}

fn show(session: &mut Session, text: &str, url: Option<&str>, browsing: Browsing) -> Views {
    let mut scenario = Scenario::of_text("mesh.yaml", text);
    scenario.from = text.contains("kind: Gateway").then(|| "edge".to_owned());
    scenario.requests.extend(url.map(Request::get));
    let answer = session.answer(crate::query(
        scenario,
        Selection {
            browsing: Box::new(browsing),
            ..Selection::default()
        },
    ));
    answer.views.unwrap()
}

fn chain(text: &str, url: Option<&str>, browsing: Browsing) -> Chain {
    Chain::clone(&show(&mut Session::default(), text, url, browsing).chain)
}

fn hosts(chain: &Chain) -> Vec<&str> {
    chain.hosts.iter().map(|it| &*it.head.title).collect()
}

#[test]
fn the_cursor_brings_in_its_service() {
    let items = resources(60).join("\n- ");
    for text in [
        mesh(60),
        format!("apiVersion: v1\nkind: List\nitems:\n- {items}"),
    ] {
        for line in [
            "kind: Service, metadata: {name: svc-57}",
            "DestinationRule, metadata: {name: svc-57}",
            "VirtualService, metadata: {name: svc-57}",
            "name: svc-57-a",
        ] {
            let chain = chain(&text, Some("http://svc-9:8080/"), cursor_at(&text, line));
            assert_eq!(hosts(&chain), ["svc-57:8080", "svc-9:8080"], "{line}");
            assert!(chain.cards().any(|it| it.title == "svc-57-a"));
            assert_eq!(chain.folded, 58);
        }
    }
}

#[test]
fn a_broken_document_keeps_its_service_on_show() {
    let (text, mut session) = (mesh(60), Session::default());
    let cursor = cursor_at(&text, "hosts: [svc-57]");
    show(&mut session, &text, None, cursor.clone());
    let broken = text.replace("hosts: [svc-57]", "hosts: [svc-57");
    let views = show(&mut session, &broken, None, cursor);
    assert!(views.input.stale);
    assert_eq!(hosts(&views.chain), ["svc-57:8080"]);
}

#[test]
fn an_http_route_brings_in_its_parent() {
    let text = mesh(60)
        + "\n---\n{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: r}, \
           spec: {parentRefs: [{group: '', kind: Service, name: svc-57}], \
           rules: [{backendRefs: [{name: svc-57, port: 8080}]}]}}";
    let chain = chain(&text, None, cursor_at(&text, "HTTPRoute"));
    assert_eq!(hosts(&chain), ["svc-57:8080"]);
}

#[test]
fn a_service_is_drawn_with_all_its_ports_and_without_its_callers() {
    let text = mesh(60).replace("destination: {host: svc-3}", "destination: {host: db}")
        + "\n---\n{apiVersion: v1, kind: Service, metadata: {name: db}, \
           spec: {ports: [{name: http, port: 8080}, {name: tcp, port: 5432}]}}";
    let both = chain(&text, None, cursor_at(&text, "{name: db}"));
    assert_eq!(hosts(&both), ["db:8080", "TCP to db"]);
    let text = text.replace("{name: http, port: 8080}, {name: tcp", "{name: tcp");
    let only_tcp = chain(&text, None, cursor_at(&text, "{name: db}"));
    assert_eq!(hosts(&only_tcp), ["TCP to db"]);
}

#[test]
fn a_search_is_paged_in_a_mesh_of_any_size() {
    for (services, noun) in [(60, "services"), (30, "hosts")] {
        let text = mesh(services);
        let first = chain(&text, None, searching("SVC-2", 0));
        assert_eq!(hosts(&first)[0], "svc-2:8080");
        let finder = first.finder.unwrap();
        assert_eq!(finder.summary, format!("1–8 of 11 {noun}"));
        assert_eq!((finder.earlier, finder.later), (None, Some(1)));

        let beyond = chain(&text, None, searching("svc-2", 7));
        assert_eq!(
            hosts(&beyond),
            ["svc-27:8080", "svc-28:8080", "svc-29:8080"]
        );
        let finder = beyond.finder.unwrap();
        assert_eq!((finder.earlier, finder.later), (Some(0), None));
    }
}

#[test]
fn a_middling_mesh_keeps_its_first_hosts_in_place() {
    let text = mesh(20);
    let before = chain(&text, None, Browsing::default());
    let after = chain(&text, None, cursor_at(&text, "name: svc-9-a"));
    assert_eq!(hosts(&after), [hosts(&before), vec!["svc-9:8080"]].concat());
    assert_eq!(chain(&mesh(8), None, Browsing::default()).finder, None);
}

#[test]
fn a_service_that_the_proxy_lacks_is_named() {
    let text = mesh(60)
        + &format!(
            "\n---\n{{{ISTIO}, kind: Sidecar, metadata: {{name: all}}, \
             spec: {{egress: [{{hosts: [./svc-1.default.svc.cluster.local]}}]}}}}"
        );
    let note = chain(&text, None, searching("svc-57", 0))
        .finder
        .unwrap()
        .note;
    let want =
        "The proxy of client has no virtual host or listener for svc-57.default.svc.cluster.local.";
    assert_eq!(note.as_deref(), Some(want));
}

#[test]
fn a_gateways_long_table_opens_on_the_cursors_service() {
    let rule = |index| {
        format!(
            "  - {{name: r{index}, match: [{{uri: {{exact: /{index}}}}}], route: [{{destination: {{host: svc-{index}}}}}]}}\n"
        )
    };
    let rules: String = (0..80).map(rule).collect();
    let text = mesh(80)
        + &format!(
            "\n---\n{{{ISTIO}, kind: Gateway, metadata: {{name: edge}}, spec: {{selector: {{istio: ingressgateway}}, \
             servers: [{{port: {{number: 80, name: http, protocol: HTTP}}, hosts: ['*']}}]}}}}\n---\n\
             {{apiVersion: v1, kind: Pod, metadata: {{name: edge, labels: {{istio: ingressgateway}}}}, \
             spec: {{containers: [{{name: istio-proxy, args: [proxy, router]}}]}}}}\n---\n\
             {ISTIO}\nkind: VirtualService\nmetadata: {{name: edge}}\nspec:\n  hosts: ['*']\n  gateways: [edge]\n  http:\n{rules}"
        );
    let has_it = |chain: &Chain| chain.cards().any(|it| it.title == "76 r75");
    let at_rest = chain(&text, None, Browsing::default());
    assert_eq!((at_rest.hosts[0].hidden, has_it(&at_rest)), (20, false));
    let more = Browsing {
        members: vec![(at_rest.hosts[0].head.id.clone(), 80)],
        ..Browsing::default()
    };
    for browsing in [
        cursor_at(&text, "name: svc-75-a"),
        cursor_at(&text, "name: r75"),
        searching("svc-75", 0),
        more,
    ] {
        assert!(
            has_it(&chain(&text, None, browsing.clone())),
            "{browsing:?}"
        );
    }
}

#[test]
fn many_senders_come_a_page_at_a_time() {
    let senders = |services, sender: &str, sender_pages| {
        let browsing = Browsing {
            sender: sender.to_owned(),
            sender_pages,
            ..Browsing::default()
        };
        let views = show(&mut Session::default(), &mesh(services), None, browsing);
        views.input.senders.clone()
    };
    let counts = |it: xdslab::page::Senders| (it.listed.len(), it.matches, it.next_page);
    assert_eq!(counts(senders(60, "", 0)), (50, 61, Some(1)));
    assert_eq!(counts(senders(60, "", 1)), (61, 61, None));
    assert_eq!(counts(senders(60, "svc-5", 0)), (11, 11, None));
    assert_eq!(
        senders(60, "svc-57-a-7d9fb", 0).listed[0].0,
        "default/svc-57-a"
    );
    assert_eq!(senders(10, "", 0).search, None);
}

#[test]
fn problems_past_the_first_are_listed_when_asked_for() {
    let rule = |index| {
        format!(
            "{{{ISTIO}, kind: DestinationRule, metadata: {{name: r{index}}}, spec: {{hots: a}}}}"
        )
    };
    let text = Vec::from_iter((0..210).map(rule)).join("\n---\n");
    let errors = |whole| {
        let browsing = Browsing {
            whole,
            ..Browsing::default()
        };
        let views = show(&mut Session::default(), &text, None, browsing);
        let problems = &views.input.problems;
        let last = problems
            .iter()
            .filter_map(|it| it.lines)
            .map(|it| it.first)
            .max();
        (
            last == Some(419),
            problems.iter().any(|it| it.code == Problem::MORE),
        )
    };
    assert_eq!(errors(vec![]), (false, true));
    assert_eq!(errors(vec![List::Problems]), (true, false));
}
