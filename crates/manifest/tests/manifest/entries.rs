//! What a cluster says to a ServiceEntry.

use crate::{Editor, istio};

/// Each line is a `spec`, and the start of the one error in it, if it has one.
const CASES: &str = "
hosts: [a.b], exportTo: ['~'], ports: [{name: p, number: 1, protocol: gRPC}] => fine
hosts: [a.b], resolution: STATIC, ports: [{name: p, number: 1}], endpoints: [{address: 'unix:///a'}] => fine
hosts: ['*.b'], resolution: DNS, endpoints: [{address: c.d}] => fine
hosts: ['*'] => `*` alone is no host
hosts: [a.b], addresses: [10.0.0.0/33] => `10.0.0.0/33` is neither
hosts: [a.b], addresses: [10.0.0.0/8], resolution: DNS => a range of addresses needs
hosts: [a.b], ports: [{name: p, number: 1, protocol: HTPP}] => `HTPP` is not a protocol: did you mean `HTTP`?
hosts: [a.b], ports: [{name: p, number: 1}, {name: q, number: 1}] => port 1 is listed twice
hosts: [a.b], ports: [{name: p, number: 1, targetPort: 0}] => a port must be between
hosts: [a.b, c.d], resolution: DNS, ports: [{name: p, number: 1, protocol: TCP}] => only HTTP and TLS
hosts: [a.b], endpoints: [{address: 10.0.0.1}] => with the resolution NONE
hosts: [a.b], resolution: STATIC, endpoints: [{weight: 1}] => an endpoint needs
hosts: [a.b], resolution: STATIC, endpoints: [{address: 10.0.0.1, ports: {p: 1}}] => the ServiceEntry has no port
hosts: [a.b], resolution: STATIC, endpoints: [{address: 10.0.0.1}], workloadSelector: {labels: {a: b}} => write either
hosts: [a.b], resolution: DNS_ROUND_ROBIN, endpoints: [{address: c.d}, {address: e.f}] => DNS_ROUND_ROBIN takes one
hosts: [a.b], resolution: DYNAMIC_DNS => DYNAMIC_DNS is for wildcards
";

#[test]
fn an_entry_is_checked_against_its_resolution() {
    for (spec, expected) in CASES.lines().filter_map(|case| case.split_once(" => ")) {
        let text = istio("ServiceEntry", "a", &format!("{{{spec}}}"));
        let shown = Editor::default().show(&text, false);
        let expected = match expected {
            "fine" => "1 ServiceEntry default/a".to_owned(),
            error => format!("5 Error: {error}"),
        };
        let agrees = matches!(&shown[..], [only] if only.starts_with(&expected));
        assert!(agrees, "{spec}: {shown:?}");
    }
}
