//! The orders that are worth trying: make before break, in a few variations.

use std::time::Duration;

use source::Order;

use super::Stage;
use super::bridge::{bridge, bridged};
use super::inventory::{Inventory, Item, joined};
use crate::{File, RolloutStep};

/// In the order in which they are applied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Permit,
    Start,
    Add,
    Switch,
    Remove,
    Restrict,
    Stop,
}

impl Phase {
    /// A word for its files, and its title.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Phase::Permit | Phase::Restrict => ("policies", "Change the policies and filters"),
            Phase::Start => ("start", "Start the new pods"),
            Phase::Add => ("add", "Add the new destinations"),
            Phase::Switch => ("switch", "Switch the routes"),
            Phase::Remove => ("remove", "Remove what is no longer routed to"),
            Phase::Stop => ("stop", "Stop the old pods"),
        }
    }
}

#[derive(Clone, Copy)]
struct Recipe {
    /// When all that is neither a route nor a destination changes.
    policies: Phase,
    /// A destination keeps its old settings until the routes have switched.
    settings_last: bool,
    /// Pods come and go in steps of their own.
    pods_apart: bool,
}

struct Move {
    phase: Phase,
    item: Item,
    deletes: bool,
    told: String,
}

#[derive(Default, PartialEq)]
pub(super) struct Plan {
    pub stages: Vec<Stage>,
    /// The files that `steps` apply.
    pub files: Vec<File>,
    steps: Vec<RolloutStep>,
}

/// The plainest first. Each has at least two stages.
pub(super) fn candidates(old: &Inventory, new: &Inventory) -> Vec<Plan> {
    let mut plans = Vec::new();
    for pods_apart in [false, true] {
        for policies in [Phase::Switch, Phase::Permit, Phase::Restrict] {
            for settings_last in [false, true] {
                let recipe = Recipe {
                    policies,
                    settings_last,
                    pods_apart,
                };
                let plan = Plan::of(recipe.moves(old, new));
                if plan.stages.len() > 1 && !plans.contains(&plan) {
                    plans.push(plan);
                }
            }
        }
    }
    plans
}

/// `None` if no resource differs.
pub(super) fn at_once(old: &Inventory, new: &Inventory) -> Option<Plan> {
    let changes = differences(old, new).into_iter();
    let moves: Vec<_> = changes.map(|it| it.in_one_move(Phase::Switch)).collect();
    (!moves.is_empty()).then(|| Plan::of(moves))
}

enum Difference<'a> {
    Added(&'a Item),
    Changed(&'a Item, &'a Item),
    Deleted(&'a Item),
}

fn differences<'a>(old: &'a Inventory, new: &'a Inventory) -> Vec<Difference<'a>> {
    let mut all = Vec::new();
    for item in new.items() {
        match old.counterpart(item) {
            Some(was) if was.is_same(item) => {}
            Some(was) => all.push(Difference::Changed(was, item)),
            None => all.push(Difference::Added(item)),
        }
    }
    let gone = old.items().filter(|it| new.counterpart(it).is_none());
    all.extend(gone.map(Difference::Deleted));
    all
}

impl Difference<'_> {
    fn item(&self) -> &Item {
        let (Difference::Added(item) | Difference::Changed(_, item) | Difference::Deleted(item)) =
            self;
        item
    }

    fn in_one_move(&self, phase: Phase) -> Move {
        let what = match self {
            Difference::Added(_) => "new",
            Difference::Changed(..) => "the new version",
            Difference::Deleted(_) => "deleted",
        };
        Move {
            phase,
            item: self.item().clone(),
            deletes: matches!(self, Difference::Deleted(_)),
            told: format!("{}: {what}", self.item().title()),
        }
    }
}

impl Recipe {
    fn moves(self, old: &Inventory, new: &Inventory) -> Vec<Move> {
        let mut moves = Vec::new();
        for difference in differences(old, new) {
            let [early, late] = self.phases(difference.item().kind());
            let phase = match difference {
                Difference::Added(_) => early,
                Difference::Deleted(_) => late,
                Difference::Changed(..) if early == late => early,
                Difference::Changed(was, now) => {
                    let both = if self.settings_last {
                        bridge(was, now)
                    } else {
                        bridge(now, was)
                    };
                    let is_enough = both.is_same(now);
                    if !is_enough && !both.is_same(was) {
                        let told = format!(
                            "{}: with the {} of both versions",
                            both.title(),
                            bridged(both.kind())
                        );
                        moves.push(Move {
                            phase: early,
                            item: both,
                            deletes: false,
                            told,
                        });
                    }
                    if is_enough { early } else { late }
                }
            };
            moves.push(difference.in_one_move(phase));
        }
        moves
    }

    /// When a resource of this kind comes, and when it goes.
    fn phases(self, kind: &str) -> [Phase; 2] {
        let is_pods = matches!(
            kind,
            "Pod"
                | "Deployment"
                | "StatefulSet"
                | "DaemonSet"
                | "ReplicaSet"
                | "ReplicationController"
                | "Job"
                | "WorkloadEntry"
        );
        match kind {
            "Namespace" | "ServiceAccount" => [Phase::Start, Phase::Stop],
            _ if is_pods && self.pods_apart => [Phase::Start, Phase::Stop],
            _ if is_pods => [Phase::Add, Phase::Remove],
            "DestinationRule" | "Service" | "ServiceEntry" | "Endpoints" | "EndpointSlice"
            | "Secret" | "ReferenceGrant" => [Phase::Add, Phase::Remove],
            "VirtualService" | "HTTPRoute" | "GRPCRoute" | "TCPRoute" | "TLSRoute" | "Gateway" => {
                [Phase::Switch; 2]
            }
            _ => [self.policies; 2],
        }
    }
}

impl Plan {
    fn of(mut moves: Vec<Move>) -> Plan {
        moves.order_by_key(|it| it.phase);
        let mut plan = Plan::default();
        for together in moves.chunk_by(|one, next| one.phase == next.phase) {
            plan.add(together);
        }
        plan
    }

    fn add(&mut self, moves: &[Move]) {
        let (number, (word, title)) = (self.stages.len() + 1, moves[0].phase.names());
        let mut step = RolloutStep::default();
        let mut stage = Stage {
            title: title.to_owned(),
            changes: moves.iter().map(|it| it.told.clone()).collect(),
            ..Stage::default()
        };
        for (deletes, word, verb) in [(false, word, "apply"), (true, "delete", "delete")] {
            let chosen = moves.iter().filter(|it| it.deletes == deletes);
            let items: Vec<_> = chosen.map(|it| &it.item).collect();
            if items.is_empty() {
                continue;
            }
            let file = joined(format!("{number}-{word}.yaml"), &items);
            if deletes {
                let simulated = items.iter().filter(|it| it.is_simulated());
                step.delete = simulated.map(|it| it.id.clone()).collect();
            } else {
                step.apply.push(file.name.clone());
                self.files.push(file.clone());
            }
            stage
                .commands
                .push(format!("kubectl {verb} -f {}", file.name));
            stage.files.push(file);
        }
        self.stages.push(stage);
        self.steps
            .extend((step != RolloutStep::default()).then_some(step));
    }

    /// Its steps from `first` on, a `gap` apart, and when the last gap ends.
    pub fn schedule(&self, first: Duration, gap: Duration) -> (Vec<RolloutStep>, Duration) {
        let (mut steps, mut at) = (self.steps.clone(), first);
        for step in &mut steps {
            (step.at, at) = (at, at.saturating_add(gap));
        }
        (steps, at)
    }
}
