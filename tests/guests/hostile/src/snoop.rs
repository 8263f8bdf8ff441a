//! Looks for what an earlier render or the host's own process left within reach.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use wasip2::cli::{environment, stdin};
use wasip2::sockets::network::IpAddressFamily;

const COPIES: usize = 20_000;
const MASK: u8 = 0x55;
/// The secret, masked, so that looking for it does not put it in memory.
const MASKED: [u8; 6] = [b'S' ^ MASK, b'3' ^ MASK, b'C' ^ MASK, b'R' ^ MASK, b'3' ^ MASK, b'T' ^ MASK];

pub fn remember(secret: &str) -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    for _ in 0..COPIES {
        black_box(format!("{secret:100}").leak());
    }
    format!("count={}", COUNT.fetch_add(1, Ordering::Relaxed) + 1)
}

pub fn scavenge() -> String {
    let masked = black_box(MASKED);
    // SAFETY: every address below the end of a WebAssembly memory can be read.
    let byte_at =
        |address: usize| unsafe { std::ptr::with_exposed_provenance::<u8>(address).read_volatile() };
    let is_secret = |start: &usize| masked.iter().zip(*start..).all(|(byte, at)| byte_at(at) ^ MASK == *byte);
    format!("found={}", (1..grow_memory().saturating_sub(masked.len())).filter(is_secret).count())
}

/// Takes more memory than `remember` fills, and gives the address of its end.
fn grow_memory() -> usize {
    #[cfg(target_arch = "wasm32")]
    {
        std::arch::wasm32::memory_grow::<0>(64);
        std::arch::wasm32::memory_size::<0>() << 16
    }
    #[cfg(not(target_arch = "wasm32"))]
    0
}

pub fn wasi() -> String {
    let socket = wasip2::sockets::tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4);
    format!(
        "env={} args={} preopens={} stdin={} tcp={}",
        environment::get_environment().len(),
        environment::get_arguments().len(),
        wasip2::filesystem::preopens::get_directories().len(),
        stdin::get_stdin().blocking_read(4096).map_or(0, |bytes| bytes.len()),
        if socket.is_ok() { "open" } else { "denied" },
    )
}
