//! Builds our tree from the YAML parser's events. No other module knows that parser.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput, Tag};
use smol_str::{SmolStr, ToSmolStr};

use super::advice::{self, Mistake};
use super::{Input, error, repeated_key, scalar};
use crate::{Diagnostic, Entry, Node, Span, Value, limits};

type Step<'a> = (Event<'a>, Range<usize>);

pub(super) fn parse(input: Input) -> Result<Node, Diagnostic> {
    let mut builder = Builder {
        input,
        parser: Parser::new_from_str(input.text),
        anchors: HashMap::default(),
        end: 0,
        values: 0,
        deepest: 0,
        alias_budget: limits::alias_budget(input.text.len()),
    };
    let mut root = None;
    loop {
        match builder.next()? {
            (Event::StreamEnd { .. }, _) => break,
            step if step.0.is_node() => match (builder.node(step, 0)?, &root) {
                (node, None) => root = Some(node),
                (
                    Node {
                        value: Value::Null, ..
                    },
                    _,
                ) => {}
                (node, _) => {
                    return Err(advice::explain(
                        input,
                        Mistake::SecondDocument,
                        node.span.start as usize,
                    ));
                }
            },
            _ => {}
        }
    }
    Ok(root.unwrap_or(Node {
        span: input.span(0..0),
        value: Value::Null,
    }))
}

struct Anchor {
    value: Value,
    /// How many values it holds and how deep they nest, with aliases expanded.
    size: usize,
    height: usize,
}

struct Builder<'a> {
    input: Input<'a>,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchor>,
    /// Where the last value ends. The parser's own block ends lie past trailing comments.
    end: usize,
    /// Running totals, from which an anchor's size and height are taken.
    values: usize,
    deepest: usize,
    alias_budget: usize,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Step<'a>, Diagnostic> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.byte_range().unwrap_or(self.end..self.end))),
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or(self.end);
                Err(advice::explain(self.input, classify(&error), at))
            }
            None => Err(advice::explain(
                self.input,
                Mistake::Other("the text ends too early".into()),
                self.end,
            )),
        }
    }

    fn node(&mut self, (event, mut range): Step<'a>, depth: usize) -> Result<Node, Diagnostic> {
        let (values_before, deepest_before) = (self.values, std::mem::take(&mut self.deepest));
        self.values += 1;
        self.reach(depth, range.start)?;
        let anchor = event.anchor_id();
        let value = match event {
            Event::Scalar {
                style: ScalarStyle::Plain { implicit: true, .. },
                tag: None,
                ..
            } => {
                range.start = self.end;
                Value::Null
            }
            Event::Scalar {
                value, style, tag, ..
            } => {
                let written = self.input.text.get(range.clone()).unwrap_or_default();
                self.end = range.start + written.trim_end().len();
                self.values += value.len() / limits::BYTES_PER_VALUE;
                typed(
                    &value,
                    matches!(style, ScalarStyle::Plain { .. }),
                    tag.as_deref(),
                )
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, range.clone(), depth)?,
            Event::SequenceStart { .. } => self.list(range.start, depth + 1)?,
            _ => self.map(range.start, depth + 1)?,
        };
        if let Some(id) = anchor {
            let (size, height) = (self.values - values_before, self.deepest - depth);
            self.anchors.insert(
                id,
                Anchor {
                    value: value.clone(),
                    size,
                    height,
                },
            );
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Node {
            span: self.input.span(range.start.min(self.end)..self.end),
            value,
        })
    }

    fn reach(&mut self, depth: usize, at: usize) -> Result<(), Diagnostic> {
        self.deepest = depth;
        if depth > limits::DEPTH {
            return Err(advice::explain(self.input, Mistake::TooDeep, at));
        }
        Ok(())
    }

    /// The value is shared, but readers walk it once per alias, so each use counts in full.
    fn alias(&mut self, id: usize, range: Range<usize>, depth: usize) -> Result<Value, Diagnostic> {
        let span = self.input.span(range.clone());
        let anchor = self
            .anchors
            .get(&id)
            .ok_or_else(|| error(span, "this alias refers to a value that it is part of"))?;
        let (value, size, height) = (anchor.value.clone(), anchor.size, anchor.height);
        self.alias_budget = self.alias_budget.checked_sub(size).ok_or_else(|| {
            let limit = limits::alias_budget(self.input.text.len());
            error(span, format!("aliases expand to more than {limit} values, the limit for a document of this size"))
        })?;
        self.values += size;
        self.end = range.end;
        self.reach(depth + height, range.start)?;
        Ok(value)
    }

    /// The next member of the collection that opens at `start`.
    fn member(&mut self, start: usize, depth: usize) -> Result<Option<Node>, Diagnostic> {
        self.end = self.end.max(start);
        let step = self.next()?;
        if step.0.is_node() {
            return self.node(step, depth).map(Some);
        }
        let bytes = self.input.text.as_bytes();
        if let (Some(b'['), Some(b']')) | (Some(b'{'), Some(b'}')) =
            (bytes.get(start), bytes.get(step.1.start))
        {
            self.end = step.1.start + 1;
        }
        Ok(None)
    }

    /// The parser starts a list that is level with its key only after the first dash.
    fn list_start(&self, reported: usize) -> usize {
        let between = self.input.text.get(self.end..reported).unwrap_or_default();
        let last_line = between
            .rsplit_once('\n')
            .map_or("", |(_, line)| line.trim_start());
        if last_line.starts_with('-') {
            reported - last_line.len()
        } else {
            reported
        }
    }

    fn list(&mut self, start: usize, depth: usize) -> Result<Value, Diagnostic> {
        let mut items = Vec::new();
        while let Some(item) = self.member(start, depth)? {
            items.push(item);
        }
        Ok(Value::List(items.into()))
    }

    fn map(&mut self, start: usize, depth: usize) -> Result<Value, Diagnostic> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        while let Some(key) = self.member(start, depth)? {
            let name = self.key_name(&key)?;
            let mut step = self.next()?;
            if matches!(step.0, Event::SequenceStart { .. }) {
                step.1.start = self.list_start(step.1.start);
            }
            let value = self.node(step, depth)?;
            if self.written(key.span) == "<<" {
                collect_merged(&value, &mut merged)?;
            } else {
                entries.push(Entry {
                    key: name,
                    key_span: key.span,
                    value,
                });
            }
        }
        if let Some(repeat) = repeated_key(&entries) {
            return Err(advice::repeated(self.input, &entries, repeat, depth == 1));
        }
        if !merged.is_empty() {
            let mut taken: HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
            entries.extend(
                merged
                    .into_iter()
                    .filter(|entry| taken.insert(entry.key.clone())),
            );
        }
        Ok(Value::Map(entries.into()))
    }

    /// kubectl types a key like any scalar and then prints it, so `on:` is the key "true".
    fn key_name(&self, key: &Node) -> Result<SmolStr, Diagnostic> {
        match &key.value {
            Value::Text(text) => Ok(text.clone()),
            Value::Bool(value) => Ok(value.to_smolstr()),
            Value::Int(value) => Ok(value.to_smolstr()),
            Value::Float(value) => Ok(value.to_smolstr()),
            _ => Err(advice::explain(
                self.input,
                Mistake::UnusableKey,
                key.span.start as usize,
            )),
        }
    }

    fn written(&self, span: Span) -> &str {
        self.input
            .text
            .get(span.start as usize..span.end as usize)
            .unwrap_or_default()
    }
}

