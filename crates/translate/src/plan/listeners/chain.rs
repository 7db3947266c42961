//! A filter chain: which connections it takes, and what it does with them.

use manifest::Text;
use smol_str::SmolStr;
use source::{Order, Span, Spanned};

use super::{Forward, TableId};
use crate::mesh::Dialect;
use crate::{ResourceId, Subnet};

pub(crate) struct Chain {
    pub when: Condition,
    pub action: Action,
    /// The `tcp` or `tls` rule, or else the port.
    pub origin: Span,
    /// The VirtualService that its metadata names.
    pub rules: Option<ResourceId>,
}

pub(crate) enum Action {
    Route(TableId, Dialect),
    Forward(Box<Forward>),
}

#[derive(Default)]
pub(crate) struct Condition {
    /// The first bytes look like HTTP without TLS.
    pub plain_http: bool,
    pub server_names: Vec<Text>,
    pub subnets: Vec<Spanned<Subnet>>,
}

/// Equal for conditions that Envoy cannot tell apart.
pub(super) type Key = (bool, Vec<SmolStr>, Vec<Subnet>);

impl Condition {
    pub fn takes_all(&self) -> bool {
        !self.plain_http && self.subnets.is_empty() && self.names().is_empty()
    }

    /// The server names to match, sorted. A `*` among them stands for any, or none.
    pub fn names(&self) -> Vec<&Text> {
        let mut names = Vec::from_iter(&self.server_names);
        if names.iter().any(|name| name.value == "*") {
            names.clear();
        }
        names.order_by(|one, other| one.value.cmp(&other.value));
        names
    }

    /// The ranges to match, in the order of their text. istiod takes 0.0.0.0 for no condition.
    pub fn ranges(&self) -> Vec<&Spanned<Subnet>> {
        let mut ranges = Vec::from_iter(self.subnets.iter().filter(|it| it.ip != super::ANYWHERE));
        ranges.order_by_key(|it| format!("{}/{}", it.ip, it.prefix_len));
        ranges
    }

    pub(super) fn key(&self) -> Key {
        let mut names = Vec::from_iter(self.names().iter().map(|name| name.value.clone()));
        names.dedup();
        let mut ranges = Vec::from_iter(self.ranges().iter().map(|range| range.masked()));
        ranges.order_by(Subnet::cmp);
        ranges.dedup();
        (self.plain_http, names, ranges)
    }
}
