//! Carries the connections that leave a pod or a proxy to whatever is at their address.

use std::mem;
use std::net::SocketAddr;
use std::time::Duration;

use engine::{Address, Answer, Dice, Dispatch, Payload, Purpose, Reply, Upstream};
use translate::Pod;

use crate::{App, Arrival, Behaviour, DeadEnd, Hop, Journey, Network, dns};

const CLUSTER_IP: Purpose = Purpose::named("cluster ip");

pub(crate) struct Wire<'a> {
    network: &'a Network,
    /// `None` from a standalone proxy.
    from: Option<&'a Pod>,
    /// Where the last connection ended.
    end: Option<Result<Arrival, DeadEnd>>,
    mirrors: Vec<Arrival>,
}

impl<'a> Wire<'a> {
    pub fn new(network: &'a Network, from: Option<&'a Pod>) -> Self {
        Wire {
            network,
            from,
            end: None,
            mirrors: Vec::new(),
        }
    }

    pub fn connect(&mut self, to: SocketAddr, sent: &Payload, now: Duration, dice: Dice) -> Answer {
        let address = match self.redirect(to, dice) {
            Ok(address) => address,
            Err(dead_end) => return self.dead_end(dead_end, now),
        };
        let (app, behaviour) = (
            App::at(self.network.mesh(), address),
            self.network.apps.behaviour(address),
        );
        if behaviour == Behaviour::Refuse {
            return self.dead_end(DeadEnd::Refused(app), now);
        }
        self.end = Some(Ok(Arrival {
            app,
            address,
            behaviour,
            request: sent.request().cloned(),
        }));
        behaviour.answer(sent, now)
    }

    pub fn dead_end(&mut self, dead_end: DeadEnd, now: Duration) -> Answer {
        self.end = Some(Err(dead_end));
        Answer {
            reply: Reply::Refused,
            ended: now,
        }
    }

    pub fn into_journey(self, started: Duration, answer: Answer, hops: Vec<Hop>) -> Journey {
        let (arrival, dead_end) = match self.end.transpose() {
            Ok(arrival) => (arrival, None),
            Err(dead_end) => (None, Some(dead_end)),
        };
        Journey {
            started,
            answer,
            hops,
            arrival,
            dead_end,
            mirrors: self.mirrors,
        }
    }

    /// As kube-proxy does, leads a ClusterIP to one of its ready pods, at random.
    fn redirect(&self, to: SocketAddr, dice: Dice) -> Result<SocketAddr, DeadEnd> {
        if let Some(pod) = self.from.filter(|_| to.ip().is_loopback()) {
            return Ok(SocketAddr::new(pod.ip, to.port()));
        }
        let Some(service) = self.network.mesh().service_at(to.ip()) else {
            return Ok(to);
        };
        let port = service.port(to.port());
        let port = port.ok_or_else(|| DeadEnd::NoSuchPort(service.clone(), to.port()))?;
        let pick = dice.below(service.endpoints(port).count() as u64, CLUSTER_IP, 0);
        let endpoint = service.endpoints(port).nth(pick as usize);
        let address = endpoint.and_then(|endpoint| endpoint.address());
        address.ok_or_else(|| DeadEnd::NoReadyPod(service.clone(), to.port()))
    }

    fn locate(&self, endpoint: &Address) -> Result<SocketAddr, DeadEnd> {
        match endpoint {
            Address::Ip(address) => Ok(*address),
            Address::Name(host, port) => {
                let ip = match self.from {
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
}

impl Upstream for Wire<'_> {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        let before = self.end.take();
        let answer = match self.locate(dispatch.endpoint) {
            Ok(to) => self.connect(to, dispatch.payload, dispatch.now, dispatch.dice),
            Err(dead_end) => self.dead_end(dead_end, dispatch.now),
        };
        if dispatch.mirror {
            let copy = mem::replace(&mut self.end, before);
            self.mirrors.extend(copy.and_then(Result::ok));
        }
        answer
    }
}
