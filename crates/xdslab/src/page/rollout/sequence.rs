//! Who tells whom what during a run, as arrows and in words.

use std::time::Duration;

use source::Order;

use super::clock;
use super::view::{Arrow, Delay, Entry, Lane, Timeline, Wait};
use crate::Scenario;
use crate::explain::words::listed;
use crate::lab::proxy_name;
use crate::rollout::{Actor, Event, Push, Run, XdsType};

/// Of steps, and of pushes. More cannot be told apart.
const MOST: usize = 60;

/// The bottom lane is the sender's proxy. Of the others, only the refusals are told.
pub(super) fn draw(run: &Run, scenario: &Scenario) -> Timeline {
    let mut timeline = Timeline::default();
    let mut delays = scenario
        .rollout
        .as_ref()
        .map(|it| it.delays)
        .unwrap_or_default();
    let (events, pushes) = (run.events(), run.pushes());
    let from = scenario.requests.first().and_then(|it| it.from.as_deref());
    let sender = run.lab().pod(from).ok().filter(|pod| pod.has_proxy());
    let pod = sender.or_else(|| pushes.first()?.pod.clone());
    let is_own = |push: &&Push| push.pod.as_ref().map(|it| it.ip) == pod.as_ref().map(|it| it.ip);
    let own: Vec<&Push> = pushes.iter().filter(is_own).collect();
    let has_istiod = run.istiod_is_up().is_some();
    timeline.lanes = match has_istiod {
        true => [
            "kubectl",
            "istiod",
            pod.as_ref().map_or("proxy", |it| &it.name),
        ],
        false => ["you", "files", "Envoy"],
    }
    .map(str::to_owned);

    let watch = if has_istiod {
        delays.watch
    } else {
        Duration::ZERO
    };
    for event in events.iter().take(MOST) {
        timeline.add_event(event, watch, run.until());
    }
    for (index, push) in own.iter().enumerate().take(MOST) {
        if has_istiod {
            timeline.add_waits(push, &own[..index]);
        }
        timeline.add_push(push);
    }
    let refused = pushes
        .iter()
        .filter(|it| !is_own(it) && !it.rejections.is_empty());
    for push in refused.take(MOST / 10) {
        let mut entry = entry(push);
        entry.text = format!("To {}: {}", proxy_name(push.pod.as_deref()), entry.text);
        timeline.entries.push(entry);
    }
    timeline.entries.order_by(|a, b| a.at.cmp(&b.at));
    timeline.unlisted = events.len().saturating_sub(MOST) + own.len().saturating_sub(MOST);
    for (name, meaning, length) in delays.each().into_iter().filter(|_| has_istiod) {
        let (name, meaning, length) = (name.to_owned(), meaning.to_owned(), *length);
        timeline.delays.push(Delay {
            name,
            meaning,
            length,
        });
    }
    timeline
}

impl Timeline {
    fn add_arrow(
        &mut self,
        from: (Lane, Duration),
        to: (Lane, Duration),
        label: &str,
        failed: bool,
    ) {
        let label = label.to_owned();
        self.arrows.push(Arrow {
            from,
            to,
            label,
            failed,
        });
    }

    fn add_wait(&mut self, lane: Lane, from: Duration, to: Duration, label: &str) {
        let (label, failed) = (label.to_owned(), label == "down");
        self.waits.push(Wait {
            lane,
            from,
            to,
            label,
            failed,
        });
    }

