//! Scenario files and bug reports.

use xdslab::explain::{Story, markdown_report};
use xdslab::{Lab, Request, Scenario};

use crate::{Dice, every_field};

#[test]
fn any_scenario_reads_back_equal() {
    let mut long_key = every_field();
    long_key
        .requests
        .push(Request::get("a").with_header("k".repeat(2000), "v"));
    let mut dice = Dice::new(5);
    for scenario in (0..3000).map(|_| dice.scenario()).chain([long_key]) {
        let yaml = scenario.to_yaml();
        assert_eq!(Scenario::read(&yaml), Ok(scenario), "{yaml:?}");
        assert!(Scenario::looks_like(&yaml), "{yaml:?}");
    }
}

#[test]
fn a_file_is_tidy() {
    let tidy = "\
version: 1
files:
  - name: mesh.yaml
    text: |
      kind: Service

      # 리뷰
requests:
  - url: http://reviews:9080/api
    headers:
      canary: \"yes\"
view:
  done: [0, 1]
";
    assert_eq!(Scenario::read(tidy).unwrap().to_yaml(), tidy);
}

#[test]
fn scenarios_are_told_from_their_files() {
    for (text, wanted) in [
        ("# A lab\n  version: 1\n  files: [", true),
        ("version: 1\nfils: []", true),
        ("{\"title\": \"a \\\" {\", \"files\": [{\"kind\": ", true),
        ("{version: 1, files: []}", true),
        ("apiVersion: v1\nkind: Pod\nfiles: []", false),
        ("metadata:\n  labels:\n    version: 1\n  files: []", false),
        ("{\"configs\": [{\"version\": 1, \"files\": []}]}", false),
        ("version: \"1\"\nresources: []", false),
        ("", false),
    ] {
        assert_eq!(Scenario::looks_like(text), wanted, "{text}");
    }
}

#[test]
fn a_report_keeps_text_as_text() {
    let mut scenario = every_field();
    scenario.title = "<b>\n[x](y)".into();
    scenario.files[0].text += "# ````\n";
    let mut lab = Lab::new();
    lab.load(&scenario);
    let story = Story::of(&lab.send(&scenario.requests[1]).unwrap(), &lab);
    let report = markdown_report(&scenario, Some(&story), Some("https://a/b c>#v1.x"));
    for phrase in [
        "## \\<b\\> \\[x\\](y)\n",
        "Istio 1.30 and Envoy 1.38",
        "### mesh.yaml\n\n`````yaml\napiVersion",
        "# ````\n`````\n",
        "```text\nGET http://reviews:9080/flaky\n",
        "**503**",
        "(mesh.yaml:23)",
        "(<https://a/b%20c%3E#v1.x>)",
    ] {
        assert!(report.contains(phrase), "no {phrase:?} in:\n{report}");
    }
}
