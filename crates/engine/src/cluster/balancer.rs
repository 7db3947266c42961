//! Picks one of a cluster's endpoints.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Assignment, Endpoint};
use crate::compile::{Compiler, Config, Gap};
use crate::{Dice, Purpose};

const PICK: Purpose = Purpose::named("endpoint");

#[derive(Clone, Copy, PartialEq)]
enum Policy {
    RoundRobin,
    LeastRequest,
    Random,
}

pub(super) struct Balancer {
    policy: Policy,
    /// A percentage.
    panic_threshold: f64,
    fails_on_panic: bool,
    /// These matter only when there is a choice of endpoints, or of localities.
    choice_gaps: Vec<Gap>,
    locality_gaps: Vec<Gap>,
    last_turn: Cell<Option<u64>>,
    /// For uneven weights: how far each endpoint is behind its share.
    credit: RefCell<Vec<i64>>,
}

impl Balancer {
    pub fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Balancer {
        let mark = cx.mark();
        let policy = match cluster.word("lb_policy") {
            "" | "ROUND_ROBIN" => Policy::RoundRobin,
            "LEAST_REQUEST" => Policy::LeastRequest,
            "RANDOM" | "CLUSTER_PROVIDED" => Policy::Random,
            other => {
                cx.gap(
                    cluster.origin_of("lb_policy"),
                    format!("the {other} balancer"),
                );
                Policy::Random
            }
        };
        for path in [
            "load_balancing_policy",
            "round_robin_lb_config.slow_start_config",
            "least_request_lb_config.slow_start_config",
        ] {
            if let Some(field) = cluster.child(path) {
                cx.gap(field.origin, path);
            }
        }
        let choice_gaps = cx.gaps_since(mark);
        if let Some(field) = cluster.child("common_lb_config.locality_weighted_lb_config") {
            cx.gap(field.origin, "balancing between localities");
        }
        let threshold = cluster.child("common_lb_config.healthy_panic_threshold");
        Balancer {
            policy,
            panic_threshold: threshold.map_or(50.0, |set| set.float("value").unwrap_or(0.0)),
            fails_on_panic: cluster
                .is_on("common_lb_config.zone_aware_lb_config.fail_traffic_on_panic"),
            choice_gaps,
            locality_gaps: cx.gaps_since(mark),
            last_turn: Cell::new(None),
            credit: RefCell::default(),
        }
    }

    pub fn gaps(&self, assignment: &Assignment) -> impl Iterator<Item = &Gap> {
        let (endpoints, localities) = (assignment.all.len(), assignment.localities);
        let choice = self.choice_gaps.iter().filter(move |_| endpoints > 1);
        choice.chain(self.locality_gaps.iter().filter(move |_| localities > 1))
    }

    /// With too few healthy endpoints, Envoy stops believing in health.
    pub fn panics(&self, assignment: &Assignment) -> bool {
        let share = assignment.healthy.len() as f64 / assignment.priority_size.max(1) as f64;
        let short = share * f64::from(assignment.overprovisioning) < 100.0;
        short && share * 100.0 < self.panic_threshold.trunc()
    }

    pub fn candidates<'a>(&self, assignment: &'a Assignment) -> &'a [Rc<Endpoint>] {
        match (self.panics(assignment), self.fails_on_panic) {
            (false, _) => &assignment.healthy,
            (true, false) => &assignment.all,
            (true, true) => &[],
        }
    }

    pub fn weight(&self, endpoint: &Endpoint) -> u32 {
        if self.policy == Policy::Random {
            1
        } else {
            endpoint.weight
        }
    }

    /// `draw` tells one request's picks apart.
    pub fn pick<'a>(
        &self,
        from: &'a [Rc<Endpoint>],
        dice: Dice,
        draw: u64,
    ) -> Option<&'a Rc<Endpoint>> {
        let weight = self.weight(from.first()?);
        if from.iter().any(|endpoint| self.weight(endpoint) != weight) {
            return self.most_owed(from);
        }
        // Requests never overlap, so least request finds all endpoints idle and picks by chance.
        // Round robin starts at a random endpoint.
        let count = from.len() as u64;
        let turn = match self.last_turn.get() {
            Some(last) if self.policy == Policy::RoundRobin => (last + 1) % count,
            _ => dice.below(count, PICK, draw),
        };
        self.last_turn.set(Some(turn));
        from.get(turn as usize)
    }

    /// Smooth weighted round robin, which gives exact shares over each round.
    fn most_owed<'a>(&self, from: &'a [Rc<Endpoint>]) -> Option<&'a Rc<Endpoint>> {
        let mut credit = self.credit.borrow_mut();
        credit.resize(from.len(), 0);
        let mut round = 0;
        for (owed, endpoint) in credit.iter_mut().zip(from) {
            *owed += i64::from(endpoint.weight);
            round += i64::from(endpoint.weight);
        }
        let (owed, endpoint) = credit.iter_mut().zip(from).max_by_key(|(owed, _)| **owed)?;
        *owed -= round;
        Some(endpoint)
    }
}
