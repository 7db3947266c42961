//! The messages between the page and its lab, which may run in a worker.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Chain, Check, Config, Difference, Input, Run};
use crate::explain::NodeId;
use crate::{Request, Scenario};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "only one is ever in flight")]
pub enum Query {
    /// The page states all that it wants to show; the lab redoes only what differs.
    Show {
        revision: u32,
        scenario: Box<Scenario>,
        /// From the files of the last query. Unless it is `Other`, the scenario's are left out.
        difference: Difference,
        /// It is another scenario, so no document of the last one may stand in as stale.
        fresh: bool,
        selection: Selection,
    },
    /// Runs the next slice of the requests, and then of the proofs. The page cancels a run by not asking.
    Continue,
    /// Writes the shown proxy's configuration as a file.
    Export(Export),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Export {
    /// In the shape of Envoy's `/config_dump`.
    Dump,
    /// A static configuration that a real Envoy runs.
    Bootstrap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// Whose story is told; by default the last request's.
    pub request: Option<usize>,
    /// Which proxy on that request's way is shown.
    pub hop: usize,
    /// Sends that request from every caller too.
    pub compare: bool,
    /// Draws plumbing and untouched services too.
    pub unfold: bool,
    /// Set while the Diff view is open.
    pub diff: bool,
    /// Set while the Rollout view is open.
    pub rollout: bool,
    /// The instant of the rollout that the views show, in place of the files as they stand.
    pub at: Option<std::time::Duration>,
    /// Asks for the rules that no check reaches.
    pub coverage: bool,
    pub wish: Option<super::Wish>,
    /// Set while the Config view is open.
    pub config: Option<ConfigSelection>,
    pub browsing: Box<super::Browsing>,
}

impl Selection {
    pub(super) fn request_in<'a>(&self, scenario: &'a Scenario) -> Option<&'a Request> {
        let requests = &scenario.requests;
        (self.request).map_or(requests.last(), |index| requests.get(index))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ConfigSelection {
    pub node: Option<NodeId>,
    pub search: String,
    /// Asks for the counters. They start from zero whenever this number changes.
    pub stats: Option<u32>,
    /// Asks for a table, as a view names it.
    pub table: Option<String>,
    pub describe: bool,
    pub applied: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub revision: u32,
    /// None where the last answer's still stand.
    pub views: Option<Views>,
    pub run: Rc<Run>,
    /// Proofs remain to be run, and may change the views.
    pub proving: bool,
    /// Only part of a large mesh has been looked at. The rest is best asked for once typing pauses.
    pub is_glance: bool,
    /// For each request that finished in this slice, the JSON that `xdslab test` prints.
    pub results: Vec<String>,
    /// The name and the text of an export.
    pub file: Option<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Views {
    pub input: Rc<Input>,
    pub chain: Rc<Chain>,
    pub config: Rc<Config>,
    /// For the open step of a lesson.
    pub checks: Rc<Vec<Check>>,
}

impl Views {
    /// Whether the two share all their parts.
    pub fn is(&self, other: &Views) -> bool {
        Rc::ptr_eq(&self.input, &other.input)
            && Rc::ptr_eq(&self.chain, &other.chain)
            && Rc::ptr_eq(&self.config, &other.config)
            && Rc::ptr_eq(&self.checks, &other.checks)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the page and its lab do not understand each other ({0}); reload the page")]
pub struct Garbled(String);

impl Garbled {
    fn because(cause: impl ToString) -> Self {
        Garbled(cause.to_string())
    }
}

// A query holds a scenario, whose format needs a self-describing encoding.
// A splice's text follows on the next line as it is: escaping a large paste would take a while.
impl Query {
    pub fn encode(&self) -> Result<String, Garbled> {
        let json = serde_json::to_string(self).map_err(Garbled::because)?;
        Ok(match self {
            Query::Show {
                difference: Difference::Spliced(splice),
                ..
            } => [&json, "\n", &splice.text].concat(),
            _ => json,
        })
    }

    pub fn decode(text: &str) -> Result<Self, Garbled> {
        let (json, spliced) = text.split_once('\n').unwrap_or((text, ""));
        let mut query = serde_json::from_str(json).map_err(Garbled::because)?;
        if let Query::Show {
            difference: Difference::Spliced(splice),
            ..
        } = &mut query
        {
            splice.text = spliced.to_owned();
        }
        Ok(query)
    }

    /// Whether it tells of a small edit to the text.
    pub fn is_typing(&self) -> bool {
        matches!(self, Query::Show { difference: it @ Difference::Spliced(_), .. } if it.is_slight())
    }
}

// Answers are large and frequent, and postcard reads them with a fraction of JSON's code.
impl Answer {
    pub fn encode(&self) -> Result<Vec<u8>, Garbled> {
        postcard::to_allocvec(self).map_err(Garbled::because)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Garbled> {
        postcard::from_bytes(bytes).map_err(Garbled::because)
    }
}
