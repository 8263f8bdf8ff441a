//! What a row aims for, and whether a run got there.

use std::collections::BTreeMap;
use std::fmt;

use super::servers::Server;
use crate::report::BLANK;
use crate::samples::rounded;

/// Each server's median, where less is better.
type Costs = BTreeMap<Server, f64>;

#[derive(Clone, Copy)]
pub enum Goal {
    HalfAboveFloor,
    TwiceBestPeer,
    TimesTypeScript(f64),
    UnderASecond,
}

impl Goal {
    /// The ratios of `server`, and whether it meets the goal. `field` is who runs when nothing is filtered.
    pub fn verdict(self, server: Server, costs: &Costs, field: &[Server]) -> String {
        let Some(&ours) = costs.get(&server) else { return BLANK.into() };
        let peers = costs.iter().filter(|(server, _)| server.is_peer());
        let best = peers.map(|(peer, cost)| (*peer, *cost)).min_by(|left, right| left.1.total_cmp(&right.1));
        let all_ran = field.iter().all(|server| !server.is_peer() || costs.contains_key(server));
        let ratio = |(peer, cost): (Server, f64)| format!("{}× {}", rounded(cost / ours), peer.title());

        let mut ratios: Vec<String> = best.map(ratio).into_iter().collect();
        let is_met = match self {
            Self::HalfAboveFloor => best.zip(costs.get(&Server::Echo)).and_then(|((_, best), floor)| {
                let (theirs, ours) = (best - floor, ours - floor);
                if theirs > 0.0 && ours > 0.0 {
                    ratios.push(format!("{}× above the floor", rounded(theirs / ours)));
                }
                all_ran.then_some(ours <= theirs / 2.0)
            }),
            Self::TwiceBestPeer => best.filter(|_| all_ran).map(|(_, best)| best / ours >= 2.0),
            Self::TimesTypeScript(times) => costs.get(&Server::TypeScript).map(|&theirs| {
                ratios.push(ratio((Server::TypeScript, theirs)));
                theirs / ours >= times
            }),
            Self::UnderASecond => Some(ours < 1.0),
        };
        ratios.dedup();
        ratios.extend(is_met.map(|is_met| if is_met { "met" } else { "**missed**" }.to_owned()));
        if ratios.is_empty() { BLANK.into() } else { ratios.join(", ") }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HalfAboveFloor => write!(out, "2× the best peer, above the floor"),
            Self::TwiceBestPeer => write!(out, "2× the best peer"),
            Self::TimesTypeScript(times) => write!(out, "{times}× the TS SDK"),
            Self::UnderASecond => write!(out, "under 1 s"),
        }
    }
}
