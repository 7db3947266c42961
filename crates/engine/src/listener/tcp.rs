//! The `tcp_proxy` filter, which passes a connection's bytes to one endpoint.

use std::rc::Rc;

use xds::Origin;

use super::Downstream;
use crate::cluster::{self, Affinity, Choice, Cluster, Endpoint, Labels};
use crate::compile::{Compiler, Config};
use crate::registry::Slot;
use crate::run::{NEXT_HOP, Run};
use crate::split::Split;
use crate::stats::{Counter, Scope};
use crate::trace::AttemptResult;
use crate::{Dispatch, Event, Flag, Payload, Purpose, Reply};

const SPLIT: Purpose = Purpose::named("tcp split");

struct Target {
    cluster: Rc<Slot<Cluster>>,
    origin: Origin,
    labels: Labels,
}

impl Target {
    fn compile(config: Config<'_>, field: &str, proxy: Config<'_>, cx: &Compiler<'_>) -> Target {
        let cluster = cx.resources.clusters.slot(config.word(field));
        Target {
            cluster,
            origin: config.origin_of(field),
            labels: Labels::compile(config, "metadata_match")
                .over(Labels::compile(proxy, "metadata_match")),
        }
    }
}

pub(super) struct TcpProxy {
    /// Used when there is no split.
    target: Target,
    split: Option<Split<Target>>,
    affinity: Affinity,
    connect_attempts: u32,
    stats: Rc<Scope>,
}

impl TcpProxy {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> TcpProxy {
        cx.gaps_in(config, config.full_type_name(), &[]);
        let split = config.child("weighted_clusters");
        TcpProxy {
            target: Target::compile(config, "cluster", config, cx),
            split: split.map(|split| {
                Split::compile(split, cx, &|entry, cx| {
                    Target::compile(entry, "name", config, cx)
                })
            }),
            affinity: Affinity::compile(config, cx),
            connect_attempts: cx.attempts(config, "max_connect_attempts").unwrap_or(1),
            stats: cx.resources.stats.scope("tcp", config.word("stat_prefix")),
        }
    }

    fn pick(&self, run: &mut Run<'_>) -> &Target {
        let (dice, split) = (run.call.dice, self.split.as_ref());
        let rolled = split.and_then(|split| split.pick(split.roll(dice, SPLIT), run));
        rolled.unwrap_or(&self.target)
    }

    /// The cluster is picked before the first byte, on which an earlier filter may still close.
    pub fn log_cluster(&self, run: &mut Run<'_>) {
        let cluster = self.pick(run).cluster.get();
        run.log.cluster = cluster.map(|cluster| cluster.name.clone());
    }

    pub fn serve(&self, downstream: &Downstream<'_>, run: &mut Run<'_>) -> Reply {
        self.stats.count(Counter::DownstreamConnections);
        let target = self.pick(run);
        let Some(cluster) = target.cluster.get() else {
            self.stats.count(Counter::TcpNoRoute);
            cluster::report_missing(&target.cluster.name, target.origin, run);
            return Reply::Closed;
        };
        cluster.enter(target.origin, run);
        if let Some(breaker) = cluster.breakers[0].connections {
            breaker.trip(&cluster.stats, run);
            return Reply::Closed;
        }
        for number in 1..=self.connect_attempts {
            let Some(endpoint) = cluster.require(
                Choice {
                    number,
                    affinity: Some((&self.affinity, run.call.connection.source.ip())),
                    labels: Some(&target.labels),
                    ..Choice::default()
                },
                run,
            ) else {
                return Reply::Closed;
            };
            run.log.attempts = number;
            if let Some(reply) = connect(&cluster, &endpoint, downstream, run) {
                return reply;
            }
            cluster.stats.count(Counter::ConnectFailures);
            run.log.flags.raise(Flag::ConnectionFailure);
        }
        run.log.flags.raise(Flag::RetryLimitExceeded);
        Reply::Closed
    }
}

/// What the client gets through this endpoint; `None` if the proxy itself fails to connect.
fn connect(
    cluster: &Cluster,
    endpoint: &Endpoint,
    downstream: &Downstream<'_>,
    run: &mut Run<'_>,
) -> Option<Reply> {
    let own_tls = cluster
        .transport
        .tls_for(endpoint)
        .map(|tls| tls.hello(run.resources));
    let tunnelled = own_tls.as_ref().and(downstream.tls);
    let tunnel =
        tunnelled.map(|inner| Payload::Tls(inner.clone(), Box::new(downstream.payload.clone())));
    let (number, start) = (run.log.attempts, run.now);
    let reply = run.send(Dispatch {
        cluster: &cluster.name,
        endpoint: &endpoint.address,
        tls: own_tls.as_ref().or(downstream.tls),
        payload: tunnel.as_ref().unwrap_or(downstream.payload),
        now: start,
        deadline: run.call.deadline,
        dice: run.call.dice.fork(NEXT_HOP, number.into()),
        mirror: false,
    });
    let result = match reply {
        Reply::Refused => AttemptResult::Refused,
        Reply::HandshakeFailed if own_tls.is_some() => AttemptResult::HandshakeFailed,
        _ => AttemptResult::Connected,
    };
    let end = run.now;
    run.note(endpoint.origin, || Event::Attempt {
        number,
        cluster: cluster.name.clone(),
        endpoint: endpoint.address.clone(),
        tls: own_tls.is_some(),
        start,
        end,
        result,
    });
    cluster.observe(endpoint, result, run);
    (result == AttemptResult::Connected).then(|| {
        run.log.sent = downstream.payload.request().cloned();
        reply
    })
}
