//! Scores: the least, over the moves, of the weight eaten less the follower's score.
//!
//! The weight eaten is the diagram's less the follower's. So the best move is to the follower
//! whose score and weight have the greatest sum.

pub fn value(followers: &[i64], weight: i64) -> i64 {
    followers.iter().max().map_or(0, |best| weight - best)
}
