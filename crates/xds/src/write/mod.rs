//! A tree to proto JSON, as Envoy prints it: as a value, as text, or as lines that know their origins.

mod dump;
mod held;
mod lines;
mod text;
mod value;
mod walk;
#[cfg(feature = "yaml")]
mod yaml;

pub use dump::{config_dump, config_dump_text};
pub use held::{Dump, Failure, Held, State};
pub use lines::{JsonLine, json_lines};
pub use text::to_json_text;
pub use value::{message_to_json, to_json};
#[cfg(feature = "yaml")]
pub use yaml::to_yaml;
