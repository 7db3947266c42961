use std::rc::Rc;

use crate::{Editor, check, istio};

const BROKEN: &str = "`[` is missing its `]`";

fn rule(name: &str, host: &str) -> String {
    istio("DestinationRule", name, &format!("host: {host}"))
}

#[test]
fn a_broken_document_keeps_its_last_good_resources_until_it_is_mended() {
    let mut editor = Editor::default();
    let text = |host| [rule("a", "a"), rule("b", host)].join("---\n");
    let both = ["1 DestinationRule default/a", "7 DestinationRule default/b"];
    assert_eq!(editor.show(&text("b"), true), both);
    for host in ["[", "b:80", ""] {
        assert_eq!(
            editor.show(&text(host), true)[..3],
            [both[0], both[1], "7 stale"]
        );
    }
    assert_eq!(editor.show(&text("c"), true), both);
    assert_eq!(
        editor.show(&text("["), false),
        [both[0], &format!("11 Error: {BROKEN}")]
    );
}

#[test]
fn deleting_is_not_staleness() {
    let mut editor = Editor::default();
    editor.show(&[rule("a", "a"), rule("b", "b")].join("---\n"), true);
    assert_eq!(
        editor.show(&rule("b", "["), true),
        [
            "1 DestinationRule default/b",
            "1 stale",
            &format!("5 Error: {BROKEN}")
        ]
    );
    assert_eq!(editor.show("", true), [""; 0]);
    assert_eq!(
        editor.show(&rule("b", "["), true),
        [format!("5 Error: {BROKEN}")]
    );
}

#[test]
fn damaging_a_separator_keeps_both_sides() {
    let mut editor = Editor::default();
    let rules = [rule("a", "a"), rule("b", "b")];
    editor.show(&rules.join("---\n"), true);
    assert_eq!(
        editor.show(&rules.join("--\n"), true)[..3],
        [
            "1 DestinationRule default/a",
            "7 DestinationRule default/b",
            "1 stale"
        ]
    );
}

#[test]
fn an_unchanged_document_is_not_read_again() {
    let mut editor = Editor::default();
    let before = editor.load(&rule("a", "a"), true);
    let after = editor.load(&[rule("b", "b"), rule("a", "a")].join("---\n"), true);
    assert!(Rc::ptr_eq(&before.resources[0], &after.resources[1]));
}

#[test]
fn the_later_of_two_namesakes_wins() {
    check(
        &[rule("a", "a"), rule("a", "b")].join("---\n"),
        &[
            "7 DestinationRule default/a",
            "3 Warning: a later DestinationRule is also named `a` and replaces this one, as it would with `kubectl apply`",
        ],
    );
}

#[test]
fn earlier_loads_have_no_say_in_which_names_clash() {
    let (mut random, mut editor) = (fastrand::Rng::with_seed(1), Editor::default());
    let (mut rules, mut clashes) = (vec![rule("a", "a")], 0);
    for _ in 0..500 {
        let [name, host] = [(); 2].map(|()| random.char('a'..='f').to_string());
        let place = random.usize(..rules.len());
        match random.u8(..3) {
            0 if rules.len() < 5 => rules.insert(place, rule(&name, &host)),
            1 if rules.len() > 1 => drop(rules.remove(place)),
            _ => rules[place] = rule(&name, &host),
        }
        let text = rules.join("---\n");
        let fresh = Editor::default().show(&text, false);
        clashes += usize::from(fresh.iter().any(|line| line.contains("also named")));
        assert_eq!(editor.show(&text, true), fresh, "{text}");
    }
    assert!((100..400).contains(&clashes), "{clashes}");
}
