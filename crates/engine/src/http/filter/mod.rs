//! The chain of HTTP filters, which ends in the router.

mod cors;
mod fault;
mod jwt;

use std::ops::ControlFlow;

use smol_str::SmolStr;
use xds::Origin;

use super::stream::AlpnOverride;
use super::{LocalReply, Stream, router};
use crate::authorizer::Authorizer;
use crate::compile::{Compiler, Config, Gap};
use crate::rbac::{Rbac, Sees};
use crate::run::Run;
use crate::{Headers, Response};
use cors::CorsPolicy;
use fault::FaultPolicy;
use jwt::Jwt;

const ROUTER: &str = "envoy.extensions.filters.http.router.v3.Router";

/// Filters that only observe, by name.
const INERT: [&str; 3] = [
    "istio.stats",
    "istio.metadata_exchange",
    "envoy.filters.http.grpc_stats",
];

/// A filter lets the request go on, or ends it: with a response, or none if the client has left.
type Verdict = ControlFlow<Option<Response>>;

enum Kind {
    Fault(Box<FaultPolicy>),
    Cors,
    Rbac(Box<Rbac>),
    Jwt(Box<Jwt>),
    Authorizer(Box<Authorizer>),
    Alpn(AlpnOverride),
    /// It acts on gRPC-Web requests only.
    GrpcWeb(Gap),
    Unmodelled(Gap),
}

struct Filter {
    name: SmolStr,
    disabled: bool,
    kind: Kind,
}

/// An entry of `typed_per_filter_config`.
pub(crate) enum Override {
    Disabled,
    Fault(Box<FaultPolicy>),
    Cors(Box<CorsPolicy>),
    Rbac(Box<Rbac>),
    Unmodelled(Gap),
    /// It turns the filter on, and has nothing else that the engine reads.
    Other,
}

impl Override {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Override {
        match config.type_name() {
            "HTTPFault" => Override::Fault(Box::new(FaultPolicy::compile(config, cx))),
            "CorsPolicy" => Override::Cors(Box::new(CorsPolicy::compile(config, cx))),
            "RBACPerRoute" => {
                let own = config.child("rbac");
                let own = own.map(|own| Rbac::compile(own, Sees::Requests, cx));
                Override::Rbac(Box::new(own.unwrap_or_default()))
            }
            "ExtAuthzPerRoute" | "PerRouteConfig" if config.is_on("disabled") => Override::Disabled,
            name @ ("ExtAuthzPerRoute" | "PerRouteConfig") => Override::Unmodelled(Gap {
                what: name.into(),
                origin: config.origin,
            }),
            "FilterConfig" if config.is_on("disabled") => Override::Disabled,
            "FilterConfig" => config
                .child("config")
                .map_or(Override::Other, |inner| Override::compile(inner, cx)),
            _ => Override::Other,
        }
    }
}

pub(super) struct Filters {
    before_router: Vec<Filter>,
    router: router::Router,
}

impl Filters {
    pub fn compile(manager: Config<'_>, cx: &mut Compiler<'_>) -> Filters {
        let (mut before_router, mut router) = (Vec::new(), None);
        for filter in manager.children("http_filters") {
            let (name, origin) = (SmolStr::from(filter.word("name")), filter.origin);
            if router.is_some() {
                cx.reject(
                    origin,
                    format!(
                        "the HTTP filter \"{name}\" comes after the router, which must be last"
                    ),
                );
            }
            let typed = filter.child("typed_config").unwrap_or(filter);
            if typed.type_name() == "Router" || name == "envoy.filters.http.router" {
                cx.gaps_in(typed, ROUTER, &["name"]);
                router = Some(router::Router::compile(typed));
            } else if !INERT.contains(&name.as_str()) {
                let kind = Kind::compile(&name, origin, typed, cx);
                before_router.push(Filter {
                    name,
                    disabled: filter.is_on("disabled"),
                    kind,
                });
            }
        }
        if router.is_none() {
            cx.reject(
                manager.origin_of("http_filters"),
                "the HTTP filters must end with the router",
            );
        }
        Filters {
            before_router,
            router: router.unwrap_or_default(),
        }
    }

