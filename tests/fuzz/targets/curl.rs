//! Reads any text as a request. The command that is written for it must read back the same.

#![no_main]

use libfuzzer_sys::fuzz_target;
use xdslab::Request;

fuzz_target!(|bytes: &[u8]| {
    let Ok(mut reading) = Request::read(&String::from_utf8_lossy(bytes)) else {
        return;
    };
    reading.choose_sender(&["default/client", "shop/web-0"]);
    let request = reading.request;
    if let Some(command) = request.to_curl().ok().filter(|_| !request.url.is_empty()) {
        assert!(
            !command.contains(|c: char| c.is_control() && c != '\n'),
            "{command:?}"
        );
        let again = Request::read(&command).expect(&command).request;
        assert_eq!(
            (again.method, again.headers),
            (request.method, request.headers),
            "{command}"
        );
    }
});
