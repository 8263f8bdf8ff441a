//! A diff's files share its room, and those that tools wrote give theirs up.

use std::borrow::Cow;

use super::lines;
use super::section::{self, GIT_HEADER, Kind, Section};
use super::share::{self, Claim};
use crate::bulk::Bulk;
use crate::capabilities::is_test;
use crate::text::{count, one_line, shorten};

/// Bulky files are shown while together they are this small: one new dependency is worth reading.
const SMALL_BULK_BYTES: usize = 4 << 10;
/// Enough for most changes to one file.
const AMPLE_BYTES: usize = 4 << 10;
/// Snapshots and docs.
const ASIDE_ENDINGS: [&str; 5] = [".snap", ".md", ".mdx", ".rst", ".adoc"];
const MAX_PATH_BYTES: usize = 500;
/// How many remarks, such as that files are hidden, may stand before a diff.
const MAX_REMARKS: usize = 4;
const FOR_BUDGET: &str = " to fit the token budget";
const SEPARATOR: &str = ", ";

pub fn starts(text: &str) -> bool {
    let mut rest = text;
    for _ in 0..MAX_REMARKS {
        if !rest.starts_with(['[', '*', '\r', '\n']) {
            break;
        }
        rest = memchr::memchr(b'\n', rest.as_bytes()).map_or("", |at| &rest[at + 1..]);
    }
    rest.starts_with(GIT_HEADER)
}

pub struct Diff<'a> {
    source: String,
    parts: Vec<Part<'a>>,
}

/// How a file that gets no room is named.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// By its summary.
    InPlace,
    /// By its path alone, in a list at the end, where summaries would take most of the room.
    Listed,
}

struct Part<'a> {
    section: Section<'a>,
    name: String,
    bulk: Option<Bulk>,
    /// The line that stands for all of it.
    summary: String,
    /// It is its summary, whatever room there is.
    is_shrunk: bool,
    is_low: bool,
}

impl<'a> Diff<'a> {
    /// `None` if `text` has no file.
    pub fn parse(text: &'a str, source: &str) -> Option<Self> {
        let mut parts: Vec<_> = section::split(text).into_iter().map(|it| Part::new(it, source)).collect();
        let files = || parts.iter().filter(|part| part.section.kind == Kind::File);
        files().next()?;
        let has_source = files().any(|file| file.bulk.is_none());
        let mut bulky: Vec<_> = parts.iter_mut().filter(|part| has_source && part.bulk.is_some()).collect();
        bulky.sort_by_key(|part| part.section.text.len());
        let mut size = 0;
        for part in bulky {
            part.is_low = true;
            if !part.section.hunks().is_empty() {
                size += part.section.text.len();
                part.is_shrunk = size > SMALL_BULK_BYTES;
            }
        }
        for part in &mut parts {
            part.summary = part.summarize();
        }
        Some(Self { source: source.into(), parts })
    }

    pub fn size(&self) -> usize {
        self.parts.iter().map(|part| part.whole().len()).sum()
    }

    /// Its size with each file only named.
    pub fn least(&self) -> usize {
        self.least_as(Naming::Listed) + self.list_bytes()
    }

    pub fn fit(&self, room: usize) -> String {
        if self.size() <= room || self.least_as(Naming::InPlace) <= room / 2 {
            return fit(&self.parts.iter().collect::<Vec<_>>(), Naming::InPlace, room).0;
        }
        let (parts, unnamed) = self.foremost(if self.least() <= room { room } else { room / 2 });
        let (mut text, listed) = fit(&parts, Naming::Listed, room.saturating_sub(self.list_bytes()));
        if !listed.is_empty() || parts.len() < self.parts.len() {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text += &self.list(listed, unnamed);
        }
        text
    }

    fn least_as(&self, naming: Naming) -> usize {
        self.parts.iter().map(|part| part.claim(naming).least).sum()
    }

    /// The parts that `room` can name, and the number of files that it cannot.
    fn foremost(&self, mut room: usize) -> (Vec<&Part<'a>>, usize) {
        let (mut is_kept, mut unnamed) = (vec![false; self.parts.len()], 0);
        for is_low in [false, true] {
            for (index, part) in self.parts.iter().enumerate().filter(|(_, part)| part.is_low == is_low) {
                let least = part.claim(Naming::Listed).least;
                is_kept[index] = least <= room;
                unnamed += usize::from(least > room && part.section.kind == Kind::File);
                room = room.saturating_sub(least);
            }
        }
        (
            self.parts.iter().zip(is_kept).filter_map(|(part, is_kept)| is_kept.then_some(part)).collect(),
            unnamed,
        )
    }

    fn list(&self, names: Vec<&str>, unnamed: usize) -> String {
        let more = (unnamed > 0).then(|| count(unnamed, "more changed file"));
        let names: Vec<_> = names.into_iter().chain(more.as_deref()).collect();
        let colon = if names.is_empty() { "" } else { ": " };
        format!("[{}: the rest is left out{FOR_BUDGET}{colon}{}]\n", self.source, names.join(SEPARATOR))
    }

    /// The most that the list takes besides its names.
    fn list_bytes(&self) -> usize {
        self.list(Vec::new(), self.parts.len() + 1).len() + 1
    }
}

