//! One Envoy.

use std::collections::HashMap;

use smol_str::SmolStr;
use xds::{Origin, Snapshot};

use crate::cluster::{Assignment, Cluster};
use crate::compile::{Compiler, Config, Runtime};
use crate::listener::Listeners;
use crate::registry::Registry;
use crate::route::Table;
use crate::run::Run;
use crate::stats::Stats;
use crate::{Address, Call, Handled, Upstream};

/// Why Envoy would refuse a piece of configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub message: String,
    pub origin: Origin,
}

/// All that one part of the configuration can name in another.
#[derive(Default)]
pub(crate) struct Resources {
    pub runtime: Runtime,
    pub tables: Registry<Table>,
    pub clusters: Registry<Cluster>,
    pub assignments: Registry<Assignment>,
    /// The identity in each secret's certificate.
    pub certificates: HashMap<SmolStr, SmolStr>,
    /// The names of all the secrets that SDS sent. With `None`, each is taken to be there.
    pub secrets: Option<Vec<SmolStr>>,
    pub stats: Stats,
}

/// A running proxy. It keeps counters and balancer state, and may be called from its own upstream.
pub struct Proxy {
    resources: Resources,
    listeners: Listeners,
    doubts: Vec<Rejection>,
}

impl Proxy {
    /// Starts a proxy with `snapshot` as its first update.
    pub fn new(snapshot: &Snapshot) -> Result<Proxy, Vec<Rejection>> {
        Proxy::counting_into(Stats::default(), snapshot)
    }

    /// Like [`Proxy::new`], for one of several parts that stand for a single Envoy.
    pub fn counting_into(stats: Stats, snapshot: &Snapshot) -> Result<Proxy, Vec<Rejection>> {
        let resources = Resources {
            runtime: Runtime::new(snapshot.bootstrap.as_ref()),
            stats,
            ..Resources::default()
        };
        let listeners = Listeners::default();
        let proxy = Proxy {
            resources,
            listeners,
            doubts: Vec::new(),
        };
        let doubts = proxy.load(snapshot)?;
        Ok(Proxy { doubts, ..proxy })
    }

    /// Returns the doubts. Clusters come first, since route tables may insist that theirs exist.
    fn load(&self, snapshot: &Snapshot) -> Result<Vec<Rejection>, Vec<Rejection>> {
        let resources = &self.resources;
        let mut cx = Compiler::new(resources);
        for config in snapshot.clusters.iter().map(Config::root) {
            let name = config.word("name");
            let cluster = Cluster::compile(config, &mut cx);
            if resources.clusters.slot(name).fill(cluster).is_some() {
                cx.reject(config.origin, format!("two clusters are named \"{name}\""));
            }
        }
        for config in snapshot.endpoints.iter().map(Config::root) {
            let slot = resources.assignments.slot(config.word("cluster_name"));
            slot.fill(Assignment::compile(config, &mut cx));
        }
        for config in snapshot.routes.iter().map(Config::root) {
            let slot = resources.tables.slot(config.word("name"));
            slot.fill(Table::compile(config, false, &mut cx));
        }
        for config in snapshot.listeners.iter().map(Config::root) {
            self.listeners.add(config, &mut cx);
        }
        cx.check_constraints(snapshot);
        if cx.rejections.is_empty() {
            Ok(cx.doubts)
        } else {
            Err(cx.rejections)
        }
    }

    /// What this proxy runs, but a real Envoy may refuse.
    pub fn doubts(&self) -> &[Rejection] {
        &self.doubts
    }

    /// Says which identity (a URI) the certificate in the SDS secret named `secret` holds.
    #[must_use]
    pub fn with_certificate(mut self, secret: &str, identity: &str) -> Proxy {
        let certificates = &mut self.resources.certificates;
        certificates.insert(secret.into(), identity.into());
        self
    }

    /// Says that SDS sent these secrets and no others, so a handshake that needs another fails.
    #[must_use]
    pub fn with_only_secrets(mut self, secrets: &[xds::Node]) -> Proxy {
        let names = secrets.iter().filter_map(|it| it.text("name").cloned());
        self.resources.secrets = Some(names.collect());
        self
    }

    pub fn handle(&self, call: Call<'_>, upstream: &mut dyn Upstream) -> Handled {
        let mut run = Run::new(call, &self.resources, upstream);
        let reply = self.listeners.accept(&mut run);
        run.finish(reply)
    }

    /// The share of a cluster's first attempts, from 0 to 1, that each of its endpoints should get.
    pub fn endpoint_shares(&self, cluster: &str) -> Vec<(Address, f64)> {
        let cluster = self.resources.clusters.get(cluster);
        cluster.map(|cluster| cluster.shares()).unwrap_or_default()
    }

    /// Whether a cluster's endpoint depends on the request, through a hash or a subset, so that
    /// [`Proxy::endpoint_shares`] need not hold for a run of like requests.
    pub fn picks_by_request(&self, cluster: &str) -> bool {
        let cluster = self.resources.clusters.get(cluster);
        cluster.is_some_and(|cluster| cluster.follows_requests())
    }

    /// The counters above zero, by Envoy's names, sorted.
    pub fn stats(&self) -> Vec<(String, u64)> {
        self.resources.stats.list()
    }

    pub fn reset_stats(&self) {
        self.resources.stats.reset();
    }
}
