//! A listener on 127.0.0.1 for each outbound route table and TCP service.

use foldhash::HashMap;
use translate::PASSTHROUGH_CLUSTER;
use xds::{Layer, Message, Node, Snapshot, Value};

use super::{Legend, address_of, filtered};

/// The HTTP filters that a stock Envoy has, and that call no other service.
const PORTABLE_FILTERS: &[&str] = &[
    "router",
    "fault",
    "cors",
    "rbac",
    "buffer",
    "grpc_stats",
    "grpc_web",
    "header_mutation",
    "local_ratelimit",
    "stateful_session",
];

/// What a connection manager or a TCP proxy would need a collector or a control plane for.
const REMOTE_FIELDS: &[&str] = &["rds", "scoped_routes", "tracing", "access_log"];

const LOG_FORMAT: &str = "%REQ(:AUTHORITY)%%REQ(:PATH)% %RESPONSE_CODE% %RESPONSE_FLAGS% \
    route=%ROUTE_NAME% cluster=%UPSTREAM_CLUSTER_RAW% endpoint=%UPSTREAM_HOST%\n";

pub(super) fn all(snapshot: &Snapshot, legend: &mut Legend) -> Vec<Message> {
    let mut tables = HashMap::default();
    for table in &snapshot.routes {
        tables.insert(Layer::Route.name_of(table), table);
    }
    let faces = |listener: &Node, way: &str| {
        let direction = listener.text("traffic_direction");
        direction.is_some_and(|it| it == way)
    };
    // Beside outbound listeners, those with no direction serve metrics and health checks.
    let has_outbound = snapshot.listeners.iter().any(|it| faces(it, "OUTBOUND"));
    let listeners = snapshot.listeners.iter().filter(|it| match has_outbound {
        true => faces(it, "OUTBOUND"),
        false => !faces(it, "INBOUND"),
    });
    let mut exported = Vec::new();
    for listener in listeners {
        // Without TLS or an original destination nothing tells chains apart, so each gets a port.
        for (_, chain) in xds::filter_chains(listener) {
            exported.extend(of_chain(listener, chain, &tables, legend));
        }
    }
    exported
}

fn of_chain(
    listener: &Node,
    chain: &Node,
    tables: &HashMap<&str, &Node>,
    legend: &mut Legend,
) -> Option<Message> {
    let (last, others) = chain.each("filters").split_last()?;
    let config = last.get("typed_config")?;
    let local = filtered(config, &mut |name, _| !REMOTE_FIELDS.contains(&name));
    let (local, purpose) = if type_of(config).ends_with(".HttpConnectionManager") {
        let name = xds::table_of(config).unwrap_or_default();
        let table = config.get("route_config").or(tables.get(name).copied());
        let manager = with_routes(local, config, table, legend);
        (manager, format!("HTTP, route table \"{name}\""))
    } else if type_of(config).ends_with(".TcpProxy") {
        match config.text("cluster").map_or("weighted clusters", |it| it) {
            PASSTHROUGH_CLUSTER | "BlackHoleCluster" => return None,
            cluster => (local, format!("TCP to {cluster}")),
        }
    } else {
        legend.leave_out(name_of(last));
        return None;
    };
    for filter in others {
        legend.leave_out(name_of(filter));
    }
    let (host, port) = address_of(listener);
    let address = legend.listen(port, &format!("{host}:{port}, {purpose}"))?;
    let filter = Message::from(last).set("typed_config", local.set_all("access_log", [log()]));
    let chain = Message::new().set_all("filters", [filter]);
    let name = format!("{}_{host}_{port}", legend.listeners.len());
    let listener = Message::new().set("name", name).set("address", address);
    Some(listener.set_all("filter_chains", [chain]))
}

fn with_routes(
    manager: Message,
    original: &Node,
    table: Option<&Node>,
    legend: &mut Legend,
) -> Message {
    let filters = original.each("http_filters").iter().filter(|filter| {
        let portable = filter.get("typed_config").is_some_and(is_portable);
        if !portable {
            legend.leave_out(name_of(filter));
        }
        portable
    });
    // In a dump, a discovered table is an `Any`.
    let table = table.map(without_foreign_overrides);
    let table = table.map(|table| filtered(&table, &mut |field, _| field != "@type"));
    // Envoy refuses a static table that names a missing cluster, unless it is told not to look.
    let table = table.unwrap_or_default().set("validate_clusters", false);
    manager
        .set("route_config", table)
        .set_all("http_filters", filters.cloned())
}

fn without_foreign_overrides(node: &Node) -> Node {
    match &node.value {
        Value::List(items) => Node::list(items.iter().map(without_foreign_overrides)),
        Value::Fields(fields) => {
            let mut copy = Message::new();
            for (name, value) in fields.iter() {
                let value = match name.as_str() {
                    "typed_per_filter_config" => {
                        let mut keeps = |_: &str, it: &Node| {
                            is_portable(it.get("config").unwrap_or(it))
                                || it.flag("disabled") == Some(true)
                        };
                        filtered(value, &mut keeps).into()
                    }
                    _ => without_foreign_overrides(value),
                };
                copy = copy.entry(name.clone(), value);
            }
            copy.into()
        }
        _ => node.clone(),
    }
}

fn is_portable(config: &Node) -> bool {
    let within = type_of(config).strip_prefix("type.googleapis.com/envoy.extensions.filters.http.");
    let package = within.and_then(|name| name.split('.').next());
    package.is_some_and(|package| PORTABLE_FILTERS.contains(&package))
}

fn type_of(config: &Node) -> &str {
    config.text("@type").map_or("", |url| url)
}

fn name_of(filter: &Node) -> &str {
    filter.text("name").map_or("a filter", |name| name)
}

fn log() -> Message {
    let format = Message::new().set("inline_string", LOG_FORMAT);
    let config = Message::typed(
        "type.googleapis.com/envoy.extensions.access_loggers.stream.v3.StdoutAccessLog",
    );
    let format = Message::new().set("text_format_source", format);
    Message::new()
        .set("name", "envoy.access_loggers.stdout")
        .set("typed_config", config.set("log_format", format))
}
