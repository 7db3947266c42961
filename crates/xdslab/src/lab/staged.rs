//! A lab for a rollout, which holds the text of every version so that any origin can be found.

use std::collections::BTreeMap;

use sim::Apps;

use super::{Input, Lab};
use crate::{Behaviour, File, Scenario};

impl Lab {
    /// Each of the `versions` lists places among the `files`, and the oldest is first. Nothing runs
    /// until the network is handed to a control. `None` if they mix manifests with Envoy's files.
    pub(crate) fn holding(
        files: &[File],
        versions: &[&Vec<usize>],
        scenario: &Scenario,
    ) -> Option<Lab> {
        let read = |places: &&Vec<usize>| {
            let files = places.iter().filter_map(|it| files.get(*it).cloned());
            let mut input = Input::new(false);
            input.take_files(&files.collect::<Vec<_>>());
            input
        };
        let inputs: Vec<_> = versions.iter().map(read).collect();
        let has_manifests = inputs.iter().any(|it| !it.contents.resources.is_empty());
        let assumed = Input::assume(&inputs.iter().collect::<Vec<_>>(), scenario);
        let mut lab = Lab::new();
        lab.input.take_files(files);
        lab.input.take_assumed(assumed, true);
        let diagnostics = &mut lab.input.contents.diagnostics;
        diagnostics.retain(|it| it.code != "duplicate-resource");
        (lab.from, lab.seed) = (scenario.from.clone(), scenario.seed);
        lab.review.update(true, !scenario.assume);
        (!(has_manifests && lab.input.envoy.is_in_use())).then_some(lab)
    }

    /// Catches up with a cluster that has changed.
    pub(crate) fn follow_control(&mut self, upstreams: &BTreeMap<String, Behaviour>) {
        if let Some(plane) = self.network.plane() {
            self.input.contents.resources = plane.resources().to_vec();
        }
        self.review.forget();
        let mut apps = Apps::default();
        for (key, how) in upstreams {
            // A key may name a pod that is yet to come.
            let _ = apps.set(&self.network, key, how.0);
        }
        self.network.apps = apps;
    }
}
