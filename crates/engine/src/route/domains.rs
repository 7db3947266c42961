//! Finds the virtual host for an authority: exact, then longest suffix, longest prefix and `*`.

use foldhash::HashMap;
use smol_str::{SmolStr, StrExt};
use source::Order;
use xds::Origin;

use crate::compile::{Compiler, Config};

#[derive(Clone)]
pub(super) struct Entry {
    pub domain: SmolStr,
    pub origin: Origin,
    pub host: usize,
}

pub(super) struct Domains {
    all: HashMap<SmolStr, Entry>,
    /// Each wildcard in lower case, in the order in which they are tried.
    wildcards: Vec<(SmolStr, Entry)>,
}

impl Domains {
    pub fn compile(table: Config<'_>, cx: &mut Compiler<'_>) -> Domains {
        let (mut all, mut wildcards) = (HashMap::default(), Vec::new());
        for (host, config) in table.children("virtual_hosts").enumerate() {
            if config.each("domains").is_empty() {
                cx.reject(config.origin, "a virtual host needs at least one domain");
            }
            for written in config.children("domains") {
                let (domain, origin) = (
                    written.as_text().cloned().unwrap_or_default(),
                    written.origin,
                );
                let key = domain.to_ascii_lowercase_smolstr();
                let entry = Entry {
                    domain,
                    origin,
                    host,
                };
                if key.starts_with('*') || key.ends_with('*') {
                    wildcards.push((key.clone(), entry.clone()));
                }
                if let Some(Entry { domain, .. }) = all.insert(key, entry) {
                    let table = table.word("name");
                    cx.reject(
                        origin,
                        format!(
                            "route configuration \"{table}\" has the domain \"{domain}\" twice"
                        ),
                    );
                }
            }
        }
        wildcards
            .order_by_key(|(key, _)| (key == "*", !key.starts_with('*'), usize::MAX - key.len()));
        Domains { all, wildcards }
    }

    pub fn find(&self, authority: &str) -> Option<&Entry> {
        let name = authority.to_ascii_lowercase_smolstr();
        let covers = |pattern: &str| match pattern.strip_prefix('*') {
            Some("") => true,
            // The star stands for one character or more.
            _ if name.len() < pattern.len() => false,
            Some(suffix) => name.ends_with(suffix),
            None => pattern
                .strip_suffix('*')
                .is_some_and(|prefix| name.starts_with(prefix)),
        };
        let wildcard = || self.wildcards.iter().find(|(pattern, _)| covers(pattern));
        self.all
            .get(&name)
            .or_else(|| wildcard().map(|(_, entry)| entry))
    }
}
