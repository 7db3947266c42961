//! The tables of the two consistent hashes, which must agree with Envoy's entry for entry.

use std::rc::Rc;

use smol_str::{SmolStr, ToSmolStr, format_smolstr};
use source::Order;
use xxhash_rust::xxh64::xxh64;

use super::Endpoint;
use super::policy::Policy;
use super::report::Algorithm;
use crate::Address;
use crate::compile::Gap;

/// Bounds the time and memory that a ring takes.
const MOST_POINTS: f64 = 1_048_576.0;
const FREE: u32 = u32::MAX;

/// An endpoint, with its share of the table from 0 to 1.
pub(super) type Member = (Rc<Endpoint>, f64);

/// Entries are indexes into the members.
enum Entries {
    Ring(Vec<(u64, u32)>),
    Maglev(Vec<u32>),
}

pub(super) struct Table {
    members: Vec<Member>,
    entries: Entries,
    /// Why Envoy's table may differ.
    pub gap: Option<Gap>,
}

impl Table {
    pub fn build(members: Vec<Member>, policy: &Policy) -> Table {
        let mut doubt = None;
        let mut names = Vec::new();
        for (endpoint, _) in &members {
            let given = given_name(endpoint, policy);
            if given.is_none() && matches!(endpoint.address, Address::Name(..)) {
                doubt = Some("hashing the addresses that DNS names resolve to");
            }
            names.push(given.unwrap_or_else(|| endpoint.address.to_smolstr()));
        }
        let entries = if policy.algorithm == Algorithm::Maglev {
            Entries::Maglev(maglev(&members, &names, policy.maglev_size))
        } else {
            let size = ring_size(&members, policy.ring_size);
            if size > MOST_POINTS {
                doubt = Some("a ring of more than 1048576 entries");
            }
            Entries::Ring(ring(&members, &names, size.min(MOST_POINTS)))
        };
        let gap = doubt.filter(|_| members.len() > 1).map(|what| Gap {
            what: SmolStr::new_static(what),
            origin: policy.origin,
        });
        Table {
            members,
            entries,
            gap,
        }
    }

    /// `repick` counts the answers that were turned down.
    pub fn find(&self, hash: u64, repick: u32) -> Option<&Rc<Endpoint>> {
        let member = match &self.entries {
            Entries::Ring(points) => {
                let next = points.partition_point(|(point, _)| *point < hash);
                points[(next + repick as usize).checked_rem(points.len())?].1
            }
            Entries::Maglev(slots) => {
                let hash = hash ^ u64::from(repick).wrapping_neg();
                slots[hash.checked_rem(slots.len() as u64)? as usize]
            }
        };
        Some(&self.members.get(member as usize)?.0)
    }
}

/// What stands for an endpoint in place of its address.
fn given_name(endpoint: &Endpoint, policy: &Policy) -> Option<SmolStr> {
    let key = endpoint
        .labels
        .get("hash_key")
        .and_then(|key| key.as_text());
    let hostname = endpoint
        .hostname
        .as_ref()
        .filter(|_| policy.hashes_hostnames);
    key.filter(|key| !key.is_empty()).or(hostname).cloned()
}

/// The smallest size from `least` up at which the lightest member has a whole number of points.
fn ring_size(members: &[Member], (least, most): (u64, u64)) -> f64 {
    let lightest = members.iter().map(|member| member.1).fold(1.0, f64::min);
    ((lightest * least as f64).ceil() / lightest).min(most as f64)
}

fn ring(members: &[Member], names: &[SmolStr], size: f64) -> Vec<(u64, u32)> {
    let (mut points, mut due) = (Vec::new(), 0.0);
    for (index, ((_, share), name)) in (0..).zip(members.iter().zip(names)) {
        due += size * share;
        for number in 0..(due.ceil() as usize).saturating_sub(points.len()) {
            points.push((
                xxh64(format_smolstr!("{name}_{number}").as_bytes(), 0),
                index,
            ));
        }
    }
    points.order_by(|a, b| a.0.cmp(&b.0));
    points
}

/// A member's walk through the slots. As their number is prime, it reaches every one.
struct Walk {
    member: u32,
    at: u64,
    stride: u64,
    share: f64,
    spent: f64,
}

/// In the order of their names, members take turns to claim the next free slot on their walks.
/// Light ones sit out some rounds.
fn maglev(members: &[Member], names: &[SmolStr], size: u64) -> Vec<u32> {
    let walk = |(member, ((_, share), name)): (u32, (&Member, &SmolStr))| Walk {
        member,
        at: xxh64(name.as_bytes(), 0) % size,
        stride: xxh64(name.as_bytes(), 1) % (size - 1) + 1,
        share: *share,
        spent: 0.0,
    };
    let mut walks: Vec<Walk> = (0..).zip(members.iter().zip(names)).map(walk).collect();
    walks.order_by(|a, b| names[a.member as usize].cmp(&names[b.member as usize]));
    let turn_cost = members.iter().map(|member| member.1).fold(0.0, f64::max);
    let mut free = if walks.is_empty() { 0 } else { size as usize };
    let (mut slots, mut round) = (vec![FREE; free], 0.0);
    while free > 0 {
        round += 1.0;
        let playing = walks.iter_mut().filter(|it| round * it.share >= it.spent);
        for walk in playing.take(free) {
            while slots[walk.at as usize] != FREE {
                walk.at = (walk.at + walk.stride) % size;
            }
            slots[walk.at as usize] = walk.member;
            walk.spent += turn_cost;
            free -= 1;
        }
    }
    slots
}
