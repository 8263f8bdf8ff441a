//! The three steps of an investigation.

use prompthost_sdk::FromArgument;

pub struct Step {
    pub number: usize,
    pub goal: &'static str,
    pub request: &'static str,
}

const STEPS: [(&str, &str); 3] = [
    (
        "gather context",
        "Do not settle on a cause yet.

1. **Impact.** What is failing, for whom and since when, and whether it is getting worse. Say whether \
the evidence fits the severity, or propose one.
2. **Timeline.** The events that the evidence shows, in order, with their times. Keep facts apart from \
guesses.
3. **Unknowns.** What to collect next, the most telling first, each with where to find it. Include \
what changed just before: deploys, configuration, traffic, dependencies.
4. **Right now.** Any safe, reversible action that would limit the damage, and the evidence to save \
before a restart destroys it.",
    ),
    (
        "find the cause",
        "Build on the evidence here and on what this conversation has established.

1. **Hypotheses.** Up to three, the most likely first. For each, quote the evidence for it and \
against it.
2. **Tests.** For each, the quickest read-only check that would confirm it or rule it out, and the \
result to expect.
3. **Chain of events.** For the leading one: the trigger, the weakness that it met, and how that led \
to each symptom. The loudest error is often an effect, so look for the first one.
4. **Confidence.** How sure you are, and what remains unexplained.",
    ),
    (
        "plan the remedy",
        "Start from the cause that this conversation has found. If none is confirmed, say which you assume.

1. **Mitigation.** The fastest safe way to restore service, as ordered steps, each with its risk and \
how to undo it. Mark any that could lose data.
2. **Verification.** The signals and values that show recovery, and how long to watch them.
3. **Repair.** The lasting fix, and any data or queued work that must be put right.
4. **Prevention.** A few concrete follow-ups that would stop this or detect it sooner. Blame no one.
5. **Status update.** Three plain sentences for the people affected.",
    ),
];

impl Step {
    /// Where this step stands in the chain, and how to go on.
    pub fn closing(&self) -> String {
        match STEPS.get(self.number) {
            Some((goal, _)) => format!(
                "End by reminding me of the next step, to {goal}: `investigate-incident` again, with step={}.",
                self.number + 1
            ),
            None => "This is the last step.".into(),
        }
    }
}

impl FromArgument for Step {
    fn parse(text: &str) -> Result<Self, String> {
        let find = |number: usize| {
            let (goal, request) = *STEPS.get(number.checked_sub(1)?)?;
            Some(Self { number, goal, request })
        };
        let rule = "a number from 1 to 3: 1 gathers context, 2 finds the cause, 3 plans the remedy";
        text.trim().parse().ok().and_then(find).ok_or_else(|| rule.into())
    }
}
