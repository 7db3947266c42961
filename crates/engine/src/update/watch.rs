//! Subscriptions, and how they fare.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use smol_str::{SmolStr, format_smolstr};
use xds::{Layer, Node, Origin};

use crate::cluster::Cluster;
use crate::compile::Config;

const FETCH_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Success,
    Rejected,
    /// The answer could not be read.
    Failure,
    Empty,
    Timeout,
    /// The answer changed something.
    Reload,
}

/// In the order of [`Outcome`].
pub(super) const OUTCOMES: [&str; 6] = [
    "update_success",
    "update_rejected",
    "update_failure",
    "update_empty",
    "init_fetch_timeout",
    "config_reload",
];

/// A subscription's stats. The versions of a cluster share them.
#[derive(Default)]
pub(super) struct Tally {
    pub counts: [Cell<u64>; OUTCOMES.len()],
    pub version: RefCell<SmolStr>,
}

impl Tally {
    /// Leaves the counters that every cluster has, whether it subscribes or not.
    pub fn outlive_subscription(&self) {
        self.counts[Outcome::Rejected as usize].take();
        self.counts[Outcome::Timeout as usize].take();
        self.version.take();
    }
}

/// What a subscription is to, and where it goes for it.
pub(super) struct Wish {
    pub layer: Layer,
    /// Empty for clusters and listeners.
    pub name: SmolStr,
    pub stat_prefix: SmolStr,
    pub path: Option<SmolStr>,
    pub origin: Origin,
    timeout: Option<Duration>,
}

impl Wish {
    pub fn new(layer: Layer, name: &str, stats: &str, source: Option<Config<'_>>) -> Wish {
        let timeout = source.map(|it| {
            it.duration("initial_fetch_timeout")
                .unwrap_or(FETCH_TIMEOUT)
        });
        Wish {
            layer,
            name: name.into(),
            stat_prefix: stats.replace(':', "_").into(),
            path: source.and_then(|it| it.string("path_config_source.path").or(it.string("path"))),
            origin: source.map_or(Origin::Parent, |it| it.origin),
            timeout: timeout.filter(|length| !length.is_zero()),
        }
    }

    /// All that a cluster or a listener subscribes to.
    pub fn all_of(layer: Layer, resource: &Node) -> Vec<Wish> {
        let (config, mut wishes) = (Config::root(resource), Vec::new());
        if layer == Layer::Cluster {
            if let Some(name) = xds::assignment_of(resource) {
                let own = config.string("alt_stat_name");
                let stats = ["cluster.", own.as_deref().unwrap_or(config.word("name"))].concat();
                let source = config.child("eds_cluster_config.eds_config");
                wishes.push(Wish::new(Layer::Endpoint, name, &stats, source));
            }
            for owner in config.children("transport_socket_matches").chain([config]) {
                secrets(owner, &mut wishes);
            }
        }
        for chain in config
            .children("filter_chains")
            .chain(config.child("default_filter_chain"))
        {
            secrets(chain, &mut wishes);
            let manager = chain
                .children("filters")
                .last()
                .and_then(|it| it.child("typed_config"));
            if let Some(manager) = manager.filter(|it| it.has("rds")) {
                let name = manager.word("rds.route_config_name");
                let stats = format_smolstr!("http.{}.rds.{name}", manager.word("stat_prefix"));
                let source = manager.child("rds.config_source");
                wishes.push(Wish::new(Layer::Route, name, &stats, source));
            }
        }
        wishes
    }
}

fn secrets(owner: Config<'_>, wishes: &mut Vec<Wish>) {
    let Some(tls) = owner.child("transport_socket.typed_config.common_tls_context") else {
        return;
    };
    let authority = tls.child("combined_validation_context").unwrap_or(tls);
    let certificates = tls.children("tls_certificate_sds_secret_configs");
    for secret in certificates.chain(authority.child("validation_context_sds_secret_config")) {
        // Without a source, it names a static secret.
        if let Some(source) = secret.child("sds_config") {
            let name = secret.word("name");
            wishes.push(Wish::new(
                Layer::Secret,
                name,
                &["sds.", name].concat(),
                Some(source),
            ));
        }
    }
}

/// A subscription. It lasts as long as something that holds it.
pub(super) struct Watch {
    pub wish: Wish,
    pub tally: Rc<Tally>,
    /// The version of a cluster whose endpoints these are.
    pub cluster: Option<Rc<Cluster>>,
    /// What it last accepted, after the version in which that last changed.
    pub held: RefCell<Option<(SmolStr, Node)>>,
    /// Since when it has waited for its first answer.
    pub waiting: Cell<Option<Duration>>,
}

impl Watch {
    pub fn new(wish: Wish, tally: Rc<Tally>, cluster: Option<Rc<Cluster>>) -> Rc<Watch> {
        Rc::new(Watch {
            wish,
            tally,
            cluster,
            held: RefCell::default(),
            waiting: Cell::default(),
        })
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.get().is_some()
    }

    pub fn deadline(&self) -> Option<Duration> {
        self.waiting.get()?.checked_add(self.wish.timeout?)
    }

    /// Any outcome ends the wait, a rejection too: what waited then goes on without.
    pub fn count(&self, outcome: Outcome) {
        self.tally.counts[outcome as usize].update(|count| count + 1);
        self.waiting.set(None);
    }

    pub fn answer(&self, version: &SmolStr, is_accepted: bool) {
        if is_accepted {
            self.tally.version.replace(version.clone());
        }
        self.count(if is_accepted {
            Outcome::Success
        } else {
            Outcome::Rejected
        });
    }
}
