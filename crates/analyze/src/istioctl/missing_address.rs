//! IST0134: a ServiceEntry has a TCP port, and no address to recognise it by.

use manifest::{EntryResolution, Kind, Resource};
use source::Level;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    if survey.written.iter().any(|it| captures_dns(it)) {
        return;
    }
    for resource in &survey.written {
        let Kind::ServiceEntry(spec) = &resource.kind else {
            continue;
        };
        for port in spec.ports.iter().filter(|_| spec.addresses.is_empty()) {
            let is_tcp = port
                .protocol
                .as_ref()
                .is_none_or(|it| it.eq_ignore_ascii_case("TCP"));
            let (level, effect) = match spec.resolved_by() {
                _ if !is_tcp => continue,
                EntryResolution::None => (
                    Level::Info,
                    "Each still goes where the app dialled, but none is blocked as unknown",
                ),
                _ => (
                    Level::Warning,
                    "Those meant for other outside hosts end up here too: add `addresses`, or turn on DNS capture",
                ),
            };
            let message = format!(
                "TCP names no host and this entry has no address, so it takes connections to any address on port {}. {effect}",
                port.number.value
            );
            found.add(level, "IST0134", port.span, &message);
        }
    }
}

/// With DNS capture, each entry is given an address of its own.
fn captures_dns(resource: &Resource) -> bool {
    let Kind::MeshConfig(config) = &resource.kind else {
        return false;
    };
    (config.proxy.as_ref())
        .is_some_and(|it| it.metadata.text("ISTIO_META_DNS_CAPTURE") == Some("true"))
}
