//! A rollout's steps in a cluster.

use std::rc::Rc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use manifest::{Loaded, Resource};
use sim::control::{Change, Control, Delays, Plane, PodChange, ResourceKey, is_named, key_of};
use translate::Mesh;

use super::RolloutError;
use super::script::{Cue, Outline};
use super::steps::{Act, Deed};
use crate::{Istiod, Lab};

pub(super) fn stage(
    lab: &mut Lab,
    outline: &Outline,
    delays: Delays,
) -> Result<Vec<(Duration, Act)>, RolloutError> {
    let mut cluster = Cluster {
        documents: documents(lab),
        resources: Vec::new(),
    };
    let assumed = lab.input.files.len();
    cluster.apply("", &[assumed]);
    cluster.apply("", &outline.start);
    let plane = Plane::new(cluster.resources.clone(), delays);
    lab.network.hand_to(Control::Istiod(Box::new(plane)));
    let mut acts = Vec::new();
    if let Some((at, files)) = &outline.all_at_once {
        acts.push((*at, cluster.replace(files, assumed)));
    }
    let mut mesh = Some(lab.network.mesh().clone());
    for cue in &outline.cues {
        let step = cue.step;
        let mut add = |act| acts.push((step.at, act));
        if let Some(istiod) = step.istiod {
            let up = istiod == Istiod::Up;
            let title = if up { "comes back" } else { "goes down" };
            add(Act::new(format!("istiod {title}"), Deed::Istiod { up }));
        }
        if !step.apply.is_empty() {
            let title = format!("kubectl apply -f {}", step.apply.join(" -f "));
            add(cluster.apply(&title, &cue.files));
            mesh = None;
        }
        if !step.delete.is_empty() {
            add(cluster.delete(cue)?);
            mesh = None;
        }
        for (name, words, changes) in pod_changes(cue) {
            let mesh = mesh.get_or_insert_with(|| Rc::new(Mesh::new(&cluster.resources)));
            if !mesh.pods().iter().any(|pod| is_named(pod, name)) {
                return Err(cue.error(format!("there is no pod or workload `{name}` by then")));
            }
            let deed = Deed::Pods(name.to_owned(), changes);
            add(Act::new(format!("{name} {words}"), deed));
        }
    }
    Ok(acts)
}

