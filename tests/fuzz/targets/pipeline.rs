//! Loads, translates, sends, explains and analyzes. The input is a scenario, and after a form
//! feed, one more file for it.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use xdslab::explain::Story;
use xdslab::page::{ConfigSelection, Query, Selection, Session};
use xdslab::rollout::Run;
use xdslab::{File, Lab, Request, Scenario, Section};

fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    xdslab_fuzz::mutate(data, size, room, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let scenario = scenario(&String::from_utf8_lossy(bytes));
    // One input takes one way, which keeps each run short.
    match bytes.len() % 4 {
        0 => draw(scenario),
        1 => inspect(&scenario),
        _ => send(&scenario),
    }
});

fn scenario(text: &str) -> Scenario {
    let (head, file) = text.split_once('\x0c').unwrap_or((text, ""));
    let mut scenario =
        Scenario::read(head).unwrap_or_else(|_| Scenario::of_text("head.yaml", head));
    scenario.files.push(File::new("mesh.yaml", file));
    scenario.requests.push(Request::get("http://reviews:9080/"));
    for request in &mut scenario.requests {
        request.count = request.count.min(3);
    }
    scenario
}

fn send(scenario: &Scenario) {
    let mut lab = Lab::new();
    lab.load(scenario);
    for request in &scenario.requests {
        if let Ok(outcome) = lab.send(request) {
            Story::of(&outcome, &lab);
            outcome.to_json();
            outcome.mismatches(request);
        }
    }
    if let Some(Ok(mut run)) = scenario.rollout.as_ref().map(|_| Run::start(scenario)) {
        run.advance(200);
        run.to_json();
    }
}

fn inspect(scenario: &Scenario) {
    let mut lab = Lab::new();
    lab.load(scenario);
    for problem in lab.analyze() {
        lab.fixed(&problem);
    }
    if let Ok(config) = lab.config(None) {
        config.tables(Section::All);
        config.json(Section::Routes);
        config.to_bootstrap();
    }
    let _ = lab.describe(None);
    if !scenario.baseline.is_empty() {
        Lab::diff(scenario).to_json();
    }
}

fn draw(scenario: Scenario) {
    let config = ConfigSelection {
        applied: true,
        ..ConfigSelection::default()
    };
    let mut session = Session::default();
    session.answer(Query::Show {
        revision: 1,
        scenario: Box::new(scenario),
        difference: xdslab::page::Difference::Other,
        fresh: true,
        selection: Selection {
            config: Some(config),
            ..Selection::default()
        },
    });
    session.answer(Query::Continue);
}