    fn add_event(&mut self, event: &Event, watch: Duration, end: Duration) {
        let (at, title) = (event.at, &event.title);
        let goes_down = event.actor == Actor::Istiod && title.ends_with("down");
        let outage = self.waits.iter_mut().find(|it| it.failed && it.to == end);
        let heard = (Lane::Istiod, at.saturating_add(watch));
        match (event.actor, outage) {
            (Actor::Istiod, None) if goes_down => self.add_wait(Lane::Istiod, at, end, "down"),
            (Actor::Istiod, Some(outage)) if !goes_down => outage.to = at,
            (Actor::Istiod, _) => {}
            (actor, outage) => {
                let label = match actor {
                    Actor::Kubectl if title.starts_with("kubectl delete") => "delete",
                    Actor::Kubectl => "apply",
                    _ if title.ends_with("restarts") => "restart",
                    _ => "pod",
                };
                let is_unheard = outage.is_some();
                self.add_arrow((Lane::Kubectl, at), heard, label, is_unheard);
            }
        }
        let text = match event.details.as_slice() {
            [] => title.clone(),
            [shown @ .., _] if shown.len() >= 8 => format!("{title}: {}; …", shown[..8].join("; ")),
            details => format!("{title}: {}", details.join("; ")),
        };
        self.entries.push(Entry {
            at,
            text,
            failed: goes_down,
        });
    }

    /// What a push waited for: istiod for quiet, or a new cluster for its endpoints.
    fn add_waits(&mut self, push: &Push, earlier: &[&Push]) {
        let last = earlier.last().map(|it| it.sent);
        if let Some(asked) = push.asked {
            self.add_arrow((Lane::Proxy, asked), (Lane::Istiod, push.sent), "", false);
            let clusters = earlier.iter().rfind(|it| it.xds_type == XdsType::Cds);
            let warming = clusters.and_then(|it| it.applied).zip(push.applied);
            if let Some((from, to)) = warming.filter(|_| push.xds_type == XdsType::Eds) {
                self.add_wait(Lane::Proxy, from, to, "warming");
            }
            return;
        }
        let news = self
            .arrows
            .iter()
            .filter(|it| it.from.0 == Lane::Kubectl && !it.failed);
        let heard = news
            .map(|it| it.to.1)
            .rfind(|at| Some(*at) > last && *at < push.sent);
        if let Some(heard) = heard {
            self.add_wait(Lane::Istiod, heard, push.sent, "debounce");
        }
    }

    fn add_push(&mut self, push: &Push) {
        self.entries.push(entry(push));
        let Some(applied) = push.applied else {
            return;
        };
        let (taken, refused) = ((Lane::Proxy, applied), !push.rejections.is_empty());
        let label = format!(
            "{} {}",
            push.xds_type.name(),
            if refused { "✗ NACK" } else { "✓" }
        );
        self.add_arrow((Lane::Istiod, push.sent), taken, &label, refused);
        if let Some(answered) = push.answered.filter(|_| push.pod.is_some()) {
            self.add_arrow(taken, (Lane::Istiod, answered), "", refused);
        }
    }
}

fn entry(push: &Push) -> Entry {
    let what = match push.xds_type {
        XdsType::Cds => "Clusters",
        XdsType::Eds => "Endpoints",
        XdsType::Lds => "Listeners",
        XdsType::Rds => "Routes",
        XdsType::Ecds => "Filters",
        _ => "Secrets",
    };
    let asked = push.asked.map_or(String::new(), |at| {
        format!("asked for at {} and ", clock(at))
    });
    let answer = match (push.rejections.first(), push.applied) {
        (Some(why), _) => format!("rejected (NACK): {}", why.message.trim_end_matches('.')),
        (None, Some(_)) => "accepted (ACK)".to_owned(),
        (None, None) => "never applied".to_owned(),
    };
    let names = Vec::from_iter(push.changed.iter().map(|name| format!("`{name}`")));
    let changed = match names.is_empty() {
        true => "Nothing in it differs.".to_owned(),
        false => format!("It changes {}.", listed(&names)),
    };
    let (kind, version, sent) = (push.xds_type.name(), &push.version, clock(push.sent));
    Entry {
        at: push.applied.unwrap_or(push.sent),
        text: format!(
            "{what} ({kind}) version {version}, {asked}sent at {sent}: {answer}. {changed}"
        ),
        failed: !push.rejections.is_empty(),
    }
}
