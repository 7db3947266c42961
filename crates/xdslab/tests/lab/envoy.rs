//! Envoy's own configuration as the input.

use xdslab::page::{Answer, ConfigSelection, Query, Selection, Session};
use xdslab::{File, Lab, Request, Scenario, Section};

use crate::{REVIEWS, check, load, scenario};

const BOOTSTRAP: &str = include_str!("bootstrap.yaml");
const TABLE: &str = "virtualHosts: [{name: a, domains: ['*'], routes: [{match: {prefix: /}, route: {cluster: a}}]}]";
const JASON: &str = "{url: 'http://reviews:9080/api', expect: {status: 200, route: api}}";

/// A part of the configuration that the reviews example gives its client.
fn dumped(section: Section) -> String {
    let mesh = scenario(REVIEWS, &format!("requests: [{JASON}]"));
    load(&mesh).config(None).unwrap().json(section)
}

fn problems(text: &str) -> Vec<String> {
    let found = load(&scenario(text, "")).problems().into_iter();
    found
        .map(|it| format!("{} {} {}", it.line, it.level, it.code))
        .collect()
}

fn show(scenario: Scenario) -> Answer {
    Session::default().answer(Query::Show {
        revision: 1,
        scenario: Box::new(scenario),
        difference: xdslab::page::Difference::Other,
        fresh: false,
        selection: Selection {
            config: Some(ConfigSelection::default()),
            ..Selection::default()
        },
    })
}

