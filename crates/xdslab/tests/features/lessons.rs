//! The built-in lessons work, and a rehearsal finds each way in which a lesson can be broken.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use xdslab::{Lab, Scenario};

/// In teaching order, with the choices that each lesson's prose explains as true.
const LESSONS: [(&str, &[&str]); 21] = [
    ("chain", &["None"]),
    ("names", &["ratings", "It lets the request", "A 404"]),
    ("first-match", &["To v2", "To v3"]),
    ("catch-all", &["A 200 from v1", "To v2"]),
    ("weights", &["Near 10", "No errors"]),
    ("retries", &["Four", "A 504 after 2 seconds"]),
    ("and-or", &["The default", "The preview"]),
    ("broken-link", &["A 503"]),
    ("gateway", &["A 404", "A 404"]),
    ("gateways-without-mesh", &["To v1 and v2"]),
    (
        "strict-disable",
        &["A 200", "Neither: a 503, and the connection is closed"],
    ),
    ("envoy-filter", &["Still `/b`", "A 200"]),
    ("forbidden", &["A 403 from the sidecar of ratings", "A 403"]),
    ("httproute", &["All go to v2", "v1"]),
    ("one-line", &["To v1"]),
    ("push-order", &["A few get a 503"]),
    (
        "warming",
        &["A few get a 503, with no such cluster", "A 200"],
    ),
    ("rejected", &["Nothing", "A 200, before and after"]),
    ("istiod-down", &["A 200", "No, all still", "About half"]),
    (
        "static-dynamic",
        &["A 503, before and after", "A 503 until then"],
    ),
    ("a-503", &[]),
];

const MANUAL: &str = include_str!("../../../../docs/teaching.md");

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/lessons")
}

fn built_in(name: &str) -> Scenario {
    let text = fs::read_to_string(folder().join(format!("{name}.yaml"))).unwrap();
    Scenario::read(&text).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn faults(lesson: &Scenario) -> Vec<String> {
    let steps = (1..).zip(lesson.rehearse());
    let numbered = steps.flat_map(|(number, step)| {
        let faults = step.faults.into_iter();
        faults.map(move |fault| format!("{number}: {fault}"))
    });
    numbered.collect()
}

/// Makes one edit to the manual's example, which must then have these faults and no others.
#[track_caller]
fn check(old: &str, new: &str, expected: &[&str]) {
    let example = MANUAL.split("```").nth(1).unwrap();
    let example = example.strip_prefix("yaml").unwrap();
    assert!(example.contains(old), "no {old:?} in the example");
    let found = faults(&Scenario::read(&example.replacen(old, new, 1)).unwrap());
    let is_expected = |(found, start): (&String, &&str)| found.starts_with(start);
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(is_expected),
        "{found:#?}"
    );
}

#[test]
fn every_lesson_works_and_its_answers_are_those_it_explains() {
    for (name, explained) in LESSONS {
        let lesson = built_in(name);
        assert_eq!(faults(&lesson), [""; 0], "{name}");
        let steps = lesson.rehearse().into_iter();
        let answers: Vec<_> = steps.filter_map(|step| step.answer).collect();
        assert_eq!(answers.len(), explained.len(), "{name}");
        for (answer, start) in answers.iter().zip(explained) {
            assert!(answer.starts_with(start), "{name}: {answer}");
        }
    }
}

#[test]
fn every_lesson_has_a_task_and_every_question_has_help() {
    for (name, _) in LESSONS {
        let steps = built_in(name).steps;
        assert!(steps.iter().any(|step| !step.task.is_empty()), "{name}");
        for step in steps {
            let explained = step.solution.is_some_and(|it| !it.text.is_empty());
            let asks = step.predict.is_some() || !step.task.is_empty();
            assert_eq!(explained, asks, "{}", step.title);
            assert_eq!(step.hint.is_empty(), step.task.is_empty(), "{}", step.title);
        }
    }
}

#[test]
fn the_index_and_the_manual_list_every_lesson() {
    let entries = LESSONS.map(|(name, _)| {
        assert!(MANUAL.contains(&format!("| `{name}` |")), "{name}");
        let lesson = built_in(name);
        json!({"name": name, "title": lesson.title, "summary": lesson.notes})
    });
    let index = fs::read_to_string(folder().join("index.json")).unwrap();
    let index: Value = serde_json::from_str(&index).unwrap();
    assert_eq!(index, json!(entries));
    assert_eq!(fs::read_dir(folder()).unwrap().count(), LESSONS.len() + 1);
}

