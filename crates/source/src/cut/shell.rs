//! The little of the shell's syntax that surrounds pasted YAML.

/// Whether the line is a command: after a prompt, or one of those that print manifests.
pub(super) fn is_command(line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    if matches!(first, "$" | "%" | "❯" | "➜" | "λ" | "PS") {
        return true;
    }
    let is_program = |word: &str| PROGRAMS.contains(&word);
    if is_program(first) {
        return words.next().is_some_and(|next| !next.starts_with(':'));
    }
    // `me@box:~$`, `[root@box ~]#`, `(env) me@box dir %` or `C:\work>`, but no key, item or comment.
    let is_data = first.ends_with(':') || first.starts_with(['-', '#', '"', '\'', '{']);
    let Some(end) = line.find(['$', '#', '%', '>']).filter(|_| !is_data) else {
        return false;
    };
    let (prompt, command) = (&line[..end], &line[end + 1..]);
    if prompt.contains('"') {
        return false;
    }
    let names_place = prompt.contains(['@', '~', '\\']) && !prompt.contains(": ");
    match command.split_whitespace().next() {
        Some(program) => is_program(program) || (names_place && command.starts_with(' ')),
        None => names_place,
    }
}

const PROGRAMS: [&str; 8] = [
    "kubectl",
    "k",
    "oc",
    "helm",
    "kustomize",
    "istioctl",
    "cat",
    "curl",
];

/// How the line starts that ends the string which this one opens: `echo '`, or PowerShell's `@"`.
pub(super) fn string_end(line: &str) -> Option<&'static str> {
    let line = line.rsplit_once("> ").map_or(line, |(_, command)| command);
    match line.strip_prefix("$ ").unwrap_or(line) {
        "@\"" => Some("\"@"),
        "@'" => Some("'@"),
        "echo \"" => Some("\" |"),
        "echo '" => Some("' |"),
        _ => None,
    }
}

/// The word that ends the heredoc which this line opens.
pub(super) fn heredoc_delimiter(line: &str) -> Option<&str> {
    let (command, rest) = line.split_once("<<")?;
    let program = command.split_whitespace().next()?;
    // A key, a list item, a comment or JSON that merely mentions `<<`.
    let is_data = program.starts_with(['#', '"', '\'', '{', '[']) && !is_command(line);
    if program == "-" || is_data || command.contains(": ") {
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

/// The value of `-n` or `--namespace`.
pub(super) fn namespace(command: &str) -> Option<&str> {
    // Another program in the pipeline may have an `-n` of its own.
    let command = command
        .rfind("kubectl ")
        .map_or(command, |at| &command[at..]);
    let mut words = command
        .split([' ', '\t', '=', '<', '|'])
        .filter(|word| !word.is_empty() && *word != "\\");
    let flag = words.find(|word| *word == "--namespace" || word.starts_with("-n"))?;
    let value = match flag {
        "-n" | "--namespace" => words.next()?,
        glued => &glued["-n".len()..],
    };
    Some(value.trim_matches(['\'', '"']))
}
