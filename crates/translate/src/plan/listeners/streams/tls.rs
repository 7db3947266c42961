//! The chains that `tls` rules give, and the server names that stand for a service.

use foldhash::HashMap;
use manifest::Text;
use smol_str::{SmolStr, format_smolstr};

use super::{Streams, Subnets, parsed};
use crate::plan::listeners::{Action, Chain, Condition, Opening, forward};
use crate::scope::Routing;
use crate::{Reason, Service};

impl Streams<'_> {
    /// A match's `destinationSubnets` also hold for the later ones that have none, as in istiod.
    pub(super) fn tls_chains(
        &mut self,
        routings: &[&Routing],
        opening: Opening,
        mut subnets: Subnets,
    ) -> Vec<Chain> {
        let (mut chains, mut seen) = (Vec::new(), HashMap::default());
        let joined = |list: &[Text]| {
            list.iter()
                .map(|it| it.as_str())
                .collect::<Vec<_>>()
                .join(",")
        };
        for routing in routings {
            for rule in &routing.spec.tls {
                for test in &rule.matches {
                    let elsewhere = self.elsewhere(
                        opening,
                        &test.port,
                        &test.gateways,
                        &test.source_labels,
                        &test.source_namespace,
                    );
                    if let Some(reason) = elsewhere {
                        self.verdicts.leave_out(rule.span, reason);
                        continue;
                    }
                    if !test.destination_subnets.is_empty() {
                        subnets = parsed(&test.destination_subnets);
                    }
                    let key = [joined(&test.sni_hosts), joined(&test.destination_subnets)];
                    let first = *seen.entry(key).or_insert(test.span);
                    if first != test.span {
                        self.verdicts
                            .leave_out(rule.span, Reason::RepeatedMatch { first });
                        continue;
                    }
                    let to = forward::by_rule(self.scope, &rule.route, &routing.id, opening);
                    chains.extend(to.map(|to| Chain {
                        when: Condition {
                            server_names: test.sni_hosts.clone(),
                            subnets: subnets.clone(),
                            plain_http: false,
                        },
                        action: Action::Forward(Box::new(to)),
                        origin: rule.span,
                        rules: Some(routing.id.clone()),
                    }));
                }
            }
        }
        chains
    }
}

/// The server names that mean a service: its host, and what DNS completes to one of its aliases.
pub(super) fn names_of(service: &Service, namespace: &str) -> Vec<Text> {
    let mut names = vec![Text {
        value: service.host.clone(),
        span: service.span,
    }];
    for alias in &service.aliases {
        let qualified = format_smolstr!("{}.{}", alias.name, alias.namespace);
        let short = (alias.namespace == namespace).then(|| alias.name.clone());
        let spellings: [SmolStr; 4] = [
            alias.host.clone(),
            format_smolstr!("{}.", alias.host),
            format_smolstr!("{qualified}.svc"),
            qualified,
        ];
        names.extend(spellings.into_iter().chain(short).map(|value| Text {
            value,
            span: alias.span,
        }));
    }
    names
}
