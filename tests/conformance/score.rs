//! The score that the page and the manual state.

use xdslab::page::agreement::{ENVOY, ISTIO, PASSED, RECORDED};

use crate::case::Folder;
use crate::held;

/// Each counts once in every case that has its recording. `rejected` reads the recording of
/// `traffic` again, and `tables` prints what `xds` has compared.
const SCORED: [(&str, &str); 5] = [
    ("xds", "xds.json"),
    ("traffic", "expected.json"),
    ("analyze", "analyze.json"),
    ("refused", "refused.json"),
    ("problem", "problem.json"),
];

/// A check counts as passed if `held.txt` has it, since the other tests then fail unless it does.
#[test]
fn the_page_states_the_real_score() {
    let holds = held::read(include_str!("held.txt"));
    let (mut passed, mut recorded) = (0, 0);
    for name in ["envoy", "mesh", "pastes"] {
        let folder = Folder::unpack_under("score", name);
        for (check, recording) in SCORED {
            let mut cases = folder.cases("*");
            cases.retain(|case| case.path.join(recording).exists());
            recorded += cases.len();
            let own = holds
                .iter()
                .filter(|it| (it.folder, it.check) == (name, check));
            let held: Vec<_> = own
                .flat_map(|it| &it.globs)
                .flat_map(|it| folder.cases(it))
                .collect();
            cases.retain(|case| held.iter().any(|it| it.name == case.name));
            passed += cases.len();
        }
    }
    assert_eq!((PASSED, RECORDED), (passed, recorded));
}

#[test]
fn the_manual_states_the_same() {
    let figures = include_str!("../../docs/figures.md");
    assert!(figures.contains(&format!("{PASSED} of {RECORDED} checks")));
    let recorded = include_str!("README.md");
    assert!(
        recorded.contains(&format!("Envoy {ENVOY}."))
            && recorded.contains(&format!("istiod {ISTIO}."))
    );
    let readme = include_str!("../../README.md");
    assert!(readme.contains(&format!("Istio {ISTIO} and Envoy {ENVOY}")));
    assert!(readme.contains(&format!("{PASSED} checks")));
}
