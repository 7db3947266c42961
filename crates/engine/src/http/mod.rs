//! The HTTP connection manager: it cleans a request, routes it, and runs it through the filters.

mod attempts;
mod codec;
mod filter;
mod forwarded;
mod hop_by_hop;
mod local_reply;
mod mirror;
mod path;
mod referer;
pub(crate) mod request_id;
mod router;
mod stream;
mod timeouts;

use std::net::SocketAddr;
use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

use codec::Codec;
use filter::Filters;
pub(crate) use filter::Override;
use forwarded::Forwarding;
use local_reply::LocalReply;
use path::PathRules;
use stream::Stream;

use crate::compile::{Compiler, Config, Limit};
use crate::listener::Downstream;
use crate::message::split_port;
use crate::registry::Slot;
use crate::route::{Action, Routing, Table};
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::{Event, Flag, Payload, Reply, Request, Response};

/// Each of these keeps its own gaps.
const PARTS: [&str; 2] = ["route_config", "http_filters"];

const DEFAULT_IDLE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(300);

/// Tracing passes a route's operation name towards the server's proxy in this header.
const OPERATION: &str = "x-envoy-decorator-operation";

enum Routes {
    Inline(Rc<Table>),
    Discovered(Rc<Slot<Table>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Tracing {
    Off,
    Inbound,
    Outbound,
}

pub(crate) struct Manager {
    origin: Origin,
    codec: Codec,
    routes: Routes,
    filters: Filters,
    paths: PathRules,
    forwarding: Forwarding,
    /// The protocols to which a client may switch.
    upgrades: Vec<SmolStr>,
    answers_continue: bool,
    strips_any_port: bool,
    strips_own_port: bool,
    strips_trailing_dot: bool,
    server_name: SmolStr,
    /// Whether to set `server` on a response that has one, and on one that has none.
    sets_server: (bool, bool),
    tracing: Tracing,
    idle_timeout: Limit,
    max_duration: Option<Limit>,
    stats: Rc<Scope>,
}

impl Manager {
    pub fn compile(config: Config<'_>, outbound: bool, cx: &mut Compiler<'_>) -> Manager {
        cx.gaps_in(config, config.full_type_name(), &PARTS);
        Manager {
            origin: config.origin,
            codec: Codec::compile(config),
            routes: match config.child("route_config") {
                Some(table) => Routes::Inline(Rc::new(Table::compile(table, true, cx))),
                None => Routes::Discovered(
                    cx.resources
                        .tables
                        .slot(config.word("rds.route_config_name")),
                ),
            },
            filters: Filters::compile(config, cx),
            paths: PathRules::compile(config, cx),
            forwarding: Forwarding::compile(config, cx),
            upgrades: config
                .children("upgrade_configs")
                .filter(|upgrade| upgrade.flag("enabled") != Some(false))
                .filter_map(|upgrade| upgrade.string("upgrade_type"))
                .collect(),
            answers_continue: !config.is_on("proxy_100_continue"),
            strips_any_port: config.is_on("strip_any_host_port"),
            strips_own_port: config.is_on("strip_matching_host_port"),
            strips_trailing_dot: config.is_on("strip_trailing_host_dot"),
            server_name: config.string("server_name").unwrap_or("envoy".into()),
            sets_server: match config.word("server_header_transformation") {
                "APPEND_IF_ABSENT" => (false, true),
                "PASS_THROUGH" => (false, false),
                _ => (true, true),
            },
            tracing: match (config.has("tracing"), outbound) {
                (false, _) => Tracing::Off,
                (true, false) => Tracing::Inbound,
                (true, true) => Tracing::Outbound,
            },
            idle_timeout: Limit {
                length: config
                    .duration("stream_idle_timeout")
                    .unwrap_or(DEFAULT_IDLE_TIMEOUT),
                origin: config.origin_of("stream_idle_timeout"),
            },
            max_duration: config.limit("common_http_protocol_options.max_stream_duration"),
            stats: cx.resources.stats.scope("http", config.word("stat_prefix")),
        }
    }

    pub fn serve(&self, downstream: &Downstream<'_>, run: &mut Run<'_>) -> Reply {
        self.stats.count(Counter::DownstreamRequests);
        let response = match (downstream.tls, downstream.payload) {
            (None, Payload::Http(request)) if !self.codec.speaks(request) => {
                run.log.flags.raise(Flag::DownstreamProtocolError);
                return Reply::Closed;
            }
            // The HTTP/1 parser takes only ASCII in a target.
            (None, Payload::Http(request)) if request.http2 || request.path.is_ascii() => {
                self.respond(request.clone(), downstream, run)
            }
            _ => {
                run.log.flags.raise(Flag::DownstreamProtocolError);
                let reply =
                    LocalReply::new(400, "http1.codec_error", self.origin).body("Bad Request");
                Some(reply.unrouted(None, run))
            }
        };
        let Some(mut response) = response else {
            run.log.flags.raise(Flag::DownstreamDisconnect);
            run.log.details = Some(SmolStr::new_static("downstream_remote_disconnect"));
            return Reply::TimedOut;
        };
        let (overwrites, adds) = self.sets_server;
        if overwrites || adds && !response.headers.contains("server") {
            response.headers.set("server", self.server_name.clone());
        }
        self.forwarding.add_via(&mut response.headers);
        run.log.status = response.status;
        match downstream.tls {
            // A client that began a handshake cannot read the answer.
            Some(_) => Reply::HandshakeFailed,
            None if matches!(downstream.payload, Payload::Opaque) => Reply::Closed,
            None => Reply::Response(response),
        }
    }

    /// `None` if the client hangs up first.
    fn respond(
        &self,
        mut request: Request,
        downstream: &Downstream<'_>,
        run: &mut Run<'_>,
    ) -> Option<Response> {
        let table = self.table(run);
        let cleaned = self
            .codec
            .check(&request, run)
            .and_then(|()| hop_by_hop::strip(&mut request.headers, self.origin, run))
            .and_then(|()| self.paths.clean(&mut request, run));
        if let Err(reply) = cleaned {
            log_request(&request, downstream.source, run);
            return Some(self.refuse(reply, request, table.as_deref(), downstream, run));
        }
        let expectation = request.headers.first("expect");
        if self.answers_continue
            && expectation.is_some_and(|it| it.eq_ignore_ascii_case("100-continue"))
        {
            request.headers.remove("expect");
        }
        self.clean_authority(&mut request, downstream.destination.port());
        referer::sanitize(&mut request.headers);
        let internal_only = table
            .as_ref()
            .map_or(&[][..], |table| &table.internal_only_headers);
        let client = self
            .forwarding
            .apply(&mut request, downstream, run.call.dice, internal_only);
        let routing = match &table {
            Some(table) => table.route(&request, run),
            None => Routing::Nowhere(self.origin),
        };
        let mut stream = Stream::new(self, downstream, request, client, routing, run.now);
        stream.table = table.as_deref();
        let announced = self.pass_operation(&mut stream);
        let response = match self.refuses_upgrade(&stream.request) {
            true => Some(LocalReply::new(403, "upgrade_failed", self.origin).send(&stream, run)),
            false => self.filters.run(&mut stream, run),
        };
        log_request(&stream.request, client, run);
        let mut response = response?;
        if let Some(operation) = announced {
            response.headers.set(OPERATION, operation);
        } else if self.tracing == Tracing::Outbound {
            response.headers.remove(OPERATION);
        }
        Some(response)
    }

    fn refuses_upgrade(&self, request: &Request) -> bool {
        let allows = |wanted| {
            self.upgrades
                .iter()
                .any(|it| it.eq_ignore_ascii_case(wanted))
        };
        let wanted = request.headers.first("upgrade");
        wanted.is_some_and(|wanted| !allows(wanted))
    }

    /// Envoy logs the virtual host even of a request that it refuses. For a refused path with
    /// `x-forwarded-proto` it finds the route too, and one that forwards changes the reply.
    fn refuse(
        &self,
        reply: LocalReply,
        mut request: Request,
        table: Option<&Table>,
        downstream: &Downstream<'_>,
        run: &mut Run<'_>,
    ) -> Response {
        run.log.virtual_host = table.and_then(|table| table.host_name(&request));
        let is_routed = reply.is_about_the_path() && request.headers.contains("x-forwarded-proto");
        let Some(table) = table.filter(|_| is_routed) else {
            return reply.unrouted(Some(&request), run);
        };
        request.scheme = SmolStr::default();
        // The route decides nothing, so the trace leaves it out.
        let traced = std::mem::take(&mut run.call.trace);
        let routing = table.route(&request, run);
        run.call.trace = traced;
        let client = run.call.connection.source;
        let stream = Stream::new(self, downstream, request, client, routing, run.now);
        match stream.routed().map(|routed| &routed.route.action) {
            Some(Action::Forward(_)) => reply.send(&stream, run),
            _ => reply.unrouted(Some(&stream.request), run),
        }
    }

    fn table(&self, run: &mut Run<'_>) -> Option<Rc<Table>> {
        match &self.routes {
            Routes::Inline(table) => Some(table.clone()),
            Routes::Discovered(slot) => slot.get().or_else(|| {
                run.note(self.origin, || Event::NoRouteTable {
                    name: slot.name.clone(),
                });
                None
            }),
        }
    }

    fn clean_authority(&self, request: &mut Request, own_port: u16) {
        if !(self.strips_any_port || self.strips_own_port || self.strips_trailing_dot) {
            return;
        }
        if self.strips_trailing_dot
            && let Some((before, after)) = request.authority.rsplit_once('.')
            && (after.is_empty() || after.starts_with(':'))
        {
            request.authority = [before, after].concat().into();
        }
        let (host, port) = split_port(&request.authority);
        let strips = |number: u32| {
            self.strips_any_port || self.strips_own_port && number == u32::from(own_port)
        };
        request.authority = match port.filter(|port| !port.parse().is_ok_and(strips)) {
            Some(port) => [host, port].join(":").into(),
            None => host.into(),
        };
    }

    /// An outbound proxy sends its operation name on. An inbound one takes the name that it is
    /// sent; given none, it returns its own, which goes on the response.
    fn pass_operation(&self, stream: &mut Stream<'_>) -> Option<SmolStr> {
        let own = stream
            .routed()
            .and_then(|routed| routed.route.operation.clone());
        let headers = &mut stream.request.headers;
        match self.tracing {
            Tracing::Off => None,
            Tracing::Inbound => {
                let sent = headers.take(OPERATION);
                own.filter(|_| sent.is_none_or(|name| name.is_empty()))
            }
            Tracing::Outbound => {
                headers.set(OPERATION, own?);
                None
            }
        }
    }
}

fn log_request(request: &Request, client: SocketAddr, run: &mut Run<'_>) {
    if let Some(visit) = &mut run.visit {
        (visit.request, visit.client) = (Some(request.clone()), client);
    }
}
