//! One patch at work: it tests its conditions, and notes what it changes and where it falls short.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use manifest::{ApplyTo, ConfigPatch, PatchContext, PatchOperation};
use smol_str::{SmolStr, ToSmolStr};
use source::Span;
use xds::{Message, Node, Value};

use super::allowance::Allowance;
use super::conditions::{Condition, Conditions, Key, context_name};
use super::record::{Edit, MOST_FOUND, Miss, PatchRecord};
use crate::ResourceId;

/// The progress of a patch that met all of its conditions.
const MATCHED: u8 = u8::MAX;

pub(super) struct Patcher {
    pub kind: ApplyTo,
    /// As istiod takes it: where order means nothing, to insert is to add.
    pub operation: PatchOperation,
    pub value: Node,
    pub conditions: Conditions,
    /// How far the deepest condition that ever held is.
    passed: Cell<u8>,
    record: RefCell<PatchRecord>,
    allowance: Rc<Allowance>,
}

impl Patcher {
    pub fn new(
        resource: &ResourceId,
        index: usize,
        written: &ConfigPatch,
        allowance: Rc<Allowance>,
    ) -> Patcher {
        use {ApplyTo::*, PatchOperation::*};
        let (kind, span, action) = (written.apply_to.value, written.span, &written.patch);
        let ordered = matches!(
            kind,
            ListenerFilter | NetworkFilter | HttpFilter | HttpRoute
        );
        let operation = match action.operation.value {
            InsertBefore | InsertAfter | InsertFirst if !ordered => Add,
            other => other,
        };
        let value = action.value.as_ref().map(|it| it.read(kind.message()).0);
        let record = PatchRecord {
            resource: resource.clone(),
            index,
            span,
            kind,
            operation,
            edits: Vec::new(),
            miss: None,
        };
        let patcher = Patcher {
            kind,
            operation,
            value: value.unwrap_or_else(|| Message::new().into()),
            conditions: written
                .condition
                .as_ref()
                .map(Conditions::of)
                .unwrap_or_default(),
            passed: Cell::new(0),
            record: RefCell::new(record),
            allowance,
        };
        if let Some(why) = patcher.unsupported() {
            patcher.fall_short(MATCHED, action.operation.span, why);
        }
        patcher
    }

    fn unsupported(&self) -> Option<String> {
        use {ApplyTo::*, PatchOperation::*};
        let unnamed = |key| !self.conditions.has(key);
        let needs_name = match (self.kind, self.operation) {
            (Bootstrap, _) => return Some("istiod no longer patches the bootstrap".into()),
            (RouteConfiguration, Add | Remove | Replace)
            | (ExtensionConfig, Merge | Remove | Replace)
            | (Listener | FilterChain | HttpRoute | Cluster, Replace) => {
                return Some(format!(
                    "istiod ignores this operation on {}s",
                    self.kind.noun()
                ));
            }
            (ListenerFilter, Remove | Replace | Merge) => unnamed(Key::ListenerFilter),
            (NetworkFilter, Remove | Replace) => unnamed(Key::NetworkFilter),
            (HttpFilter, Remove | Replace) => unnamed(Key::HttpFilter),
            _ => false,
        };
        needs_name.then(|| {
            format!(
                "this operation needs a match that names the {}",
                self.kind.noun()
            )
        })
    }

    pub fn span(&self) -> Span {
        self.record.borrow().span
    }

    /// Before any pass: whether nothing has ruled it out yet.
    pub fn is_live(&self) -> bool {
        self.record.borrow().miss.is_none()
    }

    pub fn is(&self, kind: ApplyTo, operation: PatchOperation) -> bool {
        self.kind == kind && self.operation == operation
    }

    pub fn is_for(&self, context: PatchContext) -> bool {
        self.accepts(Key::Context, context_name(context))
    }

    pub fn accepts(&self, key: Key, found: &str) -> bool {
        self.accepts_any(key, &|| vec![found.into()])
    }

    /// Tests the text, number or list of texts at `path`.
    pub fn accepts_at(&self, key: Key, node: &Node, path: &str) -> bool {
        self.accepts_any(key, &|| match node.at(path).map(|it| &it.value) {
            Some(Value::Text(text)) => vec![text.clone()],
            Some(Value::Int(number)) => vec![number.to_smolstr()],
            _ => node
                .each(path)
                .iter()
                .filter_map(Node::as_text)
                .cloned()
                .collect(),
        })
    }

