//! What a cluster says to a DestinationRule's traffic policy.

use crate::{Editor, istio};

/// Each line is a policy, and the start of the one thing that is said of it.
const CASES: &str = "
 => Error: this `trafficPolicy` sets nothing
connectionPool: {} => Error: a `connectionPool` needs
connectionPool: {tcp: {maxConnections: -1}} => Error: `maxConnections` cannot be negative
connectionPool: {tcp: {maxConnections: 1, idleTimeout: 0s}} => Info: `maxConnections` is sent to Envoy but not simulated
connectionPool: {http: {idleTimeout: 0s}} => Error: `idleTimeout` must be at least
connectionPool: {http: {h2UpgradePolicy: UPGRADE, useClientProtocol: true}} => Error: `useClientProtocol`
outlierDetection: {consecutiveErrors: 3} => Warning: Istio ignores `consecutiveErrors`
outlierDetection: {consecutiveLocalOriginFailures: 3} => Error: `consecutiveLocalOriginFailures` needs
portLevelSettings: [{tls: {mode: DISABLE}}] => Error: say which port
portLevelSettings: [{port: {number: 80}}] => Error: a port's policy needs
loadBalancer: {consistentHash: {maglev: {tableSize: 49}}} => Error: `maglev` needs a `tableSize`
loadBalancer: {consistentHash: {minimumRingSize: 8}} => Warning: `minimumRingSize` is deprecated
loadBalancer: {consistentHash: {minimumRingSize: 8, ringHash: {}}} => Error: `minimumRingSize` cannot
loadBalancer: {warmup: {duration: 1s, aggression: 0.5}} => Error: `aggression` must be at least 1
loadBalancer: {localityLbSetting: {distribute: [{from: a, to: {a: 90}}]}} => Error: the shares in `to` must add up to 100, but they make 90
loadBalancer: {localityLbSetting: {distribute: [{from: a, to: {a/*: 90, a/b: 10}}]}} => Error: the locality `a/b` overlaps `a/*`
loadBalancer: {localityLbSetting: {distribute: [{from: a/*/c, to: {a: 100}}]}} => Error: the locality `a/*/c` may have a `*` only
loadBalancer: {localityLbSetting: {failover: [{from: a, to: b}]}} => Warning: failover does nothing without
outlierDetection: {}, loadBalancer: {localityLbSetting: {failover: [{from: a/x, to: b}]}} => Error: failover is between whole regions
tls: {mode: SIMPLE, insecureSkipVerify: true, caCertificates: /ca} => Error: this is for checking
tls: {mode: MUTUAL, credentialName: a, privateKey: /key} => Error: `credentialName` replaces the files
tls: {mode: SIMPLE, credentialName: 'configmap://other/ca'} => Error: a ConfigMap must be in the rule's own namespace
";

#[test]
fn a_policy_is_checked_field_by_field() {
    for (policy, expected) in CASES.lines().filter_map(|case| case.split_once(" => ")) {
        let text = istio(
            "DestinationRule",
            "a",
            &format!("host: a\ntrafficPolicy: {{{policy}}}"),
        );
        let shown = Editor::default().show(&text, false);
        let said: Vec<_> = shown
            .iter()
            .filter_map(|line| line.strip_prefix("6 "))
            .collect();
        assert!(
            matches!(said[..], [sole] if sole.starts_with(expected)),
            "{policy}: {shown:?}"
        );
        let is_kept = shown.iter().any(|line| line.ends_with("default/a"));
        assert_eq!(is_kept, !expected.starts_with("Error"), "{policy}");
    }
}
