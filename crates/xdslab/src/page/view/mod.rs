//! What the page draws. All of it is ready to show: the page adds only layout.

mod chain;
mod config;
mod input;
mod run;

pub use chain::*;
pub use config::*;
pub use input::*;
pub use run::*;
