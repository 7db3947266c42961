//! Fixes for a destination that does not exist.

use foldhash::HashSet;
use manifest::{Destination, VirtualService};
use source::{Edit, Fix, closest};

use crate::assume::missing;
use crate::mesh::{Config, Rule, destinations};
use crate::{Mesh, Service};

/// How many Services' names are compared with a host that names none.
const MOST_CANDIDATES: usize = 200;
/// No DestinationRule is offered that would have more.
const MOST_SUBSETS: usize = 32;

/// A Service of the namespace whose name differs by a slip, or else a new one.
pub(super) fn for_host(
    mesh: &Mesh,
    routing: &Config<VirtualService>,
    to: &Destination,
) -> Option<Fix> {
    let (settings, home) = (mesh.settings(), &routing.id.namespace);
    let host = settings.full_host(&to.host, home);
    let (name, rest) = host.split_once('.')?;
    let own =
        (routing.spec.hosts.iter()).find_map(|it| mesh.service(&settings.full_host(it, home)));
    let known = own.into_iter().chain(mesh.services().take(MOST_CANDIDATES));
    let mut names = known.filter_map(|it| it.host.strip_suffix(rest)?.strip_suffix('.'));
    match closest(name, &mut names).filter(|meant| is_slip(name, meant)) {
        Some(meant) => Some(Fix::reword(to.host.span, name, meant)),
        None => mesh.adding_service(to, home, own.and_then(|it| Some(it.ports.first()?.number))),
    }
}

/// `rules` are those in use for the service.
pub(super) fn for_subset(
    mesh: &Mesh,
    routing: &Config<VirtualService>,
    to: &Destination,
    service: &Service,
    rules: &[&Rule],
) -> Option<Fix> {
    let wanted = to.subset.as_ref()?;
    let subsets = || rules.iter().flat_map(|rule| &rule.spec.subsets);
    let meant = closest(wanted, &mut subsets().map(|subset| subset.name.as_str()));
    if let Some(meant) = meant.filter(|meant| is_slip(wanted, meant)) {
        return Some(Fix::reword(wanted.span, wanted, meant));
    }
    let subset = |name: &str| {
        let labels = service.pods.iter().flat_map(|pod| pod.labels.iter());
        let of_pods = labels.filter(|label| label.value.value == name);
        let mut keys = of_pods.chain(subsets().flat_map(|it| it.labels.iter()));
        let key = keys.find(|label| !label.key.contains("istio.io/"));
        missing::subset(name, key.map_or("version", |label| &label.key))
    };
    if let Some(rule) = rules.last() {
        let edit = Edit::AddItem {
            map: rule.spec.span,
            key: "subsets",
            value: subset(wanted),
        };
        return Some(Fix::new(format!("Add the subset {}", wanted.value), edit));
    }
    let (mut all, mut seen) = (Vec::new(), HashSet::default());
    for (other, _) in destinations(routing.spec) {
        let host = (mesh.settings()).full_host(&other.host, &routing.id.namespace);
        let named = other.subset.as_ref().filter(|_| host == service.host);
        if let Some(name) = named.filter(|name| seen.insert(name.value.clone())) {
            if all.len() == MOST_SUBSETS {
                return None;
            }
            all.push(subset(name));
        }
    }
    Some(missing::destination_rule(
        service,
        &all,
        wanted.span.document,
    ))
}

/// `v3` is no misspelling of `v1`, nor `b` of `a`.
fn is_slip(written: &str, meant: &str) -> bool {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    written.eq_ignore_ascii_case(meant) || (written.len() > 3 && digits(written) == digits(meant))
}
