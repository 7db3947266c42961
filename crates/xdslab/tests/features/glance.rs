//! A large mesh is first drawn from a few of its services. That has to be what the whole gives.

use serde_json::json;
use xdslab::page::{Answer, Difference, Query, Selection, Session};
use xdslab::{File, Lab, Request, Scenario, Section};

use crate::dice::Dice;

const SERVICES: usize = 60;
const PORTS: [&str; 5] = [
    "{name: http, port: 80}",
    "{name: http, port: 8080}",
    "{name: grpc, port: 8080}",
    "{name: tcp, port: 8080}",
    "{name: sniffed, port: 8080}",
];

impl Dice {
    /// Mostly one of a few, so that rules and requests meet.
    fn service(&mut self) -> String {
        format!("s{}", SERVICES - 1 - self.below(12))
    }
}

fn resource(kind: &str, name: &str, spec: &str) -> String {
    let version = match kind {
        "Service" | "Pod" => "v1",
        _ => "networking.istio.io/v1",
    };
    let metadata = format!("{{name: {name}, labels: {{app: {name}}}}}");
    format!("apiVersion: {version}\nkind: {kind}\nmetadata: {metadata}\nspec: {{{spec}}}\n---\n")
}

fn mesh(dice: &mut Dice) -> String {
    let mut text = String::new();
    for number in 0..SERVICES {
        let (name, port) = (format!("s{number}"), PORTS[dice.below(PORTS.len())]);
        let kind = match dice.below(12) {
            0 => "clusterIP: None".to_owned(),
            1 => format!(
                "type: ExternalName, externalName: {}.default.svc.cluster.local",
                dice.service()
            ),
            _ => "type: ClusterIP".to_owned(),
        };
        let spec = format!("{kind}, selector: {{app: {name}}}, ports: [{port}]");
        text += &resource("Service", &name, &spec);
        text += &resource("Pod", &name, "containers: [{name: app, image: app}]");
    }
    for number in 0..8 {
        let (one, other, to) = (dice.service(), dice.service(), dice.service());
        let route = format!("[{{route: [{{destination: {{host: {to}}}}}]}}]");
        let (kind, spec) = match dice.below(9) {
            0 => (
                "VirtualService",
                format!("hosts: ['*.svc.cluster.local'], http: {route}"),
            ),
            1 => (
                "VirtualService",
                format!("hosts: [{one}, {other}.default], http: {route}"),
            ),
            2 => ("VirtualService", format!("hosts: [{one}], tcp: {route}")),
            3 => (
                "VirtualService",
                format!("hosts: [{one}], gateways: [edge], http: {route}"),
            ),
            4 => (
                "DestinationRule",
                format!("host: {one}, trafficPolicy: {{tls: {{mode: DISABLE}}}}"),
            ),
            5 => {
                let port = "{name: tcp, number: 8080, protocol: TCP}";
                (
                    "ServiceEntry",
                    format!("hosts: [db{number}.example.com], ports: [{port}]"),
                )
            }
            _ => ("VirtualService", format!("hosts: [{one}], http: {route}")),
        };
        text += &resource(kind, &format!("r{number}"), &spec);
    }
    text
}

fn show(session: &mut Session, scenario: &Scenario, difference: Difference) -> Answer {
    session.answer(Query::Show {
        revision: 1,
        scenario: Box::new(scenario.clone()),
        difference,
        fresh: false,
        selection: Selection::default(),
    })
}

/// The next answer that draws anything.
fn settle(session: &mut Session) -> Answer {
    let mut answers = std::iter::repeat_with(|| session.answer(Query::Continue)).take(20);
    answers.find(|it| it.views.is_some()).unwrap()
}

/// The sender, and what makes it need services that are not in view.
fn sender(round: usize, dice: &mut Dice) -> (&'static str, String) {
    let service = dice.service();
    match round % 4 {
        0 => ("default/s0", String::new()),
        1 => {
            let hosts = ["'./*2.default.svc.cluster.local'", "'./*'"][dice.below(4) / 3];
            let spec =
                format!("egress: [{{hosts: [{hosts}, ./{service}.default.svc.cluster.local]}}]");
            ("default/s0", resource("Sidecar", "default", &spec))
        }
        2 => {
            let cluster = format!("outbound|8080||{service}.default.svc.cluster.local");
            let patch = format!("{{operation: MERGE, value: {{route: {{cluster: '{cluster}'}}}}}}");
            let spec = format!(
                "configPatches: [{{applyTo: HTTP_ROUTE, match: {{context: SIDECAR_OUTBOUND}}, patch: {patch}}}]"
            );
            ("default/s0", resource("EnvoyFilter", "detour", &spec))
        }
        _ => {
            let route = format!("[{{route: [{{destination: {{host: {service}}}}}]}}]");
            let spec = format!("hosts: ['*'], gateways: [edge], http: {route}");
            (
                "istio-system/istio-ingressgateway",
                resource("VirtualService", "front", &spec),
            )
        }
    }
}

