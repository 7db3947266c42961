//! How attempts are shared out among priorities, localities and endpoints, given their health.

use std::cell::OnceCell;
use std::rc::Rc;

use source::Order;

use super::assignment::{Health, Locality};
use super::policy::Policy;
use super::report::Algorithm;
use super::rotation::Rotation;
use super::table::{Member, Table};
use super::{Assignment, Endpoint};

/// An endpoint with its health, ejections counted.
pub(super) type Rated = (Rc<Endpoint>, Health);

/// Endpoints that the algorithm chooses among.
pub(super) struct Pool {
    /// `None` if localities make no difference.
    pub locality: Option<Rc<Locality>>,
    pub weight: f64,
    pub endpoints: Vec<Rc<Endpoint>>,
    pub uneven: bool,
    pub rotation: Rotation,
}

impl Pool {
    fn new(endpoints: Vec<Rc<Endpoint>>, policy: &Policy) -> Pool {
        let differ = endpoints
            .windows(2)
            .any(|pair| pair[0].weight != pair[1].weight);
        Pool {
            locality: None,
            weight: 1.0,
            uneven: differ && policy.algorithm != Algorithm::Random,
            endpoints,
            rotation: Rotation::default(),
        }
    }

    fn weight_of(&self, endpoint: &Endpoint) -> f64 {
        if self.uneven {
            endpoint.weight.into()
        } else {
            1.0
        }
    }
}

/// The healthy endpoints of one priority, or its degraded ones.
pub(super) struct Tier {
    pub priority: u32,
    pub degraded: bool,
    /// How many endpoints the priority has, and how many of them are healthy or degraded.
    pub size: usize,
    pub available: usize,
    pub panics: bool,
    /// The percentage of all attempts that it could take.
    capacity: u64,
    pub pools: Vec<Pool>,
    pub rotation: Rotation,
    table: OnceCell<Table>,
}

impl Tier {
    /// `level` is all of one priority's endpoints.
    fn new(level: &[Rated], health: Health, assignment: &Assignment) -> Tier {
        let (mut own, mut whole) = (0_u64, 0);
        for (endpoint, rating) in level {
            let weight = if assignment.weighs_health {
                endpoint.weight.into()
            } else {
                1
            };
            own += if *rating == health { weight } else { 0 };
            whole += weight;
        }
        let stretched = own.saturating_mul(assignment.overprovisioning.into());
        Tier {
            priority: level.first().map_or(0, |first| first.0.priority),
            degraded: health == Health::Degraded,
            size: level.len(),
            available: level.iter().filter(|it| it.1 != Health::Unhealthy).count(),
            panics: false,
            capacity: (stretched / whole.max(1)).min(100),
            pools: Vec::new(),
            rotation: Rotation::default(),
            table: OnceCell::new(),
        }
    }

    fn fill(&mut self, level: &[Rated], overprovisioning: u32, policy: &Policy) {
        let hashes = policy.algorithm.hashes();
        // Hash tables never hold degraded endpoints, short of panic.
        let wanted = if self.degraded && !hashes {
            Health::Degraded
        } else {
            Health::Healthy
        };
        let panics = self.panics;
        let serving = |group: &[Rated]| {
            let serves = |it: &&Rated| {
                if panics {
                    !policy.fails_on_panic
                } else {
                    it.1 == wanted
                }
            };
            Pool::new(
                group.iter().filter(serves).map(|it| it.0.clone()).collect(),
                policy,
            )
        };
        if policy.weighs_localities && (hashes || !panics) {
            let mut level = level.to_vec();
            level.order_by(|a, b| a.0.locality.name.cmp(&b.0.locality.name));
            for group in level.chunk_by(|a, b| a.0.locality.name == b.0.locality.name) {
                let (mut pool, locality) = (serving(group), group[0].0.locality.clone());
                let usable = pool.endpoints.len() as f64 / group.len() as f64;
                let stretched = (usable * f64::from(overprovisioning) / 100.0).min(1.0);
                // A hash table keeps a locality's whole weight while it has any endpoint.
                let kept = if hashes { usable.ceil() } else { stretched };
                pool.weight = f64::from(locality.weight) * kept;
                pool.locality = Some(locality);
                self.pools.extend((pool.weight > 0.0).then_some(pool));
            }
        }
        if self.pools.is_empty() {
            self.pools.push(serving(level));
        }
    }

