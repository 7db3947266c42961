//! What every part uses to read its xDS: origins, runtime flags, rejections and unmodelled fields.

use std::ops::Deref;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use smol_str::{SmolStr, format_smolstr};
use xds::{Layer, Node, Origin, Value};

use crate::Rejection;
use crate::proxy::Resources;

/// Bounds the work that one request can cause.
pub(crate) const MOST_ATTEMPTS: u32 = 100;

/// A node, with its origin resolved through its parents.
#[derive(Clone, Copy)]
pub(crate) struct Config<'a> {
    pub node: &'a Node,
    pub origin: Origin,
}

impl Deref for Config<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node
    }
}

impl<'a> Config<'a> {
    pub fn root(node: &'a Node) -> Self {
        let origin = node.origin;
        Config { node, origin }
    }

    fn enter(self, node: &'a Node) -> Self {
        let origin = node.origin.or(self.origin);
        Config { node, origin }
    }

    pub fn child(self, path: &str) -> Option<Self> {
        let mut origin = self.origin;
        let node = self.node.trace(path, &mut origin)?;
        Some(Config { node, origin })
    }

    pub fn children(self, path: &str) -> impl Iterator<Item = Self> + use<'a> {
        // Of a known length, so that what is collected from it has no spare room.
        let list = self.child(path);
        let (holder, items) = list.map_or((self, &[][..]), |list| (list, list.node.items()));
        items.iter().map(move |item| holder.enter(item))
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a SmolStr, Self)> {
        let fields = self.node.fields().iter();
        fields.map(move |(key, node)| (key, self.enter(node)))
    }

    /// The origin of a field, or of this node if the field is unset.
    pub fn origin_of(self, path: &str) -> Origin {
        self.child(path).unwrap_or(self).origin
    }

    /// A string that is set; protobuf cannot tell an empty one from none.
    pub fn string(self, path: &str) -> Option<SmolStr> {
        self.text(path).filter(|text| !text.is_empty()).cloned()
    }

    /// A string or an enum value's name; empty if unset.
    pub fn word(self, path: &str) -> &'a str {
        self.node.text(path).map_or("", SmolStr::as_str)
    }

    pub fn strings(self, path: &str) -> impl Iterator<Item = SmolStr> + use<'a> {
        let items = self.node.each(path).iter();
        items.filter_map(|item| item.as_text().cloned())
    }

    pub fn number<T: TryFrom<i64>>(self, path: &str) -> Option<T> {
        self.int(path)?.try_into().ok()
    }

    pub fn numbers(self, path: &str) -> Vec<u16> {
        let number = |item: &Node| match item.value {
            Value::Int(number) => number.try_into().ok(),
            _ => None,
        };
        self.each(path).iter().filter_map(number).collect()
    }

    pub fn is_on(self, path: &str) -> bool {
        self.flag(path) == Some(true)
    }

    pub fn has(self, path: &str) -> bool {
        self.at(path).is_some()
    }

    /// A time limit, where zero means none.
    pub fn limit(self, path: &str) -> Option<Limit> {
        let length = self.duration(path).filter(|length| !length.is_zero())?;
        let origin = self.origin_of(path);
        Some(Limit { length, origin })
    }

    /// The message that an `Any` holds, without its package.
    pub fn type_name(self) -> &'a str {
        let name = self.full_type_name();
        name.rsplit('.').next().unwrap_or(name)
    }

    pub fn full_type_name(self) -> &'a str {
        let url = self.node.text("type_url").map(SmolStr::as_str);
        let url = url.unwrap_or(self.word("@type"));
        url.rsplit('/').next().unwrap_or(url)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub length: Duration,
    pub origin: Origin,
}

/// Something that the engine does not run. A request that passes it has an uncertain outcome.
#[derive(Clone)]
pub(crate) struct Gap {
    pub what: SmolStr,
    pub origin: Origin,
}

/// The bootstrap's runtime flags, by their dotted names.
#[derive(Default)]
pub(crate) struct Runtime(HashMap<SmolStr, Node>);

