//! What the app asks of JavaScript: see `js/host.ts` and `js/entries/editor.ts`.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone, PartialEq)]
    pub type Host;

    /// The answer's bytes, or a promise of them.
    #[wasm_bindgen(method)]
    pub fn ask(this: &Host, query: &str, is_typing: bool) -> JsValue;

    /// Starts its worker, if need be.
    #[wasm_bindgen(method, js_name = askDeputy)]
    pub fn ask_deputy(this: &Host, query: &str) -> js_sys::Promise;

    #[wasm_bindgen(method, js_name = dismissDeputy)]
    pub fn dismiss_deputy(this: &Host);

    #[wasm_bindgen(method, catch, js_name = openEditor)]
    pub async fn open_editor(
        this: &Host,
        parent: &web_sys::Element,
        on_change: &JsValue,
        on_point: &JsValue,
        on_pick: &JsValue,
    ) -> Result<JsValue, JsValue>;

    /// Dispatches an event on the element. `detail` is JSON.
    #[wasm_bindgen(method)]
    pub fn emit(this: &Host, name: &str, detail: Option<&str>);

    #[wasm_bindgen(method, js_name = showMarkdown)]
    pub fn show_markdown(this: &Host, parent: &web_sys::Element, text: &str);

    #[wasm_bindgen(method, js_name = showReference)]
    pub fn show_reference(this: &Host, parent: &web_sys::Element);

    #[wasm_bindgen(method, js_name = pageUrl)]
    pub fn page_url(this: &Host) -> String;

    #[wasm_bindgen(method, js_name = loaderUrl)]
    pub fn loader_url(this: &Host) -> String;

    /// The user has changed something. Unless `edited`, only the view.
    #[wasm_bindgen(method)]
    pub fn changed(this: &Host, edited: bool);

    /// Opens an entry of the library, the `next` lesson, or with no `target` the draft that was left.
    #[wasm_bindgen(method)]
    pub fn go(this: &Host, target: &str);

    /// Lessons and drafts as JSON, after deleting a draft if one is named.
    #[wasm_bindgen(method, catch)]
    pub async fn library(this: &Host, forgetting: Option<String>) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, js_name = chooseFiles)]
    pub fn choose_files(this: &Host);

    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, text: &str);

    /// Returns whether the chain is on screen as a graph.
    #[wasm_bindgen(method, js_name = downloadChain)]
    pub fn download_chain(this: &Host) -> bool;

    #[wasm_bindgen(method, catch)]
    pub async fn copy(this: &Host, text: &str) -> Result<JsValue, JsValue>;

    /// Waits for an animation's next frame, and says whether it should jump rather than glide.
    #[wasm_bindgen(method, js_name = nextFrame)]
    pub async fn next_frame(this: &Host) -> JsValue;

    /// Lets the page be drawn, and perhaps waits for longer than lies between two keystrokes.
    #[wasm_bindgen(method)]
    pub async fn pause(this: &Host, until_typing_stops: bool);

    #[wasm_bindgen(method, js_name = toggleTheme)]
    pub fn toggle_theme(this: &Host);

    #[derive(Clone, PartialEq)]
    pub type Editor;

    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, name: &str, text: &str, read_only: bool);

    /// Shows a long paste, which the editor holds back until the lab has been sent it.
    #[wasm_bindgen(method, js_name = catchUp)]
    pub fn catch_up(this: &Editor);

    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, json: &str);

    #[wasm_bindgen(method)]
    pub fn light(this: &Editor, first: u32, last: u32);

    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, first: u32, last: u32, scrolls_page: bool);

    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);
}

/// The message of whatever JavaScript threw.
pub fn describe(thrown: &JsValue) -> String {
    match thrown.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => thrown.as_string().unwrap_or_default(),
    }
}
