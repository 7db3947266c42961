//! The leaves and containers that resources are made of.

use smol_str::SmolStr;
use source::{Span, Spanned};

pub type Text = Spanned<SmolStr>;

/// Labels, annotations or a selector.
pub type Labels = Map<Text>;

/// A mapping with free keys, sorted by key: a cluster does not keep the written order.
#[derive(Clone, Debug, PartialEq)]
pub struct Map<T>(pub(crate) Vec<Pair<T>>);

#[derive(Clone, Debug, PartialEq)]
pub struct Pair<T> {
    pub key: SmolStr,
    pub value: T,
    /// The key and its value.
    pub span: Span,
}

impl<T> Map<T> {
    pub fn get(&self, key: &str) -> Option<&T> {
        let index = self
            .0
            .binary_search_by(|pair| pair.key.as_str().cmp(key))
            .ok()?;
        Some(&self.0[index].value)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Pair<T>> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Clone> Map<T> {
    /// Adds the pairs of `base` whose keys are missing.
    pub fn inherit(&mut self, base: &Map<T>) {
        for pair in base {
            if let Err(index) = self.0.binary_search_by(|own| own.key.cmp(&pair.key)) {
                self.0.insert(index, pair.clone());
            }
        }
    }
}

impl<T> Default for Map<T> {
    fn default() -> Self {
        Map(Vec::new())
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
        let (place, span) = (
            self.0.binary_search_by(|pair| pair.key.as_str().cmp(key)),
            value.span,
        );
        let pair = Pair {
            key: key.into(),
            value,
            span,
        };
        match place {
            Ok(index) => self.0[index] = pair,
            Err(index) => self.0.insert(index, pair),
        }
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
