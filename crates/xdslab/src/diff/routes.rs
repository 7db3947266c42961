//! Finds the classes of request, and of connection, that two versions treat differently.

use analyze::proof::{Budget, Space, Verdict};
use engine::Matches;
use xds::Node;

use super::Diff;
use super::doors::{Door, Passage};
use super::effect::Effect;
use super::host::{Host, door_effect, is_unchanged};
use super::overlap::{self, Overlap, covers};
use super::side::Pair;
use super::suspects::suspects;
use super::witness::{self, Class, Stop};
use crate::page::route_conditions;

pub(super) struct Search<'s, 'a> {
    pub pair: &'s Pair<'a>,
    pub from: Option<String>,
    pub budget: &'s mut Budget,
    pub classes: Vec<Class>,
    pub diff: &'s mut Diff,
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
            let mut overlaps = overlap::overlaps(tables);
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
