//! Where a workload runs.

use smol_str::SmolStr;

/// A part that is not known is empty. Ordered by region, then zone, then subzone.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Locality {
    pub region: SmolStr,
    pub zone: SmolStr,
    pub subzone: SmolStr,
}

impl Locality {
    /// Reads `region/zone/subzone`.
    pub fn parse(path: &str) -> Locality {
        let mut parts = path.split('/');
        let mut next = || parts.next().unwrap_or_default().into();
        Locality {
            region: next(),
            zone: next(),
            subzone: next(),
        }
    }

    pub(super) fn of_node(labels: &manifest::Labels) -> Locality {
        let part = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| labels.text(name))
                .unwrap_or_default()
                .into()
        };
        Locality {
            region: part(&[
                "topology.kubernetes.io/region",
                "failure-domain.beta.kubernetes.io/region",
            ]),
            zone: part(&[
                "topology.kubernetes.io/zone",
                "failure-domain.beta.kubernetes.io/zone",
            ]),
            subzone: part(&["topology.istio.io/subzone"]),
        }
    }

    /// A label's value cannot hold slashes, so there the parts are joined by dots.
    pub(super) fn from_labels(labels: &manifest::Labels) -> Option<Locality> {
        let names = ["topology.istio.io/locality", "istio-locality"];
        let label = names.iter().find_map(|name| labels.text(name))?;
        let separator = if label.contains('/') { "." } else { "/" };
        (!label.is_empty()).then(|| Locality::parse(&label.replace('.', separator)))
    }
}
