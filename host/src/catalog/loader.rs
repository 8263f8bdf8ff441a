//! Reconciles the catalog with what is on disk. Each pack loads by itself, so a slow one delays no other.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::{AbortHandle, Id, JoinError, JoinSet};
use tokio::time::{Instant, timeout_at};

use super::contents::{Contents, explain};
use super::load::{Load, Terms};
use super::sources::{self, Origin, Source, State};
use super::watcher::{Targets, Watcher};
use super::{Catalog, Pack, problem};
use crate::config::{Config, Setup};
use crate::contract::{Problem, Severity};
use crate::package::MAX_PACK_BYTES;
use crate::sandbox::{Cache, Lane, Sandbox};
use crate::{storage, workers};

/// How long the first list waits for the first load, as some clients never list again.
const LIST_WAIT: Duration = Duration::from_secs(10);
/// How long a prompt that has loaded waits for packs that might take its name.
const PROMPT_WAIT: Duration = Duration::from_secs(1);

/// A sandbox on the user's cache, unless that lies where packs are dropped: it holds native code.
pub fn open_sandbox(setup: &Setup, config: &Config) -> Arc<Sandbox> {
    let is_exposed = |cache: &&std::path::Path| {
        let cache = storage::resolve(cache);
        config.plugins.iter().chain(&setup.flags.plugins).any(|it| cache.starts_with(storage::resolve(it)))
    };
    Sandbox::new(Cache::open(setup.locations.cache.as_deref().filter(|cache| !is_exposed(cache))))
}

impl Catalog {
    /// Loads every pack once, however long that takes.
    pub async fn load(setup: &Setup, config: Config) -> Arc<Self> {
        let mut loader = Loader::new(setup.clone(), config);
        workers::run(async move {
            loader.reconcile().await;
            while let Some(outcome) = loader.jobs.join_next_with_id().await {
                loader.finish(outcome);
            }
            Arc::new(Self { is_settled: true, ..loader.catalog() })
        })
        .await
    }
}

/// The catalog of a running server, which follows the disk.
#[derive(Clone)]
pub struct LiveCatalog {
    pub versions: watch::Receiver<Arc<Catalog>>,
    started: Instant,
}

impl LiveCatalog {
    pub fn start(setup: &Setup, config: Config) -> Self {
        let loader = Loader::new(setup.clone(), config);
        let (sender, versions) = watch::channel(Arc::new(loader.catalog()));
        workers::spawn(loader.follow(sender));
        Self { versions, started: Instant::now() }
    }

    /// The newest catalog, once the first load is over or has taken too long.
    pub async fn current(&self) -> Arc<Catalog> {
        self.when(LIST_WAIT, |catalog| catalog.is_settled).await
    }

    /// Like [`Self::current`], but sooner if `prompt` has loaded.
    pub async fn for_prompt(&self, prompt: &str) -> Arc<Catalog> {
        self.when(PROMPT_WAIT, |catalog| catalog.is_settled).await;
        self.when(LIST_WAIT, |catalog| catalog.is_settled || catalog.get(prompt).is_some()).await
    }

    async fn when(&self, limit: Duration, holds: impl Fn(&Arc<Catalog>) -> bool) -> Arc<Catalog> {
        if !holds(&self.versions.borrow()) {
            let _ = timeout_at(self.started + limit, self.versions.clone().wait_for(holds)).await;
        }
        self.versions.borrow().clone()
    }
}

struct Loader {
    setup: Setup,
    config: Arc<Config>,
    sandbox: Arc<Sandbox>,
    slots: BTreeMap<(String, Origin), Slot>,
    problems: Vec<Problem>,
    jobs: JoinSet<Result<Contents, String>>,
    /// The problems that the log has told of and that are still there.
    logged: HashSet<String>,
}

struct Slot {
    source: Source,
    terms: Terms,
    lane: Arc<Lane>,
    contents: Option<Arc<Contents>>,
    failure: Option<String>,
    job: Option<AbortHandle>,
    needs_load: bool,
    /// Whether the source could have changed since its last load without that showing in its state.
    was_recent: bool,
}

impl Loader {
    fn new(setup: Setup, config: Config) -> Self {
        let (sandbox, config) = (open_sandbox(&setup, &config), Arc::new(config));
        let (slots, problems, jobs, logged) = Default::default();
        Self { setup, config, sandbox, slots, problems, jobs, logged }
    }

    async fn follow(mut self, catalogs: watch::Sender<Arc<Catalog>>) {
        let mut watcher = Watcher::start(self.reconcile().await);
        let mut is_settled = false;
        loop {
            while let Some(outcome) = self.jobs.try_join_next_with_id() {
                self.finish(outcome);
            }
            is_settled |= self.slots.values().all(|slot| slot.contents.is_some() || slot.failure.is_some());
            let mut catalog = Catalog { is_settled, ..self.catalog() };
            catalog.succeed(&catalogs.borrow());
            let catalog = Arc::new(catalog);
            catalogs.send_replace(catalog.clone());
            self.log_new_problems(&catalog);
            drop(catalog);
            tokio::select! {
                Some(outcome) = self.jobs.join_next_with_id() => self.finish(outcome),
                () = watcher.changed() => {
                    let refusal = self.reload_config().await;
                    watcher.aim(self.reconcile().await);
                    self.problems.extend(refusal);
                }
            }
        }
    }

