//! What became of one request.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use engine::{Answer, Handled, Request};
use smol_str::SmolStr;
use translate::{Pod, Service};

use crate::control::Downtime;
use crate::{App, Behaviour, Envoy, Side};

#[derive(Clone)]
pub struct Journey {
    pub started: Duration,
    /// What the client got, and when.
    pub answer: Answer,
    /// Each proxy on the way of the last attempt, in order.
    pub hops: Vec<Hop>,
    /// The app that got the last attempt, even if it then reset or was too slow.
    pub arrival: Option<Arrival>,
    /// Why the last connection reached nothing.
    pub dead_end: Option<DeadEnd>,
    /// The apps that got mirrored copies.
    pub mirrors: Vec<Arrival>,
    /// Whether any proxy passed something that is not modelled, on any attempt.
    pub(crate) passed_a_gap: bool,
}

impl Journey {
    /// Whether something on the way is not modelled, so that a real mesh may do otherwise.
    pub fn is_uncertain(&self) -> bool {
        self.passed_a_gap
    }
}

/// The request's way through one proxy.
#[derive(Clone)]
pub struct Hop {
    pub envoy: Rc<Envoy>,
    /// A standalone proxy counts as the client's.
    pub side: Side,
    pub handled: Handled,
}

#[derive(Clone, Debug)]
pub struct Arrival {
    pub app: App,
    pub address: SocketAddr,
    pub behaviour: Behaviour,
    /// Whether the app itself had to speak TLS.
    pub over_tls: bool,
    /// As the app saw it. `None` for bytes that are not HTTP.
    pub request: Option<Request>,
}

#[derive(Clone, Debug)]
pub enum DeadEnd {
    /// DNS does not know this name.
    UnknownName(SmolStr),
    /// The Service has no such port.
    NoSuchPort(Rc<Service>, u16),
    /// The Service has no ready pod for this port.
    NoReadyPod(Rc<Service>, u16),
    /// The gateway has no listener on this port of its pod.
    NoListener(Rc<Pod>, u16),
    /// During a rollout, the pod is not running.
    Down(Rc<Pod>, Downtime),
    /// The app is set to refuse connections.
    Refused(App),
    /// A proxy began the mesh's mutual TLS with an app that has no sidecar to end it.
    NoMeshIdentity(App),
    /// A proxy could not begin TLS, for want of the secret of this name.
    NoSecret(SmolStr),
    /// The request had passed [`MOST_HOPS`](crate::MOST_HOPS) proxies.
    Loop,
    /// Its retries and mirrored copies had come to [`MOST_CALLS`](crate::MOST_CALLS).
    Flood,
    /// A Unix socket or an internal listener, behind which nothing is simulated.
    Local(SmolStr),
}
