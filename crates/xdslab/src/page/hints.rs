//! What the editor says of a name that is pointed at.

use serde::{Deserialize, Serialize};
use translate::Names;

use crate::Lab;
use crate::describe::names::sentence;
use crate::explain::Lines;

/// Each is drawn at every keystroke. "What applied" has the rest.
const MOST_HINTS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hint {
    pub lines: Lines,
    /// In characters from 1.
    pub columns: (u32, u32),
    pub text: String,
}

pub(super) fn draw(lab: &Lab) -> Vec<Hint> {
    let (names, mut hints) = (Names::new(lab.network.mesh()), Vec::new());
    for resource in &lab.input.contents.resources {
        for name in names.of(resource) {
            hints.extend(lab.input.sources.locate(name.written.span).map(|at| Hint {
                lines: at.into(),
                columns: (at.start.column, at.end.column),
                text: sentence(&name).replace('`', "\""),
            }));
        }
        if hints.len() >= MOST_HINTS {
            break;
        }
    }
    hints
}
