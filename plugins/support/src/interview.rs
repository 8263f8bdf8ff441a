//! `interview`: assistant turns that are written in advance set the tone and the pace.

use prompthost_sdk::{Choice, Reply, prompt};

#[derive(Clone, Copy, Choice)]
pub enum Level {
    Junior,
    Mid,
    Senior,
}

/// Practise a job interview, one question at a time.
#[prompt(title = "Practise an interview", example(role = "support engineer"))]
pub fn interview(
    /// The job, such as support engineer
    role: String,
    /// How experienced the candidate is: junior, mid or senior
    #[arg(default = Level::Mid)]
    level: Level,
    /// What to concentrate on, such as handling escalations
    topic: Option<String>,
) -> Reply {
    let expectation = match level {
        Level::Junior => "the fundamentals, and how you go about something new",
        Level::Mid => "how you solve real problems on your own",
        Level::Senior => "trade-offs, judgement when the facts are unclear, and how you help others",
    };
    let wish = match topic {
        Some(topic) => format!("Yes: {topic}."),
        None => "No, cover what matters most in the job.".into(),
    };
    Reply::new()
        .describe(format!("Interview for {role}, {level}"))
        .user(format!("Interview me for this job, at {level} level: {role}."))
        .assistant(format!(
            "Welcome. I'll ask five questions, one at a time, and follow up where an answer is vague. At this \
             level I'm looking for {expectation}. Is there anything that you want to concentrate on?"
        ))
        .user(wish)
        .assistant(
            "Understood. I'll give no hints and no verdicts along the way. After the last question I'll tell \
             you what was strong, what was missing, and what to practise. Ready?",
        )
        .user("Ready. Ask the first question.")
}
