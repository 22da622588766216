//! Games in which the recursion finds the summary of a diagram's bites, but that is not all: the
//! diagram has a weight, or moves that are no bites. Each is then finished on its own.

use chomptb_reader::Game;
use chomptb_reader::raw::{FILLER, Ranker};

use super::followers::{Followers, ReadBack};
use super::grid::Part;
use super::kernel::{BlockSolver, Finished};
use super::pull::Sources;
use super::recursion::{OVERRUN, Recursion};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Number, Run};
use crate::vector::{make_room, vectorised};

/// The number of a diagram whose value lies past the windows that have been tried.
const UNSOLVED: i64 = i64::MAX;

pub struct Stepwise<'a, S> {
    job: &'a Job<'a, Ranker>,
    recursion: Recursion<'a, S>,
    cells: Vec<S>,
    /// The weight and the number of each of the block's diagrams.
    weights: Vec<i64>,
    values: Vec<i64>,
    read_back: ReadBack,
}

impl<'a, S: Number> Stepwise<'a, S> {
    pub fn new(job: &'a Job<Ranker>) -> Self {
        Self {
            job,
            recursion: Recursion::new(job),
            cells: Vec::new(),
            weights: Vec::new(),
            values: Vec::new(),
            read_back: ReadBack::default(),
        }
    }

    fn block(&mut self, game: &dyn Game, block: Part, finished: Finished) -> Result<()> {
        let ranker = self.job.ranker;
        let size = block.shape.size(ranker) as usize;
        let sources = Sources::of(self.job, &[block], finished.cache);
        let mut rows = vec![0; ranker.rows()];
        ranker.unrank(block.first, &mut rows);
        self.weights.clear();
        for _ in 0..size {
            self.weights.push(game.weight(&rows));
            ranker.next(&mut rows);
        }
        self.values.clear();
        self.values.resize(size, UNSOLVED);
        make_room(&mut self.cells, size + OVERRUN, S::NONE);

        // Grundy values take a pass for each window of numbers, and other kinds just one.
        let mut floor = 0;
        loop {
            vectorised(
                #[inline(always)]
                || self.pull(game, block, &sources, floor),
            );
            self.finish(game, block, finished, floor)?;
            if !self.values.contains(&UNSOLVED) {
                finished.put(Run::of_numbers(self.job.rule().form, block.first, &self.values));
                return Ok(());
            }
            floor += S::WINDOW;
        }
    }

    /// Gives each tail the summary of the bites in the head.
    #[inline(always)]
    fn pull(&mut self, game: &dyn Game, block: Part, sources: &Sources, floor: i64) {
        let ranker = self.job.ranker;
        let mut head = vec![0; ranker.rows() - block.shape.tail as usize];
        let mut numbers = Vec::new();
        self.cells[0] = S::NONE;
        for step in sources.by_bound(ranker, block.shape) {
            for source in step.sources {
                // What a bite leaves weighs as much as our diagram with that tail, but for its
                // head.
                ranker.unrank(source.run.places.start + source.from, &mut head);
                let shift = game.weight(&head) - self.weights[0] - floor;
                source.run.copy_numbers(source.from..source.from + step.size as u64, &mut numbers);
                for ((cell, number), weight) in
                    self.cells.iter_mut().zip(&numbers).zip(&self.weights)
                {
                    *cell = cell.join(S::of(number + (weight + shift)));
                }
            }
            step.widen(&mut self.cells);
        }
    }

    /// Runs the recursion, which hands over each diagram's summary in order of rank.
    fn finish(
        &mut self,
        game: &dyn Game,
        block: Part,
        finished: Finished,
        floor: i64,
    ) -> Result<()> {
        let ranker = self.job.ranker;
        let mut followers = Followers::new(game, finished, &mut self.read_back);
        let mut rows = vec![0; ranker.rows()];
        ranker.unrank(block.first, &mut rows);
        let mut at = 0;
        let mut result = Ok(());
        let mut step = |bites: S| -> Result<S> {
            let (earlier, [value, ..]) = self.values.split_at_mut(at) else { return Ok(S::NONE) };
            let is_position = game.is_position(&rows);
            if !is_position {
                *value = FILLER;
            } else if *value == UNSOLVED {
                let others = followers.of_deletions(&rows, block.first + at as u64, earlier)?;
                let found = bites.join(S::of_all(others.iter().map(|n| n - floor))).number();
                if found < S::WINDOW {
                    *value = self.weights[at] + floor + found;
                }
            }
            let own = if is_position { S::of(*value + self.weights[at] - floor) } else { S::NONE };
            ranker.next(&mut rows);
            at += 1;
            Ok(own)
        };
        let mut settle = |bites: S| match result.is_ok().then(|| step(bites)) {
            Some(Ok(own)) => own,
            Some(Err(error)) => {
                result = Err(error);
                S::NONE
            }
            None => S::NONE,
        };
        let settle: &mut dyn FnMut(S) -> S = &mut settle;
        self.recursion.solve_with(block.shape, &mut self.cells, finished.monitor, settle)?;
        result
    }
}

impl<S: Number> BlockSolver for Stepwise<'_, S> {
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        self.job.rules.with_game(|game| self.block(game, blocks[0], finished))
    }
}
