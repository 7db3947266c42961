//! Finds the classes of request, and of connection, that two versions treat differently.

use analyze::proof::{Budget, Destination, Space, Verdict};
use engine::Matches;
use xds::{Layer, Node};

use super::Diff;
use super::doors::{Door, Passage};
use super::effect::Effect;
use super::hosts::{self, Overlap, covers};
use super::side::{Pair, Side};
use super::witness::{self, Class, Stop};
use crate::page::route_conditions;

const UNROUTED: &str = "not routed by this proxy";

pub(super) struct Search<'s, 'a> {
    pub pair: &'s Pair<'a>,
    pub from: Option<String>,
    pub budget: &'s mut Budget,
    pub classes: Vec<Class>,
    pub diff: &'s mut Diff,
}

/// What one version has for the host names of an overlap.
struct Host<'s, 'a> {
    side: &'s Side<'a>,
    door: Option<&'s Door<'a>>,
    /// With its place in its table.
    node: Option<(usize, &'a Node)>,
    /// It sends plain HTTP to HTTPS, before any route is tried.
    upgrades: bool,
}

impl<'a> Search<'_, 'a> {
    pub fn through(&mut self, passages: &[Passage<'a>]) {
        // Many server names may lead to the same two filter chains.
        let chains = |it: &Passage| {
            it.doors
                .each_ref()
                .map(|door| Some(std::ptr::from_ref(door.as_ref()?.chain).addr()))
        };
        for alike in passages.chunk_by(|one, next| chains(one) == chains(next)) {
            let doors = &alike[0].doors;
            let tables = doors.each_ref().map(|door| door.as_ref()?.table);
            if tables.iter().all(Option::is_none) {
                self.connections(&alike[0]);
                continue;
            }
            let mut overlaps = hosts::overlaps(tables);
            // A server name that comes or goes concerns its own hosts, not all in the table.
            let is_own = |it: &Overlap| {
                it.examples
                    .iter()
                    .any(|name| way_for(alike, name).is_some())
            };
            if doors.iter().any(Option::is_none) && overlaps.iter().any(is_own) {
                overlaps.retain(is_own);
            }
            overlaps
                .iter()
                .for_each(|overlap| self.requests(alike, overlap));
        }
    }

    fn connections(&mut self, passage: &Passage) {
        let sides = &self.pair.sides;
        let effects = [0, 1].map(|at| door_effect(passage.doors[at].as_ref(), &sides[at]));
        if effects[0].is_like(&effects[1]) {
            return;
        }
        let (side, new) = (&sides[passage.version], passage.doors[1].as_ref());
        let requests = witness::connections(&passage.way, side);
        let place = requests
            .first()
            .map_or("", |it| it.url.trim_end_matches('/'))
            .to_owned();
        let stop = |door: &Option<Door>| match door {
            Some(door) => Stop::Chain(door.traced_as.into(), door.index),
            None => Stop::Elsewhere,
        };
        let class = Class {
            key: format!("{} {:?}", passage.way.address, passage.way.server_name),
            title: format!("{place}{}, any connection", self.sender()),
            differences: Vec::new(),
            requests,
            stops: passage.doors.each_ref().map(stop),
            lines: new.and_then(|door| {
                sides[1]
                    .atlas
                    .lines(door.terminal?.origin.or(door.chain.origin))
            }),
            cost: 0,
        };
        self.add(class, effects.each_ref());
    }

    fn requests(&mut self, passages: &[Passage<'a>], overlap: &Overlap) {
        let pair = self.pair;
        let hosts = [0, 1].map(|at| {
            Host::new(
                &pair.sides[at],
                passages[0].doors[at].as_ref(),
                overlap.hosts[at],
            )
        });
        if hosts.iter().all(Host::is_plumbing) || is_unchanged(&hosts, pair) {
            return;
        }
        let effects = hosts.each_ref().map(Host::effects);
        let routes = hosts.each_ref().map(Host::routes);
        let place = self.place(&hosts, overlap);
        let Some(suspects) = suspects(routes, &effects, self.budget) else {
            return self.diff.leave_undecided(witness::OUT_OF_STEPS.to_owned());
        };
        if suspects.is_empty() {
            return;
        }
        let name = witness::plainest(&overlap.examples);
        let passage = way_for(passages, name).unwrap_or(&passages[0]);
        let matches = routes.map(Matches::new);
        let lists = matches.each_ref();
        let space = Space::new(&lists, &overlap.domains, name, self.budget);
        for indexes in suspects {
            let ends = [0, 1].map(|at| Some(indexes[at]).filter(|index| *index < routes[at].len()));
            let example = match space.moves(ends[0], ends[1], self.budget) {
                Verdict::Example(example) => example,
                Verdict::Never(_) => continue,
                Verdict::Undecided if self.budget.left() == 0 => {
                    return self.diff.leave_undecided(witness::OUT_OF_STEPS.to_owned());
                }
                Verdict::Undecided => {
                    self.diff.leave_undecided(format!(
                        "Some matches of {place} cannot be decided from a request alone."
                    ));
                    continue;
                }
            };
            let ways = [0, 1].map(|at| ends[at].map(|index| &routes[at][index]));
            let conditions = class_words(ways);
            let class = Class {
                key: format!("{} {name} {conditions}", passage.way.address),
                title: format!("{place}, {conditions}"),
                differences: Vec::new(),
                requests: witness::requests(
                    &example,
                    &passage.way,
                    &pair.sides[passage.version],
                    &hosts.each_ref().map(Host::node),
                ),
                stops: [0, 1].map(|at| hosts[at].stop(ends[at])),
                lines: ways[1]
                    .or(hosts[1].node())
                    .and_then(|it| pair.sides[1].atlas.lines(it.origin)),
                cost: 0,
            };
            self.add(class, [0, 1].map(|at| &effects[at][indexes[at]]));
        }
    }

    fn add(&mut self, mut class: Class, [old, new]: [&Effect; 2]) {
        class.differences = old.differences(new);
        // Each namespace has its own short names for clusters, so those stay out of the key.
        let plain = class
            .differences
            .iter()
            .filter(|it| !it.starts_with("destination") && !it.starts_with("endpoints"));
        class
            .key
            .extend(plain.cloned().chain([old.destination(), new.destination()]));
        class.cost = self.pair.sides[1].snapshot.clusters.len();
        class
            .requests
            .iter_mut()
            .for_each(|it| it.from.clone_from(&self.from));
        self.classes.push(class);
    }

    fn sender(&self) -> String {
        let atlas = &self.pair.sides[1].atlas;
        let how = if atlas.is_gateway() {
            "through"
        } else {
            "from"
        };
        atlas
            .pod
            .map_or(String::new(), |pod| format!(" {how} {}", pod.workload))
    }

    /// By the virtual host if the overlap is all of it, and else by a domain.
    fn place(&self, hosts: &[Host; 2], overlap: &Overlap) -> String {
        let is_whole = |node: &&Node| {
            node.each("domains")
                .iter()
                .filter_map(Node::as_text)
                .all(|it| overlap.domains.contains(it))
        };
        let whole = hosts
            .iter()
            .rev()
            .find_map(|it| Some(it.side.atlas.host_title(it.node().filter(is_whole)?)));
        whole.unwrap_or_else(|| witness::plainest(&overlap.domains).to_owned()) + &self.sender()
    }
}

impl<'s, 'a> Host<'s, 'a> {
    fn new(side: &'s Side<'a>, door: Option<&'s Door<'a>>, index: Option<usize>) -> Self {
        let node =
            index.and_then(|index| Some((index, door?.table?.each("virtual_hosts").get(index)?)));
        let wants_tls =
            node.is_some_and(|(_, it)| it.text("require_tls").is_some_and(|it| it == "ALL"));
        Host {
            side,
            door,
            node,
            upgrades: wants_tls && !door.is_some_and(Door::has_tls),
        }
    }

    fn node(&self) -> Option<&'a Node> {
        self.node.map(|(_, node)| node)
    }

    fn table(&self) -> Option<&'a Node> {
        self.door?.table
    }

