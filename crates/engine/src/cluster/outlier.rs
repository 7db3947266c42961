//! Outlier detection: ejects an endpoint that keeps failing, and lets it back later.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use smol_str::SmolStr;
use xds::Origin;

use super::Endpoint;
use super::report::{Outlier, Sentence, Streak};
use crate::compile::{Config, Gap};
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::trace::AttemptResult;
use crate::{Event, Purpose};

const ENFORCE: Purpose = Purpose::named("ejection");

/// Each with its field, the default percentage enforced, and its counters: detected and enforced.
const STREAKS: [(Streak, &str, u64, [Counter; 2]); 3] = [
    (
        Streak::Gateway,
        "consecutive_gateway_failure",
        0,
        [Counter::DetectedGateway, Counter::EnforcedGateway],
    ),
    (
        Streak::ServerError,
        "consecutive_5xx",
        100,
        [Counter::Detected5xx, Counter::Enforced5xx],
    ),
    (
        Streak::LocalOrigin,
        "consecutive_local_origin_failure",
        100,
        [Counter::DetectedLocal, Counter::EnforcedLocal],
    ),
];

struct Rule {
    origin: Origin,
    streak: Streak,
    limit: u32,
    enforcing: u64,
    counters: [Counter; 2],
}

/// One endpoint's history.
#[derive(Clone, Copy, Default)]
struct Record {
    streaks: [u32; 3],
    /// Multiplies the ejection time. It grows with each ejection, and falls with each calm sweep.
    offences: u32,
    ejected: bool,
    /// When its last ejection ends.
    back_at: Duration,
}

pub(super) struct Detector {
    rules: [Rule; 3],
    /// Failures to get an answer are counted apart from 5xx answers.
    splits: bool,
    interval: Duration,
    base_time: Duration,
    longest_time: Duration,
    most_percent: u64,
    always_one: bool,
    /// Ejection by rates is not modelled. It needs so many endpoints, and a failure.
    by_rate: Option<(u64, Gap)>,
    has_failed: Cell<bool>,
    next_return: Cell<Option<Duration>>,
    records: RefCell<Vec<Record>>,
}

impl Detector {
    pub fn compile(config: Config<'_>) -> Detector {
        let time = |field, seconds| {
            config
                .duration(field)
                .unwrap_or(Duration::from_secs(seconds))
        };
        let base_time = time("base_ejection_time", 30);
        Detector {
            rules: STREAKS.map(|(streak, field, enforcing, counters)| Rule {
                origin: config.origin_of(field),
                streak,
                limit: config.number(field).unwrap_or(5),
                enforcing: config
                    .number(&["enforcing_", field].concat())
                    .unwrap_or(enforcing),
                counters,
            }),
            splits: config.is_on("split_external_local_origin_errors"),
            interval: time("interval", 10),
            base_time,
            longest_time: time("max_ejection_time", 300).max(base_time),
            most_percent: config.number("max_ejection_percent").unwrap_or(10),
            always_one: config.is_on("always_eject_one_host"),
            by_rate: by_rate(config),
            has_failed: Cell::new(false),
            next_return: Cell::new(None),
            records: RefCell::default(),
        }
    }

    pub fn gap(&self, endpoints: usize) -> Option<&Gap> {
        let (fewest, gap) = self.by_rate.as_ref()?;
        (self.has_failed.get() && endpoints as u64 >= *fewest).then_some(gap)
    }

    /// Moves each record to its endpoint's new place.
    pub fn follow(&self, old: &[Rc<Endpoint>], new: &[Rc<Endpoint>]) {
        let records = self.records.take();
        let mut known: Vec<_> = old.iter().zip(records).collect();
        known.retain(|(_, it)| it.ejected || it.offences > 0 || it.streaks != [0; 3]);
        let record_of = |endpoint: &Rc<Endpoint>| {
            let found = known.iter().find(|(it, _)| it.address == endpoint.address);
            found.map(|(_, record)| *record).unwrap_or_default()
        };
        self.records.replace(new.iter().map(record_of).collect());
    }

    /// When an ejected endpoint returns.
    pub fn back_at(&self, endpoint: &Endpoint) -> Option<Duration> {
        let record = *self.records.borrow().get(endpoint.index)?;
        record.ejected.then_some(record.back_at)
    }

    /// Lets back those whose time is up, and says whether there were any.
    pub fn release(&self, now: Duration) -> bool {
        if self.next_return.get().is_none_or(|next| next > now) {
            return false;
        }
        let mut records = self.records.borrow_mut();
        for record in records
            .iter_mut()
            .filter(|it| it.ejected && it.back_at <= now)
        {
            (record.ejected, record.streaks) = (false, [0; 3]);
        }
        let out = records.iter().filter(|it| it.ejected);
        self.next_return.set(out.map(|it| it.back_at).min());
        true
    }

