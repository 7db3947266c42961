//! Route configurations: from a request to the virtual host, the route and the cluster.

mod action;
mod check;
mod domains;
mod format;
mod level;
mod matches;
mod redirect;
mod retry;
mod rewrite;
mod template;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

pub(crate) use action::{Action, Forward, Mirror, Target};
pub(crate) use check::{Check, Subject};
use domains::Domains;
pub(crate) use format::Sources;
pub(crate) use level::Level;
pub use matches::{Demand, Matches};
pub(crate) use redirect::own_url;
pub(crate) use retry::RetryPolicy;
pub(crate) use rewrite::Substitution;
pub(crate) use template::Template;

use crate::cluster::Cluster;
use crate::compile::{Compiler, Config, Gap};
use crate::message::split_port;
use crate::metadata::MetadataTest;
use crate::run::Run;
use crate::trace::{Domain, RouteId, Verdict};
use crate::{Event, Request};

const TABLE_FIELDS: &str = "name virtual_hosts validate_clusters ignore_port_in_host_matching \
    ignore_path_parameters_in_path_matching most_specific_header_mutations_wins \
    internal_only_headers request_mirror_policies max_direct_response_body_size_bytes metadata";
const HOST_FIELDS: &str = "name domains routes require_tls retry_policy request_mirror_policies \
    include_request_attempt_count include_attempt_count_in_response virtual_clusters rate_limits \
    per_request_buffer_limit_bytes metadata";
const ROUTE_FIELDS: &str = "name match route redirect direct_response decorator metadata tracing \
    stat_prefix per_request_buffer_limit_bytes";

pub(crate) struct Table {
    name: SmolStr,
    origin: Origin,
    hosts: Vec<VirtualHost>,
    domains: Domains,
    ignores_port: bool,
    ignores_parameters: bool,
    most_specific_wins: bool,
    pub internal_only_headers: Vec<SmolStr>,
    level: Level,
}

pub(crate) struct VirtualHost {
    name: SmolStr,
    routes: Vec<Route>,
    tls_requirement: Option<TlsRequirement>,
    pub counts_attempts_upstream: bool,
    pub counts_attempts_downstream: bool,
    level: Level,
}

struct TlsRequirement {
    origin: Origin,
    external_only: bool,
}

pub(crate) struct Route {
    name: Option<SmolStr>,
    pub origin: Origin,
    checks: Vec<Check>,
    metadata_tests: Vec<MetadataTest>,
    /// Gaps in the match, which count for every request that tries the route.
    match_gaps: Vec<Gap>,
    pub action: Action,
    /// The name of the route's span, which tracing passes between proxies.
    pub operation: Option<SmolStr>,
    level: Level,
}

/// What a route's compilation takes from around it.
#[derive(Clone, Copy)]
struct Parents<'a> {
    table: Config<'a>,
    host: Config<'a>,
    validate_clusters: bool,
}

pub(crate) enum Routing<'a> {
    Found(Routed<'a>),
    /// The virtual host redirects plain HTTP, whatever its routes.
    NeedsTls(Origin),
    /// Nothing matched in the configuration with this origin.
    Nowhere(Origin),
}

pub(crate) struct Routed<'a> {
    table: &'a Table,
    pub host: &'a VirtualHost,
    pub route: &'a Route,
    /// Where the route forwards this request.
    pub target: Option<&'a Target>,
    pub cluster: Option<Rc<Cluster>>,
}

impl<'a> Routed<'a> {
    /// From the most specific to the least.
    pub fn levels(&self) -> impl Iterator<Item = &'a Level> + Clone + use<'a> {
        let weighted = self.target.and_then(|target| target.level.as_ref());
        weighted
            .into_iter()
            .chain([&self.route.level, &self.host.level, &self.table.level])
    }

    /// The levels that change headers after the weighted cluster, which always goes first.
    pub fn outer_levels(&self) -> [&'a Level; 3] {
        let mut levels = [&self.route.level, &self.host.level, &self.table.level];
        if self.table.most_specific_wins {
            levels.reverse();
        }
        levels
    }
}

impl Table {
    /// An `inline` table insists by default that its clusters exist; a discovered one does not.
    pub fn compile(config: Config<'_>, inline: bool, cx: &mut Compiler<'_>) -> Table {
        let validate_clusters = config.flag("validate_clusters").unwrap_or(inline);
        let host = |host| {
            VirtualHost::compile(
                Parents {
                    table: config,
                    host,
                    validate_clusters,
                },
                cx,
            )
        };
        let internal_only = config.strings("internal_only_headers");
        Table {
            name: config.word("name").into(),
            origin: config.origin,
            hosts: config.children("virtual_hosts").map(host).collect(),
            domains: Domains::compile(config, cx),
            ignores_port: config.is_on("ignore_port_in_host_matching"),
            ignores_parameters: config.is_on("ignore_path_parameters_in_path_matching"),
            most_specific_wins: config.is_on("most_specific_header_mutations_wins"),
            internal_only_headers: internal_only
                .map(|name| name.to_ascii_lowercase().into())
                .collect(),
            level: Level::compile(config, TABLE_FIELDS, cx.mark(), cx),
        }
    }

