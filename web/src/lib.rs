//! The page. Draws what the lab returns and holds no mesh logic.

mod app;
mod chain;
mod config;
mod controls;
mod editor;
mod focus;
mod header;
mod host;
mod lab_client;
mod linking;
mod problems;
mod request;
mod state;
mod views;

use wasm_bindgen::prelude::*;
use xdslab::page::{Query, Session};

use crate::app::{App, AppProps};
use crate::host::Host;

/// The app of one `<xds-lab>`.
#[wasm_bindgen]
pub struct MountedApp(yew::AppHandle<App>);

#[wasm_bindgen]
impl MountedApp {
    pub fn destroy(self) {
        self.0.destroy();
    }
}

#[wasm_bindgen]
pub fn mount(root: web_sys::Element, host: Host) -> MountedApp {
    MountedApp(yew::Renderer::with_root_and_props(root, AppProps { host }).render())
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

    pub fn answer(&mut self, query: &str) -> Result<Vec<u8>, JsError> {
        Ok(self.0.answer(Query::decode(query)?).encode()?)
    }
}
