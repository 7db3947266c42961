//! Leaves out the data, mostly the words of messages, that none of the first part's code can reach.

use std::collections::BTreeSet;

use anyhow::Result;
use wasm_encoder::Encode;

use super::module::Module;
use super::references::References;

/// Sets it to zeros, which compress to nothing. `rest` gets, for each run, how far it starts from the
/// module's end, and its bytes.
pub(super) fn blank(
    first: &mut [u8],
    linked_bytes: &[u8],
    linked: &References,
    rest: &mut Vec<u8>,
) -> Result<()> {
    let module = Module::read(first)?;
    let idle = idle_addresses(&module, linked_bytes, linked);
    for segment in module.segments {
        let is_idle = |at: &usize| idle.contains(&(segment.address + at - segment.bytes.start));
        let places: Vec<_> = segment.bytes.clone().filter(is_idle).collect();
        for run in places.chunk_by(|one, next| one + 1 == *next) {
            (first.len() - run[0]).encode(rest);
            let bytes = &mut first[run[0]..][..run.len()];
            bytes.encode(rest);
            bytes.fill(0);
        }
    }
    Ok(())
}

fn idle_addresses(first: &Module, linked_bytes: &[u8], linked: &References) -> BTreeSet<usize> {
    // Code holds an address as a LEB128. Bytes that only look like one keep more data, never less.
    let bodies = first.functions.iter().map(|it| it.body);
    let held: BTreeSet<_> = bodies
        .flat_map(|it| it.windows(3))
        .filter_map(low_bits)
        .collect();
    let mut needed = BTreeSet::new();
    for function in &linked.module.functions {
        for (&place, &symbol) in linked.uses.range(function.range.clone()) {
            let written = low_bits(&linked_bytes[place..]);
            if written.is_none_or(|it| it < SHORTER || held.contains(&it)) {
                needed.insert(symbol);
            }
        }
    }
    needed.retain(|it| !linked.symbols[*it].addresses.is_empty());
    let bytes = needed.iter().map(|it| linked.symbols[*it].bytes.clone());
    needed.extend(linked.reached(bytes.collect(), |it| !it.addresses.is_empty()));
    // The linker lets equal strings overlap.
    let addresses = |symbol: &usize| linked.symbols[*symbol].addresses.clone();
    let used: BTreeSet<_> = linked.uses.values().copied().collect();
    let needed: BTreeSet<_> = needed.iter().flat_map(addresses).collect();
    &used.iter().flat_map(addresses).collect() - &needed
}

/// A number below this takes fewer than three bytes, and so cannot be looked for.
const SHORTER: u32 = 1 << 14;

/// Of the LEB128 of three bytes or more that starts here.
fn low_bits(bytes: &[u8]) -> Option<u32> {
    let [low @ 0x80..=0xff, middle @ 0x80..=0xff, high, ..] = *bytes else {
        return None;
    };
    let seven = |byte: u8| u32::from(byte & 0x7f);
    Some(seven(low) | seven(middle) << 7 | seven(high) << 14)
}
