//! The trace's first stage: which listener and filter chain took the connection.

use engine::trace::{Chain, Criterion, DroppedChain, Handshake};
use engine::{Event, Step};

use super::{Atlas, Layer, Mark, NodeId, Row, Stage, filter_chains};

pub(super) fn stage(steps: &[Step], atlas: &Atlas) -> Option<Stage> {
    let rows: Vec<Row> = steps.iter().flat_map(|step| rows(step, atlas)).collect();
    let failure = rows.iter().find(|row| row.mark == Mark::Failed);
    let listener = rows.iter().rfind(|row| row.label == "Listener");
    let mut head = failure.or(listener)?.clone();
    head.label = "Listener".to_owned();
    let taken = |label| {
        rows.iter()
            .rfind(|row| row.label == label && row.mark == Mark::Taken)
    };
    if let (None, Some(tls)) = (failure, taken("TLS")) {
        head.text = format!("{}; TLS: {}", head.text, tls.text);
    }
    // Where no HTTP is read, the choice of a chain is all the routing that there is.
    let open = failure.is_some()
        || steps
            .iter()
            .any(|step| goes_by_name_or_address(step, atlas));
    let rows = if rows.len() > 1 { rows } else { Vec::new() };
    Some(Stage { head, rows, open })
}

fn goes_by_name_or_address(step: &Step, atlas: &Atlas) -> bool {
    let Event::FilterChain {
        listener,
        chosen,
        dropped,
    } = &step.event
    else {
        return false;
    };
    let mut chains = chosen.iter().chain(dropped.iter().map(|it| &it.chain));
    chains.any(|chain| {
        let node = atlas.filter_chain(listener, chain.index);
        node.is_some_and(|it| {
            filter_chains::server_names(it)
                .or(filter_chains::addresses(it))
                .is_some()
        })
    })
}

fn rows(step: &Step, atlas: &Atlas) -> Vec<Row> {
    let row = match &step.event {
        Event::NoListener { port } => Row::new(
            Mark::Failed,
            "Listener",
            format!("nothing listens on port {port}"),
        ),
        Event::Listener { name, handed_off } => {
            let (label, text) = match handed_off {
                true => (
                    "Capture",
                    format!("{name} hands the connection on by its destination"),
                ),
                false => (
                    "Listener",
                    format!("{} ({name})", atlas.listener_title(name)),
                ),
            };
            let link = atlas.link(NodeId::new(Layer::Listener, name), step.origin);
            Row::new(Mark::Taken, label, text).linked(link)
        }
        Event::FilterChain {
            listener,
            chosen,
            dropped,
        } => {
            let last = match chosen {
                Some(chain) => Row::new(
                    Mark::Taken,
                    "Filter chain",
                    chain_name(listener, chain, atlas),
                )
                .linked(atlas.link(NodeId::chain(listener, chain.index), step.origin)),
                None => Row::new(
                    Mark::Failed,
                    "Filter chain",
                    "no filter chain fits the connection",
                ),
            };
            let mut rows = dropped_rows(listener, dropped, atlas);
            rows.push(last);
            return rows;
        }
        Event::Handshake { result } => handshake_row(result).linked(atlas.line_link(step.origin)),
        _ => return Vec::new(),
    };
    vec![row]
}

fn chain_name(listener: &str, chain: &Chain, atlas: &Atlas) -> String {
    let place = chain.index.map_or("the default".to_owned(), |index| {
        format!("number {}", index + 1)
    });
    let node = atlas.filter_chain(listener, chain.index);
    let conditions = node.map(filter_chains::conditions);
    let name = chain.name.as_ref().map(ToString::to_string);
    match conditions.filter(|words| !words.is_empty()).or(name) {
        Some(words) => format!("{place} ({words})"),
        None => place,
    }
}

/// A sidecar has several chains for each port, and those of other ports say nothing.
fn dropped_rows(listener: &str, dropped: &[DroppedChain], atlas: &Atlas) -> Vec<Row> {
    const MOST_OF_OTHER_PORTS: usize = 3;
    let is_elsewhere = |chain: &&DroppedChain| chain.criterion == Criterion::DestinationPort;
    let elsewhere = dropped.iter().filter(is_elsewhere).count();
    let folds = elsewhere > MOST_OF_OTHER_PORTS;
    let summary = format!("{elsewhere} are for other ports");
    let summary = folds.then(|| Row::new(Mark::Missed, "Filter chain", summary));
    let shown = dropped
        .iter()
        .filter(|chain| !(folds && is_elsewhere(chain)));
    let rows = shown.map(|chain| dropped_row(listener, chain, atlas));
    summary.into_iter().chain(rows).collect()
}

fn dropped_row(listener: &str, dropped: &DroppedChain, atlas: &Atlas) -> Row {
    let criterion = match dropped.criterion {
        Criterion::DestinationPort => "destination port",
        Criterion::DestinationIp => "destination address",
        Criterion::ServerName => "server name (SNI)",
        Criterion::Transport => "transport (TLS or plain)",
        Criterion::ApplicationProtocol => "application protocol (ALPN)",
        Criterion::DirectSourceIp | Criterion::SourceIp => "source address",
        Criterion::SourceType => "kind of source",
        Criterion::SourcePort => "source port",
    };
    let name = chain_name(listener, &dropped.chain, atlas);
    let text = match dropped.outranked {
        true => format!("{name}: another fits the {criterion} more closely"),
        false => format!("{name} wants another {criterion}"),
    };
    let link = atlas.link(NodeId::chain(listener, dropped.chain.index), dropped.origin);
    Row::new(Mark::Missed, "Filter chain", text).linked(link)
}

fn handshake_row(result: &Handshake) -> Row {
    match (handshake_failure(result), result) {
        (Some(failure), _) => Row::new(Mark::Failed, "TLS", failure),
        (_, Handshake::Done { peer: Some(peer) }) => {
            Row::new(Mark::Taken, "TLS", format!("mutual; the client is {peer}"))
        }
        _ => Row::new(Mark::Taken, "TLS", "the client showed no certificate"),
    }
}

pub(super) fn handshake_failure(result: &Handshake) -> Option<&'static str> {
    Some(match result {
        Handshake::Done { .. } => return None,
        Handshake::ClientSentPlaintext => "the listener wants TLS, and the client sent plaintext",
        Handshake::ClientCertificateMissing => {
            "the listener wants a client certificate, and got none"
        }
        Handshake::ClientIdentityRefused => "the listener does not accept the client's identity",
        Handshake::SecretMissing(_) => "the listener never got its certificate (SDS)",
        Handshake::ServerIdentityRefused => "the client does not accept this server's identity",
    })
}
