//! Simulates an order.

use std::time::Duration;

use super::plan::Plan;
use super::probe::Probe;
use crate::{Delays, File, Rollout, Scenario};

/// A window may be over in a millisecond, which few requests would meet. A proxy that takes this
/// long over each update has the same windows, and none is shorter than this.
const SLOW_APPLY: Duration = Duration::from_millis(10);

/// How many requests the rarest cluster should get in the shortest window.
const HITS: f64 = 10.0;

pub(super) struct Bench<'a> {
    /// Has the old version and what is assumed as its baseline, so that every trial runs in one cluster.
    pub start: Scenario,
    pub probes: &'a [Probe],
}

impl Bench<'_> {
    /// A sentence for each probe that the plan fails, up to `enough` of them.
    pub fn failures(&self, plan: &Plan, enough: usize) -> Result<Vec<String>, String> {
        let delays = Delays {
            watch: Duration::from_millis(1),
            debounce: Duration::from_millis(1),
            apply: SLOW_APPLY,
            ..Delays::default()
        };
        let (steps, until) = plan.schedule(SLOW_APPLY, settling_time(delays));
        let mut scenario = self.start.clone();
        scenario.files.clone_from(&plan.files);
        let mut failures = Vec::new();
        for probe in self.probes {
            let wanted = HITS / SLOW_APPLY.as_secs_f64() * 100.0 / probe.rarest;
            let most = (Rollout::MAX_REQUESTS - 1) as f64 / until.as_secs_f64();
            let (rate, steps) = (wanted.min(most) as u64, steps.clone());
            scenario.rollout = Some(Rollout {
                rate,
                until,
                delays,
                steps,
            });
            scenario.requests = vec![probe.request.clone()];
            failures.extend(probe.blame(&super::rolled_out(&scenario)?));
            if failures.len() >= enough {
                break;
            }
        }
        Ok(failures)
    }
}

/// The plan as a scenario to watch, with the delays of the `original`.
pub(super) fn to_watch(
    plan: &Plan,
    probes: &[Probe],
    old: Vec<File>,
    original: &Scenario,
) -> Scenario {
    let mut rollout = Rollout::default();
    if let Some(own) = &original.rollout {
        rollout.delays = own.delays;
    }
    let pause = Duration::from_millis(500);
    (rollout.steps, rollout.until) = plan.schedule(pause, settling_time(rollout.delays).max(pause));
    let most = (Rollout::MAX_REQUESTS - 1) as f64 / rollout.until.as_secs_f64();
    rollout.rate = rollout.rate.min(most as u64).max(1);
    let mut scenario = around(original, old);
    scenario.title = "A safe order".to_owned();
    scenario.files.clone_from(&plan.files);
    scenario.requests = probes.iter().map(|it| it.request.clone()).collect();
    scenario.rollout = Some(rollout);
    scenario
}

/// The sender, apps and dice of `original`, with this baseline and nothing else.
pub(super) fn around(original: &Scenario, baseline: Vec<File>) -> Scenario {
    let mut scenario = Scenario::default();
    (scenario.seed, scenario.assume) = (original.seed, original.assume);
    scenario.from.clone_from(&original.from);
    scenario.upstreams.clone_from(&original.upstreams);
    scenario.baseline = baseline;
    scenario
}

/// A push, and the rounds in which new clusters and listeners ask for what they lack.
fn settling_time(delays: Delays) -> Duration {
    let Delays {
        watch,
        debounce,
        network,
        apply,
        warming,
        ..
    } = delays;
    let parts = [
        (watch, 1),
        (debounce, 1),
        (network, 6),
        (apply, 10),
        (warming, 2),
    ];
    let add = |sum: Duration, (delay, times): (Duration, u32)| {
        sum.saturating_add(delay.saturating_mul(times))
    };
    parts.into_iter().fold(Duration::ZERO, add)
}
