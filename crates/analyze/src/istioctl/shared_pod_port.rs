//! IST0116, IST0137: several Service ports lead to one port of a pod.

use foldhash::HashMap;
use source::Level;
use translate::{Port, Protocol, Service};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let mut first = HashMap::default();
    for &service in &survey.services {
        for port in &service.ports {
            let mut told = false;
            for endpoint in service.endpoints(port) {
                let Some(pod) = endpoint.pod.as_ref().filter(|pod| pod.has_sidecar()) else {
                    continue;
                };
                let other = *first
                    .entry((pod.span, endpoint.port))
                    .or_insert((service, port));
                if !told && survey.is_written(pod.span) {
                    let place = || format!("port {} of {}", endpoint.port, pod.workload);
                    told = compare(port, other, &place, found);
                }
            }
        }
    }
}

/// Returns whether they differ.
fn compare(
    own: &Port,
    (service, other): (&Service, &Port),
    place: &dyn Fn() -> String,
    found: &mut Findings,
) -> bool {
    let is_http = |port: &Port| matches!(port.protocol, Protocol::Http | Protocol::Http2);
    let is_opaque = |port: &Port| matches!(port.protocol, Protocol::Tcp | Protocol::Tls);
    let (level, code, effect) = if (is_http(own) && is_opaque(other))
        || (is_opaque(own) && is_http(other))
    {
        (
            Level::Warning,
            "IST0116",
            ", and only one of the two says HTTP. Its sidecar reads the port one way for both, so either other bytes get a 400 or HTTP policies cannot see requests",
        )
    } else if (own.protocol == Protocol::Udp) != (other.protocol == Protocol::Udp) {
        (
            Level::Info,
            "IST0116",
            ", one by TCP and one by UDP, which does no harm: sidecars leave UDP alone",
        )
    } else if own.number != other.number {
        (
            Level::Info,
            "IST0137",
            ", which does no harm: its sidecar serves both alike",
        )
    } else {
        return false;
    };
    let message = format!(
        "this port and port {} of the Service {} both lead to {}{effect}",
        other.number,
        service.name,
        place()
    );
    found.add(level, code, own.span, &message);
    true
}
