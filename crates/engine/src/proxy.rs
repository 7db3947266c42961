//! One Envoy.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;
use smol_str::SmolStr;
use xds::{Layer, Origin, Snapshot};

use crate::cluster::{Assignment, Cluster};
use crate::compile::{Compiler, Config, Runtime};
use crate::http::request_id;
use crate::listener::{Listener, Listeners};
use crate::registry::Registry;
use crate::route::Table;
use crate::run::Run;
use crate::stats::Stats;
use crate::update::{Ledger, Loaded};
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
    /// The identity in each secret's certificate.
    pub certificates: HashMap<SmolStr, SmolStr>,
    /// The names of all the secrets that SDS sent. With `None`, each is taken to be there.
    pub secrets: RefCell<Option<Vec<SmolStr>>>,
    pub stats: Stats,
}

/// A running proxy. It keeps counters and balancer state, and may be called from its own upstream.
pub struct Proxy {
    pub(crate) resources: Resources,
    pub(crate) listeners: Listeners,
    pub(crate) loaded: Loaded,
    /// Made when it is first needed, so that a proxy at rest pays nothing for it.
    pub(crate) ledger: OnceCell<RefCell<Ledger>>,
    doubts: Vec<Rejection>,
    names_request_id: OnceCell<bool>,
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
        let mut cx = Compiler::new(&resources);
        let loaded = load(snapshot, &listeners, &mut cx);
        if !cx.rejections.is_empty() {
            return Err(cx.rejections);
        }
        Ok(Proxy {
            doubts: cx.doubts,
            resources,
            listeners,
            loaded,
            ledger: OnceCell::new(),
            names_request_id: OnceCell::new(),
        })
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
    pub fn with_only_secrets(self, secrets: &[xds::Node]) -> Proxy {
        let names = secrets.iter().filter_map(|it| it.text("name").cloned());
        self.resources.secrets.replace(Some(names.collect()));
        self
    }

    pub fn handle(&self, call: Call<'_>, upstream: &mut dyn Upstream) -> Handled {
        let cohort = call.dice.cohort();
        if cohort.is_some() && self.may_read_request_id() {
            call.dice.stand_alone();
        }
        (self.resources.stats).count_in_steps_of(cohort.map_or(1, |it| it.size));
        let mut run = Run::new(call, &self.resources, upstream);
        let reply = self.listeners.accept(&mut run);
        run.finish(reply)
    }

    /// An update may bring any configuration.
    fn may_read_request_id(&self) -> bool {
        let is_named = || {
            let layers = [Layer::Listener, Layer::Route, Layer::Cluster].into_iter();
            let all = layers.flat_map(|layer| self.loaded.snapshot.layer(layer));
            (all.chain(&self.loaded.snapshot.extensions)).any(request_id::is_named_in)
        };
        self.ledger.get().is_some() || *self.names_request_id.get_or_init(is_named)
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

    /// The counters above zero, by Envoy's names, sorted. Those about updates, and their gauges,
    /// join in once there has been more to count than the loading of a snapshot.
    pub fn stats(&self) -> Vec<(String, u64)> {
        let ledger = self.ledger.get().map(RefCell::borrow);
        let updates = ledger.filter(|it| it.has_moved).map(|it| it.stats());
        self.resources.stats.list(updates.unwrap_or_default())
    }
}

/// Clusters come first, since route tables may insist that theirs exist.
fn load(snapshot: &Snapshot, listeners: &Listeners, cx: &mut Compiler<'_>) -> Loaded {
    let resources = cx.resources;
    let mut watchers = Vec::new();
    for config in snapshot.clusters.iter().map(Config::root) {
        let name = config.word("name");
        let cluster = Rc::new(Cluster::compile(config, cx));
        watchers.extend(xds::assignment_of(config.node).map(|it| (it, cluster.clone())));
        if resources.clusters.slot(name).set(Some(cluster)).is_some() {
            cx.reject(config.origin, format!("two clusters are named \"{name}\""));
        }
    }
    let mut assignments = HashMap::default();
    for config in snapshot.endpoints.iter().map(Config::root) {
        let assignment = Rc::new(Assignment::compile(config, false, cx));
        assignments.insert(config.word("cluster_name"), assignment);
    }
    for (name, cluster) in watchers {
        if let Some(assignment) = assignments.get(name) {
            cluster.assign(assignment.clone());
        }
    }
    for config in snapshot.routes.iter().map(Config::root) {
        let slot = resources.tables.slot(config.word("name"));
        slot.fill(Table::compile(config, false, cx));
    }
    let mut built = Vec::new();
    for config in snapshot.listeners.iter().map(Config::root) {
        let listener = Rc::new(Listener::compile(config, cx));
        listeners.add(&listener, cx);
        built.push(listener);
    }
    for layer in [
        Layer::Cluster,
        Layer::Endpoint,
        Layer::Route,
        Layer::Listener,
    ] {
        cx.check_constraints(layer, snapshot.layer(layer));
    }
    Loaded::new(snapshot.clone(), built)
}
