//! All that lies between proxies: DNS, port capture, ClusterIPs, apps, the clock, and the way of a
//! change to a running proxy. Leaves what a
//! proxy is told to `translate`, and what it does to `engine`.

mod apps;
mod behaviour;
pub mod control;
mod dns;
mod errand;
mod journey;
mod lookout;
mod network;
mod rehearsal;
mod sidecars;
mod standalone;
mod tally;
mod url;
mod volley;
mod wire;

pub use apps::{App, Apps};
pub use behaviour::{Behaviour, spell_duration};
pub use dns::{OUTSIDE, service_hosts};
pub use errand::{Errand, ErrandError, Sender};
pub use journey::{Arrival, DeadEnd, Hop, Journey};
pub use lookout::Lookout;
pub use network::{Dialled, Network};
pub use sidecars::{Envoy, Rejected, Side};
pub use standalone::{IstioNode, Standalone};
pub use tally::Tally;
pub use url::{Scheme, Url, UrlError, split_authority};
pub use volley::Volley;
pub use wire::{MOST_CALLS, MOST_HOPS};
