//! Sends one request from every kind of caller.

use source::Order;
use translate::{Pod, Role};

use super::{Caller, Comparison};
use crate::explain::Story;
use crate::lab::pod_name;
use crate::{Lab, Request, Scenario};

/// Each needs a proxy translated, at every keystroke.
const MOST_CALLERS: usize = 12;

/// Has a lab of its own, so that comparing moves none of the page's counters.
pub(super) struct Comparer(Lab);

impl Default for Comparer {
    fn default() -> Self {
        Comparer(Lab::for_editor())
    }
}

impl Comparer {
    /// Every caller finds fresh proxies, and rolls the same dice.
    pub fn compare(&mut self, scenario: &Scenario, request: &Request) -> Comparison {
        let lab = &mut self.0;
        lab.load(scenario);
        let mesh = lab.network.mesh().clone();
        let sender = lab.pod(request.from.as_deref()).ok();
        let mut pods: Vec<&Pod> = mesh.pods().iter().map(|pod| &**pod).collect();
        pods.dedup_by(|one, other| {
            (&one.namespace, &one.workload) == (&other.namespace, &other.workload)
        });
        // Gateways and pods outside the mesh are the likeliest to differ from the sender.
        pods.order_by_key(|pod| (sender.as_deref() != Some(*pod), pod.role == Role::Sidecar));
        let unlisted = pods.len().saturating_sub(MOST_CALLERS);
        pods.truncate(MOST_CALLERS);
        let mut request = request.clone();
        request.count = 1;
        let mut callers = Vec::new();
        for pod in pods {
            request.from = Some(pod_name(pod));
            lab.restart();
            let story = match lab.send(&request) {
                Ok(outcome) => Story::of(&outcome, lab),
                Err(error) => Story::of_error(&error),
            };
            callers.push(Caller {
                pod: pod_name(pod),
                title: sender_title(pod),
                status: story.status,
                failed: story.failed,
                verdict: story.verdict,
            });
        }
        Comparison { callers, unlisted }
    }
}

/// To follow "from".
pub(super) fn sender_title(pod: &Pod) -> String {
    // The namespace goes last, where a narrow control cuts it off.
    let name = match &*pod.namespace {
        "default" => pod.name.to_string(),
        namespace => format!("{} in {namespace}", pod.name),
    };
    match pod.role {
        Role::Sidecar => name,
        Role::Gateway => format!("outside, via {}", pod.workload),
        Role::Plain => format!("{name} (no sidecar)"),
    }
}
