//! Clusters: which endpoint an attempt goes to, and how it is reached.

mod affinity;
mod assignment;
mod balancer;
mod breakers;
mod outlier;
mod plan;
mod policy;
pub(crate) mod report;
mod rotation;
mod subset;
mod table;
#[cfg(test)]
mod tests;
mod transport;

use std::cell::RefCell;
use std::net::IpAddr;
use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

pub(crate) use affinity::{Affinity, Caller};
pub(crate) use assignment::{Assignment, Endpoint, address};
use balancer::{Balancer, Notes};
pub(crate) use breakers::Breakers;
pub(crate) use subset::Labels;
use transport::Transport;

use crate::compile::{Compiler, Config, Gap};
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::trace::{AttemptResult, Pick};
use crate::{Address, Event, Flag, Request};

const KNOWN: &str = "name alt_stat_name type eds_cluster_config load_assignment connect_timeout \
    lb_policy load_balancing_policy common_lb_config round_robin_lb_config least_request_lb_config \
    ring_hash_lb_config maglev_lb_config original_dst_lb_config outlier_detection circuit_breakers \
    transport_socket transport_socket_matches typed_extension_protocol_options \
    http_protocol_options http2_protocol_options common_http_protocol_options metadata filters \
    cleanup_interval dns_jitter dns_lookup_family dns_refresh_rate respect_dns_ttl \
    typed_dns_resolver_config per_connection_buffer_limit_bytes upstream_bind_config \
    upstream_connection_options max_requests_per_connection track_cluster_stats \
    lb_subset_config ignore_health_on_host_removal close_connections_on_host_health_failure";

enum Members {
    Inline(Rc<Assignment>),
    /// Each version of a cluster has endpoints of its own, once they have come.
    Discovered(RefCell<Option<Rc<Assignment>>>),
    /// Wherever the client was going, unless the cluster names another port or a header does.
    OriginalDestination {
        port: Option<u16>,
        header: Option<SmolStr>,
    },
}

pub(crate) struct Cluster {
    pub name: SmolStr,
    pub origin: Origin,
    pub stats: Rc<Scope>,
    pub transport: Transport,
    /// For routes of the default priority, and of the high one.
    pub breakers: [Breakers; 2],
    members: Members,
    balancer: Balancer,
    gaps: Vec<Gap>,
}

/// What a choice of endpoint depends on, besides the cluster.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choice<'a> {
    pub request: Option<&'a Request>,
    /// Tells one call's choices apart.
    pub number: u32,
    /// The hash policy, and the client's address for it.
    pub affinity: Option<(&'a Affinity, IpAddr)>,
    /// The subset that the route asks for.
    pub labels: Option<&'a Labels>,
    pub tried: &'a [Rc<Endpoint>],
    pub spread: Spread,
}

/// How retries keep away from what has been tried.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spread {
    /// The balancer is asked again, up to so many times, while it gives an endpoint already tried.
    pub repicks: u32,
    /// After every so many attempts, their priorities are left out. Zero means never.
    pub priorities_every: usize,
}

impl Cluster {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Cluster {
        let mark = cx.mark();
        cx.gaps_besides(config, KNOWN);
        let name: SmolStr = config.word("name").into();
        let stat_name = config.string("alt_stat_name").unwrap_or(name.clone());
        Cluster {
            name,
            origin: config.origin,
            stats: cx.resources.stats.scope("cluster", &stat_name),
            transport: Transport::compile(config, cx),
            breakers: [false, true].map(|high| Breakers::compile(config, high)),
            members: Members::compile(config, cx),
            balancer: Balancer::compile(config, cx),
            gaps: cx.gaps_since(mark),
        }
    }

    fn assignment(&self) -> Option<Rc<Assignment>> {
        match &self.members {
            Members::Inline(assignment) => Some(assignment.clone()),
            Members::Discovered(current) => current.borrow().clone(),
            Members::OriginalDestination { .. } => None,
        }
    }

    /// Gives a cluster that discovers its endpoints new ones.
    pub fn assign(&self, assignment: Rc<Assignment>) {
        if let Members::Discovered(current) = &self.members
            && let Some(old) = current.replace(Some(assignment.clone()))
        {
            self.balancer.follow(&old, &assignment);
        }
    }

