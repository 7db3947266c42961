//! Configuration in motion: what brings a change to running proxies, on the virtual clock.

mod addresses;
mod files;
mod istiod;
mod kubernetes;
mod plane;
mod push;
mod status;
mod stream;
mod xds_type;

use std::time::Duration;

pub use files::{Subscriber, Written};
pub use kubernetes::{Change, Downtime, PodChange, ResourceKey, is_named, key_of};
pub use plane::Plane;
pub use push::Push;
pub use status::{ProxyStatus, SyncState};
pub use xds_type::XdsType;

/// How long each part of the way from Kubernetes to a proxy takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delays {
    pub watch: Duration,
    pub debounce: Duration,
    pub debounce_max: Duration,
    pub network: Duration,
    pub apply: Duration,
    pub warming: Duration,
    pub answer: Duration,
    pub reconnect: Duration,
    pub termination: Duration,
}

/// Where the proxies of a [`Network`](crate::Network) get their updates.
pub enum Control {
    Istiod(Box<Plane>),
    Files(Box<Subscriber>),
}

impl Control {
    /// All so far, in the order in which they were sent.
    pub fn pushes(&self) -> Vec<Push> {
        match self {
            Control::Istiod(plane) => plane.pushes(),
            Control::Files(subscriber) => subscriber.pushes.clone(),
        }
    }
}
