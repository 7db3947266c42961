//! All that lies between proxies: DNS, port capture, ClusterIPs, apps and the clock.

mod behaviour;

pub use behaviour::{Behaviour, spell_duration};
