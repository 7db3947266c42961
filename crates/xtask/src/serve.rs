//! Serves the built site to this machine alone.

use std::fs::File;
use std::net::Ipv4Addr;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, ResponseBox, Server};

use crate::site::DIST;

pub(crate) fn serve(port: u16) -> Result<()> {
    let server = Server::http((Ipv4Addr::LOCALHOST, port));
    let server =
        server.map_err(|why| anyhow!("cannot listen on port {port} ({why}): try --port"))?;
    println!("Serving on http://{}/ (Ctrl-C stops)", server.server_addr());
    for request in server.incoming_requests() {
        let response = answer(request.url());
        if let Err(why) = request.respond(response) {
            eprintln!("warning: a response was cut short: {why}");
        }
    }
    Ok(())
}

fn answer(url: &str) -> ResponseBox {
    let path = file_at(url).filter(|path| path.is_file());
    let opened = path.and_then(|path| Some((File::open(&path).ok()?, media_type(&path))));
    let Some((file, media_type)) = opened else {
        return Response::from_string("Not found\n")
            .with_status_code(404)
            .boxed();
    };
    let headers = [
        ("Content-Type", media_type),
        ("Cache-Control", "no-store"),
        // Lets a page on another origin embed the element.
        ("Access-Control-Allow-Origin", "*"),
    ];
    let headers = headers
        .iter()
        .flat_map(|&(name, value)| Header::from_bytes(name, value));
    headers
        .fold(Response::from_file(file), Response::with_header)
        .boxed()
}

/// None for a URL that leads out of the site.
fn file_at(url: &str) -> Option<PathBuf> {
    let path = url.split('?').next()?;
    let relative = Path::new(path.strip_prefix('/')?);
    let inside = relative
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    let file = inside.then(|| Path::new(DIST).join(relative))?;
    Some(if path.ends_with('/') {
        file.join("index.html")
    } else {
        file
    })
}

fn media_type(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("yaml" | "md" | "txt") => "text/plain; charset=utf-8",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_name_files_of_the_site_only() {
        for (url, file) in [
            ("/", Some("dist/index.html")),
            ("/?embed", Some("dist/index.html")),
            ("/lessons/canary.yaml", Some("dist/lessons/canary.yaml")),
            ("/../Cargo.toml", None),
            ("//Cargo.toml", None),
        ] {
            assert_eq!(file_at(url), file.map(PathBuf::from), "{url}");
        }
    }
}
