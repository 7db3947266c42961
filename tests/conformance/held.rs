//! Reads `held.txt`.

/// One section: a check, and the cases that must pass it.
pub struct Hold {
    pub folder: &'static str,
    pub check: &'static str,
    /// For `xds`, the layers that are compared. For `traffic`, the fields that are not.
    pub options: Vec<&'static str>,
    pub globs: Vec<&'static str>,
}

pub fn read(table: &'static str) -> Vec<Hold> {
    let mut holds = Vec::<Hold>::new();
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.trim_matches(['[', ']']).split_whitespace();
        if line.starts_with('[') {
            holds.push(Hold {
                folder: words.next().expect("a heading names a folder"),
                check: words.next().expect("a heading names a check"),
                options: words.map(|word| word.trim_start_matches('-')).collect(),
                globs: Vec::new(),
            });
        } else if let Some(hold) = holds.last_mut() {
            hold.globs.extend(words);
        }
    }
    holds
}
