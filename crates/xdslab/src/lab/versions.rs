//! Several versions of the files, each in a lab of its own, around one assumed cluster.

use super::{Input, Lab};
use crate::{File, Scenario};

impl Lab {
    /// Gives each lab its version of the files, oldest first, and the rest of `scenario`.
    /// What is assumed is the same for all, so that it never shows as a change.
    pub(crate) fn load_versions(versions: &mut [(&mut Lab, &[File])], scenario: &Scenario) {
        let mut edited = Vec::new();
        for (lab, files) in versions.iter_mut() {
            edited.push(lab.input.take_files(files));
        }
        // Manifests and Envoy's own configuration lack different things.
        let assumed = [false, true].map(|is_envoys| {
            let inputs = versions.iter().map(|(lab, _)| &lab.input);
            let alike: Vec<_> = inputs
                .filter(|it| it.envoy.is_in_use() == is_envoys)
                .collect();
            Input::assume(&alike, scenario)
        });
        for ((lab, _), edited) in versions.iter_mut().zip(edited) {
            let assumed = assumed[usize::from(lab.input.envoy.is_in_use())].clone();
            let mesh_changed = lab.input.take_assumed(assumed, edited);
            if !lab.follow_input(scenario, mesh_changed) {
                lab.restart();
            }
        }
    }
}
