//! Envoy's own subsets, which narrow one cluster by its endpoints' `envoy.lb` metadata.

use std::rc::Rc;

use smol_str::{SmolStr, format_smolstr};
use xds::{Node, Value};

use super::Endpoint;
use crate::compile::{Compiler, Config};

const KNOWN: &str = "fallback_policy default_subset subset_selectors list_as_any panic_mode_any";

/// Cloning shares them.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Labels(Option<Rc<[(SmolStr, Node)]>>);

impl Labels {
    /// From the `Metadata` message in `field`.
    pub fn compile(config: Config<'_>, field: &str) -> Labels {
        let all = config.get(field).and_then(|it| it.get("filter_metadata"));
        Labels::of(all.and_then(|all| all.get("envoy.lb")))
    }

    fn of(node: Option<&Node>) -> Labels {
        match node.map(|node| &node.value) {
            Some(Value::Fields(fields)) if !fields.is_empty() => Labels(Some(fields.clone())),
            _ => Labels(None),
        }
    }

    /// These, and those of `outer` that have other keys.
    pub fn over(self, outer: Labels) -> Labels {
        let inherited = outer
            .all()
            .iter()
            .filter(|(key, _)| self.get(key).is_none());
        Labels::from_pairs(self.all().iter().chain(inherited).cloned().collect())
    }

    fn from_pairs(pairs: Vec<(SmolStr, Node)>) -> Labels {
        Labels((!pairs.is_empty()).then(|| pairs.into()))
    }

    fn all(&self) -> &[(SmolStr, Node)] {
        self.0.as_deref().unwrap_or_default()
    }

    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.all().iter().find(|(own, _)| own == key)?.1)
    }

    /// Each as `key=value`.
    pub(super) fn words(&self) -> Vec<SmolStr> {
        let word = |(key, node): &(SmolStr, Node)| match &node.value {
            Value::Text(text) => format_smolstr!("{key}={text}"),
            Value::Int(number) => format_smolstr!("{key}={number}"),
            Value::Bool(flag) => format_smolstr!("{key}={flag}"),
            _ => format_smolstr!("{key}=…"),
        };
        self.all().iter().map(word).collect()
    }
}

#[derive(Clone)]
enum Fallback {
    Nothing,
    Any,
    Default,
    /// Asks again with only these keys.
    Keys(Vec<SmolStr>),
}

impl Fallback {
    fn compile(config: Config<'_>) -> Option<Fallback> {
        Some(match config.word("fallback_policy") {
            "NO_FALLBACK" => Fallback::Nothing,
            "ANY_ENDPOINT" => Fallback::Any,
            "DEFAULT_SUBSET" => Fallback::Default,
            "KEYS_SUBSET" => Fallback::Keys(config.strings("fallback_keys_subset").collect()),
            _ => return None,
        })
    }
}

struct Selector {
    keys: Vec<SmolStr>,
    fallback: Option<Fallback>,
}

pub(super) struct Subsets {
    selectors: Vec<Selector>,
    fallback: Fallback,
    default: Labels,
    /// An endpoint's list of values matches each of them.
    lists_match: bool,
    /// All endpoints stand in for an empty default subset.
    last_resort: bool,
}

impl Subsets {
    pub fn compile(cluster: Config<'_>, cx: &mut Compiler<'_>) -> Option<Subsets> {
        let config = cluster.child("lb_subset_config")?;
        cx.gaps_besides(config, KNOWN);
        let mut selectors = Vec::new();
        for selector in config.children("subset_selectors") {
            cx.gaps_besides(selector, "keys fallback_policy fallback_keys_subset");
            selectors.push(Selector {
                keys: selector.strings("keys").collect(),
                fallback: Fallback::compile(selector),
            });
        }
        (!selectors.is_empty()).then(|| Subsets {
            selectors,
            fallback: Fallback::compile(config).unwrap_or(Fallback::Nothing),
            default: Labels::of(config.get("default_subset")),
            lists_match: config.is_on("list_as_any"),
            last_resort: config.is_on("panic_mode_any"),
        })
    }

    pub fn includes(&self, subset: &Labels, endpoint: &Endpoint) -> bool {
        subset.all().iter().all(|(key, wanted)| {
            let listed = |own: &Node| self.lists_match && own.items().contains(wanted);
            endpoint
                .labels
                .get(key)
                .is_some_and(|own| own == wanted || listed(own))
        })
    }

    /// The subset that serves a route which asks for `wanted`. A subset exists only if a selector
    /// has exactly its keys.
    pub fn resolve(&self, wanted: &Labels, endpoints: &[Rc<Endpoint>]) -> Option<Labels> {
        let filled = |subset: &Labels| endpoints.iter().any(|it| self.includes(subset, it));
        let count = wanted.all().len();
        let selector = self.selectors.iter().find(|Selector { keys, .. }| {
            count > 0 && keys.len() == count && keys.iter().all(|key| wanted.get(key).is_some())
        });
        if selector.is_some() && filled(wanted) {
            return Some(wanted.clone());
        }
        let own = selector.and_then(|selector| selector.fallback.as_ref());
        match own.unwrap_or(&self.fallback) {
            Fallback::Any => Some(Labels::default()),
            Fallback::Default if filled(&self.default) => Some(self.default.clone()),
            Fallback::Default => (self.last_resort && own.is_none()).then(Labels::default),
            Fallback::Keys(keys) if keys.len() < count => {
                let kept = wanted.all().iter().filter(|(key, _)| keys.contains(key));
                self.resolve(&Labels::from_pairs(kept.cloned().collect()), endpoints)
            }
            Fallback::Keys(_) | Fallback::Nothing => None,
        }
    }
}
