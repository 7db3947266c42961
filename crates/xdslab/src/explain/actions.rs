//! What filters and the matched route did to a request.

use engine::trace::{Fault, Part, Share};
use engine::{Event, Flag, Step};

use super::words::{counted, duration, percentage};
use super::{Atlas, Layer, Mark, NodeId, Row, Stage, access, balancing};

pub(super) fn stage(step: &Step, atlas: &Atlas) -> Option<Stage> {
    if let Event::Split {
        roll,
        total,
        shares,
        chosen,
    } = &step.event
    {
        return split(*roll, *total, shares, *chosen, atlas);
    }
    if let Some(stage) = access::stage(step, atlas) {
        return Some(stage);
    }
    let mut row = row(&step.event, atlas).or_else(|| balancing::row(&step.event, atlas))?;
    row.link.lines = atlas.lines(step.origin);
    Some(row.into())
}

/// As in `NC: no such cluster`: a flag never stands alone.
pub(crate) fn flag_words(flag: Flag) -> String {
    format!("{}: {}", flag.code(), flag.meaning())
}

fn split(roll: u64, total: u64, shares: &[Share], chosen: usize, atlas: &Atlas) -> Option<Stage> {
    let mut below = 0;
    let row = |(index, share): (usize, &Share)| {
        let (first, last) = (below + 1, below + share.weight);
        below = last;
        let text = match share.weight {
            0 => "weight 0 is never rolled".to_owned(),
            weight => format!("weight {weight} takes the rolls {first} to {last}"),
        };
        let mark = if index == chosen {
            Mark::Taken
        } else {
            Mark::Plain
        };
        let link = atlas.link(NodeId::new(Layer::Cluster, &share.cluster), share.origin);
        Row::new(mark, atlas.cluster_title(&share.cluster), text).linked(link)
    };
    let rows: Vec<Row> = shares.iter().enumerate().map(row).collect();
    let winner = rows.get(chosen)?;
    let text = format!(
        "rolled {} of {total}, which picks {}",
        roll + 1,
        winner.label
    );
    Some(Stage {
        head: Row::new(Mark::Taken, "Weights", text).linked(winner.link.clone()),
        rows,
        open: true,
    })
}

fn row(event: &Event, atlas: &Atlas) -> Option<Row> {
    let about_cluster = |mark, label: &str, name: &str, text: String| {
        let mut row = Row::new(mark, label, format!("{}{text}", atlas.cluster_title(name)));
        row.link.node = Some(NodeId::new(Layer::Cluster, name));
        row
    };
    Some(match event {
        Event::Cluster { name, endpoints } => {
            let text = match endpoints {
                0 => String::new(),
                count => format!(", with {}", counted(*count as u64, "endpoint")),
            };
            about_cluster(Mark::Taken, "Cluster", name, format!(" ({name}){text}"))
        }
        Event::ClusterMissing { name } => about_cluster(
            Mark::Failed,
            "Cluster",
            name,
            format!(" ({name}). {}", flag_words(Flag::NoCluster)),
        ),
        Event::ClusterEmpty { name } => {
            let mut row = Row::new(
                Mark::Failed,
                "Endpoint",
                flag_words(Flag::NoHealthyUpstream),
            );
            row.link.node = Some(NodeId::no_endpoint(name));
            row
        }
        Event::Mirror {
            cluster,
            chance,
            endpoint,
        } => {
            let sent = endpoint
                .as_ref()
                .map_or(": no copy sent".to_owned(), |endpoint| {
                    format!(
                        ": {} gets a copy, and its answer is ignored",
                        atlas.endpoint_title(endpoint)
                    )
                });
            about_cluster(Mark::Plain, "Mirror", cluster, sent + &odds(*chance))
        }
        Event::PathNormalized { before, after } => Row::new(
            Mark::Plain,
            "Normalise",
            format!("path {before} becomes {after}"),
        ),
        Event::Rewrite {
            part,
            before,
            after,
        } => {
            let part = if *part == Part::Path { "path" } else { "host" };
            Row::new(
                Mark::Taken,
                "Rewrite",
                format!("{part} {before} becomes {after}"),
            )
        }
        Event::Redirect { status, location } => {
            Row::new(Mark::Taken, "Redirect", format!("{status} to {location}"))
        }
        Event::DirectResponse { status } => Row::new(
            Mark::Taken,
            "Direct response",
            format!("the proxy itself answers {status}"),
        ),
        Event::Fault {
            fault,
            chance,
            injected,
        } => fault_row(*fault, *chance, *injected),
        Event::Cors {
            request_origin,
            allowed,
            preflight,
        } => {
            let kind = if *preflight {
                "a preflight"
            } else {
                "a request"
            };
            let (mark, verdict) = if *allowed {
                (Mark::Taken, "an")
            } else {
                (Mark::Missed, "no")
            };
            Row::new(
                mark,
                "CORS",
                format!("{kind} from {request_origin}, {verdict} allowed origin"),
            )
        }
        Event::Unmodelled { what } => Row::new(
            Mark::Uncertain,
            "Not modelled",
            format!("{what} may change the outcome"),
        ),
        _ => return None,
    })
}

fn fault_row(fault: Fault, chance: f64, injected: bool) -> Row {
    let (mark, effect) = match fault {
        Fault::Delay(delay) => (Mark::Taken, format!("a delay of {}", duration(delay))),
        Fault::Abort { status } => (Mark::Failed, format!("an abort with {status}")),
        Fault::GrpcAbort { code } => (Mark::Failed, format!("an abort with gRPC status {code}")),
    };
    match injected {
        true => Row::new(mark, "Fault", format!("injects {effect}{}", odds(chance))),
        false => Row::new(
            Mark::Plain,
            "Fault",
            format!("spares it {effect}{}", odds(chance)),
        ),
    }
}

fn odds(chance: f64) -> String {
    match chance < 1.0 {
        true => format!(" ({} of requests)", percentage(chance)),
        false => String::new(),
    }
}