    /// Counts an attempt on one of `size` endpoints, and says whether that ejected it.
    pub fn observe(
        &self,
        endpoint: &Endpoint,
        size: usize,
        result: AttemptResult,
        stats: &Scope,
        run: &mut Run<'_>,
    ) -> bool {
        run.call.dice.stand_alone();
        let mut records = self.records.borrow_mut();
        records.resize(size, Record::default());
        let Some(mut record) = records
            .get(endpoint.index)
            .copied()
            .filter(|it| !it.ejected)
        else {
            return false;
        };
        for (index, rule) in self.rules.iter().enumerate() {
            let streak = &mut record.streaks[index];
            *streak = self.extend(rule.streak, *streak, result);
            self.has_failed.set(self.has_failed.get() || *streak > 0);
            if rule.limit == 0 || *streak != rule.limit || record.ejected {
                continue;
            }
            *streak = 0;
            let out = records.iter().filter(|it| it.ejected).count() as u64;
            let sentence = self.judge(rule, &mut record, (out, size as u64), stats, run);
            if rule.enforcing > 0 {
                run.note(rule.origin, || {
                    Event::Outlier(Outlier {
                        endpoint: endpoint.address.clone(),
                        streak: rule.streak,
                        count: rule.limit,
                        sentence,
                    })
                });
            }
        }
        records[endpoint.index] = record;
        record.ejected
    }

    /// The length of a streak after one more result.
    fn extend(&self, streak: Streak, length: u32, result: AttemptResult) -> u32 {
        use AttemptResult::{Abandoned, Connected, HandshakeFailed, Refused, Status};
        let longer = length.saturating_add(1);
        match (streak, result) {
            (_, Abandoned) => length,
            (Streak::LocalOrigin, Status(_) | Connected) => 0,
            (Streak::LocalOrigin, _) if !self.splits => 0,
            (Streak::LocalOrigin, Refused | HandshakeFailed) => longer,
            // Connecting ended the streak, and the reset or timeout starts another.
            (Streak::LocalOrigin, _) => 1,
            (Streak::Gateway, Status(502..=504)) | (Streak::ServerError, Status(500..600)) => {
                longer
            }
            (_, Status(_)) => 0,
            _ if self.splits => length,
            (_, Connected) => 0,
            _ => longer,
        }
    }

    fn judge(
        &self,
        rule: &Rule,
        record: &mut Record,
        (out, size): (u64, u64),
        stats: &Scope,
        run: &Run<'_>,
    ) -> Sentence {
        let [detected, enforced] = rule.counters;
        stats.count(detected);
        if (out + 1) * 100 > self.most_percent * size && !(self.always_one && out == 0) {
            stats.count(Counter::EjectionsCapped);
            return Sentence::Capped {
                percent: self.most_percent,
            };
        }
        let draw = u64::from(run.log.attempts) << 2 | rule.streak as u64;
        if run.call.dice.below(100, ENFORCE, draw) >= rule.enforcing {
            return Sentence::Spared {
                percent: rule.enforcing,
            };
        }
        stats.count(enforced);
        stats.count(Counter::Ejections);
        self.eject(record, run.now)
    }

    /// Sweeps come at whole intervals on the clock, so the return is known from the start.
    fn eject(&self, record: &mut Record, now: Duration) -> Sentence {
        let millis = |time: Duration| u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
        let interval = millis(self.interval).max(1);
        let calm_sweeps = millis(now.saturating_sub(record.back_at)) / interval;
        record.offences = u64::from(record.offences).saturating_sub(calm_sweeps) as u32;
        let served = self.base_time.saturating_mul(record.offences);
        if served < self.longest_time.saturating_add(self.base_time) {
            record.offences = record.offences.saturating_add(1);
        }
        let length = self
            .base_time
            .saturating_mul(record.offences)
            .min(self.longest_time);
        let sweep = millis(now.saturating_add(length)).div_ceil(interval);
        let back_at = Duration::from_millis(sweep.saturating_mul(interval));
        (record.ejected, record.back_at) = (true, back_at);
        self.next_return
            .update(|next| Some(next.map_or(back_at, |next| next.min(back_at))));
        Sentence::Ejected {
            length,
            back_in: back_at.saturating_sub(now),
        }
    }
}

fn by_rate(config: Config<'_>) -> Option<(u64, Gap)> {
    let enforced = |field, default| config.int(field).unwrap_or(default) > 0;
    let splits = config.is_on("split_external_local_origin_errors");
    let by_success = enforced("enforcing_success_rate", 100)
        || splits && enforced("enforcing_local_origin_success_rate", 100);
    let by_failure = enforced("enforcing_failure_percentage", 0)
        || splits && enforced("enforcing_failure_percentage_local_origin", 0);
    let fewest = |on: bool, field| on.then(|| config.number(field).unwrap_or(5_u64));
    let fewest = fewest(by_success, "success_rate_minimum_hosts")
        .into_iter()
        .chain(fewest(by_failure, "failure_percentage_minimum_hosts"));
    let what = SmolStr::new_static("ejection by success rate or failure percentage");
    Some((
        fewest.min()?,
        Gap {
            what,
            origin: config.origin,
        },
    ))
}
