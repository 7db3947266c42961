//! Several versions of a configuration as one, so that what is assumed serves them all.

use foldhash::HashSet;
use xds::{Layer, Node};

use super::sum::Sum;

/// Names all that any of the `versions` names. It is not meant to run.
pub(super) fn together(versions: &[&Sum]) -> Sum {
    let mut all = versions
        .first()
        .map(|it| Sum::clone(it))
        .unwrap_or_default();
    for version in versions.iter().skip(1) {
        let new = &version.snapshot;
        all.snapshot.listeners.extend_from_slice(&new.listeners);
        for table in &new.routes {
            let mut known = all.snapshot.routes.iter_mut();
            match known.find(|it| it.get("name") == table.get("name")) {
                Some(known) => {
                    let hosts = [known.each("virtual_hosts"), table.each("virtual_hosts")].concat();
                    *known = known.with("virtual_hosts", Node::list(hosts));
                }
                None => all.snapshot.routes.push(table.clone()),
            }
        }
        for layer in [Layer::Cluster, Layer::Endpoint, Layer::Secret] {
            let known: HashSet<_> = all
                .snapshot
                .layer(layer)
                .iter()
                .map(|it| layer.name_of(it).to_owned())
                .collect();
            let added = new
                .layer(layer)
                .iter()
                .filter(|it| !known.contains(layer.name_of(it)));
            all.snapshot.layer_mut(layer).extend(added.cloned());
        }
    }
    all
}
