//! Every recorded resource has a fate, and the cause of every reported bug is named.

use std::fs;

use xdslab::{Lab, Scenario};

use crate::case::{Case, Folder, items};

/// A case, which of its requests shows the bug, and words that name the cause.
#[rustfmt::skip]
const CAUSES: [(&str, usize, &str); 20] = [
    ("client-rule-hides-subsets", 0, "has it, but is left out: DestinationRule web/"),
    ("delegate-match-conflict", 0, "is left out: istiod cannot fit its match under the `uri`"),
    ("envoyfilter-port-name", 0, "only the routes of HTTPS servers have a port name"),
    ("exact-host-hides-wildcard", 0, "The routes of *.example.com are not tried"),
    ("external-name-has-no-cluster", 0, "is only an alias for it, and has no cluster"),
    ("fault-skips-retry-and-timeout", 0, "retries and timeout do not act on it"),
    ("gateway-merge-shadowing", 0, "Rule 1: shadowed"),
    ("gateway-selector-mismatch", 0, "its `selector` does not pick this pod"),
    ("gateways-without-mesh", 0, "`gateways` does not list `mesh`"),
    ("hash-does-not-pin-subset", 0, "the hash picks a pod only after this roll"),
    ("headless-pod-ip-strict", 0, "matched the request to no Service, and passed it through"),
    ("match-list-is-or", 1, "lists 2 matches, and any one of them is enough"),
    ("mirror-host-header", 0, "the request's Host header, not the mirror's name"),
    ("rewrite-double-slash", 0, "\"/billing\" is replaced by \"/\", and \"/invoices\" is kept"),
    ("second-traffic-policy-lost", 0, "Istio keeps only the first"),
    ("sidecar-egress-service-as-namespace", 0, "Service shop/stock is left out: it is outside the Sidecar's scope"),
    ("strict-versus-disable", 0, "turns TLS off. But legacy-v1 accepts only mutual TLS"),
    ("subset-matches-no-pod", 0, "Pod checkout-"),
    ("tcp-port-ignores-http-rules", 0, "only `tcp` rules count, and it has none"),
    ("without-headers-star", 1, "anything but a whole match of regex \"\\*\""),
];

/// The fates, the findings, and the trace of one request.
fn all_that_is_said(case: &Case, request: usize) -> String {
    let (from, request) = (sender(case), &case.spec["requests"][request]);
    let header = |pair| {
        let words = items(pair).iter().filter_map(|it| it.as_str());
        words.collect::<Vec<_>>().join(": ")
    };
    let headers: Vec<_> = items(&request["headers"]).iter().map(header).collect();
    let mut args = vec!["request", request["url"].as_str().unwrap(), "--from", from];
    args.extend(headers.iter().flat_map(|it| ["-H", it]));
    case.run(&["describe", from]) + &case.run(&["analyze"]) + &case.run(&args)
}

fn sender(case: &Case) -> &str {
    case.spec["from"].as_str().unwrap()
}

#[test]
fn the_cause_of_every_report_is_named() {
    let cases = Folder::unpack_under("reports", "mesh").cases("report-*");
    assert_eq!(cases.len(), CAUSES.len());
    let mut failures = Vec::new();
    for (case, (name, request, cause)) in cases.iter().zip(CAUSES) {
        assert_eq!(case.name, format!("report-{name}"));
        let said = all_that_is_said(case, request);
        if !said.contains(cause) {
            failures.push(format!("{name} lacks `{cause}`:\n{said}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// The first and last line of each Istio or Gateway API resource.
fn written(text: &str) -> Vec<(u32, u32)> {
    let lines: Vec<_> = (1..).zip(text.lines()).collect();
    let is_ours = |(_, line): &(u32, &str)| {
        line.starts_with("apiVersion:")
            && (line.contains(".istio.io/") || line.contains("gateway.networking"))
    };
    let documents = lines.split(|(_, line)| line.starts_with("---"));
    let ours = documents.filter(|it| it.iter().any(is_ours));
    ours.map(|it| (it[0].0, it[it.len() - 1].0)).collect()
}

#[test]
fn every_resource_has_one_fate_on_every_senders_proxy() {
    let (mut failures, mut checked) = (Vec::new(), 0);
    for case in Folder::unpack_under("fates", "mesh").cases("*") {
        let texts = case.files().into_iter().map(fs::read_to_string);
        let text = texts
            .map(Result::unwrap)
            .collect::<Vec<_>>()
            .join("\n---\n");
        let (mut lab, mut scenario) = (Lab::new(), Scenario::of_text("mesh.yaml", &text));
        scenario.assume = false;
        lab.load(&scenario);
        let mut pods = lab.senders();
        pods.retain(|pod| lab.config(Some(pod)).is_ok());
        for pod in pods {
            let facts = lab.applied(Some(&pod));
            let headings = facts.iter().filter(|it| it.depth == 0);
            let lines: Vec<_> = headings.filter_map(|it| it.lines).collect();
            for (first, last) in written(&text) {
                let own = lines.iter().filter(|it| (first..=last).contains(&it.first));
                checked += 1;
                if own.count() != 1 {
                    failures.push(format!("{}: line {first}, on {pod}", case.name));
                }
            }
        }
    }
    assert!(
        checked > 0 && failures.is_empty(),
        "\n{}",
        failures.join("\n")
    );
}
