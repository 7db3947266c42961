//! One line for each rule, server or subset of a resource that is in use.

use foldhash::HashMap;
use manifest::{Kind, Resource};
use source::{Order, Span};
use translate::{Fate, Part, Reason};

use super::{Ledger, Sheet, reason, words};

/// A part has a fate for each place where it stands.
struct Entry<'a> {
    label: String,
    span: Span,
    fates: Vec<&'a Fate>,
}

impl Sheet<'_> {
    /// Returns whether all of them are in use.
    pub(super) fn parts<'l>(
        &mut self,
        resource: &Resource,
        fates: &[&'l Fate],
        ledger: &Ledger<'l>,
    ) -> bool {
        let of_host = fates.iter().filter(|it| matches!(it.part, Part::Host(_)));
        let inherited = of_host.filter_map(|it| reason(it)).next();
        let mut whole =
            !(fates.iter()).any(|it| matches!(reason(it), Some(Reason::PatchMissed { .. })));
        for entry in entries(resource, fates) {
            if let Some(Some((why, by))) = ledger.shadows.get(&entry.span) {
                self.say(1, Some(entry.span), format!("{}: shadowed", entry.label));
                self.say(2, Some(*by), why.clone());
                whole = false;
                continue;
            }
            match entry.fates.iter().find(|it| reason(it).is_none()) {
                Some(used) => self.used_part(resource, &entry, used, ledger),
                None => {
                    let own = entry.fates.iter().filter_map(|it| reason(it));
                    let telling = own.min_by_key(|it| matches!(it, Reason::OtherPort { .. }));
                    let reason = telling.or(inherited).unwrap_or(&Reason::NoServerForRule);
                    let text = format!("{}: {}", entry.label, words::verdict(reason));
                    self.say(1, Some(entry.span), text);
                    self.why(2, reason, entry.span);
                    whole = false;
                }
            }
        }
        whole
    }

    fn used_part<'l>(
        &mut self,
        resource: &Resource,
        entry: &Entry,
        used: &'l Fate,
        ledger: &Ledger<'l>,
    ) {
        // A route is not missed on the listeners that are for other pods.
        let is_route = resource.kind.route().is_some();
        let matters = |it: &&Reason| !(is_route && matches!(it, Reason::IdleGateway { .. }));
        let exception = (entry.fates.iter()).find_map(|it| Some((it, reason(it).filter(matters)?)));
        let is_routed_host = matches!(used.part, Part::Host(_))
            && (is_route || matches!(resource.kind, Kind::VirtualService(_)));
        if is_routed_host && exception.is_none() {
            return;
        }
        let place = match ledger.neighbour(used).and(used.place.as_ref()) {
            Some(at) => format!(", from route {} of {}", at.position + 1, at.virtual_host),
            None => String::new(),
        };
        self.say(
            1,
            Some(entry.span),
            format!("{}: applied{place}", entry.label),
        );
        if let Some((fate, reason)) = exception {
            let place = match &fate.place {
                Some(at) => format!(" not in {}", at.virtual_host),
                None => String::new(),
            };
            let span = reason.span().unwrap_or(entry.span);
            self.say(2, Some(span), format!("But{place}: {reason}"));
        }
    }
}

/// In the order in which they are written, with the `http` rules that no virtual host came to.
fn entries<'a>(resource: &Resource, fates: &[&'a Fate]) -> Vec<Entry<'a>> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut places: HashMap<(String, Span), usize> = HashMap::default();
    let mut enter = |label: String, span: Span, fate: Option<&'a Fate>| {
        let place = places.entry((label.clone(), span));
        let place = *place.or_insert(entries.len());
        if place == entries.len() {
            let fates = Vec::new();
            entries.push(Entry { label, span, fates });
        }
        entries[place].fates.extend(fate);
    };
    let rules = rules(resource);
    if let Kind::VirtualService(_) = resource.kind {
        for (label, span) in &rules {
            enter(label.clone(), *span, None);
        }
    }
    for fate in fates {
        let written = match &fate.part {
            Part::Rule { index, .. } => rules.get(*index).cloned(),
            part => label(part).map(|label| (label, fate.span)),
        };
        if let Some((label, span)) = written {
            enter(label, span, Some(fate));
        }
    }
    entries.order_by_key(|entry| entry.span.start);
    entries
}

fn rules(resource: &Resource) -> Vec<(String, Span)> {
    let mut rules = Vec::new();
    let mut add = |name: Option<&manifest::Text>, span| {
        let name = name.map_or(String::new(), |it| format!(" \"{}\"", it.value));
        rules.push((format!("Rule {}{name}", rules.len() + 1), span));
    };
    if let Kind::VirtualService(spec) = &resource.kind {
        (spec.http.iter()).for_each(|rule| add(rule.name.as_ref(), rule.span));
    }
    for rule in resource.kind.route().iter().flat_map(|it| &it.rules) {
        add(rule.name, rule.span);
    }
    rules
}

fn label(part: &Part) -> Option<String> {
    Some(match part {
        Part::Whole | Part::Rule { .. } | Part::Patch(_) => return None,
        Part::Host(host) => format!("Host {host}"),
        Part::Match { rule, index } => format!("Match {} of rule {}", index + 1, rule + 1),
        Part::TlsRule(index) => format!("TLS rule {}", index + 1),
        Part::TcpRule(index) => format!("TCP rule {}", index + 1),
        Part::AccessRule(index) => format!("Rule {}", index + 1),
        Part::Server { pod_port, .. } => format!("Server on the pod's port {pod_port}"),
        Part::Port(number) => format!("Port {number}"),
        Part::Subset(name) => format!("Subset {name}"),
        Part::Policy => "Traffic policy".to_owned(),
    })
}
