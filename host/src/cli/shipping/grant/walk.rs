//! Goes through what a pack asks for: with questions on a terminal, and otherwise with commands.

use super::options::Options;
use super::{PROJECT, apply, queries, report};
use crate::capabilities::Capability;
use crate::catalog::Pack;
use crate::cli::shipping::{command_line, shell_word, tell};
use crate::cli::{inspect, terminal};
use crate::config::{Config, Setup};
use crate::contract::{Need, ProposedQuery};
use crate::text::quote;

/// A need that is not met, or not with all of its queries.
struct Wish<'a> {
    kind: Capability,
    need: &'a Need,
    is_granted: bool,
    queries: Vec<&'a ProposedQuery>,
}

/// Shows the pack's needs beside its grants, and offers what is missing.
pub fn offer(setup: &Setup, config: &Config, pack: &Pack) -> anyhow::Result<()> {
    let Some(contents) = &pack.contents else { return Ok(()) };
    let grants = &*pack.tenant.grants;
    // Without grants, the report warns of what the pack could do with all that it asks for.
    let needs = inspect::needs_report(contents, Some(grants).filter(|grants| !grants.all().is_empty()));
    terminal::print(format!("The pack {}:\n{needs}", quote(&pack.name)))?;
    let wishes = contents.needs().into_iter().filter_map(|need| {
        let (kind, is_granted) = (Capability::of(need)?, grants.covers(need));
        let is_database = kind == Capability::Database;
        let queries = if is_database { queries::waiting(config, pack, &need.label) } else { Vec::new() };
        (!is_granted || !queries.is_empty()).then_some(Wish { kind, need, is_granted, queries })
    });
    if !terminal::is_interactive() {
        let commands: String = wishes.map(|wish| format!("\n  {}", wish.command(setup, pack))).collect();
        if !commands.is_empty() {
            terminal::print(format!("\nNothing was granted. To grant what you agree to:{commands}"))?;
        }
        return Ok(());
    }
    let mut changed = None;
    for wish in wishes {
        while let Some(options) = wish.ask(pack)? {
            match apply(setup, pack, wish.kind, &wish.need.label, &options) {
                Ok(config) => {
                    changed = Some(config);
                    break;
                }
                Err(error) => tell(format!("error: {error:#}")),
            }
        }
    }
    changed.map_or(Ok(()), |config| report(setup, &config, pack))
}

impl Wish<'_> {
    fn command(&self, setup: &Setup, pack: &Pack) -> String {
        // The pack chose its label, which must not pass for a flag.
        let label =
            if self.need.label.starts_with('-') { "LABEL".into() } else { shell_word(&self.need.label) };
        let rest = match self.kind {
            Capability::Files if label == PROJECT => String::new(),
            Capability::Files => format!(" {label} --path DIR"),
            Capability::Database if self.is_granted => format!(" {label} --queries"),
            Capability::Database if self.queries.is_empty() => format!(" {label} --url URL --tables TABLE,…"),
            Capability::Database => format!(" {label} --url URL --queries"),
            Capability::Http => format!(" {label} --base URL"),
            Capability::Git | Capability::Sampling => String::new(),
        };
        command_line(setup, &format!("grant {} {}{rest}", shell_word(&pack.name), self.kind.name()))
    }

    /// What the person grants, if anything.
    fn ask(&self, pack: &Pack) -> anyhow::Result<Option<Options>> {
        let mut options = Options::default();
        if !self.is_granted {
            let (pack, what) = (quote(&pack.name), self.kind.describe(&self.need.label));
            let reason = if self.need.reason.is_empty() { "it gives no reason" } else { &self.need.reason };
            tell(format!("\n{pack} asks for {what}: {reason}"));
            if !terminal::confirm("Grant it?")? {
                return Ok(None);
            }
            self.ask_details(&mut options)?;
        }
        if !self.queries.is_empty() {
            tell(format!(
                "It proposes these queries for {}:\n{}",
                quote(&self.need.label),
                queries::listing(&self.queries)
            ));
            if terminal::confirm("Let it run them?")? {
                options.queries = Some(self.queries.iter().map(|query| query.name.clone()).collect());
            }
        }
        Ok((!self.is_granted || options.queries.is_some()).then_some(options))
    }

    fn ask_details(&self, options: &mut Options) -> anyhow::Result<()> {
        let answer =
            |question| terminal::ask(question).map(|text| Some(text).filter(|text| !text.is_empty()));
        let words = |question| {
            let text = terminal::ask(question)?;
            anyhow::Ok(
                text.split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect::<Vec<_>>(),
            )
        };
        match self.kind {
            Capability::Files if self.need.label != PROJECT => {
                options.path = answer("Which folder?")?.map(Into::into)
            }
            Capability::Database => {
                let location = answer("Its URL (sqlite:FILE or postgres://…), or $VARIABLE:")?;
                options.url_env = location.as_deref().and_then(|it| it.strip_prefix('$')).map(Into::into);
                options.url = location.filter(|_| options.url_env.is_none());
                options.schema = words("Tables whose columns it may see (* for all, Enter for none):")?;
                options.tables = words("Tables whose rows it may read (* for all, Enter for none):")?;
            }
            Capability::Http => {
                options.base = answer("The URL below which it may GET:")?;
                options.header_env = words("Secret headers, as HEADER=VARIABLE (Enter for none):")?;
            }
            _ => {}
        }
        Ok(())
    }
}
