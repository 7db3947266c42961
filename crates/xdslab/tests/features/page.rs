//! What the page is told to show, as a user would read it.

use xdslab::explain::{Mark, Story};
use xdslab::page::{Answer, ConfigSelection, Query, Selection, Session, Standing};
use xdslab::{Request, Scenario};

const SUBSETS: &str = "
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: web}
spec: {host: web, subsets: [{name: v1, labels: {version: v1}}, {name: v2, labels: {version: v2}}]}
";
const TO_V1: &str = "route: [{destination: {host: web, subset: v1}}]";
const SPLIT: &str = "[{route: [{destination: {host: web, subset: v1}, weight: 75}, \
                     {destination: {host: web, subset: v3}, weight: 25}]}]";

fn scenario(rules: &str, requests: &[Request]) -> Scenario {
    let head = "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {name: web}";
    let text = format!("{head}\nspec: {{hosts: [web], http: {rules}}}\n---{SUBSETS}");
    let mut scenario = Scenario::of_text("mesh.yaml", text);
    scenario.requests = requests.to_vec();
    scenario
}

fn times(count: u64) -> Request {
    let mut request = Request::get("http://web/");
    request.count = count;
    request
}

/// Runs to the end, through the encoding that a worker would use. Gathers all results.
fn show(session: &mut Session, scenario: Scenario, selection: Selection) -> Answer {
    let mut query = crate::query(scenario, selection);
    let mut all = Answer::default();
    loop {
        let sent = session.answer(Query::decode(&query.encode().unwrap()).unwrap());
        let answer = Answer::decode(&sent.encode().unwrap()).unwrap();
        all.results.extend(answer.results);
        (all.views, all.run) = (answer.views.or(all.views), answer.run);
        if !all.run.busy {
            return all;
        }
        query = Query::Continue;
    }
}

fn answer(rules: &str, request: Request) -> Answer {
    show(
        &mut Session::default(),
        scenario(rules, &[request]),
        Selection::default(),
    )
}

fn story(rules: &str, url: &str) -> Story {
    Story::clone(answer(rules, Request::get(url)).run.story.as_ref().unwrap())
}

#[test]
fn a_missed_route_says_what_it_wanted_and_got() {
    let cases = [
        ("uri: {exact: /a}", r#"path is "/b", wanted "/a""#),
        ("method: {exact: POST}", r#"method is "GET", wanted "POST""#),
        (
            "queryParams: {q: {prefix: x}}",
            r#"query parameter q is "1", wanted prefix "x""#,
        ),
        (
            "headers: {user: {regex: a.*}}",
            r#"header user is missing, wanted a whole match of regex "a.*""#,
        ),
    ];
    for (condition, want) in cases {
        let story = story(
            &format!("[{{match: [{{{condition}}}], {TO_V1}}}]"),
            "http://web/b?q=1",
        );
        let routes = story.hops[0]
            .stages
            .iter()
            .find(|it| it.head.label == "Route")
            .unwrap();
        assert_eq!(
            (routes.rows[0].mark, &*routes.rows[0].text),
            (Mark::Missed, want)
        );
        assert_eq!(story.status, "404");
    }
}

#[test]
fn a_failure_names_its_cause() {
    let cases = [
        (
            "{host: web, subset: v3}",
            "has no subset \"v3\", only v1, v2.",
        ),
        (
            "{host: web.example.com}",
            "knows no Service web.example.com.",
        ),
    ];
    for (destination, want) in cases {
        let story = story(
            &format!("[{{route: [{{destination: {destination}}}]}}]"),
            "http://web/",
        );
        let cause = story.diagnosis.unwrap().cause;
        assert!(cause.ends_with(want), "{cause}");
    }
}

#[test]
fn a_blocked_service_is_blamed_on_the_sidecar_that_hides_it() {
    let text = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: http, port: 80}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: db, namespace: far}, spec: {ports: [{name: http, port: 80}]}}