    pub fn share_of(&self, pool: &Pool) -> f64 {
        pool.weight / self.pools.iter().map(|pool| pool.weight).sum::<f64>()
    }

    /// Each endpoint's share of the tier's attempts.
    pub fn members(&self) -> Vec<Member> {
        let mut members = Vec::new();
        for pool in &self.pools {
            let total: f64 = pool.endpoints.iter().map(|it| pool.weight_of(it)).sum();
            let share = self.share_of(pool);
            for endpoint in &pool.endpoints {
                // Equal weights count too, since rounding decides a ring's size.
                let scale = f64::from(endpoint.weight) / pool.weight_of(endpoint);
                let part = f64::from(endpoint.weight) * share / (total * scale);
                members.push((endpoint.clone(), part));
            }
        }
        members
    }

    /// Built on first use, since most clusters of a mesh never get a request.
    pub fn table(&self, policy: &Policy) -> &Table {
        self.table
            .get_or_init(|| Table::build(self.members(), policy))
    }
}

pub(super) struct Plan {
    /// In the order in which they fill up: the healthy by priority, then the degraded.
    pub tiers: Vec<Tier>,
    /// The percentage of attempts that each tier takes.
    pub loads: Vec<u64>,
}

impl Plan {
    pub fn new(mut endpoints: Vec<Rated>, assignment: &Assignment, policy: &Policy) -> Plan {
        endpoints.order_by(|a, b| a.0.priority.cmp(&b.0.priority));
        let levels = || endpoints.chunk_by(|a, b| a.0.priority == b.0.priority);
        let mut tiers = Vec::new();
        for health in [Health::Healthy, Health::Degraded] {
            tiers.extend(levels().map(|level| Tier::new(level, health, assignment)));
        }
        let short = tiers.iter().map(|tier| tier.capacity).sum::<u64>() < 100;
        for (tier, level) in tiers.iter_mut().zip(levels().chain(levels())) {
            let percent = tier.available as u64 * 100 / tier.size as u64;
            tier.panics = short && percent < policy.panic_threshold;
            tier.fill(level, assignment.overprovisioning, policy);
        }
        let loads = if tiers.iter().all(|tier| tier.panics) {
            let size = |tier: &Tier| if tier.degraded { 0 } else { tier.size as u64 };
            share_out(&tiers, &size, endpoints.len() as u64)
        } else {
            by_capacity(&tiers, &[])
        };
        Plan { tiers, loads }
    }

    /// The loads for a retry that keeps off the priorities tried, brought up to date after
    /// `every` attempts. Once none is left, all are open again.
    pub fn loads_avoiding(&self, tried: &[Rc<Endpoint>], every: usize) -> Option<Vec<u64>> {
        let (mut since, mut loads) = (0, None);
        for end in (1..=tried.len().checked_div(every)?).map(|update| update * every) {
            let rest = by_capacity(&self.tiers, &tried[since..end]);
            loads = rest.iter().any(|load| *load > 0).then_some(rest);
            if loads.is_none() {
                since = end;
            }
        }
        loads
    }
}

fn by_capacity(tiers: &[Tier], avoided: &[Rc<Endpoint>]) -> Vec<u64> {
    let capacity = |tier: &Tier| {
        let open = avoided.iter().all(|it| it.priority != tier.priority);
        if open { tier.capacity } else { 0 }
    };
    share_out(
        tiers,
        &capacity,
        tiers.iter().map(capacity).sum::<u64>().min(100),
    )
}

/// Deals out 100 in order, to each tier its `claim` out of `whole`. The first claimant gets what
/// rounding leaves over.
fn share_out(tiers: &[Tier], claim: &dyn Fn(&Tier) -> u64, whole: u64) -> Vec<u64> {
    let (mut loads, mut left) = (Vec::new(), 100);
    for tier in tiers {
        let load = (claim(tier) * 100 / whole.max(1)).min(left);
        loads.push(load);
        left -= load;
    }
    if let Some(first) = tiers.iter().position(|tier| claim(tier) > 0) {
        loads[first] += left;
    }
    loads
}
