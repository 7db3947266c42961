//! The sequence diagram and the strips of requests, on one time axis.

use std::time::Duration;

use xdslab::explain::thousands;
use xdslab::page::{Arrow, Axis, Lane, Strip, Timeline, Wait, clock};
use yew::prelude::*;

use super::transport::slider;
use crate::chain::use_width;
use crate::page::Page;

const LANES: [f64; 3] = [32.0, 68.0, 124.0];
const STRIPS_TOP: f64 = 170.0;
const STRIP_HEIGHT: f64 = 29.0;
/// Labels that would collide go on the next line, of so many.
const LABEL_LINES: usize = 3;
const LINE_HEIGHT: f64 = 12.0;
const LETTER_WIDTH: f64 = 6.4;

#[function_component]
pub fn Diagram(page: &Page) -> Html {
    let frame = use_node_ref();
    let width = f64::from(use_width(&frame));
    html! {<>
        <div class="diagram" ref={frame}>
            if let Some(timeline) = page.timeline().filter(|_| width > 0.0) {
                {Sheet { axis: &timeline.axis, width }.draw(timeline, page.state.view.at)}
                {slider(&timeline.axis, page)}
            }
        </div>
        <p class="diagram-key">{"Time is stretched around events. Solid: a push. Dashed: its answer, ✓ ACK or ✗ NACK."}</p>
    </>}
}

struct Sheet<'a> {
    axis: &'a Axis,
    width: f64,
}

impl Sheet<'_> {
    fn draw(&self, timeline: &Timeline, at: Option<Duration>) -> Html {
        let height = STRIPS_TOP + STRIP_HEIGHT * timeline.strips.len() as f64 + 2.0;
        let lanes = timeline.lanes.iter().zip(LANES).map(|(name, y)| {
            html!(<>{path("lane", format!("M0 {y}H{}", self.width))}{text("lane-name", 0.0, y - 5.0, name)}</>)
        });
        let windows = timeline.windows.iter().map(|it| {
            let (left, right) = (self.x(it.from), self.x(it.to));
            path("failing", block(left, right.max(left + 2.0), 16.0, height))
        });
        let strips = timeline.strips.iter().enumerate();
        html! {
            <svg width={self.width.to_string()} height={height.to_string()} role="img"
                aria-label="Pushes and requests over time. The list under What happened tells the same.">
                {for windows}
                {self.ticks(height)}
                {for lanes}
                {for timeline.waits.iter().map(|it| self.wait(it))}
                {for timeline.arrows.iter().map(|it| self.arrow(it))}
                {self.labels(&timeline.arrows)}
                {for strips.map(|(row, it)| self.strip(it, STRIPS_TOP + STRIP_HEIGHT * row as f64))}
                {at.map(|at| path("cursor", format!("M{:.1} 14V{height}", self.x(at))))}
            </svg>
        }
    }

    fn x(&self, time: Duration) -> f64 {
        self.axis.place(time) * self.width
    }

    /// Where a label that is centred on `x` starts and ends, kept on the sheet.
    fn span(&self, x: f64, label: &str) -> (f64, f64) {
        let width = label.chars().count() as f64 * LETTER_WIDTH;
        let left = (x - width / 2.0).min(self.width - width).max(0.0);
        (left, left + width)
    }

    fn ticks(&self, height: f64) -> Html {
        let mut free = 0.0;
        let tick = |(at, _): &(Duration, f64)| {
            let (x, label) = (self.x(*at), clock(*at));
            let (left, right) = self.span(x, &label);
            (left >= free).then(|| {
                free = right + 6.0;
                html!(<>{path("tick", format!("M{x:.1} 14V{height}"))}{text("time", left, 10.0, &label)}</>)
            })
        };
        self.axis.knots.iter().filter_map(tick).collect()
    }

    fn wait(&self, wait: &Wait) -> Html {
        let (left, right, y) = (
            self.x(wait.from),
            self.x(wait.to),
            LANES[wait.lane as usize],
        );
        // At its end, since pushes land on its start.
        let (start, end) = self.span(
            right - 2.0 - wait.label.len() as f64 * LETTER_WIDTH / 2.0,
            &wait.label,
        );
        html! {
            <g class={classes!("wait", wait.failed.then_some("failed"))}>
                {path("", block(left, right, y - 7.0, y + 7.0))}
                if end - start <= right - left + 4.0 {{text("", start, y + 4.0, &wait.label)}}
            </g>
        }
    }

    fn arrow(&self, arrow: &Arrow) -> Html {
        let point = |(lane, at): (Lane, Duration)| (self.x(at), LANES[lane as usize]);
        let ((x1, y1), (x2, y2)) = (point(arrow.from), point(arrow.to));
        let length = ((x2 - x1) * (x2 - x1) + (y2 - y1) * (y2 - y1))
            .sqrt()
            .max(1.0);
        let (dx, dy) = ((x2 - x1) / length * 3.0, (y2 - y1) / length * 3.0);
        let (across, down) = (-2.0 * dx - dy, -2.0 * dy + dx);
        let head = format!(
            "M{x2:.1} {y2}l{across:.1} {down:.1}l{:.1} {:.1}z",
            2.0 * dy,
            -2.0 * dx
        );
        html! {
            <g class={classes!("arrow", (y2 < y1).then_some("answer"), arrow.failed.then_some("failed"))}>
                {path("shaft", format!("M{x1:.1} {y1}L{x2:.1} {y2}"))}
                {path("head", head)}
            </g>
        }
    }

    /// Above the top lane, and below the bottom one. A label without room is left to the list.
    fn labels(&self, arrows: &[Arrow]) -> Html {
        let (mut above, mut below) = ([0.0], [0.0; LABEL_LINES]);
        let label = |arrow: &Arrow| {
            let (at, top, lines) = match arrow.from.0 {
                Lane::Kubectl => (arrow.from.1, LANES[0] - 5.0, &mut above[..]),
                _ => (arrow.to.1, LANES[2] + 19.0, &mut below[..]),
            };
            let (left, right) = self.span(self.x(at), &arrow.label);
            let line = lines.iter().position(|free| *free <= left)?;
            lines[line] = right + 3.0;
            let class = if arrow.failed {
                "arrow-name failed"
            } else {
                "arrow-name"
            };
            Some(text(
                class,
                left,
                top + LINE_HEIGHT * line as f64,
                &arrow.label,
            ))
        };
        let labelled = arrows.iter().filter(|it| !it.label.is_empty());
        labelled.filter_map(label).collect()
    }

    fn strip(&self, strip: &Strip, top: f64) -> Html {
        let mark = |(from, to): &(f64, f64)| {
            let left = from * self.width;
            block(
                left,
                (to * self.width - 1.0).max(left + 1.5),
                top + 16.0,
                top + 28.0,
            )
        };
        let sign = if strip.failed { '✗' } else { '✓' };
        let label = format!("{sign} {} ×{}", strip.label, thousands(strip.requests));
        html! {
            <g class={classes!("strip", strip.failed.then_some("failed"))}>
                {text("", 0.0, top + 12.0, &label)}
                {path("", strip.marks.iter().map(mark).collect())}
            </g>
        }
    }
}

fn block(left: f64, right: f64, top: f64, bottom: f64) -> String {
    format!("M{left:.1} {top}H{right:.1}V{bottom}H{left:.1}z")
}

fn path(class: &'static str, d: String) -> Html {
    html!(<path {class} {d} />)
}

fn text(class: &'static str, x: f64, y: f64, text: &str) -> Html {
    html!(<text {class} x={format!("{x:.1}")} y={y.to_string()}>{text}</text>)
}
