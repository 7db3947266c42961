//! Pans and zooms a large graph. Panning scrolls and zooming sets a CSS property, so nothing is redrawn.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::prelude::*;

use crate::controls::{button, icon_button};

const STEP: f64 = 1.25;
/// Any smaller, and no card can be told from another.
const SMALLEST: f64 = 0.4;
const LARGEST: f64 = 3.0;
/// In pixels: how far an arrow key pans, and how far a press may stray and still be a click.
const STRIDE: f64 = 60.0;
const SLACK: f64 = 5.0;

type Point = (f64, f64);

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = Element)]
    type Measured;

    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    fn bounds(this: &Measured) -> Bounds;

    #[wasm_bindgen(method, getter)]
    fn style(this: &Measured) -> Style;

    type Bounds;

    #[wasm_bindgen(method, getter)]
    fn x(this: &Bounds) -> f64;

    #[wasm_bindgen(method, getter)]
    fn y(this: &Bounds) -> f64;

    #[wasm_bindgen(method, getter)]
    fn width(this: &Bounds) -> f64;

    #[wasm_bindgen(method, getter)]
    fn height(this: &Bounds) -> f64;

    type Style;

    #[wasm_bindgen(method, js_name = setProperty)]
    fn set_property(this: &Style, name: &str, value: f64);
}

#[derive(Clone, Default)]
pub struct Viewport {
    pub node: NodeRef,
    /// Each pointer that is down, and where it last was.
    pointers: Rc<RefCell<Vec<(i32, Point)>>>,
}

#[derive(Clone, Copy)]
enum Zoom {
    By(f64),
    Fit,
    Actual,
}

impl Viewport {
    /// Unless it `moves`, it is a plain box around `content`.
    pub fn draw(&self, moves: bool, content: Html) -> Html {
        let pointer = moves.then(|| self.on(Self::follow_pointer));
        html! {
            <div ref={&self.node} class={classes!(moves.then_some("viewport"))}
                tabindex={moves.then_some("0")} role={moves.then_some("group")}
                aria-label={moves.then_some("The graph. Arrow keys pan, + and − zoom, F fits, 0 resets.")}
                onpointerdown={pointer.clone()} onpointermove={pointer.clone()}
                onpointerup={pointer.clone()} onpointercancel={pointer}
                onwheel={moves.then(|| self.on(Self::follow_wheel))}
                onkeydown={moves.then(|| self.on(Self::follow_key))}>
                {content}
            </div>
        }
    }

    /// They follow `first`, and wrap with it.
    pub fn buttons(&self, first: Html) -> Html {
        let zoom = |zoom| {
            let viewport = self.clone();
            Callback::from(move |_| {
                viewport.zoom(zoom, None);
            })
        };
        html! {
            <span class="zoom">
                {first}
                {icon_button("−", "Zoom out", zoom(Zoom::By(1.0 / STEP)))}
                {icon_button("+", "Zoom in", zoom(Zoom::By(STEP)))}
                {button("quiet", "Fit", zoom(Zoom::Fit))}
                {button("quiet", "100%", zoom(Zoom::Actual))}
            </span>
        }
    }

    /// Brings the card that the chain opens on into view, or else the top.
    pub fn reveal(&self) -> Option<()> {
        let frame: Measured = self.node.cast::<Element>()?.unchecked_into();
        let Some(card) = self.find(".opening") else {
            frame.set_scroll_top(0);
            return None;
        };
        let (view, card) = (frame.bounds(), card.bounds());
        let off = |start: f64, length: f64, room: f64| match start < 0.0 || start + length > room {
            true => start - (room - length) / 3.0,
            false => 0.0,
        };
        self.pan((
            off(card.x() - view.x(), card.width(), view.width()),
            off(card.y() - view.y(), card.height(), view.height()),
        ))
    }

