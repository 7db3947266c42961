//! What a request came to.

mod expect;
mod json;

use std::rc::Rc;

use serde::{Serialize, Serializer};
use sim::{Dialled, Errand, Journey, Tally};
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
        if self.tally.uncertain {
            fields.insert("uncertain".to_owned(), true.into());
        }
        fields.into()
    }

    /// Where it differs from a request's `expect`.
    pub fn mismatches(&self, request: &crate::Request) -> Vec<Mismatch> {
        expect::mismatches(&request.expect, &self.to_json())
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}
