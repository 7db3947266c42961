//! `kubectl exec POD -- curl …`, which says who sends.

use super::shell::{self, Word};
use super::{Reading, curl, quoted};

const SWITCHES: [&str; 8] = [
    "-i", "-t", "-it", "-ti", "-q", "--stdin", "--tty", "--quiet",
];

/// Reads a command whose program is curl or kubectl.
pub(super) fn read(words: &[Word]) -> Result<Reading, String> {
    let start = words
        .iter()
        .position(|it| it.text == "--" || shell::is_curl(&it.text));
    let dashes = words.iter().position(|it| it.text == "--");
    let (outer, inner) = match start {
        Some(0) => return run(words),
        _ => words.split_at(dashes.ok_or(NOT_EXEC)?),
    };
    let sender = sender(outer.get(1..).unwrap_or_default())?;
    let mut reading = match inner {
        [_, program, flag, script] if program.text.ends_with("sh") && flag.text == "-c" => {
            run(&shell::words(script.known()?)?)
        }
        _ => run(inner.get(1..).unwrap_or_default()),
    }?;
    reading.request.from = Some(sender);
    Ok(reading)
}

const NOT_EXEC: &str = "Of kubectl's commands, only `kubectl exec POD -- curl …` is a request.";

fn run(words: &[Word]) -> Result<Reading, String> {
    match words {
        [program, arguments @ ..] if shell::is_curl(&program.text) => curl::read(arguments),
        [program, ..] => Err(format!(
            "This runs {}, and only `curl` can be read.",
            quoted(&program.text)
        )),
        [] => Err(NOT_EXEC.to_owned()),
    }
}

/// As `NS/POD`, or `POD` if no namespace is named.
fn sender(words: &[Word]) -> Result<String, String> {
    let (mut namespace, mut plain) = (None, Vec::new());
    let mut rest = words.iter();
    while let Some(word) = rest.next() {
        let text = word.text.as_str();
        if !text.starts_with('-') {
            plain.push(word);
        } else if !SWITCHES.contains(&text) {
            let glued = text
                .split_at_checked(2)
                .filter(|(flag, value)| *flag != "--" && !value.is_empty());
            let (flag, value, source) = match text.split_once('=').or(glued) {
                Some((flag, value)) => (flag, value, word),
                None => rest
                    .next()
                    .map_or((text, "", word), |next| (text, &next.text, next)),
            };
            match flag {
                "-n" | "--namespace" => namespace = Some(source.known().map(|_| value)?),
                "-c" | "--container" if value == "istio-proxy" => {
                    return Err("What the `istio-proxy` container sends goes around the sidecar, so no rule applies to it. Name the app's container.".to_owned());
                }
                _ => {}
            }
        }
    }
    let pod = match plain[..] {
        [verb, pod] if verb.text == "exec" => selected_app(pod).map_or_else(|| pod.known(), Ok)?,
        _ => return Err(NOT_EXEC.to_owned()),
    };
    // `deploy/sleep` is a workload, which a scenario names as it does a pod.
    let pod = pod.rsplit('/').next().unwrap_or(pod);
    Ok(namespace.map_or_else(|| pod.to_owned(), |namespace| format!("{namespace}/{pod}")))
}

/// Istio's docs name a pod as `$(kubectl get pod -l app=NAME …)`.
fn selected_app(pod: &Word) -> Option<&str> {
    let lookup = pod.unknown.as_ref().filter(|it| it.contains("kubectl "))?;
    let name = lookup
        .split_once("app=")?
        .1
        .split([' ', ',', ')', '\'', '"'])
        .next();
    name.filter(|name| !name.is_empty() && !name.contains('$'))
}

impl Reading {
    /// Makes the sender one of `pods` (as `NS/POD`): the one that was named, or another of its
    /// workload. Without such a pod, the usual sender sends, and a note says so.
    pub fn choose_sender(&mut self, pods: &[&str]) {
        let Some(named) = self
            .request
            .from
            .take_if(|it| it.parse::<std::net::IpAddr>().is_err())
        else {
            return;
        };
        let (namespace, name) = named.split_once('/').unwrap_or(("", &named));
        let find = |is_meant: &dyn Fn(&str) -> bool| {
            let within = |wanted: &str| {
                pods.iter().find(|pod| {
                    let parts = pod.split_once('/');
                    parts.is_some_and(|(its, pod)| {
                        (wanted.is_empty() || its == wanted) && is_meant(pod)
                    })
                })
            };
            let usual = namespace.is_empty().then(|| within("default")).flatten();
            usual.or_else(|| within(namespace))
        };
        let found = find(&|pod| pod == name)
            .or_else(|| find(&|pod| workload(pod) == workload(name)))
            .or_else(|| find(&|pod| workload(pod).strip_suffix("-v1") == Some(name)));
        self.request.from = found.map(|pod| (*pod).to_owned());
        if found.is_none() {
            let named = quoted(&named);
            self.notes.push(format!(
                "Your files have no pod {named}, so the chosen sender stands in for it."
            ));
        }
    }
}

/// A pod's name without the number or the hashes that Kubernetes adds, which have no vowels.
fn workload(mut pod: &str) -> &str {
    let is_added = |part: &str| {
        part.bytes().all(|it| it.is_ascii_digit())
            || (part.len() >= 5 && !part.contains(['a', 'e', 'i', 'o', 'u']))
    };
    for _ in 0..2 {
        pod = pod
            .rsplit_once('-')
            .filter(|(_, end)| is_added(end))
            .map_or(pod, |(start, _)| start);
    }
    pod
}
