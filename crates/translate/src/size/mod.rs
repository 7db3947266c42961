//! Leaves out resources whose lists would multiply into more than the input's size warrants.
//! It counts before anything is built, so a refusal costs no more than reading did.

mod estimate;
mod stock;

use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Resource};
use source::{Diagnostic, Level};

use self::stock::Stock;
use crate::Settings;

/// The code of a refusal by one of xdslab's own limits, where a cluster may have none.
pub const TOO_LARGE: &str = "too-large";

/// A part is a pod, a cluster, an endpoint or a route's destination.
const SPARE_PARTS: u64 = 200_000;
/// Each resource adds this to the budget, and one that needs no more is never refused.
const PARTS_PER_RESOURCE: u64 = 50;

/// Removes what is too large, and returns an error for each.
pub fn admit(resources: &mut Vec<Rc<Resource>>) -> Vec<Diagnostic> {
    Doorkeeper::default().admit(resources)
}

/// Like [`admit`], but after most edits it counts only the edited resource again.
#[derive(Default)]
pub struct Doorkeeper(Option<Count>);

/// Of resources that were all admitted.
struct Count {
    resources: Vec<Rc<Resource>>,
    stock: Stock,
    left: u64,
}

impl Doorkeeper {
    pub fn admits_all(&mut self, resources: &[Rc<Resource>]) -> bool {
        self.admits_edit(resources) || self.admit(&mut resources.to_vec()).is_empty()
    }

    fn admits_edit(&mut self, resources: &[Rc<Resource>]) -> bool {
        self.0 = self.0.take().and_then(|count| count.amended(resources));
        self.0.is_some()
    }

    pub fn admit(&mut self, resources: &mut Vec<Rc<Resource>>) -> Vec<Diagnostic> {
        if self.admits_edit(resources) {
            return Vec::new();
        }
        let (refusals, stock, left) = count(resources);
        let resources = resources.clone();
        self.0 = refusals.is_empty().then_some(Count {
            resources,
            stock,
            left,
        });
        refusals
    }
}

impl Count {
    /// `None` unless nothing multiplies by what has changed, and there is room for that.
    fn amended(mut self, resources: &[Rc<Resource>]) -> Option<Count> {
        let parts = |resource: &Resource| {
            let size = (turn_of(&resource.kind) == LAST_TURN)
                .then(|| estimate::of(resource, &self.stock))?;
            size.rivals.is_none().then_some(size.parts)
        };
        // The assumed client is added after all that is written has been counted.
        let added = resources.get(self.resources.len()..)?;
        let are_pods = added.iter().all(|it| matches!(it.kind, Kind::Pod(_)));
        // With none left, what small resources took beyond the budget is not on record.
        (are_pods && self.left > 0).then_some(())?;
        let mut uncounted_pods = added.len();
        for (old, new) in self.resources.iter_mut().zip(resources) {
            if Rc::ptr_eq(old, new) {
                continue;
            }
            match (&old.kind, &new.kind) {
                _ if stock::count_alike(old, new) => {}
                // The counted version stays on record, so that further typing adds no doubt.
                (Kind::Pod(_), Kind::Pod(_)) => {
                    uncounted_pods += 1;
                    continue;
                }
                _ => self.left = (self.left + parts(old)?).checked_sub(parts(new)?)?,
            }
            *old = new.clone();
        }
        // One more pod behind every selector would at most add thrice what there is.
        let is_roomy = self.left >= budget(resources) / 4 * 3 && !self.stock.pools_selected_pods;
        (uncounted_pods <= usize::from(is_roomy)).then_some(self)
    }
}

fn budget(resources: &[Rc<Resource>]) -> u64 {
    SPARE_PARTS + PARTS_PER_RESOURCE * resources.len() as u64
}

/// Also returns what was admitted, and how many parts are left.
fn count(resources: &mut Vec<Rc<Resource>>) -> (Vec<Diagnostic>, Stock, u64) {
    let budget = budget(resources);
    let (mut left, mut refusals) = (budget, Vec::new());
    let mut admitted = vec![true; resources.len()];
    let (mut stock, mut peaks) = (Stock::new(Settings::of(resources)), HashMap::default());
    for turn in 0..=LAST_TURN {
        for (resource, admitted) in resources.iter().zip(&mut admitted) {
            if turn_of(&resource.kind) != turn {
                continue;
            }
            let size = estimate::of(resource, &stock);
            let paid = size.rivals.as_ref().and_then(|key| peaks.get(key));
            let cost = size.parts.saturating_sub(paid.copied().unwrap_or(0));
            *admitted = cost <= left.max(PARTS_PER_RESOURCE);
            if !*admitted {
                refusals.push(refusal(resource, &size, left, budget));
                continue;
            }
            left = left.saturating_sub(cost);
            if let Some(key) = size.rivals {
                *peaks.entry(key).or_insert(0) += cost;
            }
            stock.add(resource);
        }
    }
    let mut admitted = admitted.into_iter();
    resources.retain(|_| admitted.next().unwrap_or(true));
    (refusals, stock, left)
}

const LAST_TURN: u8 = 3;

/// What multiplies comes after what it is multiplied by.
fn turn_of(kind: &Kind) -> u8 {
    match kind {
        Kind::Service(_) | Kind::ServiceEntry(_) => 1,
        Kind::VirtualService(spec) if spec.hosts.is_empty() => 2,
        Kind::VirtualService(_) | Kind::DestinationRule(_) | Kind::Sidecar(_) => LAST_TURN,
        _ => 0,
    }
}

fn refusal(resource: &Resource, size: &estimate::Size, left: u64, budget: u64) -> Diagnostic {
    let message = format!(
        "this {} is too large for xdslab, and is left out: its {} come to about {}, and this input has room for {left} more of its {budget}. Shorten one of those lists",
        resource.kind.name(),
        size.factors,
        size.parts,
    );
    Diagnostic::new(Level::Error, TOO_LARGE, resource.meta.name.span, message)
}
