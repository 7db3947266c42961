//! Chooses the virtual hosts and filter chains that are drawn, and says what is left out.

use source::Order;
use xds::Node;

use super::listeners::Entrance;
use super::{Drawing, inbound};
use crate::explain::words::{counted, listed};
use crate::explain::{Layer, Lines, NodeId, thousands};
use crate::page::Finder;
use crate::page::browsing::{Page, Search};
use crate::page::spotlight::Scope;

/// How many are on a page, unasked and when unfolded.
const MOST_HOSTS: usize = 8;
const MOST_HOSTS_UNFOLDED: usize = 100;

impl Drawing<'_> {
    pub(super) fn choose<'e>(
        &mut self,
        entrances: &'e [Entrance<'e>],
        path: &[NodeId],
    ) -> Vec<&'e Entrance<'e>> {
        let serves = inbound::is_on(path);
        let any_written = entrances.iter().any(|entrance| entrance.written);
        // The two sides have nothing to do with each other, so one is drawn at a time.
        let side: Vec<_> = (entrances.iter().filter(|it| it.is_inbound() == serves)).collect();
        // Only a sidecar's outbound side has a virtual host or a listener for each service.
        let by_service = !serves && !self.atlas.is_gateway();
        let mut chosen = match self.spotlight.scope.as_ref().filter(|_| by_service) {
            Some(scope) => self.of_services(&side, scope),
            None => self.of_a_page(&side, any_written, path),
        };
        for entrance in entrances.iter().filter(|it| path.contains(&it.id)) {
            add(&mut chosen, entrance);
        }
        chosen
    }

    fn of_services<'e>(
        &mut self,
        side: &[&'e Entrance<'e>],
        scope: &Scope,
    ) -> Vec<&'e Entrance<'e>> {
        let (mut chosen, mut unknown) = (Vec::new(), Vec::new());
        let owned: Vec<_> = (side.iter().filter(|it| !it.plumbing))
            .map(|it| (*it, it.owner(self.atlas.mesh)))
            .collect();
        for host in &scope.hosts {
            // Another service's rules may lead here too, but are drawn with that service.
            let own = owned.iter().filter(|(_, owner)| *owner == Some(host));
            let leading = (owned.iter()).filter(|(it, owner)| owner.is_none() && it.leads_to(host));
            let mut found = own.chain(leading).peekable();
            if found.peek().is_none() {
                unknown.push(host);
            }
            for (entrance, _) in found.take(MOST_HOSTS) {
                add(&mut chosen, entrance);
            }
        }
        let count = scope.hosts.len() + scope.others;
        let mut finder = finder(&scope.page, scope.matches, "service");
        if scope.page.items.is_empty() && scope.matches > 0 {
            finder.summary = format!(
                "{} of {}",
                scope.hosts.len(),
                counted(count as u64, "service")
            );
        }
        finder.note = (!unknown.is_empty()).then(|| {
            let (proxy, hosts) = (self.atlas.proxy_title(), listed(&unknown));
            format!("The proxy of {proxy} has no virtual host or listener for {hosts}.")
        });
        finder.opens_on = self.first_pointed(&chosen);
        (self.chain.finder, self.chain.folded) = (Some(finder), scope.others);
        self.chain.folds_services = true;
        chosen
    }

    fn of_a_page<'e>(
        &mut self,
        side: &[&'e Entrance<'e>],
        any_written: bool,
        path: &[NodeId],
    ) -> Vec<&'e Entrance<'e>> {
        let (unfold, browsing) = (self.selection.unfold, &self.selection.browsing);
        let search = Search::new(&browsing.search);
        let mut wanted = side.to_vec();
        wanted.retain(|it| match (unfold, any_written && search.is_empty()) {
            (true, _) => true,
            (false, true) => it.written,
            (false, false) => !it.plumbing,
        });
        if !search.is_empty() {
            wanted.retain(|it| search.finds(&it.names()));
        }
        let size = if unfold {
            MOST_HOSTS_UNFOLDED
        } else {
            MOST_HOSTS
        };
        let page = browsing.page_of(wanted.len(), size);
        let has_long_table = side
            .iter()
            .any(|it| it.node.each("routes").len() > super::MOST_ROUTES);
        let is_crowded = wanted.len() > size || has_long_table || !search.is_empty();
        let mut chosen = side.to_vec();
        let mut room = MOST_HOSTS;
        chosen.retain(|it| {
            let is_listed = wanted[page.items.clone()]
                .iter()
                .any(|listed| listed.id == it.id);
            let is_pointed = is_crowded && room > 0 && self.is_pointed(it);
            room -= usize::from(is_pointed);
            is_listed || is_pointed || path.contains(&it.id)
        });
        // What comes and goes with the request stands last, so that the rest keeps its place.
        chosen.order_by_key(|entrance| (!entrance.written, entrance.plumbing));
        self.chain.folded = side.len() - chosen.len();
        self.chain.finder = is_crowded.then(|| Finder {
            opens_on: self.first_pointed(&chosen),
            ..finder(&page, wanted.len(), "host")
        });
        chosen
    }

    fn is_pointed(&self, entrance: &Entrance) -> bool {
        let concerns = |host: &str| entrance.is_for(host) || entrance.leads_to(host);
        let is_touched = self.spotlight.pointed.iter().any(|host| concerns(host));
        !entrance.plumbing && (is_touched || self.is_under_cursor(entrance.node))
    }

    fn first_pointed(&self, chosen: &[&Entrance]) -> Option<NodeId> {
        Some(chosen.iter().find(|it| self.is_pointed(it))?.id.clone())
    }

    /// Whether the cursor is in the text that caused `node` or one of its routes.
    pub(super) fn is_under_cursor(&self, node: &Node) -> bool {
        self.selection.browsing.cursor.is_some_and(|cursor| {
            let mut lines = (node.each("routes").iter().chain([node]))
                .filter_map(|it| self.atlas.lines(it.origin));
            lines.any(|it| it.contains(cursor))
        })
    }

    /// The narrowest card under the cursor, else its host, else the request's route.
    pub(super) fn choose_opening(&mut self, path: &[NodeId]) {
        let browsing = &self.selection.browsing;
        let is_under = |lines| browsing.cursor.is_some_and(|it| Lines::contains(lines, it));
        let under = (self
            .chain
            .cards()
            .filter(|card| card.lines.is_some_and(is_under)))
        .min_by_key(|card| card.lines.map(Lines::count))
        .map(|card| card.id.clone());
        let is_browsing = browsing.page > 0 || !browsing.search.is_empty();
        let taken = path
            .iter()
            .rfind(|id| id.layer == Layer::Route && !is_browsing);
        if let Some(finder) = &mut self.chain.finder {
            finder.opens_on = under.or(finder.opens_on.take()).or(taken.cloned());
        }
    }
}

fn finder(Page { number, items }: &Page, count: usize, noun: &str) -> Finder {
    let found = counted(count as u64, noun);
    let [first, last] = [items.start + 1, items.end].map(|it| thousands(it as u64));
    Finder {
        summary: match items.len() {
            0 => format!("No {noun} matches"),
            all if all == count => found,
            _ => format!("{first}–{last} of {found}"),
        },
        earlier: number.checked_sub(1),
        later: (!items.is_empty() && items.end < count).then_some(number + 1),
        ..Finder::default()
    }
}

fn add<'e>(chosen: &mut Vec<&'e Entrance<'e>>, entrance: &'e Entrance<'e>) {
    if chosen.iter().all(|it| it.id != entrance.id) {
        chosen.push(entrance);
    }
}
