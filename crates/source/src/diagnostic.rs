//! What is wrong with the input, and where.

use serde::{Deserialize, Serialize};

use crate::{Fix, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Istio's `ISTnnnn` where one exists, else a name of ours such as `syntax`.
    pub code: &'static str,
    pub level: Level,
    pub message: String,
    pub span: Span,
    /// A cluster would refuse the resource, so it is left out.
    pub refused: bool,
    /// Offered only if [`crate::Sources::edit`] can make it.
    pub fix: Option<Box<Fix>>,
}

impl Diagnostic {
    /// The code of the notice on something real that xdslab does not simulate.
    pub const NOT_MODELLED: &str = "not-modelled";

    pub fn new(level: Level, code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Diagnostic {
            code,
            level,
            message: message.into(),
            span,
            refused: false,
            fix: None,
        }
    }

    /// An error for which a cluster would refuse the resource.
    pub fn refusal(code: &'static str, span: Span, message: impl Into<String>) -> Self {
        Diagnostic {
            refused: true,
            ..Self::new(Level::Error, code, span, message)
        }
    }

    #[must_use]
    pub fn with_fix(mut self, fix: Option<Fix>) -> Self {
        self.fix = fix.map(Box::new);
        self
    }

    /// Offers `meant` in place of the word `written`, which is within the span.
    #[must_use]
    pub fn suggesting(self, written: &str, meant: Option<&str>) -> Self {
        let fix = meant.map(|meant| Fix::reword(self.span, written, meant));
        self.with_fix(fix)
    }

    pub fn not_modelled(span: Span, what: &str) -> Self {
        let message = format!("{what} is not modelled, so a real proxy may act differently");
        Self::new(Level::Info, Self::NOT_MODELLED, span, message)
    }
}
