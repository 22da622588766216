//! The processes that share a run. One machine is a team of one.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Processes that see the same directory. All its calls come from the thread that began the run.
pub trait Team {
    /// This process's number, from 0. Process 0 leads.
    fn index(&self) -> usize;

    /// The number of processes.
    fn size(&self) -> usize;

    /// Waits for every process to call it, and gives each of them what all passed, in order.
    fn share(&self, mine: &[u8]) -> Vec<Vec<u8>>;
}

pub(crate) struct Alone;

impl Team for Alone {
    fn index(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn share(&self, mine: &[u8]) -> Vec<Vec<u8>> {
        vec![mine.to_vec()]
    }
}

impl dyn Team + '_ {
    pub(crate) fn leads(&self) -> bool {
        self.index() == 0
    }

    /// Shares results, so that all processes go on or all stop. Of those that failed, the first
    /// keeps its error, and every other process gets [`Error::Peer`].
    pub(crate) fn gather<T: Serialize + DeserializeOwned>(
        &self,
        mine: Result<T>,
    ) -> Result<Vec<T>> {
        let message = postcard::to_stdvec(&mine.as_ref().ok()).expect("messages are plain data");
        let mut all = Vec::new();
        for (process, message) in self.share(&message).iter().enumerate() {
            match postcard::from_bytes(message) {
                Ok(Some(value)) => all.push(value),
                _ if process == self.index() => return mine.and(Err(Error::Peer)),
                _ => return Err(Error::Peer),
            }
        }
        Ok(all)
    }

    /// As [`gather`](Self::gather), for a result that stays with its process.
    pub(crate) fn agree<T>(&self, mine: Result<T>) -> Result<T> {
        match mine {
            Ok(value) => self.gather(Ok(())).map(|_| value),
            Err(error) => Err(self.gather::<()>(Err(error)).err().unwrap_or(Error::Peer)),
        }
    }

    /// Has the leader alone do some work, and gives every process the result.
    pub(crate) fn follow<T: Serialize + DeserializeOwned>(
        &self,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let mine = self.leads().then(work).transpose();
        self.gather(mine)?.swap_remove(0).ok_or(Error::Peer)
    }
}
