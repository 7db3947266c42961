//! The causes of failures that last only while an update is under way.

use sim::control::{Control, XdsType};
use xds::{Layer, State};

use super::Atlas;

/// Why a route's cluster is missing, if the order of updates is to blame.
pub(super) fn no_cluster(name: &str, atlas: &Atlas) -> Option<String> {
    let control: &Control = atlas.lab.network.control()?;
    let is_warming = |it: &xds::Held| {
        (it.layer, it.state) == (Layer::Cluster, State::Warming)
            && Layer::Cluster.name_of(&it.resource) == name
    };
    if atlas.proxy?.dump().resources.iter().any(is_warming) {
        let cause = "The route has arrived, but its cluster is still warming: it waits for its \
            endpoints (EDS), and until they come it does not count. Add the cluster in an earlier \
            change than the route to it.";
        return Some(cause.to_owned());
    }
    let ip = atlas.pod?.ip;
    let mut pushes = control.pushes();
    pushes.retain(|it| it.pod.as_ref().is_some_and(|pod| pod.ip == ip));
    let routes = pushes.iter().rfind(|it| it.xds_type == XdsType::Rds)?;
    let was_removed = pushes.iter().any(|it| {
        (it.xds_type, &it.version) == (XdsType::Cds, &routes.version)
            && it.accepted() == Some(true)
            && it.changed.iter().any(|changed| changed == name)
    });
    let cause = match routes.accepted() {
        None if was_removed && !routes.changed.is_empty() => {
            "The cluster has been removed (CDS), and the new routes (RDS) come last in the push. \
             Remove the route in an earlier change than its cluster."
        }
        Some(false) => {
            "The cluster is gone, but the proxy refused the last routes (RDS), so an old route \
             still names it."
        }
        _ => return None,
    };
    Some(cause.to_owned())
}
