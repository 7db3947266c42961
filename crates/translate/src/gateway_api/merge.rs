//! All routes for one host on one parent become one VirtualService, the most specific match first.

use std::cmp::Reverse;

use foldhash::HashMap;
use manifest::gateway_api::{Blank, ParentRef, or};
use manifest::{HttpRoute, Kind, Resource, VirtualService};
use smol_str::SmolStr;
use source::{Order, Span};

use super::attach::Binding;
use super::{Provenance, made_from};
use crate::ResourceId;
use crate::mesh::identify;
use crate::scope::routing::MESH_GATEWAY;

#[derive(Default)]
pub(super) struct Tables<'a> {
    tables: Vec<Table<'a>>,
    by_key: HashMap<SmolStr, usize>,
}

struct Table<'a> {
    oldest: &'a Resource,
    binding: Binding,
    foreign_parent: Option<Span>,
    rules: Vec<(HttpRoute, (ResourceId, usize))>,
}

impl<'a> Tables<'a> {
    /// Routes must come oldest first, since age breaks ties.
    pub fn add(
        &mut self,
        route: &'a Resource,
        parent: &ParentRef,
        binding: Binding,
        rules: &[(usize, HttpRoute)],
    ) {
        if rules.is_empty() {
            return;
        }
        let (in_mesh, home) = (
            binding.gateway.value == MESH_GATEWAY,
            route.meta.namespace.as_str(),
        );
        let place = *self
            .by_key
            .entry(binding.key.clone())
            .or_insert(self.tables.len());
        if place == self.tables.len() {
            let is_foreign = in_mesh && or(&parent.namespace, home) != home;
            self.tables.push(Table {
                oldest: route,
                binding,
                foreign_parent: is_foreign.then_some(parent.span),
                rules: Vec::new(),
            });
        }
        for (index, rule) in rules {
            let mut rule = rule.clone();
            if let Some(port) = parent.port.as_ref().filter(|_| in_mesh) {
                if rule.matches.is_empty() {
                    rule.matches.push(Blank::blank(rule.span));
                }
                rule.matches[0].port = Some(port.clone());
            }
            self.tables[place]
                .rules
                .push((rule, (identify(route), *index)));
        }
    }

    pub fn finish(self) -> impl Iterator<Item = (Resource, Provenance)> {
        self.tables.into_iter().map(|mut table| {
            table
                .rules
                .order_by_key(|(rule, _)| Reverse(specificity(rule)));
            let Table {
                oldest,
                binding,
                foreign_parent,
                rules,
            } = table;
            let (http, rules) = rules.into_iter().unzip();
            let spec = VirtualService {
                hosts: vec![binding.host],
                gateways: vec![binding.gateway],
                http,
                ..Blank::blank(oldest.span)
            };
            let name = binding.key.replace('/', "~").into();
            let made = made_from(
                oldest.kind.name(),
                &oldest.meta,
                name,
                oldest.span,
                Kind::VirtualService(spec),
            );
            (
                made,
                Provenance {
                    rules,
                    foreign_parent,
                },
            )
        })
    }
}

/// An exact path beats any prefix, and any prefix, even `/`, beats a regular expression.
fn specificity(rule: &HttpRoute) -> Option<[usize; 5]> {
    let condition = rule.matches.first()?;
    let path = condition.uri.as_ref().and_then(|uri| {
        let mut kinds = [(3, &uri.exact), (2, &uri.prefix), (1, &uri.regex)].into_iter();
        kinds.find_map(|(rank, text)| Some((rank, text.as_ref()?.len())))
    });
    let (rank, length) = path.unwrap_or_default();
    Some([
        rank,
        length,
        condition.method.is_some().into(),
        condition.headers.len(),
        condition.query_params.len(),
    ])
}
