//! WasmPlugin: a filter whose code the proxy fetches.

use source::Spanned;

use crate::{FreeForm, PolicyTarget, Text, WorkloadSelector};

messages! {
    /// A WasmPlugin's `spec`.
    strict struct WasmPlugin {
        /// The pods that it is for. Without one, it is for the whole namespace.
        selector: Option<WorkloadSelector> = "selector" [one_of("target")],
        /// The older form of `targetRefs`.
        target_ref: Option<PolicyTarget> = "targetRef" [one_of("target")],
        /// The Kubernetes Gateways that it is for.
        target_refs: Vec<PolicyTarget> = "targetRefs" [one_of("target")],
        /// It is where the module is: an `oci`, `http`, `https` or `file` URL.
        url: Text = "url",
        /// The module's checksum.
        sha256: Option<Text> = "sha256",
        /// When the module is fetched again.
        pull_policy: Option<Spanned<WasmPullPolicy>> = "imagePullPolicy",
        /// The Secret with which it is fetched.
        pull_secret: Option<Text> = "imagePullSecret" [inert],
        /// istiod does not read it.
        verification_key: Option<Text> = "verificationKey" [inert],
        /// Settings that are handed to the module.
        config: Option<FreeForm> = "pluginConfig",
        /// Which of the module's plugins to run.
        plugin_name: Option<Text> = "pluginName",
        /// Which of Istio's filters it comes before.
        phase: Option<Spanned<WasmPhase>> = "phase",
        /// Within a phase, higher numbers come first.
        priority: Option<Spanned<i32>> = "priority",
        /// What happens to requests when the module fails.
        fail_strategy: Option<Spanned<WasmFailure>> = "failStrategy",
        /// The module's environment.
        vm_config: Option<WasmMachine> = "vmConfig",
        /// The traffic that it is for. Any one entry must match.
        matches: Vec<WasmTraffic> = "match",
        /// Whether it is an HTTP filter, the default, or a network filter.
        layer: Option<Spanned<WasmLayer>> = "type",
    }

    strict struct WasmMachine {
        /// Environment variables.
        env: Vec<WasmVariable> = "env",
    }

    strict struct WasmVariable {
        /// It is the variable's name.
        name: Text = "name",
        /// Whether the value is written here or is the proxy's own.
        value_from: Option<Spanned<WasmValueSource>> = "valueFrom",
        /// The value, if it is written here.
        value: Option<Text> = "value",
    }

    strict struct WasmTraffic {
        /// Which side of a sidecar. A gateway counts as CLIENT.
        mode: Option<Spanned<WasmSide>> = "mode",
        /// The ports. The default is all.
        ports: Vec<WasmPort> = "ports",
    }

    strict struct WasmPort {
        /// It is the port's number.
        number: Spanned<u16> = "number",
    }
}

enums! {
    enum WasmPullPolicy { Unspecified = "UNSPECIFIED_POLICY", IfNotPresent = "IfNotPresent", Always = "Always", }
    enum WasmPhase { Unspecified = "UNSPECIFIED_PHASE", Authn = "AUTHN", Authz = "AUTHZ", Stats = "STATS", }
    enum WasmFailure { Close = "FAIL_CLOSE", Open = "FAIL_OPEN", Reload = "FAIL_RELOAD", }
    enum WasmLayer { Unspecified = "UNSPECIFIED_PLUGIN_TYPE", Http = "HTTP", Network = "NETWORK", }
    enum WasmValueSource { Inline = "INLINE", Host = "HOST", }
    enum WasmSide { Undefined = "UNDEFINED", Client = "CLIENT", Server = "SERVER", Both = "CLIENT_AND_SERVER", }
}
