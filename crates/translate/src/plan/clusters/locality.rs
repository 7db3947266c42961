//! Groups endpoints by locality, and gives each group its weight and priority.

use manifest::{LocalityShares, RegionFailover, Text};
use source::Order;
use xds::Origin;

use super::topology::{NETWORK, NODE, REGION, SUBZONE, Topology, ZONE};
use crate::mesh::{Locality, Policy, TrafficDistribution};
use crate::{Endpoint, Service, Settings};

pub(crate) struct Group<'a> {
    pub locality: &'a Locality,
    /// Empty for a locality that is given no share.
    pub endpoints: Vec<&'a Endpoint>,
    pub weight: u32,
    /// Envoy uses 0 first.
    pub priority: u32,
    pub weight_origin: Origin,
    pub priority_origin: Origin,
}

/// How a client is to choose between localities.
pub(super) enum Preference<'a> {
    Indifferent,
    Shares(&'a [LocalityShares]),
    Nearest {
        /// The most important first, each as `key` or `key=value`.
        labels: Vec<&'a str>,
        regions: &'a [RegionFailover],
        origin: Origin,
    },
}

impl<'a> Preference<'a> {
    /// The DestinationRule decides, or else the Service, or else the mesh.
    pub fn of(policy: &Policy<'a>, service: &Service, settings: &'a Settings) -> Self {
        let written = policy.load_balancer.and_then(|it| it.locality.as_ref());
        if let (None, Some(distribution)) = (written, &service.traffic_distribution) {
            return Preference::Nearest {
                labels: match distribution.value {
                    TrafficDistribution::SameZone => vec![NETWORK, REGION, ZONE],
                    TrafficDistribution::SameNode => vec![NETWORK, REGION, ZONE, SUBZONE, NODE],
                },
                regions: &[],
                origin: distribution.span.into(),
            };
        }
        let setting = written.or(settings.locality.as_ref());
        if setting.is_some_and(|it| it.enabled.as_deref() == Some(&false)) {
            return Preference::Indifferent;
        }
        if let Some(setting) = setting.filter(|it| !it.distribute.is_empty()) {
            return Preference::Shares(&setting.distribute);
        }
        // Without outlier detection, nothing would ever move traffic off the nearest locality.
        let Some(outliers) = policy.outlier_detection else {
            return Preference::Indifferent;
        };
        let labels = setting.iter().flat_map(|it| &it.failover_priority);
        Preference::Nearest {
            labels: labels.map(|label| label.as_str()).collect(),
            regions: setting.map_or(&[], |it| &it.failover),
            origin: setting.map_or(outliers.span, |it| it.span).into(),
        }
    }

    pub fn weighs_localities(&self) -> Option<Origin> {
        match self {
            Preference::Indifferent => None,
            Preference::Shares(entries) => Some(entries.first()?.span.into()),
            Preference::Nearest {
                labels,
                regions,
                origin,
            } => (!labels.is_empty() || !regions.is_empty()).then_some(*origin),
        }
    }

    pub fn arrange<'e>(
        &self,
        endpoints: Vec<&'e Endpoint>,
        client: &Topology,
        heed_labels: bool,
    ) -> Vec<Group<'e>> {
        let Preference::Nearest {
            labels,
            regions,
            origin,
        } = self
        else {
            let mut groups = group(endpoints, &|_| 0);
            if let Preference::Shares(entries) = self {
                share_out(&mut groups, entries, client.locality());
            }
            return groups;
        };
        let by_locality = labels.is_empty() || !regions.is_empty();
        let labels = if heed_labels { &labels[..] } else { &[] };
        let mut groups = group(endpoints, &|endpoint| {
            let distance = distance(client.locality(), &endpoint.locality, regions);
            let unlike = unlike(client, endpoint, labels);
            unlike
                .saturating_mul(FARTHEST + 1)
                .saturating_add(if by_locality { distance } else { 0 })
        });
        close_gaps(&mut groups, *origin);
        groups
    }
}

