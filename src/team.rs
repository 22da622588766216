//! The processes that share a run. One machine is a team of one.

use crate::error::{Error, Result};

/// Processes that see the same directory. All its calls come from the thread that began the run.
pub trait Team {
    /// This process's number, from 0. Process 0 leads.
    fn index(&self) -> usize;

    /// The number of processes.
    fn size(&self) -> usize;

    /// Waits for every process to call it, and gives each of them what all passed, in order.
    fn share(&self, mine: &[u64]) -> Vec<Vec<u64>>;
}

pub(crate) struct Alone;

impl Team for Alone {
    fn index(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn share(&self, mine: &[u64]) -> Vec<Vec<u64>> {
        vec![mine.to_vec()]
    }
}

impl dyn Team + '_ {
    pub(crate) fn leads(&self) -> bool {
        self.index() == 0
    }

    /// Shares results, so that all processes go on or all stop. Of those that failed, the first
    /// keeps its error, and every other process gets [`Error::Peer`].
    pub(crate) fn gather(&self, mine: Result<Vec<u64>>) -> Result<Vec<Vec<u64>>> {
        let mut message = mine.as_deref().unwrap_or_default().to_vec();
        message.push(mine.is_ok().into());
        let mut all = self.share(&message);
        match all.iter_mut().position(|message| message.pop() == Some(0)) {
            None => Ok(all),
            Some(first) if first == self.index() => mine.map(|_| all),
            Some(_) => Err(Error::Peer),
        }
    }

    /// As [`gather`](Self::gather), for a result that stays with its process.
    pub(crate) fn agree<T>(&self, mine: Result<T>) -> Result<T> {
        match mine {
            Ok(value) => self.gather(Ok(Vec::new())).map(|_| value),
            Err(error) => Err(self.gather(Err(error)).err().unwrap_or(Error::Peer)),
        }
    }
}
