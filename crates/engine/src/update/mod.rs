//! Changes to a running proxy: what it accepts, what waits for what, and what it holds meanwhile.
//!
//! Clusters and listeners come all at once, and may name endpoints, routes and secrets, to which
//! the proxy then subscribes. They are *warming* until each of those has been answered or has timed
//! out, and their old versions serve until then.

mod clusters;
mod file;
mod ledger;
mod listeners;
mod loaded;
mod named;
mod report;
#[cfg(test)]
mod tests;
mod watch;
mod whole;

use std::cell::{RefCell, RefMut};
use std::time::Duration;

use smol_str::SmolStr;
use xds::{Dump, Layer, Node, Snapshot};

pub use file::File;
use ledger::At;
pub(crate) use ledger::Ledger;
pub(crate) use loaded::Loaded;

use crate::{Proxy, Rejection};

/// One discovery response. Of clusters and listeners it holds all, and what it leaves out is
/// removed. Of the other layers it holds any, and the rest stay.
#[derive(Clone, Debug)]
pub struct Update {
    pub layer: Layer,
    pub version: SmolStr,
    pub resources: Vec<Node>,
}

/// An ACK, or a NACK with its reasons.
type Verdict = Result<(), Vec<Rejection>>;

impl Proxy {
    /// Names the version of the snapshot that the proxy was loaded with. It is `0` otherwise.
    #[must_use]
    pub fn with_version(mut self, version: &str) -> Proxy {
        self.loaded.version = version.into();
        self
    }

    /// Says which files there are, by their paths. Subscriptions to a path then read these, and
    /// take no [`Update`].
    #[must_use]
    pub fn with_files(mut self, files: Vec<(SmolStr, File)>) -> Proxy {
        self.loaded.files = Some(files.into_iter().collect());
        self
    }

    /// Says that the snapshot held only static resources, and that the proxy starts `now`. It takes
    /// no connection until it [is ready](Proxy::is_ready). This comes after every `with_…`.
    #[must_use]
    pub fn starting(mut self, now: Duration) -> Proxy {
        self.loaded.is_whole = false;
        self.change(now, &mut |ledger, at| {
            ledger.start(at);
            Vec::new()
        })
        .ok();
        self
    }

    /// A rejected update may still have been applied in part, as in Envoy.
    pub fn update(&self, update: Update, now: Duration) -> Verdict {
        self.change(now, &mut |ledger, at| match update.layer {
            Layer::Cluster | Layer::Listener => ledger.take_whole(&update, at),
            _ => ledger.take_named(&update, at),
        })
    }

    /// Takes extension configs (ECDS), by name. They are listed, but their filters are not run.
    pub fn update_extensions(&self, version: &str, configs: &[Node]) {
        let held = &mut self.ledger().extensions;
        for config in configs {
            let new = (version.into(), config.clone());
            match held
                .iter_mut()
                .find(|it| it.1.text("name") == config.text("name"))
            {
                Some(old) if old.1 == *config => {}
                Some(old) => *old = new,
                None => held.push(new),
            }
        }
    }

    /// Moves a file into place. All that subscribe to its path read it at once.
    pub fn replace_file(&self, path: &str, file: &File, now: Duration) -> Verdict {
        self.change(now, &mut |ledger, at| ledger.replace_file(path, file, at))
    }

    /// Ends the waits and the draining whose time is up. It costs nothing if there are none.
    pub fn tick(&self, now: Duration) {
        while let Some(due) = self.next_tick().filter(|due| *due <= now) {
            let (mut ledger, at) = (self.ledger(), At::new(self, due));
            ledger.expire(at);
            ledger.settle(at);
        }
    }

    /// When [`Proxy::tick`] next has something to do.
    pub fn next_tick(&self) -> Option<Duration> {
        self.ledger.get()?.borrow().next_tick
    }

    /// Whether it has had all its first configuration, as `/ready` tells.
    pub fn is_ready(&self) -> bool {
        !self.listeners.held_back.get()
    }

    /// The names of the endpoints, routes or secrets that something warming waits for. A changed
    /// cluster waits for its endpoints anew.
    pub fn awaited(&self, layer: Layer) -> Vec<SmolStr> {
        self.ledger().awaited(layer)
    }

    /// What serves now.
    pub fn active(&self) -> Snapshot {
        self.dump().active()
    }

    /// All that it holds, with states and versions.
    pub fn dump(&self) -> Dump {
        self.ledger().dump(self)
    }

    /// Each subscription's `version_text` stat, sorted: the last version that it accepted whole.
    pub fn versions(&self) -> Vec<(String, SmolStr)> {
        self.ledger().versions()
    }

    fn ledger(&self) -> RefMut<'_, Ledger> {
        let open = || RefCell::new(Ledger::open(self));
        self.ledger.get_or_init(open).borrow_mut()
    }

    fn change(
        &self,
        now: Duration,
        apply: &mut dyn FnMut(&mut Ledger, At<'_>) -> Vec<Rejection>,
    ) -> Verdict {
        self.tick(now);
        let (mut ledger, at) = (self.ledger(), At::new(self, now));
        ledger.has_moved = true;
        let rejections = apply(&mut ledger, at);
        ledger.settle(at);
        if rejections.is_empty() {
            Ok(())
        } else {
            Err(rejections)
        }
    }
}

/// Whether Envoy would see no change. The order of fields, and defaults written out, are none.
fn is_same(layer: Layer, old: &Node, new: &Node) -> bool {
    old == new || xds::to_json(old, layer) == xds::to_json(new, layer)
}
