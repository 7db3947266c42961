//! A share of requests, as the fraction that Envoy takes.

use manifest::Percent;
use source::Span;
use xds::{Message, Node, Origin};

#[derive(Clone, Copy)]
pub(super) struct Share {
    numerator: u32,
    /// `None` for hundredths.
    denominator: Option<&'static str>,
    origin: Origin,
}

impl Share {
    pub(super) const ALL: Share = Share {
        numerator: 100,
        denominator: None,
        origin: Origin::Parent,
    };

    /// Cut down to millionths, not rounded.
    pub(super) fn exact(percent: &Percent) -> Share {
        let value = percent.value.as_deref().copied().unwrap_or_default();
        Share {
            numerator: (value * 10_000.0) as u32,
            denominator: Some("MILLION"),
            origin: percent.span.into(),
        }
    }

    pub(super) fn whole(percent: u32, span: Span) -> Share {
        Share {
            numerator: percent,
            denominator: None,
            origin: span.into(),
        }
    }

    pub(super) fn is_nothing(self) -> bool {
        self.numerator == 0
    }
}

impl From<Share> for Node {
    fn from(share: Share) -> Node {
        let numerator = (!share.is_nothing()).then_some(share.numerator);
        Message::new()
            .set_some("numerator", numerator)
            .set_some("denominator", share.denominator)
            .because(share.origin)
    }
}
