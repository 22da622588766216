//! Reading a table in rank order.

use std::ops::Range;

use super::Table;
use crate::format::codec::to_signed;
use crate::{Error, Kind, Position, Rank, Result};

impl Table {
    /// The ranks of the P-positions in the table's own box, rising. An outcome table yields them
    /// without visiting other ranks, and a score table has none. The first error is the last item.
    pub fn p_ranks(&self) -> impl Iterator<Item = Result<Rank>> + Send + '_ {
        let (mut page, mut ranks, mut next) = (0, Vec::new(), 0);
        std::iter::from_fn(move || {
            while next == ranks.len() {
                if page >= self.page_count() {
                    return None;
                }
                ranks.clear();
                next = 0;
                if let Err(error) = self.p_ranks_in_page(page, &mut ranks) {
                    (page, next) = (u64::MAX, ranks.len());
                    return Some(Err(error));
                }
                page += 1;
            }
            next += 1;
            Some(Ok(Rank(ranks[next - 1])))
        })
    }

    /// The P-positions, as [`Table::p_ranks`] finds them.
    pub fn p_positions(&self) -> impl Iterator<Item = Result<Position>> + Send + '_ {
        let mut rows = vec![0; self.info().size.rows() as usize];
        self.p_ranks().map(move |rank| {
            self.ranker().unrank(rank?.0, &mut rows);
            Ok(Position::from_sorted(&rows))
        })
    }

    /// Checks every byte of the file against its checksum, and that every page decodes.
    ///
    /// # Errors
    /// [`Error::Damaged`], naming the first fault.
    pub fn verify(&self) -> Result<()> {
        self.verify_total(self.verify_pages(0..self.page_count())?)
    }

    /// The part of [`Table::verify`] for some pages. It gives the number of their P-positions.
    #[doc(hidden)]
    pub fn verify_pages(&self, pages: Range<u64>) -> Result<u64> {
        let (mut ranks, mut count) = (Vec::new(), 0);
        for page in pages {
            ranks.clear();
            self.p_ranks_in_page(page, &mut ranks)?;
            count += ranks.len() as u64;
        }
        Ok(count)
    }

    /// The rest of [`Table::verify`], given the number of P-positions in all the pages.
    #[doc(hidden)]
    pub fn verify_total(&self, found: u64) -> Result<()> {
        let stated = self.info().p_positions;
        let fault = if !self.pages.fill_body() {
            "it has bytes outside its pages".into()
        } else if found != stated {
            format!("it holds {found} P-positions, and its header says {stated}")
        } else {
            return Ok(());
        };
        Err(Error::damaged(self.file(), fault))
    }

    /// The number of pages.
    #[doc(hidden)]
    pub fn page_count(&self) -> u64 {
        self.pages.header.pages()
    }

    /// The ranks that a page covers.
    #[doc(hidden)]
    pub fn page_ranks(&self, page: u64) -> Range<u64> {
        let bits = self.pages.header.page_bits;
        page << bits..((page + 1) << bits).min(self.info().size.count())
    }

    /// The page that covers a rank.
    #[doc(hidden)]
    pub fn page_of(&self, rank: u64) -> u64 {
        rank >> self.pages.header.page_bits
    }

    /// Appends the ranks of a page's P-positions.
    #[doc(hidden)]
    pub fn p_ranks_in_page(&self, page: u64, out: &mut Vec<u64>) -> Result<()> {
        let (kind, start) = (self.info().kind, out.len());
        self.pages.decode(page, out).map_err(|damage| self.pages.error(damage))?;
        if kind != Kind::Outcome {
            let mut kept = start;
            for (at, rank) in (start..).zip(self.page_ranks(page)) {
                if kind.is_p(out[at] as i64) {
                    out[kept] = rank;
                    kept += 1;
                }
            }
            out.truncate(kept);
        }
        Ok(())
    }

    /// Appends the number stored at each rank of a page; outcomes are 0 for P and 1 for N.
    #[doc(hidden)]
    pub fn stored_in_page(&self, page: u64, out: &mut Vec<i64>) -> Result<()> {
        let (kind, ranks, mut decoded) = (self.info().kind, self.page_ranks(page), Vec::new());
        self.pages.decode(page, &mut decoded).map_err(|damage| self.pages.error(damage))?;
        if kind == Kind::Outcome {
            let start = out.len();
            out.resize(start + (ranks.end - ranks.start) as usize, 1);
            decoded.iter().for_each(|rank| out[start + (rank - ranks.start) as usize] = 0);
        } else {
            out.extend(decoded.iter().map(|&stored| to_signed(kind, stored)));
        }
        Ok(())
    }
}
