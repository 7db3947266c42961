//! What the root hands to the panes.

use std::rc::Rc;

use xdslab::page::{Export, Run, Views};
use yew::prelude::*;

use crate::host::Host;
use crate::linking::Linking;
use crate::options::Options;
use crate::state::State;

/// Cloning it is cheap.
#[derive(Clone, Properties)]
pub struct Page {
    pub host: Host,
    pub full_page: bool,
    pub options: Rc<Options>,
    pub state: Rc<State>,
    pub views: Views,
    pub run: Rc<Run>,
    pub linking: Linking,
    pub on_export: Callback<Export>,
    /// Whether the views are of the scenario as it stands.
    pub current: bool,
    /// A large mesh is yet to be checked or proven, so its problems may change.
    pub is_checking: bool,
}

/// By identity, since the state may hold megabytes. The rest stays as it is for an app's life.
impl PartialEq for Page {
    fn eq(&self, other: &Page) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
            && Rc::ptr_eq(&self.run, &other.run)
            && Rc::ptr_eq(&self.options, &other.options)
            && self.views.is(&other.views)
            && (self.current, self.is_checking) == (other.current, other.is_checking)
            && self.linking == other.linking
    }
}

impl Page {
    /// The classes of a pane whose content is not that of the text as it stands.
    pub fn staleness(&self) -> Classes {
        let stale = self.views.input.stale.then_some("stale");
        classes!(stale, (!self.current).then_some("behind"))
    }
}
