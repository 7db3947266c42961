//! Parts of a Sidecar's `ingress` that do not do what they say.

use manifest::CaptureMode;
use source::{Diagnostic, Level};

use crate::Mesh;

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    for entry in mesh.sidecars().flat_map(|sidecar| &sidecar.spec.ingress) {
        if let Some(tls) = &entry.tls {
            let message = "istiod ignores this `tls` unless it runs with \
                ENABLE_TLS_ON_SIDECAR_INGRESS, so the sidecar passes TLS on to the app";
            found.push(Diagnostic::new(
                Level::Warning,
                "ingress-tls-off",
                tls.span,
                message,
            ));
        }
        if let Some(mode) = (entry.capture_mode.as_ref()).filter(|it| it.value == CaptureMode::None)
        {
            let what = "Traffic to an `ingress` listener with `captureMode: NONE`";
            found.push(Diagnostic::not_modelled(mode.span, what));
        }
    }
}
