//! Why a rule holds or does not: the tests that decided it.

use smol_str::{SmolStr, ToSmolStr};
use xds::Origin;

use super::rule::{Attributes, Rule};
use crate::matcher::Test;
use crate::message::split_query;
use crate::route::Subject;
use crate::trace::{Condition, Field, Wanted};

impl Rule {
    /// `negated` if what holds it wants it to fail.
    pub(super) fn explain(&self, seen: &Attributes<'_>, negated: bool, found: &mut Vec<Condition>) {
        let holds = self.holds(seen);
        match self {
            Rule::All(rules) | Rule::Any(rules) => {
                for rule in rules.iter().filter(|rule| rule.holds(seen) == holds) {
                    rule.explain(seen, negated, found);
                }
            }
            Rule::Not(rule) => rule.explain(seen, !negated, found),
            _ => found.extend(self.condition(seen).map(|it| Condition {
                inverted: it.inverted != negated,
                met: holds != negated,
                ..it
            })),
        }
    }

    fn condition(&self, seen: &Attributes<'_>) -> Option<Condition> {
        let plain = |field, wanted, got: Option<SmolStr>| Condition {
            origin: Origin::Parent,
            field,
            wanted,
            inverted: false,
            ignore_case: false,
            got,
            met: false,
        };
        let tested = |field, test: &Test, got: Option<&str>| Condition {
            origin: test.origin,
            ignore_case: test.ignore_case,
            ..plain(field, test.wanted.clone(), got.map(SmolStr::from))
        };
        let other = |name: &'static str| Field::Other(SmolStr::new_static(name));
        let peer = seen.peer().map(SmolStr::as_str).filter(|it| !it.is_empty());
        Some(match self {
            Rule::Header(rule) => {
                (rule.checks.first()?).explain(&Subject::new(seen.request?, seen.dice, false))
            }
            Rule::Path(test) => tested(
                Field::Path,
                test,
                seen.request.map(|it| split_query(&it.path).0),
            ),
            Rule::ServerName(test) => {
                tested(other("server name"), test, seen.downstream.server_name)
            }
            Rule::Authenticated(Some(test)) => tested(Field::Identity, test, peer),
            Rule::Authenticated(None) => {
                plain(Field::Identity, Wanted::Present, peer.map(SmolStr::from))
            }
            Rule::Address(name, read, range) => plain(
                other(name),
                Wanted::Exact(range.to_smolstr()),
                Some(read(seen).to_smolstr()),
            ),
            Rule::Ports(range) => {
                let (start, end) = (range.start, range.end);
                let wanted = match end.saturating_sub(start) {
                    1 => Wanted::Exact(start.to_smolstr()),
                    _ => Wanted::Range { start, end },
                };
                plain(
                    other("port"),
                    wanted,
                    Some(seen.downstream.destination.port().to_smolstr()),
                )
            }
            Rule::Metadata(test) => test.explain(&seen.metadata),
            Rule::Fixed(_) | Rule::All(_) | Rule::Any(_) | Rule::Not(_) => return None,
        })
    }
}
