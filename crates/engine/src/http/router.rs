//! The router, last of the filters: it answers for the route, or readies the request for a cluster.

use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

use super::attempts::Attempts;
use super::timeouts::Timeouts;
use super::{LocalReply, Stream, mirror};
use crate::cluster::{self, Cluster, Endpoint};
use crate::compile::Config;
use crate::route::{Action, Forward, Routing, own_url};
use crate::run::Run;
use crate::stats::Counter;
use crate::trace::Part;
use crate::{Event, Flag, Response};

#[derive(Default)]
pub(super) struct Router {
    /// Adds no `x-envoy-` headers.
    quiet: bool,
}

impl Router {
    pub fn compile(config: Config<'_>) -> Router {
        Router {
            quiet: config.is_on("suppress_envoy_headers"),
        }
    }

    /// `None` if the client hangs up first.
    pub fn run(&self, stream: &mut Stream<'_>, run: &mut Run<'_>) -> Option<Response> {
        let (request, stats) = (&stream.request, &stream.manager.stats);
        let routed = match &stream.routing {
            Routing::Found(routed) => routed,
            Routing::NeedsTls(origin) => {
                return Some(redirect(
                    301,
                    own_url(request, Some("https")),
                    *origin,
                    stream,
                    run,
                ));
            }
            Routing::Nowhere(origin) => {
                stats.count(Counter::NoRoute);
                run.log.flags.raise(Flag::NoRoute);
                return Some(LocalReply::new(404, "route_not_found", *origin).send(stream, run));
            }
        };
        let route = routed.route;
        match &route.action {
            Action::Redirect(to) => {
                let location = to.follow(&mut stream.request);
                Some(redirect(to.status, location, to.origin, stream, run))
            }
            &Action::Respond {
                origin,
                status,
                ref body,
            } => {
                stats.count(Counter::DirectResponses);
                run.note(origin, || Event::DirectResponse { status });
                let mut reply =
                    LocalReply::new(status, "direct_response", origin).body(body.clone());
                reply.location = matches!(status, 201 | 300..400).then(|| own_url(request, None));
                Some(reply.send(stream, run))
            }
            Action::Forward(forward) => {
                let origin = routed.target.map_or(route.origin, |target| target.origin);
                let Some(cluster) = routed.cluster.clone() else {
                    stats.count(Counter::NoCluster);
                    let name = routed.target.map(|target| target.cluster.name(request));
                    cluster::report_missing(&name.unwrap_or_default(), origin, run);
                    let reply = LocalReply::new(
                        forward.missing_cluster_status,
                        "cluster_not_found",
                        origin,
                    );
                    return Some(reply.send(stream, run));
                };
                cluster.enter(origin, run);
                let response = self.forward(forward, &cluster, stream, run)?;
                cluster.stats.count_status(response.status);
                Some(response)
            }
        }
    }

    fn forward(
        &self,
        forward: &Forward,
        cluster: &Cluster,
        stream: &mut Stream<'_>,
        run: &mut Run<'_>,
    ) -> Option<Response> {
        let retry = forward
            .retry
            .for_request(&mut stream.request, run.call.dice);
        let timeouts = Timeouts::start(stream, forward, &retry, run.now);
        run.log.attempts = 1;
        let attempts = Attempts {
            cluster,
            forward,
            retry: &retry,
            timeouts,
            quiet: self.quiet,
        };
        let Some(endpoint) = attempts.choose(&[], stream, run) else {
            return Some(no_endpoint(cluster).send(stream, run));
        };
        attempts.announce(stream, run);
        self.rewrite(forward, &endpoint, stream, run);
        mirror::send_all(&forward.mirrors, stream, run);
        attempts.run(endpoint, stream, run)
    }

    /// Header changes come first, so they read the path and authority that the client sent.
    fn rewrite(
        &self,
        forward: &Forward,
        endpoint: &Rc<Endpoint>,
        stream: &mut Stream<'_>,
        run: &mut Run<'_>,
    ) {
        let Some((target, levels)) = stream
            .routed()
            .and_then(|routed| Some((routed.target?, routed.outer_levels())))
        else {
            return;
        };
        target
            .level
            .iter()
            .for_each(|level| stream.change_request(level, &run.log));
        if let Some(authority) = target.authority.clone() {
            replace(
                &mut stream.request.authority,
                authority,
                Part::Authority,
                target.origin,
                run,
            );
        }
        levels
            .iter()
            .for_each(|level| stream.change_request(level, &run.log));
        let request = &mut stream.request;
        if let Some(rewrite) = &forward.host_rewrite
            && let Some(authority) = rewrite.apply(request, endpoint.hostname.as_ref())
        {
            let before = replace(
                &mut request.authority,
                authority,
                Part::Authority,
                rewrite.origin,
                run,
            );
            let listed = request.headers.get("x-forwarded-host").unwrap_or_default();
            let is_last = listed.rsplit(',').next() == Some(&before);
            if forward.appends_forwarded_host && !before.is_empty() && !is_last {
                request.headers.extend_list("x-forwarded-host", &before);
            }
            if !self.quiet && !before.is_empty() {
                request.headers.set("x-envoy-original-host", before);
            }
        }
        if let Some(rewrite) = &forward.path_rewrite
            && let Some(path) = rewrite.apply(&request.path)
        {
            let before = replace(&mut request.path, path, Part::Path, rewrite.origin, run);
            if !self.quiet {
                request.headers.set("x-envoy-original-path", before);
            }
        }
    }
}

/// Rewrites a part of the request, and returns what it was.
fn replace(
    value: &mut SmolStr,
    after: SmolStr,
    part: Part,
    origin: Origin,
    run: &mut Run<'_>,
) -> SmolStr {
    run.note(origin, || Event::Rewrite {
        part,
        before: value.clone(),
        after: after.clone(),
    });
    std::mem::replace(value, after)
}

fn redirect(
    status: u16,
    location: SmolStr,
    origin: Origin,
    stream: &Stream<'_>,
    run: &mut Run<'_>,
) -> Response {
    stream.manager.stats.count(Counter::Redirects);
    run.note(origin, || Event::Redirect {
        status,
        location: location.clone(),
    });
    let mut reply = LocalReply::new(status, "direct_response", origin);
    reply.location = Some(location);
    reply.send(stream, run)
}

pub(super) fn no_endpoint(cluster: &Cluster) -> LocalReply {
    LocalReply::new(503, "no_healthy_upstream", cluster.origin).body("no healthy upstream")
}
