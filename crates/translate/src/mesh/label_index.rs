//! Finds the pods that a selector picks without looking at the others.

use std::collections::HashMap;
use std::rc::Rc;

use manifest::Labels;

use super::Pod;

/// Pods by namespace, label and value.
pub(super) struct LabelIndex<'a>(HashMap<[&'a str; 3], Vec<&'a Rc<Pod>>>);

impl<'a> LabelIndex<'a> {
    pub(super) fn new(pods: &'a [Rc<Pod>]) -> Self {
        let mut index = HashMap::<_, Vec<_>>::new();
        for pod in pods {
            for label in &pod.labels {
                let key = [&*pod.namespace, &label.key, &label.value];
                index.entry(key).or_default().push(pod);
            }
        }
        LabelIndex(index)
    }

    /// An empty selector picks nothing, as on a Service.
    pub(super) fn select(&self, namespace: &str, selector: &Labels) -> Vec<Rc<Pod>> {
        let rarest = selector
            .iter()
            .map(|label| self.0.get(&[namespace, &label.key, &label.value]))
            .min_by_key(|pods| pods.map_or(0, Vec::len));
        let candidates = rarest.flatten().into_iter().flatten();
        let picked = candidates.filter(|pod| selector.selects(&pod.labels));
        picked.map(|pod| Rc::clone(pod)).collect()
    }
}
