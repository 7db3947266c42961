//! IST0118, IST0150: a Service's port declares no protocol.

use source::Level;
use translate::{Protocol, Resolution};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for service in &survey.services {
        let is_alias = matches!(service.resolution, Resolution::Alias(_));
        for port in &service.ports {
            let is_sniffed = port.protocol == Protocol::Sniffed;
            if is_alias && (is_sniffed || port.name == "tcp") {
                let message = "this port does not say HTTP or TLS, which does no harm: an ExternalName Service is only another name for its target, whose own ports count";
                found.add(Level::Info, "IST0150", port.span, message);
            } else if is_sniffed {
                let message = format!(
                    "port {} declares no protocol, so sidecars guess it from the first bytes. That suits HTTP, but stalls an app whose server speaks first: set `appProtocol`, or a name such as `http` or `tcp`",
                    port.number
                );
                found.add(Level::Info, "IST0118", port.span, &message);
            }
        }
    }
}
