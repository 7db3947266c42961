//! Which resources to show.

/// istioctl's filters. Each narrows only the sections that it names, and all that are set must hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filter {
    /// The port of a listener, cluster or endpoint.
    pub port: Option<u16>,
    /// The address of a listener or endpoint.
    pub address: Option<String>,
    /// A listener's type: `HTTP`, `TCP`, `HTTP+TCP` or `UNKNOWN`.
    pub listener_type: Option<String>,
    /// A route configuration's name.
    pub name: Option<String>,
    /// Part of a cluster's name. As in istioctl, it may stand anywhere in the name.
    pub fqdn: Option<String>,
    /// Like `fqdn`.
    pub subset: Option<String>,
    /// Like `fqdn`: `inbound` or `outbound`.
    pub direction: Option<String>,
    /// The name of an endpoint's cluster.
    pub cluster: Option<String>,
    /// An endpoint's health, such as `healthy`.
    pub status: Option<String>,
    /// One row for each listener and route configuration, rather than each filter chain and route.
    pub brief: bool,
}

impl Filter {
    pub(super) fn allows_port(&self, port: i64) -> bool {
        self.port.is_none_or(|wanted| i64::from(wanted) == port)
    }
}

/// Whether nothing is wanted, or just this, in any case.
pub(super) fn allows(wanted: &Option<String>, found: &str) -> bool {
    (wanted.as_ref()).is_none_or(|wanted| wanted.eq_ignore_ascii_case(found))
}
