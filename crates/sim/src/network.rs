//! A mesh, or a standalone proxy, that is running.

use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::time::Duration;

use engine::{Address, Call, Connection, Dice};
use smol_str::SmolStr;
use translate::{Mesh, OUTBOUND_CAPTURE_PORT, Pod, Translation};

use crate::control::{Control, Plane};
use crate::sidecars::Sidecars;
use crate::wire::{CLIENT_PORT, Wire};
use crate::{Apps, DeadEnd, Envoy, Errand, Journey, Rejected, Sender, Side, Standalone, dns};

/// Where a client's connection is headed.
#[derive(Clone, Copy, Debug)]
pub struct Dialled {
    pub address: SocketAddr,
    /// The proxy's port, if packet rules divert the connection to it.
    pub(crate) captured_to: Option<u16>,
}

pub struct Network {
    mesh: Rc<Mesh>,
    pub apps: Apps,
    sidecars: Sidecars,
    /// With one, the mesh is empty.
    standalone: Option<Standalone>,
    /// With one, the proxies take updates, and `sidecars` is idle.
    control: Option<Control>,
    pub(crate) now: Duration,
}

impl Network {
    pub fn new(mesh: Mesh) -> Network {
        Network {
            mesh: Rc::new(mesh),
            apps: Apps::default(),
            sidecars: Sidecars::default(),
            standalone: None,
            control: None,
            now: Duration::ZERO,
        }
    }

    pub fn around(standalone: Standalone) -> Network {
        Network {
            standalone: Some(standalone),
            ..Network::new(Mesh::new(&[]))
        }
    }

    /// From now on, the proxies' configuration comes from `control`.
    pub fn hand_to(&mut self, control: Control) {
        self.control = Some(control);
        self.advance_to(Duration::ZERO);
    }

    pub fn control(&self) -> Option<&Control> {
        self.control.as_ref()
    }

    /// What is done to it shows after the next [`Network::advance_to`].
    pub fn control_mut(&mut self) -> Option<&mut Control> {
        self.control.as_mut()
    }

    /// Lets updates flow until `time`. The next request starts then, even if the last is under way.
    pub fn advance_to(&mut self, time: Duration) {
        self.now = time;
        match (&mut self.control, &mut self.standalone) {
            (Some(Control::Istiod(plane)), _) => {
                plane.advance_to(time);
                self.mesh = plane.mesh().clone();
            }
            (Some(Control::Files(subscriber)), Some(standalone)) => {
                subscriber.advance_to(time);
                standalone.show(subscriber.envoy());
            }
            _ => {}
        }
    }

    pub fn plane(&self) -> Option<&Plane> {
        match &self.control {
            Some(Control::Istiod(plane)) => Some(plane),
            _ => None,
        }
    }

    pub(crate) fn downtime(&self, ip: IpAddr) -> Option<DeadEnd> {
        let (pod, downtime) = self.plane()?.downtime(ip)?;
        Some(DeadEnd::Down(pod.clone(), downtime))
    }

    pub fn standalone(&self) -> Option<&Standalone> {
        self.standalone.as_ref()
    }

    /// Where an endpoint is, if that is the same for every proxy.
    pub fn locate(&self, endpoint: &Address) -> Option<SocketAddr> {
        match endpoint {
            Address::Ip(address) => Some(*address),
            Address::Name(name, port) => {
                let standalone = self.standalone().filter(|it| it.has_name(name))?;
                Some(SocketAddr::new(standalone.look_up(name), *port))
            }
            Address::Local(_) => None,
        }
    }

    pub fn mesh(&self) -> &Rc<Mesh> {
        &self.mesh
    }

    pub fn translation(&self, pod: &Pod) -> Rc<Translation> {
        let running = |plane: &Plane| plane.envoy(self.mesh.pod_at(pod.ip)?).ok();
        match self.plane().filter(|_| pod.has_proxy()).and_then(running) {
            Some(envoy) => envoy.translation.clone(),
            None => self.sidecars.translation(&self.mesh, pod),
        }
    }

