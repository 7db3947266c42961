//! The chains that `tcp` rules give.

use manifest::TcpRoute;
use smol_str::format_smolstr;

use super::{Streams, Subnets, parsed};
use crate::Reason;
use crate::plan::listeners::verdicts::is_other_port;
use crate::plan::listeners::{Action, Chain, Condition, Opening, forward};
use crate::scope::Routing;

impl Streams<'_> {
    /// Returns whether the rules leave nothing of the service's traffic over.
    pub(super) fn tcp_chains(
        &mut self,
        routings: &[&Routing],
        opening: Opening,
        own: &Subnets,
        chains: &mut Vec<Chain>,
    ) -> bool {
        let (mut closed, mut covered) = (None::<Reason>, false);
        for routing in routings {
            for (index, rule) in routing.spec.tcp.iter().enumerate() {
                let narrowed = match closed
                    .clone()
                    .map_or_else(|| self.reach(rule, opening), Err)
                {
                    Ok(narrowed) => narrowed,
                    Err(reason) => {
                        self.verdicts.leave_out(rule.span, reason);
                        continue;
                    }
                };
                let Some(to) = forward::by_rule(self.scope, &rule.route, &routing.id, opening)
                else {
                    continue;
                };
                let takes_all = narrowed.is_none();
                if takes_all {
                    let label = format_smolstr!("rule {}", index + 1);
                    closed = Some(Reason::AfterCatchAll {
                        rule: rule.span,
                        label,
                    });
                }
                let subnets = narrowed.unwrap_or_else(|| own.clone());
                covered |= subnets
                    .iter()
                    .map(|it| it.value)
                    .eq(own.iter().map(|it| it.value));
                chains.push(Chain {
                    when: Condition {
                        subnets,
                        ..Condition::default()
                    },
                    action: Action::Forward(Box::new(to)),
                    origin: rule.span,
                    rules: takes_all.then(|| routing.id.clone()),
                });
            }
        }
        covered
    }

    /// The subnets that a rule is limited to here, or `None` if it takes every connection.
    fn reach(&self, rule: &TcpRoute, opening: Opening) -> Result<Option<Subnets>, Reason> {
        let (mut subnets, mut missed) = (Vec::new(), None);
        for test in &rule.matches {
            match self.elsewhere(
                opening,
                &test.port,
                &test.gateways,
                &test.source_labels,
                &test.source_namespace,
            ) {
                Some(reason) if missed.as_ref().is_none_or(is_other_port) => missed = Some(reason),
                Some(_) => {}
                None if test.destination_subnets.is_empty() => return Ok(None),
                None => subnets.extend(parsed(&test.destination_subnets)),
            }
        }
        if subnets.is_empty() {
            missed.map_or(Ok(None), Err)
        } else {
            Ok(Some(subnets))
        }
    }
}
