//! What a route does with the requests that it matches.

use std::rc::Rc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use smol_str::{SmolStr, StrExt};
use xds::Origin;

use super::check::ROUTE_ROLL;
use super::redirect::Redirect;
use super::rewrite::{HostRewrite, PathRewrite};
use super::{Level, Parents, RetryPolicy};
use crate::Request;
use crate::cluster::{Affinity, Cluster, Labels};
use crate::compile::{Compiler, Config, Limit};
use crate::matcher::Fraction;
use crate::proxy::Resources;
use crate::registry::Slot;
use crate::run::Run;
use crate::split::Split;

const FORWARD_FIELDS: &str = "cluster cluster_header weighted_clusters \
    cluster_not_found_response_code prefix_rewrite regex_rewrite path_rewrite_policy \
    host_rewrite_literal host_rewrite_header host_rewrite_path_regex auto_host_rewrite \
    append_x_forwarded_host timeout idle_timeout max_stream_duration max_grpc_timeout retry_policy \
    request_mirror_policies hash_policy priority rate_limits upgrade_configs metadata_match";
const WEIGHTED_FIELDS: &str = "name cluster_header weight host_rewrite_literal metadata_match";
const MIRROR_FIELDS: &str =
    "cluster cluster_header runtime_fraction trace_sampled disable_shadow_host_suffix_append";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
const DEFAULT_BODY_LIMIT: u64 = 4096;

pub(crate) enum Action {
    Forward(Box<Forward>),
    Redirect(Box<Redirect>),
    Respond {
        origin: Origin,
        status: u16,
        body: SmolStr,
    },
}

impl Action {
    pub(super) fn compile(
        route: Config<'_>,
        parents: Parents<'_>,
        cx: &mut Compiler<'_>,
    ) -> Action {
        if let Some(forward) = route.child("route") {
            return Action::Forward(Box::new(Forward::compile(route, forward, parents, cx)));
        }
        if let Some(redirect) = route.child("redirect") {
            return Action::Redirect(Box::new(Redirect::compile(route, redirect, cx)));
        }
        let config = route.child("direct_response").unwrap_or(route);
        let (origin, status) = (config.origin, config.number("status").unwrap_or(0));
        if !(200..600).contains(&status) {
            cx.reject(
                origin,
                "a route must forward, redirect, or respond with a status from 200 to 599",
            );
        }
        if let Some(body) = config.child("body") {
            cx.gaps_besides(body, "inline_string inline_bytes");
        }
        if let Some(format) = config.child("body_format") {
            cx.gap(format.origin, "body_format");
        }
        let body: SmolStr = match STANDARD.decode(config.word("body.inline_bytes")) {
            Ok(bytes) if bytes.is_empty() => config.word("body.inline_string").into(),
            Ok(bytes) => String::from_utf8_lossy(&bytes).into(),
            Err(_) => {
                cx.reject(origin, "`inline_bytes` is not base64");
                SmolStr::default()
            }
        };
        let limit = parents
            .table
            .number("max_direct_response_body_size_bytes")
            .unwrap_or(DEFAULT_BODY_LIMIT);
        if body.len() as u64 > limit {
            cx.reject(
                origin,
                format!(
                    "the body has {} bytes, and the limit is {limit}",
                    body.len()
                ),
            );
        }
        Action::Respond {
            origin,
            status,
            body,
        }
    }
}

/// Names a cluster, outright or through a header.
pub(crate) enum ClusterRef {
    Named(Rc<Slot<Cluster>>),
    Header(SmolStr),
}

impl ClusterRef {
    fn compile(
        config: Config<'_>,
        field: &str,
        parents: Parents<'_>,
        cx: &mut Compiler<'_>,
    ) -> Self {
        if let Some(header) = config.string("cluster_header") {
            return ClusterRef::Header(header.to_ascii_lowercase_smolstr());
        }
        let slot = cx.resources.clusters.slot(config.word(field));
        let is_known = || slot.get().is_some() || slot.is_warming.get();
        if parents.validate_clusters && config.has(field) && !is_known() {
            let message = format!(
                "no cluster is named \"{}\", and validate_clusters is on",
                slot.name
            );
            cx.reject(config.origin_of(field), message);
        }
        ClusterRef::Named(slot)
    }

    pub fn name(&self, request: &Request) -> SmolStr {
        match self {
            ClusterRef::Named(slot) => slot.name.clone(),
            ClusterRef::Header(header) => request.first(header).unwrap_or_default(),
        }
    }

    pub fn find(&self, request: &Request, resources: &Resources) -> Option<Rc<Cluster>> {
        match self {
            ClusterRef::Named(slot) => slot.get(),
            ClusterRef::Header(_) => resources.clusters.get(&self.name(request)),
        }
    }
}

pub(crate) struct Target {
    pub origin: Origin,
    pub cluster: ClusterRef,
    pub labels: Labels,
    /// These two are a weighted cluster's own.
    pub level: Option<Level>,
    pub authority: Option<SmolStr>,
}

enum Targets {
    One(Box<Target>),
    /// The roll comes from the header, if the request has a number there.
    Weighted {
        split: Split<Target>,
        header: Option<SmolStr>,
    },
}

