//! Long runs of characters: tokens with a provider's prefix, and random values under a suspect name.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;

use super::starts::Starts;
use super::value::{is_placeholder, is_random};
use super::{is_blank, is_quote, name, skip, skip_back};

/// No shorter run is a token.
pub const MIN_RUN: usize = 19;
/// Nor is one with fewer digits and capitals, as most names in code are.
pub const MIN_ODD: usize = 3;
/// At least this much follows a prefix.
const MIN_BODY: usize = 16;

const PREFIXES: &[&str] = &[
    "A3-",
    "ABSKQmVk",
    "AGE-SECRET-KEY-1",
    "AIza",
    "AKCp",
    "ATATT3",
    "ATBB",
    "ATCTT3",
    "CLOJARS_",
    "EAAC",
    "EAAG",
    "EAAM",
    "FLWSECK",
    "GOCSPX-",
    "HRKU-",
    "LTAI",
    "NRAK-",
    "NRII-",
    "PMAK-",
    "SG.",
    "cfat_",
    "cfk_",
    "cfut_",
    "cmVmdGtu",
    "dapi",
    "dckr_oat_",
    "dckr_pat_",
    "doo_v1_",
    "dop_v1_",
    "dor_v1_",
    "dp.ct.",
    "dp.pt.",
    "dp.st.",
    "dt0c01.",
    "eyJrIjoi",
    "figd_",
    "fm1a_",
    "fm1r_",
    "fm2_",
    "fo1_",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glagent-",
    "glc_",
    "glcbt-",
    "gldt-",
    "glft-",
    "gloas-",
    "glpat-",
    "glptt-",
    "glrt-",
    "glsa_",
    "glsoat-",
    "gsk_",
    "hf_",
    "hvb.",
    "hvr.",
    "hvs.",
    "lin_api_",
    "nfp_",
    "npm_",
    "ntn_",
    "ops_eyJ",
    "pk.eyJ",
    "pplx-",
    "pscale_",
    "pul-",
    "pypi-AgE",
    "r8_",
    "rk_live_",
    "rk_test_",
    "rubygems_",
    "sb_secret_",
    "sbp_",
    "sgp_",
    "sha256~",
    "shpat_",
    "shpca_",
    "shppa_",
    "shpss_",
    "sk-",
    "sk.eyJ",
    "sk_live_",
    "sk_prod_",
    "sk_test_",
    "sntrys_",
    "sntryu_",
    "sq0atp-",
    "sq0csp-",
    "sqa_",
    "sqp_",
    "squ_",
    "tskey-",
    "vca_",
    "vci_",
    "vck_",
    "vcp_",
    "vcr_",
    "whsec_",
    "xai-",
    "xapp-",
    "xkeysib-",
    "xoxa-",
    "xoxb-",
    "xoxe",
    "xoxp-",
    "xoxr-",
    "xoxs-",
    "ya29.",
];
static STARTS: LazyLock<Starts> = LazyLock::new(|| Starts::new(PREFIXES.iter().map(|it| it.as_bytes())));
/// The path of a webhook is its secret.
const WEBHOOKS: [&str; 4] =
    ["hooks.slack.com/services/", "hooks.slack.com/workflows/", "/api/webhooks/", "/IncomingWebhook/"];
/// What they all have.
static HOOK: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("hook"));
/// "-----BEGIN " in Base64.
const ENCODED_PEM: &[u8] = b"LS0tLS1CRUdJTi";

pub fn is_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/' | b'_' | b'+' | b'~' | b'%')
}

/// The secret in a run, with its padding.
pub fn find(text: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    secret_in(text, run).map(|secret| secret.start..skip(text, secret.end, 3, |byte| byte == b'='))
}