impl Runtime {
    pub fn new(bootstrap: Option<&Node>) -> Runtime {
        let mut runtime = Runtime::default();
        let layers = bootstrap.map_or(&[][..], |node| node.each("layered_runtime.layers"));
        for layer in layers.iter().filter_map(|layer| layer.get("static_layer")) {
            runtime.add("", layer);
        }
        runtime
    }

    pub fn without_regex_limit() -> Runtime {
        let limit = (
            "re2.max_program_size.error_level".into(),
            Node::from(u32::MAX),
        );
        Runtime(HashMap::from_iter([limit]))
    }

    fn add(&mut self, prefix: &str, layer: &Node) {
        for (key, node) in layer.fields() {
            self.add(&format!("{prefix}{key}."), node);
            self.0
                .insert(format_smolstr!("{prefix}{key}"), node.clone());
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.0.get(key)
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        match &self.get(key)?.value {
            Value::Int(number) => (*number).try_into().ok(),
            Value::Float(number) => Some(*number as u64),
            Value::Text(text) => text.parse().ok(),
            _ => None,
        }
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        match &self.get(key)?.value {
            Value::Bool(flag) => Some(*flag),
            Value::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

/// The state of compiling one update. It goes on after a rejection, to find them all.
pub(crate) struct Compiler<'a> {
    pub resources: &'a Resources,
    pub rejections: Vec<Rejection>,
    pub doubts: Vec<Rejection>,
    /// The filter chains that an update of a listener leaves running, and so does not check again.
    pub kept_chains: Vec<&'a Node>,
    gaps: Vec<Gap>,
}

impl<'a> Compiler<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        Compiler {
            resources,
            rejections: Vec::new(),
            doubts: Vec::new(),
            kept_chains: Vec::new(),
            gaps: Vec::new(),
        }
    }

    pub fn reject(&mut self, origin: Origin, message: impl Into<String>) {
        let message = message.into();
        self.rejections.push(Rejection { message, origin });
    }

    /// Envoy may refuse this or take it.
    pub fn doubt(&mut self, origin: Origin, message: String) {
        self.doubts.push(Rejection { message, origin });
    }

    /// Rejects what breaks a constraint of its message, unless its place has been rejected already.
    pub fn check_constraints(&mut self, layer: Layer, resources: &[Node]) {
        let mut told = None;
        for found in xds::violations(resources, layer) {
            let places = self.rejections.iter().filter_map(|it| it.origin.span());
            let told: &HashSet<_> = told.get_or_insert_with(|| places.collect());
            if found.origin.span().is_none_or(|span| !told.contains(&span)) {
                self.reject(found.origin, found.message);
            }
        }
    }

    pub fn gap(&mut self, origin: Origin, what: impl Into<SmolStr>) {
        let what = what.into();
        self.gaps.push(Gap { what, origin });
    }

    /// Records a gap for each field that is not among the `known` (modelled or inert) names.
    pub fn gaps_besides(&mut self, config: Config<'_>, known: &str) {
        let known: Vec<_> = known.split_ascii_whitespace().chain(["@type"]).collect();
        for (name, field) in config.entries() {
            if !known.iter().any(|known| source::same(name, known)) {
                self.gap(field.origin, name.clone());
            }
        }
    }

    /// Records a gap for all within `config` that the table of messages marks as unmodelled, but
    /// for the fields that are compiled `apart`.
    pub fn gaps_in(&mut self, config: Config<'_>, message: &str, apart: &[&str]) {
        for part in xds::unmodelled_besides(config.node, message, apart) {
            self.gap(part.origin.or(config.origin), part.what);
        }
    }

    /// A number of tries, cut to [`MOST_ATTEMPTS`].
    pub fn attempts(&mut self, config: Config<'_>, path: &str) -> Option<u32> {
        let count: u64 = config.number(path)?;
        if count > MOST_ATTEMPTS.into() {
            self.gap(
                config.origin_of(path),
                format!("{path} above {MOST_ATTEMPTS}"),
            );
        }
        Some(count.min(MOST_ATTEMPTS.into()) as u32)
    }

    /// Starts a part that keeps its own gaps: pass the result to [`Compiler::gaps_since`].
    pub fn mark(&self) -> usize {
        self.gaps.len()
    }

    pub fn gaps_since(&mut self, mark: usize) -> Vec<Gap> {
        self.gaps.split_off(mark)
    }
}
