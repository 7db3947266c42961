//! What a route or a TCP proxy does with its traffic, whatever its name, place and spelling.

use serde_json::Value as Json;
use source::Order;
use xds::Node;

use super::side::{Side, without};
use super::wording;
use crate::explain::percentage;
use crate::explain::words::listed;

const ROUTE: &str = "envoy.config.route.v3.Route";
const HOST: &str = "envoy.config.route.v3.VirtualHost";
const SHARE: &str = "envoy.config.route.v3.WeightedCluster.ClusterWeight";
const DESTINATION: &str = "destination";

pub(super) struct Effect {
    /// The first is the destination.
    aspects: Vec<Aspect>,
    forwards: bool,
}

struct Aspect {
    field: String,
    /// The cluster or the enclosing level that it belongs to, or nothing.
    owner: String,
    value: Json,
    /// Where `value` alone does not give them.
    words: Option<String>,
}

impl Effect {
    pub fn only(words: &str) -> Effect {
        Effect::toward(words.into(), words.to_owned(), false)
    }

    fn toward(value: Json, words: String, forwards: bool) -> Effect {
        let (field, owner) = (DESTINATION.to_owned(), String::new());
        Effect {
            aspects: vec![Aspect {
                field,
                owner,
                value,
                words: Some(words),
            }],
            forwards,
        }
    }

    pub fn of_route(route: &Node, host: &Node, table: &Node, side: &Side) -> Effect {
        let own = without(
            route,
            &["name", "match", "decorator", "stat_prefix", "tracing"],
        );
        let mut json = xds::message_to_json(&own, ROUTE);
        drop_source(&mut json);
        let mut effect = match route.get("route") {
            Some(action) => Effect::of_sender(action, side),
            None => {
                let answer = take(&mut json, "redirect").or(take(&mut json, "direct_response"));
                let answer = answer.unwrap_or_default();
                let words = wording::answer(&answer, route.get("redirect").is_some());
                Effect::toward(answer, words, false)
            }
        };
        effect.add_replaced_prefix(route);
        let mut action = take(&mut json, "route").unwrap_or_default();
        for field in ["cluster", "weighted_clusters", "cluster_header"] {
            take(&mut action, field);
        }
        effect.add_fields(action, "");
        effect.add_fields(json, "");
        let host = without(host, &["name", "domains", "routes", "virtual_clusters"]);
        effect.add_fields(xds::message_to_json(&host, HOST), "the virtual host");
        let table = without(table, &["name", "virtual_hosts", "validate_clusters"]);
        effect.add_fields(xds::to_json(&table, xds::Layer::Route), "the route table");
        for mirror in route.each("route.request_mirror_policies") {
            mirror
                .text("cluster")
                .into_iter()
                .for_each(|it| effect.add_endpoints(it, side));
        }
        effect
    }

    /// `sender` is a route's action or a TCP proxy.
    pub fn of_sender(sender: &Node, side: &Side) -> Effect {
        if let Some(header) = sender.text("cluster_header") {
            let words = format!("the cluster that the header {header} names");
            return Effect::toward(words.as_str().into(), words, true);
        }
        let shares = shares(sender);
        let words = |(name, share): &(&str, f64)| {
            let share = match *share < 1.0 {
                true => percentage(*share) + " ",
                false => String::new(),
            };
            let trouble = match (side.cluster(name), side.endpoint_titles(name)) {
                (None, _) => " (no such cluster)",
                (_, Some(titles)) if titles.is_empty() => " (no endpoints)",
                _ => "",
            };
            format!("{share}{}{trouble}", side.atlas.cluster_title(name))
        };
        let value = shares
            .iter()
            .map(|(name, share)| format!("{share} {name}"))
            .collect();
        let words: Vec<_> = shares.iter().map(words).collect();
        let mut effect = Effect::toward(value, words.join(", "), true);
        shares
            .iter()
            .for_each(|(name, _)| effect.add_endpoints(name, side));
        for share in sender.each("weighted_clusters.clusters") {
            let name = share.text("name").map_or("", |it| it);
            if shares.iter().any(|(live, _)| *live == name) {
                let own = xds::message_to_json(&without(share, &["name", "weight"]), SHARE);
                effect.add_fields(own, &side.atlas.cluster_title(name));
            }
        }
        effect
    }

    /// A rewrite replaces what the route matched, so there the match is part of the effect.
    fn add_replaced_prefix(&mut self, route: &Node) {
        let rewrites = [
            "route.prefix_rewrite",
            "redirect.prefix_rewrite",
            "route.path_rewrite_policy",
        ];
        if rewrites.iter().any(|path| route.at(path).is_some()) {
            let paths = [
                "prefix",
                "path",
                "path_separated_prefix",
                "path_match_policy.typed_config.path_template",
            ];
            let matched = paths.iter().find_map(|path| route.get("match")?.text(path));
            self.add(
                "replaced",
                "",
                matched.map_or("the whole path", |it| it).into(),
                None,
            );
        }
    }

