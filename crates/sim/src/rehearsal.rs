//! Runs a request through a spare copy of the sender's proxy, so that the network stays as it is.

use std::net::SocketAddr;
use std::time::Duration;

use engine::{Answer, Call, Dice, Dispatch, Handled, Proxy, Reply, Response, Upstream};

use crate::network::connection;
use crate::{Errand, Network, Sender};

impl Network {
    /// With a trace. `None` if the request would not come to the proxy at all.
    pub fn rehearse(&self, spare: &Proxy, errand: &Errand) -> Option<Handled> {
        let mut dialled = self.resolve(errand)?;
        match &errand.sender {
            Sender::Pod(pod) if pod.is_gateway() => {
                let (entrances, outer) = (self.mesh().entrances(pod), dialled.address.port());
                let inner = match entrances.iter().find(|(_, port, _)| *port == outer) {
                    Some((.., inner)) => *inner,
                    None if entrances.is_empty() => outer,
                    None => return None,
                };
                dialled.address = SocketAddr::new(pod.ip, inner);
            }
            Sender::Pod(_) if dialled.captured_to.is_none() => return None,
            _ => {}
        }
        let call = Call {
            connection: &connection(errand, dialled),
            payload: &errand.payload,
            now: Duration::ZERO,
            deadline: None,
            dice: Dice::new(0, 0),
            trace: true,
        };
        Some(spare.handle(call, &mut AlwaysOk))
    }
}

struct AlwaysOk;

impl Upstream for AlwaysOk {
    fn send(&mut self, dispatch: Dispatch<'_>) -> Answer {
        Answer {
            reply: Reply::Response(Response::new(200)),
            ended: dispatch.now,
        }
    }
}
