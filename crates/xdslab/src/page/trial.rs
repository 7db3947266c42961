//! A request that the page offers to send.

use serde::{Deserialize, Serialize};

use crate::Request;

/// Held as JSON, since a request's format needs a self-describing encoding and answers have none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial(String);

impl Trial {
    pub fn of(request: &Request) -> Trial {
        Trial(serde_json::to_string(request).unwrap_or_default())
    }

    pub fn request(&self) -> Option<Request> {
        serde_json::from_str(&self.0).ok()
    }
}
