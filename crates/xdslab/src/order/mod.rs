//! Finds an order in which a change fails no request.

mod answer;

pub use answer::{SafeOrder, Safety, Stage};
