//! Why a lab cannot do what it is asked.

use super::pod_name;
use crate::Request;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LabError {
    /// Its URL, method or headers cannot be sent.
    #[error("{0}")]
    BadRequest(String),
    #[error("`count` must be from 1 to {max}, not {0}", max = Request::MAX_COUNT)]
    BadCount(u64),
    #[error("there is no pod `{name}`; {hint}")]
    UnknownPod { name: String, hint: String },
    #[error("with Envoy's own configuration, `from` is the client's IP address, not `{0}`")]
    NotAnAddress(String),
    #[error("`{0}` has no sidecar")]
    NoSidecar(String),
    /// Envoy would refuse a proxy's configuration.
    #[error("{0}")]
    Rejected(String),
    #[error("the lab was restarted before the burst had ended")]
    Restarted,
}

impl LabError {
    pub(crate) fn rejected(sim::Rejected { pod, reasons }: sim::Rejected) -> LabError {
        let reasons: Vec<_> = reasons.iter().map(|it| it.message.as_str()).collect();
        let whose = pod.map_or(String::new(), |pod| format!(" of {}", pod_name(&pod)));
        let reasons = reasons.join("; ");
        LabError::Rejected(format!(
            "Envoy would refuse the configuration{whose}: {reasons}"
        ))
    }
}
