//! The fifth layer: each secret, on the listener or cluster that uses it.

use translate::{Supply, secret_uses};
use xds::Node;

use super::Drawing;
use crate::explain::{Atlas, Layer, NodeId};
use crate::page::{Card, SecretTag, Standing};

impl Drawing<'_> {
    pub(super) fn secrets(&mut self) {
        let clusters = self.chain.clusters.iter_mut().map(|group| &mut group.head);
        for card in self.chain.listeners.iter_mut().chain(clusters) {
            if let Some(resource) = self.atlas.resource(&card.id) {
                tag(card, resource, self.atlas);
            }
        }
    }
}

fn tag(card: &mut Card, resource: &Node, atlas: &Atlas) {
    for wanted in secret_uses(&mut [resource].into_iter()) {
        let supply = atlas.pod.map(|pod| atlas.mesh.supply(pod, wanted.name));
        let is_missing = supply.as_ref().is_some_and(Supply::is_missing);
        let detail = supply.as_ref().map(ToString::to_string).unwrap_or_default();
        if is_missing {
            card.notes
                .push(format!("Its TLS handshakes fail: {detail}."));
        }
        let id = NodeId::new(Layer::Secret, wanted.name);
        let origin = atlas.resource(&id).map_or(wanted.origin, |it| it.origin);
        card.secrets.push(SecretTag {
            name: wanted.name.to_string(),
            is_authority: wanted.is_authority,
            detail,
            link: atlas.link(id, origin),
            standing: if is_missing {
                Standing::Missing
            } else {
                Standing::Live
            },
            assumed: matches!(supply, Some(Supply::Assumed(_))),
        });
    }
}
