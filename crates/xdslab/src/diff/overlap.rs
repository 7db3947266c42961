//! Pairs each old virtual host with the new ones that take over some of its domains.

use foldhash::HashMap;
use smol_str::{SmolStr, StrExt, format_smolstr};
use xds::Node;

/// The host names that come to one virtual host before, and to one after.
pub(super) struct Overlap {
    /// Indexes into each table's `virtual_hosts`.
    pub hosts: [Option<usize>; 2],
    pub domains: Vec<SmolStr>,
    /// A host name for each domain.
    pub examples: Vec<SmolStr>,
}

/// Between them, the domains of both tables tell apart all the names that either does.
pub(super) fn overlaps(tables: [Option<&Node>; 2]) -> Vec<Overlap> {
    let indexes = tables.map(Index::of);
    let mut domains: Vec<_> = indexes
        .iter()
        .rev()
        .flat_map(|it| it.listed.clone())
        .collect();
    let wildcards = || {
        indexes
            .iter()
            .flat_map(|it| &it.wildcards)
            .map(|(it, _)| it)
            .filter(|it| *it != "*")
    };
    for start in wildcards().filter(|it| it.ends_with('*')) {
        let ends = wildcards().filter_map(|it| it.strip_prefix('*'));
        domains.extend(ends.map(|end| format_smolstr!("{start}{end}")));
    }
    let mut overlaps: Vec<Overlap> = Vec::new();
    let mut places = HashMap::default();
    for domain in domains {
        let example = example(&domain, &indexes);
        let hosts = indexes.each_ref().map(|it| it.find(&example));
        let place = *places.entry(hosts).or_insert(overlaps.len());
        if place == overlaps.len() {
            overlaps.push(Overlap {
                hosts,
                domains: Vec::new(),
                examples: Vec::new(),
            });
        }
        overlaps[place].domains.push(domain);
        overlaps[place].examples.push(example);
    }
    overlaps
}

/// A name of this domain that no narrower one claims.
fn example(domain: &SmolStr, indexes: &[Index; 2]) -> SmolStr {
    if !domain.contains('*') {
        return domain.clone();
    }
    let fill = |filler: &str| SmolStr::from(domain.replace('*', filler));
    let is_narrower = |other: &SmolStr| !covers(other, domain) && domain.len() < other.len();
    let is_claimed = |name: &SmolStr| {
        let mut wildcards = indexes.iter().flat_map(|it| &it.wildcards);
        indexes.iter().any(|it| it.exact.contains_key(name))
            || wildcards.any(|(other, _)| is_narrower(other) && covers(other, name))
    };
    let usual = if domain == "*" { "example.com" } else { "any" };
    let mut names = [usual, "other.test", "q0z"].into_iter().map(fill);
    names
        .find(|name| !is_claimed(name))
        .unwrap_or_else(|| fill("q0z-q0z"))
}

/// The star stands for one character or more.
pub(super) fn covers(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => {
            name.len() >= pattern.len() && name.starts_with(start) && name.ends_with(end)
        }
        None => pattern == name,
    }
}

#[derive(Default)]
struct Index {
    listed: Vec<SmolStr>,
    exact: HashMap<SmolStr, usize>,
    wildcards: Vec<(SmolStr, usize)>,
}

impl Index {
    fn of(table: Option<&Node>) -> Index {
        let mut index = Index::default();
        for (place, host) in table
            .iter()
            .flat_map(|it| it.each("virtual_hosts"))
            .enumerate()
        {
            for domain in host.each("domains").iter().filter_map(Node::as_text) {
                let domain = domain.to_ascii_lowercase_smolstr();
                index.listed.push(domain.clone());
                match domain.starts_with('*') || domain.ends_with('*') {
                    true => index.wildcards.push((domain, place)),
                    false => drop(index.exact.insert(domain, place)),
                }
            }
        }
        index
    }

    /// Exact, then the longest suffix, the longest prefix and `*`.
    fn find(&self, name: &str) -> Option<usize> {
        let wildcard = || {
            let covering = self.wildcards.iter().filter(|(it, _)| covers(it, name));
            let best = covering.max_by_key(|(it, _)| (it != "*", it.starts_with('*'), it.len()));
            best.map(|(_, place)| *place)
        };
        self.exact.get(name).copied().or_else(wildcard)
    }
}
