//! EndpointSlice, and the older Endpoints. Neither has a `spec`.

use source::Spanned;

use crate::Text;

messages! {
    open struct EndpointSlice {
        /// It is IPv4, IPv6 or FQDN. Istio ignores the last.
        address_type: Text = "addressType",
        /// Where the Service's traffic goes.
        endpoints: Vec<SliceEndpoint> = "endpoints",
        /// The endpoints' number for each of the Service's ports.
        ports: Vec<EndpointPort> = "ports",
    }

    open struct SliceEndpoint {
        /// They are the endpoint's IP addresses.
        addresses: Vec<Text> = "addresses" [required],
        /// The endpoint's state.
        conditions: Option<EndpointConditions> = "conditions",
    }

    open struct EndpointConditions {
        /// Whether it gets traffic. By default it does.
        ready: Option<Spanned<bool>> = "ready",
    }

    open struct EndpointPort {
        /// The name of the Service's port.
        name: Option<Text> = "name",
        /// The endpoints' own number for it.
        port: Option<Spanned<u16>> = "port",
    }

    open struct Endpoints {
        /// Groups of addresses that have the same ports.
        subsets: Vec<EndpointSubset> = "subsets",
    }

    open struct EndpointSubset {
        /// Where the Service's traffic goes.
        addresses: Vec<EndpointAddress> = "addresses",
        /// Addresses that get no traffic yet.
        not_ready_addresses: Vec<EndpointAddress> = "notReadyAddresses",
        /// The endpoints' number for each of the Service's ports.
        ports: Vec<EndpointPort> = "ports",
    }

    open struct EndpointAddress {
        /// It is the endpoint's IP address.
        ip: Text = "ip",
    }
}
