//! Made-up IPs are handed out in order, so one more pod or Service shifts those after it. That is
//! no change, so the old configuration is compared as if it had the new one's addresses.

use std::net::{IpAddr, Ipv4Addr};

use foldhash::{HashMap, HashSet};
use smol_str::format_smolstr;
use xds::{Layer, Node, Snapshot, Value};

use crate::Lab;

/// For what is gone, if something else has its address now.
const FIRST_SPARE: Ipv4Addr = Ipv4Addr::new(10, 255, 0, 1);

#[derive(Default)]
pub(super) struct Renumbering {
    forth: HashMap<IpAddr, IpAddr>,
    back: HashMap<IpAddr, IpAddr>,
}

impl Renumbering {
    pub fn between(labs: &[Lab; 2]) -> Renumbering {
        let files = labs.iter().flat_map(|lab| &lab.input.files);
        let words = files.flat_map(|file| file.text.split(ends_address));
        let written: HashSet<IpAddr> = words.filter_map(|word| word.parse().ok()).collect();
        let new = owners(&labs[1]);
        let taken: HashSet<_> = new.iter().map(|(_, ip)| *ip).collect();
        let new: HashMap<_, _> = new.into_iter().collect();
        let mut renumbering = Renumbering::default();
        for (spare, (owner, old)) in (FIRST_SPARE.to_bits()..).zip(owners(&labs[0])) {
            let now = match new.get(&owner) {
                Some(now) => *now,
                None if taken.contains(&old) => Ipv4Addr::from_bits(spare).into(),
                None => old,
            };
            if now != old && !written.contains(&old) && !written.contains(&now) {
                renumbering.forth.insert(old, now);
                renumbering.back.insert(now, old);
            }
        }
        renumbering
    }

    pub fn original(&self, ip: IpAddr) -> IpAddr {
        self.back.get(&ip).copied().unwrap_or(ip)
    }

    pub fn apply(&self, snapshot: &Snapshot) -> Snapshot {
        let mut snapshot = snapshot.clone();
        if !self.forth.is_empty() {
            for layer in [
                Layer::Listener,
                Layer::Route,
                Layer::Cluster,
                Layer::Endpoint,
            ] {
                for resource in snapshot.layer_mut(layer) {
                    *resource = self.rewrite(resource);
                }
            }
            snapshot.bootstrap = snapshot.bootstrap.map(|it| self.rewrite(&it));
        }
        snapshot
    }

    /// An address stands alone, or before a port: `10.96.0.20:80`, `10.96.0.20_80`.
    fn rewrite(&self, node: &Node) -> Node {
        let value = match &node.value {
            Value::List(items) => Value::List(items.iter().map(|it| self.rewrite(it)).collect()),
            Value::Fields(fields) => {
                let fields = fields.iter();
                Value::Fields(
                    fields
                        .map(|(name, it)| (name.clone(), self.rewrite(it)))
                        .collect(),
                )
            }
            Value::Text(text) => {
                let (ip, rest) = text.split_at(text.find(ends_address).unwrap_or(text.len()));
                let now = ip.parse().ok().and_then(|ip: IpAddr| self.forth.get(&ip));
                Value::Text(now.map_or_else(|| text.clone(), |now| format_smolstr!("{now}{rest}")))
            }
            other => other.clone(),
        };
        Node {
            origin: node.origin,
            value,
        }
    }
}

fn ends_address(letter: char) -> bool {
    !letter.is_ascii_digit() && letter != '.'
}

fn owners(lab: &Lab) -> Vec<(String, IpAddr)> {
    let mesh = lab.network.mesh();
    let pods = mesh
        .pods()
        .iter()
        .map(|pod| (crate::lab::pod_name(pod), pod.ip));
    let services = mesh
        .services()
        .filter_map(|it| Some((it.host.to_string(), it.cluster_ip?)));
    pods.chain(services).collect()
}