    /// Records that the call goes to this cluster, because of the configuration at `origin`.
    pub fn enter(&self, origin: Origin, run: &mut Run<'_>) {
        let assignment = self.assignment();
        run.log.cluster = Some(self.name.clone());
        run.note(origin, || Event::Cluster {
            name: self.name.clone(),
            endpoints: assignment.as_ref().map_or(0, |found| found.all.len()),
        });
        run.pass(&self.gaps);
        if let Some(assignment) = &assignment {
            run.pass(&assignment.gaps);
            run.pass(
                self.balancer
                    .policy
                    .gaps
                    .iter()
                    .filter(|_| assignment.all.len() > 1),
            );
        }
    }

    /// As [`Cluster::choose`], for the call itself rather than a mirror: no endpoint means UH.
    pub fn require(&self, choice: Choice<'_>, run: &mut Run<'_>) -> Option<Rc<Endpoint>> {
        let policy = &self.balancer.policy;
        let mut notes = Notes(run.call.trace.then(|| Pick {
            attempt: choice.number,
            algorithm: policy.algorithm,
            endpoint: None,
            among: 0,
            weighted: false,
            factors: Vec::new(),
        }));
        let endpoint = self.find(choice, &mut notes, run);
        match &endpoint {
            Some(endpoint) => run.log.endpoint = Some(endpoint.address.clone()),
            None => {
                run.log.flags.raise(Flag::NoHealthyUpstream);
                run.note(self.origin, || Event::ClusterEmpty {
                    name: self.name.clone(),
                });
            }
        }
        if let Some(mut pick) = notes.0.filter(|it| it.among > 1 || !it.factors.is_empty()) {
            pick.endpoint = endpoint.as_ref().map(|it| it.address.clone());
            run.note(policy.origin, || Event::Pick(pick));
        }
        endpoint
    }

    pub fn choose(&self, choice: Choice<'_>, run: &mut Run<'_>) -> Option<Rc<Endpoint>> {
        self.find(choice, &mut Notes(None), run)
    }

    fn find(
        &self,
        choice: Choice<'_>,
        notes: &mut Notes,
        run: &mut Run<'_>,
    ) -> Option<Rc<Endpoint>> {
        let endpoint = if let Members::OriginalDestination { port, header } = &self.members {
            let named = choice.request.zip(header.as_ref());
            let named = named.and_then(|(request, header)| request.first(header)?.parse().ok());
            let connection = run.call.connection;
            let original = connection.captured_to.map(|_| connection.destination);
            named.or(original).map(|mut address| {
                address.set_port(port.unwrap_or(address.port()));
                Rc::new(Endpoint::at(
                    Address::Ip(address),
                    self.origin,
                    Rc::default(),
                ))
            })
        } else {
            self.assignment()
                .and_then(|all| self.balancer.pick(&all, choice, &self.stats, notes, run))
        };
        if endpoint.is_none() {
            self.stats.count(Counter::NoneHealthy);
        }
        endpoint
    }

    /// Tells outlier detection how an attempt ended.
    pub fn observe(&self, endpoint: &Endpoint, result: AttemptResult, run: &mut Run<'_>) {
        let size = self.assignment().map_or(0, |found| found.all.len());
        self.balancer
            .observe(endpoint, size, result, &self.stats, run);
    }

    pub fn hashes(&self) -> bool {
        self.balancer.policy.algorithm.hashes()
    }

    pub fn follows_requests(&self) -> bool {
        self.balancer.follows_requests()
    }

    pub fn shares(&self) -> Vec<(Address, f64)> {
        self.balancer.shares(&self.assignment().unwrap_or_default())
    }
}

impl Members {
    fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Members {
        match cluster.word("type") {
            "EDS" => Members::Discovered(RefCell::default()),
            "ORIGINAL_DST" => {
                let options = cluster.child("original_dst_lb_config").unwrap_or(cluster);
                let header = options.text("http_header_name").map(SmolStr::as_str);
                let header = header
                    .unwrap_or("x-envoy-original-dst-host")
                    .to_ascii_lowercase();
                Members::OriginalDestination {
                    port: options.number("upstream_port_override"),
                    header: options.is_on("use_http_header").then(|| header.into()),
                }
            }
            kind => {
                let resolves = kind.ends_with("DNS") || cluster.has("cluster_type");
                let assignment = cluster.child("load_assignment");
                let assignment = assignment.map(|it| Assignment::compile(it, resolves, cx));
                Members::Inline(Rc::new(assignment.unwrap_or_default()))
            }
        }
    }
}

/// Records that no cluster has the `name` that the configuration at `origin` gave.
pub(crate) fn report_missing(name: &SmolStr, origin: Origin, run: &mut Run<'_>) {
    run.log.flags.raise(Flag::NoCluster);
    run.log.missing_cluster = Some(name.clone());
    run.note(origin, || Event::ClusterMissing { name: name.clone() });
}
