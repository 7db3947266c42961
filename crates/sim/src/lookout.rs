//! Looks among a burst's requests for one that fails, and keeps its trace to explain it by.

use crate::Journey;

/// By default it does not look.
#[derive(Clone, Default)]
pub struct Lookout {
    is_looking: bool,
    /// How many more are traced of the requests that must be run one by one.
    patience: u32,
    found: Option<Journey>,
}

impl Lookout {
    /// Tracing all of a long burst would slow it, and by then a balancer has tried most pods.
    const PATIENCE: u32 = 500;

    pub fn looking() -> Lookout {
        Lookout {
            is_looking: true,
            patience: Self::PATIENCE,
            found: None,
        }
    }

    /// It looks for no second one.
    pub fn failure(&self) -> Option<&Journey> {
        self.found.as_ref()
    }

    /// Whether to trace the next run. It `is_novel` if no earlier one has drawn as it does.
    pub(crate) fn wants(&mut self, is_novel: bool) -> bool {
        self.patience = self.patience.saturating_sub(u32::from(!is_novel));
        self.is_looking && (is_novel || self.patience > 0)
    }

    pub(crate) fn see(&mut self, traced: Journey) {
        if traced.answer.reply.is_failure() {
            (self.is_looking, self.found) = (false, Some(traced));
        }
    }
}
