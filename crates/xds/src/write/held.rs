//! What a proxy holds at one instant: each resource with its state and version.

use foldhash::HashSet;
use smol_str::{SmolStr, ToSmolStr};

use crate::{Layer, Node, Snapshot, listener_address};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// From the bootstrap, so no update changes it.
    Static,
    Active,
    /// Accepted, but it waits for something that it names.
    Warming,
    /// Replaced or removed. It keeps its connections for a while, and takes no new one.
    Draining,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub layer: Layer,
    pub state: State,
    /// Of the update in which its content last changed. Empty if it has none.
    pub version: SmolStr,
    pub resource: Node,
}

/// A listener that the last update failed to build.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub listener: Node,
    pub details: String,
    /// An earlier listener of the update had its name, so the dump does not list this under it.
    pub is_duplicate: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dump {
    pub bootstrap: Option<Node>,
    pub resources: Vec<Held>,
    /// Extension configs, each after its version.
    pub extensions: Vec<(SmolStr, Node)>,
    /// Of the last update that changed a cluster, even if it was rejected in part.
    pub clusters_version: SmolStr,
    pub listeners_version: SmolStr,
    pub failures: Vec<Failure>,
}

impl Dump {
    /// A snapshot at rest: all is active, but for what its bootstrap lists, and has no version.
    pub fn of(snapshot: &Snapshot) -> Dump {
        let mut resources = Vec::new();
        for (layer, list) in [
            (Layer::Cluster, "static_resources.clusters"),
            (Layer::Endpoint, ""),
            (Layer::Listener, "static_resources.listeners"),
            (Layer::Route, ""),
            (Layer::Secret, "static_resources.secrets"),
        ] {
            let listed = snapshot.bootstrap.iter().flat_map(|it| it.each(list));
            let fixed: HashSet<SmolStr> = listed.map(|it| identity(layer, it)).collect();
            for resource in snapshot.layer(layer) {
                let is_static = !fixed.is_empty() && fixed.contains(&identity(layer, resource));
                resources.push(Held {
                    layer,
                    state: if is_static {
                        State::Static
                    } else {
                        State::Active
                    },
                    version: SmolStr::default(),
                    resource: resource.clone(),
                });
            }
        }
        let unversioned = |config: &Node| (SmolStr::default(), config.clone());
        Dump {
            bootstrap: snapshot.bootstrap.clone(),
            resources,
            extensions: snapshot.extensions.iter().map(unversioned).collect(),
            ..Dump::default()
        }
    }

    pub fn each(&self, layer: Layer, state: State) -> impl Iterator<Item = &Held> {
        let all = self.resources.iter();
        all.filter(move |held| held.layer == layer && held.state == state)
    }

    /// What serves requests.
    pub fn active(&self) -> Snapshot {
        let mut snapshot = Snapshot {
            bootstrap: self.bootstrap.clone(),
            extensions: self.extensions.iter().map(|it| it.1.clone()).collect(),
            ..Snapshot::default()
        };
        for held in &self.resources {
            if matches!(held.state, State::Static | State::Active) {
                snapshot.layer_mut(held.layer).push(held.resource.clone());
            }
        }
        snapshot
    }
}

/// A static listener needs no name, but it has an address of its own.
fn identity(layer: Layer, resource: &Node) -> SmolStr {
    match listener_address(resource).filter(|at| at.port() != 0) {
        Some(address) => address.to_smolstr(),
        None => layer.name_of(resource).into(),
    }
}
