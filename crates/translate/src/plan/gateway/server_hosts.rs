//! A server's `hosts`, and which of a VirtualService's they admit.

use manifest::Text;
use smol_str::{SmolStr, format_smolstr};
use source::Span;

use crate::host::covers;
use crate::scope::Routing;

pub(super) struct ServerHost {
    /// The one namespace whose VirtualServices may serve it.
    pub namespace: Option<SmolStr>,
    pub name: Text,
}

/// `home` is the Gateway's namespace.
pub(super) fn read(written: &[Text], home: &str) -> Vec<ServerHost> {
    let mut hosts = Vec::new();
    for entry in written {
        let (namespace, name) = match entry.split_once('/') {
            None => (None, entry.as_str()),
            Some(("*", name)) => (None, name),
            Some((".", name)) => (Some(home), name),
            Some((namespace, name)) => (Some(namespace), name),
        };
        let host = ServerHost {
            namespace: namespace.map(Into::into),
            name: text(name.into(), entry.span),
        };
        if entry.value == "*/*" {
            return vec![host];
        }
        hosts.push(host);
    }
    hosts
}

fn text(value: SmolStr, span: Span) -> Text {
    Text { value, span }
}

impl ServerHost {
    /// With its namespace, as istiod compares servers' hosts with each other.
    pub fn qualified(&self) -> Text {
        match &self.namespace {
            Some(namespace) => {
                let value = format_smolstr!("{namespace}/{}", self.name.value);
                text(value, self.name.span)
            }
            None => self.name.clone(),
        }
    }

    pub fn is_open_to(&self, routing: &Routing) -> bool {
        (self.namespace.as_ref()).is_none_or(|only| *only == routing.id.namespace)
    }

    /// The narrower of the two, if one covers the other.
    pub fn meet<'a>(&'a self, host: &'a str) -> Option<&'a str> {
        if covers(host, &self.name) {
            Some(&self.name)
        } else {
            covers(&self.name, host).then_some(host)
        }
    }
}

/// The names that both sides stand for, each with the VirtualService's host that it comes from.
pub(super) fn shared<'a: 'b, 'b>(
    hosts: &'b [ServerHost],
    routing: &'a Routing,
) -> Vec<(&'b str, &'a Text)> {
    let mut names = Vec::new();
    for host in hosts.iter().filter(|host| host.is_open_to(routing)) {
        for (index, own) in routing.hosts.iter().enumerate() {
            // Here istiod minds the case.
            let written = routing.spec.hosts.get(index);
            let written = written.filter(|written| written.eq_ignore_ascii_case(own));
            names.extend(host.meet(written.unwrap_or(own)).map(|name| (name, own)));
        }
    }
    names
}
