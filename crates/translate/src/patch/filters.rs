//! Patches to listener, network and HTTP filters.

use manifest::{ApplyTo, CONNECTION_MANAGER, PatchOperation};
use xds::Node;

use super::conditions::Key;
use super::patcher::{Patcher, narrow};
use super::{label, lists, name_of, with_items};

pub(super) fn of_listener(listener: &Node, patchers: &[&Patcher], place: &str) -> Node {
    let mut filters = listener.each("listener_filters").to_vec();
    for patcher in patchers
        .iter()
        .filter(|it| it.kind == ApplyTo::ListenerFilter)
    {
        rearrange(&mut filters, patcher, place, Key::ListenerFilter);
        merge(&mut filters, patcher, place, Key::ListenerFilter);
    }
    with_items(listener, "listener_filters", filters)
}

pub(super) fn of_chain(chain: &Node, patchers: &[&Patcher], place: &str) -> Node {
    let mut filters = chain.each("filters").to_vec();
    let own = narrow(patchers, &|it| it.kind == ApplyTo::NetworkFilter);
    patch(&mut filters, &own, place, Key::NetworkFilter);
    for manager in filters
        .iter_mut()
        .filter(|it| name_of(it) == CONNECTION_MANAGER)
    {
        let inner = narrow(patchers, &|it| {
            it.kind == ApplyTo::HttpFilter && it.accepts(Key::NetworkFilter, CONNECTION_MANAGER)
        });
        if let Some(config) = manager.get("typed_config").filter(|_| !inner.is_empty()) {
            let mut filters = config.each("http_filters").to_vec();
            patch(&mut filters, &inner, place, Key::HttpFilter);
            *manager = manager.with("typed_config", with_items(config, "http_filters", filters));
        }
    }
    with_items(chain, "filters", filters)
}

/// Merges come last, so they also reach the filters that later patches add.
fn patch(filters: &mut Vec<Node>, patchers: &[&Patcher], place: &str, key: Key) {
    patchers
        .iter()
        .for_each(|it| rearrange(filters, it, place, key));
    patchers
        .iter()
        .for_each(|it| merge(filters, it, place, key));
}

fn rearrange(filters: &mut Vec<Node>, patcher: &Patcher, place: &str, key: Key) {
    let named: &dyn Fn(&Node) -> bool = &|filter| patcher.accepts(key, name_of(filter));
    lists::edit(
        filters,
        patcher,
        place,
        patcher.conditions.has(key).then_some(named),
    );
}

/// Only a filter's name and its settings are merged.
fn merge(filters: &mut [Node], patcher: &Patcher, place: &str, key: Key) {
    if patcher.operation != PatchOperation::Merge {
        return;
    }
    for (index, filter) in filters.iter_mut().enumerate() {
        if !patcher.accepts(key, name_of(filter)) {
            continue;
        }
        let Some(mut merged) = with_settings(filter, &patcher.value, patcher) else {
            continue;
        };
        if let Some(name) = patcher.value.get("name")
            && key != Key::ListenerFilter
            && !["", name_of(filter)].contains(&name_of(&patcher.value))
        {
            merged = merged.with("name", name.clone());
        }
        let place = format!("{place} › {}", label(patcher.kind, filter, index));
        patcher.change(&place, filter, merged);
    }
}

/// Merges the `typed_config` of `new` into that of `old`, if that can be done.
pub(super) fn with_settings(old: &Node, new: &Node, patcher: &Patcher) -> Option<Node> {
    let name = name_of(old);
    let Some(settings) = old.get("typed_config") else {
        patcher.idle(format!("`{name}` has no `typed_config` to merge into"));
        return None;
    };
    let Some(more) = new.get("typed_config") else {
        return Some(old.clone());
    };
    let merged = xds::merge_extension(settings, more);
    if merged.is_none() {
        let held = xds::extension_name(settings).unwrap_or_default();
        patcher.idle(format!(
            "`{name}` holds a `{held}`, and istiod cannot merge another type into it"
        ));
    }
    Some(old.with("typed_config", merged?))
}
