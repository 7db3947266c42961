//! What CDS and LDS share: each update is the state of the world.

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;
use xds::{Layer, Message, Node, Value};

use super::Update;
use super::ledger::{At, Built, Entry, Instance, Ledger};
use super::watch::Wish;
use crate::Rejection;
use crate::compile::Compiler;

/// What became of one resource: whether it changed anything, or why it failed to build.
pub(super) type Applied = Result<bool, Vec<Rejection>>;

impl Ledger {
    /// A resource that fails to build keeps its old version, and the others apply all the same.
    pub(super) fn take_whole(&mut self, update: &Update, at: At<'_>) -> Vec<Rejection> {
        let (layer, version) = (update.layer, &update.version);
        let mut rejections = undecodable(layer, &update.resources);
        if rejections.is_empty() {
            let mut entries = std::mem::take(&mut self.section(layer).entries);
            let has_changed = match layer {
                Layer::Cluster => self.take_clusters(&mut entries, update, &mut rejections, at),
                _ => self.take_listeners(&mut entries, update, &mut rejections, at),
            };
            entries.retain(|it| it.active.is_some() || it.warming.is_some());
            let section = self.section(layer);
            section.entries = entries;
            if has_changed {
                section.version = version.clone();
            }
        }
        self.section(layer)
            .watch
            .answer(version, rejections.is_empty());
        rejections
    }

    /// Finishes the building of a cluster or a listener, and subscribes to what it names.
    pub(super) fn instantiate(
        &mut self,
        (update, node): (&Update, &Node),
        built: Built,
        mut cx: Compiler<'_>,
        at: At<'_>,
    ) -> Result<Instance, Vec<Rejection>> {
        cx.check_constraints(update.layer, std::slice::from_ref(node));
        let wishes = Wish::all_of(update.layer, node);
        cx.rejections
            .extend(wishes.iter().filter_map(|it| self.missing_file(it)));
        if !cx.rejections.is_empty() {
            return Err(cx.rejections);
        }
        let mut watches = Vec::new();
        for wish in wishes {
            let (watch, is_new) = self.watch(wish, &built);
            if is_new {
                self.ask(&watch, at);
            }
            watches.push(watch);
        }
        let (node, version) = (node.clone(), update.version.clone());
        Ok(Instance {
            node,
            version,
            built,
            watches,
            is_in_place: false,
        })
    }
}

/// For each resource, the place of its entry, which is added if need be; `None` for a name that
/// has come before. Then the places of the entries that the update removes.
pub(super) fn align(entries: &mut Vec<Entry>, update: &Update) -> (Vec<Option<usize>>, Vec<usize>) {
    let names = entries.iter().map(|it| it.name.clone());
    let known: HashMap<SmolStr, usize> = names.zip(0..).collect();
    let (mut seen, mut places) = (HashSet::<SmolStr>::default(), Vec::new());
    for name in update.resources.iter().map(|it| update.layer.name_of(it)) {
        // Envoy makes up a new name for a listener that has none.
        let is_first = name.is_empty() || seen.insert(name.into());
        let place = known.get(name).copied().filter(|_| !name.is_empty());
        places.push(is_first.then(|| place.unwrap_or(entries.len())));
        if is_first && place.is_none() {
            entries.push(Entry {
                name: name.into(),
                ..Entry::default()
            });
        }
    }
    let is_gone = |it: &Entry| {
        !it.is_static && !seen.contains(&it.name) && (it.active.is_some() || it.warming.is_some())
    };
    let gone = (0..).zip(&*entries).filter(|(_, it)| is_gone(it));
    (places, gone.map(|(place, _)| place).collect())
}

pub(super) fn duplicate(kind: &str, node: &Node) -> Vec<Rejection> {
    let name = node.text("name").map_or("", SmolStr::as_str);
    let message = format!("two {kind} are named \"{name}\"");
    vec![Rejection {
        message,
        origin: node.origin,
    }]
}

/// The broken constraints for which Envoy refuses a whole response. It checks those within a
/// `typed_config` only when it builds that.
pub(super) fn undecodable(layer: Layer, resources: &[Node]) -> Vec<Rejection> {
    let faulty = resources
        .iter()
        .filter(|it| !xds::violations(std::slice::from_ref(it), layer).is_empty());
    let found = faulty.flat_map(|it| xds::violations(&[sealed(&it.without("@type"))], layer));
    found
        .map(|it| Rejection {
            message: it.message,
            origin: it.origin,
        })
        .collect()
}

/// A copy in which no `Any` can be looked into.
fn sealed(node: &Node) -> Node {
    let copy = match &node.value {
        Value::Fields(_) if node.get("@type").is_some() => Message::typed("sealed").into(),
        Value::Fields(fields) => {
            let fields = fields.iter().map(|(name, it)| (name.clone(), sealed(it)));
            Value::Fields(fields.collect()).into()
        }
        Value::List(items) => Node::list(items.iter().map(sealed)),
        _ => node.clone(),
    };
    copy.because(node.origin)
}
