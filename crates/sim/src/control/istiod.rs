//! When istiod pushes: it hears of changes, waits for quiet, and may be down.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use translate::Mesh;

use super::Delays;

/// The cluster as istiod knew it at one push.
#[derive(Clone)]
pub(super) struct Edition {
    pub mesh: Rc<Mesh>,
    pub version: u64,
}

/// What istiod does to all streams at once.
pub(super) enum Broadcast {
    /// With the kinds of the resources that have changed.
    Push(Edition, Vec<&'static str>),
    Down,
    Up(Edition),
}

struct News {
    heard: Duration,
    mesh: Rc<Mesh>,
    kinds: Vec<&'static str>,
}

pub(super) struct Istiod {
    pub delays: Delays,
    pub first: Edition,
    pub latest: Edition,
    pub is_up: bool,
    /// Kept, so that a proxy need not be simulated until something looks at it.
    pub history: Vec<(Duration, Broadcast)>,
    /// The changes that no push has covered yet, oldest first.
    news: VecDeque<News>,
}

impl Istiod {
    pub fn new(mesh: Rc<Mesh>, delays: Delays) -> Istiod {
        let first = Edition { mesh, version: 1 };
        Istiod {
            delays,
            latest: first.clone(),
            first,
            is_up: true,
            history: Vec::new(),
            news: VecDeque::new(),
        }
    }

    pub fn notify(&mut self, now: Duration, mesh: Rc<Mesh>, kinds: Vec<&'static str>) {
        if self.is_up {
            let heard = now.saturating_add(self.delays.watch);
            self.news.push_back(News { heard, mesh, kinds });
        }
    }

    /// When the next push is due, unless more changes come first.
    pub fn next_push(&self) -> Option<Duration> {
        let first = self.news.front()?.heard;
        let mut quiet = first;
        for news in &self.news {
            if news.heard <= quiet {
                quiet = news.heard.saturating_add(self.delays.debounce);
            }
        }
        Some(quiet.min(first.saturating_add(self.delays.debounce_max)))
    }

    pub fn push_if_due(&mut self, now: Duration) {
        if self.next_push().is_none_or(|due| due > now) {
            return;
        }
        let mut kinds = Vec::new();
        let heard = self.news.iter().take_while(|it| it.heard <= now).count();
        for news in self.news.drain(..heard) {
            self.latest.mesh = news.mesh;
            kinds.extend(news.kinds);
        }
        self.latest.version += 1;
        kinds.dedup();
        let push = Broadcast::Push(self.latest.clone(), kinds);
        self.history.push((now, push));
    }

    pub fn go_down(&mut self, now: Duration) {
        if std::mem::replace(&mut self.is_up, false) {
            self.news.clear();
            self.history.push((now, Broadcast::Down));
        }
    }

    /// It reads the whole cluster before it takes connections.
    pub fn come_up(&mut self, now: Duration, mesh: Rc<Mesh>) {
        if !std::mem::replace(&mut self.is_up, true) {
            let version = self.latest.version + 1;
            self.latest = Edition { mesh, version };
            self.history.push((now, Broadcast::Up(self.latest.clone())));
        }
    }
}
