//! Finds the functions that the app can never call, not even through a pointer or a vtable.

use std::collections::BTreeSet;

use super::references::References;

/// How the exports start that only a lab or the headless API calls.
const LABS_EXPORTS: [&str; 4] = ["labsession_", "__wbg_labsession_", "headless_", "warmUp"];

/// By name.
pub(super) fn only_the_labs<'a>(linked: &References<'a>) -> BTreeSet<&'a str> {
    let is_apps = |name: &str| !LABS_EXPORTS.iter().any(|it| name.starts_with(it));
    let roots = linked.exports.iter().filter(|(name, _)| is_apps(name));
    let roots: Vec<_> = roots.map(|(_, body)| body.clone()).collect();
    let symbols = linked.reached(roots.clone(), |_| true).into_iter();
    let bodies = symbols.map(|it| &linked.symbols[it].bytes).chain(&roots);
    let reached: BTreeSet<_> = bodies.map(|it| it.start).collect();
    // Two functions may share a name.
    let (mut labs, mut apps) = (BTreeSet::new(), BTreeSet::from([""]));
    for function in &linked.module.functions {
        match reached.contains(&function.range.start) {
            true => apps.insert(function.name),
            false => labs.insert(function.name),
        };
    }
    &labs - &apps
}
