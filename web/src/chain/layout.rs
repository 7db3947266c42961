//! Where the chain's cards and edges go, in pixels.

use xdslab::explain::NodeId;
use xdslab::page::{Card, Chain, Edge, Group};

/// Each column's left edge and width, as parts of the whole.
pub const COLUMNS: [(f64, f64); 4] = [(0.0, 0.125), (0.16, 0.285), (0.545, 0.215), (0.8, 0.2)];
const TOP: f64 = 26.0;
const CARD_HEIGHT: f64 = 40.0;
const ENDPOINT_HEIGHT: f64 = 24.0;
const ROW_GAP: f64 = 4.0;
const GROUP_GAP: f64 = 14.0;
/// Between a virtual host's frame and its routes.
const INSET: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    fn bottom(self) -> f64 {
        self.y + self.height
    }
}

pub struct Layout<'a> {
    width: f64,
    pub cards: Vec<(&'a Card, Area)>,
    /// Around each virtual host.
    pub frames: Vec<Area>,
    /// Where the hidden members of a group are counted.
    pub stubs: Vec<(&'a Group, Area)>,
}

/// An S-curve from one card's right side to another's left.
pub struct Curve {
    from: (f64, f64),
    to: (f64, f64),
}

impl<'a> Layout<'a> {
    pub fn new(chain: &'a Chain, width: f64) -> Self {
        let mut layout = Layout {
            width,
            cards: Vec::new(),
            frames: Vec::new(),
            stubs: Vec::new(),
        };
        chain
            .hosts
            .iter()
            .fold(TOP, |y, host| layout.place_host(host, y));
        let start = if chain.hosts.is_empty() {
            TOP
        } else {
            TOP + CARD_HEIGHT
        };
        chain.clusters.iter().fold(start, |y, cluster| {
            layout.place_cluster(cluster, y.max(layout.level_of(cluster, chain)))
        });
        chain
            .listeners
            .iter()
            .fold(TOP, |y, card| layout.place_listener(card, chain, y));
        // Reading order, which is also the order of the Tab key.
        layout.cards.rotate_right(chain.listeners.len());
        layout
    }

    pub fn height(&self) -> f64 {
        let stubs = self.stubs.iter().map(|(_, area)| area.bottom());
        let bottoms = self
            .cards
            .iter()
            .map(|(_, area)| area.bottom())
            .chain(stubs);
        bottoms.fold(TOP, f64::max) + INSET + 2.0
    }

    fn area(&self, column: usize, y: f64, height: f64) -> Area {
        let (left, share) = COLUMNS[column];
        Area {
            x: (left * self.width).round() + 1.0,
            y,
            width: (share * self.width).round() - 2.0,
            height,
        }
    }

    pub fn area_of(&self, id: &NodeId) -> Option<Area> {
        self.cards
            .iter()
            .find(|(card, _)| card.id == *id)
            .map(|(_, area)| *area)
    }

    /// In a crowded chain, a cluster stands no higher than the first host that leads to it.
    fn level_of(&self, cluster: &Group, chain: &Chain) -> f64 {
        let mut edges = chain.edges.iter().filter(|_| chain.finder.is_some());
        let first = edges.find(|edge| edge.to == cluster.head.id);
        let host =
            first.and_then(|edge| chain.hosts.iter().find(|it| it.head.id.holds(&edge.from)));
        let top = host.and_then(|it| self.area_of(&it.head.id));
        top.map_or(0.0, |area| area.y)
    }

    // Each `place_…` returns where the next of its kind may start.
    fn place_host(&mut self, host: &'a Group, top: f64) -> f64 {
        self.cards
            .push((&host.head, self.area(1, top, CARD_HEIGHT)));
        let mut y = top + CARD_HEIGHT + ROW_GAP;
        for route in &host.members {
            let mut area = self.area(1, y, CARD_HEIGHT);
            area.x += INSET;
            area.width -= 2.0 * INSET;
            self.cards.push((route, area));
            y += CARD_HEIGHT + ROW_GAP;
        }
        if host.hidden > 0 {
            let mut area = self.area(1, y, ENDPOINT_HEIGHT);
            area.x += INSET;
            area.width -= 2.0 * INSET;
            self.stubs.push((host, area));
            y += ENDPOINT_HEIGHT + ROW_GAP;
        }
        let frame = self.area(1, top, y - ROW_GAP + INSET - top);
        self.frames.push(frame);
        frame.bottom() + GROUP_GAP
    }

    fn place_cluster(&mut self, cluster: &'a Group, top: f64) -> f64 {
        let step = ENDPOINT_HEIGHT + ROW_GAP;
        let rows = cluster.members.len() + usize::from(cluster.hidden > 0);
        let stack = rows as f64 * step - ROW_GAP;
        let height = stack.max(CARD_HEIGHT);
        let head = self.area(2, top + (height - CARD_HEIGHT) / 2.0, CARD_HEIGHT);
        self.cards.push((&cluster.head, head));
        for (index, endpoint) in cluster.members.iter().enumerate() {
            let y = top + (height - stack) / 2.0 + index as f64 * step;
            self.cards
                .push((endpoint, self.area(3, y, ENDPOINT_HEIGHT)));
        }
        if cluster.hidden > 0 {
            let y = top + (height + stack) / 2.0 - ENDPOINT_HEIGHT;
            self.stubs.push((cluster, self.area(3, y, ENDPOINT_HEIGHT)));
        }
        top + height + GROUP_GAP
    }

    /// Level with the first thing that it leads to, if there is room.
    fn place_listener(&mut self, listener: &'a Card, chain: &Chain, free: f64) -> f64 {
        let onward = chain.edges.iter().find(|edge| edge.from == listener.id);
        let level = onward.and_then(|edge| self.area_of(&edge.to));
        let y = level.map_or(free, |area| area.y.max(free));
        self.cards.push((listener, self.area(0, y, CARD_HEIGHT)));
        y + CARD_HEIGHT + ROW_GAP
    }

    pub fn curve(&self, edge: &Edge) -> Option<Curve> {
        let (from, to) = (self.area_of(&edge.from)?, self.area_of(&edge.to)?);
        Some(Curve {
            from: (from.x + from.width, from.y + from.height / 2.0),
            to: (to.x, to.y + to.height / 2.0),
        })
    }
}

impl Curve {
    pub fn path(&self) -> String {
        let [x1, y1, x2, y2] = [self.from.0, self.from.1, self.to.0, self.to.1].map(|n| n as i32);
        let middle = (x1 + x2) / 2;
        format!("M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}")
    }

    /// Seven tenths of the way along, where edges that leave together have parted.
    pub fn label_place(&self) -> (f64, f64) {
        let (width, height) = (self.to.0 - self.from.0, self.to.1 - self.from.1);
        (self.from.0 + 0.66 * width, self.from.1 + 0.78 * height)
    }
}

/// From Hangul on, letters are mostly twice as wide; of the signs in between, only the ellipsis.
fn width(letter: char) -> usize {
    match letter {
        '\u{1100}'..='\u{115f}' | '…' | '\u{2e80}'.. => 2,
        _ => 1,
    }
}

/// Cuts `text` to so many columns, since SVG has no ellipsis of its own. The last `tail` letters
/// stay, as they are what tells two pods or two subsets apart.
pub fn shorten(text: &str, columns: usize, tail: usize) -> String {
    if text.chars().map(width).sum::<usize>() <= columns {
        return text.to_owned();
    }
    let mut ending: Vec<char> = text.chars().rev().take(tail.min(columns / 2)).collect();
    ending.reverse();
    let mut used = width('…') + ending.iter().copied().map(width).sum::<usize>();
    let fits = |letter: &char| {
        used += width(*letter);
        used <= columns
    };
    text.chars()
        .take_while(fits)
        .chain(['…'])
        .chain(ending)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn wide_letters_count_twice() {
        assert_eq!(shorten("reviews", 7, 0), "reviews");
        assert_eq!(shorten("reviews-v1", 7, 3), "re…-v1");
        assert_eq!(shorten("리뷰 서비스", 7, 0), "리뷰 …");
    }
}
