//! Just enough HTTP/1.1 to send a request verbatim, and to see one as it arrives.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Probe {
    pub port: u16,
    pub method: String,
    pub target: String,
    pub headers: Vec<(String, String)>,
}

impl Probe {
    pub fn get(port: u16, host: &str, target: &str) -> Probe {
        Probe {
            port,
            method: "GET".to_owned(),
            target: target.to_owned(),
            headers: vec![("host".to_owned(), host.to_owned())],
        }
    }

    pub fn for_lab(&self, authority: &str) -> xdslab::Request {
        let mut request = xdslab::Request::get(format!("http://{authority}{}", self.target));
        request.method.clone_from(&self.method);
        request.headers.clone_from(&self.headers);
        request
    }
}

pub struct Message {
    pub first_line: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Message {
    /// `None` if the peer has closed.
    pub fn read(from: &mut impl BufRead) -> Option<Message> {
        let head = read_head(from)?;
        let mut lines = head.lines();
        let first_line = lines.next()?.to_owned();
        let fields = lines.filter_map(|line| line.split_once(':'));
        let headers = fields.map(|(name, value)| (name.to_owned(), value.trim().to_owned()));
        let mut message = Message {
            first_line,
            headers: headers.collect(),
            body: String::new(),
        };
        let length = message.header("content-length").unwrap_or("0");
        let mut body = from.take(length.parse().unwrap());
        body.read_to_string(&mut message.body).ok()?;
        Some(message)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn status(&self) -> u16 {
        self.first_line.split(' ').nth(1).unwrap().parse().unwrap()
    }
}

fn read_head(from: &mut impl BufRead) -> Option<String> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        from.read_until(b'\n', &mut head).ok().filter(|n| *n > 0)?;
    }
    Some(String::from_utf8_lossy(&head).into_owned())
}

pub fn connect(port: u16) -> io::Result<TcpStream> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(PATIENCE))?;
    Ok(stream)
}

/// Keeps its connection for as long as the port stays the same.
#[derive(Default)]
pub struct Client(Option<(u16, BufReader<TcpStream>)>);

impl Client {
    pub fn send(&mut self, probe: &Probe) -> Message {
        let open = self.0.take().filter(|(port, _)| *port == probe.port);
        let mut stream =
            open.map_or_else(|| BufReader::new(connect(probe.port).unwrap()), |it| it.1);
        let mut head = format!("{} {} HTTP/1.1\r\n", probe.method, probe.target);
        for (name, value) in &probe.headers {
            head.extend([name, ": ", value, "\r\n"]);
        }
        head.push_str("\r\n");
        stream.get_mut().write_all(head.as_bytes()).unwrap();
        let response = Message::read(&mut stream);
        let response = response.unwrap_or_else(|| panic!("Envoy did not answer {probe:?}"));
        if response.header("connection") != Some("close") {
            self.0 = Some((probe.port, stream));
        }
        response
    }
}

/// Starts an upstream on a free port. It answers with the head of the request as the body.
pub fn echo(ip: IpAddr) -> SocketAddr {
    echo_with_status(ip, 200)
}

pub fn echo_with_status(ip: IpAddr, status: u16) -> SocketAddr {
    let listener = TcpListener::bind((ip, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || serve(BufReader::new(stream), status));
        }
    });
    address
}

fn serve(mut stream: BufReader<TcpStream>, status: u16) -> Option<()> {
    loop {
        let head = read_head(&mut stream)?;
        let length = head.len();
        let response = format!("HTTP/1.1 {status} OK\r\ncontent-length: {length}\r\n\r\n{head}");
        stream.get_mut().write_all(response.as_bytes()).ok()?;
    }
}
