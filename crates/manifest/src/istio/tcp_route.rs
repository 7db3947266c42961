//! A VirtualService's rules for TCP, and for TLS that passes through.

use source::Spanned;

use crate::{Destination, Labels, Text};

messages! {
    strict struct TcpRoute {
        /// The rule applies if any one of these matches. Without any, it always applies.
        matches: Vec<TcpMatch> = "match",
        /// Where connections go, split by weight.
        route: Vec<RouteDestination> = "route",
    }

    strict struct TlsRoute {
        /// The rule applies if any one of these matches.
        matches: Vec<TlsMatch> = "match" [required],
        /// Where connections go, split by weight.
        route: Vec<RouteDestination> = "route",
    }

    strict struct TcpMatch {
        /// The address ranges that were called.
        destination_subnets: Vec<Text> = "destinationSubnets",
        /// The port that was called.
        port: Option<Spanned<u32>> = "port",
        /// In the schema, but ignored by Istio.
        source_subnet: Option<Text> = "sourceSubnet" [inert],
        /// Labels that the calling pod must have.
        source_labels: Labels = "sourceLabels",
        /// The gateways that this match is for, in place of the VirtualService's.
        gateways: Vec<Text> = "gateways",
        /// The namespace that the calling pod must be in.
        source_namespace: Option<Text> = "sourceNamespace",
    }

    strict struct TlsMatch {
        /// They are the server names that the client may ask for.
        sni_hosts: Vec<Text> = "sniHosts" [required],
        /// The address ranges that were called.
        destination_subnets: Vec<Text> = "destinationSubnets",
        /// The port that was called.
        port: Option<Spanned<u32>> = "port",
        /// Labels that the calling pod must have.
        source_labels: Labels = "sourceLabels",
        /// The gateways that this match is for, in place of the VirtualService's.
        gateways: Vec<Text> = "gateways",
        /// The namespace that the calling pod must be in.
        source_namespace: Option<Text> = "sourceNamespace",
    }

    strict struct RouteDestination {
        /// It says which service gets the connections.
        destination: Destination = "destination",
        /// This destination's share, relative to the sum of the rule's weights.
        weight: Option<Spanned<i32>> = "weight",
    }
}
