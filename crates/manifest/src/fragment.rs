//! Makes up the resource around a paste that starts at `spec:`, `http:` or `- match:`.

use source::{Diagnostic, Edit, Entry, Fix, Level, Node, Span, Value};

use crate::kinds::{KINDS, KindInfo};
use crate::schema::Type;

/// Each kind, with the fields of its `spec` that give it away.
const TELLTALES: [(&str, &[&str]); 10] = [
    ("VirtualService", &["http", "tcp"]),
    ("DestinationRule", &["subsets", "trafficPolicy"]),
    ("Gateway", &["servers"]),
    ("ServiceEntry", &["resolution", "location"]),
    ("Sidecar", &["egress", "outboundTrafficPolicy"]),
    ("EnvoyFilter", &["configPatches"]),
    ("PeerAuthentication", &["mtls", "portLevelMtls"]),
    ("RequestAuthentication", &["jwtRules"]),
    ("HTTPRoute", &["parentRefs"]),
    ("VirtualService", &["tls"]),
];

/// The name of what the fragment gives no name for.
const UNNAMED: &str = "app";

/// The whole resource, and a notice of what was assumed. What is made up points at the first key.
pub(crate) fn complete(root: &Node) -> Option<(Node, Diagnostic)> {
    if root.get("kind").or(root.get("apiVersion")).is_some() {
        return None;
    }
    let first = root.items().first().unwrap_or(root).entries().first()?;
    let maker = Maker(first.key_span);
    let (spec, opening, indent) = spec(root, maker)?;
    let info = kind(&spec)?;
    let (mut spec_entries, mut hosts_line) = (spec.entries().to_vec(), String::new());
    let mut assumed = String::new();
    let mut host = (spec.get("host"))
        .or_else(|| spec.get("hosts")?.items().first())
        .cloned();
    if info.name == "VirtualService" && spec.get("hosts").is_none() {
        let meant = likely_host(&spec).unwrap_or_else(|| maker.text(UNNAMED));
        let text = meant.as_str().unwrap_or_default();
        assumed = format!(", for requests to `{text}`");
        hosts_line = format!("  hosts:\n  - {text}\n");
        spec_entries.push(maker.entry("hosts", list(&meant)));
        host = Some(meant);
    }
    let written_name = root.get("metadata").and_then(|it| it.get("name")?.as_str());
    let name = written_name.unwrap_or_else(|| name_for(host.as_ref()));

    let version = info.api_version();
    let mut head = format!("apiVersion: {version}\nkind: {}\n", info.name);
    let mut entries = vec![
        maker.entry("apiVersion", maker.text(&version)),
        maker.entry("kind", maker.text(info.name)),
        maker.entry("spec", map(spec.span, spec_entries)),
    ];
    let has_spec = root.get("spec").is_some();
    if has_spec {
        entries.extend(root.entries().iter().filter(|it| it.key != "spec").cloned());
    }
    if !has_spec || root.get("metadata").is_none() {
        let metadata = map(maker.0, vec![maker.entry("name", maker.text(name))]);
        entries.push(maker.entry("metadata", metadata));
        head += &format!("metadata:\n  name: {name}\n");
    }
    if !has_spec {
        head += &format!("spec:\n{hosts_line}{opening}");
    }
    let (kind, span) = (info.name, root.span);
    let edit = Edit::Nest {
        root: span,
        head,
        indent,
    };
    let fix = (!has_spec || hosts_line.is_empty())
        .then(|| Fix::new(format!("Write out the {kind}"), edit));
    let message = format!(
        "this is only part of a resource, so the rest is assumed: the {kind} `{name}`{assumed}"
    );
    let notice = Diagnostic::new(Level::Info, "fragment", maker.0, message).with_fix(fix);
    Some((map(span, entries), notice))
}

/// The `spec`; then the YAML that leads from `spec:` down to the fragment, and its indentation.
fn spec(root: &Node, maker: Maker) -> Option<(Node, &'static str, usize)> {
    let under = |key, value| map(root.span, vec![maker.entry(key, value)]);
    let any_item = |test: &dyn Fn(&Node) -> bool| root.items().iter().any(test);
    Some(if let Some(spec) = root.get("spec") {
        (spec.clone(), "", 0)
    } else if any_item(&is_rule) {
        (under("http", root.clone()), "  http:\n", 2)
    } else if any_item(&|item| item.get("destination").is_some()) {
        let rule = under("route", root.clone());
        (under("http", list(&rule)), "  http:\n  - route:\n", 4)
    } else if is_rule(root) {
        (under("http", list(root)), "  http:\n  -\n", 4)
    } else {
        (root.clone(), "", 2)
    })
}

/// Envoy's routes have a `match` and a `route` too, but there they are no lists.
fn is_rule(node: &Node) -> bool {
    let has_list = |key| node.get(key).is_some_and(|it| !it.items().is_empty());
    has_list("match") || has_list("route") || node.get("directResponse").is_some()
}

/// At least half of the keys must fit, or else this is some other file, such as Helm's values.
fn kind(spec: &Node) -> Option<&'static KindInfo> {
    let mut told = TELLTALES
        .iter()
        .filter(|(_, keys)| keys.iter().any(|key| spec.get(key).is_some()));
    let (name, _) = told.next()?;
    let info = KINDS.iter().find(|info| info.name == *name)?;
    let Type::Message(table) = info.spec else {
        return None;
    };
    let known = spec
        .entries()
        .iter()
        .filter(|it| table.field(&it.key).is_some());
    (known.count() * 2 >= spec.entries().len()).then_some(info)
}

/// The last rule is the default, which mostly leads to the host that was called.
fn likely_host(spec: &Node) -> Option<Node> {
    let rules = spec.get("http").or(spec.get("tcp")).or(spec.get("tls"))?;
    rules.items().iter().rev().find_map(|rule| {
        let target = rule.get("route")?.items().first()?;
        let host = target.get("destination")?.get("host")?;
        host.as_str().map(|_| host.clone())
    })
}

fn name_for(host: Option<&Node>) -> &str {
    let is_name = |label: &&str| {
        label.starts_with(|c: char| c.is_ascii_lowercase())
            && label
                .bytes()
                .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || it == b'-')
    };
    let host = host.and_then(Node::as_str).unwrap_or_default();
    host.split('.').find(is_name).unwrap_or(UNNAMED)
}

/// Makes nodes that all have one span.
#[derive(Clone, Copy)]
struct Maker(Span);

impl Maker {
    fn text(self, text: &str) -> Node {
        let (span, value) = (self.0, Value::Text(text.into()));
        Node { span, value }
    }

    fn entry(self, key: &str, value: Node) -> Entry {
        let (key, key_span) = (key.into(), self.0);
        Entry {
            key,
            key_span,
            value,
        }
    }
}

fn map(span: Span, entries: Vec<Entry>) -> Node {
    let value = Value::Map(entries.into());
    Node { span, value }
}

fn list(item: &Node) -> Node {
    let (span, value) = (item.span, Value::List(vec![item.clone()].into()));
    Node { span, value }
}
