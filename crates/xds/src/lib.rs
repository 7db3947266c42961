//! Envoy configuration as a tree with origins. Knows Envoy's messages, but not what they do.

mod constraints;
mod diff;
mod input;
mod merge;
mod node;
mod path;
mod read;
mod schema;
mod shared;
mod snapshot;
mod survey;
#[cfg(test)]
mod tests;
mod unmodelled;
mod write;

pub use constraints::{Violation, violations};
pub use diff::{Change, ResourceDiff, diff, diff_snapshots};
pub use input::{Found, read_document};
pub use merge::{extension_name, merge, merge_extension};
pub use node::{Message, Node, Origin, Value};
pub use path::Step;
pub use read::{UNKNOWN_FIELD, read, read_json, read_patch};
pub use schema::{enum_name, enum_number};
pub use snapshot::{Layer, Snapshot};
pub use survey::{assignment_of, filter_chains, listener_address, table_of, terminal, terminals};
pub use unmodelled::{Unmodelled, unmodelled, unmodelled_besides, unmodelled_in};
#[cfg(feature = "yaml")]
pub use write::to_yaml;
pub use write::{
    Dump, Failure, Held, JsonLine, State, config_dump, config_dump_text, json_lines,
    message_to_json, to_json, to_json_text,
};

/// The message that stands for whichever one its `@type` names.
pub const ANY: &str = "google.protobuf.Any";

/// The message of an extension config.
pub const EXTENSION_CONFIG: &str = "envoy.config.core.v3.TypedExtensionConfig";

/// The message of a static configuration file.
pub const BOOTSTRAP: &str = "envoy.config.bootstrap.v3.Bootstrap";
