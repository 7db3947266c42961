//! The lab without a page, for `js/entries/api.ts`. Scenarios come in and answers go out as JSON.

use wasm_bindgen::prelude::*;
use xdslab::page::{Answer, Query};
use xdslab::{Lab, Scenario, Section};

use crate::lab_client::LabClient;
use crate::state::State;

fn loaded(scenario: &str) -> Result<(Lab, Scenario), JsError> {
    let (mut lab, scenario) = (Lab::new(), Scenario::read(scenario)?);
    lab.load(&scenario);
    Ok((lab, scenario))
}

#[wasm_bindgen]
pub fn headless_translate(scenario: &str, pod: Option<String>) -> Result<String, JsError> {
    Ok(loaded(scenario)?
        .0
        .config(pod.as_deref())?
        .json(Section::All))
}

#[wasm_bindgen]
pub fn headless_send(scenario: &str) -> Result<String, JsError> {
    let (mut lab, scenario) = loaded(scenario)?;
    let mut results = Vec::new();
    for request in &scenario.requests {
        results.push(lab.send(request)?.to_json());
    }
    Ok(serde_json::Value::Array(results).to_string())
}

#[wasm_bindgen]
pub fn headless_analyze(scenario: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&loaded(scenario)?.0.analyze())?)
}

#[wasm_bindgen]
pub fn headless_diff(scenario: &str) -> Result<String, JsError> {
    Ok(Lab::diff(&Scenario::read(scenario)?).to_json().to_string())
}

/// Does what a first visit to `text` makes the lab do, so that the build can see what that runs.
#[wasm_bindgen]
pub fn headless_rehearse(text: &str) -> Result<(), JsError> {
    let mut lab = crate::LabSession::new();
    let state = State {
        generation: 1,
        ..State::new(Scenario::read(text)?)
    };
    let mut query = LabClient::default().next_query(&state);
    while let Some(next) = query {
        let answer = Answer::decode(&lab.answer(&next.encode()?)?)?;
        query = (answer.proving || answer.run.busy).then_some(Query::Continue);
    }
    Ok(())
}
