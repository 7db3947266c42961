//! The chain's last two columns: the clusters that the drawn routes name, and their endpoints.

use engine::{Address, Flag};
use source::Order;
use translate::ClusterName;
use xds::{Node, Origin};

use super::Drawing;
use crate::explain::{Layer, NodeId, causes, flag_words};
use crate::page::{App, Card, EdgeKind, Group, Standing};

/// Of a larger cluster, only the first endpoints and those of the cursor or the request are drawn.
const MOST_ENDPOINTS: usize = 12;

impl Drawing<'_> {
    pub(super) fn clusters(&mut self, path: &[NodeId]) {
        let targets = self.chain.edges.iter().map(|edge| &edge.to).chain(path);
        let mut ids: Vec<NodeId> = Vec::new();
        for id in targets.filter(|id| id.layer == Layer::Cluster) {
            if !ids.contains(id) {
                ids.push(id.clone());
            }
        }
        // Services and their ports stand in the order of their routes, but subsets in their own
        // order, so that moving a rule moves no cluster.
        let service = |id: &NodeId| match ClusterName::parse(&id.resource) {
            Some(name) => format!("{}:{}", name.host, name.port),
            None => id
                .resource
                .rsplit('|')
                .next()
                .unwrap_or_default()
                .to_owned(),
        };
        let services: Vec<_> = ids.iter().map(service).collect();
        ids.order_by_key(|id| {
            let first_of_service = services.iter().position(|other| *other == service(id));
            let place = self
                .atlas
                .cluster(&id.resource)
                .map_or(usize::MAX, |(place, _)| place);
            (first_of_service, place)
        });
        for id in ids {
            let group = match self.atlas.cluster(&id.resource) {
                Some((_, cluster)) => self.cluster(id, cluster, path),
                None => self.missing_cluster(id),
            };
            self.chain.clusters.push(group);
        }
        self.tell_ports_apart();
    }

    fn tell_ports_apart(&mut self) {
        let clusters = &mut self.chain.clusters;
        let titles: Vec<_> = clusters.iter().map(|it| it.head.title.clone()).collect();
        for Group { head, .. } in clusters {
            if titles.iter().filter(|it| **it == head.title).count() > 1 {
                head.title = self.atlas.cluster_title_with_port(&head.id.resource);
            }
        }
    }

    fn missing_cluster(&mut self, id: NodeId) -> Group {
        let mut lines = None;
        for edge in self.chain.edges.iter_mut().filter(|edge| edge.to == id) {
            edge.kind = EdgeKind::Broken;
            lines = lines.or(edge.lines);
        }
        let (title, cause) = (
            self.atlas.cluster_title(&id.resource),
            causes::no_cluster(&id.resource, self.atlas),
        );
        Group {
            head: Card {
                lines,
                notes: vec![cause],
                standing: Standing::Missing,
                ..self.card(id, Origin::Parent, title, flag_words(Flag::NoCluster))
            },
            members: Vec::new(),
            hidden: 0,
        }
    }

    fn cluster(&mut self, id: NodeId, cluster: &Node, path: &[NodeId]) -> Group {
        let name = id.resource.clone();
        let head = self.card(
            id.clone(),
            cluster.origin,
            self.atlas.cluster_title(&name),
            name.clone(),
        );
        let endpoints = self.atlas.endpoints(&name);
        let count = endpoints.len();
        let most = self.selection.browsing.most_members(&id, MOST_ENDPOINTS);
        let cursor = self.selection.browsing.cursor;
        // A Deployment is the origin of all its pods.
        let mut room = MOST_ENDPOINTS;
        let mut members = Vec::new();
        for (index, (address, origin, share)) in endpoints.into_iter().enumerate() {
            let endpoint = self.atlas.endpoint_id(&name, &address);
            let is_pointed = room > 0
                && most > 0
                && cursor.is_some_and(|cursor| {
                    self.atlas
                        .lines(origin)
                        .is_some_and(|it| it.contains(cursor))
                });
            room -= usize::from(is_pointed);
            if index < most || is_pointed || path.contains(&endpoint) {
                self.connect(&id, endpoint.clone(), Origin::Parent, share);
                members.push(self.endpoint(endpoint, &address, origin));
            }
        }
        let hidden = count - members.len();
        if cluster
            .text("type")
            .is_some_and(|kind| kind == "ORIGINAL_DST")
        {
            members.push(self.original_destination(&id, path));
        } else if count == 0 {
            members.push(self.no_endpoint(&id, cluster));
        }
        Group {
            head,
            members,
            hidden,
        }
    }

    fn endpoint(&self, id: NodeId, address: &Address, origin: Origin) -> Card {
        let mut card = self.card(
            id,
            origin,
            self.atlas.endpoint_title(address),
            address.to_string(),
        );
        let (key, behaviour) = self.atlas.app(address);
        let behaviour = behaviour.to_string();
        if behaviour != "ok" {
            let symptom = behaviour.rsplit(':').next().unwrap_or_default();
            card.badge = Some(symptom.to_owned());
        }
        card.app = Some(App { key, behaviour });
        card
    }

    fn original_destination(&mut self, cluster: &NodeId, path: &[NodeId]) -> Card {
        let any = NodeId::new(Layer::Endpoint, &cluster.resource);
        let id = path.iter().find(|id| any.holds(id)).cloned().unwrap_or(any);
        self.connect(cluster, id.clone(), Origin::Parent, 1.0);
        match id.parts.first().and_then(|address| address.parse().ok()) {
            Some(address) => self.endpoint(id, &Address::Ip(address), Origin::Parent),
            None => self.card(
                id,
                Origin::Parent,
                "as dialled".to_owned(),
                "the original destination".to_owned(),
            ),
        }
    }

    fn no_endpoint(&mut self, id: &NodeId, cluster: &Node) -> Card {
        let gap = NodeId::no_endpoint(&id.resource);
        self.connect(id, gap.clone(), Origin::Parent, 1.0).kind = EdgeKind::Broken;
        Card {
            notes: vec![causes::no_endpoint(&id.resource)],
            standing: Standing::Missing,
            ..self.card(
                gap,
                cluster.origin,
                flag_words(Flag::NoHealthyUpstream),
                String::new(),
            )
        }
    }
}
