//! Links that releases have made, which must open for ever. Never change or remove a `link.txt`.
//!
//! Beside each are the scenario that it opens to, and what `xdslab test -o json` gives for that.

use std::fs;

use serde_json::Value;
use xdslab::{Lab, Scenario};

#[test]
fn each_opens_to_the_same_scenario_and_results() {
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/links/released");
    let folders: Vec<_> = fs::read_dir(released)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(folders.len() >= 4);
    for folder in folders {
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        let opened = Scenario::from_link(&read("link.txt")).unwrap();
        assert_eq!(
            opened,
            serde_json::from_str::<Scenario>(&read("scenario.json")).unwrap(),
            "{folder:?}"
        );
        let mut lab = Lab::new();
        lab.load(&opened);
        let results = opened
            .requests
            .iter()
            .map(|request| lab.send(request).unwrap().to_json());
        let wanted: Value = serde_json::from_str(&read("results.json")).unwrap();
        let wanted = wanted["results"].as_array().unwrap();
        assert_eq!(results.len(), wanted.len(), "{folder:?}");
        // A later release may add fields to a result.
        for (result, wanted) in results.zip(wanted) {
            for (field, value) in wanted.as_object().unwrap() {
                assert_eq!(result.get(field), Some(value), "{folder:?}: {field}");
            }
        }
    }
}
