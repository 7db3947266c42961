//! A mutation that keeps YAML well-formed. Most changes of bytes end at the parser.

use libfuzzer_sys::fuzzer_mutate;

const EDGES: [&str; 28] = [
    "0",
    "-1",
    "1",
    "65535",
    "65536",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "1e308",
    "0s",
    "1ns",
    "315576000000s",
    "2562047h",
    "\"\"",
    "\"*\"",
    "\"*.\"",
    "\"/\"",
    "\".\"",
    "\"é\"",
    "\"%\"",
    "\"::\"",
    "\"0.0.0.0/0\"",
    "\"a/\\e\"",
    "[]",
    "{}",
    "[{}]",
    "null",
    "true",
];

/// Changes a line or a value, or one time in four leaves the bytes to libFuzzer.
pub fn mutate(data: &mut [u8], size: usize, room: usize, seed: u32) -> usize {
    let mut dice = Dice::new(seed.into());
    let text = std::str::from_utf8(&data[..size]).ok();
    let text = text.filter(|_| dice.below(4) > 0);
    match text.and_then(|text| edited(text, &mut dice)) {
        Some(text) if text.len() <= room => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        _ => fuzzer_mutate(data, size, room),
    }
}

fn edited(text: &str, dice: &mut Dice) -> Option<String> {
    let mut lines: Vec<_> = text.split('\n').collect();
    let at = dice.below(lines.len());
    match dice.below(8) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, lines[dice.below(lines.len())]),
        kind => {
            let new = match kind {
                2..=4 => EDGES[dice.below(EDGES.len())],
                _ => &text[value(text, dice)?],
            };
            let mut edited = text.to_owned();
            edited.replace_range(value(text, dice)?, new);
            return Some(edited);
        }
    }
    Some(lines.join("\n"))
}

/// What follows some key, if that is a scalar.
fn value(text: &str, dice: &mut Dice) -> Option<std::ops::Range<usize>> {
    let starts = text.match_indices(": ").map(|(at, _)| at + 2);
    let starts = starts.filter(|at| !text[*at..].starts_with(['{', '[', '|']));
    let starts: Vec<_> = starts.collect();
    let start = *starts.get(dice.below(starts.len().max(1)))?;
    Some(start..start + text[start..].find([',', '}', ']', '\n'])?)
}

struct Dice(fastrand::Rng);

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice(fastrand::Rng::with_seed(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }
}