    pub fn accepts_any(&self, key: Key, found: &dyn Fn() -> Vec<SmolStr>) -> bool {
        if self.allowance.is_spent() {
            return false;
        }
        let progress = key as u8 + 1;
        for condition in self.conditions.all.iter().filter(|it| it.key == key) {
            let found = found();
            if !found.contains(&condition.wanted) {
                self.fail(progress, condition, found);
                return false;
            }
        }
        if self.conditions.has(key) {
            self.passed.set(self.passed.get().max(progress));
        }
        true
    }

    fn fail(&self, progress: u8, condition: &Condition, found: Vec<SmolStr>) {
        if self.progress() < Some(progress) {
            self.fall_short(progress, condition.span, condition.unmet());
        }
        let record = &mut *self.record.borrow_mut();
        let Some(miss) = record.miss.as_mut().filter(|it| it.progress == progress) else {
            return;
        };
        for value in found {
            if !value.is_empty() && miss.found.len() <= MOST_FOUND && !miss.found.contains(&value) {
                miss.found.push(value);
            }
        }
    }

    fn progress(&self) -> Option<u8> {
        self.record.borrow().miss.as_ref().map(|it| it.progress)
    }

    pub fn fall_short(&self, progress: u8, span: Span, why: String) {
        let found = Vec::new();
        self.record.borrow_mut().miss = Some(Miss {
            span,
            why,
            found,
            progress,
        });
    }

    /// It found its target, and could do nothing there.
    pub fn idle(&self, why: String) {
        self.fall_short(
            MATCHED,
            self.value.origin.span().unwrap_or(self.span()),
            why,
        );
    }

    pub fn note(&self, place: String, before: Option<&Node>, after: Option<&Node>) {
        self.allowance
            .spend(self.span(), &self.value, after.filter(|_| before.is_some()));
        if before == after {
            let why = "it matches, but its value is there already or is a default, such as `false` or 0, which a merge skips";
            return self.idle(why.into());
        }
        let (before, after) = (before.cloned(), after.cloned());
        self.record.borrow_mut().edits.push(Edit {
            place,
            before,
            after,
        });
    }

    pub fn change(&self, place: &str, node: &mut Node, new: Node) {
        self.note(place.to_owned(), Some(node), Some(&new));
        *node = new;
    }

    pub fn merged(&self, node: &Node) -> Node {
        xds::merge(node, &self.value, self.kind.message())
    }

    /// Removes, replaces or merges into what it matches. Returns whether that is still there.
    pub fn rework(&self, place: &str, node: &mut Node, merged: &dyn Fn(&Node) -> Node) -> bool {
        match self.operation {
            PatchOperation::Remove => self.note(place.to_owned(), Some(node), None),
            PatchOperation::Replace => self.change(place, node, self.value.clone()),
            _ => self.change(place, node, merged(node)),
        }
        self.operation != PatchOperation::Remove
    }

    pub fn reworks(&self, kind: ApplyTo) -> bool {
        use PatchOperation::*;
        self.kind == kind && matches!(self.operation, Merge | Remove | Replace)
    }

    pub fn finish(self) -> PatchRecord {
        if self.allowance.is_spent() {
            let why = "the patches together change too much for xdslab, so none is applied";
            self.fall_short(MATCHED, self.span(), why.into());
            self.record.borrow_mut().edits.clear();
        }
        let passed = self.passed.get();
        // A condition that held somewhere is not to blame for failing elsewhere.
        if self
            .progress()
            .is_none_or(|failed| failed != 0 && failed <= passed)
        {
            let why = format!("what it matches has no {} to work on", self.kind.noun());
            self.fall_short(passed + 1, self.span(), why);
        }
        let mut record = self.record.into_inner();
        record.miss = record.miss.filter(|_| record.edits.is_empty());
        record
    }
}

/// The patches that go on to what a thing holds.
pub(super) fn narrow<'a>(
    patchers: &[&'a Patcher],
    keep: &dyn Fn(&Patcher) -> bool,
) -> Vec<&'a Patcher> {
    patchers.iter().copied().filter(|it| keep(it)).collect()
}
