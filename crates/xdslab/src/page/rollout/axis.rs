//! A time axis that is stretched around events, which last milliseconds in a run of seconds.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use source::Order;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Instants in order, each with its place from 0 to 1. Between two, time runs evenly.
    pub knots: Vec<(Duration, f64)>,
}

impl Axis {
    pub(super) fn around(mut events: Vec<Duration>, end: Duration) -> Axis {
        events.retain(|at| *at < end);
        events.extend([Duration::ZERO, end]);
        events.order_by_key(|at| *at);
        events.dedup();
        let (mut last, mut width) = (Duration::ZERO, 0.0);
        let mut knots = Vec::new();
        for at in events {
            // A longer gap is wider, but not by much, and a quiet stretch is no wider than a debounce.
            let gap = (at - last).min(Duration::from_millis(100));
            width += gap.as_secs_f64().sqrt().sqrt();
            knots.push((at, width));
            last = at;
        }
        for (_, place) in &mut knots {
            *place /= width.max(f64::MIN_POSITIVE);
        }
        Axis { knots }
    }

    pub fn end(&self) -> Duration {
        self.knots.last().map_or(Duration::ZERO, |(at, _)| *at)
    }

    pub fn place(&self, time: Duration) -> f64 {
        let next = self.knots.partition_point(|(at, _)| *at <= time);
        self.stretch(next)
            .map_or(1.0, |[(from, left), (to, right)]| {
                left + (right - left) * (time - from).div_duration_f64(to - from)
            })
    }

    /// To the hundredth of a millisecond, so that it reads well in a link.
    pub fn time(&self, place: f64) -> Duration {
        let place = place.max(0.0);
        let next = self.knots.partition_point(|(_, at)| *at <= place);
        self.stretch(next)
            .map_or(self.end(), |[(from, left), (to, right)]| {
                let passed = (to - from).as_secs_f64() * (place - left) / (right - left);
                from + Duration::from_micros((passed * 1e5).round() as u64 * 10)
            })
    }

    fn stretch(&self, next: usize) -> Option<[(Duration, f64); 2]> {
        Some([
            *self.knots.get(next.checked_sub(1)?)?,
            *self.knots.get(next)?,
        ])
    }

    pub fn event_before(&self, time: Duration) -> Duration {
        let earlier = self.knots.iter().rfind(|(at, _)| *at < time);
        earlier.map_or(Duration::ZERO, |(at, _)| *at)
    }

    pub fn event_after(&self, time: Duration) -> Duration {
        let later = self.knots.iter().find(|(at, _)| *at > time);
        later.map_or(self.end(), |(at, _)| *at)
    }
}

/// In milliseconds, which tell a push's parts apart, until those get long.
pub fn clock(time: Duration) -> String {
    let hundredths = (time.as_micros() / 10) as u64;
    match hundredths % 100_000 {
        0 if hundredths > 0 => format!("{} s", hundredths / 100_000),
        _ => format!("{} ms", hundredths as f64 / 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_window_gets_room_and_places_lead_back_to_their_times() {
        let ms = Duration::from_millis;
        let axis = Axis::around([628, 500, 600, 600, 9000].map(ms).to_vec(), ms(5000));
        assert!(axis.place(ms(628)) - axis.place(ms(600)) > 0.15);
        for time in [0, 1, 499, 600, 613, 4999, 5000].map(ms) {
            assert_eq!(axis.time(axis.place(time)), time);
        }
        assert_eq!(axis.event_after(ms(500)), ms(600));
        assert_eq!(axis.event_before(ms(500)), ms(0));
        assert_eq!(Axis::around(Vec::new(), ms(0)).time(0.5), ms(0));
    }
}
