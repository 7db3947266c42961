//! Where each secret that a proxy asks for (SDS) comes from, or why it does not come.

use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Resource, Secret};
use smol_str::SmolStr;
use source::Span;

use super::{Mesh, Pod};

/// Displays as a phrase that says what the secret is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Supply {
    /// The pod's own certificate, with this SPIFFE name.
    Workload(SmolStr),
    /// The authority of this trust domain.
    MeshRoot(SmolStr),
    /// A file in the proxy's container, which is taken to be there.
    File(SmolStr),
    /// The input has no Secret at all, so this one is taken to be there.
    Assumed(SecretName),
    Found(SecretName, Span),
    Missing(SecretName, Lack),
}

/// Displays as `NAMESPACE/NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SecretName {
    pub namespace: SmolStr,
    pub name: SmolStr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lack {
    /// Perhaps with another namespace that has a Secret of the name.
    NoSecret {
        elsewhere: Option<SmolStr>,
    },
    Keys(&'static str),
    /// The proxy may not read it.
    OtherNamespace,
}

/// By name.
#[derive(Debug, Default)]
pub(super) struct Secrets(HashMap<SmolStr, Vec<Rc<Resource>>>);

const AUTHORITY_SUFFIX: &str = "-cacert";

impl Secrets {
    pub(super) fn new(resources: &[Rc<Resource>]) -> Self {
        let mut secrets = Secrets::default();
        for resource in resources {
            if matches!(resource.kind, Kind::Secret(_)) {
                let namesakes = secrets.0.entry(resource.meta.name.value.clone());
                namesakes.or_default().push(resource.clone());
            }
        }
        secrets
    }

    fn named(&self, name: &str) -> &[Rc<Resource>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    fn get(&self, namespace: &str, name: &str) -> Option<(&Secret, Span)> {
        self.named(name).iter().find_map(|it| match &it.kind {
            Kind::Secret(secret) if it.meta.namespace == namespace => {
                Some((secret, it.meta.name.span))
            }
            _ => None,
        })
    }
}

impl Mesh {
    /// `name` is as xDS has it, as in `default` or `kubernetes://shop-cert`.
    pub fn supply(&self, proxy: &Pod, name: &str) -> Supply {
        match name {
            "default" => Supply::Workload(proxy.identity(&self.settings)),
            "ROOTCA" => Supply::MeshRoot(self.settings.trust_domain.clone()),
            _ if name.contains("://") => self.credential(&proxy.namespace, name),
            _ => Supply::File(name.split_once(':').map_or(name, |(_, path)| path).into()),
        }
    }

    /// What a proxy in the namespace `reader` gets for a `credentialName`, with or without a scheme.
    pub(crate) fn credential(&self, reader: &str, name: &str) -> Supply {
        let (scheme, path) = name.split_once("://").unwrap_or(("kubernetes", name));
        let (namespace, name) = path.split_once('/').unwrap_or((reader, path));
        let called = |name: &str| SecretName {
            namespace: namespace.into(),
            name: name.into(),
        };
        // An authority is in a Secret of its own, or else beside the certificate.
        let stem = name.strip_suffix(AUTHORITY_SUFFIX);
        let stands_alone = self.secrets.get(namespace, name).is_some();
        let name = stem.filter(|_| !stands_alone).unwrap_or(name);
        if self.secrets.0.is_empty() || !scheme.starts_with("kubernetes") {
            return Supply::Assumed(called(name));
        }
        // A Kubernetes Gateway's references are checked before they get this far.
        if scheme == "kubernetes" && namespace != reader {
            return Supply::Missing(called(name), Lack::OtherNamespace);
        }
        let Some((secret, span)) = self.secrets.get(namespace, name) else {
            let elsewhere = self
                .secrets
                .named(name)
                .first()
                .map(|it| it.meta.namespace.clone());
            return Supply::Missing(called(name), Lack::NoSecret { elsewhere });
        };
        let has = |keys: &[&str]| keys.iter().all(|key| secret.may_have(key));
        let (is_whole, wanted) = match stem {
            Some(_) => (has(&["ca.crt"]) || has(&["cacert"]), "the key `ca.crt`"),
            None => (
                has(&["tls.crt", "tls.key"]) || has(&["cert", "key"]),
                "the keys `tls.crt` and `tls.key`",
            ),
        };
        match is_whole {
            true => Supply::Found(called(name), span),
            false => Supply::Missing(called(name), Lack::Keys(wanted)),
        }
    }
}

impl Supply {
    pub fn is_missing(&self) -> bool {
        matches!(self, Supply::Missing(..))
    }
}

impl fmt::Display for SecretName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.namespace, self.name)
    }
}

impl fmt::Display for Supply {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Supply::Workload(identity) => out.write_str(identity),
            Supply::MeshRoot(domain) => write!(out, "the authority of spiffe://{domain}"),
            Supply::File(path) if path == "system" => out.write_str("the system's authorities"),
            Supply::File(path) => write!(out, "the file {}", path.replace('~', " with ")),
            Supply::Assumed(name) => write!(out, "{name}, which is assumed to exist"),
            Supply::Found(name, _) => write!(out, "the Secret {name}"),
            Supply::Missing(name, Lack::NoSecret { elsewhere: None }) => {
                write!(out, "there is no Secret {name}")
            }
            Supply::Missing(
                name,
                Lack::NoSecret {
                    elsewhere: Some(other),
                },
            ) => write!(
                out,
                "there is no Secret {name}: the one in {other} must move to {}",
                name.namespace
            ),
            Supply::Missing(name, Lack::Keys(keys)) => {
                write!(out, "the Secret {name} needs {keys}")
            }
            Supply::Missing(name, Lack::OtherNamespace) => {
                write!(out, "the Secret {name} is not in the proxy's own namespace")
            }
        }
    }
}