    fn on<E: 'static>(&self, follow: fn(&Self, &E) -> Option<()>) -> Callback<E> {
        let viewport = self.clone();
        Callback::from(move |event| {
            follow(&viewport, &event);
        })
    }

    fn find(&self, selector: &str) -> Option<Measured> {
        let found = self.node.cast::<Element>()?.query_selector(selector).ok()?;
        found.map(JsCast::unchecked_into)
    }

    fn pan(&self, (right, down): Point) -> Option<()> {
        let frame = self.node.cast::<Element>()?;
        frame.scroll_by_with_x_and_y(right, down);
        Some(())
    }

    /// What lies at `around`, or else in the middle, stays where it is.
    fn zoom(&self, zoom: Zoom, around: Option<Point>) -> Option<()> {
        let frame: Measured = self.node.cast::<Element>()?.unchecked_into();
        let (view, graph) = (frame.bounds(), self.find(".graph")?);
        let old = graph.bounds();
        let scale = old.width() / f64::from(frame.client_width());
        let fit = (scale * f64::from(frame.client_height()) / old.height()).min(1.0);
        let wanted = match zoom {
            Zoom::By(factor) => (scale * factor).clamp(SMALLEST, LARGEST),
            Zoom::Fit => fit.max(SMALLEST),
            Zoom::Actual => 1.0,
        };
        frame.style().set_property("--zoom", wanted);
        let middle = (
            view.x() + view.width() / 2.0,
            view.y() + view.height() / 2.0,
        );
        let ((x, y), new) = (around.unwrap_or(middle), graph.bounds());
        let growth = new.width() / old.width();
        self.pan((
            new.x() + (x - old.x()) * growth - x,
            new.y() + (y - old.y()) * growth - y,
        ))
    }

    /// A touchpad's pinch arrives as a wheel with Ctrl held. A plain wheel is the browser's.
    fn follow_wheel(&self, event: &WheelEvent) -> Option<()> {
        (event.ctrl_key() || event.meta_key()).then(|| event.prevent_default())?;
        let factor = 1.0 - event.delta_y().clamp(-20.0, 20.0) / 100.0;
        self.zoom(Zoom::By(factor), Some(place(event)))
    }

    fn follow_key(&self, event: &KeyboardEvent) -> Option<()> {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return None;
        }
        match event.key().as_str() {
            "+" | "=" => self.zoom(Zoom::By(STEP), None),
            "-" => self.zoom(Zoom::By(1.0 / STEP), None),
            "f" | "F" => self.zoom(Zoom::Fit, None),
            "0" => self.zoom(Zoom::Actual, None),
            "ArrowLeft" => self.pan((-STRIDE, 0.0)),
            "ArrowRight" => self.pan((STRIDE, 0.0)),
            "ArrowUp" => self.pan((0.0, -STRIDE)),
            "ArrowDown" => self.pan((0.0, STRIDE)),
            _ => None,
        }?;
        event.prevent_default();
        Some(())
    }

    /// One pointer drags, and two pinch.
    fn follow_pointer(&self, event: &PointerEvent) -> Option<()> {
        let (frame, id, now) = (
            self.node.cast::<Element>()?,
            event.pointer_id(),
            place(event),
        );
        let mut pointers = self.pointers.borrow_mut();
        if event.type_() != "pointermove" || event.buttons() != 1 {
            // A press on the frame itself may be on its scroll bar.
            let on_bar = event.target().as_ref() == Some(frame.as_ref())
                && (event.offset_x() >= frame.client_width()
                    || event.offset_y() >= frame.client_height());
            let is_press = event.type_() == "pointerdown" && !on_bar;
            pointers.retain(|(it, _)| *it != id);
            pointers.extend(is_press.then_some((id, now)));
            return None;
        }
        let other = pointers.iter().find(|(it, _)| *it != id).map(|(_, at)| *at);
        let (_, last) = pointers.iter_mut().find(|(it, _)| *it == id)?;
        if !frame.has_pointer_capture(id) && distance(*last, now) < SLACK {
            return None;
        }
        // The click that ends a drag then goes to the frame, and picks no card.
        frame.set_pointer_capture(id).ok()?;
        let before = std::mem::replace(last, now);
        match other {
            Some(other) => {
                let factor = distance(now, other) / distance(before, other).max(1.0);
                self.zoom(Zoom::By(factor), Some(other))
            }
            None => self.pan((before.0 - now.0, before.1 - now.1)),
        }
    }
}

fn place(event: &MouseEvent) -> Point {
    (event.client_x().into(), event.client_y().into())
}

fn distance(from: Point, to: Point) -> f64 {
    let (across, down) = (from.0 - to.0, from.1 - to.1);
    (across * across + down * down).sqrt()
}