---
apiVersion: networking.istio.io/v1
kind: Sidecar
metadata: {name: default}
spec:
  outboundTrafficPolicy: {mode: REGISTRY_ONLY}
  egress: [{hosts: [./*]}]
";
    let mut scenario = Scenario::of_text("mesh.yaml", text);
    scenario.requests.push(Request::get("http://db.far/"));
    let answer = show(&mut Session::default(), scenario, Selection::default());
    let diagnosis = answer
        .run
        .story
        .as_ref()
        .unwrap()
        .diagnosis
        .clone()
        .unwrap();
    assert!(diagnosis.cause.contains("Service far/db is left out"));
    assert_eq!(diagnosis.link.lines.unwrap().first, 10);
}

#[test]
fn a_verdict_warns_of_what_would_mislead() {
    let cases = [
        (
            format!("[{{{TO_V1}, timout: 2s}}]"),
            "has an error and is left out",
        ),
        (
            "[{route: [{destination: {host: wbe}}]}]".to_owned(),
            "a misspelling of \"web\"",
        ),
    ];
    for (rules, want) in cases {
        let warnings = story(&rules, "http://web/").warnings.concat();
        assert!(warnings.contains(want), "{rules}: {warnings}");
    }
    assert_eq!(
        story(&format!("[{{{TO_V1}}}]"), "http://web/").warnings,
        [""; 0]
    );
}

#[test]
fn a_missing_cluster_has_a_card_and_a_bar() {
    let answer = answer(SPLIT, times(10_000));
    let views = answer.views.unwrap();
    let missing = views
        .chain
        .cards()
        .filter(|card| card.standing == Standing::Missing);
    assert_eq!(
        missing.map(|card| &*card.title).collect::<Vec<_>>(),
        ["web · v3"]
    );
    let bars = &answer.run.burst.as_ref().unwrap().clusters;
    assert_eq!(bars.iter().map(|bar| bar.observed).sum::<u64>(), 10_000);
    assert_eq!(
        bars[1].expected.map(|it| (it.share, it.low, it.high)),
        Some((0.25, 2389, 2612))
    );
}

#[test]
fn bars_tell_failures_and_expect_nothing_of_pods_behind_a_fault() {
    let burst = |rules: &str| answer(rules, times(200)).run.burst.clone().unwrap();
    let faulty = |kind: &str| {
        let fault = format!("{kind}, percentage: {{value: 50}}}}");
        burst(&format!("[{{fault: {{{fault}}}, {TO_V1}}}]"))
    };
    let missing = burst(SPLIT);
    let failed = Vec::from_iter(missing.clusters.iter().map(|it| it.failed));
    assert_eq!(failed, [0, missing.clusters[1].observed]);
    assert_eq!(missing.stopped, 0, "that cluster has no pods");

    let aborted = faulty("abort: {httpStatus: 503");
    let served: u64 = aborted.pods.iter().map(|it| it.observed).sum();
    assert!((70..130).contains(&served));
    assert_eq!(
        [aborted.clusters[0].failed, aborted.stopped],
        [200 - served; 2]
    );
    assert!(aborted.pods.iter().all(|it| it.expected.is_none()));

    let delayed = faulty("delay: {fixedDelay: 1s");
    assert_eq!([delayed.clusters[0].failed, delayed.stopped], [0, 0]);
    assert!(delayed.pods.iter().all(|it| it.expected.is_some()));
}

#[test]
fn an_address_that_dns_made_up_is_said_to_be_assumed() {
    let assumed = |url| story(SPLIT, url).assumption.unwrap_or_default();
    let said = "DNS finds web.defualt outside the cluster, at the made-up address 203.0.113.10.";
    assert!(assumed("http://web.defualt/").ends_with(said));
    for url in ["http://web.default/", "http://203.0.113.10/"] {
        assert!(!assumed(url).contains("DNS"), "{url}");
    }
}

#[test]
fn a_burst_explains_a_failure_that_its_first_request_escapes() {
    let rare = format!(
        "[{{fault: {{abort: {{httpStatus: 418, percentage: {{value: 0.05}}}}}}, {TO_V1}}}]"
    );
    let split = SPLIT.replace("75", "999").replace("25", "1");
    let cases = [
        (
            rare,
            "418",
            "A fault is set to abort 0.05% of these requests.",
        ),
        (split, "503", "has no subset \"v3\""),
    ];
    for (rules, status, cause) in cases {
        for balancer in ["RANDOM", "ROUND_ROBIN"] {
            let mut scenario = scenario(&rules, &[times(20_000)]);
            let policy =
                format!("trafficPolicy: {{loadBalancer: {{simple: {balancer}}}}}, subsets:");
            scenario.files[0].text = scenario.files[0].text.replace("subsets:", &policy);
            let run = show(&mut Session::default(), scenario, Selection::default()).run;
            assert!(!run.story.as_ref().unwrap().failed);
            let failure = run.burst.clone().unwrap().failure.unwrap();
            let diagnosis = failure.diagnosis.unwrap();
            assert_eq!(failure.status, status);
            assert!(diagnosis.cause.contains(cause), "{}", diagnosis.cause);
            assert_eq!(diagnosis.link.lines.unwrap().first, 4);
        }
    }
}

#[test]
fn a_burst_has_no_second_story_if_none_or_the_first_fails() {
    for subset in ["v1", "v3"] {
        let run = answer(&format!("[{{{}}}]", TO_V1.replace("v1", subset)), times(50)).run;
        assert_eq!(run.story.as_ref().unwrap().failed, subset == "v3");
        assert_eq!(run.burst.as_ref().unwrap().failure, None);
    }
}

#[test]
fn a_pod_in_two_clusters_has_two_bars_that_say_which() {
    let run = answer(&SPLIT.replace(", subset: v3", ""), times(200)).run;
    let labels = run.burst.iter().flat_map(|it| &it.pods).map(|it| &it.label);
    let labels = Vec::from_iter(labels.filter(|it| it.contains("-0")));
    assert_eq!(
        labels,
        ["web-v1-0 in web · v1", "web-v1-0 in web", "web-v2-0"]
    );
}

#[test]
fn only_new_requests_are_sent_until_something_is_edited() {
    let mut session = Session::default();
    let mut sent = |rules: &str, requests: &[Request]| {
        show(
            &mut session,
            scenario(rules, requests),
            Selection::default(),
        )
        .results
    };
    let first = sent(SPLIT, &[times(9000)]);
    let second = sent(SPLIT, &[times(9000), times(5)]);
    assert_eq!((first.len(), second.len()), (1, 1));
    let replayed = sent(&format!("{SPLIT} "), &[times(9000), times(5)]);
    assert_eq!(replayed, [first, second].concat());
}

#[test]
fn counters_start_again_from_a_reset() {
    let mut session = Session::default();
    let mut total = |resets: u32, requests: &[Request]| {
        let config = Some(ConfigSelection {
            stats: Some(resets),
            ..Default::default()
        });
        let selection = Selection {
            config,
            ..Default::default()
        };
        let views = show(
            &mut session,
            scenario(&format!("[{{{TO_V1}}}]"), requests),
            selection,
        )
        .views
        .unwrap();
        let mut values = views.config.stats.iter().flat_map(|group| &group.values);
        values
            .find(|(name, _)| name == "upstream_rq_total")
            .map(|(_, value)| *value)
    };
    assert_eq!(total(0, &[times(7)]), Some(7));
    assert_eq!(total(1, &[times(7)]), None);
    assert_eq!(total(1, &[times(7), times(2)]), Some(2));
}

#[test]
fn clusters_that_differ_only_in_their_ports_say_so() {
    let text = "{apiVersion: v1, kind: Service, metadata: {name: web}, \
                spec: {ports: [{name: http, port: 9080}, {name: http-b, port: 90}]}}";
    let scenario = Scenario::of_text("mesh.yaml", text);
    let answer = show(&mut Session::default(), scenario, Selection::default());
    let chain = answer.views.unwrap().chain;
    let titles = |groups: &[xdslab::page::Group]| {
        Vec::from_iter(groups.iter().map(|it| it.head.title.clone()))
    };
    assert_eq!(titles(&chain.clusters), ["web:90", "web:9080"]);
    assert_eq!(titles(&chain.hosts), titles(&chain.clusters));
}

#[test]
fn a_rollout_that_is_opened_on_broken_yaml_waits_until_that_is_mended() {
    let mut whole = scenario(&format!("[{{{TO_V1}}}]"), &[times(1)]);
    whole.baseline = scenario("[{route: [{destination: {host: web}}]}]", &[]).files;
    let mut broken = whole.clone();
    broken.files[0].text += "a: [";
    let open = || Selection {
        rollout: true,
        ..Selection::default()
    };
    let finish = |session: &mut Session, scenario: &Scenario| {
        let mut answer = session.answer(crate::query(scenario.clone(), open()));
        while answer.run.rollout.as_ref().unwrap().busy {
            answer = session.answer(Query::Continue);
        }
        answer.run.rollout.clone().unwrap()
    };
    // With a last good version to stand in for the broken one, and without.
    for before in [Some(&whole), None] {
        let mut session = Session::default();
        if let Some(before) = before {
            show(&mut session, before.clone(), Selection::default());
        }
        let waiting = finish(&mut session, &broken);
        assert_eq!(
            waiting.complaint.as_deref(),
            Some("Mend the YAML to roll it out.")
        );
        assert!(waiting.timeline.is_none());
        let mended = finish(&mut session, &whole);
        assert!(mended.complaint.is_none() && mended.timeline.is_some() && mended.order.is_some());
    }
}

#[test]
fn a_diff_does_not_take_a_document_that_never_parsed_for_a_deleted_one() {
    let mut broken = scenario(&format!("[{{{TO_V1}}}]"), &[]);
    broken.baseline = broken.files.clone();
    broken.files[0].text += "a: [";
    let selection = Selection {
        diff: true,
        ..Selection::default()
    };
    let mut session = Session::default();
    session.answer(crate::query(broken, selection));
    let diff = (0..10)
        .find_map(|_| session.answer(Query::Continue).run.diff.clone())
        .unwrap();
    assert_eq!(diff.verdict, "Mend the YAML to see what it changes.");
}

#[test]
fn a_document_that_the_baseline_has_broken_too_holds_up_neither_tab() {
    let mut change = scenario(&format!("[{{{TO_V1}}}]"), &[times(1)]);
    change.baseline = scenario("[{route: [{destination: {host: web}}]}]", &[]).files;
    for file in change.files.iter_mut().chain(&mut change.baseline) {
        file.text += "---\nkind: [";
    }
    let selection = Selection {
        diff: true,
        rollout: true,
        ..Selection::default()
    };
    let mut session = Session::default();
    session.answer(crate::query(change, selection));
    let run = (0..30)
        .map(|_| session.answer(Query::Continue).run)
        .last()
        .unwrap();
    assert!(run.diff.as_ref().unwrap().is_compared);
    assert!(run.rollout.as_ref().unwrap().timeline.is_some());
}

#[test]
fn a_short_name_from_another_namespace_is_completed() {
    let service = "{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}, \
                   spec: {ports: [{name: http, port: 80}]}}";
    let mut scenario = Scenario::of_text("mesh.yaml", service);
    scenario.from = Some("default/client".to_owned());
    scenario.requests.push(Request::get("http://web/"));
    let answer = show(&mut Session::default(), scenario, Selection::default());
    let cause = &answer
        .run
        .story
        .as_ref()
        .unwrap()
        .diagnosis
        .as_ref()
        .unwrap()
        .cause;
    assert!(
        cause.ends_with("The one in shop is called web.shop from here."),
        "{cause}"
    );
}
