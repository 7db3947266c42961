//! Seeded, so that a failure repeats.

use crate::{Paste, ROUTES, RULE, clean, margin};

struct Dice(fastrand::Rng);

impl Dice {
    fn new(seed: u64) -> Dice {
        Dice(fastrand::Rng::with_seed(seed))
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn prose(&mut self) -> &'static str {
        self.pick(&[
            "",
            "Try this:\n\n",
            "Note: it's a 503\n\n",
            "これが設定です。\n",
            "and then\n",
        ])
    }

    fn command(&mut self, yaml: &str) -> String {
        let prompt = self.pick(&["", "$ ", "% ", "kim@box:~$ "]);
        match self.below(4) {
            0 => format!("{prompt}kubectl apply -f - <<EOF\n{yaml}EOF\n"),
            1 => {
                format!("{prompt}cat <<'END' | kubectl apply -f -\n{yaml}END\nservice/a created\n")
            }
            2 => format!("{prompt}kubectl get vs -o yaml\n{yaml}"),
            _ => yaml.to_owned(),
        }
    }

    fn block(&mut self, yaml: &str) -> String {
        let comment = self.pick(&[
            "\nspec:\n",
            "\nspec: # 주석: `a` > b\n",
            "\n\n# $ ls\nspec:\n",
        ]);
        let text = self.command(&yaml.replace("\nspec:\n", comment));
        let (fence, language) = (
            self.pick(&["```", "~~~", "````"]),
            self.pick(&["", "yaml", "sh"]),
        );
        let text = match self.below(4) {
            0 => format!("{fence}{language}\n{text}{fence}\n"),
            1 => format!(
                "{fence}{language}\n{}{fence}\n",
                text.trim_end().to_owned() + "\n\n"
            ),
            2 => format!("{fence}{language}\n{}{fence}\n", text.trim_end()),
            _ => text,
        };
        margin(&text, self.pick(&["", "", "  ", "    ", "> "]))
    }

    fn paste(&mut self) -> String {
        let body = match self.below(2) {
            0 => self.block(&clean()),
            _ => format!(
                "{}\nAnd the routes:\n\n{}",
                self.block(RULE),
                self.block(ROUTES)
            ),
        };
        let text = format!("{}{body}\n{}", self.prose(), self.prose());
        let text = margin(&text, self.pick(&["", "", "> "]));
        let text = text.replace('\n', self.pick(&["\n", "\r\n"]));
        self.pick(&["", "\u{FEFF}"]).to_owned() + &text
    }

    fn damage(&mut self, text: &mut String) {
        let at = text.floor_char_boundary(self.below(text.len() + 1));
        let reach = [1, 4, 60][self.below(3)];
        let end = text.floor_char_boundary(at + self.below(reach));
        let junk = [
            "", "\n", "\r", "\t", " ", ":", "- ", ">", "`", "```", "---\n", "...", "\"", "'", "“",
            "”", "*", "&a ", "{{", "[", "{", "<<", "<a>", "${", "$A", "#", "|", "\u{A0}",
            "\u{200B}", "\u{FEFF}", "한", "\0",
        ];
        text.replace_range(at..end, self.pick(&junk));
    }
}

#[test]
fn any_wrapping_gives_the_same_resources_in_the_same_places() {
    for seed in 0..500 {
        let paste = Paste::new(&Dice::new(seed).paste());
        assert!(
            paste.reads_as_clean(),
            "seed {seed}: {:?} for\n{}",
            paste.messages(),
            paste.text
        );
    }
}

#[test]
fn damage_gets_messages_within_the_text_and_fixes_that_apply() {
    for seed in 0..3000 {
        let mut dice = Dice::new(seed);
        let mut text = dice.paste();
        (0..=dice.below(4)).for_each(|_| dice.damage(&mut text));
        let paste = Paste::new(&text);
        for found in &paste.contents.diagnostics {
            assert!(
                paste.line(found) as usize <= text.lines().count(),
                "seed {seed}"
            );
            if let Some(fixed) = paste.fixed(found) {
                assert_ne!(Paste::new(&fixed).text, text, "seed {seed}");
            }
        }
    }
}