/// One group for each locality and priority, in that order.
fn group<'e>(endpoints: Vec<&'e Endpoint>, rank: &dyn Fn(&Endpoint) -> u32) -> Vec<Group<'e>> {
    let mut ranked: Vec<_> = endpoints.into_iter().map(|one| (rank(one), one)).collect();
    ranked.order_by(|a, b| (&a.1.locality, a.0).cmp(&(&b.1.locality, b.0)));
    // Most clusters have just one.
    let mut groups = Vec::<Group>::with_capacity(1);
    for (priority, endpoint) in ranked {
        match groups.last_mut() {
            Some(last) if *last.locality == endpoint.locality && last.priority == priority => {
                last.weight = last.weight.saturating_add(endpoint.weight);
                last.endpoints.push(endpoint);
            }
            _ => groups.push(Group {
                locality: &endpoint.locality,
                endpoints: vec![endpoint],
                weight: endpoint.weight,
                priority,
                weight_origin: Origin::Parent,
                priority_origin: Origin::Parent,
            }),
        }
    }
    groups
}

/// Envoy wants priorities to count up from 0.
fn close_gaps(groups: &mut [Group], origin: Origin) {
    let mut used: Vec<_> = groups.iter().map(|group| group.priority).collect();
    used.order_by(u32::cmp);
    used.dedup();
    for group in groups {
        let place = used.partition_point(|priority| *priority < group.priority);
        group.priority = u32::try_from(place).unwrap_or(u32::MAX);
        group.priority_origin = origin;
    }
}

const FARTHEST: u32 = 4;

fn distance(from: &Locality, to: &Locality, regions: &[RegionFailover]) -> u32 {
    if from.region != to.region {
        let entry = regions
            .iter()
            .find(|entry| text(&entry.from) == from.region);
        let is_passed_over = entry.is_some_and(|entry| text(&entry.to) != to.region);
        FARTHEST - u32::from(!is_passed_over)
    } else if from.zone != to.zone {
        2
    } else {
        u32::from(from.subzone != to.subzone)
    }
}

/// How many labels are left from the first on which the two differ.
fn unlike(client: &Topology, endpoint: &Endpoint, labels: &[&str]) -> u32 {
    let agreed = labels.iter().take_while(|label| {
        let (key, wanted) = match label.split_once('=') {
            Some((key, value)) if !value.contains('=') => (key, Some(value)),
            Some((key, _)) => (key, client.label(key)),
            None => (**label, client.label(label)),
        };
        wanted.unwrap_or_default() == endpoint.labels.text(key).unwrap_or_default()
    });
    u32::try_from(labels.len() - agreed.count()).unwrap_or(u32::MAX)
}

/// Each percentage is divided among the localities that it covers, by their weights.
fn share_out(groups: &mut [Group], entries: &[LocalityShares], client: &Locality) {
    let Some(entry) = entries.iter().find(|it| covers(text(&it.from), client)) else {
        return;
    };
    let mut unserved: Vec<_> = groups.iter_mut().collect();
    for share in &entry.to {
        let served: Vec<_>;
        (served, unserved) = unserved
            .into_iter()
            .partition(|it| covers(&share.key, it.locality));
        let total: u64 = served.iter().map(|group| u64::from(group.weight)).sum();
        for group in served {
            let weight = u64::from(group.weight) * u64::from(share.value.value);
            group.weight = u32::try_from(weight.div_ceil(total.max(1))).unwrap_or(u32::MAX);
            group.weight_origin = share.span.into();
        }
    }
    for group in unserved {
        group.endpoints.clear();
        group.weight_origin = entry.span.into();
    }
}

fn covers(pattern: &str, locality: &Locality) -> bool {
    let wanted = Locality::parse(pattern);
    let fits = |wanted: &str, part: &str| wanted.is_empty() || wanted == "*" || wanted == part;
    (wanted.region == "*" || wanted.region == locality.region)
        && fits(&wanted.zone, &locality.zone)
        && fits(&wanted.subzone, &locality.subzone)
}

fn text(field: &Option<Text>) -> &str {
    field.as_ref().map_or("", |text| text.as_str())
}
