//! The lab without a page, for `js/entries/api.ts`. Scenarios come in and answers go out as JSON.

use wasm_bindgen::prelude::*;
use xdslab::{Lab, Scenario, Section};

fn loaded(scenario: &str) -> Result<(Lab, Scenario), JsError> {
    let (mut lab, scenario) = (Lab::new(), Scenario::read(scenario)?);
    lab.load(&scenario);
    Ok((lab, scenario))
}

#[wasm_bindgen]
pub fn translate(scenario: &str, pod: Option<String>) -> Result<String, JsError> {
    Ok(loaded(scenario)?
        .0
        .config(pod.as_deref())?
        .json(Section::All))
}

#[wasm_bindgen]
pub fn send(scenario: &str) -> Result<String, JsError> {
    let (mut lab, scenario) = loaded(scenario)?;
    let mut results = Vec::new();
    for request in &scenario.requests {
        results.push(lab.send(request)?.to_json());
    }
    Ok(serde_json::Value::Array(results).to_string())
}

#[wasm_bindgen]
pub fn analyze(scenario: &str) -> Result<String, JsError> {
    Ok(serde_json::to_string(&loaded(scenario)?.0.analyze())?)
}

#[wasm_bindgen]
pub fn diff(scenario: &str) -> Result<String, JsError> {
    Ok(Lab::diff(&Scenario::read(scenario)?).to_json().to_string())
}
