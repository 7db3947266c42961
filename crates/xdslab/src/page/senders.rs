//! The pods that the sender picker lists: those that match its text, a page at a time.

use source::Order;
use translate::Pod;

use super::browsing::Search;
use super::callers::sender_title;
use super::{Browsing, Senders};
use crate::lab::pod_name;
use crate::{Lab, Reading};

const PAGE: usize = 50;

pub(super) fn draw(lab: &Lab, browsing: &Browsing) -> Senders {
    if lab.network.standalone().is_some() {
        let listed: Vec<_> = lab
            .senders()
            .into_iter()
            .map(|it| (it.clone(), it))
            .collect();
        return Senders {
            matches: listed.len(),
            listed,
            ..Senders::default()
        };
    }
    let mut pods: Vec<&Pod> = lab.network.mesh().pods().iter().map(|it| &**it).collect();
    let is_paged = pods.len() > PAGE;
    let search = Search::new(&browsing.sender);
    if is_paged && !search.is_empty() {
        let meant = meant(lab, &browsing.sender);
        let is_meant = |pod: &Pod| meant.as_ref() == Some(&pod_name(pod));
        pods.retain(|pod| is_meant(pod) || search.finds(&[&pod_name(pod), &sender_title(pod)]));
        pods.order_by_key(|pod| !is_meant(pod));
    }
    let pages = 1 + browsing.sender_pages;
    let wanted = pods.iter().take(PAGE * pages);
    Senders {
        listed: wanted.map(|it| (pod_name(it), sender_title(it))).collect(),
        matches: pods.len(),
        next_page: (pods.len() > PAGE * pages).then_some(pages),
        search: is_paged.then(|| browsing.sender.clone()),
        chosen: lab
            .pod(None)
            .map(|it| sender_title(&it))
            .unwrap_or_default(),
    }
}

/// The pod that a `kubectl exec` of `name` stands for, which may be another of its workload.
fn meant(lab: &Lab, name: &str) -> Option<String> {
    let (mut reading, all) = (Reading::default(), lab.senders());
    reading.request.from = Some(name.trim().to_owned());
    reading.choose_sender(&all.iter().map(String::as_str).collect::<Vec<_>>());
    reading.request.from
}
