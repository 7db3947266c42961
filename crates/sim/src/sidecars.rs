//! The running proxies. Each is translated and started when something first needs it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use engine::{Proxy, Rejection};
use smol_str::SmolStr;
use translate::{Mesh, Pod, Translation};

/// The SDS secret that holds a workload's own certificate.
const WORKLOAD_CERTIFICATE: &str = "default";

pub struct Sidecar {
    pub pod: Rc<Pod>,
    pub translation: Rc<Translation>,
    pub proxy: Proxy,
}

/// Envoy would refuse the configuration that this pod gets.
#[derive(Clone, Debug)]
pub struct Rejected {
    pub pod: Rc<Pod>,
    pub reasons: Rc<[Rejection]>,
}

/// A pod's namespace and name.
type Key = (SmolStr, SmolStr);

fn key(pod: &Pod) -> Key {
    (pod.namespace.clone(), pod.name.clone())
}

#[derive(Default)]
pub(crate) struct Sidecars {
    translations: RefCell<BTreeMap<Key, Rc<Translation>>>,
    running: RefCell<BTreeMap<Key, Result<Rc<Sidecar>, Rejected>>>,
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

    pub fn running(&self, mesh: &Mesh, pod: &Rc<Pod>) -> Result<Rc<Sidecar>, Rejected> {
        let mut running = self.running.borrow_mut();
        let slot = running.entry(key(pod));
        slot.or_insert_with(|| self.start(mesh, pod.clone()))
            .clone()
    }

    /// Drops the proxies' state, but not their configuration.
    pub fn stop(&mut self) {
        self.running.get_mut().clear();
    }

    fn start(&self, mesh: &Mesh, pod: Rc<Pod>) -> Result<Rc<Sidecar>, Rejected> {
        let translation = self.translation(mesh, &pod);
        match Proxy::new(&translation.snapshot) {
            Ok(proxy) => Ok(Rc::new(Sidecar {
                proxy: proxy.with_certificate(WORKLOAD_CERTIFICATE, &pod.identity(mesh.settings())),
                translation,
                pod,
            })),
            Err(reasons) => Err(Rejected {
                pod,
                reasons: reasons.into(),
            }),
        }
    }
}
