//! A Kubernetes Service.

use std::net::IpAddr;

use source::Diagnostic;

use super::{Report, filled};
use crate::{Service, ServiceType};

pub(super) fn check(service: &Service, report: &mut Report) {
    if let Some(kind) = &service.service_type
        && kind.value == ServiceType::ExternalName
        && filled(&service.external_name).is_none()
    {
        report.refuse(kind.span, "an ExternalName Service needs `externalName`");
    }
    if let Some(ip) = filled(&service.cluster_ip)
        && ip.value != "None"
        && ip.parse::<IpAddr>().is_err()
    {
        report.refuse(
            ip.span,
            "`clusterIP` must be an IP address, or `None` for a headless Service",
        );
    }
    if let Some(policy) = filled(&service.internal_traffic_policy).filter(|it| it.value == "Local")
    {
        (report.0).push(Diagnostic::not_modelled(
            policy.span,
            "Keeping traffic on the caller's node",
        ));
    }
}
