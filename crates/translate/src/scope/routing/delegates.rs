//! Puts a delegate's rules where another VirtualService hands over to it.

use foldhash::HashMap;
use manifest::{Delegate, HttpRoute, VirtualService};
use smol_str::SmolStr;

use super::{Rule, RuleSpec, export_list, full_gateway, merge, not_exported};
use crate::mesh::Config;
use crate::{Mesh, Reason, Settings};

pub(crate) struct Delegates<'a> {
    settings: &'a Settings,
    /// All VirtualServices, by namespace and name. Empty if none delegates.
    by_name: HashMap<(SmolStr, SmolStr), Config<'a, VirtualService>>,
}

impl<'a> Delegates<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let mut by_name = HashMap::default();
        let mut roots = mesh
            .virtual_services_where(|_, spec| spec.http.iter().any(|rule| rule.delegate.is_some()));
        if roots.next().is_some() {
            for one in mesh.virtual_services() {
                by_name.insert((one.id.namespace.clone(), one.id.name.clone()), one);
            }
        }
        let settings = mesh.settings();
        Delegates { settings, by_name }
    }

    /// The `http` rules of `root`, which is in `namespace`, each followed by its delegate's.
    pub fn expand(&self, root: &'a VirtualService, namespace: &str) -> Vec<Rule<'a>> {
        let mut rules = Vec::with_capacity(root.http.len());
        for (index, rule) in root.http.iter().enumerate() {
            let found = rule.delegate.as_ref().map(|to| self.find(to, namespace));
            rules.push(Rule {
                spec: RuleSpec::Written(rule),
                index,
                delegate: None,
                dropped: found.clone().and_then(Result::err),
            });
            if let Some(Ok(delegate)) = found {
                self.hand_over(&self.in_full(rule, namespace), delegate, &mut rules);
            }
        }
        rules
    }

    fn find(&self, to: &Delegate, home: &str) -> Result<&Config<'a, VirtualService>, Reason> {
        let namespace = to.namespace.as_deref().filter(|name| !name.is_empty());
        let namespace = namespace.map_or_else(|| home.into(), SmolStr::clone);
        let name = to.name.as_deref().cloned().unwrap_or_default();
        let found = self.by_name.get(&(namespace, name));
        let found = found.ok_or(Reason::NoDelegate { delegate: to.span })?;
        if let Some(host) = found.spec.hosts.first() {
            return Err(Reason::DelegateHasHosts { host: host.span });
        }
        let list = export_list(
            &found.spec.export_to,
            &self.settings.virtual_service_export_to,
        );
        match not_exported(list, &found.id.namespace, home).and_then(|reason| reason.span()) {
            Some(export_to) => Err(Reason::DelegateNotExported { export_to }),
            None => Ok(found),
        }
    }

    fn hand_over(&self, root: &HttpRoute, to: &Config<VirtualService>, rules: &mut Vec<Rule<'a>>) {
        for (index, rule) in to.spec.http.iter().enumerate() {
            let mut rule = self.in_full(rule, &to.id.namespace);
            let dropped = merge::under(root, &mut rule).err();
            rules.push(Rule {
                spec: RuleSpec::Merged(Box::new(rule)),
                index,
                delegate: Some(to.id.clone()),
                dropped,
            });
        }
    }

    /// Short names mean different things in the two namespaces, so they cannot be merged as written.
    fn in_full(&self, rule: &HttpRoute, namespace: &str) -> HttpRoute {
        let mut rule = rule.clone();
        let routed = rule.route.iter_mut().map(|one| &mut one.destination);
        let mirrored = rule.mirrors.iter_mut().map(|one| &mut one.destination);
        for destination in routed.chain(mirrored).chain(&mut rule.mirror) {
            destination.host.value = self.settings.full_host(&destination.host, namespace);
        }
        for gateway in rule.matches.iter_mut().flat_map(|one| &mut one.gateways) {
            gateway.value = full_gateway(gateway, namespace);
        }
        rule
    }
}
