//! The state of one call on its way through a proxy.

use std::time::Duration;

use xds::Origin;

use crate::access_log::Visit;
use crate::compile::Gap;
use crate::metadata::Metadata;
use crate::proxy::Resources;
use crate::{Answer, Call, Dispatch, Event, Handled, Log, Purpose, Reply, Step, Upstream};

pub(crate) const NEXT_HOP: Purpose = Purpose::named("next hop");

pub(crate) struct Run<'a> {
    pub call: Call<'a>,
    pub resources: &'a Resources,
    pub upstream: &'a mut dyn Upstream,
    pub now: Duration,
    pub log: Log,
    /// Kept only if the call is traced.
    pub visit: Option<Box<Visit>>,
    pub metadata: Metadata,
    uncertain: bool,
    trace: Vec<Step>,
}

impl<'a> Run<'a> {
    pub fn new(call: Call<'a>, resources: &'a Resources, upstream: &'a mut dyn Upstream) -> Self {
        Run {
            call,
            resources,
            upstream,
            now: call.now,
            log: Log::default(),
            visit: None,
            metadata: Metadata::default(),
            uncertain: false,
            trace: Vec::new(),
        }
    }

    /// Adds a step, which is built only if the call is traced.
    pub fn note(&mut self, origin: Origin, event: impl FnOnce() -> Event) {
        if self.call.trace {
            let event = event();
            self.trace.push(Step { origin, event });
        }
    }

    /// Takes back the choice of a route, which is about to be made again.
    pub fn forget_route(&mut self) {
        (self.log.route, self.log.cluster) = (None, None);
        self.trace.retain(|step| {
            !matches!(
                step.event,
                Event::VirtualHost { .. } | Event::Route { .. } | Event::Split { .. }
            )
        });
    }

    /// The call goes past things that are not modelled.
    pub fn pass<'g>(&mut self, gaps: impl IntoIterator<Item = &'g Gap>) {
        for Gap { what, origin } in gaps {
            self.uncertain = true;
            self.note(*origin, || Event::Unmodelled { what: what.clone() });
        }
    }

    /// Sends and waits: the clock moves to the answer, or to the deadline if that comes first.
    pub fn send(&mut self, dispatch: Dispatch<'_>) -> Reply {
        let Answer { reply, ended } = self.upstream.send(dispatch);
        let cut = dispatch.deadline.filter(|deadline| ended > *deadline);
        self.now = cut.unwrap_or(ended).max(self.now);
        if cut.is_some() {
            Reply::TimedOut
        } else {
            reply
        }
    }

    pub fn finish(self, reply: Reply) -> Handled {
        let ended = self.now;
        Handled {
            answer: Answer { reply, ended },
            log: self.log,
            uncertain: self.uncertain,
            trace: self.trace,
            visit: self.visit,
        }
    }
}
