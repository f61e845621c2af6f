//! The nodes that are due, by rank and then by when they were queued.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Id;
use crate::error::Result;

/// The rank in the high half, and the place in `arrivals` in the low half.
type Key = u64;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Queued,
    /// In this commit.
    Ran,
    /// It ran in this commit, and waits for the next.
    Deferred,
}

/// Has room for every node at all times, so that a commit allocates nothing.
#[derive(Default)]
pub struct Queue {
    /// Nodes mostly arrive in the order that they run in, and then need no heap.
    in_order: Vec<Key>,
    /// How many of those have run.
    taken: usize,
    out_of_order: BinaryHeap<Reverse<Key>>,
    arrivals: Vec<Id>,
    deferred: Vec<Id>,
    states: Vec<State>,
}

impl Queue {
    pub fn reserve(&mut self, nodes: usize) -> Result {
        self.in_order.try_reserve(nodes - self.in_order.len())?;
        self.out_of_order.try_reserve(nodes - self.out_of_order.len())?;
        self.arrivals.try_reserve(nodes - self.arrivals.len())?;
        self.deferred.try_reserve(nodes)?;
        self.states.try_reserve(1)?;
        self.states.resize(nodes, State::Idle);
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, node: Id, rank: impl FnOnce(Id) -> u32) {
        let state = &mut self.states[node as usize];
        match std::mem::replace(state, State::Queued) {
            State::Queued => {}
            State::Idle => {
                let key = Key::from(rank(node)) << 32 | self.arrivals.len() as Key;
                self.arrivals.push(node);
                match self.in_order.last() {
                    Some(&last) if last > key && self.taken < self.in_order.len() => {
                        self.out_of_order.push(Reverse(key))
                    }
                    _ => self.in_order.push(key),
                }
            }
            earlier => {
                *state = State::Deferred;
                self.deferred.extend((earlier == State::Ran).then_some(node));
            }
        }
    }

    /// The next node, if it is `wanted`.
    #[inline(always)]
    pub fn pop_if(&mut self, wanted: impl FnOnce(Id) -> bool) -> Option<Id> {
        let first = self.in_order.get(self.taken).copied().unwrap_or(Key::MAX);
        let key = self.out_of_order.peek().map_or(first, |key| key.0.min(first));
        let node = *self.arrivals.get(key as u32 as usize).filter(|&&node| wanted(node))?;
        if key == first {
            self.taken += 1;
        } else {
            self.out_of_order.pop();
        }
        self.states[node as usize] = State::Ran;
        Some(node)
    }

    /// Gives the waiting nodes their new ranks. They keep their places in the order of arrival.
    pub fn rekey(&mut self, rank: impl Fn(Id) -> u32) {
        self.in_order.extend(self.out_of_order.drain().map(|key| key.0));
        for key in &mut self.in_order[self.taken..] {
            *key = Key::from(rank(self.arrivals[*key as u32 as usize])) << 32 | Key::from(*key as u32);
        }
        self.in_order[self.taken..].sort_unstable();
    }

    /// Drops whatever a failure left waiting, and queues the deferred nodes for the next commit.
    pub fn end_commit(&mut self, rank: impl Fn(Id) -> u32) {
        self.in_order.clear();
        self.taken = 0;
        self.out_of_order.clear();
        self.arrivals.drain(..).for_each(|node| self.states[node as usize] = State::Idle);
        let mut deferred = std::mem::take(&mut self.deferred);
        deferred.drain(..).for_each(|node| self.push(node, &rank));
        self.deferred = deferred;
    }
}