#[test]
fn the_url_picks_the_listener() {
    let lab = check(BOOTSTRAP, "
upstreams: {'cart:8000': 'status:418'}
requests:
- {url: 'http://shop.test/cart', expect: {status: 418, endpoint: 'cart:8000'}}
- {url: 'http://other.test/cart', expect: {status: 404, flags: NR}}
- {url: 'http://shop.test:10000/cart', expect: {status: 404, virtualHost: null}}
- {url: 'http://10.0.0.1:10000/cart', from: 10.0.0.2, headers: {host: shop.test}, expect: {route: cart}}
- {url: 'http://shop.test:80/cart', expect: {status: 0}}");
    assert_eq!((lab.assumed(), lab.problems()), ("", vec![]));
}

#[test]
fn a_dump_of_a_sidecar_behaves_as_the_sidecar() {
    let rest = format!(
        "requests: [{JASON}, {{url: 'http://example.com:81/', expect: {{cluster: PassthroughCluster}}}}]"
    );
    let lab = check(&dumped(Section::All), &rest);
    assert_eq!((lab.assumed(), lab.problems()), ("", vec![]));
}

#[test]
fn each_part_of_a_dump_works_alone_and_they_add_up() {
    let parts = [
        Section::Listeners,
        Section::Routes,
        Section::Clusters,
        Section::Endpoints,
    ]
    .map(dumped);
    let whole = parts.join("\n---\n");
    check(&whole, &format!("requests: [{JASON}]"));
    let others = [&whole, &dumped(Section::All), BOOTSTRAP, TABLE];
    for text in parts.iter().map(String::as_str).chain(others) {
        let input = show(scenario(text, "")).views.unwrap().input;
        assert_eq!(input.problems, []);
        let url = input.suggested_url.as_ref().unwrap();
        let mut lab = check(
            text,
            &format!("requests: [{{url: '{url}', expect: {{status: 200}}}}]"),
        );
        let mut adopted = scenario(text, "");
        adopted.files.push(File::new("adopted.yaml", lab.assumed()));
        lab.load(&adopted);
        assert_eq!((lab.assumed(), lab.problems()), ("", vec![]));
    }
}

#[test]
fn host_statuses_and_discovery_responses_are_read() {
    let host = |ip, health| {
        format!(
            "{{address: {{socketAddress: {{address: {ip}, portValue: 80}}}}, healthStatus: {health}}}"
        )
    };
    let hosts = [
        host("10.0.0.1", "{edsHealthStatus: HEALTHY}"),
        host(
            "10.0.0.2",
            "{edsHealthStatus: HEALTHY, failedOutlierCheck: true}",
        ),
    ];
    let text = format!(
        "[{{name: a, hostStatuses: [{}]}}]\n---\nresources:\n\
         - '@type': type.googleapis.com/envoy.config.route.v3.RouteConfiguration\n  {TABLE}",
        hosts.join(", ")
    );
    check(
        &text,
        "requests: [{url: 'http://a:81/', count: 4, expect: {endpoints: {'10.0.0.1:80': 4}}}]",
    );
}

#[test]
fn mistakes_are_problems_on_their_lines() {
    for (text, problem) in [
        (
            BOOTSTRAP.replace("type: STRICT", "typo: STRICT"),
            "21 error unknown-field",
        ),
        (
            BOOTSTRAP.replace("cluster: cart}", "cluster: kart}"),
            "15 error rejected",
        ),
        (format!("{TABLE}\nnovelty: 1"), "2 warning unknown-field"),
        (
            format!("{TABLE}\n---\nkind: Service"),
            "3 error mixed-input",
        ),
        (format!("{TABLE}\n---\nhello: 1"), "3 error not-envoy"),
    ] {
        assert_eq!(problems(&text), [problem]);
    }
}

#[test]
fn only_the_editor_keeps_the_last_good_configuration() {
    for broken in ["domains: [shop.test", "domain: [shop.test]"] {
        for (mut lab, keeps) in [(Lab::for_editor(), true), (Lab::new(), false)] {
            lab.load(&scenario(BOOTSTRAP, ""));
            lab.load(&scenario(
                &BOOTSTRAP.replace("domains: [shop.test]", broken),
                "",
            ));
            let sent = lab.send(&Request::get("http://shop.test/cart"));
            let works = sent.is_ok_and(|outcome| outcome.status() == 200);
            assert_eq!(
                (lab.is_stale(), works, lab.problems().len()),
                (keeps, keeps, 1)
            );
            lab.load(&scenario(REVIEWS, ""));
            assert_eq!(
                (lab.is_stale(), lab.sender().unwrap()),
                (false, "default/client".into())
            );
        }
    }
}

#[test]
fn unnamed_inline_tables_are_told_apart() {
    let second = BOOTSTRAP.replace("10000", "10001").replace("shop", "mall");
    let rest = "requests: [{url: 'http://mall.test/cart'}]";
    let answer = show(scenario(&format!("{BOOTSTRAP}---\n{second}"), rest));
    let (chain, path) = (answer.views.unwrap().chain, answer.run.path(0));
    let lit = chain.cards().filter(|card| path.contains(&card.id));
    let lit: Vec<_> = lit
        .map(|it| (it.title.as_str(), it.lines.unwrap().first))
        .collect();
    assert_eq!(
        lit,
        [
            (":10001", 30),
            ("mall", 39),
            ("1 cart", 42),
            ("cart", 47),
            ("cart:8000", 53)
        ]
    );
}

#[test]
fn a_huge_table_is_shown_around_the_route_that_was_taken() {
    let host = |n| {
        format!(
            "- {{name: h{n}, domains: [h{n}], routes: [{{match: {{prefix: /}}, route: {{cluster: c{n}}}}}]}}\n"
        )
    };
    let text = format!(
        "virtual_hosts:\n{}",
        (0..1000).map(host).collect::<String>()
    );
    let answer = show(scenario(&text, "requests: [{url: 'http://h900/'}]"));
    assert_eq!(answer.run.story.as_ref().unwrap().status, "200");
    let config = answer.views.unwrap().config;
    let line = config
        .json
        .iter()
        .find(|it| it.text.contains("\"c900\""))
        .unwrap();
    assert_eq!(line.link.node.as_ref().unwrap().parts, ["h900", "0"]);
    assert!(config.json.len() < 500);
    assert_eq!(config.omitted, 979);
}