fn secret_in(text: &[u8], mut run: Range<usize>) -> Option<Range<usize>> {
    // The end of a sentence, and the letter of an escape such as `\n`.
    run.end = skip_back(text, run.end, 3, |byte| byte == b'.');
    run.start += usize::from(text[..run.start].ends_with(b"\\"));
    let whole = &text[run.clone()];
    if whole.len() < MIN_RUN {
        return None;
    }
    // The inside of a Base64 text has many such places, and some would match by chance.
    let mut next = 0;
    let token = whole.split(|byte| !byte.is_ascii_alphanumeric()).take(12).find_map(|word| {
        let at = next;
        next += word.len() + 1;
        Some(at..at + token_at(&whole[at..], word)?)
    });
    if let Some(token) = token {
        let padding = &text[run.start + token.end..];
        // Atlassian's tokens go on after an equals sign.
        let more =
            if padding.starts_with(b"=") { skip(padding, 1, 8, |byte| byte.is_ascii_hexdigit()) } else { 0 };
        return Some(run.start + token.start..run.start + token.end + if more == 9 { more } else { 0 });
    }
    let hooks = if HOOK.find(whole).is_some() { &WEBHOOKS[..] } else { &[] };
    let hook = hooks.iter().find_map(|hook| Some(memmem::find(whole, hook.as_bytes())? + hook.len()));
    if let Some(at) = hook.filter(|at| {
        whole.len() >= at + MIN_RUN && is_random(&whole[*at..]) && !is_placeholder(&whole[*at..])
    }) {
        return Some(run.start + at..run.end);
    }
    let bot = skip_back(text, run.start.saturating_sub(1), 12, |byte| byte.is_ascii_digit());
    if whole.starts_with(b"AA")
        && text[..run.start].ends_with(b":")
        && run.start - bot > 8
        && whole.len() >= 34
    {
        return Some(bot..run.end);
    }
    (is_encoded_key(whole) || (has_suspect_name(text, &run) && is_random(whole) && !is_placeholder(whole)))
        .then_some(run)
}

/// The length of the token that `text` starts with. `word` is its first letters and digits.
fn token_at(text: &[u8], word: &[u8]) -> Option<usize> {
    // Each form is at least this long.
    if text.len() <= MIN_BODY {
        return None;
    }
    let (text, word) = (&text[..text.len().min(16 << 10)], &word[..word.len().min(80)]);
    let is_hex = |part: &[u8], length: usize| part.len() == length && part.iter().all(u8::is_ascii_hexdigit);
    let dotted = || text.split(|byte| *byte == b'.');
    let is_known_form = match word {
        // Amazon, Twilio, Azure, a JSON Web Token, Airtable and Terraform.
        [b'A', b'K' | b'S', b'I', b'A', ..] if word.len() == 20 => {
            return (!word.ends_with(b"EXAMPLE")).then_some(20);
        }
        [b'S', b'K', rest @ ..] if is_hex(rest, 32) => return Some(word.len()),
        _ if matches!(text.get(3..6), Some([b'0'..=b'9', b'Q', b'~'])) => text.len() >= 37,
        [b'e', b'y', b'J', ..] if dotted().nth(1).is_some_and(|part| part.starts_with(b"ey")) => {
            dotted().nth(2).is_some_and(|part| part.len() >= 10)
        }
        [b'p', b'a', b't', ..] if word.len() == 17 => dotted().nth(1).is_some_and(|part| is_hex(part, 64)),
        _ => text[word.len()..].starts_with(b".atlasv1."),
    };
    let body = || STARTS.of(text).map(|(_, length)| &text[length..]);
    // Each has one long piece, or several with digits, where a name made of words has neither.
    let is_token = |body: &[u8]| {
        let first = body.split(|byte| b"/%".contains(byte)).next().unwrap_or(body);
        let longest = body.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0);
        body.len() >= MIN_BODY
            && !first.is_empty()
            && !is_placeholder(body)
            && (is_random(body) || longest >= 28)
    };
    (is_known_form || body().is_some_and(is_token)).then_some(text.len())
}

fn is_encoded_key(run: &[u8]) -> bool {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let first_line = || BASE64_STANDARD.decode(run.get(..48)?).ok();
    run.starts_with(ENCODED_PEM) && first_line().is_some_and(|line| memmem::find(&line, b"PRIVATE").is_some())
}

/// Whether a run is assigned to a name that suggests a secret, or follows `Bearer`.
fn has_suspect_name(text: &[u8], run: &Range<usize>) -> bool {
    let at = run.start;
    let is_between = |byte| is_blank(byte) || is_quote(byte) || b"\\]=:>?".contains(&byte);
    let end = skip_back(text, at, 24, is_between);
    let name = || &text[skip_back(text, end, 80, name::is_part)..end];
    if at == end + 1 && text[..end].ends_with(b"Bearer") && name() == b"Bearer" {
        return true;
    }
    if !text[end..at].iter().any(|byte| b"=:".contains(byte)) || text[at..].starts_with(b"//") {
        return false;
    }
    // In code, only a string is a value.
    let is_call = text.get(skip(text, run.end, 3, is_part)).is_some_and(|next| b"(<[".contains(next))
        && !text[..at].last().is_some_and(|last| is_quote(*last));
    // Prose inside a URL, where `%20` is a space.
    let is_encoded_prose = text[at..].starts_with(b"%20");
    !is_call && !is_encoded_prose && name::meaning(name()).is_some()
}
