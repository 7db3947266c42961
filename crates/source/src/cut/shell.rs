//! The little of the shell's syntax that surrounds pasted YAML.

pub(super) fn is_prompt(line: &str) -> bool {
    line == "$" || line.starts_with("$ ")
}

/// The word that ends the heredoc which this line opens.
pub(super) fn heredoc_delimiter(line: &str) -> Option<&str> {
    let (command, rest) = line.split_once("<<")?;
    let program = command.split_whitespace().next()?;
    // A key, a list item, a comment or JSON that merely mentions `<<`.
    if program == "-" || program.starts_with(['#', '"', '\'', '{', '[']) || command.contains(": ") {
        return None;
    }
    let word = rest
        .strip_prefix('-')
        .unwrap_or(rest)
        .trim_start()
        .split([' ', '|', '>', ';'])
        .next()?;
    let word = word.trim_matches(['\'', '"', '\\']);
    let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_name.then_some(word)
}

/// The value of `-n` or `--namespace`, unless it is left to a variable.
pub(super) fn namespace(command: &str) -> Option<&str> {
    let mut words = command
        .split([' ', '\t', '=', '<', '|'])
        .filter(|word| !word.is_empty() && *word != "\\");
    let flag = words.find(|word| *word == "--namespace" || word.starts_with("-n"))?;
    let value = match flag {
        "-n" | "--namespace" => words.next()?,
        glued => &glued["-n".len()..],
    };
    Some(value.trim_matches(['\'', '"'])).filter(|value| !value.starts_with('$'))
}
