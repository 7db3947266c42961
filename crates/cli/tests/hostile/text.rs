//! Users' text stays text, in every verb and format.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{ANALYZE, resource, run, to};

/// Escape sequences in both spellings, other controls, a change of direction, and markup.
const HOSTILE: &str = "x\u{1b}[2J\u{9b}2J\u{7f}\u{7}\r\u{202e}\u{2028}]]><b a=\"'>`$(b)`[c](d)";

fn mesh(name: &str) -> String {
    let rule =
        json!({"name": name, "match": [{"headers": {"a": {"exact": name}}}], "route": to("a")});
    let last = json!({"name": "x\u{202e}y", "route": to("a")});
    resource(
        "VirtualService",
        "a",
        json!({"hosts": ["a"], "http": [rule, last]}),
    ) + &resource("VirtualService", name, json!({name: name}))
        + &resource(name, name, json!({}))
}

/// JSON would leave these bare, which YAML does not allow.
fn spelt(text: &str) -> String {
    let spell = |c: char| match c > '~' {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    text.chars().map(spell).collect()
}

fn scenario() -> String {
    let request = json!({"url": "http://a/", "expect": {"route": HOSTILE}});
    let before = json!({"name": HOSTILE, "text": spelt(&mesh("plain"))});
    let file = json!({"name": HOSTILE, "text": spelt(&mesh(HOSTILE))});
    let all = json!({"version": 1, "title": HOSTILE, "files": [file], "requests": [request], "rollout": {"rate": 5}, "baseline": [before]});
    spelt(&all.to_string())
}

#[test]
fn no_verb_acts_on_the_terminal() {
    let before = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hostile-before.yaml");
    fs::write(&before, spelt(&mesh("plain"))).unwrap();
    let (mesh, scenario) = (spelt(&mesh(HOSTILE)), scenario());
    let on_mesh = [
        "analyze",
        "analyze -o json",
        "analyze -o sarif",
        "request http://a/",
        "request http://a/ -o json",
        "request http://a/ --count 5",
        "pc all",
        "pc route -o json",
        "pc route -o yaml",
        "describe a",
        "export envoy",
        "link",
        "describe HOSTILE",
        "request HOSTILE",
        "analyze -o HOSTILE",
        "analyze -f HOSTILE",
    ];
    let others = [
        ("diff BEFORE - --trace", &mesh),
        ("diff BEFORE - -o json", &mesh),
        ("test -", &scenario),
        ("test - -o json", &scenario),
        ("test - -o junit", &scenario),
        ("rollout -", &scenario),
        ("rollout - -o json", &scenario),
        ("HOSTILE", &mesh),
    ];
    let on_mesh = on_mesh.map(|verb| (format!("{verb} -f -"), &mesh));
    for (verb, input) in on_mesh
        .into_iter()
        .chain(others.map(|(verb, it)| (verb.into(), it)))
    {
        let word = |word| match word {
            "HOSTILE" => HOSTILE,
            "BEFORE" => before.to_str().unwrap(),
            other => other,
        };
        let (status, said) = run(&verb.split(' ').map(word).collect::<Vec<_>>(), input);
        assert_eq!(
            status == Some(2),
            verb.contains("HOSTILE"),
            "{verb}: {said}"
        );
        let acts = |c: char| c.is_control() && c != '\n' || "\u{202e}\u{2028}".contains(c);
        assert!(!said.is_empty() && !said.contains(acts), "{verb}: {said:?}");
    }
}

#[test]
fn what_is_spelt_out_reads_back() {
    let mesh = spelt(&mesh(HOSTILE));
    let (_, json) = run(&["pc", "route", "-o", "json", "-f", "-"], &mesh);
    let mut values = serde_json::Deserializer::from_str(&json).into_iter::<Value>();
    let routes = values.next().unwrap().unwrap().to_string();
    assert!(routes.contains(&json!(HOSTILE).to_string()));
    let (_, yaml) = run(&["pc", "route", "-o", "yaml", "-f", "-"], &mesh);
    assert!(yaml.contains(r#"name: "x\u202ey""#), "{yaml}");
}

#[test]
fn reports_gain_no_markup() {
    let (_, junit) = run(&["test", "-", "-o", "junit"], &scenario());
    let junit = junit.split("</testsuites>").next().unwrap();
    assert!(
        junit.contains("]]&gt;&lt;b a=") && !junit.contains("<b"),
        "{junit}"
    );
    let (_, sarif) = run(
        &[ANALYZE, &["-o", "sarif"]].concat(),
        &spelt(&mesh("[c](d)")),
    );
    assert!(
        sarif.contains(r"\\[c\\](d)") && !sarif.contains("[c](d)"),
        "{sarif}"
    );
}

#[test]
fn a_markdown_report_gains_none_either() {
    let mut scenario = xdslab::Scenario::of_text(HOSTILE, "```\n<b>\n````");
    scenario.title = HOSTILE.into();
    let report = xdslab::explain::markdown_report(&scenario, None, Some("x>)\n<b>"));
    let (prose, rest) = report.split_once("\n`````yaml\n").unwrap();
    assert!(prose.contains(r"\<b a=") && prose.contains(r"\[c\](d)") && !prose.contains('\r'));
    assert!(rest.ends_with("````\n`````\n\n[Open it in xdslab](<x%3E)%0A%3Cb%3E>)\n"));
}

#[test]
fn an_offered_command_has_a_name_as_one_word() {
    let route = json!({"match": {"prefix": "/"}, "route": {"cluster": "outbound|80||a'$(b)\u{3}"}});
    let patch =
        json!({"applyTo": "HTTP_ROUTE", "patch": {"operation": "INSERT_FIRST", "value": route}});
    let input = mesh("plain") + &resource("EnvoyFilter", "a", json!({"configPatches": [patch]}));
    let (_, said) = run(crate::REQUEST, &input);
    let command = said
        .lines()
        .find(|line| line.contains("istioctl proxy-config"));
    assert!(
        command.is_some_and(|it| it.contains(r"$'a\047\044\050b\051\003'")),
        "{said}"
    );
}
