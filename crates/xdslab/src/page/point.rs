//! Finds what a lesson's step points at.

use super::{Card, Chain};
use crate::explain::{Lines, Link};
use crate::{Point, Scenario};

impl Point {
    /// None unless all that it names is there. With a node and a line, both are lit.
    #[doc(hidden)]
    pub fn find(&self, scenario: &Scenario, chain: &Chain) -> Option<Link> {
        let mut link = match &self.node {
            Some(name) => card(chain, name)?.link(),
            None => Link::default(),
        };
        if let Some(line) = self.line {
            link.lines = Some(self.lines(scenario, line)?);
        }
        (link != Link::default()).then_some(link)
    }

    fn lines(&self, scenario: &Scenario, line: u32) -> Option<Lines> {
        let file = match &self.file {
            Some(name) => scenario.files.iter().position(|file| file.name == *name)?,
            None => 0,
        };
        let index = usize::try_from(line.checked_sub(1)?).ok()?;
        scenario.files.get(file)?.text.lines().nth(index)?;
        Some(Lines {
            file,
            first: line,
            last: line,
        })
    }
}

/// A title outranks one of Envoy's names.
fn card<'a>(chain: &'a Chain, name: &str) -> Option<&'a Card> {
    let titled = chain.cards().find(|card| card.title == name);
    titled.or_else(|| chain.cards().find(|card| envoy_name(card) == name))
}

/// A card's detail is Envoy's name for it, except that a route has its name after its number.
fn envoy_name(card: &Card) -> &str {
    match card.title.split_once(' ') {
        Some((number, name)) if number.parse::<usize>().is_ok() => name,
        _ => &card.detail,
    }
}