    pub fn route(&self, request: &Request, run: &mut Run<'_>) -> Routing<'_> {
        run.pass(&self.level.gaps);
        let Some((index, host, origin)) = self.find_host(request, run) else {
            return Routing::Nowhere(self.origin);
        };
        run.log.virtual_host = Some(host.name.clone());
        run.pass(&host.level.gaps);
        if let Some(required) = &host.tls_requirement
            && request.headers.get("x-forwarded-proto").as_deref() != Some("https")
            && !(required.external_only && request.headers.contains("x-envoy-internal"))
        {
            return Routing::NeedsTls(required.origin);
        }
        // Envoy never backtracks: a miss here is a 404 even if another virtual host has a route.
        let Some(route) = self.first_match(index, host, request, run) else {
            return Routing::Nowhere(origin);
        };
        run.log.route.clone_from(&route.name);
        run.pass(&route.level.gaps);
        let target = match &route.action {
            Action::Forward(forward) => forward.target(request, run),
            _ => None,
        };
        let cluster = target.and_then(|target| target.cluster.find(request, run.resources));
        run.log.cluster = cluster.as_ref().map(|cluster| cluster.name.clone());
        Routing::Found(Routed {
            table: self,
            host,
            route,
            target,
            cluster,
        })
    }

    fn compared_authority<'a>(&self, request: &'a Request) -> &'a str {
        let whole = request.authority.as_str();
        if self.ignores_port {
            split_port(whole).0
        } else {
            whole
        }
    }

    pub fn host_name(&self, request: &Request) -> Option<SmolStr> {
        let entry = self.domains.find(self.compared_authority(request))?;
        Some(self.hosts.get(entry.host)?.name.clone())
    }

    fn find_host(
        &self,
        request: &Request,
        run: &mut Run<'_>,
    ) -> Option<(usize, &VirtualHost, Origin)> {
        let authority = self.compared_authority(request);
        let found = self.domains.find(authority);
        let found = found.and_then(|entry| Some((entry, self.hosts.get(entry.host)?)));
        run.note(found.map_or(self.origin, |(entry, _)| entry.origin), || {
            Event::VirtualHost {
                table: self.name.clone(),
                authority: authority.into(),
                matched: found.map(|(entry, host)| Domain {
                    index: entry.host,
                    virtual_host: host.name.clone(),
                    domain: entry.domain.clone(),
                }),
            }
        });
        found.map(|(entry, host)| (entry.host, host, entry.origin))
    }

    fn first_match<'a>(
        &self,
        virtual_host: usize,
        host: &'a VirtualHost,
        request: &Request,
        run: &mut Run<'_>,
    ) -> Option<&'a Route> {
        let subject = Subject::new(request, run.call.dice, self.ignores_parameters);
        let notes = run.metadata.clone();
        let fits = |route: &Route| {
            subject.passes(&route.checks) && route.metadata_tests.iter().all(|it| it.holds(&notes))
        };
        let mut matched = None;
        for (index, route) in host.routes.iter().enumerate() {
            let verdict = match matched {
                Some(_) if !run.call.trace => break,
                Some(_) => Verdict::NotTried,
                None if fits(route) => Verdict::Matched,
                None => Verdict::Missed,
            };
            let tried = matched.is_none();
            run.note(route.origin, || Event::Route {
                id: RouteId {
                    table: self.name.clone(),
                    virtual_host,
                    route: index,
                },
                name: route.name.clone(),
                verdict,
                conditions: route
                    .checks
                    .iter()
                    .map(|check| check.explain(&subject))
                    .chain(route.metadata_tests.iter().map(|it| it.explain(&notes)))
                    .take(if tried { usize::MAX } else { 0 })
                    .collect(),
            });
            run.pass(route.match_gaps.iter().filter(|_| tried));
            if verdict == Verdict::Matched {
                matched = Some(route);
            }
        }
        matched
    }
}

impl VirtualHost {
    fn compile(parents: Parents<'_>, cx: &mut Compiler<'_>) -> VirtualHost {
        let config = parents.host;
        let requirement = config.word("require_tls");
        VirtualHost {
            name: config.word("name").into(),
            routes: config
                .children("routes")
                .map(|route| Route::compile(route, parents, cx))
                .collect(),
            tls_requirement: matches!(requirement, "ALL" | "EXTERNAL_ONLY").then(|| {
                TlsRequirement {
                    origin: config.origin_of("require_tls"),
                    external_only: requirement == "EXTERNAL_ONLY",
                }
            }),
            counts_attempts_upstream: config.is_on("include_request_attempt_count"),
            counts_attempts_downstream: config.is_on("include_attempt_count_in_response"),
            level: Level::compile(config, HOST_FIELDS, cx.mark(), cx),
        }
    }
}

impl Route {
    fn compile(config: Config<'_>, parents: Parents<'_>, cx: &mut Compiler<'_>) -> Route {
        let mark = cx.mark();
        let propagates = config.flag("decorator.propagate") != Some(false);
        Route {
            name: config.string("name"),
            origin: config.origin,
            checks: Check::compile_match(config, cx),
            metadata_tests: (config.children("match.dynamic_metadata"))
                .map(|it| MetadataTest::compile(it, cx))
                .collect(),
            match_gaps: cx.gaps_since(mark),
            action: Action::compile(config, parents, cx),
            operation: config.string("decorator.operation").filter(|_| propagates),
            level: Level::compile(config, ROUTE_FIELDS, mark, cx),
        }
    }
}
