//! Host names as Istio reads them: short, full or wildcard.

use std::iter;

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::Settings;

impl Settings {
    /// The host that a rule in `namespace` means by `written`.
    ///
    /// Only a name with no dot is short: unlike DNS, istiod takes `reviews.default` as it stands.
    pub fn full_host(&self, written: &str, namespace: &str) -> SmolStr {
        if written == "*" || written.bytes().any(|byte| matches!(byte, b'.' | b':')) {
            return written.into();
        }
        source::joined(&[written, ".", namespace, ".svc.", &self.cluster_domain])
    }
}

pub(crate) fn is_wildcard(host: &str) -> bool {
    host.starts_with('*')
}

/// Every pattern that covers `host`, most specific first, for look-ups in a map of patterns.
pub fn patterns(host: &str) -> impl Iterator<Item = SmolStr> {
    let suffixes = host.match_indices(['.', '-']).map(|(at, _)| &host[at..]);
    let wildcards = suffixes.chain([""]).map(|end| source::joined(&["*", end]));
    iter::once(host.into()).chain(wildcards)
}

/// Whether every name that `host` stands for is one that `pattern` stands for.
pub fn covers(pattern: &str, host: &str) -> bool {
    match pattern.strip_prefix('*') {
        Some(suffix) => host.trim_start_matches('*').ends_with(suffix),
        None => pattern == host,
    }
}

/// Finds the hosts and wildcards that cover a host. Each stands for an item of a list of lists.
#[derive(Default)]
pub(crate) struct HostIndex {
    exact: HashMap<SmolStr, Vec<(usize, usize)>>,
    by_suffix: HashMap<SmolStr, Vec<(usize, usize)>>,
    /// The lengths of the suffixes, shortest first.
    lengths: Vec<usize>,
}

impl HostIndex {
    pub fn insert(&mut self, pattern: &str, item: (usize, usize)) {
        let Some(suffix) = pattern.strip_prefix('*') else {
            return self.exact.entry(pattern.into()).or_default().push(item);
        };
        self.by_suffix.entry(suffix.into()).or_default().push(item);
        if let Err(at) = self.lengths.binary_search(&suffix.len()) {
            self.lengths.insert(at, suffix.len());
        }
    }

    /// The most specific first, and then in the order of insertion.
    pub fn covering(&self, host: &str) -> Vec<(usize, usize)> {
        let mut found = self.exact.get(host).cloned().unwrap_or_default();
        for length in self.lengths.iter().rev() {
            let suffix = host
                .len()
                .checked_sub(*length)
                .and_then(|at| host.get(at..));
            if let Some(items) = suffix.and_then(|suffix| self.by_suffix.get(suffix)) {
                found.extend_from_slice(items);
            }
        }
        found
    }
}
