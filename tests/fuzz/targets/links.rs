//! Opens any text as a link. A scenario, or else the text as its file, must survive being shared.

#![no_main]

use libfuzzer_sys::fuzz_target;
use xdslab::Scenario;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let scenario = Scenario::from_link(&text).ok();
    let scenario = scenario.or_else(|| Scenario::read(&text).ok());
    let scenario = scenario.unwrap_or_else(|| Scenario::of_text("mesh.yaml", text));
    let shared = scenario.shareable().scenario;
    if let Ok(link) = shared.to_link() {
        assert_eq!(Scenario::from_link(&link).as_ref(), Ok(&shared));
    }
    assert_eq!(Scenario::read(&shared.to_yaml()), Ok(shared));
});
