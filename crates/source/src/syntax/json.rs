//! The fast path for JSON, which config dumps of many megabytes need. It reports no errors.

use smol_str::SmolStr;

use super::{Input, repeated_key};
use crate::{Entry, Node, Value, limits};

/// `None` unless the text is flawless JSON that starts with an object or array.
pub(super) fn parse(input: Input, several: bool) -> Option<Node> {
    let mut reader = Reader { input, at: 0 };
    let mut roots = Vec::new();
    while let Some(next) = reader.peek() {
        if !matches!(next, b'{' | b'[') || (!several && !roots.is_empty()) {
            return None;
        }
        roots.push(reader.node(0)?);
    }
    if let [first, .., last] = roots.as_slice() {
        return Some(Node {
            span: first.span.through(last.span),
            value: Value::List(roots.into()),
        });
    }
    roots.pop()
}

struct Reader<'a> {
    input: Input<'a>,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.input.text.as_bytes()[self.at..]
    }

    /// The next byte that is not space.
    fn peek(&mut self) -> Option<u8> {
        self.at += self
            .rest()
            .iter()
            .position(|byte| !byte.is_ascii_whitespace())?;
        self.rest().first().copied()
    }

    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    fn node(&mut self, depth: usize) -> Option<Node> {
        let first = self.peek()?;
        let start = self.at;
        let value = match first {
            b'{' | b'[' if depth >= limits::DEPTH => return None,
            b'{' => self.object(depth + 1)?,
            b'[' => self.array(depth + 1)?,
            b'"' => Value::Text(self.string()?),
            _ => self.word()?,
        };
        Some(Node {
            span: self.input.span(start..self.at),
            value,
        })
    }

    fn object(&mut self, depth: usize) -> Option<Value> {
        self.eat(b'{')?;
        let mut entries = Vec::new();
        while self.eat(b'}').is_none() {
            if !entries.is_empty() {
                self.eat(b',')?;
            }
            self.peek()?;
            let start = self.at;
            let key = self.string()?;
            let key_span = self.input.span(start..self.at);
            self.eat(b':')?;
            entries.push(Entry {
                key,
                key_span,
                value: self.node(depth)?,
            });
        }
        repeated_key(&entries)
            .is_none()
            .then(|| Value::Map(entries.into()))
    }

    fn array(&mut self, depth: usize) -> Option<Value> {
        self.eat(b'[')?;
        let mut items = Vec::new();
        while self.eat(b']').is_none() {
            if !items.is_empty() {
                self.eat(b',')?;
            }
            items.push(self.node(depth)?);
        }
        Some(Value::List(items.into()))
    }

    fn string(&mut self) -> Option<SmolStr> {
        let start = self.at;
        self.eat(b'"')?;
        let mut escaped = false;
        loop {
            self.at += self
                .rest()
                .iter()
                .position(|&byte| matches!(byte, b'"' | b'\\' | b'\n'))?;
            match self.rest() {
                [b'"', ..] => break,
                [b'\\', _, ..] => self.at += 2,
                _ => return None,
            }
            escaped = true;
        }
        self.at += 1;
        if escaped {
            serde_json::from_str::<String>(&self.input.text[start..self.at])
                .ok()
                .map(SmolStr::from)
        } else {
            Some(self.input.text[start + 1..self.at - 1].into())
        }
    }

    fn word(&mut self) -> Option<Value> {
        let start = self.at;
        let is_part =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        self.at += self.rest().iter().position(|byte| !is_part(byte))?;
        match super::scalar::resolve(&self.input.text[start..self.at]) {
            Value::Text(_) => None,
            value => (self.at > start).then_some(value),
        }
    }
}
