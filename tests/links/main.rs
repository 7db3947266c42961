//! Sharing a scenario: links, files, reports, and what is removed first.

mod damage;
mod files;
mod released;
mod secrets;

use xdslab::{File, Request, Scenario};

fn every_field() -> Scenario {
    serde_json::from_str(include_str!("released/every-field/scenario.json")).unwrap()
}

/// Pieces of text that YAML, JSON or Markdown give a meaning to.
const AWKWARD: &[&str] = &[
    "\n", "\n", "\n", " ", "  ", "\t", "\r\n", "\r", "\0", "\u{1b}", "\u{7f}", "\u{85}", "\u{a0}",
    "\u{2028}", "\u{feff}", "yes", "null", "010", "1e3", "a", "a", ":", ": ", "#", "- ", "---",
    "...", "|", ">", "\"", "'", "\\", "{", "]", ",", "&a", "*a", "<<", "%", "```", "리뷰", "🎲",
];

/// A seeded xorshift generator.
struct Dice(fastrand::Rng);

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice(fastrand::Rng::with_seed(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }

    fn text(&mut self, pieces: &[&str], most: usize) -> String {
        (0..self.below(most + 1))
            .map(|_| pieces[self.below(pieces.len())])
            .collect()
    }

    fn scenario(&mut self) -> Scenario {
        let mut text = |most| self.text(AWKWARD, most);
        let mut scenario = Scenario::new(vec![
            File::new(text(2), text(8)),
            File::new(text(2), text(5)),
        ]);
        (scenario.title, scenario.notes) = (text(3), text(6));
        let mut request = Request::get(text(3))
            .with_header(text(2), text(3))
            .with_header(text(1), text(3));
        request.expect.insert(
            "hops".into(),
            serde_json::json!([[text(2)], {text(2): text(4)}, {}]),
        );
        scenario.requests.push(request);
        scenario.seed = self.0.u64(..) >> self.below(64);
        scenario
    }
}
