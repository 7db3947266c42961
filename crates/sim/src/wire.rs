//! Carries a request from hop to hop: each connection goes to the proxy or the app at its address.

use std::mem;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::time::Duration;

use engine::{Address, Answer, Call, Connection, Dice, Dispatch, Purpose, Reply, Upstream};
use translate::{INBOUND_CAPTURE_PORT, Pod};

use crate::{App, Arrival, Behaviour, DeadEnd, Envoy, Hop, Journey, Network, Rejected, Side, dns};

/// A request that has passed this many proxies is taken to be in a loop.
pub const MOST_HOPS: usize = 16;

/// Retries and mirrors multiply from hop to hop, so one request may cause only so many calls.
pub const MOST_CALLS: u32 = 2_000;

/// Clients connect from the start of Linux's range of ephemeral ports.
pub(crate) const CLIENT_PORT: u16 = 32768;

/// A proxy's own health checks and metrics, which the packet rules leave alone.
const UNCAPTURED_PORTS: [u16; 3] = [15020, 15021, 15090];

const CLUSTER_IP: Purpose = Purpose::named("cluster ip");

/// Who makes the next connection.
#[derive(Clone, Copy)]
struct Caller<'a> {
    /// `None` for a standalone proxy, and for clients outside the cluster.
    pod: Option<&'a Rc<Pod>>,
    ip: IpAddr,
    /// `None` for the app.
    side: Option<Side>,
    /// How many proxies the request has passed.
    depth: usize,
}

/// What lies beyond the caller on its last attempt.
#[derive(Default)]
struct Way {
    /// The furthest first, since that one is done first.
    hops: Vec<Hop>,
    end: Option<Result<Arrival, DeadEnd>>,
}

pub(crate) struct Wire<'a> {
    network: &'a Network,
    trace: bool,
    from: Caller<'a>,
    way: Way,
    mirrors: Vec<Arrival>,
    passed_a_gap: bool,
    /// Once set, nothing more is carried: each proxy in a loop would multiply the retries.
    looped: bool,
    calls: u32,
    rejected: Option<Rejected>,
}

impl<'a> Wire<'a> {
    pub fn new(network: &'a Network, pod: Option<&'a Rc<Pod>>, ip: IpAddr, trace: bool) -> Self {
        Wire {
            network,
            trace,
            from: Caller {
                pod,
                ip,
                side: None,
                depth: 0,
            },
            way: Way::default(),
            mirrors: Vec::new(),
            passed_a_gap: false,
            looped: false,
            calls: 0,
            rejected: None,
        }
    }

    /// Runs `call` through the proxy of `pod`, and on to wherever that sends it.
    pub fn cross(
        &mut self,
        envoy: Rc<Envoy>,
        pod: Option<&'a Rc<Pod>>,
        side: Side,
        call: Call<'_>,
    ) -> Answer {
        if self.from.depth >= MOST_HOPS {
            self.looped = true;
            return self.dead_end(DeadEnd::Loop, call.now);
        }
        let proxy = Caller {
            pod,
            ip: pod.map_or(self.from.ip, |pod| pod.ip),
            side: Some(side),
            depth: self.from.depth + 1,
        };
        let caller = mem::replace(&mut self.from, proxy);
        let handled = envoy.proxy.handle(call, self);
        self.from = caller;
        self.passed_a_gap |= handled.uncertain;
        let answer = handled.answer.clone();
        self.way.hops.push(Hop {
            envoy,
            side,
            handled,
        });
        answer
    }

    /// Carries a connection that has left its pod to a gateway, a server's sidecar or an app.
    pub fn connect(&mut self, call: Call<'_>) -> Answer {
        let dialled = call.connection.destination;
        let destination = match self.redirect(dialled, call.dice) {
            Ok(address) => address,
            Err(dead_end) => return self.dead_end(dead_end, call.now),
        };
        if let Some(down) = self.network.downtime(destination.ip()) {
            return self.dead_end(down, call.now);
        }
        let server = self.network.mesh().pod_at(destination.ip());
        let (pod, side) = match server {
            Some(_) if UNCAPTURED_PORTS.contains(&destination.port()) => {
                return self.arrive(destination, call);
            }
            Some(pod) if pod.is_gateway() => (pod, Side::Gateway),
            Some(pod) if self.is_captured(pod, dialled) => (pod, Side::Server),
            _ => return self.arrive(destination, call),
        };
        let connection = &Connection {
            destination,
            captured_to: (side == Side::Server).then_some(INBOUND_CAPTURE_PORT),
            ..call.connection.clone()
        };
        match self.network.side_of(pod, side) {
            Ok(envoy) if side == Side::Gateway && !listens(&envoy, destination) => {
                let dead_end = DeadEnd::NoListener(pod.clone(), destination.port());
                self.dead_end(dead_end, call.now)
            }
            Ok(envoy) => self.cross(envoy, Some(pod), side, Call { connection, ..call }),
            Err(rejected) => {
                self.rejected = Some(rejected);
                refused(call.now)
            }
        }
    }

    pub fn dead_end(&mut self, dead_end: DeadEnd, now: Duration) -> Answer {
        self.way.end = Some(Err(dead_end));
        refused(now)
    }

    pub fn into_journey(self, started: Duration, answer: Answer) -> Result<Journey, Rejected> {
        if let Some(rejected) = self.rejected {
            return Err(rejected);
        }
        let Way { mut hops, end } = self.way;
        hops.reverse();
        let flooded = self.calls > MOST_CALLS;
        let (arrival, dead_end) = match end.transpose() {
            _ if flooded => (None, Some(DeadEnd::Flood)),
            Ok(arrival) => (arrival, None),
            Err(dead_end) => (None, Some(dead_end)),
        };
        Ok(Journey {
            started,
            answer,
            hops,
            arrival,
            dead_end,
            mirrors: self.mirrors,
            passed_a_gap: self.passed_a_gap || flooded,
        })
    }