    /// Keeps all that has been made of the mesh alive, for a caller to free when it has time.
    pub fn proxies(&self) -> impl Sized + 'static {
        (self.mesh.clone(), self.sidecars.clone())
    }

    /// Like `translation`, whatever the spotlight is on.
    pub fn whole_translation(&self, pod: &Pod) -> Rc<Translation> {
        self.sidecars.whole_translation(&self.mesh, pod)
    }

    /// With `hosts`, sidecars may lack all other services, which in a large mesh is much quicker.
    /// Returns whether that is a change, after which the network has to [`restart`](Self::restart).
    pub fn move_spotlight(&mut self, hosts: Option<Vec<SmolStr>>) -> bool {
        self.sidecars.move_spotlight(hosts)
    }

    pub fn has_spotlight(&self) -> bool {
        self.sidecars.spotlight.is_some()
    }

    /// The proxy of a pod that has one, in the state that the requests so far have left it in.
    pub fn sidecar(&self, pod: &Rc<Pod>) -> Result<Rc<Envoy>, Rejected> {
        self.side_of(pod, Side::Client)
    }

    pub(crate) fn side_of(&self, pod: &Rc<Pod>, side: Side) -> Result<Rc<Envoy>, Rejected> {
        match self.plane() {
            Some(plane) => plane.envoy(pod),
            None => self.sidecars.running(&self.mesh, pod, side),
        }
    }

    /// Sets the clock back, and has every proxy start afresh. Nothing is translated again.
    pub fn restart(&mut self) {
        self.sidecars.stop();
        self.standalone.iter_mut().for_each(Standalone::stop);
        self.now = Duration::ZERO;
    }

    pub fn wait(&mut self, time: Duration) {
        self.now = self.now.saturating_add(time);
    }

    /// The address that the sender dials, as its DNS gives it.
    pub fn resolve(&self, Errand { sender, url, .. }: &Errand) -> Option<Dialled> {
        let Sender::Pod(pod) = sender else {
            return Some(self.standalone()?.dial(url));
        };
        if pod.is_gateway() {
            return Some(self.front_door(pod, url.port));
        }
        let ip = dns::resolve(&self.mesh, &url.host, &pod.namespace)?;
        let address = SocketAddr::new(ip, url.port);
        let captured_to = is_captured(pod, address).then_some(OUTBOUND_CAPTURE_PORT);
        Some(Dialled {
            address,
            captured_to,
        })
    }

    /// From outside, every name leads to the gateway's Service, or without one to its pod.
    fn front_door(&self, gateway: &Pod, port: u16) -> Dialled {
        let entrances = self.mesh.entrances(gateway);
        let entrance = entrances.iter().find(|(_, number, _)| *number == port);
        let service = entrance.or(entrances.first()).map(|(service, ..)| service);
        let ip = service.and_then(|service| service.cluster_ip);
        Dialled {
            address: SocketAddr::new(ip.unwrap_or(gateway.ip), port),
            captured_to: None,
        }
    }

    /// Sends to the `resolved` address, and lets time pass until the answer is there.
    pub fn send(
        &mut self,
        errand: &Errand,
        resolved: Option<Dialled>,
        dice: Dice,
        trace: bool,
    ) -> Result<Journey, Rejected> {
        let pod = errand.sender.pod();
        let envoy = match pod {
            Some(pod) => resolved
                .and_then(|it| it.captured_to)
                .map(|_| self.sidecar(pod)),
            None => self.standalone().map(Standalone::envoy),
        };
        let mut wire = Wire::new(self, pod, errand.sender.ip(), trace);
        if let Some(down) = pod.and_then(|pod| self.downtime(pod.ip)) {
            let answer = wire.dead_end(down, self.now);
            return wire.into_journey(self.now, answer);
        }
        let answer = match (resolved, envoy.transpose()?) {
            (None, _) => wire.dead_end(DeadEnd::UnknownName(errand.url.host.clone()), self.now),
            (Some(dialled), envoy) => {
                let call = Call {
                    connection: &connection(errand, dialled),
                    payload: &errand.payload,
                    now: self.now,
                    deadline: None,
                    dice,
                    trace,
                };
                match envoy {
                    Some(envoy) => wire.cross(envoy, pod, Side::Client, call),
                    None => wire.connect(call),
                }
            }
        };
        let journey = wire.into_journey(self.now, answer)?;
        self.now = self.now.max(journey.answer.ended);
        Ok(journey)
    }
}

/// The packet rules leave a pod's connections to itself alone.
fn is_captured(sender: &Pod, destination: SocketAddr) -> bool {
    sender.has_sidecar() && !destination.ip().is_loopback() && destination.ip() != sender.ip
}

pub(crate) fn connection(errand: &Errand, dialled: Dialled) -> Connection {
    Connection {
        source: SocketAddr::new(errand.sender.ip(), CLIENT_PORT),
        destination: dialled.address,
        captured_to: dialled.captured_to,
        tls: errand.tls.clone(),
    }
}
