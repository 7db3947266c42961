//! A rollout's steps around one Envoy, whose files are replaced.

use std::time::Duration;

use engine::Rejection;
use sim::control::{Control, Subscriber, Written, XdsType};
use sim::{Network, Rejected, Standalone};
use source::Level;
use xds::{Found, Layer};

use super::RolloutError;
use super::script::{Cue, Outline};
use super::steps::{Act, Deed};
use crate::{Lab, LabError};

pub(super) fn stage(
    lab: &mut Lab,
    outline: &Outline,
) -> Result<Vec<(Duration, Act)>, RolloutError> {
    let files = read(lab);
    let (start, mut refusals) = gather(&files, &outline.start);
    refusals.extend(start.unreadable.iter().map(|(_, why)| why.clone()));
    if !refusals.is_empty() {
        let reasons = refusals.into();
        return Err(LabError::rejected(Rejected { pod: None, reasons }).into());
    }
    let mut acts = Vec::new();
    if let Some((at, places)) = &outline.all_at_once {
        let (mut new, refusals) = gather(&files, places);
        new.keep_changes_from(&start);
        let deed = Deed::Write(Box::new(new), refusals);
        acts.push((*at, Act::new("the edited files are saved", deed)));
    }
    for cue in &outline.cues {
        check(cue, &files)?;
        let step = cue.step;
        if !step.apply.is_empty() {
            let (new, refusals) = gather(&files, &cue.files);
            let deed = Deed::Write(Box::new(new), refusals);
            let title = format!("save {}", step.apply.join(", "));
            acts.push((step.at, Act::new(title, deed)));
        }
        if step.restart.is_some() {
            acts.push((step.at, Act::new("Envoy restarts", Deed::RestartEnvoy)));
        }
    }
    let (assumed, _) = gather(&files, &[lab.input.files.len()]);
    let subscriber = Subscriber::new(start, assumed.subscribed).map_err(LabError::rejected)?;
    lab.network = Network::around(knowing_every_name(&files));
    lab.network.hand_to(Control::Files(Box::new(subscriber)));
    Ok(acts)
}

fn check(cue: &Cue, files: &[XdsFile]) -> Result<(), RolloutError> {
    let step = cue.step;
    if step.istiod.is_some() || step.pod.is_some() || !step.delete.is_empty() {
        return Err(cue.error("with Envoy's own configuration, a step is `apply` or `restart`"));
    }
    if step.restart.as_ref().is_some_and(|it| it != "envoy") {
        return Err(cue.error("with Envoy's own configuration, write `restart: envoy`"));
    }
    let mut applied = cue.files.iter().filter_map(|it| files.get(*it));
    match applied.find(|it| it.found.is_empty() && it.errors.is_empty() && it.layer.is_none()) {
        Some(XdsFile { name, .. }) => Err(cue.error(format!(
            "`{name}` has no resource to tell its type by: put `cds`, `lds`, `rds` or `eds` in its name"
        ))),
        None => Ok(()),
    }
}

struct XdsFile {
    name: String,
    found: Vec<Found>,
    errors: Vec<Rejection>,
    /// What it is subscribed to as. `None` for a bootstrap.
    layer: Option<Layer>,
}

/// With the assumed file last.
fn read(lab: &Lab) -> Vec<XdsFile> {
    let input = &lab.input;
    let blank = |place| XdsFile {
        name: input.file_name(place).to_owned(),
        found: Vec::new(),
        errors: Vec::new(),
        layer: None,
    };
    let mut files: Vec<_> = (0..=input.files.len()).map(blank).collect();
    for document in input.sources.documents() {
        let lines = input.sources.lines(document.id);
        let Some(file) = lines.and_then(|at| files.get_mut(at.file)) else {
            continue;
        };
        let found = document.root().and_then(xds::read_document);
        let all = found.iter().flat_map(|it| &it.diagnostics);
        for error in all.chain(document.tree().as_ref().err()) {
            if error.level == Level::Error {
                let (message, origin) = (error.message.clone(), error.span.into());
                file.errors.push(Rejection { message, origin });
            }
        }
        file.found.extend(found.filter(says_something));
    }
    files.iter_mut().for_each(|it| it.layer = layer_of(it));
    files
}

fn says_something(found: &Found) -> bool {
    found.snapshot != xds::Snapshot::default() || !found.whole.is_empty()
}

/// One that is empty or broken may show its type only in its name.
fn layer_of(file: &XdsFile) -> Option<Layer> {
    if file.found.iter().any(|it| it.snapshot.bootstrap.is_some()) {
        return None;
    }
    let name = file.name.rsplit('/').next()?.to_ascii_uppercase();
    let is_held = |layer: &Layer| {
        let mut found = file.found.iter();
        found.any(|it| !it.snapshot.layer(*layer).is_empty() || it.whole.contains(layer))
    };
    let types = XdsType::ORDER.iter();
    let named = || types.clone().find(|it| name.contains(it.name()))?.layer();
    let mut layers = types.clone().filter_map(|it| it.layer());
    layers.find(is_held).or_else(named)
}

/// Also returns what keeps Envoy from reading a bootstrap among them.
fn gather(files: &[XdsFile], places: &[usize]) -> (Written, Vec<Rejection>) {
    let (mut written, mut refusals) = (Written::default(), Vec::new());
    for file in places.iter().filter_map(|it| files.get(*it)) {
        match (file.errors.first(), file.layer) {
            (Some(error), Some(layer)) => written.unreadable.push((layer, error.clone())),
            (Some(_), None) => refusals.extend_from_slice(&file.errors),
            (None, layer) => {
                written.layers.extend(layer);
                file.found.iter().for_each(|it| written.add(it));
            }
        }
    }
    (written, refusals)
}

/// So that an endpoint's name has one address in all versions.
fn knowing_every_name(files: &[XdsFile]) -> Standalone {
    let mut all = xds::Snapshot::default();
    for Found { snapshot, .. } in files.iter().flat_map(|it| &it.found) {
        all.clusters.extend_from_slice(&snapshot.clusters);
        all.bootstrap = all.bootstrap.or_else(|| snapshot.bootstrap.clone());
    }
    Standalone::new(all, Vec::new())
}
