//! The running proxies. Each is translated and started when something first needs it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use engine::{Proxy, Rejection};
use smol_str::SmolStr;
use translate::{Mesh, Pod, Translation};

/// The SDS secret that holds a workload's own certificate.
const WORKLOAD_CERTIFICATE: &str = "default";

/// A running proxy.
pub struct Envoy {
    /// `None` for a [`Standalone`](crate::Standalone) one.
    pub pod: Option<Rc<Pod>>,
    pub translation: Rc<Translation>,
    pub proxy: Proxy,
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
                proxy,
            })),
            Err(reasons) => Err(Rejected {
                pod,
                reasons: reasons.into(),
            }),
        }
    }
}

/// A pod's namespace and name.
type Key = (SmolStr, SmolStr);

fn key(pod: &Pod) -> Key {
    (pod.namespace.clone(), pod.name.clone())
}

#[derive(Default)]
pub(crate) struct Sidecars {
    translations: RefCell<HashMap<Key, Rc<Translation>>>,
    running: RefCell<HashMap<Key, Result<Rc<Envoy>, Rejected>>>,
}

impl Sidecars {
    pub fn translation(&self, mesh: &Mesh, pod: &Pod) -> Rc<Translation> {
        let translate = || Rc::new(translate::translate(mesh, pod));
        let mut translations = self.translations.borrow_mut();
        translations
            .entry(key(pod))
            .or_insert_with(translate)
            .clone()
    }

    pub fn running(&self, mesh: &Mesh, pod: &Rc<Pod>) -> Result<Rc<Envoy>, Rejected> {
        let mut running = self.running.borrow_mut();
        let slot = running.entry(key(pod));
        slot.or_insert_with(|| self.start(mesh, pod.clone()))
            .clone()
    }

    /// Drops the proxies' state, but not their configuration.
    pub fn stop(&mut self) {
        self.running.get_mut().clear();
    }

    fn start(&self, mesh: &Mesh, pod: Rc<Pod>) -> Result<Rc<Envoy>, Rejected> {
        let translation = self.translation(mesh, &pod);
        let identity = pod.identity(mesh.settings());
        let proxy = Proxy::new(&translation.snapshot);
        let proxy = proxy.map(|proxy| proxy.with_certificate(WORKLOAD_CERTIFICATE, &identity));
        Envoy::started(Some(pod), translation, proxy)
    }
}
