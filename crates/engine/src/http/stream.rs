//! One request on its way through the HTTP filters.

use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use smol_str::SmolStr;

use super::Manager;
use crate::listener::Downstream;
use crate::rbac::Attributes;
use crate::route::{Level, Routed, Routing, Sources, Table};
use crate::run::Run;
use crate::{Log, Request, Response};

/// The protocols to offer an upstream over HTTP/1.1 and over HTTP/2.
pub(super) type AlpnOverride = [Option<Rc<[SmolStr]>>; 2];

pub(super) struct Stream<'a> {
    pub manager: &'a Manager,
    pub request: Request,
    pub routing: Routing<'a>,
    /// Where `routing` came from.
    pub table: Option<&'a Table>,
    pub started: Duration,
    pub alpn: Option<&'a AlpnOverride>,
    downstream: &'a Downstream<'a>,
    /// The client, as far as forwarding headers are trusted.
    pub client: SocketAddr,
}

impl<'a> Stream<'a> {
    pub fn new(
        manager: &'a Manager,
        downstream: &'a Downstream<'a>,
        request: Request,
        client: SocketAddr,
        routing: Routing<'a>,
        started: Duration,
    ) -> Self {
        Stream {
            manager,
            request,
            routing,
            started,
            table: None,
            alpn: None,
            downstream,
            client,
        }
    }

    pub fn routed(&self) -> Option<&Routed<'a>> {
        match &self.routing {
            Routing::Found(routed) => Some(routed),
            _ => None,
        }
    }

    pub fn route_again(&mut self, run: &mut Run<'_>) {
        if let Some(table) = self.table {
            run.forget_route();
            self.routing = table.route(&self.request, run);
        }
    }

    pub fn attributes<'s, 'r: 's>(&'s self, run: &Run<'r>) -> Attributes<'s> {
        Attributes {
            downstream: self.downstream,
            request: Some(&self.request),
            client: self.client.ip(),
            dice: run.call.dice,
            metadata: run.metadata.clone(),
        }
    }

    fn sources<'s>(&'s self, response: Option<&'s Response>, log: &'s Log) -> Sources<'s> {
        Sources {
            request: &self.request,
            response: response.map(|response| (response.status, &response.headers)),
            client: self.client,
            local: self.downstream.destination,
            server_name: self.downstream.server_name,
            log,
        }
    }

    pub fn change_request(&mut self, level: &Level, log: &Log) {
        if !level.request.is_empty() {
            level.request.remove(&mut self.request.headers);
            let changes = level
                .request
                .evaluate(&self.request.headers, &self.sources(None, log));
            changes.apply(&mut self.request.headers);
            self.request.headers.coalesce();
        }
    }

    /// Applies the response header changes of the route, if one matched.
    pub fn change_response(&self, response: &mut Response, log: &Log) {
        let Some(routed) = self.routed() else { return };
        let weighted = routed.target.and_then(|target| target.level.as_ref());
        let levels = weighted.into_iter().chain(routed.outer_levels());
        for level in levels.filter(|level| !level.response.is_empty()) {
            level.response.remove(&mut response.headers);
            let changes = level
                .response
                .evaluate(&response.headers, &self.sources(Some(response), log));
            changes.apply(&mut response.headers);
        }
    }
}
