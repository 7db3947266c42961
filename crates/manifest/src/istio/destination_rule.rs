//! DestinationRule.

use crate::{Labels, Text, TrafficPolicy};

messages! {
    /// A DestinationRule's `spec`.
    strict struct DestinationRule {
        /// It names the service that the rule is for. A short name is taken in this namespace.
        host: Text = "host",
        /// How clients connect to the service and balance over its pods.
        traffic_policy: Option<Box<TrafficPolicy>> = "trafficPolicy",
        /// Named groups of the service's pods, which routes can send to.
        subsets: Vec<Subset> = "subsets",
        /// The namespaces that see this rule: `.` for this one, `*` for all.
        export_to: Vec<Text> = "exportTo",
        /// Limits the rule to some of the client pods in this namespace.
        workload_selector: Option<WorkloadSelector> = "workloadSelector",
    }

    strict struct Subset {
        /// It is the name by which routes refer to the subset.
        name: Text = "name",
        /// The labels that a pod needs to be in the subset.
        labels: Labels = "labels",
        /// Overrides the rule's policy for this subset.
        traffic_policy: Option<Box<TrafficPolicy>> = "trafficPolicy",
    }

    strict struct WorkloadSelector {
        /// The labels that a pod needs.
        match_labels: Labels = "matchLabels",
    }
}
