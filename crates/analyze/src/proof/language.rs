//! Conditions on text, as regular languages over bytes.

use engine::trace::Wanted;
use regex_syntax::hir::{Class, ClassBytes, ClassBytesRange, Dot, Hir, Repetition};
use smol_str::SmolStr;

/// The values that pass. `None` for a condition that is not worked out as a language.
pub(super) fn of(wanted: &Wanted, ignore_case: bool) -> Option<Hir> {
    let text = |text: &str| literal(text, ignore_case);
    Some(match wanted {
        Wanted::Exact(whole) => text(whole),
        Wanted::Prefix(start) => Hir::concat(vec![text(start), anything()]),
        Wanted::Suffix(end) => Hir::concat(vec![anything(), text(end)]),
        Wanted::Contains(part) => Hir::concat(vec![anything(), text(part), anything()]),
        Wanted::SegmentPrefix(start) => Hir::concat(vec![text(start), perhaps("/")]),
        // No field holds anything but ASCII.
        Wanted::Regex(pattern) => engine::regex::within_ascii(&engine::regex::parse(pattern).ok()?),
        Wanted::Present => anything(),
        Wanted::Absent => Hir::fail(),
        Wanted::Template(_) | Wanted::Range { .. } | Wanted::AnyOf(_) => return None,
    })
}

pub(super) fn grpc_content_type() -> Hir {
    Hir::concat(vec![literal("application/grpc", false), perhaps("+")])
}

/// The authorities that a virtual host's domains admit, with any port.
pub(super) fn of_domains(domains: &[SmolStr]) -> Hir {
    let domain = |domain: &SmolStr| match domain.split_once('*') {
        Some((start, end)) => {
            Hir::concat(vec![literal(start, true), anything(), literal(end, true)])
        }
        None => literal(domain, true),
    };
    // Envoy can be set to strip a final dot, as well as the port.
    let dot = Hir::alternation(vec![Hir::empty(), literal(".", false)]);
    Hir::concat(vec![
        Hir::alternation(domains.iter().map(domain).collect()),
        dot,
        perhaps(":"),
    ])
}

fn anything() -> Hir {
    let sub = Box::new(Hir::dot(Dot::AnyByte));
    Hir::repetition(Repetition {
        min: 0,
        max: None,
        greedy: true,
        sub,
    })
}

/// Nothing, or anything that starts with `separator`.
fn perhaps(separator: &str) -> Hir {
    Hir::alternation(vec![
        Hir::empty(),
        Hir::concat(vec![literal(separator, false), anything()]),
    ])
}

fn literal(text: &str, ignore_case: bool) -> Hir {
    if !ignore_case {
        return Hir::literal(text.as_bytes());
    }
    let either_case = |byte: u8| {
        let mut class = ClassBytes::new([ClassBytesRange::new(byte, byte)]);
        class.case_fold_simple();
        Hir::class(Class::Bytes(class))
    };
    Hir::concat(text.bytes().map(either_case).collect())
}
