//! An HTTP/1.1 server on loopback that answers as a test tells it to, well or badly.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{PATIENCE, Run};

trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path and query, as they were sent.
    pub target: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn read(stream: &mut dyn Stream) -> Option<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let mut words = first.split(' ').map(str::to_owned);
        let (method, target) = (words.next()?, words.next()?);
        let headers = lines
            .filter_map(|line| {
                line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()))
            })
            .collect();
        let request = Self { method, target, headers };
        // Closing a socket with unread input would reset it before the client has the answer.
        let length = request.header("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        io::copy(&mut reader.take(length), &mut io::sink()).ok()?;
        Some(request)
    }
}

#[derive(Clone, Copy)]
enum Delivery {
    Whole,
    Endless,
    Stalled,
    CutShort,
}

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delivery: Delivery,
}

impl Response {
    pub fn new(status: u16, body: impl AsRef<[u8]>) -> Self {
        Self { status, headers: Vec::new(), body: body.as_ref().to_vec(), delivery: Delivery::Whole }
    }

    pub fn header(mut self, name: &str, value: impl AsRef<str>) -> Self {
        self.headers.push((name.into(), value.as_ref().into()));
        self
    }

    /// States no length, and follows the body with filler until the client hangs up.
    pub fn endless(self) -> Self {
        Self { delivery: Delivery::Endless, ..self }
    }

    /// Promises more than the body, then waits until the client hangs up.
    pub fn stalled(self) -> Self {
        Self { delivery: Delivery::Stalled, ..self }
    }

    /// Promises more than the body, then hangs up.
    pub fn cut_short(self) -> Self {
        Self { delivery: Delivery::CutShort, ..self }
    }

    fn write(&self, stream: &mut dyn Stream, with_body: bool) -> io::Result<()> {
        let mut head = format!("HTTP/1.1 {} Status\r\nconnection: close\r\n", self.status);
        match self.delivery {
            Delivery::Whole => head += &format!("content-length: {}\r\n", self.body.len()),
            Delivery::Stalled | Delivery::CutShort => {
                head += &format!("content-length: {}\r\n", self.body.len() + 100)
            }
            Delivery::Endless => {}
        }
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        let body = if with_body { self.body.as_slice() } else { &[] };
        stream.write_all(&[head.as_bytes(), b"\r\n", body].concat())?;
        match self.delivery {
            Delivery::Endless => io::copy(&mut io::repeat(b'x'), stream).map(drop),
            Delivery::Stalled => io::copy(stream, &mut io::sink()).map(drop),
            Delivery::Whole | Delivery::CutShort => stream.flush(),
        }
    }
}

/// Stops listening when dropped.
pub struct Web {
    scheme: &'static str,
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
    listener: Option<std::thread::JoinHandle<()>>,
}

impl Web {
    pub fn start(handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(None, handler)
    }

    pub fn start_tls(
        certificates: &Certificates,
        handler: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let chain = vec![CertificateDer::from_pem_file(&certificates.server).unwrap()];
        let key = PrivateKeyDer::from_pem_file(&certificates.key).unwrap();
        #[expect(deprecated, reason = "it is the one provider that the host is built with")]
        let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        Self::listen(Some(config.with_single_cert(chain, key).unwrap().into()), handler)
    }

    fn listen(
        tls: Option<Arc<ServerConfig>>,
        handler: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        let (requests, stopped) = (Arc::<Mutex<Vec<Request>>>::default(), Arc::<AtomicBool>::default());
        let (handler, seen, stop) = (Arc::new(handler), requests.clone(), stopped.clone());
        let listener = std::thread::spawn(move || {
            for stream in socket.incoming().take_while(|_| !stop.load(Ordering::SeqCst)).flatten() {
                let (handler, seen, tls) = (handler.clone(), seen.clone(), tls.clone());
                std::thread::spawn(move || {
                    stream.set_read_timeout(Some(PATIENCE)).unwrap();
                    let mut stream: Box<dyn Stream> = match tls {
                        Some(tls) => Box::new(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream)),
                        None => Box::new(stream),
                    };
                    let Some(request) = Request::read(&mut *stream) else { return };
                    seen.lock().unwrap().push(request.clone());
                    // A client may hang up at any time.
                    let _ = handler(&request).write(&mut *stream, request.method != "HEAD");
                });
            }
        });
        Self { scheme, address, requests, stopped, listener: Some(listener) }
    }

    /// Such as `http://127.0.0.1:4321`.
    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address)
    }

    /// Every request so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // The listener looks at the flag only when someone connects.
        if let (Ok(_), Some(listener)) = (TcpStream::connect(self.address), self.listener.take()) {
            let _ = listener.join();
        }
    }
}

/// A loopback port that refuses connections, and that nothing else can take meanwhile.
pub struct ClosedPort {
    address: SocketAddr,
    _hold: Option<tokio::net::TcpSocket>,
}

impl ClosedPort {
    /// macOS would leave a connection to a held port unanswered, so there it is only free.
    pub fn reserve() -> Self {
        let socket = bound();
        Self { address: socket.local_addr().unwrap(), _hold: (!cfg!(target_os = "macos")).then_some(socket) }
    }

    /// A port for a server that cannot pick its own. While the hold lasts, Linux gives the port only to
    /// one that names it. Other systems would refuse that one too.
    #[cfg(unix)]
    pub fn for_server() -> (u16, Option<Self>) {
        let socket = bound();
        socket.set_reuseaddr(true).unwrap();
        let hold = Self { address: socket.local_addr().unwrap(), _hold: Some(socket) };
        (hold.address.port(), cfg!(target_os = "linux").then_some(hold))
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

fn bound() -> tokio::net::TcpSocket {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    socket
}

/// PEM files of a new authority, and of the certificate that it gave a server.
pub struct Certificates {
    pub authority: PathBuf,
    pub server: PathBuf,
    pub key: PathBuf,
}

impl Certificates {
    /// Needs the `openssl` program. `name` is such as `IP:127.0.0.1` or `DNS:db.test`.
    pub fn issue(folder: &Path, name: &str) -> Self {
        std::fs::create_dir_all(folder).unwrap();
        let create = |options: &str| {
            let common = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
            Run::of(
                Command::new("openssl").current_dir(folder).args(common.split(' ')).args(options.split(' ')),
            )
            .ok();
        };
        create("-subj /CN=authority -keyout ca.key -out ca.crt");
        create(&format!(
            "-subj /CN=server -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key \
             -addext basicConstraints=CA:FALSE -addext subjectAltName={name}"
        ));
        Self {
            authority: folder.join("ca.crt"),
            server: folder.join("server.crt"),
            key: folder.join("server.key"),
        }
    }
}
