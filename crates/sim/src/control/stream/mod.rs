//! One proxy's ADS stream: messages keep their order, and each takes its time.

mod client;
mod server;

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use engine::Proxy;
use foldhash::HashSet;
use smol_str::SmolStr;
use translate::{Mesh, Pod, Translation};
use xds::{Node, Snapshot};

use super::istiod::{Broadcast, Edition, Istiod};
use super::{Delays, Push, XdsType};
use crate::sidecars::WORKLOAD_CERTIFICATE;
use crate::{Envoy, Rejected};

pub(super) struct Stream {
    pub pod: Rc<Pod>,
    pub pushes: Vec<Push>,
    /// Its pod waits for it to be configured.
    pub is_starting: bool,
    pub has_ended: bool,
    delays: Delays,
    now: Duration,
    /// In the order of their times, and then of their making.
    agenda: VecDeque<(Duration, Task)>,
    /// How much of istiod's history it has lived through.
    seen: usize,
    client: client::Client,
    server: server::Server,
}

enum Task {
    /// The proxy's connection reaches istiod.
    Connect,
    /// The proxy asks for what it awaits.
    Ask(XdsType),
    /// That request reaches istiod.
    Hear(Wish),
    Serve(Wish),
    /// The push at this place takes effect, or does not.
    Apply(usize, Vec<Node>, Rc<Translation>),
    /// Its ACK or NACK reaches istiod.
    Answer(usize),
}

/// A proxy's request.
struct Wish {
    xds_type: XdsType,
    names: Vec<SmolStr>,
    made: Duration,
}

type Names = HashSet<SmolStr>;

impl Stream {
    /// The stream of a proxy that got its configuration before the clock began.
    pub fn settled(pod: &Rc<Pod>, istiod: &Istiod) -> Result<Stream, Rejected> {
        let mut stream = Stream::new(pod, &istiod.first.mesh, &istiod.first, Duration::ZERO)?;
        stream.after(Duration::ZERO, Task::Connect);
        while let Some((_, task)) = stream.agenda.pop_front() {
            stream.perform(task);
        }
        // A wait for a secret that does not exist has long timed out.
        stream.client.tick(Duration::from_secs(3600));
        stream.pushes.clear();
        stream.delays = istiod.delays;
        Ok(stream)
    }

    /// The stream of a proxy that starts now, with nothing but its bootstrap.
    pub fn starting(
        pod: &Rc<Pod>,
        mesh: &Mesh,
        istiod: &Istiod,
        now: Duration,
    ) -> Result<Stream, Rejected> {
        let mut stream = Stream::new(pod, mesh, &istiod.latest, now)?;
        stream.delays = istiod.delays;
        (stream.seen, stream.is_starting) = (istiod.history.len(), true);
        if istiod.is_up {
            stream.after(stream.delays.network, Task::Connect);
        }
        Ok(stream)
    }

    fn new(
        pod: &Rc<Pod>,
        mesh: &Mesh,
        edition: &Edition,
        now: Duration,
    ) -> Result<Stream, Rejected> {
        let bare = Snapshot {
            bootstrap: translate::translate_inbound(mesh, pod).snapshot.bootstrap,
            ..Snapshot::default()
        };
        let proxy = Proxy::new(&bare).map_err(|reasons| Rejected {
            pod: Some(pod.clone()),
            reasons: reasons.into(),
        })?;
        let proxy = proxy.with_certificate(WORKLOAD_CERTIFICATE, &pod.identity(mesh.settings()));
        Ok(Stream {
            pod: pod.clone(),
            pushes: Vec::new(),
            is_starting: false,
            has_ended: false,
            delays: Delays::default(),
            now,
            agenda: VecDeque::new(),
            seen: 0,
            client: client::Client::new(proxy.with_only_secrets(&[]).starting(now)),
            server: server::Server::new(edition.clone()),
        })
    }

    pub fn end(&mut self) {
        self.disconnect();
        self.agenda.clear();
        (self.has_ended, self.is_starting) = (true, false);
    }

    pub fn next_event(&self, istiod: &Istiod) -> Option<Duration> {
        let broadcast = istiod.history.get(self.seen).map(|(at, _)| *at);
        let task = self.agenda.front().map(|(at, _)| *at);
        let next = broadcast.into_iter().chain(task).min();
        next.filter(|_| !self.has_ended)
    }

    pub fn advance_to(&mut self, time: Duration, istiod: &Istiod) {
        while let Some(next) = self.next_event(istiod).filter(|next| *next <= time) {
            self.pass_time_to(next);
            if let Some((_, broadcast)) = istiod.history.get(self.seen).filter(|it| it.0 == next) {
                self.seen += 1;
                self.follow(broadcast);
            } else if let Some((_, task)) = self.agenda.pop_front() {
                self.perform(task);
            }
        }
        self.pass_time_to(time);
    }

    fn pass_time_to(&mut self, time: Duration) {
        self.now = time;
        self.client.tick(time);
    }

    fn follow(&mut self, broadcast: &Broadcast) {
        match broadcast {
            Broadcast::Push(edition, kinds) => self.push(edition, kinds),
            Broadcast::Down => self.disconnect(),
            Broadcast::Up(edition) => {
                self.server.edition = edition.clone();
                self.after(self.delays.reconnect, Task::Connect);
            }
        }
    }

    fn perform(&mut self, task: Task) {
        match task {
            Task::Connect => self.connect(),
            Task::Ask(xds_type) => self.ask(xds_type),
            Task::Hear(wish) => self.hear(wish),
            Task::Serve(wish) => self.serve(&wish),
            Task::Apply(place, resources, source) => self.apply(place, resources, source),
            Task::Answer(place) => self.take_answer(place),
        }
    }

    /// What istiod has already sent still arrives.
    fn disconnect(&mut self) {
        self.server.is_connected = false;
        self.client.forget_requests();
        let agenda = &mut self.agenda;
        agenda.retain(|(_, task)| matches!(task, Task::Apply(..)));
    }

    fn after(&mut self, delay: Duration, task: Task) {
        let due = self.now.saturating_add(delay);
        let place = self.agenda.partition_point(|(at, _)| *at <= due);
        self.agenda.insert(place, (due, task));
    }

    pub fn envoy(&mut self) -> Rc<Envoy> {
        self.client.envoy(&self.pod)
    }
}
