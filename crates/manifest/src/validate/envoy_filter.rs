//! An EnvoyFilter's matches and values.

use source::Level;

use super::{Report, filled, names, policy_target, regex, sidecar};
use crate::schema::check::INVALID;
use crate::{
    ApplyTo, CONNECTION_MANAGER, ConfigPatch, EnvoyFilter, FilterMatch, Meta, PatchAction,
    PatchContext, PatchMatch, PatchOperation,
};

const WEBHOOK_WARNING: &str = "IST0133";

pub(super) fn check(filter: &EnvoyFilter, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    if let Some(selector) = &filter.selector {
        sidecar::selector(selector, report);
    }
    for target in &filter.target_refs {
        policy_target::reference(target, report);
    }
    for patch in &filter.patches {
        if let Some(written) = &patch.condition {
            condition(written, patch.apply_to.value, report);
        }
        action(patch, report);
    }
}

fn action(patch: &ConfigPatch, report: &mut Report) {
    let PatchAction {
        operation,
        value,
        filter_class,
        ..
    } = &patch.patch;
    if let Some(class) = filter_class {
        let message = "istiod does not read `filterClass`: only the operation places a filter";
        report.warn("no-effect", class.span, message);
    }
    let Some(value) = value else {
        if operation.value != PatchOperation::Remove {
            report.refuse(operation.span, "this operation needs a `value`");
        }
        return;
    };
    for mut found in value.read(patch.apply_to.message()).1 {
        match found.level {
            Level::Error => found.code = INVALID,
            Level::Warning => found.code = WEBHOOK_WARNING,
            Level::Info => {}
        }
        report.0.push(found);
    }
}

fn condition(written: &PatchMatch, kind: ApplyTo, report: &mut Report) {
    let context = written.context.as_ref();
    if context.is_some_and(|it| it.value == PatchContext::Waypoint) != written.waypoint.is_some() {
        let message = "`waypoint` and `context: WAYPOINT` go together: write both or neither";
        report.refuse(written.span, message);
    }
    if let Some(version) = written.proxy.as_ref().and_then(|it| filled(&it.version)) {
        regex::check(version, report);
    }
    let wanted = match kind {
        ApplyTo::Listener | ApplyTo::FilterChain | ApplyTo::NetworkFilter | ApplyTo::HttpFilter => {
            "listener"
        }
        ApplyTo::RouteConfiguration | ApplyTo::VirtualHost | ApplyTo::HttpRoute => {
            "routeConfiguration"
        }
        ApplyTo::Cluster => "cluster",
        ApplyTo::ListenerFilter | ApplyTo::ExtensionConfig | ApplyTo::Bootstrap => return,
    };
    for (name, span) in [
        ("listener", written.listener.as_ref().map(|it| it.span)),
        (
            "routeConfiguration",
            written.route_configuration.as_ref().map(|it| it.span),
        ),
        ("cluster", written.cluster.as_ref().map(|it| it.span)),
    ] {
        if let Some(span) = span.filter(|_| name != wanted) {
            report.refuse(
                span,
                &format!(
                    "{}s are matched by `{wanted}`, not by `{name}`",
                    kind.noun()
                ),
            );
        }
    }
    let Some(listener) = &written.listener else {
        return;
    };
    if let Some(name) = filled(&listener.port_name) {
        let message = "istiod does not read a listener's `portName`, so this narrows nothing";
        report.warn("no-effect", name.span, message);
    }
    if let Some(named) = listener
        .filter_chain
        .as_ref()
        .and_then(|it| it.filter.as_ref())
    {
        filter(named, kind, report);
    }
}

fn filter(filter: &FilterMatch, kind: ApplyTo, report: &mut Report) {
    let Some(name) = filled(&filter.name) else {
        return report.refuse(filter.span, "`filter` needs the `name` of a network filter");
    };
    if matches!(kind, ApplyTo::Listener | ApplyTo::FilterChain) {
        let message = format!("`filter` is not read when a {} is patched", kind.noun());
        report.warn(WEBHOOK_WARNING, filter.span, &message);
    }
    let Some(inner) = &filter.sub_filter else {
        return;
    };
    if kind != ApplyTo::HttpFilter {
        report.refuse(inner.span, "`subFilter` is only for `applyTo: HTTP_FILTER`");
    } else if ![CONNECTION_MANAGER, "envoy.http_connection_manager"].contains(&name.as_str()) {
        report.refuse(
            name.span,
            &format!("only `{CONNECTION_MANAGER}` has a `subFilter`"),
        );
    } else if filled(&inner.name).is_none() {
        report.refuse(inner.span, "`subFilter` needs the `name` of an HTTP filter");
    }
}
