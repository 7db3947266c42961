//! Picks one of a cluster's endpoints: a subset, then a priority, a locality and an endpoint.

use std::cell::RefCell;
use std::rc::Rc;

use super::affinity::Caller;
use super::assignment::Health;
use super::outlier::Detector;
use super::plan::{Plan, Pool, Tier};
use super::policy::Policy;
use super::report::{Algorithm, Factor, Pick};
use super::subset::Subsets;
use super::{Assignment, Choice, Endpoint, Labels};
use crate::compile::{Compiler, Config};
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::trace::AttemptResult;
use crate::{Address, Dice, Purpose};

const PICK: Purpose = Purpose::named("endpoint");
const PRIORITY: Purpose = Purpose::named("priority");

pub(super) struct Balancer {
    pub policy: Policy,
    subsets: Option<Subsets>,
    detector: Option<Detector>,
    /// One for each subset in use, made on demand and dropped when an endpoint goes or returns.
    plans: RefCell<Vec<(Labels, Rc<Plan>)>>,
}

/// Gathers the reasons for a pick, if the call is traced.
pub(super) struct Notes(pub Option<Pick>);

impl Notes {
    fn add(&mut self, applies: bool, factor: impl FnOnce() -> Factor) {
        if let Some(pick) = self.0.as_mut().filter(|_| applies) {
            pick.factors.push(factor());
        }
    }
}

/// One answer of the balancer, and the way to it.
struct Found<'a> {
    tier: &'a Tier,
    load: u64,
    /// `None` under hashing, where all of a tier's endpoints share one table.
    pool: Option<&'a Pool>,
    endpoint: Option<&'a Rc<Endpoint>>,
}

impl Balancer {
    pub fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Balancer {
        Balancer {
            policy: Policy::compile(cluster, cx),
            subsets: Subsets::compile(cluster, cx),
            detector: cluster.child("outlier_detection").map(Detector::compile),
            plans: RefCell::default(),
        }
    }

    /// The endpoints have changed. Those that stay keep their record of failures.
    pub fn follow(&self, old: &Assignment, new: &Assignment) {
        self.plans.take();
        if let Some(detector) = &self.detector {
            detector.follow(&old.all, &new.all);
        }
    }

    pub fn pick(
        &self,
        assignment: &Assignment,
        choice: Choice<'_>,
        stats: &Scope,
        notes: &mut Notes,
        run: &mut Run<'_>,
    ) -> Option<Rc<Endpoint>> {
        self.review_ejections(assignment, notes, run);
        let plan = self.plan(self.subset(assignment, choice, notes)?, assignment);
        let (hashes, dice) = (self.policy.algorithm.hashes(), run.call.dice);
        let hash = hashes.then(|| key(choice, notes, run));
        let every = if hashes {
            0
        } else {
            choice.spread.priorities_every
        };
        let avoiding = plan.loads_avoiding(choice.tried, every);
        let loads = avoiding.as_ref().unwrap_or(&plan.loads);
        let mut repick = 0;
        let found = loop {
            let found = self.ask(&plan, loads, hash, dice, (choice.number, repick))?;
            let tried =
                |it: &Rc<Endpoint>| choice.tried.iter().any(|old| old.address == it.address);
            if repick == choice.spread.repicks || !found.endpoint.is_some_and(tried) {
                break found;
            }
            repick += 1;
        };
        if found.tier.panics {
            stats.count(Counter::Panics);
        }
        if hashes {
            run.pass(&found.tier.table(&self.policy).gap);
        }
        self.explain(&found, &plan, notes);
        notes.add(repick > 0 && assignment.all.len() > 1, || {
            Factor::Repicked(repick)
        });
        found.endpoint.cloned()
    }

