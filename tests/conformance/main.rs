//! Compares the command with what real Envoy and istiod did, as far as `held.txt` says that it must.

mod case;
mod checks;
mod compare;
mod fates;
mod held;
mod score;
mod traffic;

use case::Folder;

fn hold(name: &str) {
    let folder = Folder::unpack(name);
    let mut failures = Vec::new();
    let holds = held::read(include_str!("held.txt"));
    let holds: Vec<_> = holds.iter().filter(|hold| hold.folder == name).collect();
    assert!(!holds.is_empty(), "nothing is held of {name}");
    for hold in holds {
        for glob in &hold.globs {
            let cases = folder.cases(glob);
            let results = cases
                .iter()
                .filter_map(|case| Some((case, checks::run(case, hold)?)));
            let results: Vec<_> = results.collect();
            assert!(!results.is_empty(), "no {} case is {glob}", hold.check);
            for (case, differences) in results {
                let shown = differences.iter().take(5);
                failures.extend(shown.map(|it| format!("{} {}: {it}", case.name, hold.check)));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn envoy() {
    hold("envoy");
}

#[test]
fn mesh() {
    hold("mesh");
}

#[test]
fn pastes() {
    hold("pastes");
}
