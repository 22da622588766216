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

pub struct Alone;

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
    pub fn leads(&self) -> bool {
        self.index() == 0
    }

    /// Gives every process what each passed.
    pub fn exchange<T: Serialize + DeserializeOwned>(&self, mine: T) -> Result<Vec<T>> {
        self.gather(Ok(mine))
    }

    /// Shares results, so that all processes go on or all stop. Of those that failed, the first
    /// keeps its error, and every other process gets [`Error::Peer`].
    pub fn gather<T: Serialize + DeserializeOwned, E: From<Error>>(
        &self,
        mine: Result<T, E>,
    ) -> Result<Vec<T>, E> {
        let message = postcard::to_stdvec(&mine.as_ref().ok()).expect("messages are plain data");
        let mut all = Vec::new();
        for (process, message) in self.share(&message).iter().enumerate() {
            match postcard::from_bytes(message) {
                Ok(Some(value)) => all.push(value),
                _ if process == self.index() => return mine.and(Err(Error::Peer.into())),
                _ => return Err(Error::Peer.into()),
            }
        }
        Ok(all)
    }

    /// As `gather`, for a result that stays with its process.
    pub fn agree<T, E: From<Error>>(&self, mine: Result<T, E>) -> Result<T, E> {
        match mine {
            Ok(value) => self.gather(Ok(())).map(|_| value),
            Err(error) => Err(self.gather::<(), E>(Err(error)).err().unwrap_or(Error::Peer.into())),
        }
    }

    /// Has the leader alone do some work, and gives every process the result.
    pub fn follow<T: Serialize + DeserializeOwned, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let mine = self.leads().then(work).transpose();
        self.gather(mine)?.swap_remove(0).ok_or(Error::Peer.into())
    }
}
