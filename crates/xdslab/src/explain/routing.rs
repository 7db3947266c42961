//! The stages that pick a virtual host, and a route in it.

use engine::trace::Verdict;
use engine::{Event, Step};

use super::words::listed;
use super::{Atlas, Mark, Row, Stage, conditions};

/// A trace lists at most this many virtual hosts or missed routes, so that it stays readable.
const MOST_ROWS: usize = 50;

pub(super) fn host(step: &Step, atlas: &Atlas) -> Option<Stage> {
    const LABEL: &str = "Virtual host";
    let (table, authority, matched) = match &step.event {
        Event::VirtualHost {
            table,
            authority,
            matched,
        } => (table, authority, matched),
        Event::NoRouteTable { name } => {
            let text = format!("the proxy has no route configuration named {name}");
            return Some(Row::new(Mark::Failed, LABEL, text).into());
        }
        _ => return None,
    };
    let head = match matched {
        Some(found) => {
            let (domain, name) = (&found.domain, &found.virtual_host);
            let text = format!("host \"{authority}\" matches domain \"{domain}\" of {name}");
            let link = atlas.link(atlas.host_id(table, found.index), step.origin);
            Row::new(Mark::Taken, LABEL, text).linked(link)
        }
        None => Row::new(
            Mark::Failed,
            LABEL,
            format!("none has the domain \"{authority}\""),
        ),
    };
    let row = |(index, host): (usize, &xds::Node)| {
        let chosen = matched.as_ref().is_some_and(|found| found.index == index);
        let domains: Vec<_> = host
            .each("domains")
            .iter()
            .filter_map(xds::Node::as_text)
            .collect();
        let mark = if chosen { Mark::Taken } else { Mark::Missed };
        let link = atlas.link(atlas.host_id(table, index), host.origin);
        Row::new(mark, atlas.host_title(host), listed(&domains)).linked(link)
    };
    let rows = atlas
        .hosts(table)
        .iter()
        .enumerate()
        .take(MOST_ROWS)
        .map(row)
        .collect();
    let open = matched.is_none();
    Some(Stage { head, rows, open })
}

pub(super) fn routes(steps: &[Step], atlas: &Atlas) -> Stage {
    let mut rows: Vec<Row> = steps
        .iter()
        .filter_map(|step| route_row(step, atlas))
        .collect();
    let winner = rows.iter().position(|row| row.mark == Mark::Taken);
    let head = match winner.and_then(|index| rows.get(index)) {
        Some(row) => {
            let text = format!("first match: {}", row.label);
            Row::new(Mark::Taken, "Route", text).linked(row.link.clone())
        }
        None => Row::new(Mark::Failed, "Route", "no route matches"),
    };
    let tried = winner.unwrap_or(rows.len());
    abridge(
        &mut rows,
        tried + 1..usize::MAX,
        Mark::NotTried,
        "never tried",
    );
    abridge(&mut rows, 0..tried, Mark::Missed, "do not match either");
    Stage {
        head,
        rows,
        open: true,
    }
}

/// Replaces all but the first few of `range` by one row that counts them.
fn abridge(rows: &mut Vec<Row>, range: std::ops::Range<usize>, mark: Mark, fate: &str) {
    let surplus = range.start + MOST_ROWS..range.end.min(rows.len());
    if surplus.len() > 1 {
        let rest = Row::new(mark, format!("{} more", surplus.len()), fate);
        rows.splice(surplus, [rest]);
    }
}

fn route_row(step: &Step, atlas: &Atlas) -> Option<Row> {
    let Event::Route {
        id,
        name,
        verdict,
        conditions,
    } = &step.event
    else {
        return None;
    };
    let (mark, text) = match verdict {
        Verdict::Matched => (Mark::Taken, conditions::explain(conditions)),
        Verdict::Missed => (Mark::Missed, conditions::explain(conditions)),
        Verdict::NotTried => (
            Mark::NotTried,
            "never tried: an earlier route matched".to_owned(),
        ),
    };
    let link = atlas.link(atlas.route_id(id), step.origin);
    Some(Row::new(mark, route_title(id.route, name.as_deref()), text).linked(link))
}

/// As in `2 api`.
pub(crate) fn route_title(index: usize, name: Option<&str>) -> String {
    format!(
        "{} {}",
        index + 1,
        name.filter(|name| !name.is_empty()).unwrap_or("(unnamed)")
    )
}
