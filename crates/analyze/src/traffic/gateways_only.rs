//! `gateways` leaves out `mesh`, so calls from inside to one of the hosts go by no rule.

use source::{Diagnostic, Edit, Fix, Level};
use translate::survey::{RuleSet, Survey};

use super::{Findings, Trial};

pub(super) fn check(survey: &Survey, set: RuleSet, found: &mut Findings) {
    let spec = set.spec();
    let (Some(gateway), false) = (spec.gateways.first(), set.is_for_sidecars()) else {
        return;
    };
    let unrouted = set.hosts().iter().filter(|host| !survey.is_routed(host));
    let mut services = unrouted.filter_map(|host| survey.mesh.service(host));
    let (Some(service), Some(caller)) = (
        services.find(|service| service.is_kubernetes()),
        survey.sidecar_near(&set.id().namespace),
    ) else {
        return;
    };
    let message = format!(
        "`gateways` does not list `mesh`, so only gateways follow these rules: calls to {} from inside the mesh go straight to any of its pods",
        service.name
    );
    let edit = Edit::AddItem {
        map: spec.span,
        key: "gateways",
        value: "mesh".into(),
    };
    // A cluster refuses the host `*` for sidecars.
    let is_allowed = spec.hosts.iter().all(|host| host.value != "*");
    let fix = is_allowed.then(|| Fix::new("Add mesh to gateways", edit));
    let trial = (service.ports.first()).and_then(|port| Trial::call(caller, service, port.number));
    let diagnostic = Diagnostic::new(Level::Info, "gateways-only", gateway.span, message);
    found.add(diagnostic.with_fix(fix), trial);
}
