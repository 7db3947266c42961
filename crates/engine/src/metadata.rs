//! Dynamic metadata: the notes that filters leave on a call, and tests on them.

use std::rc::Rc;

use serde_json::Value;
use smol_str::SmolStr;
use xds::Origin;

use crate::compile::{Compiler, Config};
use crate::matcher::Test;
use crate::trace::{Condition, Field, Wanted};

const JWT_FILTER: &str = "envoy.filters.http.jwt_authn";

/// By filter, then key. Cloning shares it.
#[derive(Clone, Default)]
pub(crate) struct Metadata(Option<Rc<Value>>);

impl Metadata {
    pub fn set(&mut self, filter: &str, key: &str, value: Value) {
        Rc::make_mut(self.0.get_or_insert_default())[filter][key] = value;
    }

    fn get(&self, filter: &str, path: &[SmolStr]) -> Option<&Value> {
        let notes = self.0.as_ref()?.get(filter)?;
        path.iter().try_fold(notes, |it, key| it.get(key.as_str()))
    }
}

enum ValueTest {
    Text(Box<Test>),
    Flag(bool),
    Present(bool),
    InList(Box<ValueTest>),
    Any(Vec<ValueTest>),
}

impl ValueTest {
    fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> ValueTest {
        let Some((kind, value)) = config.entries().next() else {
            return ValueTest::Any(Vec::new());
        };
        match kind.as_str() {
            "string_match" => ValueTest::Text(Box::new(Test::string(value, cx))),
            "bool_match" => ValueTest::Flag(config.is_on(kind)),
            "present_match" => ValueTest::Present(config.is_on(kind)),
            "list_match" => {
                let item = value.child("one_of").unwrap_or(value);
                ValueTest::InList(Box::new(ValueTest::compile(item, cx)))
            }
            "or_match" => {
                let options = value.children("value_matchers");
                ValueTest::Any(options.map(|it| ValueTest::compile(it, cx)).collect())
            }
            _ => {
                cx.gap(value.origin, kind.clone());
                ValueTest::Any(Vec::new())
            }
        }
    }

    fn accepts(&self, value: &Value) -> bool {
        match (self, value) {
            (ValueTest::Text(test), Value::String(text)) => test.accepts(text),
            (ValueTest::Flag(wanted), Value::Bool(flag)) => wanted == flag,
            (ValueTest::Present(wanted), _) => *wanted,
            (ValueTest::InList(test), Value::Array(all)) => all.iter().any(|it| test.accepts(it)),
            (ValueTest::Any(tests), _) => tests.iter().any(|test| test.accepts(value)),
            _ => false,
        }
    }

    /// Each thing that would do, once.
    fn wishes(&self, found: &mut Vec<Wanted>) {
        let wanted = match self {
            ValueTest::Text(test) => test.wanted.clone(),
            ValueTest::Flag(flag) => Wanted::Exact(flag.to_string().into()),
            ValueTest::Present(_) => Wanted::Present,
            ValueTest::InList(test) => return test.wishes(found),
            ValueTest::Any(tests) => return tests.iter().for_each(|test| test.wishes(found)),
        };
        if !found.contains(&wanted) {
            found.push(wanted);
        }
    }
}

/// From a `MetadataMatcher`.
pub(crate) struct MetadataTest {
    origin: Origin,
    filter: SmolStr,
    path: Vec<SmolStr>,
    test: ValueTest,
    inverted: bool,
}

impl MetadataTest {
    /// Filters that are not modelled leave no notes, but make a call uncertain by themselves.
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> MetadataTest {
        let keys = config.children("path").map(|it| it.word("key").into());
        let (filter, path): (_, Vec<SmolStr>) = (config.word("filter"), keys.collect());
        let is_kept = path
            .first()
            .is_some_and(|it| it.ends_with(crate::rbac::SHADOW_MATCH));
        if filter.ends_with(".rbac") && !is_kept || filter == "envoy.common" {
            cx.gap(config.origin, "a match on the metadata that RBAC writes");
        }
        MetadataTest {
            origin: config.origin,
            filter: filter.into(),
            path,
            test: ValueTest::compile(config.child("value").unwrap_or(config), cx),
            inverted: config.is_on("invert"),
        }
    }

    pub fn holds(&self, metadata: &Metadata) -> bool {
        let value = metadata.get(&self.filter, &self.path);
        value.is_some_and(|value| self.test.accepts(value)) != self.inverted
    }

    pub fn explain(&self, metadata: &Metadata) -> Condition {
        let mut wishes = Vec::new();
        self.test.wishes(&mut wishes);
        let got = metadata.get(&self.filter, &self.path);
        Condition {
            origin: self.origin,
            field: Field::Other(
                match self.path.split_first() {
                    Some((_, claim)) if self.filter == JWT_FILTER => {
                        format!("claim {}", claim.join("."))
                    }
                    _ => format!("metadata {} of {}", self.path.join("."), self.filter),
                }
                .into(),
            ),
            wanted: match wishes.as_slice() {
                [one] => one.clone(),
                _ => Wanted::AnyOf(wishes),
            },
            inverted: self.inverted,
            ignore_case: false,
            got: got.map(|it| {
                it.as_str()
                    .map_or_else(|| it.to_string().into(), SmolStr::from)
            }),
            met: self.holds(metadata),
        }
    }
}
