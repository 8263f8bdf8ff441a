//! The token budget. Only what a pack marked may be cut, and every cut says so.

mod diff;
mod fence;
mod lines;
mod piece;
mod section;
mod share;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashMap;

use self::fence::Fence;
use self::piece::{Cut, Edges, Piece};
use self::share::{Claim, share};
use super::{Part, Rendered, Turn};
use crate::capabilities::notes::{Notes, PRIORITY};
use crate::contract::{Body, Content, Rendering};
use crate::error::{Result, ensure};

/// Cautious: English prose takes about four bytes to a token, and code a little over three.
const BYTES_PER_TOKEN: usize = 3;
/// What models charge for an image at most; a sound or a binary file counts the same.
const MEDIA_TOKENS: usize = 1600;
/// What fitting may add to any result, besides a quarter of the budget.
const FITTING_TOKENS: usize = 1000;

/// Text that the pack marked, where it stands in the result.
struct Slot<'a> {
    source: &'a str,
    text: &'a mut String,
    edges: Edges,
}

/// The pieces under one name, which have one share between them.
struct Source {
    pieces: Vec<usize>,
    is_low: bool,
}

pub fn enforce(rendering: &mut Rendering, notes: &Notes, tokens: u32) -> Result<()> {
    let limit = (tokens as usize).saturating_mul(BYTES_PER_TOKEN);
    let total: usize = rendering.messages.iter().map(|message| size_of(&message.content)).sum();
    if total <= limit && !rendering.messages.iter().any(|message| has_diff(&message.content, notes)) {
        return Ok(());
    }
    let mut slots: Vec<_> = rendering.messages.iter_mut().flat_map(|it| slots(&mut it.content)).collect();
    let fixed = total - slots.iter().map(|slot| slot.text.len()).sum::<usize>();
    if total > limit {
        slots.iter_mut().for_each(|slot| lines::drop_data(slot.text));
    }
    let pieces =
        slots.iter().map(|it| Piece::new(it.source, it.text, it.edges, Cut::of(it.source, it.text, notes)));
    let pieces: Vec<_> = pieces.collect();
    let needed = fixed + pieces.iter().map(Piece::least).sum::<usize>();
    ensure!(
        needed <= limit,
        "it has about {} tokens that may not be cut, and the token budget is {tokens}; \
         give it less input, or raise `limits.tokens`",
        needed.div_ceil(BYTES_PER_TOKEN)
    );
    let mut sources = sources(&slots, notes);
    if total > limit && sources.iter().any(|it| it.is_low) {
        prefer_to_long_lines(&mut sources, &pieces, limit - fixed);
    }
    let fitted = fit(&pieces, &sources, limit - fixed);
    for (slot, text) in slots.into_iter().zip(fitted) {
        if let Some(text) = text {
            *slot.text = text;
        }
    }
    Ok(())
}

/// Low sources are worth more than the rest of a long line, so they may have half the room that it would take.
fn prefer_to_long_lines(sources: &mut [Source], pieces: &[Piece], room: usize) {
    let size =
        |source: &Source, of: fn(&Piece) -> usize| source.pieces.iter().map(|at| of(&pieces[*at])).sum();
    let needed = sources.iter().filter(|it| !it.is_low).map(|it| size(it, |piece| piece.with_short_lines()));
    let mut spare = room.saturating_sub(needed.sum::<usize>()) / 2;
    for source in sources.iter_mut().filter(|it| it.is_low) {
        let Some(rest) = spare.checked_sub(size(source, |piece| piece.whole())) else { break };
        (spare, source.is_low) = (rest, false);
    }
}