    /// Inside a pod, only the outbound side's calls to the pod's own address come in again.
    fn is_captured(&self, server: &Pod, dialled: SocketAddr) -> bool {
        let comes_in =
            server.ip != self.from.ip || self.from.side == Some(Side::Client) && !is_local(dialled);
        comes_in && server.has_sidecar()
    }

    fn arrive(&mut self, address: SocketAddr, call: Call<'_>) -> Answer {
        let app = App::at(self.network.mesh(), address);
        let behaviour = self.network.apps.behaviour(address);
        if behaviour == Behaviour::Refuse {
            return self.dead_end(DeadEnd::Refused(app), call.now);
        }
        let tls = call.connection.tls.as_ref();
        let identity = tls.and_then(|hello| hello.identity.as_ref());
        if self.from.pod.is_some() && identity.is_some_and(|uri| uri.starts_with("spiffe://")) {
            let answer = self.dead_end(DeadEnd::NoMeshIdentity(app), call.now);
            return Answer {
                reply: Reply::HandshakeFailed,
                ..answer
            };
        }
        self.way.end = Some(Ok(Arrival {
            app,
            address,
            behaviour,
            over_tls: tls.is_some(),
            request: call.payload.request().cloned(),
        }));
        behaviour.answer(call.payload, call.now)
    }

    /// As kube-proxy does, leads a ClusterIP to one of its ready pods, at random.
    fn redirect(&self, to: SocketAddr, dice: Dice) -> Result<SocketAddr, DeadEnd> {
        if let Some(pod) = self.from.pod.filter(|_| is_local(to)) {
            return Ok(SocketAddr::new(pod.ip, to.port()));
        }
        let Some(service) = self.network.mesh().service_at(to.ip()) else {
            return Ok(to);
        };
        let port = service.port(to.port());
        let port = port.ok_or_else(|| DeadEnd::NoSuchPort(service.clone(), to.port()))?;
        let pick = dice.below(
            service.kubernetes_endpoints(port).count() as u64,
            CLUSTER_IP,
            0,
        );
        let endpoint = service.kubernetes_endpoints(port).nth(pick as usize);
        let address = endpoint.and_then(|endpoint| endpoint.address());
        address.ok_or_else(|| DeadEnd::NoReadyPod(service.clone(), to.port()))
    }

    fn locate(&self, endpoint: &Address) -> Result<SocketAddr, DeadEnd> {
        match endpoint {
            Address::Ip(address) => Ok(*address),
            Address::Name(host, port) => {
                let ip = match self.from.pod {
                    Some(pod) => dns::resolve(
                        self.network.mesh(),
                        &host.to_ascii_lowercase(),
                        &pod.namespace,
                    ),
                    None => self.network.standalone().map(|it| it.look_up(host)),
                };
                let ip = ip.ok_or_else(|| DeadEnd::UnknownName(host.clone()))?;
                Ok(SocketAddr::new(ip, *port))
            }
            Address::Local(path) => Err(DeadEnd::Local(path.clone())),
        }
    }

    fn carry(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let destination = match self.locate(dispatch.endpoint) {
            Ok(address) => address,
            Err(dead_end) => return self.dead_end(dead_end, dispatch.now),
        };
        if let Some(name) = dispatch.tls.and_then(|it| it.missing_secret.clone()) {
            return Answer {
                reply: Reply::HandshakeFailed,
                ..self.dead_end(DeadEnd::NoSecret(name), dispatch.now)
            };
        }
        self.connect(Call {
            connection: &Connection {
                source: SocketAddr::new(self.from.ip, CLIENT_PORT),
                destination,
                captured_to: None,
                tls: dispatch.tls.cloned(),
            },
            payload: dispatch.payload,
            now: dispatch.now,
            deadline: dispatch.deadline,
            dice: dispatch.dice,
            trace: self.trace,
        })
    }
}

impl Upstream for Wire<'_> {
    /// It travels as a mirrored copy does, but is not listed among them.
    fn consult(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let mirrors = self.mirrors.len();
        let answer = self.send(Dispatch {
            mirror: true,
            ..dispatch
        });
        self.mirrors.truncate(mirrors);
        answer
    }

    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        if self.looped {
            return refused(dispatch.now);
        }
        self.calls += 1;
        if self.calls > MOST_CALLS {
            return refused(dispatch.now);
        }
        if !dispatch.mirror {
            self.way.hops.clear();
            self.way.end = None;
            return self.carry(dispatch);
        }
        let main = mem::take(&mut self.way);
        let answer = self.carry(dispatch);
        let copy = mem::replace(&mut self.way, main);
        self.mirrors.extend(copy.end.and_then(Result::ok));
        if self.looped {
            self.way.end = Some(Err(DeadEnd::Loop));
        }
        answer
    }
}

fn listens(gateway: &Envoy, at: SocketAddr) -> bool {
    let listeners = gateway.translation.snapshot.listeners.iter();
    let mut addresses = listeners.filter_map(xds::listener_address);
    addresses.any(|it| it.port() == at.port() && (it.ip().is_unspecified() || it.ip() == at.ip()))
}

/// Whether the address means the caller's own pod.
fn is_local(address: SocketAddr) -> bool {
    address.ip().is_loopback() || address.ip().is_unspecified()
}

fn refused(now: Duration) -> Answer {
    Answer {
        reply: Reply::Refused,
        ended: now,
    }
}
