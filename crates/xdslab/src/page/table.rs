//! What istioctl would print: its tables, asked for as on its command line, and a pod's description.

use super::{Summary, SummaryRow};
use crate::config::Row;
use crate::describe::Fact;
use crate::explain::{Atlas, Layer, Link, NodeId};
use crate::{Filter, Lab, ProxyConfig, Section};

/// Until the rest is asked for.
pub(super) const MOST_ROWS: usize = 300;

/// The kinds of table, and the filters of each. The first is the default.
pub const TABLES: [(&str, &[&str]); 7] = [
    ("listener", &["--port", "--address", "--type"]),
    ("route", &["--name"]),
    ("cluster", &["--fqdn", "--port", "--subset", "--direction"]),
    (
        "endpoint",
        &["--cluster", "--port", "--address", "--status"],
    ),
    ("secret", &[]),
    ("ecds", &[]),
    ("bootstrap", &[]),
];

const SECTIONS: [(Section, Option<Layer>); 7] = [
    (Section::Listeners, Some(Layer::Listener)),
    (Section::Routes, Some(Layer::Route)),
    (Section::Clusters, Some(Layer::Cluster)),
    (Section::Endpoints, Some(Layer::Endpoint)),
    (Section::Secrets, Some(Layer::Secret)),
    (Section::Extensions, None),
    (Section::Bootstrap, None),
];

/// The place in [`TABLES`] of the kind that `arguments` starts with, and the rest of them.
pub fn table_kind(arguments: &str) -> (usize, &str) {
    let (kind, rest) = arguments.split_once(' ').unwrap_or((arguments, ""));
    let place = TABLES.iter().position(|(name, _)| *name == kind);
    (place.unwrap_or(0), rest)
}

pub(super) fn draw(arguments: &str, config: &ProxyConfig, atlas: &Atlas, most: usize) -> Summary {
    let (kind, rest) = table_kind(arguments);
    let (section, layer) = SECTIONS[kind];
    let mut summary = Summary::default();
    let (filter, words) = read_filter(rest, TABLES[kind].1).unwrap_or_else(|complaint| {
        summary.complaint = Some(complaint);
        Default::default()
    });
    for table in config.select(section, filter).tables() {
        summary.headings = table.headings.iter().map(|it| (*it).to_owned()).collect();
        for row in table.rows {
            if !words
                .iter()
                .all(|word| row.cells.iter().any(|cell| cell.contains(word)))
            {
                continue;
            }
            if summary.rows.len() == most {
                summary.unlisted += 1;
                continue;
            }
            let link = link(&row, layer, atlas);
            summary.rows.push(SummaryRow {
                depth: 0,
                cells: row.cells,
                link,
            });
        }
    }
    summary
}

/// Of the pod with this name, or else of the sender.
pub(super) fn describe(lab: &Lab, pod: Option<&str>, most: usize) -> Summary {
    match lab.describe(pod) {
        Ok(facts) => listed(facts, most),
        Err(error) => Summary {
            complaint: Some(format!("There is no pod to describe: {error}")),
            ..Summary::default()
        },
    }
}

pub(super) fn applied(lab: &Lab, pod: Option<&str>, most: usize) -> Summary {
    listed(lab.applied(pod), most)
}

fn listed(mut facts: Vec<Fact>, most: usize) -> Summary {
    let unlisted = facts.len().saturating_sub(most);
    facts.truncate(most);
    let row = |fact: Fact| SummaryRow {
        depth: fact.depth,
        cells: vec![fact.text],
        link: Link {
            node: None,
            lines: fact.lines,
        },
    };
    Summary {
        rows: facts.into_iter().map(row).collect(),
        unlisted,
        ..Summary::default()
    }
}

fn link(row: &Row, layer: Option<Layer>, atlas: &Atlas) -> Link {
    Link {
        node: layer.map(|layer| NodeId::new(layer, &row.resource)),
        lines: atlas.lines(row.origin),
    }
}

/// The filter, and the other words, which a row must hold as if it had been piped to grep.
fn read_filter<'a>(text: &'a str, flags: &[&str]) -> Result<(Filter, Vec<&'a str>), String> {
    let (mut filter, mut others) = (Filter::default(), Vec::new());
    let mut words = text.split_whitespace();
    while let Some(word) = words.next() {
        if !word.starts_with("--") {
            others.push(word);
            continue;
        }
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, Some(value)),
            None => (word, words.next()),
        };
        if !flags.contains(&flag) {
            return Err(match flags {
                [] => "This table has no filters.".to_owned(),
                _ => format!("This table's filters are {}.", flags.join(", ")),
            });
        }
        let value = value.ok_or_else(|| format!("{flag} needs a value."))?;
        let value = value.trim_matches(['"', '\'']);
        let field = match flag {
            "--address" => &mut filter.address,
            "--type" => &mut filter.listener_type,
            "--name" => &mut filter.name,
            "--fqdn" => &mut filter.fqdn,
            "--subset" => &mut filter.subset,
            "--direction" => &mut filter.direction,
            "--cluster" => &mut filter.cluster,
            "--status" => &mut filter.status,
            _ => {
                filter.port = Some(
                    value
                        .parse()
                        .map_err(|_| format!("{value} is not a port."))?,
                );
                continue;
            }
        };
        *field = Some(value.to_owned());
    }
    Ok((filter, others))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_read_as_on_the_command_line() {
        let flags = TABLES[2].1;
        let (filter, words) = read_filter("--port=80 v1 --fqdn 'shop'", flags).unwrap();
        assert_eq!(
            (filter.port, filter.fqdn.as_deref()),
            (Some(80), Some("shop"))
        );
        assert_eq!(words, ["v1"]);
        let complaint = |text| read_filter(text, flags).unwrap_err();
        assert_eq!(complaint("--port http"), "http is not a port.");
        assert_eq!(complaint("--subset"), "--subset needs a value.");
        assert!(complaint("--name 80").contains("--fqdn, --port"));
    }
}
