//! IST0151 to IST0155: a patch's operation is ignored, or depends on the order of patches.

use foldhash::{HashMap, HashSet};
use manifest::{ApplyTo, ConfigPatch, EnvoyFilter, Kind, Meta, PatchOperation};
use source::Level;

use super::survey::name_of;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let (mut filters, mut adders) = (Vec::new(), HashMap::default());
    for resource in &survey.written {
        let Kind::EnvoyFilter(spec) = &resource.kind else {
            continue;
        };
        filters.push((&resource.meta, spec));
        for patch in spec.patches.iter().filter(|_| priority(spec) == 0) {
            if !matches!(
                patch.patch.operation.value,
                PatchOperation::Merge | PatchOperation::Remove
            ) {
                adders.entry(value_name(patch)).or_insert(&resource.meta);
            }
        }
    }
    let mut versioned = HashSet::default();
    for (meta, spec) in filters {
        let mut noted = None;
        for patch in &spec.patches {
            let operation = &patch.patch.operation;
            if let Some((code, works)) = frowned_on(patch) {
                let noun = patch.apply_to.noun();
                let (level, message) = match works {
                    true => (
                        Level::Info,
                        format!(
                            "istioctl says that this operation is ignored on {noun}s, but istiod does apply it"
                        ),
                    ),
                    false => (
                        Level::Error,
                        format!(
                            "istiod ignores this operation on {noun}s, so this patch changes nothing"
                        ),
                    ),
                };
                found.add(level, code, operation.span, &message);
            } else if priority(spec) == 0 && is_relative(operation.value) {
                let code = if versioned.contains(&value_name(patch)) {
                    "IST0155"
                } else {
                    "IST0151"
                };
                let adder = anchor(patch).and_then(|name| adders.get(&Some(name)));
                let (level, message) =
                    ordering(adder.copied().filter(|it| it.span != meta.span), code);
                if level > Level::Info || noted.replace(code) != Some(code) {
                    found.add(level, code, operation.span, &message);
                }
            }
            if patch
                .condition
                .as_ref()
                .and_then(|it| it.proxy.as_ref())
                .is_some_and(|it| it.version.is_some())
            {
                versioned.insert(value_name(patch));
            }
        }
    }
}

fn ordering(adder: Option<&Meta>, code: &str) -> (Level, String) {
    let (level, mut message) = match adder {
        Some(adder) => (Level::Warning, format!("this patch needs what {} adds, and neither has a `priority`, so it does nothing whenever that one is created later", name_of(adder))),
        None => (Level::Info, "without a `priority`, EnvoyFilters apply in order of creation. That does no harm unless this patch builds on what another one adds".to_owned()),
    };
    if code == "IST0155" {
        message += "; a patch that is tied to a `proxyVersion` is usually made anew at an upgrade, which changes the order";
    }
    (level, message)
}

/// istioctl's code against the operation, and whether istiod applies it all the same.
fn frowned_on(patch: &ConfigPatch) -> Option<(&'static str, bool)> {
    use {ApplyTo::*, PatchOperation::*};
    let kind = patch.apply_to.value;
    match (patch.patch.operation.value, kind) {
        (Replace, NetworkFilter | HttpFilter | VirtualHost) => None,
        (Replace, _) => Some(("IST0152", kind == ListenerFilter)),
        (Add, RouteConfiguration | HttpRoute) => Some(("IST0153", kind == HttpRoute)),
        (Remove, RouteConfiguration | HttpRoute) => Some(("IST0154", kind == HttpRoute)),
        _ => None,
    }
}

fn is_relative(operation: PatchOperation) -> bool {
    use PatchOperation::*;
    matches!(operation, InsertBefore | InsertAfter | Remove | Replace)
}

fn priority(filter: &EnvoyFilter) -> i32 {
    filter.priority.as_ref().map_or(0, |it| it.value)
}

fn value_name(patch: &ConfigPatch) -> Option<&str> {
    patch.patch.value.as_ref()?.0.get("name")?.as_str()
}

/// The name of the filter or route that the patch is placed by.
fn anchor(patch: &ConfigPatch) -> Option<&str> {
    let condition = patch.condition.as_ref()?;
    let name = match &condition.route_configuration {
        Some(table) => &table.vhost.as_ref()?.route.as_ref()?.name,
        None => {
            let filter = condition
                .listener
                .as_ref()?
                .filter_chain
                .as_ref()?
                .filter
                .as_ref()?;
            filter
                .sub_filter
                .as_ref()
                .map_or(&filter.name, |it| &it.name)
        }
    };
    Some(name.as_ref()?.as_str())
}
