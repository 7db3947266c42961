//! `xdslab request`.

use xdslab::Request;
use xdslab::explain::Story;

use crate::input::Manifests;
use crate::{Failure, Format, Printer, report, story};

#[derive(clap::Args)]
pub struct Args {
    /// http:// (the default), https://, grpc:// or tcp://; the path is sent as it is
    url: String,
    /// The server name in an https:// request's TLS handshake [default: the URL's host]
    #[arg(long, value_name = "NAME")]
    sni: Option<String>,
    /// Show a client certificate for this host name or URI
    #[arg(long, value_name = "NAME")]
    cert: Option<String>,
    /// The HTTP method
    #[arg(short = 'X', long = "request", default_value = "GET")]
    method: String,
    /// A header, as 'name: value' (may be repeated)
    #[arg(short = 'H', long = "header", value_name = "HEADER", value_parser = header)]
    headers: Vec<(String, String)>,
    /// The claims of a JWT that is taken as verified, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = claims)]
    claims: Option<Claims>,
    /// The pod that sends it [default: client]
    #[arg(long, value_name = "NS/POD")]
    from: Option<String>,
    /// How many times to send it
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
    /// Decides every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    manifests: Manifests,
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

type Claims = serde_json::Map<String, serde_json::Value>;

fn claims(text: &str) -> Result<Claims, &'static str> {
    serde_json::from_str(text).or(Err(r#"write it as '{"iss": "ISSUER", "sub": "SUBJECT"}'"#))
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("write it as 'name: value'")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn run(args: Args, out: &mut Printer) -> Result<bool, Failure> {
    let mut request = Request::get(Request::complete_url(&args.url));
    (request.method, request.headers, request.count) = (args.method, args.headers, args.count);
    request.sni = args.sni;
    request.claims = args.claims.unwrap_or_default();
    request.cert = args.cert;
    let mut scenario = args.manifests.scenario()?;
    (scenario.from, scenario.seed) = (args.from, args.seed);
    scenario.requests.push(request.clone());
    let (mut lab, sound) = report::load(&scenario);
    let outcome = lab.send(&request)?;
    match args.output {
        Format::Json => out.json(&outcome.to_json()),
        Format::Text if request.count > 1 => report::tallies(&outcome, out),
        Format::Text => story::print(&Story::of(&outcome, &lab), &scenario.files, out),
    }
    Ok(sound)
}
