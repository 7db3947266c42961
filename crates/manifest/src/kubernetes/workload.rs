//! Pods, and the kinds that make them.

use source::Spanned;

use crate::{Labels, Text, Transport};

messages! {
    open struct Pod {
        /// What the pod runs.
        spec: PodSpec = "spec",
        /// What the cluster reports of a running pod.
        status: Option<PodStatus> = "status",
    }

    /// The `spec` of a Deployment, or of another kind that makes pods.
    open struct Workload {
        /// How many pods to run. The default is 1.
        replicas: Option<Spanned<u32>> = "replicas",
        /// How many pods a Job runs at once. The default is 1.
        parallelism: Option<Spanned<u32>> = "parallelism",
        /// The headless Service that gives a StatefulSet's pods their DNS names.
        service_name: Option<Text> = "serviceName",
        /// What each pod looks like.
        template: PodTemplate = "template",
    }

    open struct PodTemplate {
        /// Each pod's labels and annotations.
        metadata: Option<TemplateMeta> = "metadata",
        /// What each pod runs.
        spec: PodSpec = "spec",
    }

    open struct TemplateMeta {
        /// The labels by which Services and subsets select the pod.
        labels: Labels = "labels",
        /// Settings for tools, such as the sidecar injector.
        annotations: Labels = "annotations",
    }

    open struct PodSpec {
        /// The pod's containers.
        containers: Vec<Container> = "containers",
        /// Containers that start first. A native sidecar is one of them.
        init_containers: Vec<Container> = "initContainers",
        /// The account that gives the pod its identity in the mesh.
        service_account_name: Option<Text> = "serviceAccountName",
        /// The node that the pod runs on.
        node_name: Option<Text> = "nodeName",
        /// The pod's own DNS name under `subdomain`.
        hostname: Option<Text> = "hostname",
        /// The headless Service under whose name the pod has one of its own.
        subdomain: Option<Text> = "subdomain",
        /// Whether the pod shares its node's network. Such a pod gets no sidecar.
        host_network: Option<Spanned<bool>> = "hostNetwork",
    }

    open struct Container {
        /// The container's name. The sidecar's is `istio-proxy`.
        name: Text = "name",
        /// The ports that the container declares.
        ports: Vec<ContainerPort> = "ports",
    }

    open struct ContainerPort {
        /// The name by which a Service's `targetPort` can refer to the port.
        name: Option<Text> = "name",
        /// The port's number.
        container_port: Spanned<u16> = "containerPort",
        /// The transport. The default is TCP.
        protocol: Option<Spanned<Transport>> = "protocol",
    }

    open struct PodStatus {
        /// The pod's address.
        pod_ip: Option<Text> = "podIP",
        /// Pending, Running, Succeeded, Failed or Unknown.
        phase: Option<Text> = "phase",
        /// The pod's conditions. `Ready` decides whether it gets traffic.
        conditions: Vec<PodCondition> = "conditions",
    }

    open struct OwnerReference {
        /// It is the owner's kind.
        kind: Text = "kind",
        /// It is the owner's name.
        name: Text = "name",
        /// Whether the owner made this resource and looks after it.
        controller: Option<Spanned<bool>> = "controller",
    }

    open struct PodCondition {
        /// Which condition this is, such as `Ready`.
        condition_type: Text = "type",
        /// "True", "False" or "Unknown".
        status: Text = "status",
    }
}
