//! What istioctl would print: a table of the proxy, or a summary of its pod.

use xdslab::page::{List, SummaryRow, TABLES, table_kind};
use yew::prelude::*;

use crate::controls::{Choice, TextField, message};
use crate::long_list;
use crate::page::Page;
use crate::state::Action;

pub fn table(page: &Page) -> Html {
    let (place, filters) = table_kind(&page.state.view.table);
    let ((kind, flags), act) = (TABLES[place], &page.linking.act);
    let kinds = TABLES.map(|(kind, _)| (kind.to_owned(), kind.to_owned()));
    let command = html! {<>
        <code>{"istioctl proxy-config"}</code>
        <Choice class="kind" label="Table" options={kinds.to_vec()} value={kind}
            on_choose={act.reform(Action::AskTable)} />
        <TextField class="filters" label="Filters" placeholder={flags.join("  ")} value={filters.to_owned()}
            on_input={act.reform(move |typed| Action::AskTable(format!("{kind} {typed}")))} />
    </>};
    draw(page, "summary", command)
}

pub fn describe(page: &Page) -> Html {
    draw(
        page,
        "summary described",
        html!(<code>{"istioctl x describe pod"}</code>),
    )
}

pub fn applied(page: &Page) -> Html {
    let about = html!(<span class="muted">{"What became of each resource, on this proxy"}</span>);
    draw(page, "summary described", about)
}

fn draw(page: &Page, class: &'static str, command: Html) -> Html {
    let (summary, linking) = (&page.views.config.summary, &page.linking);
    html! {
        <div {class}>
            <p class="command">{command}</p>
            <div class="scrolls" tabindex="0" role="group" aria-label="Output" onmouseleave={linking.leave()}>
                {for summary.complaint.iter().map(|text| html!(<p class="warning" role="alert">{text}</p>))}
                <table>
                    <thead><tr>{for summary.headings.iter().map(|text| html!(<th>{text}</th>))}</tr></thead>
                    {long_list::rows(page, "tbody", (summary.rows.len(), 21), row)}
                </table>
                {long_list::rest(page, List::Rows, summary.unlisted)}
                if summary.rows.is_empty() && summary.complaint.is_none() {
                    <p class="muted">{"No rows."}</p>
                }
            </div>
        </div>
    }
}

fn row(page: &Page, index: usize) -> Option<Html> {
    let (row, linking) = (page.views.config.summary.rows.get(index)?, &page.linking);
    let lit = row.link.lines.is_some() && linking.focus.lines == row.link.lines;
    Some(html! {
        <tr class={classes!(lit.then_some("lit"), change(row))} data-depth={row.depth.to_string()} onmouseenter={linking.point(&row.link)} onclick={linking.pick(&row.link)}>
            {for row.cells.iter().map(|cell| html!(<td>{if change(row).is_some() { html!({cell}) } else { message(cell) }}</td>))}
        </tr>
    })
}

/// The class of a line of a diff.
fn change(row: &SummaryRow) -> Option<&'static str> {
    match row
        .cells
        .first()?
        .bytes()
        .next()
        .filter(|_| row.depth == 3)?
    {
        b'+' => Some("added"),
        b'-' => Some("removed"),
        _ => None,
    }
}
