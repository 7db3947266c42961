//! What is removed before sharing.

use xdslab::{Lab, Scenario};

use crate::{AWKWARD, Dice};

/// Cases under `=== title` lines. Each `hush` must go, and each `keep` must stay.
const CASES: &str = include_str!("secrets.txt");

fn shared(text: &str) -> (String, Vec<String>) {
    let mut shareable = Scenario::of_text("a.yaml", text).shareable();
    (shareable.scenario.files.remove(0).text, shareable.notices)
}

fn problems(text: &str) -> Vec<String> {
    let mut lab = Lab::new();
    lab.load(&Scenario::of_text("a.yaml", text));
    lab.problems()
        .into_iter()
        .map(|problem| problem.code.to_string())
        .collect()
}

fn kept_lines(text: &str) -> Vec<usize> {
    text.split('\n')
        .map(|line| line.matches("keep").count())
        .collect()
}

#[test]
fn secrets_go_and_the_rest_stays_in_place() {
    for case in CASES.split("=== ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let quoted = text.lines().map(|line| format!("> {line}\n")).collect();
        for text in [text.to_owned(), text.replace('\n', "\r\n"), quoted] {
            let (after, notices) = shared(&text);
            assert!(!after.contains("hush"), "{title}:\n{after}");
            assert_eq!(kept_lines(&after), kept_lines(&text), "{title}:\n{after}");
            assert_eq!(notices.is_empty(), !text.contains("hush"), "{title}");
            assert_eq!(shared(&after), (after.clone(), Vec::new()), "{title}");
            if !title.starts_with("broken") {
                assert_eq!(problems(&after), problems(&text), "{title}:\n{after}");
            }
        }
    }
}

#[test]
fn edited_text_keeps_its_lines() {
    let (cases, mut dice) = (
        CASES.split("=== ").skip(1).collect::<Vec<_>>(),
        Dice::new(6),
    );
    for _ in 0..3000 {
        let mut text = cases[dice.below(cases.len())]
            .split_once('\n')
            .unwrap()
            .1
            .to_owned();
        let at = text.floor_char_boundary(dice.below(text.len()));
        text.insert_str(at, &dice.text(AWKWARD, 3));
        assert_eq!(
            shared(&text).0.matches('\n').count(),
            text.matches('\n').count(),
            "{text:?}"
        );
    }
}

#[test]
fn notices_say_what_and_where() {
    let scenario = "
version: 1
files: [{name: envoy.yaml, text: '{socket_address: {}, password: {inline_string: hush}}'}]
baseline: [&db {name: db.yaml, text: '{kind: Secret, metadata: {name: db}, data: {a: hush}}'}]
requests: [{url: 'http://a/', headers: {Cookie: a}}]
steps:
  - {files: [*db], solution: {files: [*db]}, task: [{url: 'http://a/', headers: {authorization: a}}]}
";
    let shareable = Scenario::read(scenario).unwrap().shareable();
    assert!(!shareable.scenario.to_yaml().contains("hush"));
    let wanted = [
        "Removed an inline key or password (line 1) from envoy.yaml.",
        "The Envoy configuration in envoy.yaml still holds its addresses and metadata.",
        "Removed the values of the Secret db from db.yaml of the baseline.",
        "A request carries the header cookie, whose value is shared as it is.",
        "Removed the values of the Secret db from db.yaml of step 1.",
        "Removed the values of the Secret db from db.yaml of the solution of step 1.",
        "A request of step 1 carries the header authorization, whose value is shared as it is.",
    ];
    assert_eq!(shareable.notices, wanted);
}
