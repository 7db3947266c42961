//! A WasmPlugin's targets, module and environment.

use source::Diagnostic;

use super::{Report, destination_rule, filled, names, policy_target};
use crate::{Meta, WasmPlugin, WasmValueSource};

pub(super) fn check(plugin: &WasmPlugin, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    if let Some(selector) = &plugin.selector {
        destination_rule::selector(selector, report);
    }
    for target in plugin.target_ref.iter().chain(&plugin.target_refs) {
        policy_target::reference(target, report);
    }
    let url = &plugin.url;
    report.0.push(Diagnostic::not_modelled(
        url.span,
        "What this Wasm module does",
    ));
    if url.is_empty() {
        report.refuse(url.span, "`url` cannot be empty");
    } else if let Some((scheme, _)) = url.split_once("://") {
        report.word(
            "a scheme for a module",
            scheme,
            url.span,
            "oci http https file",
        );
    }
    if let Some(sum) = filled(&plugin.sha256)
        && (sum.len() != 64
            || !sum
                .bytes()
                .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f')))
    {
        report.refuse(sum.span, "`sha256` is 64 hexadecimal digits in lower case");
    }
    for port in plugin.matches.iter().flat_map(|it| &it.ports) {
        report.range("a port", &port.number, 1..=65535);
    }
    for variable in plugin.vm_config.iter().flat_map(|it| &it.env) {
        if let (Some(from), Some(value)) = (&variable.value_from, &variable.value)
            && from.value == WasmValueSource::Host
        {
            report.refuse(value.span, "with `valueFrom: HOST`, there is no `value`");
        }
    }
}
