//! Responses that the proxy makes itself.

use smol_str::{SmolStr, ToSmolStr};
use xds::Origin;

use super::Stream;
use super::path::percent_encode;
use crate::rbac::Denial;
use crate::run::Run;
use crate::{Event, Request, Response};

pub(super) struct LocalReply {
    status: u16,
    details: SmolStr,
    origin: Origin,
    body: SmolStr,
    pub location: Option<SmolStr>,
    /// For a gRPC request, in place of the code that goes with `status`.
    pub grpc_status: Option<u32>,
}

impl LocalReply {
    pub fn new(status: u16, details: &'static str, origin: Origin) -> LocalReply {
        let details = SmolStr::new_static(details);
        LocalReply {
            status,
            details,
            origin,
            body: SmolStr::default(),
            location: None,
            grpc_status: None,
        }
    }

    pub fn forbidden(Denial { details, origin }: Denial) -> LocalReply {
        LocalReply::new(403, "", origin)
            .details(details)
            .body("RBAC: access denied")
    }

    pub fn details(self, details: SmolStr) -> LocalReply {
        LocalReply { details, ..self }
    }

    pub fn body(self, body: impl Into<SmolStr>) -> LocalReply {
        LocalReply {
            body: body.into(),
            ..self
        }
    }

    pub fn is_about_the_path(&self) -> bool {
        self.details == "path_normalization_failed"
    }

    /// A reply from a filter, which gets the route's header changes.
    pub fn send(self, stream: &Stream<'_>, run: &mut Run<'_>) -> Response {
        let mut response = self.start(run);
        stream.change_response(&mut response, &run.log);
        self.finish(response, Some(&stream.request))
    }

    /// A reply made before routing.
    pub fn unrouted(self, request: Option<&Request>, run: &mut Run<'_>) -> Response {
        let response = self.start(run);
        self.finish(response, request)
    }

    fn start(&self, run: &mut Run<'_>) -> Response {
        let status = self.status;
        run.log.details = Some(self.details.clone());
        run.note(self.origin, || Event::LocalReply {
            status,
            details: self.details.clone(),
        });
        let mut response = Response::new(status);
        if let Some(location) = &self.location {
            response.headers.set("location", location.clone());
        }
        response
    }

    fn finish(self, mut response: Response, request: Option<&Request>) -> Response {
        let headers = &mut response.headers;
        if request.is_some_and(Request::is_grpc) {
            headers.set("content-type", "application/grpc");
            headers.set(
                "grpc-status",
                self.grpc_status
                    .unwrap_or(grpc_code(self.status))
                    .to_smolstr(),
            );
            if !self.body.is_empty() {
                headers.set("grpc-message", percent_encode(&self.body, b"%"));
            }
            return Response {
                status: 200,
                body: Some(SmolStr::default()),
                ..response
            };
        }
        if self.body.is_empty() {
            headers.remove("content-type");
        } else if !headers.contains("content-type") {
            headers.set("content-type", "text/plain");
        }
        let head = request.is_some_and(|request| request.method == "HEAD");
        response.body = Some(if head { SmolStr::default() } else { self.body });
        response
    }
}

/// gRPC's own mapping from HTTP statuses.
fn grpc_code(status: u16) -> u32 {
    match status {
        400 => 13,
        401 => 16,
        403 => 7,
        404 => 12,
        429 | 502..=504 => 14,
        _ => 2,
    }
}