    fn ask<'a>(
        &self,
        plan: &'a Plan,
        loads: &[u64],
        hash: Option<u64>,
        dice: Dice,
        (number, repick): (u32, u32),
    ) -> Option<Found<'a>> {
        let draw = u64::from(number) << 32 | u64::from(repick);
        let by_chance = || dice.among(100, &mut loads.iter().copied(), PRIORITY, draw);
        let roll = hash.map_or_else(by_chance, |hash| hash % 100);
        let mut reached = 0;
        let (tier, &load) = plan.tiers.iter().zip(loads).find(|(_, load)| {
            reached += **load;
            roll < reached
        })?;
        let (pool, endpoint) = match hash {
            Some(hash) => (None, tier.table(&self.policy).find(hash, repick)),
            None => {
                let pool = tier
                    .rotation
                    .most_owed(&tier.pools, |pool| pool.weight, dice)?;
                (Some(pool), self.take_from(pool, dice, draw))
            }
        };
        Some(Found {
            tier,
            load,
            pool,
            endpoint,
        })
    }

    /// Requests never overlap, so least request finds all endpoints idle: chance or weight decides.
    fn take_from<'a>(&self, pool: &'a Pool, dice: Dice, draw: u64) -> Option<&'a Rc<Endpoint>> {
        let endpoints = &pool.endpoints;
        if pool.uneven {
            return pool
                .rotation
                .most_owed(endpoints, |it| it.weight.into(), dice);
        }
        let chance = dice.below(endpoints.len() as u64, PICK, draw) as usize;
        endpoints.get(match self.policy.algorithm {
            Algorithm::RoundRobin => pool.rotation.next(endpoints.len(), chance, dice),
            _ => chance,
        })
    }

    fn explain(&self, found: &Found<'_>, plan: &Plan, notes: &mut Notes) {
        let Some(pick) = &mut notes.0 else { return };
        let Found {
            tier, load, pool, ..
        } = *found;
        let pools = pool.map_or(&tier.pools[..], std::slice::from_ref);
        pick.among = pools.iter().map(|pool| pool.endpoints.len()).sum();
        pick.weighted = pools.iter().any(|pool| pool.uneven);
        let Tier {
            priority,
            available,
            size,
            ..
        } = *tier;
        let layered = plan.tiers.iter().any(|other| other.priority != priority);
        notes.add(layered, || Factor::Priority {
            priority,
            percent: load,
        });
        let threshold = self.policy.panic_threshold;
        notes.add(tier.panics, || Factor::Panic {
            available,
            size,
            threshold,
        });
        notes.add(!tier.panics && available < size, || {
            Factor::Unhealthy(size - available)
        });
        notes.add(!tier.panics && tier.degraded, || Factor::Degraded);
        if let Some(pool) = pool
            && let Some(locality) = &pool.locality
        {
            notes.add(tier.pools.len() > 1, || Factor::Locality {
                name: locality.name.join("/").trim_matches('/').into(),
                share: tier.share_of(pool),
            });
        }
    }

    fn review_ejections(&self, assignment: &Assignment, notes: &mut Notes, run: &mut Run<'_>) {
        let Some(detector) = &self.detector else {
            return;
        };
        run.call.dice.stand_alone();
        run.pass(detector.gap(assignment.all.len()));
        if detector.release(run.now) {
            self.plans.take();
        }
        let Some(pick) = &mut notes.0 else { return };
        pick.factors
            .extend(assignment.all.iter().filter_map(|endpoint| {
                Some(Factor::Ejected {
                    left: detector.back_at(endpoint)?.saturating_sub(run.now),
                    endpoint: endpoint.address.clone(),
                })
            }));
    }

    fn subset(
        &self,
        assignment: &Assignment,
        choice: Choice<'_>,
        notes: &mut Notes,
    ) -> Option<Labels> {
        let Some(subsets) = &self.subsets else {
            return Some(Labels::default());
        };
        let wanted = choice.labels.cloned().unwrap_or_default();
        let used = subsets.resolve(&wanted, &assignment.all);
        notes.add(true, || Factor::Subset {
            wanted: wanted.words(),
            used: used.as_ref().map(Labels::words),
        });
        used
    }

    fn plan(&self, subset: Labels, assignment: &Assignment) -> Rc<Plan> {
        let mut plans = self.plans.borrow_mut();
        if let Some((_, plan)) = plans.iter().find(|(labels, _)| *labels == subset) {
            return plan.clone();
        }
        let mut rated = Vec::new();
        for endpoint in &assignment.all {
            if self
                .subsets
                .as_ref()
                .is_none_or(|all| all.includes(&subset, endpoint))
            {
                let ejected = self.detector.as_ref().and_then(|it| it.back_at(endpoint));
                rated.push((
                    endpoint.clone(),
                    ejected.map_or(endpoint.health, |_| Health::Unhealthy),
                ));
            }
        }
        let plan = Rc::new(Plan::new(rated, assignment, &self.policy));
        plans.push((subset, plan.clone()));
        plan
    }

    pub fn observe(
        &self,
        endpoint: &Endpoint,
        size: usize,
        result: AttemptResult,
        stats: &Scope,
        run: &mut Run<'_>,
    ) {
        if let Some(detector) = &self.detector
            && (detector.release(run.now) | detector.observe(endpoint, size, result, stats, run))
        {
            self.plans.take();
        }
    }

    /// By the configured health, over all subsets.
    pub fn shares(&self, assignment: &Assignment) -> Vec<(Address, f64)> {
        let rated = assignment.all.iter().map(|it| (it.clone(), it.health));
        let plan = Plan::new(rated.collect(), assignment, &self.policy);
        let mut shares: Vec<_> = assignment
            .all
            .iter()
            .map(|it| (it.address.clone(), 0.0))
            .collect();
        for (tier, load) in plan.tiers.iter().zip(plan.loads) {
            for (endpoint, share) in tier.members() {
                shares[endpoint.index].1 += share * (load as f64 / 100.0);
            }
        }
        shares.retain(|(_, share)| *share > 0.0);
        shares
    }

    /// Whether the endpoint depends on the request's key or on its route's labels.
    pub fn follows_requests(&self) -> bool {
        self.policy.algorithm.hashes() || self.subsets.is_some()
    }
}

/// The hash of the request's key, or else a random one.
fn key(choice: Choice<'_>, notes: &mut Notes, run: &Run<'_>) -> u64 {
    let dice = run.call.dice;
    let hash = choice.affinity.and_then(|(affinity, ip)| {
        let caller = Caller {
            request: choice.request,
            ip,
            dice,
        };
        affinity.hash(caller, &mut |source, value| {
            notes.add(true, || Factor::Key {
                source: source.clone(),
                value: value.into(),
            });
        })
    });
    hash.unwrap_or_else(|| dice.below(u64::MAX, PICK, choice.number.into()))
}
