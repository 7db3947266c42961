//! Header values with commands in them, such as `%REQ(x-user)%`.

use std::net::SocketAddr;

use smol_str::{SmolStr, StrExt, ToSmolStr};
use xds::Origin;

use crate::compile::Compiler;
use crate::{Headers, Log, Request};

/// What commands can read.
pub(crate) struct Sources<'a> {
    pub request: &'a Request,
    pub response: Option<(u16, &'a Headers)>,
    pub client: SocketAddr,
    pub local: SocketAddr,
    pub server_name: Option<&'a str>,
    pub log: &'a Log,
}

type Reader = fn(&Sources<'_>) -> Option<SmolStr>;

fn reader(command: &str) -> Option<Reader> {
    Some(match command {
        "PROTOCOL" => |from| {
            Some(
                if from.request.http2 {
                    "HTTP/2"
                } else {
                    "HTTP/1.1"
                }
                .into(),
            )
        },
        "DOWNSTREAM_REMOTE_ADDRESS" => |from| Some(from.client.to_smolstr()),
        "DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT" => |from| Some(from.client.ip().to_smolstr()),
        "DOWNSTREAM_LOCAL_ADDRESS" => |from| Some(from.local.to_smolstr()),
        "DOWNSTREAM_LOCAL_ADDRESS_WITHOUT_PORT" => |from| Some(from.local.ip().to_smolstr()),
        "DOWNSTREAM_LOCAL_PORT" => |from| Some(from.local.port().to_smolstr()),
        "REQUESTED_SERVER_NAME" => |from| from.server_name.map(SmolStr::from),
        "ROUTE_NAME" => |from| from.log.route.clone(),
        "UPSTREAM_CLUSTER_RAW" => |from| from.log.cluster.clone(),
        "UPSTREAM_HOST" | "UPSTREAM_REMOTE_ADDRESS" => {
            |from| Some(from.log.endpoint.as_ref()?.to_smolstr())
        }
        "RESPONSE_CODE" => |from| Some(from.response?.0.to_smolstr()),
        "RESPONSE_FLAGS" => |from| Some(from.log.flags.to_smolstr()),
        _ => return None,
    })
}

enum Piece {
    Text(SmolStr),
    /// The first of `names` that is there, cut to `length` bytes, even within a character.
    Header {
        of_response: bool,
        names: SmolStr,
        length: usize,
    },
    Fact(Reader),
}

impl Piece {
    fn command(command: &str) -> Option<Piece> {
        let Some((name, rest)) = command.split_once('(') else {
            return reader(command).map(Piece::Fact);
        };
        let (names, length) = rest.split_once(')')?;
        Some(Piece::Header {
            of_response: match name {
                "REQ" | "REQUEST_HEADER" => false,
                "RESP" | "RESPONSE_HEADER" => true,
                _ => return None,
            },
            names: names.to_ascii_lowercase_smolstr(),
            length: length
                .strip_prefix(':')
                .map_or(Ok(usize::MAX), str::parse)
                .ok()?,
        })
    }

    fn read(&self, from: &Sources<'_>) -> Option<SmolStr> {
        match self {
            Piece::Text(text) => Some(text.clone()),
            Piece::Fact(read) => read(from),
            Piece::Header {
                of_response,
                names,
                length,
            } => {
                let value = names.split('?').find_map(|name| {
                    if *of_response {
                        from.response?.1.first(name).cloned()
                    } else {
                        from.request.first(name)
                    }
                })?;
                let kept = &value.as_bytes()[..value.len().min(*length)];
                Some(String::from_utf8_lossy(kept).into())
            }
        }
    }
}

pub(super) struct Format(Vec<Piece>);

impl Format {
    pub fn compile(text: &str, origin: Origin, cx: &mut Compiler<'_>) -> Format {
        if text.matches('%').count() % 2 == 1 {
            cx.reject(
                origin,
                format!("\"{text}\" has a lone %, which starts a command: write %% for the sign"),
            );
        }
        let pieces =
            text.split('%')
                .enumerate()
                .filter_map(|(index, part)| match (index % 2, part) {
                    (0, "") => None,
                    (0, text) => Some(Piece::Text(text.into())),
                    (_, "") => Some(Piece::Text("%".into())),
                    (_, command) => Piece::command(command).or_else(|| {
                        cx.gap(origin, format!("the command %{command}%"));
                        None
                    }),
                });
        Format(pieces.collect())
    }

    pub fn render(&self, from: &Sources<'_>) -> SmolStr {
        if let [only] = &self.0[..] {
            return only.read(from).unwrap_or_default();
        }
        let parts: Vec<SmolStr> = self.0.iter().filter_map(|piece| piece.read(from)).collect();
        parts.concat().into()
    }
}
