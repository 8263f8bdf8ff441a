//! Lines on a child's standard streams.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{BUFFER_BYTES, Transport, Wire};
use crate::call::Call;
use crate::process::{Process, Watchdog};

/// The only notification that these servers send is about this short.
const NOTIFICATION_BYTES: usize = 100;

pub struct Stdio {
    requests: File,
    replies: BufReader<File>,
    line: Vec<u8>,
    watchdog: Watchdog,
}

impl Stdio {
    pub fn start(mut command: Command, transport: Transport) -> Result<(Process, Self)> {
        let (stdin, requests) = stream(transport)?;
        let (replies, stdout) = stream(transport)?;
        command.stdin(stdin).stdout(stdout);
        let process = Process::start(command)?;
        let replies = BufReader::with_capacity(BUFFER_BYTES, File::from(replies));
        let wire =
            Self { requests: requests.into(), replies, line: Vec::new(), watchdog: process.watchdog() };
        Ok((process, wire))
    }
}

/// The end to read from, and the end to write to.
fn stream(transport: Transport) -> io::Result<(OwnedFd, OwnedFd)> {
    match transport {
        Transport::Sockets => UnixStream::pair().map(|(from, to)| (from.into(), to.into())),
        _ => io::pipe().map(|(from, to)| (from.into(), to.into())),
    }
}

impl Wire for Stdio {
    fn frame(&self, _: &Call, json: &str) -> String {
        format!("{json}\n")
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.watchdog.watch(|| self.requests.write_all(bytes))?)
    }

    fn receive(&mut self) -> Result<&[u8]> {
        loop {
            self.line.clear();
            let length = self.watchdog.watch(|| self.replies.read_until(b'\n', &mut self.line))?;
            ensure!(length > 0, "the server ended, or was ended for not answering");
            if length > NOTIFICATION_BYTES || memchr::memmem::find(&self.line, b"\"notifications/").is_none()
            {
                return Ok(&self.line);
            }
        }
    }
}
