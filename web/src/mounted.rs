//! What JavaScript can ask of an element's app.

use wasm_bindgen::prelude::*;
use xdslab::{File, Scenario};

use crate::app::{App, AppProps, Message};
use crate::host::Host;
use crate::options::Options;
use crate::state::Action;

const EXAMPLE: &str = include_str!("../example.yaml");

#[wasm_bindgen]
extern "C" {
    /// Hands over a scenario before the app sees it, so that a panic cannot take it along.
    #[wasm_bindgen(method)]
    fn keep(this: &Host, json: &str);
}

#[wasm_bindgen]
pub struct MountedApp(yew::AppHandle<App>, Host);

#[wasm_bindgen]
pub fn mount(root: web_sys::Element, host: Host, full_page: bool) -> MountedApp {
    let props = AppProps {
        host: host.clone(),
        full_page,
    };
    MountedApp(
        yew::Renderer::with_root_and_props(root, props).render(),
        host,
    )
}

// Each `open_…` returns whether it worked. If not, the app shows why.
#[wasm_bindgen]
impl MountedApp {
    pub fn configure(&self, panels: &str, read_only: bool) {
        self.0
            .send_message(Message::Configure(Options::read(panels, read_only)));
    }

    #[wasm_bindgen(js_name = openLink)]
    pub fn open_link(&self, link: &str) -> bool {
        self.open(Scenario::from_link(link).map_err(|error| error.to_string()))
    }

    #[wasm_bindgen(js_name = openScenario)]
    pub fn open_scenario(&self, text: &str) -> bool {
        self.open(
            Scenario::read(text)
                .map_err(|error| format!("This is not a scenario: {}", error.message)),
        )
    }

    /// A scenario, or plain configuration. An empty file stands for the example.
    #[wasm_bindgen(js_name = openFile)]
    pub fn open_file(&self, name: &str, bytes: &[u8]) -> bool {
        self.open(text_of(name, bytes).and_then(|text| {
            let text = if text.is_empty() { EXAMPLE } else { &text };
            match Scenario::looks_like(text) {
                true => {
                    Scenario::read(text).map_err(|error| format!("Could not open {name}: {error}"))
                }
                false => Ok(Scenario::of_text(name, text)),
            }
        }))
    }

    /// Adds it to the open scenario. Returns false, and does nothing, if it needs a lab of its own.
    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&self, name: &str, bytes: &[u8]) -> bool {
        let state = self.0.get_component().and_then(|app| app.state());
        match text_of(name, bytes) {
            Ok(text) if !state.is_some_and(|state| state.scenario.can_take(&text)) => return false,
            Ok(text) => self.act(Action::Drop(File::new(name, text))),
            Err(why) => self.complain(why),
        }
        true
    }

    pub fn complain(&self, why: String) {
        self.0.send_message(Message::Complain(why));
    }

    #[wasm_bindgen(js_name = offerWayBack)]
    pub fn offer_way_back(&self) {
        self.0.send_message(Message::OfferWayBack);
    }

    /// As JSON.
    pub fn scenario(&self) -> Option<String> {
        serde_json::to_string(&self.0.get_component()?.state()?.snapshot()).ok()
    }

    /// What the list of drafts shows of it, as JSON.
    pub fn summary(&self) -> String {
        let state = self
            .0
            .get_component()
            .and_then(|app| app.state())
            .unwrap_or_default();
        let (done, steps) = (state.view.done.len(), state.scenario.steps.len());
        let progress = (steps > 0).then_some((done, steps));
        serde_json::json!({"title": state.title(), "progress": progress}).to_string()
    }

    pub fn destroy(self) {
        self.0.destroy();
    }

    fn act(&self, action: Action) {
        self.0.send_message(Message::Act(Box::new(action)));
    }

    fn open(&self, scenario: Result<Scenario, String>) -> bool {
        let opened = scenario.map(|scenario| {
            if let Ok(json) = serde_json::to_string(&scenario) {
                self.1.keep(&json);
            }
            self.0.send_message(Message::Open(Box::new(scenario)));
        });
        opened.map_err(|why| self.complain(why)).is_ok()
    }
}

fn text_of(name: &str, bytes: &[u8]) -> Result<String, String> {
    xdslab::decode(bytes).map_err(|error| format!("Could not read {name}: {error}"))
}
