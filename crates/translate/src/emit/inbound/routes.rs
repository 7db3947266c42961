//! An inbound port's route table: one route, to the app.

use std::time::Duration;

use smol_str::format_smolstr;
use xds::{Message, Node, Origin};

use super::cluster_name;
use crate::emit::proto::only;
use crate::mesh::Dialect;
use crate::plan::InboundPort;

pub(super) fn table(port: Option<&InboundPort>) -> Message {
    let (host, number) = port.map_or(("", 0), |it| (&it.host, it.declared.number));
    let operation = format_smolstr!("{host}:{number}/*");
    let route = only("name", "default")
        .set("match", only("prefix", "/"))
        .set("route", action(port))
        .set("decorator", only("operation", operation))
        .because(Origin::Default(&"Istio's default route to the app"));
    let virtual_host = only("name", format_smolstr!("inbound|http|{number}"))
        .set_all("domains", ["*"])
        .set_all("routes", [route]);
    only("name", cluster_name(port))
        .set_all("virtual_hosts", [virtual_host])
        .set("validate_clusters", false)
}

fn action(port: Option<&InboundPort>) -> Message {
    let no_timeout = Origin::Default(&"Istio's default of no timeout");
    let unlimited =
        only("max_stream_duration", Duration::ZERO).set("grpc_timeout_header_max", Duration::ZERO);
    // A gRPC stream cannot be replayed.
    let is_grpc = port.is_some_and(|it| it.speaks(Dialect::Grpc) || it.speaks(Dialect::GrpcWeb));
    only("cluster", cluster_name(port))
        .set("timeout", Node::from(Duration::ZERO).because(no_timeout))
        .set_some("retry_policy", (!is_grpc).then(retries))
        .set("max_stream_duration", unlimited.because(no_timeout))
}

/// Only what the app cannot have seen is tried again.
fn retries() -> Node {
    only("retry_on", "reset-before-request")
        .set("num_retries", 2)
        .because(Origin::Default(&"Istio's default inbound retry policy"))
}