#[test]
fn a_glance_draws_what_the_whole_mesh_does() {
    let (mut dice, mut identical, mut reached) = (Dice::new(1), 0, [0; 4]);
    for round in 0..60 {
        let (from, needs) = sender(round, &mut dice);
        let mut scenario = Scenario::of_text("mesh.yaml", mesh(&mut dice) + &needs);
        scenario.from = Some(from.to_owned());
        let mut request = Request::get(format!(
            "http://{}:{}/",
            dice.service(),
            [80, 8080][dice.below(2)]
        ));
        if dice.below(4) == 0 {
            request.headers.push(("host".to_owned(), dice.service()));
        }
        scenario.requests.push(request);

        let mut session = Session::default();
        let glance = show(&mut session, &scenario, Difference::Other);
        let whole = settle(&mut session);
        assert!(glance.is_glance && !whole.is_glance);
        assert_eq!((glance.results.len(), whole.results.len()), (0, 1));
        reached[round % 4] += usize::from(whole.results[0].contains("\"status\":200"));
        // After a miss, the trace lists some of the other hosts, and those may be other ones.
        let told = |it: &Answer| {
            (
                it.run.story.as_ref().unwrap().verdict.clone(),
                it.run.path(0),
            )
        };
        assert_eq!(told(&glance), told(&whole), "{scenario:?}");
        let [glance, whole] = [glance, whole].map(|it| it.views.unwrap().chain);
        // Beside a service that has no host of its own stand some of those that lead to it.
        for card in glance.cards() {
            let same = whole.cards().find(|it| it.id == card.id);
            assert!(same.is_none_or(|it| it == card), "{card:?} in {scenario:?}");
        }
        identical += usize::from(glance == whole);
    }
    assert!(
        identical >= 55 && !reached.contains(&0),
        "{identical} {reached:?}"
    );
}

#[test]
fn problems_stand_while_typing_and_follow_once_it_pauses() {
    let messages = |answer: Answer| -> Vec<_> {
        let input = answer.views.unwrap().input;
        input.problems.iter().map(|it| it.message.clone()).collect()
    };
    let scenario = Scenario::of_text("mesh.yaml", mesh(&mut Dice::new(2)));
    let mut session = Session::default();
    let first = show(&mut session, &scenario, Difference::Other);
    assert!(first.is_glance && messages(first).is_empty());
    let before = messages(settle(&mut session));

    let rule = "hosts: [s3], http: [{route: [{destination: {host: nowhere}}]}]";
    let text = scenario.files[0].text.clone() + &resource("VirtualService", "stray", rule);
    let difference = Difference::between(&scenario.files, &[File::new("mesh.yaml", text)]);
    assert_eq!(messages(show(&mut session, &scenario, difference)), before);
    let after = messages(settle(&mut session));
    assert!(
        after.iter().any(|it| it.contains("no Service nowhere")),
        "{after:?}"
    );
}

#[test]
fn a_pasted_mesh_does_not_show_what_was_proven_of_the_text_before() {
    let rule = |matched| format!("{{match: [{matched}], route: [{{destination: {{host: a}}}}]}}");
    let rules = ["{uri: {regex: /a.*}}", "{uri: {exact: /ab}}"].map(rule);
    let spec = format!("hosts: [a], http: [{}]", rules.join(", "));
    let small = Scenario::of_text("mesh.yaml", resource("VirtualService", "a", &spec));
    let count = |answer: &Answer| {
        let problems = answer.views.as_ref()?.input.problems.iter();
        Some(problems.filter(|it| it.code == "IST0130").count())
    };
    let mut session = Session::default();
    let mut answer = show(&mut session, &small, Difference::Other);
    let mut proven = None;
    while answer.proving {
        answer = session.answer(Query::Continue);
        proven = count(&answer).or(proven);
    }
    let large = Scenario::of_text("mesh.yaml", mesh(&mut Dice::new(2)));
    let pasted = show(&mut session, &large, Difference::Other);
    assert_eq!((proven, count(&pasted)), (Some(1), Some(0)));
}

#[test]
fn a_broken_or_mended_document_is_told_of_at_once() {
    let whole = mesh(&mut Dice::new(2));
    let broken = whole.replacen("name: s3,", "name: s3: ,", 1);
    let mut scenario = Scenario::of_text("mesh.yaml", &whole);
    let mut session = Session::default();
    show(&mut session, &scenario, Difference::Other);
    for (text, is_broken) in [(broken, true), (whole, false)] {
        settle(&mut session);
        let files = vec![File::new("mesh.yaml", text)];
        let difference = Difference::between(&scenario.files, &files);
        scenario.files = files;
        let answer = show(&mut session, &scenario, difference);
        let input = answer.views.unwrap().input;
        let has_error = input.problems.iter().any(|it| it.code == "syntax");
        assert!(answer.is_glance);
        assert_eq!((input.stale, has_error), (is_broken, is_broken));
    }
}