    fn add_endpoints(&mut self, cluster: &str, side: &Side) {
        let words = match (side.cluster(cluster), side.endpoint_titles(cluster)) {
            (None, _) => "no such cluster".to_owned(),
            (_, Some(titles)) if !titles.is_empty() => listed(&titles),
            _ => "none".to_owned(),
        };
        let owner = side.atlas.cluster_title_with_port(cluster);
        self.add(
            "endpoints",
            &owner,
            side.endpoints(cluster).into(),
            Some(words),
        );
    }

    fn add_fields(&mut self, message: Json, owner: &str) {
        let Json::Object(fields) = message else {
            return;
        };
        for (field, value) in fields {
            match field.as_str() {
                "typed_per_filter_config" => self.add_fields(value, owner),
                "@type" => {}
                _ => self.add(&field, owner, value, None),
            }
        }
    }

    /// What is said twice of one cluster is kept as one value.
    fn add(&mut self, field: &str, owner: &str, value: Json, words: Option<String>) {
        match self.aspects.iter_mut().find(|it| it.is(field, owner)) {
            Some(known) if known.value == value => {}
            Some(known) => known.value = vec![known.value.take(), value].into(),
            None => self.aspects.push(Aspect {
                field: field.to_owned(),
                owner: owner.to_owned(),
                value,
                words,
            }),
        }
    }

    fn find(&self, like: &Aspect) -> Option<&Aspect> {
        self.aspects
            .iter()
            .find(|it| it.is(&like.field, &like.owner))
    }

    /// Each difference in words. Empty if the two act alike.
    pub fn differences(&self, new: &Effect) -> Vec<String> {
        let gone = self.aspects.iter().filter(|it| new.find(it).is_none());
        let mut told = Vec::new();
        let mut topics = Vec::new();
        for aspect in new.aspects.iter().chain(gone) {
            let both = [self.find(aspect), new.find(aspect)];
            let values = both.map(|it| it.map(|it| &it.value));
            // The destination already tells of a cluster that only one side has.
            let is_implied = aspect.field == "endpoints" && values.contains(&None);
            let topic = wording::topic(&aspect.field);
            // istiod sets several limits from one timeout.
            let is_repeat = aspect.field.starts_with("max_") && topics.contains(&topic);
            if values[0] != values[1] && !is_implied && !is_repeat {
                let words = both.map(|it| it.and_then(|it| it.words.clone()));
                let of = if aspect.owner.is_empty() { "" } else { " of " };
                let change = wording::change(&aspect.field, values, words);
                told.push(format!("{topic}{of}{}: {change}", aspect.owner));
                topics.push(topic);
            }
            if self.forwards != new.forwards {
                break;
            }
        }
        told
    }

    /// Like `differences(other).is_empty()`, without the words.
    pub fn is_like(&self, other: &Effect) -> bool {
        let is_shared = |it: &Aspect| other.find(it).is_some_and(|same| same.value == it.value);
        self.aspects.len() == other.aspects.len() && self.aspects.iter().all(is_shared)
    }

    /// The same in every proxy that has this destination.
    pub fn destination(&self) -> String {
        self.aspects
            .first()
            .map(|it| it.value.to_string())
            .unwrap_or_default()
    }
}

impl Aspect {
    fn is(&self, field: &str, owner: &str) -> bool {
        self.field == field && self.owner == owner
    }
}

/// Each cluster that gets traffic, with its share, by name.
fn shares(sender: &Node) -> Vec<(&str, f64)> {
    let mut weights: Vec<(&str, f64)> = Vec::new();
    weights.extend(sender.text("cluster").map(|name| (name.as_str(), 1.0)));
    for share in sender.each("weighted_clusters.clusters") {
        let name = share
            .text("name")
            .or(share.text("cluster_header"))
            .map_or("", |it| it);
        let weight = share.float("weight").unwrap_or(0.0);
        match weights.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum += weight,
            None if weight > 0.0 => weights.push((name, weight)),
            None => {}
        }
    }
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    weights.iter_mut().for_each(|(_, weight)| *weight /= total);
    weights.order_by_key(|(name, _)| *name);
    weights
}

fn take(message: &mut Json, field: &str) -> Option<Json> {
    message.as_object_mut()?.shift_remove(field)
}

/// istiod notes in the metadata which resource a route came from.
fn drop_source(route: &mut Json) {
    if let Some(filters) = route.pointer_mut("/metadata/filter_metadata") {
        take(filters, "istio");
        if filters.as_object().is_some_and(|it| it.is_empty()) {
            take(route, "metadata");
        }
    }
}
