//! One Envoy.

use xds::{Origin, Snapshot};

use crate::{Address, Answer, Call, Handled, Log, Reply, Upstream};

/// Why Envoy would refuse a piece of configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub message: String,
    pub origin: Origin,
}

/// A running proxy. It keeps counters and balancer state, and may be called from its own upstream.
pub struct Proxy(());

impl Proxy {
    /// Starts a proxy with `snapshot` as its first update.
    pub fn new(_snapshot: &Snapshot) -> Result<Proxy, Vec<Rejection>> {
        Ok(Proxy(()))
    }

    /// Says which identity (a URI) the certificate in the SDS secret named `secret` holds.
    #[must_use]
    pub fn with_certificate(self, _secret: &str, _identity: &str) -> Proxy {
        self
    }

    pub fn handle(&self, call: Call<'_>, _upstream: &mut dyn Upstream) -> Handled {
        Handled {
            answer: Answer {
                reply: Reply::Refused,
                ended: call.now,
            },
            log: Log::default(),
            uncertain: true,
            trace: Vec::new(),
        }
    }

    /// The share of a cluster's first attempts, from 0 to 1, that each of its endpoints should get.
    pub fn endpoint_shares(&self, _cluster: &str) -> Vec<(Address, f64)> {
        Vec::new()
    }

    /// The counters above zero, by Envoy's names, sorted.
    pub fn stats(&self) -> Vec<(String, u64)> {
        Vec::new()
    }

    pub fn reset_stats(&self) {}
}
