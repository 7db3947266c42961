//! The trace's first stage: which listener and filter chain took the connection.

use engine::trace::{Chain, Criterion, DroppedChain, Handshake};
use engine::{Event, Step};

use super::{Atlas, Layer, Mark, NodeId, Row, Stage};

pub(super) fn stage(steps: &[Step], atlas: &Atlas) -> Option<Stage> {
    let rows: Vec<Row> = steps.iter().flat_map(|step| rows(step, atlas)).collect();
    let failure = rows.iter().find(|row| row.mark == Mark::Failed);
    let listener = rows.iter().rfind(|row| row.label == "Listener");
    let mut head = failure.or(listener)?.clone();
    head.label = "Listener".to_owned();
    let open = failure.is_some();
    let rows = if rows.len() > 1 { rows } else { Vec::new() };
    Some(Stage { head, rows, open })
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
                Some(chain) => Row::new(Mark::Taken, "Filter chain", chain_name(chain))
                    .linked(atlas.link(NodeId::chain(listener, chain.index), step.origin)),
                None => Row::new(
                    Mark::Failed,
                    "Filter chain",
                    "no filter chain fits the connection",
                ),
            };
            let dropped = dropped
                .iter()
                .map(|chain| dropped_row(listener, chain, atlas));
            return dropped.chain([last]).collect();
        }
        Event::Handshake { result } => handshake_row(result).linked(atlas.line_link(step.origin)),
        _ => return Vec::new(),
    };
    vec![row]
}

fn chain_name(chain: &Chain) -> String {
    let place = chain.index.map_or("the default".to_owned(), |index| {
        format!("number {}", index + 1)
    });
    match &chain.name {
        Some(name) => format!("{place} ({name})"),
        None => place,
    }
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
    let name = chain_name(&dropped.chain);
    let text = match dropped.outranked {
        true => format!("{name}: another fits the {criterion} more closely"),
        false => format!("{name} wants another {criterion}"),
    };
    let link = atlas.link(NodeId::chain(listener, dropped.chain.index), dropped.origin);
    Row::new(Mark::Missed, "Filter chain", text).linked(link)
}

fn handshake_row(result: &Handshake) -> Row {
    let failure = match result {
        Handshake::Done { peer: Some(peer) } => {
            return Row::new(Mark::Taken, "TLS", format!("mutual; the client is {peer}"));
        }
        Handshake::Done { peer: None } => {
            return Row::new(Mark::Taken, "TLS", "the client showed no certificate");
        }
        Handshake::ClientSentPlaintext => "the listener wants TLS, and the client sent plaintext",
        Handshake::ClientCertificateMissing => {
            "the listener wants a client certificate, and got none"
        }
        Handshake::ClientIdentityRefused => "the listener does not accept the client's identity",
        Handshake::ServerIdentityRefused => "the client does not accept this server's identity",
    };
    Row::new(Mark::Failed, "TLS", failure)
}