fn collect_merged(value: &Node, merged: &mut Vec<Entry>) -> Result<(), Diagnostic> {
    let sources = match &value.value {
        Value::List(items) => items,
        _ => std::slice::from_ref(value),
    };
    for source in sources {
        let Value::Map(entries) = &source.value else {
            let found = source.value.describe();
            return Err(error(
                source.span,
                format!("`<<` merges mappings, but this is {found}"),
            ));
        };
        merged.extend_from_slice(entries);
    }
    Ok(())
}

fn typed(text: &str, is_plain: bool, tag: Option<&Tag>) -> Value {
    let resolves = tag.map_or(is_plain, |tag| {
        matches!(tag.core_suffix(), Some("null" | "bool" | "int" | "float"))
    });
    if resolves {
        scalar::resolve(text)
    } else {
        Value::Text(text.into())
    }
}

fn classify(error: &ScanError) -> Mistake {
    use ErrorKind::*;
    match error.kind() {
        TabNotAllowed
        | TabInBlockIndentation
        | TabInIndentation
        | TabInPlainScalar
        | TabAtBlockScalarStart => Mistake::Tab,
        UnknownAnchor | MissingAnchorOrAliasName => Mistake::UnknownAlias,
        UnclosedQuotedScalar | InvalidQuotedScalarIndent | DocumentIndicatorInQuotedScalar => {
            Mistake::OpenQuote
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => {
            Mistake::AfterQuote
        }
        UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => Mistake::Escape,
        UnclosedFlowCollection { open } | MismatchedFlowCollectionEnd { open, .. } => {
            Mistake::OpenBracket(*open)
        }
        ExpectedFlowMappingSeparator
        | ExpectedFlowSequenceSeparator
        | BlockEntryInFlowCollection => Mistake::Comma,
        SimpleKeyExpected | InvalidSimpleKey => Mistake::NoColon,
        MappingValueNotAllowed | InvalidColonPlacement => Mistake::StrayColon,
        ExpectedBlockMappingKey
        | ExpectedBlockSequenceEntry
        | InvalidIndentation
        | BlockSequenceEntryNotAllowed
        | ExpectedDocumentStart => Mistake::Indentation,
        UnexpectedCharacter { character } => Mistake::Character(*character),
        MisplacedFlowCollectionEnd => Mistake::StrayBracket,
        FlowMappingValueAdjacentCollection => Mistake::TightColon,
        InvalidBlockScalarHeader => Mistake::BlockHeader,
        RecursionLimitExceeded => Mistake::TooDeep,
        _ => Mistake::Other(error.info()),
    }
}
