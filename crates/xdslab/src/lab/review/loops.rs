//! Keeps the suspected routing loops that a request does run into.

use analyze::traffic::{Finding, ROUTING_LOOP};
use engine::Dice;
use sim::{DeadEnd, Network};
use translate::Mesh;

use super::witness::Search;
use crate::lab::Lab;

/// Each costs a search, and the translation of the proxies on its way.
const MOST_TRIED: usize = 20;
/// Weights may send only some requests round.
const ROLLS: u64 = 4;

pub(super) fn confirm(lab: &Lab, findings: &mut Vec<Finding>) {
    let (mut search, mut spare, mut tried) = (Search::new(lab), None, 0);
    findings.retain(|finding| {
        if finding.diagnostic.code != ROUTING_LOOP {
            return true;
        }
        tried += 1;
        let trial = finding.trial.as_ref().filter(|_| tried <= MOST_TRIED);
        let request = trial.and_then(|it| search.request(it.caller.as_ref()?, &it.aim));
        let Some(errand) = request.and_then(|request| lab.errand(&request).ok()) else {
            return false;
        };
        // The lab's own proxies keep their counters and their state.
        let network: &mut Network =
            spare.get_or_insert_with(|| Network::new(Mesh::new(&lab.input.contents.resources)));
        (0..ROLLS).any(|number| {
            let resolved = network.resolve(&errand);
            let journey = network.send(&errand, resolved, Dice::new(0, number), false);
            journey.is_ok_and(|it| matches!(it.dead_end, Some(DeadEnd::Loop)))
        })
    });
}
