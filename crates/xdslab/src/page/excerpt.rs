//! Shortens a huge resource to the part around what the reader has chosen.

use xds::{Message, Node, Step, Value};

/// A resource with no more values than this is shown whole.
pub(super) const MOST_VALUES: usize = 3000;
/// How many items stay of a list that leads to the focus, of one within it, and of any other.
const ON_THE_WAY: usize = 21;
const WITHIN: usize = 100;
const ELSEWHERE: usize = 3;

pub(super) struct Excerpt {
    pub node: Node,
    /// How many items of lists are left out.
    pub omitted: usize,
    /// Each list that lacks its first items: its path in the whole, and how many it lacks.
    shifts: Vec<(Vec<Step>, usize)>,
}

impl Excerpt {
    pub fn of(resource: &Node, focus: &[Step], most_values: usize) -> Excerpt {
        let mut excerpt = Excerpt {
            node: resource.clone(),
            omitted: 0,
            shifts: Vec::new(),
        };
        if size(resource) > most_values {
            excerpt.node = excerpt.shorten(resource, focus, &mut Vec::new());
        }
        excerpt
    }

    /// The path in the whole resource of what stands at `path` in the excerpt.
    pub fn restore(&self, path: &[Step]) -> Vec<Step> {
        let mut whole = Vec::with_capacity(path.len());
        for step in path {
            let shift = self.shifts.iter().find(|(list, _)| *list == whole);
            whole.push(match (step, shift) {
                (Step::Index(index), Some((_, shift))) => Step::Index(index + shift),
                _ => step.clone(),
            });
        }
        whole
    }

    fn shorten(&mut self, node: &Node, focus: &[Step], path: &mut Vec<Step>) -> Node {
        let shortened = match &node.value {
            Value::Fields(fields) => fields
                .iter()
                .fold(Message::new(), |all, (name, value)| {
                    all.entry(
                        name.clone(),
                        self.enter(value, Step::Field(name.clone()), focus, path),
                    )
                })
                .into(),
            Value::List(items) => {
                let (first, count) = window(node, focus, path);
                let kept = items.iter().enumerate().skip(first).take(count);
                self.omitted += items.len() - kept.len();
                if first > 0 {
                    self.shifts.push((path.clone(), first));
                }
                Node::list(
                    kept.map(|(index, item)| self.enter(item, Step::Index(index), focus, path)),
                )
            }
            _ => node.clone(),
        };
        shortened.because(node.origin)
    }

    fn enter(&mut self, node: &Node, step: Step, focus: &[Step], path: &mut Vec<Step>) -> Node {
        path.push(step);
        let shortened = self.shorten(node, focus, path);
        path.pop();
        shortened
    }
}

/// The first item that stays of the list at `path`, and how many do.
fn window(list: &Node, focus: &[Step], path: &[Step]) -> (usize, usize) {
    match focus.strip_prefix(path) {
        Some([Step::Index(index), ..]) => (index.saturating_sub(ON_THE_WAY / 2), ON_THE_WAY),
        _ if path.starts_with(focus) && !focus.is_empty() && size(list) <= MOST_VALUES => {
            (0, WITHIN)
        }
        _ if path.starts_with(focus) && path.len() == focus.len() + 1 => (0, ON_THE_WAY),
        _ => (0, ELSEWHERE),
    }
}

fn size(node: &Node) -> usize {
    let fields = node.fields().iter().map(|(_, value)| value);
    1 + fields.chain(node.items()).map(size).sum::<usize>()
}
