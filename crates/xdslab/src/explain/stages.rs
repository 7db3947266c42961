//! Sorts a proxy's steps into the stages of a trace.

use engine::trace::Handshake;
use engine::{Event, Step};

use super::{
    Atlas, Hop, Layer, NodeId, Side, Stage, actions, attempts, connection, remarks, routing,
};
use crate::lab::pod_name;

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Connection,
    Host,
    Routes,
    Attempts,
    /// Each such step is a stage by itself.
    Action,
}

fn topic(step: &Step) -> Topic {
    match step.event {
        Event::NoListener { .. }
        | Event::Listener { .. }
        | Event::FilterChain { .. }
        | Event::Handshake { .. } => Topic::Connection,
        Event::VirtualHost { .. } | Event::NoRouteTable { .. } => Topic::Host,
        Event::Route { .. } => Topic::Routes,
        Event::Attempt { .. } | Event::Retry { .. } | Event::Timeout { .. } => Topic::Attempts,
        Event::Outlier(_) => Topic::Attempts,
        Event::Pick(ref pick) if pick.attempt > 1 && pick.endpoint.is_some() => Topic::Attempts,
        _ => Topic::Action,
    }
}

pub(super) fn hop(passage: &sim::Hop, atlas: &Atlas) -> Hop {
    let steps = &passage.handled.trace;
    let same_stage = |a: &Step, b: &Step| topic(a) == topic(b) && topic(a) != Topic::Action;
    let is_mutual = |step: &Step| {
        matches!(
            &step.event,
            Event::Handshake {
                result: Handshake::Done { peer: Some(_) }
            }
        )
    };
    let remarked = |own: &[Step]| {
        let mut stage = stage(own, atlas)?;
        let remark = remarks::on(own.first()?, steps, atlas);
        stage
            .head
            .text
            .extend(remark.or_else(|| remarks::on_alternatives(own)));
        stage
            .head
            .text
            .extend(remarks::on_patch(own.first()?, atlas));
        Some(stage)
    };
    let mut stages = steps.chunk_by(same_stage).filter_map(remarked).collect();
    super::access::introduce_caller(&mut stages, steps);
    Hop {
        proxy: atlas.proxy_title(),
        pod: atlas.pod.map(pod_name),
        side: match (atlas.pod, passage.side) {
            (None, _) => Side::Alone,
            (_, sim::Side::Client) => Side::Client,
            (_, sim::Side::Server) => Side::Server,
            (_, sim::Side::Gateway) => Side::Gateway,
        },
        mtls: steps.iter().any(is_mutual),
        failed: false,
        stages,
        path: steps.iter().flat_map(|step| passed(step, atlas)).collect(),
    }
}

fn stage(steps: &[Step], atlas: &Atlas) -> Option<Stage> {
    let first = steps.first()?;
    match topic(first) {
        Topic::Connection => connection::stage(steps, atlas),
        Topic::Host => routing::host(first, atlas),
        Topic::Routes => Some(routing::routes(steps, atlas)),
        Topic::Attempts => attempts::stage(steps, atlas),
        Topic::Action => actions::stage(first, atlas),
    }
}

/// The nodes of the chain that this step went through.
fn passed(step: &Step, atlas: &Atlas) -> Vec<NodeId> {
    let cluster_node = |name: &str| NodeId::new(Layer::Cluster, name);
    match &step.event {
        Event::Listener {
            name,
            handed_off: false,
        } => vec![NodeId::new(Layer::Listener, name)],
        Event::FilterChain {
            listener,
            chosen: Some(chain),
            ..
        } => vec![NodeId::chain(listener, chain.index)],
        Event::VirtualHost {
            table,
            matched: Some(domain),
            ..
        } => vec![atlas.host_id(table, domain.index)],
        Event::Route { id, verdict, .. } if *verdict == engine::trace::Verdict::Matched => {
            vec![atlas.route_id(id)]
        }
        Event::Cluster { name, .. } | Event::ClusterMissing { name } => vec![cluster_node(name)],
        Event::ClusterEmpty { name } => vec![cluster_node(name), NodeId::no_endpoint(name)],
        Event::Attempt {
            cluster, endpoint, ..
        }
        | Event::Mirror {
            cluster,
            endpoint: Some(endpoint),
            ..
        } => vec![cluster_node(cluster), atlas.endpoint_id(cluster, endpoint)],
        _ => Vec::new(),
    }
}
