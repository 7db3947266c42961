//! Estimates the size of the program that RE2 compiles, which Envoy limits.

use regex_syntax::hir::{Class, Hir, HirKind};

/// Instructions that every program has.
const OVERHEAD: u64 = 4;
/// Instructions that take any character beyond ASCII.
const MULTIBYTE: u64 = 6;

/// An estimate: RE2 shares prefixes and drops anchors in ways that this does not follow.
pub fn program_size(pattern: &Hir) -> u64 {
    instructions(pattern).saturating_add(OVERHEAD)
}

/// Its bytes, ranges and operators, with each repetition written out.
pub(super) fn parts(pattern: &Hir) -> u64 {
    let inner = pattern.kind().subs().iter().map(parts);
    let inner = inner.fold(1, u64::saturating_add);
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(Class::Unicode(class)) => 1 + class.ranges().len() as u64,
        HirKind::Repetition(repeat) => {
            inner.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1).into())
        }
        _ => inner,
    }
}

fn instructions(pattern: &Hir) -> u64 {
    match pattern.kind() {
        HirKind::Empty => 0,
        HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(Class::Unicode(class)) => {
            let ascii = class.iter().filter(|range| range.start().is_ascii());
            ascii.count() as u64 + if class.is_ascii() { 0 } else { MULTIBYTE }
        }
        // Both cases of a letter fit one instruction.
        HirKind::Class(Class::Bytes(class)) => {
            let ranges = class
                .iter()
                .filter(|range| !range.start().is_ascii_uppercase());
            ranges.count().max(1) as u64
        }
        HirKind::Capture(group) => instructions(&group.sub).saturating_add(2),
        HirKind::Repetition(repeat) => {
            let copies = repeat.max.unwrap_or(repeat.min.max(1));
            let choices = repeat.max.map_or(1, |max| max.saturating_sub(repeat.min));
            let body = instructions(&repeat.sub).saturating_mul(copies.into());
            body.saturating_add(choices.into())
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(instructions).fold(0, u64::saturating_add)
        }
    }
}
