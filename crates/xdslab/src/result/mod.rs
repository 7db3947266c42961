//! What a request came to.

mod expect;
mod json;
mod shares;

use std::rc::Rc;

use serde::{Serialize, Serializer};
use sim::{Dialled, Errand, Journey, Lookout, Tally};
use translate::Mesh;

pub use expect::Mismatch;

/// Serialises as an entry of what `xdslab test -o json` prints.
#[derive(Clone)]
pub struct Outcome {
    pub(crate) mesh: Rc<Mesh>,
    pub(crate) errand: Errand,
    pub(crate) dialled: Option<Dialled>,
    pub(crate) count: u64,
    /// The first of the `count` requests.
    pub(crate) journey: Journey,
    /// For a later one that fails.
    pub(crate) lookout: Lookout,
    pub(crate) tally: Tally,
}

impl Outcome {
    /// The status that the client got, or 0 without an HTTP answer. Of a burst, the first's.
    pub fn status(&self) -> u16 {
        self.journey.answer.reply.status()
    }

    /// How many requests have been sent.
    pub fn sent(&self) -> u64 {
        self.tally.sent
    }

    /// The fields of one request, or the tallies of several.
    pub fn to_json(&self) -> serde_json::Value {
        let mut fields = match self.count {
            1 => json::single(&self.errand, &self.journey),
            _ => json::tallies(&self.tally, &self.mesh),
        };
        if let Some(log) = self.first_log().filter(|log| log.split.is_some()) {
            fields.insert("shares".to_owned(), shares::of(log).into());
        }
        if self.tally.uncertain {
            fields.insert("uncertain".to_owned(), true.into());
        }
        fields.into()
    }

    /// Where it differs from a request's `expect`.
    pub fn mismatches(&self, request: &crate::Request) -> Vec<Mismatch> {
        expect::mismatches(&request.expect, &self.checkable())
    }

    /// The result, with the fields that it leaves unsaid where they say nothing.
    pub(crate) fn checkable(&self) -> serde_json::Value {
        let mut result = self.to_json();
        result["shares"] = self.first_log().map(shares::of).unwrap_or_default().into();
        result["uncertain"] = self.tally.uncertain.into();
        result
    }

    fn first_log(&self) -> Option<&engine::Log> {
        self.journey.hops.first().map(|hop| &hop.handled.log)
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}
