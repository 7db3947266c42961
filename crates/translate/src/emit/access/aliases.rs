//! Trust domain aliases, which let one written identity stand for several.

use super::matchers::Pattern;
use crate::Settings;

fn domains(settings: &Settings) -> Vec<&str> {
    let aliases = settings.trust_domain_aliases.iter().map(|it| it.as_str());
    let own = [settings.trust_domain.as_str()];
    own.into_iter().chain(aliases).collect()
}

/// The principal in each of the mesh's trust domains, if it is in one of them. `cluster.local`
/// always means the mesh's own.
pub(super) fn of_principal(principal: &str, settings: &Settings) -> Vec<String> {
    let domains = domains(settings);
    let (written, rest) = principal.split_once('/').unwrap_or_default();
    let pattern = Pattern::of(written);
    let overlaps = |domain: &&str| pattern.covers(domain) || Pattern::of(domain).covers(written);
    let is_ours = written == "cluster.local" || domains.iter().any(overlaps);
    if rest.split('/').count() != 4 || pattern == Pattern::Any || !is_ours {
        return vec![principal.to_owned()];
    }
    let mut all = Vec::new();
    for domain in domains {
        let is_covered = matches!(pattern, Pattern::Suffix(_)) && pattern.covers(domain);
        let alias = format!("{}/{rest}", if is_covered { written } else { domain });
        if !all.contains(&alias) {
            all.push(alias);
        }
    }
    all
}

pub(super) fn of_domain<'a>(domain: &'a str, settings: &'a Settings) -> Vec<&'a str> {
    let domains = domains(settings);
    match domains.contains(&domain) {
        true => domains,
        false => vec![domain],
    }
}
