//! Cutting the ranks into sections, and each section into blocks.
//!
//! Both are **parts**: the diagrams with one head, and any tail within a bound. They are cut by the
//! same rule with different limits, so a block never crosses from one section into the next.

use std::ops::Range;

use chomptb_reader::raw::Ranker;

/// What follows a part's head: `tail` rows of at most `bound` cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TailShape {
    pub tail: u32,
    pub bound: u32,
}

impl TailShape {
    #[inline]
    pub fn size(self, ranker: &Ranker) -> u64 {
        ranker.size(self.tail as usize, self.bound as usize)
    }
}

/// A section or a block.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// The rank of the head with nothing below it.
    pub first: u64,
    pub shape: TailShape,
    pub head_cells: u32,
}

impl Part {
    pub fn ranks(self, ranker: &Ranker) -> Range<u64> {
        self.first..self.first + self.shape.size(ranker)
    }

    pub fn head(self, ranker: &Ranker) -> Vec<u32> {
        let mut head = vec![0; ranker.rows() - self.shape.tail as usize];
        ranker.unrank(self.first, &mut head);
        head
    }

    /// Visits the bites in the head, the poison too: the row from 0, the cells that it keeps, and
    /// the rank that it leaves of the head alone. The tails, cut to that length, follow that rank.
    #[inline]
    pub fn for_each_bite(self, ranker: &Ranker, mut visit: impl FnMut(usize, u32, u64)) {
        let head = self.head(ranker);
        ranker.for_each_bite(&head, self.first, |row, keep, left| visit(row, keep as u32, left));
    }

    /// The ranks of the heads with one cell fewer. Once their parts are solved, so is every diagram
    /// that a move can lead to outside this part, as those parts waited in the same way.
    pub fn predecessors(self, ranker: &Ranker) -> impl Iterator<Item = u64> {
        let head = self.head(ranker);
        (0..head.len()).filter_map(move |row| {
            let k = ranker.rows() - row;
            let len = head[row] as usize;
            let is_corner = head.get(row + 1) != Some(&head[row]);
            is_corner.then(|| self.first - (ranker.step(k, len) - ranker.step(k, len - 1)))
        })
    }
}

/// The rule for cutting into parts of at most some size.
pub struct Cutter<'a> {
    ranker: &'a Ranker,
    /// For each number of tail rows, the largest bound whose diagrams fit in a part.
    pub fits: Vec<usize>,
}

impl<'a> Cutter<'a> {
    pub fn new(ranker: &'a Ranker, limit: u64) -> Self {
        let fitting = |k| (1..=ranker.cap(k)).take_while(|&b| ranker.size(k, b) <= limit).count();
        Self { ranker, fits: (0..=ranker.rows()).map(fitting).collect() }
    }

    /// The number of parts in the whole outline, without listing them.
    pub fn count(&self) -> u64 {
        // For each bound: the parts that the tails of `k` rows are cut into.
        let mut parts = vec![1u64];
        for (k, &fits) in self.fits.iter().enumerate().skip(1) {
            parts.resize(self.ranker.cap(k) + 1, parts[parts.len() - 1]);
            parts[..=fits].fill(1);
            (fits + 1..parts.len()).for_each(|bound| parts[bound] += parts[bound - 1]);
        }
        parts[parts.len() - 1]
    }

    /// The part that holds a rank.
    pub fn part_at(&self, rank: u64) -> Part {
        let mut k = self.ranker.rows();
        let mut first = 0;
        let mut head_cells = 0;
        let mut longest = u32::MAX;
        loop {
            let len = self.ranker.length_at(k, rank - first, Some(longest));
            if len <= self.fits[k] {
                let shape = TailShape { tail: k as u32, bound: longest.min(self.fits[k] as u32) };
                return Part { first, shape, head_cells };
            }
            first += self.ranker.step(k, len);
            longest = len as u32;
            k -= 1;
            head_cells += longest;
        }
    }

    /// Cuts the tails of a shape, as if they had no head above them.
    fn cut(&self, whole: TailShape) -> Parts {
        let ranker = self.ranker;
        let end = whole.size(self.ranker);
        let mut parts = Vec::new();
        let mut head = Vec::new();
        let mut head_cells = 0;
        let mut first = 0;
        // The longest that the row below a head can be.
        let room = |head: &[u32]| {
            let cap = ranker.cap(whole.tail as usize - head.len()) as u32;
            head.last().unwrap_or(&whole.bound).min(&cap).to_owned()
        };
        loop {
            let tail = whole.tail - head.len() as u32;
            let shape = TailShape { tail, bound: room(&head).min(self.fits[tail as usize] as u32) };
            parts.push(Part { first, shape, head_cells });
            first += shape.size(ranker);
            if first == end {
                return Parts::new(parts, end);
            }
            // The next head is the diagram after this part's last: the lowest row that has room
            // grows, and those below it go.
            let mut len = shape.bound;
            while len == room(&head) {
                len = head.pop().expect("only the last diagram has no room");
                head_cells -= len;
            }
            head.push(len + 1);
            head_cells += len + 1;
        }
    }
}

