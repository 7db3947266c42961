//! Ties text, translation and traffic together, and redoes only what a change touches.

mod burst;
mod claims;
mod envoy;
mod error;
mod input;
mod patches;
mod problem;
mod review;
mod senders;
mod staged;
mod usage;
mod versions;

use std::rc::Rc;

use sim::{Apps, Network};
use translate::{Mesh, Pod};

use crate::scenario::splice::Difference;
use crate::{Outcome, ProxyConfig, Request, Scenario};
pub use burst::Burst;
pub use error::LabError;
use input::Input;
pub use input::{UnreadableText, decode};
pub use problem::{Level, Problem};
pub(crate) use problem::{UNKNOWN_APP, doubted, rejected};

/// A running mesh, or one Envoy with the configuration that it is given.
/// Requests go through it one at a time, and its proxies keep their state.
pub struct Lab {
    pub(crate) input: Input,
    pub(crate) network: Network,
    review: review::Review,
    from: Option<String>,
    seed: u64,
    /// The keys of `upstreams` that name nothing.
    stray_upstreams: Vec<String>,
    /// How many requests have been given a number for their dice.
    numbered: u64,
    /// Counts restarts, so that a burst can tell that its mesh is gone.
    epoch: u64,
    /// Explanations link only into so many files: a rollout holds some that no editor shows.
    pub(crate) linked_files: usize,
}

impl Lab {
    pub fn new() -> Lab {
        Lab::reading(Input::new(false))
    }

    /// A lab in which a document that an edit breaks keeps its last good version.
    pub fn for_editor() -> Lab {
        Lab::reading(Input::new(true))
    }

    fn reading(input: Input) -> Lab {
        Lab {
            input,
            network: Network::new(Mesh::new(&[])),
            review: review::Review::default(),
            from: None,
            seed: Scenario::default().seed,
            stray_upstreams: Vec::new(),
            numbered: 0,
            epoch: 0,
            linked_files: usize::MAX,
        }
    }

    /// Takes the scenario's files and settings, and starts afresh. Its requests are not sent.
    pub fn load(&mut self, scenario: &Scenario) {
        if !self.amend(scenario) {
            self.restart();
        }
    }

    /// Like `load`, but the requests sent so far still stand unless the change bears on them.
    /// Returns whether it does, and so has restarted the proxies.
    pub(crate) fn amend(&mut self, scenario: &Scenario) -> bool {
        let difference = Difference::between(&self.input.files, &scenario.files);
        self.amend_knowing(scenario, &difference)
    }

    /// The caller vouches for how the files differ, which may be too long to compare often.
    pub(crate) fn amend_knowing(&mut self, scenario: &Scenario, difference: &Difference) -> bool {
        let mesh_changed = self.input.update(scenario, difference);
        self.follow_input(scenario, mesh_changed)
    }

    fn follow_input(&mut self, scenario: &Scenario, mesh_changed: bool) -> bool {
        if mesh_changed {
            self.network = match self.input.envoy.standalone() {
                Some(standalone) => Network::around(standalone),
                None => Network::new(self.network.mesh().edited(&self.input.contents.resources)),
            };
        }
        self.review.update(mesh_changed, !scenario.assume);
        let mut apps = Apps::default();
        let upstreams = scenario.upstreams.iter();
        let strays = upstreams.filter(|(key, how)| !apps.set(&self.network, key, how.0));
        self.stray_upstreams = strays.map(|(key, _)| key.clone()).collect();
        let changed = mesh_changed
            || (&apps, &scenario.from, scenario.seed)
                != (&self.network.apps, &self.from, self.seed);
        if changed {
            (self.network.apps, self.from, self.seed) =
                (apps, scenario.from.clone(), scenario.seed);
            self.restart();
        }
        changed
    }

    /// Forgets the requests sent so far: the proxies' state, the clock and the dice start over.
    pub fn restart(&mut self) {
        self.network.restart();
        self.numbered = 0;
        self.epoch += 1;
    }

