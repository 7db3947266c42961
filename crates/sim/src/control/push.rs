//! One update on its way to a proxy, and the answer to it.

use std::rc::Rc;
use std::time::Duration;

use engine::Rejection;
use smol_str::SmolStr;
use translate::Pod;

use super::XdsType;

#[derive(Clone, Debug)]
pub struct Push {
    /// `None` for a standalone proxy.
    pub pod: Option<Rc<Pod>>,
    pub xds_type: XdsType,
    pub version: SmolStr,
    /// The names of the resources in it that differ from those sent before, or are left out.
    pub changed: Vec<SmolStr>,
    /// When the proxy asked for it. `None` if it came unasked.
    pub asked: Option<Duration>,
    pub sent: Duration,
    /// When the proxy took or refused it.
    pub applied: Option<Duration>,
    /// When its ACK or NACK was back.
    pub answered: Option<Duration>,
    /// Why the proxy refused it. Empty for an ACK.
    pub rejections: Vec<Rejection>,
}

impl Push {
    /// `None` while it is on its way.
    pub fn accepted(&self) -> Option<bool> {
        self.applied.map(|_| self.rejections.is_empty())
    }
}

/// The names of the resources that are new, different or gone.
pub(super) fn differing(of: XdsType, old: &[xds::Node], new: &[xds::Node]) -> Vec<SmolStr> {
    let mut before = foldhash::HashMap::default();
    for resource in old {
        before.insert(of.name_of(resource), resource);
    }
    let mut names = Vec::new();
    for resource in new {
        if before.remove(of.name_of(resource)) != Some(resource) {
            names.push(of.name_of(resource).into());
        }
    }
    let gone = old.iter().map(|it| of.name_of(it));
    names.extend(gone.filter(|it| before.contains_key(it)).map(SmolStr::from));
    names
}

/// A resource with nothing in it, which ends the wait for one that does not exist.
pub(super) fn empty(of: XdsType, name: &SmolStr) -> Option<xds::Node> {
    let field = match of {
        XdsType::Eds => "cluster_name",
        XdsType::Rds => "name",
        _ => return None,
    };
    Some(xds::Message::new().set(field, name.clone()).into())
}