/// Each piece's new text, if it changes.
fn fit(pieces: &[Piece], sources: &[Source], room: usize) -> Vec<Option<String>> {
    let claims = |least: fn(&Piece, bool) -> usize| -> Vec<Vec<Claim>> {
        let claim = |piece: &Piece, is_low| Claim::new(least(piece, is_low), piece.whole(), false);
        sources.iter().map(|it| it.pieces.iter().map(|at| claim(&pieces[*at], it.is_low)).collect()).collect()
    };
    let mut of_pieces = claims(|piece, is_low| if is_low { piece.least() } else { piece.least_with_names() });
    if of_pieces.iter().map(|claims| share::least(claims)).sum::<usize>() > room {
        of_pieces = claims(|piece, _| piece.least());
    }
    let of_source = |(source, claims): (&Source, &Vec<Claim>)| {
        let claim = Claim::new(share::least(claims), claims.iter().map(|it| it.whole).sum(), source.is_low);
        if source.is_low { claim.without_stub() } else { claim }
    };
    let of_sources: Vec<_> = sources.iter().zip(&of_pieces).map(of_source).collect();

    let mut fitted = vec![None; pieces.len()];
    share(&of_sources, room, |source, room| {
        let mut taken = 0;
        share(&of_pieces[source], room, |piece, room| {
            let at = sources[source].pieces[piece];
            let text = pieces[at].fit(room);
            let size = text.len();
            if let Cow::Owned(text) = text {
                fitted[at] = Some(text);
            }
            taken += size;
            size
        });
        taken
    });
    fitted
}

fn sources(slots: &[Slot], notes: &Notes) -> Vec<Source> {
    let (mut sources, mut by_name) = (Vec::new(), HashMap::new());
    for (at, slot) in slots.iter().enumerate() {
        let index = *by_name.entry(slot.source).or_insert_with(|| {
            sources
                .push(Source { pieces: Vec::new(), is_low: notes.get(slot.source, PRIORITY) == Some("low") });
            sources.len() - 1
        });
        sources[index].pieces.push(at);
    }
    sources
}

/// Fitting adds labels and fences. Text that is made to blow those up must not get past the budget.
pub fn check_fitted(rendered: &Rendered, tokens: u32) -> Result<()> {
    let text = |turn: &Turn| if let Part::Text(text) = &turn.part { text.len() } else { 0 };
    let size = rendered.turns.iter().map(text).sum::<usize>().div_ceil(BYTES_PER_TOKEN);
    ensure!(
        size <= tokens as usize + tokens as usize / 4 + FITTING_TOKENS,
        "fitted to this client it has about {size} tokens, and the token budget is {tokens}; \
         give it less input, or raise `limits.tokens`"
    );
    Ok(())
}

fn size_of(content: &Content) -> usize {
    match content {
        Content::Text(spans) => spans.iter().map(|span| span.text.len()).sum(),
        Content::Attachment(attachment) if let Body::Text(text) = &attachment.body => {
            attachment.name.len() + text.len()
        }
        Content::Link(link) => link.path.len() + link.description.as_ref().map_or(0, String::len),
        _ => MEDIA_TOKENS * BYTES_PER_TOKEN,
    }
}

fn has_diff(content: &Content, notes: &Notes) -> bool {
    let is_diff = |source: &str, text: &str| Cut::stated(source, text, notes) == Some(Cut::Diff);
    match content {
        Content::Text(spans) => {
            spans.iter().any(|span| span.source.as_ref().is_some_and(|it| is_diff(it, &span.text)))
        }
        Content::Attachment(it) if let Body::Text(text) = &it.body => {
            it.may_shorten && is_diff(&it.name, text)
        }
        _ => false,
    }
}

fn slots(content: &mut Content) -> Vec<Slot<'_>> {
    let (mut slots, mut open) = (Vec::new(), Fence::default());
    let mut pass = |text: &str| {
        let start = open;
        open = open.after_all(text);
        Edges { start, end: open }
    };
    match content {
        Content::Text(spans) => {
            for span in spans {
                let edges = pass(&span.text);
                slots.extend(span.source.as_deref().map(|source| Slot {
                    source,
                    text: &mut span.text,
                    edges,
                }));
            }
        }
        Content::Attachment(attachment) if attachment.may_shorten => {
            if let Body::Text(text) = &mut attachment.body {
                slots.push(Slot { source: &attachment.name, edges: pass(text), text });
            }
        }
        _ => {}
    }
    slots
}