/// The text of `parts` in `room`, and the names that are left for a list.
fn fit<'a>(parts: &[&'a Part], naming: Naming, room: usize) -> (String, Vec<&'a str>) {
    let claims: Vec<_> = parts.iter().map(|part| part.claim(naming)).collect();
    let is_crowded = claims.iter().filter(|it| !it.is_low).map(|it| it.useful).sum::<usize>() > room;
    let (asides, others): (Vec<_>, Vec<_>) =
        (0..parts.len()).partition(|at| is_crowded && parts[*at].is_aside());
    let mut texts = vec![None; parts.len()];
    let mut fit_group = |group: &[usize], room| {
        let claims: Vec<_> = group.iter().map(|at| claims[*at]).collect();
        let mut taken = 0;
        share::share(&claims, room, |index, room| {
            let text = parts[group[index]].fit(naming, room);
            let size = text.as_ref().map_or(claims[index].least, |text| text.len());
            (texts[group[index]], taken) = (text, taken + size);
            size
        });
        taken
    };
    let reserved = reserve(others.iter().map(|at| claims[*at]), room);
    let taken = fit_group(&asides, room.saturating_sub(reserved));
    fit_group(&others, room.saturating_sub(taken));
    let listed =
        parts.iter().zip(&texts).filter(|(_, text)| text.is_none()).map(|(part, _)| &*part.name).collect();
    (texts.into_iter().flatten().collect(), listed)
}

/// What tests and docs must leave to the other files: an ample share each, within three quarters of `room`,
/// but in any case a useful one.
fn reserve(claims: impl Iterator<Item = Claim> + Clone, room: usize) -> usize {
    let sum =
        |size: fn(Claim) -> usize| claims.clone().map(|it| if it.is_low { it.least } else { size(it) }).sum();
    usize::max(sum(|it| it.useful), usize::min(sum(|it| it.whole.min(AMPLE_BYTES)), room / 4 * 3))
}

impl<'a> Part<'a> {
    fn new(section: Section<'a>, source: &str) -> Self {
        let is_file = section.kind == Kind::File;
        let name = if is_file { label(section.path()) } else { source.into() };
        // What a change is for shows in what it adds, more than in a file that it deletes.
        let (bulk, is_low) = if is_file { (section.bulk(), section.is_deleted()) } else { (None, false) };
        Self { section, name, bulk, summary: String::new(), is_shrunk: false, is_low }
    }

    fn summarize(&self) -> String {
        let section = &self.section;
        let traits = [
            self.bulk.map(|bulk| bulk.to_string()),
            section.is_new().then(|| "new".into()),
            section.is_deleted().then(|| "deleted".into()),
            section.header("rename from ").map(|old| format!("renamed from {}", label(old))),
        ];
        let traits: String = traits.into_iter().flatten().map(|it| it + ", ").collect();
        let why = if self.is_shrunk { "" } else { FOR_BUDGET };
        format!("[{}: {traits}{} left out{why}]\n", self.name, self.extent(0))
    }

    /// How much it has from the byte `from` on.
    fn extent(&self, from: usize) -> String {
        let Section { text, kind, body } = self.section;
        if body == text.len() {
            return if kind == Kind::File {
                "its change".into()
            } else {
                count(lines::count(&text[from..]), "line")
            };
        }
        let signed = |sign| text[from.max(body)..].lines().filter(|line| line.starts_with(sign)).count();
        format!("+{} -{} lines", signed('+'), signed('-'))
    }

    fn whole(&self) -> &str {
        if self.is_shrunk && self.summary.len() < self.section.text.len() {
            &self.summary
        } else {
            self.section.text
        }
    }

    /// Whether it gives way to the product's own files where not all can be shown.
    fn is_aside(&self) -> bool {
        let path = self.section.path();
        self.section.kind == Kind::File
            && (is_test(path) || ASIDE_ENDINGS.iter().any(|ending| path.ends_with(ending)))
    }

    fn is_listed(&self, naming: Naming) -> bool {
        naming == Naming::Listed && self.section.kind == Kind::File
    }

    fn claim(&self, naming: Naming) -> Claim {
        let whole = self.whole().len();
        let least = match self.section.kind {
            Kind::Remark if whole <= MAX_PATH_BYTES => whole,
            _ if self.is_listed(naming) => self.name.len() + SEPARATOR.len(),
            _ => self.summary.len(),
        };
        Claim::new(least, whole, self.is_low).without_stub()
    }

    /// `None` if it is left to the list.
    fn fit(&self, naming: Naming, room: usize) -> Option<Cow<'_, str>> {
        if self.whole().len() <= room {
            return Some(self.whole().into());
        }
        let start = if self.is_shrunk { None } else { self.start(room) };
        start.map(Cow::Owned).or_else(|| (!self.is_listed(naming)).then(|| self.summary.as_str().into()))
    }

    /// Its first hunks or lines, if there is room for more than its header.
    fn start(&self, room: usize) -> Option<String> {
        let notice = |extent| format!("[{}: the remaining {extent} left out{FOR_BUDGET}]\n", self.name);
        let Section { text, kind, body } = self.section;
        let (mut kept, _) = lines::first(text, room.checked_sub(notice(self.extent(0)).len())?);
        let mut ending = String::new();
        if kept.len() < lines::count(text) {
            let is_title = |line: &str| line.starts_with("@@");
            let size = |lines: &[lines::Line]| lines.iter().map(|line| line.whole.len()).sum::<usize>();
            // The start of a hunk goes too, where that costs little or is only its title.
            if let Some(title) = kept.iter().rposition(|line| is_title(line.whole))
                && !is_title(&text[size(&kept)..])
                && (size(&kept[title..]) <= room / 4 || title + 1 == kept.len())
            {
                kept.truncate(title);
            }
            if size(&kept) <= if kind == Kind::File { body } else { 0 } {
                return None;
            }
            ending = notice(self.extent(size(&kept)));
        }
        Some(kept.iter().map(|line| &*line.shown).chain([&*ending]).collect())
    }
}

fn label(path: &str) -> String {
    one_line(&shorten(path, MAX_PATH_BYTES)).into_owned()
}