/// Parts in rank order, with an index that finds a rank's part in a few steps.
#[derive(Default)]
struct Parts {
    list: Vec<Part>,
    shift: u32,
    /// The part of each multiple of `1 << shift`.
    index: Vec<u32>,
}

impl Parts {
    fn new(mut list: Vec<Part>, ranks: u64) -> Self {
        list.shrink_to_fit();
        let shift = (ranks / list.len() as u64).ilog2();
        let part_of = |step: u64| list.partition_point(|part| part.first <= step << shift) - 1;
        let index = (0..=(ranks >> shift) + 1).map(|step| part_of(step) as u32).collect();
        Self { list, shift, index }
    }

    #[inline]
    fn locate(&self, rank: u64) -> usize {
        let step = (rank >> self.shift) as usize;
        let (first, last) = (self.index[step] as usize, self.index[step + 1] as usize);
        first + self.list[first + 1..last + 1].partition_point(|part| part.first <= rank)
    }
}

/// A block's section, and its number in that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub section: usize,
    pub block: usize,
}

/// All the sections and blocks of a job. Only the sections are listed: the blocks of one depend on
/// nothing but its shape, and a smaller bound's blocks start a larger one's.
pub struct Grid<'a> {
    pub ranker: &'a Ranker,
    sections: Parts,
    /// For each number of tail rows, the blocks of the largest section with so many.
    blocks: Vec<Parts>,
}

impl<'a> Grid<'a> {
    pub fn new(ranker: &'a Ranker, section_limit: u64, block_limit: u64) -> Self {
        let whole = TailShape { tail: ranker.rows() as u32, bound: u32::MAX };
        let sections = Cutter::new(ranker, section_limit.max(block_limit)).cut(whole);
        let mut largest = vec![None; ranker.rows() + 1];
        for section in &sections.list {
            let largest = &mut largest[section.shape.tail as usize];
            *largest = Some(section.shape).max(*largest);
        }
        let cutter = Cutter::new(ranker, block_limit);
        let cut =
            |shape: Option<TailShape>| shape.map(|shape| cutter.cut(shape)).unwrap_or_default();
        Self { ranker, sections, blocks: largest.into_iter().map(cut).collect() }
    }

    pub fn sections(&self) -> &[Part] {
        &self.sections.list
    }

    #[inline]
    pub fn section_of(&self, rank: u64) -> usize {
        self.sections.locate(rank)
    }

    #[inline]
    pub fn locate(&self, rank: u64) -> Slot {
        let section = self.section_of(rank);
        let Part { first, shape, .. } = self.sections.list[section];
        Slot { section, block: self.blocks[shape.tail as usize].locate(rank - first) }
    }

    /// The number of blocks in a section.
    pub fn blocks_in(&self, section: usize) -> usize {
        self.locate(self.sections.list[section].ranks(self.ranker).end - 1).block + 1
    }

    #[inline]
    pub fn block(&self, slot: Slot) -> Part {
        let section = self.sections.list[slot.section];
        let block = self.blocks[section.shape.tail as usize].list[slot.block];
        Part {
            first: section.first + block.first,
            shape: TailShape { bound: block.shape.bound.min(section.shape.bound), ..block.shape },
            head_cells: section.head_cells + block.head_cells,
        }
    }

    /// The ranks of the blocks that hold any of `ranks`.
    pub fn whole_blocks(&self, ranks: Range<u64>) -> Range<u64> {
        let block = |rank| self.block(self.locate(rank)).ranks(self.ranker);
        block(ranks.start).start..block(ranks.end - 1).end
    }

    /// The blocks that hold any of `ranks`, for each section in turn.
    pub fn slots(&self, ranks: Range<u64>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (first, last) = (self.locate(ranks.start), self.locate(ranks.end - 1));
        (first.section..=last.section).map(move |section| {
            let start = if section == first.section { first.block } else { 0 };
            let end =
                if section == last.section { last.block + 1 } else { self.blocks_in(section) };
            (section, start..end)
        })
    }
}
