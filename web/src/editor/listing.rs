//! A file that cannot be edited, drawn without the editor's weight.

use xdslab::explain::{Lines, Link};
use yew::prelude::*;

use crate::controls::button;
use crate::page::Page;

/// Of a longer file, only the lines around the pinned one are drawn.
const MOST_LINES: usize = 400;

pub fn draw(text: &str, page: &Page) -> Html {
    let (file, linking, input) = (page.state.view.file, &page.linking, &page.views.input);
    let pinned = page
        .state
        .pin
        .as_ref()
        .and_then(|pin| pin.link.lines)
        .filter(|it| it.file == file);
    let skipped = match pinned.map_or(0, |lines| lines.first as usize) {
        line if line < MOST_LINES => 0,
        line => line - 3,
    };
    let mut rest = text.lines().zip(1..).skip(skipped);
    let line = |(text, number): (&str, u32)| {
        let lines = Lines {
            file,
            first: number,
            last: number,
        };
        let link = Link {
            node: None,
            lines: Some(lines),
        };
        let lit = linking.focus.lights_lines(Some(lines));
        let unused = input
            .unused
            .iter()
            .any(|unused| unused.lines.contains(lines));
        let starts_here = |at: &Lines| (at.file, at.first) == (file, number);
        let problems = input
            .problems
            .iter()
            .filter(|problem| problem.lines.iter().any(starts_here));
        html! {<>
            <div class={classes!("listed-line", lit.then_some("line-lit"), unused.then_some("line-unused"))}
                data-number={number.to_string()} onmousemove={linking.point(&link)} onclick={linking.pick(&link)}>
                <span>{highlighted(text)}</span>
            </div>
            {for problems.map(|it| html!(<p class="remark" data-level={it.level.as_str()}>{&it.message}</p>))}
        </>}
    };
    let shown: Html = rest.by_ref().take(MOST_LINES).map(line).collect();
    let turn = |text: &str, line: usize| {
        let first = line as u32;
        let lines = Some(Lines {
            file,
            first,
            last: first,
        });
        button(
            "quiet rest",
            text,
            linking.pick(&Link { node: None, lines }),
        )
    };
    html! {
        <div class="listing scrolls" key={skipped} onmouseleave={linking.leave()} tabindex={page.full_page.then_some("0")}>
            if skipped > 0 {{turn("Earlier lines", (skipped + 3).saturating_sub(MOST_LINES).max(1))}}
            {shown}
            if rest.next().is_some() {
                <p class="empty">{"Only a part is shown. Pick a node to see its lines."}{turn("Later lines", skipped + MOST_LINES + 1)}</p>
            }
        </div>
    }
}

/// Tells a leading key and a whole-line comment from the rest, which is enough to read by.
fn highlighted(line: &str) -> Html {
    // A line of minified JSON can be megabytes long.
    const LONGEST: usize = 2000;
    let line = line
        .char_indices()
        .nth(LONGEST)
        .map_or(line, |(end, _)| &line[..end]);
    let (indent, content) = line.split_at(line.len() - line.trim_start_matches([' ', '-']).len());
    let key = content
        .split_inclusive(':')
        .next()
        .filter(|key| key.ends_with(':') && !key.contains([' ', '{']));
    match key {
        _ if content.starts_with('#') => html!(<span class="syntax-comment">{line}</span>),
        Some(key) => {
            html!(<>{indent}<span class="syntax-key">{key}</span>{&content[key.len()..]}</>)
        }
        None => html!(line),
    }
}
