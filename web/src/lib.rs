//! The page. Draws what the lab returns and holds no mesh logic.

mod app;
mod baseline;
mod chain;
mod checks;
mod config;
mod controls;
mod dialogs;
mod diff;
mod editor;
mod focus;
mod frame;
mod headless;
mod hops;
mod host;
mod lab_client;
mod lesson;
mod linking;
mod long_list;
mod mounted;
mod options;
mod problems;
mod request;
mod rollout;
mod state;
mod stats;
mod summary;
mod views;

use wasm_bindgen::prelude::*;
use xdslab::page::{Query, Session};

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// The far end of an app's queries.
#[wasm_bindgen]
#[derive(Default)]
pub struct LabSession(Session);

#[wasm_bindgen]
impl LabSession {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn answer(&mut self, query: &str) -> Result<Vec<u8>, JsError> {
        Ok(self.0.answer(Query::decode(query)?).encode()?)
    }
}
