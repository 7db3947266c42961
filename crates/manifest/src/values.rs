//! The leaves and containers that resources are made of.

use std::ops::Range;
use std::rc::Rc;

use smol_str::SmolStr;
use source::{Order, Span, Spanned};

pub type Text = Spanned<SmolStr>;

/// Labels, annotations or a selector.
pub type Labels = Map<Text>;

/// A mapping with free keys, sorted by key: a cluster does not keep the written order.
/// Copies share their pairs, as a pod's labels go to each of its endpoints.
#[derive(Clone, Debug, PartialEq)]
pub struct Map<T>(Option<Rc<[Pair<T>]>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Pair<T> {
    pub key: SmolStr,
    pub value: T,
    /// The key and its value.
    pub span: Span,
}

impl<T> Map<T> {
    /// `pairs` are sorted by key.
    pub(crate) fn new(pairs: Vec<Pair<T>>) -> Self {
        Map((!pairs.is_empty()).then(|| pairs.into()))
    }

    fn pairs(&self) -> &[Pair<T>] {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        // Keys of another length are passed over unread, which beats ordering a few.
        let pair = match self.pairs() {
            few if few.len() <= 8 => few.iter().find(|pair| source::same(&pair.key, key))?,
            many => &many[self.place_of(key).ok()?],
        };
        Some(&pair.value)
    }

    fn place_of(&self, key: &str) -> Result<usize, usize> {
        (self.pairs()).binary_search_by(|pair| pair.key.as_str().cmp(key))
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Pair<T>> {
        self.pairs().iter()
    }

    pub fn len(&self) -> usize {
        self.pairs().len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }
}

impl<T: Clone> Map<T> {
    /// Does nothing if the key is there already.
    pub fn add_new(&mut self, pair: Pair<T>) {
        if let Err(at) = self.place_of(&pair.key) {
            self.splice(at..at, pair);
        }
    }

    /// Adds the pairs of `base` whose keys are missing.
    pub fn inherit(&mut self, base: &Map<T>) {
        let mut missing = (base.iter().filter(|it| self.get(&it.key).is_none())).peekable();
        if missing.peek().is_some() {
            let mut pairs: Vec<_> = self.iter().chain(missing).cloned().collect();
            pairs.order_by(|a, b| a.key.cmp(&b.key));
            *self = Map::new(pairs);
        }
    }

    fn splice(&mut self, replaced: Range<usize>, pair: Pair<T>) {
        let (pairs, pair) = (self.pairs(), [pair]);
        let before = pairs[..replaced.start].iter().chain(&pair);
        *self = Map(Some(
            before.chain(&pairs[replaced.end..]).cloned().collect(),
        ));
    }
}

impl<T> Default for Map<T> {
    fn default() -> Self {
        Map(None)
    }
}

impl<'a, T> IntoIterator for &'a Map<T> {
    type Item = &'a Pair<T>;
    type IntoIter = std::slice::Iter<'a, Pair<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Labels {
    /// Adds the label, or replaces its value.
    pub fn set(&mut self, key: &str, value: Text) {
        let replaced = (self.place_of(key)).map_or_else(|at| at..at, |at| at..at + 1);
        let (key, span) = (key.into(), value.span);
        self.splice(replaced, Pair { key, value, span });
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key).map(|text| text.as_str())
    }

    /// Whether `labels` has every label of this selector.
    pub fn selects(&self, labels: &Labels) -> bool {
        self.iter()
            .all(|pair| labels.text(&pair.key) == Some(pair.value.as_str()))
    }
}

/// A container's port, by number or by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PortRef {
    Number(u16),
    Name(SmolStr),
}

/// Bytes that were written in base64.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

/// A value of which only the place is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opaque {
    pub span: Span,
}
