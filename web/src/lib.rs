//! The page. Draws what the lab returns and holds no mesh logic.

mod app;
mod baseline;
mod chain;
mod checks;
mod config;
mod controls;
mod deputy;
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
mod page;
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

/// About what a byte of YAML becomes, and how much is set aside ahead of time at most.
const ROOM_PER_BYTE: usize = 25;
const MOST_ROOM: usize = 100 << 20;

#[wasm_bindgen(js_name = warmUp)]
pub fn warm_up() {
    std::hint::black_box(xdslab::page::warm_up());
}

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

    /// `query` is in UTF-8.
    pub fn answer(&mut self, query: &[u8]) -> Result<Vec<u8>, JsError> {
        // Memory otherwise grows a page at a time, and each time is slow.
        std::hint::black_box(Vec::<u8>::with_capacity(
            query.len().saturating_mul(ROOM_PER_BYTE).min(MOST_ROOM),
        ));
        Ok(self
            .0
            .answer(Query::decode(str::from_utf8(query)?)?)
            .encode()?)
    }
}
