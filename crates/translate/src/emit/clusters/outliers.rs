//! Outlier detection.

use manifest::OutlierDetection;
use source::Spanned;
use xds::{Node, Origin};

use super::pool::positive;
use crate::emit::proto::only;

pub(super) fn detection(written: &OutlierDetection) -> Node {
    let by_rate = Node::from(0).because(Origin::Default(&"Istio never ejects by success rate"));
    let errors = written.consecutive_5xx_errors.as_ref();
    let gateway_errors = written.consecutive_gateway_errors.as_ref();
    let split = written
        .split_local_origin_errors
        .as_ref()
        .filter(|on| on.value);
    let local = written.consecutive_local_origin_failures.as_ref();
    let local = local.filter(|count| split.is_some() && count.value > 0);
    only("enforcing_success_rate", by_rate.clone())
        .set_some("consecutive_5xx", errors)
        .set_some("enforcing_consecutive_5xx", errors.map(enforcing))
        .set_some("consecutive_gateway_failure", gateway_errors)
        .set_some(
            "enforcing_consecutive_gateway_failure",
            gateway_errors.map(enforcing),
        )
        .set_some("interval", written.interval.as_ref())
        .set_some("base_ejection_time", written.base_ejection_time.as_ref())
        .set_some(
            "max_ejection_percent",
            positive(&written.max_ejection_percent),
        )
        .set_some("split_external_local_origin_errors", split)
        .set_some("consecutive_local_origin_failure", local)
        .set_some(
            "enforcing_consecutive_local_origin_failure",
            local.map(enforcing),
        )
        .set_some(
            "enforcing_local_origin_success_rate",
            split.map(|_| by_rate),
        )
        .because(written.span)
}

/// The chance in 100 that reaching the threshold ejects. A threshold of zero turns it off.
fn enforcing(threshold: &Spanned<u32>) -> Node {
    Node::from(if threshold.value > 0 { 100 } else { 0 }).because(threshold.span)
}