    /// `None` if the client hangs up first.
    pub fn run<'a>(&'a self, stream: &mut Stream<'a>, run: &mut Run<'_>) -> Option<Response> {
        let mut additions = Headers::default();
        let mut filters = self.before_router.iter();
        let mut response =
            match filters.try_for_each(|filter| filter.run(stream, &mut additions, run)) {
                ControlFlow::Break(response) => response?,
                ControlFlow::Continue(()) => self.router.run(stream, run)?,
            };
        for (name, value) in additions.iter() {
            response.headers.remove(name);
            response.headers.append(name.clone(), value.clone());
        }
        Some(response)
    }
}

impl Kind {
    fn compile(name: &SmolStr, origin: Origin, typed: Config<'_>, cx: &mut Compiler<'_>) -> Kind {
        let what = name.clone();
        match typed.type_name() {
            "HTTPFault" => Kind::Fault(Box::new(FaultPolicy::compile(typed, cx))),
            "Cors" => Kind::Cors,
            "RBAC" => Kind::Rbac(Box::new(Rbac::compile(typed, Sees::Requests, cx))),
            "JwtAuthentication" => Kind::Jwt(Box::new(Jwt::compile(typed, cx))),
            "ExtAuthz" => Kind::Authorizer(Box::new(Authorizer::compile(typed, cx))),
            "GrpcWeb" => Kind::GrpcWeb(Gap { what, origin }),
            _ if name == "istio.alpn" => Kind::Alpn(["HTTP11", "HTTP2"].map(|protocol| {
                let mut entries = typed.children("alpn_override");
                let entry = entries.find(|entry| entry.word("upstream_protocol") == protocol)?;
                Some(entry.strings("alpn_override").collect())
            })),
            _ => Kind::Unmodelled(Gap { what, origin }),
        }
    }
}

impl Filter {
    /// `additions` are headers to set on whatever response comes back.
    fn run<'a>(
        &'a self,
        stream: &mut Stream<'a>,
        additions: &mut Headers,
        run: &mut Run<'_>,
    ) -> Verdict {
        let levels = stream
            .routed()
            .map(|routed| routed.levels())
            .into_iter()
            .flatten();
        let overrides = levels.filter_map(|level| level.override_for(&self.name));
        let nearest = overrides.clone().next();
        if nearest.map_or(self.disabled, |nearest| {
            matches!(nearest, Override::Disabled)
        }) {
            return ControlFlow::Continue(());
        }
        match (&self.kind, nearest) {
            (Kind::Fault(_), Some(Override::Fault(policy))) | (Kind::Fault(policy), _) => {
                policy.run(stream, run)?
            }
            (Kind::Rbac(_), Some(Override::Rbac(rbac))) | (Kind::Rbac(rbac), _) => {
                if let Err(denial) = rbac.check(&stream.attributes(run), run) {
                    let reply = LocalReply::forbidden(denial);
                    return ControlFlow::Break(Some(reply.send(stream, run)));
                }
            }
            (Kind::Jwt(_) | Kind::Authorizer(_), Some(Override::Unmodelled(gap))) => {
                run.pass([gap])
            }
            (Kind::Jwt(jwt), _) => jwt.run(stream, run)?,
            (Kind::Authorizer(authorizer), _) => {
                if let Err(no) = authorizer.check(Some(&stream.request), run) {
                    let reply = LocalReply::new(no.status, no.details, no.origin);
                    return ControlFlow::Break(Some(reply.send(stream, run)));
                }
            }
            (Kind::Cors, _) if stream.request.headers.contains("origin") => {
                let policies = overrides.filter_map(|found| match found {
                    Override::Cors(policy) => Some(&**policy),
                    _ => None,
                });
                cors::run(&policies.collect::<Vec<_>>(), stream, additions, run)?;
            }
            (Kind::Cors, _) => {}
            (Kind::Alpn(offers), _) => stream.alpn = Some(offers),
            (Kind::GrpcWeb(gap), _) => {
                let content_type = stream.request.headers.first("content-type");
                run.pass(
                    content_type
                        .filter(|text| text.starts_with("application/grpc-web"))
                        .map(|_| gap),
                );
            }
            (Kind::Unmodelled(gap), _) => run.pass([gap]),
        }
        ControlFlow::Continue(())
    }
}
