//! A team whose processes are threads. The main crate's tests use it too.

use std::sync::{Barrier, Mutex};

use chomptb_engine::Team;

struct Member<'a> {
    index: usize,
    messages: &'a Mutex<Vec<Vec<u8>>>,
    barrier: &'a Barrier,
}

impl Team for Member<'_> {
    fn index(&self) -> usize {
        self.index
    }

    fn size(&self) -> usize {
        self.messages.lock().unwrap().len()
    }

    fn share(&self, mine: &[u8]) -> Vec<Vec<u8>> {
        self.messages.lock().unwrap()[self.index] = mine.to_vec();
        self.barrier.wait();
        let all = self.messages.lock().unwrap().clone();
        self.barrier.wait();
        all
    }
}

/// Has each member of a team of this size do the work, and gives their results in order.
pub fn in_team<T: Send>(size: usize, work: impl Fn(&dyn Team) -> T + Sync) -> Vec<T> {
    let messages = &Mutex::new(vec![Vec::new(); size]);
    let barrier = &Barrier::new(size);
    let run = &|index| work(&Member { index, messages, barrier });
    std::thread::scope(|scope| {
        let members: Vec<_> = (0..size).map(|index| scope.spawn(move || run(index))).collect();
        members.into_iter().map(|member| member.join().unwrap()).collect()
    })
}
