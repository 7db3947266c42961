//! The CORS filter, which answers preflights and marks other responses.

use std::ops::ControlFlow;

use smol_str::SmolStr;
use xds::Origin;

use super::Verdict;
use crate::compile::{Compiler, Config};
use crate::http::{LocalReply, Stream};
use crate::matcher::{Fraction, Test};
use crate::run::Run;
use crate::{Event, Headers, Purpose};

const ENABLED: Purpose = Purpose::named("cors");
const REQUEST_METHOD: &str = "access-control-request-method";

/// Each field that is unset falls to the policy of the next level out.
pub(crate) struct CorsPolicy {
    origin: Origin,
    origins: Vec<Test>,
    methods: Option<SmolStr>,
    headers: Option<SmolStr>,
    exposed: Option<SmolStr>,
    max_age: Option<SmolStr>,
    credentials: Option<bool>,
    private_network: Option<bool>,
    forwards_others: Option<bool>,
    enabled: Fraction,
}

impl CorsPolicy {
    pub(super) fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> CorsPolicy {
        let enabled = config.child("filter_enabled");
        CorsPolicy {
            origin: config.origin,
            origins: config
                .children("allow_origin_string_match")
                .map(|entry| Test::string(entry, cx))
                .collect(),
            methods: config.string("allow_methods"),
            headers: config.string("allow_headers"),
            exposed: config.string("expose_headers"),
            max_age: config.string("max_age"),
            credentials: config.flag("allow_credentials"),
            private_network: config.flag("allow_private_network_access"),
            forwards_others: config.flag("forward_not_matching_preflights"),
            enabled: enabled.map_or(Fraction::ALL, |enabled| Fraction::with_runtime(enabled, cx)),
        }
    }
}

/// `policies` go from the most specific to the least.
pub(super) fn run(
    policies: &[&CorsPolicy],
    stream: &Stream<'_>,
    additions: &mut Headers,
    run: &mut Run<'_>,
) -> Verdict {
    let asked = &stream.request.headers;
    let forwards = stream
        .routed()
        .is_some_and(|routed| routed.target.is_some());
    let nearest = policies
        .first()
        .filter(|policy| forwards && policy.enabled.hits(run.call.dice, ENABLED, 0));
    let (Some(nearest), Some(from)) = (
        nearest,
        asked.first("origin").filter(|from| !from.is_empty()),
    ) else {
        return ControlFlow::Continue(());
    };
    let flag =
        |field: fn(&CorsPolicy) -> Option<bool>| policies.iter().find_map(|policy| field(policy));
    let text = |field: fn(&CorsPolicy) -> &Option<SmolStr>| {
        policies.iter().find_map(|policy| field(policy).clone())
    };
    let listed = policies.iter().find(|policy| !policy.origins.is_empty());
    let allowed = listed.is_some_and(|policy| {
        policy
            .origins
            .iter()
            .any(|test| test.accepts("*") || test.accepts(from))
    });
    let preflight = stream.request.method == "OPTIONS"
        && asked
            .first(REQUEST_METHOD)
            .is_some_and(|method| !method.is_empty());
    run.note(nearest.origin, || Event::Cors {
        request_origin: from.clone(),
        allowed,
        preflight,
    });
    if !allowed && (!preflight || flag(|policy| policy.forwards_others) != Some(false)) {
        return ControlFlow::Continue(());
    }
    let mut add = |name, value: Option<SmolStr>| {
        value
            .into_iter()
            .for_each(|value| additions.set(name, value))
    };
    let yes = |on: Option<bool>| (on == Some(true)).then(|| "true".into());
    add("access-control-allow-origin", allowed.then(|| from.clone()));
    add(
        "access-control-allow-credentials",
        yes(flag(|policy| policy.credentials)),
    );
    add(
        "access-control-expose-headers",
        text(|policy| &policy.exposed).filter(|_| allowed),
    );
    if !preflight {
        return ControlFlow::Continue(());
    }
    // A star allows whatever was asked for.
    let echo = |list: Option<SmolStr>, header| {
        if list.as_deref() == Some("*") {
            asked.get(header).map(SmolStr::from)
        } else {
            list
        }
    };
    add(
        "access-control-allow-methods",
        echo(text(|policy| &policy.methods), REQUEST_METHOD),
    );
    add(
        "access-control-allow-headers",
        echo(
            text(|policy| &policy.headers),
            "access-control-request-headers",
        ),
    );
    add("access-control-max-age", text(|policy| &policy.max_age));
    if asked
        .first("access-control-request-private-network")
        .is_some_and(|value| value == "true")
    {
        add(
            "access-control-allow-private-network",
            yes(flag(|policy| policy.private_network)),
        );
    }
    ControlFlow::Break(Some(
        LocalReply::new(200, "cors_response", nearest.origin).unrouted(None, run),
    ))
}
