//! The running proxies. Each is translated and started when something first needs it.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use engine::{Proxy, Rejection, Stats};
use foldhash::HashMap;
use smol_str::SmolStr;
use translate::{Mesh, Pod, Translation};

/// The SDS secret that holds a workload's own certificate.
pub(crate) const WORKLOAD_CERTIFICATE: &str = "default";

/// A running proxy.
pub struct Envoy {
    /// `None` for a [`Standalone`](crate::Standalone) one.
    pub pod: Option<Rc<Pod>>,
    pub translation: Rc<Translation>,
    /// During a rollout, it outlives the `translation` that describes it.
    pub proxy: Rc<Proxy>,
}

/// Envoy would refuse the configuration that a proxy gets.
#[derive(Clone, Debug)]
pub struct Rejected {
    pub pod: Option<Rc<Pod>>,
    pub reasons: Rc<[Rejection]>,
}

impl Envoy {
    pub(crate) fn started(
        pod: Option<Rc<Pod>>,
        translation: Rc<Translation>,
        proxy: Result<Proxy, Vec<Rejection>>,
    ) -> Result<Rc<Envoy>, Rejected> {
        match proxy {
            Ok(proxy) => Ok(Rc::new(Envoy {
                pod,
                translation,
                proxy: Rc::new(proxy),
            })),
            Err(reasons) => Err(Rejected {
                pod,
                reasons: reasons.into(),
            }),
        }
    }
}

/// The job that a proxy does for a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// It takes what its own app sends.
    Client,
    /// It takes what is sent to its own app.
    Server,
    /// It has no app, and takes what is sent to its listeners.
    Gateway,
}

/// Each side runs by itself, so that a pod which only serves costs nothing for the rest of the mesh.
#[derive(Clone, Default)]
struct Sidecar {
    client: Half,
    /// The client's side with only the services in the spotlight.
    excerpt: Half,
    server: Half,
    stats: Stats,
}

#[derive(Clone, Default)]
struct Half {
    translation: Option<Rc<Translation>>,
    running: Option<Result<Rc<Envoy>, Rejected>>,
}

#[derive(Clone, Default)]
pub(crate) struct Sidecars {
    /// By the pod's namespace and name.
    all: RefCell<HashMap<(SmolStr, SmolStr), Sidecar>>,
    /// With one, proxies need serve only the services with these hosts.
    pub spotlight: Option<Vec<SmolStr>>,
}

impl Sidecars {
    /// The proxy's configuration, as far as it runs.
    pub fn translation(&self, mesh: &Mesh, pod: &Pod) -> Rc<Translation> {
        let translate = || self.translate(mesh, pod, Side::Client);
        self.half(&mut self.of(pod), Side::Client)
            .translation(&translate)
    }

    pub fn whole_translation(&self, mesh: &Mesh, pod: &Pod) -> Rc<Translation> {
        self.of(pod)
            .client
            .translation(&|| translate::translate(mesh, pod))
    }

    /// Returns whether it has moved, and so has stopped the proxies.
    #[expect(clippy::iter_over_hash_type, reason = "any order will do")]
    pub fn move_spotlight(&mut self, hosts: Option<Vec<SmolStr>>) -> bool {
        let moves = self.spotlight != hosts;
        if moves {
            self.spotlight = hosts;
            self.stop();
            for sidecar in self.all.get_mut().values_mut() {
                sidecar.excerpt = Half::default();
            }
        }
        moves
    }

    fn half<'a>(&self, sidecar: &'a mut Sidecar, side: Side) -> &'a mut Half {
        match (side, &self.spotlight) {
            (Side::Server, _) => &mut sidecar.server,
            (_, Some(_)) => &mut sidecar.excerpt,
            (_, None) => &mut sidecar.client,
        }
    }

    fn translate(&self, mesh: &Mesh, pod: &Pod, side: Side) -> Translation {
        match (side, &self.spotlight) {
            (Side::Server, _) => translate::translate_inbound(mesh, pod),
            (_, Some(hosts)) => translate::translate_around(mesh, pod, hosts),
            (_, None) => translate::translate(mesh, pod),
        }
    }

    pub fn running(&self, mesh: &Mesh, pod: &Rc<Pod>, side: Side) -> Result<Rc<Envoy>, Rejected> {
        let sidecar = &mut *self.of(pod);
        if let Some(running) = &self.half(sidecar, side).running {
            return running.clone();
        }
        let stats = sidecar.stats.clone();
        let half = self.half(sidecar, side);
        let translation = half.translation(&|| self.translate(mesh, pod, side));
        let identity = pod.identity(mesh.settings());
        let proxy = Proxy::counting_into(stats, &translation.snapshot);
        let proxy = proxy.map(|proxy| proxy.with_certificate(WORKLOAD_CERTIFICATE, &identity));
        let proxy = proxy.map(|proxy| proxy.with_only_secrets(&translation.snapshot.secrets));
        let started = Envoy::started(Some(pod.clone()), translation, proxy);
        half.running.insert(started).clone()
    }

    /// Drops the proxies' state, but not their configuration.
    #[expect(clippy::iter_over_hash_type, reason = "any order will do")]
    pub fn stop(&mut self) {
        for sidecar in self.all.get_mut().values_mut() {
            for half in [
                &mut sidecar.client,
                &mut sidecar.excerpt,
                &mut sidecar.server,
            ] {
                half.running = None;
            }
            sidecar.stats = Stats::default();
        }
    }

    fn of(&self, pod: &Pod) -> RefMut<'_, Sidecar> {
        let key = (pod.namespace.clone(), pod.name.clone());
        RefMut::map(self.all.borrow_mut(), |all| all.entry(key).or_default())
    }
}

impl Half {
    fn translation(&mut self, translate: &dyn Fn() -> Translation) -> Rc<Translation> {
        let translate = || Rc::new(translate());
        self.translation.get_or_insert_with(translate).clone()
    }
}
