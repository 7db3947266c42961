//! A patch's `match`, as a flat list of conditions.

use manifest::{ChainMatch, PatchContext, PatchMatch, PatchRouteAction, TableMatch, Text};
use smol_str::{SmolStr, ToSmolStr};
use source::{Span, Spanned};

/// What a condition looks at, from the outside in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Context,
    ListenerName,
    ListenerPort,
    ListenerFilter,
    ChainName,
    Sni,
    Transport,
    Alpn,
    DestinationPort,
    NetworkFilter,
    HttpFilter,
    TableName,
    PortName,
    Gateway,
    TablePort,
    HostName,
    Domain,
    RouteName,
    Action,
    ClusterName,
    Service,
    Subset,
    ClusterPort,
}

pub(super) struct Condition {
    pub key: Key,
    pub wanted: SmolStr,
    pub span: Span,
}

impl Condition {
    /// Says that nothing meets it.
    pub fn unmet(&self) -> String {
        let claim = match self.key {
            Key::Context => "this proxy has nothing of that kind in the context",
            Key::ListenerName => "no listener is named",
            Key::ListenerPort => "no listener is for the port",
            Key::ListenerFilter => "no listener filter there is named",
            Key::ChainName => "no filter chain there is named",
            Key::Sni => "no filter chain there is for the server name",
            Key::Transport => "no filter chain there is for the transport protocol",
            Key::Alpn => "no filter chain there is for the application protocol",
            Key::DestinationPort => "no filter chain there is for the port",
            Key::NetworkFilter => "no network filter there is named",
            Key::HttpFilter => "no HTTP filter there is named",
            Key::TableName => "no route configuration is named",
            Key::PortName => "only the routes of HTTPS servers have a port name, and none has",
            Key::Gateway => "only the routes of HTTPS servers name their Gateway, and none names",
            Key::TablePort => "no route configuration is for the port",
            Key::HostName => "no virtual host there is named",
            Key::Domain => "no virtual host there has the domain",
            Key::RouteName => "no route there is named",
            Key::Action => "no route there has the action",
            Key::ClusterName => "no cluster is named",
            Key::Service => "no cluster is for the service",
            Key::Subset => "no cluster there is for the subset",
            Key::ClusterPort => "no cluster there is for the port",
        };
        format!("{claim} `{}`", self.wanted)
    }
}

pub(super) fn context_name(context: PatchContext) -> &'static str {
    match context {
        PatchContext::Any => "",
        PatchContext::SidecarInbound => "SIDECAR_INBOUND",
        PatchContext::SidecarOutbound => "SIDECAR_OUTBOUND",
        PatchContext::Gateway => "GATEWAY",
        PatchContext::Waypoint => "WAYPOINT",
    }
}

#[derive(Default)]
pub(super) struct Conditions {
    pub all: Vec<Condition>,
    /// Whether a `route` is written, even an empty one.
    pub names_route: bool,
}

impl Conditions {
    pub fn of(written: &PatchMatch) -> Conditions {
        let mut list = Conditions::default();
        if let Some(context) = &written.context {
            list.add(Key::Context, context_name(context.value), context.span);
        }
        if let Some(listener) = &written.listener {
            list.text(Key::ListenerName, &listener.name);
            list.port(Key::ListenerPort, &listener.port_number);
            list.text(Key::ListenerFilter, &listener.listener_filter);
            listener.filter_chain.iter().for_each(|it| list.chain(it));
        }
        written
            .route_configuration
            .iter()
            .for_each(|it| list.table(it));
        if let Some(cluster) = &written.cluster {
            list.text(Key::ClusterName, &cluster.name);
            if !list.has(Key::ClusterName) {
                list.text(Key::Service, &cluster.service);
                list.text(Key::Subset, &cluster.subset);
                list.port(Key::ClusterPort, &cluster.port_number);
            }
        }
        list
    }

    pub fn has(&self, key: Key) -> bool {
        self.all.iter().any(|it| it.key == key)
    }

    fn chain(&mut self, chain: &ChainMatch) {
        self.text(Key::ChainName, &chain.name);
        self.text(Key::Sni, &chain.sni);
        self.text(Key::Transport, &chain.transport_protocol);
        if let Some(list) = &chain.application_protocols {
            list.split(',')
                .for_each(|name| self.add(Key::Alpn, name, list.span));
        }
        self.port(Key::DestinationPort, &chain.destination_port);
        if let Some(filter) = &chain.filter {
            self.text(Key::NetworkFilter, &filter.name);
            filter
                .sub_filter
                .iter()
                .for_each(|it| self.text(Key::HttpFilter, &it.name));
        }
    }

    fn table(&mut self, table: &TableMatch) {
        self.text(Key::TableName, &table.name);
        self.text(Key::PortName, &table.port_name);
        self.text(Key::Gateway, &table.gateway);
        self.port(Key::TablePort, &table.port_number);
        let Some(host) = &table.vhost else { return };
        self.text(Key::HostName, &host.name);
        self.text(Key::Domain, &host.domain_name);
        let Some(route) = &host.route else { return };
        self.names_route = true;
        self.text(Key::RouteName, &route.name);
        let Some(action) = &route.action else { return };
        let name = match action.value {
            PatchRouteAction::Any => "",
            PatchRouteAction::Route => "ROUTE",
            PatchRouteAction::Redirect => "REDIRECT",
            PatchRouteAction::DirectResponse => "DIRECT_RESPONSE",
        };
        self.add(Key::Action, name, action.span);
    }

    fn text(&mut self, key: Key, text: &Option<Text>) {
        text.iter().for_each(|text| self.add(key, text, text.span));
    }

    fn port(&mut self, key: Key, port: &Option<Spanned<u32>>) {
        if let Some(port) = port.as_ref().filter(|port| port.value != 0) {
            self.add(key, &port.value.to_smolstr(), port.span);
        }
    }

    fn add(&mut self, key: Key, wanted: &str, span: Span) {
        if !wanted.is_empty() {
            self.all.push(Condition {
                key,
                wanted: wanted.into(),
                span,
            });
        }
    }
}
