//! A destination exists, and yet some caller has no cluster for it, or the cluster no endpoint.

use source::{Diagnostic, Edit, Fix, Level};
use translate::Mesh;
use translate::survey::{DeadEnd, Leg, Written};

use super::{Findings, Trial};

pub(super) fn check(mesh: &Mesh, legs: &[Leg], found: &mut Findings) {
    let destination = |leg: &Leg| leg.written.map(|it| it.destination.span);
    for legs in legs.chunk_by(|one, other| destination(one) == destination(other)) {
        let some_work = legs.iter().any(|leg| leg.end.is_ok());
        for leg in legs {
            if let (Some(written), Err(end)) = (leg.written, &leg.end) {
                let mut diagnostic = report(mesh, leg, written, end);
                // A host's other ports, such as one for metrics, are seldom called by its name.
                if some_work && matches!(end, DeadEnd::NoPort(_)) {
                    diagnostic.level = Level::Info;
                }
                found.add(diagnostic, Trial::along(leg));
            }
        }
    }
}

fn report(
    mesh: &Mesh,
    leg: &Leg,
    Written { destination, .. }: Written,
    end: &DeadEnd,
) -> Diagnostic {
    let service = &leg.service.name;
    let caller = match leg.caller.is_gateway() {
        true => format!(
            "the gateway {}/{}",
            leg.caller.namespace, leg.caller.workload
        ),
        false => format!("callers in the namespace {}", leg.caller.namespace),
    };
    let cause = match end {
        DeadEnd::NoPort(port) => format!(
            "without a `port`, a sidecar keeps the port that was called, and {service} has no port {port}"
        ),
        DeadEnd::ServiceNotExported => format!("`exportTo` hides {service} from {caller}"),
        DeadEnd::UnknownAlias(host) => format!(
            "{service} is an ExternalName, which stands for {host}, and no ServiceEntry here has that"
        ),
        DeadEnd::PortNotImported(port) => {
            format!("a Sidecar gives {caller} only other ports of {service}, not {port}")
        }
        DeadEnd::SubsetElsewhere(rule) => format!(
            "the subset is in {rule}, which is hidden from {caller} by its namespace, its `exportTo` or a closer rule"
        ),
        DeadEnd::NoPods => format!("the Service {service} selects no pod"),
        DeadEnd::NoTargetPort => {
            format!("no pod of {service} has the port that its `targetPort` names")
        }
        DeadEnd::NoEndpoints => {
            format!("nothing here gives this destination in {service} an endpoint")
        }
        DeadEnd::NoneReady => format!("none of this destination's pods in {service} is ready"),
    };
    let (code, flag) = match end {
        DeadEnd::NoPods | DeadEnd::NoTargetPort | DeadEnd::NoEndpoints | DeadEnd::NoneReady => {
            ("no-endpoints", "UH: no healthy endpoint")
        }
        _ => ("no-cluster", "NC: no such cluster"),
    };
    let span = match (end, &destination.subset) {
        (DeadEnd::SubsetElsewhere(_) | DeadEnd::NoneReady, Some(subset)) => subset.span,
        _ => destination.host.span,
    };
    let fix = match (end, &leg.service.ports[..]) {
        (DeadEnd::NoPods, _) => mesh.adding_workload(leg.service, None, span.document),
        (DeadEnd::NoPort(_), [sole]) => {
            let edit = Edit::AddKey {
                map: destination.span,
                key: "port",
                value: format!("{{number: {}}}", sole.number),
            };
            Some(Fix::new(format!("Send to port {}", sole.number), edit))
        }
        _ => None,
    };
    let message = format!("{cause}, so requests sent here get a 503 ({flag})");
    Diagnostic::new(Level::Warning, code, span, message).with_fix(fix)
}