impl Targets {
    fn compile(action: Config<'_>, parents: Parents<'_>, cx: &mut Compiler<'_>) -> Targets {
        let Some(weighted) = action.child("weighted_clusters") else {
            return Targets::One(Box::new(Target {
                origin: action.origin_of("cluster"),
                cluster: ClusterRef::compile(action, "cluster", parents, cx),
                labels: Labels::compile(action, "metadata_match"),
                level: None,
                authority: None,
            }));
        };
        cx.gaps_besides(weighted, "clusters header_name total_weight");
        let split = Split::compile(weighted, cx, &|entry, cx| Target {
            origin: entry.origin_of("name"),
            cluster: ClusterRef::compile(entry, "name", parents, cx),
            labels: Labels::compile(entry, "metadata_match")
                .over(Labels::compile(action, "metadata_match")),
            level: Some(Level::compile(entry, WEIGHTED_FIELDS, cx.mark(), cx)),
            authority: entry.string("host_rewrite_literal"),
        });
        let header = weighted
            .string("header_name")
            .map(|name| name.to_ascii_lowercase_smolstr());
        Targets::Weighted { split, header }
    }
}

pub(crate) struct Mirror {
    pub origin: Origin,
    pub cluster: ClusterRef,
    pub fraction: Fraction,
    pub marks_authority: bool,
}

impl Mirror {
    fn compile(config: Config<'_>, parents: Parents<'_>, cx: &mut Compiler<'_>) -> Mirror {
        cx.gaps_besides(config, MIRROR_FIELDS);
        let fraction = config.child("runtime_fraction");
        Mirror {
            origin: config.origin,
            cluster: ClusterRef::compile(config, "cluster", parents, cx),
            fraction: fraction.map_or(Fraction::ALL, |fraction| {
                Fraction::with_runtime(fraction, cx)
            }),
            marks_authority: !config.is_on("disable_shadow_host_suffix_append"),
        }
    }
}

pub(crate) struct Forward {
    targets: Targets,
    pub missing_cluster_status: u16,
    pub path_rewrite: Option<PathRewrite>,
    pub host_rewrite: Option<HostRewrite>,
    pub appends_forwarded_host: bool,
    /// Zero means none.
    pub timeout: Limit,
    /// If set, gRPC requests take their timeout from `grpc-timeout`, up to this unless it is zero.
    pub max_grpc_timeout: Option<Duration>,
    /// These two replace the connection manager's, and zero turns them off.
    pub idle_timeout: Option<Limit>,
    pub max_duration: Option<Limit>,
    pub retry: RetryPolicy,
    pub affinity: Affinity,
    pub high_priority: bool,
    pub mirrors: Vec<Mirror>,
}

impl Forward {
    fn compile(
        route: Config<'_>,
        config: Config<'_>,
        parents: Parents<'_>,
        cx: &mut Compiler<'_>,
    ) -> Forward {
        cx.gaps_besides(config, FORWARD_FIELDS);
        // Setting `max_stream_duration` turns the older timeouts off.
        let timed = !config.has("max_stream_duration");
        let limit = |path| {
            Some(Limit {
                length: config.duration(path)?,
                origin: config.origin_of(path),
            })
        };
        // The nearest policy replaces those further out; they are never merged.
        let nearest = |field| {
            [config, parents.host, parents.table]
                .into_iter()
                .find(|level| level.has(field))
        };
        let mirrors = nearest("request_mirror_policies")
            .unwrap_or(config)
            .children("request_mirror_policies");
        Forward {
            targets: Targets::compile(config, parents, cx),
            missing_cluster_status: match config.word("cluster_not_found_response_code") {
                "NOT_FOUND" => 404,
                "INTERNAL_SERVER_ERROR" => 500,
                _ => 503,
            },
            path_rewrite: PathRewrite::compile(route, config, cx),
            host_rewrite: HostRewrite::compile(config, cx),
            appends_forwarded_host: config.is_on("append_x_forwarded_host"),
            timeout: Limit {
                length: if timed {
                    config.duration("timeout").unwrap_or(DEFAULT_TIMEOUT)
                } else {
                    Duration::ZERO
                },
                origin: config.origin_of("timeout"),
            },
            max_grpc_timeout: config.duration("max_grpc_timeout").filter(|_| timed),
            idle_timeout: limit("idle_timeout"),
            max_duration: limit("max_stream_duration.max_stream_duration"),
            retry: match nearest("retry_policy").and_then(|level| level.child("retry_policy")) {
                Some(policy) => RetryPolicy::compile(policy, cx),
                None => RetryPolicy::none(config.origin),
            },
            affinity: Affinity::compile(config, cx),
            high_priority: config.word("priority") == "HIGH",
            mirrors: mirrors
                .map(|mirror| Mirror::compile(mirror, parents, cx))
                .collect(),
        }
    }

    pub(super) fn target(&self, request: &Request, run: &mut Run<'_>) -> Option<&Target> {
        let (split, header) = match &self.targets {
            Targets::One(target) => return Some(target),
            Targets::Weighted { split, header } => (split, header),
        };
        let asked = header
            .as_ref()
            .and_then(|name| request.header(name)?.parse().ok());
        let target = split.pick(
            asked.unwrap_or_else(|| split.roll(run.call.dice, ROUTE_ROLL)),
            run,
        )?;
        run.pass(target.level.iter().flat_map(|level| &level.gaps));
        Some(target)
    }
}