    fn is_plumbing(&self) -> bool {
        self.node()
            .is_none_or(|it| self.side.atlas.is_plumbing_host(it))
    }

    fn routes(&self) -> &'a [Node] {
        self.node()
            .filter(|_| !self.upgrades)
            .map_or(&[], |it| it.each("routes"))
    }

    /// Each route's, and last that of matching none.
    fn effects(&self) -> Vec<Effect> {
        let (Some(host), Some(table)) = (self.node(), self.table()) else {
            return vec![door_effect(self.door, self.side)];
        };
        let routes = self
            .routes()
            .iter()
            .map(|route| Effect::of_route(route, host, table, self.side));
        let end = if self.upgrades {
            "a redirect to HTTPS"
        } else {
            NO_ROUTE
        };
        routes.chain([Effect::only(end)]).collect()
    }

    /// Plumbing may never be reached, as when its name does not resolve.
    fn stop(&self, route: Destination) -> Stop {
        match (self.table(), self.node) {
            (Some(table), Some((host, _))) if !self.is_plumbing() => {
                Stop::Route(Layer::Route.name_of(table).into(), host, route)
            }
            _ => Stop::Elsewhere,
        }
    }
}

const NO_ROUTE: &str = "no route (404)";

/// For traffic that comes to no virtual host.
fn door_effect(door: Option<&Door>, side: &Side) -> Effect {
    let forwards = |it: &&Node| it.get("cluster").or(it.get("weighted_clusters")).is_some();
    match door {
        Some(door) if door.is_http() => Effect::only(NO_ROUTE),
        Some(door) => (door.terminal.filter(forwards)).map_or_else(
            || Effect::only("a filter of the proxy"),
            |it| Effect::of_sender(it, side),
        ),
        None => Effect::only(UNROUTED),
    }
}

