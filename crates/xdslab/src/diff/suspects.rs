//! Narrows down the pairs of routes that the solver is asked about.

use analyze::proof::Budget;
use xds::Node;

use super::effect::Effect;

/// The pairs of an old and a new route that act differently, and might share a request. One past
/// a list's last index stands for matching none.
pub(super) fn suspects(
    routes: [&[Node]; 2],
    effects: &[Vec<Effect>; 2],
    budget: &mut Budget,
) -> Option<Vec<[usize; 2]>> {
    budget.spend(effects[0].len().saturating_mul(effects[1].len()))?;
    // A request gets no further in the other list than to a route with the same match.
    let twins = [0, 1].map(|at| {
        let twin = |route: &Node| {
            routes[1 - at]
                .iter()
                .position(|it| it.get("match") == route.get("match"))
        };
        routes[at]
            .iter()
            .map(twin)
            .chain([None])
            .collect::<Vec<_>>()
    });
    let mut suspects = Vec::new();
    for (new, effect) in effects[1].iter().enumerate() {
        for old in 0..=twins[1][new].unwrap_or(routes[0].len()) {
            if twins[0][old].is_none_or(|twin| new <= twin) && !effects[0][old].is_like(effect) {
                suspects.push([old, new]);
            }
        }
    }
    Some(suspects)
}