fn pod_changes<'a>(cue: &Cue<'a>) -> Vec<(&'a str, &'static str, &'static [PodChange])> {
    use PodChange::{Die, Ready, Start};
    let (step, mut all) = (cue.step, Vec::<(_, _, &'static [PodChange])>::new());
    if let Some(pod) = step.pod.as_deref() {
        match step.alive {
            Some(true) => all.push((pod, "starts", &[Start])),
            Some(false) => all.push((pod, "dies", &[Die])),
            None => {}
        }
        match step.ready {
            Some(true) => all.push((pod, "turns ready", &[Ready(true)])),
            Some(false) => all.push((pod, "is no longer ready", &[Ready(false)])),
            None => {}
        }
    }
    if let Some(pod) = step.restart.as_deref() {
        all.push((pod, "restarts", &[Die, Start]));
    }
    all
}

/// Each with its file. Documents of the same text share the first one's resources, so that what
/// an edit left alone is seen to be unchanged, and leads to the scenario's own files.
fn documents(lab: &Lab) -> Vec<(usize, Rc<Loaded>)> {
    let input = &lab.input;
    let texts = input.files.iter().map(|it| &it.text);
    let texts = texts.chain([&input.assumed]);
    let lines: Vec<Vec<_>> = texts.map(|it| it.lines().collect()).collect();
    let (mut by_text, mut all) = (HashMap::default(), Vec::new());
    for document in input.sources.documents() {
        let Some(at) = input.sources.lines(document.id) else {
            continue;
        };
        let range = (at.first as usize).saturating_sub(1)..at.last as usize;
        let read = || Rc::new(manifest::read(document));
        let loaded = match lines.get(at.file).and_then(|it| it.get(range)) {
            Some(text) => {
                let text = text.join("\n").trim().to_owned();
                let key = (text, document.default_namespace.clone());
                by_text.entry(key).or_insert_with(read).clone()
            }
            None => read(),
        };
        all.push((at.file, loaded));
    }
    all
}

/// Goes through the steps ahead of time, so that a faulty one is refused before anything runs.
struct Cluster {
    documents: Vec<(usize, Rc<Loaded>)>,
    resources: Vec<Rc<Resource>>,
}

impl Cluster {
    fn loaded_from(&self, files: &[usize]) -> Vec<&Loaded> {
        let mut all = Vec::new();
        for file in files {
            let of_file = self.documents.iter().filter(|(it, _)| it == file);
            all.extend(of_file.map(|(_, loaded)| &**loaded));
        }
        all
    }

    /// What applying the files would change, and what kubectl would say.
    fn preview(&self, files: &[usize]) -> (Change, Vec<String>, bool) {
        let held: HashMap<_, _> = self.resources.iter().map(|it| (key_of(it), it)).collect();
        let (mut change, mut said, mut any_refused) = (Change::default(), Vec::new(), false);
        let mut put = HashSet::default();
        for loaded in self.loaded_from(files) {
            for refusal in loaded.diagnostics.iter().filter(|it| it.refused) {
                said.push(format!("Refused: {}", refusal.message));
                any_refused = true;
            }
            for resource in &loaded.resources {
                let key = key_of(resource);
                let verb = match held.get(&key) {
                    Some(old) if Rc::ptr_eq(old, resource) && !put.contains(&key) => continue,
                    Some(_) => "configured",
                    None => "created",
                };
                said.push(format!("{} {verb}", spell(&key)));
                change.put.push(resource.clone());
                put.insert(key);
            }
        }
        (change, said, any_refused)
    }

    fn commit(&mut self, title: &str, mut change: Change, mut details: Vec<String>) -> Act {
        change.apply_to(&mut self.resources);
        self.drop_oversized(&mut change, &mut details);
        let removed = change.remove.iter();
        details.extend(removed.map(|key| format!("{} deleted", spell(key))));
        if details.is_empty() {
            details.push("Nothing changes.".to_owned());
        }
        Act {
            details,
            ..Act::new(title, Deed::Kubectl(change))
        }
    }

    /// A step may also make what is there already too large.
    fn drop_oversized(&mut self, change: &mut Change, details: &mut Vec<String>) {
        let all = self.resources.clone();
        for refusal in translate::size::admit(&mut self.resources) {
            for resource in all.iter().filter(|it| it.meta.name.span == refusal.span) {
                change.put.retain(|it| !Rc::ptr_eq(it, resource));
                change.remove.push(key_of(resource));
            }
            details.push(format!("Refused: {}", refusal.message));
        }
    }

    fn apply(&mut self, title: &str, files: &[usize]) -> Act {
        let (change, said, _) = self.preview(files);
        self.commit(title, change, said)
    }

    /// Applies the files, and deletes what neither they nor the assumed one have.
    fn replace(&mut self, files: &[usize], assumed: usize) -> Act {
        let (mut change, mut said, any_refused) = self.preview(files);
        let kept = self.loaded_from(&[files, &[assumed]].concat());
        let kept = kept.iter().flat_map(|it| &it.resources);
        let kept: HashSet<_> = kept.map(|it| key_of(it)).collect();
        let held = self.resources.iter().map(|it| key_of(it));
        change.remove = held.filter(|key| !kept.contains(key)).collect();
        if any_refused && !std::mem::take(&mut change.remove).is_empty() {
            said.push("Nothing is deleted, since kubectl stops at an error.".to_owned());
        }
        self.commit("kubectl apply --prune", change, said)
    }

    fn delete(&mut self, cue: &Cue) -> Result<Act, RolloutError> {
        let mut change = Change::default();
        for name in &cue.step.delete {
            let named = self.resources.iter().filter(|it| is_called(it, name));
            let before = change.remove.len();
            change.remove.extend(named.map(|it| key_of(it)));
            if change.remove.len() == before {
                let form = "a resource is named as KIND/NAMESPACE/NAME";
                return Err(cue.error(format!("there is no `{name}` to delete by then; {form}")));
            }
        }
        let title = format!("kubectl delete {}", cue.step.delete.join(" "));
        Ok(self.commit(&title, change, Vec::new()))
    }
}

/// Without a namespace, it is in `default` or in none.
fn is_called(Resource { kind, meta, .. }: &Resource, name: &str) -> bool {
    let Some((kind_name, rest)) = name.split_once('/') else {
        return false;
    };
    let (namespace, name) = rest.split_once('/').unwrap_or(("default", rest));
    kind.name().eq_ignore_ascii_case(kind_name)
        && meta.name.value == name
        && (meta.namespace == namespace || meta.namespace.is_empty())
}

fn spell((kind, namespace, name): &ResourceKey) -> String {
    match namespace.is_empty() {
        true => format!("{kind} {name}"),
        false => format!("{kind} {namespace}/{name}"),
    }
}
