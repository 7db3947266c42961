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
#[derive(Default)]
struct Sidecar {
    client: Half,
    server: Half,
    stats: Stats,
}

#[derive(Default)]
struct Half {
    translation: Option<Rc<Translation>>,
    running: Option<Result<Rc<Envoy>, Rejected>>,
}

/// By the pod's namespace and name.
#[derive(Default)]
pub(crate) struct Sidecars(RefCell<HashMap<(SmolStr, SmolStr), Sidecar>>);

impl Sidecars {
    /// All of the proxy's configuration.
    pub fn translation(&self, mesh: &Mesh, pod: &Pod) -> Rc<Translation> {
        self.of(pod).client.translation(mesh, pod, Side::Client)
    }

    pub fn running(&self, mesh: &Mesh, pod: &Rc<Pod>, side: Side) -> Result<Rc<Envoy>, Rejected> {
        let sidecar = &mut *self.of(pod);
        let half = match side {
            Side::Client | Side::Gateway => &mut sidecar.client,
            Side::Server => &mut sidecar.server,
        };
        if let Some(running) = &half.running {
            return running.clone();
        }
        let translation = half.translation(mesh, pod, side);
        let identity = pod.identity(mesh.settings());
        let proxy = Proxy::counting_into(sidecar.stats.clone(), &translation.snapshot);
        let proxy = proxy.map(|proxy| proxy.with_certificate(WORKLOAD_CERTIFICATE, &identity));
        let proxy = proxy.map(|proxy| proxy.with_only_secrets(&translation.snapshot.secrets));
        let started = Envoy::started(Some(pod.clone()), translation, proxy);
        half.running.insert(started).clone()
    }

    /// Drops the proxies' state, but not their configuration.
    #[expect(clippy::iter_over_hash_type, reason = "any order will do")]
    pub fn stop(&mut self) {
        for sidecar in self.0.get_mut().values_mut() {
            (sidecar.client.running, sidecar.server.running) = (None, None);
            sidecar.stats = Stats::default();
        }
    }

    fn of(&self, pod: &Pod) -> RefMut<'_, Sidecar> {
        let key = (pod.namespace.clone(), pod.name.clone());
        RefMut::map(self.0.borrow_mut(), |all| all.entry(key).or_default())
    }
}

impl Half {
    fn translation(&mut self, mesh: &Mesh, pod: &Pod, side: Side) -> Rc<Translation> {
        let translate = || match side {
            Side::Client | Side::Gateway => Rc::new(translate::translate(mesh, pod)),
            Side::Server => Rc::new(translate::translate_inbound(mesh, pod)),
        };
        self.translation.get_or_insert_with(translate).clone()
    }
}
