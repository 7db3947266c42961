//! What the trace says of balancing.

use std::time::Duration;

use smol_str::SmolStr;

use crate::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    RoundRobin,
    LeastRequest,
    Random,
    RingHash,
    Maglev,
}

impl Algorithm {
    pub(crate) fn hashes(self) -> bool {
        matches!(self, Algorithm::RingHash | Algorithm::Maglev)
    }
}

/// How the endpoint for attempt number `attempt` was chosen, or why there was none.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub attempt: u32,
    pub algorithm: Algorithm,
    pub endpoint: Option<Address>,
    /// How many endpoints were left to choose from.
    pub among: usize,
    pub weighted: bool,
    /// What narrowed or steered the choice, in order.
    pub factors: Vec<Factor>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Factor {
    /// The route asks for the labels `wanted`. `used` is `None` if no endpoint stands in for them,
    /// and empty if all do.
    Subset {
        wanted: Vec<SmolStr>,
        used: Option<Vec<SmolStr>>,
    },
    /// Outlier detection keeps an endpoint out for `left` more.
    Ejected { endpoint: Address, left: Duration },
    /// So many endpoints of the priority are left out for their health.
    Unhealthy(usize),
    /// This priority takes `percent` of such attempts.
    Priority { priority: u32, percent: u64 },
    /// For want of healthy endpoints, the attempt goes to a degraded one.
    Degraded,
    /// Only `available` of the priority's `size` endpoints are usable, under `threshold` percent.
    Panic {
        available: usize,
        size: usize,
        threshold: u64,
    },
    /// This locality takes `share` of its priority's attempts, from 0 to 1.
    Locality { name: SmolStr, share: f64 },
    /// A part of the request that went into the hash.
    Key { source: KeySource, value: SmolStr },
    /// The balancer was asked so many more times, as it gave endpoints that had been tried.
    Repicked(u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum KeySource {
    Header(SmolStr),
    Cookie(SmolStr),
    /// A cookie that the request lacks, and that the response sets.
    NewCookie(SmolStr),
    Query(SmolStr),
    SourceIp,
}

/// An endpoint has failed `count` times in a row, which is outlier detection's limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlier {
    pub endpoint: Address,
    pub streak: Streak,
    pub count: u32,
    pub sentence: Sentence,
}

/// The kinds of failure that outlier detection counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streak {
    /// 502, 503 and 504.
    Gateway,
    ServerError,
    /// Failures to get an answer, where they are counted apart.
    LocalOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sentence {
    /// It is out for `length`, and back at the next sweep, `back_in` from now.
    Ejected { length: Duration, back_in: Duration },
    /// At most `percent` of the endpoints may be out.
    Capped { percent: u64 },
    /// Only `percent` of such findings are enforced.
    Spared { percent: u64 },
}