    /// The YAML of what was made up to complete the input.
    pub fn assumed(&self) -> &str {
        &self.input.assumed
    }

    /// Whether a broken document stands in its last good version. See [`Lab::for_editor`].
    pub fn is_stale(&self) -> bool {
        self.input.envoy.stale || !self.input.contents.stale.is_empty()
    }

    /// The file of each syntax error.
    pub(crate) fn broken_files(&self) -> Vec<usize> {
        let errors = self
            .input
            .contents
            .diagnostics
            .iter()
            .filter(|it| it.code == "syntax");
        errors
            .filter_map(|it| Some(self.lines(it.span)?.file))
            .collect()
    }

    /// Why Envoy would refuse the input, if that is its own configuration and it would.
    pub fn rejection(&self) -> Option<LabError> {
        let refused = self.network.standalone()?.envoy().err();
        refused.map(LabError::rejected)
    }

    /// What the proxy of a pod gets, or else the proxy of the scenario's sender.
    pub fn config(&self, pod: Option<&str>) -> Result<ProxyConfig, LabError> {
        if let Some(standalone) = self.network.standalone() {
            return Ok(ProxyConfig(standalone.as_written.clone()));
        }
        let pod = self.pod_with_sidecar(pod)?;
        Ok(ProxyConfig(self.network.translation(&pod)))
    }

    /// The counters of a pod's proxy, or else the sender's, that are above zero, by Envoy's names.
    pub fn stats(&self, pod: Option<&str>) -> Result<Vec<(String, u64)>, LabError> {
        let envoy = match self.network.standalone() {
            Some(standalone) => standalone.envoy(),
            None => self.network.sidecar(&self.pod_with_sidecar(pod)?),
        };
        Ok(envoy.map_err(LabError::rejected)?.proxy.stats())
    }

    /// Sends a request `count` times, and traces the first.
    pub fn send(&mut self, request: &Request) -> Result<Outcome, LabError> {
        self.start(request)?.finish(self)
    }

    /// The pod of this name, or else the scenario's sender.
    pub(crate) fn pod(&self, name: Option<&str>) -> Result<Rc<Pod>, LabError> {
        senders::find(
            self.network.mesh(),
            name.or(self.from.as_deref()),
            self.home(),
        )
        .cloned()
    }

    fn pod_with_sidecar(&self, name: Option<&str>) -> Result<Rc<Pod>, LabError> {
        match self.pod(name)? {
            pod if pod.has_proxy() => Ok(pod),
            pod => Err(LabError::NoSidecar(pod_name(&pod))),
        }
    }
}

impl Default for Lab {
    fn default() -> Self {
        Lab::new()
    }
}

/// As scenarios and results name it.
pub(crate) fn pod_name(pod: &Pod) -> String {
    format!("{}/{}", pod.namespace, pod.name)
}

/// As results name the proxy of a pod, or a standalone one.
pub(crate) fn proxy_name(pod: Option<&Pod>) -> String {
    pod.map_or_else(|| "envoy".to_owned(), pod_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_text_translates_again() {
        let mut scenario =
            Scenario::of_text("mesh.yaml", include_str!("../../tests/lab/reviews.yaml"));
        let mut lab = Lab::new();
        lab.load(&scenario);
        let first = lab.config(None).unwrap().0;
        let is_kept = |lab: &Lab| Rc::ptr_eq(&first, &lab.config(None).unwrap().0);
        scenario.requests.push(Request::get("http://reviews/"));
        assert!(!lab.amend(&scenario) && is_kept(&lab));
        scenario.seed = 2;
        scenario
            .upstreams
            .insert("default/reviews-v1".into(), "reset".parse().unwrap());
        assert!(lab.amend(&scenario) && is_kept(&lab));
        scenario.files[0].text = scenario.files[0].text.replace("75", "70");
        assert!(lab.amend(&scenario) && !is_kept(&lab));
    }
}