fn is_unchanged([old, new]: &[Host; 2], pair: &Pair) -> bool {
    let settings = |host: &Host| host.table().map(|it| it.without("virtual_hosts"));
    (old.node(), old.upgrades) == (new.node(), new.upgrades)
        && settings(old) == settings(new)
        && !new.node().is_some_and(|it| pair.names_moved_cluster(it))
}

/// The pairs of an old and a new route that act differently, and might share a request. One past
/// a list's last index stands for matching none.
fn suspects(
    routes: [&[Node]; 2],
    effects: &[Vec<Effect>; 2],
    budget: &mut Budget,
) -> Option<Vec<[usize; 2]>> {
    budget.spend(effects[0].len().saturating_mul(effects[1].len()))?;
    // A request gets no further in the other list than to a route with the same match.
    let twins = [0, 1].map(|at| {
        let twin = |route: &Node| {
            routes[1 - at]
                .iter()
                .position(|it| it.get("match") == route.get("match"))
        };
        routes[at]
            .iter()
            .map(twin)
            .chain([None])
            .collect::<Vec<_>>()
    });
    let mut suspects = Vec::new();
    for (new, effect) in effects[1].iter().enumerate() {
        for old in 0..=twins[1][new].unwrap_or(routes[0].len()) {
            if twins[0][old].is_none_or(|twin| new <= twin) && !effects[0][old].is_like(effect) {
                suspects.push([old, new]);
            }
        }
    }
    Some(suspects)
}

fn way_for<'p, 'a>(passages: &'p [Passage<'a>], name: &str) -> Option<&'p Passage<'a>> {
    passages
        .iter()
        .find(|it| it.way.server_name.is_none_or(|own| covers(own, name)))
}

/// The conditions of both routes, and their names.
fn class_words(routes: [Option<&Node>; 2]) -> String {
    let mut conditions: Vec<String> = Vec::new();
    for matcher in routes.iter().flatten().filter_map(|it| it.get("match")) {
        for condition in route_conditions(matcher) {
            if !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
    }
    let conditions = match conditions.is_empty() {
        true => "requests that no narrower route takes".to_owned(),
        false => conditions.join(" and "),
    };
    match routes.map(|it| it?.text("name").filter(|name| !name.is_empty())) {
        [Some(old), Some(new)] if old != new => {
            format!("{conditions} (route \"{old}\", now \"{new}\")")
        }
        [_, Some(name)] => format!("{conditions} (route \"{name}\")"),
        [Some(old), None] => format!("{conditions} (was route \"{old}\")"),
        [None, None] => conditions,
    }
}
