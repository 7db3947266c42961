//! External authorization, as the HTTP filter and the network filter share it.
//!
//! The authorizer is an app like any other: 200 allows, a 5xx or no answer is an error, and any
//! other status denies.

use std::rc::Rc;
use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::Origin;

use crate::cluster::{Choice, Cluster};
use crate::compile::{Compiler, Config, Gap};
use crate::metadata::MetadataTest;
use crate::registry::Slot;
use crate::run::Run;
use crate::trace::{Consultation, Ruling};
use crate::{Address, Dispatch, Event, Flag, Headers, Payload, Purpose, Reply, Request};

const CHECK_HOP: Purpose = Purpose::named("authorizer hop");
const GRPC_METHOD: &str = "/envoy.service.auth.v3.Authorization/Check";
const DEFAULT_TIMEOUT: Duration = Duration::from_millis(200);
/// Apps here answer whatever they are told, and with no headers, so most settings change nothing.
const KNOWN: &str = "grpc_service http_service failure_mode_allow status_on_error stat_prefix \
    filter_enabled_metadata transport_api_version with_request_body allowed_headers \
    include_peer_certificate include_tls_session clear_route_cache";

pub(crate) struct Refusal {
    pub status: u16,
    pub details: &'static str,
    pub origin: Origin,
}

pub(crate) struct Authorizer {
    origin: Origin,
    cluster: Rc<Slot<Cluster>>,
    /// `None` over gRPC.
    path_prefix: Option<SmolStr>,
    authority: SmolStr,
    timeout: Duration,
    only_if: Option<MetadataTest>,
    fails_open: bool,
    status_on_error: u16,
    gaps: Vec<Gap>,
}

impl Authorizer {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Authorizer {
        let mark = cx.mark();
        cx.gaps_besides(config, KNOWN);
        if let Some(client) = config.child("grpc_service.google_grpc") {
            cx.gap(client.origin, "google_grpc");
        }
        let http = config.child("http_service");
        let (cluster, timeout) = match http {
            Some(_) => (
                "http_service.server_uri.cluster",
                "http_service.server_uri.timeout",
            ),
            None => (
                "grpc_service.envoy_grpc.cluster_name",
                "grpc_service.timeout",
            ),
        };
        let status = xds::enum_number(
            "envoy.type.v3.StatusCode",
            config.word("status_on_error.code"),
        );
        Authorizer {
            origin: config.origin,
            cluster: cx.resources.clusters.slot(config.word(cluster)),
            path_prefix: http.map(|it| it.word("path_prefix").into()),
            authority: (config.string("grpc_service.envoy_grpc.authority"))
                .unwrap_or(config.word(cluster).into()),
            timeout: config.duration(timeout).unwrap_or(DEFAULT_TIMEOUT),
            only_if: (config.child("filter_enabled_metadata"))
                .map(|it| MetadataTest::compile(it, cx)),
            fails_open: config.is_on("failure_mode_allow"),
            status_on_error: status
                .and_then(|it| it.try_into().ok())
                .filter(|it| *it > 0)
                .unwrap_or(403),
            gaps: cx.gaps_since(mark),
        }
    }

    /// A connection has no `request`.
    pub fn check(&self, request: Option<&Request>, run: &mut Run<'_>) -> Result<(), Refusal> {
        if (self.only_if.as_ref()).is_some_and(|it| !it.holds(&run.metadata)) {
            return Ok(());
        }
        run.pass(&self.gaps);
        let (endpoint, status) = match self.ask(self.question(request), run) {
            Some((endpoint, reply)) => (Some(endpoint), status_of(&reply)),
            None => (None, None),
        };
        let ruling = match status {
            Some(200) => Ruling::Allowed,
            Some(..500) => Ruling::Denied,
            _ if self.fails_open => Ruling::FailedOpen,
            _ => Ruling::Failed,
        };
        run.note(self.origin, || {
            Event::Consultation(Consultation {
                cluster: self.cluster.name.clone(),
                endpoint,
                status,
                ruling,
            })
        });
        let (status, details) = match (ruling, status) {
            (Ruling::Allowed | Ruling::FailedOpen, _) => return Ok(()),
            (Ruling::Denied, Some(status)) => (status, "ext_authz_denied"),
            _ => (self.status_on_error, "ext_authz_error"),
        };
        run.log.flags.raise(Flag::Unauthorized);
        let origin = self.origin;
        Err(Refusal {
            status,
            details,
            origin,
        })
    }

    fn question(&self, request: Option<&Request>) -> Request {
        let mut headers = Headers::default();
        if let (Some(prefix), Some(request)) = (&self.path_prefix, request) {
            if let Some(credentials) = request.headers.first("authorization") {
                headers.set("authorization", credentials.clone());
            }
            let path = format_smolstr!("{prefix}{}", request.path);
            return Request::new(&request.method, &request.authority, &path, headers);
        }
        headers.set("content-type", "application/grpc");
        let call = Request::new("POST", &self.authority, GRPC_METHOD, headers);
        Request {
            http2: true,
            ..call
        }
    }

    fn ask(&self, mut question: Request, run: &mut Run<'_>) -> Option<(Address, Reply)> {
        let cluster = self.cluster.get()?;
        let endpoint = cluster.choose(Choice::default(), run)?;
        question.http2 = cluster.transport.http2.unwrap_or(question.http2);
        let tls = (cluster.transport.tls_for(&endpoint)).map(|it| it.hello(run.resources));
        let deadline = run.now.saturating_add(self.timeout);
        let answer = run.upstream.consult(Dispatch {
            cluster: &cluster.name,
            endpoint: &endpoint.address,
            tls: tls.as_ref(),
            payload: &Payload::Http(question),
            now: run.now,
            deadline: Some(deadline),
            dice: run.call.dice.fork(CHECK_HOP, 0),
            mirror: false,
        });
        run.now = answer.ended.clamp(run.now, deadline);
        let reply = if answer.ended > deadline {
            Reply::TimedOut
        } else {
            answer.reply
        };
        Some((endpoint.address.clone(), reply))
    }
}

fn status_of(reply: &Reply) -> Option<u16> {
    match reply {
        Reply::Response(response) if response.grpc_error().is_none() => Some(response.status),
        _ => None,
    }
}
