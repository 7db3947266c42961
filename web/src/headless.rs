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

/// What a page that opens `scenario` asks its lab after the `last` answer. The build rehearses with it.
#[wasm_bindgen]
pub fn headless_next_query(
    scenario: &str,
    last: Option<Vec<u8>>,
) -> Result<Option<String>, JsError> {
    let query = match last.as_deref().map(Answer::decode).transpose()? {
        Some(answer) => (answer.proving || answer.run.busy).then_some(Query::Continue),
        None => LabClient::default().next_query(&State {
            generation: 1,
            ..State::new(Scenario::read(scenario)?)
        }),
    };
    Ok(query.as_ref().map(Query::encode).transpose()?)
}
