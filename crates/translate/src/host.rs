//! Host names as Istio reads them: short, full or wildcard.

use std::iter;

use smol_str::{SmolStr, format_smolstr};

use crate::Settings;

impl Settings {
    /// The host that a rule in `namespace` means by `written`.
    ///
    /// Only a name with no dot is short: unlike DNS, istiod takes `reviews.default` as it stands.
    pub fn full_host(&self, written: &str, namespace: &str) -> SmolStr {
        if written == "*" || written.contains(['.', ':']) {
            return written.into();
        }
        format_smolstr!("{written}.{namespace}.svc.{}", self.cluster_domain)
    }
}

pub(crate) fn is_wildcard(host: &str) -> bool {
    host.starts_with('*')
}

/// Every pattern that covers `host`, most specific first, for look-ups in a map of patterns.
pub(crate) fn patterns(host: &str) -> impl Iterator<Item = SmolStr> {
    let suffixes = host.match_indices(['.', '-']).map(|(at, _)| &host[at..]);
    let wildcards = suffixes.chain([""]).map(|end| format_smolstr!("*{end}"));
    iter::once(host.into()).chain(wildcards)
}
