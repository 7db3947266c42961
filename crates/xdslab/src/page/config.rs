//! The Config view: a proxy's resources, and one of them line by line.

use xds::{Node, Origin, Step};

use super::excerpt::{Excerpt, MOST_VALUES};
use super::{Browsing, Config, ConfigSelection, JsonLine, List, Resource};
use crate::explain::{Atlas, Layer, Link, NodeId};

/// For each layer, until the rest is asked for.
const MOST_RESOURCES: usize = 60;

/// Opens on the selected node, else on the route that the shown request took.
pub(super) fn draw(
    atlas: &Atlas,
    selection: &ConfigSelection,
    browsing: &Browsing,
    path: &[NodeId],
) -> Config {
    let mut config = Config::default();
    let search = selection.search.trim().to_lowercase();
    for layer in Layer::WITH_SECRETS {
        let mut found: Vec<Resource> = atlas
            .layer(layer)
            .map(|node| resource(layer, node, atlas))
            .filter(|it| {
                it.link
                    .node
                    .iter()
                    .any(|id| matches(&search, &it.title, id))
            })
            .collect();
        // Several filter chains hold a copy of one inline table.
        found.dedup_by(|one, other| one.link.node == other.link.node);
        if layer == Layer::Route && !search.is_empty() {
            found.extend(hosts_found(&search, atlas));
        }
        let touched = |it: &Resource| {
            it.link
                .node
                .iter()
                .any(|id| path.iter().chain(&selection.node).any(|on| id.holds(on)))
        };
        let (count, most) = (
            found.len(),
            browsing.most(List::Resources(layer), MOST_RESOURCES),
        );
        // What is touched stays, and in its place, so that a click moves nothing.
        let mut place = 0;
        found.retain(|it| {
            place += 1;
            place <= most || touched(it)
        });
        config.unlisted.push(count - found.len());
        config.resources.extend(found);
    }
    let routes = path.iter().rev().filter(|id| id.layer == Layer::Route);
    let listed = config
        .resources
        .iter()
        .filter_map(|it| it.link.node.as_ref());
    let mut wishes = selection
        .node
        .iter()
        .chain(routes)
        .chain(path)
        .chain(listed);
    if let Some((id, node)) = wishes.find_map(|id| Some((id.clone(), atlas.resource(id)?))) {
        let most = browsing.most(List::Json, MOST_VALUES);
        let excerpt = Excerpt::of(node, &focus(&id, node), most);
        (config.json, config.omitted) = (json(&id, node, &excerpt, atlas), excerpt.omitted);
        config.shown = Some(id);
    }
    config
}

fn matches(search: &str, title: &str, id: &NodeId) -> bool {
    [title, &id.resource]
        .iter()
        .any(|name| name.to_lowercase().contains(search))
}

fn resource(layer: Layer, node: &Node, atlas: &Atlas) -> Resource {
    let name = xds::Layer::from(layer).name_of(node);
    let title = match layer {
        Layer::Listener | Layer::Route | Layer::Secret => name.to_owned(),
        Layer::Cluster | Layer::Endpoint => atlas.cluster_title_with_port(name),
    };
    let link = atlas.link(NodeId::new(layer, name), node.origin);
    Resource { title, link }
}

fn json(chosen: &NodeId, resource: &Node, excerpt: &Excerpt, atlas: &Atlas) -> Vec<JsonLine> {
    let whole = chosen.whole();
    let lines = xds::json_lines(&excerpt.node, chosen.layer.into());
    let by_default = |line: &xds::JsonLine| matches!(line.origin, Origin::Default(_));
    let few_hosts = resource.each("virtual_hosts").len() <= 4;
    let convert = |(index, line): (usize, &xds::JsonLine)| {
        let node = node_at(&excerpt.restore(&line.path), &whole, resource, atlas);
        let block = lines.get(index..=line.end).unwrap_or_default();
        let is_host = chosen.layer == Layer::Route && line.depth == 2 && node != whole;
        let other_host = is_host
            && !node.holds(chosen)
            && !(few_hosts && chosen.parts.is_empty() && line.origin.span().is_some());
        let boilerplate = line.depth > 0 && block.iter().all(by_default);
        JsonLine {
            depth: line.depth,
            text: line.text.clone(),
            end: line.end,
            default: match line.origin {
                Origin::Default(default) => Some((*default).to_owned()),
                _ => None,
            },
            summary: is_host.then(|| node.parts.concat()),
            link: Link {
                node: Some(node),
                lines: atlas.lines(line.origin),
            },
            folded: other_host || (boilerplate && !is_host),
        }
    };
    lines.iter().enumerate().map(convert).collect()
}

/// Where a node of the chain stands in its resource: the reverse of [`node_at`].
fn focus(id: &NodeId, resource: &Node) -> Vec<Step> {
    let number = |place: usize| id.parts.get(place)?.parse().ok();
    let is_chosen = |host: &Node| {
        host.text("name")
            .is_some_and(|name| id.parts.first().is_some_and(|it| it == name))
    };
    let places = match id.layer {
        Layer::Route => vec![
            (
                "virtual_hosts",
                resource.each("virtual_hosts").iter().position(is_chosen),
            ),
            ("routes", number(1)),
        ],
        Layer::Listener => vec![("filter_chains", number(0))],
        Layer::Cluster | Layer::Endpoint | Layer::Secret => Vec::new(),
    };
    let steps = |(list, index): (&str, Option<usize>)| {
        Some([Step::Field(list.into()), Step::Index(index?)])
    };
    places.into_iter().map_while(steps).flatten().collect()
}

/// The virtual hosts whose names have `search` in them, since a table may be too long to browse.
fn hosts_found(search: &str, atlas: &Atlas) -> Vec<Resource> {
    let mut found = Vec::new();
    for table in atlas.table_names() {
        for (index, host) in atlas.hosts(table).iter().enumerate() {
            if host
                .text("name")
                .is_some_and(|name| name.to_lowercase().contains(search))
            {
                let link = atlas.link(atlas.host_id(table, index), host.origin);
                found.push(Resource {
                    title: atlas.host_title(host),
                    link,
                });
            }
        }
    }
    found
}

/// The node of the chain that the JSON at `path` belongs to.
fn node_at(path: &[Step], whole: &NodeId, resource: &Node, atlas: &Atlas) -> NodeId {
    let name = &whole.resource;
    match path {
        [Step::Field(field), Step::Index(host), rest @ ..] if field == "virtual_hosts" => {
            let host = atlas.host_id(name, *host);
            match rest {
                [Step::Field(field), Step::Index(route), ..] if field == "routes" => {
                    host.part(route)
                }
                _ => host,
            }
        }
        [Step::Field(field), Step::Index(chain), ..] if field == "filter_chains" => {
            NodeId::chain(name, Some(*chain))
        }
        [Step::Field(field), ..] if field == "default_filter_chain" => NodeId::chain(name, None),
        [
            _,
            Step::Index(locality),
            Step::Field(field),
            Step::Index(index),
            ..,
        ] if field == "lb_endpoints" => {
            let locality = resource.each("endpoints").get(*locality);
            let endpoint = locality.and_then(|it| it.each("lb_endpoints").get(*index));
            let address = endpoint.and_then(crate::explain::address_of);
            address.map_or_else(
                || whole.clone(),
                |address| atlas.endpoint_id(name, &address),
            )
        }
        _ => whole.clone(),
    }
}
