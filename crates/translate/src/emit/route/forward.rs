//! The action of a route that sends requests on: clusters, weights, rewrites, timeout and mirrors.

use std::time::Duration;

use manifest::{Destination, HttpRewrite, HttpRoute, HttpRouteDestination, Text};
use source::Spanned;
use xds::{Message, Node, Origin};

use super::headers::HeaderChanges;
use super::percent::Share;
use super::{Site, hashing};
use crate::emit::proto::{filled, only};

/// `authority` is the `Host` that the rule's header operations set.
pub(super) fn action(site: &Site, rule: &HttpRoute, authority: Option<&Text>) -> Node {
    let target = match &rule.route[..] {
        // Alone, a destination gets everything, whatever its weight.
        [sole] => only("cluster", site.cluster_node(&sole.destination)),
        several => {
            let shares = several.iter().filter_map(|one| weighted(site, one));
            only("weighted_clusters", only("clusters", Node::list(shares)))
        }
    };
    let rewrite = rule.rewrite.as_deref();
    let authority = rewrite.and_then(|new| filled(&new.authority)).or(authority);
    let is_sole = rule.route.len() == 1;
    let served = (rule.route.iter()).filter(|one| is_sole || one.weight.as_deref() > Some(&0));
    let hashes: Vec<_> = served
        .filter_map(|one| site.hash(&one.destination))
        .collect();
    let retries = match is_sole && !hashes.is_empty() {
        true => site.parts.retries.sticky(rule.retries.as_ref()),
        false => site.parts.retries.policy(rule.retries.as_ref()),
    };
    let not_found = site.owner.lowered_as.as_ref().map(|_| {
        Node::from("INTERNAL_SERVER_ERROR").because(Origin::Default(
            &"the Gateway API's 500 for a broken backend",
        ))
    });
    with_timeout(target, rule.timeout.as_ref())
        .set_some("cluster_not_found_response_code", not_found)
        .set_all(
            "hash_policy",
            hashes.into_iter().filter_map(hashing::policy),
        )
        .set_some("prefix_rewrite", rewrite.and_then(|new| filled(&new.uri)))
        .set_some("regex_rewrite", rewrite.and_then(regex_rewrite))
        .set_some("host_rewrite_literal", authority)
        .set_some("retry_policy", retries)
        .set_all("request_mirror_policies", mirrors(site, rule))
        .into()
}

/// Left unset, Envoy would give up after 15 seconds.
pub(super) fn with_timeout(action: Message, timeout: Option<&Spanned<Duration>>) -> Message {
    let none = Origin::Default(&"Istio's default of no timeout");
    let timeout = timeout.map_or(Node::from(Duration::ZERO).because(none), Node::from);
    action
        .set("timeout", timeout.clone())
        .set("max_grpc_timeout", timeout)
}

/// `None` for a destination with no weight.
fn weighted(site: &Site, written: &HttpRouteDestination) -> Option<Node> {
    let weight = written.weight.as_ref().filter(|weight| weight.value > 0)?;
    let mut headers = HeaderChanges::default();
    headers.add(written.headers.as_deref());
    let cluster = only("name", site.cluster_node(&written.destination))
        .set("weight", weight)
        .set_some("host_rewrite_literal", headers.authority);
    Some(headers.write(cluster).because(written.span))
}

fn regex_rewrite(rewrite: &HttpRewrite) -> Option<Node> {
    let written = rewrite.uri_regex_rewrite.as_ref()?;
    let pattern = Message::new().set_some("regex", filled(&written.pattern));
    let message = only("pattern", pattern).set_some("substitution", filled(&written.rewrite));
    Some(message.because(written.span))
}

fn mirrors(site: &Site, rule: &HttpRoute) -> Vec<Node> {
    let older_form = rule.mirror_percent.as_ref();
    let older_form = older_form.or(rule.mirror_percent_alias.as_ref());
    let share = (rule.mirror_percentage.as_ref().map(Share::exact))
        .or(older_form.map(|percent| Share::whole(percent.value, percent.span)));
    let single = rule.mirror.as_ref().map(|to| (to, share));
    let listed = (rule.mirrors.iter())
        .map(|one| (&one.destination, one.percentage.as_ref().map(Share::exact)));
    (single.into_iter().chain(listed))
        .filter_map(|(to, share)| mirror(site, to, share.unwrap_or(Share::ALL)))
        .collect()
}

fn mirror(site: &Site, to: &Destination, share: Share) -> Option<Node> {
    (!share.is_nothing()).then(|| {
        only("cluster", site.cluster_node(to))
            .set("runtime_fraction", only("default_value", share))
            .set("trace_sampled", false)
            .set("disable_shadow_host_suffix_append", true)
            .because(to.span)
    })
}