#[test]
fn the_counters_are_those_that_the_retries_lesson_quotes() {
    let (mut lesson, mut lab) = (built_in("retries"), Lab::new());
    lesson.open_step(2);
    lab.load(&lesson);
    lab.send(&lesson.requests[0]).unwrap();
    let stats = lab.stats(None).unwrap();
    for (counter, quoted) in [(".upstream_rq_total", 40), (".upstream_rq_retry", 30)] {
        let found = stats.iter().find(|(name, _)| name.ends_with(counter));
        assert_eq!(found.map(|(_, value)| *value), Some(quoted), "{counter}");
    }
}

#[test]
fn the_manuals_example_works() {
    check("", "", &[]);
}

#[test]
fn a_point_must_find_what_it_names() {
    let (point, no_line) = ("{line: 7}", "1: `point` names no line");
    check(point, "{node: ':80'}", &[]);
    check(point, "{node: 0.0.0.0_80, line: 8, file: routes.yaml}", &[]);
    let no_node = "1: `point` names `:81`, but the chain has `:80`, `shop:80`";
    check(point, "{node: ':81'}", &[no_node]);
    check(point, "{line: 9}", &[no_line]);
    check(point, "{line: 0}", &[no_line]);
    check(point, "{line: 1, file: other.yaml}", &[no_line]);
    check(point, "{}", &[no_line]);
}

#[test]
fn what_a_step_sends_must_come_out_as_expected() {
    let point = "point: {line: 7}";
    check(
        point,
        "send: [{url: 'http://shop/cart', expect: {status: 200}}]",
        &["1: sending http://shop/cart: status: expected 200, got 503"],
    );
    check(
        point,
        "send: [{url: 'ftp://shop/'}]",
        &["1: ftp://shop/ cannot be sent"],
    );
    let stray = "`default/till` in `upstreams` names no app";
    check(
        point,
        "upstreams: {default/till: reset}",
        &[
            &format!("1: {stray}"),
            &format!("2: {stray}"),
            &format!("2: with the solution, {stray}"),
        ],
    );
}

#[test]
fn exactly_one_choice_must_be_true() {
    check(
        "{status: 404}",
        "{status: 403}",
        &["1: no choice is true: 404"],
    );
    let several = "1: several choices are true";
    check("{status: 200}", "{flags: NR}", &[several]);
    check("{status: 200}", "{}", &["1: a choice or a task's", several]);
}

#[test]
fn a_task_must_fail_as_given_and_pass_with_its_solution() {
    let home = "\"http://shop/\", expect: {status: 200}";
    check(
        home,
        "\"http://shop/\", expect: {uncertain: false}",
        &["2: the task is done before the learner starts"],
    );
    let unmet = "2: with the solution, check 1 (http://shop/) fails: 404";
    check("- route: [{destination: {host: shop}}]", "", &[unmet]);
    check(
        "      files:\n",
        "  - files:\n",
        &["2: the task has no `solution`"],
    );
}

#[test]
fn only_a_task_may_start_from_refused_files() {
    let refused = "files: [{name: a.yaml, text: 'kind: [' }]";
    check(
        "hint: A rule without a `match` takes every request.",
        refused,
        &[],
    );
    check(
        "  - title: Open the rest\n",
        &format!("  - {refused}\n  - title: Open the rest\n"),
        &["2: a.yaml:1 is refused"],
    );
}

#[test]
fn a_step_must_not_depend_on_whether_a_task_was_skipped() {
    let last = "- route: [{destination: {host: shop}}]\n";
    let then = |step: &str| format!("{last}  - {step}\n");
    check(
        last,
        &then("send: [{url: 'http://shop/', expect: {status: 200}}]"),
        &["3: sending http://shop/: status: expected 200, got 404"],
    );
    let choices = "[{text: Lost, expect: {status: 404}}, {text: Found, expect: {status: 200}}]";
    check(
        last,
        &then(&format!(
            "predict: {{request: {{url: 'http://shop/'}}, choices: {choices}}}"
        )),
        &["3: once the earlier tasks are solved, the true choice becomes \"Found\""],
    );
}

#[test]
fn a_rollout_is_judged_by_running_it() {
    let judge = |expect: Value| {
        let mut lesson = built_in("warming");
        lesson.steps.truncate(2);
        lesson.steps[1].send[0].expect = expect.as_object().unwrap().clone();
        faults(&lesson)
    };
    assert_eq!(
        judge(json!({"statuses": [503, 200], "flags": {"UH": 0}})),
        [""; 0]
    );
    assert_eq!(judge(json!({"status": 200})), [""; 0], "at rest");
    let got = "2: rolling out under http://reviews:9080/: during the rollout, 200 and 503 (NC: no such cluster)";
    assert_eq!(judge(json!({"flags": []})), [got]);
    assert_eq!(judge(json!({"statuses": {"503": 0}})), [got]);
    assert_eq!(judge(json!({"statuses": [200, 404, 503]})), [got]);
}
