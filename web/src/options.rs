//! What an element's attributes ask for.

use xdslab::{Panel, Scenario};

pub const PANELS: [(&str, Panel); 5] = [
    ("editor", Panel::Editor),
    ("chain", Panel::Chain),
    ("config", Panel::Config),
    ("problems", Panel::Problems),
    ("request", Panel::Request),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    panels: Vec<Panel>,
    pub read_only: bool,
    /// A word of `panels` that names none.
    pub unknown_panel: Option<String>,
}

impl Options {
    pub fn read(panels: &str, read_only: bool) -> Self {
        let mut options = Options {
            read_only,
            ..Options::default()
        };
        for word in panels
            .split([' ', ',', '\n', '\t'])
            .filter(|word| !word.is_empty())
        {
            match PANELS.iter().find(|(name, _)| *name == word) {
                Some((_, panel)) => options.panels.push(*panel),
                None => options.unknown_panel = Some(word.to_owned()),
            }
        }
        options
    }

    /// The attribute outranks the scenario, and where neither names any, all are shown.
    pub fn shows(&self, panel: Panel, scenario: &Scenario) -> bool {
        let named = if self.panels.is_empty() {
            &scenario.panels
        } else {
            &self.panels
        };
        named.is_empty() || named.contains(&panel)
    }
}