#[test]
fn a_glance_starts_its_proxies_afresh_when_the_seed_changes() {
    let turns = "host: s3, trafficPolicy: {loadBalancer: {simple: ROUND_ROBIN}}";
    let twin = resource("Pod", "twin", "containers: [{name: app}]").replace("app: twin", "app: s3");
    let service = |number| {
        let spec = format!("selector: {{app: s{number}}}, ports: [{}]", PORTS[0]);
        let name = format!("s{number}");
        resource("Service", &name, &spec) + &resource("Pod", &name, "containers: [{name: app}]")
    };
    let text = String::from_iter((0..SERVICES).map(service)) + &twin;
    let mut scenario = Scenario::of_text(
        "mesh.yaml",
        text + &resource("DestinationRule", "turns", turns),
    );
    scenario.requests.push(Request::get("http://s3/"));
    let mut session = Session::default();
    for seed in 1..7 {
        scenario.seed = seed;
        let [again, first] = [&mut session, &mut Session::default()].map(|session| {
            show(session, &scenario, Difference::Other)
                .run
                .story
                .clone()
        });
        assert_eq!(again.unwrap().app, first.unwrap().app);
    }
}

#[test]
fn a_long_list_of_problems_starts_with_the_gravest() {
    let note = |number| {
        resource(
            "Service",
            &format!("s{number}"),
            "ports: [{name: odd, port: 80}]",
        )
    };
    let text = (0..20).map(note).collect::<String>() + "kind: [";
    let answer = show(
        &mut Session::default(),
        &Scenario::of_text("mesh.yaml", text),
        Difference::Other,
    );
    let problems = &answer.views.unwrap().input.problems;
    assert!(problems.len() > 20);
    assert_eq!(problems[0].code, "syntax");
}

/// Each edit keeps a resource's name, or its hosts, or neither, or breaks it until the next.
fn edit(text: &str, dice: &mut Dice) -> String {
    let (old, new) = [
        ("port: 8080}", "port: 80}"),
        ("host: s5", "host: s4"),
        ("{host: s4", "{host: s5"),
        ("hosts: [s5", "hosts: [s4"),
        ("{app: s1", "{app: s2"),
        ("name: r", "name: q"),
        ("name: r2", "name: r1"),
        ("name: s5, labels: {app: s5", "name: s5, labels: {app: s55"),
        ("image: app}]}", "image: app}], serviceAccountName: other}"),
        ("type: ClusterIP", "clusterIP: 10.96.0.22"),
        ("spec: {hosts", "spec: {\n  hosts"),
        ("http: [", "htp: ["),
    ][dice.below(12)];
    match text.contains("htp") {
        true => text.replace("htp", "http"),
        false => text.replacen(old, new, 1),
    }
}

#[test]
fn an_edited_mesh_is_what_a_new_one_would_be() {
    let mut dice = Dice::new(3);
    let (mut text, mut lab) = (mesh(&mut dice), Lab::new());
    for _ in 0..25 {
        text = edit(&text, &mut dice);
        let (scenario, mut fresh) = (Scenario::of_text("mesh.yaml", text.clone()), Lab::new());
        lab.load(&scenario);
        fresh.load(&scenario);
        let seen = |lab: &Lab| {
            (
                lab.config(None).unwrap().json(Section::All),
                json!(lab.problems()),
            )
        };
        assert!(seen(&lab) == seen(&fresh), "{text}");
    }
}

#[test]
fn a_glance_after_typing_is_what_a_first_one_would_be() {
    let (mut dice, mut compared) = (Dice::new(4), 0);
    let mut scenario = Scenario::of_text("mesh.yaml", mesh(&mut dice));
    let mut session = Session::default();
    show(&mut session, &scenario, Difference::Other);
    for _ in 0..40 {
        let files = vec![File::new(
            "mesh.yaml",
            edit(&scenario.files[0].text, &mut dice),
        )];
        let difference = Difference::between(&scenario.files, &files);
        scenario.files = files;
        scenario.requests = vec![Request::get(format!("http://{}/", dice.service()))];
        let typed = show(&mut session, &scenario, difference);
        // A broken document stands in its last good version.
        if !scenario.files[0].text.contains("htp") {
            let first = show(&mut Session::default(), &scenario, Difference::Other);
            assert!(typed.is_glance && first.is_glance);
            assert_eq!(typed.run.story, first.run.story, "{scenario:?}");
            assert_eq!(typed.views.unwrap().chain, first.views.unwrap().chain);
            compared += 1;
        }
    }
    assert!(compared > 10, "{compared}");
}
