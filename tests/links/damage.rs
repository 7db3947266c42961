//! Links after their journey.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use xdslab::{File, LinkError, Scenario};

use crate::{AWKWARD, Dice, every_field};

fn sample() -> (Scenario, String) {
    let scenario = every_field();
    let link = scenario.to_link().unwrap();
    (scenario, link)
}

/// A link as a script would make it: padded, in the standard alphabet, without a checksum.
fn scripted(json: &str) -> String {
    let bytes = miniz_oxide::deflate::compress_to_vec(json.as_bytes(), 1);
    format!("#v1.{}", STANDARD.encode(bytes))
}

#[test]
fn any_scenario_comes_back_equal() {
    let mut dice = Dice::new(1);
    for _ in 0..300 {
        let scenario = dice.scenario();
        assert_eq!(
            Scenario::from_link(&scenario.to_link().unwrap()),
            Ok(scenario)
        );
    }
}

#[test]
fn harmless_handling_is_undone() {
    let (scenario, link) = sample();
    let (head, tail) = link.split_at(70);
    for handled in [
        format!("https://lab.example/v2.0/?a=b#{link}"),
        format!("<https://lab.example/#{link}>."),
        format!("[see](https://lab.example/#{link}),"),
        format!("https://lab.example/%23{link}%3D%253D"),
        format!("> #{head}\r\n> {tail}\r\n"),
        format!("{head}\u{200b}%0A{tail}"),
        link.replace('_', "\\_"),
        link.replace('-', "+").replace('_', "/"),
        scripted(&serde_json::to_string(&scenario).unwrap()),
    ] {
        assert_eq!(
            Scenario::from_link(&handled).as_ref(),
            Ok(&scenario),
            "{handled}"
        );
    }
}

#[test]
fn every_truncation_is_cut_short() {
    let mut dice = Dice::new(2);
    let small = (0..5).map(|_| dice.scenario().to_link().unwrap());
    for link in small.chain([sample().1]) {
        for end in 1..link.len() {
            assert_eq!(
                Scenario::from_link(&link[..end]),
                Err(LinkError::CutShort),
                "{end} of {link}"
            );
        }
    }
}

#[test]
fn damage_never_opens_something_else() {
    let ((scenario, link), mut dice) = (sample(), Dice::new(3));
    let pieces = [AWKWARD, &["A", "b", "7", "_", "-", "Qx"].repeat(20)].concat();
    for _ in 0..1500 {
        let (mut damaged, at) = (link.clone(), dice.below(link.len() - 2));
        damaged.replace_range(at..at + dice.below(3), &dice.text(&pieces, 1));
        if let Ok(opened) = Scenario::from_link(&damaged) {
            assert_eq!(opened, scenario, "{damaged}");
        }
    }
}

#[test]
fn each_failure_says_which_it_is() {
    let link = sample().1;
    for (broken, phrase) in [
        (format!("{}…", &link[..200]), "cut short"),
        (format!("{}—{}", &link[..200], &link[202..]), "mangled"),
        (format!("{}{}", &link[..200], &link[202..]), "mangled"),
        (link.replacen("v1", "v2", 1), "newer version"),
        (scripted(r#"{"version": 2, "mesh": 1}"#), "newer version"),
        (scripted(&" ".repeat(9 << 20)), "limit of 8 MiB"),
        (
            scripted(r#"{"version": 1}"#),
            "not a valid scenario (`files` is missing)",
        ),
        (
            scripted(r#"{"version": 1, "files": ["a.yaml"]}"#),
            "the path a.yaml",
        ),
        ("https://lab.example/#view".into(), "not an xdslab link"),
        (String::new(), "not an xdslab link"),
    ] {
        let message = Scenario::from_link(&broken).unwrap_err().to_string();
        assert!(message.contains(phrase), "{phrase}: {message}");
    }
}

#[test]
fn what_a_link_cannot_hold_is_refused() {
    let mut dice = Dice::new(4);
    let noise: String = (0..80_000)
        .map(|_| char::from(b'#' + dice.below(57) as u8))
        .collect();
    let link = |text: &str| Scenario::of_text("a", text).to_link();
    assert!((60_000..=64_000).contains(&link(&noise[..63_000]).unwrap().len()));
    assert_eq!(link(&noise), Err(LinkError::TooLong));
    assert_eq!(link(&"a".repeat(30 << 20)), Err(LinkError::TooLong));
    let unread = Scenario::new(vec![File::at_path("a.yaml")]);
    assert_eq!(
        unread.to_link(),
        Err(LinkError::UnreadFile("a.yaml".into()))
    );
}
