//! The filter chains of the servers that do not read HTTP.

use manifest::{RouteDestination, TcpRoute, Text};
use source::{Span, Spanned};

use super::bindings::Bindings;
use super::listeners::{GatewayAction, GatewayChain};
use super::server_hosts;
use super::servers::{Duty, Names, Server};
use crate::mesh::span_of;
use crate::plan::listeners::{Opening, forward};
use crate::plan::{Condition, Forward};
use crate::scope::routing::full_gateway;
use crate::scope::{Routing, Scope};
use crate::{Reason, Resolution, host};

pub(super) struct Streams<'a, 'b> {
    scope: &'a Scope<'a>,
    bindings: &'b mut Bindings<'a>,
    /// Those of the `tls` rules so far.
    names: Names<'a>,
}

impl<'a, 'b> Streams<'a, 'b> {
    pub fn new(scope: &'a Scope<'a>, bindings: &'b mut Bindings<'a>) -> Self {
        Streams {
            scope,
            bindings,
            names: Names::default(),
        }
    }

    pub fn chains(&mut self, server: &Server<'a>) -> Vec<GatewayChain<'a>> {
        if server.relays() {
            return self.relays(server);
        }
        let (mut chains, mut winner) = (Vec::new(), None);
        for routing in self.bindings.of(server) {
            let shared = server_hosts::shared(&server.hosts, routing);
            if shared.is_empty() {
                continue;
            }
            let has_rules = if server.duty == Duty::Passthrough {
                self.by_server_name(server, routing, &mut chains);
                !routing.spec.tls.is_empty()
            } else {
                self.by_first_rule(server, routing, &mut winner, &mut chains);
                !routing.spec.tcp.is_empty()
            };
            for (_, host) in shared.iter().filter(|_| has_rules) {
                self.bindings.put_to_use(host.span);
            }
        }
        chains
    }

    /// Nothing tells TCP connections apart, so one rule gets them all.
    fn by_first_rule(
        &mut self,
        server: &Server<'a>,
        routing: &Routing,
        winner: &mut Option<Span>,
        chains: &mut Vec<GatewayChain<'a>>,
    ) {
        for rule in &routing.spec.tcp {
            let taken = winner.map(|first| Reason::ServerTaken { first });
            if let Some(reason) = all_elsewhere(rule, routing, server).or(taken) {
                self.bindings.pass_over(rule.span, reason);
            } else if let Some(to) = self.follow(rule.span, &rule.route, routing, server) {
                *winner = Some(rule.span);
                chains.push(GatewayChain::of(server, GatewayAction::Forward(to)));
            }
        }
    }

    /// Once any host is admitted, `sniHosts` count as written, even beyond the server's hosts.
    fn by_server_name(
        &mut self,
        server: &Server<'a>,
        routing: &Routing,
        chains: &mut Vec<GatewayChain<'a>>,
    ) {
        for rule in &routing.spec.tls {
            for test in &rule.matches {
                let missed = elsewhere(&test.port, &test.gateways, routing, server).or_else(|| {
                    let first = self.names.take(server, &test.sni_hosts).err()?;
                    Some(Reason::RepeatedMatch { first })
                });
                if let Some(reason) = missed {
                    self.bindings.pass_over(rule.span, reason);
                } else if let Some(to) = self.follow(rule.span, &rule.route, routing, server) {
                    let action = GatewayAction::Forward(to);
                    chains.push(passing(test.sni_hosts.clone(), action, rule.span));
                }
            }
        }
    }

    fn follow(
        &mut self,
        rule: Span,
        routes: &[RouteDestination],
        routing: &Routing,
        server: &Server,
    ) -> Option<Forward> {
        self.bindings.put_to_use(rule);
        forward::by_rule(self.scope, routes, &routing.id, server.opening)
    }

    /// A chain for each port and subset of the mesh's services that the server's hosts cover.
    fn relays(&self, server: &Server) -> Vec<GatewayChain<'a>> {
        let (scope, span) = (self.scope, server.spec.span);
        let mut chains = Vec::new();
        for &service in &scope.services {
            let is_listed = (server.hosts.iter()).any(|it| host::covers(&it.name, &service.host));
            let is_alias = matches!(service.resolution, Resolution::Alias(_));
            if service.mesh_external || is_alias || !is_listed {
                continue;
            }
            let rule = scope.destination_rules.for_client(service, scope.proxy);
            let mut subsets = vec![""];
            subsets.extend(
                rule.iter()
                    .flat_map(|it| &it.subsets)
                    .map(|it| it.name.as_str()),
            );
            for port in scope.ports(service) {
                for subset in &subsets {
                    let (name, to) = forward::relayed(scope, service, subset, Opening::of(port));
                    let names = vec![Text { value: name, span }];
                    chains.push(passing(names, GatewayAction::Relay(to), span));
                }
            }
        }
        chains
    }
}

fn passing<'a>(server_names: Vec<Text>, action: GatewayAction, origin: Span) -> GatewayChain<'a> {
    GatewayChain {
        when: Condition {
            server_names,
            ..Condition::default()
        },
        ends: None,
        action,
        origin,
    }
}

fn all_elsewhere(rule: &TcpRoute, routing: &Routing, server: &Server) -> Option<Reason> {
    let mut missed = None;
    for test in &rule.matches {
        missed = Some(elsewhere(&test.port, &test.gateways, routing, server)?);
    }
    missed
}

/// A gateway ignores a match's subnets and sources.
fn elsewhere(
    port: &Option<Spanned<u32>>,
    gateways: &[Text],
    routing: &Routing,
    server: &Server,
) -> Option<Reason> {
    let own = [0, server.opening.number.into()];
    if let Some(other) = port.as_ref().filter(|port| !own.contains(&port.value)) {
        let condition = other.span;
        return Some(Reason::OtherPort { condition });
    }
    let is_own = |name: &Text| full_gateway(name, &routing.id.namespace) == server.gateway_name;
    let gateways = span_of(gateways).filter(|_| !gateways.iter().any(is_own))?;
    Some(Reason::OtherGateways { gateways })
}
