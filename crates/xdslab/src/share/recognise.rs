//! Tells a scenario from the files that go into one.

use crate::Scenario;

/// Top-level keys of manifests and of Envoy's files.
const FOREIGN_KEYS: &[&str] = &[
    "apiVersion",
    "kind",
    "static_resources",
    "configs",
    "resources",
];
const OWN_KEYS: &[&str] = &["files", "requests", "steps", "upstreams"];

/// By its beginning, since a dump can be too large to parse twice.
fn seems_envoys(text: &str) -> bool {
    const SIGNS: [&str; 5] = [
        "@type",
        "static_resources",
        "virtual_hosts",
        "virtualHosts",
        "hostStatuses",
    ];
    let head = &text[..text.floor_char_boundary(20_000)];
    !head.contains("apiVersion") && SIGNS.iter().any(|sign| head.contains(sign))
}

impl Scenario {
    /// Whether a file can join this scenario's own: Envoy's configuration and manifests do not mix.
    #[doc(hidden)]
    pub fn can_take(&self, text: &str) -> bool {
        let mut own = self
            .files
            .iter()
            .filter(|file| !file.text.trim().is_empty());
        !Scenario::looks_like(text)
            && own.all(|file| seems_envoys(&file.text) == seems_envoys(text))
    }

    /// Whether a text is meant as a scenario, even a broken one, and not as manifests or Envoy's
    /// configuration.
    pub fn looks_like(text: &str) -> bool {
        let text = text.trim_start_matches('\u{feff}');
        let mut lines = text.lines().filter(|line| {
            let line = line.trim();
            !(line.is_empty() || line.starts_with('#') || line == "---")
        });
        let keys = match lines.next() {
            Some(first) if first.trim_start().starts_with('{') => flow_keys(text),
            Some(first) => {
                let margin = &first[..first.len() - first.trim_start().len()];
                let lines = std::iter::once(first).chain(lines);
                lines
                    .filter_map(|line| block_key(line.strip_prefix(margin)?))
                    .collect()
            }
            None => return false,
        };
        let first_known = keys
            .iter()
            .find(|key| OWN_KEYS.contains(key) || FOREIGN_KEYS.contains(key));
        match first_known {
            Some(key) => OWN_KEYS.contains(key),
            None => keys.first() == Some(&"version") || keys.starts_with(&["title", "version"]),
        }
    }
}

fn block_key(line: &str) -> Option<&str> {
    let key = line.split_once(':')?.0.trim_end().trim_matches(['"', '\'']);
    key.starts_with(char::is_alphabetic).then_some(key)
}

/// The keys of the outermost braces, up to the first that decides.
fn flow_keys(text: &str) -> Vec<&str> {
    let (mut keys, mut depth, mut start) = (Vec::new(), 0usize, 0);
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' | b'[' => (depth, start) = (depth + 1, at + 1),
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' => start = at + 1,
            b':' if depth == 1 => {
                let key = text[start..at].trim().trim_matches(['"', '\'']);
                keys.push(key);
                start = at + 1;
                if OWN_KEYS.contains(&key) || FOREIGN_KEYS.contains(&key) {
                    break;
                }
            }
            _ => {}
        }
    }
    keys
}
