//! The header fields of a request or a response.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use smol_str::{SmolStr, StrExt};

const ONE_SLOT: [&str; 6] = [
    "accept",
    "authorization",
    "origin",
    "referer",
    "user-agent",
    "x-forwarded-host",
];

/// Header fields in order. Names are lower case and may repeat.
#[derive(Clone, Default)]
pub struct Headers {
    /// Shared until one of the copies changes, which most never do.
    fields: Option<Rc<Vec<Field>>>,
    /// The [`mark`] of every name that was ever added. A proxy asks for dozens that are not there.
    marks: u64,
}

type Field = (SmolStr, SmolStr);

/// About how many a sidecar adds.
const ROOM: usize = 6;

fn mark(name: &str) -> u64 {
    let last = name.as_bytes().last().copied().unwrap_or(0);
    1 << ((name.len() * 5 + usize::from(last)) % 64)
}

impl Headers {
    pub fn iter(&self) -> impl Iterator<Item = (&SmolStr, &SmolStr)> {
        self.fields().iter().map(|(name, value)| (name, value))
    }

    fn fields(&self) -> &[Field] {
        self.fields.as_ref().map_or(&[], |it| it)
    }

    fn change(&mut self) -> &mut Vec<Field> {
        let fields = self.fields.get_or_insert_default();
        if Rc::strong_count(fields) > 1 {
            let mut own = Vec::with_capacity(fields.len() + ROOM);
            own.extend_from_slice(fields);
            *fields = Rc::new(own);
        }
        Rc::make_mut(fields)
    }

    /// The place of the first field of this name, from `start` on.
    fn find(&self, name: &str, mut start: usize) -> Option<usize> {
        if self.marks & mark(name) == 0 {
            return None;
        }
        while start < self.fields().len() {
            if self.fields()[start].0.as_str() == name {
                return Some(start);
            }
            start += 1;
        }
        None
    }

    fn push(&mut self, name: SmolStr, value: SmolStr) {
        self.marks |= mark(&name);
        self.change().push((name, value));
    }

    /// Each value of the header, whose `name` is in lower case.
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a SmolStr> {
        let named = self.fields().iter().filter(move |(own, _)| own == name);
        named.map(|(_, value)| value)
    }

    pub fn first(&self, name: &str) -> Option<&SmolStr> {
        Some(&self.fields()[self.find(name, 0)?].1)
    }

    /// The header's values, joined with commas.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut at = self.find(name, 0)?;
        let mut joined = Cow::Borrowed(self.fields()[at].1.as_str());
        while let Some(next) = self.find(name, at + 1) {
            joined.to_mut().extend([",", &self.fields()[next].1]);
            at = next;
        }
        Some(joined)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.first(name).is_some()
    }

    /// Adds a value, keeping any others.
    pub fn append(&mut self, name: impl Into<SmolStr>, value: impl Into<SmolStr>) {
        let mut name = name.into();
        if name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            name = name.to_ascii_lowercase_smolstr();
        }
        self.push(name, value.into());
    }

    pub fn remove(&mut self, name: &str) {
        if self.contains(name) {
            self.change().retain(|(own, _)| own != name);
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.change().retain(|(name, _)| keep(name));
    }

    /// Removes a header and returns its values, joined.
    pub(crate) fn take(&mut self, name: &str) -> Option<SmolStr> {
        let at = self.find(name, 0)?;
        if self.find(name, at + 1).is_none() {
            return Some(self.change().remove(at).1);
        }
        let value = self.get(name)?.into();
        self.remove(name);
        Some(value)
    }

    /// Adds `value` to the end of a header that is one comma-separated list.
    pub(crate) fn extend_list(&mut self, name: &'static str, value: &str) {
        match self.take(name).filter(|list| !list.is_empty()) {
            Some(list) => self.set(name, [list.as_str(), value].join(",")),
            None => self.set(name, value),
        }
    }

    /// Joins the repeats of the request headers that Envoy keeps one slot for, less empty values.
    pub(crate) fn coalesce(&mut self) {
        for name in ONE_SLOT {
            if self.all(name).nth(1).is_some() {
                let values = self.all(name).filter(|value| !value.is_empty());
                let joined = values.map(SmolStr::as_str).collect::<Vec<_>>().join(",");
                self.set(name, joined);
            }
        }
    }

    /// Replaces all values of a header whose `name` is in lower case.
    pub fn set(&mut self, name: &'static str, value: impl Into<SmolStr>) {
        self.remove(name);
        self.push(SmolStr::new_static(name), value.into());
    }
}

impl PartialEq for Headers {
    fn eq(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }
}

impl Eq for Headers {}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fields().fmt(f)
    }
}

impl<N: Into<SmolStr>, V: Into<SmolStr>> FromIterator<(N, V)> for Headers {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(fields: I) -> Self {
        let mut headers = Headers::default();
        for (name, value) in fields {
            // HTTP parsers drop the white space around a value.
            headers.append(name, value.into().trim_matches([' ', '\t']));
        }
        headers
    }
}
