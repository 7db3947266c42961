//! ServiceEntry and WorkloadEntry.

use source::Spanned;

use crate::{Labels, Map, Text};

messages! {
    /// A ServiceEntry's `spec`.
    strict struct ServiceEntry {
        /// They are the names that this entry adds to the mesh. One may start with a wildcard.
        hosts: Vec<Text> = "hosts" [required],
        /// The addresses or ranges by which traffic that names no host is recognised.
        addresses: Vec<Text> = "addresses",
        /// The ports that clients call.
        ports: Vec<EntryPort> = "ports",
        /// Whether the endpoints are part of the mesh. By default they are not.
        location: Option<Spanned<EntryLocation>> = "location",
        /// How a proxy finds the endpoints. The default, NONE, goes where the app dialled.
        resolution: Option<Spanned<EntryResolution>> = "resolution",
        /// Where traffic goes.
        endpoints: Vec<WorkloadEntry> = "endpoints",
        /// Takes the endpoints from this namespace's pods and WorkloadEntries.
        workload_selector: Option<EntrySelector> = "workloadSelector",
        /// The namespaces that see this entry: `.` for this one, `*` for all, `~` for none.
        export_to: Vec<Text> = "exportTo",
        /// The names that the servers' certificates may have.
        subject_alt_names: Vec<Text> = "subjectAltNames",
    }

    strict struct EntryPort {
        /// It is the number that clients call.
        number: Spanned<u32> = "number",
        /// HTTP, HTTPS, GRPC, HTTP2, MONGO, TCP or TLS. Without one, the proxy detects HTTP.
        protocol: Option<Text> = "protocol",
        /// It is the name by which endpoints refer to the port.
        name: Text = "name",
        /// The endpoints' port. The default is `number`.
        target_port: Option<Spanned<u32>> = "targetPort",
    }

    strict struct EntrySelector {
        /// The labels that a pod or WorkloadEntry needs.
        labels: Labels = "labels",
    }

    /// A WorkloadEntry's `spec`, or one of a ServiceEntry's endpoints.
    strict struct WorkloadEntry {
        /// An IP address, a DNS name or `unix:///path`.
        address: Option<Text> = "address",
        /// Its own number for each of the service's ports, by their names.
        ports: Map<Spanned<u32>> = "ports",
        /// The labels by which services and subsets select it.
        labels: Labels = "labels",
        /// The network that it is on, in a mesh of several.
        network: Option<Text> = "network" [unmodelled],
        /// Where it runs, as `region/zone/subzone`.
        locality: Option<Text> = "locality",
        /// Its share of the traffic, relative to the other endpoints'.
        weight: Option<Spanned<u32>> = "weight",
        /// The account that gives it an identity. With one, it is taken to have a sidecar.
        service_account: Option<Text> = "serviceAccount",
    }
}

enums! {
    enum EntryLocation {
        External = "MESH_EXTERNAL",
        Internal = "MESH_INTERNAL",
    }

    enum EntryResolution {
        None = "NONE",
        Static = "STATIC",
        Dns = "DNS",
        DnsRoundRobin = "DNS_ROUND_ROBIN",
        DynamicDns = "DYNAMIC_DNS",
    }
}

impl ServiceEntry {
    /// As written, or the default.
    pub fn resolved_by(&self) -> EntryResolution {
        (self.resolution.as_ref()).map_or(EntryResolution::None, |it| it.value)
    }
}