    async fn reload_config(&mut self) -> Option<Problem> {
        let (setup, old) = (self.setup.clone(), self.config.clone());
        match workers::blocking(move || old.reloaded(&setup)).await {
            Ok(None) => None,
            Ok(Some(config)) => {
                tracing::info!("the config was reloaded");
                self.config = Arc::new(config);
                None
            }
            Err(error) => {
                Some(problem(Severity::Error, None, format!("{error:#}; the old config stays in force")))
            }
        }
    }

    async fn reconcile(&mut self) -> Targets {
        let (setup, config) = (self.setup.clone(), self.config.clone());
        let found = workers::blocking(move || sources::discover(&setup, &config)).await;
        let mut old = std::mem::take(&mut self.slots);
        for source in found.sources {
            let (key, terms) = ((source.name.clone(), source.origin.clone()), source.terms(&self.config));
            let slot = match old.remove(&key) {
                Some(slot) => slot.updated(source, terms),
                None => {
                    let (lane, contents, failure, job) = Default::default();
                    Slot { source, terms, lane, contents, failure, job, needs_load: true, was_recent: false }
                }
            };
            self.slots.entry(key).or_insert(slot).start(&self.sandbox, &mut self.jobs);
        }
        old.into_values().filter_map(|slot| slot.job).for_each(|job| job.abort());
        self.problems = found.problems;
        found.targets
    }

    fn finish(&mut self, outcome: Result<(Id, Result<Contents, String>), JoinError>) {
        let (id, loaded) =
            outcome.unwrap_or_else(|error| (error.id(), Err(format!("loading it failed: {error}"))));
        let is_owner = |slot: &&mut Slot| slot.job.as_ref().is_some_and(|job| job.id() == id);
        let Some(slot) = self.slots.values_mut().find(is_owner) else { return };
        (slot.job, slot.failure) = (None, loaded.as_ref().err().cloned());
        let last_good = slot.contents.take().filter(|contents| contents.satisfies(&slot.terms.pins));
        slot.contents = loaded.ok().map(Arc::new).or(last_good);
        slot.start(&self.sandbox, &mut self.jobs);
    }

    fn catalog(&self) -> Catalog {
        let packs = self.slots.values().map(|Slot { source, lane, contents, failure, .. }| {
            Arc::new(Pack::new(source, &self.config, lane.clone(), contents.clone(), failure.clone()))
        });
        Catalog::new(self.config.clone(), packs.collect(), self.problems.clone())
    }

    fn log_new_problems(&mut self, catalog: &Catalog) {
        let mut current: Vec<_> = catalog.problems.iter().map(explain).collect();
        if !catalog.config.trust.waiting.is_empty() {
            current.push(
                "the config's grants are new or have changed; review them with `prompthost trust`".into(),
            );
        }
        for Pack { name, origin, contents, failure, .. } in catalog.packs.iter().map(|pack| &**pack) {
            let state = if contents.is_some() { "keeps its last good version" } else { "is not loaded" };
            current.extend(
                failure.iter().map(|failure| format!("the pack `{name}` ({origin}) {state}: {failure}")),
            );
            let problems = contents.iter().flat_map(|contents| &contents.problems);
            let errors = problems.filter(|problem| problem.severity == Severity::Error);
            current.extend(errors.map(|problem| format!("in the pack `{name}`: {}", explain(problem))));
        }
        for line in current.iter().filter(|line| !self.logged.contains(*line)) {
            tracing::warn!("{}", crate::text::one_line(line));
        }
        self.logged = current.into_iter().collect();
    }
}

impl Slot {
    fn updated(mut self, source: Source, terms: Terms) -> Self {
        let is_same = terms == self.terms
            && match (&source.state, &self.source.state) {
                (State::Builtin, State::Builtin) => true,
                (State::File(new), State::File(old)) => new == old,
                (State::Folder(new), State::Folder(old)) => new.scan == old.scan,
                (State::Unusable(new), State::Unusable(old)) => new == old,
                _ => false,
            };
        // Compiling a file that has been replaced could take minutes, for nothing.
        if let Some(job) = self.job.take_if(|_| !is_same && matches!(source.origin, Origin::File(_))) {
            job.abort();
        }
        Self { needs_load: self.needs_load || self.was_recent || !is_same, source, terms, ..self }
    }

    fn start(&mut self, sandbox: &Arc<Sandbox>, jobs: &mut JoinSet<Result<Contents, String>>) {
        if self.job.is_some() || !std::mem::take(&mut self.needs_load) {
            return;
        }
        let Source { origin, state, .. } = self.source.clone();
        self.was_recent = match &state {
            State::File(stamp) => stamp.is_recent(),
            State::Folder(survey) => survey.scan.files.iter().any(|file| file.stamp.is_recent()),
            _ => false,
        };
        let (terms, previous) = (self.terms.clone(), self.contents.clone());
        let load = Load { sandbox: sandbox.clone(), terms, place: origin.to_string(), previous };
        self.job = Some(jobs.spawn(async move {
            match (state, origin) {
                (State::Unusable(why), _) => Err(why),
                (State::Folder(survey), _) => load.folder(survey).await,
                (_, Origin::File(path)) => {
                    let bytes = workers::blocking(move || storage::read(&path, MAX_PACK_BYTES)).await;
                    load.package(bytes.map_err(|error| format!("it cannot be read: {error}"))?).await
                }
                _ => load.builtin().await,
            }
        }));
    }
}
