//! A Secret, of which only the names of the keys are kept.

use crate::{Map, Opaque};

messages! {
    open struct Secret {
        /// Only the names of its keys are read.
        data: Map<Opaque> = "data",
        /// Like `data`, without base64.
        string_data: Map<Opaque> = "stringData",
    }
}

impl Secret {
    /// One with no keys at all is taken to have had its data removed, and so to have any.
    pub fn may_have(&self, key: &str) -> bool {
        let both = [&self.data, &self.string_data];
        both.iter().all(|it| it.is_empty()) || both.iter().any(|it| it.get(key).is_some())
    }
}
