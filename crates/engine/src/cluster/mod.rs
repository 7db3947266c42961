//! Clusters: which endpoint an attempt goes to, and how it is reached.

mod assignment;
mod balancer;
mod transport;

use std::cell::Cell;
use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

pub(crate) use assignment::{Assignment, Endpoint, address};
use balancer::Balancer;
use transport::Transport;

use crate::compile::{Compiler, Config, Gap};
use crate::registry::Slot;
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::{Address, Event, Flag, Request};

const KNOWN: &str = "name alt_stat_name type eds_cluster_config load_assignment connect_timeout \
    lb_policy load_balancing_policy common_lb_config round_robin_lb_config least_request_lb_config \
    ring_hash_lb_config maglev_lb_config original_dst_lb_config outlier_detection circuit_breakers \
    transport_socket transport_socket_matches typed_extension_protocol_options \
    http_protocol_options http2_protocol_options common_http_protocol_options metadata filters \
    cleanup_interval dns_jitter dns_lookup_family dns_refresh_rate respect_dns_ttl \
    typed_dns_resolver_config per_connection_buffer_limit_bytes upstream_bind_config \
    upstream_connection_options max_requests_per_connection track_cluster_stats \
    ignore_health_on_host_removal close_connections_on_host_health_failure";

enum Members {
    Inline(Rc<Assignment>),
    Discovered(Rc<Slot<Assignment>>),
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
    members: Members,
    balancer: Balancer,
    gaps: Vec<Gap>,
    /// Outlier detection changes nothing until an endpoint has failed.
    outlier_detection: Option<Gap>,
    has_failed: Cell<bool>,
}

/// What a choice of endpoint depends on, besides the cluster.
#[derive(Clone, Copy, Default)]
pub(crate) struct Choice<'a> {
    pub request: Option<&'a Request>,
    /// Tells one call's choices apart.
    pub number: u32,
    /// The balancer is asked again, up to `repicks` times, while it gives one of these.
    pub avoid: &'a [Address],
    pub repicks: u32,
}

impl Cluster {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Cluster {
        let mark = cx.mark();
        cx.gaps_besides(config, KNOWN);
        for limits in config.children("circuit_breakers.thresholds") {
            let fields = ["max_pending_requests", "max_requests", "max_retries"];
            if fields.iter().any(|field| limits.int(field) == Some(0)) {
                cx.gap(limits.origin, "a circuit breaker set to zero");
            }
        }
        let name: SmolStr = config.word("name").into();
        let stat_name = config.string("alt_stat_name").unwrap_or(name.clone());
        let outlier_detection = config.child("outlier_detection").map(|field| Gap {
            what: SmolStr::new_static("outlier detection"),
            origin: field.origin,
        });
        Cluster {
            name,
            origin: config.origin,
            stats: cx.resources.stats.scope("cluster", &stat_name),
            transport: Transport::compile(config, cx),
            members: Members::compile(config, cx),
            balancer: Balancer::compile(config, cx),
            gaps: cx.gaps_since(mark),
            outlier_detection,
            has_failed: Cell::new(false),
        }
    }

    fn assignment(&self) -> Option<Rc<Assignment>> {
        match &self.members {
            Members::Inline(assignment) => Some(assignment.clone()),
            Members::Discovered(slot) => slot.get(),
            Members::OriginalDestination { .. } => None,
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
            run.pass(assignment.gaps.iter().chain(self.balancer.gaps(assignment)));
        }
    }

    /// As [`Cluster::choose`], for the call itself rather than a mirror: no endpoint means UH.
    pub fn require(&self, choice: Choice<'_>, run: &mut Run<'_>) -> Option<Rc<Endpoint>> {
        run.pass(
            self.outlier_detection
                .iter()
                .filter(|_| self.has_failed.get()),
        );
        let endpoint = self.choose(choice, run);
        match &endpoint {
            Some(endpoint) => run.log.endpoint = Some(endpoint.address.clone()),
            None => {
                run.log.flags.raise(Flag::NoHealthyUpstream);
                run.note(self.origin, || Event::ClusterEmpty {
                    name: self.name.clone(),
                });
            }
        }
        endpoint
    }

    pub fn choose(&self, choice: Choice<'_>, run: &Run<'_>) -> Option<Rc<Endpoint>> {
        let endpoint = if let Members::OriginalDestination { port, header } = &self.members {
            let named = choice.request.zip(header.as_ref());
            let named = named.and_then(|(request, header)| request.first(header)?.parse().ok());
            let connection = run.call.connection;
            let original = connection.captured_to.map(|_| connection.destination);
            named.or(original).map(|mut address| {
                address.set_port(port.unwrap_or(address.port()));
                Rc::new(Endpoint::at(Address::Ip(address), self.origin))
            })
        } else {
            self.balance(choice, run)
        };
        if endpoint.is_none() {
            self.stats.count(Counter::NoneHealthy);
        }
        endpoint
    }

    fn balance(&self, choice: Choice<'_>, run: &Run<'_>) -> Option<Rc<Endpoint>> {
        let assignment = self.assignment()?;
        if self.balancer.panics(&assignment) {
            self.stats.count(Counter::Panics);
        }
        let candidates = self.balancer.candidates(&assignment);
        let mut repick = 0;
        loop {
            let draw = u64::from(choice.number) << 32 | u64::from(repick);
            let endpoint = self.balancer.pick(candidates, run.call.dice, draw)?;
            if repick == choice.repicks || !choice.avoid.contains(&endpoint.address) {
                return Some(endpoint.clone());
            }
            repick += 1;
        }
    }

    /// An attempt got a 5xx, or no answer.
    pub fn record_failure(&self) {
        self.has_failed.set(true);
    }

    pub fn shares(&self) -> Vec<(Address, f64)> {
        let assignment = self.assignment().unwrap_or_default();
        let candidates = self.balancer.candidates(&assignment);
        let weight = |endpoint: &Rc<Endpoint>| f64::from(self.balancer.weight(endpoint));
        let total: f64 = candidates.iter().map(weight).sum();
        let share = |endpoint: &Rc<Endpoint>| (endpoint.address.clone(), weight(endpoint) / total);
        candidates.iter().map(share).collect()
    }
}

impl Members {
    fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Members {
        match cluster.word("type") {
            "EDS" => {
                let name = cluster.string("eds_cluster_config.service_name");
                let name = name.as_deref().unwrap_or(cluster.word("name"));
                Members::Discovered(cx.resources.assignments.slot(name))
            }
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
            _ => {
                let assignment = cluster.child("load_assignment");
                let assignment = assignment.map(|config| Assignment::compile(config, cx));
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
