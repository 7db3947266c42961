//! The Kubernetes Gateway API. Its names stay in this module, as Istio's API has several of them too.

mod filter;
mod gateway;
mod route;

use source::{Span, Value};

pub use self::{filter::*, gateway::*, route::*};
use crate::Text;
use crate::schema::decode::Decode;

pub const GROUP: &str = "gateway.networking.k8s.io";

/// For building Istio's resources from these, as istiod does.
pub trait Blank {
    /// Nothing is set in it, and it stands for the text at `span`.
    fn blank(span: Span) -> Self;
}

impl<T: Decode> Blank for T {
    fn blank(span: Span) -> Self {
        T::decode(&Value::Null, span)
    }
}

/// A field as written, or else the default that a cluster fills in.
pub fn or<'a>(written: &'a Option<Text>, default: &'a str) -> &'a str {
    written.as_ref().map_or(default, |text| text.as_str())
}
