//! A mesh that is running.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use engine::{Call, Connection, Dice};
use translate::{Mesh, OUTBOUND_CAPTURE_PORT, Pod, Translation};

use crate::sidecars::Sidecars;
use crate::wire::Wire;
use crate::{Apps, DeadEnd, Errand, Hop, Journey, Rejected, Sidecar, dns};

/// Clients connect from the start of Linux's range of ephemeral ports.
const CLIENT_PORT: u16 = 32768;

pub struct Network {
    mesh: Rc<Mesh>,
    pub apps: Apps,
    sidecars: Sidecars,
    now: Duration,
}

impl Network {
    pub fn new(mesh: Mesh) -> Network {
        Network {
            mesh: Rc::new(mesh),
            apps: Apps::default(),
            sidecars: Sidecars::default(),
            now: Duration::ZERO,
        }
    }

    pub fn mesh(&self) -> &Rc<Mesh> {
        &self.mesh
    }

    pub fn translation(&self, pod: &Pod) -> Rc<Translation> {
        self.sidecars.translation(&self.mesh, pod)
    }

    /// The proxy of a pod that has one, in the state that the requests so far have left it in.
    pub fn sidecar(&self, pod: &Rc<Pod>) -> Result<Rc<Sidecar>, Rejected> {
        self.sidecars.running(&self.mesh, pod)
    }

    /// Sets the clock back, and has every proxy start afresh. Nothing is translated again.
    pub fn restart(&mut self) {
        self.sidecars.stop();
        self.now = Duration::ZERO;
    }

    pub fn wait(&mut self, time: Duration) {
        self.now = self.now.saturating_add(time);
    }

    /// The address that the sender dials, as its DNS gives it.
    pub fn resolve(&self, Errand { sender, url, .. }: &Errand) -> Option<SocketAddr> {
        let ip = dns::resolve(&self.mesh, &url.host, &sender.namespace)?;
        Some(SocketAddr::new(ip, url.port))
    }

    /// Sends to the `resolved` address, and lets time pass until the answer is there.
    pub fn send(
        &mut self,
        errand: &Errand,
        resolved: Option<SocketAddr>,
        dice: Dice,
        trace: bool,
    ) -> Result<Journey, Rejected> {
        let Errand { sender, .. } = errand;
        let mut wire = Wire::new(&self.mesh, &self.apps, sender);
        let mut hops = Vec::new();
        let answer = match resolved {
            None => wire.dead_end(DeadEnd::UnknownName(errand.url.host.clone()), self.now),
            Some(destination) if is_captured(sender, destination) => {
                let sidecar = self.sidecar(sender)?;
                let call = Call {
                    connection: &captured(errand, destination),
                    payload: &errand.payload,
                    now: self.now,
                    deadline: None,
                    dice,
                    trace,
                };
                let handled = sidecar.proxy.handle(call, &mut wire);
                let answer = handled.answer.clone();
                hops.push(Hop { sidecar, handled });
                answer
            }
            Some(destination) => wire.connect(destination, &errand.payload, self.now, dice),
        };
        let journey = wire.into_journey(self.now, answer, hops);
        self.now = self.now.max(journey.answer.ended);
        Ok(journey)
    }
}

/// The packet rules leave a pod's connections to itself alone.
fn is_captured(sender: &Pod, destination: SocketAddr) -> bool {
    sender.has_sidecar() && !destination.ip().is_loopback() && destination.ip() != sender.ip
}

fn captured(errand: &Errand, destination: SocketAddr) -> Connection {
    Connection {
        source: SocketAddr::new(errand.sender.ip, CLIENT_PORT),
        destination,
        captured_to: Some(OUTBOUND_CAPTURE_PORT),
        tls: errand.tls.clone(),
    }
}
